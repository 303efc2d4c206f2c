//! The conditions of a query that are tried while a shard is decoded.
//!
//! A shard's digest is checked first, as always. Then only the condition's columns are decoded, and
//! the others for the rows that pass. A shard that its `step` rules out is not fetched.

use std::sync::Arc;

use arrow::array::{AsArray, BooleanArray, RecordBatch, RecordBatchOptions};
use arrow::datatypes::{Schema, SchemaRef};
use datafusion::catalog::Session;
use datafusion::common::DFSchema;
use datafusion::error::Result as SqlResult;
use datafusion::logical_expr::utils::conjunction;
use datafusion::logical_expr::{Expr, Operator};
use datafusion::physical_plan::PhysicalExpr;

use super::STEP_COLUMN;
use super::table::conform;

/// Whether `filter` only compares columns with constants. DataFusion tries it again on the rows
/// that pass, which would double the cost of a pattern or a model.
pub(super) fn is_cheap(filter: &Expr) -> bool {
    use Operator::{And, Eq, Gt, GtEq, Lt, LtEq, NotEq, Or};
    match filter {
        Expr::Column(_) | Expr::Literal(..) => true,
        Expr::Not(inner) | Expr::IsNull(inner) | Expr::IsNotNull(inner) => is_cheap(inner),
        Expr::InList(list) => is_cheap(&list.expr) && list.list.iter().all(is_cheap),
        Expr::BinaryExpr(binary) => {
            matches!(binary.op, And | Or | Eq | NotEq | Lt | LtEq | Gt | GtEq)
                && is_cheap(&binary.left)
                && is_cheap(&binary.right)
        }
        _ => false,
    }
}

#[derive(Clone)]
pub(super) struct Condition {
    pub columns: SchemaRef,
    test: Arc<dyn PhysicalExpr>,
}

impl Condition {
    /// All of `filters` together, or `None` if there are none.
    fn of(filters: Vec<Expr>, table: &Schema, session: &dyn Session) -> SqlResult<Option<Self>> {
        let Some(all) = conjunction(filters) else { return Ok(None) };
        let is_used = |name: &str| all.column_refs().iter().any(|column| column.name == name);
        let fields = table.fields().iter().filter(|field| is_used(field.name())).cloned();
        let columns = Arc::new(Schema::new(Vec::from_iter(fields)));
        let test = session.create_physical_expr(all, &DFSchema::try_from(columns.clone())?)?;
        Ok(Some(Self { columns, test }))
    }

    /// Which rows pass, of a batch that `step` wrote.
    pub fn passes(&self, batch: &RecordBatch, step: &str) -> SqlResult<BooleanArray> {
        let verdicts = self.test.evaluate(&conform(batch, &self.columns, step)?)?;
        let verdicts = verdicts.into_array(batch.num_rows())?;
        Ok(arrow::compute::cast(&verdicts, &arrow::datatypes::DataType::Boolean)?
            .as_boolean()
            .clone())
    }
}

#[derive(Clone, Default)]
pub(super) struct Filters {
    on_step: Option<Condition>,
    pub on_rows: Option<Condition>,
}

impl Filters {
    pub fn new(filters: &[Expr], table: &Schema, session: &dyn Session) -> SqlResult<Self> {
        let (on_step, on_rows) = filters.iter().cloned().partition(|filter: &Expr| {
            filter.column_refs().iter().all(|column| column.name == STEP_COLUMN)
        });
        Ok(Self {
            on_step: Condition::of(on_step, table, session)?,
            on_rows: Condition::of(on_rows, table, session)?,
        })
    }

    pub fn wants(&self, step: &str) -> SqlResult<bool> {
        let Some(condition) = &self.on_step else { return Ok(true) };
        let options = RecordBatchOptions::new().with_row_count(Some(1));
        let row = RecordBatch::try_new_with_options(Schema::empty().into(), Vec::new(), &options)?;
        Ok(condition.passes(&row, step)?.true_count() == 1)
    }
}
