//! CSV and TSV.

use std::cmp::Reverse;
use std::ops::Range;

use csv_core::ReadRecordResult;
use serde_json::Value;

use super::header::{self, HEADER_ROWS};
use super::text::Decoded;
use super::{Column, Row, Rows, Table, locate};
use crate::{Error, Result};

pub(crate) const CSV: Table = separated_by::<b','>();
pub(crate) const TSV: Table = separated_by::<b'\t'>();

/// `USUAL` is the separator to try first.
const fn separated_by<const USUAL: u8>() -> Table {
    Table {
        columns: |file| Ok(header::names(&find_header(&mut file.decoded()?, USUAL, &[])?.1.cells)),
        rows: |file, columns| rows(file.decoded()?, USUAL, &columns),
        is_flat: true,
    }
}

fn rows(mut file: Decoded, usual: u8, columns: &[Column]) -> Result<Rows> {
    let (delimiter, header) = find_header(&mut file, usual, columns)?;
    let places = locate(&file.name, columns, &header.cells)?;
    let mut lines = Lines::new(header.span.end, delimiter, Some(header.cells.len()));
    Ok(Box::new(std::iter::from_fn(move || {
        loop {
            lines.at = file.skip(lines.at, b"\r\n");
            file.forget(lines.at);
            let line = lines.next(&mut file);
            if let Err(error) = file.check_reached(lines.at) {
                return Some(Err(error));
            }
            // Files joined end to end repeat their header.
            if line.as_ref()?.cells != header.cells {
                return Some(row(&mut file, line?, &header.cells, &places));
            }
        }
    })))
}

/// The delimiter, and the header.
fn find_header(file: &mut Decoded, usual: u8, columns: &[Column]) -> Result<(u8, Line)> {
    let first_end = file.line_end(0);
    file.check_reached(first_end)?;
    let first = file.text(0..first_end.min(16)).trim_matches('"').to_lowercase();
    let (start, delimiters) = match first.strip_prefix("sep=").map(str::as_bytes) {
        Some(&[delimiter, ..]) => (first_end, vec![delimiter]),
        _ => (0, vec![usual, b',', b';', b'\t', b'|']),
    };
    let best_with = |delimiter| {
        let mut lines = Lines::new(start, delimiter, None);
        let lines: Vec<_> = std::iter::from_fn(|| lines.next(file)).take(HEADER_ROWS).collect();
        let ranks = header::ranks(&Vec::from_iter(lines.iter().map(|it| &it.cells[..])), columns);
        let (rank, line) = ranks.into_iter().zip(lines).min_by_key(|(rank, _)| *rank)?;
        Some(((rank, line.span.start, Reverse(line.cells.len())), (delimiter, line)))
    };
    let best = delimiters.into_iter().filter_map(best_with).min_by_key(|(rank, _)| *rank);
    best.map(|(_, header)| header).ok_or_else(|| Error::file(&file.name, "the file is empty"))
}

fn row(file: &mut Decoded, line: Line, header: &[String], places: &[Option<usize>]) -> Result<Row> {
    let (number, width) = (file.line(line.span.start), header.len());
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
    let cell = |at: usize| {
        // Whoever typed spaces around a column's name types them around its cells.
        let (cell, is_padded) = (line.cells.get(at)?, header[at].trim().len() < header[at].len());
        Some(if is_padded { cell.trim() } else { cell })
    };
    Ok(Row::new(number, places.iter().map(|place| Value::from(place.and_then(cell))).collect()))
}

struct Line {
    span: Range<usize>,
    cells: Vec<String>,
    well_quoted: bool,
}

/// The rows of a file that are not empty.
struct Lines {
    at: usize,
    delimiter: u8,
    /// How many cells the header has, once it is known.
    width: Option<usize>,
    parser: csv_core::Reader,
    /// Room for a row's cells end to end, and for where each ends.
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl Lines {
    fn new(at: usize, delimiter: u8, width: Option<usize>) -> Self {
        let parser = csv_core::ReaderBuilder::new().delimiter(delimiter).build();
        Self { at, delimiter, width, parser, text: vec![0; 4096], ends: vec![0; 16] }
    }

    fn next(&mut self, file: &mut Decoded) -> Option<Line> {
        loop {
            let start = file.skip(self.at, b"\r\n");
            let (cells, span) = (self.parse(file, start)?, start..self.at);
            let source = file.bytes(span.clone());
            let mut line = Line { well_quoted: well_quoted(source, self.delimiter), cells, span };
            // Many programs write TSV without quoting, and text may well open with a quote.
            if self.delimiter == b'\t' && (!line.well_quoted || self.is_several_rows(source)) {
                self.at = file.line_end(start);
                let cells = file.text(start..self.at).split('\t').map(str::to_owned).collect();
                line = Line { span: start..self.at, cells, well_quoted: true };
            }
            if line.cells.iter().any(|cell| !cell.trim().is_empty()) {
                return Some(line);
            }
        }
    }

    /// The cells of the row at `start`, whose end `at` becomes.
    fn parse(&mut self, file: &mut Decoded, start: usize) -> Option<Vec<String>> {
        self.parser.reset();
        self.at = start;
        let (mut bytes, mut cells) = (0, 0);
        loop {
            let (text, ends) = (&mut self.text[bytes..], &mut self.ends[cells..]);
            let (result, read, written, ended) =
                self.parser.read_record(file.from(self.at), text, ends);
            (self.at, bytes, cells) = (self.at + read, bytes + written, cells + ended);
            match result {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => self.text.resize(2 * self.text.len(), 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * self.ends.len(), 0),
                ReadRecordResult::Record => break,
                ReadRecordResult::End => return None,
            }
        }
        let bounds = [0].iter().chain(&self.ends).zip(&self.ends[..cells]);
        Some(
            bounds
                .map(|(&start, &end)| String::from_utf8_lossy(&self.text[start..end]).into())
                .collect(),
        )
    }

    /// Whether what passes for one row of TSV is whole rows, between a quotation that opens in the
    /// first and one that closes in the last.
    fn is_several_rows(&self, source: &[u8]) -> bool {
        let lines = || source.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_empty());
        let is_row = |line: &[u8]| {
            let cells = line.split(|byte| *byte == b'\t').count();
            cells > 1 && Some(cells) == self.width && line[0] != b'\t'
        };
        lines().nth(1).is_some() && lines().all(is_row)
    }
}

/// Whether each cell that opens with a quote ends with one. The parser takes any input, and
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
