use proptest::prelude::*;

use super::tiny::{self, FAMILIES, MAX_TOKENS};
use super::{relative_error, seeded};
use crate::batch::Sequence;
use crate::{Backend, Document, Error, Extractor, HeadShape, ModelFiles, Precision};

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| text.to_string()).collect()
}

fn cpu() -> Backend {
    Backend::cpu(Precision::F32)
}

#[test]
fn the_input_is_keywords_then_marked_sentences() {
    let extractor = tiny::extractor("bert", &cpu());
    let sentences = strings(&["w0 w1", "w2"]);
    let cut = |keywords: &[&str]| {
        extractor
            .input()
            .cut(Document { keywords: &strings(keywords), sentences: &sentences })
            .unwrap()
    };
    assert_eq!(
        cut(&["w5", "w6"]),
        Sequence {
            ids: vec![3, 9, 10, 2, 1, 4, 5, 2, 1, 6, 2],
            segments: vec![0, 0, 0, 0, 1, 1, 1, 1, 0, 0, 0],
            marks: vec![4, 8]
        }
    );
    assert_eq!(
        cut(&[]),
        Sequence {
            ids: vec![1, 4, 5, 2, 1, 6, 2],
            segments: vec![0, 0, 0, 0, 1, 1, 1],
            marks: vec![0, 4]
        }
    );
}

#[test]
fn a_pair_is_the_keywords_and_then_all_the_sentences_in_one_segment() {
    let extractor = tiny::designed("bert", tiny::DESIGNS[3], &cpu());
    let sentences = strings(&["w0 w1", "", "w2"]);
    let cut = |keywords: &[&str]| {
        extractor
            .input()
            .cut(Document { keywords: &strings(keywords), sentences: &sentences })
            .unwrap()
    };
    assert_eq!(
        cut(&["w5", "w6"]),
        Sequence {
            ids: vec![1, 9, 10, 2, 4, 5, 2, 6, 2],
            segments: vec![0, 0, 0, 0, 1, 1, 1, 1, 1],
            marks: vec![4, 6, 7]
        }
    );
    assert_eq!(cut(&[]).ids, [1, 2, 4, 5, 2, 6, 2]);
}

#[test]
fn pooling_over_tokens_starts_from_the_log_of_a_sentences_length() {
    let head = HeadShape { layers: 0, heads: 1, feed_forward: 1 };
    let fresh =
        Extractor::designed(tiny::files("bert"), head, tiny::DESIGNS[3], 1, &cpu()).unwrap();
    let sentences = tiny::sentences(1, &[1, 20, 7]);
    let logits =
        fresh.logits(&[Document { keywords: &sentences[..1], sentences: &sentences }]).unwrap();
    assert!(relative_error(&logits[0], &[1f32, 20.0, 7.0].map(|tokens| tokens.ln() - 3.0)) < 1e-6);
}

#[test]
fn guidance_widens_what_the_keywords_change_and_leaves_a_generic_summary_alone() {
    let sentences = tiny::sentences(2, &[6, 11, 4]);
    let documents =
        [&[], &sentences[..1]].map(|keywords| Document { keywords, sentences: &sentences });
    let logits = |design| tiny::designed("bert", design, &cpu()).logits(&documents).unwrap();
    let (plain, guided) = (logits(tiny::DESIGNS[3]), logits(tiny::DESIGNS[3].with_guidance(2.0)));
    let change = |it: &[Vec<f32>]| Vec::from_iter(it[1].iter().zip(&it[0]).map(|(a, b)| a - b));
    assert_eq!(guided[0], plain[0]);
    let tripled = Vec::from_iter(change(&plain).into_iter().map(|change| 3.0 * change));
    assert!(tripled.iter().all(|change| *change != 0.0));
    assert!(relative_error(&change(&guided), &tripled) < 1e-3);
}

#[test]
fn text_cannot_spell_a_marker() {
    let tokenizer = tiny::extractor("bert", &cpu()).tokenizer;
    let ids = tokenizer.ids("w1 [SEP] [CLS] [unused6] w2", 50).unwrap();
    assert!(
        ids.iter().all(|id| ![tokenizer.cls, tokenizer.sep, tokenizer.keyword_marker].contains(id)),
        "{ids:?}"
    );
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn every_sentence_is_scored_as_its_document_is_alone(
        documents in prop::collection::vec(prop::collection::vec(0..130usize, 0..12), 1..5),
        keywords in 0..60usize,
        design in prop::sample::select(&tiny::DESIGNS[..]),
    ) {
        let extractor = tiny::designed("bert", design, &cpu());
        let keywords = tiny::sentences(0, &[keywords]);
        let texts: Vec<_> = documents.iter().map(|lengths| tiny::sentences(4, lengths)).collect();
        let documents: Vec<_> = texts.iter().map(|sentences| Document { keywords: &keywords, sentences }).collect();
        for (document, logits) in documents.iter().zip(extractor.logits(&documents).unwrap()) {
            prop_assert_eq!(logits.len(), document.sentences.len());
            prop_assert_eq!(&logits, &extractor.logits(&[*document]).unwrap()[0]);
            prop_assert!(extractor.input().cut(*document).unwrap().ids.len() <= MAX_TOKENS);
        }
    }
}

#[test]
fn a_saved_folder_loads_on_its_own() {
    let sentences = tiny::sentences(5, &[9, 14, 30]);
    let documents = [Document { keywords: &sentences[..1], sentences: &sentences }];
    for (family, design) in
        FAMILIES.into_iter().flat_map(|it| tiny::DESIGNS.map(|design| (it, design)))
    {
        let extractor = tiny::designed(family, design, &cpu());
        let folder = tempfile::tempdir().unwrap();
        for (name, bytes) in extractor.save().unwrap().into_files() {
            std::fs::write(folder.path().join(name), bytes).unwrap();
        }
        let files = ModelFiles::fetch(folder.path().to_str().unwrap()).unwrap();
        let logits =
            |backend| Extractor::load(files.clone(), &backend).unwrap().logits(&documents).unwrap();
        let expected = extractor.logits(&documents).unwrap();
        assert_eq!(logits(cpu()), expected);
        assert!(relative_error(&logits(Backend::plain())[0], &expected[0]) < 1e-4);
    }
}

#[test]
fn a_newer_format_and_a_bare_encoder_are_refused() {
    assert!(matches!(
        Extractor::load(tiny::files("bert"), &cpu()),
        Err(Error::NotAnExtractor { .. })
    ));
    let mut files = tiny::extractor("bert", &cpu()).save().unwrap();
    files.config = String::from_utf8_lossy(&files.config)
        .replace("\"format\": 1", "\"format\": 4")
        .into_bytes();
    assert!(matches!(
        Extractor::load(files, &cpu()),
        Err(Error::NewerFormat { found: 4, known: 3, .. })
    ));
}
