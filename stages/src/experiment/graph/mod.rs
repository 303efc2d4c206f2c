//! The experiment's steps, and which tables each reads and writes.
//!
//! A step is given only the settings that it reads, since those make its key.

mod conclude;
mod corpus;
mod evaluation;
mod training;

use std::collections::BTreeMap;

use aspectnews_pipeline::{Graph, Step, StepId};

use crate::experiment::estimate::Workload;
use crate::experiment::sources::{Need, Sources};
use crate::shared::encoder::{Compute, Encoder};
use crate::{Profile, STAGES, Settings, SystemName};

pub(crate) const SCORES: &str = "evaluate/scores";
pub(crate) const REPORT: &str = "report/results";

/// The step that trains `system` with the profile's own seed.
pub(crate) fn train_step(system: &SystemName) -> String {
    format!("train/{system}")
}

/// Adds the seed to a step's name, unless it is the profile's own.
fn seeded(name: String, profile: &Profile, seed: u64) -> String {
    if seed == profile.seed { name } else { format!("{name}/seed-{seed}") }
}

pub(crate) struct Steps {
    pub graph: Graph,
    /// The sources that each step reads, by the step's name.
    pub needs: BTreeMap<String, Vec<Need>>,
    /// What the encoder does in each step where that takes long.
    pub workloads: BTreeMap<String, Workload>,
}

pub(crate) fn build(settings: &Settings, sources: &Sources) -> Steps {
    let graph = Graph::with_stages(STAGES);
    let mut builder = Builder {
        settings,
        sources,
        steps: Steps { graph, needs: BTreeMap::new(), workloads: BTreeMap::new() },
        not_run: Vec::new(),
    };
    let ingested = builder.ingest();
    let filtered = builder.filter(&ingested);
    let models = builder.models(&ingested, &filtered);
    let sets = builder.evaluate(&ingested, &filtered, &models);
    builder.conclude(&ingested, &filtered, &models, &sets);
    builder.steps
}

struct Builder<'a> {
    settings: &'a Settings,
    sources: &'a Sources,
    steps: Steps,
    /// The systems and data sets that were asked for and cannot be had, each with the reason.
    not_run: Vec<(String, String)>,
}

impl Builder<'_> {
    fn add(&mut self, step: Step) -> StepId {
        self.steps.graph.add(step)
    }

    fn add_needing(&mut self, needs: impl IntoIterator<Item = Need>, mut step: Step) -> StepId {
        let needs = Vec::from_iter(needs);
        for (at, need) in needs.iter().enumerate() {
            let kind = if need.model().is_some() { "model" } else { "data" };
            let name = if at == 0 { kind.to_owned() } else { format!("{kind} {}", at + 1) };
            step = if need.model().is_some() { step } else { step.stays_here() };
            step = step.source(&name, self.sources.digest(need));
        }
        let id = self.add(step);
        self.steps.needs.insert(id.name().to_owned(), needs);
        id
    }

    fn encoder(&self, name: &str) -> (Encoder, Option<Need>) {
        (
            Encoder { name: name.to_owned(), compute: self.compute() },
            Some(Need::Model(name.to_owned())),
        )
    }

    fn compute(&self) -> Compute {
        Compute { device: self.settings.device, precision: self.settings.inference() }
    }

    fn estimate(&mut self, step: &StepId, workload: Workload) {
        self.steps.workloads.insert(step.name().to_owned(), workload);
    }

    /// Whether an optional source was found missing, in which case what needs it is noted as not run.
    fn lacks(&mut self, need: &Need) -> bool {
        let absent =
            need.if_absent(&self.settings.profile).zip(self.settings.absent.get(&need.key()));
        let absent = absent.map(|((user, _), reason)| (user.to_owned(), reason.clone()));
        self.not_run.extend(absent.clone());
        absent.is_some()
    }
}
