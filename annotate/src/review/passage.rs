//! The two close views: a cell within its document, and the next sentence to judge.

use aspectnews_summarize::teaching::{Judgment, Verdict};
use aspectnews_summarize::{Asking, Role, citation};
use aspectnews_text::select::ranking;
use serde_json::{Value, json};

use super::board::{Board, CellName};
use super::grid;
use crate::{Error, Result};

/// How many of the latest answers tell how teaching goes.
const LATEST: usize = 10;

pub(super) fn document(board: &Board, name: &CellName, min_confidence: f64) -> Result<Value> {
    let asking = Asking::new(min_confidence, None).map_err(|it| Error::Answer(it.to_string()))?;
    let column = &board.columns[board.find(name)?];
    let (document, at) = (&board.documents[name.document].document, name.document);
    let (pupil, cell) =
        column.pupil_of(at).zip(column.cell(at, asking)).expect("the cell was found");
    let places = document.places();
    let sentences = document.sentences().iter().zip(places).enumerate().map(|(position, (text, place))| {
        let before = position.checked_sub(1).map(|at| &places[at]);
        let is_outside = |line: usize| line >= places.len();
        let heading = place.heading.as_ref().filter(|it| is_outside(it.line) && before.is_none_or(|it| it.heading != place.heading));
        json!({
            "text": text,
            "opensParagraph": place.opens_paragraph,
            "isHeading": place.role == Role::Heading,
            "heading": heading.map(|it| &*it.text),
            "speaker": place.speaker.as_ref().filter(|name| place.opens_paragraph && !text.starts_with(*name)),
            "page": place.page.filter(|_| before.is_none_or(|it| it.page != place.page)),
            "source": citation(place),
        })
    });
    let verdicts = pupil.verdicts(at).map(|(position, is_yes, is_persons)| {
        json!({ "position": position, "isYes": is_yes, "isPersons": is_persons })
    });
    let is_rejected = |position: usize| pupil.verdicts(at).any(|it| it == (position, false, true));
    Ok(json!({
        "sentences": Vec::from_iter(sentences),
        "verdicts": Vec::from_iter(verdicts),
        "cell": grid::cell(&cell, document),
        "nearest": ranking(&cell.scores).into_iter().find(|at| !is_rejected(*at)).unwrap_or(0),
    }))
}

pub(super) fn next(board: &Board, question: &str) -> Result<Value> {
    let column = &board.columns[board.column_of(question)?];
    let sentence = column.pupil.as_ref().and_then(|pupil| {
        let spot = pupil.next(&column.skipped)?;
        let place = &board.documents[spot.document].document.places()[spot.position];
        let asked = pupil.judgment(spot.document, Some(spot.position), Verdict::Yes);
        let lead_in =
            place.lead_in.as_ref().map(|it| &*it.text).filter(|it| *it != asked.before.trim());
        Some(json!({
            "document": spot.document,
            "position": spot.position,
            "name": asked.document,
            "digest": asked.digest,
            "source": citation(place),
            "heading": place.heading.as_ref().map(|it| &*it.text),
            "leadIn": lead_in,
            "before": asked.before,
            "text": asked.text,
            "after": asked.after,
        }))
    });
    let mut standing = column.answers.latest();
    standing.retain(|it| it.model.is_none() && it.verdict != Verdict::Withdrawn);
    let foreseen: Vec<_> =
        standing.drain(standing.len().saturating_sub(LATEST)..).map(was_foreseen).collect();
    let changes = column.changes.last_chunk::<LATEST>().map(|it| it.iter().sum::<usize>());
    let answers = column.pupil.as_ref().map_or(0, |pupil| pupil.answers());
    Ok(
        json!({ "sentence": sentence, "answers": answers, "foreseen": foreseen, "changes": changes, "cells": column.ready() }),
    )
}

fn was_foreseen(judgment: &Judgment) -> bool {
    (judgment.confidence >= 0.5) == (judgment.verdict == Verdict::Yes)
}
