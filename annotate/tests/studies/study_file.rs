//! Study files, the files that they name, and changing them.

use aspectnews_annotate::Study;

use crate::lab::{Lab, TEXT, any_answer, assert_fails, assert_has};

#[test]
fn a_mistake_is_named_and_nothing_is_stored() {
    let lab = Lab::new(1);
    for (lines, words) in [
        ("", &["s.toml", "missing field `workflow`"][..]),
        ("workflow = 'rank'", &["no workflow \"rank\"", "pin-refine"]),
        ("workflow = 'rate'\nanotators = 2", &["line 5", "unknown field `anotators`"]),
        ("workflow = 'rate'\nannotators = 0", &["line 5", "a whole number from 1"]),
        ("workflow = 'rate'\nname = '../x'", &["cannot name a study"]),
        ("workflow = 'rate'\nsql = 'SELECT 1'", &["either documents"]),
        ("workflow = 'rate'\npeople = ['a', 'A', 'b']", &["the name A is taken"]),
        ("workflow = 'rate'\npeople = ['owner', 'a', 'b']", &["the name owner is taken"]),
        ("workflow = 'rate'\npeople = 99999999999", &["may have 1000 people"]),
        ("workflow = 'pin-refine'\npeople = 7", &["needs 8 different people"]),
        ("workflow = 'pin-refine'\nthreshold = 40", &["such as 0.4"]),
        ("workflow = 'judge'", &["judge needs summaries"]),
        ("workflow = 'baseline, judge'", &["d0 has none", "gold ="]),
        ("workflow = 'baseline, judge'\n[people]\na = 'baseline, judge'", &["cannot both judge"]),
        ("workflow = 'rate'\ngold = 'nowhere.csv'", &["nowhere.csv", "no such file"]),
        ("workflow = 'rate'\ntext_column = 'body'", &["no body column"]),
    ] {
        assert_fails(lab.define(lines), words);
    }
    for (gold, words) in [
        ("id,unit\nd7,A fact\n", &["gold.csv, line 2", "no document d7", "such as: d0"][..]),
        (
            "id,unit,quote\nd0,A fact,a rebate\n",
            &["line 2", "does not have the words \"a rebate\""],
        ),
        ("id,unit\nd0,A fact\n,Another\n", &["line 3", "needs a document's id"]),
        ("id,unit\nd0,A fact\nd0,A fact\n", &["line 3", "the same unit"]),
        ("id,fact\nd0,A fact\n", &["no unit column", "id, fact"]),
    ] {
        lab.write("gold.csv", gold);
        assert_fails(lab.define("workflow = 'rate'\ngold = 'gold.csv'"), words);
    }
    assert!(!lab.path("store").exists());
    assert_fails(Study::open(&lab.store, "s"), &["no study named s", "no studies yet"]);
}

#[test]
fn files_as_people_save_them_give_the_same_study() {
    let lab = Lab::new(1);
    lab.write(
        "gold.csv",
        "\u{feff}Gold units;;\r\n\r\n ID ;Quote;UNIT\r\nd0;A Refund; Money  back \r\n;;\r\n",
    );
    let file = "\u{feff}aspect = 'remedy'\r\nprompt = 'p'\r\ndocuments = ['documents.jsonl']\r\n\
                workflow = 'Pin_Refine, RATE'\r\nthreshold = '50 %'\r\nkeywords = 'refund, repair'\r\ngold = 'gold.csv'";
    assert_eq!(lab.read(file).unwrap().keywords(), ["refund", "repair"]);
    assert_eq!(
        lab.lines("array_to_string(workflows, '+'), threshold", "studies"),
        ["rate+pin-refine 0.5"]
    );
    assert_eq!(lab.lines("unit, '/', quote", "study_units"), ["Money back / a refund"]);
}

#[test]
fn a_quote_is_found_however_its_accents_are_written_and_an_encoding_can_be_named() {
    let lab = Lab::of(&["The caf\u{e9} closed."]);
    lab.write("gold.csv", "id,unit\nd0,cafe\u{301} closed\n");
    lab.define("workflow = 'rate'\ngold = 'gold.csv'").unwrap();
    assert_eq!(lab.lines("quote", "study_units"), ["caf\u{e9} closed"]);

    lab.write("documents.jsonl", b"{\"text\": \"Caf\xe9.\"}");
    assert_fails(lab.define("workflow = 'rate'"), &["line 1", "not UTF-8", "encoding ="]);
    lab.define("workflow = 'rate'\nencoding = 'windows-1252'").unwrap();
    assert_eq!(lab.lines("text", "study_documents"), ["Caf\u{e9}."]);
}

#[test]
fn a_transcript_and_a_list_of_turns_show_alike_under_ids_relative_to_the_study() {
    let lab = Lab::new(0);
    lab.write("talks/a.txt", "Buyer: It broke. Now what?\r\nClerk: A refund.\r\nBuyer: Good.\r\n");
    let turns = [("Buyer", "It broke. Now what?"), ("Clerk", "A refund."), ("Buyer", "Good.")];
    let turns = turns.map(|(speaker, text)| serde_json::json!({"speaker": speaker, "text": text}));
    lab.write("talks/b.jsonl", serde_json::json!({"turns": turns}).to_string());
    lab.read("aspect = 'a'\nprompt = 'p'\nworkflow = 'rate'\ndocuments = 'talks'").unwrap();
    let text = "Buyer: It broke. Now what?\nClerk: A refund.\nBuyer: Good.";
    assert_eq!(
        lab.lines("document_id, text", "study_documents"),
        [format!("talks/a.txt {text}"), format!("talks/b.jsonl:1 {text}")]
    );
}

#[test]
fn documents_past_a_limit_are_refused_unless_they_are_cut() {
    let lab = Lab::of(&[&"It goes on. ".repeat(501)]);
    assert_fails(lab.define("workflow = 'rate'"), &["d0 has over 500 sentences", "max_sentences"]);
    lab.define("workflow = 'rate'\nmax_sentences = 2").unwrap();
    assert_eq!(lab.lines("text", "study_documents"), ["It goes on. It goes on."]);

    let query = |sql: &str| {
        lab.read(format!("aspect = 'a'\nprompt = 'p'\nworkflow = 'rate'\nsql = \"{sql}\""))
    };
    assert_fails(
        query("SELECT value AS id, 'Text.' AS text FROM range(9999999999)"),
        &["10000 documents"],
    );
    assert_fails(query("SELECT 'Text.' AS text"), &["column id or article_id"]);
    assert_fails(query("SELECT 1 AS id, 'Text.' AS text WHERE false"), &["no rows"]);
    assert_fails(
        query("SELECT 1 AS id, 'Text.' AS text FROM range(2);"),
        &["two documents have the id 1"],
    );
}

#[test]
fn a_study_with_answers_can_grow_but_what_was_answered_cannot_change() {
    let lab = Lab::new(1);
    let site = lab.serve("workflow = 'pin-refine'\nannotators = 1\npinners = 1");
    (1..=2).for_each(|person| assert_eq!(site.annotator(person).work(any_answer).len(), 1));
    let same = "workflow = 'pin-refine'\nannotators = 1\npinners = 1\n";
    assert_fails(
        lab.define(&format!("{same}threshold = 0.5")),
        &["threshold cannot change", "another name"],
    );
    let asks = "aspect = 'remedy'\nprompt = 'other'\ndocuments = 'documents.jsonl'\n";
    assert_fails(lab.read(format!("{asks}{same}")), &["prompt cannot change"]);
    lab.documents(&["Another text."]);
    assert_fails(lab.define(same), &["text of the document d0"]);

    lab.documents(&[TEXT, TEXT]);
    lab.define(same).unwrap();
    let held = site.annotator(1).next();
    lab.documents(&[TEXT, "Buyers may return it."]);
    lab.define(same).unwrap();
    assert_eq!(site.annotator(1).answer(&held, any_answer(&held["view"])), "closed");
    assert_eq!(
        lab.lines("document_id, status", "study_items WHERE item > 1"),
        ["d1 withdrawn", "d1 open"]
    );
}

#[test]
fn the_example_says_that_a_model_wrote_it_and_has_two_dialogues_for_each_number_of_units() {
    let lab = Lab::new(0);
    Study::example(&lab.store).unwrap();
    assert!(lab.lines("note", "studies")[0].contains("model-written"));
    let counts = "(SELECT count(quote) AS n FROM study_units GROUP BY document_id) ORDER BY n";
    assert_eq!(lab.lines("n", counts).concat(), "112233445566");
}

#[test]
fn the_gold_file_has_an_encoding_of_its_own() {
    let (lab, study) = (Lab::of(&["The café closed."]), "workflow = 'rate'\ngold = 'gold.csv'\n");
    lab.write("gold.csv", b"id,unit\nd0,caf\xe9 closed\n");
    for lines in ["", "encoding = 'windows-1252'"] {
        assert_fails(
            lab.define(&format!("{study}{lines}")),
            &["gold.csv, line 2", "gold_encoding ="],
        );
    }
    lab.define(&format!("{study}gold_encoding = 'windows-1252'")).unwrap();
    assert_eq!(lab.lines("unit, '/', quote", "study_units"), ["café closed / café closed"]);
}

#[test]
fn a_quote_that_was_cut_off_is_blamed_on_max_sentences() {
    let lab = Lab::new(1);
    lab.write("gold.csv", "id,unit,quote\nd0,Money back,a refund\n");
    let study = lab.define("workflow = 'rate'\ngold = 'gold.csv'\nmax_sentences = 2");
    assert_fails(study, &["\"a refund\"", "max_sentences = 2"]);
}

#[test]
fn the_table_of_thresholds_says_how_many_documents_have_the_quotes_that_it_needs() {
    let (lab, study) = (Lab::new(2), "workflow = 'pin-refine'\npinners = 1\ngold = 'gold.csv'");
    for (quote, used) in [("", "0 of 2"), ("a refund", "1 of 2")] {
        lab.write("gold.csv", format!("id,unit,quote\nd0,Money back,{quote}\nd1,Money back,\n"));
        lab.serve(study).annotator(1).work(any_answer);
        assert_has(&lab.study().analysis().unwrap(), &[used, "a quote for each of its units"]);
    }
}

#[test]
fn a_folder_of_documents_may_hold_the_store_and_the_gold_file() {
    let lab = Lab::new(1);
    lab.write("gold.csv", "id,unit\nd0,a refund\n");
    for _ in 0..2 {
        lab.read(
            "aspect = 'a'\nprompt = 'p'\nworkflow = 'rate'\ndocuments = '.'\ngold = 'gold.csv'",
        )
        .unwrap();
        assert_eq!(lab.lines("document_id", "study_documents"), ["d0"]);
    }
}

#[test]
fn a_refusal_says_when_ids_come_from_line_numbers() {
    let lab = Lab::new(0);
    let row = |text: &str| format!("{{\"text\": \"{text}\"}}\n");
    lab.write("documents.jsonl", row(TEXT));
    lab.serve("workflow = 'rate'").annotator(1).work(any_answer);
    lab.write("documents.jsonl", row("A new first row.") + &row(TEXT));
    assert_fails(
        lab.define("workflow = 'rate'"),
        &["documents.jsonl:1 cannot", "now under the id documents.jsonl:2", "line numbers"],
    );
    lab.documents(&[TEXT]);
    let refusal = lab.define("workflow = 'rate'").err().unwrap().to_string();
    assert!(refusal.contains("now under the id d0") && !refusal.contains("line numbers"));
}
