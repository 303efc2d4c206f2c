//! `aosumm-plus` adapted to each aspect.

use anyhow::Result;

use super::scores::{self, F1_AND_SENSITIVITY};
use crate::evaluate::metrics::MEAN;
use crate::report::page::{Table, counted};
use crate::report::results::Results;
use crate::shared::names::MetricName::*;
use crate::shared::names::Subset;
use crate::systems::{ADAPTED, PLUS};

/// Apart from every other table, since `adapted` has seen labels.
pub(super) fn table(results: &Results) -> Result<Option<Table>> {
    let (dataset, aspects) = (results.dataset(), results.aspects(results.dataset()));
    if results.coverage(dataset, Subset::Test, ADAPTED) == 0 {
        return Ok(None);
    }
    let mut columns: Vec<_> = aspects.iter().map(|aspect| (*aspect, F1)).collect();
    columns.extend(F1_AND_SENSITIVITY);
    let header = [&["system"], aspects.as_slice(), &[MEAN, "overlap", "gain"]].concat();
    Ok(Some(Table {
        lede: format!(
            "{ADAPTED} is {PLUS} fitted to each aspect's votes on the tuning articles. No other \
             system sees a label. Both rows are on the {}.",
            counted(results.coverage(dataset, Subset::Test, ADAPTED).into(), "test article")
        ),
        groups: vec![("F1".to_owned(), aspects.len() + 1), ("Keyword sensitivity".to_owned(), 2)],
        rows: scores::rows(
            results,
            &results.frame_of(dataset, Subset::Test)?,
            &[PLUS, ADAPTED],
            &columns,
        )?,
        ..Table::new("With a few labels", header)
    }))
}
