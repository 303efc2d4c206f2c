//! The three files of a model.

use std::path::{Path, PathBuf};

use candle_core::Device;
use candle_core::safetensors::load_buffer;
use serde_json::{Value, json};

use crate::parameter::serialise;
use crate::sentence::{self, Recipe};
use crate::{Config, Error, Result, hub};

pub(crate) const CONFIG: &str = "config.json";
pub(crate) const TOKENIZER: &str = "tokenizer.json";
pub(crate) const WEIGHTS: &str = "model.safetensors";
/// What older BART checkpoints hold in place of `WEIGHTS`.
pub(crate) const PICKLED_WEIGHTS: &str = "pytorch_model.bin";
/// What they hold in place of `TOKENIZER`, together with `MERGES`.
pub(crate) const VOCABULARY: &str = "vocab.json";
pub(crate) const MERGES: &str = "merges.txt";

/// The key of our own section in the encoder's `config.json`.
const SECTION: &str = "aspectnews";
/// The newest version of the model folder's format.
const FORMAT: u32 = 3;

/// A model's files in memory, so that they can come from the hub, a folder or a bucket alike.
#[derive(Clone)]
pub struct ModelFiles {
    /// What to call the model in messages.
    pub(crate) name: String,
    pub(crate) config: Vec<u8>,
    pub(crate) tokenizer: Vec<u8>,
    pub(crate) weights: Vec<u8>,
    /// `config.json` as it was read, where all that was added to it is a limit of tokens.
    pub(crate) config_without_limit: Option<Vec<u8>>,
}

impl ModelFiles {
    /// Reads the folder `model`, or else the hub's model of that name, through the hub's cache.
    /// A cached model touches no network.
    pub fn fetch(model: &str) -> Result<Self> {
        if Path::new(model).is_dir() || !hub::is_name(model) {
            let path = |file: &str| Path::new(model).join(file);
            return Self::read(model, |file| read_file(path(file)))?.with_sentence_files(|file| {
                path(file).exists().then(|| read_file(path(file))).transpose()
            });
        }
        let repository = hub::Repository::open(model)?;
        Self::read(model, |file| repository.file(file))?
            .with_sentence_files(|file| repository.optional_file(file))
    }

    /// Gets each file from `read`, by name.
    pub fn read<E: From<Error>>(
        name: &str,
        mut read: impl FnMut(&'static str) -> std::result::Result<Vec<u8>, E>,
    ) -> std::result::Result<Self, E> {
        let config = read(CONFIG)?;
        // Refuse another architecture before fetching its weights.
        Config::parse(name, &config)?;
        Ok(Self {
            name: name.to_owned(),
            config,
            tokenizer: read(TOKENIZER)?,
            weights: read(WEIGHTS)?,
            config_without_limit: None,
        })
    }

    /// Takes in the files that sentence-transformers saves beside a model: its pooling, dense
    /// layers, prompts and length. They become part of the three files, and so of the digest and
    /// of any model that is saved from this one. `read` gives `None` for a file that is not there.
    pub fn with_sentence_files<E: From<Error>>(
        mut self,
        mut read: impl FnMut(&str) -> std::result::Result<Option<Vec<u8>>, E>,
    ) -> std::result::Result<Self, E> {
        let (recipe, mut tensors) = sentence::read(&self.name, &mut read)?;
        if recipe == Recipe::default() {
            return Ok(self);
        }
        if !tensors.is_empty() {
            let own = load_buffer(&self.weights, &Device::Cpu);
            tensors.extend(own.map_err(|error| Error::unusable(&self.name, error))?);
            self.weights = serialise(tensors)?;
        }
        let mut config = self.config_json()?;
        config["sentence_transformers"] = json!(recipe);
        let as_read = std::mem::replace(&mut self.config, format!("{config:#}\n").into_bytes());
        Ok(Self { config_without_limit: recipe.is_plain_mean().then_some(as_read), ..self })
    }

    /// Each file's name and content, as a model folder holds them.
    pub fn into_files(self) -> [(&'static str, Vec<u8>); 3] {
        [(CONFIG, self.config), (TOKENIZER, self.tokenizer), (WEIGHTS, self.weights)]
    }

    pub fn config(&self) -> Result<Config> {
        Config::parse(&self.name, &self.config)
    }

    /// What to call the model in messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What our section of `config.json` holds under `key`. A newer format is refused.
    pub fn section(&self, key: &str) -> Result<Option<Value>> {
        let config = self.config_json()?;
        match config[SECTION]["format"].as_u64() {
            Some(found) if found > u64::from(FORMAT) => {
                let (model, found) = (self.name.clone(), found as u32);
                Err(Error::NewerFormat { model, found, known: FORMAT })
            }
            found => Ok(found.and(config[SECTION].get(key).cloned())),
        }
    }

    /// With `value` under `key` as all of our section, in format 1.
    pub fn with_section(self, key: &str, value: Value) -> Result<Self> {
        self.with_whole_section(json!({ "format": 1, key: value }))
    }

    /// `section` states the oldest `format` that can hold it, so that older versions load what
    /// they can.
    #[doc(hidden)]
    pub fn with_whole_section(self, section: Value) -> Result<Self> {
        let mut config = self.config_json()?;
        config[SECTION] = section;
        Ok(Self {
            config: format!("{config:#}\n").into_bytes(),
            config_without_limit: None,
            ..self
        })
    }

    fn config_json(&self) -> Result<Value> {
        serde_json::from_slice(&self.config)
            .map_err(|error| Error::unusable(&self.name, format!("config.json: {error}")))
    }

    /// Identifies the model by its content.
    pub fn digest(&self) -> String {
        self.digest_with(&self.config)
    }

    /// The same for any two models that put texts at the same points, however much of a long one
    /// they read. What was learned from the embeddings of one holds for the other.
    pub fn space_digest(&self) -> String {
        self.digest_with(self.config_without_limit.as_ref().unwrap_or(&self.config))
    }

    fn digest_with(&self, config: &[u8]) -> String {
        let mut hasher = blake3::Hasher::new();
        for file in [config, &self.tokenizer, &self.weights] {
            hasher.update(blake3::hash(file).as_bytes());
        }
        hasher.finalize().to_hex().to_string()
    }
}

pub(crate) fn read_file(path: PathBuf) -> Result<Vec<u8>> {
    std::fs::read(&path).map_err(|error| Error::Folder {
        path: path.display().to_string(),
        reason: error.to_string(),
    })
}
