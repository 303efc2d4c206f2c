//! Scans of stored tables on other machines.

use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use datafusion::error::Result as SqlResult;
use datafusion::physical_plan::ExecutionPlan;
use serde::{Deserialize, Serialize};

use super::table::conform;
use crate::Store;
use crate::manifest::Blob;
use crate::shard::{self, Slot};

/// A shard, with all that another machine needs to read it and to check it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ShardAddress {
    /// An absolute path, or an `s3://` URL.
    pub store: String,
    path: String,
    file: Blob,
    step: String,
}

impl ShardAddress {
    /// `None` for an empty slot.
    pub(super) fn of(slot: &Slot, step: &str) -> Option<ShardAddress> {
        Some(ShardAddress {
            store: slot.store().address(),
            path: slot.path()?,
            file: slot.shard()?.file.clone(),
            step: step.to_owned(),
        })
    }

    /// The shard's rows, with the columns of `schema`.
    pub fn read(&self, store: &Store, schema: &SchemaRef) -> anyhow::Result<Vec<RecordBatch>> {
        store.require_shared()?;
        let batches =
            shard::decode(shard::read(store, &self.path, &self.file)?, Some(schema), None)?;
        batches.iter().map(|batch| Ok(conform(batch, schema, &self.step)?)).collect()
    }
}

type PlanScan =
    dyn Fn(Vec<ShardAddress>, SchemaRef) -> SqlResult<Arc<dyn ExecutionPlan>> + Send + Sync;

/// As an extension in a session's config, it plans each scan of shards in place of reading them here.
pub struct RemoteScan(pub Box<PlanScan>);
