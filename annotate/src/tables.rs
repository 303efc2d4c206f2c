//! A store's studies as SQL tables. Rows are made from the studies' events when they are asked for.

use std::sync::{Arc, OnceLock};

use aspectnews_pipeline::{self as pipeline, Row, Rows, Sql, Store, TableInfo, TableListing};
use aspectnews_schemas::{
    StudyDocument, StudyInfo, StudyItem, StudyJudgment, StudyKeptSpan, StudyPhase, StudyRating,
    StudySpan, StudySummary, StudyUnit, TaughtAnswer,
};
use chrono::SecondsFormat;

use crate::analysis::{Accuracy, Firsts, agreement, thresholds, workflows};
use crate::journal::{self, Journal};
use crate::labels::{LabelSource, annotations};
use crate::state::State;
use crate::{Result, answers, roster};

type Make = Box<dyn Fn(&[Journal]) -> pipeline::Result<Rows> + Send + Sync>;

fn table<R: Row>(rows: fn(&State) -> Vec<R>) -> (TableInfo, Make) {
    let make = move |studies: &[Journal]| {
        Rows::of(&studies.iter().flat_map(|study| rows(study.state())).collect::<Vec<_>>())
    };
    (R::info(), Box::new(make))
}

fn all() -> Vec<(TableInfo, Make)> {
    vec![
        table(info),
        table(documents),
        table(units),
        table(items),
        table(phases),
        table(ratings),
        table(spans),
        table(kept_spans),
        table(summaries),
        table(judgments),
        table(workflows::results),
        table(workflows::tests),
        table(agreement::statistics),
        table(thresholds::thresholds),
        table(roster::people),
    ]
}

fn studies(store: &Store) -> Result<Vec<Journal>> {
    journal::names(store)?.iter().map(|name| Journal::open(store, name)).collect()
}

/// Adds `answers`, `studies` and the `study_…` tables to a session. It sees the studies as they were when
/// one of those was first queried.
pub fn register_tables(sql: &Sql, store: &Store) -> Result<()> {
    let read = Arc::new(OnceLock::new());
    for (info, make) in all() {
        let (read, store) = (Arc::clone(&read), store.clone());
        sql.add_table(&info, move || {
            match read.get_or_init(|| studies(&store).map_err(|error| error.to_string())) {
                Ok(studies) => make(studies),
                Err(message) => Err(pipeline::Error::Sql { message: message.clone() }),
            }
        })?;
    }
    let store = store.clone();
    Ok(sql.add_table(&TaughtAnswer::info(), move || {
        let rows = answers::rows(&store);
        Rows::of(&rows.map_err(|error| pipeline::Error::Sql { message: error.to_string() })?)
    })?)
}

/// Those tables, where the store has anything for them. They have no Parquet files; their folders
/// are the studies'.
pub fn list_tables(store: &Store) -> Result<Vec<TableListing>> {
    let studies = studies(store)?;
    let folders: Vec<_> = studies.iter().map(Journal::location).collect();
    let listing = |(info, make): (_, Make)| {
        let rows = make(&studies)?.count();
        Ok(TableListing { info, rows, steps: vec![], folders: folders.clone(), files: vec![] })
    };
    let listings = all().into_iter().filter(|_| !studies.is_empty()).map(listing);
    let (rows, folders) = (answers::rows(store)?.len() as u64, vec![answers::location(store)]);
    let taught =
        TableListing { info: TaughtAnswer::info(), rows, steps: vec![], folders, files: vec![] };
    listings.chain((rows > 0).then_some(Ok(taught))).collect()
}

fn info(State { settings, .. }: &State) -> Vec<StudyInfo> {
    vec![StudyInfo {
        study: settings.name.clone(),
        title: settings.title.clone(),
        note: settings.note.clone(),
        domain: settings.domain.clone(),
        aspect: settings.aspect.clone(),
        prompt: settings.prompt.clone(),
        keywords: settings.keywords.clone(),
        workflows: settings.workflows.iter().map(|it| it.name().to_owned()).collect(),
        annotators: settings.annotators as u32,
        pinners: settings.pinners as u32,
        threshold: settings.threshold,
        judges: settings.judges as u32,
    }]
}

fn documents(state: &State) -> Vec<StudyDocument> {
    let rows = state.documents.iter().map(|document| StudyDocument {
        study: state.settings.name.clone(),
        document_id: document.id.clone(),
        text: document.layout().text(),
        sentences: document.texts(),
        intent: document.intent.clone(),
    });
    rows.collect()
}

fn units(state: &State) -> Vec<StudyUnit> {
    let rows = state.documents.iter().filter(|it| !it.units.is_empty()).flat_map(|document| {
        let layout = document.layout();
        (0..).zip(&document.units).map(move |(position, unit)| StudyUnit {
            study: state.settings.name.clone(),
            document_id: document.id.clone(),
            position,
            unit: unit.text.clone(),
            quote: unit.quote.map(|span| layout.slice(span)),
        })
    });
    rows.collect()
}

fn items(state: &State) -> Vec<StudyItem> {
    let firsts = Firsts::of(state);
    let rows = state.items.iter().map(|item| StudyItem {
        study: state.settings.name.clone(),
        item: item.number,
        task: item.slot.task.name().to_owned(),
        document_id: item.slot.document.clone(),
        annotator: item.person.clone(),
        status: item.status.name(),
        assigned_at: item.at.to_rfc3339_opts(SecondsFormat::Millis, true),
        seconds: item.seconds,
        is_first: firsts.has(item),
        answer: serde_json::to_string(item.answer()).ok().filter(|json| json != "{}"),
    });
    rows.collect()
}

fn phases(state: &State) -> Vec<StudyPhase> {
    let rows = state.answered().flat_map(|item| {
        item.submission.phases.iter().map(|(phase, seconds)| StudyPhase {
            study: state.settings.name.clone(),
            item: item.number,
            task: item.slot.task.name().to_owned(),
            phase: phase.clone(),
            seconds: *seconds,
        })
    });
    rows.collect()
}

fn ratings(state: &State) -> Vec<StudyRating> {
    let sources = [LabelSource::Ratings, LabelSource::Highlights, LabelSource::Pins];
    let all =
        state.documents.iter().flat_map(|it| sources.map(|source| annotations(state, it, source)));
    let rows = all.flatten().flat_map(|annotation| {
        let (item, kept) = (annotation.item, annotation.kept);
        (0..).zip(annotation.ratings).map(move |(position, rating)| StudyRating {
            study: state.settings.name.clone(),
            item: item.number,
            task: item.slot.task.name().to_owned(),
            document_id: item.slot.document.clone(),
            annotator: item.person.clone(),
            position,
            rating: rating.into(),
            kept,
        })
    });
    rows.collect()
}

fn spans(state: &State) -> Vec<StudySpan> {
    let rows = state.answered().filter(|item| item.answer().spans.is_some()).flat_map(|item| {
        let (layout, answer) = (state.document(&item.slot.document).layout(), item.answer());
        answer.spans().iter().enumerate().map(move |(at, span)| StudySpan {
            study: state.settings.name.clone(),
            item: item.number,
            task: item.slot.task.name().to_owned(),
            document_id: item.slot.document.clone(),
            annotator: item.person.clone(),
            span_start: span.start.into(),
            span_end: span.end.into(),
            text: layout.slice(*span),
            justification: answer.justifications.as_ref().map(|all| all[at].clone()),
        })
    });
    rows.collect()
}

fn kept_spans(state: &State) -> Vec<StudyKeptSpan> {
    let pinned = state.documents.iter().filter_map(|it| Some((it, state.kept_spans(it)?)));
    let rows = pinned.flat_map(|(document, spans)| {
        let layout = document.layout();
        spans.into_iter().map(move |span| StudyKeptSpan {
            study: state.settings.name.clone(),
            document_id: document.id.clone(),
            span_start: span.start.into(),
            span_end: span.end.into(),
            text: layout.slice(span),
        })
    });
    rows.collect()
}

fn summaries(state: &State) -> Vec<StudySummary> {
    let rows = state.answered().filter_map(|item| {
        let (summary, verdict) = (item.answer().summary.clone()?, state.verdict(item));
        let accuracy = verdict.map(Accuracy::of);
        Some(StudySummary {
            study: state.settings.name.clone(),
            item: item.number,
            workflow: item.slot.task.workflow().name().to_owned(),
            document_id: item.slot.document.clone(),
            annotator: item.person.clone(),
            summary,
            intent: verdict.map(|marks| marks.intent),
            unit_precision: accuracy.as_ref().map(|it| it.precision),
            unit_recall: accuracy.as_ref().map(|it| it.recall),
            unit_f1: accuracy.as_ref().map(|it| it.f1),
            fluent: verdict.map(|marks| marks.fluent),
        })
    });
    rows.collect()
}

fn judgments(state: &State) -> Vec<StudyJudgment> {
    let rows = state.answered().filter_map(|item| {
        let marks = item.answer().marks.as_ref()?;
        Some(StudyJudgment {
            study: state.settings.name.clone(),
            item: item.number,
            task: item.slot.task.name().to_owned(),
            summary_item: item.slot.summary?,
            annotator: item.person.clone(),
            intent: marks.intent,
            present: (0..).zip(&marks.units).filter(|(_, is)| **is).map(|(at, _)| at).collect(),
            extra: marks.extra,
            fluent: marks.fluent,
        })
    });
    rows.collect()
}
