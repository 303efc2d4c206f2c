//! How a model makes one embedding of a text: its prompts, length, pooling and dense layers.

mod files;

use serde::{Deserialize, Serialize};

pub(crate) use files::read;

use crate::Result;
use crate::dense::Dense;
use crate::kernels::matrix::Matrix;
use crate::kernels::vector::{column_sums, unit};
use crate::parameter::Weights;

/// What a text is to a search. Some models put a prompt before one kind, or before both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// A question, or keywords.
    Query,
    /// A sentence that might answer it.
    Passage,
}

/// The default is the mean of a text's token vectors, with no prompt and no limit of its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Recipe {
    /// With the markers and the prompt.
    pub max_tokens: Option<usize>,
    pub lower_case: bool,
    query_prompt: String,
    passage_prompt: String,
    /// Whether pooling leaves out the opening marker and the prompt, where there is a prompt.
    pub pools_after_prompt: bool,
    pooling: Pooling,
    pub dense: Vec<DenseLayer>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Pooling {
    #[default]
    Mean,
    Cls,
    Max,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DenseLayer {
    pub outputs: usize,
    tanh: bool,
}

/// The name under which the model's weights hold the dense layer `index`.
fn dense_name(index: usize) -> String {
    format!("sentence_transformers.dense.{index}")
}

impl Recipe {
    pub fn prompt(&self, role: Role) -> &str {
        match role {
            Role::Query => &self.query_prompt,
            Role::Passage => &self.passage_prompt,
        }
    }

    /// Whether an embedding is the mean of the token vectors of the text as it stands.
    pub fn is_plain_mean(&self) -> bool {
        *self == Self { max_tokens: self.max_tokens, ..Self::default() }
    }
}

/// A recipe with the weights of its dense layers.
pub(crate) struct Pooler {
    pub recipe: Recipe,
    dense: Vec<Dense>,
}

impl Pooler {
    pub fn load(recipe: Recipe, weights: &Weights<'_>, mut width: usize) -> Result<Self> {
        let layer = |(index, layer): (usize, &DenseLayer)| {
            let inputs = std::mem::replace(&mut width, layer.outputs);
            Dense::load(weights, &dense_name(index), [layer.outputs, inputs])
        };
        Ok(Self {
            dense: recipe.dense.iter().enumerate().map(layer).collect::<Result<_>>()?,
            recipe,
        })
    }

    /// The embedding of a text with these `tokens`, scaled to length 1. Its marker and its prompt
    /// take up the `opening` ones.
    pub fn pool(&self, tokens: Matrix<'_>, opening: usize) -> Vec<f32> {
        let skips = self.recipe.pools_after_prompt && opening > 1;
        let tokens = tokens.slice_rows(if skips { opening } else { 0 }..tokens.rows);
        let mut vector = match self.recipe.pooling {
            Pooling::Mean => column_sums(tokens),
            Pooling::Cls => tokens.row(0).to_vec(),
            Pooling::Max => (0..tokens.cols)
                .map(|col| {
                    (0..tokens.rows).map(|row| tokens.row(row)[col]).fold(f32::MIN, f32::max)
                })
                .collect(),
        };
        // Without dense layers the last step makes the sum a mean.
        if self.recipe.pooling == Pooling::Mean && !self.dense.is_empty() {
            vector.iter_mut().for_each(|sum| *sum /= tokens.rows as f32);
        }
        for (dense, layer) in self.dense.iter().zip(&self.recipe.dense) {
            vector =
                dense.apply(&vector).map(|it| if layer.tanh { it.tanh() } else { it }).collect();
        }
        unit(&mut vector);
        vector
    }
}
