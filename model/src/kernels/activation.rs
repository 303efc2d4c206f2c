//! GELU, with its slope for the backward pass.

use super::vector::exp;
use crate::config::Activation;

/// The value and slope of x·Φ(x), with Φ from Abramowitz and Stegun's 26.2.17 (error under 1e-7).
#[inline(always)]
fn exact(x: f32) -> (f32, f32) {
    let density = 0.398_942_3 * exp(-0.5 * x * x);
    let t = 1.0 / x.abs().mul_add(0.231_641_9, 1.0);
    let mut series: f32 = 1.330_274_5;
    for coefficient in [-1.821_255_9, 1.781_477_9, -0.356_563_78, 0.319_381_54] {
        series = series.mul_add(t, coefficient);
    }
    let tail = density * series * t;
    let below = if x > 0.0 { 1.0 - tail } else { tail };
    (x * below, x.mul_add(density, below))
}

/// The value and slope of the tanh form, written as x·sigmoid(2u).
#[inline(always)]
fn tanh(x: f32) -> (f32, f32) {
    const LINEAR: f32 = 2.0 * 0.797_884_6;
    const CUBIC: f32 = LINEAR * 0.044_715;
    let square = x * x;
    let gate = 1.0 / (1.0 + exp(-x * square.mul_add(CUBIC, LINEAR)));
    let value = x * gate;
    (value, (value * (1.0 - gate)).mul_add(square.mul_add(3.0 * CUBIC, LINEAR), gate))
}

/// x·Φ(x) to within 0.001, with Φ as a polynomial that reaches 0 and 1 at ∓3.5. That is far less
/// than rounding to a byte then loses, so it serves for either form of GELU.
#[inline(always)]
fn rough(x: f32) -> f32 {
    const EDGE: f32 = 3.5;
    let x = if x > -EDGE { x } else { -EDGE };
    let inside = if x < EDGE { x } else { EDGE };
    let square = inside * inside;
    let mut series: f32 = -5.790_575e-7;
    for coefficient in [3.011_616e-5, -6.600_86e-4, 8.096_925e-3, -6.319_566e-2, 0.396_930_06] {
        series = series.mul_add(square, coefficient);
    }
    x * series.mul_add(inside, 0.5)
}

#[inline(always)]
fn map(values: &mut [f32], slopes: Option<&mut [f32]>, function: impl Fn(f32) -> (f32, f32)) {
    match slopes {
        Some(slopes) => {
            for (value, slope) in values.iter_mut().zip(slopes) {
                (*value, *slope) = function(*value);
            }
        }
        None => {
            for value in values {
                *value = function(*value).0;
            }
        }
    }
}

vectorised! {
    pub(crate) fn activate_roughly(values: &mut [f32]) {
        for value in values {
            *value = rough(*value);
        }
    }

    pub(crate) fn activate(kind: Activation, values: &mut [f32], slopes: Option<&mut [f32]>) {
        match kind {
            Activation::Gelu => map(values, slopes, exact),
            Activation::GeluTanh => map(values, slopes, tanh),
        }
    }
}
