use anyhow::{Result, bail};
use aspectnews_pipeline::say;
use aspectnews_stages::Misuse;
use aspectnews_stages::models::AskFolder;
use aspectnews_summarize::{Model, evaluation};

use crate::Global;
use crate::evaluate::Labelled;
use crate::options::Encoders;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  aspectnews fit contracts.jsonl papers.jsonl reviews.jsonl --output refitted
  aspectnews ask reports/ -q \"What went wrong?\" --model refitted")]
pub struct Args {
    #[command(flatten)]
    labelled: Labelled,
    /// A folder for the weights that all the sets give
    #[arg(short, long, value_name = "DIR")]
    output: Option<String>,
    #[command(flatten)]
    encoders: Encoders,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let (sets, asking) = args.labelled.read(global)?;
    let folder = args.output.as_deref().map(AskFolder::at).transpose()?;
    if folder.iter().flat_map(|it| &it.model).any(|model| model.questions().next().is_some()) {
        bail!(Misuse("that folder holds a taught model; name a new one".to_owned()));
    }
    let (model, settings) = (Model::Ask(Box::default()), args.encoders.settings(global)?);
    let summarizer = args.encoders.load(model, settings, global)?;
    say("each set is scored with weights that were fitted to the others");
    let (model, outcomes) = evaluation::fit(&sets, &summarizer, asking)?;
    folder.map(|folder| folder.write(&model)).transpose()?;
    args.labelled.print(&sets, vec![("ask, held out".to_owned(), outcomes)])
}
