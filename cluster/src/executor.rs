//! Ballista's executor, with our operator and functions.

use std::net::{IpAddr, SocketAddr, TcpListener, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use aspectnews_model::{Arithmetic, Backend, Device, Precision};
use aspectnews_pipeline::{StoreOptions, say};
use aspectnews_stages::Misuse;
use ballista_core::config::TaskSchedulingPolicy;
use ballista_executor::executor_process::{ExecutorProcessConfig, start_executor_process};
use ballista_executor::terminate::sig_term;
use datafusion::prelude::SessionConfig;
use tokio::time::sleep;

use crate::client::Refused;
use crate::delivery::Line;
use crate::engine::Engine;
use crate::plan::Codec;
use crate::worker::Worker;
use crate::{Address, Cluster, MESSAGE_BYTES, RUNTIME, session};

const CHECK_EVERY: Duration = Duration::from_millis(500);
/// A poll that is given up loses its tasks, so it waits for as long as the scheduler is out of reach.
const POLL_PATIENCE: Duration = Duration::from_secs(365 * 24 * 3600);

/// Runs tasks, as many at once as it has threads.
pub struct Executor {
    pub scheduler: Address,
    /// Where clients and other executors fetch its results. Port 0 takes a free one.
    pub socket: SocketAddr,
    pub threads: usize,
    pub device: Device,
    /// Of SQL's functions. Steps and summaries bring their own.
    pub precision: Precision,
    pub options: StoreOptions,
}

impl Executor {
    /// Waits for the scheduler, and serves until a signal comes or the scheduler refuses it.
    pub fn serve(self) -> Result<()> {
        let arithmetic = self.precision.into();
        self.serve_in(arithmetic)
    }

    /// As [`Executor::serve`], with `arithmetic` in place of its precision.
    pub fn serve_in(self, arithmetic: Arithmetic) -> Result<()> {
        let backend = Backend::for_inference(self.device, arithmetic)?;
        self.check_reachable()?;
        let socket = TcpListener::bind(self.socket).and_then(|probe| probe.local_addr());
        let socket = socket.map_err(|cause| {
            anyhow!("cannot listen on {}: {cause}\n  choose another --port or --bind", self.socket)
        })?;
        let scratch = tempfile::Builder::new().prefix("aspectnews-executor-").tempdir()?;
        let (cluster, (relay, relaying)) = RUNTIME.block_on(async {
            let relay = Line::new(&self.scheduler, POLL_PATIENCE)?.relay()?;
            anyhow::Ok((Cluster::unconnected(&self.scheduler, Duration::ZERO)?, relay))
        })?;
        let work_dir = scratch.path().display().to_string();
        let config = self.config(socket, relay, work_dir, &cluster, backend)?;
        let id = config.executor_id.clone();
        // A runtime of its own, whose end stops it asking for work. After a signal Ballista would
        // go on asking, and so join again, until it had no task left.
        let runtime = crate::runtime();
        let ended = runtime.block_on(async {
            let (joined, until_joined) = tokio::sync::oneshot::channel();
            let work = async {
                until_joined.await?;
                Ok(start_executor_process(Arc::new(config)).await?)
            };
            tokio::select! {
                ended = work => ended,
                ended = relaying => ended.map_err(anyhow::Error::from),
                refusal = self.watch(&cluster, joined) => Err(refusal),
                _ = tokio::signal::ctrl_c() => Ok(()),
                _ = sig_term() => Ok(()),
            }
        });
        runtime.shutdown_timeout(CHECK_EVERY);
        RUNTIME.block_on(cluster.leave(id));
        ended
    }

    /// Other machines could run tasks on one that listens on loopback, but never get their rows.
    fn check_reachable(&self) -> Result<()> {
        let Address { host, port } = &self.scheduler;
        let found = format!("{host}:{port}").to_socket_addrs().into_iter().flatten();
        let is_here = |ip: IpAddr| ip.is_loopback() || ip.is_unspecified();
        if self.socket.ip().is_loopback() && !found.map(|socket| socket.ip()).any(is_here) {
            bail!(Misuse(format!(
                "{} is not on loopback, and this executor would be\n  \
                 on a trusted network, give --bind 0.0.0.0 or this machine's address",
                self.scheduler
            )));
        }
        Ok(())
    }

    fn config(
        &self,
        socket: SocketAddr,
        relay: SocketAddr,
        work_dir: String,
        cluster: &Cluster,
        backend: Backend,
    ) -> Result<ExecutorProcessConfig> {
        let functions =
            (&session::state(SessionConfig::new(), backend, self.options.clone())?).into();
        let worker = Worker::new(self.device, self.options.clone());
        let Address { host, port } = socket.into();
        Ok(ExecutorProcessConfig {
            external_host: (!socket.ip().is_unspecified()).then(|| host.clone()),
            bind_host: host,
            port,
            // An executor that asks for its work has no such service, but the scheduler may try it.
            grpc_port: port,
            scheduler_host: relay.ip().to_string(),
            scheduler_port: relay.port(),
            vcores: self.threads,
            task_scheduling_policy: TaskSchedulingPolicy::PullStaged,
            work_dir: Some(work_dir),
            grpc_max_decoding_message_size: MESSAGE_BYTES as u32,
            grpc_max_encoding_message_size: MESSAGE_BYTES as u32,
            override_execution_engine: Some(Arc::new(Engine::new(cluster.clone()))),
            override_function_registry: Some(Arc::new(functions)),
            override_config_producer: Some(Arc::new(|| session::config(SessionConfig::new()))),
            override_physical_codec: Some(Arc::new(Codec::with_worker(worker))),
            override_create_grpc_client_endpoint: Some(Arc::new(
                |to| Ok(to.timeout(POLL_PATIENCE)),
            )),
            ..ExecutorProcessConfig::default()
        })
    }

    /// Says when the scheduler comes and goes. Returns only if it refuses this executor.
    async fn watch(
        &self,
        cluster: &Cluster,
        joined: tokio::sync::oneshot::Sender<()>,
    ) -> anyhow::Error {
        let (mut joined, mut was_up) = (Some(joined), None);
        loop {
            let is_up = match cluster.status("").await {
                Err(error) if error.is::<Refused>() => return error,
                status => status.is_ok(),
            };
            if was_up.replace(is_up) != Some(is_up) {
                say(&match is_up {
                    true => format!("joined {} with {} threads", self.scheduler, self.threads),
                    false => format!("waiting for a scheduler at {}", self.scheduler),
                });
            }
            joined.take_if(|_| is_up).map(|joined| joined.send(()));
            sleep(CHECK_EVERY).await;
        }
    }
}
