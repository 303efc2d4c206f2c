//! Texts to token vectors.

use std::ops::Range;

use candle_core::Tensor;
use rayon::prelude::*;

use crate::batch::{Sequence, by_budget, end_to_end};
use crate::bertscore::by_comparison;
use crate::encoder::{Encoder, Keep};
use crate::kernels::dropout::Dropout;
use crate::kernels::matrix::Matrix;
use crate::kernels::vector::{column_sums, unit};
use crate::parameter::Weights;
use crate::resident::Resident;
use crate::tokenizer::Tokenizer;
use crate::{Backend, BertScore, Comparison, Error, ModelFiles, Result, bertscore};

pub struct Embedder {
    encoder: Encoder,
    tokenizer: Tokenizer,
}

/// One text, encoded alone: a vector of length 1 for `[CLS]`, for each token, and for `[SEP]`.
pub struct TokenVectors {
    values: Vec<f32>,
    sentence: Vec<f32>,
}

impl TokenVectors {
    fn new(mut values: Vec<f32>, width: usize) -> Self {
        let mut sentence = column_sums(Matrix::new(&values, width));
        unit(&mut sentence);
        values.chunks_exact_mut(width).for_each(unit);
        Self { values, sentence }
    }

    /// The text's embedding: the mean of its token vectors, scaled to length 1.
    pub fn sentence(&self) -> &[f32] {
        &self.sentence
    }

    /// How many tokens were encoded, with the two markers.
    pub fn tokens(&self) -> usize {
        self.matrix().rows
    }

    pub(crate) fn matrix(&self) -> Matrix<'_> {
        Matrix::new(&self.values, self.sentence.len())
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
        let (tokenizer, encoder) = rayon::join(
            || Tokenizer::load(&files, &config),
            || {
                Encoder::load(
                    config.clone(),
                    &Weights::open(&files, &backend.device)?,
                    depth,
                    backend,
                )
            },
        );
        Ok(Self { encoder: encoder?, tokenizer: tokenizer? })
    }

    /// Encodes each text alone, up to its 512th token. The result takes a few kilobytes a token,
    /// so give a corpus a few articles at a time.
    pub fn encode(&self, texts: &[impl AsRef<str> + Sync]) -> Result<Vec<TokenVectors>> {
        if let Some(Resident { vectors, texts }) = self.resident(texts)? {
            return self.to_host(&vectors, texts);
        }
        let sequences = self.sequences(texts)?;
        let encode = |batch: Vec<&Sequence>| {
            let vectors = self.encoder.forward(&batch, Keep::All, Dropout::OFF)?;
            self.to_host(&vectors, end_to_end(batch.iter().map(|sequence| sequence.ids.len())))
        };
        let batches = by_budget(&sequences).into_par_iter().with_max_len(1);
        let encoded: Vec<_> = batches.map(encode).collect::<Result<_>>()?;
        Ok(encoded.into_iter().flatten().collect())
    }

    /// Only each text's embedding, for any number of texts.
    pub fn sentences(&self, texts: &[impl AsRef<str> + Sync]) -> Result<Vec<Vec<f32>>> {
        let mut embeddings = Vec::new();
        for texts in texts.chunks(512) {
            match self.resident(texts)? {
                Some(resident) => embeddings.extend(resident.sentences()?),
                None => embeddings.extend(self.encode(texts)?.into_iter().map(|it| it.sentence)),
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
        let texts: Vec<_> =
            comparisons.iter().flat_map(|it| it.candidates.iter().chain(&it.references)).collect();
        if let Some(resident) = self.resident(&texts)? {
            return Ok(resident.bertscores(comparisons)?);
        }
        let vectors = self.encode(&texts)?;
        let groups = by_comparison(&vectors, comparisons);
        let score = |(candidates, references): (&[TokenVectors], &[TokenVectors])| {
            references.iter().map(|reference| bertscore(candidates, reference)).collect()
        };
        Ok(groups.into_par_iter().map(score).collect())
    }

    /// `None` for the fused kernels, whose vectors are on the host anyway, and for no texts.
    fn resident(&self, texts: &[impl AsRef<str> + Sync]) -> Result<Option<Resident>> {
        if self.encoder.backend().fused.is_some() || texts.is_empty() {
            return Ok(None);
        }
        let sequences = self.sequences(texts)?;
        Ok(Some(Resident {
            vectors: self.encoder.forward_all(&Vec::from_iter(&sequences), Keep::All)?,
            texts: end_to_end(sequences.iter().map(|sequence| sequence.ids.len())),
        }))
    }

    fn sequences(&self, texts: &[impl AsRef<str> + Sync]) -> Result<Vec<Sequence>> {
        texts.par_iter().map(|text| self.sequence(text.as_ref())).collect()
    }

    fn sequence(&self, text: &str) -> Result<Sequence> {
        let Tokenizer { cls, sep, max_tokens, .. } = self.tokenizer;
        let ids = [&[cls], self.tokenizer.ids(text, max_tokens - 2)?.as_slice(), &[sep]].concat();
        Ok(Sequence { segments: vec![0; ids.len()], ids, marks: vec![0] })
    }

    fn to_host(&self, vectors: &Tensor, texts: Vec<Range<usize>>) -> Result<Vec<TokenVectors>> {
        let vectors = vectors.to_device(&candle_core::Device::Cpu)?;
        let text = |span: Range<usize>| {
            let values = vectors.narrow(0, span.start, span.len())?.flatten_all()?.to_vec1()?;
            Ok(TokenVectors::new(values, self.encoder.width()))
        };
        texts.into_iter().map(text).collect()
    }
}
