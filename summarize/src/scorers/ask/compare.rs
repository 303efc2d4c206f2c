//! How like a question each sentence is, by all that needs no second reading of the document.

use std::collections::{BTreeMap, BTreeSet};

use aspectnews_model::{Document, Embedder, Role, dot};
use aspectnews_text::bm25::{Index, Unit, rarity};
use rayon::prelude::*;

use super::{Ask, Basis, Encoded, question};
use crate::Result;
use crate::encoder::Similarity;
use crate::language::is_foreign;
use crate::signals::{Evidence, Weights};

static NO_WEIGHTS: Weights = Weights(BTreeMap::new());

/// One document beside one question.
pub(crate) struct Compared {
    pub encoded: Encoded,
    pub basis: Basis,
    pub similarities: Vec<Similarity>,
    /// Of the sentences that the cross-encoder has read.
    pub logits: BTreeMap<usize, f64>,
}

impl Compared {
    pub fn evidence<'a>(&'a self, Document { keywords, sentences }: Document<'a>) -> Evidence<'a> {
        let (vectors, similarities) = (&self.encoded.vectors, &self.similarities);
        Evidence { sentences, keywords, vectors, similarities, salience: &NO_WEIGHTS }
    }
}

struct Question {
    text: String,
    vector: Vec<f32>,
    words: Words,
}

/// The distinct tokens of some texts, each with its embedding out of context.
struct Words {
    /// Sorted.
    ids: Vec<u32>,
    vectors: Vec<Vec<f32>>,
    lengths: Vec<f32>,
    /// Which of them each text has.
    by_text: Vec<Vec<usize>>,
    /// How many texts have each.
    counts: Vec<usize>,
}

impl Words {
    fn of(embedder: &Embedder, texts: &[String]) -> Result<Self> {
        let distinct = |text: &String| Ok(BTreeSet::from_iter(embedder.token_ids(text)?));
        let tokens: Vec<_> = texts.iter().map(distinct).collect::<Result<_>>()?;
        let mut counts = BTreeMap::<u32, usize>::new();
        tokens.iter().flatten().for_each(|id| *counts.entry(*id).or_default() += 1);
        let (ids, counts): (Vec<_>, _) = counts.into_iter().unzip();
        let places =
            |own: &BTreeSet<u32>| own.iter().flat_map(|id| ids.binary_search(id)).collect();
        let vectors = embedder.word_vectors(&ids)?;
        let lengths = vectors.iter().map(|it| dot(it, it).sqrt().max(1e-9)).collect();
        Ok(Self { by_text: tokens.iter().map(places).collect(), ids, vectors, lengths, counts })
    }

    /// For each text, the mean over the question's tokens of their best cosine with one of its own.
    /// A token weighs more if it is rare among the texts, and if its embedding is long, which is how
    /// an encoder marks a word that says much.
    fn likeness_to(&self, question: &Self) -> Vec<f64> {
        let (mut sums, mut whole) = (vec![0.0; self.by_text.len()], f64::MIN_POSITIVE);
        for ((id, asked), length) in
            question.ids.iter().zip(&question.vectors).zip(&question.lengths)
        {
            let holding = self.ids.binary_search(id).map_or(0, |at| self.counts[at]);
            let weight = rarity(holding, sums.len()) * f64::from(length * length);
            let own = self.vectors.iter().zip(&self.lengths);
            let cosines: Vec<_> = own.map(|(it, size)| dot(it, asked) / (size * length)).collect();
            for (sum, words) in sums.iter_mut().zip(&self.by_text) {
                *sum += weight * f64::from(words.iter().map(|&at| cosines[at]).fold(0.0, f32::max));
            }
            whole += weight;
        }
        sums.into_iter().map(|sum| sum / whole).collect()
    }
}

impl Ask {
    /// Neighbours with the same sentences are read once.
    pub fn compare(&self, documents: &[Document<'_>]) -> Result<Vec<Compared>> {
        let groups: Vec<_> = documents.chunk_by(|a, b| a.sentences == b.sentences).collect();
        let texts: Vec<_> = groups.iter().map(|same| same[0].sentences).collect();
        self.compare_encoded(groups.into_iter().zip(self.encode(&texts)?).collect())
    }

    pub fn encode(&self, documents: &[&[String]]) -> Result<Vec<Encoded>> {
        self.vectors.of(&self.encoder, documents)
    }

    /// Each group is one document with several questions.
    pub fn compare_encoded(
        &self,
        groups: Vec<(&[Document<'_>], Encoded)>,
    ) -> Result<Vec<Compared>> {
        let documents = groups.iter().flat_map(|(same, _)| *same);
        let distinct: BTreeSet<_> = documents.map(|document| document.keywords).collect();
        let questions: BTreeMap<_, _> = (distinct.into_par_iter())
            .map(|keywords| Ok((keywords, self.question(question(keywords))?)))
            .collect::<Result<_>>()?;
        let compare_all = |(same, encoded): (&[Document<'_>], Encoded)| {
            let (sentences, vectors) = (same[0].sentences, &encoded.vectors);
            let (index, words) =
                (Index::new(sentences, Unit::Letters), Words::of(&self.encoder.0, sentences)?);
            let basis = self.basis(sentences);
            let compared = same.iter().map(|document| {
                let question = &questions[document.keywords];
                let (letters, words) =
                    (index.scores(&question.text), words.likeness_to(&question.words));
                let similarity = |at: usize| Similarity {
                    whole: dot(&vectors[at], &question.vector).into(),
                    letters: letters[at],
                    words: words[at],
                    ..Similarity::default()
                };
                let similarities = (0..sentences.len()).map(similarity).collect();
                Compared { encoded: encoded.clone(), basis, similarities, logits: BTreeMap::new() }
            });
            Ok(compared.collect::<Vec<_>>())
        };
        let compared = groups.into_par_iter().with_max_len(1).map(compare_all);
        Ok(compared.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn question(&self, text: String) -> Result<Question> {
        let texts = std::slice::from_ref(&text);
        let vector = self.encoder.encode(Role::Query, texts, |_| {})?.remove(0);
        Ok(Question { vector, words: Words::of(&self.encoder.0, texts)?, text })
    }

    /// The cross-encoder knows only English.
    fn basis(&self, sentences: &[String]) -> Basis {
        match is_foreign(sentences) {
            true if self.is_english => Basis::Wording,
            false if self.reranker.is_some() => Basis::Reranked,
            _ => Basis::Meaning,
        }
    }
}
