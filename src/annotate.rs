use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail};
use aspectnews_annotate::{Error, LabelSource, Study};
use aspectnews_pipeline::{Store, say};
use aspectnews_stages::Misuse;

use crate::options::Serving;
use crate::{Global, print};

const SERVING: [&str; 3] = ["host", "port", "url"];

#[derive(clap::Args)]
#[command(after_help = "Examples:
  aspectnews annotate --example
  aspectnews annotate recalls.toml --port 9000
  aspectnews annotate recalls --analysis
  aspectnews annotate recalls --export labels --output labels.jsonl
  aspectnews annotate recalls.toml --export turk --task pin --output batch
  aspectnews annotate recalls --import Batch_123_batch_results.csv")]
#[command(group = clap::ArgGroup::new("action").conflicts_with_all(SERVING))]
pub struct Args {
    /// A study file, or the name of a study in the store
    #[arg(value_name = "STUDY.toml|NAME", required_unless_present = "example")]
    study: Option<PathBuf>,
    /// The built-in study of model-written advising dialogues
    #[arg(long, conflicts_with = "study")]
    example: bool,

    #[command(flatten)]
    serving: Serving,

    /// Print the analysis
    #[arg(long, group = "action", help_heading = "In place of serving")]
    analysis: bool,
    /// Add a batch's results from Mechanical Turk, or a batch file of ASPECTNEWS
    #[arg(long, group = "action", value_name = "FILE", help_heading = "In place of serving")]
    import: Option<PathBuf>,
    /// Write the answers for the pipeline, or the open items for Mechanical Turk
    #[arg(long, group = "action", value_name = "WHAT", help_heading = "In place of serving")]
    export: Option<Export>,
    /// What labels are made from [default: the first of these that has answers]
    #[arg(long, requires = "export", value_name = "ANSWERS", help_heading = "In place of serving")]
    from: Option<Answers>,
    /// The task of a batch: rate, baseline, highlight, pin, refine or judge
    #[arg(long, requires = "export", help_heading = "In place of serving")]
    task: Option<String>,
    /// The file to write in place of standard output, or the folder of a batch
    #[arg(
        short,
        long,
        requires = "export",
        value_name = "PATH",
        help_heading = "In place of serving"
    )]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Export {
    Labels,
    References,
    Turk,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Answers {
    Ratings,
    Pins,
    Highlights,
    Summaries,
}

impl From<Answers> for LabelSource {
    fn from(answers: Answers) -> Self {
        match answers {
            Answers::Ratings => Self::Ratings,
            Answers::Pins => Self::Pins,
            Answers::Highlights => Self::Highlights,
            Answers::Summaries => Self::Summaries,
        }
    }
}

pub fn run(args: Args, global: &Global) -> Result<ExitCode> {
    annotate(&args, global).map_err(|error| match error.downcast() {
        Ok(Error::Request(problem)) => Misuse(problem).into(),
        Ok(error) => error.into(),
        Err(other) => other,
    })
}

fn annotate(args: &Args, global: &Global) -> Result<ExitCode> {
    let is = |export| args.export == Some(export);
    if (args.from.is_some() && !is(Export::Labels)) || (args.task.is_some() && !is(Export::Turk)) {
        bail!(Misuse("--from goes with --export labels, and --task with --export turk".to_owned()));
    }
    if is(Export::Turk) && args.output.is_none() {
        bail!(Misuse("a batch is two files\n  name a folder for them with --output".to_owned()));
    }
    let mut study = open(args.study.as_deref(), &global.store()?, global)?;
    match (args.export, &args.output, &args.import) {
        (Some(Export::Labels), file, _) => emit(&study.labels(args.from.map(Into::into))?, file)?,
        (Some(Export::References), file, _) => emit(&study.references()?, file)?,
        (Some(Export::Turk), Some(folder), _) => {
            export_batch(&study, args.task.as_deref(), folder)?
        }
        (.., Some(file)) => return import(&mut study, file),
        _ if args.analysis => print::line(study.analysis()?)?,
        _ => serve(study, args)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn open(given: Option<&Path>, store: &Store, global: &Global) -> Result<Study> {
    let session = || {
        let run = global.run_to_read(store)?;
        crate::sql::session(store, &run, global)
    };
    Ok(match given {
        None => Study::example(store)?,
        // A study's name has no dot.
        Some(name) if name.extension().is_none() && !name.is_file() => {
            Study::open(store, &name.to_string_lossy())?
        }
        Some(file) => Study::from_file(store, file, || session().map_err(|it| print::error(&it)))?,
    })
}

fn serve(study: Study, args: &Args) -> Result<()> {
    let name = study.name().to_owned();
    let server = study.listen(&args.serving.address())?;
    let width = server.links().iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    let lines = server.links().iter().map(|(name, link)| format!("{name:width$}  {link}"));
    print::line(lines.collect::<Vec<_>>().join("\n"))?;
    say(&format!(
        "serving {name}: open the owner's link, and give each other link to one person\n  \
         stop with Ctrl-C at any time; the same command goes on, with the same links"
    ));
    Ok(server.run()?)
}

fn emit(lines: &str, file: &Option<PathBuf>) -> Result<()> {
    file.as_ref().map_or_else(|| Ok(print::line(lines.trim_end())?), |file| write(file, lines))
}

fn write(file: &Path, text: &str) -> Result<()> {
    std::fs::write(file, text).with_context(|| format!("cannot write {}", file.display()))
}

fn export_batch(study: &Study, task: Option<&str>, folder: &Path) -> Result<()> {
    let batch = study.turk_batch(task)?;
    let shown = folder.display();
    std::fs::create_dir_all(folder).with_context(|| format!("cannot create {shown}"))?;
    write(&folder.join("template.html"), &batch.template)?;
    write(&folder.join("items.csv"), &batch.items)?;
    Ok(print::line(format!(
        "wrote template.html and items.csv in {shown}: {} items, for {} assignments each",
        batch.count, batch.assignments
    ))?)
}

fn import(study: &mut Study, file: &Path) -> Result<ExitCode> {
    let name = file.display().to_string();
    let bytes = std::fs::read(file).map_err(|cause| anyhow!("cannot read {name}: {cause}"))?;
    let imported = study.import(&name, bytes.into())?;
    imported.errors.iter().for_each(|error| say(&format!("error: {error}")));
    let others = [("imported before", imported.known), ("unusable", imported.errors.len())];
    let counts = imported.statuses.iter().map(|(status, count)| (status.as_str(), *count));
    let counts = counts.chain(others).filter(|(_, count)| *count > 0);
    let counts: Vec<_> = counts.map(|(kind, count)| format!("{count} {kind}")).collect();
    print::line(format!("{name}: {}", counts.join(", ")))?;
    Ok(if imported.errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
