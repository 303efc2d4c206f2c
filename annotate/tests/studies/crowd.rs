//! The public link: places, limits, and leaving with a code.

use std::time::Duration;

use proptest::prelude::*;
use serde_json::json;

use crate::lab::{Lab, Link, Site, any_answer, assert_fails, assert_has, seeded, send};

/// Everyone who holds an item has left, as far as the study can tell.
const IMPATIENT: &str = "reclaim_minutes = 0.00001\n";

/// A study of ratings with these keys, and these others in its table `[crowd]`.
fn study(keys: &str, crowd: &str) -> String {
    format!("workflow = 'rate'\n{keys}\n[crowd]\nconsent = 'I agree.'\ncode = 'C0DE'\n{crowd}")
}

fn standings(lab: &Lab) -> Vec<String> {
    lab.lines("participant_id, status, answered", "study_people")
}

#[test]
fn a_participant_gets_a_set_number_of_items_and_only_then_the_code() {
    let lab = Lab::new(5);
    let redirect = "redirect = 'https://site.example/done?cc=C0DE&who={id}'";
    let site = lab.serve(&study("", &format!("places = 3\nitems = 2\n{redirect}")));
    let door = site.look("p1");
    assert_eq!((&door["consent"], &door["path"]), (&json!("I agree."), &json!(null)));
    assert!(standings(&lab).is_empty(), "looking stores nothing");

    let link = site.join("p1").unwrap();
    link.answer(&link.next(), any_answer(&json!({})));
    let halfway = link.desk();
    assert_eq!((&halfway["done"], &halfway["left"]), (&json!(1), &json!(1)));
    assert!(!format!("{door}{halfway}").contains("C0DE"));

    let again = Site::of(lab.study(), None).join("P1").unwrap();
    assert_eq!(again.work(any_answer).len(), 1);
    let ending = json!({"standing": "finished", "code": "C0DE", "redirect": "https://site.example/done?cc=C0DE&who=p1"});
    assert_eq!(link.desk()["participation"], ending);
    assert_eq!(standings(&lab), ["p1 finished 2"]);
}

#[test]
fn an_address_without_a_real_id_or_the_key_lets_nobody_in() {
    let lab = Lab::new(1);
    let site = lab.serve(&study("", "places = 3\nitems = 1\nid_parameter = 'who'"));
    let join = |link: &Link, query: &str| send(link.request(&format!("/join?{query}"), &json!({})));
    let long = format!("who={}", "a".repeat(65));
    for query in ["", "who=", "who={{%PROLIFIC_PID%}}", "PROLIFIC_PID=a", "who=<b>", &long] {
        let (status, words) = join(&site.crowd(), query);
        assert_eq!(status, 400, "{query}");
        assert_has(&words, &["no participant's id in who"]);
    }
    assert_eq!(join(&Link(site.link("owner").0.replace("/owner/", "/c/")), "who=a").0, 404);
    assert_eq!(Link(site.crowd().0.replace("/c/", "/a/")).get("/desk").0, 404);
    assert_eq!(join(&site.crowd(), "who={{%X%}}&STUDY_ID=s&who=a").0, 200);
    assert_eq!(standings(&lab), ["a working 0"]);
}

#[test]
fn people_who_arrive_at_once_through_two_servers_take_only_the_places_that_there_are() {
    let lab = Lab::new(9);
    let sites = [lab.serve(&study("", "places = 3\nitems = 1")), Site::of(lab.study(), None)];
    let join = |at: usize| sites[at % 2].join(&format!("p{at}")).err();
    let barriers: Vec<_> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..8).map(|at| scope.spawn(move || join(at))).collect();
        threads.into_iter().filter_map(|thread| thread.join().unwrap()).collect()
    });
    assert_eq!((barriers, standings(&lab).len()), (vec!["full".to_owned(); 5], 3));
    assert_has(&sites[0].link("owner").get("").1, &["at least 24 more participants"]);
}

#[test]
fn newcomers_are_turned_away_when_too_many_arrive_or_no_work_is_free() {
    for (keys, crowd, barrier) in
        [("", "arrivals_per_minute = 2", "too-many-arrivals"), ("annotators = 2", "", "no-work")]
    {
        let lab = Lab::new(1);
        let site = lab.serve(&study(keys, &format!("places = 9\nitems = 1\n{crowd}")));
        let [first, _, third] = ["a", "b", "c"].map(|id| site.join(id));
        assert_eq!(third, Err(barrier.to_owned()));
        assert_eq!(site.join("a"), first, "coming back is no arrival");
    }
}

#[test]
fn the_place_of_someone_who_left_goes_to_a_newcomer_and_their_answer_is_still_taken() {
    let lab = Lab::new(3);
    let crowd = "places = 1\nitems = 2";
    let site = lab.serve(&study(IMPATIENT, crowd));
    let away = site.join("away").unwrap();
    let item = away.next();
    std::thread::sleep(Duration::from_millis(5));
    assert_eq!(site.join("new").unwrap().work(any_answer).len(), 2);
    assert_eq!(away.desk()["reclaimed"], item);
    assert_eq!(away.answer(&item, any_answer(&item["view"])), "saved");
    assert!(away.next().is_null());
    assert_eq!(standings(&lab), ["away lapsed 1", "new finished 2"]);

    lab.define(&study(IMPATIENT, &crowd.replace("places = 1", "places = 2"))).unwrap();
    assert_eq!(away.work(any_answer).len(), 1);
    assert_eq!(away.desk()["participation"]["code"], "C0DE");
}

#[test]
fn skipping_is_bounded_and_earns_no_code_but_running_out_of_work_does() {
    let lab = Lab::new(4);
    let site = lab.serve(&study("", "places = 3\nitems = 2"));
    let skipper = site.join("skipper").unwrap();
    (0..2).for_each(|_| skipper.skip(&skipper.next()));
    assert_eq!(skipper.desk()["may_skip"], false);
    assert_eq!(send(skipper.request("/items/2/skip", &json!({}))).0, 422);

    let lab = Lab::new(1);
    let site = lab.serve(&study("", "places = 3\nitems = 2"));
    let skipper = site.join("skipper").unwrap();
    skipper.skip(&skipper.next());
    skipper.post("/items/0/resume", &json!({}));
    skipper.skip(&skipper.next());
    assert_eq!(skipper.desk()["may_skip"], false, "a skip that was undone counts too");
    site.join("worker").unwrap().work(any_answer);
    assert_eq!(standings(&lab), ["skipper working 0", "worker finished 1"]);
}

#[test]
fn the_crowd_pins_while_named_people_refine() {
    let lab = Lab::new(2);
    let keys = "workflow = 'pin-refine'\npinners = 2\nannotators = 1\npeople = ['ana']";
    let crowd = "[crowd]\nplaces = 2\nitems = 2\ntasks = 'pin'\nconsent = 'Yes.'\ncode = 'C'";
    let site = lab.serve(&format!("{keys}\n{crowd}"));
    assert!(site.link("ana").next().is_null(), "the only refiner does not pin");
    assert!(!site.link("owner").get("").1.contains("class=\"notice"));
    for id in ["a", "b"] {
        site.join(id).unwrap().work(any_answer);
    }
    site.link("ana").work(any_answer);
    let done = lab
        .lines("annotator, task", "(SELECT DISTINCT annotator, task FROM study_items) ORDER BY 1");
    assert_eq!(done, ["ana refine", "crowd:a pin", "crowd:b pin"]);
}

#[test]
fn a_mistake_in_the_crowds_table_is_named() {
    let lab = Lab::new(1);
    let with = |line: &str| study("", &format!("places = 1\nitems = 1\n{line}"));
    for (file, words) in [
        (study("", "items = 1"), "missing field `places`"),
        (study("", "places = 1001\nitems = 1"), "from 1 to 1000"),
        (with("").replace("code = 'C0DE'", ""), "crowd.code, crowd.redirect or both"),
        (with("").replace("I agree.", " "), "crowd.consent is empty"),
        (with("redirect = 'javascript:alert(1)'"), "crowd.redirect is not"),
        (with("id_parameter = 'id={id}'"), "crowd.id_parameter is not"),
        (with("tasks = 'pin'"), "no task \"pin\""),
        (format!("people = ['Crowd']\n{}", with("")), "the name Crowd is taken"),
    ] {
        assert_fails(lab.define(&file), &[words]);
    }
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn whatever_a_crowd_does_no_document_or_participant_gets_too_many_answers(
        turns in prop::collection::vec((0..6usize, 0..8usize), 20..50),
        is_impatient: bool,
    ) {
        let lab = Lab::new(4);
        let keys = format!("annotators = 2\n{}", if is_impatient { IMPATIENT } else { "" });
        let site = lab.serve(&study(&keys, "places = 4\nitems = 2"));
        for (person, action) in turns {
            let Ok(link) = site.join(&format!("p{person}")) else { continue };
            let desk = link.desk();
            let item = if desk["reclaimed"].is_null() { link.next() } else { desk["reclaimed"].clone() };
            let post = |number, what| send(link.request(&format!("/items/{number}/{what}"), &json!({})));
            match action {
                0 | 1 => site.set_excluded(&format!("crowd:p{person}"), action == 0),
                2 if !item.is_null() => prop_assert!(post(&item["number"], "skip").0 < 500),
                3 if !desk["skipped"].is_null() => prop_assert!(post(&desk["skipped"], "resume").0 < 500),
                _ if !item.is_null() => drop(link.answer(&item, any_answer(&item["view"]))),
                _ => {}
            }
        }
        for (statuses, key, most) in [
            ("'answered', 'open'", "document_id", 2),
            ("'answered', 'late', 'excluded'", "annotator", 2),
            ("'answered', 'late', 'open'", "annotator, document_id", 1),
            ("'open'", "annotator", 1),
        ] {
            let over = format!("SELECT {key} FROM study_items WHERE status IN ({statuses}) GROUP BY {key} HAVING count(*) > {most}");
            prop_assert_eq!(json!(lab.rows(&over)), json!([]), "{}", over);
        }
    }
}
