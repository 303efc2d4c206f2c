//! Tiny random models of each family, with sizes that fill no tile evenly.

use candle_core::{Device, Tensor};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use crate::parameter::serialise;
use crate::{
    Backend, Config, Design, Extractor, HeadShape, Layout, ModelFiles, Pooling, distances,
};

pub const FAMILIES: [&str; 5] = ["bert", "albert", "distilbert", "roberta", "mpnet"];
pub const HEAD: HeadShape = HeadShape { layers: 2, heads: 4, feed_forward: 20 };
pub const MAX_TOKENS: usize = 96;
const WORDS: usize = 40;

pub fn files(family: &str) -> ModelFiles {
    let markers = ["[UNK]", "[CLS]", "[SEP]", "[unused6]"];
    let tokens = markers
        .iter()
        .map(|marker| marker.to_string())
        .chain((0..WORDS).map(|word| format!("w{word}")));
    let vocabulary: serde_json::Map<_, _> =
        tokens.enumerate().map(|(id, token)| (token, json!(id))).collect();
    let added = |(id, marker)| json!({"id": id, "content": marker, "special": true, "single_word": false, "lstrip": false, "rstrip": false, "normalized": false});
    let tokenizer = json!({
        "added_tokens": markers.iter().take(3).enumerate().map(added).collect::<Vec<_>>(),
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    });
    let config_json = json!({
        "model_type": family, "vocab_size": vocabulary.len(), "hidden_size": 36, "embedding_size": 10,
        "intermediate_size": 53, "num_attention_heads": 4, "num_hidden_layers": 2,
        "hidden_act": if family == "albert" { "gelu_new" } else { "gelu" },
        "max_position_embeddings": MAX_TOKENS + if ["roberta", "mpnet"].contains(&family) { 2 } else { 0 },
        "type_vocab_size": if family == "roberta" { 1 } else { 2 },
    });
    let config_json = config_json.to_string().into_bytes();
    let config = Config::parse(family, &config_json).unwrap();
    let width = config.embedding_width();
    let mut parts: std::collections::BTreeMap<_, _> = [
        ("embeddings.word_embeddings.weight", vec![config.vocab_size, width]),
        ("embeddings.position_embeddings.weight", vec![config.max_position_embeddings, width]),
        ("embeddings.token_type_embeddings.weight", vec![config.segments().max(1), width]),
        ("embeddings.LayerNorm.weight", vec![width]),
        ("embeddings.LayerNorm.bias", vec![width]),
        ("encoder.embedding_hidden_mapping_in.weight", vec![36, width]),
        ("encoder.embedding_hidden_mapping_in.bias", vec![36]),
    ]
    .map(|(name, shape)| (name.to_owned(), shape))
    .into();
    parts.extend((0..2).flat_map(|index| config.layer_shape().parts(config.family, index)));
    if family == "mpnet" {
        parts.insert(distances::TABLE.to_owned(), vec![distances::BUCKETS, 4]);
    }
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let tensor = |(name, shape): (String, Vec<usize>)| {
        let centre = f32::from(name.to_lowercase().ends_with("norm.weight"));
        let values = (0..shape.iter().product())
            .map(|_: usize| centre + random.random_range(-0.3..0.3))
            .collect();
        (name, Tensor::from_vec::<_, f32>(values, shape, &Device::Cpu).unwrap())
    };
    ModelFiles {
        name: family.to_owned(),
        config: config_json,
        tokenizer: tokenizer.to_string().into_bytes(),
        weights: serialise(parts.into_iter().map(tensor).collect()).unwrap(),
        config_without_limit: None,
    }
}

pub const DESIGNS: [Design; 5] = [
    Design { layout: Layout::Markers, pooling: Pooling::First, guidance: 0.0 },
    Design { layout: Layout::Markers, pooling: Pooling::Tokens, guidance: 0.0 },
    Design { layout: Layout::Pair, pooling: Pooling::First, guidance: 0.0 },
    Design { layout: Layout::Pair, pooling: Pooling::Tokens, guidance: 0.0 },
    Design { layout: Layout::Pair, pooling: Pooling::Tokens, guidance: 0.5 },
];

/// Its head is random in every design, so that gradients reach the encoder from the first update.
pub fn designed(family: &str, design: Design, backend: &Backend) -> Extractor {
    let mut extractor = extractor(family, backend);
    extractor.design = design;
    extractor
}

pub fn extractor(family: &str, backend: &Backend) -> Extractor {
    Extractor::fresh(files(family), HEAD, 3, backend).unwrap()
}

/// Random sentences with these many words.
pub fn sentences(seed: u64, lengths: &[usize]) -> Vec<String> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let sentence = |length: &usize| {
        (0..*length)
            .map(|_| format!("w{}", random.random_range(0..WORDS)))
            .collect::<Vec<_>>()
            .join(" ")
    };
    lengths.iter().map(sentence).collect()
}
