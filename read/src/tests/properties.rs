use proptest::prelude::*;

use super::{read, seeded, slices};
use crate::{Document, records};

/// Text made of the pieces that readers and splitters care about.
fn soup() -> impl Strategy<Value = String> {
    let pieces = "Ab|c|é|雨。|. | |\n|\n\n|\r\n|\"|,|\t|{|}|[|]|:|text|<p>|</p>|<b>|<|<br>|<!--|-->|\
                  <script>|&amp;|&nbsp;|&#46;|# |- |> |*|`|![|](x)|\\";
    let piece = prop::sample::select(pieces.split('|').collect::<Vec<_>>());
    prop::collection::vec(piece, 0..40).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded(1024))]

    #[test]
    fn offsets_slice_the_source_to_the_sentence(text in soup()) {
        for parse in [Document::from_text, Document::from_markdown, Document::from_story] {
            let document = parse("a", &text).unwrap();
            prop_assert_eq!(slices(&document, &text), document.sentences());
        }
    }

    #[test]
    fn every_file_gives_a_document_or_a_reason(text in soup()) {
        for name in ["a.html", "a.md", "a.csv", "a.tsv", "a.json", "a.parquet", "a.vtt", "a.eml", "a"] {
            prop_assert!(!read(name, &text).is_empty(), "{}", name);
        }
    }

    #[test]
    fn any_cells_come_back_from_csv(cells in prop::collection::vec(soup(), 1..5), semicolons: bool) {
        let mut csv = csv::WriterBuilder::new().delimiter(if semicolons { b';' } else { b',' }).from_writer(Vec::new());
        csv.write_record(["id", "body"]).unwrap();
        cells.iter().for_each(|cell| csv.write_record(["1", cell]).unwrap());
        let rows = records::read("a.csv", csv.into_inner().unwrap().into(), &["body"], &[], None);
        let found: Vec<_> = rows.unwrap().map(|row| row.unwrap().values.remove(0)).collect();
        let expected = cells.into_iter().map(|cell| Some(cell).filter(|cell| !cell.trim().is_empty()));
        prop_assert_eq!(found, expected.collect::<Vec<_>>());
    }
}
