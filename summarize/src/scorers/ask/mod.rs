//! `ask`: the scorer for questions, whose scores are the log-odds that a sentence answers.
//!
//! Every sentence is compared with the question in wording and in meaning, and a cross-encoder
//! reads the best few. What was taught for the question is then added.

mod compare;
mod lesson;
mod model;
mod recipe;
mod vectors;

use std::collections::BTreeMap;

use aspectnews_model::{Backend, Document, Embedder, ModelFiles, Reranker};
use aspectnews_text::select::ranking;
use rayon::prelude::*;
use unicode_normalization::UnicodeNormalization;

pub(crate) use self::compare::Compared;
pub use self::lesson::question_key;
pub(crate) use self::lesson::{Features, Lesson, Terms};
pub use self::model::AskModel;
pub(crate) use self::recipe::{Basis, Confidence, Recipe, Recipes, Untaught, leader, probability};
pub(crate) use self::vectors::Encoded;
pub use self::vectors::VectorCache;
use self::vectors::Vectors;
use crate::encoder::SentenceEncoder;
use crate::language::knows_only_english;
use crate::summarizer::digest;
use crate::{Asking, Error, Result, Scorer, Scores};

/// The cross-encoder reads one sentence in this many, which keeps a further question cheap.
const CANDIDATE_SHARE: usize = 10;
const CANDIDATES: std::ops::RangeInclusive<usize> = 3..=8;

pub(crate) struct Ask {
    pub model: AskModel,
    /// Of the model, its encoder and its reranker.
    pub identity: String,
    pub vectors: Vectors,
    pub is_english: bool,
    encoder: SentenceEncoder,
    reranker: Option<Reranker>,
}

impl Ask {
    pub fn load(mut model: AskModel, encoder: &str, backend: &Backend) -> Result<Self> {
        let fetch = |name: &str| ModelFiles::fetch(name).map(|files| (files.digest(), files));
        let (encoder_digest, files) = fetch(model.encoder.as_ref().map_or(encoder, |it| &it.name))?;
        model.bind(files.name(), &files.space_digest(), files.config()?.sentence_width())?;
        let (reranker_digest, reranker) = model.reranker.as_deref().map(fetch).transpose()?.unzip();
        Ok(Self {
            identity: digest(&(&model.weights, &model.lessons, &encoder_digest, reranker_digest)),
            vectors: Vectors::new(digest(&(encoder_digest, format!("{backend:?}")))),
            is_english: knows_only_english(&files),
            encoder: SentenceEncoder(Embedder::load(files, None, backend)?),
            reranker: reranker.map(|files| Reranker::load(files, backend)).transpose()?,
            model,
        })
    }

    /// The scores that each of `documents` has before any teaching.
    pub fn untaught(
        &self,
        documents: &[Document<'_>],
        compared: Vec<Compared>,
    ) -> Result<Vec<(Encoded, Untaught)>> {
        let judge = |(mut compared, document): (Compared, &Document<'_>)| {
            self.rerank(&self.model.weights, *document, &mut compared)?;
            let untaught = self.model.weights[compared.basis].judge(compared.evidence(*document));
            Ok((compared.encoded, untaught))
        };
        compared.into_par_iter().zip(documents).with_max_len(1).map(judge).collect()
    }

    /// Has the cross-encoder read the sentences that `weights` put first. The others take the
    /// lowest of their logits.
    pub fn rerank(
        &self,
        weights: &Recipes,
        document: Document<'_>,
        compared: &mut Compared,
    ) -> Result<()> {
        let Some(reranker) = self.reranker.as_ref().filter(|_| compared.basis == Basis::Reranked)
        else {
            return Ok(());
        };
        let Document { keywords, sentences } = document;
        let mut candidates = ranking(&weights.meaning.signals.scores(compared.evidence(document)));
        candidates.truncate(
            (sentences.len() / CANDIDATE_SHARE).clamp(*CANDIDATES.start(), *CANDIDATES.end()),
        );
        let unread: Vec<_> =
            candidates.iter().copied().filter(|at| !compared.logits.contains_key(at)).collect();
        let texts: Vec<_> = unread.iter().map(|&at| sentences[at].as_str()).collect();
        let logits = reranker.logits(&question(keywords), &texts)?;
        compared.logits.extend(unread.into_iter().zip(logits.into_iter().map(f64::from)));

        let read: BTreeMap<_, _> = candidates.iter().map(|at| (*at, compared.logits[at])).collect();
        let lowest = read.values().copied().fold(f64::MAX, f64::min);
        for (at, similarity) in compared.similarities.iter_mut().enumerate() {
            similarity.reranked = read.get(&at).copied().unwrap_or(lowest);
        }
        Ok(())
    }
}

/// A list of keywords is read as one question.
pub(crate) fn question(keywords: &[String]) -> String {
    keywords.join(", ").nfc().collect()
}

impl Scorer for Ask {
    fn score(&self, documents: &[Document<'_>]) -> Result<Vec<Scores>> {
        if documents.iter().any(|document| question(document.keywords).trim().is_empty()) {
            return Err(Error::Request("this model needs a question; give one with -q".to_owned()));
        }
        let scores = |((encoded, untaught), document): ((Encoded, Untaught), &Document<'_>)| {
            let taught = self.model.lesson(&question(document.keywords)).map(|lesson| {
                let features = Features::new(document.sentences, encoded.vectors.clone());
                lesson.corrections(&features, &untaught)
            });
            let (by_sentence, taught) = (untaught.log_odds, taught.unwrap_or_default());
            let mut scores = Scores { taught, is_reused: encoded.is_reused, ..by_sentence.into() };
            scores.by_sentence.iter_mut().zip(&scores.taught).for_each(|(score, by)| *score += by);
            let is_likely = |score: &f64| probability(*score) >= Asking::MIN_CONFIDENCE;
            scores.off_aspect = !scores.by_sentence.iter().any(is_likely);
            scores
        };
        let untaught = self.untaught(documents, self.compare(documents)?)?;
        Ok(untaught.into_par_iter().zip(documents).map(scores).collect())
    }
}
