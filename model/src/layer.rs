//! What the fused and the padded transformer layer share: the layout of the parameters and the
//! places where dropout falls.

use crate::config::{Activation, Family};
use crate::kernels::dropout::Dropout;
use crate::parameter::Part;

#[derive(Clone, Copy, Debug)]
pub(crate) struct LayerShape {
    pub hidden: usize,
    /// The width of the feed-forward block.
    pub inner: usize,
    pub heads: usize,
    pub epsilon: f32,
    pub activation: Activation,
}

impl LayerShape {
    /// A layer's parameters are one flat tensor of these groups, each a weight and then a bias:
    /// query, key with value, attention output, its norm, up, down, their norm.
    pub fn group_sizes(self) -> [usize; 7] {
        let (hidden, inner) = (self.hidden, self.inner);
        let square = hidden * (hidden + 1);
        [
            square,
            2 * square,
            square,
            2 * hidden,
            inner * (hidden + 1),
            hidden * (inner + 1),
            2 * hidden,
        ]
    }

    pub fn groups(self, mut parameters: &[f32]) -> [&[f32]; 7] {
        self.group_sizes()
            .map(|size| parameters.split_off(..size).expect("the groups make up the layer"))
    }

    /// The file's tensors that make up those groups in layer `index`.
    pub fn parts(self, family: Family, index: usize) -> Vec<Part> {
        let (prefix, names) = match family {
            Family::Bert | Family::Roberta | Family::XlmRoberta => (
                format!("encoder.layer.{index}"),
                [
                    "attention.self.query",
                    "attention.self.key",
                    "attention.self.value",
                    "attention.output.dense",
                    "attention.output.LayerNorm",
                    "intermediate.dense",
                    "output.dense",
                    "output.LayerNorm",
                ],
            ),
            Family::MpNet => (
                format!("encoder.layer.{index}"),
                [
                    "attention.attn.q",
                    "attention.attn.k",
                    "attention.attn.v",
                    "attention.attn.o",
                    "attention.LayerNorm",
                    "intermediate.dense",
                    "output.dense",
                    "output.LayerNorm",
                ],
            ),
            Family::Albert => (
                "encoder.albert_layer_groups.0.albert_layers.0".to_owned(),
                [
                    "attention.query",
                    "attention.key",
                    "attention.value",
                    "attention.dense",
                    "attention.LayerNorm",
                    "ffn",
                    "ffn_output",
                    "full_layer_layer_norm",
                ],
            ),
            Family::DistilBert => (
                format!("transformer.layer.{index}"),
                [
                    "attention.q_lin",
                    "attention.k_lin",
                    "attention.v_lin",
                    "attention.out_lin",
                    "sa_layer_norm",
                    "ffn.lin1",
                    "ffn.lin2",
                    "output_layer_norm",
                ],
            ),
        };
        self.parts_named(&prefix, names)
    }

    /// The same for a layer whose maps and norms have these names under `prefix`.
    pub fn parts_named(self, prefix: &str, names: [&str; 8]) -> Vec<Part> {
        let [query, key, value, output, attention_norm, up, down, output_norm] = names;
        let (hidden, inner) = (self.hidden, self.inner);
        let group = |names: &[&str], shape: &[usize]| -> Vec<Part> {
            let weights =
                names.iter().map(|name| (format!("{prefix}.{name}.weight"), shape.to_vec()));
            let biases = names.iter().map(|name| (format!("{prefix}.{name}.bias"), vec![shape[0]]));
            weights.chain(biases).collect()
        };
        [
            group(&[query], &[hidden, hidden]),
            group(&[key, value], &[hidden, hidden]),
            group(&[output], &[hidden, hidden]),
            group(&[attention_norm], &[hidden]),
            group(&[up], &[inner, hidden]),
            group(&[down], &[hidden, inner]),
            group(&[output_norm], &[hidden]),
        ]
        .concat()
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Site {
    /// The attention probabilities.
    Weights,
    /// Attention's output.
    Attention,
    /// The inside of the feed-forward block, in the extractor's head only.
    Inner,
    /// The feed-forward block's output.
    Output,
}

impl Site {
    pub fn of(self, layer: Dropout) -> Dropout {
        layer.at(self as usize)
    }
}
