//! A content-keyed, resumable engine for pipelines of Parquet tables.
//!
//! A [`Graph`] of [`Step`]s runs against a [`Store`], which is a folder or an S3 prefix. Each step
//! has a key that hashes what decides its result, so a step whose key is in the store is never run
//! again, and one that was cut short goes on from its last shard or checkpoint.
//!
//! Every function blocks. `docs/store.md` has the format, and what is and is not guaranteed.

mod attempt;
mod backend;
mod cache;
mod checkpoint;
mod digest;
mod document;
mod error;
mod execute;
mod export;
mod folder;
mod gc;
mod graph;
mod inputs;
mod key;
mod layout;
mod lease;
mod manifest;
mod meter;
mod output;
mod people;
mod plan;
mod progress;
mod record;
mod remote;
mod row;
mod run;
mod runner;
mod runtime;
mod shard;
mod sql;
mod step;
mod stop;
mod store;
mod survey;
#[cfg(test)]
mod tests;
mod used;
mod verify;
mod view;

pub use arrow::datatypes::SchemaRef;
pub use bytes::Bytes;
pub use datafusion::prelude::SessionContext;

pub use backend::StoreOptions;
pub use cache::{Cache, KeyedCache};
pub use error::{Error, Result};
pub use export::Export;
pub use folder::{Folder, FolderEntry};
pub use gc::{Garbage, GarbageItem};
pub use graph::{Graph, StepId};
pub use inputs::{Inputs, StepTime};
pub use meter::say;
pub use output::Output;
pub use people::People;
pub use plan::{Plan, Request, State, StepStatus};
pub use progress::Progress;
pub use remote::{Executors, Job, Joined, Task};
pub use row::{Column, ColumnInfo, Row, TableInfo};
pub use run::{Run, TableListing};
pub use runner::Outcome;
pub use runtime::STACK_BYTES;
pub use sql::{Format, RemoteScan, Rows, ShardAddress, Sql};
pub use step::{Global, Map, Step, Work};
pub use stop::{stop_on_signals, stop_requested};
pub use store::{FORMAT, Store};
pub use verify::{Damage, Verification};
