//! What `aspectnews adapt` reads and writes.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use anyhow::{Context, Result, bail};
use aspectnews_model::ModelFiles;
use aspectnews_pipeline::StoreOptions;
use aspectnews_schemas::Reject;
use aspectnews_summarize::Labelled;
use aspectnews_text::votes;

use crate::datasets::rated;
use crate::experiment::sources::{DataFile, Places};
use crate::ingest::{Rated, with_subsets};
use crate::profile::{ASPECTNEWS, DEMO};
use crate::shared::names::Subset;
use crate::{Misuse, Profile};

/// Rated documents, without the annotations that agree with no other.
pub struct Labels(Vec<Rated>);

impl Labels {
    /// `labels` is a file in the format of an evaluation set, or else the name of a built-in set,
    /// which gives its `tuning` subset.
    pub fn read(
        labels: &str,
        profile: &Profile,
        data: Option<&str>,
        options: &StoreOptions,
    ) -> Result<Self> {
        if ![ASPECTNEWS, DEMO].contains(&labels) {
            let location = match labels.contains("://") {
                true => labels.to_owned(),
                false => std::path::absolute(labels)?.display().to_string(),
            };
            let file = DataFile::open(&location, options)
                .with_context(|| format!("cannot read {labels}"))?;
            return Self::of(rated::read(&[file])?);
        }
        Self::built_in(labels, Some(Subset::Tuning), profile, data, options)
    }

    /// One subset of a built-in set, or all of it.
    pub(crate) fn built_in(
        name: &str,
        subset: Option<Subset>,
        profile: &Profile,
        data: Option<&str>,
        options: &StoreOptions,
    ) -> Result<Self> {
        let set = (rated::SOURCE.find)(&Places { profile, data, options }, name)?;
        let (articles, rejects) = rated::read(&set)?;
        let subsets = with_subsets(articles, profile.ingest.tuning_articles).into_iter();
        let chosen = subsets.filter(|(_, own)| subset.is_none_or(|subset| *own == subset));
        Self::of((chosen.map(|(article, _)| article).collect(), rejects))
    }

    pub(crate) fn articles(&self) -> &[Rated] {
        &self.0
    }

    /// The content of such a file. The extension of `name` gives its format.
    pub fn parse(name: &str, content: Vec<u8>) -> Result<Self> {
        Self::of(rated::parse_all(name, name, content.into())?)
    }

    /// A bad row is refused, since a model fitted to the rest would pass for one fitted to all.
    fn of((rows, rejects): (Vec<Rated>, Vec<Reject>)) -> Result<Self> {
        if let [first, rest @ ..] = rejects.as_slice() {
            let (place, problem) = (&first.article_id, first.detail.as_deref().unwrap_or_default());
            let more = (!rest.is_empty()).then(|| format!("\n  bad rows after it: {}", rest.len()));
            bail!("{place}: {problem}{}", more.unwrap_or_default());
        }
        // A file may have a line for each annotator. Apart, they would leak across the folds.
        let (mut articles, mut places) = (Vec::<Rated>::new(), HashMap::new());
        for mut row in rows {
            let ratings = std::mem::take(&mut row.ratings);
            let place = *places.entry(row.sentences.clone()).or_insert(articles.len());
            articles.extend((place == articles.len()).then_some(row));
            for (aspect, annotations) in ratings {
                articles[place].ratings.entry(aspect).or_default().extend(annotations);
            }
        }
        for ratings in articles.iter_mut().flat_map(|article| article.ratings.values_mut()) {
            let mut kept = votes::counted(ratings).into_iter();
            ratings.retain(|_| kept.next() == Some(true));
        }
        Ok(Self(articles))
    }

    /// The rated aspect that `name` spells in any case, or without a name the only one.
    pub fn aspect(&self, name: Option<&str>) -> Result<&str> {
        let rated: BTreeSet<_> =
            self.0.iter().flat_map(|article| article.ratings.keys().map(String::as_str)).collect();
        if let Some(exact) = name.and_then(|name| rated.get(name)) {
            return Ok(exact);
        }
        let is_named = |it: &&str| name.is_none_or(|name| it.to_lowercase() == name.to_lowercase());
        let named: Vec<_> = rated.iter().copied().filter(is_named).collect();
        let list = Vec::from_iter(rated).join(", ");
        bail!(Misuse(match (named.as_slice(), name) {
            ([only], _) => return Ok(only),
            _ if list.is_empty() => "the labels rate no document".to_owned(),
            ([], Some(name)) => format!("the labels do not rate {name}\n  they rate: {list}"),
            _ => format!("the labels rate several aspects: {list}\n  choose one with --aspect"),
        }))
    }

    /// How many documents are rated for `aspect` with no vote, or none that two annotators share.
    pub fn dropped(&self, aspect: &str) -> usize {
        self.0.iter().filter(|it| it.ratings.get(aspect).is_some_and(Vec::is_empty)).count()
    }

    /// The documents that have a kept annotation for `aspect`.
    pub fn documents(&self, aspect: &str) -> Vec<Labelled<'_>> {
        let rated = self.0.iter().filter_map(|article| {
            let ratings = article.ratings.get(aspect).filter(|kept| !kept.is_empty())?;
            Some(Labelled { sentences: &article.sentences, ratings })
        });
        rated.collect()
    }
}

/// A model folder that appears whole or not at all, and never in place of other files.
pub struct NewFolder<'a> {
    path: &'a Path,
    draft: tempfile::TempDir,
}

impl<'a> NewFolder<'a> {
    /// Fails now, and not after the work, if the folder cannot be made.
    pub fn at(path: &'a Path) -> Result<Self> {
        let shown = path.display();
        if path.to_string_lossy().contains("://") {
            bail!(Misuse(format!("{shown} is not a local folder")));
        }
        if path.exists() && !path.read_dir().is_ok_and(|mut files| files.next().is_none()) {
            bail!(Misuse(format!("{shown} exists\n  name a new folder, or delete that one")));
        }
        let draft = || {
            let parent = std::path::absolute(path)?.parent().unwrap_or(path).to_owned();
            std::fs::create_dir_all(&parent)?;
            tempfile::tempdir_in(parent)
        };
        Ok(Self { path, draft: draft().with_context(|| format!("cannot write {shown}"))? })
    }

    pub fn write(self, model: ModelFiles) -> Result<()> {
        // Made as any folder is, where the temporary one is private to its owner.
        let folder = self.draft.path().join("model");
        let write = || {
            std::fs::create_dir(&folder)?;
            for (name, bytes) in model.into_files() {
                std::fs::write(folder.join(name), bytes)?;
                std::fs::File::open(folder.join(name))?.sync_all()?;
            }
            std::fs::rename(&folder, self.path)
        };
        write().with_context(|| format!("cannot write {}", self.path.display()))
    }
}
