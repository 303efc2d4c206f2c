//! A pretrained model as a step's parameter.

use anyhow::Result;
use aspectnews_model::{Arithmetic, Backend, Device, Embedder, ModelFiles};
use serde::Serialize;

/// Articles to encode together: enough to keep the cores busy, and their vectors stay small.
pub(crate) const ARTICLES_AT_ONCE: usize = 16;

#[derive(Clone, Serialize)]
pub(crate) struct Encoder {
    /// The step's key holds the model's digest instead, so a model's folder can move.
    #[serde(skip)]
    pub name: String,
    #[serde(rename = "precision")]
    pub compute: Compute,
}

/// Where a model runs, and in what precision. Only the precision is in a step's key, so what one
/// device began another finishes.
#[derive(Clone, Copy, Serialize)]
#[serde(transparent)]
pub(crate) struct Compute {
    #[serde(skip)]
    pub device: Device,
    pub precision: Arithmetic,
}

impl Compute {
    pub fn backend(self) -> Result<Backend> {
        Ok(Backend::for_inference(self.device, self.precision)?)
    }
}

impl Encoder {
    pub fn backend(&self) -> Result<Backend> {
        self.compute.backend()
    }

    pub fn embedder(&self, layer: Option<usize>) -> Result<Embedder> {
        Ok(Embedder::load(ModelFiles::fetch(&self.name)?, layer, &self.backend()?)?)
    }
}
