//! Spans, the threshold, and the labels that they come to.

use aspectnews_annotate::LabelSource;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::lab::{Assignment, Lab, assert_fails, seeded, spans};

const PIECES: [&str; 9] = ["tea", "cafe\u{301}", "naïve", "👩‍👩‍👧", "👍🏽", "🇨🇦", "שלום", "𝒳y", "茶"];

fn pinned(texts: &[&str], lines: &str, pins: &[&[(usize, usize)]]) -> Lab {
    let lab = Lab::of(texts);
    lab.write("gold.csv", "id,unit,quote\nd0,Heat,KETTLE may overheat!\nd0,a refund,\n");
    lab.define(&format!("workflow = 'pin-refine'\npinners = {}\n{lines}", pins.len())).unwrap();
    let (item, _) = &lab.batch("pin")[0];
    let row =
        |(at, bounds): (usize, &&[_])| Assignment::new(&format!("W{at}"), item, spans(bounds));
    let imported = lab.import(&pins.iter().enumerate().map(row).collect::<Vec<_>>());
    assert_eq!(imported.statuses["answered"], pins.len(), "{imported:?}");
    lab
}

#[test]
fn spans_grow_to_whole_words_and_overlaps_merge_with_emoji_and_accents() {
    // In characters: the family is 2 to 7, café with its own accent 14 to 19, and the thumb 28 to 30.
    let text = "A 👩‍👩‍👧 loved cafe\u{301} crème. A 👍🏽 from me.";
    let pins: [&[_]; 2] = [&[(18, 19), (4, 5), (15, 22), (16, 17)], &[(20, 30)]];
    let lab = pinned(&[text], "threshold = 1", &pins);
    assert_eq!(
        lab.lines("annotator, span_start, span_end, text", "study_spans"),
        [
            "turk:W0 2 7 👩‍👩‍👧",
            "turk:W0 14 25 cafe\u{301} crème",
            "turk:W1 20 25 crème",
            "turk:W1 27 31 A 👍🏽"
        ]
    );
    assert_eq!(lab.lines("span_start, span_end, text", "study_kept_spans"), ["20 25 crème"]);
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn the_kept_words_are_those_that_enough_people_touched(
        words in prop::collection::vec(prop::sample::select(&PIECES[..]), 1..12),
        pins in prop::collection::vec(prop::collection::vec((0..60usize, 1..9usize), 0..4), 5),
    ) {
        let text = words.join(" ");
        let length = text.chars().count();
        let inside = |&(start, size): &(usize, usize)| (start % length, length.min(start % length + size));
        let pins: Vec<Vec<_>> = pins.iter().map(|own| own.iter().map(inside).collect()).collect();
        let lab = pinned(&[&text], "", &pins.iter().map(Vec::as_slice).collect::<Vec<_>>());

        let (mut expected, mut start) = (Vec::new(), 0);
        for word in words {
            let end = start + word.chars().count();
            let votes = pins.iter().filter(|own| own.iter().any(|pin| pin.0 < end && start < pin.1));
            expected.extend((votes.count() >= 2).then_some(word));
            start = end + 1;
        }
        let sliced = "substr(d.text, span_start + 1, span_end - span_start)";
        let kept = lab.lines(sliced, "study_kept_spans JOIN study_documents d USING (document_id) ORDER BY span_start");
        prop_assert_eq!(kept.join(" "), expected.join(" "));
    }
}

#[test]
fn a_word_exactly_at_the_threshold_is_kept() {
    let pins: Vec<&[_]> = (0..10)
        .map(|at| [&[(0, 10)][..], &[(0, 3)], &[]][usize::from(at >= 6) + usize::from(at >= 7)])
        .collect();
    for (threshold, kept) in [("'70%'", &["The"][..]), ("0.6", &["The kettle"]), ("0.71", &[])] {
        let lab = pinned(&[crate::lab::TEXT], &format!("threshold = {threshold}"), &pins);
        assert_eq!(lab.lines("text", "study_kept_spans"), kept, "{threshold}");
    }
}

#[test]
fn pins_become_ratings_and_are_scored_against_the_quotes_at_each_threshold() {
    // "kettle" has 3 pins, "may overheat" 2, and "Nobody" and "refund" 1 each.
    let pins: [&[_]; 3] = [&[(4, 23), (55, 61)], &[(4, 23)], &[(4, 10), (25, 31)]];
    let lab = pinned(&[crate::lab::TEXT], "gold = 'gold.csv'", &pins);
    let columns =
        "threshold, round(span_precision), unit_recall, round(word_precision), word_recall";
    assert_eq!(
        lab.lines(columns, "study_thresholds WHERE threshold IN (0.3, 0.4, 0.7)"),
        ["0.3 67.0 100.0 80.0 80.0", "0.4 100.0 50.0 100.0 60.0", "0.7 100.0 0.0 100.0 20.0"]
    );
    let labels: Value = serde_json::from_str(&lab.study().labels(None).unwrap()).unwrap();
    assert_eq!(labels["ratings"], json!({"remedy": [[3, 0, 1], [3, 0, 0], [1, 1, 0]]}));
    assert_eq!(labels["sentences"][1], "Nobody was hurt.");
    assert_fails(lab.study().labels(Some(LabelSource::Ratings)), &["has no ratings yet"]);
}

#[test]
fn a_written_summary_labels_the_sentences_that_it_draws_on() {
    let lab = Lab::new(1);
    let site = lab.serve("workflow = 'baseline'\nannotators = 1");
    site.annotator(1).work(|_| json!({"summary": "Buyers get a refund as the kettle may melt."}));
    let labels: Value = serde_json::from_str(&lab.study().labels(None).unwrap()).unwrap();
    assert_eq!(labels["ratings"]["remedy"], json!([[2, 0, 3]]));
}

#[test]
fn a_number_keeps_its_sign_and_point_but_not_a_dash_that_joins_it_to_a_word() {
    for (text, word) in [
        ("It fell to -25 today", "-25"),
        ("-25 it was", "-25"),
        ("It rose .25% today", ".25"),
        ("Its r (–.25) is low", "–.25"),
        ("He wrote \"-25\" down", "-25"),
        ("It costs $.25 now", ".25"),
        ("气温-25度", "-25"),
        ("It takes 10-25 days", "25"),
        ("It takes 5%-25% more", "25"),
        ("The F-25 flew", "25"),
        ("They waited...25 days", "25"),
        ("Some--25 of them", "25"),
    ] {
        let start = text[..text.find("25").unwrap()].chars().count();
        let lab = pinned(&[text], "", &[&[(start, start + 1)]]);
        assert_eq!(lab.lines("text", "study_spans"), [word], "{text}");
    }
    let lab = pinned(&["It made -$25 today"], "", &[&[(9, 11)]]);
    assert_eq!(lab.lines("text", "study_spans"), ["-$25"]);
}
