//! Downloads the data sets into a cache that is laid out like a `--data` folder.

use std::fs::File;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use aspectnews_fetch::{Client, Hub, discard, is_commit, lock};

use super::WAY_OUT;

/// Beside the files of a data set from the Hugging Face hub, this names the commit that they are from.
const COMMIT: &str = ".commit";

pub(super) fn cache() -> Result<PathBuf> {
    let folder = std::env::var_os("ASPECTNEWS_CACHE")
        .map(PathBuf::from)
        .or_else(|| Some(dirs::cache_dir()?.join("aspectnews")));
    Ok(folder
        .context("there is no cache folder for downloads\n  set ASPECTNEWS_CACHE, or give --data")?
        .join("data"))
}

/// Files gather in a side folder that is moved into place once all are whole, so a part of a data
/// set is never taken for all of it, and a second try fetches only the rest.
pub(crate) fn fetch_all(
    url: &str,
    names: &[&str],
    subfolder: &str,
    check: impl Fn(&str, File) -> Result<()>,
) -> Result<()> {
    let cache = &cache()?;
    let (side, target) = (cache.join("partial").join(subfolder), cache.join(subfolder));
    // A second process waits for the first, and then finds the files in place.
    let _lock = lock(&cache.join(".lock"), url)?;
    if names.iter().all(|name| target.join(name).exists()) {
        return Ok(());
    }
    let client = Client::new(Hub::from_env()?)?;
    for name in names.iter().filter(|name| !side.join(name).exists()) {
        let url = format!("{}/{name}", url.trim_end_matches('/'));
        let partial = side.join(format!("{name}.incomplete"));
        let fetch_one = || {
            if let Some(commit) = client.download(&url, &partial)? {
                let earlier = std::fs::read_to_string(side.join(COMMIT)).unwrap_or_default();
                if !earlier.is_empty() && earlier != commit {
                    std::fs::remove_dir_all(&side)?;
                    bail!("the data set has changed since its first files came; try again");
                }
                std::fs::write(side.join(COMMIT), commit)?;
            }
            check(name, File::open(&partial)?).inspect_err(|_| discard(&partial))?;
            anyhow::Ok(std::fs::rename(&partial, side.join(name))?)
        };
        fetch_one().map_err(|error| anyhow!("cannot download {url}: {error:#}\n  {WAY_OUT}"))?;
    }
    std::fs::create_dir_all(target.parent().unwrap_or(cache))?;
    std::fs::rename(&side, &target).with_context(|| {
        format!(
            "cannot move the downloads to {}\n  delete that folder and try again",
            target.display()
        )
    })
}

/// The hub's commit that the cache's `subfolder` is from, if that is known. The cache holds one
/// version of a data set, so a `url` that names another commit is an error.
pub(crate) fn cached_commit(url: &str, subfolder: &str) -> Result<Option<String>> {
    let folder = cache()?.join(subfolder);
    let cached = std::fs::read_to_string(folder.join(COMMIT)).ok();
    let wanted = url.split("/resolve/").nth(1).and_then(|rest| rest.split('/').next());
    match wanted.filter(|wanted| is_commit(wanted)) {
        Some(wanted) if folder.exists() && cached.as_deref() != Some(wanted) => bail!(
            "{} was not downloaded from commit {wanted}\n  delete that folder, or set ASPECTNEWS_CACHE to another cache",
            folder.display()
        ),
        _ => Ok(cached),
    }
}
