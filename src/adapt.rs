use std::path::PathBuf;

use anyhow::{Result, bail};
use aspectnews_annotate::Study;
use aspectnews_pipeline::say;
use aspectnews_stages::Misuse;
use aspectnews_stages::adapt::{Labels, NewFolder};
use aspectnews_summarize::{Adapted, Aspect, Blend, split_keywords};

use crate::annotate::Answers;
use crate::{Global, print};

const EXAMPLES: &str = "Examples:
  aspectnews adapt rated.jsonl --keywords price,cost,fee --output cost-model
  aspectnews summarize articles/ --model cost-model
  aspectnews adapt --study recalls --from pins --output remedy-model
  aspectnews adapt aspectnews --data ./data --aspect pen --model aosumm-plus --output pen-model";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// JSON Lines of rated documents; or aspectnews or demo, for that set's tuning articles
    #[arg(required_unless_present = "study")]
    labels: Option<String>,
    /// Or a study of `annotate` in the store
    #[arg(long, value_name = "NAME", conflicts_with = "labels")]
    study: Option<String>,
    /// The study's answers to learn from [default: the first of these that it has]
    #[arg(long, value_name = "ANSWERS", conflicts_with = "labels")]
    from: Option<Answers>,
    /// The aspect to fit [default: the only one that is rated]
    #[arg(short, long, value_name = "NAME")]
    aspect: Option<String>,
    /// Its keywords, between commas [default: the study's, or the profile's for that aspect]
    #[arg(short, long, value_name = "A,B,C")]
    keywords: Option<String>,
    /// What to start from: aosumm-plus from the store, its folder, or a sentence encoder
    #[arg(long, value_name = "NAME|DIR", default_value = Blend::MODEL)]
    model: String,
    /// A new folder for the adapted model
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let (profile, data) = (global.profile()?, global.choices().data);
    let (labels, own) = match &args.study {
        Some(name) => {
            let study = Study::open(&global.store()?, name)?;
            let lines = study.labels(args.from.map(Into::into))?;
            (Labels::parse(&format!("{name}.jsonl"), lines.into())?, study.keywords().to_vec())
        }
        None => {
            let file = args.labels.as_deref().unwrap_or_default();
            (Labels::read(file, &profile, data.as_deref(), &global.store_options())?, Vec::new())
        }
    };
    let name = labels.aspect(args.aspect.as_deref())?.to_owned();
    let known = profile.aspects.get(&name).map(|aspect| aspect.keywords.clone());
    let known = Some(own).filter(|own| !own.is_empty()).or(known);
    let keywords = args.keywords.as_deref().map(split_keywords).or(known).unwrap_or_default();
    if keywords.is_empty() {
        bail!(Misuse(format!("{name} has no keywords\n  give a few with --keywords")));
    }
    if let count @ 1.. = labels.dropped(&name) {
        say(&format!(
            "warning: left out {count} of the documents: they have no vote, or none that two annotators share"
        ));
    }
    let (documents, aspect) = (labels.documents(&name), Aspect { name, keywords });
    Blend::check_labels(&aspect, &documents)?;
    let folder = NewFolder::at(&args.output)?;

    let files = global.model_files(&args.model)?;
    let base = Blend::load(files.clone(), &global.backend_or(global.device().fastest().into())?)?;
    let Adapted { blend, check, .. } = base.adapt(&aspect, &documents)?;
    folder.write(blend.model().save(files)?)?;

    let (low, high) = (check.interval.low, check.interval.high);
    let verdict = match () {
        () if check.before.min(check.after) >= check.ceiling => {
            "Both are at the ceiling, so go by the precision."
        }
        () if low > 0.0 => "The labels help.",
        () if high < 0.0 => "The labels do harm; check them, or add more.",
        () => "The interval holds 0, so these labels are too few to show a gain.",
    };
    let output = args.output.to_string_lossy();
    Ok(print::line(format_args!(
        "Adapted to {} on {} documents.\n\
         F1 of 3 sentences, in {}-fold cross-validation: {:.1} before, {:.1} after, of at most {:.1}.\n\
         Mean average precision, of at most 100: {:.1} before, {:.1} after.\n\
         Gain from the labels: {:+.1} (95% interval {low:+.1} to {high:+.1}). {verdict}\n\
         Use it with: aspectnews summarize FILE --model {}",
        aspect.name,
        documents.len(),
        check.folds,
        check.before,
        check.after,
        check.ceiling,
        check.map[0],
        check.map[1],
        check.after - check.before,
        shlex::try_quote(&output)?,
    ))?)
}
