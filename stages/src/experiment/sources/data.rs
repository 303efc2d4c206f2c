//! Data files, and the places where they are looked for.

use anyhow::{Context, Result};
use aspectnews_pipeline::{Folder, StoreOptions};
use bytes::Bytes;
use rayon::prelude::*;

use super::open_data;
use crate::Profile;

pub(crate) const WAY_OUT: &str = "give --data a folder that holds cnn_dailymail/ and aspectnews/, or try `just demo`, which needs no data";

#[derive(Clone)]
pub(crate) enum DataFile {
    BuiltIn { name: &'static str, text: &'static str },
    Outside { folder: Folder, path: String, size: u64 },
}

impl DataFile {
    /// `location` is an absolute path or a URL.
    pub fn open(location: &str, options: &StoreOptions) -> Result<Self> {
        let (parent, name) = location
            .rsplit_once(['/', std::path::MAIN_SEPARATOR])
            .context("there is no such file")?;
        let folder = Folder::open(&format!("{parent}/"), options)?;
        Ok(Self::Outside { size: folder.size(name)?, path: name.to_owned(), folder })
    }

    /// The file's own name, without its folder.
    pub fn name(&self) -> &str {
        match self {
            Self::BuiltIn { name, .. } => name,
            Self::Outside { path, .. } => file_name(path),
        }
    }

    /// Where it is, for messages.
    pub fn location(&self) -> String {
        match self {
            Self::BuiltIn { name, .. } => (*name).to_owned(),
            Self::Outside { folder, path, .. } => folder.locate(path),
        }
    }

    pub fn size(&self) -> u64 {
        match self {
            Self::BuiltIn { text, .. } => text.len() as u64,
            Self::Outside { size, .. } => *size,
        }
    }

    pub fn read(&self) -> Result<Bytes> {
        match self {
            Self::BuiltIn { text, .. } => Ok(Bytes::from_static(text.as_bytes())),
            Self::Outside { folder, path, .. } => Ok(folder.read(path)?),
        }
    }

    pub fn read_range(&self, range: std::ops::Range<u64>) -> Result<Bytes> {
        match self {
            Self::BuiltIn { .. } => {
                Ok(self.read()?.slice(range.start as usize..range.end as usize))
            }
            Self::Outside { folder, path, .. } => Ok(folder.read_range(path, range)?),
        }
    }

    pub fn digest(&self) -> Result<String> {
        match self {
            Self::BuiltIn { text, .. } => Ok(blake3::hash(text.as_bytes()).to_hex().to_string()),
            Self::Outside { folder, path, .. } => Ok(folder.digest(path)?),
        }
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Names count, since they give splits and ids; folders do not, so the data can move.
pub(crate) fn digest(files: &[DataFile]) -> Result<String> {
    let lines = files.par_iter().map(|file| Ok(format!("{} {}\n", file.digest()?, file.name())));
    Ok(blake3::hash(lines.collect::<Result<String>>()?.as_bytes()).to_hex().to_string())
}

pub(crate) struct Places<'a> {
    pub profile: &'a Profile,
    /// The folder given with `--data`.
    pub data: Option<&'a str>,
    pub options: &'a StoreOptions,
}

impl Places<'_> {
    pub fn folder(&self) -> Result<Folder> {
        open_data(self.data, self.options)
    }

    /// The one file that the setting `key` names by its absolute path or URL.
    pub fn file(&self, location: &str, key: &str) -> Result<Vec<DataFile>> {
        let problem = || format!("cannot read {location}, which the setting {key} names");
        Ok(vec![DataFile::open(location, self.options).with_context(problem)?])
    }

    /// The files at any depth under a part of the data folder whose paths end so, in any case.
    pub fn list(&self, subfolder: &str, ending: &str) -> Result<Vec<DataFile>> {
        let folder = self.folder()?;
        let mut entries = folder.list(subfolder)?;
        // Archives made on a Mac put a hidden twin beside every file.
        entries.retain(|it| {
            it.path.to_lowercase().ends_with(ending) && !file_name(&it.path).starts_with('.')
        });
        let files = entries.into_iter().map(|it| DataFile::Outside {
            folder: folder.clone(),
            path: it.path,
            size: it.size,
        });
        Ok(files.collect())
    }

    pub fn named(&self, subfolder: &str, name: &str) -> Result<DataFile> {
        let (file, folder) = (self.list(subfolder, &format!("/{name}"))?.pop(), self.folder()?);
        file.with_context(|| format!("{folder} has no {subfolder}/{name}"))
    }
}
