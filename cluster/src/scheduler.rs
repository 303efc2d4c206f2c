//! Ballista's scheduler, behind a check of the product's version.

use std::net::{IpAddr, SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use aspectnews_model::{Backend, Precision};
use aspectnews_pipeline::{StoreOptions, say};
use axum::extract::{Request, State};
use axum::http::header::USER_AGENT;
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::serve::ListenerExt;
use ballista_core::config::TaskSchedulingPolicy;
use ballista_core::serde::protobuf::scheduler_grpc_server::SchedulerGrpcServer;
use ballista_core::serde::scheduler::ExecutorMetadata;
use ballista_scheduler::cluster::BallistaCluster;
use ballista_scheduler::config::SchedulerConfig;
use ballista_scheduler::scheduler_process::create_scheduler;
use ballista_scheduler::scheduler_server::SchedulerServer;
use datafusion::prelude::SessionConfig;
use datafusion_proto::protobuf::{LogicalPlanNode, PhysicalPlanNode};
use tonic::service::Routes;

use crate::delivery::Replies;
use crate::plan::Codec;
use crate::{AGENT, Address, MESSAGE_BYTES, RUNTIME, session};

/// On every reply about a job: how many tasks the executors can run at once.
pub(crate) const SLOTS_HEADER: &str = "aspectnews-slots";
/// Silence after which an executor's tasks go to others. A busy one asks for work every 5 seconds.
/// One that was only slow joins again, and at worst a task is done twice.
const EXECUTOR_TIMEOUT_SECONDS: u64 = 15;

type Server = SchedulerServer<LogicalPlanNode, PhysicalPlanNode>;

/// Hands out tasks. It keeps nothing on disk, and needs neither the store nor credentials.
pub struct Scheduler {
    listener: TcpListener,
    /// Who it answers to: this version of the product.
    pub agent: String,
}

impl Scheduler {
    /// Port 0 takes a free one.
    pub fn bind(socket: SocketAddr) -> Result<Self> {
        let listener = TcpListener::bind(socket).map_err(|cause| {
            anyhow!("cannot listen on {socket}: {cause}\n  choose another --port or --bind")
        })?;
        Ok(Self { listener, agent: AGENT.to_owned() })
    }

    pub fn address(&self) -> Result<Address> {
        Ok(self.listener.local_addr()?.into())
    }

    /// Serves until the process ends.
    pub fn serve(self) -> Result<()> {
        let Address { host, port } = self.address()?;
        let is_public = !self.listener.local_addr()?.ip().is_loopback();
        // It needs the functions' names and types, and never calls them.
        let session =
            |config| session::state(config, Backend::cpu(Precision::F32), StoreOptions::default());
        let config = SchedulerConfig {
            external_host: host,
            bind_port: port,
            // Executors ask for work, so they outlive a scheduler and find the next by themselves.
            scheduling_policy: TaskSchedulingPolicy::PullStaged,
            executor_timeout_seconds: EXECUTOR_TIMEOUT_SECONDS,
            expire_dead_executor_interval_seconds: 1,
            override_config_producer: Some(Arc::new(|| session::config(SessionConfig::new()))),
            override_session_builder: Some(Arc::new(session)),
            override_physical_codec: Some(Arc::new(Codec::default())),
            ..SchedulerConfig::default()
        };
        RUNTIME.block_on(async {
            let cluster = BallistaCluster::new_from_config(&config).await?;
            let server: Server = create_scheduler(cluster, Arc::new(config)).await?;
            tokio::spawn(report_executors(server.clone(), is_public));
            let grpc = SchedulerGrpcServer::new(server.clone())
                .max_encoding_message_size(MESSAGE_BYTES)
                .max_decoding_message_size(MESSAGE_BYTES);
            let front = middleware::from_fn_with_state(Arc::new((server, self.agent)), front);
            let once = middleware::from_fn_with_state(Replies::default(), Replies::answer);
            let routes = Routes::new(grpc).into_axum_router().layer(once).layer(front);
            self.listener.set_nonblocking(true)?;
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            // Otherwise each small reply waits 40 ms for an acknowledgement.
            let listener = listener.tap_io(|socket| _ = socket.set_nodelay(true));
            // Ballista takes an executor's host from its connection.
            let service = routes.into_make_service_with_connect_info::<SocketAddr>();
            Ok(axum::serve(listener, service).await?)
        })
    }
}

async fn front(
    State(state): State<Arc<(Server, String)>>,
    request: Request,
    next: Next,
) -> Response {
    let (server, own) = &*state;
    let agent = request.headers().get(USER_AGENT).and_then(|agent| agent.to_str().ok());
    let agent = agent.and_then(|agent| agent.split(' ').next()).unwrap_or("an unknown program");
    if agent != own {
        let message = format!(
            "the scheduler is {own}, and refuses {agent}\n  run the same version on every machine"
        );
        return tonic::Status::failed_precondition(message).into_http();
    }
    let is_about_a_job = request.uri().path().ends_with("/GetJobStatus");
    let mut response = next.run(request).await;
    if is_about_a_job {
        response.headers_mut().insert(SLOTS_HEADER, slots(&executors(server).await).into());
    }
    response
}

async fn executors(server: &Server) -> Vec<ExecutorMetadata> {
    let executors = server.state.executor_manager.get_executors_state().await.unwrap_or_default();
    executors.into_iter().map(|(executor, ..)| executor).collect()
}

fn slots(executors: &[ExecutorMetadata]) -> u32 {
    executors.iter().map(|executor| executor.specification.vcores).sum()
}

async fn report_executors(server: Server, is_public: bool) {
    let is_on_loopback = |executor: &ExecutorMetadata| {
        executor.host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    };
    let mut reported = (0, 0);
    loop {
        let executors = executors(&server).await;
        let now = (executors.len(), slots(&executors));
        if std::mem::replace(&mut reported, now) != now {
            say(&format!("executors: {}, with {} threads in all", now.0, now.1));
            if is_public && executors.iter().any(is_on_loopback) {
                say(
                    "warning: an executor is on loopback, where other machines cannot fetch its rows\n  \
                     give it this machine's address as --bind",
                );
            }
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}
