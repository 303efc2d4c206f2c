//! Text from outside never drives the terminal.

use crate::scratch::{Finished, Scratch, assert_has};

/// It would set the window's title, in its 7-bit and its 8-bit form.
const ESCAPES: &str = "\u{1b}]0;owned\u{7}\u{9d}0;owned\u{9c}";

#[track_caller]
fn assert_harmless(shown: &str) {
    assert_has(shown, &["owned"]);
    assert!(!shown.contains(['\u{7}', '\u{9d}']) && !shown.contains("\u{1b}]"), "{shown:?}");
}

#[test]
fn a_files_name_is_harmless_in_errors() {
    let scratch = Scratch::new();
    scratch.write(&format!("folder/{ESCAPES}.pdf"), "%PDF-1.7");
    scratch.write("folder/good.txt", "It rained.");
    for line in [
        "summarize folder --model lead".to_owned(),
        format!("summarize {ESCAPES}.txt --model lead"),
        format!("summarize --{ESCAPES}.txt"),
        format!("score {ESCAPES}.csv --metric rouge"),
    ] {
        assert_harmless(&scratch.run(&line).stderr);
    }
    assert_harmless(
        &scratch.run_with_input("sql", "SELECT count(*) FROM 'folder/' WHERE text > '';").stderr,
    );
}

#[test]
fn cells_are_harmless_on_a_terminal_and_unchanged_in_a_pipe() {
    let scratch = Scratch::new();
    scratch.write("a.csv", format!("id,text\na{ESCAPES},It rained.\n"));
    for line in [
        "summarize a.csv --model lead --format csv",
        "summarize a.csv --model lead --format jsonl",
        "sql --format csv < query.sql",
    ] {
        scratch.write("query.sql", "SELECT id FROM 'a.csv';");
        let shown = |script: String| {
            Finished::of(scratch.command_in_shell(&script, "").spawn().unwrap()).ok().stdout
        };
        assert_has(&shown(format!("\"$1\" {line}")), &["\u{9d}0;owned"]);
        // `script` gives the command a terminal.
        assert_harmless(&shown(format!("script -qec \"'$1' {line}\" /dev/null")));
    }
}
