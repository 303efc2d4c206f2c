//! Made-up leases for the tests of `ask` and teaching. Every other one has a clause on animals,
//! which shares no word with the question.

use serde_json::{Value, json};

use crate::scratch::Scratch;

pub const QUESTION: &str = "Are pets allowed?";
/// The options of a model that needs no download.
pub const TINY: &str = "--encoder tiny-bert --reranker none";

const ANIMALS: [&str; 5] = ["dog", "cat", "parrot", "rabbit", "ferret"];

pub fn is_answer(sentence: &str) -> bool {
    sentence.contains("may keep")
}

pub fn sentences(number: usize) -> Vec<String> {
    let mut sentences = vec![
        format!("The rent of flat {number} is due on the first day of each month."),
        format!("A deposit of {} pounds is held by the agent.", 500 + number),
        format!("Visitors are allowed to park in bay {number} for a day."),
        format!("The landlord repairs the roof within {} days.", number + 2),
        format!("Either side can end the lease with {} weeks of notice.", number % 7 + 2),
    ];
    let animal =
        format!("The tenant may keep one {} in flat {number}.", ANIMALS[number % ANIMALS.len()]);
    sentences.extend(number.is_multiple_of(2).then_some(animal));
    sentences.rotate_left(number % 5);
    sentences
}

/// Writes the leases with these numbers, as documents that are also labelled.
pub fn write(scratch: &Scratch, file: &str, numbers: std::ops::Range<usize>) {
    let line = |number| {
        let sentences = sentences(number);
        let gold: Vec<_> = (0..sentences.len()).filter(|&at| is_answer(&sentences[at])).collect();
        let requests = [json!({ "query": QUESTION, "aspect": "pets", "gold": gold })];
        format!(
            "{}\n",
            json!({ "id": format!("lease-{number}"), "sentences": sentences, "requests": requests })
        )
    };
    scratch.write(file, numbers.map(line).collect::<String>());
}

pub fn lines(jsonl: &str) -> Vec<Value> {
    jsonl.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
