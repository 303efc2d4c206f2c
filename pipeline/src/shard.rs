//! Reading and writing the files of a result. No byte is used before its digest is checked.

use std::sync::Arc;

use arrow::array::{BooleanArray, RecordBatch};
use arrow::datatypes::{Schema, SchemaRef};
use arrow::error::ArrowError;
use bytes::Bytes;
use parquet::arrow::arrow_reader::{ArrowPredicateFn, ParquetRecordBatchReaderBuilder, RowFilter};
use parquet::arrow::{ArrowWriter, ProjectionMask};
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use serde::de::DeserializeOwned;

use crate::layout::StepFolder;
use crate::manifest::{self, Blob, Manifest, Shard};
use crate::{Error, Result, Store, digest};

const BATCH_ROWS: usize = 8192;

/// A finished step's result.
#[derive(Debug, Clone)]
pub(crate) struct Stored {
    pub store: Store,
    pub folder: StepFolder,
    pub manifest: Arc<Manifest>,
}

/// One slot of a stored table.
#[derive(Debug, Clone)]
pub(crate) struct Slot {
    stored: Stored,
    table: String,
    index: usize,
}

/// Picks rows by some of their columns, before the others are decoded.
pub(crate) struct RowTest {
    pub columns: SchemaRef,
    pub passes: Box<dyn FnMut(RecordBatch) -> Result<BooleanArray, ArrowError> + Send>,
}

impl Stored {
    pub fn slots(&self, table: &str) -> impl Iterator<Item = Slot> {
        (0..self.manifest.slots(table).len()).map(move |index| Slot {
            stored: self.clone(),
            table: table.to_owned(),
            index,
        })
    }

    pub fn file(&self, name: &str) -> Result<Option<Bytes>> {
        let files = &self.manifest.files;
        let path = || self.folder.join(manifest::file_name(files, name));
        files.get(name).map(|blob| read(&self.store, &path(), blob)).transpose()
    }
}

pub(crate) fn read(store: &Store, path: &str, blob: &Blob) -> Result<Bytes> {
    let bytes = store.backend().get(path)?;
    let problem = blob.size_problem(bytes.as_ref().map(|bytes| bytes.len() as u64));
    let bytes = bytes.unwrap_or_default();
    match problem.or_else(|| blob.digest_problem(&digest::of_bytes(&bytes))) {
        Some(problem) => Err(store.damaged(path, problem)),
        None => Ok(bytes),
    }
}

impl Slot {
    pub fn store(&self) -> &Store {
        &self.stored.store
    }

    pub fn shard(&self) -> Option<&Shard> {
        self.stored.manifest.slots(&self.table)[self.index].as_ref()
    }

    pub fn row_count(&self) -> u64 {
        self.shard().map_or(0, |shard| shard.rows)
    }

    /// `None` when the slot is empty.
    pub fn path(&self) -> Option<String> {
        self.shard().map(|shard| self.stored.folder.join(shard.name(&self.table)))
    }

    /// The shard's rows, with only the columns that `wanted` has, if it is given.
    pub fn batches(&self, wanted: Option<&Schema>) -> Result<Vec<RecordBatch>> {
        self.batches_where(wanted, None)
    }

    /// As [`Slot::batches`], less the rows that fail `test`.
    pub fn batches_where(
        &self,
        wanted: Option<&Schema>,
        test: Option<RowTest>,
    ) -> Result<Vec<RecordBatch>> {
        let (Some(shard), Some(path)) = (self.shard(), self.path()) else {
            return Ok(Vec::new());
        };
        let bytes = read(self.store(), &path, &shard.file)?;
        decode(bytes, wanted, test).map_err(|cause| Error::rows(&self.table, cause))
    }

    pub fn rows<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        let mut rows = Vec::with_capacity(self.row_count() as usize);
        for batch in self.batches(None)? {
            rows.append(&mut from_batch(&self.table, &batch)?);
        }
        Ok(rows)
    }
}

pub(crate) fn read_all<T: DeserializeOwned>(slots: &[Slot]) -> Result<Vec<T>> {
    let mut rows = Vec::with_capacity(slots.iter().map(Slot::row_count).sum::<u64>() as usize);
    for slot in slots {
        rows.append(&mut slot.rows()?);
    }
    Ok(rows)
}

pub(crate) fn from_batch<T: DeserializeOwned>(table: &str, batch: &RecordBatch) -> Result<Vec<T>> {
    serde_arrow::from_record_batch(batch).map_err(|cause| Error::rows(table, cause))
}

pub(crate) fn write(
    store: &Store,
    folder: &StepFolder,
    table: &str,
    batch: &RecordBatch,
) -> Result<Shard> {
    let bytes = encode(batch).map_err(|cause| Error::rows(table, cause))?;
    let shard = Shard { rows: batch.num_rows() as u64, file: Blob::of(&bytes) };
    // Named by its content, so replacing it is harmless, and mends it if it was damaged.
    store.put(&folder.join(shard.name(table)), bytes.into())?;
    Ok(shard)
}

fn encode(batch: &RecordBatch) -> Result<Vec<u8>, ParquetError> {
    let properties = WriterProperties::builder()
        .set_compression(Compression::ZSTD(Default::default()))
        // The default names the library's version, so an upgrade would change every digest.
        .set_created_by("aspectnews".to_owned())
        .build();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties))?;
    writer.write(batch)?;
    writer.into_inner()
}

pub(crate) fn decode(
    bytes: Bytes,
    wanted: Option<&Schema>,
    test: Option<RowTest>,
) -> Result<Vec<RecordBatch>, ParquetError> {
    let mut reader = ParquetRecordBatchReaderBuilder::try_new(bytes)?.with_batch_size(BATCH_ROWS);
    let mask = |wanted: &Schema| {
        let columns =
            wanted.fields().iter().filter_map(|field| reader.schema().index_of(field.name()).ok());
        ProjectionMask::roots(reader.parquet_schema(), columns)
    };
    let projection = wanted.map_or(ProjectionMask::all(), mask);
    if let Some(RowTest { columns, passes }) = test {
        let predicate = ArrowPredicateFn::new(mask(&columns), passes);
        reader = reader.with_row_filter(RowFilter::new(vec![Box::new(predicate)]));
    }
    let reader = reader.with_projection(projection);
    Ok(reader.build()?.collect::<Result<_, _>>()?)
}
