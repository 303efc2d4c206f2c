//! Downloads the data sets into a cache that is laid out like a `--data` folder.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use aspectnews_pipeline::say;
use indicatif::{ProgressBar, ProgressStyle};

use super::WAY_OUT;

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
    let lock = File::create(cache.join(".lock"))?;
    lock.lock()?;
    if names.iter().all(|name| target.join(name).exists()) {
        return Ok(());
    }
    for name in names.iter().filter(|name| !side.join(name).exists()) {
        let url = format!("{}/{name}", url.trim_end_matches('/'));
        let fetch_one = || {
            std::fs::create_dir_all(side.join(name).parent().unwrap_or(&side))?;
            let mut file = tempfile::NamedTempFile::new_in(cache.join("partial"))?;
            fetch(&url, &mut file)?;
            check(name, file.reopen()?)?;
            file.as_file().sync_all()?;
            anyhow::Ok(file.persist(side.join(name))?)
        };
        fetch_one()
            .map_err(|error| anyhow!("cannot download {url}: {}\n  {WAY_OUT}", describe(&error)))?;
    }
    std::fs::create_dir_all(target.parent().unwrap_or(cache))?;
    std::fs::rename(&side, &target).with_context(|| {
        format!(
            "cannot move the downloads to {}\n  delete that folder and try again",
            target.display()
        )
    })
}

fn describe(error: &anyhow::Error) -> String {
    // "Connection refused" says more than "error sending request".
    if error.is::<reqwest::Error>() { error.root_cause().to_string() } else { format!("{error:#}") }
}

fn fetch(url: &str, out: &mut impl Write) -> Result<()> {
    // A blocking client's timeout is for each read, not for the whole body.
    let client = reqwest::blocking::Client::builder()
        .connect_timeout(Duration::from_secs(10))
        .timeout(Duration::from_secs(30))
        .build()?;
    let response = client.get(url).send()?;
    ensure!(response.status().is_success(), "the server answered {}", response.status());
    say(&format!("downloading {url}"));
    let style = ProgressStyle::with_template(
        "{wide_bar} {bytes}/{total_bytes} {bytes_per_sec} {eta} left",
    )?;
    let bar = ProgressBar::new(response.content_length().unwrap_or(0)).with_style(style);
    std::io::copy(&mut bar.wrap_read(response), out)?;
    bar.finish_and_clear();
    Ok(())
}
