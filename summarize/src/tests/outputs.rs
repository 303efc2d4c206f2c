use super::lead;
use crate::{Document, Documents, Format, Layout, ReadOptions, Request, Source};

fn written(format: Format, text: &str) -> Vec<u8> {
    let mut document = Document::from_sentences(text, &[text]).unwrap();
    (document.kept, document.keywords) = (vec![Some(text.to_owned())], vec![text.to_owned()]);
    let request = Request::default();
    let options = ReadOptions { keep_columns: vec!["text".to_owned()], ..ReadOptions::default() };
    let mut out = Vec::new();
    let mut writer = format.writer(Layout::new(&request, &options), &mut out).unwrap();
    writer.write(&lead().summarize(document, &request).unwrap()).unwrap();
    writer.finish().unwrap();
    out
}

#[test]
fn text_stays_text_in_a_page() {
    let page = String::from_utf8(written(Format::Html, "<img src=x> & \"so\"")).unwrap();
    assert!(!page.contains("<img"));
    // As the id, the kept cell, the aspect, the summary and the full text.
    assert_eq!(page.matches("&lt;img src=x&gt; &amp; &quot;so&quot;").count(), 5);
}

#[test]
fn text_stays_text_in_a_spreadsheet() {
    let csv = String::from_utf8(written(Format::Csv, "=1+1")).unwrap();
    assert_eq!(csv.lines().nth(1), Some("'=1+1,'=1+1,'=1+1,'=1+1,,[0],[0],[4],[1.0]"));
}

#[test]
fn text_cannot_steer_a_terminal() {
    assert!(!written(Format::Text, "a\u{1b}[2Jb").contains(&0x1b));
}

#[test]
fn parquet_that_was_written_can_be_read() {
    let source =
        Source::new("a.parquet", None, || Ok(written(Format::Parquet, "It rained.").into()));
    let document =
        Documents::new(vec![source], ReadOptions::default()).unwrap().next().unwrap().unwrap();
    assert_eq!(document.sentences(), ["It rained."]);
}
