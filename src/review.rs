use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use aspectnews_annotate::{Error, Review};
use aspectnews_pipeline::{Store, say};
use aspectnews_read::records::is_table;
use aspectnews_stages::models::AskFolder;
use aspectnews_stages::{DEMO_ARTICLES, Misuse, keep_vectors};
use aspectnews_summarize::{AskModel, Aspect, Model, Source};

use crate::options::{Encoders, Input, Questions, Serving};
use crate::teach::check_replaceable;
use crate::{Global, print};

const EXAMPLES: &str = "Examples:
  aspectnews review --example
  aspectnews review contracts/
  aspectnews review news.csv -q \"Who was punished, and how?\" --port 9000 --output punished";

const EXAMPLE_QUESTIONS: [&str; 3] = [
    "How many people were killed or injured?",
    "What sentence or fine did the court impose?",
    "Where was the earthquake's epicentre?",
];

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    questions: Questions,
    /// Built-in news stories, which are fictional and model-written
    #[arg(long, conflicts_with = "files")]
    example: bool,
    /// The folder that the page saves the model in
    #[arg(short, long, value_name = "DIR", default_value = "review-model", help_heading = "Model")]
    output: String,
    #[command(flatten)]
    encoders: Encoders,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    serving: Serving,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let options = args.input.read_options();
    let questions = args.questions.all(options.encoding.as_deref(), global)?;
    let mut questions: Vec<_> = questions.iter().map(Aspect::question).collect();
    let (place, sources) = if args.example {
        if questions.is_empty() {
            questions.extend(EXAMPLE_QUESTIONS.map(str::to_owned));
        }
        (
            "Example".to_owned(),
            vec![Source::new("example.jsonl", None, || Ok(DEMO_ARTICLES.into()))],
        )
    } else if args.input.files.is_empty() || args.input.files.iter().any(|name| name == "-") {
        bail!(Misuse("name files or folders to review, or try --example".to_owned()));
    } else {
        (place(&args.input.files)?, args.input.sources("review", global)?)
    };
    let store = global.store()?;
    let review = Review::new(store.clone(), &place, sources, options).with_questions(questions);
    let server = review.listen(&args.serving.address()).map_err(|error| match error {
        Error::Request(problem) => anyhow::Error::from(Misuse(problem)),
        other => other.into(),
    })?;
    let (model, settings) = (Model::Ask(Box::default()), args.encoders.settings(global)?);
    let summarizer = args.encoders.load(model, settings, global)?;
    keep_vectors(&summarizer, &store)?;

    print::line(server.link())?;
    say(&format!(
        "open that link; your questions and decisions are kept in {store}\n  \
         stop with Ctrl-C at any time; the same command brings them back"
    ));
    let save =
        move |model: &AskModel| save(model, &args.output, &store).map_err(|it| print::error(&it));
    Ok(server.run(summarizer, save)?)
}

/// The deepest folder that holds all the inputs, so that `contracts/` and `contracts/*.pdf` are
/// the same review. A lone table is a place of its own.
fn place(files: &[String]) -> Result<String> {
    let mut common: Option<PathBuf> = None;
    for file in files {
        let path = match file.contains("://") {
            true => PathBuf::from(file),
            false => Path::new(file)
                .canonicalize()
                .map_err(|cause| anyhow::anyhow!("{file}: {}", cause.kind()))?,
        };
        let folder = path
            .parent()
            .filter(|_| path.is_file() && (files.len() > 1 || !is_table(file)))
            .unwrap_or(&path);
        let shared =
            common.as_deref().unwrap_or(folder).ancestors().find(|it| folder.starts_with(it));
        common = Some(shared.unwrap_or(folder).to_owned());
    }
    Ok(common.unwrap_or_default().display().to_string())
}

fn save(model: &AskModel, name: &str, store: &Store) -> Result<String> {
    let folder = AskFolder::at(name)?;
    let questions: Vec<_> = model.questions().collect();
    questions.iter().try_for_each(|question| check_replaceable(&folder, question, store))?;
    let others = folder.update(model, &questions)?;
    let others = match others.is_empty() {
        true => String::new(),
        false => format!("\nIt also keeps what it knew of: {}", others.join("; ")),
    };
    let path = std::path::absolute(name)?.display().to_string();
    Ok(format!(
        "Saved. Use it with: aspectnews ask FILE... --model {}{others}",
        shlex::try_quote(&path)?
    ))
}
