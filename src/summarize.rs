use std::process::ExitCode;

use anyhow::{Result, bail};
use aspectnews_pipeline::say;
use aspectnews_stages::Misuse;
use aspectnews_summarize::{
    Aspect, BlendModel, Documents, Length, Model, ReadOptions, Request, Triage,
};

use crate::options::{Aspects, Encoders, Input, Output, named_model, untrained};
use crate::{Global, cluster};

const EXAMPLES: &str = "Examples:
  aspectnews summarize article.txt --keywords penalty,jailed,fined
  aspectnews summarize articles/ --aspect pen --aspect nature --output summaries.html
  aspectnews summarize report.md --query \"Who pays for the repairs?\" --words 60
  aspectnews summarize today/ --already-read yesterday/ --combine --sentences 5
  aspectnews summarize news.csv --about \"A fraud occurred.\" --top 50 --aspect pen \\
      --keep-columns date,url --store store --output penalties.csv";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    aspects: Aspects,
    /// Leave out what this file or folder has already said; repeat for several
    #[arg(long, value_name = "FILE", help_heading = "What to look for")]
    already_read: Vec<String>,
    /// From 0, general importance alone, to 1, the aspect alone [default: 0.75]
    #[arg(long, value_name = "F", help_heading = "What to look for")]
    focus: Option<f64>,

    /// Sentences to a summary
    #[arg(short = 'n', long, value_name = "N", default_value_t = 3, help_heading = "Summaries")]
    sentences: usize,
    /// Whole sentences, up to this many words
    #[arg(long, value_name = "N", conflicts_with = "sentences", help_heading = "Summaries")]
    words: Option<usize>,
    /// Write one summary of all the documents, without repeats
    #[arg(long, conflicts_with = "keep_columns", help_heading = "Summaries")]
    combine: bool,
    /// Leave out a sentence that repeats another of its summary
    #[arg(long, help_heading = "Summaries")]
    no_repeats: bool,
    #[arg(long, value_name = "NAME|DIR", default_value = "semantic", help_heading = "Model",
          help = format!("{}, a trained system such as aosumm-plus, or a model's folder", untrained()))]
    model: String,
    #[command(flatten)]
    encoders: Encoders,

    /// Rank documents by a sentence on their topic, most relevant first
    #[arg(long, value_name = "TEXT", help_heading = "Triage")]
    about: Option<String>,
    /// Keep the N most relevant documents
    #[arg(long, value_name = "N", requires = "about", help_heading = "Triage")]
    top: Option<usize>,
    /// Keep documents at least this relevant: a mean cosine, where 0.2 is on topic
    #[arg(
        long,
        value_name = "R",
        requires = "about",
        allow_negative_numbers = true,
        help_heading = "Triage"
    )]
    min_relevance: Option<f64>,

    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    cluster: cluster::Choice,
}

pub fn run(args: Args, global: &Global) -> Result<ExitCode> {
    let sources = args.input.sources("summarize", global)?;
    if args.focus.is_some() && args.model != "semantic" {
        bail!(Misuse("--focus is a setting of the semantic system; leave --model out".to_owned()));
    }
    let already_read = args.input.sources_of(&args.already_read, global);
    args.output.spare(already_read.iter().map(|it| it.name()), "what was already read")?;
    let model = named_model(&args.model, global)?;
    let blend = match &model {
        Model::Trained(files) => BlendModel::of(files)?.unwrap_or_default(),
        _ => BlendModel::default(),
    };
    let mut request = args.request(blend.aspect().as_ref(), global)?;
    take_adapted_aspect(&blend, &mut request);
    if let Model::Ask(taught) = &model
        && request.aspects.is_empty()
    {
        request.aspects.extend(taught.questions().map(Aspect::query));
    }
    let job = args.output.job(sources, args.input.read_options(), request, global)?;

    let mut settings = args.encoders.settings(global)?;
    settings.weights.focus = args.focus.unwrap_or(settings.weights.focus);
    let summarizer = args.encoders.load_for(
        &args.cluster,
        (&args.model, model),
        settings,
        args.about.is_some(),
        global,
    )?;
    Output::run(job, &summarizer, global)
}

/// An adapted model needs no aspect, since it has its own.
fn take_adapted_aspect(blend: &BlendModel, request: &mut Request) {
    let Some(own) = blend.aspect() else { return };
    for other in request.aspects.iter().filter(|it| !blend.is_adapted_to(&it.keywords)) {
        say(&format!(
            "note: the model is adapted to the keywords {}, so {} is summarized without its labels",
            own.keywords.join(","),
            other.name
        ));
    }
    if request.aspects.is_empty() {
        request.aspects.push(own);
    }
}

impl Args {
    fn request(&self, own: Option<&Aspect>, global: &Global) -> Result<Request> {
        let aspects = self.aspects.all(own, global)?;
        // An unset shell variable must not turn into a generic summary in silence.
        if aspects.iter().any(|aspect| aspect.keywords.is_empty()) {
            bail!(Misuse(
                "an aspect or a query has no keyword; for a generic summary, leave it out"
                    .to_owned()
            ));
        }
        let ReadOptions { text_column, encoding, .. } = self.input.read_options();
        let options = ReadOptions { text_column, encoding, ..ReadOptions::default() };
        let already_read =
            Documents::new(self.input.sources_of(&self.already_read, global), options)?;
        let (top, min_relevance) = (self.top, self.min_relevance);
        Ok(Request {
            aspects,
            length: self.words.map_or(Length::Sentences(self.sentences), Length::Words),
            already_read: already_read.collect::<Result<_, _>>()?,
            no_repeats: self.no_repeats,
            triage: self.about.clone().map(|about| Triage { about, top, min_relevance }),
            combine: self.combine,
        })
    }
}
