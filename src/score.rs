use std::io::{BufWriter, Read};
use std::process::ExitCode;

use anyhow::{Context, Result};
use aspectnews_model::{Arithmetic, Embedder};
use aspectnews_stages::Misuse;
use aspectnews_stages::score::{Pairs, Scorer};
use aspectnews_text::terminal::Screened;

use crate::Global;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  aspectnews score pairs.jsonl --metric rouge
  aspectnews score pairs.jsonl --metric bertscore --model albert/albert-base-v2 --layer 9")]
pub struct Args {
    /// JSON Lines, or another table, with `candidate` and `reference`, which may be a list; - reads JSON Lines from standard input
    pairs: String,
    #[arg(long)]
    metric: Metric,
    /// Have ROUGE keep the words of every script, where it usually sees only a-z and 0-9
    #[arg(long)]
    any_script: bool,
    /// BERTScore's encoder: a name on the Hugging Face hub or a folder [default: the profile's oracle]
    #[arg(long, value_name = "NAME|DIR")]
    model: Option<String>,
    /// Its layer, from 1 [default: the profile's for its oracle, else the last]
    #[arg(long, value_name = "N")]
    layer: Option<usize>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Metric {
    Rouge,
    Bertscore,
}

pub fn run(args: Args, global: &Global) -> Result<ExitCode> {
    let pairs = if args.pairs == "-" {
        let mut bytes = Vec::new();
        std::io::stdin().read_to_end(&mut bytes)?;
        Pairs::open("stdin.jsonl", bytes.into())?
    } else {
        Pairs::open(
            &args.pairs,
            std::fs::read(&args.pairs)
                .with_context(|| format!("cannot read {}", args.pairs))?
                .into(),
        )?
    };
    let scorer = match args.metric {
        Metric::Rouge if args.model.is_some() || args.layer.is_some() => {
            return Err(
                Misuse("--model and --layer belong to --metric bertscore".to_owned()).into()
            );
        }
        Metric::Rouge if args.any_script => Scorer::RougeAnyScript,
        Metric::Rouge => Scorer::Rouge,
        Metric::Bertscore if args.any_script => {
            return Err(Misuse("--any-script belongs to --metric rouge".to_owned()).into());
        }
        Metric::Bertscore => {
            let oracle = global.profile()?.oracle;
            let model = args.model.as_ref().unwrap_or(&oracle.model);
            let layer = args.layer.or((*model == oracle.model).then_some(oracle.layer));
            // A metric should be the same on every machine, so auto means f32 here.
            let backend = global.backend_or(Arithmetic::F32)?;
            Scorer::BertScore(Box::new(Embedder::load(
                global.model_files(model)?,
                layer,
                &backend,
            )?))
        }
    };
    let mut code = ExitCode::SUCCESS;
    pairs.score(&scorer, &mut BufWriter::new(Screened::new(std::io::stdout())), |problem| {
        aspectnews_pipeline::say(&format!("error: {problem}"));
        code = ExitCode::FAILURE;
    })?;
    Ok(code)
}
