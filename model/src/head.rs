//! The extractor's head: from a document's sentence vectors to a logit for each sentence.
//!
//! It sees one row a sentence, so plain candle ops are fast enough.

use candle_core::{Device, Module, Tensor};
use candle_nn::Linear;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::batch::Spans;
use crate::kernels::dropout::Dropout;
use crate::layer::Site;
use crate::parameter::{Parameter, Weights};
use crate::{Pooling, Result, plain};

const EPSILON: f32 = 1e-6;
/// Under [`Pooling::Tokens`] every token starts with this logit, so that a sentence of 20 tokens
/// starts near 0.
const FIRST_TOKEN_LOGIT: f32 = -3.0;

/// The transformer layers over sentences. With none, the head is just its linear unit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HeadShape {
    pub layers: usize,
    pub heads: usize,
    pub feed_forward: usize,
}

pub(crate) struct Head {
    pub shape: HeadShape,
    layers: Vec<HeadLayer>,
    norm: Option<Parameter>,
    unit: Dense,
}

struct HeadLayer {
    /// The first layer attends to its input as it is.
    attention_norm: Option<Parameter>,
    query: Dense,
    key: Dense,
    value: Dense,
    output: Dense,
    norm: Parameter,
    up: Dense,
    down: Dense,
}

/// A weight `[out, in]` and a bias.
struct Dense([Parameter; 2]);

impl Dense {
    fn forward(&self, input: &Tensor) -> candle_core::Result<Tensor> {
        let [weight, bias] = &self.0;
        Linear::new(weight.values.clone(), Some(bias.values.clone())).forward(input)
    }
}

/// How a parameter starts.
enum Start {
    Xavier,
    Zero,
    UnitWeight,
    UnitBias,
    /// Gains of 1, then shifts of 0.
    Norm,
}

impl Head {
    pub fn fresh(
        shape: HeadShape,
        pooling: Pooling,
        width: usize,
        seed: u64,
        device: &Device,
    ) -> Result<Self> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        Self::build(shape, width, |name, dims, start| {
            let count: usize = dims.iter().product();
            let bound = (6.0 / dims.iter().sum::<usize>() as f32).sqrt();
            let value = |index| match (&start, pooling) {
                // A random unit would push the encoder away from what it knows before it learns.
                (Start::UnitWeight, Pooling::Tokens) => 0.0,
                (Start::UnitBias, Pooling::Tokens) => FIRST_TOKEN_LOGIT,
                (Start::Xavier | Start::UnitWeight, _) => random.random_range(-bound..bound),
                (Start::Zero | Start::UnitBias, _) => 0.0,
                (Start::Norm, _) => f32::from(index < count / 2),
            };
            Ok(Parameter::new(
                name,
                Tensor::from_vec((0..count).map(value).collect(), dims, device)?,
            ))
        })
    }

    pub fn load(shape: HeadShape, width: usize, weights: &Weights<'_>) -> Result<Self> {
        Self::build(shape, width, |name, dims, _| weights.one(name, dims))
    }

    fn build(
        shape: HeadShape,
        width: usize,
        get: impl FnMut(String, &[usize], Start) -> Result<Parameter>,
    ) -> Result<Self> {
        let get = std::cell::RefCell::new(get);
        let get = |name: String, dims: &[usize], start| {
            get.borrow_mut()(format!("head.{name}"), dims, start)
        };
        let norm = |name: String| get(name, &[2 * width], Start::Norm);
        let dense = |name: String, outputs: usize, inputs: usize| -> Result<Dense> {
            let weight = get(format!("{name}.weight"), &[outputs, inputs], Start::Xavier)?;
            Ok(Dense([weight, get(format!("{name}.bias"), &[outputs], Start::Zero)?]))
        };
        let layer = |index: usize| {
            let name = |part: &str| format!("layer.{index}.{part}");
            Ok(HeadLayer {
                attention_norm: (index > 0).then(|| norm(name("attention_norm"))).transpose()?,
                query: dense(name("query"), width, width)?,
                key: dense(name("key"), width, width)?,
                value: dense(name("value"), width, width)?,
                output: dense(name("output"), width, width)?,
                norm: norm(name("norm"))?,
                up: dense(name("up"), shape.feed_forward, width)?,
                down: dense(name("down"), width, shape.feed_forward)?,
            })
        };
        Ok(Self {
            shape,
            layers: (0..shape.layers).map(layer).collect::<Result<_>>()?,
            norm: (shape.layers > 0).then(|| norm("norm".to_owned())).transpose()?,
            unit: Dense([
                get("unit.weight".to_owned(), &[1, width], Start::UnitWeight)?,
                get("unit.bias".to_owned(), &[1], Start::UnitBias)?,
            ]),
        })
    }

    pub fn parameters(&self) -> impl Iterator<Item = &Parameter> {
        let layers = self.layers.iter().flat_map(|layer| {
            let maps =
                [&layer.query, &layer.key, &layer.value, &layer.output, &layer.up, &layer.down];
            maps.into_iter()
                .flat_map(|map| &map.0)
                .chain(&layer.attention_norm)
                .chain([&layer.norm])
        });
        layers.chain(&self.norm).chain(&self.unit.0)
    }

    /// In the order of `parameters`.
    pub fn parameters_mut(&mut self) -> impl Iterator<Item = &mut Parameter> {
        let layers = self.layers.iter_mut().flat_map(
            |HeadLayer { attention_norm, query, key, value, output, norm, up, down }| {
                [query, key, value, output, up, down]
                    .into_iter()
                    .flat_map(|map| &mut map.0)
                    .chain(attention_norm)
                    .chain([norm])
            },
        );
        layers.chain(&mut self.norm).chain(&mut self.unit.0)
    }

    /// `[sentences, width]`, for documents of these many sentences, to `[sentences]`.
    pub fn forward(
        &self,
        sentences: &Tensor,
        documents: &[usize],
        dropout: Dropout,
    ) -> Result<Tensor> {
        let mut hidden = sentences.clone();
        if let Some(norm) = &self.norm {
            let spans = Spans::all(documents.iter().copied());
            hidden = (&hidden + sinusoids(documents, &hidden)?)?;
            for (index, layer) in self.layers.iter().enumerate() {
                hidden = layer.forward(&hidden, &spans, self.shape.heads, dropout.at(index))?;
            }
            hidden = plain::norm(&hidden, &norm.values, EPSILON)?;
        }
        self.unit(&hidden)
    }

    /// The linear unit alone: `[rows, width]` to `[rows]`.
    pub fn unit(&self, vectors: &Tensor) -> Result<Tensor> {
        Ok(self.unit.forward(vectors)?.squeeze(1)?)
    }
}

impl HeadLayer {
    fn forward(
        &self,
        input: &Tensor,
        spans: &Spans,
        heads: usize,
        dropout: Dropout,
    ) -> candle_core::Result<Tensor> {
        let normed = match &self.attention_norm {
            Some(norm) => plain::norm(input, &norm.values, EPSILON)?,
            None => input.clone(),
        };
        let keys_values =
            Tensor::cat(&[self.key.forward(&normed)?, self.value.forward(&normed)?], 1)?;
        let attended = plain::attention(
            &self.query.forward(&normed)?,
            &keys_values,
            spans,
            heads,
            Site::Weights.of(dropout),
        )?;
        let middle =
            (plain::drop(&self.output.forward(&attended)?, Site::Attention.of(dropout))? + input)?;
        let wide = self.up.forward(&plain::norm(&middle, &self.norm.values, EPSILON)?)?.gelu()?;
        let out = self.down.forward(&plain::drop(&wide, Site::Inner.of(dropout))?)?;
        plain::drop(&out, Site::Output.of(dropout))? + middle
    }
}

/// Each sentence's position in its document, encoded as in Vaswani et al. (2017).
fn sinusoids(documents: &[usize], like: &Tensor) -> candle_core::Result<Tensor> {
    let width = like.dim(1)?;
    let row = |position: usize| {
        (0..width).map(move |column| {
            let angle = position as f64 / 10_000f64.powf((column / 2 * 2) as f64 / width as f64);
            (if column % 2 == 0 { angle.sin() } else { angle.cos() }) as f32
        })
    };
    let values = documents.iter().flat_map(|sentences| 0..*sentences).flat_map(row).collect();
    Tensor::from_vec(values, like.shape(), like.device())
}
