use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::lead;
use crate::{Length, Note, Request};

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 1024, ..ProptestConfig::default()
    })]

    #[test]
    fn a_summary_has_the_length_asked_for(text in "(Ab|c|é|雨。|\\. | |\n|\n\n|\r\n|\"|,|\t|:){0,40}", n in 1..8usize) {
        let summary = |length| {
            let request = Request { length, ..Request::default() };
            lead().summarize(super::document(&text), &request).unwrap()
        };
        let result = summary(Length::Sentences(n));
        let sentences = result.document.sentences();
        prop_assert_eq!(result.summaries[0].selected.len(), n.min(sentences.len()));
        let by_words = summary(Length::Words(n)).summaries.remove(0);
        let words = by_words.selected.iter().flat_map(|&at| sentences[at].split_whitespace()).count();
        prop_assert_eq!(words > n, by_words.note == Some(Note::Overlong));
        prop_assert_eq!(words == 0, sentences.is_empty());
    }
}
