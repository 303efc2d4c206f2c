//! ROUGE and BERTScore of pairs of a candidate and a reference.

use std::sync::Arc;

use aspectnews_model::{Backend, Embedder, ModelFiles, Precision};
use aspectnews_summarize::Result;
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::work;

type Pair = [String; 2];

/// Scores `pairs` so many at a time, with a report of progress between.
fn in_parts(
    py: Python<'_>,
    (pairs, at_once): (Vec<Pair>, usize),
    progress: Bound<'_, PyAny>,
    score: impl Fn(&[Pair]) -> Result<Vec<[f64; 3]>> + Send + 'static,
) -> PyResult<Vec<[f64; 3]>> {
    work::run(py, Some(progress), move |watch| {
        let mut scores = Vec::new();
        for some in pairs.chunks(at_once) {
            watch.report(scores.len(), pairs.len())?;
            scores.extend(score(some)?);
        }
        Ok(scores)
    })
}

/// The F-measures of ROUGE-1, ROUGE-2 and ROUGE-L.
#[pyfunction]
pub fn rouge(
    py: Python<'_>,
    pairs: Vec<Pair>,
    progress: Bound<'_, PyAny>,
) -> PyResult<Vec<[f64; 3]>> {
    in_parts(py, (pairs, 4096), progress, |pairs| {
        let scores = pairs
            .par_iter()
            .map(|[candidate, reference]| aspectnews_text::rouge::score(candidate, reference));
        Ok(scores.map(|it| [it.rouge1, it.rouge2, it.rouge_l]).collect())
    })
}

#[pyclass(frozen, module = "aspectnews._native")]
pub struct BertScorer(Arc<Embedder>);

#[pymethods]
impl BertScorer {
    #[new]
    fn new(py: Python<'_>, model: String, layer: Option<usize>) -> PyResult<Self> {
        work::run(py, None, move |_| {
            let embedder =
                Embedder::load(ModelFiles::fetch(&model)?, layer, &Backend::cpu(Precision::F32))?;
            Ok(Self(Arc::new(embedder)))
        })
    }

    /// Precision, recall and F1.
    fn score(
        &self,
        py: Python<'_>,
        pairs: Vec<Pair>,
        progress: Bound<'_, PyAny>,
    ) -> PyResult<Vec<[f64; 3]>> {
        let embedder = Arc::clone(&self.0);
        in_parts(py, (pairs, 64), progress, move |pairs| {
            let pairs: Vec<_> = pairs.iter().map(|it| it.each_ref().map(String::as_str)).collect();
            let scores = embedder.bertscore_pairs(&pairs)?.into_iter();
            Ok(scores.map(|it| [it.precision, it.recall, it.f1].map(f64::from)).collect())
        })
    }
}
