//! Fits a few weights so that, in each group of rows, a softmax of their sums picks the right ones.

/// Keeps a weight finite where its feature says nothing, or everything.
const RIDGE: f64 = 1e-3;
const STEPS: usize = 12;
/// Newton's first steps overshoot, so none moves a weight further than this.
const LONGEST_STEP: f64 = 2.0;

pub(super) struct Group {
    /// By feature, then by row.
    pub features: Vec<Vec<f64>>,
    /// The right rows: one or more.
    pub right: Vec<usize>,
    pub weight: f64,
}

impl Group {
    /// A choice between "yes", with these features, and "no", which makes it logistic regression.
    pub fn yes_or_no(features: &[f64], is_yes: bool, weight: f64) -> Self {
        let features = features.iter().map(|value| vec![0.0, *value]).collect();
        Self { features, right: vec![usize::from(is_yes)], weight }
    }

    fn chances(&self, weights: &[f64]) -> Vec<f64> {
        let sum = |row: usize| self.features.iter().zip(weights).map(|(it, w)| it[row] * w).sum();
        let sums: Vec<f64> = (0..self.features[0].len()).map(sum).collect();
        let most = sums.iter().copied().fold(f64::MIN, f64::max);
        let odds: Vec<_> = sums.iter().map(|sum| (sum - most).exp()).collect();
        let whole: f64 = odds.iter().sum();
        odds.iter().map(|odds| odds / whole).collect()
    }
}

/// Minimises the cross-entropy by Newton's method.
pub(super) fn fit(groups: &[Group], width: usize) -> Vec<f64> {
    let mut weights = vec![0.0; width];
    for _ in 0..STEPS {
        // Each row of the Hessian, with the gradient as its last column.
        let mut system = vec![vec![0.0; width + 1]; width];
        for (at, row) in system.iter_mut().enumerate() {
            (row[at], row[width]) = (RIDGE, RIDGE * weights[at]);
        }
        for group in groups {
            let chances = group.chances(&weights);
            let expected =
                |values: &Vec<f64>| values.iter().zip(&chances).map(|(a, p)| a * p).sum();
            let means: Vec<f64> = group.features.iter().map(expected).collect();
            for ((row, one), mean) in system.iter_mut().zip(&group.features).zip(&means) {
                let right =
                    group.right.iter().map(|&at| one[at]).sum::<f64>() / group.right.len() as f64;
                row[width] += group.weight * (mean - right);
                for ((cell, other), other_mean) in row.iter_mut().zip(&group.features).zip(&means) {
                    let products = one.iter().zip(other).zip(&chances).map(|((a, b), p)| a * b * p);
                    *cell += group.weight * (products.sum::<f64>() - mean * other_mean);
                }
            }
        }
        let step = solve(system);
        let longest = step.iter().fold(LONGEST_STEP, |most, it| most.max(it.abs()));
        weights.iter_mut().zip(step).for_each(|(it, step)| *it -= step * LONGEST_STEP / longest);
    }
    weights
}

/// Gauss-Jordan elimination, which needs no pivoting on a positive definite matrix.
fn solve(mut system: Vec<Vec<f64>>) -> Vec<f64> {
    for at in 0..system.len() {
        let pivot: Vec<_> = system[at].iter().map(|value| value / system[at][at]).collect();
        for row in &mut system {
            let times = row[at];
            row.iter_mut().zip(&pivot).for_each(|(value, pivot)| *value -= times * pivot);
        }
        system[at] = pivot;
    }
    system.iter().map(|row| row[system.len()]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn logistic_regression_finds_the_odds_of_each_kind() {
        let group = |x, is_yes, weight| Group::yes_or_no(&[1.0, x], is_yes, weight);
        let groups = [
            group(0.0, true, 10.0),
            group(0.0, false, 30.0),
            group(1.0, true, 20.0),
            group(1.0, false, 10.0),
        ];
        let weights = fit(&groups, 2);
        assert!((weights[0] + 3f64.ln()).abs() < 1e-3 && (weights[1] - 6f64.ln()).abs() < 1e-3);
    }
}
