use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail};
use aspectnews_annotate::{Error, LabelSource, Plan, Study};
use aspectnews_pipeline::{Store, say};
use aspectnews_stages::Misuse;

use crate::options::Serving;
use crate::{Global, print};

const SERVING: [&str; 3] = ["host", "port", "url"];

#[derive(clap::Args)]
#[command(after_help = "Examples:
  aspectnews annotate --example
  aspectnews annotate recalls.toml --port 9000
  aspectnews annotate recalls.toml --url https://label.example.org
  aspectnews annotate recalls --analysis
  aspectnews annotate recalls --export labels --output labels.jsonl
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
    /// Add an old batch's results from Mechanical Turk, or a batch file of ASPECTNEWS
    #[arg(long, group = "action", value_name = "FILE", help_heading = "In place of serving")]
    import: Option<PathBuf>,
    /// Write the answers for the pipeline, or the open items as a batch in the form of Mechanical Turk, which has closed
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
    let store = global.store()?;
    let named = Named::read(args.study.as_deref(), &store, global)?;
    if args.export.is_none() && args.import.is_none() && !args.analysis {
        return serve(named, &store, args, global).map(|()| ExitCode::SUCCESS);
    }
    let mut study = named.unedited(&store, is(Export::Turk) || args.import.is_some())?;
    match (args.export, &args.output, &args.import) {
        (Some(Export::Labels), file, _) => emit(&study.labels(args.from.map(Into::into))?, file)?,
        (Some(Export::References), file, _) => emit(&study.references()?, file)?,
        (Some(Export::Turk), Some(folder), _) => {
            export_batch(&study, args.task.as_deref(), folder)?
        }
        (.., Some(file)) => return import(&mut study, file),
        _ => print::line(study.analysis()?)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// What the command line names.
enum Named {
    Stored(Box<Study>),
    File(Box<Plan>),
}

impl Named {
    fn read(given: Option<&Path>, store: &Store, global: &Global) -> Result<Named> {
        let session = || {
            let run = global.run_to_read(store)?;
            crate::sql::session(store, &run, global)
        };
        let plan = match given {
            None => Plan::example()?,
            // A study's name has no dot.
            Some(name) if name.extension().is_none() && !name.is_file() => {
                return Ok(Named::Stored(Study::open(store, &name.to_string_lossy())?.into()));
            }
            Some(file) => Plan::from_file(file, || session().map_err(|it| print::error(&it)))?,
        };
        Ok(Named::File(plan.into()))
    }

    /// The study as it is stored. Only serving applies a file's edits, since people may be at work.
    fn unedited(self, store: &Store, may_create: bool) -> Result<Study> {
        let plan = match self {
            Named::Stored(study) => return Ok(*study),
            Named::File(plan) => plan,
        };
        if may_create && Study::find(store, plan.name())?.is_none() {
            let study = plan.apply(store)?;
            say(&format!("stored {} in the store {}: a new study", plan.name(), store.address()));
            return Ok(study);
        }
        let study = Study::open(store, plan.name())?;
        if !plan.describes(&study) {
            say(&format!(
                "warning: the stored study {} is used, and it differs from the study file\n  \
                 serve the file to apply its edits",
                plan.name()
            ));
        }
        Ok(study)
    }
}

fn serve(named: Named, store: &Store, args: &Args, global: &Global) -> Result<()> {
    let address = args.serving.address();
    let (name, is_new, server) = match named {
        Named::Stored(study) => (study.name().to_owned(), false, study.listen(&address)?),
        Named::File(plan) => {
            let is_new = Study::find(store, plan.name())?.is_none();
            (plan.name().to_owned(), is_new, plan.listen(store, &address)?)
        }
    };
    let width = server.links().iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    let lines = server.links().iter().map(|(name, link)| format!("{name:width$}  {link}"));
    print::line(lines.collect::<Vec<_>>().join("\n"))?;
    let holds = if is_new { "a new study".to_owned() } else { answers(server.answer_count()) };
    say(&format!(
        "serving {name} from the store {}: {holds}\n  \
         open the owner's link, which shows whom the others are for\n  \
         stop with Ctrl-C at any time; the same command in this folder goes on, with the same links",
        store.address()
    ));
    if let Some((other, study)) = args.study.as_deref().and_then(|it| beside(it, &name, global))
        && study.answer_count() > server.answer_count()
    {
        say(&format!(
            "warning: the store beside the study file has another study {name}, with {}\n  \
             to go on with that one, stop and add --store {}",
            answers(study.answer_count()),
            other.address()
        ));
    }
    Ok(server.run()?)
}

/// The study that a start in the file's own folder would serve, unless a store was chosen.
fn beside(file: &Path, name: &str, global: &Global) -> Option<(Store, Study)> {
    let is_elsewhere = file.parent().is_some_and(|folder| folder != Path::new(""));
    let folder = (is_elsewhere && !global.store_given()).then(|| file.with_file_name("store"))?;
    let store = Store::open(folder.to_str()?, &global.store_options()).ok()?;
    let study = Study::find(&store, name).ok()??;
    Some((store, study))
}

fn answers(count: usize) -> String {
    format!("{count} answer{}", if count == 1 { "" } else { "s" })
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
