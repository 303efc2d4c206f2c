//! Embeddings against the `sentence_transformers` package, by `tests/reference/sentence.py`.

use std::collections::BTreeMap;

use candle_core::{Device, Tensor};
use serde::Deserialize;
use serde_json::{Value, json};

use super::devices::device;
use super::{fixture, relative_error};
use crate::parameter::serialise;
use crate::{Backend, Embedder, ModelFiles, Precision, Result, Role};

#[derive(Deserialize)]
struct Reference {
    texts: Vec<String>,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    name: String,
    /// What is laid over the tiny BERT. A published model has none.
    files: BTreeMap<String, Value>,
    /// The first values of each text's embedding.
    queries: Vec<Vec<f32>>,
    passages: Vec<Vec<f32>>,
}

fn reference() -> Reference {
    serde_json::from_str(include_str!("../../../tests/reference/sentence.json")).unwrap()
}

fn content(name: &str, value: &Value) -> Vec<u8> {
    if !name.ends_with(".safetensors") {
        return value.to_string().into_bytes();
    }
    let tensor = |(name, value): (&String, &Value)| {
        let tensor = match Vec::<f32>::deserialize(value) {
            Ok(vector) => Tensor::new(vector, &Device::Cpu),
            Err(_) => Tensor::new(Vec::<Vec<f32>>::deserialize(value).unwrap(), &Device::Cpu),
        };
        (name.clone(), tensor.unwrap())
    };
    serialise(value.as_object().unwrap().iter().map(tensor).collect()).unwrap()
}

/// The tiny BERT's folder, with `files` added.
fn tiny_with(files: &BTreeMap<String, Value>) -> Result<ModelFiles> {
    let folder = tempfile::tempdir().unwrap();
    let own = ModelFiles::fetch(&fixture("tiny-bert"))?.into_files();
    let added = files.iter().map(|(name, value)| (name.as_str(), content(name, value)));
    for (name, bytes) in own.into_iter().chain(added) {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    ModelFiles::fetch(folder.path().to_str().unwrap())
}

fn assert_equals_the_package(files: ModelFiles, case: &Case, backend: &Backend) {
    let (texts, width) = (reference().texts, files.config().unwrap().sentence_width());
    let embedder = Embedder::load(files, None, backend).unwrap();
    let queries = embedder.encode_as(Role::Query, &texts).unwrap();
    let queries: Vec<_> = queries.iter().map(|it| it.sentence().to_vec()).collect();
    let passages = embedder.sentences(&texts).unwrap();
    for (found, expected) in [(queries, &case.queries), (passages, &case.passages)] {
        for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
            let error = relative_error(&found[..expected.len()], expected);
            assert!(error < 1e-3 && found.len() == width, "{}, text {at}: {error}", case.name);
        }
    }
}

fn case(name: &str) -> Case {
    reference().cases.into_iter().find(|case| case.name == name).unwrap()
}

fn assert_published_model_equals_the_package(name: &str) {
    let files = ModelFiles::fetch(name).unwrap();
    assert_equals_the_package(files, &case(name), &Backend::cpu(Precision::F32));
}

#[test]
fn pooling_dense_layers_prompts_and_length_are_honoured_and_survive_saving() {
    for case in reference().cases.iter().filter(|case| !case.files.is_empty()) {
        let files = tiny_with(&case.files).unwrap();
        assert_equals_the_package(files.clone(), case, &device(Precision::F32));
        let saved = BTreeMap::from(files.with_section("blend", json!({})).unwrap().into_files());
        let saved = ModelFiles::read("saved", |name| Result::Ok(saved[name].clone())).unwrap();
        assert_equals_the_package(saved, case, &Backend::cpu(Precision::F32));
    }
}

#[test]
fn minilm_stops_where_the_package_does() {
    assert_published_model_equals_the_package("sentence-transformers/all-MiniLM-L6-v2");
}

#[test]
#[ignore = "downloads 440 MB"]
fn mpnet_equals_the_package() {
    assert_published_model_equals_the_package("sentence-transformers/all-mpnet-base-v2");
}

#[test]
#[ignore = "downloads 1.1 GB"]
fn xlm_roberta_equals_the_package() {
    assert_published_model_equals_the_package("FacebookAI/xlm-roberta-base");
}

#[test]
fn every_setting_is_in_the_digest_and_a_length_alone_keeps_the_space() {
    let plain = tiny_with(&BTreeMap::new()).unwrap();
    let [short, cls] = ["short", "cls"].map(|name| tiny_with(&case(name).files).unwrap());
    assert!(plain.digest() != short.digest() && plain.digest() != cls.digest());
    assert!(short.space_digest() == plain.digest() && cls.space_digest() != plain.digest());
}

#[test]
fn a_prompt_has_no_token_vectors_and_no_part_in_bertscore() {
    let load = |files| Embedder::load(files, None, &Backend::cpu(Precision::F32)).unwrap();
    let [plain, prompted] =
        [BTreeMap::new(), case("prompts").files].map(|it| load(tiny_with(&it).unwrap()));
    let tokens =
        |embedder: &Embedder| embedder.encode_as(Role::Query, &["rain fell"]).unwrap()[0].tokens();
    assert_eq!(tokens(&plain), tokens(&prompted));
    let pairs = [["rain fell", "the sun rose"], ["the sun", "the sun rose"], ["rain fell", "rain"]];
    assert_eq!(plain.bertscore_pairs(&pairs).unwrap(), prompted.bertscore_pairs(&pairs).unwrap());
}

#[test]
fn what_cannot_be_honoured_is_refused_with_the_cause() {
    let module = |path: &str, class: &str| json!({ "path": path, "type": class });
    for (file, value, cause) in [
        ("1_Pooling/config.json", Some(json!({ "pooling_mode_lasttoken": true })), "lasttoken"),
        ("1_Pooling/config.json", Some(json!({ "pooling_mode": ["cls", "max"] })), "cls and max"),
        ("1_Pooling/config.json", None, "1_Pooling/config.json: it is missing"),
        ("2_Dense/model.safetensors", None, "2_Dense/model.safetensors: it is missing"),
        (
            "2_Dense/config.json",
            Some(json!({ "out_features": 3, "activation_function": "nn.ReLU" })),
            "ReLU",
        ),
        (
            "modules.json",
            Some(json!([module("", "Transformer"), module("1", "models.LSTM")])),
            "LSTM",
        ),
        (
            "modules.json",
            Some(json!([module("", "Transformer"), module("..", "Pooling")])),
            "outside",
        ),
    ] {
        let mut files = case("dense").files;
        files.remove(file);
        files.extend(value.map(|value| (file.to_owned(), value)));
        let message = tiny_with(&files).err().unwrap().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
