//! The files in `faults/`, each of which stands for a way to lose or change text.

use std::path::{Path, PathBuf};

use arrow::util::pretty::pretty_format_batches;

use crate::{Documents, ReadOptions, Role, Source};

const STORY: [&str; 3] = [
    "The harbour board was fined for dumping silt in the estuary.",
    "Inspectors traced the silt to a dredger hired in March.",
    "The board said that it would pay within a month.",
];

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src/tests/faults").join(name)
}

fn documents(sources: Vec<Source>) -> Vec<crate::Document> {
    Documents::new(sources, ReadOptions::default()).unwrap().map(Result::unwrap).collect()
}

/// The sentences that a summary may hold.
fn prose(name: &str) -> Vec<String> {
    let document = documents(Source::at(&path(name))).remove(0);
    let placed = document.sentences().iter().zip(document.places());
    placed.filter(|(_, it)| it.role == Role::Prose).map(|(text, _)| text.clone()).collect()
}

#[test]
fn a_page_gives_its_story_alone() {
    for name in ["comments.html", "cookie-dialog.html", "hidden.html"] {
        assert_eq!(prose(name), STORY, "{name}");
    }
    let growers = "Oyster growers said that they had lost a whole season.";
    assert_eq!(prose("page-furniture.html"), [STORY[0], STORY[1], growers, STORY[2]]);
    assert_eq!(
        prose("teaser.html"),
        ["The banker was jailed for ten years on Monday.", "He must repay two million dollars."]
    );
}

#[test]
fn the_whole_page_has_its_comments_too() {
    let sources = Source::at(&path("comments.html")).into_iter().map(Source::with_whole_page);
    assert_eq!(documents(sources.collect())[0].sentences().len(), 6);
}

#[test]
fn text_is_what_a_browser_shows() {
    for (name, shown) in [
        ("unclosed-p.html", "Intro.|Real.|More real."),
        ("wrong-end-tag.html", "Intro here.|Real one.|Real two."),
        ("meta-charset.html", "The café’s owner was fined £300.|The case is closed."),
        ("superscripts.html", "The court fined him $5,000 and jailed him for 12 months."),
        (
            "zero-width.html",
            &format!("{}|Inspectors traced the silt to a dredger.|The board will pay.", STORY[0]),
        ),
        (
            "markup-in-cells.csv",
            "The head of R&D ran a scheme.|He was fined £5,000.|He was jailed for 5 years.",
        ),
    ] {
        assert_eq!(documents(Source::at(&path(name)))[0].sentences().join("|"), shown);
    }
    let page = "<p>The fund lost 10<sup>6</sup> euros<del> last year</del> in all.";
    assert_eq!(super::one("a.html", page).sentences(), ["The fund lost 10⁶ euros in all."]);
}

#[test]
fn a_table_keeps_every_row_and_id() {
    for (name, ids) in [
        ("open-quote.tsv", "1 2 3 4"),
        ("nan.json", "1 2 3"),
        ("nan.jsonl", "a b"),
        ("long-ids.jsonl", "12345678901234567890123 12345678901234567890124"),
    ] {
        let found = documents(Source::at(&path(name))).into_iter().map(|it| it.id);
        assert_eq!(Vec::from_iter(found).join(" "), ids);
    }
}

#[test]
fn a_column_has_the_type_that_its_cells_mean() {
    let table = |name| crate::batches(name, Source::at(&path(name)), |_| {}).unwrap();
    assert!(table("not-available.csv")[0].schema().field(1).data_type().is_integer());
    let printed = pretty_format_batches(&table("spaces.csv")).unwrap().to_string();
    assert!(printed.contains("| 1  | 2024-03-04 | A."), "{printed}");
}
