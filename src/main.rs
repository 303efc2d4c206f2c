//! The command line. Each subcommand is the module of its name.

mod adapt;
mod annotate;
mod ask;
mod cluster;
mod compare;
mod evaluate;
mod fit;
mod gc;
mod global;
mod init;
mod options;
mod print;
mod process;
mod review;
mod run;
mod runs;
mod score;
mod sql;
mod status;
mod summarize;
mod tables;
mod teach;
mod verify;

use std::io::ErrorKind;
use std::process::ExitCode;

use aspectnews_pipeline::{Error, say};
use aspectnews_stages::Misuse;
use clap::{CommandFactory, Parser, Subcommand};

use global::Global;
use options::explained;

const EXAMPLES: &str = "Examples:
  aspectnews ask contracts/ -q \"Which law governs it?\" --output grid.xlsx
  aspectnews summarize article.txt --keywords penalty,jailed,fined
  aspectnews run --profile demo
  aspectnews run --name r2 --set samples.intensity=2 && aspectnews compare cpu r2
  aspectnews sql \"SELECT reason, count(*) FROM rejects GROUP BY reason\"";

/// Summarize documents by the aspect a reader cares about.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

#[derive(Subcommand)]
enum Command {
    /// Put questions to your documents: answers where they have one, blanks where not
    Ask(Box<ask::Args>),
    /// Improve the answers to a question, by saying yes or no to a few sentences
    Teach(Box<teach::Args>),
    /// See those answers as a grid in your browser, and correct them there
    Review(Box<review::Args>),
    /// Summarize your own documents
    Summarize(Box<summarize::Args>),
    /// Score systems on questions whose answers are marked
    Evaluate(evaluate::Args),
    /// Fit the untaught weights of `ask` to several such sets
    Fit(fit::Args),
    /// Collect labels for a new aspect in a web app, and analyse them
    Annotate(annotate::Args),
    /// Fit a model to one aspect from a few labelled documents
    Adapt(adapt::Args),
    /// Run the experiment, or some of its stages; finished work is kept
    Run(run::Args),
    /// Show each step of a run, and why it is not up to date
    Status(status::Args),
    /// List a run's tables with their columns and files
    Tables(tables::Args),
    /// Query a run's tables; with no query, start a prompt
    Sql(sql::Args),
    /// Score pairs of texts with ROUGE or BERTScore
    Score(score::Args),
    /// List the store's runs, or delete one
    Runs(runs::Args),
    /// Show how two runs differ in settings and in metrics
    Compare(compare::Args),
    /// Check every file of the store against its manifest or checksum
    Verify,
    /// Remove what no run refers to
    Gc(gc::Args),
    /// Write a commented profile for an experiment on your own data
    Init(init::Args),
    /// Start a scheduler or an executor of a cluster
    Cluster(cluster::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[allow(unsafe_code)]
fn main() -> ExitCode {
    // SAFETY: this is the first thing that the process does.
    unsafe { process::tune() };
    let Cli { command, global } = parse();
    let error = match dispatch(command, &global) {
        Ok(code) => return code,
        Err(error) => error,
    };
    if is_closed_pipe(&error) {
        return ExitCode::SUCCESS;
    }
    say(&format!("error: {}", print::error(&error)));
    ExitCode::from(if error.chain().any(is_misuse) { 2 } else { 1 })
}

fn parse() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| {
        // clap repeats a wrong argument as it is, and a glob can make one of any file's name.
        if std::env::args_os().any(|word| word.to_string_lossy().contains(char::is_control)) {
            say(error.to_string().trim_end());
            std::process::exit(error.exit_code());
        }
        error.exit()
    })
}

fn is_misuse(cause: &(dyn std::error::Error + 'static)) -> bool {
    cause.is::<Misuse>() || matches!(cause.downcast_ref(), Some(Error::BadRunName { .. }))
}

/// A reader that has seen enough, such as `head`, is no error.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let io = error.chain().find_map(|cause| cause.downcast_ref::<std::io::Error>());
    io.is_some_and(|io| io.kind() == ErrorKind::BrokenPipe)
}

fn dispatch(command: Command, global: &Global) -> anyhow::Result<ExitCode> {
    global.apply()?;
    match command {
        Command::Ask(args) => return ask::run(*args, global).map_err(explained),
        Command::Teach(args) => return teach::run(*args, global).map_err(explained),
        Command::Summarize(args) => return summarize::run(*args, global).map_err(explained),
        Command::Review(args) => review::run(*args, global).map_err(explained)?,
        Command::Evaluate(args) => evaluate::run(args, global).map_err(explained)?,
        Command::Fit(args) => fit::run(args, global).map_err(explained)?,
        Command::Annotate(args) => return annotate::run(args, global),
        Command::Score(args) => return score::run(args, global),
        Command::Sql(args) => return sql::run(args, global),
        Command::Verify => return verify::run(global),
        Command::Adapt(args) => adapt::run(args, global)?,
        Command::Run(args) => run::run(args, global)?,
        Command::Status(args) => status::run(args, global)?,
        Command::Tables(args) => tables::run(args, global)?,
        Command::Runs(args) => runs::run(args, global)?,
        Command::Compare(args) => compare::run(args, global)?,
        Command::Gc(args) => gc::run(args, global)?,
        Command::Init(args) => init::run(args)?,
        Command::Cluster(args) => cluster::run(args, global)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "aspectnews", &mut script);
            print::line(String::from_utf8(script)?.trim_end())?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
