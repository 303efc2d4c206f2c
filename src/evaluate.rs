use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use aspectnews_pipeline::say;
use aspectnews_read::records;
use aspectnews_stages::labelled::{self, Outside};
use aspectnews_summarize::evaluation::{self, Estimate, LabelledSet, Measure, System};
use aspectnews_summarize::{Asking, Model, Settings, Summarizer};

use crate::Global;
use crate::options::{Encoders, named_model};
use crate::print::{self, Format};

const EXAMPLES: &str = "Examples:
  aspectnews evaluate genres/ --model ask --model semantic
  aspectnews evaluate contracts.jsonl --teach 20 --teach 100
  aspectnews evaluate contracts.jsonl --model my-model --model their-answers.jsonl
  aspectnews evaluate aspectnews --data ./data";

const BASELINE: &str = "bm25";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    labelled: Labelled,
    /// A system, a model's folder, or a file of another system's answers; repeat for several
    #[arg(long, value_name = "NAME|DIR|FILE", default_value = "ask", help_heading = "Model")]
    model: Vec<String>,
    /// Also score ask after N answers to each question, taken from the labels of other documents
    #[arg(long, value_name = "N", value_delimiter = ',', help_heading = "Model")]
    teach: Vec<usize>,
    #[command(flatten)]
    encoders: Encoders,
}

// The sets to score on, and how to measure.
#[derive(clap::Args)]
pub struct Labelled {
    /// Files or folders of labelled documents; or aspectnews or demo, for that set
    #[arg(value_name = "LABELLED", required = true)]
    files: Vec<String>,
    /// The k of precision and recall
    #[arg(short = 'n', long, value_name = "K", default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    sentences: u16,
    /// A cell counts as blank below this confidence
    #[arg(long, value_name = "P", default_value_t = Asking::MIN_CONFIDENCE)]
    min_confidence: f64,
    #[arg(long, default_value = "table")]
    format: Format,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let (sets, asking) = args.labelled.read(global)?;
    let mut names: Vec<_> =
        args.model.iter().map(String::as_str).filter(|it| *it != BASELINE).collect();
    let mut seen = std::collections::HashSet::new();
    names.retain(|name| seen.insert(*name));
    // Every name is checked before any model runs.
    let mut entrants = Vec::new();
    for name in names {
        entrants.push((
            name,
            match records::is_table(name) && !Path::new(name).is_dir() {
                true => {
                    let outside = Outside::read(name, asking, &global.store_options())?;
                    Entrant::Outside(
                        sets.iter().map(|set| outside.outcomes(set)).collect::<Result<_>>()?,
                    )
                }
                false => Entrant::Ours(named_model(name, global)?),
            },
        ));
    }
    let is_untaught_ask = |entrant: &Entrant| matches!(entrant, Entrant::Ours(Model::Ask(it)) if it.questions().next().is_none());
    if !args.teach.is_empty() && !entrants.iter().any(|(_, it)| is_untaught_ask(it)) {
        entrants.push(("ask", Entrant::Ours(Model::Ask(Box::default()))));
    }
    let mut systems = Vec::new();
    for (name, entrant) in entrants {
        let (started, is_taught) =
            (Instant::now(), !args.teach.is_empty() && is_untaught_ask(&entrant));
        match entrant {
            Entrant::Outside(outcomes) => systems.push((name.to_owned(), outcomes)),
            Entrant::Ours(model) => {
                let summarizer =
                    args.encoders.load(model, args.encoders.settings(global)?, global)?;
                say(&format!("scoring {name}"));
                systems.extend(match is_taught {
                    true => evaluation::taught(name, &sets, &summarizer, &args.teach, asking)?,
                    false => vec![answered(name, &sets, &summarizer, asking)?],
                });
                say(&format!(
                    "scored {name} in {}",
                    print::duration(started.elapsed().as_secs_f64())
                ));
            }
        }
    }
    args.labelled.print(&sets, systems)
}

enum Entrant {
    Ours(Model),
    Outside(Vec<Vec<evaluation::Outcome>>),
}

fn answered(
    name: &str,
    sets: &[LabelledSet],
    summarizer: &Summarizer,
    asking: Asking,
) -> Result<System> {
    let outcomes = sets.iter().map(|set| set.answered_by(summarizer, asking));
    Ok((name.to_owned(), outcomes.collect::<Result<_, _>>()?))
}

impl Labelled {
    pub fn read(&self, global: &Global) -> Result<(Vec<LabelledSet>, Asking)> {
        let asking = Asking::new(self.min_confidence, None)?;
        let (profile, data, mut sets) =
            (global.profile()?, global.choices().data, Vec::<LabelledSet>::new());
        for name in &self.files {
            for mut set in labelled::sets(name, &profile, data.as_deref(), &global.store_options())?
            {
                if set.name == evaluation::MEAN || sets.iter().any(|it| it.name == set.name) {
                    set.name = format!("{} ({})", set.name, sets.len() + 1);
                }
                sets.push(set);
            }
        }
        anyhow::ensure!(!sets.is_empty(), "there is no labelled file in {}", self.files.join(", "));
        Ok((sets, asking))
    }

    /// The figures of `systems`, beside those of BM25.
    pub fn print(&self, sets: &[LabelledSet], mut systems: Vec<System>) -> Result<()> {
        let bm25 = Summarizer::load(Model::Bm25, Settings::default())?;
        systems.insert(0, answered(BASELINE, sets, &bm25, Asking::default())?);
        let figures = evaluation::figures(sets, &systems, self.sentences.into());
        if self.format == Format::Json {
            return print::json(&figures);
        }
        let rows = figures.chunk_by(|a, b| (&a.set, &a.system) == (&b.set, &b.system)).map(|row| {
            let of = |measure| row.iter().find(|figure| figure.measure == measure);
            let plain = |measure| of(measure).map(|it| format!("{:.1}", it.estimate.value));
            let ranged = |measure| of(measure).map(|it| with_interval(it.estimate, ""));
            let gain = |measure| of(measure)?.difference.map(|it| with_interval(it, "+"));
            let near = of(Measure::RightNear80)
                .map(|it| format!("{:.0}% of {}", it.estimate.value, it.requests));
            [
                Some(row[0].set.clone()),
                Some(row[0].system.clone()),
                ranged(Measure::Map),
                gain(Measure::Map),
                plain(Measure::Precision),
                plain(Measure::Recall),
                ranged(Measure::CellsRight),
                gain(Measure::CellsRight),
                plain(Measure::CalibrationError),
                near,
            ]
            .map(Option::unwrap_or_default)
        });
        let [precision, recall] = ["P", "R"].map(|letter| format!("{letter}@{}", self.sentences));
        let header = [
            "set",
            "system",
            "MAP",
            "over bm25",
            &precision,
            &recall,
            "cells right",
            "over bm25",
            "calibration error",
            "right near 0.8",
        ];
        print::line(print::table(header, rows))?;
        Ok(print::line(
            "\nIn brackets are 95% intervals, from resampling the documents; differences are paired.",
        )?)
    }
}

fn with_interval(Estimate { value, ci_low, ci_high, .. }: Estimate, plus: &str) -> String {
    let sign = if value >= 0.0 { plus } else { "" };
    format!("{sign}{value:.1} [{ci_low:.1}, {ci_high:.1}]")
}
