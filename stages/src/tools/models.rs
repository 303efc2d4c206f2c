//! Model folders of either kind: an encoder's three files, or the one file of `ask`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use aspectnews_pipeline::{Error, Folder, StoreOptions};
use aspectnews_summarize::{AskModel, Model};

use crate::fetch_model;

/// A system that needs no training, a folder on a disk or under `s3://`, or a model of the hub.
pub fn open(name: &str, options: &StoreOptions) -> Result<Model> {
    if let Some(model) = Model::untrained(name) {
        return Ok(model);
    }
    Ok(match ask_model(name, options)? {
        Some(model) => Model::Ask(Box::new(model)),
        None => Model::Trained(fetch_model(name, options)?),
    })
}

/// `None` unless `folder` holds a model of `ask`.
pub fn ask_model(folder: &str, options: &StoreOptions) -> Result<Option<AskModel>> {
    if !folder.starts_with("s3://") && !Path::new(folder).is_dir() {
        return Ok(None);
    }
    match Folder::open(folder, options)?.read(AskModel::FILE) {
        Ok(json) => Ok(Some(AskModel::parse(folder, &json)?)),
        Err(Error::NotFound { .. }) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

/// Where a model of `ask` is written: a new or empty folder, or one that holds such a model.
pub struct AskFolder {
    path: PathBuf,
    /// What it holds now.
    pub model: Option<AskModel>,
}

impl AskFolder {
    /// Fails now, and not after the work, if the folder cannot be used.
    pub fn at(name: &str) -> Result<Self> {
        let path = PathBuf::from(name);
        let is_local = !name.contains("://");
        let model =
            is_local.then(|| ask_model(name, &StoreOptions::default())).transpose()?.flatten();
        if model.is_none() {
            super::adapt::NewFolder::at(&path)?;
        }
        Ok(Self { path, model })
    }

    /// Writes what `model` knows of `questions`, and keeps what the folder knows of others by now.
    /// It returns those others.
    pub fn update(&self, model: &AskModel, questions: &[&str]) -> Result<Vec<String>> {
        let (mut model, held) = (model.clone(), Self::at(&self.to_string())?.model);
        let others = held.map_or(Some(Vec::new()), |held| model.take_from(&held, questions));
        let others = others.with_context(|| format!("{self} holds questions that were taught with other models or weights\n  name a new folder with --output"))?;
        self.write(&model).map(|()| others)
    }

    /// The file appears whole or not at all.
    pub fn write(&self, model: &AskModel) -> Result<()> {
        let write = || {
            std::fs::create_dir_all(&self.path)?;
            // Made as any file is, where a temporary one would be private to its owner.
            let mut draft =
                tempfile::Builder::new().make_in(&self.path, |it| std::fs::File::create_new(it))?;
            draft.write_all(&model.to_json())?;
            draft.as_file().sync_all()?;
            std::io::Result::Ok(draft.persist(self.path.join(AskModel::FILE)).map(drop)?)
        };
        write().with_context(|| format!("cannot write {}", self.path.display()))
    }
}

impl std::fmt::Display for AskFolder {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.path.display().fmt(out)
    }
}
