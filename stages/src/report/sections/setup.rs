//! How the run was set up, beside the paper, and what it left out.

use aspectnews_model::{Layout, Pooling};

use super::{ablations, retrieval};
use crate::datasets::{FURTHER, space};
use crate::profile::{Benchmark, Limit};
use crate::report::page::{Block, Cell, Row, Table, counted};
use crate::report::results::{Results, in_order};
use crate::shared::names::Subset;
use crate::systems::AOSUMM;

const MARKERS: &str = "keywords, then a marker before each sentence";
const FIRST_TOKEN: &str = "a sentence's first token";

pub(super) fn blocks(results: &Results) -> Vec<Block> {
    let tables = [not_run(results), setting(results)].into_iter();
    tables.filter(|table| !table.rows.is_empty()).map(Block::Table).collect()
}

fn not_run(results: &Results) -> Table {
    let setting = results.setting;
    let failed = results.failed.iter().map(|(name, _)| name);
    let mut systems = in_order(setting.systems.iter().chain(&setting.outside).chain(failed));
    if results.is_aspectnews() {
        let mut in_paper = results.rows(results.dataset(), "Table 6");
        in_paper.extend(ablations::published());
        for system in in_paper {
            if !systems.contains(&system) {
                systems.push(system);
            }
        }
    }
    let further = || FURTHER.iter().map(|set| set.name);
    let ran_anywhere = |system: &str| {
        results.ran(system) || further().any(|set| results.coverage(set, Subset::All, system) > 0)
    };
    systems.retain(|system| further().all(|set| set != *system) && !ran_anywhere(system));
    let mut absent: Vec<_> = systems.into_iter().map(|it| (it, results.why_not(it))).collect();
    if results.shows(&space::SET) && !ran_anywhere("qt") {
        absent.push((
            "qt",
            "it is an outside system; name a file of its summaries under [outside]".into(),
        ));
    }
    let mut sets: Vec<_> = FURTHER.iter().filter(|set| results.shows(set)).collect();
    sets.sort_by_key(|set| set.benchmark.map(|benchmark| benchmark as u8));
    absent
        .extend(sets.into_iter().filter_map(|set| Some((set.name, results.why_not_scored(set)?))));
    if results.is_aspectnews() || setting.benchmarks.contains(&Benchmark::Retrieval) {
        absent.extend(retrieval::why_not(results).map(|reason| ("retrieval", reason.to_owned())));
    }
    let rows = absent.into_iter().map(|(name, reason)| Row::new(name, [Cell::prose(reason)]));
    Table { rows: rows.collect(), ..Table::new("Not run", ["system or data set", "why"]) }
}

fn setting(results: &Results) -> Table {
    let setting = results.setting;
    let mut facts = vec![("summary", counted(setting.sentences as u64, "sentence"), "3 sentences")];
    if let Some(training) = &setting.training {
        let limit = |limit: Limit, noun| limit.0.map(|count| counted(count as u64, noun));
        let cut = limit(setting.max_sentences, "sentence").map(|it| format!(", cut to {it}"));
        let articles = counted(results.training_articles(AOSUMM), "article");
        let corpus = format!("{articles} of {}{}", setting.corpus, cut.unwrap_or_default());
        let length = [limit(training.epochs, "epoch"), limit(training.updates, "update")];
        let length = Vec::from_iter(length.into_iter().flatten()).join(" or ");
        let head = match training.head_layers {
            0 => "one linear unit".to_owned(),
            layers => counted(layers as u64, "transformer layer"),
        };
        let input = match training.design.layout {
            Layout::Pair => "keywords and article as a pair of texts",
            _ => MARKERS,
        };
        let pooling = match training.design.pooling {
            Pooling::Tokens => "all of a sentence's tokens",
            _ => FIRST_TOKEN,
        };
        let mixed = if training.mixed { "mixed" } else { "not mixed" };
        facts.extend([
            ("encoder", training.model.clone(), "bert-base-cased"),
            ("input", input.to_owned(), MARKERS),
            ("pooling", pooling.to_owned(), FIRST_TOKEN),
            ("guidance", training.design.guidance.to_string(), "0"),
            ("head", head, "2 transformer layers"),
            ("corpus", corpus, "all of CNN/DM's training split"),
            ("oracle", training.oracle(), "BERTScore with albert-base-v2"),
            ("samples", format!("intensity {}, {mixed}", training.intensity), "intensity 1, mixed"),
            ("training", length, "28,000 updates"),
            ("seeds", training.seeds.to_string(), "not stated"),
        ]);
    }
    if results.ran("qa") {
        facts.push(("qa", setting.qa_model.clone(), "ELMo-BiDAF; BERT-large in the code"));
    }
    let columns = if results.is_aspectnews() { 2 } else { 1 };
    let rows = facts.into_iter().map(|(name, ours, paper)| {
        Row::new(name, [Cell::prose(ours), Cell::prose(paper)].into_iter().take(columns))
    });
    let header = ["setting", "this run", "the paper and its code"].into_iter().take(1 + columns);
    Table { rows: rows.collect(), ..Table::new("This run", header) }
}
