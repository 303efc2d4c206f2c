//! A source as Arrow columns, for SQL.

use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch, StringArray};
use arrow::compute::cast;
use arrow::datatypes::DataType;

use crate::records::columnar::{ParquetFile, is_parquet};
use crate::{Documents, Error, ReadOptions, Result, Source, records};

/// The `sources` that `name` stands for, as one or more batches. A table keeps its columns, and
/// documents have the columns `id` and `text`. A bad row is an error, since a count that left it
/// out would be wrong.
#[doc(hidden)]
pub fn batches(name: &str, mut sources: Vec<Source>, warn: fn(&str)) -> Result<Vec<RecordBatch>> {
    if !records::is_table(name) || sources.len() > 1 {
        return Ok(vec![documents(sources)?]);
    }
    let bytes = sources.remove(0).read()?;
    if is_parquet(&bytes) {
        return ParquetFile::in_memory(name, bytes)?.batches();
    }
    let names = records::columns(name, bytes.clone(), None)?;
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let rows: Vec<_> = records::read(name, bytes, &[], &names, None)?.collect::<Result<_>>()?;
    if names.is_empty() {
        return Err(Error::file(name, "it has no columns"));
    }
    let column = |(at, name): (usize, &&str)| {
        let cells = rows.iter().map(|row| row.values[at].as_deref());
        // SQL folds a bare name to lower case, so `Text` could only be reached in quotes.
        let name = name.to_lowercase();
        typed(&name, cells.collect(), warn).map(|cells| (name, cells))
    };
    let columns: Vec<_> = names.iter().enumerate().map(column).collect::<Result<_>>()?;
    Ok(vec![RecordBatch::try_from_iter(columns).map_err(Error::other)?])
}

/// A column becomes numbers where every cell is plainly one. An id such as `007` or `1.10` stays text.
fn typed(name: &str, cells: StringArray, warn: fn(&str)) -> Result<ArrayRef> {
    let trimmed: StringArray = cells.iter().map(|cell| cell.map(str::trim)).collect();
    let all = |fits: &dyn Fn(&str) -> bool| {
        trimmed.iter().flatten().all(fits) && trimmed.iter().any(|cell| cell.is_some())
    };
    let is_number = |cell: &str| {
        // A long run of digits is an id, which a float would round.
        (cell.len() < 16 || cell.contains('.')) && cell.parse::<serde_json::Number>().is_ok()
    };
    let is_id = name == "id" || name.ends_with("_id");
    if all(&|cell| cell.parse::<i64>().is_ok_and(|n| n.to_string() == cell)) {
        return cast(&trimmed, &DataType::Int64).map_err(Error::other);
    } else if !is_id && all(&is_number) {
        return cast(&trimmed, &DataType::Float64).map_err(Error::other);
    } else if let Some(cell) = trimmed.iter().flatten().find(|cell| cell.contains(','))
        && all(&|cell| cell.replace([',', '.'], "").parse::<i64>().is_ok())
    {
        warn(&format!(
            "warning: {name} is read as text, since the comma in {cell} could mark thousands or decimals\n  \
             make it a number with replace() and CAST"
        ));
    }
    Ok(Arc::new(cells))
}

/// The `id` and `text` of each document, with a sentence to a paragraph.
fn documents(sources: Vec<Source>) -> Result<RecordBatch> {
    let (mut ids, mut texts) = (Vec::new(), Vec::new());
    for document in Documents::new(sources, ReadOptions::default())? {
        let document = document?;
        texts.push(document.sentences().join("\n\n"));
        ids.push(document.id);
    }
    let column = |cells: Vec<String>| Arc::new(StringArray::from(cells)) as ArrayRef;
    RecordBatch::try_from_iter([("id", column(ids)), ("text", column(texts))]).map_err(Error::other)
}
