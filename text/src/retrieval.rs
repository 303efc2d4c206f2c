//! How well a ranking finds the positions that people marked.

/// The mean, over the `gold` positions, of the share of gold ones among those ranked at or above it.
pub fn average_precision(ranking: &[usize], gold: &[usize]) -> f64 {
    let ranks = (1..).zip(ranking).filter(|(_, at)| gold.contains(at)).map(|(rank, _)| rank);
    let precisions =
        (1..).zip(ranks).map(|(found, rank): (u32, u32)| f64::from(found) / f64::from(rank));
    precisions.sum::<f64>() / gold.len() as f64
}

/// The chance that a random `true` item scores above a random `false` one, where a tie counts
/// half: the area under the ROC curve. `None` unless there are both.
pub fn concordance(items: &[(f64, bool)]) -> Option<f64> {
    let of = |kind| items.iter().filter(move |item| item.1 == kind).map(|item| item.0);
    let wins =
        of(true).flat_map(|a| of(false).map(move |b| f64::from(a > b).midpoint(f64::from(a >= b))));
    let pairs = of(true).count() * of(false).count();
    (pairs > 0).then(|| wins.sum::<f64>() / pairs as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn average_precision_is_taken_at_each_gold_rank() {
        assert_eq!(average_precision(&[7, 3, 5, 1], &[1, 7]), (1.0 + 2.0 / 4.0) / 2.0);
        assert_eq!(average_precision(&[0, 1], &[0, 1]), 1.0);
    }

    #[test]
    fn concordance_counts_ordered_pairs() {
        assert_eq!(
            concordance(&[(2.0, true), (1.0, true), (1.0, false), (0.0, false)]),
            Some(0.875)
        );
        assert_eq!(concordance(&[(2.0, true)]), None);
    }
}
