//! `summarize`, from users' files to each output.
//!
//! Tests of plumbing use `keyword`, whose right answer is plain to see, or the tiny encoder. Those
//! of meaning use the real one.

use std::fs::{self, File};

use aspectnews_test_support::S3Server;
use serde_json::{Value, json};

use crate::scratch::{Finished, Scratch, assert_has, copy, repository};
use crate::stored::{files, wait_for};

const SENTENCES: [&str; 3] = ["The café shut.", "The court fined its owner.", "Rain fell."];
const TEXT: &str = "The café shut. The court fined its owner. Rain fell.";
const FINED: &str = "The court fined its owner.\n";
const BY_KEYWORD: &str = "summarize --model keyword --keywords fined --sentences 1";

fn with_examples() -> Scratch {
    let scratch = Scratch::new().online();
    copy(&repository("examples"), &scratch.path("news"));
    scratch
}

/// The lines that `--format jsonl` writes.
#[track_caller]
fn jsonl(scratch: &Scratch, line: &str) -> Vec<Value> {
    parsed(&scratch.ok(&format!("{line} --format jsonl")).stdout)
}

fn parsed(jsonl: &str) -> Vec<Value> {
    jsonl.lines().map(|line| line.parse().unwrap()).collect()
}

fn field(lines: &[Value], name: &str) -> Value {
    lines.iter().map(|line| line[name].clone()).collect()
}

fn numbered_rows(count: usize) -> String {
    let rows = (0..count).map(|row| format!("{row},Case {row} opened. It was fined. It shut.\n"));
    "id,text\n".to_owned() + &rows.collect::<String>()
}

#[test]
fn with_no_training_each_aspect_gets_its_own_sentences() {
    let scratch = with_examples();
    let lines = jsonl(&scratch, "summarize news --aspect pen --aspect geo --sentences 2");
    assert_eq!(field(&lines, "aspect"), json!(["pen", "geo", "pen", "geo"]));
    let [quake_pen, quake_geo, fraud_pen, _] = lines.try_into().unwrap();
    assert_has(fraud_pen["summary"].as_str().unwrap(), &["jailed", "fined"]);
    assert_has(quake_geo["summary"].as_str().unwrap(), &["The region"]);
    assert_has(quake_pen["note"].as_str().unwrap(), &["nothing here is close"]);
    assert!(fraud_pen["note"].is_null() && quake_geo["note"].is_null());
    assert!(!scratch.path("store").exists());
}

#[test]
fn a_query_is_answered_and_no_focus_gives_the_generic_summary() {
    let scratch = with_examples();
    let summary = |options| scratch.ok(&format!("summarize news/fraud.txt {options}")).stdout;
    assert_has(&summary("-n 1 --query \"What amount was stolen?\""), &["£14 million"]);
    let generic = summary("");
    assert!(generic.starts_with("For nine years"), "{generic}");
    assert_eq!(summary("--aspect pen --focus 0"), generic);
}

#[test]
fn an_update_and_a_combined_summary_say_each_thing_once() {
    let scratch = Scratch::new().online();
    scratch.write("old.txt", "The main bridge was closed to traffic.");
    scratch.write("new.txt", "The main bridge has been shut to traffic. A ferry starts on Monday.");
    let update = scratch.ok("summarize new.txt --already-read old.txt");
    assert_eq!(update.stdout, "A ferry starts on Monday.\n");
    let nothing = scratch.ok("summarize old.txt --already-read new.txt");
    assert_eq!((&*nothing.stdout, &*nothing.stderr), ("", "note: nothing here is new\n"));

    let combined = scratch.ok("summarize old.txt new.txt --combine").stdout;
    assert_eq!(combined.matches("bridge").count(), 1, "{combined}");
    assert_has(&combined, &["A ferry starts on Monday. [new.txt]"]);
}

#[test]
fn triage_ranks_rows_by_topic_and_carries_their_columns() {
    let scratch = with_examples();
    let row = |url, name| json!({ "url": url, "body": scratch.read(name) });
    let rows = [row("q", "news/earthquake.txt"), row("f", "news/fraud.txt")];
    scratch.write("news.json", json!(rows).to_string());
    let about = "summarize news.json --about \"A fraud occurred.\" --aspect pen --keep-columns url";
    let ranked = jsonl(&scratch, about);
    assert_eq!(field(&ranked, "url"), json!(["f", "q"]));
    let relevance = |at: usize| ranked[at]["relevance"].as_f64().unwrap();
    let between = relevance(0).midpoint(relevance(1));
    for limit in ["--top 1", &format!("--min-relevance {between}")] {
        assert_eq!(jsonl(&scratch, &format!("{about} {limit}")), ranked[..1]);
    }
}

#[test]
fn every_input_format_gives_the_same_summary_from_a_file_or_a_pipe() {
    let scratch = Scratch::new();
    let files = [
        ("a.txt", TEXT.to_owned()),
        ("a.html", format!("<html><nav>Fined</nav><p>{TEXT}</p>")),
        ("a.csv", format!("id,text\n1,{TEXT}\n")),
        ("a.tsv", format!("Id\tBody\n1\t{TEXT}\n")),
        ("a.json", json!([{ "text": TEXT }]).to_string()),
        ("a.jsonl", json!({ "id": 1, "sentences": SENTENCES }).to_string()),
        ("excel.txt", format!("id\ttext\r\n1\t{TEXT}\r\n")),
        ("a.md", format!("# Fined\n\n{TEXT}")),
        ("a.story", format!("{TEXT}\n\n@highlight\n\nFined")),
    ];
    for (name, content) in files {
        scratch.write(name, &content);
        let named = jsonl(&scratch, &format!("{BY_KEYWORD} {name}")).remove(0);
        assert_eq!(field(named["sentences"].as_array().unwrap(), "text"), json!(SENTENCES));
        // Only these two look like plain text.
        let format = name.strip_prefix("a.").filter(|format| ["md", "story"].contains(format));
        let format = format.map(|format| format!("--input-format {format}")).unwrap_or_default();
        let piped =
            scratch.run_with_input(&format!("{BY_KEYWORD} --format jsonl {format}"), &content);
        assert_eq!(parsed(&piped.ok().stdout)[0]["sentences"], named["sentences"], "{name}");
    }
    scratch.ok("summarize a.csv --model lead --output a.parquet");
    assert_eq!(scratch.ok(&format!("{BY_KEYWORD} a.parquet --text-column summary")).stdout, FINED);
}

#[test]
fn columns_and_encodings_are_named_by_option_or_by_the_error() {
    let scratch = Scratch::new();
    scratch.write("a.csv", b"ref;headline;body_en\n7;Fine;The caf\xe9 was fined.\n");
    let run = |options| scratch.run(&format!("{BY_KEYWORD} a.csv --format jsonl {options}"));
    run("").fails(1, &["a.csv has no text column", "ref, headline, body_en", "--text-column"]);
    run("--text-column body_en").fails(1, &["a.csv, line 2", "--encoding"]);
    let lines = parsed(&run("--text-column body_en --id-column ref --encoding latin1").ok().stdout);
    assert_eq!(
        (&lines[0]["id"], &lines[0]["summary"]),
        (&json!("7"), &json!("The café was fined."))
    );

    let piped = scratch.run_with_input(&format!("{BY_KEYWORD} --text-column body"), "ref,b\n7,A.");
    piped.fails(1, &["stdin has no body column"]);
}

#[test]
fn a_rows_own_keywords_apply_unless_the_command_names_an_aspect() {
    let scratch = Scratch::new();
    let rows = [json!(["rain"]), json!("court, owner"), json!("['hail', 'rain']"), json!(null)];
    let rows = rows.map(|keywords| format!("{}\n", json!({ "text": TEXT, "keywords": keywords })));
    scratch.write("a.jsonl", rows.concat());
    let own = jsonl(&scratch, "summarize a.jsonl --model keyword --sentences 1");
    assert_eq!(field(&own, "aspect"), json!(["rain", "court,owner", "hail,rain", "generic"]));
    assert_eq!(field(&own, "selected"), json!([[2], [1], [2], [0]]));
    let named = jsonl(&scratch, &format!("{BY_KEYWORD} a.jsonl"));
    assert_eq!(field(&named, "selected"), json!([[1], [1], [1], [1]]));
}

#[test]
fn a_dialogues_summary_names_its_speakers() {
    let run = Scratch::new().run_with_input(BY_KEYWORD, "Ann: Any news?\nBob: Yes. We were fined.");
    assert_eq!(run.ok().stdout, "Bob: We were fined.\n");
}

#[test]
fn every_output_format_has_the_sentence_and_its_place() {
    let scratch = Scratch::new();
    scratch.write("a.txt", TEXT);
    for format in ["txt", "jsonl", "csv", "parquet", "html"] {
        assert_eq!(scratch.ok(&format!("{BY_KEYWORD} a.txt --output out.{format}")).stdout, "");
    }
    assert_eq!(scratch.read("out.txt"), FINED);
    assert_eq!(
        parsed(&scratch.read("out.jsonl"))[0]["sentences"][1],
        json!({ "text": SENTENCES[1], "score": 1.0, "start": 15, "end": 41 })
    );
    assert_eq!(
        scratch.read("out.csv"),
        "id,aspect,summary,note,selected,starts,ends,scores\n\
         a.txt,fined,The court fined its owner.,,[1],[15],[41],[1.0]\n"
    );
    let row = scratch.lines("SELECT summary, starts[1], ends[1] FROM 'out.parquet'");
    assert_eq!(row, ["The court fined its owner.,15,41"]);
    assert_has(&scratch.read("out.html"), &[">The court fined its owner.</mark>", "Rain fell."]);
}

#[test]
fn a_summary_has_the_length_asked_for_and_offsets_slice_the_source() {
    let scratch = with_examples();
    let text =
        scratch.read("news/fraud.txt").replace('\n', "\r\n").replace("town", "[SEP] 町 [CLS]");
    scratch.write("a.txt", format!("\u{feff}{text}"));
    let summarize = "summarize a.txt --encoder tiny-bert --aspect pen";
    for (length, expected) in [("", 3), ("--sentences 14", 14), ("--sentences 99", 14)] {
        let line = jsonl(&scratch, &format!("{summarize} {length}")).remove(0);
        assert_eq!(line["selected"].as_array().unwrap().len(), expected);
        for sentence in line["sentences"].as_array().unwrap() {
            let [start, end] = ["start", "end"].map(|key| sentence[key].as_u64().unwrap() as usize);
            assert_eq!(sentence["text"], text.chars().take(end).skip(start).collect::<String>());
        }
    }
    let words = scratch.ok(&format!("{summarize} --words 50")).stdout.split_whitespace().count();
    assert!((26..=50).contains(&words), "{words}");
    assert_has(&scratch.ok(&format!("{summarize} --words 2")).stderr, &["that short"]);
}

#[test]
fn users_text_stays_text() {
    let scratch = Scratch::new();
    let (formula, markup) = ("=1+1", "<script>alert(1)</script>");
    let row = json!({ "id": formula, "url": markup, "sentences": [formula, markup] });
    scratch.write("a.jsonl", row.to_string());
    let summarize =
        format!("summarize a.jsonl --model lead --keep-columns url --keywords {markup}");
    let written = |format| scratch.ok(&format!("{summarize} --format {format}")).stdout;
    assert!(!written("html").contains("<script"));
    assert_eq!(written("csv").matches("'=1+1").count(), 2);
    assert_eq!(scratch.lines("SELECT id FROM 'a.jsonl'"), ["'=1+1"]);
}

#[test]
fn each_bad_file_or_row_is_named_and_the_rest_are_summarized() {
    let scratch = Scratch::new();
    scratch.write("in/a.csv", format!("id,text\nfirst,{TEXT}\nblank,\nsecond,{TEXT}\n"));
    scratch.write("in/empty.txt", "\n");
    scratch.write("in/report.pdf", "%PDF-1.7");
    scratch.write("in/sheet.csv", b"PK\x03\x04\0\0");
    scratch.write("in/sub/z.txt", TEXT);
    scratch.write("in/.hidden.txt", TEXT);
    scratch.write("in/logo.png", b"\x89PNG\0");
    let run = scratch.run(&format!("{BY_KEYWORD} in artcle.txt --output out.jsonl"));
    let named =
        ["a.csv, line 3", "empty.txt", "pdf: it is damaged", "csv: it is damaged", "artcle.txt"];
    run.fails(1, &named).fails(1, &["5 skipped"]);
    let written = scratch.read("out.jsonl");
    assert_eq!(field(&parsed(&written), "id"), json!(["first", "second", "in/sub/z.txt"]));

    let mistyped = scratch.run(&format!("{BY_KEYWORD} \"It was fined.\" --output out.jsonl"));
    mistyped.fails(1, &["no such file"]);
    assert_eq!(scratch.read("out.jsonl"), written);
}

#[test]
fn a_document_past_the_limit_is_refused_before_any_model_loads() {
    let scratch = Scratch::new();
    File::create(scratch.path("huge.txt")).unwrap().set_len(1 << 30).unwrap();
    scratch.write("many.txt", "No. Go!\n\n".repeat(100_001));
    for file in ["huge.txt", "many.txt"] {
        let run = scratch.run(&format!("summarize {file} --encoder ./absent"));
        run.fails(1, &[file, "10 MB and 100000 sentences", "split it"]);
    }
    scratch.write("rows.csv", format!("text\n{}\n{TEXT}\n", "word ".repeat(2_000_001)));
    let run = scratch.run(&format!("{BY_KEYWORD} rows.csv"));
    assert_has(&run.fails(1, &["rows.csv, line 2", "too large"]).stdout, &[FINED]);
}

#[test]
fn misuse_exits_with_2_and_writes_nothing() {
    let scratch = Scratch::new();
    scratch.write("a.txt", TEXT);
    let before = files(&scratch.path(""));
    let cases = [
        ("--sentences 0", "1 or more"),
        ("--sentences 2 --words 9", "--words"),
        ("--aspect penalty", "geo, nature, pen, recv"),
        ("--keywords ,", "no keyword"),
        ("--aspect fines=", "no keyword"),
        ("--query \" \"", "no keyword"),
        ("--focus 2", "0 to 1"),
        ("--focus 1 --model lead", "semantic"),
        ("--top 3", "--about"),
        ("--encoding klingon", "windows-1252"),
        ("--output out.docx", "csv"),
        ("--output ./a.txt", "an input too"),
    ];
    for (options, word) in cases {
        assert_eq!(scratch.run(&format!("summarize a.txt {options}")).fails(2, &[word]).stdout, "");
    }
    scratch.run("summarize a.txt --output absent/out.csv").fails(1, &["folder does not exist"]);
    assert_eq!(files(&scratch.path("")), before);
}

#[test]
fn adding_500_rows_encodes_500_documents() {
    let scratch = Scratch::new();
    let summarize = "summarize a.csv --encoder tiny-bert --aspect pen --about fraud --format jsonl";
    let stored = |options| scratch.ok(&format!("{summarize} --store store {options}"));
    scratch.write("a.csv", numbered_rows(200));
    assert_has(&stored("").stderr, &["200 encoded, 0 from the cache"]);
    scratch.write("a.csv", numbered_rows(700));
    let grown = stored("");
    assert_has(&grown.stderr, &["500 encoded, 200 from the cache"]);
    assert!(grown.stdout == scratch.ok(summarize).stdout);
    assert_has(&stored("--sentences 1 --top 5").stderr, &[": 0 encoded"]);
    assert_has(&stored("--focus 0.5").stderr, &["700 encoded"]);
    // A store that holds only a cache has no run, and must not stand in the way of SQL on files.
    assert_eq!(scratch.number("SELECT count(*) FROM 'a.csv'"), 700.0);
}

#[test]
fn a_killed_batch_leaves_no_output_and_goes_on_from_its_store() {
    let scratch = Scratch::new();
    scratch.write("a.csv", numbered_rows(300));
    scratch.write("out/notes.txt", "");
    let summarize = "summarize a.csv - --encoder tiny-bert --threads 1 --store store -o out/a.csv";
    // Its second source never ends, so it cannot finish before the kill.
    let mut child = scratch.command(summarize).stdin(std::process::Stdio::piped()).spawn().unwrap();
    let is_saved = || files(&scratch.path("store/cache")).iter().any(|file| !file.contains("/."));
    assert!(wait_for(&mut child, is_saved));
    child.kill().unwrap();
    assert_eq!(Finished::of(child).code, None);
    assert_eq!(files(&scratch.path("out")), ["notes.txt"]);

    let resumed = scratch.run_with_input(summarize, TEXT).ok().stderr;
    assert!(resumed.contains("read 301") && !resumed.contains(", 0 from the cache"), "{resumed}");
    assert_eq!(scratch.number("SELECT count(DISTINCT id) FROM 'out/a.csv'"), 301.0);
}

#[test]
fn a_bucket_serves_as_input_output_and_cache() {
    let server = S3Server::start();
    let scratch = Scratch::new().reaching(&server);
    scratch.write("in/a.txt", TEXT);
    scratch.write("in/.a.txt", TEXT);
    scratch.write("in/sub/b.csv", numbered_rows(2));
    copy(&scratch.path("in"), &server.folder().join("in"));
    assert_eq!(scratch.ok(&format!("{BY_KEYWORD} s3://test/in/a.txt")).stdout, FINED);
    assert_eq!(scratch.number("SELECT count(*) FROM 's3://test/in/sub/b.csv'"), 2.0);

    let batch = format!("{BY_KEYWORD} s3://test/in --store s3://test/s -o s3://test/out/a.jsonl");
    assert_has(&scratch.ok(&batch).stderr, &["3 encoded"]);
    assert_has(&scratch.ok(&batch).stderr, &["3 from the cache"]);
    let written = fs::read_to_string(server.folder().join("out/a.jsonl")).unwrap();
    assert_eq!(field(&parsed(&written), "id"), json!(["s3://test/in/a.txt", "0", "1"]));

    for absent in ["s3://test/in/b.txt", "s3://test/on/a.txt"] {
        scratch.run(&format!("{BY_KEYWORD} {absent}")).fails(1, &[absent, "no such object"]);
    }
    scratch.run("summarize in --output s3://absent/a.csv").fails(1, &["create the bucket"]);
}

#[cfg(unix)]
#[test]
fn the_output_spares_what_was_already_read_and_keeps_a_files_mode() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = Scratch::new();
    scratch.write("a.txt", TEXT);
    scratch.write("old/b.txt", TEXT);
    scratch.run("summarize a.txt --already-read old -o old/b.txt").fails(2, &["already read"]);
    let path = scratch.path("old/b.txt");
    std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o600)).unwrap();
    scratch.ok("summarize a.txt --model lead -n 1 -o old/b.txt");
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_cached_ranking_does_not_outlive_its_encoder() {
    let scratch = Scratch::new();
    scratch.write("a.txt", TEXT);
    let line = "summarize a.txt --model lead --about fraud --encoder tiny-bert --store store";
    scratch.ok(line);
    assert_has(&scratch.ok(line).stderr, &["0 encoded"]);
    scratch.write("tiny-bert/config.json", scratch.read("tiny-bert/config.json") + " ");
    assert_has(&scratch.ok(line).stderr, &["1 encoded"]);
}
