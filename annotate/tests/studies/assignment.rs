//! Who gets which item.

use std::collections::HashSet;
use std::time::Duration;

use proptest::prelude::*;
use serde_json::json;

use crate::lab::{Lab, Site, any_answer, assert_has, seeded, send};

const RATE_ONCE: &str = "workflow = 'rate'\nannotators = 1\n";

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn in_any_order_of_work_each_slot_is_filled_and_nobody_meets_a_document_twice(
        turns in prop::collection::vec((1..=8usize, prop::bool::weighted(0.1)), 0..30),
    ) {
        let lab = Lab::new(3);
        let site = lab.serve(
            "workflow = 'rate, baseline, highlight, pin-refine'\nannotators = 1\npinners = 2\npeople = 14",
        );
        for (person, skips) in turns {
            let (link, item) = (site.annotator(person), site.annotator(person).next());
            if !item.is_null() && skips {
                link.skip(&item);
            } else if !item.is_null() {
                link.answer(&item, any_answer(&item["view"]));
            }
        }
        for person in (1..=14).chain(1..=14) {
            site.annotator(person).work(any_answer);
        }
        let met = lab.lines("annotator, document_id", "study_items");
        prop_assert_eq!(met.iter().collect::<HashSet<_>>().len(), met.len());
        let filled = "(SELECT task, count(*) AS n FROM study_items WHERE status = 'answered' GROUP BY task) ORDER BY task";
        prop_assert_eq!(lab.lines("task, n", filled), ["baseline 3", "highlight 3", "pin 6", "rate 3", "refine 3"]);
    }
}

#[test]
fn refining_waits_for_every_pin_and_goes_to_someone_who_did_not_pin() {
    let lab = Lab::new(1);
    let site = lab.serve("workflow = 'pin-refine'\npinners = 2\nannotators = 1");
    let [first, second, third] = [1, 2, 3].map(|number| site.annotator(number));
    assert_eq!(first.work(any_answer).len(), 1);
    let last_pin = second.next();
    let waiting = third.post("/next", &json!({}));
    assert_eq!((&waiting["item"], &waiting["more"]), (&json!(null), &json!(true)));
    second.answer(&last_pin, any_answer(&last_pin["view"]));
    assert!(first.next().is_null() && second.next().is_null());
    assert_eq!(first.post("/next", &json!({}))["more"], false);
    assert_eq!(third.next()["view"]["kept"], json!([{"start": 42, "end": 61}]));
}

#[test]
fn an_abandoned_item_goes_to_another_and_its_late_answer_is_saved_but_not_counted() {
    let lab = Lab::new(1);
    let site = lab.serve(RATE_ONCE);
    let abandoned = site.annotator(1).next();
    assert!(site.annotator(2).next().is_null(), "it has 30 minutes");

    lab.define(&format!("{RATE_ONCE}reclaim_minutes = 0.0001")).unwrap();
    std::thread::sleep(Duration::from_millis(10));
    assert_eq!(site.annotator(1).next(), abandoned, "nobody has taken it yet");
    assert_eq!(site.annotator(2).work(any_answer).len(), 1);
    assert_eq!(site.annotator(1).answer(&abandoned, json!({"ratings": [1, 0, 0]})), "late");
    assert_eq!(
        lab.lines("annotator, status, answer", "study_items"),
        [r#"annotator-1 late {"ratings":[1,0,0]}"#, r#"annotator-2 answered {"ratings":[0,0,3]}"#]
    );
    assert_eq!(lab.lines("rating", "study_ratings"), ["0", "0", "3"]);
}

#[test]
fn a_double_submit_counts_once_even_through_two_servers() {
    let lab = Lab::new(2);
    let sites = [lab.serve(RATE_ONCE), Site::of(lab.study(), None)];
    let item = sites[0].annotator(1).next();
    let submit =
        |at: usize| sites[at % 2].annotator(1).answer(&item, json!({"ratings": [at % 4, 0, 1]}));
    let receipts: Vec<_> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..8).map(|at| scope.spawn(move || submit(at))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    assert_eq!(receipts.iter().filter(|receipt| *receipt == "repeat").count(), 7);
    let winner = receipts.iter().position(|receipt| receipt == "saved").unwrap();
    assert_eq!(lab.lines("rating", "study_ratings"), [&(winner % 4).to_string(), "0", "1"]);
    assert_eq!(lab.lines("status", "study_items"), ["answered", "open"]);
}

#[test]
fn an_answer_that_does_not_fit_is_refused_and_the_item_stays_open() {
    let lab = Lab::new(1);
    let site = lab.serve(
        "workflow = 'rate, highlight'\nannotators = 1\n[people]\nrater = 'rate'\nmarker = 'highlight'",
    );
    let long = "x".repeat(5001);
    for (name, answer, words) in [
        ("rater", json!({"ratings": [1, 2]}), "2 ratings for 3 sentences"),
        ("rater", json!({"ratings": [1, 2, 4]}), "not 0 to 3"),
        ("rater", json!({"summary": "A refund."}), "has no ratings"),
        ("marker", json!({"spans": [{"start": 60, "end": 63}], "summary": "x"}), "outside"),
        ("marker", json!({"spans": [{"start": 5, "end": 5}], "summary": "x"}), "empty"),
        ("marker", json!({"spans": [], "summary": " \n"}), "summary is empty"),
        ("marker", json!({"spans": [], "summary": long}), "over 5000"),
    ] {
        let link = site.link(name);
        let (status, text) = send(link.answering(&link.next(), answer));
        assert_eq!(status, 422);
        assert_has(&text, &[words]);
    }
    assert_eq!(lab.lines("status", "study_items"), ["open", "open"]);
}

#[test]
fn the_owner_is_told_when_too_few_people_are_left() {
    let lab = Lab::new(1);
    let site = lab.serve(&format!("{RATE_ONCE}people = 1"));
    let item = site.annotator(1).next();
    assert!(!site.link("owner").get("").1.contains("Too few people"));
    site.annotator(1).skip(&item);
    assert_has(&site.link("owner").get("").1, &["Too few people", "d0", "1 skipped"]);
    let more = lab.serve(&format!("{RATE_ONCE}people = 2"));
    assert!(!site.link("owner").get("").1.contains("Too few people"));
    assert_eq!(more.annotator(2).work(any_answer).len(), 1);
}

#[test]
fn ratings_that_agree_with_no_other_are_marked_as_dropped() {
    let lab = Lab::new(1);
    let site = lab.serve("workflow = 'rate'\nannotators = 4");
    for (person, ratings) in (1..).zip([[3, 0, 1], [0, 2, 0], [0, 0, 0], [1, 0, 0]]) {
        site.annotator(person).work(|_| json!({"ratings": ratings}));
    }
    let kept = lab.lines("kept", "study_ratings WHERE position = 0");
    assert_eq!(kept, ["true", "false", "false", "true"]);
    // Yeses of 2, 1 and 1 among 4: disagreement is 5/18, and by chance 2/9.
    assert_eq!(
        lab.lines("statistic, round(value, 9), cases", "study_statistics"),
        ["kappa_sentences -0.25 3"]
    );
}

#[test]
fn a_late_answer_counts_once_whoever_took_over_has_skipped() {
    for skips_first in [true, false] {
        let lab = Lab::new(1);
        let site = lab.serve(&format!("{RATE_ONCE}reclaim_minutes = 0.0001"));
        let (slow, other) = (site.annotator(1), site.annotator(2));
        let abandoned = slow.next();
        std::thread::sleep(Duration::from_millis(10));
        let taken = other.next();
        if skips_first {
            other.skip(&taken);
        }
        let receipt = slow.answer(&abandoned, json!({"ratings": [1, 0, 0]}));
        assert_eq!(receipt, if skips_first { "saved" } else { "late" });
        other.skip(&taken);
        assert_eq!(lab.lines("status", "study_items"), ["answered", "skipped"]);
    }
}

#[test]
fn nobody_gets_a_task_while_the_other_tasks_of_the_document_cannot_spare_them() {
    for (lines, order) in [
        (
            "workflow = 'pin-refine'\npinners = 2\n[people]\nana = 'pin, refine'\nbo = 'pin'\ncy = 'pin'",
            ["ana", "bo", "cy", "ana"],
        ),
        // Neither baseline nor highlight needs ana, but the two together do.
        (
            "workflow = 'rate, baseline, highlight'\n[people]\n\
             ana = 'rate, baseline, highlight'\nbo = 'baseline, highlight'\ncy = 'rate'",
            ["ana", "bo", "cy", "ana"],
        ),
    ] {
        let lab = Lab::new(1);
        let site = lab.serve(&format!("annotators = 1\n{lines}"));
        let done: usize = order.iter().map(|name| site.link(name).work(any_answer).len()).sum();
        assert_eq!(done, 3, "{lines}");
    }
}

#[test]
fn a_document_that_is_short_of_people_still_gets_what_work_it_can() {
    let lab = Lab::new(1);
    let site = lab.serve("workflow = 'rate, baseline'\nannotators = 1\npeople = 2");
    site.annotator(1).skip(&site.annotator(1).next());
    assert_eq!(site.annotator(2).work(any_answer).len(), 1);
}

#[test]
fn the_owner_is_told_of_a_pause_that_holds_up_a_document_but_not_that_people_are_lacking() {
    let lab = Lab::new(1);
    let site = lab.serve(
        "workflow = 'pin-refine'\nannotators = 1\npinners = 1\npeople = 2\nreclaim_minutes = 0.0001",
    );
    site.annotator(1).next();
    std::thread::sleep(Duration::from_millis(10));
    assert!(site.annotator(2).next().is_null());
    let page = site.link("owner").get("").1;
    assert_has(&page, &["<b>pin</b> in d0 waits for someone who has paused", "paused in pin"]);
    assert!(!page.contains("Too few people"));
}

#[test]
fn a_skip_can_be_undone_until_someone_else_has_the_item() {
    let lab = Lab::new(2);
    let site = lab.serve(RATE_ONCE);
    let (link, resume) = (site.annotator(1), "/items/0/resume");
    let item = link.next();
    link.skip(&item);
    assert_eq!(link.desk()["skipped"], 0);
    for _ in 0..2 {
        assert_eq!(link.post(resume, &json!({}))["item"], item);
    }
    assert_eq!(lab.lines("status", "study_items"), ["open", "withdrawn"]);

    link.skip(&item);
    assert_eq!(site.annotator(2).next()["subject"], item["subject"]);
    assert!(link.desk()["skipped"].is_null());
    assert_eq!(send(link.request(resume, &json!({}))).0, 422);
}

#[test]
fn a_name_in_other_capitals_is_the_same_person() {
    let lab = Lab::new(2);
    let study = "workflow = 'pin-refine'\nannotators = 1\npinners = 1\npeople = ";
    let before = lab.serve(&format!("{study}['éva', 'bo', 'cy']")).link("éva");
    before.answer(&before.next(), any_answer(&json!({})));
    let held = before.next();
    let after = lab.serve(&format!("{study}['Éva', 'bo', 'cy']")).link("Éva");
    assert_eq!((&after.next(), after.work(any_answer).len()), (&held, 1));
    assert_eq!(lab.lines("task, is_first", "study_items"), ["pin true", "pin false"]);
}

#[test]
fn people_move_on_when_their_task_runs_out_unless_a_table_keeps_them_to_it() {
    for (people, tasks) in [
        ("people = ['a', 'b', 'c']", &["baseline", "highlight"][..]),
        ("[people]\na = 'baseline'\nb = 'baseline'\nc = 'highlight'", &["baseline"]),
    ] {
        let lab = Lab::new(3);
        let site =
            lab.serve(&format!("workflow = 'baseline, highlight'\nannotators = 1\n{people}"));
        site.link("a").next();
        // With a on baseline and c on highlight, b takes the rest of baseline.
        site.link("c").next();
        site.link("b").work(any_answer);
        let views = site.link("a").work(any_answer);
        let mut done: Vec<_> = views.iter().map(|view| view["task"].as_str().unwrap()).collect();
        done.dedup();
        assert_eq!(done, tasks);
    }
}
