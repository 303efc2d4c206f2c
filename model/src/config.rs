//! An encoder's shape, from its Hugging Face `config.json`.

use serde::Deserialize;

use crate::layer::LayerShape;
use crate::sentence::Recipe;
use crate::{Error, Result};

/// The longest sequence any encoder is given, in tokens.
pub(crate) const MAX_TOKENS: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Family {
    Bert,
    Albert,
    DistilBert,
    Roberta,
    #[serde(rename = "xlm-roberta")]
    XlmRoberta,
    MpNet,
}

impl Family {
    /// Whether it has RoBERTa's conventions: `<s>` and `</s>` as markers, two `</s>` between a pair
    /// of texts, and positions that count from just after the padding id.
    pub fn follows_roberta(self) -> bool {
        matches!(self, Self::Roberta | Self::XlmRoberta | Self::MpNet)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub(crate) enum Activation {
    #[serde(rename = "gelu")]
    Gelu,
    #[serde(rename = "gelu_new", alias = "gelu_pytorch_tanh", alias = "gelu_fast")]
    GeluTanh,
}

/// The aliases are DistilBERT's names.
#[derive(Clone, Debug, Deserialize)]
pub struct Config {
    #[serde(rename = "model_type")]
    pub(crate) family: Family,
    pub(crate) vocab_size: usize,
    #[serde(alias = "dim")]
    pub(crate) hidden_size: usize,
    #[serde(alias = "hidden_dim")]
    intermediate_size: usize,
    #[serde(alias = "n_heads")]
    num_attention_heads: usize,
    #[serde(alias = "n_layers")]
    num_hidden_layers: usize,
    #[serde(alias = "activation")]
    hidden_act: Activation,
    pub(crate) max_position_embeddings: usize,
    embedding_size: Option<usize>,
    type_vocab_size: Option<usize>,
    layer_norm_eps: Option<f32>,
    pad_token_id: Option<usize>,
    position_embedding_type: Option<String>,
    num_hidden_groups: Option<usize>,
    inner_group_num: Option<usize>,
    /// Ours, and only where the model came with sentence-transformers files.
    #[serde(default, rename = "sentence_transformers")]
    pub(crate) sentence: Recipe,
}

impl Config {
    pub fn vocabulary_size(&self) -> usize {
        self.vocab_size
    }

    pub(crate) fn parse(model: &str, json: &[u8]) -> Result<Self> {
        let unusable = |problem: &dyn std::fmt::Display| {
            Error::unusable(model, format!("config.json: {problem}"))
        };
        let value: serde_json::Value =
            serde_json::from_slice(json).map_err(|error| unusable(&error))?;
        if Family::deserialize(&value["model_type"]).is_err() {
            let found = value["model_type"].as_str().unwrap_or("unstated").to_owned();
            return Err(Error::Architecture { model: model.to_owned(), found });
        }
        let config = Self::deserialize(&value).map_err(|error| unusable(&error))?;
        let sizes = [
            config.hidden_size,
            config.intermediate_size,
            config.num_hidden_layers,
            config.embedding_width(),
        ];
        let problem = if sizes.contains(&0)
            || !config.hidden_size.is_multiple_of(config.num_attention_heads)
        {
            "its sizes do not describe a transformer"
        } else if config.max_position_embeddings < config.first_position() + 16 {
            "it takes fewer than 16 tokens"
        } else if config.position_embedding_type.as_deref().is_some_and(|kind| kind != "absolute") {
            "only absolute position embeddings are supported"
        } else if config.num_hidden_groups.unwrap_or(1) != 1
            || config.inner_group_num.unwrap_or(1) != 1
        {
            "only ALBERT with one shared layer is supported"
        } else {
            return Ok(config);
        };
        Err(unusable(&problem))
    }

    pub fn layers(&self) -> usize {
        self.num_hidden_layers
    }

    /// Floating-point operations to take one token of a `length`-token sequence through one layer.
    pub fn layer_flops(&self, length: usize) -> f64 {
        let hidden = self.hidden_size as f64;
        hidden * (8.0 * hidden + 4.0 * self.intermediate_size as f64 + 4.0 * length as f64)
    }

    /// The length of a token's vector.
    #[doc(hidden)]
    pub fn width(&self) -> usize {
        self.hidden_size
    }

    /// The length of a text's embedding.
    pub fn sentence_width(&self) -> usize {
        self.sentence.dense.last().map_or(self.hidden_size, |dense| dense.outputs)
    }

    pub(crate) fn embedding_width(&self) -> usize {
        match self.family {
            Family::Albert => self.embedding_size.unwrap_or(self.hidden_size),
            _ => self.hidden_size,
        }
    }

    pub(crate) fn segments(&self) -> usize {
        match self.family {
            Family::DistilBert | Family::MpNet => 0,
            _ => self.type_vocab_size.unwrap_or(2),
        }
    }

    pub(crate) fn first_position(&self) -> usize {
        if self.family.follows_roberta() { self.pad_token_id.unwrap_or(1) + 1 } else { 0 }
    }

    pub(crate) fn max_tokens(&self) -> usize {
        MAX_TOKENS.min(self.max_position_embeddings - self.first_position())
    }

    pub(crate) fn layer_shape(&self) -> LayerShape {
        LayerShape {
            hidden: self.hidden_size,
            inner: self.intermediate_size,
            heads: self.num_attention_heads,
            epsilon: self.layer_norm_eps.unwrap_or(1e-12),
            activation: self.hidden_act,
        }
    }
}
