//! The cluster, in a build that has it.

use std::sync::Arc;

use anyhow::Result;
use aspectnews_cluster::{Cluster, Executor, Reader, Scheduler};
use aspectnews_model::{Arithmetic, ModelFiles, Precision};
use aspectnews_pipeline::{Executors, Sql, stop_on_signals};
use aspectnews_summarize::{Settings, Summarizer};

use super::{Args, Role};
use crate::{Global, print};

pub fn run(Args { role, bind }: Args, global: &Global) -> Result<()> {
    match role {
        Role::Scheduler { port } => {
            let scheduler = Scheduler::bind((bind, port).into())?;
            print::line(scheduler.address()?.to_string())?;
            scheduler.serve()
        }
        Role::Executor { cluster, port } => Executor {
            scheduler: cluster.parse()?,
            socket: (bind, port.unwrap_or(0)).into(),
            threads: rayon::current_num_threads(),
            device: global.device(),
            precision: global.device().fastest(),
            options: global.store_options(),
        }
        .serve_in(global.precision_or_fastest()),
    }
}

pub struct Link(Cluster);

impl Link {
    pub fn connect(address: &str) -> Result<Self> {
        Ok(Self(Cluster::connect(&address.parse()?)?))
    }

    pub fn executors(self) -> Arc<dyn Executors> {
        Arc::new(self.0)
    }

    pub fn answer(&self, sql: &Sql) -> Result<()> {
        // So that Ctrl-C cancels the job.
        stop_on_signals()?;
        self.0.take_over(sql)
    }

    /// `model` is where an executor finds what `summarizer` was loaded from.
    pub fn read_for(
        &self,
        summarizer: Summarizer,
        model: String,
        Settings { encoder, weights, .. }: Settings,
        arithmetic: Arithmetic,
        ranks_by_topic: bool,
    ) -> Result<Summarizer> {
        stop_on_signals()?;
        let encoder_digest = ranks_by_topic
            .then(|| ModelFiles::fetch(&encoder))
            .transpose()?
            .map(|files| files.digest());
        let identity = summarizer.identity().to_owned();
        let precision = arithmetic.precision().unwrap_or(Precision::F32);
        let reader = Reader { model, identity, encoder, encoder_digest, weights, precision };
        Ok(summarizer.with_readers(self.0.readers_in(reader, arithmetic)?))
    }
}
