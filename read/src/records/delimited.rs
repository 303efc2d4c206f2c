//! CSV and TSV.

use std::cmp::Reverse;
use std::io::{Cursor, SeekFrom};
use std::ops::Range;

use bytes::Bytes;
use serde_json::Value;

use super::text::Decoded;
use super::{Column, Row, Rows, Table, locate};
use crate::{Error, Result};

/// How far down a file its header may stand.
const HEADER_ROWS: usize = 20;
/// In bytes. A row with a longer cell is not taken for the header unless it names a column.
const LONGEST_NAME: usize = 64;

pub(crate) const CSV: Table = separated_by::<b','>();
pub(crate) const TSV: Table = separated_by::<b'\t'>();

/// `USUAL` is the separator to try first.
const fn separated_by<const USUAL: u8>() -> Table {
    Table {
        columns: |file| columns(&file.decoded()?, USUAL),
        rows: |file, columns| rows(file.decoded()?, USUAL, &columns),
        is_flat: true,
    }
}

fn columns(file: &Decoded, usual: u8) -> Result<Vec<String>> {
    let names = header(file, usual, &[])?.1.cells.into_iter().map(|name| name.trim().to_owned());
    Ok(names.filter(|name| !name.is_empty()).collect())
}

fn rows(mut file: Decoded, usual: u8, columns: &[Column]) -> Result<Rows> {
    let (delimiter, header) = header(&file, usual, columns)?;
    let places = locate(&file.name, columns, &header.cells)?;
    let mut lines = Lines::new(&file, header.span.end, delimiter);
    Ok(Box::new(std::iter::from_fn(move || {
        // Files joined end to end repeat their header.
        let line = std::iter::from_fn(|| lines.next(&file)).find(|l| l.cells != header.cells)?;
        Some(row(&mut file, line, header.cells.len(), &places))
    })))
}

/// The delimiter, and the first row that names most of `columns`. Where none is named, the first
/// row that does not look like a title.
fn header(file: &Decoded, usual: u8, columns: &[Column]) -> Result<(u8, Line)> {
    let first = file.text(0..file.line_end(0)).trim_matches('"').to_lowercase();
    let (start, delimiters) = match first.strip_prefix("sep=").map(str::as_bytes) {
        Some(&[delimiter, ..]) => (file.line_end(0), vec![delimiter]),
        _ => (0, vec![usual, b',', b';', b'\t', b'|']),
    };
    let filled = |line: &Line| line.cells.iter().filter(|cell| !cell.trim().is_empty()).count();
    let mut candidates = Vec::new();
    for delimiter in delimiters {
        let mut lines = Lines::new(file, start, delimiter);
        let lines: Vec<_> = std::iter::from_fn(|| lines.next(file)).take(HEADER_ROWS).collect();
        // A wider row below makes a line a title, unless that is data with a stray separator.
        let header_width = |at: usize| {
            let is_number = |cell: &String| cell.trim().parse::<serde_json::Number>().is_ok();
            let overhangs = lines.get(at + 1).is_some_and(|it| filled(&lines[at]) > it.cells.len());
            if overhangs || lines[at].cells.iter().any(is_number) { 0 } else { filled(&lines[at]) }
        };
        let below: Vec<_> = (1..lines.len()).map(header_width).chain([0]).collect();
        for (at, (line, below)) in lines.into_iter().zip(below).enumerate() {
            let named = columns.iter().filter(|each| !each.places(&line.cells).is_empty()).count();
            // In a file of one column, a comma or a semicolon with its space is punctuation.
            let is_punctuated = at > 0 && line.cells[1..].iter().any(|cell| cell.starts_with(' '));
            let is_prose =
                is_punctuated || line.cells.iter().any(|cell| cell.trim().len() > LONGEST_NAME);
            // A spreadsheet pads a title with empty cells.
            let width =
                line.cells.iter().rposition(|cell| !cell.trim().is_empty()).unwrap_or(0) + 1;
            let is_title = named == 0 && (is_prose || width < below || filled(&line) < 2);
            let rank = (Reverse(named), is_title, line.span.start, Reverse(line.cells.len()));
            candidates.push((rank, (delimiter, line)));
        }
    }
    let best = candidates.into_iter().min_by_key(|(rank, _)| *rank);
    best.map(|(_, header)| header).ok_or_else(|| Error::file(&file.name, "the file is empty"))
}

fn row(file: &mut Decoded, line: Line, width: usize, places: &[Option<usize>]) -> Result<Row> {
    let number = file.line(line.span.start);
    file.check(line.span.clone())?;
    if !line.well_quoted {
        let last = file.line(line.span.end - 1);
        let lost =
            if last > number { format!(", and runs on to line {last}") } else { String::new() };
        let problem = format!(
            "a quoted cell is not closed where it ends{lost}; write a quote inside a cell twice"
        );
        return Err(Error::row(&file.name, number, problem));
    }
    if line.cells.iter().skip(width).any(|cell| !cell.trim().is_empty()) {
        let cells = line.cells.len();
        let problem = format!(
            "the row has {cells} cells and the header {width}; put quotes around a cell that holds the separator"
        );
        return Err(Error::row(&file.name, number, problem));
    }
    let cell = |place: &Option<usize>| place.and_then(|at| line.cells.get(at)).cloned();
    Ok(Row { line: number, cells: places.iter().map(|place| Value::from(cell(place))).collect() })
}

struct Line {
    span: Range<usize>,
    cells: Vec<String>,
    well_quoted: bool,
}

/// The rows of a file that are not empty.
struct Lines {
    reader: csv::Reader<Cursor<Bytes>>,
    delimiter: u8,
}

impl Lines {
    fn new(file: &Decoded, start: usize, delimiter: u8) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(delimiter);
        let reader = builder.from_reader(Cursor::new(file.utf8.clone()));
        let mut lines = Self { reader, delimiter };
        lines.seek(start);
        lines
    }

    fn seek(&mut self, offset: usize) {
        let mut position = csv::Position::new();
        position.set_byte(offset as u64);
        (self.reader.seek_raw(SeekFrom::Start(offset as u64), position))
            .expect("a reader of memory can seek");
    }

    fn next(&mut self, file: &Decoded) -> Option<Line> {
        let mut record = csv::ByteRecord::new();
        loop {
            let start = file.skip(self.reader.position().byte() as usize, b"\r\n");
            if !self.reader.read_byte_record(&mut record).expect("memory can be read") {
                return None;
            }
            let span = start..self.reader.position().byte() as usize;
            let mut line = Line {
                well_quoted: well_quoted(&file.utf8[span.clone()], self.delimiter),
                cells: record.iter().map(|cell| String::from_utf8_lossy(cell).into()).collect(),
                span,
            };
            // Many programs write TSV without quoting, and text may well open with a quote.
            if !line.well_quoted && self.delimiter == b'\t' {
                let span = start..file.line_end(start);
                self.seek(span.end);
                let cells = file.text(span.clone()).split('\t').map(str::to_owned).collect();
                line = Line { span, cells, well_quoted: true };
            }
            if line.cells.iter().any(|cell| !cell.trim().is_empty()) {
                return Some(line);
            }
        }
    }
}

/// Whether each cell that opens with a quote ends with one. The `csv` crate takes any input, and
/// would drop the stray quotes, or join rows, in silence.
fn well_quoted(row: &[u8], delimiter: u8) -> bool {
    #[derive(PartialEq)]
    enum At {
        Start,
        Bare,
        Quoted,
        Closed,
    }
    let mut at = At::Start;
    for &byte in row {
        at = match (at, byte) {
            (At::Quoted, b'"') => At::Closed,
            (At::Quoted, _) | (At::Start | At::Closed, b'"') => At::Quoted,
            (_, byte) if byte == delimiter => At::Start,
            (At::Start | At::Bare, _) => At::Bare,
            (At::Closed, b' ' | b'\r' | b'\n') => At::Closed,
            (At::Closed, _) => return false,
        };
    }
    at != At::Quoted
}
