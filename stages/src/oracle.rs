//! `oracle`: labels the sentences that best match each sample's reference (section 4.1).

use anyhow::Result;
use aspectnews_model::{BertScore, Comparison, Embedder};
use aspectnews_pipeline::{Inputs, Map, Output, Work};
use aspectnews_schemas::{Label, Sample};
use aspectnews_text::{oracle::greedy_rouge, select};
use serde::Serialize;

use crate::profile::{Limit, OracleMethod};
use crate::shared::encoder::{ARTICLES_AT_ONCE, Encoder};
use crate::shared::shards::{self, Texts};

#[derive(Serialize)]
pub(crate) struct Oracle {
    #[serde(skip)]
    pub texts: Texts,
    pub method: OracleMethod,
    /// The model and its layer; `None` for ROUGE.
    pub encoder: Option<Encoder>,
    pub layer: Option<usize>,
    pub sentences: usize,
    pub max_sentences: Limit,
}

/// How strongly a line's credit goes to the sentences that recall it best.
const SHARPNESS: f64 = 12.0;

/// An article's candidate sentences, and its samples.
type Group<'a> = (&'a [String], &'a [Sample]);

impl Map for Oracle {
    const VERSION: u32 = 1;
    type Task = usize;
    type Shared = Option<Embedder>;

    fn tasks(&self, inputs: &Inputs) -> Result<Vec<Work<usize>>> {
        // Not every article has samples, and the work is in those that do.
        shards::each::<Sample>(inputs)
    }

    fn prepare(&self, _: &Inputs) -> Result<Option<Embedder>> {
        self.encoder.as_ref().map(|encoder| encoder.embedder(self.layer)).transpose()
    }

    fn run(
        &self,
        embedder: &Option<Embedder>,
        shard: &usize,
        inputs: &Inputs,
        output: &mut Output,
    ) -> Result<()> {
        let (articles, samples) =
            (self.texts.shard(inputs, *shard)?, inputs.shard::<Sample>(*shard)?);
        let mut samples = samples.as_slice();
        for articles in articles.chunks(ARTICLES_AT_ONCE) {
            let groups: Vec<Group<'_>> = (articles.iter())
                .map(|article| {
                    let candidates = &article.sentences
                        [..article.sentences.len().min(self.max_sentences.or_max())];
                    (
                        candidates,
                        shards::take_while(&mut samples, |sample| {
                            sample.article_id == article.article_id
                        }),
                    )
                })
                .filter(|(_, samples)| !samples.is_empty())
                .collect();
            output.write(match embedder {
                Some(embedder) if self.method == OracleMethod::Shares => {
                    by_shares(embedder, &groups)?
                }
                Some(embedder) => self.by_bertscore(embedder, &groups)?,
                None => self.by_rouge(&groups),
            })?;
            let labelled = groups.iter().map(|(_, samples)| samples.len() as u64);
            output.progress().advance(labelled.sum());
        }
        Ok(())
    }
}

impl Oracle {
    /// An article's sentences are encoded once for all of its samples.
    fn by_bertscore(&self, embedder: &Embedder, groups: &[Group<'_>]) -> Result<Vec<Label>> {
        let scored = compare(embedder, groups, |sample| [sample.reference.as_str()])?;
        let mut all = Vec::new();
        for ((sentences, samples), scored) in groups.iter().zip(scored) {
            for (sample, scores) in samples.iter().zip(scored) {
                let scores = f1s(&scores);
                let picked = match self.method {
                    OracleMethod::BertscoreGreedy => {
                        self.search(embedder, sentences, &scores, &sample.reference)?
                    }
                    _ => select::ranking(&scores).into_iter().take(self.sentences).collect(),
                };
                all.extend(labels(sample, scores.into_iter().map(Some), picked));
            }
        }
        Ok(all)
    }

    /// Starts from the best sentence alone, and adds the best next one while the set's score rises.
    fn search(
        &self,
        embedder: &Embedder,
        sentences: &[String],
        alone: &[f64],
        reference: &str,
    ) -> Result<Vec<usize>> {
        let mut picked = vec![select::ranking(alone)[0]];
        let mut best = alone[picked[0]];
        while picked.len() < self.sentences.min(sentences.len()) {
            let others: Vec<_> =
                (0..sentences.len()).filter(|position| !picked.contains(position)).collect();
            let set_with = |other: &usize| {
                let members = sentences
                    .iter()
                    .enumerate()
                    .filter(|(position, _)| position == other || picked.contains(position));
                members.map(|(_, sentence)| sentence.as_str()).collect::<Vec<_>>().join(" ")
            };
            let sets: Vec<_> = others.iter().map(set_with).collect();
            let candidates = sets.iter().map(String::as_str).collect();
            let comparison = Comparison { candidates, references: vec![reference] };
            let scores = f1s(&embedder.bertscores(&[comparison])?[0][0]);
            let top = select::ranking(&scores)[0];
            if scores[top] <= best {
                break;
            }
            best = scores[top];
            picked.push(others[top]);
        }
        Ok(picked)
    }

    fn by_rouge(&self, groups: &[Group<'_>]) -> Vec<Label> {
        let mut all = Vec::new();
        for (sentences, samples) in groups {
            for sample in *samples {
                let picks = greedy_rouge(sentences, &sample.reference, self.sentences);
                let score = |position| {
                    picks.iter().find(|pick| pick.position == position).map(|pick| pick.score)
                };
                all.extend(labels(
                    sample,
                    (0..sentences.len()).map(score),
                    picks.iter().map(|pick| pick.position).collect(),
                ));
            }
        }
        all
    }
}

/// Each line of the reference shares out one unit of credit, by a softmax of each sentence's
/// BERTScore recall of it. So a sentence that covers one highlight well ranks with one that touches all.
fn by_shares(embedder: &Embedder, groups: &[Group<'_>]) -> Result<Vec<Label>> {
    fn lines(sample: &Sample) -> impl Iterator<Item = &str> {
        sample.reference.lines().filter(|line| !line.trim().is_empty())
    }
    let mut all = Vec::new();
    for ((sentences, samples), scored) in groups.iter().zip(compare(embedder, groups, lines)?) {
        let mut scored = scored.into_iter();
        for sample in *samples {
            let mut own: Vec<_> =
                labels(sample, sentences.iter().map(|_| None), Vec::new()).collect();
            for line in scored.by_ref().take(lines(sample).count()) {
                let recalls: Vec<_> = line.iter().map(|it| f64::from(it.recall)).collect();
                let total: f64 = recalls.iter().map(|recall| (SHARPNESS * recall).exp()).sum();
                for (row, recall) in own.iter_mut().zip(recalls) {
                    row.label = (row.label + ((SHARPNESS * recall).exp() / total) as f32).min(1.0);
                    row.score = Some(row.score.map_or(recall, |best| best.max(recall)));
                }
            }
            all.extend(own);
        }
    }
    Ok(all)
}

/// Each group's sentences against each of the `references` of each of its samples.
fn compare<'a, R: IntoIterator<Item = &'a str>>(
    embedder: &Embedder,
    groups: &[Group<'a>],
    references: impl Fn(&'a Sample) -> R,
) -> Result<Vec<Vec<Vec<BertScore>>>> {
    let comparison = |&(sentences, samples): &Group<'a>| Comparison {
        candidates: sentences.iter().map(String::as_str).collect(),
        references: samples.iter().flat_map(&references).collect(),
    };
    Ok(embedder.bertscores(&groups.iter().map(comparison).collect::<Vec<_>>())?)
}

fn f1s(scores: &[BertScore]) -> Vec<f64> {
    scores.iter().map(|score| score.f1.into()).collect()
}

fn labels(
    sample: &Sample,
    scores: impl Iterator<Item = Option<f64>>,
    picked: Vec<usize>,
) -> impl Iterator<Item = Label> {
    scores.enumerate().map(move |(position, score)| Label {
        sample_id: sample.sample_id.clone(),
        article_id: sample.article_id.clone(),
        position: position as u32,
        score,
        label: picked.contains(&position).into(),
    })
}
