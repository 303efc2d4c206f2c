//! `teach --teacher`, against a stand-in on loopback.

use aspectnews_test_support::ChatReply::{Hangs, Raw, Says};
use aspectnews_test_support::{ChatReply, ChatServer};
use serde_json::Value;

use crate::leases::{self, QUESTION, TINY, is_answer};
use crate::scratch::{Finished, Scratch, assert_has};

const KEY: &str = "dummy-key-123";

fn teach(server: &ChatServer, answers: usize) -> (Scratch, Finished) {
    let scratch = Scratch::new().env("ASPECTNEWS_TEACHER_KEY", KEY);
    // A teacher on this machine is reached directly, whatever proxy is set.
    let proxy = ChatServer::start(|_, _| Raw("502 Bad Gateway\r\nRetry-After: 0", ""));
    let scratch =
        scratch.env("NO_PROXY", "").env("no_proxy", "").env("HTTP_PROXY", &proxy.endpoint());
    leases::write(&scratch, "leases.jsonl", 0..12);
    let teacher =
        format!("--teacher {} --teacher-model judge-1 --teacher-timeout 1", server.endpoint());
    let finished = scratch.run(&format!(
        r#"teach leases.jsonl -q "{QUESTION}" {TINY} -o pets --answers {answers} {teacher}"#
    ));
    assert!(!finished.stderr.contains(KEY) && finished.stdout.is_empty());
    (scratch, finished)
}

fn truly(body: &str) -> ChatReply {
    let request: Value = serde_json::from_str(body).unwrap();
    let data: Value =
        serde_json::from_str(request["messages"][1]["content"].as_str().unwrap()).unwrap();
    assert_eq!((&request["model"], &data["question"]), (&"judge-1".into(), &QUESTION.into()));
    Says(if is_answer(data["sentence"].as_str().unwrap()) { "Yes." } else { "no" })
}

#[test]
fn passing_failures_are_retried_and_unclear_replies_skipped() {
    let server = ChatServer::start(|number, body| match number {
        0 => Raw("400 Bad Request", r#"{"error":{"message":"temperature is not supported"}}"#),
        2 => Raw("429 Too Many Requests\r\nRetry-After: 1", ""),
        4 => Raw("503 Service Unavailable", "<html>"),
        6 => Raw("200 OK", "<html>"),
        8 => Hangs,
        10 => Says("It depends."),
        _ => truly(body),
    });
    let (scratch, finished) = teach(&server, 8);
    assert_has(
        &finished.ok().stderr,
        &["again in 1.0 s: 429", "503", "not a chat completion", "unclear, skipped"],
    );
    assert_eq!(
        scratch.lines("SELECT source, model, count(*) FROM answers GROUP BY 1, 2"),
        ["model-labelled,judge-1,8"]
    );
    let requests = server.requests();
    assert_has(&requests[1].0, &["POST /v1/chat/completions ", &format!("Bearer {KEY}")]);
    assert!(requests[0].1.contains("temperature") && !requests[1].1.contains("temperature"));
}

#[test]
fn a_lasting_failure_is_named_and_the_answers_so_far_are_kept() {
    type Failure = fn() -> ChatReply;
    let failures: [(Failure, &str); 5] = [
        (
            || Raw("401 Unauthorized", r#"{"error":{"message":"dummy-key-123 is wrong"}}"#),
            "set ASPECTNEWS_TEACHER_KEY",
        ),
        (|| Raw("429 Too Many Requests\r\nRetry-After: 86400", ""), "a pause of 86400 s"),
        (|| Raw("500 Internal Server Error\r\nRetry-After: 0", ""), "failed 5 times"),
        (|| Raw("307 Temporary Redirect\r\nLocation: /elsewhere", ""), "refused: 307"),
        (|| Says("Bananas"), "neither yes nor no"),
    ];
    for (failure, words) in failures {
        let server =
            ChatServer::start(move |number, body| if number < 3 { truly(body) } else { failure() });
        let (scratch, finished) = teach(&server, 8);
        finished.fails(1, &[words, "the answers so far are kept"]);
        assert_eq!(scratch.number("SELECT count(*) FROM answers"), 3.0);
        assert_has(&scratch.read("pets/ask.json"), &[r#""answers": 3"#]);
    }
}
