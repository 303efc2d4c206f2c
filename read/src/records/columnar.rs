//! Parquet. Only the parts of a file that hold the wanted rows and columns are fetched.

use std::collections::BTreeSet;
use std::io::BufReader;
use std::ops::Range;

use arrow::array::{Array, AsArray, RecordBatch};
use arrow::datatypes::{DataType, SchemaRef};
use arrow::error::ArrowError;
use arrow::util::display::array_value_to_string;
use bytes::Bytes;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};
use serde_json::Value;

use super::{Column, Record, Row, Rows, Table, as_records, locate};
use crate::batches::BatchIterator;
use crate::content::Content;
use crate::file::File;
use crate::{Error, Result};

pub(crate) const PARQUET: Table = Table {
    columns: |file| Ok(ParquetFile::of(file)?.header()),
    rows: |file, columns| ParquetFile::of(file)?.rows(&columns, 0..usize::MAX),
    is_flat: false,
};

/// Rows that are decoded at once. Each may be a whole document.
const BATCH_ROWS: usize = 256;

/// A Parquet file whose footer has been read.
pub struct ParquetFile {
    name: String,
    builder: ParquetRecordBatchReaderBuilder<Content>,
}

impl ParquetFile {
    /// `fetch` gives a range of the file's `size` bytes.
    pub fn open(
        name: &str,
        size: u64,
        fetch: impl Fn(Range<u64>) -> Result<Bytes> + Send + Sync + 'static,
    ) -> Result<Self> {
        Self::new(name, Content::new(size, fetch))
    }

    pub(crate) fn of(file: &File) -> Result<Self> {
        Self::new(&file.name, file.content.clone())
    }

    fn new(name: &str, content: Content) -> Result<Self> {
        let builder = ParquetRecordBatchReaderBuilder::try_new(content).map_err(|error| {
            unreadable(
                name,
                format!("{error}\n  it is not a whole Parquet file; download or export it again"),
            )
        })?;
        Ok(Self { name: name.to_owned(), builder })
    }

    pub fn row_count(&self) -> usize {
        self.builder.metadata().file_metadata().num_rows() as usize
    }

    /// As [`read`](super::read), for the rows in `range`.
    pub fn records(
        self,
        required: &[&str],
        optional: &[&str],
        range: Range<usize>,
    ) -> Result<Box<dyn Iterator<Item = Result<Record>> + Send>> {
        Ok(as_records(self.rows(&Column::all(required, optional), range)?))
    }

    pub(crate) fn schema(&self) -> SchemaRef {
        self.builder.schema().clone()
    }

    /// The columns at `projection`, in that order and in their own types.
    pub(crate) fn batches(self, projection: &[usize]) -> Result<BatchIterator> {
        let Self { name, builder } = self;
        // The reader gives columns in the file's order.
        let in_file = BTreeSet::from_iter(projection.iter().copied());
        let order: Vec<_> = projection.iter().map(|at| in_file.range(..at).count()).collect();
        let mask = ProjectionMask::roots(builder.parquet_schema(), in_file);
        let builder = builder.with_projection(mask).with_batch_size(BATCH_ROWS);
        let batches = builder.build().map_err(|error| unreadable(&name, error))?;
        let ordered = batches.map(move |batch| batch?.project(&order));
        Ok(Box::new(ordered.map(move |batch| batch.map_err(|error| unreadable(&name, error)))))
    }

    fn header(&self) -> Vec<String> {
        self.builder.schema().fields().iter().map(|field| field.name().clone()).collect()
    }

    fn rows(self, columns: &[Column], range: Range<usize>) -> Result<Rows> {
        let (header, Self { name, builder }) = (self.header(), self);
        let places = locate(&name, columns, &header)?;
        let (mut groups, mut start, mut skipped) = (Vec::new(), 0, 0);
        for (index, group) in builder.metadata().row_groups().iter().enumerate() {
            let end = start + group.num_rows() as usize;
            if end <= range.start {
                skipped = end;
            } else if start < range.end {
                groups.push(index);
            }
            start = end;
        }
        let mask =
            ProjectionMask::roots(builder.parquet_schema(), places.iter().flatten().copied());
        let builder =
            builder.with_projection(mask).with_batch_size(BATCH_ROWS).with_row_groups(groups);
        let builder = builder.with_offset(range.start - skipped).with_limit(range.len().min(start));
        let mut batches = Some(builder.build().map_err(|error| unreadable(&name, error))?);
        let wanted: Vec<_> =
            places.iter().map(|place| place.map(|at| header[at].clone())).collect();
        let mut line = range.start as u64;
        let next = move || {
            let rows: Vec<_> = match batches.as_mut()?.next()? {
                Ok(batch) => (0..batch.num_rows())
                    .map(|at| {
                        line += 1;
                        let cells = cells(&batch, at, &wanted);
                        Ok(Row::new(line, cells.map_err(|it| Error::row(&name, line, it))?))
                    })
                    .collect(),
                Err(error) => {
                    // The reader would give the same error for ever.
                    batches = None;
                    vec![Err(unreadable(&name, format!("after row {line}: {error}")))]
                }
            };
            Some(rows)
        };
        Ok(Box::new(std::iter::from_fn(next).flatten()))
    }
}

fn unreadable(name: &str, error: impl std::fmt::Display) -> Error {
    Error::file(name, format!("cannot be read as Parquet: {error}"))
}

type Cells = std::result::Result<Vec<Value>, ArrowError>;

fn cells(batch: &RecordBatch, at: usize, wanted: &[Option<String>]) -> Cells {
    let column = |name: &Option<String>| batch.column_by_name(name.as_deref()?);
    wanted
        .iter()
        .map(|name| column(name).map_or(Ok(Value::Null), |array| cell(array, at)))
        .collect()
}

fn cell(array: &dyn Array, at: usize) -> std::result::Result<Value, ArrowError> {
    let list = |items: &dyn Array| (0..items.len()).map(|at| cell(items, at)).collect::<Cells>();
    Ok(match array.data_type() {
        _ if array.is_null(at) => Value::Null,
        DataType::Null => Value::Null,
        DataType::List(_) => list(&array.as_list::<i32>().value(at))?.into(),
        DataType::LargeList(_) => list(&array.as_list::<i64>().value(at))?.into(),
        DataType::Struct(fields) => {
            let fields = fields.iter().zip(array.as_struct().columns());
            let fields = fields.map(|(field, array)| Ok((field.name().clone(), cell(array, at)?)));
            Value::Object(fields.collect::<std::result::Result<_, ArrowError>>()?)
        }
        // Older writers do not mark text as such.
        DataType::Binary => std::str::from_utf8(array.as_binary::<i32>().value(at))?.into(),
        DataType::LargeBinary => std::str::from_utf8(array.as_binary::<i64>().value(at))?.into(),
        DataType::BinaryView => std::str::from_utf8(array.as_binary_view().value(at))?.into(),
        _ => array_value_to_string(array, at)?.into(),
    })
}

impl Length for Content {
    fn len(&self) -> u64 {
        self.size
    }
}

impl ChunkReader for Content {
    type T = BufReader<Self>;

    fn get_read(&self, position: u64) -> parquet::errors::Result<Self::T> {
        Ok(BufReader::new(self.reading_from(position)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> parquet::errors::Result<Bytes> {
        if start.saturating_add(length as u64) > self.size {
            return Err(ParquetError::EOF("the file is cut short".to_owned()));
        }
        self.part(start, length as u64).map_err(|error| ParquetError::External(error.into()))
    }
}
