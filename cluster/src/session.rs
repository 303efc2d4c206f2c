//! The DataFusion session that client, scheduler and executors have in common.

use std::sync::Arc;

use aspectnews_model::Backend;
use aspectnews_pipeline::StoreOptions;
use ballista_core::config::BALLISTA_SCHEDULER_MAX_PARTITIONS_PER_TASK;
use ballista_core::extension::SessionConfigExt;
use ballista_core::utils::default_session_builder;
use datafusion::error::Result;
use datafusion::execution::{FunctionRegistry, SessionState};
use datafusion::prelude::SessionConfig;

use crate::MESSAGE_BYTES;

pub(crate) fn config(config: SessionConfig) -> SessionConfig {
    (config.upgrade_for_ballista().with_ballista_grpc_client_max_message_size(MESSAGE_BYTES))
        // By default a task takes a partition for each free slot, and holds them all until the
        // slowest is done.
        .set_usize(BALLISTA_SCHEDULER_MAX_PARTITIONS_PER_TASK, 1)
}

/// Ballista's session with our functions, which a plan refers to by name.
pub(crate) fn state(
    config: SessionConfig,
    backend: Backend,
    options: StoreOptions,
) -> Result<SessionState> {
    let mut state = default_session_builder(config)?;
    for function in aspectnews_stages::functions::all_with(backend, options) {
        state.register_udf(Arc::new(function))?;
    }
    Ok(state)
}
