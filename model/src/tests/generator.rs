//! The generator against Transformers; `tests/reference/bart.py` says what is compared.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{fixture, on_threads, relative_error};
use crate::fused::PackedMap;
use crate::kernels::pack::Format;
use crate::{Backend, Error, Generator, ModelFiles, Precision, Search};

const SEARCH: Search =
    Search { beams: 3, min_tokens: 8, max_tokens: 20, no_repeat_ngram: 2, length_penalty: 1.0 };

#[derive(Deserialize)]
struct Reference {
    inputs: Vec<String>,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    /// Changes to `config.json`.
    config: Map<String, Value>,
    input: usize,
    search: Search,
    tokens: Vec<u32>,
    text: String,
}

fn tiny_reference() -> Reference {
    serde_json::from_str(include_str!("../../../tests/reference/bart-tiny.json")).unwrap()
}

fn tiny_files() -> ModelFiles {
    Generator::fetch(&fixture("tiny-bart")).unwrap()
}

fn edited(mut files: ModelFiles, changes: &Map<String, Value>) -> ModelFiles {
    let mut config: Map<String, Value> = serde_json::from_slice(&files.config).unwrap();
    config.extend(changes.clone());
    files.config = serde_json::to_vec(&config).unwrap();
    files
}

fn assert_equals_transformers(files: &ModelFiles, backend: &Backend) {
    let Reference { inputs, cases } = tiny_reference();
    assert!(cases.len() >= 5);
    for (index, case) in cases.iter().enumerate() {
        let generator = Generator::load(edited(files.clone(), &case.config), backend).unwrap();
        let (input, search) = (&inputs[case.input], case.search);
        assert_eq!(generator.generate_tokens(input, search).unwrap(), case.tokens, "case {index}");
        // The reference was trimmed by Python, which counts four control codes as white space.
        let text = generator.generate(input, search).unwrap();
        let blank = |c: char| c.is_whitespace() || ('\x1c'..='\x1f').contains(&c);
        assert_eq!(text.trim_matches(blank), case.text, "case {index}");
    }
}

#[test]
fn a_tiny_bart_writes_the_tokens_of_transformers() {
    assert_equals_transformers(&tiny_files(), &Backend::cpu(Precision::F32));
}

#[test]
fn plain_operations_write_the_same_tokens() {
    assert_equals_transformers(&tiny_files(), &super::devices::device(Precision::F32));
}

#[test]
fn a_checkpoint_in_the_older_files_writes_the_same_tokens() {
    let fetch = || Generator::fetch(&fixture("tiny-bart-older")).unwrap();
    assert_equals_transformers(&fetch(), &Backend::cpu(Precision::F32));
    assert_eq!(fetch().digest(), fetch().digest());
}

#[test]
#[ignore = "downloads 1.6 GB"]
fn bart_large_writes_the_tokens_of_transformers() {
    let Reference { inputs, cases } =
        serde_json::from_str(include_str!("../../../tests/reference/bart-large-cnn.json")).unwrap();
    let files = Generator::fetch("facebook/bart-large-cnn").unwrap();
    let generator = Generator::load(files, &Backend::cpu(Precision::F32)).unwrap();
    assert!(cases.len() >= 5);
    for case in cases {
        let tokens = generator.generate_tokens(&inputs[case.input], case.search).unwrap();
        assert_eq!(tokens, case.tokens, "{}", case.text);
    }
}

#[test]
fn the_text_does_not_depend_on_the_threads() {
    for precision in [Precision::F32, Precision::Bf16] {
        let generator = Generator::load(tiny_files(), &Backend::cpu(precision)).unwrap();
        let all = || -> Vec<_> {
            let inputs = tiny_reference().inputs;
            inputs.iter().map(|input| generator.generate_tokens(input, SEARCH).unwrap()).collect()
        };
        assert_eq!(on_threads(1, all), on_threads(3, all));
    }
}

/// The tiny model's maps are too narrow to be cut into strips.
#[test]
fn a_map_cut_into_strips_and_blocks_equals_the_plain_sum() {
    let (rows, inputs, outputs) = (131, 2051, 150);
    let wave = |count: usize, step: f32| -> Vec<f32> {
        (0..count).map(|index| ((index % 1009) as f32 * step).sin()).collect()
    };
    let (input, weight, bias) =
        (wave(rows * inputs, 0.7), wave(outputs * inputs, 0.71), wave(outputs, 1.3));
    let mut expected = Vec::new();
    for row in input.chunks(inputs) {
        for (weights, bias) in weight.chunks(inputs).zip(&bias) {
            expected.push(row.iter().zip(weights).map(|(a, b)| a * b).sum::<f32>() + bias);
        }
    }
    for (precision, tolerance) in [(Precision::F32, 1e-4), (Precision::Bf16, 1e-2)] {
        let found =
            PackedMap::new(&weight, bias.clone(), Format::new(precision.into())).forward(&input);
        let error = relative_error(&found, &expected);
        assert!(error < tolerance, "{precision}: {error}");
    }
}

#[test]
fn an_impossible_search_is_refused_with_the_setting() {
    let generator = Generator::load(tiny_files(), &Backend::cpu(Precision::F32)).unwrap();
    for (search, cause) in [
        (Search { beams: 0, ..SEARCH }, "beams is 0"),
        (Search { max_tokens: 1, ..SEARCH }, "max_tokens is 1"),
        (Search { max_tokens: 161, ..SEARCH }, "from 2 to 160"),
        (Search { min_tokens: 21, ..SEARCH }, "min_tokens is 21"),
        (Search { length_penalty: f64::NAN, ..SEARCH }, "length_penalty is NaN"),
    ] {
        let message = generator.generate("Aid arrived.", search).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn another_architecture_is_refused_from_its_configuration() {
    let encoder = fixture("tiny-bert");
    assert!(matches!(Generator::fetch(&encoder), Err(Error::NotAGenerator { .. })));
    let refusal = Generator::check(&ModelFiles::fetch(&encoder).unwrap()).unwrap_err();
    assert!(refusal.to_string().contains("`bert`\n  use a BART model"), "{refusal}");
    assert!(Generator::check(&ModelFiles { weights: Vec::new(), ..tiny_files() }).is_ok());
}

#[test]
fn a_bad_bart_is_refused_with_the_cause() {
    for (change, cause) in [
        (json!({"decoder_attention_heads": 5}), "sizes"),
        (json!({"scale_embedding": true}), "unscaled"),
        (json!({"forced_bos_token_id": 9999}), "not in its vocabulary"),
        (json!({"decoder_layers": 3}), "lacks model.decoder.layers.2"),
        (json!({"encoder_ffn_dim": 21}), "calls for [21, 12]"),
    ] {
        let files = edited(tiny_files(), change.as_object().unwrap());
        let message = Generator::load(files, &Backend::plain()).err().unwrap().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn missing_or_damaged_weights_are_named() {
    let (older, folder) = (fixture("tiny-bart-older"), tempfile::tempdir().unwrap());
    for file in ["config.json", "vocab.json", "merges.txt"] {
        std::fs::copy(Path::new(&older).join(file), folder.path().join(file)).unwrap();
    }
    let refusal = || Generator::fetch(folder.path().to_str().unwrap()).err().unwrap().to_string();
    assert!(refusal().contains("model.safetensors: "), "{}", refusal());
    let pickle = std::fs::read(Path::new(&older).join("pytorch_model.bin")).unwrap();
    std::fs::write(folder.path().join("pytorch_model.bin"), &pickle[..pickle.len() / 2]).unwrap();
    assert!(refusal().contains("pytorch_model.bin: "), "{}", refusal());
}
