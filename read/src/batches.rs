//! A source as Arrow columns, for SQL.

mod types;

use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch, RecordBatchOptions, StringArray};
use arrow::datatypes::{Field, Schema, SchemaRef};

use self::types::{Census, convert};
use crate::file::{File, each_guarded, guarded};
use crate::format::Format;
use crate::records::{self, Column, ParquetFile, Record, Table, as_records};
use crate::{Documents, Error, ReadOptions, Result, Source};

/// A batch ends at whichever comes first.
const BATCH_ROWS: usize = 1024;
const BATCH_BYTES: usize = 4 << 20;

pub(crate) type BatchIterator = Box<dyn Iterator<Item = Result<RecordBatch>> + Send>;

/// A table that can be read any number of times, a batch at a time.
#[doc(hidden)]
pub struct Batches {
    pub schema: SchemaRef,
    /// The size of the file that is read each time.
    pub file_bytes: u64,
    rows: Rows,
}

enum Rows {
    Documents(RecordBatch),
    Parquet(File),
    /// With the names that the file gives its columns.
    Text(File, &'static Table, Vec<String>),
}

impl Batches {
    /// The `sources` that `name` stands for. A table keeps its columns, and documents have the
    /// columns `id` and `text`. A bad row is an error, since a count that left it out would be
    /// wrong. A bad file among others gets a warning.
    pub fn open(name: &str, mut sources: Vec<Source>, warn: fn(&str)) -> Result<Self> {
        if !records::is_table(name) || sources.len() > 1 {
            let batch = documents(sources, warn)?;
            return Ok(Self {
                schema: batch.schema(),
                file_bytes: 0,
                rows: Rows::Documents(batch),
            });
        }
        let file = File::open(name, sources.remove(0).content()?, Format::of_name(name), None)?;
        let (schema, rows) = guarded(name, || {
            if file.format.name == "parquet" {
                return Ok((ParquetFile::of(&file)?.schema(), Rows::Parquet(file.clone())));
            }
            let table = Table::of(&file)?;
            let names = (table.columns)(&file)?;
            Ok((schema(&file, table, &names, warn)?, Rows::Text(file.clone(), table, names)))
        })?;
        file.take_warnings().iter().for_each(|warning| warn(&format!("warning: {warning}")));
        Ok(Self { schema, file_bytes: file.content.size, rows })
    }

    /// The first batch is empty, so that there is always a schema.
    pub fn all(&self) -> Result<Vec<RecordBatch>> {
        let batches = self.read(&Vec::from_iter(0..self.schema.fields().len()))?;
        [Ok(RecordBatch::new_empty(self.schema.clone()))].into_iter().chain(batches).collect()
    }

    /// The columns at `projection`, in that order.
    pub fn read(&self, projection: &[usize]) -> Result<BatchIterator> {
        match &self.rows {
            Rows::Documents(batch) => {
                Ok(Box::new([batch.project(projection).map_err(Error::other)].into_iter()))
            }
            Rows::Parquet(file) => {
                Ok(Box::new(each_guarded(&file.name, ParquetFile::of(file)?.batches(projection)?)))
            }
            Rows::Text(file, table, names) => {
                let schema = Arc::new(self.schema.project(projection).map_err(Error::other)?);
                let (mut rows, projection) = (text_rows(file, table, names)?, projection.to_vec());
                Ok(Box::new(std::iter::from_fn(move || {
                    next_batch(&mut rows, &schema, &projection).transpose()
                })))
            }
        }
    }
}

fn text_rows(file: &File, table: &Table, names: &[String]) -> Result<records::Records> {
    let columns = names.iter().map(|name| Column::required(&[name]));
    Ok(as_records(table.read(file, columns.collect())?))
}

/// Reads the whole file, since its last row may be the one that makes a column text.
fn schema(file: &File, table: &Table, names: &[String], warn: fn(&str)) -> Result<SchemaRef> {
    let mut censuses: Vec<_> = names.iter().map(|_| Census::default()).collect();
    for row in text_rows(file, table, names)? {
        let Record { line, values } = row?;
        let cells = censuses.iter_mut().zip(&values);
        cells.for_each(|(census, cell)| cell.iter().for_each(|cell| census.count(line, cell)));
    }
    if names.is_empty() {
        return Err(Error::file(&file.name, "it has no columns"));
    }
    let field = |(name, census): (&String, Census)| {
        // SQL folds a bare name to lower case, so `Text` could only be reached in quotes.
        let name = name.to_lowercase();
        Field::new(&name, census.data_type(&name, warn), true)
    };
    Ok(Arc::new(Schema::new(names.iter().zip(censuses).map(field).collect::<Vec<_>>())))
}

fn next_batch(
    rows: &mut records::Records,
    schema: &SchemaRef,
    projection: &[usize],
) -> Result<Option<RecordBatch>> {
    let (mut some, mut bytes) = (Vec::new(), 0);
    while some.len() < BATCH_ROWS
        && bytes < BATCH_BYTES
        && let Some(Record { values, .. }) = rows.next().transpose()?
    {
        bytes += values.iter().flatten().map(String::len).sum::<usize>();
        some.push(values);
    }
    if some.is_empty() {
        return Ok(None);
    }
    let columns = projection.iter().zip(schema.fields());
    let columns = columns
        .map(|(&at, field)| convert(some.iter().map(|row| row[at].as_deref()), field.data_type()));
    // A count asks for no column.
    let options = RecordBatchOptions::new().with_row_count(Some(some.len()));
    RecordBatch::try_new_with_options(schema.clone(), columns.collect(), &options)
        .map(Some)
        .map_err(Error::other)
}

/// The `id` and `text` of each document, with a sentence to a paragraph.
fn documents(sources: Vec<Source>, warn: fn(&str)) -> Result<RecordBatch> {
    let (mut ids, mut texts, is_alone) = (Vec::new(), Vec::new(), sources.len() == 1);
    for document in Documents::new(sources, ReadOptions::default())? {
        match document {
            Ok(document) => {
                document.warnings().iter().for_each(|warning| warn(&format!("warning: {warning}")));
                texts.push(document.sentences().join("\n\n"));
                ids.push(document.id);
            }
            Err(error) if is_alone || matches!(error, Error::Row { .. }) => return Err(error),
            Err(error) => warn(&format!("warning: left out of the table: {error}")),
        }
    }
    let column = |cells: Vec<String>| Arc::new(StringArray::from(cells)) as ArrayRef;
    RecordBatch::try_from_iter([("id", column(ids)), ("text", column(texts))]).map_err(Error::other)
}

/// All of [`Batches::open`], as one or more batches.
#[doc(hidden)]
pub fn batches(name: &str, sources: Vec<Source>, warn: fn(&str)) -> Result<Vec<RecordBatch>> {
    Batches::open(name, sources, warn)?.all()
}
