//! Which differences the intervals decide: the paper's claims, and one system against each other.

use anyhow::Result;

use super::scores;
use crate::datasets::space::SPACE;
use crate::evaluate::metrics::MEAN;
use crate::report::frame::{Figure, Frame};
use crate::report::page::{Bar, Block, Cell, Row, Style, Table};
use crate::report::results::Results;
use crate::shared::names::MetricName::{self, *};
use crate::shared::names::Subset;
use crate::systems::AOSUMM;
use crate::systems::{MAX, is_smoke_test};

/// Each claim that a system has a lower F1 than `aosumm`, or than its own baseline.
const CLAIMS: [(&str, &str); 9] = [
    ("It beats a generic summarizer", "bertsum"),
    ("It beats keyword matching", "keyword"),
    ("It beats the generic oracle", "stdref"),
    ("It beats question answering", "qa"),
    ("It beats training on mixtures of articles", "bert-fk"),
    ("Intensity 1 beats 0.5", "aosumm-r0.5"),
    ("Intensity 1 beats 2", "aosumm-r2"),
    ("The BERTScore oracle beats ROUGE's", "aosumm-rouge"),
    ("Mixed training helps", "aosumm-unmixed"),
];
const CAUTION: &str = "A verdict says whether the 95% interval excludes 0. The intervals cover the \
    choice of articles, not of seeds, and are not corrected for the number of comparisons.";

pub(super) fn blocks(results: &Results) -> Result<Vec<Block>> {
    let tables = [claims(results)?, against_the_others(results)?];
    Ok(tables.into_iter().flatten().map(Block::Table).collect())
}

pub(super) fn claims(results: &Results) -> Result<Option<Table>> {
    let training = results.setting.training.as_ref();
    let as_in_paper = training.is_some_and(|training| training.has_the_papers_recipe());
    if !(results.is_aspectnews() && results.ran(AOSUMM) && as_in_paper) {
        return Ok(None);
    }
    let gain = results.frame.figure(AOSUMM, MEAN, Gain)?;
    let mut claims = vec![("It follows its keywords", "gain of aosumm".to_owned(), gain, false)];
    for (claim, other) in CLAIMS {
        let system = results.setting.baseline(other);
        let figure = difference(results, &results.frame, results.dataset(), [system, other], F1)?;
        claims.push((
            claim,
            format!("F1: {system} less {other}"),
            figure,
            is_smoke_test(results, other),
        ));
    }
    let space = results.frame_of(SPACE, Subset::All)?;
    let figure = difference(results, &space, SPACE, [AOSUMM, "bertsum"], RougeL)?;
    let measure = "ROUGE-L: aosumm less bertsum".to_owned();
    claims.push(("It beats a generic summarizer on SPACE", measure, figure, false));

    let scale = Scale::of(claims.iter().map(|claim| claim.2));
    let rows = claims.into_iter().map(|(claim, measure, figure, smoke_test)| {
        let verdict = match smoke_test {
            true => Cell { style: Style::Undecided, ..Cell::plain("smoke test") },
            false => verdict(figure, ["holds", "reversed"]),
        };
        let cells = [verdict, Cell::difference(figure, 1), scale.cell(figure)];
        Row { note: Some(measure), ..Row::new(claim, cells) }
    });
    Ok(Some(Table {
        lede: "Each as a difference of means over the aspects, with a paired bootstrap interval. \
               The tables below have the overlap and gain behind each F1."
            .to_owned(),
        rows: rows.collect(),
        differs: scores::training_differs(results, &[AOSUMM]),
        notes: vec![CAUTION.to_owned()],
        ..Table::new("The paper's claims about aosumm", ["claim", "here", "difference", ""])
    }))
}

fn against_the_others(results: &Results) -> Result<Option<Table>> {
    let mut others = results.systems(results.dataset());
    others.retain(|other| *other != MAX && !results.is_ablation(other));
    let Some(system) = leader(results)? else { return Ok(None) };
    let pairs = others.into_iter().map(|other| (other, [system, other])).collect();
    Ok(tests(results, "against", pairs)?.map(|table| Table {
        title: format!("{system} against each other system"),
        lede: format!(
            "{system}'s mean less the other's, on the articles that both summarized. Both are \
             scored on the same resamples, so the test is paired. The table differences has every \
             pair."
        ),
        ..table
    }))
}

pub(super) fn against_baselines(results: &Results, ablations: &[&str]) -> Result<Option<Table>> {
    let pairs = ablations.iter().map(|it| (*it, [*it, results.setting.baseline(it)])).collect();
    Ok(tests(results, "ablation", pairs)?.map(|table| Table {
        title: "Each ablation against the system that it changes".to_owned(),
        lede: "The ablation's mean less its baseline's, with a paired test.".to_owned(),
        ..table
    }))
}

/// A row for each pair that has a test, under the name of one of the two.
fn tests(results: &Results, heading: &str, pairs: Vec<(&str, [&str; 2])>) -> Result<Option<Table>> {
    let (dataset, frame) = (results.dataset(), &results.frame);
    let mut tested = Vec::new();
    for (name, pair) in pairs {
        if let Some(test) = results.difference(dataset, pair, F1) {
            let of = |metric| difference(results, frame, dataset, pair, metric);
            tested.push((name, pair, test.p_value, [of(F1)?, of(Overlap)?, of(Gain)?]));
        }
    }
    let scale = Scale::of(tested.iter().map(|(.., [f1, _, _])| *f1));
    let rows = tested.iter().map(|&(name, pair, p, [f1, overlap, gain])| {
        let cells = [
            verdict(f1, pair.map(|system| format!("{system} ahead"))),
            Cell::difference(f1, 1),
            scale.cell(f1),
            Cell::plain(format!("{p:.3}")),
            Cell::difference(overlap, 2),
            Cell::difference(gain, 1),
        ];
        Row { note: scores::note(results, frame, name), ..Row::new(name, cells) }
    });
    Ok((!tested.is_empty()).then(|| Table {
        groups: vec![("F1".to_owned(), 4), ("Keyword sensitivity".to_owned(), 2)],
        rows: rows.collect(),
        notes: vec![CAUTION.to_owned()],
        ..Table::new("", [heading, "verdict", "difference", "", "p", "overlap", "gain"])
    }))
}

/// The paper's model, or without it the system with the best F1.
fn leader<'a>(results: &'a Results) -> Result<Option<&'a str>> {
    let best = results.ranking()?.first().map(|(system, _)| *system);
    Ok(results.ran(AOSUMM).then_some(AOSUMM).or(best))
}

/// Ours with its paired interval, and the difference of the published means.
fn difference(
    results: &Results,
    frame: &Frame,
    dataset: &str,
    pair: [&str; 2],
    metric: MetricName,
) -> Result<Figure> {
    let test = results.difference(dataset, pair, metric);
    // In the paper every ablation starts from aosumm, whatever ours starts from.
    let is_baseline_of =
        |one, other| results.is_ablation(other) && results.setting.baseline(other) == one;
    let in_paper = match pair {
        [one, other] if is_baseline_of(one, other) => [AOSUMM, other],
        [one, other] if is_baseline_of(other, one) => [one, AOSUMM],
        _ => pair,
    };
    let means = frame.grid(&in_paper, &[(MEAN, metric)])?;
    Ok(Figure {
        ours: test.map(|test| test.difference),
        interval: test.map(|test| [test.ci_low, test.ci_high]),
        published: means[0][0].published.zip(means[1][0].published).map(|(one, other)| one - other),
    })
}

fn verdict(figure: Figure, [above, below]: [impl ToString; 2]) -> Cell {
    let (text, style) = match figure.interval {
        None => return Cell::prose("not run"),
        Some([low, _]) if low > 0.0 => (above.to_string(), Style::Above),
        Some([_, high]) if high < 0.0 => (below.to_string(), Style::Below),
        Some(_) => ("undecided".to_owned(), Style::Undecided),
    };
    Cell { style, ..Cell::plain(text) }
}

/// The range that a column of bars shares. It holds 0.
struct Scale([f64; 2]);

impl Scale {
    fn of(figures: impl Iterator<Item = Figure>) -> Self {
        let ends = figures.filter_map(|figure| figure.interval).flatten();
        Self(ends.fold([-1.0, 1.0], |[low, high]: [f64; 2], end| [low.min(end), high.max(end)]))
    }

    fn cell(&self, figure: Figure) -> Cell {
        let Self([from, to]) = self;
        let at = |value: f64| (1000.0 * (value - from) / (to - from)).round() / 10.0;
        let bar = figure.ours.zip(figure.interval).map(|(value, [low, high])| Bar {
            zero: at(0.0),
            low: at(low),
            value: at(value),
            high: at(high),
        });
        let style = bar.as_ref().map_or(Style::Figure, |_| verdict(figure, ["", ""]).style);
        Cell { bar, style, ..Cell::default() }
    }
}
