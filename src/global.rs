//! The options that every subcommand takes.

use std::num::NonZeroU16;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use aspectnews_model::{Arithmetic, Backend, Device, ModelFiles};
use aspectnews_pipeline::{Run, Store, StoreOptions};
use aspectnews_stages::profile::run_name;
use aspectnews_stages::{Choices, Profile, SystemName};
use clap::ValueEnum;

#[derive(clap::Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Global {
    /// demo, cpu, paper, or a TOML file [default: cpu]
    #[arg(long, global = true)]
    profile: Option<String>,
    /// Where tables are kept: a folder or s3://BUCKET/PREFIX [default: ./store]
    #[arg(long, global = true, env = "ASPECTNEWS_STORE")]
    store: Option<String>,
    /// The folder or s3:// prefix of the data sets [default: download and cache]
    #[arg(long, global = true, env = "ASPECTNEWS_DATA", value_name = "DIR")]
    data: Option<String>,
    /// The run; one that exists goes on with its recorded settings [default: the profile's name]
    #[arg(long, global = true, value_name = "RUN")]
    name: Option<String>,
    /// Change one setting of the profile, as in samples.intensity=2
    #[arg(long, global = true, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Results do not depend on it [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroU16>,
    /// Where models run
    #[arg(long, global = true, default_value = "cpu")]
    device: DeviceChoice,
    /// Of matmul operands; int8 is for inference on the CPU. auto is the fastest, but a run keeps to f32 or bf16
    #[arg(long, global = true, default_value = "auto")]
    precision: PrecisionChoice,
    /// With no AWS keys set, ask the cloud machine's metadata service for its role
    #[arg(long, global = true)]
    s3_instance_role: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum DeviceChoice {
    Cpu,
    Cuda,
    Metal,
    #[value(hide = true)]
    Plain,
}

#[derive(Clone, Copy, ValueEnum)]
enum PrecisionChoice {
    Auto,
    F32,
    Bf16,
    Int8,
}

impl Global {
    pub fn apply(&self) -> Result<()> {
        if let Some(threads) = self.threads {
            rayon::ThreadPoolBuilder::new().num_threads(threads.get().into()).build_global()?;
        }
        // A device that cannot be had is an error now, and not after hours of other steps.
        self.backend().map(drop)
    }

    pub fn device(&self) -> Device {
        match self.device {
            DeviceChoice::Cpu => Device::Cpu,
            DeviceChoice::Cuda => Device::Cuda,
            DeviceChoice::Metal => Device::Metal,
            DeviceChoice::Plain => Device::Plain,
        }
    }

    /// `None` for auto.
    pub fn precision(&self) -> Option<Arithmetic> {
        match self.precision {
            PrecisionChoice::Auto => None,
            PrecisionChoice::F32 => Some(Arithmetic::F32),
            PrecisionChoice::Bf16 => Some(Arithmetic::Bf16),
            PrecisionChoice::Int8 => Some(Arithmetic::Int8),
        }
    }

    /// For inference outside a run.
    pub fn precision_or_fastest(&self) -> Arithmetic {
        self.precision().unwrap_or_else(|| self.device().fastest_for_inference())
    }

    pub fn backend(&self) -> Result<Backend> {
        self.backend_or(self.device().fastest_for_inference())
    }

    /// For work that has an `auto` of its own.
    pub fn backend_or(&self, auto: Arithmetic) -> Result<Backend> {
        Ok(Backend::for_inference(self.device(), self.precision().unwrap_or(auto))?)
    }

    pub fn store_given(&self) -> bool {
        self.store.is_some()
    }

    pub fn store_options(&self) -> StoreOptions {
        StoreOptions { instance_role: self.s3_instance_role, ..StoreOptions::default() }
    }

    pub fn store(&self) -> Result<Store> {
        Ok(Store::open(self.store.as_deref().unwrap_or("store"), &self.store_options())?)
    }

    /// A mistyped store must not pass for an empty one.
    pub fn existing_store(&self) -> Result<Store> {
        let store = self.store()?;
        ensure!(
            store.exists()?,
            "there is no store at {store}\n  name one with --store, or start one with `aspectnews run`"
        );
        Ok(store)
    }

    pub fn profile(&self) -> Result<Profile> {
        Profile::load(self.profile.as_deref().unwrap_or("cpu"), &self.set)
    }

    pub fn choices(&self) -> Choices {
        let mut choices = Choices::default();
        choices.profile = self.profile.clone();
        choices.overrides = self.set.clone();
        choices.data = self.data.clone().filter(|data| !data.is_empty());
        choices.precision = self.precision().and_then(Arithmetic::precision);
        choices.int8 = self.precision() == Some(Arithmetic::Int8);
        choices.device = self.device();
        choices.resume = self.name.is_some();
        choices
    }

    pub fn run_name(&self) -> String {
        self.name.clone().unwrap_or_else(|| run_name(self.profile.as_deref().unwrap_or("cpu")))
    }

    /// The run to read. With none named and none of the default name, it is the latest, so that
    /// `just sql` works straight after `just demo`.
    pub fn run_to_read(&self, store: &Store) -> Result<String> {
        let name = self.run_name();
        if self.name.is_none() && self.profile.is_none() && store.open_run(&name)?.is_none() {
            let runs = store.runs()?;
            if let Some(latest) = runs.iter().max_by_key(|run| run.recorded_at()) {
                if runs.len() > 1 {
                    eprintln!(
                        "reading the latest run, {}; choose another with --name",
                        latest.name()
                    );
                }
                return Ok(latest.name().to_owned());
            }
        }
        Ok(name)
    }

    /// A trained system's model from the store, or else a folder or a model of the hub.
    pub fn model_files(&self, model: &str) -> Result<ModelFiles> {
        match self.trained(model)? {
            Some((run, system)) => aspectnews_stages::trained_model(&run, &system),
            None => aspectnews_stages::fetch_model(model, &self.store_options()),
        }
    }

    /// The same model's name for a process with another working folder and no `--store`.
    pub fn model_address(&self, model: &str) -> Result<String> {
        if let Some((run, system)) = self.trained(model)? {
            let folders = aspectnews_stages::model_folders(&run)?;
            let folder = folders.into_iter().find(|(other, _)| *other == system);
            return Ok(folder.with_context(|| format!("the run has not trained {system}"))?.1);
        }
        Ok(match Path::new(model).is_dir() {
            true => std::path::absolute(model)?.display().to_string(),
            false => model.to_owned(),
        })
    }

    fn trained(&self, model: &str) -> Result<Option<(Run, SystemName)>> {
        let system = SystemName::parse(model);
        let Some(system) = system.filter(|it| it.is_trained() && !Path::new(model).is_dir()) else {
            return Ok(None);
        };
        let store = self.store()?;
        Ok(Some((store.require_run(&self.run_to_read(&store)?)?, system)))
    }
}
