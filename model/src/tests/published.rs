//! Published models against the `bert_score` package. They are downloaded on first use.

use serde_json::Value;

use crate::{Backend, Embedder, ModelFiles, Precision, Reranker, bertscore};

fn assert_equals_the_package(model: &str) {
    let reference: Vec<Value> =
        serde_json::from_str(include_str!("../../../tests/reference/bertscore.json")).unwrap();
    let case = reference.iter().find(|case| case["model"] == model).unwrap();
    let layer = case["layer"].as_u64().map(|layer| layer as usize);
    let embedder =
        Embedder::load(ModelFiles::fetch(model).unwrap(), layer, &Backend::cpu(Precision::F32))
            .unwrap();
    for pair in case["pairs"].as_array().unwrap() {
        let vectors = embedder
            .encode(&["candidate", "reference"].map(|side| pair[side].as_str().unwrap()))
            .unwrap();
        let score = bertscore([&vectors[0]], &vectors[1])[0];
        for (name, found) in
            [("precision", score.precision), ("recall", score.recall), ("f1", score.f1)]
        {
            let expected = pair[name].as_f64().unwrap();
            assert!((f64::from(found) - expected).abs() < 1e-4, "{name} is {found} for {pair}");
        }
    }
}

#[test]
fn bertscore_equals_the_package_for_minilm() {
    assert_equals_the_package("sentence-transformers/all-MiniLM-L6-v2");
}

#[test]
fn bertscore_equals_the_package_for_albert() {
    assert_equals_the_package("albert/albert-base-v2");
}

#[test]
#[ignore = "downloads 440 MB"]
fn bertscore_equals_the_package_for_bert() {
    assert_equals_the_package("google-bert/bert-base-cased");
}

#[test]
#[ignore = "downloads 270 MB"]
fn bertscore_equals_the_package_for_distilbert() {
    assert_equals_the_package("distilbert/distilbert-base-uncased");
}

#[test]
#[ignore = "downloads 500 MB"]
fn bertscore_equals_the_package_for_roberta() {
    assert_equals_the_package("FacebookAI/roberta-base");
}

#[test]
fn the_cross_encoder_gives_the_logits_of_onnx_runtime() {
    let load =
        |model| Reranker::load(ModelFiles::fetch(model).unwrap(), &Backend::cpu(Precision::F32));
    let texts = [
        "The tenant pays for all repairs to the roof.",
        "Rent is due on the first day of each month.",
    ];
    let reranker = load("cross-encoder/ms-marco-MiniLM-L6-v2").unwrap();
    let logits = reranker.logits("Who pays for the repairs?", &texts).unwrap();
    assert!((logits[0] - 5.6544).abs() < 1e-3 && (logits[1] + 11.1041).abs() < 1e-3, "{logits:?}");
    let refusal = load("sentence-transformers/all-MiniLM-L6-v2").err().unwrap();
    assert!(refusal.to_string().contains("not a BERT cross-encoder"));
}
