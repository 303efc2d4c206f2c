//! Whether a document is in a language that the encoder knows.

use aspectnews_model::ModelFiles;
use whatlang::{Lang, Script};

/// An encoder for some fifty languages, which loads in place of the default one.
pub(crate) const MULTILINGUAL: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";

/// A model's files do not name its language. These are the sizes of the English vocabularies of
/// BERT, cased and uncased, and of RoBERTa, which the models derived from them keep.
const ENGLISH_VOCABULARIES: [usize; 3] = [28_996, 30_522, 50_265];
/// How many bytes of a document are looked at.
const SAMPLE: usize = 1000;

pub(crate) fn knows_only_english(model: &ModelFiles) -> bool {
    model.config().is_ok_and(|config| ENGLISH_VOCABULARIES.contains(&config.vocabulary_size()))
}

/// Whether a document is plainly not in English.
pub(crate) fn is_foreign(sentences: &[String]) -> bool {
    // A document's start is often its title page.
    let (first, rest) = sentences.split_at(sentences.len() / 3);
    let mut sample = String::new();
    for sentence in rest.iter().chain(first) {
        sample.extend([&sentence[..sentence.floor_char_boundary(SAMPLE)], " "]);
        if sample.len() >= SAMPLE {
            break;
        }
    }
    let Some(guess) = whatlang::detect(&sample).filter(|guess| guess.lang() != Lang::Eng) else {
        return false;
    };
    // A guess between Spanish and Portuguese is unsure, and still not English.
    let against_english =
        || whatlang::Detector::with_allowlist(vec![guess.lang(), Lang::Eng]).detect(&sample);
    guess.script() != Script::Latin
        || against_english().is_some_and(|it| it.lang() != Lang::Eng && it.is_reliable())
}
