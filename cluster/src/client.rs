//! A connection to a scheduler: submit a plan, wait for it, fetch its rows.
//!
//! Ballista's own client neither tells a job's id nor cancels it, and waits for ever on a cluster
//! with no executors.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use arrow::array::RecordBatch;
use ballista_core::client::BallistaClient;
use ballista_core::error::BallistaError;
use ballista_core::extension::SessionConfigHelperExt;
use ballista_core::serde::protobuf::execute_query_params::Query;
use ballista_core::serde::protobuf::job_status::Status;
use ballista_core::serde::protobuf::scheduler_grpc_client::SchedulerGrpcClient;
use ballista_core::serde::protobuf::{
    CancelJobParams, ExecuteQueryParams, ExecutorStoppedParams, GetJobStatusParams,
    PartitionLocation, execute_query_result,
};
use datafusion::physical_plan::ExecutionPlan;
use datafusion::prelude::SessionConfig;
use datafusion_proto::bytes::physical_plan_to_bytes_with_extension_codec;
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt, stream};
use tokio::time::{sleep, timeout};

use crate::delivery::Line;
use crate::plan::Codec;
use crate::scheduler::SLOTS_HEADER;
use crate::{AGENT, Address, MESSAGE_BYTES, RUNTIME, failure, session};

/// How long a scheduler may be out of reach, or without executors, which may be starting, or
/// without a job's status.
const PATIENCE: Duration = Duration::from_secs(10);
/// For a scheduler that a script has only just started.
const START_UP: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

/// A scheduler of this product version.
#[derive(Clone, Debug)]
pub struct Cluster {
    address: Address,
    scheduler: SchedulerGrpcClient<Line>,
}

/// The scheduler is of another product version.
#[derive(Debug)]
pub(crate) struct Refused(String);

impl std::fmt::Display for Refused {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Refused {}

impl Cluster {
    /// Fails unless a scheduler of this version answers.
    pub fn connect(address: &Address) -> Result<Self> {
        RUNTIME.block_on(async {
            Self::unconnected(address, START_UP)?.status("").await?;
            Self::unconnected(address, PATIENCE)
        })
    }

    /// Connects at each request, if it has to, and repeats a failed one for `patience`. Call it in
    /// the runtime.
    pub(crate) fn unconnected(address: &Address, patience: Duration) -> Result<Self> {
        let scheduler = SchedulerGrpcClient::new(Line::new(address, patience)?)
            .max_encoding_message_size(MESSAGE_BYTES)
            .max_decoding_message_size(MESSAGE_BYTES);
        Ok(Self { address: address.clone(), scheduler })
    }

    /// The job's status, if there is such a job, and how many slots the executors have.
    pub(crate) async fn status(&self, job: &str) -> Result<(Option<Status>, usize)> {
        let request = GetJobStatusParams { job_id: job.to_owned() };
        let reply = self.scheduler.clone().get_job_status(request).await;
        let reply = reply.map_err(|status| self.trouble(&status))?;
        let slots =
            reply.metadata().get(SLOTS_HEADER).and_then(|it| it.to_str().ok()?.parse().ok());
        let slots = slots.ok_or_else(|| {
            let address = &self.address;
            Refused(format!("{address} is not a scheduler of aspectnews\n  start one with: aspectnews cluster scheduler"))
        })?;
        Ok((reply.into_inner().status.and_then(|status| status.status), slots))
    }

    /// Has the scheduler give an executor's tasks to others now, and not after its time-out.
    pub(crate) async fn leave(&self, executor_id: String) {
        let request = ExecutorStoppedParams { executor_id, reason: "it was stopped".to_owned() };
        // A scheduler that is gone needs no telling.
        let _ = timeout(START_UP, self.scheduler.clone().executor_stopped(request)).await;
    }

    fn trouble(&self, status: &tonic::Status) -> anyhow::Error {
        let address = &self.address;
        let first: &(dyn std::error::Error + 'static) = status;
        let cause = std::iter::successors(first.source(), |cause| cause.source()).last();
        let cause = cause.map_or_else(|| status.message().to_owned(), ToString::to_string);
        match status.code() {
            tonic::Code::FailedPrecondition => Refused(format!("{address}: {cause}")).into(),
            tonic::Code::OutOfRange => anyhow!("{address}: the job is too large: {cause}"),
            _ => anyhow!(
                "cannot reach the scheduler at {address}: {cause}\n  \
                 start it with `aspectnews cluster scheduler`, and try again; finished work is kept"
            ),
        }
    }

    fn no_executors(&self) -> anyhow::Error {
        anyhow!(
            "the cluster at {0} has no executors\n  \
             start one with `aspectnews cluster executor --cluster {0}`, and try again; finished work is kept",
            self.address
        )
    }

    /// The executors' slots, once there are any.
    pub(crate) async fn await_executors(&self) -> Result<usize> {
        let started = Instant::now();
        loop {
            match self.status("").await?.1 {
                0 if started.elapsed() > PATIENCE => return Err(self.no_executors()),
                0 => sleep(LONGEST_PAUSE).await,
                slots => return Ok(slots),
            }
        }
    }

    pub(crate) async fn submit(&self, plan: Arc<dyn ExecutionPlan>) -> Result<Submitted> {
        let plan = physical_plan_to_bytes_with_extension_codec(plan, &Codec::default())
            .context("this cannot be sent to a cluster; leave --cluster out")?;
        let mut request = tonic::Request::new(ExecuteQueryParams {
            query: Some(Query::PhysicalPlan(plan.into())),
            settings: session::config(SessionConfig::new()).to_key_value_pairs(),
            // Every job has the same settings, so one session serves all.
            session_id: AGENT.to_owned(),
            operation_id: String::new(),
        });
        ballista_core::version::insert_version_header(request.metadata_mut());
        let reply = self.scheduler.clone().execute_query(request).await;
        match reply.map_err(|status| self.trouble(&status))?.into_inner().result {
            Some(execute_query_result::Result::Success(job)) => {
                let now = Instant::now();
                Ok(Submitted { cluster: self.clone(), id: job.job_id, since: now, well_at: now })
            }
            other => bail!("the scheduler refused the plan: {other:?}"),
        }
    }

    /// Runs the plan to its end, and then streams its rows from the executors.
    pub(crate) async fn execute(
        &self,
        plan: Arc<dyn ExecutionPlan>,
    ) -> Result<BoxStream<'static, Result<RecordBatch>>> {
        let mut job = self.submit(plan).await?;
        loop {
            if let Some(mut places) = job.poll().await? {
                // The order of a table's shards, and not the order in which tasks finished.
                places.sort_by_key(|place| place.partition_id.as_ref().map(|id| id.partition_id));
                return Ok(stream::iter(places).then(fetch).try_flatten().boxed());
            }
            if aspectnews_pipeline::stop_requested() {
                job.cancel().await;
                bail!("interrupted; the cluster's job is cancelled");
            }
        }
    }
}

pub(crate) struct Submitted {
    cluster: Cluster,
    id: String,
    since: Instant,
    /// When the scheduler last knew the job and had an executor for it.
    well_at: Instant,
}

impl Submitted {
    /// Waits a moment. Once the job is done, returns where its rows are.
    pub async fn poll(&mut self) -> Result<Option<Vec<PartitionLocation>>> {
        sleep((self.since.elapsed() / 10).clamp(Duration::from_millis(5), LONGEST_PAUSE)).await;
        match self.cluster.status(&self.id).await? {
            (Some(Status::Successful(job)), _) => return Ok(Some(job.partition_location)),
            (Some(Status::Failed(job)), _) => bail!(failure::receive(&job.error)),
            (Some(_), 1..) => self.well_at = Instant::now(),
            _ if self.well_at.elapsed() < PATIENCE => {}
            (Some(_), 0) => {
                self.cancel().await;
                return Err(self.cluster.no_executors());
            }
            (None, _) => bail!(
                "the scheduler at {} was restarted, and has lost the job\n  try again; finished work is kept",
                self.cluster.address
            ),
        }
        Ok(None)
    }

    pub async fn cancel(&self) {
        let request = CancelJobParams { job_id: self.id.clone() };
        // The caller has an error of its own to report.
        let _ = self.cluster.scheduler.clone().cancel_job(request).await;
    }
}

pub(crate) async fn to_executor(host: &str, port: u16) -> Result<BallistaClient, BallistaError> {
    let (tls, retries, pause_milliseconds) = (false, 3, 500);
    BallistaClient::try_new(host, port, MESSAGE_BYTES, tls, None, retries, pause_milliseconds, 0, 0)
        .await
}

async fn fetch(place: PartitionLocation) -> Result<BoxStream<'static, Result<RecordBatch>>> {
    let (layout, file) = (place.layout(), place.file_id);
    let (executor, partition) =
        place.executor_meta.zip(place.partition_id).context("the scheduler named no executor")?;
    let (host, port) = (&executor.host, executor.port as u16);
    let lost = format!("cannot fetch the result from the executor at {host}:{port}");
    let rows = async {
        let client = to_executor(host, port);
        client.await?.fetch_partition(&executor.id, &partition.into(), file, layout, true).await
    };
    let rows = rows.await.map_err(|cause| anyhow!("{lost}: {cause}"))?;
    Ok(rows.map_err(move |cause| anyhow!("{lost}: {cause}")).boxed())
}
