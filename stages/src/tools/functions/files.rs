//! Users' own files, on a disk or in a bucket: for `summarize`, and as tables in SQL.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use aspectnews_pipeline::Error::NotFound;
use aspectnews_pipeline::{Export, Folder, SessionContext, StoreOptions, say};
use aspectnews_read::{Batches, Error, Source};
use aspectnews_summarize::Destination;
use async_trait::async_trait;
use datafusion::catalog::{DynamicFileCatalog, TableProvider, UrlTableFactory};

use super::{file_table, outside_the_runtime};
use crate::Misuse;

/// What `location` names: a file, a folder, or an object or a prefix under `s3://`. One that does
/// not exist gives a source that fails when read.
pub fn sources(location: &str, options: &StoreOptions) -> Vec<Source> {
    if !location.contains("://") {
        return Source::at(Path::new(location));
    }
    let failing = |error| {
        let error = Error::File { file: location.to_owned(), problem: format!("{error:#}") };
        vec![Source::failing(location, error)]
    };
    objects(location, options).unwrap_or_else(failing)
}

/// The content of the one file or object that `location` names.
pub fn file(location: &str, options: &StoreOptions) -> Result<bytes::Bytes> {
    match <[_; 1]>::try_from(sources(location, options)) {
        Ok([source]) if !Path::new(location).is_dir() => Ok(source.read()?),
        _ => bail!(Misuse(format!("{location} is a folder; name one file"))),
    }
}

fn objects(location: &str, options: &StoreOptions) -> Result<Vec<Source>> {
    if !location.starts_with("s3://") {
        bail!("only s3:// addresses can be read; download the file first");
    }
    let source = |folder: &Folder, path: &str, size| {
        let (folder, path) = (folder.clone(), path.to_owned());
        let name = folder.locate(&path);
        Source::ranged(&name, size, move |range| {
            folder.read_range(&path, range).map_err(Error::other)
        })
    };
    let open = || match (Folder::open(location, options), folder_and_key(location)) {
        (Err(NotFound { .. }), Some((folder, key))) => {
            let folder = Folder::open(folder, options)?;
            Ok(vec![source(&folder, key, folder.size(key)?)])
        }
        (folder, _) => {
            let folder = folder?;
            let entries = folder.list("")?;
            let documents = entries.iter().filter(|entry| Source::is_document(&entry.path));
            Ok(documents.map(|entry| source(&folder, &entry.path, entry.size)).collect())
        }
    };
    match open() {
        Err(NotFound { .. }) => bail!("no such object or prefix"),
        Ok(sources) if sources.is_empty() => Ok(vec![Source::empty_folder(location)]),
        sources => Ok(sources?),
    }
}

fn folder_and_key(location: &str) -> Option<(&str, &str)> {
    location.rsplit_once('/').filter(|(folder, key)| !key.is_empty() && !folder.ends_with(":/"))
}

/// The file, or the object under `s3://`, that `location` names.
pub fn destination(location: &str, options: &StoreOptions) -> Result<Destination> {
    if !location.contains("://") {
        return Ok(Destination::at(Path::new(location))?);
    }
    let Some((folder, key)) = folder_and_key(location) else {
        bail!(Misuse(format!("{location} names no object; give one as s3://BUCKET/KEY")));
    };
    let export = Export::open(folder, key, options)?;
    Ok(Destination::new(location, move |mut output| {
        let mut bytes = Vec::new();
        output.read_to_end(&mut bytes)?;
        export.write(bytes).map_err(Error::other)
    })?)
}

/// Makes `FROM 'reviews.csv'` work. `no_run` is the error for any other unknown table.
pub(super) fn register(context: &SessionContext, options: StoreOptions, no_run: Option<String>) {
    let tables = Arc::clone(context.state().catalog_list());
    let files = Arc::new(Files { options, no_run });
    context.register_catalog_list(Arc::new(DynamicFileCatalog::new(tables, files)));
}

#[derive(Debug)]
struct Files {
    options: StoreOptions,
    no_run: Option<String>,
}

#[async_trait]
impl UrlTableFactory for Files {
    async fn try_new(
        &self,
        name: &str,
    ) -> datafusion::error::Result<Option<Arc<dyn TableProvider>>> {
        if !name.contains(['.', '/']) {
            return self
                .no_run
                .clone()
                .map_or(Ok(None), |error| Err(super::failure(anyhow!(error))));
        }
        let table = || file_table::of(Batches::open(name, sources(name, &self.options), say)?);
        Ok(Some(outside_the_runtime(table).map_err(super::failure)?))
    }
}
