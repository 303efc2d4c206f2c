//! `teach`, driven as a program would drive it.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use serde_json::Value;

use crate::leases::{self, QUESTION, TINY, is_answer, lines};
use crate::scratch::{Finished, Scratch, assert_has, copy, repository};

fn line(more: &str) -> String {
    format!(r#"teach leases.jsonl -q "{QUESTION}" {TINY} --format jsonl {more}"#)
}

/// Answers `count` sentences truly. It returns those, and the process once it has asked for one more.
fn answer(scratch: &Scratch, more: &str, count: usize) -> (Vec<Value>, Child) {
    let mut child = scratch.command(&line(more)).stdin(Stdio::piped()).spawn().unwrap();
    let mut asked = BufReader::new(child.stdout.as_mut().unwrap()).lines();
    let mut judged = Vec::new();
    for _ in 0..count {
        let sentence: Value = serde_json::from_str(&asked.next().unwrap().unwrap()).unwrap();
        let reply = if is_answer(sentence["text"].as_str().unwrap()) { "y" } else { "N\r" };
        writeln!(child.stdin.as_ref().unwrap(), "{reply}").unwrap();
        judged.push(sentence);
    }
    asked.next();
    (judged, child)
}

fn with_leases() -> Scratch {
    let scratch = Scratch::new();
    leases::write(&scratch, "leases.jsonl", 0..20);
    scratch
}

/// How many of the leases 20 to 39 get the right cell.
fn cells_right(scratch: &Scratch, options: &str) -> usize {
    leases::write(scratch, "others.jsonl", 20..40);
    let cells =
        lines(&scratch.ok(&format!("ask others.jsonl -n 1 --format jsonl {options}")).stdout);
    assert!(cells.iter().all(|cell| cell["aspect"] == QUESTION));
    let is_right = |(at, cell): &(usize, &Value)| match cell["summary"].as_str().unwrap() {
        "" => at % 2 == 1,
        sentence => is_answer(sentence),
    };
    cells.iter().enumerate().filter(is_right).count()
}

#[test]
fn a_few_answers_find_what_the_wording_misses_and_leave_the_rest_blank() {
    let scratch = with_leases();
    let (judged, child) = answer(&scratch, "--answers 25 --output pets", 25);
    assert_has(
        &Finished::of(child).ok().stderr,
        &["25 answers", "prefers the yes", "--model pets"],
    );
    for sentence in &judged {
        let number = sentence["id"].as_str().unwrap()["lease-".len()..].parse().unwrap();
        assert_eq!(
            sentence["text"],
            leases::sentences(number)[sentence["position"].as_u64().unwrap() as usize]
        );
    }
    assert!(cells_right(&scratch, &format!(r#"-q "{QUESTION}" {TINY}"#)) <= 10);
    assert_eq!(cells_right(&scratch, "--model pets"), 20);
    assert_eq!(
        scratch.lines("SELECT count(*), max(number), min(source) FROM answers"),
        ["25,25,person"]
    );
    let in_sql = format!(
        "SELECT ask('The tenant may keep one dog.', '{QUESTION}', 'pets')['confidence'] > 0.5"
    );
    assert_eq!(scratch.lines(&in_sql), ["true"]);
}

#[test]
fn a_kill_loses_no_answer_and_changes_no_weight() {
    let scratch = with_leases();
    let (whole, child) = answer(&scratch, "--answers 8 --output whole --store other", 8);
    Finished::of(child).ok();
    let (first, mut child) = answer(&scratch, "--output parts", 5);
    child.kill().unwrap();
    child.wait().unwrap();
    let (rest, child) = answer(&scratch, "--answers 3 --output parts", 3);
    assert_has(&Finished::of(child).ok().stderr, &["going on from 5 answers"]);
    assert_eq!([first, rest].concat(), whole);
    assert_eq!(scratch.read("parts/ask.json"), scratch.read("whole/ask.json"));
    scratch
        .run(&line("--output whole --store empty"))
        .fails(2, &["8 answers, which this store lacks"]);
}

#[test]
fn answers_that_are_all_alike_skipped_or_taken_back_give_a_model_and_a_word() {
    for (replies, words) in [
        ("n\nn\nn\n", "With no yes"),
        ("y\ny\nq\ny\n", "2 answers: 2 yes, 0 no"),
        ("s\nperhaps\n", "It is untaught"),
        ("y\nu\nn\nd\n", "2 answers: 0 yes, 2 no"),
    ] {
        let scratch = with_leases();
        assert_has(&scratch.run_with_input(&line("--output pets"), replies).ok().stderr, &[words]);
        assert_eq!(
            lines(&scratch.ok("ask leases.jsonl --model pets --format jsonl").stdout).len(),
            20
        );
    }
}

#[test]
fn answers_follow_their_sentences_when_documents_change_or_go() {
    let scratch = with_leases();
    Finished::of(answer(&scratch, "--answers 25 --output pets", 25).1).ok();
    let edited = scratch
        .read("leases.jsonl")
        .replace(r#""sentences":["#, r#""sentences":["This lease was amended in May.","#);
    scratch.write("leases.jsonl", edited);
    assert_has(
        &scratch.ok(&line("--answers 0 --output pets")).stderr,
        &["25 of them are on documents that have changed"],
    );
    assert_eq!(cells_right(&scratch, "--model pets"), 20);
    leases::write(&scratch, "leases.jsonl", 50..70);
    assert_has(
        &scratch.ok(&line("--answers 0 --output pets")).stderr,
        &["these documents lack", "25 answers"],
    );
    assert_eq!(cells_right(&scratch, "--model pets"), 20);
}

#[test]
fn teaching_spares_what_is_not_its_own() {
    let scratch = with_leases();
    scratch.write("mine/notes.txt", "Mine.");
    scratch.run(&line("--output mine")).fails(2, &["mine exists"]);
    scratch.run("teach leases.jsonl --output pets").fails(2, &["no question"]);
    scratch.run("teach -q who --output pets").fails(2, &["standard input is for the answers"]);
    scratch.run_with_input(&line("--output pets"), "y\nn\n").ok();
    scratch.run_with_input("teach leases.jsonl -q Rent? --output pets", "y\n").ok();
    assert_has(
        &scratch.ok("ask leases.jsonl --model pets --format csv").stdout,
        &[QUESTION, "Rent?"],
    );
    scratch.write("tiny-bert/config.json", scratch.read("tiny-bert/config.json") + " ");
    scratch
        .run("ask leases.jsonl --model pets")
        .fails(1, &["not the encoder that the model was taught with"]);
}

#[test]
fn a_model_and_answers_of_format_1_still_open() {
    let scratch = with_leases();
    copy(&repository("tests/fixtures/taught-v1"), &scratch.path(""));
    assert_eq!(cells_right(&scratch, "--model model"), 20);
    assert_has(
        &scratch.ok(&line("--answers 0 --output again")).stderr,
        &["going on from 25 answers"],
    );
    assert_eq!(cells_right(&scratch, "--model again"), 20);
}
