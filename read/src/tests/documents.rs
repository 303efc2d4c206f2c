use super::{read, slices};
use crate::{Document, Error, MAX_BYTES, Source};

#[test]
fn markdown_gives_its_prose_as_written() {
    let text = "---\ntitle: No.\n---\n# Heading\n\nRain **fell** on the\nCafé Rex. It shut.\n\n\
                ```\ncode. More.\n```\n\n![A chart.](c.png)\n\n- One item\n- Two items\n\n> A quote.\n";
    let document = Document::from_markdown("a", text).unwrap();
    let prose =
        ["Rain **fell** on the\nCafé Rex.", "It shut.", "One item", "Two items", "A quote."];
    assert_eq!(document.sentences(), prose);
    assert_eq!(slices(&document, text), prose);
}

#[test]
fn a_page_gives_its_visible_prose_and_offsets_into_its_markup() {
    let page = "<title>T.</title><script>if (a<b) say('<p>No.')</script><nav>Menu.</nav>\r\n\
                <p>Cookies.<article><h1>Head</h1><p>Rain <b>fell</b> on the\r\ncafé.<sup><a href=#1>[1]</a></sup> \
                A &amp; B<!-- no --> shut.<p hidden>Secret.</p><li><a href=x>Share this</a><li>Last</article>";
    let document = Document::from_html("a", page).unwrap();
    assert_eq!(document.sentences(), ["Rain fell on the café.", "A & B shut.", "Last"]);
    let markup = ["Rain <b>fell</b> on the\r\ncafé.", "A &amp; B<!-- no --> shut.", "Last"];
    assert_eq!(slices(&document, page), markup);
}

#[test]
fn a_teaser_marked_as_an_article_does_not_hide_the_page() {
    let page = "<div><p>Rain fell on the town all night.</div><article>Also: snow.</article>";
    let document = Document::from_html("a", page).unwrap();
    assert_eq!(document.sentences()[0], "Rain fell on the town all night.");
}

#[test]
fn prose_that_opens_with_a_columns_name_is_no_table() {
    let document = read("a.txt", "Text, images, video.\n\nAll were lost.").remove(0).unwrap();
    assert_eq!(document.sentences(), ["Text, images, video.", "All were lost."]);
}

#[test]
fn a_story_loses_its_highlights() {
    for end in ["\n", "\r\n", "\r"] {
        let story = ["It rained.", "", "@highlight", "", "Rain"].join(end);
        assert_eq!(read("a.story", story).remove(0).unwrap().sentences(), ["It rained."]);
    }
}

#[test]
fn each_sentence_of_a_dialogue_has_its_speaker() {
    let turns = r#"{"turns": [{"speaker": "Ann", "text": "Hi. Are you in?"}, {"speaker": "Bob", "text": "no"}]}"#;
    for mut documents in [read("a.json", turns), read("a.txt", "Ann: Hi. Are you in?\nBob: no")] {
        let document = documents.remove(0).unwrap();
        let speakers: Vec<_> = document.places().iter().map(|p| p.speaker.as_deref()).collect();
        assert_eq!(speakers, [Some("Ann"), Some("Ann"), Some("Bob")]);
    }
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let source = Source::new("big.txt", Some(3 * MAX_BYTES as u64), || panic!("it was read"));
    let mut documents = crate::Documents::new(vec![source], Default::default()).unwrap();
    assert!(matches!(documents.next(), Some(Err(Error::TooLarge(_)))));
    assert!(matches!(
        Document::from_text("a", &"a".repeat(MAX_BYTES + 1)),
        Err(Error::TooLarge(_))
    ));
}

#[test]
fn the_lines_above_a_news_export_are_no_speakers() {
    let text =
        "Title: Fraud\nAuthor: Ann Lee\nDate: Monday\n\nThe boss was jailed. He will appeal.";
    let document = Document::from_text("a", text).unwrap();
    assert!(document.places().iter().all(|place| place.speaker.is_none()));
}

#[test]
fn inline_markup_neither_parts_a_sentence_nor_hides_a_paragraph() {
    let page = "<p><sup>1</sup> He was <big>very</big> <nobr>sad</nobr>.<p>He left.";
    let document = Document::from_html("a", page).unwrap();
    assert_eq!(document.sentences(), ["1 He was very sad.", "He left."]);
}

#[test]
fn a_source_with_no_extension_is_known_by_its_content() {
    for content in ["Export\nid,text\n1,He left.\n", "<!-- saved --><p>He left.</p>"] {
        assert_eq!(read("-", content).remove(0).unwrap().sentences(), ["He left."]);
    }
}
