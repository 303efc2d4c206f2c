//! Saved pages and real files, from the folder that `ASPECTNEWS_DATA` names. `--nocapture` shows
//! the figures.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use aspectnews_text::{sentences, words};

use crate::{Document, Documents, ReadOptions, Result, Source};

fn data(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("ASPECTNEWS_DATA").expect("set ASPECTNEWS_DATA")).join(path)
}

fn read(path: &str) -> Result<Document> {
    Documents::new(Source::at(&data(path)), ReadOptions::default())?.next().unwrap()
}

/// How often each sequence of 4 words occurs.
fn sequences(text: &str) -> HashMap<Vec<&str>, usize> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let mut counts = HashMap::new();
    words.windows(4).for_each(|it| *counts.entry(it.to_vec()).or_default() += 1);
    counts
}

#[test]
#[ignore = "needs ASPECTNEWS_DATA"]
fn the_article_is_found_in_saved_pages() {
    let articles: HashMap<String, String> =
        serde_json::from_slice(&fs::read(data("pages/articles.json")).unwrap()).unwrap();
    let (mut precision, mut recall) = (0.0, 0.0);
    for (name, article) in &articles {
        let found = read(&format!("pages/{name}.html.gz")).unwrap().sentences().join(" ");
        let (found, marked) = (sequences(&found), sequences(article));
        let shared = found.iter().map(|(it, count)| marked.get(it).map_or(0, |n| *n.min(count)));
        let shared = shared.sum::<usize>() as f64;
        precision += shared / found.values().sum::<usize>().max(1) as f64 / articles.len() as f64;
        recall += shared / marked.values().sum::<usize>() as f64 / articles.len() as f64;
    }
    let f1 = 2.0 * precision * recall / (precision + recall);
    println!("{} pages: precision {precision:.3}, recall {recall:.3}, F1 {f1:.3}", articles.len());
    assert!(f1 >= 0.96);
}

#[test]
#[ignore = "needs ASPECTNEWS_DATA"]
fn the_prose_of_real_files_comes_out_whole() {
    let (mut whole, mut all) = (0, 0);
    for entry in fs::read_dir(data("documents")).unwrap().map(|entry| entry.unwrap()) {
        let name = entry.file_name().into_string().unwrap();
        let Some(name) = name.strip_suffix(".expected").filter(|it| !it.ends_with(".xlsx")) else {
            continue;
        };
        let document = read(&format!("documents/{name}")).unwrap();
        let found: Vec<_> = document.lines().map(|line| words::fold(line)).collect();
        let expected = fs::read_to_string(entry.path()).unwrap();
        let expected = html_escape::decode_html_entities(&expected);
        let is_prose = |line: &&str| !line.trim_start().starts_with(['#', '|', '<', '`', '$']);
        for line in expected.lines().filter(is_prose) {
            let sentences = sentences::split(line).into_iter().map(|at| &line[at]);
            for sentence in sentences.filter(|it| words::count(it) >= 8).map(words::fold) {
                all += 1;
                whole += usize::from(found.iter().any(|it| it.contains(&sentence)));
            }
        }
    }
    println!("{whole} of {all} sentences are whole");
    assert!(all > 150 && 10 * whole >= 9 * all);
}

#[test]
#[ignore = "needs ASPECTNEWS_DATA"]
fn a_scanned_or_locked_pdf_is_named_as_such() {
    for (name, cause) in [("scanned", "it is scanned"), ("password", "locked with a password")] {
        let error = read(&format!("documents/{name}.pdf")).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
