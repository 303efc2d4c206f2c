//! The documents that are taught on, encoded once for any number of questions.

use std::sync::Arc;

use aspectnews_model::dot;
use aspectnews_text::bm25::hash;
use foldhash::HashMap;
use rayon::prelude::*;

use crate::scorers::ask::{Compared, Encoded, Features, Lesson, Terms, Untaught};
use crate::summarizer::digest;
use crate::{Document, Result, Summarizer, structure};

/// The most sentences to teach on. Each takes about 2 kB of memory.
pub const MAX_TEACHING_SENTENCES: usize = 500_000;

/// How much a pair of words counts beside one. Pairs are rarer, and say less of other sentences.
const PAIR: f32 = 0.5;

/// A sentence of a [`Corpus`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Spot {
    pub document: usize,
    pub position: usize,
}

/// An encoded document.
pub struct Studied {
    pub document: Document,
    /// Of its sentences.
    pub digest: String,
    /// Whether its vectors came from the cache.
    pub is_reused: bool,
    pub(super) features: Features,
    /// A hash of each sentence.
    pub(super) texts: Vec<u32>,
}

/// What the untaught model makes of one document and one question.
#[derive(Clone)]
pub struct Guess {
    pub(super) untaught: Untaught,
    /// Of each sentence's vector with the question's.
    pub(super) cosines: Vec<f32>,
}

impl Studied {
    /// Each sentence's log-odds, as `ask` gives them with `lesson`.
    pub(crate) fn scores(
        &self,
        Guess { untaught, .. }: &Guess,
        lesson: Option<&Lesson>,
    ) -> Vec<f64> {
        let taught = lesson.map(|it| it.corrections(&self.features, untaught)).unwrap_or_default();
        let mut scores = untaught.log_odds.clone();
        scores.iter_mut().zip(&taught).for_each(|(score, by)| *score += by);
        structure::apply(&self.document, &mut scores, &taught, true);
        scores
    }
}

fn lines(document: &Document) -> Vec<String> {
    document.lines().cloned().collect()
}

impl Summarizer {
    /// Encodes `documents` with the model `ask`.
    pub fn study(&self, documents: Vec<Document>) -> Result<Vec<Arc<Studied>>> {
        let lines: Vec<_> = documents.iter().map(lines).collect();
        let encoded = self.ask()?.encode(&Vec::from_iter(lines.iter().map(Vec::as_slice)))?;
        self.flush_vectors()?;
        let studied = |((document, lines), encoded): ((Document, Vec<String>), Encoded)| {
            Arc::new(Studied {
                digest: digest(&document.sentences()),
                is_reused: encoded.is_reused,
                features: Features::new(&lines, encoded.vectors),
                texts: document.sentences().iter().map(|it| hash(it.chars())).collect(),
                document,
            })
        };
        Ok(documents.into_par_iter().zip(lines).zip(encoded).map(studied).collect())
    }

    /// Puts `question` to each document, without what has been taught.
    pub fn guess(&self, documents: &[Arc<Studied>], question: &str) -> Result<Vec<Guess>> {
        let (ask, keywords) = (self.ask()?, &[question.trim().to_owned()]);
        let lines: Vec<_> = documents.iter().map(|it| lines(&it.document)).collect();
        let asked =
            lines.iter().map(|sentences| aspectnews_model::Document { keywords, sentences });
        let asked: Vec<_> = asked.collect();
        let encoded =
            |it: &Arc<Studied>| Encoded { vectors: it.features.vectors.clone(), is_reused: true };
        let compared =
            ask.compare_encoded(asked.chunks(1).zip(documents.iter().map(encoded)).collect())?;
        let cosines = |it: &Compared| it.similarities.iter().map(|it| it.whole as f32).collect();
        let cosines: Vec<_> = compared.iter().map(cosines).collect();
        let guesses = ask.untaught(&asked, compared)?.into_iter().zip(cosines);
        Ok(guesses.map(|((_, untaught), cosines)| Guess { untaught, cosines }).collect())
    }
}

/// Documents, with what is usual among their sentences, so that teaching weighs what is not.
#[derive(Default)]
pub struct Corpus {
    documents: Vec<Arc<Studied>>,
    pub(super) mean_vector: Vec<f32>,
    /// The root mean square of a vector's distance from the mean.
    pub(super) vector_spread: f32,
    /// The inverse document frequency of each term that two sentences have, scaled so that a
    /// sentence's terms make a vector of length 1, on average.
    pub(super) rarities: HashMap<u32, f32>,
}

impl Corpus {
    pub fn new(documents: Vec<Arc<Studied>>) -> Self {
        let vectors = || documents.iter().flat_map(|it| it.features.vectors.iter());
        let terms = || documents.iter().flat_map(|it| &it.features.terms);
        let count = vectors().count().max(1) as f64;
        let mut sum = vec![0.0; vectors().next().map_or(0, Vec::len)];
        for vector in vectors() {
            sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += f64::from(*value));
        }
        let mean_vector: Vec<_> = sum.iter().map(|sum| (sum / count) as f32).collect();
        // Every vector has length 1.
        let vector_spread = (1.0 - dot(&mean_vector, &mean_vector)).max(1e-3).sqrt();

        let mut rarities = HashMap::<u32, f32>::default();
        terms().flatten().for_each(|term| *rarities.entry(*term).or_default() += 1.0);
        rarities.retain(|_, holding| *holding > 1.0);
        for (term, holding) in &mut rarities {
            *holding =
                (count as f32 / *holding).ln() * if Terms::is_pair(*term) { PAIR } else { 1.0 };
        }
        let squared_length = |own: &Vec<u32>| {
            let squares = own.iter().filter_map(|term| rarities.get(term)).map(|it| it * it);
            f64::from(squares.sum::<f32>() * Terms::share(own.len()).powi(2))
        };
        let length = (terms().map(squared_length).sum::<f64>() / count).sqrt().max(1.0) as f32;
        rarities.values_mut().for_each(|rarity| *rarity /= length);
        Self { documents, mean_vector, vector_spread, rarities }
    }

    pub fn documents(&self) -> &[Arc<Studied>] {
        &self.documents
    }
}
