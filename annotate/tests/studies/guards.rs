//! What the server refuses. Requests go only to the servers that these tests start.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use aspectnews_annotate::Address;
use serde_json::json;

use crate::lab::{HTTP, Lab, Link, Site, any_answer, assert_fails, assert_has, send};

const RATE: &str = "workflow = 'rate'\nannotators = 2\n";

fn key(link: &Link) -> &str {
    link.0.rsplit('/').next().unwrap()
}

#[test]
fn links_differ_by_person_and_store_and_stay_the_same_after_a_restart() {
    let (lab, other) = (Lab::new(1), Lab::new(1));
    let (site, again, elsewhere) = (lab.serve(RATE), lab.serve(RATE), other.serve(RATE));
    assert!(site.annotator(1).0.starts_with("http://127.0.0.1:"));
    assert_eq!(key(&site.annotator(1)).len(), 64);
    assert_eq!(key(&site.annotator(1)), key(&again.annotator(1)));
    assert_ne!(key(&site.annotator(1)), key(&site.annotator(2)));
    assert_ne!(key(&site.annotator(1)), key(&elsewhere.annotator(1)));
}

#[test]
fn a_link_opens_only_its_holders_own_work() {
    let lab = Lab::new(1);
    let site = lab.serve("workflow = 'baseline'\nannotators = 2");
    let (first, second, owner) = (site.annotator(1), site.annotator(2), site.link("owner"));
    let item = first.next();
    assert_eq!(send(second.answering(&item, json!({"summary": "Not mine."}))).0, 404);
    assert_eq!(send(second.request("/items/0/skip", &json!({}))).0, 404);
    assert_eq!(first.answer(&item, json!({"summary": "A private wording."})), "saved");
    assert_eq!(send(second.answering(&item, json!({"summary": "Not mine."}))).0, 404);

    let seen =
        [second.post("/next", &json!({})).to_string(), second.get("").1, second.get("/desk").1];
    for secret in ["private wording", "annotator-1", key(&first), key(&owner)] {
        assert!(!seen.concat().contains(secret), "{secret}");
    }
    let as_owner = Link(second.0.replace("/a/", "/owner/"));
    for path in ["", "/references.jsonl", "/labels.jsonl"] {
        assert_eq!((as_owner.get(path).0, owner.get(path).0), (404, 200), "{path}");
    }
    assert_eq!(Link(second.0.replace(key(&second), &"0".repeat(64))).get("/desk").0, 404);
}

#[test]
fn a_name_that_is_taken_off_the_list_loses_its_link() {
    let lab = Lab::new(1);
    let site = lab.serve(&format!("{RATE}people = ['a', 'b', 'c']"));
    site.link("a").next();
    lab.define(&format!("{RATE}people = ['b', 'c']")).unwrap();
    assert_eq!((site.link("a").get("").0, site.link("b").get("").0), (404, 200));
    assert_eq!(lab.lines("status", "study_items"), ["withdrawn"]);
}

#[test]
fn requests_from_another_origin_are_refused_and_change_nothing() {
    let lab = Lab::new(1);
    let link = lab.serve(RATE).annotator(1);
    let own = link.0.split("/a/").next().unwrap();
    let next = |header, value| send(link.request("/next", &json!({})).header(header, value)).0;
    for origin in
        ["https://other.example", "null", "http://127.0.0.1:1", &own.replace("http", "https")]
    {
        assert_eq!(next("origin", origin.to_owned()), 403, "{origin}");
    }
    assert_eq!(next("sec-fetch-site", "cross-site".to_owned()), 403);
    assert_eq!(next("sec-fetch-site", "same-site".to_owned()), 403);
    assert_eq!(next("host", "other.example".to_owned()), 403);
    assert!(lab.rows("SELECT * FROM study_items").is_empty());
    assert_eq!(next("origin", own.to_owned()), 200);

    let from_a_mail = |kind| {
        HTTP.get(&link.0).header("sec-fetch-site", "cross-site").header("sec-fetch-dest", kind)
    };
    assert_eq!((send(from_a_mail("document")).0, send(from_a_mail("iframe")).0), (200, 403));
}

#[test]
fn a_public_url_is_one_more_origin() {
    let lab = Lab::new(1);
    let link = Site::of(lab.define(RATE).unwrap(), Some("https://label.example")).annotator(1);
    let from = |origin| {
        send(
            link.request("/next", &json!({}))
                .header("host", "label.example")
                .header("origin", origin),
        )
        .0
    };
    assert_eq!((from("https://label.example"), from("https://other.example")), (200, 403));

    let mut address = Address::default();
    address.url = Some("https://label.example/study".to_owned());
    assert_fails(lab.study().listen(&address), &["no path"]);
}

#[test]
fn an_oversized_request_is_refused_without_waiting_for_its_end() {
    let lab = Lab::new(1);
    let link = lab.serve(RATE).annotator(1);
    let item = link.next();
    let (address, path) = link.0["http://".len()..].split_once('/').unwrap();
    let over = (256 << 10) + 1;
    let chunk = format!("Transfer-Encoding: chunked\r\n\r\n{over:x}\r\n{}", " ".repeat(over));
    for rest in [format!("Content-Length: {over}\r\n\r\n"), chunk] {
        let mut stream = TcpStream::connect(address).unwrap();
        let head = format!("POST /{path}/items/0/answer HTTP/1.1\r\nHost: {address}\r\n");
        stream
            .write_all(format!("{head}Content-Type: application/json\r\n{rest}").as_bytes())
            .unwrap();
        assert_has(&BufReader::new(stream).lines().next().unwrap().unwrap(), &["413"]);
    }
    assert_eq!(link.answer(&item, any_answer(&item["view"])), "saved");
}

#[test]
fn the_owners_page_shows_markup_as_text_and_allows_no_inline_script() {
    let lab = Lab::new(1);
    let site = lab.serve(&format!(
        "{RATE}title = '<script>t'\nnote = '<script>n'\npeople = ['<script>p', 'b']"
    ));
    let response = HTTP.get(site.link("owner").0).send().unwrap();
    assert_has(
        response.headers()["content-security-policy"].to_str().unwrap(),
        &["script-src 'self';"],
    );
    let page = response.text().unwrap();
    assert_has(&page, &["&lt;script&gt;t", "&lt;script&gt;n", "&lt;script&gt;p"]);
    assert_eq!(page.matches("<script").count(), 1, "only the page's own");
}
