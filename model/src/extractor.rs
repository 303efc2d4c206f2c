//! The keyword-controlled extractor of section 4.2 of the ASPECTNEWS paper, and its model folder.

use std::collections::{BTreeMap, BTreeSet};

use candle_core::Tensor;
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::batch::end_to_end;
use crate::encoder::Encoder;
use crate::head::Head;
use crate::input::Input;
use crate::kernels::dropout::Dropout;
use crate::parameter::{Parameter, Weights, serialise};
use crate::pooling::Pooled;
use crate::tokenizer::Tokenizer;
use crate::{Backend, Design, Error, HeadShape, ModelFiles, Result};

/// The keys of the head's shape and of the design in our section of `config.json`.
const HEAD: &str = "head";
const DESIGN: &str = "design";
/// This many windows are encoded and pooled together, which bounds the memory of their tokens.
const WINDOWS_AT_ONCE: usize = 64;
/// The head attends over at most this many sentences together, which keeps its cost linear.
const HEAD_SENTENCES: usize = 2048;

/// Sentences to score, and the keywords to score them for; none asks for a generic summary.
#[derive(Clone, Copy)]
pub struct Document<'a> {
    pub keywords: &'a [String],
    pub sentences: &'a [String],
}

pub struct Extractor {
    pub(crate) encoder: Encoder,
    pub(crate) head: Head,
    pub(crate) tokenizer: Tokenizer,
    pub(crate) design: Design,
    /// The source's configuration and tokenizer, for `save`.
    config_json: Vec<u8>,
    tokenizer_json: Vec<u8>,
}

impl Extractor {
    /// A pretrained encoder under a new head, in the paper's design.
    pub fn fresh(files: ModelFiles, head: HeadShape, seed: u64, backend: &Backend) -> Result<Self> {
        Self::designed(files, head, Design::default(), seed, backend)
    }

    /// A pretrained encoder under a new head, in any design.
    pub fn designed(
        files: ModelFiles,
        head: HeadShape,
        design: Design,
        seed: u64,
        backend: &Backend,
    ) -> Result<Self> {
        Self::build(files, head, design, backend, |width, _| {
            Head::fresh(head, design.pooling, width, seed, &backend.device)
        })
    }

    /// A model that `save` wrote.
    pub fn load(files: ModelFiles, backend: &Backend) -> Result<Self> {
        let Some(head) = section(&files, HEAD)? else {
            return Err(Error::NotAnExtractor { model: files.name });
        };
        let design = section(&files, DESIGN)?.unwrap_or_default();
        Self::build(files, head, design, backend, |width, weights| Head::load(head, width, weights))
    }

    fn build(
        files: ModelFiles,
        shape: HeadShape,
        design: Design,
        backend: &Backend,
        head: impl FnOnce(usize, &Weights<'_>) -> Result<Head>,
    ) -> Result<Self> {
        let config = files.config()?;
        let width = config.hidden_size;
        if shape.layers > 0 && (!width.is_multiple_of(shape.heads) || shape.feed_forward == 0) {
            let problem = format!(
                "its width of {width} does not suit a head of {} heads and feed-forward {}",
                shape.heads, shape.feed_forward
            );
            return Err(Error::unusable(&files.name, problem));
        }
        let weights = Weights::open(&files, &backend.device)?;
        let (tokenizer, encoder) = rayon::join(
            || Tokenizer::load(&files, &config),
            || Encoder::load(config.clone(), &weights, config.layers(), backend),
        );
        let (encoder, head) = (encoder?, head(width, &weights)?);
        Ok(Self {
            encoder,
            head,
            tokenizer: tokenizer?,
            design,
            config_json: files.config,
            tokenizer_json: files.tokenizer,
        })
    }

    /// The model folder's files. The encoder keeps its Hugging Face names, so Transformers loads it too.
    pub fn save(&self) -> Result<ModelFiles> {
        let tensors: Vec<_> = self
            .parameters()
            .map(|parameter| parameter.split(&parameter.values))
            .collect::<Result<_>>()?;
        let files = ModelFiles {
            name: "the trained model".to_owned(),
            config: self.config_json.clone(),
            tokenizer: self.tokenizer_json.clone(),
            weights: serialise(tensors.concat())?,
            config_without_limit: None,
        };
        let format = if self.design.guidance == 0.0 { 2 } else { 3 };
        match self.design.is_default() {
            true => files.with_section(HEAD, json!(self.head.shape)),
            false => files.with_whole_section(
                json!({ "format": format, HEAD: self.head.shape, DESIGN: self.design }),
            ),
        }
    }

    /// The logit of each sentence being in the summary, for documents of any length.
    ///
    /// The encoder reads a long document in windows, with the keywords before each, and the head
    /// then sees the sentences of all windows together (the paper's appendix A.6).
    pub fn logits(&self, documents: &[Document<'_>]) -> Result<Vec<Vec<f32>>> {
        let mut logits = self.unguided_logits(documents)?;
        let guidance = self.design.guidance;
        let is_guided = |document: &&Document| guidance != 0.0 && !document.keywords.is_empty();
        // A text that comes with several aspects is read without keywords only once.
        let texts = BTreeSet::from_iter(documents.iter().filter(is_guided).map(|it| it.sentences));
        let bare = texts.iter().map(|&sentences| Document { keywords: &[], sentences });
        let generic = self.unguided_logits(&Vec::from_iter(bare))?;
        let generic = BTreeMap::from_iter(texts.into_iter().zip(generic));
        for (logits, document) in logits.iter_mut().zip(documents).filter(|it| is_guided(&it.1)) {
            for (logit, generic) in logits.iter_mut().zip(&generic[document.sentences]) {
                *logit += guidance * (*logit - generic);
            }
        }
        Ok(logits)
    }

    fn unguided_logits(&self, documents: &[Document<'_>]) -> Result<Vec<Vec<f32>>> {
        let windows: Vec<_> = documents
            .par_iter()
            .map(|document| self.input().windows(*document))
            .collect::<Result<_>>()?;
        let windows: Vec<_> = windows.iter().flatten().collect();
        if windows.is_empty() {
            return Ok(vec![Vec::new(); documents.len()]);
        }
        let pool = |windows| {
            let encode = |keep| self.encoder.forward_all(windows, keep);
            self.design.pooling.pool(windows, &self.head, encode)
        };
        let pooled: Vec<_> = windows.chunks(WINDOWS_AT_ONCE).map(pool).collect::<Result<_>>()?;
        let pooled = Pooled::join(&pooled)?;
        let spans = end_to_end(documents.iter().map(|document| document.sentences.len()));
        let parts = spans.iter().flat_map(|span| {
            let part = |first: usize| (first, HEAD_SENTENCES.min(span.end - first));
            span.clone().step_by(HEAD_SENTENCES).map(part)
        });
        let head = |(first, count)| pooled.logits(&self.head, first, &[count], Dropout::OFF);
        let parts: Vec<_> = parts.collect();
        let logits: Vec<_> = parts.into_par_iter().map(head).collect::<Result<_>>()?;
        let logits = Tensor::cat(&logits, 0)?.to_vec1()?;
        Ok(spans.into_iter().map(|span| logits[span].to_vec()).collect())
    }

    pub(crate) fn input(&self) -> Input<'_> {
        Input { tokenizer: &self.tokenizer, layout: self.design.layout }
    }

    /// The word embeddings come first.
    pub(crate) fn parameters(&self) -> impl Iterator<Item = &Parameter> {
        self.encoder.parameters().chain(self.head.parameters())
    }

    pub(crate) fn parameters_mut(&mut self) -> impl Iterator<Item = &mut Parameter> {
        self.encoder.parameters_mut().chain(self.head.parameters_mut())
    }
}

fn section<T: DeserializeOwned>(files: &ModelFiles, key: &str) -> Result<Option<T>> {
    let parsed = files.section(key)?.map(T::deserialize).transpose();
    parsed.map_err(|error| Error::unusable(&files.name, format!("config.json: {error}")))
}
