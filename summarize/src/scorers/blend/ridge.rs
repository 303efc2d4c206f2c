//! Ridge regression that ranks within documents: each document has an intercept of its own.

/// Far more than convergence takes.
const MAX_ITERATIONS: usize = 500;
/// A fit ends when its squared gradient is this share of what it is at zero.
const TOLERANCE: f64 = 1e-12;

/// A sentence's features: the dense ones, then the indices of the sparse ones that are 1.
pub(super) struct Row {
    pub dense: Vec<f64>,
    pub ones: Vec<usize>,
}

impl Row {
    pub fn score(&self, weights: &[f64]) -> f64 {
        dot(&self.dense, &weights[..self.dense.len()])
            + self.ones.iter().map(|at| weights[*at]).sum::<f64>()
    }

    fn add_to(&self, sums: &mut [f64], times: f64) {
        sums.iter_mut().zip(&self.dense).for_each(|(sum, value)| *sum += times * value);
        self.ones.iter().for_each(|at| sums[*at] += times);
    }
}

pub(super) struct Group {
    pub rows: Vec<Row>,
    pub targets: Vec<f64>,
}

/// Each of `width` features' variance within the groups.
pub(super) fn variances(groups: &[&Group], width: usize) -> Vec<f64> {
    let (mut variances, mut sums) = (vec![0.0; width], vec![0.0; width]);
    let rows = groups.iter().map(|group| group.rows.len()).sum::<usize>() as f64;
    for group in groups {
        for row in &group.rows {
            row.add_to(&mut sums, 1.0);
            variances.iter_mut().zip(&row.dense).for_each(|(sum, value)| *sum += value * value);
            row.ones.iter().for_each(|at| variances[*at] += 1.0);
        }
        // Only the features that this group has, or the work would be groups × vocabulary.
        let dense = 0..group.rows.first().map_or(0, |row| row.dense.len());
        for at in dense.chain(group.rows.iter().flat_map(|row| row.ones.iter().copied())) {
            variances[at] -= std::mem::take(&mut sums[at]).powi(2) / group.rows.len() as f64;
        }
    }
    variances.into_iter().map(|variance| (variance / rows).max(0.0)).collect()
}

/// The weights w that minimise the squared error plus Σ (w / scale)², by conjugate gradients.
/// The nearer that `guess` is to them, the sooner they are found.
pub(super) fn fit(groups: &[&Group], scales: &[f64], guess: &[f64]) -> Vec<f64> {
    let scaled = |vector: &[f64]| vector.iter().zip(scales).map(|(a, b)| a * b).collect::<Vec<_>>();
    let gather = |values: &dyn Fn(&Group) -> Vec<f64>| {
        let mut sums = vec![0.0; scales.len()];
        for group in groups {
            let values = values(group);
            let mean = values.iter().sum::<f64>() / values.len() as f64;
            group.rows.iter().zip(values).for_each(|(row, it)| row.add_to(&mut sums, it - mean));
        }
        scaled(&sums)
    };
    let curvature_along = |vector: &[f64]| {
        let weights = scaled(vector);
        let mut product = gather(&|group| group.rows.iter().map(|it| it.score(&weights)).collect());
        add(&mut product, 1.0, vector);
        product
    };
    let unscaled = |(weight, scale): (&f64, &f64)| if *scale > 0.0 { weight / scale } else { 0.0 };
    let mut solution: Vec<_> = guess.iter().zip(scales).map(unscaled).collect();
    let mut residual = gather(&|group| group.targets.clone());
    let tolerance = TOLERANCE * dot(&residual, &residual);
    if tolerance == 0.0 {
        return vec![0.0; scales.len()];
    }
    add(&mut residual, -1.0, &curvature_along(&solution));
    let mut direction = residual.clone();
    for _ in 0..MAX_ITERATIONS {
        let squared_norm = dot(&residual, &residual);
        if squared_norm <= tolerance {
            break;
        }
        let product = curvature_along(&direction);
        let step = squared_norm / dot(&direction, &product);
        add(&mut solution, step, &direction);
        add(&mut residual, -step, &product);
        let beta = dot(&residual, &residual) / squared_norm;
        direction.iter_mut().zip(&residual).for_each(|(it, residual)| *it = residual + beta * *it);
    }
    scaled(&solution)
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    // Eight sums side by side, which the compiler keeps in vectors.
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    a_rest.iter().zip(b_rest).map(|(a, b)| a * b).chain(sums).sum()
}

fn add(sum: &mut [f64], times: f64, vector: &[f64]) {
    sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += times * value);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..Default::default() })]

        #[test]
        fn no_small_change_of_the_fit_lowers_its_loss(
            groups in prop::collection::vec(
                prop::collection::vec((-3.0..3.0, -3.0..3.0, any::<bool>(), 0.0..1.0), 1..6), 1..5),
            scales in prop::collection::vec(0.05..5.0f64, 3),
            guess in prop::collection::vec(-1.0..1.0f64, 3),
        ) {
            let row = |&(a, b, one, _): &(f64, f64, bool, f64)| {
                Row { dense: vec![a, b], ones: Vec::from_iter(one.then_some(2)) }
            };
            let groups: Vec<_> = (groups.iter())
                .map(|rows| Group {
                    rows: rows.iter().map(row).collect(),
                    targets: rows.iter().map(|row| row.3).collect(),
                })
                .collect();
            let loss = |weights: &[f64]| {
                let mut loss: f64 = weights.iter().zip(&scales).map(|(w, s)| (w / s).powi(2)).sum();
                for Group { rows, targets } in &groups {
                    let errors: Vec<_> =
                        rows.iter().zip(targets).map(|(row, it)| row.score(weights) - it).collect();
                    let mean = errors.iter().sum::<f64>() / errors.len() as f64;
                    loss += errors.iter().map(|error| (error - mean).powi(2)).sum::<f64>();
                }
                loss
            };
            let best = fit(&groups.iter().collect::<Vec<_>>(), &scales, &guess);
            for (at, change) in (0..3).flat_map(|at| [(at, 1e-4), (at, -1e-4)]) {
                let mut other = best.clone();
                other[at] += change;
                prop_assert!(loss(&other) > loss(&best));
            }
        }
    }
}
