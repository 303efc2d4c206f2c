//! Text that looks like something to leave out, and is not.

use super::made::{column, pdf, word};
use super::{one, read};
use crate::{Document, Role};

#[track_caller]
fn text(name: &str, bytes: impl AsRef<[u8]>) -> String {
    one(name, bytes).sentences().join(" ")
}

#[test]
fn word_keeps_symbols_fractions_and_rows_and_drops_struck_text() {
    let run = |text: &str| format!("<w:r><w:t xml:space='preserve'>{text}</w:t></w:r>");
    let symbol = |code| format!("<w:r><w:sym w:font='Symbol' w:char='{code}'/></w:r>");
    let struck = "<w:r><w:rPr><w:strike/></w:rPr><w:t>90</w:t></w:r>";
    let half = format!("<w:f><w:num>{}</w:num><w:den>{}</w:den></w:f>", run("1"), run("2"));
    let parts = [
        run("Take "),
        struck.into(),
        half,
        symbol("F06D"),
        run("g at "),
        symbol("F0B3"),
        run("40 kg."),
    ];
    let cell = |text| format!("<w:tc><w:p>{}</w:p></w:tc>", run(text));
    let document = one(
        "a.docx",
        word(&format!(
            "<w:p>{}</w:p><w:tr>{}{}</w:tr>",
            parts.concat(),
            cell("Late fee"),
            cell("$500")
        )),
    );
    assert_eq!(document.sentences(), ["Take 1/2μg at ≥40 kg.", "Late fee | $500"]);
    assert_eq!(document.places()[1].role, Role::Prose);
}

#[test]
fn a_page_keeps_sections_named_like_furniture_and_its_powers() {
    let page = "<article><p>We run a shop in town, and have done so for many years now.<sup>1</sup></p>\
        <div id=cookies><h2>3. Cookies</h2><p>We set R<sup>3</sup> of them.</p></div>\
        <div id=cookie-bar><p>Accept all.</p></div><p>Click here to cancel within 14 days.</p>\
        <ul><li>By March you must leave</ul></article>";
    assert_eq!(
        text("a.html", page),
        "We run a shop in town, and have done so for many years now. We set R³ of them. \
         Click here to cancel within 14 days. By March you must leave"
    );
}

#[test]
fn a_cell_that_only_mentions_markup_is_plain_text() {
    for cell in [
        "The tag <script> broke the page.<br>Please refund my order.",
        "Use <b>bold</b> when x<y holds. Mail <ann@example.com> today.",
        "Two parcels came.\n# 5 was late.\n\n    It was wet too.",
    ] {
        assert!(Document::from_markup("a", cell).is_none(), "{cell}");
    }
}

#[test]
fn markdown_keeps_prose_in_html_in_notes_and_between_rules() {
    let body = "<div>\nIt <b>rained</b> all day.\n</div>\n\n!!! note\n\n    The road is shut.\n\n---\nIt will open soon.\n\n---\n";
    let expected = "It <b>rained</b> all day. !!! note The road is shut. It will open soon.";
    assert_eq!(text("a.md", format!("---\ntitle: Rain\n---\n{body}")), expected);
    assert_eq!(
        text("a.md", "---\nRain fell on the town.\n\n---\n\nIt is wet."),
        "Rain fell on the town. It is wet."
    );
}

#[test]
fn captions_keep_signs_and_arrows() {
    let cues = ["If x<y and z>3, stop.", "It was\n- 5 degrees.", "2 --> 3 is the path."];
    let file: String = (0..)
        .zip(cues)
        .map(|(at, cue)| format!("00:0{at}.000 --> 00:0{at}.900\n{cue}\n\n"))
        .collect();
    assert_eq!(text("a.vtt", file), cues.join(" ").replace('\n', " "));
}

#[test]
fn a_pdf_keeps_totals_and_form_letters_and_names_a_page_without_text() {
    let mut invoice = column(72, 300, &["The work was done in May."]);
    invoice.extend([(72, 700, "Total due".to_owned()), (500, 700, "950".to_owned())]);
    assert!(text("a.pdf", pdf(&[invoice])).contains("950"));
    let letter =
        |name| [column(72, 90, &["Your rent rises in May."]), column(72, 300, &[name])].concat();
    let letters =
        one("a.pdf", pdf(&[letter("Ann pays more."), Vec::new(), letter("Bo pays less.")]));
    assert_eq!(letters.sentences()[0], "Your rent rises in May.");
    assert!(letters.warnings()[0].contains("page 2 has no text"));
}

#[test]
fn a_message_is_unwrapped_and_what_it_quotes_is_an_aside() {
    let message = |kind, body| format!("From: a@example.org\rContent-Type: {kind}\r\r{body}\r");
    assert_eq!(
        text("a.eml", message("text/plain; format=flowed; delsp=yes", "We owe compen \rsation.")),
        "We owe compensation."
    );
    let reply = one(
        "a.eml",
        message("text/html", "<p>We will pay it.<blockquote>Will you pay it?</blockquote>"),
    );
    assert_eq!(Vec::from_iter(reply.places().iter().map(|it| it.role)), [Role::Prose, Role::Aside]);
}

#[test]
fn text_that_is_taken_for_a_table_says_so() {
    let first = read("a.txt", "body,mind\nRest well,sleep long.\n").remove(0).unwrap();
    assert!(first.warnings()[0].contains("--input-format text"));
}
