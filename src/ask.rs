use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};
use aspectnews_pipeline::say;
use aspectnews_stages::Misuse;
use aspectnews_summarize::{AskModel, Asking, Aspect, Length, Model, Request, resolved};

use crate::options::{Encoders, Input, Output, Questions, named_model};
use crate::{Global, cluster};

const EXAMPLES: &str = "Examples:
  aspectnews ask contracts/ -q \"Which law governs it?\" -q \"When does it end?\" --output grid.xlsx
  aspectnews ask contracts/ --questions questions.txt --store store --output grid.html
  aspectnews ask news.csv --model punishments --top 25";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    questions: Questions,

    /// Leave a cell blank below this chance of being right
    #[arg(long, value_name = "P", default_value_t = Asking::MIN_CONFIDENCE, help_heading = "Answers")]
    min_confidence: f64,
    /// Keep the N documents with the surest answers, surest first
    #[arg(long, value_name = "N", help_heading = "Answers")]
    top: Option<usize>,
    /// The most sentences in a cell; those after the best need 1.5 times --min-confidence
    #[arg(short = 'n', long, value_name = "N", default_value_t = 3, help_heading = "Answers")]
    sentences: usize,

    /// A folder that `teach` wrote; with no question given, all of its own are asked
    #[arg(
        long,
        value_name = "DIR",
        default_value = "ask",
        hide_default_value = true,
        help_heading = "Model"
    )]
    model: String,
    #[command(flatten)]
    encoders: Encoders,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    cluster: cluster::Choice,
}

pub fn run(args: Args, global: &Global) -> Result<ExitCode> {
    let (mut sources, options) = (args.input.sources("ask", global)?, args.input.read_options());
    if let Some(file) = &args.questions.questions {
        args.output.spare([file.as_str()].into_iter(), "the questions")?;
        // It often lies in the documents' folder.
        let is_named = |name: &str| args.input.files.iter().any(|it| it == name);
        sources.retain(|it| is_named(it.name()) || resolved(it.name()) != resolved(file));
    }
    let asking = Asking::new(args.min_confidence, args.top)?;
    let mut aspects = args.questions.all(options.encoding.as_deref(), global)?;
    let model = ask_model(&args.model, global)?;
    if aspects.is_empty() {
        aspects.extend(model.questions().map(Aspect::query));
    } else if model.questions().next().is_some() {
        for untaught in aspects.iter().filter(|it| model.answers(&it.question()) == 0) {
            say(&format!(
                "note: {} was not taught \"{}\", so that is asked untaught; it knows: {}",
                args.model,
                untaught.name,
                Vec::from_iter(model.questions()).join("; ")
            ));
        }
    }
    let request =
        Request { aspects, length: Length::Sentences(args.sentences), ..Request::default() };
    let job = args.output.job(sources, options, request, global)?.asking(asking)?;

    let (model, settings) = (Model::Ask(Box::new(model)), args.encoders.settings(global)?);
    let summarizer =
        args.encoders.load_for(&args.cluster, (&args.model, model), settings, false, global)?;
    Output::run(job, &summarizer, global)
}

/// What `--model` names, where only `ask` will do.
pub fn ask_model(name: &str, global: &Global) -> Result<AskModel> {
    match named_model(name, global) {
        Ok(Model::Ask(model)) => Ok(*model),
        Err(error) if Path::new(name).join(AskModel::FILE).exists() || name.contains("://") => {
            Err(error)
        }
        _ => bail!(Misuse(format!(
            "{name} is not a folder that `aspectnews teach` wrote\n  other models give no confidence; use those with `aspectnews summarize`"
        ))),
    }
}
