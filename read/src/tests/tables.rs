use super::read;
use crate::{Error, records};

/// Each row's id and text, or its error.
fn rows(name: &str, bytes: impl AsRef<[u8]>) -> Vec<String> {
    let row = |row: crate::Result<crate::Document>| match row {
        Ok(document) => format!("{} {}", document.id, document.sentences().join("|")),
        Err(error) => error.to_string(),
    };
    read(name, bytes).into_iter().map(row).collect()
}

#[test]
fn files_as_people_save_them_give_the_clean_result() {
    let clean = "id,text\n1,\"Café, shut. Gone.\"\n2,Rain.\n";
    let utf16 = [0xfeff].into_iter().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes);
    let saved: [Vec<u8>; 8] = [
        clean.into(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        clean.replace('\n', "\r").into(),
        utf16.collect(),
        " ID ; Text \n1;Café, shut. Gone.\n;\n\n2;Rain.".into(),
        "sep=|\nid|text\n1|Café, shut. Gone.\n2|Rain.\n".into(),
        format!("Export, May\n\n{clean}").into(),
        "id\ttext\tunused\n1\tCafé, shut. Gone.\nid\ttext\tunused\n2\tRain.\n".into(),
    ];
    for bytes in saved {
        assert_eq!(rows("a.csv", &bytes), ["1 Café, shut.|Gone.", "2 Rain."], "{bytes:?}");
    }
}

#[test]
fn a_bad_row_is_named_and_reading_goes_on() {
    let files: [(&str, &[u8]); 6] = [
        ("a.csv", b"id,text\r\n1,A, b.\r\n2,Rain.\r\n"),
        ("a.csv", b"id,text\n1,\"A\" b.\n2,Rain.\n"),
        ("a.csv", b"id,text\n1,Caf\xe9.\n2,Rain.\n"),
        ("a.jsonl", b"\n{\"id\": 1, \"text\": \"A\n{\"id\": 2, \"text\": \"Rain.\"}\n"),
        ("a.jsonl", b"\n{\"id\": 1}\n{\"id\": 2, \"text\": \"Rain.\"}\n"),
        ("a.json", b"[\n {\n  \"id\": x\n },\n {\"id\": 2, \"text\": \"Rain.\"}\n]"),
    ];
    for (name, bytes) in files {
        let [bad, good] = rows(name, bytes).try_into().unwrap();
        assert!(bad.starts_with(&format!("{name}, line 2: ")), "{bad}");
        assert_eq!(good, "2 Rain.");
    }
}

#[test]
fn unquoted_tsv_keeps_its_quotes() {
    let tsv = "id\ttext\n1\t\"No,\" he said.\n2\t\"Unclosed.\n3\tRain.\n";
    assert_eq!(rows("a.tsv", tsv), ["1 \"No,\" he said.", "2 \"Unclosed.", "3 Rain."]);
}

#[test]
fn a_missing_column_lists_the_header_and_not_the_title() {
    let bytes = "My export\nid;headline;body_en\n1;A;B\n".into();
    match records::read("a.csv", bytes, &["text"], &[], None).err() {
        Some(Error::MissingColumn { columns, .. }) => {
            assert_eq!(columns, ["id", "headline", "body_en"])
        }
        other => panic!("{other:?}"),
    }
}
