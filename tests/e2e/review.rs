//! `review`, through the requests that its page makes.

use std::io::{BufRead, BufReader};
use std::process::Child;
use std::time::Duration;

use aspectnews_test_support::{ChatReply, ChatServer};
use reqwest::blocking::{Client, Response};
use serde_json::{Value, json};

use crate::leases::{self, QUESTION, TINY, is_answer, lines};
use crate::scratch::{Scratch, assert_has};

struct Review {
    child: Child,
    link: String,
    client: Client,
}

impl Review {
    fn start(scratch: &Scratch) -> Self {
        let mut child = scratch.spawn(&format!("review in {TINY} --port 0"));
        let link = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { child, link, client: Client::builder().no_proxy().build().unwrap() }
    }

    fn post(&self, path: &str, body: Value) -> Response {
        let request = self.client.post(format!("{}/{path}", self.link));
        request.header("content-type", "application/json").body(body.to_string()).send().unwrap()
    }

    #[track_caller]
    fn json(&self, path: &str, body: Value) -> Value {
        let text = self.post(path, body).text().unwrap();
        serde_json::from_str(&text).expect(&text)
    }

    #[track_caller]
    fn change(&self, change: Value) {
        self.json("change", json!({ "id": rand::random::<u64>().to_string(), "change": change }));
    }

    /// Waits for every cell.
    fn grid(&self) -> Value {
        loop {
            match self.json("grid", view()) {
                grid if grid["isReady"] == true => return grid,
                _ => std::thread::sleep(Duration::from_millis(20)),
            }
        }
    }

    fn cells(&self) -> Vec<Value> {
        self.grid()["rows"].as_array().unwrap().iter().map(|row| row["cells"][0].clone()).collect()
    }

    fn cell(&self, row: usize) -> Value {
        let grid = self.grid();
        json!({ "question": grid["columns"][0]["question"], "document": row, "digest": grid["rows"][row]["digest"] })
    }
}

impl Drop for Review {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn view() -> Value {
    json!({ "is_rising": false, "show": "all", "search": "", "min_confidence": 0.35, "page": 0 })
}

fn started() -> (Scratch, Review) {
    let scratch = Scratch::new();
    leases::write(&scratch, "in/leases.jsonl", 0..12);
    let review = Review::start(&scratch);
    review.change(json!({ "action": "add", "question": QUESTION }));
    (scratch, review)
}

fn positions(cell: &Value) -> Vec<Value> {
    cell["lines"].as_array().unwrap().iter().map(|line| line["position"].clone()).collect()
}

fn answer_in(lease: usize) -> usize {
    leases::sentences(lease).iter().position(|it| is_answer(it)).unwrap()
}

#[test]
fn decisions_teach_the_other_cells_and_the_saved_model_agrees() {
    let (scratch, review) = started();
    for lease in 0..6 {
        let shown = positions(&review.cells()[lease]);
        review.change(match lease % 2 {
            0 => json!({ "action": "accept", "cell": review.cell(lease), "positions": [answer_in(lease)], "instead_of": shown }),
            _ => json!({ "action": "silent", "cell": review.cell(lease) }),
        });
    }
    assert_has(review.json("model", json!({})).as_str().unwrap(), &["review-model"]);
    let asked = lines(&scratch.ok("ask in --model review-model --format jsonl").stdout);
    for (lease, cell) in review.cells().iter().enumerate().skip(6) {
        assert_eq!(
            cell["lines"][0]["text"].as_str().map(is_answer),
            (lease % 2 == 0).then_some(true)
        );
        assert!(
            (cell["confidence"].as_f64().unwrap() - asked[lease]["confidence"].as_f64().unwrap())
                .abs()
                < 1e-5
        );
    }
    scratch.write("grid.xlsx", review.post("grid.xlsx", view()).bytes().unwrap());
    let rows = scratch.rows("SELECT * FROM 'grid.xlsx' LIMIT 12");
    for (row, cell) in rows.iter().zip(review.cells()) {
        assert_eq!(
            row[QUESTION.to_lowercase()].as_str().unwrap_or(""),
            cell["lines"][0]["text"].as_str().unwrap_or("")
        );
    }
}

#[test]
fn everything_can_be_undone_and_a_repeated_request_counts_once() {
    let (scratch, review) = started();
    let untouched = review.cells();
    let accept = json!({ "action": "accept", "cell": review.cell(0), "positions": [1] });
    review.change(accept.clone());
    review.change(accept);
    assert_eq!(scratch.number("SELECT count(*) FROM answers"), 1.0);
    let accepted = review.cells();
    review.change(json!({ "action": "silent", "cell": review.cell(0) }));
    let undo = json!({ "id": "lost-reply", "change": { "action": "undo" } });
    review.json("change", undo.clone());
    review.json("change", undo);
    assert_eq!(review.cells(), accepted);

    review.change(json!({ "action": "reword", "question": QUESTION, "wording": "Any animals?" }));
    assert_eq!(review.cells()[0], accepted[0]);
    review.change(json!({ "action": "remove", "question": "any  ANIMALS?" }));
    assert_eq!(review.grid()["columns"], json!([]));
    for _ in 0..3 {
        review.change(json!({ "action": "undo" }));
        review.grid();
    }
    assert_eq!(review.cells(), untouched);
}

#[test]
fn the_same_command_brings_all_back_after_a_kill_and_new_files() {
    let (scratch, review) = started();
    review
        .change(json!({ "action": "accept", "cell": review.cell(0), "positions": [answer_in(0)] }));
    let (old_cell, before, link) = (review.cell(0), review.cells(), review.link.clone());
    drop(review);
    leases::write(&scratch, "in/added.jsonl", 30..32);
    scratch.write("in/empty.txt", "");
    let review = Review::start(&scratch);
    assert_eq!(review.link.rsplit('/').next(), link.rsplit('/').next());
    assert_eq!((review.cells().len(), &review.cells()[2]), (14, &before[0]));
    assert_has(review.grid()["problems"][0].as_str().unwrap(), &["empty.txt"]);
    // A page from before the restart has other row numbers.
    let stale = review
        .post("change", json!({ "id": "a", "change": { "action": "silent", "cell": old_cell } }));
    assert_has(&stale.text().unwrap(), &["documents have changed"]);
}

#[test]
fn a_person_overrules_a_language_model() {
    let (scratch, review) = started();
    drop(review);
    let server = ChatServer::start(|_, _| ChatReply::Says("yes"));
    scratch.ok(&format!(
        r#"teach in -q "{QUESTION}" {TINY} -o pets --answers 1 --teacher {}"#,
        server.endpoint()
    ));
    let judged = &scratch.rows("SELECT document_id, position FROM answers")[0];
    let lease: usize = judged["document_id"].as_str().unwrap()["lease-".len()..].parse().unwrap();
    let review = Review::start(&scratch);
    let cell = &review.cells()[lease];
    assert!(positions(cell).contains(&judged["position"]) && cell["isConfirmed"] == false);
    review.change(json!({ "action": "reject", "cell": review.cell(lease), "positions": [judged["position"]] }));
    assert!(!positions(&review.cells()[lease]).contains(&judged["position"]));
}

#[test]
fn saving_keeps_other_questions_and_answers_that_came_meanwhile() {
    let (scratch, review) = started();
    review.grid();
    for question in [QUESTION, "Rent?"] {
        scratch
            .run_with_input(
                &format!(r#"teach in -q "{question}" {TINY} -o review-model"#),
                "n\ny\n",
            )
            .ok();
    }
    assert_has(&review.post("model", json!({})).text().unwrap(), &["added elsewhere"]);
    review.grid();
    assert_has(review.json("model", json!({})).as_str().unwrap(), &["also keeps", "Rent?"]);
    assert_eq!(scratch.read("review-model/ask.json").matches(r#""answers": 2"#).count(), 2);
}

#[test]
fn a_decision_that_is_made_again_follows_a_second_rewording() {
    let (_scratch, review) = started();
    for round in 0..2 {
        review.change(json!({ "action": "accept", "cell": review.cell(0), "positions": [1] }));
        review.change(json!({ "action": "reword", "question": QUESTION, "wording": "Animals?" }));
        assert_eq!(review.cells()[0]["isConfirmed"], true, "round {round}");
        for _ in 0..2 {
            review.change(json!({ "action": "undo" }));
            review.grid();
        }
    }
}

#[test]
fn only_the_link_and_its_own_site_are_served() {
    let (_scratch, review) = started();
    let wrong = format!("{}{}", &review.link[..review.link.len() - 64], "0".repeat(64));
    assert_eq!(review.client.get(wrong).send().unwrap().status(), 404);
    assert_eq!(
        review
            .client
            .get(&review.link)
            .header("origin", "http://other.test")
            .send()
            .unwrap()
            .status(),
        403
    );
    for change in [
        json!({ "action": "add", "question": " " }),
        json!({ "action": "add", "question": QUESTION }),
        json!({ "action": "accept", "cell": review.cell(0), "positions": [99] }),
    ] {
        assert_eq!(review.post("change", json!({ "id": "a", "change": change })).status(), 422);
    }
}
