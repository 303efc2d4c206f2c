use proptest::prelude::*;

use super::tiny::{self, FAMILIES};
use super::{on_threads, relative_error, seeded};
use crate::{Arithmetic, Backend, Device, Embedder, Error, ModelFiles, Precision};

pub fn cpu(arithmetic: Arithmetic) -> Backend {
    Backend::for_inference(Device::Cpu, arithmetic).unwrap()
}

pub fn vectors(embedder: &Embedder, texts: &[String]) -> Vec<f32> {
    let encoded = embedder.encode(texts).unwrap();
    let rows = encoded.iter().flat_map(|text| (0..text.tokens()).map(|row| text.matrix().row(row)));
    rows.flatten().copied().collect()
}

pub fn embedder(family: &str, backend: &Backend) -> Embedder {
    Embedder::load(tiny::files(family), None, backend).unwrap()
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn a_batch_gives_exactly_what_its_rows_give_alone(lengths in prop::collection::vec(0..120usize, 1..14)) {
        let texts = tiny::sentences(1, &lengths);
        for arithmetic in [Arithmetic::F32, Arithmetic::Bf16, Arithmetic::Int8] {
            let embedder = embedder("bert", &cpu(arithmetic));
            let alone: Vec<f32> = texts.chunks(1).flat_map(|text| vectors(&embedder, text)).collect();
            prop_assert_eq!(on_threads(3, || vectors(&embedder, &texts)), alone);
        }
    }
}

#[test]
fn fused_encoders_equal_plain_ones() {
    let texts = tiny::sentences(2, &[1, 90, 17, 33, 70]);
    for family in FAMILIES {
        let plain = vectors(&embedder(family, &Backend::plain()), &texts);
        for (arithmetic, errors) in [
            (Arithmetic::F32, 0.0..1e-5),
            (Arithmetic::Bf16, 1e-4..2e-2),
            (Arithmetic::Int8, 1e-3..5e-2),
        ] {
            let error =
                relative_error(&vectors(&embedder(family, &cpu(arithmetic)), &texts), &plain);
            assert!(errors.contains(&error), "{family} in {arithmetic}: {error}");
        }
    }
}

fn refusal(change: impl FnOnce(&mut ModelFiles), layer: Option<usize>) -> String {
    let mut files = tiny::files("bert");
    change(&mut files);
    Embedder::load(files, layer, &Backend::cpu(Precision::F32)).err().unwrap().to_string()
}

fn edit(from: &'static str, to: &'static str) -> impl FnOnce(&mut ModelFiles) {
    move |files| {
        files.config = String::from_utf8_lossy(&files.config).replace(from, to).into_bytes()
    }
}

#[test]
fn a_bad_model_is_refused_with_the_cause() {
    for (message, cause) in [
        (refusal(edit("\"bert\"", "\"gpt2\""), None), "architecture `gpt2`"),
        (refusal(edit("\"gelu\"", "\"relu\""), None), "relu"),
        (refusal(edit("\"num_attention_heads\":4", "\"num_attention_heads\":0"), None), "sizes"),
        (
            refusal(edit("\"intermediate_size\":53", "\"intermediate_size\":54"), None),
            "calls for [54, 36]",
        ),
        (
            refusal(edit("\"num_hidden_layers\":2", "\"num_hidden_layers\":3"), None),
            "lacks encoder.layer.2",
        ),
        (refusal(|files| files.weights.truncate(20_000), None), "damaged"),
        (refusal(|files| files.tokenizer.truncate(50), None), "tokenizer.json"),
        (refusal(|_| (), Some(3)), "no layer 3"),
        (refusal(|_| (), Some(0)), "no layer 0"),
    ] {
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_mistyped_folder_is_not_looked_for_on_the_hub() {
    for path in ["./no-such-model", "/no/such/model", "models/trained/aosumm"] {
        assert!(matches!(ModelFiles::fetch(path), Err(Error::Folder { .. })));
    }
}
