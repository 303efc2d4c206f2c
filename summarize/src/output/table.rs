//! CSV and Parquet: a row for each document, with columns for each aspect.

use std::io::{self, Write};
use std::sync::Arc;

use arrow::datatypes::{DataType, Field, Schema};
use arrow::json::reader::{Decoder, ReaderBuilder};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use serde_json::{Map, Value};

use super::{Layout, Writer, apart, grid, rounded};
use crate::Summarized;

/// Rows that Parquet holds in memory.
const ROW_GROUP: usize = 8192;

/// The columns, in the order that `cells` gives them.
fn fields(layout: &Layout) -> Vec<Field> {
    let text = |name: &str| Field::new(name, DataType::Utf8, true);
    let list = |name: String, item| Field::new_list(name, Field::new_list_field(item, true), true);
    let mut fields = vec![text("id")];
    fields.extend(layout.has_relevance().then(|| Field::new("relevance", DataType::Float64, true)));
    let prefixes = if layout.aspects.len() > 1 {
        layout.aspects.iter().map(|aspect| format!("{}_", aspect.name)).collect()
    } else {
        fields.push(text("aspect"));
        vec![String::new()]
    };
    for prefix in prefixes {
        fields.extend(["summary", "note"].map(|name| text(&format!("{prefix}{name}"))));
        let confidence = Field::new(format!("{prefix}confidence"), DataType::Float64, true);
        fields.extend(layout.is_grid.then_some(confidence));
        let places = ["selected", "starts", "ends"];
        fields.extend(places.map(|name| list(format!("{prefix}{name}"), DataType::Int64)));
        fields.push(list(format!("{prefix}scores"), DataType::Float64));
        fields.extend(layout.combined.then(|| list(format!("{prefix}documents"), DataType::Utf8)));
        fields.extend(layout.has_pages.then(|| list(format!("{prefix}pages"), DataType::Int64)));
        fields.extend(layout.has_times.then(|| list(format!("{prefix}times"), DataType::Float64)));
    }
    let ours: Vec<_> = fields.iter().map(|field| field.name().clone()).collect();
    fields.splice(1..1, layout.kept.iter().map(|name| text(&apart(name, &ours))));
    fields
}

fn cells(layout: &Layout, summarized: &Summarized) -> Vec<Value> {
    let document = &summarized.document;
    let mut cells = vec![Value::from(document.id.as_str())];
    cells.extend(layout.kept(summarized).map(|(_, cell)| cell.into()));
    cells.extend(layout.has_relevance().then(|| summarized.relevance.map(rounded).into()));
    for summary in &summarized.summaries {
        let list =
            |item: &dyn Fn(usize) -> Value| summary.selected.iter().map(|&at| item(at)).collect();
        cells.extend((layout.aspects.len() <= 1).then(|| summary.aspect.as_str().into()));
        cells.extend([
            summary.text(document).into(),
            summary.note.map(|note| note.to_string()).into(),
        ]);
        cells.extend(layout.is_grid.then(|| summary.confidence.map(rounded).into()));
        cells.extend([
            list(&|at| at.into()),
            list(&|at| document.places()[at].start.into()),
            list(&|at| document.places()[at].end.into()),
            list(&|at| rounded(summary.scores[at]).into()),
        ]);
        cells.extend(
            layout.combined.then(|| list(&|at| document.places()[at].document.clone().into())),
        );
        let seconds = |at: usize| document.places()[at].time.map(|time| time.as_secs_f64());
        cells.extend(layout.has_pages.then(|| list(&|at| document.places()[at].page.into())));
        cells.extend(layout.has_times.then(|| list(&|at| seconds(at).into())));
    }
    cells
}

/// A grid in CSV is for people: each question has its answer and its confidence.
fn grid_header(layout: &Layout) -> Vec<Value> {
    let questions =
        grid::questions(layout).into_iter().flat_map(|name| match layout.aspects.len() {
            ..=1 => [name, "confidence".to_owned()],
            _ => [name.clone(), format!("{name} (confidence)")],
        });
    grid::label_names(layout).into_iter().chain(questions).map(Value::from).collect()
}

fn grid_cells(layout: &Layout, summarized: &Summarized) -> Vec<Value> {
    let grid::Row { labels, cells } = grid::Row::of(layout, summarized);
    let cells =
        cells.iter().flat_map(|it| [it.text(" ").into(), it.confidence.map(rounded).into()]);
    labels.into_iter().map(Value::from).chain(cells).collect()
}

pub(super) struct Csv<W> {
    layout: Layout,
    out: W,
}

impl<W: Write> Csv<W> {
    pub fn new(layout: Layout, out: W) -> io::Result<Self> {
        let header = match layout.is_grid {
            true => grid_header(&layout),
            false => fields(&layout).iter().map(|field| field.name().as_str().into()).collect(),
        };
        let mut csv = Self { layout, out };
        csv.row(header)?;
        Ok(csv)
    }

    fn row(&mut self, cells: Vec<Value>) -> io::Result<()> {
        // Made in memory, so that a closed pipe reaches the caller as the plain error that it is.
        let mut row = csv::Writer::from_writer(Vec::new());
        row.write_record(cells.into_iter().map(|cell| match cell {
            Value::Null => String::new(),
            Value::String(text) => inert(text),
            other => other.to_string(),
        }))?;
        self.out.write_all(&row.into_inner().map_err(|error| error.into_error())?)
    }
}

/// A spreadsheet would run text that opens like a formula, unless an apostrophe leads it.
fn inert(text: String) -> String {
    let runs =
        text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    if runs && !text.parse().is_ok_and(f64::is_finite) { format!("'{text}") } else { text }
}

impl<W: Write> Writer for Csv<W> {
    fn write(&mut self, summarized: &Summarized) -> io::Result<()> {
        let cells = if self.layout.is_grid { grid_cells } else { cells };
        self.row(cells(&self.layout, summarized))?;
        self.out.flush()
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        self.out.flush()
    }
}

pub(super) struct Parquet<W: Write + Send> {
    layout: Layout,
    names: Vec<String>,
    rows: Decoder,
    writer: ArrowWriter<W>,
}

impl<W: Write + Send> Parquet<W> {
    pub fn new(layout: Layout, out: W) -> io::Result<Self> {
        let schema = Arc::new(Schema::new(fields(&layout)));
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        Ok(Self {
            layout,
            names: schema.fields().iter().map(|field| field.name().clone()).collect(),
            rows: ReaderBuilder::new(schema.clone()).build_decoder().map_err(io::Error::other)?,
            writer: ArrowWriter::try_new(out, schema, Some(properties))?,
        })
    }

    fn write_group(&mut self) -> io::Result<()> {
        if let Some(batch) = self.rows.flush().map_err(io::Error::other)? {
            self.writer.write(&batch)?;
        }
        Ok(self.writer.flush()?)
    }
}

impl<W: Write + Send> Writer for Parquet<W> {
    fn write(&mut self, summarized: &Summarized) -> io::Result<()> {
        let row: Map<_, _> =
            self.names.iter().cloned().zip(cells(&self.layout, summarized)).collect();
        self.rows.serialize(&[row]).map_err(io::Error::other)?;
        if self.rows.len() < ROW_GROUP { Ok(()) } else { self.write_group() }
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        self.write_group()?;
        self.writer.into_inner()?.flush()
    }
}
