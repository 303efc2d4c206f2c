//! A user's file as a table: in memory if it is small, and otherwise read as each query goes.

use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use aspectnews_read::Batches;
use async_trait::async_trait;
use datafusion::catalog::{Session, TableProvider};
use datafusion::datasource::{MemTable, TableType};
use datafusion::error::{DataFusionError, Result};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::logical_expr::Expr;
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::stream::RecordBatchReceiverStream;
use datafusion::physical_plan::streaming::{PartitionStream, StreamingTableExec};

/// In bytes. A table in memory can also be sent to a cluster.
const SMALL_FILE: u64 = 32 << 20;
/// Batches that may wait for the query.
const READ_AHEAD: usize = 2;

pub(super) fn of(batches: Batches) -> anyhow::Result<Arc<dyn TableProvider>> {
    let schema = batches.schema.clone();
    if batches.file_bytes <= SMALL_FILE {
        return Ok(Arc::new(MemTable::try_new(schema, vec![batches.all()?])?));
    }
    let columns = (0..schema.fields().len()).collect();
    Ok(Arc::new(Streamed { batches: Arc::new(batches), columns, schema }))
}

/// Some columns of a file.
#[derive(Clone)]
struct Streamed {
    batches: Arc<Batches>,
    columns: Vec<usize>,
    schema: SchemaRef,
}

impl std::fmt::Debug for Streamed {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Streamed").field("schema", &self.schema).finish_non_exhaustive()
    }
}

#[async_trait]
impl TableProvider for Streamed {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    async fn scan(
        &self,
        _: &dyn Session,
        projection: Option<&Vec<usize>>,
        _: &[Expr],
        limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let columns = projection.unwrap_or(&self.columns).clone();
        let schema = Arc::new(self.schema.project(&columns)?);
        let projected = Arc::new(Self { columns, schema: schema.clone(), ..self.clone() });
        Ok(Arc::new(StreamingTableExec::try_new(schema, vec![projected], None, [], false, limit)?))
    }
}

impl PartitionStream for Streamed {
    fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    fn execute(&self, _: Arc<TaskContext>) -> SendableRecordBatchStream {
        let mut stream = RecordBatchReceiverStream::builder(self.schema.clone(), READ_AHEAD);
        let (Self { batches, columns, .. }, sender) = (self.clone(), stream.tx());
        stream.spawn_blocking(move || {
            for batch in batches.read(&columns).map_err(super::failure)? {
                // A query with a limit stops listening.
                if sender.blocking_send(Ok(batch.map_err(super::failure)?)).is_err() {
                    break;
                }
            }
            Ok::<_, DataFusionError>(())
        });
        stream.build()
    }
}
