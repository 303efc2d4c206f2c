//! A small linear map that runs on the host, one vector at a time.

use crate::parameter::Weights;
use crate::{Result, dot};

pub(crate) struct Dense {
    weights: Vec<Vec<f32>>,
    biases: Vec<f32>,
}

impl Dense {
    pub fn load(weights: &Weights<'_>, name: &str, shape: [usize; 2]) -> Result<Self> {
        Ok(Self {
            weights: weights.one(format!("{name}.weight"), &shape)?.values.to_vec2()?,
            biases: weights.one(format!("{name}.bias"), &shape[..1])?.values.to_vec1()?,
        })
    }

    /// Row by row, because candle's matmul may sum in an order that depends on the batch.
    pub fn apply<'a>(&'a self, input: &'a [f32]) -> impl Iterator<Item = f32> + 'a {
        let output = |(row, bias): (&Vec<f32>, &f32)| dot(row, input) + bias;
        self.weights.iter().zip(&self.biases).map(output)
    }
}
