//! What SQL offers beyond a run's tables: `summarize`, `ask`, `rouge` and `bertscore`, and users' own files.

mod ask;
mod file_table;
mod files;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Once, PoisonError};

use anyhow::{Result, bail};
use arrow::array::{Array, ArrayRef, AsArray, Float64Array, StringArray, StructArray};
use arrow::compute::cast;
use arrow::datatypes::{DataType, Field, Fields, Int64Type};
use aspectnews_model::{Backend, Embedder, ModelFiles};
use aspectnews_pipeline::{Sql, Store, StoreOptions, say};
use aspectnews_summarize::{
    Batch, Document, Event, Length, Model, Request, Settings, Summarizer, split_keywords,
};
use aspectnews_text::rouge::{self, Rouge};
use datafusion::error::DataFusionError;
use datafusion::logical_expr::{ColumnarValue, ScalarUDF, Volatility, create_udf};

pub use files::{destination, file, sources};

/// BERTScore's model and layer: those of the paper's oracle.
const BERTSCORE: (&str, usize) = ("albert/albert-base-v2", 9);

/// A session on `run`, with the functions and with files as tables. Where the store has no run, it has
/// those alone, and a query for any other table is told so.
pub fn session(store: &Store, run: &str, backend: Backend, options: StoreOptions) -> Result<Sql> {
    let (sql, no_run) = match Sql::open(store, run, &aspectnews_schemas::tables()) {
        Ok(sql) => (sql, None),
        Err(error) if store.runs()?.is_empty() => (Sql::without_runs(), Some(error.to_string())),
        Err(error) => return Err(error.into()),
    };
    all_with(backend, options.clone()).into_iter().for_each(|it| sql.context().register_udf(it));
    files::register(sql.context(), options, no_run);
    Ok(sql)
}

/// The functions. Each loads its model the first time that it is called.
pub fn all(backend: Backend) -> Vec<ScalarUDF> {
    all_with(backend, StoreOptions::default())
}

/// As [`all`], where `options` say how `ask` reaches a model in a bucket.
pub fn all_with(backend: Backend, options: StoreOptions) -> Vec<ScalarUDF> {
    let ask = ask::function(backend.clone(), options);
    vec![summarize(backend.clone()), ask, rouge(), rouge_any_script(), bertscore(backend)]
}

fn failure(error: impl Into<anyhow::Error>) -> DataFusionError {
    DataFusionError::External(error.into().into())
}

fn function(
    name: &str,
    arguments: Vec<DataType>,
    result: DataType,
    body: impl Fn(&[ArrayRef]) -> Result<ArrayRef> + Send + Sync + 'static,
) -> ScalarUDF {
    let call = move |values: &[ColumnarValue]| {
        Ok(body(&ColumnarValue::values_to_arrays(values)?).map_err(failure)?.into())
    };
    create_udf(name, arguments, result, Volatility::Immutable, Arc::new(call))
}

/// Does `work` on a thread of its own. A query runs inside an async runtime, where reading a bucket
/// or downloading a model may not block.
fn outside_the_runtime<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let done = std::thread::scope(|scope| scope.spawn(work).join());
    done.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// A model that is loaded by the first query to need it.
fn lazy<T: Send>(load: impl Fn() -> Result<T> + Sync) -> impl Fn() -> Result<Arc<T>> {
    let slot = Mutex::new(None);
    move || match &mut *slot.lock().unwrap_or_else(PoisonError::into_inner) {
        Some(model) => Ok(Arc::clone(model)),
        empty => Ok(Arc::clone(empty.insert(Arc::new(outside_the_runtime(&load)?)))),
    }
}

fn texts(array: &ArrayRef) -> Result<StringArray> {
    Ok(cast(array, &DataType::Utf8)?.as_string().clone())
}

/// `summarize(text, keywords, n)`. Keywords are separated by commas; with none it is generic.
fn summarize(backend: Backend) -> ScalarUDF {
    let settings = Settings { backend, ..Settings::default() };
    let summarizer = lazy(move || Ok(Summarizer::load(Model::Semantic, settings.clone())?));
    let types = vec![DataType::Utf8, DataType::Utf8, DataType::Int64];
    function("summarize", types, DataType::Utf8, move |arguments| {
        let (text, keywords) = (texts(&arguments[0])?, texts(&arguments[1])?);
        let mut rows_by_length = HashMap::<_, Vec<_>>::new();
        for (row, length) in arguments[2].as_primitive::<Int64Type>().iter().enumerate() {
            match length.filter(|_| text.is_valid(row)) {
                Some(..1) => bail!("summarize(text, keywords, n) needs an n of 1 or more"),
                Some(length) => rows_by_length.entry(length as usize).or_default().push(row),
                None => {}
            }
        }
        let mut summaries = vec![None; text.len()];
        for (length, rows) in rows_by_length {
            let document = |&row: &usize| {
                let mut document = Document::from_cell("a text", text.value(row))?;
                if keywords.is_valid(row) {
                    document.keywords = split_keywords(keywords.value(row));
                }
                Ok(document)
            };
            let request = Request { length: Length::Sentences(length), ..Request::default() };
            let mut places = rows.iter();
            let batch = Batch { summarizer: &*summarizer()?, request: &request, cache: None };
            batch.run(rows.iter().map(document), |event| {
                match event {
                    Event::Summarized(done) => {
                        let row = places.next().expect("each document has one summary");
                        summaries[*row] = Some(done.summaries[0].text(&done.document));
                    }
                    Event::Skipped(error) => return Err(error),
                    Event::Progress(_) => {}
                }
                Ok(())
            })?;
        }
        Ok(Arc::new(StringArray::from(summaries)))
    })
}

/// A function of a candidate and a reference that gives three named scores, or null for a null.
fn metric(
    name: &str,
    scores: [&str; 3],
    score: impl Fn(&[[&str; 2]]) -> Result<Vec<[f64; 3]>> + Send + Sync + 'static,
) -> ScalarUDF {
    let fields = Fields::from_iter(scores.map(|name| Field::new(name, DataType::Float64, true)));
    let result = DataType::Struct(fields.clone());
    function(name, vec![DataType::Utf8; 2], result, move |arguments| {
        let (candidates, references) = (texts(&arguments[0])?, texts(&arguments[1])?);
        let rows = candidates.iter().zip(&references).map(|(a, b)| Some([a?, b?]));
        let rows: Vec<_> = rows.collect();
        let mut scored = score(&rows.iter().flatten().copied().collect::<Vec<_>>())?.into_iter();
        let rows: Vec<_> = rows.iter().map(|row| row.and_then(|_| scored.next())).collect();
        let column = |at: usize| {
            Arc::new(Float64Array::from_iter(rows.iter().map(|row| Some((*row)?[at])))) as ArrayRef
        };
        let present = rows.iter().map(Option::is_some).collect();
        Ok(Arc::new(StructArray::try_new(
            fields.clone(),
            (0..3).map(column).collect(),
            Some(present),
        )?))
    })
}

const ROUGE_SCORES: [&str; 3] = ["rouge1", "rouge2", "rougeL"];

fn rouge() -> ScalarUDF {
    let warning = Once::new();
    metric("rouge", ROUGE_SCORES, move |pairs| {
        if pairs.as_flattened().iter().any(|text| rouge::drops_letters(text)) {
            warning.call_once(|| {
                say("warning: rouge() sees only a-z and 0-9; rouge_any_script() keeps other letters");
            });
        }
        Ok(rouge_scores(pairs, rouge::score))
    })
}

fn rouge_any_script() -> ScalarUDF {
    metric("rouge_any_script", ROUGE_SCORES, |pairs| {
        Ok(rouge_scores(pairs, rouge::score_any_script))
    })
}

fn rouge_scores(pairs: &[[&str; 2]], score: fn(&str, &str) -> Rouge) -> Vec<[f64; 3]> {
    let scores = pairs.iter().map(|[candidate, reference]| score(candidate, reference));
    scores.map(|score| [score.rouge1, score.rouge2, score.rouge_l]).collect()
}

fn bertscore(backend: Backend) -> ScalarUDF {
    let (model, layer) = BERTSCORE;
    // A metric's value is compared with published ones, which int8 would move.
    let backend = backend.without_int8();
    let embedder =
        lazy(move || Ok(Embedder::load(ModelFiles::fetch(model)?, Some(layer), &backend)?));
    metric("bertscore", ["precision", "recall", "f1"], move |pairs| {
        let scores = embedder()?.bertscore_pairs(pairs)?.into_iter();
        Ok(scores.map(|it| [it.precision, it.recall, it.f1].map(f64::from)).collect())
    })
}
