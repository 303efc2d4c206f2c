//! A stored table as DataFusion sees it.
//!
//! DataFusion's own Parquet scan reads ranges of files, which cannot be checked against a digest.
//! This one reads each shard whole, so a damaged shard is an error and never a wrong answer.

use std::fmt;
use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch, RecordBatchOptions, StringArray, new_null_array};
use arrow::datatypes::{FieldRef, SchemaRef};
use async_trait::async_trait;
use datafusion::catalog::{Session, TableProvider};
use datafusion::datasource::memory::MemorySourceConfig;
use datafusion::error::{DataFusionError, Result as SqlResult};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::logical_expr::{Expr, TableProviderFilterPushDown, TableType};
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::streaming::{PartitionStream, StreamingTableExec};
use futures::{StreamExt, TryStreamExt, stream};

use super::filter::{Filters, is_cheap};
use super::{RemoteScan, STEP_COLUMN, ShardAddress};
use crate::Result;
use crate::runtime::runtime;
use crate::shard::{RowTest, Slot};

#[derive(Clone)]
pub(super) enum Part {
    Shard { slot: Slot, step: String },
    Rows(RecordBatch),
}

#[derive(Clone)]
pub(super) struct StoredTable {
    schema: SchemaRef,
    read_ahead: usize,
    filters: Filters,
    parts: Arc<dyn Fn() -> Result<Vec<Part>> + Send + Sync>,
}

impl StoredTable {
    /// `parts` may block. It is called each time that the table is scanned.
    pub fn shared(
        schema: SchemaRef,
        read_ahead: usize,
        parts: impl Fn() -> Result<Vec<Part>> + Send + Sync + 'static,
    ) -> Arc<dyn TableProvider> {
        let (filters, parts) = (Filters::default(), Arc::new(parts));
        Arc::new(StoredTable { schema, read_ahead, filters, parts })
    }

    /// Shards are read where the plan runs. Rows that are made in memory travel in the plan.
    async fn scan_elsewhere(
        &self,
        remote: &RemoteScan,
        projection: Option<&Vec<usize>>,
        limit: Option<usize>,
    ) -> SqlResult<Arc<dyn ExecutionPlan>> {
        let parts = Arc::clone(&self.parts);
        let (mut shards, mut batches) = (Vec::new(), Vec::new());
        let mut wanted = limit.map_or(u64::MAX, |limit| limit as u64);
        for part in blocking(move || parts().map_err(external)).await? {
            match part {
                Part::Shard { slot, step } if wanted > 0 => {
                    wanted = wanted.saturating_sub(slot.row_count());
                    shards.extend(ShardAddress::of(&slot, &step));
                }
                Part::Shard { .. } => break,
                Part::Rows(batch) => batches.push(conform(&batch, &self.schema, "")?),
            }
        }
        if shards.is_empty() {
            let (schema, projection) = (self.schema.clone(), projection.cloned());
            return Ok(MemorySourceConfig::try_new_exec(&[batches], schema, projection)?);
        }
        remote.0(shards, datafusion::common::project_schema(&self.schema, projection)?)
    }
}

impl fmt::Debug for StoredTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StoredTable").field("schema", &self.schema).finish_non_exhaustive()
    }
}

#[async_trait]
impl TableProvider for StoredTable {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    fn supports_filters_pushdown(
        &self,
        filters: &[&Expr],
    ) -> SqlResult<Vec<TableProviderFilterPushDown>> {
        use TableProviderFilterPushDown::{Inexact, Unsupported};
        Ok(filters.iter().map(|it| if is_cheap(it) { Inexact } else { Unsupported }).collect())
    }

    async fn scan(
        &self,
        session: &dyn Session,
        projection: Option<&Vec<usize>>,
        filters: &[Expr],
        limit: Option<usize>,
    ) -> SqlResult<Arc<dyn ExecutionPlan>> {
        let schema = datafusion::common::project_schema(&self.schema, projection)?;
        if let Some(remote) = session.config().get_extension::<RemoteScan>() {
            return self.scan_elsewhere(&remote, projection, limit).await;
        }
        let filters = Filters::new(filters, &self.schema, session)?;
        let projected = Arc::new(StoredTable { schema: schema.clone(), filters, ..self.clone() });
        Ok(Arc::new(StreamingTableExec::try_new(schema, vec![projected], None, [], false, limit)?))
    }
}

impl PartitionStream for StoredTable {
    fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    fn execute(&self, _context: Arc<TaskContext>) -> SendableRecordBatchStream {
        let StoredTable { schema, read_ahead, filters, parts } = self.clone();
        let batches = stream::once(blocking(move || parts().map_err(external)))
            .map_ok(|parts| stream::iter(parts).map(SqlResult::Ok))
            .try_flatten()
            .map_ok(move |part: Part| {
                let (schema, filters) = (schema.clone(), filters.clone());
                blocking(move || part.read(&schema, filters))
            })
            .try_buffered(read_ahead)
            .map_ok(|batches| stream::iter(batches).map(SqlResult::Ok))
            .try_flatten();
        Box::pin(RecordBatchStreamAdapter::new(self.schema.clone(), batches))
    }
}

impl Part {
    fn read(self, schema: &SchemaRef, filters: Filters) -> SqlResult<Vec<RecordBatch>> {
        match self {
            Part::Rows(batch) => Ok(vec![conform(&batch, schema, "")?]),
            Part::Shard { step, .. } if !filters.wants(&step)? => Ok(Vec::new()),
            Part::Shard { slot, step } => {
                let test = filters.on_rows.map(|condition| {
                    let (columns, step) = (condition.columns.clone(), step.clone());
                    let passes = move |batch| Ok(condition.passes(&batch, &step)?);
                    RowTest { columns, passes: Box::new(passes) }
                });
                let batches = slot.batches_where(Some(schema), test).map_err(external)?;
                batches.iter().map(|batch| conform(batch, schema, &step)).collect()
            }
        }
    }
}

/// Gives `batch` the columns of `schema`, by name: another version may have written it.
pub(super) fn conform(
    batch: &RecordBatch,
    schema: &SchemaRef,
    step: &str,
) -> SqlResult<RecordBatch> {
    let rows = batch.num_rows();
    let column = |field: &FieldRef| -> SqlResult<ArrayRef> {
        Ok(match batch.column_by_name(field.name()) {
            Some(column) => arrow::compute::cast(column, field.data_type())?,
            None if field.name() == STEP_COLUMN => Arc::new(StringArray::new_repeated(step, rows)),
            None => new_null_array(field.data_type(), rows),
        })
    };
    let columns = schema.fields().iter().map(column).collect::<SqlResult<_>>()?;
    let options = RecordBatchOptions::new().with_row_count(Some(rows));
    Ok(RecordBatch::try_new_with_options(schema.clone(), columns, &options)?)
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> SqlResult<T> + Send + 'static,
) -> SqlResult<T> {
    runtime().spawn_blocking(work).await.map_err(external)?
}

fn external(error: impl std::error::Error + Send + Sync + 'static) -> DataFusionError {
    DataFusionError::External(Box::new(error))
}
