//! One question as it is being taught.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use aspectnews_summarize::teaching::{self, Corpus, MAX_TEACHING_SENTENCES, Spot, Verdict};
use aspectnews_summarize::{Error, Result, Summarizer};
use pyo3::prelude::*;

use crate::engine::{Engine, Input};
use crate::{exception, parse, work};

/// Documents to encode between two reports of progress.
const AT_ONCE: usize = 32;

#[pyclass(frozen, module = "aspectnews._native")]
pub struct Pupil {
    pupil: Mutex<teaching::Pupil>,
    summarizer: Arc<Summarizer>,
    /// Each document's input, by its index, with its id and its sentences.
    #[pyo3(get)]
    documents: Vec<(usize, String, Vec<String>)>,
    /// Files and rows that could not be read, each with its input's index.
    #[pyo3(get)]
    errors: Vec<(usize, String)>,
}

#[pymethods]
impl Pupil {
    #[new]
    fn new(
        py: Python<'_>,
        engine: &Engine,
        inputs: &str,
        question: String,
        progress: Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        let (inputs, summarizer): (Vec<Input>, _) = (parse(inputs)?, Arc::clone(&engine.0));
        work::run(py, Some(progress), move |watch| {
            Self::study(summarizer, &inputs, &question, watch)
        })
    }

    /// The document and position of the sentence that it would learn most from.
    fn next(&self, py: Python<'_>, skipped: Vec<(usize, usize)>) -> Option<(usize, usize)> {
        let skipped: HashSet<_> =
            skipped.into_iter().map(|(document, position)| Spot { document, position }).collect();
        py.detach(|| self.pupil().next(&skipped)).map(|spot| (spot.document, spot.position))
    }

    /// Each verdict is a document, a position in it, and whether that sentence is an answer.
    fn learn(&self, py: Python<'_>, verdicts: Vec<(usize, usize, bool)>) -> PyResult<()> {
        let learn = || {
            let mut pupil = self.pupil();
            for (document, position, is_yes) in verdicts {
                let verdict = if is_yes { Verdict::Yes } else { Verdict::No };
                let judgment = pupil.judgment(document, Some(position), verdict);
                pupil.hear(&judgment, &self.summarizer)?;
            }
            pupil.refit();
            Ok(())
        };
        py.detach(|| work::with_threads(learn)).map_err(exception)
    }

    /// The content of the model's file.
    fn model(&self, py: Python<'_>) -> PyResult<String> {
        let mut model = self.summarizer.ask_model().map_err(exception)?.clone();
        py.detach(|| self.pupil().write_to(&mut model));
        Ok(String::from_utf8(model.to_json())?)
    }
}

impl Pupil {
    fn pupil(&self) -> MutexGuard<'_, teaching::Pupil> {
        self.pupil.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn study(
        summarizer: Arc<Summarizer>,
        inputs: &[Input],
        question: &str,
        watch: &work::Watch,
    ) -> Result<Self> {
        let (mut read, mut documents, mut errors, mut sentences) =
            (Vec::new(), Vec::new(), Vec::new(), 0);
        for (at, input) in inputs.iter().enumerate() {
            for document in input.documents() {
                let Ok(document) = document.inspect_err(|it| errors.push((at, it.to_string())))
                else {
                    continue;
                };
                sentences += document.sentences().len();
                if sentences > MAX_TEACHING_SENTENCES {
                    return Err(Error::Request(format!(
                        "the documents have over {MAX_TEACHING_SENTENCES} sentences; teach on a sample"
                    )));
                }
                documents.push((at, document.id.clone(), document.sentences().to_vec()));
                read.push(document);
            }
        }
        let (mut studied, mut guesses) = (Vec::new(), Vec::new());
        for some in read.chunks(AT_ONCE) {
            watch.report(studied.len(), read.len())?;
            let some = summarizer.study(some.to_vec())?;
            guesses.extend(summarizer.guess(&some, question)?);
            studied.extend(some);
        }
        let pupil =
            Mutex::new(teaching::Pupil::new(Arc::new(Corpus::new(studied)), question, guesses));
        Ok(Self { pupil, summarizer, documents, errors })
    }
}
