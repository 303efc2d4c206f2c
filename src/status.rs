use anyhow::Result;
use aspectnews_pipeline::{Request, StepStatus, say};
use aspectnews_stages::Experiment;

use crate::Global;
use crate::print::{self, Format};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  aspectnews status
  aspectnews status --set samples.intensity=2    # what would this change make stale?")]
pub struct Args {
    #[arg(long, default_value = "table")]
    format: Format,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let store = global.store()?;
    let name = global.run_to_read(&store)?;
    let mut choices = global.choices();
    if choices.resume && choices.profile.is_none() {
        store.require_run(&name)?;
    }
    if !store.exists()? {
        say(&format!("note: there is no store at {store}, so this is the plan of a first run"));
    }
    choices.resume = true;
    let experiment = Experiment::open(&store, &name, &choices, &global.store_options())?;
    let plan = experiment.plan(&Request::default())?;
    if args.format == Format::Json {
        return print::json(&plan.steps);
    }
    let row = |step: &StepStatus| {
        [
            step.stage.clone(),
            step.name.clone(),
            step.state.to_string(),
            step.seconds.map(|_| step.rows.to_string()).unwrap_or_default(),
            step.seconds.map(print::duration).unwrap_or_default(),
            step.reason.clone().unwrap_or_default(),
        ]
    };
    Ok(print::line(print::table(
        ["stage", "step", "state", "rows", "time", "why"],
        plan.steps.iter().map(row),
    ))?)
}
