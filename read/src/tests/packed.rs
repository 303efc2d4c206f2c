use super::made::gzip;
use super::{one, refusal};

#[test]
fn a_compressed_file_is_read_as_what_it_holds() {
    let csv = b"id,text\n1,He paid. He left.\n";
    let zstd = zstd::encode_all(&csv[..], 1).unwrap();
    for (name, bytes) in [("a.csv.gz", gzip(csv)), ("a.CSV.zst", zstd), ("a.csv", gzip(csv))] {
        assert_eq!(one(name, bytes).sentences(), ["He paid.", "He left."], "{name}");
    }
}

#[test]
fn one_that_is_cut_short_or_unpacks_past_the_limit_is_refused() {
    let whole = gzip("He paid the fine. ".repeat(100).as_bytes());
    assert!(refusal("a.txt.gz", &whole[..whole.len() - 9]).contains("cannot be unpacked"));
    let megabyte = zstd::encode_all(&vec![b'a'; 1_000_000][..], 1).unwrap();
    assert!(refusal("a.txt.zst", megabyte.repeat(5000)).contains("more than 200 MB"));
}
