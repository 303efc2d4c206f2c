//! `ask`: answers and blanks, in every format.

use serde_json::json;

use crate::leases::{self, TINY, lines};
use crate::scratch::{Scratch, assert_has};

const LEASE: &str = "# Lease\n\nThe rent is due on the first day of each month.\n\n## Repairs\n\n\
    The tenant pays for all repairs to the flat.\n\nKeys are returned to the agent.";
const RECIPE: &str =
    "Melt the butter in a pan. Stir in the flour. Add the milk slowly, and season it.";

#[test]
fn a_document_that_says_nothing_gets_a_blank() {
    let scratch = Scratch::new().online();
    scratch.write("in/a-recipe.txt", RECIPE);
    scratch.write("in/lease.md", LEASE);
    scratch.write("in/mietvertrag.txt", "Die Miete ist am ersten Tag jedes Monats fällig. Der Mieter zahlt alle Reparaturen in der Wohnung. Die Schlüssel werden dem Makler zurückgegeben.");
    let found = lines(&scratch.ok(r#"ask in -q "Who pays for repairs?" --format jsonl"#).stdout);
    assert_eq!((&found[0]["selected"], &found[0]["summary"]), (&json!([]), &json!("")));
    assert_eq!(found[0]["sentences"].as_array().unwrap().len(), 3);
    assert_eq!(found[1]["summary"], "The tenant pays for all repairs to the flat.");
    let confidence = |at: usize| found[at]["confidence"].as_f64().unwrap();
    assert!(confidence(0) < 0.1 && confidence(1) > 0.7, "{found:?}");

    let top = scratch.ok(r#"ask in -q "Who pays for repairs?" --top 1"#).stdout;
    assert!(top.starts_with("# in/lease.md\n") && !top.contains("recipe"), "{top}");
    let german = scratch.ok(r#"ask in/mietvertrag.txt -q "Wer zahlt die Reparatur?""#);
    assert_has(&german.stdout, &["Der Mieter zahlt"]);
    assert_has(&german.stderr, &["only its wording", "multilingual"]);

    let query = "SELECT ask(text, 'Who pays for repairs?')['answer'] AS answer, \
                 ask(text, 'Who pays for repairs?')['confidence'] > 0.5 AS sure FROM 'in/' ORDER BY id LIMIT 2";
    assert_eq!(
        scratch.lines(query),
        [",false", "The tenant pays for all repairs to the flat.,true"]
    );
}

#[test]
fn a_new_question_encodes_nothing_again_and_the_cache_changes_no_score() {
    let scratch = Scratch::new();
    leases::write(&scratch, "leases.jsonl", 0..6);
    let ask = |more: &str| scratch.ok(&format!("ask leases.jsonl {TINY} --format jsonl {more}"));
    assert_has(&ask("-q rent --store store").stderr, &["6 encoded"]);
    let second = ask("-q roof --store store");
    assert_has(&second.stderr, &["0 encoded, 6 from the cache"]);
    assert_eq!(second.stdout, ask("-q roof").stdout);
    assert_has(&scratch.ok("gc").stdout, &["nothing to remove"]);
    assert_has(&scratch.ok("gc --cache 0").stdout, &["cache/vectors-"]);
    assert_has(&ask("-q roof --store store").stderr, &["6 encoded"]);
}

#[test]
fn questions_come_from_a_file_or_from_each_row() {
    let scratch = Scratch::new();
    scratch.write("rows.csv", "id,text,Query\na,Rent is due. Roofs leak.,roofs\nb,Rent is due. Roofs leak.,rent\nc,Rent is due.,\n");
    let own = scratch
        .run(&format!("ask rows.csv {TINY} --format jsonl"))
        .fails(1, &["c: it has no query"]);
    assert_eq!(
        Vec::from_iter(lines(&own.stdout).iter().map(|it| &it["aspect"])),
        ["roofs", "rent"]
    );
    let summaries =
        lines(&scratch.ok("summarize rows.csv --model bm25 -n 1 --format jsonl").stdout);
    assert_eq!(
        [&summaries[0]["summary"], &summaries[1]["summary"]],
        ["Roofs leak.", "Rent is due."]
    );

    scratch.write("list.txt", "\u{feff}Who pays, and when?\r\n\r\nWhat leaks?\r\n");
    scratch.write(
        "list.csv",
        "Our questions\nNumber;QUESTION\n1;Who pays, and when?\n\n2;What leaks?\n",
    );
    for file in ["list.txt", "list.csv"] {
        let csv =
            scratch.ok(&format!("ask rows.csv {TINY} --questions {file} --format csv")).stdout;
        let header = r#"id,"Who pays, and when?","Who pays, and when? (confidence)",What leaks?,What leaks? (confidence)"#;
        assert_eq!(csv.lines().next(), Some(header));
    }
}

#[test]
fn the_grid_keeps_text_as_text_and_lists_what_failed() {
    let scratch = Scratch::new();
    scratch.write("in/a.txt", "=SUM(A1) is <b>the rent</b>.");
    scratch.write("in/broken.pdf", "%PDF-1.4 and no more");
    for format in ["xlsx", "html", "parquet"] {
        let line = format!("ask in -q rent -q =roof {TINY} --min-confidence 0 -o grid.{format}");
        scratch.run(&line).fails(1, &["broken.pdf"]);
    }
    let cells = scratch.rows("SELECT id, rent FROM 'grid.xlsx' LIMIT 1");
    assert_eq!(cells, [json!({ "id": "in/a.txt", "rent": "=SUM(A1) is <b>the rent</b>." })]);
    assert_eq!(
        scratch.lines("SELECT rent_confidence BETWEEN 0 AND 1 FROM 'grid.parquet'"),
        ["true"]
    );
    let page = scratch.read("grid.html");
    assert_has(&page, &[r##"href="#d1-0""##, r#"id="d1-0""#, "Not read: 1", "broken.pdf"]);
    assert!(page.find("</table>") < page.find("<article") && !page.contains("<b>the rent"));
}

#[test]
fn a_request_that_cannot_be_met_is_refused_before_any_model_loads() {
    let scratch = Scratch::new();
    scratch.write("a.txt", RECIPE);
    scratch.write("none.txt", "\n\n");
    scratch.write("damaged/ask.json", "{");
    scratch.write("newer/ask.json", r#"{"format": 9}"#);
    for (options, code, words) in [
        ("", 2, "there is no question"),
        (r#"-q " ""#, 2, "a question is empty"),
        ("-q Who -q who", 2, "given twice"),
        ("--questions none.txt", 2, "has no questions"),
        ("--questions damaged", 2, "is a folder"),
        ("--questions none.txt -o ./none.txt", 2, "holds the questions"),
        ("-q who --min-confidence 35", 2, "from 0 to 1"),
        ("-q who --top 0", 2, "at least 1"),
        ("-q who --model semantic", 2, "give no confidence"),
        ("-q who --model damaged", 1, "ask.json is damaged"),
        ("-q who --model newer", 1, "needs a newer"),
    ] {
        scratch.run(&format!("ask a.txt {options}")).fails(code, &[words]);
    }
}

#[test]
fn a_limit_of_words_never_drops_the_best_sentence_in_silence() {
    let scratch = Scratch::new();
    scratch
        .write("a.txt", "The court fined him a very large sum of money indeed. He went back home.");
    let short = scratch.ok("summarize a.txt --model keyword -k fined --words 5");
    assert_eq!(short.stdout, "He went back home.\n");
    assert_has(&short.stderr, &["the best sentence is too long"]);
    assert_eq!(scratch.ok("summarize a.txt --model keyword -k home --words 5").stderr, "");
}
