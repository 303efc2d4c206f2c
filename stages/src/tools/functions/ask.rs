//! `ask(text, question)` and `ask(text, question, model)`, which give `{answer, confidence}`.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use arrow::array::{Array, ArrayRef, Float64Array, StringArray, StructArray};
use arrow::datatypes::{DataType, Field, Fields};
use aspectnews_model::Backend;
use aspectnews_pipeline::StoreOptions;
use aspectnews_summarize::{Asking, Batch, Document, Event, Request, Settings, Summarizer};
use datafusion::logical_expr::{
    ColumnarValue, ScalarUDF, Signature, SimpleScalarUDF, TypeSignature, Volatility,
};

use super::{failure, outside_the_runtime, texts};
use crate::models;

struct Models {
    settings: Settings,
    options: StoreOptions,
    loaded: Mutex<HashMap<String, Arc<Summarizer>>>,
}

impl Models {
    fn get(&self, name: &str) -> Result<Arc<Summarizer>> {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if !loaded.contains_key(name) {
            let model = outside_the_runtime(|| models::open(name, &self.options))?;
            loaded
                .insert(name.to_owned(), Arc::new(Summarizer::load(model, self.settings.clone())?));
        }
        Ok(Arc::clone(&loaded[name]))
    }
}

fn fields() -> Fields {
    let answer = Field::new("answer", DataType::Utf8, true);
    Fields::from(vec![answer, Field::new("confidence", DataType::Float64, true)])
}

pub(super) fn function(backend: Backend, options: StoreOptions) -> ScalarUDF {
    let settings = Settings { backend, ..Settings::default() };
    let models = Models { settings, options, loaded: Mutex::default() };
    let call = move |values: &[ColumnarValue]| {
        Ok(answers(&ColumnarValue::values_to_arrays(values)?, &models).map_err(failure)?.into())
    };
    let forms = [2, 3].map(|count| TypeSignature::Exact(vec![DataType::Utf8; count]));
    let signature = Signature::one_of(forms.into(), Volatility::Immutable);
    let result = DataType::Struct(fields());
    SimpleScalarUDF::new_with_signature("ask", signature, result, Arc::new(call)).into()
}

/// A null text or question gives a null, and a silent document a null answer.
fn answers(arguments: &[ArrayRef], models: &Models) -> Result<ArrayRef> {
    let (text, questions) = (texts(&arguments[0])?, texts(&arguments[1])?);
    let names = arguments.get(2).map(texts).transpose()?;
    let mut rows_by_model = BTreeMap::<_, Vec<_>>::new();
    for row in (0..text.len()).filter(|&row| text.is_valid(row) && questions.is_valid(row)) {
        anyhow::ensure!(
            !questions.value(row).trim().is_empty(),
            "ask(text, question) has an empty question"
        );
        let name = names.as_ref().filter(|it| it.is_valid(row)).map_or("ask", |it| it.value(row));
        rows_by_model.entry(name).or_default().push(row);
    }
    let (mut answers, mut confidences) = (vec![None; text.len()], vec![None; text.len()]);
    for (name, rows) in rows_by_model {
        let document = |&row: &usize| {
            let mut document = Document::from_cell("a text", text.value(row))?;
            document.query = Some(questions.value(row).to_owned());
            Ok(document)
        };
        let mut places = rows.iter();
        let batch =
            Batch { summarizer: &*models.get(name)?, request: &Request::default(), cache: None };
        batch.ask(Asking::default(), rows.iter().map(document), |event| {
            match event {
                Event::Summarized(done) => {
                    let (row, summary) = (
                        *places.next().expect("each document has one summary"),
                        &done.summaries[0],
                    );
                    answers[row] = Some(summary.text(&done.document)).filter(|it| !it.is_empty());
                    confidences[row] = summary.confidence;
                }
                Event::Skipped(error) => return Err(error),
                Event::Progress(_) => {}
            }
            Ok(())
        })?;
    }
    let present = confidences.iter().map(Option::is_some).collect();
    let columns: Vec<ArrayRef> =
        vec![Arc::new(StringArray::from(answers)), Arc::new(Float64Array::from(confidences))];
    Ok(Arc::new(StructArray::try_new(fields(), columns, Some(present))?))
}
