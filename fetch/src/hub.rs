//! Where the Hugging Face hub and its cache are, by the variables that Python's tools read.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::{Error, Result};

pub const HUB: &str = "https://huggingface.co";

/// For how long a hub that never answered is not asked again. One command can want several models,
/// and would wait as long for each; an executor lives on, and must see the hub come back.
const SILENCE_REMEMBERED: Duration = Duration::from_secs(30);

/// The endpoints that this process has given up on, and when.
static SILENT: Mutex<Vec<(String, Instant)>> = Mutex::new(Vec::new());

#[derive(Clone)]
pub struct Hub {
    /// [`HUB`] or a mirror of it, with no closing slash.
    pub endpoint: String,
    pub(crate) cache: PathBuf,
    pub(crate) token: Option<String>,
    pub(crate) offline: bool,
    /// How long any server may stay silent.
    pub(crate) stall: Duration,
    /// The same, for a question whose answer we can do without.
    pub(crate) brief_stall: Duration,
}

impl Hub {
    pub fn from_env() -> Result<Self> {
        Self::from_variables(|name| std::env::var(name).ok())
    }

    pub(crate) fn note_silence(&self) {
        let mut silent = SILENT.lock().unwrap_or_else(PoisonError::into_inner);
        silent.push((self.endpoint.clone(), Instant::now()));
    }

    pub(crate) fn was_just_silent(&self) -> bool {
        let mut silent = SILENT.lock().unwrap_or_else(PoisonError::into_inner);
        silent.retain(|(_, when)| when.elapsed() < SILENCE_REMEMBERED);
        silent.iter().any(|(endpoint, _)| *endpoint == self.endpoint)
    }

    pub fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let variable = |name: &str| {
            variable(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
        };
        let user = dirs::home_dir().unwrap_or_default();
        let path = |name: &str| {
            let path = PathBuf::from(variable(name)?);
            Some(path.strip_prefix("~").map_or_else(|_| path.clone(), |rest| user.join(rest)))
        };
        let is_on = |name: &str| {
            variable(name).is_some_and(|value| {
                ["1", "on", "true", "yes"].contains(&value.to_lowercase().as_str())
            })
        };
        let seconds = |name: &str, default: f64| {
            let value = variable(name).unwrap_or_else(|| default.to_string());
            let seconds = value.parse::<f64>().ok().filter(|seconds| *seconds > 0.0);
            // A clock cannot count as far as the numbers that people write for "for ever".
            seconds.map(|seconds| Duration::from_secs_f64(seconds.min(1e6))).ok_or_else(|| {
                Error::Setting(format!("{name} is `{value}`, and must be a number of seconds"))
            })
        };

        let home = path("HF_HOME").unwrap_or_else(|| {
            path("XDG_CACHE_HOME").unwrap_or_else(|| user.join(".cache")).join("huggingface")
        });
        let cache = path("HF_HUB_CACHE").or_else(|| path("HUGGINGFACE_HUB_CACHE"));
        let saved_token = || {
            let file = path("HF_TOKEN_PATH").unwrap_or_else(|| home.join("token"));
            Some(std::fs::read_to_string(file).ok()?.trim().to_owned())
        };
        let token = variable("HF_TOKEN").or_else(saved_token);
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| HUB.to_owned());
        let stall = seconds("HF_HUB_DOWNLOAD_TIMEOUT", 30.0)?;
        Ok(Self {
            endpoint: endpoint.trim_end_matches('/').to_owned(),
            cache: cache.unwrap_or_else(|| home.join("hub")),
            token: token
                .filter(|token| !token.is_empty() && !is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN")),
            offline: is_on("HF_HUB_OFFLINE"),
            stall,
            brief_stall: seconds("HF_HUB_ETAG_TIMEOUT", 10.0)?.min(stall),
        })
    }
}
