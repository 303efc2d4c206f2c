//! What a client can ask of executors, and its side of steps and summaries.

use std::fmt;
use std::sync::Arc;

use anyhow::Result;
use arrow::array::{AsArray, RecordBatch, StringArray};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use aspectnews_model::{Arithmetic, Precision};
use aspectnews_pipeline::{Executors, Job, Task};
use aspectnews_summarize::{self as summarize, Portion, Readers, Reading, SemanticWeights};
use futures::TryStreamExt;
use serde::{Deserialize, Serialize};

use crate::plan::ServeExec;
use crate::{Cluster, RUNTIME};

/// Portions in a job for each slot. Slots idle only while the job's last portions finish.
const PORTIONS_PER_SLOT: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Service {
    /// Runs a [`Task`], and replies with nothing: its result is in the store.
    Step(Job),
    /// Reads a numbered [`Portion`], and replies with the number and the readings.
    Read(Reader, Arithmetic),
    /// Replies to a [`ShardAddress`](aspectnews_pipeline::ShardAddress) with its rows.
    Scan,
}

impl fmt::Display for Service {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Step(job) => write!(out, "{} of the run {}", job.step, job.run),
            Self::Read(reader, _) => write!(out, "summaries by {}", reader.model),
            Self::Scan => write!(out, "the rows of shards"),
        }
    }
}

/// How an executor comes by the same summarizer as the client's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reader {
    /// The name of a system that needs no training, or a trained model's absolute path or URL.
    pub model: String,
    /// The client's [`Summarizer::identity`](summarize::Summarizer::identity).
    pub identity: String,
    pub encoder: String,
    /// Of the encoder's files, where it ranks documents by topic.
    pub encoder_digest: Option<String>,
    pub weights: SemanticWeights,
    pub precision: Precision,
}

/// The schema of requests and of replies: one JSON document to a row.
pub(crate) fn json_schema() -> SchemaRef {
    Arc::new(Schema::new(vec![Field::new("json", DataType::Utf8, false)]))
}

pub(crate) fn json_rows(rows: &[impl Serialize]) -> Result<RecordBatch> {
    let rows: Vec<_> = rows.iter().map(serde_json::to_string).collect::<Result<_, _>>()?;
    Ok(RecordBatch::try_new(json_schema(), vec![Arc::new(StringArray::from(rows))])?)
}

pub(crate) fn json_texts(rows: &RecordBatch) -> impl Iterator<Item = &str> {
    rows.column(0).as_string::<i32>().iter().flatten()
}

impl Executors for Cluster {
    fn slots(&self) -> Result<usize> {
        RUNTIME.block_on(self.await_executors())
    }

    fn run(
        &self,
        job: &Job,
        tasks: Vec<Task>,
        waiting: &mut dyn FnMut() -> Result<()>,
    ) -> Result<()> {
        let plan = ServeExec::over(Service::Step(job.clone()), tasks.chunks(1), json_schema())?;
        let mut job = RUNTIME.block_on(self.submit(plan))?;
        // `waiting` blocks on the store, and so must be called from outside a runtime.
        while RUNTIME.block_on(job.poll())?.is_none() {
            waiting().inspect_err(|_| RUNTIME.block_on(job.cancel()))?;
        }
        Ok(())
    }
}

impl Cluster {
    /// For [`Summarizer::with_readers`](summarize::Summarizer::with_readers).
    pub fn readers(&self, reader: Reader) -> Result<Box<dyn Readers>> {
        let arithmetic = reader.precision.into();
        self.readers_in(reader, arithmetic)
    }

    /// As [`Cluster::readers`], with `arithmetic` in place of the reader's precision.
    pub fn readers_in(&self, reader: Reader, arithmetic: Arithmetic) -> Result<Box<dyn Readers>> {
        let portions = PORTIONS_PER_SLOT * self.slots()?;
        Ok(Box::new(ClusterReaders { cluster: self.clone(), reader, arithmetic, portions }))
    }
}

struct ClusterReaders {
    cluster: Cluster,
    reader: Reader,
    arithmetic: Arithmetic,
    portions: usize,
}

impl Readers for ClusterReaders {
    fn portions(&self) -> usize {
        self.portions
    }

    fn read(&self, portions: Vec<Portion>) -> summarize::Result<Vec<Vec<Reading>>> {
        let numbered: Vec<_> = portions.into_iter().enumerate().collect();
        let read = async {
            let service = Service::Read(self.reader.clone(), self.arithmetic);
            let plan = ServeExec::over(service, numbered.chunks(1), json_schema())?;
            let replies: Vec<_> = self.cluster.execute(plan).await?.try_collect().await?;
            let replies = replies.iter().flat_map(json_texts).map(serde_json::from_str);
            let mut replies: Vec<(usize, Vec<Reading>)> = replies.collect::<Result<_, _>>()?;
            anyhow::ensure!(replies.len() == numbered.len(), "the cluster lost some documents");
            replies.sort_by_key(|(number, _)| *number);
            Ok(replies.into_iter().map(|(_, readings)| readings).collect())
        };
        RUNTIME.block_on(read).map_err(summarize::Error::other)
    }
}
