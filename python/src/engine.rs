//! A loaded model.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use aspectnews_model::{Arithmetic, Backend, Device, ModelFiles};
use aspectnews_summarize::{
    AskModel, Asking, Aspect, Batch, Document, Documents, Error, Event, Format, Layout, Length,
    Model, ReadOptions, Request, Result, Settings, Source, Summarized, Summarizer, split_keywords,
};
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{parse, work};

#[derive(Deserialize)]
struct Choice {
    /// A system's name or a folder, unless `taught` is the content of a model's file.
    model: String,
    taught: Option<String>,
    encoder: Option<String>,
    reranker: Option<String>,
    precision: Option<Arithmetic>,
}

/// A text, a list of sentences, or a file or folder.
#[derive(Deserialize)]
pub struct Input {
    id: String,
    #[serde(flatten)]
    content: Content,
    query: Option<String>,
    keywords: Option<Keywords>,
    text_column: Option<String>,
    id_column: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Content {
    Text(String),
    Sentences(Vec<String>),
    Path(String),
}

#[derive(Clone, Deserialize)]
#[serde(untagged)]
enum Keywords {
    BetweenCommas(String),
    List(Vec<String>),
}

#[derive(Deserialize)]
struct Wanted {
    keywords: Option<Keywords>,
    questions: Vec<String>,
    sentences: usize,
    words: Option<usize>,
    /// Makes it `ask`.
    min_confidence: Option<f64>,
}

#[derive(Default, Serialize)]
struct Results {
    /// Each document's input, by its index, and its JSON Lines.
    documents: Vec<(usize, String)>,
    errors: Vec<(usize, String)>,
    warnings: Vec<String>,
}

impl Keywords {
    fn list(self) -> Vec<String> {
        match self {
            Self::BetweenCommas(list) => split_keywords(&list),
            Self::List(list) => list,
        }
    }
}

impl Input {
    pub fn documents(&self) -> impl Iterator<Item = Result<Document>> {
        let one = |document| Box::new(std::iter::once(document)) as Box<dyn Iterator<Item = _>>;
        let documents = match &self.content {
            Content::Text(text) => one(Document::from_cell(&self.id, text)),
            Content::Sentences(sentences) => one(Document::from_sentences(&self.id, sentences)),
            Content::Path(path) => {
                let (text_column, id_column) = (self.text_column.clone(), self.id_column.clone());
                let options = ReadOptions { text_column, id_column, ..ReadOptions::default() };
                match Documents::new(Source::at(Path::new(path)), options) {
                    Ok(documents) => Box::new(documents),
                    Err(error) => one(Err(error)),
                }
            }
        };
        documents.map(|document| {
            let mut document = document?;
            document.query = self.query.clone().or(document.query);
            document.keywords = self.keywords.clone().map_or(document.keywords, Keywords::list);
            Ok(document)
        })
    }
}

impl Choice {
    fn model(&self) -> Result<Model> {
        let saved = Path::new(&self.model).join(AskModel::FILE);
        let json = match (&self.taught, Model::untrained(&self.model)) {
            (Some(json), _) => json.clone().into_bytes(),
            (None, Some(model)) => return Ok(model),
            (None, None) if saved.is_file() => {
                std::fs::read(saved).map_err(|it| Error::file(&self.model, it))?
            }
            (None, None) => return Ok(Model::Trained(ModelFiles::fetch(&self.model)?)),
        };
        Ok(Model::Ask(Box::new(AskModel::parse(&self.model, &json)?)))
    }

    fn load(self) -> Result<Summarizer> {
        let model = self.model()?.with_encoders(self.encoder.as_deref(), self.reranker.as_deref());
        let arithmetic = self.precision.unwrap_or_else(|| Device::Cpu.fastest_for_inference());
        let backend = Backend::for_inference(Device::Cpu, arithmetic)?;
        let mut settings = Settings { backend, ..Settings::default() };
        settings.encoder = self.encoder.unwrap_or(settings.encoder);
        Summarizer::load(model, settings)
    }
}

impl Wanted {
    fn request(&self) -> Result<Request> {
        let keywords = self.keywords.clone().map(|it| Aspect::keywords(&it.list()));
        let aspects: Vec<_> =
            keywords.into_iter().chain(self.questions.iter().map(|it| Aspect::query(it))).collect();
        if aspects.iter().any(|aspect| aspect.question().trim().is_empty()) {
            return Err(Error::Request("the keywords or a question are empty".to_owned()));
        }
        let length = self.words.map_or(Length::Sentences(self.sentences), Length::Words);
        Ok(Request { aspects, length, ..Request::default() })
    }
}

#[pyclass(frozen, module = "aspectnews._native")]
pub struct Engine(pub Arc<Summarizer>);

#[pymethods]
impl Engine {
    #[new]
    fn new(py: Python<'_>, choice: &str) -> PyResult<Self> {
        let choice: Choice = parse(choice)?;
        work::run(py, None, |_| choice.load()).map(|it| Self(Arc::new(it)))
    }

    /// The questions that it was taught.
    fn questions(&self) -> Vec<String> {
        self.0.ask_model().into_iter().flat_map(AskModel::questions).map(str::to_owned).collect()
    }

    fn run(
        &self,
        py: Python<'_>,
        inputs: &str,
        wanted: &str,
        progress: Bound<'_, PyAny>,
    ) -> PyResult<String> {
        let (inputs, wanted, summarizer): (Vec<Input>, Wanted, _) =
            (parse(inputs)?, parse(wanted)?, Arc::clone(&self.0));
        work::run(py, Some(progress), move |watch| {
            let results = summarize(&summarizer, &inputs, &wanted, watch)?;
            serde_json::to_string(&results).map_err(Error::other)
        })
    }

    fn trim(
        &self,
        py: Python<'_>,
        question: String,
        passages: Vec<String>,
        words: usize,
    ) -> PyResult<String> {
        let summarizer = Arc::clone(&self.0);
        work::run(py, None, move |_| {
            let passages = passages.iter().map(|text| Document::from_cell("a passage", text));
            let kept = summarizer.trim(&question, &passages.collect::<Result<Vec<_>>>()?, words)?;
            serde_json::to_string(&kept).map_err(Error::other)
        })
    }
}

fn summarize(
    summarizer: &Summarizer,
    inputs: &[Input],
    wanted: &Wanted,
    watch: &work::Watch,
) -> Result<Results> {
    let (request, results) = (&wanted.request()?, RefCell::new(Results::default()));
    let asking = wanted.min_confidence.map(|least| Asking::new(least, None)).transpose()?;
    // Summaries come in the order of their documents, so this says whose each is.
    let (origins, left) = (RefCell::new(VecDeque::new()), std::cell::Cell::new(0));
    let documents = inputs.iter().enumerate().flat_map(|(at, input)| {
        let mut documents = input.documents();
        let left = &left;
        std::iter::from_fn(move || {
            let document = documents.next()?;
            left.set(documents.size_hint().0 + inputs.len() - at - 1);
            Some((at, document))
        })
    });
    let documents = documents.filter_map(|(at, document)| {
        let mut results = results.borrow_mut();
        let document =
            document.and_then(|it| if asking.is_some() { request.askable(it) } else { Ok(it) });
        let document =
            document.inspect_err(|error| results.errors.push((at, error.to_string()))).ok()?;
        results.warnings.extend_from_slice(document.warnings());
        origins.borrow_mut().push_back(at);
        Some(Ok(document))
    });
    let tell = |event| match event {
        Event::Summarized(summarized) => {
            let origin = origins.borrow_mut().pop_front().expect("each document has one result");
            results.borrow_mut().documents.push((origin, lines(&summarized)?));
            Ok(())
        }
        Event::Skipped(error) => Err(error),
        Event::Progress(tally) => watch.report(tally.read, tally.read + left.get()),
    };
    watch.report(0, inputs.len())?;
    let batch = Batch { summarizer, request, cache: None };
    match asking {
        Some(asking) => batch.ask(asking, documents, tell)?,
        None => batch.run(documents, tell)?,
    };
    Ok(results.take())
}

fn lines(summarized: &Summarized) -> Result<String> {
    let mut bytes = Vec::new();
    let mut writer = Format::Jsonl.writer(Layout::default(), &mut bytes)?;
    writer.write(summarized)?;
    writer.finish()?;
    String::from_utf8(bytes).map_err(Error::other)
}
