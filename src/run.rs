use std::time::Duration;

use anyhow::{Result, anyhow};
use aspectnews_pipeline::{Error, Plan, Request, say, stop_on_signals};
use aspectnews_stages::{Experiment, STAGES};

use crate::{Global, cluster, print};

/// A longer run shows its whole plan before it starts.
const LONG: Duration = Duration::from_secs(3600);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  aspectnews run --profile demo
  aspectnews run --data ./data --systems lead3,keyword,max
  aspectnews run oracle --only --force
  aspectnews run --profile paper --dry-run")]
pub struct Args {
    /// Run these and all before them [default: all]
    #[arg(value_name = "STAGE", value_parser = STAGES)]
    stages: Vec<String>,
    /// Run nothing before the named stages
    #[arg(long, requires = "stages")]
    only: bool,
    /// Redo the named stages, or all, even where they are up to date
    #[arg(long)]
    force: bool,
    /// Show the plan and its time, and run nothing
    #[arg(long)]
    dry_run: bool,
    /// Compare only these, on the main table alone, and run only what they need
    #[arg(long, value_name = "A,B")]
    systems: Option<String>,
    #[command(flatten)]
    cluster: cluster::Choice,
}

pub fn run(mut args: Args, global: &Global) -> Result<()> {
    let mut choices = global.choices();
    let needed = args.systems.is_some() && !args.force;
    if let Some(systems) = args.systems.take() {
        // First, so that the user's own --set of it wins.
        choices.overrides.insert(0, "benchmarks=[]".to_owned());
        choices.overrides.push(format!("systems={systems}"));
    }
    let stages = match needed && args.stages.is_empty() {
        true => vec!["report".to_owned()],
        false => args.stages,
    };
    let request = Request { stages, only: args.only, needed, force: args.force };
    let (store, name) = (global.store()?, global.run_name());
    let executors = args.cluster.connect()?.map(cluster::Link::executors);
    let mut experiment = Experiment::open(&store, &name, &choices, &global.store_options())?;
    if let dropped @ [_, ..] = experiment.dropped_overrides() {
        say(&format!(
            "warning: the run {name} had {}, which this command does not set\n  to keep recorded settings, give --name {name}",
            dropped.join(" and ")
        ));
    }
    for (ablation, baseline) in experiment.settings().profile.missing_baselines() {
        say(&format!(
            "warning: {ablation} changes {baseline}, which is not among the systems\n  to compare the two, add {baseline} to --systems"
        ));
    }
    for (ablation, baseline) in experiment.settings().profile.idle_ablations() {
        say(&format!(
            "warning: {ablation} changes nothing, since {baseline} has its settings already in this profile"
        ));
    }
    let plan = experiment.prepare(&request)?;

    let times = experiment.estimate(&plan);
    let total: Duration = times.iter().flatten().sum();
    let settings = experiment.settings();
    let pending = plan.steps.iter().filter(|step| step.will_run).count();
    let mut summary =
        format!("run {name} in {store}: {pending} of {} steps to run", plan.steps.len());
    if !total.is_zero() {
        let (time, threads) = (print::duration(total.as_secs_f64()), rayon::current_num_threads());
        let (threads, precision) = (print::counted(threads, "thread"), settings.precision);
        summary += &format!(", an estimated {time} on {threads} in {precision}");
        summary += if settings.int8 { " (less with int8)" } else { "" };
        summary += if executors.is_some() { " without the cluster" } else { "" };
    }
    if let Some(executors) = executors.as_ref().filter(|_| pending > 0 && !args.dry_run) {
        // A cluster with no executors is an error now, and not after the first steps.
        summary += &format!("\nmap steps go to the cluster's {} threads", executors.slots()?);
    }
    if let ablations @ [_, ..] = &experiment.ablations_to_train(&plan)[..] {
        let names: Vec<_> = ablations.iter().map(ToString::to_string).collect();
        summary += &format!(
            "\neach ablation is a full training ({}); --systems gives the main table sooner",
            names.join(", ")
        );
    }
    if args.dry_run {
        return Ok(print::line(format!("{}\n\n{summary}", plan_table(&plan, &times)))?);
    }
    if pending > 0 && (total > LONG || settings.origin == "paper") {
        say(&format!("plan:\n{}\n", plan_table(&plan, &times)));
    }
    say(&summary);

    stop_on_signals()?;
    let outcome =
        experiment.run_with(executors, &request).map_err(|error| match error.downcast_ref() {
            Some(Error::Interrupted) => {
                anyhow!("stopped; finished work is kept\n  go on with: aspectnews {}", again())
            }
            _ => error,
        })?;
    if outcome.ran.iter().any(|step| experiment.reads_data(step))
        && let count @ 1.. = experiment.bad_rows()?
    {
        say(&format!(
            "warning: left out {count} of the data's rows\n  see why with: aspectnews sql --name {name} \"SELECT * FROM rejects WHERE stage = 'ingest' OR reason = 'unusable row'\""
        ));
    }
    if plan.steps.iter().any(|step| step.stage == "report")
        && let Some((text, folder)) = aspectnews_stages::report(&store.require_run(&name)?)?
    {
        say(&format!("report: {}/report.html\n", folder.trim_end_matches('/')));
        print::line(text.trim_end())?;
    }
    Ok(())
}

/// This command's arguments, quoted for a shell.
fn again() -> String {
    let arguments = std::env::args_os().skip(1);
    let arguments: Vec<_> = arguments.map(|it| it.to_string_lossy().into_owned()).collect();
    shlex::try_join(arguments.iter().map(String::as_str)).expect("no argument holds a NUL")
}

fn plan_table(plan: &Plan, times: &[Option<Duration>]) -> String {
    let rows = plan.steps.iter().zip(times).map(|(step, time)| {
        [
            step.name.clone(),
            (if step.will_run { "run" } else { "keep" }).to_owned(),
            time.map(|time| print::duration(time.as_secs_f64())).unwrap_or_default(),
            step.reason.clone().unwrap_or_default(),
        ]
    });
    print::table(["step", "action", "estimate", "why"], rows)
}
