//! The cluster, in a build that lacks it.

use std::sync::Arc;

use anyhow::{Result, bail};
use aspectnews_model::Arithmetic;
use aspectnews_pipeline::{Executors, Sql};
use aspectnews_summarize::{Settings, Summarizer};

use super::Args;
use crate::Global;

const ABSENT: &str = "this build of aspectnews has no cluster support\n  \
                      build it with `--features cluster`, or use the `just` recipes, which do";

pub fn run(_: Args, _: &Global) -> Result<()> {
    bail!(ABSENT)
}

/// There is none.
pub enum Link {}

impl Link {
    pub fn connect(_: &str) -> Result<Self> {
        bail!(ABSENT)
    }

    pub fn executors(self) -> Arc<dyn Executors> {
        match self {}
    }

    pub fn answer(&self, _: &Sql) -> Result<()> {
        match *self {}
    }

    pub fn read_for(
        &self,
        _: Summarizer,
        _: String,
        _: Settings,
        _: Arithmetic,
        _: bool,
    ) -> Result<Summarizer> {
        match *self {}
    }
}
