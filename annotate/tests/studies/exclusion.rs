//! How people compare with each other, and setting someone's work aside.

use serde_json::json;

use crate::lab::{Assignment, Lab, Link, any_answer, assert_has, send, spans};

#[test]
fn agreement_is_the_mean_f1_with_the_others_who_did_the_same_item() {
    let lab = Lab::new(1);
    let site = lab.serve("workflow = 'rate'\npeople = 3");
    for (person, ratings) in (1..).zip([[3, 0, 1], [1, 0, 0], [0, 2, 0]]) {
        site.annotator(person).work(|_| json!({"ratings": ratings}));
    }
    // The first two share one of their 2 and 1 sentences, and the third shares none.
    let agreements = || lab.lines("round(agreement)", "study_people");
    assert_eq!(agreements(), ["33.0", "33.0", "0.0"]);
    site.set_excluded("annotator-3", true);
    assert_eq!(agreements(), ["67.0", "67.0", "0.0"]);
}

#[test]
fn agreement_compares_marked_words_summaries_in_any_script_and_judges_rows() {
    let lab = Lab::new(1);
    lab.write("gold.csv", "id,unit\nd0,A refund\n");
    let people = "[people]\na = 'baseline'\nb = 'baseline'\nc = 'pin'\nd = 'pin'\n\
                  e = 'refine'\nf = 'refine'\ng = 'judge'\nh = 'judge'";
    let keys = "annotators = 2\npinners = 2\njudges = 2\ngold = 'gold.csv'";
    let site = lab.serve(&format!("workflow = 'baseline, pin-refine, judge'\n{keys}\n{people}"));
    let marks =
        |extra| json!({"marks": {"intent": true, "units": [true], "extra": extra, "fluent": true}});
    for (name, answer) in [
        ("a", json!({"summary": "Деньги вернут."})),
        ("b", json!({"summary": "деньги пропали"})),
        ("c", spans(&[(0, 10)])),
        ("d", spans(&[(0, 14)])),
        ("g", marks(0)),
        ("h", marks(12)),
    ] {
        site.link(name).work(|_| answer.clone());
    }
    assert_eq!(
        lab.lines("annotator, agreement", "study_people"),
        ["a 50.0", "b 50.0", "c 80.0", "d 80.0", "e", "f", "g 75.0", "h 75.0"]
    );
}

#[test]
fn excluding_a_participant_frees_their_items_and_place_and_can_be_undone() {
    let lab = Lab::new(2);
    let crowd = "[crowd]\nplaces = 1\nitems = 2\nconsent = 'Yes.'\ncode = 'C'";
    let site = lab.serve(&format!("workflow = 'rate'\nannotators = 1\n{crowd}"));
    let careless = site.join("careless").unwrap();
    careless.work(any_answer);
    assert_eq!(site.join("next"), Err("full".to_owned()));

    site.set_excluded("crowd:careless", true);
    assert!(lab.rows("SELECT * FROM study_ratings").is_empty());
    assert!(careless.next().is_null() && careless.desk()["participation"].is_null());
    let next = site.join("next").unwrap();

    site.set_excluded("crowd:careless", false);
    assert_eq!(next.work(any_answer).len(), 1);
    let counts = lab.lines("participant_id, status, answered, counted", "study_people");
    assert_eq!(counts, ["careless finished 2 1", "next finished 1 1"]);
}

#[test]
fn excluding_a_pinner_withdraws_the_spans_that_are_being_refined() {
    let lab = Lab::new(1);
    let site = lab.serve("workflow = 'pin-refine'\npinners = 1\nannotators = 1");
    site.annotator(1).work(any_answer);
    let refining = site.annotator(2).next();
    site.set_excluded("annotator-1", true);
    assert_eq!(site.annotator(2).answer(&refining, any_answer(&refining["view"])), "closed");
    assert_eq!(site.annotator(3).next()["view"]["task"], "pin");
    assert_eq!(lab.lines("status", "study_items"), ["excluded", "withdrawn", "open"]);
}

#[test]
fn an_excluded_answer_does_not_come_back_under_another_text() {
    let lab = Lab::new(1);
    let site = lab.serve("workflow = 'baseline'");
    site.annotator(1).work(any_answer);
    site.set_excluded("annotator-1", true);
    lab.documents(&["Another text."]);
    lab.define("workflow = 'baseline'").unwrap();
    site.set_excluded("annotator-1", false);
    assert_eq!(lab.lines("status", "study_items"), ["withdrawn"]);
}

#[test]
fn removed_and_imported_people_are_listed_and_only_the_owner_can_exclude_them() {
    let lab = Lab::new(2);
    let site = lab.serve("workflow = 'rate'\nannotators = 2\npeople = ['gone', 'b']");
    site.link("gone").work(any_answer);
    let rows = lab.batch("rate").into_iter();
    let rows: Vec<_> =
        rows.map(|(cell, it)| Assignment::new("W", &cell, any_answer(&it))).collect();
    lab.import(&rows[..1]);
    lab.define("workflow = 'rate'\nannotators = 2\npeople = ['b', 'c']").unwrap();
    let people = || lab.lines("annotator, status, counted", "study_people WHERE answered > 0");
    assert_eq!(people(), ["gone removed 2", "turk:W imported 1"]);
    assert_has(&site.link("owner").get("").1, &[">gone<", ">turk:W<"]);

    let exclude = |link: Link, person| {
        send(link.request("/exclusion", &json!({"person": person, "is_excluded": true}))).0
    };
    assert_eq!(exclude(Link(site.link("b").0.replace("/a/", "/owner/")), "gone"), 404);
    assert_eq!(exclude(site.link("owner"), "nobody"), 404);
    assert_eq!(exclude(site.link("owner"), "turk:W"), 200);
    lab.import(&rows);
    assert_eq!(people(), ["gone removed 2", "turk:W excluded 0"]);
}
