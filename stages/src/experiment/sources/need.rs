//! The kinds of source.

use anyhow::Result;

use super::{DataFile, Found, Places, digest};
use crate::Profile;
use crate::profile::Ingest;
use crate::systems::System;

/// Where some data files come from.
pub(crate) struct Source {
    pub kind: &'static str,
    /// Looks for the files, with no network. The text says which source of this kind is meant.
    pub find: fn(&Places<'_>, &str) -> Result<Vec<DataFile>>,
    pub digest: fn(&[DataFile]) -> Result<String>,
    /// Puts the files in the cache, where `find` looks next.
    pub download: fn(&Ingest) -> Result<()>,
    /// The hub's commit that the downloaded files are from, where that is known.
    pub commit: fn(&Ingest) -> Result<Option<String>>,
    /// Refuses a wrong file before any work.
    pub check: fn(&Profile, Found) -> Result<()>,
    /// Where a run can do without it: what is left out then, and the reason that the report gives.
    pub if_absent: Option<(&'static str, &'static str)>,
}

impl Source {
    pub const fn new(
        kind: &'static str,
        find: fn(&Places<'_>, &str) -> Result<Vec<DataFile>>,
    ) -> Self {
        Self {
            kind,
            find,
            digest,
            download: |_| Ok(()),
            commit: |_| Ok(None),
            check: |_, _| Ok(()),
            if_absent: None,
        }
    }

    /// `name` is empty for the only source of its kind.
    pub fn called(&'static self, name: &str) -> Need {
        Need::Data(self, name.to_owned())
    }
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

#[derive(Clone, PartialEq)]
pub(crate) enum Need {
    Data(&'static Source, String),
    /// An encoder.
    Model(String),
    /// An encoder with a head for question answering.
    Answerer(String),
    /// A BART.
    Generator(String),
}

impl Need {
    pub fn model(&self) -> Option<&str> {
        match self {
            Self::Model(model) | Self::Answerer(model) | Self::Generator(model) => Some(model),
            Self::Data(..) => None,
        }
    }

    /// Its name in a run's record.
    pub fn key(&self) -> String {
        match self {
            Self::Data(source, name) if name.is_empty() => source.kind.to_owned(),
            Self::Data(source, name) => format!("{} {name}", source.kind),
            Self::Model(model) | Self::Answerer(model) | Self::Generator(model) => {
                format!("model {model}")
            }
        }
    }

    /// As [`Source::if_absent`].
    pub fn if_absent(&self, profile: &Profile) -> Option<(&'static str, String)> {
        match self {
            Self::Data(source, _) => source.if_absent.map(|(user, why)| (user, why.to_owned())),
            Self::Answerer(model) | Self::Generator(model) => {
                let user = System::all().find(|it| (it.model)(profile).as_ref() == Some(self))?;
                Some((user.name, format!("its model, {model}, could not be downloaded or used")))
            }
            Self::Model(_) => None,
        }
    }
}
