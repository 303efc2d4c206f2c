//! An experiment in a store: plan it, run it, and get at what it made.

pub mod compare;
pub(crate) mod estimate;
mod graph;
pub mod profile;
pub(crate) mod settings;
pub(crate) mod sources;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use aspectnews_model::{Backend, Device, Extractor, ModelFiles};
use aspectnews_pipeline::{
    Error, Executors, Format, Job, Joined, Outcome, Plan, Request, Run, Sql, Store, StoreOptions,
    say,
};
use aspectnews_schemas::Reject;

use self::graph::Steps;
use crate::datasets::rated;
use crate::experiment::sources::{Need, Sources, open_data};
use crate::ingest::IngestEvaluation;
use crate::predict::outside;
use crate::profile::{OracleMethod, run_name};
use crate::shared::names::Stage;
use crate::{Choices, Misuse, Profile, Settings, SystemName, ingest};

pub struct Experiment {
    store: Store,
    name: String,
    settings: Settings,
    sources: Sources,
    steps: Steps,
    dropped: Vec<String>,
}

impl Experiment {
    /// Settles the settings of the run `name` and looks for its sources. It downloads and writes nothing.
    pub fn open(
        store: &Store,
        name: &str,
        choices: &Choices,
        options: &StoreOptions,
    ) -> Result<Self> {
        let recorded = match store.open_run(name) {
            // The command has the settings, so running mends the record.
            Err(Error::DamagedRecord { .. }) if !choices.resume || choices.profile.is_some() => {
                None
            }
            recorded => recorded?,
        };
        let settings = match &recorded {
            Some(run) => Settings::choose(choices, Some(run))?,
            // A new run has the data and the precision of the profile's own, to share its steps.
            None => {
                let usual = store.open_run(&run_name(choices.profile.as_deref().unwrap_or("cpu")));
                let fresh = Choices { resume: false, ..choices.clone() };
                Settings::choose(&fresh, usual.ok().flatten().as_ref())?
            }
        };
        let earlier = recorded.and_then(|run| Settings::of(&run).ok());
        let dropped = earlier.map_or_else(Vec::new, |earlier| settings.drops(&earlier));
        // A mistyped folder is an error even where the recorded digests would make do without it.
        if choices.data.is_some() {
            open_data(settings.data.as_deref(), options)?;
        }
        let sources = Sources::look(&settings, options)?;
        let steps = graph::build(&settings, &sources);
        Ok(Self { store: store.clone(), name: name.to_owned(), settings, sources, steps, dropped })
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The `--set` values that the run had recorded, and that these settings go without.
    pub fn dropped_overrides(&self) -> &[String] {
        &self.dropped
    }

    pub fn plan(&self, request: &Request) -> Result<Plan> {
        Ok(self.store.plan(&self.name, &self.steps.graph, request)?)
    }

    /// Checks that every source of the work to come is at hand and usable, downloading what is not,
    /// and returns the plan. A system or data set whose own source cannot be had is left out.
    pub fn prepare(&mut self, request: &Request) -> Result<Plan> {
        if !std::mem::take(&mut self.settings.absent).is_empty() {
            self.steps = graph::build(&self.settings, &self.sources);
        }
        let plan = self.plan(request)?;
        let pending = plan.steps.iter().filter(|step| step.will_run);
        let mut needs = Vec::new();
        for need in pending.filter_map(|step| self.steps.needs.get(&step.name)).flatten() {
            needs.extend((!needs.contains(need)).then(|| need.clone()));
        }
        // What the run cannot do without comes first, so that its error comes soon and alone.
        needs.sort_by_key(|need| {
            (need.if_absent(&self.settings.profile).is_some(), need.model().is_some())
        });
        for need in &needs {
            match (
                self.sources.require(need, &self.settings),
                need.if_absent(&self.settings.profile),
            ) {
                (Err(error), Some((user, reason))) => {
                    let error = format!("{error:#}");
                    say(&format!(
                        "warning: {user} is not run: {}",
                        error.lines().next().unwrap_or_default()
                    ));
                    self.settings.absent.insert(need.key(), reason);
                }
                (result, _) => result?,
            }
        }
        if plan.steps.iter().any(|step| step.will_run) {
            self.check_aspects()?;
            self.check_models(&needs)?;
        }
        self.settings.digests = self.sources.digests.clone();
        self.settings.commits = self.sources.commits.clone();
        self.steps = graph::build(&self.settings, &self.sources);
        ensure!(self.steps.graph.step(graph::SCORES).is_some(), "none of the systems can be run");
        if needs.is_empty() { Ok(plan) } else { self.plan(request) }
    }

    fn check_aspects(&self) -> Result<()> {
        let profile = &self.settings.profile;
        let files = self.sources.files(&rated::SOURCE.called(&profile.ingest.evaluation));
        if files.get().is_err() {
            return Ok(());
        }
        let rated = IngestEvaluation::new(profile, files).aspects()?;
        if let Some(aspect) =
            rated.iter().find(|aspect| !self.settings.profile.aspects.contains_key(*aspect))
        {
            bail!(
                "the evaluation set rates the aspect {aspect}, which has no keywords\n  add keywords under [aspects.{aspect}] in the profile"
            );
        }
        Ok(())
    }

    /// A layer or a head that does not fit its model would otherwise show only after hours.
    fn check_models(&self, needs: &[Need]) -> Result<()> {
        let profile = &self.settings.profile;
        let mut heads = Vec::new();
        let own = (SystemName::Aosumm, profile.clone());
        for (system, Profile { oracle, train, .. }) in [own].into_iter().chain(profile.trained()) {
            let layers = self.sources.models.get(&oracle.model).map(|config| config.layers());
            if let Some(layers) = layers.filter(|layers| oracle.layer > *layers)
                && oracle.method != OracleMethod::Rouge
            {
                let (layer, model) = (oracle.layer, oracle.model);
                let key =
                    if system.system().fine_tunes() { "oracle.layer" } else { "plus.oracle_layer" };
                bail!(Misuse(format!("{key} is {layer}, but {model} has {layers} layers")));
            }
            let head = (train.model, train.head);
            if head.1.layers > 0
                && needs.contains(&Need::Model(head.0.clone()))
                && !heads.contains(&head)
            {
                let backend = Backend::cpu(self.settings.precision);
                Extractor::fresh(ModelFiles::fetch(&head.0)?, head.1, 0, &backend)
                    .context("cannot train with this train.model and train.head")?;
                heads.push(head);
            }
        }
        Ok(())
    }

    /// How many rows of the source files could not be used.
    pub fn bad_rows(&self) -> Result<u64> {
        let query = format!(
            "SELECT count(*) FROM rejects
             WHERE stage = '{}' AND reason NOT IN ('{}', '{}') OR reason = '{}'",
            Stage::Ingest.name(),
            ingest::ISOLATED,
            Reject::NOT_RUN,
            outside::UNUSABLE,
        );
        let mut csv = Vec::new();
        let sql = Sql::open(&self.store, &self.name, &aspectnews_schemas::tables())?;
        sql.write(&query, Format::Csv, &mut csv)?;
        Ok(String::from_utf8(csv)?.lines().last().unwrap_or_default().parse()?)
    }

    /// Roughly how long each of the plan's steps will take here; `None` for those that take little.
    pub fn estimate(&self, plan: &Plan) -> Vec<Option<Duration>> {
        estimate::times(&self.settings, &self.sources, &self.steps, plan)
    }

    /// The ablations that the plan has yet to train.
    pub fn ablations_to_train(&self, plan: &Plan) -> Vec<&SystemName> {
        let is_pending = |system: &&SystemName| {
            plan.steps.iter().any(|step| step.will_run && step.name == graph::train_step(system))
        };
        self.settings
            .profile
            .systems
            .iter()
            .filter(|system| system.is_ablation())
            .filter(is_pending)
            .collect()
    }

    /// Whether `step` reads a file of the user's.
    pub fn reads_data(&self, step: &str) -> bool {
        self.steps.needs.get(step).into_iter().flatten().any(|need| need.model().is_none())
    }

    /// Call `prepare` first.
    pub fn run(&self, request: &Request) -> Result<Outcome> {
        self.run_with(None, request)
    }

    /// As `run`, with each map that reads no data file sent to `executors`, if there are any.
    pub fn run_with(
        &self,
        executors: Option<Arc<dyn Executors>>,
        request: &Request,
    ) -> Result<Outcome> {
        let settings = serde_json::to_value(&self.settings)?;
        self.store.run_with(executors, &self.name, settings, &self.steps.graph, request)
    }
}

/// An executor's side of [`Experiment::run_with`].
pub fn join(store: &Store, job: &Job, device: Device) -> Result<Joined> {
    store.join(job, |recorded| {
        let settings = Settings { device, ..serde_json::from_value(recorded.clone())? };
        let mut sources = Sources::recorded(&settings);
        // The key then has the digest of this machine's copy, and must still be the job's.
        for model in graph::build(&settings, &sources).needs.get(&job.step).into_iter().flatten() {
            sources.require(model, &settings)?;
        }
        Ok(graph::build(&settings, &sources).graph)
    })
}

/// The run's results as plain text, and the folder of `report.html` and `report.md`, once they exist.
pub fn report(run: &Run) -> Result<Option<(String, String)>> {
    let text = run
        .file(graph::REPORT, crate::report::TEXT)?
        .map(|text| String::from_utf8(text.into()))
        .transpose()?;
    Ok(text.zip(run.folder(graph::REPORT)?))
}

/// The model that `run` trained for `system`.
pub fn trained_model(run: &Run, system: &SystemName) -> Result<ModelFiles> {
    ModelFiles::read(&system.to_string(), |name| {
        let missing = || {
            format!(
                "the run {0} has not trained {system}\n  train it with: aspectnews run train --name {0}",
                run.name()
            )
        };
        Ok(run.file(&graph::train_step(system), name)?.with_context(missing)?.into())
    })
}

/// Where each of the run's trained models is.
pub fn model_folders(run: &Run) -> Result<Vec<(SystemName, String)>> {
    let trained =
        Settings::of(run)?.profile.systems.into_iter().filter(|system| system.is_trained());
    trained
        .filter_map(|system| {
            Some(
                run.folder(&graph::train_step(&system))
                    .transpose()?
                    .map(|folder| (system, folder))
                    .map_err(Into::into),
            )
        })
        .collect()
}

/// A model from a folder, a bucket's folder, or the hub.
pub fn fetch_model(model: &str, options: &StoreOptions) -> Result<ModelFiles> {
    if !model.starts_with("s3://") {
        return Ok(ModelFiles::fetch(model)?);
    }
    let folder = aspectnews_pipeline::Folder::open(model, options)?;
    let files = ModelFiles::read(model, |name| anyhow::Ok(folder.read(name)?.into()))?;
    files.with_sentence_files(|name| match folder.read(name) {
        Err(Error::NotFound { .. }) => Ok(None),
        read => Ok(Some(read?.into())),
    })
}
