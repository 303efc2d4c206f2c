//! Counts what abstractive summaries keep saying that their articles do not (section 6).

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anyhow::Result;
use aspectnews_pipeline::{Global, Inputs, Output};
use aspectnews_schemas::{Phrase, Score, Summary};
use aspectnews_text::words;
use serde::Serialize;

use super::Resampling;
use crate::shared::eval_set;

/// The two that the paper counts in CTRLsum's summaries.
const NAMED: [&str; 2] = ["not known", "not immediately known"];
/// Another model has other habits, so its commonest phrases of this many words are counted too.
const WORDS: usize = 3;
const COMMONEST: usize = 3;

#[derive(Serialize)]
pub(crate) struct CountPhrases(pub Resampling);

/// The words of a summary and of its article.
struct Case {
    summary: Vec<String>,
    article: Vec<String>,
}

impl Global for CountPhrases {
    const VERSION: u32 = 1;

    fn run(&self, inputs: &Inputs, output: &mut Output) -> Result<()> {
        let articles = eval_set::articles(inputs)?;
        let articles: HashMap<_, _> = (articles.iter())
            .map(|article| ((&article.dataset, &article.article_id), &article.sentences))
            .collect();
        // On a rated set, only a system that selects no sentences has no F1.
        let abstractive: HashSet<_> = (inputs.all::<Score>()?.into_iter())
            .filter(|score| score.f1.is_none())
            .map(|score| (score.dataset, score.system))
            .collect();
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for Summary { dataset, system, article_id, aspect, text, .. } in inputs.all()? {
            if abstractive.contains(&(dataset.clone(), system.clone()))
                && let Some(sentences) = articles.get(&(&dataset, &article_id))
            {
                let case = Case { summary: terms(&text), article: terms(&sentences.join(" ")) };
                groups.entry((dataset, system, aspect)).or_default().push(case);
            }
        }
        for ((dataset, system, aspect), cases) in groups {
            output.write(phrases(&cases).iter().map(|phrase| {
                let counts = || cases.iter().map(|case| occurrences(&case.summary, phrase));
                let (_, mean) = self.0.mean(counts().map(f64::from));
                let lacking = cases.iter().filter(|case| occurrences(&case.article, phrase) == 0);
                Phrase {
                    dataset: dataset.clone(),
                    system: system.clone(),
                    aspect: aspect.clone(),
                    phrase: phrase.join(" "),
                    occurrences: counts().sum(),
                    ci_low: mean.low * cases.len() as f64,
                    ci_high: mean.high * cases.len() as f64,
                    unsupported: lacking.map(|case| occurrences(&case.summary, phrase)).sum(),
                    summaries: cases.len() as u32,
                }
            }))?;
        }
        Ok(())
    }
}

/// The paper's phrases, and then those that most summaries hold though their articles do not.
fn phrases(cases: &[Case]) -> Vec<Vec<String>> {
    let mut summaries: BTreeMap<&[String], u32> = BTreeMap::new();
    for case in cases {
        let own: BTreeSet<_> = case.summary.windows(WORDS).collect();
        for phrase in own.into_iter().filter(|phrase| occurrences(&case.article, phrase) == 0) {
            *summaries.entry(phrase).or_default() += 1;
        }
    }
    let mut recurring: Vec<_> = summaries.into_iter().filter(|(_, count)| *count > 1).collect();
    recurring.sort_by_key(|(_, count)| Reverse(*count));
    let mut phrases = NAMED.map(terms).to_vec();
    for (phrase, _) in recurring {
        // One longer habit would otherwise fill the list with its own pieces.
        let is_piece = |taken: &Vec<String>| {
            phrase.windows(WORDS - 1).any(|piece| occurrences(taken, piece) > 0)
        };
        if phrases.len() < NAMED.len() + COMMONEST && !phrases.iter().any(is_piece) {
            phrases.push(phrase.to_vec());
        }
    }
    phrases
}

fn terms(text: &str) -> Vec<String> {
    words::terms(text).map(String::from).collect()
}

fn occurrences(text: &[String], phrase: &[String]) -> u32 {
    text.windows(phrase.len()).filter(|window| *window == phrase).count() as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_is_listed_once_and_only_if_it_recurs_without_support() {
        let case = |summary, article| Case { summary: terms(summary), article: terms(article) };
        let cases = [
            case("The dam held. Its location is not known, as far as we know.", "The dam held."),
            case("The dam held, as far as we know; its location is NOT known.", "The dam held."),
            case("Said only once here.", "Rain fell."),
        ];
        let found: Vec<_> = phrases(&cases).iter().map(|phrase| phrase.join(" ")).collect();
        assert_eq!(found[2..], ["as far as", "as we know", "its location is"]);
    }
}
