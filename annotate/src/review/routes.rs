//! The review's addresses. All lie under its one link, whose key is the only credential.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{Html, IntoResponse};
use axum::routing::{MethodRouter, get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::board::{Board, CellName, Change};
use super::grid::View;
use super::{App, passage};
use crate::server::{Refusal, asset};
use crate::{Error, Result, web};

const XLSX: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

#[derive(Deserialize)]
struct Request {
    id: String,
    change: Change,
}

#[derive(Deserialize)]
struct Opening {
    cell: CellName,
    min_confidence: f64,
}

#[derive(Deserialize)]
struct Question {
    question: String,
}

pub(super) fn all(app: Arc<App>) -> Router {
    let change = |app: &App, board: &mut Board, Request { id, change }| {
        board.apply(id, change)?;
        app.has_work.notify_one();
        Ok(json!({}))
    };
    let save = |app: &App, board: &mut Board, _: Value| {
        check_ready(board)?;
        app.has_work.notify_one();
        (app.save)(&board.model()?).map(Value::from).map_err(Error::Answer)
    };
    Router::new()
        .route("/review/{key}", get(page))
        .route("/review/{key}/version", json_route(|_, board, _: Value| Ok(board.version.into())))
        .route("/review/{key}/grid", json_route(|_, board, view: View| view.page(board)))
        .route(
            "/review/{key}/document",
            json_route(|_, board, it: Opening| {
                passage::document(board, &it.cell, it.min_confidence)
            }),
        )
        .route(
            "/review/{key}/next",
            json_route(|_, board, it: Question| passage::next(board, &it.question)),
        )
        .route("/review/{key}/change", json_route(change))
        .route("/review/{key}/model", json_route(save))
        .route("/review/{key}/grid.xlsx", post(workbook))
        .with_state(app)
        .route("/review.css", asset("css", web::REVIEW_STYLE.to_owned()))
        .route("/review.js", asset("javascript", web::review_script()))
}

fn check_ready(board: &Board) -> Result<()> {
    let problem = match board.columns.is_empty() {
        true => "Add a question first.",
        false if !board.is_ready() => "Wait until every cell has its answer.",
        false => return Ok(()),
    };
    Err(Error::Answer(problem.to_owned()))
}

/// Runs `work` alone, and off the thread that serves connections.
async fn with_board<T: Send + 'static>(
    app: Arc<App>,
    key: &str,
    work: impl FnOnce(&App, &mut Board) -> Result<T> + Send + 'static,
) -> Result<T, Refusal> {
    // Hashes compare in constant time.
    if !blake3::Hash::from_hex(key).is_ok_and(|key| key == app.key) {
        return Err(Refusal::unknown());
    }
    let done = tokio::task::spawn_blocking(move || work(&app, &mut app.board()));
    Ok(done.await.map_err(Refusal::failure)??)
}

fn json_route<Body: DeserializeOwned + Send + 'static>(
    work: fn(&App, &mut Board, Body) -> Result<Value>,
) -> MethodRouter<Arc<App>> {
    post(move |State(app), Path(key): Path<String>, Json(body)| async move {
        with_board(app, &key, move |app, board| work(app, board, body)).await.map(Json)
    })
}

async fn page(
    State(app): State<Arc<App>>,
    Path(key): Path<String>,
) -> Result<Html<&'static str>, Refusal> {
    with_board(app, &key, |_, _| Ok(Html(web::REVIEW_PAGE))).await
}

async fn workbook(
    State(app): State<Arc<App>>,
    Path(key): Path<String>,
    Json(view): Json<View>,
) -> Result<impl IntoResponse, Refusal> {
    let bytes = with_board(app, &key, move |app, board| {
        check_ready(board)?;
        view.workbook(board, &app.options)
    });
    Ok(([(CONTENT_TYPE, XLSX), (CONTENT_DISPOSITION, "attachment")], bytes.await?))
}
