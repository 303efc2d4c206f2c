//! CPU kernels on plain slices. The instruction set is chosen at run time.
//!
//! Every sum runs in an order fixed by the shapes alone, so results do not depend on the number of
//! threads, and a row's result does not depend on the rows beside it.

/// Compiles each function for AVX-512, for AVX2 and for the target's baseline (NEON on Arm).
macro_rules! vectorised {
    ($($function:item)*) => {$(
        #[multiversion::multiversion(targets(
            "x86_64+avx512f+avx512bw+avx512dq+avx512vl+avx2+fma",
            "x86_64+avx2+fma",
        ))]
        $function
    )*};
}

pub(crate) mod activation;
pub(crate) mod adam;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
pub(crate) mod amx;
pub(crate) mod attend;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx512;
pub(crate) mod dropout;
pub(crate) mod int8;
pub(crate) mod matmul;
pub(crate) mod matrix;
pub(crate) mod norm;
pub(crate) mod pack;
#[allow(unsafe_code)]
pub(crate) mod portable;
pub(crate) mod softmax;
pub(crate) mod vector;
