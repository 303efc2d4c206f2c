//! Excel workbooks. Their rows are those of every sheet that has the wanted columns.

use std::sync::Arc;

use calamine::{DataRef, Reader, SheetVisible, Xlsx, XlsxError};

use super::header::{self, HEADER_ROWS};
use super::{Column, Row, Rows, Table, locate};
use crate::file::File;
use crate::{Error, Result, packed};

pub(crate) const EXCEL: Table = Table {
    // Those of the sheet with the most cells, since the first is often a cover.
    columns: |file| {
        let cells = |sheet: &Sheet| sheet.rows.iter().map(|row| row.1.len()).sum::<usize>();
        let fullest = sheets(file)?.into_iter().rev().max_by_key(cells);
        Ok(header::names(&fullest.expect("there is a sheet").header(&[]).1))
    },
    rows,
    is_flat: true,
};

/// A row's number, and the column and text of each cell that has any. One stray cell far to the
/// right would make a full grid take gigabytes.
type Cells = (u64, Vec<(usize, String)>);

struct Sheet {
    name: Arc<str>,
    rows: Vec<Cells>,
}

impl Sheet {
    /// The header's index in `rows`, and its cells.
    fn header(&self, columns: &[Column]) -> (usize, Vec<String>) {
        let top = &self.rows[..self.rows.len().min(HEADER_ROWS)];
        let places = || top.iter().flat_map(|(_, cells)| cells).map(|(column, _)| *column);
        let width = places().max().unwrap_or(0) + 1;
        let full =
            |(_, cells): &Cells| (0..width).map(|at| cell(cells, at).unwrap_or_default()).collect();
        let mut top_rows: Vec<Vec<_>> = top.iter().map(full).collect();
        let margin = places().min().unwrap_or(0);
        let ranks =
            header::ranks(&Vec::from_iter(top_rows.iter().map(|row| &row[margin..])), columns);
        let at = (0..ranks.len()).min_by_key(|&at| ranks[at]).unwrap_or(0);
        (at, top_rows.swap_remove(at))
    }
}

fn cell(cells: &[(usize, String)], column: usize) -> Option<String> {
    cells.iter().find(|(at, _)| *at == column).map(|(_, text)| text.clone())
}

fn rows(file: &File, columns: Vec<Column>) -> Result<Rows> {
    let (mut fitting, mut others) = (Vec::new(), Vec::new());
    for mut sheet in sheets(file)? {
        let (at, header) = sheet.header(&columns);
        let names = sheet.rows.drain(..=at).next_back().map(|row| row.1);
        sheet.rows.retain(|row| row.1.len() < 2 || Some(&row.1) != names.as_ref());
        match locate(&file.name, &columns, &header) {
            Ok(places) => fitting.push((sheet, places)),
            Err(error @ Error::MissingColumn { .. }) => others.push((sheet.name, error)),
            Err(error) => return Err(error),
        }
    }
    if fitting.is_empty() {
        return Err(others.swap_remove(0).1);
    }
    for (name, _) in others {
        file.warn(format!("the sheet {name} was not read, since it has other columns"));
    }
    let has_several = fitting.len() > 1;
    Ok(Box::new(fitting.into_iter().flat_map(move |(Sheet { name, rows }, places)| {
        rows.into_iter().map(move |(line, cells)| {
            let cells = places.iter().map(|place| place.and_then(|at| cell(&cells, at)).into());
            Ok(Row { line, sheet: has_several.then(|| name.clone()), cells: cells.collect() })
        })
    })))
}

/// Those that have cells, which is one at least.
fn sheets(file: &File) -> Result<Vec<Sheet>> {
    let damaged = |error| Error::damaged(&file.name, error);
    let content = packed::office_archive(&file.name, &file.content)?.into_inner();
    let mut workbook = Xlsx::new(content).map_err(damaged)?;
    let mut sheets = Vec::new();
    for calamine::Sheet { name, visible, .. } in workbook.sheets_metadata().to_vec() {
        if visible != SheetVisible::Visible {
            file.warn(format!("the sheet {name} was not read, since it is hidden"));
            continue;
        }
        let mut reader = match workbook.worksheet_cells_reader(&name) {
            Err(XlsxError::NotAWorksheet(_)) => continue,
            reader => reader.map_err(damaged)?,
        };
        let mut rows: Vec<Cells> = Vec::new();
        while let Some(cell) = reader.next_cell().map_err(damaged)? {
            let (row, column) = cell.get_position();
            let (line, text) = (u64::from(row) + 1, text(cell.get_value()));
            match rows.last_mut() {
                _ if text.trim().is_empty() => {}
                Some((last, cells)) if *last == line => cells.push((column as usize, text)),
                _ => rows.push((line, vec![(column as usize, text)])),
            }
        }
        sheets.extend((!rows.is_empty()).then(|| Sheet { name: name.into(), rows }));
    }
    if sheets.is_empty() { Err(Error::file(&file.name, "the file is empty")) } else { Ok(sheets) }
}

/// A cell as CSV would have it, with dates in ISO 8601.
fn text(value: &DataRef<'_>) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) if number.fract() == 0.0 => number.to_string(),
        // Excel shows 15 digits, so that 0.1 + 0.2 is 0.3.
        DataRef::Float(number) => format!("{number:.14e}").parse().unwrap_or(*number).to_string(),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::Error(error) => error.to_string(),
        DataRef::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            let seconds = (time.as_f64().abs() * 86_400.0).round() as u64;
            let sign = if time.as_f64() < 0.0 { "-" } else { "" };
            format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
        }
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            let time = format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}");
            time.trim_end_matches(" 00:00:00").to_owned()
        }
    }
}
