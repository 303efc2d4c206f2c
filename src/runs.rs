use std::collections::BTreeMap;

use anyhow::Result;
use aspectnews_pipeline::{Run, State};
use aspectnews_stages::Settings;
use serde::Serialize;

use crate::Global;
use crate::print::{self, Format};

#[derive(clap::Args)]
pub struct Args {
    /// Forget this run; `gc` then frees what only it used
    #[arg(long, value_name = "RUN")]
    delete: Option<String>,
    #[arg(long, default_value = "table")]
    format: Format,
}

#[derive(Serialize)]
struct Listing {
    name: String,
    profile: String,
    overrides: Vec<String>,
    precision: String,
    recorded_at: String,
    steps_done: usize,
    steps: usize,
    commits: BTreeMap<String, String>,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let store = global.existing_store()?;
    if let Some(name) = args.delete {
        store.delete_run(&name)?;
        return Ok(print::line(format!(
            "deleted the run {name}; `aspectnews gc` frees what only it used"
        ))?);
    }
    let listings: Vec<_> = store.runs()?.iter().map(listing).collect::<Result<_>>()?;
    if args.format == Format::Json {
        return print::json(&listings);
    }
    let row = |run: Listing| {
        [
            run.name,
            run.profile,
            run.precision,
            format!("{} of {}", run.steps_done, run.steps),
            run.recorded_at,
            run.overrides.join(" "),
        ]
    };
    Ok(print::line(print::table(
        ["run", "profile", "precision", "steps done", "recorded", "set"],
        listings.into_iter().map(row),
    ))?)
}

fn listing(run: &Run) -> Result<Listing> {
    let (settings, steps) = (Settings::of(run)?, run.status()?.steps);
    Ok(Listing {
        name: run.name().to_owned(),
        precision: settings.inference().to_string(),
        profile: settings.origin,
        overrides: settings.overrides,
        recorded_at: run.recorded_at(),
        steps_done: steps.iter().filter(|step| step.state == State::Done).count(),
        steps: steps.len(),
        commits: settings.commits,
    })
}
