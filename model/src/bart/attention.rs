//! What a decoder layer attends to, kept from step to step: the input, and each beam's own past.

use candle_core::{D, Result, Tensor};
use candle_nn::ops::softmax;

use crate::batch::{Spans, end_to_end};
use crate::fused::{PackedSource, SharedPast, with_values};
use crate::kernels::dropout::Dropout;
use crate::kernels::pack::Format;
use crate::plain;

/// The input's keys and values. All beams share one copy.
pub(super) enum Source {
    Fused(PackedSource),
    Plain { keys_values: Tensor, heads: usize },
}

impl Source {
    /// `keys_values` is `[tokens, 2 × hidden]`.
    pub fn new(keys_values: Tensor, heads: usize, fused: Option<Format>) -> Result<Self> {
        let Some(format) = fused else { return Ok(Self::Plain { keys_values, heads }) };
        let hidden = keys_values.dim(1)? / 2;
        with_values(&keys_values, |values| {
            Self::Fused(PackedSource::new(values, hidden, heads, format))
        })
    }

    /// `[beams, hidden]` to `[beams, hidden]`.
    pub fn attend(&self, queries: &Tensor) -> Result<Tensor> {
        match self {
            Self::Fused(source) => {
                let out = with_values(queries, |queries| source.attend(queries))?;
                Tensor::from_vec(out, queries.shape(), queries.device())
            }
            Self::Plain { keys_values, heads } => {
                let spans = Spans {
                    queries: end_to_end([queries.dim(0)?]),
                    ..Spans::all([keys_values.dim(0)?])
                };
                plain::attention(queries, keys_values, &spans, *heads, Dropout::OFF)
            }
        }
    }
}

/// The keys and values of the tokens that each beam has written.
pub(super) enum Past {
    Fused(SharedPast),
    /// Each `[beams, heads, steps, width]`, from the first step on.
    Plain(Option<(Tensor, Tensor)>),
}

impl Past {
    pub fn empty(fused: Option<Format>) -> Self {
        fused.map_or(Self::Plain(None), |_| Self::Fused(SharedPast::empty()))
    }

    /// Gives each beam its parent's past and then its own new token, and attends over that.
    /// `projected` is the new tokens' queries, keys and values, `[beams, 3 × hidden]`.
    /// Returns `[beams, hidden]`.
    pub fn attend(&mut self, projected: &Tensor, parents: &[u32], heads: usize) -> Result<Tensor> {
        let (beams, hidden) = (parents.len(), projected.dim(1)? / 3);
        match self {
            Self::Fused(past) => {
                let out = with_values(projected, |values| past.attend(values, parents, heads))?;
                Tensor::from_vec(out, (beams, hidden), projected.device())
            }
            Self::Plain(past) => {
                let (width, parents) = (hidden / heads, Tensor::new(parents, projected.device())?);
                let part = |index: usize| {
                    projected.narrow(1, index * hidden, hidden)?.reshape((beams, heads, 1, width))
                };
                let (queries, mut keys, mut values) = (part(0)?, part(1)?, part(2)?);
                if let Some((past_keys, past_values)) = past.take() {
                    keys = Tensor::cat(&[past_keys.index_select(&parents, 0)?, keys], 2)?;
                    values = Tensor::cat(&[past_values.index_select(&parents, 0)?, values], 2)?;
                }
                let scores = (queries.matmul(&keys.t()?)? / (width as f64).sqrt())?;
                let attended = softmax(&scores, D::Minus1)?.matmul(&values)?;
                *past = Some((keys, values));
                attended.reshape((beams, hidden))
            }
        }
    }
}
