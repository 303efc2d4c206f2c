use proptest::prelude::*;

use super::made::{excel, word, zip};
use super::{one, paged, read, refusal, seeded};

fn run(text: &str) -> String {
    format!("<w:r><w:t xml:space='preserve'>{text}</w:t></w:r>")
}

#[test]
fn word_is_read_with_its_changes_accepted_and_its_pages() {
    let deleted = "<w:del><w:r><w:delText>900</w:delText></w:r></w:del>";
    let hidden = "<w:r><w:rPr><w:vanish/></w:rPr><w:t>Check this.</w:t></w:r>";
    let body = format!(
        "<w:p>{}{deleted}<w:ins>{}</w:ins>{}{hidden}</w:p><w:p><w:r><w:br w:type='page'/></w:r>{}</w:p>",
        run("The rent is "),
        run("500"),
        run(" a month."),
        run("Smith &amp; Sons will pay it."),
    );
    assert_eq!(
        paged(&one("a.docx", word(&body))),
        [("The rent is 500 a month.", Some(1)), ("Smith & Sons will pay it.", Some(2))]
    );
}

#[test]
fn a_sheets_rows_are_documents_below_its_title() {
    let rows: [&[&str]; 5] =
        [&["Fines, 2024"], &[], &["ID", "Text"], &["1001", "He paid. He left."], &["7", "Rain."]];
    let documents = read("a.xlsx", excel(&rows)).into_iter().map(Result::unwrap);
    let found: Vec<_> = documents.map(|it| (it.id.clone(), it.sentences().len())).collect();
    assert_eq!(found, [("1001".to_owned(), 2), ("7".to_owned(), 1)]);
}

#[test]
fn a_file_that_cannot_be_read_says_what_to_do() {
    assert!(refusal("a.docx", b"\xd0\xcf\x11\xe0\xa1\xb1").contains("without a password"));
    assert!(refusal("a.docx", zip(&[("notes.txt", "Rain.")])).contains("unpack it"));
    assert!(refusal("a.docx", &word("<w:p/>")[..50]).contains("damaged"));
    assert!(refusal("a.docx", word("<w:p/>")).contains("no text"));
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn text_is_the_same_however_word_cuts_it_into_runs(cuts in prop::collection::btree_set(1..43usize, 0..12)) {
        let text = "The board was fined. It will pay in a month.";
        let bounds: Vec<_> = [0].into_iter().chain(cuts).chain([text.len()]).collect();
        let runs: String = bounds.windows(2).map(|it| run(&text[it[0]..it[1]])).collect();
        let document = one("a.docx", word(&format!("<w:p>{runs}</w:p>")));
        prop_assert_eq!(document.sentences(), ["The board was fined.", "It will pay in a month."]);
    }
}
