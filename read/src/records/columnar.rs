//! Parquet. Only the parts of a file that hold the wanted rows and columns are fetched.

use std::io::{BufReader, Read};
use std::ops::Range;
use std::sync::Arc;

use arrow::array::{Array, AsArray, RecordBatch};
use arrow::datatypes::DataType;
use arrow::error::ArrowError;
use arrow::util::display::array_value_to_string;
use bytes::Bytes;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};
use serde_json::Value;

use super::{Column, Record, Row, Rows, Table, as_records, locate};
use crate::{Error, Result};

pub(crate) const PARQUET: Table = Table {
    columns: |file| Ok(ParquetFile::in_memory(&file.name, file.bytes.clone())?.header()),
    rows: |file, columns| {
        ParquetFile::in_memory(&file.name, file.bytes.clone())?.rows(&columns, 0..usize::MAX)
    },
    is_flat: false,
};

pub(crate) fn is_parquet(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PAR1")
}

/// A Parquet file whose footer has been read.
pub struct ParquetFile {
    name: String,
    builder: ParquetRecordBatchReaderBuilder<Cursor>,
}

impl ParquetFile {
    /// `fetch` gives a range of the file's `size` bytes.
    pub fn open(
        name: &str,
        size: u64,
        fetch: impl Fn(Range<u64>) -> Result<Bytes> + Send + Sync + 'static,
    ) -> Result<Self> {
        let cursor = Cursor { fetch: Arc::new(fetch), size, position: 0 };
        let builder = ParquetRecordBatchReaderBuilder::try_new(cursor).map_err(|error| {
            unreadable(
                name,
                format!("{error}\n  it is not a whole Parquet file; download or export it again"),
            )
        })?;
        Ok(Self { name: name.to_owned(), builder })
    }

    pub(crate) fn in_memory(name: &str, bytes: Bytes) -> Result<Self> {
        let size = bytes.len() as u64;
        Self::open(name, size, move |range| {
            Ok(bytes.slice(range.start as usize..range.end as usize))
        })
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

    /// Every column in its own type. The first batch is empty, so that there is always a schema.
    pub(crate) fn batches(self) -> Result<Vec<RecordBatch>> {
        let Self { name, builder } = self;
        let empty = RecordBatch::new_empty(builder.schema().clone());
        let batches = builder.build().map_err(|error| unreadable(&name, error))?;
        let batches = batches.map(|batch| batch.map_err(|error| unreadable(&name, error)));
        [Ok(empty)].into_iter().chain(batches).collect()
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
        let builder = builder.with_projection(mask).with_batch_size(256).with_row_groups(groups);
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
                        Ok(Row { line, cells: cells.map_err(|it| Error::row(&name, line, it))? })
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

#[derive(Clone)]
struct Cursor {
    fetch: Arc<dyn Fn(Range<u64>) -> Result<Bytes> + Send + Sync>,
    size: u64,
    position: u64,
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let count = self.len().saturating_sub(self.position).min(buffer.len() as u64) as usize;
        buffer[..count].copy_from_slice(&self.get_bytes(self.position, count)?);
        self.position += count as u64;
        Ok(count)
    }
}

impl Length for Cursor {
    fn len(&self) -> u64 {
        self.size
    }
}

impl ChunkReader for Cursor {
    type T = BufReader<Self>;

    fn get_read(&self, position: u64) -> parquet::errors::Result<Self::T> {
        Ok(BufReader::new(Self { position, ..self.clone() }))
    }

    fn get_bytes(&self, start: u64, length: usize) -> parquet::errors::Result<Bytes> {
        let end = start.saturating_add(length as u64);
        if end > self.len() {
            return Err(ParquetError::EOF("the file is cut short".to_owned()));
        }
        if length == 0 {
            return Ok(Bytes::new());
        }
        (self.fetch)(start..end).map_err(|error| ParquetError::External(error.into()))
    }
}
