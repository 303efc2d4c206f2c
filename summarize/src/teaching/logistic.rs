//! Logistic regression with a standard normal prior on each weight, by coordinate ascent on the
//! dual. A pass costs as much as scoring the examples once, however many features there are.

use aspectnews_model::dot;

use crate::scorers::ask::probability;

const MAX_PASSES: usize = 300;
/// It stops when no example's pull on the weights changes by more than this.
const TOLERANCE: f64 = 1e-4;

pub(super) struct Example {
    pub dense: Vec<f32>,
    /// Each other feature that is not 0, by its index.
    pub sparse: Vec<(usize, f32)>,
    /// Added to the log-odds as it is.
    pub offset: f64,
    pub is_yes: bool,
    pub weight: f64,
}

pub(super) struct Weights {
    pub dense: Vec<f32>,
    pub sparse: Vec<f32>,
}

impl Weights {
    pub fn log_odds(&self, example: &Example) -> f64 {
        let sparse = example.sparse.iter().map(|(at, value)| self.sparse[*at] * value);
        example.offset + f64::from(dot(&self.dense, &example.dense) + sparse.sum::<f32>())
    }

    fn add(&mut self, example: &Example, times: f32) {
        self.dense.iter_mut().zip(&example.dense).for_each(|(sum, value)| *sum += times * value);
        example.sparse.iter().for_each(|(at, value)| self.sparse[*at] += times * value);
    }
}

/// At the optimum, the weights are the sum of the examples, each times its weighted error.
pub(super) fn fit(examples: &[&Example], dense: usize, sparse: usize) -> Weights {
    let mut weights = Weights { dense: vec![0.0; dense], sparse: vec![0.0; sparse] };
    let square = |it: &&Example| {
        f64::from(dot(&it.dense, &it.dense) + it.sparse.iter().map(|it| it.1 * it.1).sum::<f32>())
    };
    let (squares, mut pulls) =
        (Vec::from_iter(examples.iter().map(square)), vec![0.0; examples.len()]);
    for _ in 0..MAX_PASSES {
        let mut largest: f64 = 0.0;
        for ((example, square), pull) in examples.iter().zip(&squares).zip(&mut pulls) {
            let by_others = weights.log_odds(example) - *pull * square;
            let change = best_pull(example, by_others, *square) - *pull;
            weights.add(example, change as f32);
            *pull += change;
            largest = largest.max(change.abs());
        }
        if largest < TOLERANCE {
            break;
        }
    }
    weights
}

/// The pull that equals the weighted error which it leaves, found by bisection.
fn best_pull(example: &Example, by_others: f64, square: f64) -> f64 {
    let target = f64::from(example.is_yes);
    let (mut low, mut high) = (example.weight * (target - 1.0), example.weight * target);
    for _ in 0..20 {
        let pull = low.midpoint(high);
        let error = example.weight * (target - probability(by_others + pull * square));
        *(if pull < error { &mut low } else { &mut high }) = pull;
    }
    low.midpoint(high)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn the_gradient_vanishes_at_the_fit(
            rows in prop::collection::vec((-2f32..2.0, -2f32..2.0, -5.0..5.0, any::<bool>(), 0.1..1.0), 1..12),
        ) {
            let example = |&(a, b, offset, is_yes, weight): &(f32, f32, f64, bool, f64)| {
                Example { dense: vec![a], sparse: vec![(0, b)], offset, is_yes, weight }
            };
            let examples: Vec<_> = rows.iter().map(example).collect();
            let mut gradient = fit(&Vec::from_iter(&examples), 1, 1);
            let errors: Vec<_> = (examples.iter())
                .map(|it| it.weight * (probability(gradient.log_odds(it)) - f64::from(it.is_yes)))
                .collect();
            examples.iter().zip(errors).for_each(|(it, error)| gradient.add(it, error as f32));
            prop_assert!(gradient.dense[0].abs() < 0.01 && gradient.sparse[0].abs() < 0.01);
        }
    }
}
