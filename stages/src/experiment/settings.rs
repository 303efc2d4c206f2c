//! What a run records about itself, and how a command's choices change that.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use aspectnews_model::{Arithmetic, Device, Precision};
use aspectnews_pipeline::Run;
use serde::{Deserialize, Serialize};

use crate::Profile;

/// What the command line says about a run; `None` and empty where it is silent.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Choices {
    pub profile: Option<String>,
    pub overrides: Vec<String>,
    pub data: Option<String>,
    pub precision: Option<Precision>,
    /// Every step but training computes in int8.
    pub int8: bool,
    pub device: Device,
    /// Start from the run's recorded settings, not from the profile.
    pub resume: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Settings<P = Profile> {
    /// The profile's name or file.
    pub origin: String,
    pub overrides: Vec<String>,
    /// The profile with the overrides applied.
    pub profile: P,
    pub precision: Precision,
    /// Whether `precision` is for training alone, and every other step computes in int8.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub int8: bool,
    /// Like the threads, it is the machine's and not the run's: in no record, and in no key.
    #[serde(skip)]
    pub device: Device,
    pub data: Option<String>,
    /// Each source's digest, which stands in for it on a machine that lacks it.
    pub digests: BTreeMap<String, String>,
    /// The commit that each source from the Hugging Face hub was at.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub commits: BTreeMap<String, String>,
    /// The optional sources that could not be had, each with the reason.
    #[serde(default)]
    pub absent: BTreeMap<String, String>,
}

impl Settings {
    pub fn of(run: &Run) -> Result<Self> {
        Self::choose(&Choices { resume: true, ..Choices::default() }, Some(run))
    }

    /// What every step but training computes in.
    pub fn inference(&self) -> Arithmetic {
        if self.int8 { Arithmetic::Int8 } else { self.precision.into() }
    }

    /// The overrides of `earlier` that these lack, apart from its choice of what to run.
    pub(crate) fn drops(&self, earlier: &Self) -> Vec<String> {
        let key = |text: &String| text.split('=').next().unwrap_or_default().trim().to_owned();
        let mut kept: Vec<_> = self.overrides.iter().map(key).collect();
        kept.extend(["systems", "benchmarks"].map(str::to_owned));
        earlier.overrides.iter().filter(|text| !kept.contains(&key(text))).cloned().collect()
    }

    /// The data folder and the precision stay as recorded unless they are given, so that a run
    /// which moves to another machine redoes nothing.
    pub fn choose(choices: &Choices, run: Option<&Run>) -> Result<Self> {
        let recorded =
            run.map(|run| Settings::<serde_json::Value>::deserialize(run.settings())).transpose();
        let recorded = recorded.context("the run's recorded settings are unreadable")?;
        let given = choices.profile.as_ref();
        let resumed = recorded.as_ref().filter(|recorded| {
            choices.resume && given.is_none_or(|given| *given == recorded.origin)
        });

        let mut overrides = resumed.map(|recorded| recorded.overrides.clone()).unwrap_or_default();
        for text in &choices.overrides {
            overrides.retain(|earlier| earlier.split('=').next() != text.split('=').next());
            overrides.push(text.clone());
        }
        let (origin, profile) = match (resumed, given) {
            (Some(recorded), None) => {
                (recorded.origin.clone(), Profile::recorded(&recorded.profile, &choices.overrides)?)
            }
            // A profile that is named is read again, so that edits to its file count.
            _ => {
                let origin = given.map_or("cpu", String::as_str);
                (origin.to_owned(), Profile::load(origin, &overrides)?)
            }
        };
        let data = match &choices.data {
            Some(data) if !data.contains("://") => {
                Some(std::path::absolute(data)?.display().to_string())
            }
            given => given.clone().or_else(|| recorded.as_ref()?.data.clone()),
        };
        let precision = choices.precision.or(recorded.as_ref().map(|recorded| recorded.precision));
        let was_int8 = recorded.as_ref().is_some_and(|recorded| recorded.int8);
        let (digests, commits, absent) =
            recorded.map(|it| (it.digests, it.commits, it.absent)).unwrap_or_default();
        Ok(Self {
            origin,
            overrides,
            profile,
            precision: precision.unwrap_or_else(|| choices.device.fastest()),
            int8: choices.int8 || (was_int8 && choices.precision.is_none()),
            device: choices.device,
            data,
            digests,
            commits,
            absent,
        })
    }
}
