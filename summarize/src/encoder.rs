//! The sentence encoder that every signal is computed from.

use std::collections::{BTreeMap, BTreeSet};

use aspectnews_model::{Document, Embedder, Role, TokenVectors, bertscore, nearness};
use rayon::prelude::*;

use crate::Result;
use crate::signals::{Evidence, Weights};

/// Token vectors take 1.5 kB each, so a long document is encoded this many sentences at a time.
const SENTENCES_AT_ONCE: usize = 128;
/// A longer sentence is encoded in pieces, since an encoder may stop at 128 tokens.
const PIECE_CHARACTERS: usize = 500;
/// Unrelated tokens mostly have a cosine below this.
const UNRELATED: f32 = 0.1;

pub(crate) struct SentenceEncoder(pub Embedder);

/// How similar one sentence is to a set of keywords. These are measured while the sentence's token
/// vectors are at hand, which are too large to keep.
#[derive(Clone, Copy, Default)]
pub(crate) struct Similarity {
    /// Each keyword has its best cosine with any token. This is halfway between their mean and
    /// their greatest, since a sentence on an aspect often matches just one of its keywords.
    pub tokens: f64,
    /// The cosine of the sentence with all the keywords as one text.
    pub whole: f64,
    /// A soft count of the tokens that mean something like a keyword.
    pub matches: f64,
    /// Its BM25 over runs of four letters.
    pub letters: f64,
    /// The mean of each question token's best cosine with its tokens, all out of context.
    pub words: f64,
    /// The cross-encoder's logit.
    pub reranked: f64,
}

/// A set of keywords, encoded.
struct Query {
    each: Vec<TokenVectors>,
    /// All of them, with commas between.
    list: TokenVectors,
    /// All of them, with spaces between, so that each settles the sense of the others.
    phrase: TokenVectors,
}

impl Query {
    fn similarity(&self, pieces: &[TokenVectors]) -> Similarity {
        let mut best = vec![f64::MIN; self.each.len()];
        let mut whole = f64::MIN;
        for piece in pieces {
            // BERTScore's precision is each of the keyword's tokens at its best match.
            for (best, score) in best.iter_mut().zip(bertscore(&self.each, piece)) {
                *best = best.max(f64::from(score.precision));
            }
            whole = whole.max(dot(piece.sentence(), self.list.sentence()));
        }
        let mean = best.iter().sum::<f64>() / best.len() as f64;
        let tokens = mean.midpoint(best.into_iter().fold(f64::MIN, f64::max));
        let matches = pieces.iter().map(|piece| nearness(piece, &self.phrase, UNRELATED));
        Similarity { tokens, whole, matches: matches.sum::<f32>().into(), ..Similarity::default() }
    }
}

impl SentenceEncoder {
    /// What `judge` makes of each document's evidence. Neighbours with the same sentences are
    /// encoded once. Others are encoded apart, so no result depends on its batch.
    pub fn map<T: Send>(
        &self,
        documents: &[Document<'_>],
        judge: impl Fn(Evidence<'_>) -> T + Sync,
    ) -> Result<Vec<T>> {
        let distinct: BTreeSet<_> = documents.iter().map(|document| document.keywords).collect();
        let queries: BTreeMap<_, _> = (distinct.into_par_iter())
            .map(|keywords| Ok((keywords, self.query(keywords)?)))
            .collect::<Result<_>>()?;
        let judge_all = |same: &[Document<'_>]| {
            let mut similarities = vec![Vec::new(); same.len()];
            let vectors = self.encode(Role::Passage, same[0].sentences, |pieces| {
                for (similarities, document) in similarities.iter_mut().zip(same) {
                    let query = queries[document.keywords].as_ref();
                    similarities.push(query.map(|it| it.similarity(pieces)).unwrap_or_default());
                }
            })?;
            let judged = same.iter().zip(&similarities).map(|(document, similarities)| {
                let (Document { keywords, sentences }, salience) = (*document, &Weights::default());
                judge(Evidence { sentences, keywords, vectors: &vectors, similarities, salience })
            });
            Ok(judged.collect::<Vec<_>>())
        };
        let groups: Vec<_> = documents.chunk_by(|a, b| a.sentences == b.sentences).collect();
        let judged = groups.into_par_iter().with_max_len(1).map(judge_all);
        Ok(judged.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// Shows `visit` the token vectors of each sentence in turn, and returns the sentences'
    /// embeddings, of length 1.
    pub fn encode(
        &self,
        role: Role,
        sentences: &[impl AsRef<str>],
        mut visit: impl FnMut(&[TokenVectors]),
    ) -> Result<Vec<Vec<f32>>> {
        let mut vectors = Vec::with_capacity(sentences.len());
        for part in sentences.chunks(SENTENCES_AT_ONCE) {
            let pieces: Vec<_> = part.iter().map(|sentence| pieces(sentence.as_ref())).collect();
            let encoded = self.0.encode_as(role, &pieces.concat())?;
            let mut rest = encoded.as_slice();
            for pieces in &pieces {
                let (sentence, after) = rest.split_at(pieces.len());
                rest = after;
                visit(sentence);
                vectors.push(direction(sentence.iter().map(TokenVectors::sentence)));
            }
        }
        Ok(vectors)
    }

    /// `None` where there is no keyword.
    fn query(&self, keywords: &[String]) -> Result<Option<Query>> {
        let mut texts: Vec<_> =
            keywords.iter().map(|keyword| keyword.trim()).filter(|k| !k.is_empty()).collect();
        if texts.is_empty() {
            return Ok(None);
        }
        let (list, phrase) = (texts.join(", "), keywords.join(" "));
        texts.extend([list.as_str(), &phrase]);
        let mut each = self.0.encode_as(Role::Query, &texts)?;
        Ok(each.pop().zip(each.pop()).map(|(phrase, list)| Query { each, list, phrase }))
    }
}

/// `sentence` in one or more pieces that the encoder reads whole, cut at spaces where it has them.
fn pieces(sentence: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut rest = sentence;
    while let Some((limit, _)) = rest.char_indices().nth(PIECE_CHARACTERS) {
        let cut = rest[..limit].rfind(' ').filter(|&at| at > limit / 2).unwrap_or(limit);
        pieces.push(&rest[..cut]);
        rest = &rest[cut..];
    }
    pieces.push(rest);
    pieces
}

pub(crate) fn dot(a: &[f32], b: &[f32]) -> f64 {
    f64::from(a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>())
}

/// The sum of `vectors`, scaled to length 1.
pub(crate) fn direction<'a>(vectors: impl Iterator<Item = &'a [f32]>) -> Vec<f32> {
    let mut sum: Vec<f32> = Vec::new();
    for vector in vectors {
        sum.resize(vector.len(), 0.0);
        sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += value);
    }
    let length = (dot(&sum, &sum).sqrt() as f32).max(f32::MIN_POSITIVE);
    sum.iter_mut().for_each(|value| *value /= length);
    sum
}
