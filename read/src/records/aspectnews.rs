//! The two cells of an ASPECTNEWS batch file that hold JSON.

use std::collections::BTreeMap;

use serde_json::Value;

pub const ARTICLE: &str = "Input.articlejson";
pub const ANSWERS: &str = "Answer.taskAnswers";

/// The sentences that annotators saw, which are never split again.
pub fn sentences(cell: &str) -> Result<Vec<String>, String> {
    let page: Value = serde_json::from_str(cell).unwrap_or_default();
    let sentence = |paragraph: &Value| -> Option<String> {
        paragraph.as_array()?.iter().map(|part| Some(part["text"].as_str()?.trim())).collect()
    };
    // Two paragraphs of heading come first.
    let body =
        page["paragraphs"].as_array().and_then(|all| all.get(2..)).filter(|it| !it.is_empty());
    body.and_then(|body| body.iter().map(sentence).collect())
        .ok_or_else(|| format!("{ARTICLE} is not an article"))
}

/// One annotator's rating of each of so many sentences.
pub fn ratings(cell: &str, sentences: usize) -> Result<Vec<u8>, String> {
    let [answers]: [BTreeMap<String, Value>; 1] =
        serde_json::from_str(cell).map_err(|_| format!("{ANSWERS} is not a list of one object"))?;
    let mut ratings = vec![0; sentences];
    for (key, answer) in &answers {
        let Some(segment) = key.strip_prefix("topic-segment-") else { continue };
        let position = segment.parse::<usize>().ok().and_then(|it| (it / 2).checked_sub(1));
        let rating = position.and_then(|position| ratings.get_mut(position));
        let choices = ["not-in-summary", "topic-1", "topic-2", "topic-3"];
        let given = (0..).zip(choices).find(|(_, choice)| answer == choice);
        *rating.ok_or_else(|| format!("{key} is no sentence"))? =
            given.ok_or_else(|| format!("{key} has the unknown answer {answer}"))?.0;
    }
    Ok(ratings)
}
