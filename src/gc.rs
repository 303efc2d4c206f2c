use anyhow::Result;

use crate::{Global, print};

#[derive(clap::Args)]
pub struct Args {
    /// List it, and remove nothing
    #[arg(long)]
    dry_run: bool,
    /// Also trim the cache of users' documents to this many megabytes, oldest first
    #[arg(long, value_name = "MB")]
    cache: Option<u32>,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let store = global.existing_store()?;
    let mut garbage = store.garbage()?;
    if let Some(megabytes) = args.cache {
        garbage.items.extend(store.cache_beyond(u64::from(megabytes) * 1_000_000)?.items);
    }
    if garbage.items.is_empty() {
        return Ok(print::line("nothing to remove")?);
    }
    let rows = garbage.items.iter().map(|item| [item.bytes.to_string(), item.path.clone()]);
    print::line(print::table(["bytes", "unused"], rows))?;
    let megabytes = garbage.items.iter().map(|item| item.bytes).sum::<u64>() as f64 / 1e6;
    if args.dry_run {
        return Ok(print::line(format!("\n{megabytes:.1} MB would be removed"))?);
    }
    store.collect(&garbage)?;
    store.trim_cache(&garbage)?;
    Ok(print::line(format!("\nremoved {megabytes:.1} MB"))?)
}
