//! The pipeline on Apache DataFusion Ballista.
//!
//! All that is sent is a physical plan, whose leaves are tables of requests: a map's tasks, a batch's
//! documents, or the shards that a query scans. One operator has an executor serve each request.
//! Ballista decides where and when, and tries again what fails.
//!
//! - [`Scheduler`] and [`Executor`] are the two kinds of process.
//! - [`Cluster`] is a connection to a scheduler: for a run's steps, for SQL, and for summaries.
//!
//! Every function blocks. `docs/scaling.md` says how to deploy it.

mod address;
mod client;
mod delivery;
mod engine;
mod executor;
mod failure;
mod limits;
mod plan;
mod query;
mod scheduler;
mod service;
mod session;
mod worker;

use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};

pub use address::Address;
pub use client::Cluster;
pub use executor::Executor;
pub use scheduler::Scheduler;
pub use service::Reader;

/// The user agent of every request to a scheduler, which answers only to its own.
const AGENT: &str = concat!("aspectnews/", env!("CARGO_PKG_VERSION"));
/// A plan holds every request of its job, and the users' files that a query names.
const MESSAGE_BYTES: usize = 1 << 30;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    // Ballista's own log is silent unless RUST_LOG asks for it.
    let _ = env_logger::try_init_from_env(env_logger::Env::new().default_filter_or("off"));
    runtime()
});

fn runtime() -> Runtime {
    (Builder::new_multi_thread().thread_stack_size(aspectnews_pipeline::STACK_BYTES))
        .enable_all()
        .build()
        .expect("the system can start the network's threads")
}
