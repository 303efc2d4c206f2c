use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::{Result, anyhow, bail};
use aspectnews_pipeline::say;
use aspectnews_stages::{Misuse, StoreCache, SystemName, functions};
use aspectnews_summarize::{
    Aspect, BlendModel, Cache, Documents, Error, Format, Job, Length, Model, ReadOptions, Request,
    Semantic, Settings, Source, Summarizer, Triage, split_keywords,
};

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
    /// Files, folders or s3:// addresses; `-` or none reads standard input
    #[arg(value_name = "FILE")]
    files: Vec<String>,

    /// An aspect, as words or phrases between commas; repeat for several [default: a generic summary]
    #[arg(short, long, value_name = "A,B,C", help_heading = "What to look for")]
    keywords: Vec<String>,
    /// An aspect of the profile (pen, nature, geo, recv), or NAME=A,B,C; repeat for several
    #[arg(short, long, value_name = "NAME", help_heading = "What to look for")]
    aspect: Vec<String>,
    /// A question to answer with the document's sentences; repeat for several
    #[arg(short, long, value_name = "TEXT", help_heading = "What to look for")]
    query: Vec<String>,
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
    #[arg(long, help_heading = "Summaries")]
    combine: bool,
    /// Leave out a sentence that repeats another of its summary
    #[arg(long, help_heading = "Summaries")]
    no_repeats: bool,
    #[arg(long, value_name = "NAME|DIR", default_value = "semantic", help_heading = "Summaries",
          help = format!("{}, a trained system such as aosumm-plus, or a model's folder", untrained()))]
    model: String,
    /// The sentence encoder of semantic, --about and the search for repeats
    #[arg(long, value_name = "NAME|DIR", default_value = Semantic::MODEL, help_heading = "Summaries")]
    encoder: String,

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

    /// A table's column of text [default: text, article, body, content…]
    #[arg(long, value_name = "NAME", help_heading = "Input and output")]
    text_column: Option<String>,
    /// A table's column of ids [default: id, or else FILE:LINE]
    #[arg(long, value_name = "NAME", help_heading = "Input and output")]
    id_column: Option<String>,
    /// Columns to carry through to the output
    #[arg(
        long,
        value_name = "A,B",
        value_delimiter = ',',
        conflicts_with = "combine",
        help_heading = "Input and output"
    )]
    keep_columns: Vec<String>,
    /// Such as windows-1252 [default: UTF-8, or what a byte order mark says]
    #[arg(long, value_name = "NAME", help_heading = "Input and output")]
    encoding: Option<String>,
    /// Read all the text of a web page, and not only its article
    #[arg(long, help_heading = "Input and output")]
    whole_page: bool,
    /// Read every input as this, whatever its name
    #[arg(long, value_name = "FORMAT", help_heading = "Input and output",
          value_parser = Vec::from_iter(aspectnews_read::format_names()))]
    input_format: Option<String>,
    /// [default: by the name of --output, or else text]
    #[arg(long, value_parser = ["text", "jsonl", "csv", "parquet", "html"], help_heading = "Input and output")]
    format: Option<String>,
    /// Write to this file or s3:// address in place of standard output
    #[arg(short, long, value_name = "FILE", help_heading = "Input and output")]
    output: Option<String>,
    #[command(flatten)]
    cluster: cluster::Choice,
}

fn untrained() -> String {
    Model::untrained_names().join(", ")
}

pub fn run(args: Args, global: &Global) -> Result<ExitCode> {
    summarize(&args, global).map_err(|error| match error.downcast::<Error>() {
        Ok(error @ (Error::Request(_) | Error::UnknownEncoding(_))) => {
            Misuse(error.to_string()).into()
        }
        Ok(error) if error.advice().is_some() => anyhow!(error.advised()),
        Ok(error) => error.into(),
        Err(other) => other,
    })
}

fn summarize(args: &Args, global: &Global) -> Result<ExitCode> {
    if args.files.is_empty() && std::io::stdin().is_terminal() {
        bail!(Misuse("name a file or a folder to summarize, or pipe text in".to_owned()));
    }
    if args.focus.is_some() && args.model != "semantic" {
        bail!(Misuse("--focus is a setting of the semantic system; leave --model out".to_owned()));
    }
    let stdin = ["-".to_owned()];
    let files = args.sources(if args.files.is_empty() { &stdin } else { &args.files }, global);
    let format = args.format.as_deref().map(str::parse::<Format>).transpose()?;
    let model = args.model(global)?;
    let blend = match &model {
        Model::Trained(files) => BlendModel::of(files)?.unwrap_or_default(),
        _ => BlendModel::default(),
    };
    let mut request = args.request(blend.aspect().as_ref(), global)?;
    take_adapted_aspect(&blend, &mut request);
    let output = args.output.as_deref().filter(|name| *name != "-");
    let output = output.map(|name| functions::destination(name, &global.store_options()));
    let mut job = Job::new(files, args.read_options(), request, format, output.transpose()?)?;
    job.check_input()?;

    let summarizer = args.summarizer(model, global)?;
    let scope = summarizer.scope(job.request());
    let mut cache =
        global.store_given().then(|| StoreCache::open(&global.store()?, &scope)).transpose()?;
    let tally = job.run(&summarizer, cache.as_mut().map(|cache| cache as &mut dyn Cache))?;
    Ok(if tally.skipped > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS })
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
    fn sources(&self, names: &[String], global: &Global) -> Vec<Source> {
        let sources = |name: &String| match name.as_str() {
            "-" => vec![Source::stdin()],
            name => functions::sources(name, &global.store_options()),
        };
        let scoped =
            |source: Source| if self.whole_page { source.with_whole_page() } else { source };
        names.iter().flat_map(sources).map(scoped).collect()
    }

    fn read_options(&self) -> ReadOptions {
        let mut seen = std::collections::HashSet::new();
        let kept = self.keep_columns.iter().map(|name| name.trim().to_owned());
        ReadOptions {
            format: self.input_format.clone(),
            text_column: self.text_column.clone(),
            id_column: self.id_column.clone(),
            keep_columns: kept.filter(|name| seen.insert(name.to_lowercase())).collect(),
            encoding: self.encoding.clone(),
        }
    }

    fn request(&self, own: Option<&Aspect>, global: &Global) -> Result<Request> {
        let named = self.aspect.iter().map(|aspect| match own {
            Some(own) if own.name == *aspect => Ok(own.clone()),
            _ => named_aspect(aspect, global),
        });
        let mut aspects: Vec<_> = named.collect::<Result<_>>()?;
        aspects.extend(self.keywords.iter().map(|list| Aspect::keywords(&split_keywords(list))));
        aspects.extend(self.query.iter().map(|query| Aspect::query(query)));
        // An unset shell variable must not turn into a generic summary in silence.
        if aspects.iter().any(|aspect| aspect.keywords.is_empty()) {
            bail!(Misuse(
                "an aspect or a query has no keyword; for a generic summary, leave it out"
                    .to_owned()
            ));
        }
        let options = ReadOptions {
            text_column: self.text_column.clone(),
            encoding: self.encoding.clone(),
            ..ReadOptions::default()
        };
        let already_read = Documents::new(self.sources(&self.already_read, global), options)?;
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

    fn summarizer(&self, model: Model, global: &Global) -> Result<Summarizer> {
        let mut settings = Settings {
            encoder: self.encoder.clone(),
            backend: global.backend()?,
            ..Settings::default()
        };
        settings.weights.focus = self.focus.unwrap_or(settings.weights.focus);
        let Some(cluster) = self.cluster.connect()? else {
            return Ok(Summarizer::load(model, settings)?);
        };
        let address = match model {
            Model::Trained(_) => global.model_address(&self.model)?,
            _ => self.model.clone(),
        };
        let summarizer = Summarizer::load(model, settings.clone())?;
        settings.encoder = global.model_address(&self.encoder)?;
        cluster.read_for(
            summarizer,
            address,
            settings,
            global.precision_or_fastest(),
            self.about.is_some(),
        )
    }

    fn model(&self, global: &Global) -> Result<Model> {
        Ok(match Model::untrained(&self.model) {
            Some(model) => model,
            None if !self.model.contains('/')
                && !std::path::Path::new(&self.model).is_dir()
                && !SystemName::parse(&self.model).is_some_and(|system| system.is_trained()) =>
            {
                bail!(Misuse(format!(
                    "there is no model {}\n  give {}, a trained system such as aosumm, or its folder",
                    self.model,
                    untrained()
                )))
            }
            None => Model::Trained(global.model_files(&self.model)?),
        })
    }
}

fn named_aspect(aspect: &str, global: &Global) -> Result<Aspect> {
    if let Some((name, list)) = aspect.split_once('=') {
        return Ok(Aspect { name: name.trim().to_owned(), keywords: split_keywords(list) });
    }
    let known = global.profile()?.aspects;
    let Some(found) = known.get(aspect) else {
        let names = known.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
        bail!(Misuse(format!(
            "there is no aspect `{aspect}`\n  the profile has: {names}\n  give your own with --keywords"
        )));
    };
    Ok(Aspect { name: aspect.to_owned(), keywords: found.keywords.clone() })
}
