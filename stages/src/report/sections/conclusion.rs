//! What the run shows, in words: the best system, and how the paper's claims fare.

use anyhow::Result;

use super::differences;
use crate::evaluate::metrics::MEAN;
use crate::report::frame::Figure;
use crate::report::page::{Cell, Style, number};
use crate::report::results::Results;
use crate::shared::names::MetricName::*;
use crate::systems::{AOSUMM, System};

pub(super) fn items(results: &Results) -> Result<Vec<String>> {
    let ranking = results.ranking()?;
    let mut items = Vec::new();
    if let Some((best, f1)) = ranking.first() {
        let place = if ranking.len() > 1 { "the highest F1," } else { "an F1 of" };
        let sensitivity = sensitivity(results, best)?.map(|(_, it)| format!(", with {it}"));
        let f1 = with_interval(Cell::figure(*f1, 1));
        let aside = if results.setting.ablations.is_empty() { "" } else { "Ablations aside, " };
        items.push(format!("{aside}{best} has {place} {f1}{}.", sensitivity.unwrap_or_default()));
    }
    if let [(best, _), (second, _), ..] = ranking[..] {
        items.extend(against_runner_up(results, best, second));
    }
    if let Some((gain, figures)) = sensitivity(results, AOSUMM)? {
        let verdict = match gain.interval {
            Some([low, _]) if low > 0.0 => "follows its keywords",
            _ => "is not shown to follow its keywords",
        };
        items.push(format!("The paper's model, {AOSUMM}, {verdict}: it has {figures}."));
    }
    items.extend(claims(results)?);
    Ok(items)
}

fn with_interval(cell: Cell) -> String {
    [Some(cell.text), cell.interval].into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// A system's gain, and its overlap and gain in words. `None` where articles have one aspect.
fn sensitivity(results: &Results, system: &str) -> Result<Option<(Figure, String)>> {
    let gain = results.frame.figure(system, MEAN, Gain)?;
    Ok(results.frame.figure(system, MEAN, Overlap)?.ours.map(|overlap| {
        let (overlap, shown) = (number(overlap, 2), with_interval(Cell::difference(gain, 1)));
        (gain, format!("overlap {overlap} and gain {shown}"))
    }))
}

fn against_runner_up(results: &Results, best: &str, second: &str) -> Option<String> {
    let test = results.difference(results.dataset(), [best, second], F1)?;
    let lead = Figure {
        ours: Some(test.difference),
        interval: Some([test.ci_low, test.ci_high]),
        published: None,
    };
    let lead = with_interval(Cell::difference(lead, 1));
    let mut text = match test.ci_low > 0.0 {
        true => format!("It is ahead of the runner-up, {second}, by {lead} in a paired test."),
        false => format!(
            "A paired test cannot tell it from the runner-up, {second}: its lead is {lead}."
        ),
    };
    let is_tuned = |system: &&str| System::named(system).is_some_and(|it| it.is_tuned);
    let tuned: Vec<_> = [best, second].into_iter().filter(is_tuned).collect();
    if results.is_aspectnews() && !tuned.is_empty() {
        text += &format!(
            " The weights of {} were chosen on some of these articles, so the test subset is the fairer measure.",
            tuned.join(" and ")
        );
    }
    Some(text)
}

fn claims(results: &Results) -> Result<Option<String>> {
    let Some(table) = differences::claims(results)? else { return Ok(None) };
    let count = |style| table.rows.iter().filter(|row| row.cells[0].style == style).count();
    let (held, reversed) = (count(Style::Above), count(Style::Below));
    Ok(Some(format!(
        "Of the paper's {} claims, this run confirms {held} and reverses {reversed}. The rest are undecided or were not tested.",
        table.rows.len()
    )))
}
