//! Texts to token vectors.

use std::collections::BTreeSet;
use std::ops::Range;

use candle_core::Tensor;
use rayon::prelude::*;

use crate::batch::{Sequence, by_budget, end_to_end};
use crate::bertscore::by_comparison;
use crate::encoder::{Encoder, Keep};
use crate::kernels::dropout::Dropout;
use crate::kernels::matrix::Matrix;
use crate::kernels::vector::unit;
use crate::parameter::Weights;
use crate::resident::Resident;
use crate::sentence::Pooler;
use crate::tokenizer::Tokenizer;
use crate::{Backend, BertScore, Comparison, Error, ModelFiles, Result, Role, bertscore};

pub struct Embedder {
    encoder: Encoder,
    tokenizer: Tokenizer,
    pooler: Pooler,
}

/// Pairs whose texts are encoded together, and held in memory together.
const PAIRS_AT_ONCE: usize = 128;

/// One text, encoded alone: a vector of length 1 for `[CLS]`, for each token, and for `[SEP]`.
pub struct TokenVectors {
    values: Vec<f32>,
    width: usize,
    sentence: Vec<f32>,
}

impl TokenVectors {
    /// The text's embedding, scaled to length 1. It is the mean of its token vectors, unless the
    /// model's sentence-transformers files say otherwise.
    pub fn sentence(&self) -> &[f32] {
        &self.sentence
    }

    /// How many tokens were encoded, with the two markers.
    pub fn tokens(&self) -> usize {
        self.matrix().rows
    }

    pub(crate) fn matrix(&self) -> Matrix<'_> {
        Matrix::new(&self.values, self.width)
    }
}

impl Embedder {
    /// Takes vectors from `layer`, counted from 1, or else from the last.
    pub fn load(files: ModelFiles, layer: Option<usize>, backend: &Backend) -> Result<Self> {
        let config = files.config()?;
        let depth = layer.unwrap_or(config.layers());
        if !(1..=config.layers()).contains(&depth) {
            return Err(Error::Layer { model: files.name, asked: depth, layers: config.layers() });
        }
        let weights = Weights::open(&files, &backend.device)?;
        let (tokenizer, encoder) = rayon::join(
            || Tokenizer::load(&files, &config),
            || Encoder::load(config.clone(), &weights, depth, backend),
        );
        let pooler = Pooler::load(config.sentence, &weights, config.hidden_size)?;
        Ok(Self { encoder: encoder?, tokenizer: tokenizer?, pooler })
    }

    /// Encodes each text alone and as it stands, up to its 512th token, as BERTScore does. The
    /// result takes a few kilobytes a token, so give a corpus a few articles at a time.
    pub fn encode(&self, texts: &[impl AsRef<str> + Sync]) -> Result<Vec<TokenVectors>> {
        self.vectors(&self.sequences(None, &strs(texts))?)
    }

    /// As [`Embedder::encode`], with the prompt and the length that the model's
    /// sentence-transformers files give for `role`. The prompt's tokens have no vectors.
    pub fn encode_as(
        &self,
        role: Role,
        texts: &[impl AsRef<str> + Sync],
    ) -> Result<Vec<TokenVectors>> {
        self.vectors(&self.sequences(Some(role), &strs(texts))?)
    }

    /// Only each passage's embedding, for any number of them.
    pub fn sentences(&self, texts: &[impl AsRef<str> + Sync]) -> Result<Vec<Vec<f32>>> {
        let mut embeddings = Vec::new();
        for texts in strs(texts).chunks(512) {
            let sequences = self.sequences(Some(Role::Passage), texts)?;
            if self.is_resident(&sequences) && self.pooler.recipe.is_plain_mean() {
                embeddings.extend(self.resident(&sequences)?.sentences()?);
            } else {
                embeddings.extend(self.vectors(&sequences)?.into_iter().map(|it| it.sentence));
            }
        }
        Ok(embeddings)
    }

    /// The tokens that [`Embedder::encode`] reads of `text`, without the markers.
    pub fn token_ids(&self, text: &str) -> Result<Vec<u32>> {
        self.tokenizer.ids(text, self.tokenizer.max_tokens - 2)
    }

    /// Each token's own embedding, which takes no pass through the encoder.
    pub fn word_vectors(&self, ids: &[u32]) -> Result<Vec<Vec<f32>>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let table = self.encoder.word_embeddings();
        Ok(table.index_select(&Tensor::new(ids, table.device())?, 0)?.to_vec2()?)
    }

    /// [`bertscore`] by comparison, then by reference, then by candidate. Each text is encoded
    /// once, and on a GPU its vectors never leave it. Give a corpus a few articles at a time.
    pub fn bertscores(&self, comparisons: &[Comparison<'_>]) -> Result<Vec<Vec<Vec<BertScore>>>> {
        let texts = comparisons.iter().flat_map(|it| it.candidates.iter().chain(&it.references));
        let sequences = self.sequences(None, &Vec::from_iter(texts.copied()))?;
        if self.is_resident(&sequences) {
            return Ok(self.resident(&sequences)?.bertscores(comparisons)?);
        }
        let vectors = self.vectors(&sequences)?;
        let groups = by_comparison(&vectors, comparisons);
        let score = |(candidates, references): (&[TokenVectors], &[TokenVectors])| {
            references.iter().map(|reference| bertscore(candidates, reference)).collect()
        };
        Ok(groups.into_par_iter().map(score).collect())
    }

    /// [`bertscore`] of any number of pairs of a candidate and a reference. A text that neighbouring
    /// pairs share is encoded once.
    pub fn bertscore_pairs(&self, pairs: &[[&str; 2]]) -> Result<Vec<BertScore>> {
        let score_some = |pairs: &[[&str; 2]]| {
            let texts = Vec::from_iter(BTreeSet::from_iter(pairs.as_flattened().iter().copied()));
            let vectors = self.encode(&texts)?;
            let of = |text: &str| &vectors[texts.partition_point(|other| *other < text)];
            let against_one = |same: &[[&str; 2]]| {
                bertscore(same.iter().map(|[candidate, _]| of(candidate)), of(same[0][1]))
            };
            Ok(pairs.par_chunk_by(|a, b| a[1] == b[1]).flat_map_iter(against_one).collect())
        };
        Ok(pairs.chunks(PAIRS_AT_ONCE).map(score_some).collect::<Result<Vec<Vec<_>>>>()?.concat())
    }

    /// Whether the vectors are made on a device. The fused kernels' are on the host anyway.
    fn is_resident(&self, sequences: &[Sequence]) -> bool {
        self.encoder.backend().fused.is_none() && !sequences.is_empty()
    }

    fn resident(&self, sequences: &[Sequence]) -> Result<Resident> {
        Ok(Resident {
            vectors: self.encoder.forward_all(&Vec::from_iter(sequences), Keep::All)?,
            texts: end_to_end(sequences.iter().map(|sequence| sequence.ids.len())),
        })
    }

    fn vectors(&self, sequences: &[Sequence]) -> Result<Vec<TokenVectors>> {
        if self.is_resident(sequences) {
            return self.to_host(&self.resident(sequences)?.vectors, &Vec::from_iter(sequences));
        }
        let encode = |batch: Vec<&Sequence>| {
            self.to_host(&self.encoder.forward(&batch, Keep::All, Dropout::OFF)?, &batch)
        };
        let batches = by_budget(sequences).into_par_iter().with_max_len(1);
        let encoded: Vec<_> = batches.map(encode).collect::<Result<_>>()?;
        Ok(encoded.into_iter().flatten().collect())
    }

    fn sequences(&self, role: Option<Role>, texts: &[&str]) -> Result<Vec<Sequence>> {
        let (recipe, Tokenizer { cls, sep, .. }) = (&self.pooler.recipe, &self.tokenizer);
        let most = self.tokenizer.max_tokens;
        let limit = role.and(recipe.max_tokens).map_or(most, |own| own.clamp(2, most)) - 2;
        let prompt = role.map_or("", |role| recipe.prompt(role));
        let ids = |text: &str| match role.is_some() && recipe.lower_case {
            true => self.tokenizer.ids(&text.to_lowercase(), limit),
            false => self.tokenizer.ids(text, limit),
        };
        let prompt_tokens = ids(prompt)?.len();
        let sequence = |text: &&str| {
            let read = if prompt.is_empty() { ids(text) } else { ids(&format!("{prompt}{text}")) }?;
            // The one mark is where the text itself starts.
            let marks = vec![1 + prompt_tokens.min(read.len()) as u32];
            let ids = [&[*cls], read.as_slice(), &[*sep]].concat();
            Ok(Sequence { segments: vec![0; ids.len()], ids, marks })
        };
        texts.par_iter().map(sequence).collect()
    }

    fn to_host(&self, vectors: &Tensor, sequences: &[&Sequence]) -> Result<Vec<TokenVectors>> {
        let (vectors, width) =
            (vectors.to_device(&candle_core::Device::Cpu)?, self.encoder.width());
        let text = |(span, sequence): (Range<usize>, &&Sequence)| {
            let mut values = vectors.narrow(0, span.start, span.len())?.flatten_all()?.to_vec1()?;
            let opening = sequence.marks[0] as usize;
            let sentence = self.pooler.pool(Matrix::new(&values, width), opening);
            values.drain(width..opening * width);
            values.chunks_exact_mut(width).for_each(unit);
            Ok(TokenVectors { values, width, sentence })
        };
        let spans = end_to_end(sequences.iter().map(|sequence| sequence.ids.len()));
        spans.into_iter().zip(sequences).map(text).collect()
    }
}

/// Lets the work be compiled here, optimised, and not in each caller of a generic function.
fn strs(texts: &[impl AsRef<str>]) -> Vec<&str> {
    texts.iter().map(AsRef::as_ref).collect()
}
