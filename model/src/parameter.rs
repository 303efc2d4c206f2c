//! Parameters, and their names in a safetensors file.

use std::sync::{Arc, Mutex, MutexGuard};

use candle_core::safetensors::SliceSafetensors;
use candle_core::{DType, Device, Tensor, Var};

use crate::fused::with_values;
use crate::kernels::vector::add;
use crate::{Error, ModelFiles, Result};

/// A tensor's name and shape in the file.
pub(crate) type Part = (String, Vec<usize>);

/// What the optimiser updates as one: a tensor of the file, or several of them flattened and joined.
#[derive(Clone)]
pub(crate) struct Parameter {
    pub values: Tensor,
    gradient: Arc<Gradient>,
    parts: Arc<[Part]>,
}

/// The gradient summed since the last update.
#[derive(Default)]
struct Gradient {
    /// Empty unless the fused kernels train the parameter.
    on_host: Mutex<Vec<f32>>,
    on_device: Mutex<Option<Tensor>>,
}

fn lock<T>(gradient: &Mutex<T>) -> MutexGuard<'_, T> {
    gradient.lock().expect("a panic in training is not survived")
}

impl Parameter {
    pub fn new(name: String, values: Tensor) -> Self {
        Self { parts: [(name, values.dims().to_vec())].into(), values, gradient: Arc::default() }
    }

    pub fn make_trainable(&mut self, fused: bool) -> Result<()> {
        self.values = Var::from_tensor(&self.values)?.into_inner();
        let on_host = vec![0.0; if fused { self.values.elem_count() } else { 0 }];
        self.gradient = Arc::new(Gradient { on_host: on_host.into(), ..Gradient::default() });
        Ok(())
    }

    pub fn is_trained(&self) -> bool {
        self.values.is_variable()
    }

    /// The gradient under the fused kernels, which add to it in place: through candle, each would
    /// cost three more passes over the weights, and a whole table for a few words.
    pub fn gradient(&self) -> MutexGuard<'_, Vec<f32>> {
        lock(&self.gradient.on_host)
    }

    /// Adds a gradient that candle worked out.
    pub fn add_gradient(&self, more: &Tensor) -> candle_core::Result<()> {
        if !self.gradient().is_empty() {
            return with_values(more, |more| add(&mut self.gradient(), more));
        }
        let mut sum = lock(&self.gradient.on_device);
        *sum = Some(sum.take().map_or_else(|| Ok(more.clone()), |sum| sum + more)?.detach());
        Ok(())
    }

    /// The gradient under plain ops, which is then zero again.
    pub fn take_gradient(&self) -> candle_core::Result<Tensor> {
        lock(&self.gradient.on_device).take().map_or_else(|| self.values.zeros_like(), Ok)
    }

    pub fn name(&self) -> &str {
        &self.parts[0].0
    }

    /// Cuts `values`, shaped like this parameter, into the file's tensors, on the host.
    pub fn split(&self, values: &Tensor) -> Result<Vec<(String, Tensor)>> {
        let flat = values.detach().to_device(&Device::Cpu)?.flatten_all()?;
        let mut end = 0;
        let part = |(name, shape): &Part| {
            let count: usize = shape.iter().product();
            end += count;
            Ok((name.clone(), flat.narrow(0, end - count, count)?.reshape(shape.as_slice())?))
        };
        self.parts.iter().map(part).collect()
    }
}

pub(crate) fn serialise(tensors: Vec<(String, Tensor)>) -> Result<Vec<u8>> {
    let to_host = |(name, tensor): (String, Tensor)| Ok((name, tensor.to_device(&Device::Cpu)?));
    let tensors: Vec<_> = tensors.into_iter().map(to_host).collect::<Result<_>>()?;
    // Transformers refuses a file that does not state its layout.
    let metadata = [("format".to_owned(), "pt".to_owned())].into();
    Ok(safetensors::serialize(tensors, Some(metadata)).map_err(candle_core::Error::from)?)
}

/// Reads parameters from a safetensors file.
pub(crate) struct Weights<'a> {
    model: &'a str,
    file: SliceSafetensors<'a>,
    device: &'a Device,
}

impl<'a> Weights<'a> {
    pub fn open(files: &'a ModelFiles, device: &'a Device) -> Result<Self> {
        let file = SliceSafetensors::new(&files.weights).map_err(|error| {
            Error::unusable(&files.name, format!("model.safetensors is damaged: {error}"))
        })?;
        Ok(Self { model: &files.name, file, device })
    }

    /// Whether the file has a tensor of exactly this name.
    pub fn has(&self, name: &str) -> bool {
        self.file.get(name).is_ok()
    }

    pub fn one(&self, name: impl Into<String>, shape: &[usize]) -> Result<Parameter> {
        let part = (name.into(), shape.to_vec());
        Ok(Parameter {
            values: self.tensor(&part)?,
            parts: [part].into(),
            gradient: Arc::default(),
        })
    }

    pub fn joined(&self, parts: Vec<Part>) -> Result<Parameter> {
        let flat: Vec<_> = parts
            .iter()
            .map(|part| Ok(self.tensor(part)?.flatten_all()?))
            .collect::<Result<_>>()?;
        Ok(Parameter {
            values: Tensor::cat(&flat, 0)?,
            parts: parts.into(),
            gradient: Arc::default(),
        })
    }

    /// Checkpoints with a task head put the family's name first, and the oldest call a norm's
    /// weight and bias `gamma` and `beta`.
    fn tensor(&self, (name, shape): &Part) -> Result<Tensor> {
        let old = name
            .replace("LayerNorm.weight", "LayerNorm.gamma")
            .replace("LayerNorm.bias", "LayerNorm.beta");
        let prefixes = ["", "bert.", "albert.", "distilbert.", "roberta.", "mpnet."];
        let mut spellings = prefixes
            .iter()
            .flat_map(|prefix| [format!("{prefix}{name}"), format!("{prefix}{old}")]);
        let unusable =
            |problem: String| Error::unusable(self.model, format!("model.safetensors {problem}"));
        let found = spellings
            .find(|name| self.file.get(name).is_ok())
            .ok_or_else(|| unusable(format!("lacks {name}")))?;
        let tensor = self.file.load(&found, self.device)?.to_dtype(DType::F32)?;
        if tensor.dims() != shape {
            return Err(unusable(format!(
                "has {name} as {:?}, and config.json calls for {shape:?}",
                tensor.dims()
            )));
        }
        Ok(tensor)
    }
}
