//! A store in a scratch folder, a server on it, and people at their links.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::LazyLock;

use aspectnews_annotate::{Address, Imported, Result, Study, register_tables};
use aspectnews_pipeline::{Format, Sql, Store, StoreOptions};
use proptest::test_runner::{Config, RngSeed};
use reqwest::blocking::{Client, RequestBuilder};
use serde_json::{Value, json};
use tempfile::TempDir;

/// Three sentences, with the words 0 to 3, 4 to 6 and 7 to 10.
pub const TEXT: &str = "The kettle may overheat. Nobody was hurt. Buyers get a refund.";
const ASKS: &str = "aspect = 'remedy'\nprompt = 'what buyers get'\ndocuments = 'documents.jsonl'\n";

pub static HTTP: LazyLock<Client> = LazyLock::new(|| Client::builder().no_proxy().build().unwrap());

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() }
}

pub struct Lab {
    folder: TempDir,
    pub store: Store,
}

impl Lab {
    /// With that many documents of [`TEXT`], called `d0`, `d1` and so on.
    pub fn new(documents: usize) -> Lab {
        Lab::of(&vec![TEXT; documents])
    }

    pub fn of(texts: &[&str]) -> Lab {
        let folder = TempDir::new().unwrap();
        let location = folder.path().join("store");
        let store = Store::open(location.to_str().unwrap(), &StoreOptions::default()).unwrap();
        let lab = Lab { folder, store };
        lab.documents(texts);
        lab
    }

    pub fn documents(&self, texts: &[&str]) {
        let line = |(at, text)| format!("{}\n", json!({"id": format!("d{at}"), "text": text}));
        self.write("documents.jsonl", texts.iter().enumerate().map(line).collect::<String>());
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::fs::write(self.path(path), content).unwrap();
    }

    pub fn read(&self, file: impl AsRef<[u8]>) -> Result<Study> {
        self.write("s.toml", file);
        Study::from_file(&self.store, &self.path("s.toml"), || Ok(Sql::without_runs()))
    }

    /// The study `s`, with these lines besides its aspect, prompt and documents.
    pub fn define(&self, lines: &str) -> Result<Study> {
        self.read(format!("{ASKS}{lines}"))
    }

    pub fn study(&self) -> Study {
        Study::open(&self.store, "s").unwrap()
    }

    pub fn serve(&self, lines: &str) -> Site {
        Site::of(self.define(lines).unwrap(), None)
    }

    pub fn rows(&self, query: &str) -> Vec<Value> {
        let (sql, mut json) = (Sql::without_runs(), Vec::new());
        register_tables(&sql, &self.store).unwrap();
        sql.write(query, Format::Json, &mut json).unwrap();
        serde_json::from_slice(&json).unwrap()
    }

    /// A line for each row, of these columns with spaces between.
    pub fn lines(&self, columns: &str, from: &str) -> Vec<String> {
        let rows = self.rows(&format!("SELECT concat_ws(' ', {columns}) AS line FROM {from}"));
        rows.iter().map(|row| row["line"].as_str().unwrap().to_owned()).collect()
    }

    /// Each row of a batch, as its cell and as what that holds.
    pub fn batch(&self, task: &str) -> Vec<(String, Value)> {
        let items = self.study().turk_batch(Some(task)).unwrap().items;
        let cells = csv::Reader::from_reader(items.as_bytes()).into_deserialize::<(String,)>();
        let both = |(cell,): (String,)| (cell.clone(), serde_json::from_str(&cell).unwrap());
        cells.map(|cell| both(cell.unwrap())).collect()
    }

    pub fn import(&self, rows: &[Assignment]) -> Imported {
        let mut file = csv::Writer::from_writer(Vec::new());
        rows.iter().for_each(|row| file.serialize(row).unwrap());
        self.study().import("results.csv", file.into_inner().unwrap().into()).unwrap()
    }
}

/// A row of Mechanical Turk's results.
#[derive(Clone, serde::Serialize)]
#[serde(rename_all = "PascalCase")]
pub struct Assignment {
    pub assignment_id: String,
    pub worker_id: String,
    pub assignment_status: &'static str,
    pub accept_time: &'static str,
    pub work_time_in_seconds: String,
    #[serde(rename = "Input.item")]
    pub item: String,
    #[serde(rename = "Answer.answer")]
    pub answer: String,
}

impl Assignment {
    pub fn new(worker: &str, item: &str, answer: Value) -> Assignment {
        Assignment {
            assignment_id: blake3::hash(format!("{worker} {item}").as_bytes()).to_string(),
            worker_id: worker.to_owned(),
            assignment_status: "Submitted",
            accept_time: "Tue Apr 27 12:28:28 PDT 2021",
            work_time_in_seconds: "30".to_owned(),
            item: item.to_owned(),
            answer: json!({"answer": answer}).to_string(),
        }
    }
}

pub struct Site(HashMap<String, String>);

impl Site {
    pub fn of(study: Study, url: Option<&str>) -> Site {
        let mut address = Address::default();
        (address.port, address.url) = (0, url.map(str::to_owned));
        if url.is_some() {
            // Its links will not tell the port, so one is found first.
            let free = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
            address.port = free.local_addr().unwrap().port();
        }
        let server = study.listen(&address).unwrap();
        let local = format!("http://127.0.0.1:{}", address.port);
        let direct =
            |link: &str| url.map_or(link.to_owned(), |url| local.clone() + &link[url.len()..]);
        let links =
            server.links().iter().map(|(name, link)| (name.clone(), direct(link))).collect();
        std::thread::spawn(|| server.run().unwrap());
        Site(links)
    }

    pub fn link(&self, name: &str) -> Link {
        Link(self.0[name].clone())
    }

    /// What the crowd's link tells someone with that id, who only looks.
    pub fn look(&self, id: &str) -> Value {
        serde_json::from_str(&self.crowd().get(&format!("/door?PROLIFIC_PID={id}")).1).unwrap()
    }

    /// The link of their own that someone gets by consenting, or why they get none.
    pub fn join(&self, id: &str) -> Result<Link, String> {
        let door = self.crowd().post(&format!("/join?PROLIFIC_PID={id}"), &json!({}));
        let path = door["path"].as_str().ok_or_else(|| door["barrier"].as_str().unwrap())?;
        Ok(Link(format!("{}{path}", self.crowd().0.split("/c/").next().unwrap())))
    }

    /// Without its query.
    pub fn crowd(&self) -> Link {
        Link(self.0["crowd"].split('?').next().unwrap().to_owned())
    }

    pub fn set_excluded(&self, person: &str, is_excluded: bool) {
        let body = json!({"person": person, "is_excluded": is_excluded});
        self.link("owner").post("/exclusion", &body);
    }

    pub fn annotator(&self, number: usize) -> Link {
        self.link(&format!("annotator-{number}"))
    }
}

#[derive(Debug, PartialEq)]
pub struct Link(pub String);

pub fn send(request: RequestBuilder) -> (u16, String) {
    let response = request.send().unwrap();
    (response.status().as_u16(), response.text().unwrap())
}

impl Link {
    pub fn get(&self, path: &str) -> (u16, String) {
        send(HTTP.get(format!("{}{path}", self.0)))
    }

    pub fn request(&self, path: &str, body: &Value) -> RequestBuilder {
        let request = HTTP.post(format!("{}{path}", self.0));
        request.header("content-type", "application/json").body(body.to_string())
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: &Value) -> Value {
        let (status, text) = send(self.request(path, body));
        assert_eq!(status, 200, "{text}");
        serde_json::from_str(&text).unwrap()
    }

    pub fn desk(&self) -> Value {
        serde_json::from_str(&self.get("/desk").1).unwrap()
    }

    /// The person's item, or null.
    pub fn next(&self) -> Value {
        self.post("/next", &json!({}))["item"].take()
    }

    pub fn answering(&self, item: &Value, answer: Value) -> RequestBuilder {
        self.request(&format!("/items/{}/answer", item["number"]), &json!({"answer": answer}))
    }

    /// The receipt.
    #[track_caller]
    pub fn answer(&self, item: &Value, answer: Value) -> Value {
        self.post(&format!("/items/{}/answer", item["number"]), &json!({"answer": answer}))["receipt"].take()
    }

    pub fn skip(&self, item: &Value) {
        self.post(&format!("/items/{}/skip", item["number"]), &json!({}));
    }

    /// Answers items until none is left, and gives their views.
    #[track_caller]
    pub fn work(&self, answer: impl Fn(&Value) -> Value) -> Vec<Value> {
        let items = std::iter::from_fn(|| Some(self.next()).filter(|item| !item.is_null()));
        let done =
            items.inspect(|item| assert_eq!(self.answer(item, answer(&item["view"])), "saved"));
        done.map(|mut item| item["view"].take()).collect()
    }
}

pub fn spans(bounds: &[(usize, usize)]) -> Value {
    json!({"spans": bounds.iter().map(|(start, end)| json!({"start": start, "end": end})).collect::<Vec<_>>()})
}

/// An answer that fits any task on [`TEXT`].
pub fn any_answer(view: &Value) -> Value {
    let count = |list: &Value| list.as_array().map_or(0, Vec::len);
    json!({
        "ratings": [0, 0, 3],
        "spans": view.get("kept").unwrap_or(&spans(&[(42, 61)])["spans"]),
        "justifications": vec!["It is the remedy."; count(&view["kept"])],
        "summary": "Buyers get a refund.",
        "marks": {"intent": true, "units": vec![true; count(&view["judging"]["units"])], "extra": 0, "fluent": true},
    })
}

#[track_caller]
pub fn assert_fails<T>(result: Result<T>, words: &[&str]) {
    assert_has(&result.err().expect("an error").to_string(), words);
}

#[track_caller]
pub fn assert_has(text: &str, words: &[&str]) {
    let missing: Vec<_> = words.iter().filter(|word| !text.contains(**word)).collect();
    assert!(missing.is_empty(), "no {missing:?} in:\n{text}");
}
