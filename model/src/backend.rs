//! Where and how a model computes.

use std::fmt;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use candle_core::{DType, Tensor};
use serde::{Deserialize, Serialize};

use crate::kernels::int8::Kernel;
use crate::kernels::pack::Format;
use crate::{Error, Result};

/// The precision of matmul operands. Weights, gradients and everything else are always f32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    F32,
    /// Runs on any CPU, but is faster only on one with AVX-512's bf16 instructions, or on a GPU.
    Bf16,
}

impl Precision {
    /// The faster of the two on this CPU.
    pub fn fastest() -> Self {
        if Format::native_bf16().is_some() { Self::Bf16 } else { Self::F32 }
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        Arithmetic::from(*self).fmt(out)
    }
}

/// What inference can compute in: any [`Precision`], or int8, which cannot be trained in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Arithmetic {
    F32,
    Bf16,
    /// The encoder's linear maps multiply bytes, with the same result on every CPU. Weights are
    /// rounded as an ordinary checkpoint is loaded. No GPU runs it.
    Int8,
}

impl Arithmetic {
    /// `None` for int8.
    pub fn precision(self) -> Option<Precision> {
        match self {
            Self::F32 => Some(Precision::F32),
            Self::Bf16 => Some(Precision::Bf16),
            Self::Int8 => None,
        }
    }
}

impl From<Precision> for Arithmetic {
    fn from(precision: Precision) -> Self {
        match precision {
            Precision::F32 => Self::F32,
            Precision::Bf16 => Self::Bf16,
        }
    }
}

impl fmt::Display for Arithmetic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::F32 => "f32",
            Self::Bf16 => "bf16",
            Self::Int8 => "int8",
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Device {
    /// The fused kernels.
    #[default]
    Cpu,
    /// The first card of `CUDA_VISIBLE_DEVICES`. Needs the cargo feature `cuda`.
    Cuda,
    /// Needs the cargo feature `metal`.
    Metal,
    /// What a GPU runs, on the CPU: slow, and for tests.
    Plain,
}

impl Device {
    pub fn fastest(self) -> Precision {
        match self {
            Self::Cpu => Precision::fastest(),
            Self::Cuda => Precision::Bf16,
            Self::Metal | Self::Plain => Precision::F32,
        }
    }

    /// int8 on a CPU that has vector instructions for it, and otherwise [`Device::fastest`].
    pub fn fastest_for_inference(self) -> Arithmetic {
        match self {
            Self::Cpu if Kernel::fastest() != Kernel::Portable => Arithmetic::Int8,
            _ => self.fastest().into(),
        }
    }

    /// A process opens each GPU once: candle refuses to mix the tensors of two handles.
    fn open(self) -> Result<candle_core::Device> {
        use candle_core::Device::{self as Candle};
        use candle_core::utils::{cuda_is_available, metal_is_available};
        static OPENED: [OnceLock<std::result::Result<Candle, String>>; 2] =
            [const { OnceLock::new() }; 2];
        let (device, is_built, opened, open): (_, _, _, fn(usize) -> _) = match self {
            Self::Cpu | Self::Plain => return Ok(Candle::Cpu),
            // `new_cuda` gives each thread a stream of its own, and nothing orders them.
            Self::Cuda => ("cuda", cuda_is_available(), &OPENED[0], Candle::new_cuda_with_stream),
            Self::Metal => ("metal", metal_is_available(), &OPENED[1], Candle::new_metal),
        };
        if !is_built {
            return Err(Error::NotBuiltFor { device });
        }
        let opened = opened.get_or_init(|| open(0).map_err(|cause| cause.to_string()));
        opened.clone().map_err(|reason| Error::NoGpu { device, reason })
    }
}

#[derive(Clone, Debug)]
pub struct Backend {
    pub(crate) device: candle_core::Device,
    /// `None` for plain candle ops.
    pub(crate) fused: Option<Format>,
    /// Of the encoder's plain matmuls.
    pub(crate) operands: DType,
}

impl Backend {
    /// Fails if the device cannot be had, or cannot compute in `precision`. It never takes another.
    pub fn new(device: Device, precision: Precision) -> Result<Self> {
        if device == Device::Cpu {
            return Ok(Self::cpu(precision));
        }
        let operands = if precision == Precision::Bf16 { DType::BF16 } else { DType::F32 };
        let backend = Self { device: device.open()?, fused: None, operands };
        // An old card, or a driver older than the toolkit, fails only at the first kernel.
        let trial = || {
            let ones = Tensor::ones((8, 8), DType::F32, &backend.device)?;
            let ones = ones.to_dtype(operands)?;
            backend.matmul(&(&ones + &ones)?, &ones)?.to_vec2::<f32>()
        };
        trial().map_err(|cause| Error::GpuFails { precision, reason: cause.to_string() })?;
        Ok(backend)
    }

    /// As [`Backend::new`], for models that are not going to be trained.
    pub fn for_inference(device: Device, arithmetic: Arithmetic) -> Result<Self> {
        match (device, arithmetic.precision()) {
            (_, Some(precision)) => Self::new(device, precision),
            (Device::Cpu, None) => Ok(Self::fused(arithmetic)),
            (_, None) => Err(Error::Int8OnGpu),
        }
    }

    /// The fused CPU kernels.
    pub fn cpu(precision: Precision) -> Self {
        Self::fused(precision.into())
    }

    /// The fused CPU kernels in [`Device::fastest_for_inference`].
    pub fn fastest_for_inference() -> Self {
        Self::fused(Device::Cpu.fastest_for_inference())
    }

    /// This one, with the CPU's fastest [`Precision`] in place of int8.
    pub fn without_int8(self) -> Self {
        if self.fused == Some(Format::Int8) { Self::cpu(Precision::fastest()) } else { self }
    }

    fn fused(arithmetic: Arithmetic) -> Self {
        Self { fused: Some(Format::new(arithmetic)), ..Self::plain() }
    }

    /// Plain candle ops in f32: much slower, and the reference that the kernels are tested against.
    pub fn plain() -> Self {
        Self { device: candle_core::Device::Cpu, fused: None, operands: DType::F32 }
    }

    /// `left × rightᵀ` in f32, from operands in this backend's precision.
    pub(crate) fn matmul(&self, left: &Tensor, right: &Tensor) -> candle_core::Result<Tensor> {
        let right = right.to_dtype(self.operands)?.t()?;
        left.to_dtype(self.operands)?.matmul(&right)?.to_dtype(DType::F32)
    }

    /// A GPU takes one thread's batches at a time, which bounds its memory. Other threads tokenise
    /// meanwhile. The CPU takes no turns: a thread that waits in rayon there would steal another
    /// batch, and wait for itself.
    pub(crate) fn turn(&self) -> Option<MutexGuard<'static, ()>> {
        static TURN: Mutex<()> = Mutex::new(());
        (!self.device.is_cpu()).then(|| TURN.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
