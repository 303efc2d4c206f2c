//! What an experiment reads from outside the store: data files and pretrained models.
//!
//! Sources are first only looked for, with no network. One that is not found takes the digest that
//! the run recorded, which is enough to see that its steps are done. Only the sources of steps that
//! must run are then required, and downloaded if need be.

mod data;
pub(crate) mod download;
mod need;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use aspectnews_model::{Answerer, Backend, Config, Generator, ModelFiles, Precision, hub_commit};
use aspectnews_pipeline::{Folder, StoreOptions, say};

pub(crate) use data::{DataFile, Places, WAY_OUT, digest};
pub(crate) use need::{Need, Source};

use super::graph;
use crate::Settings;

/// A source's files, or why they are not at hand.
#[derive(Clone)]
pub(crate) struct Found(Result<Arc<[DataFile]>, String>);

impl Found {
    pub fn get(&self) -> Result<&[DataFile]> {
        self.0.as_deref().map_err(|problem| anyhow!("{problem}"))
    }
}

#[derive(Default)]
pub(crate) struct Sources {
    /// The shape of each model that has been required.
    pub models: BTreeMap<String, Config>,
    /// This and the next two are by the source's key.
    pub digests: BTreeMap<String, String>,
    pub commits: BTreeMap<String, String>,
    files: BTreeMap<String, Found>,
    required: Vec<Need>,
    options: StoreOptions,
}

impl Sources {
    /// No data files, just the digests that the run recorded. That is all an executor has.
    pub fn recorded(settings: &Settings) -> Self {
        let (digests, commits) = (settings.digests.clone(), settings.commits.clone());
        Self { digests, commits, ..Self::default() }
    }

    pub fn look(settings: &Settings, options: &StoreOptions) -> Result<Self> {
        let mut sources = Self { options: options.clone(), ..Self::recorded(settings) };
        // What was missing when the run was recorded may be at hand now.
        let everything = Settings { absent: BTreeMap::new(), ..settings.clone() };
        for need in graph::build(&everything, &sources).needs.into_values().flatten() {
            match &need {
                Need::Data(source, name) => sources.find(source, name, settings)?,
                // A folder's files can change under the same name; the hub's cache keeps what it has.
                _ if need.model().is_some_and(|model| Path::new(model).is_dir()) => {
                    sources.require(&need, settings)?;
                }
                _ => {}
            }
        }
        Ok(sources)
    }

    /// Fails only where the files are there and cannot be read.
    fn find(&mut self, source: &'static Source, name: &str, settings: &Settings) -> Result<()> {
        let (profile, data) = (&settings.profile, settings.data.as_deref());
        let files = (source.find)(&Places { profile, data, options: &self.options }, name);
        let key = source.called(name).key();
        if let Ok(files) = &files {
            self.digests.insert(key.clone(), (source.digest)(files)?);
            let commit = if data.is_none() { (source.commit)(&profile.ingest)? } else { None };
            self.commits.remove(&key);
            self.commits.extend(commit.map(|commit| (key.clone(), commit)));
        }
        self.files.insert(key, Found(files.map(Arc::from).map_err(|error| format!("{error:#}"))));
        Ok(())
    }

    pub fn files(&self, need: &Need) -> Found {
        let away = || Found(Err("an executor reads no data files".to_owned()));
        self.files.get(&need.key()).cloned().unwrap_or_else(away)
    }

    pub fn digest(&self, need: &Need) -> String {
        self.digests.get(&need.key()).cloned().unwrap_or_else(|| "not fetched".to_owned())
    }

    /// Fails unless the source is at hand or can be downloaded, and is usable.
    pub fn require(&mut self, need: &Need, settings: &Settings) -> Result<()> {
        if self.required.contains(need) {
            return Ok(());
        }
        match need {
            Need::Model(model) | Need::Answerer(model) => {
                let files = ModelFiles::fetch(model)?;
                let (digest, config) = (files.digest(), files.config()?);
                if matches!(need, Need::Answerer(_)) {
                    Answerer::load(files, &Backend::cpu(Precision::F32))?;
                }
                self.models.insert(model.clone(), config);
                self.digests.insert(need.key(), digest);
            }
            Need::Generator(model) => {
                let files = Generator::fetch(model)?;
                Generator::check(&files)?;
                self.digests.insert(need.key(), files.digest());
            }
            Need::Data(source, name) => {
                // With a data folder of the user's, nothing is downloaded.
                if self.files(need).get().is_err() && settings.data.is_none() {
                    (source.download)(&settings.profile.ingest)?;
                    self.find(source, name, settings)?;
                }
                self.files(need).get()?;
                (source.check)(&settings.profile, self.files(need))?;
            }
        }
        if let Some(model) = need.model()
            && let Some(commit) = hub_commit(model)
            && let Some(earlier) = self.commits.insert(need.key(), commit.clone())
            && earlier != commit
        {
            let name = model.split('@').next().unwrap_or(model);
            say(&format!(
                "warning: the run used {model} at commit {earlier}, and here it is at {commit}\n  \
                 to keep the run's, name the model as {name}@{earlier}"
            ));
        }
        self.required.push(need.clone());
        Ok(())
    }
}

/// The folder given with `--data`, or else the cache of downloads.
pub(crate) fn open_data(data: Option<&str>, options: &StoreOptions) -> Result<Folder> {
    let Some(data) = data else {
        let cache = download::cache()?;
        std::fs::create_dir_all(&cache)?;
        return Ok(Folder::open(&cache.to_string_lossy(), options)?);
    };
    Folder::open(data, options).map_err(|error| {
        anyhow!("cannot open the data folder: {:#}\n  {}", anyhow!(error), WAY_OUT)
    })
}
