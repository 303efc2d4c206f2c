//! Rows of any table-like file: CSV, TSV, Excel, JSON, JSON Lines or Parquet.
//!
//! Files are taken as people save them: with a byte order mark, CRLF, semicolons or tabs, a `sep=`
//! line, a title above the header, empty rows, and headers in any case and spacing.

pub mod aspectnews;
pub(crate) mod columnar;
pub(crate) mod delimited;
pub(crate) mod excel;
mod header;
pub(crate) mod json;
mod loose_json;
pub(crate) mod text;

use std::sync::Arc;

use bytes::Bytes;
use serde_json::Value;

#[doc(hidden)]
pub use self::columnar::ParquetFile;
use crate::content::Content;
use crate::file::{File, each_guarded, guarded};
use crate::format::Format;
use crate::{Error, Result};

/// One row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// The line that the row starts on, from 1. In Parquet, the row's number.
    pub line: u64,
    /// The required columns, then the optional ones, in the order asked. A cell that is absent,
    /// null or blank is `None`, and a list or an object is its JSON.
    pub values: Vec<Option<String>>,
}

/// Reads the file called `name`, whose extension gives its format. `encoding` is a label such as
/// `windows-1252`; the default is UTF-8, and a byte order mark overrides both.
///
/// A required column that the file lacks is [`Error::MissingColumn`]. A bad row is an `Err` item,
/// and reading goes on after it.
pub fn read(
    name: &str,
    bytes: Bytes,
    required: &[&str],
    optional: &[&str],
    encoding: Option<&str>,
) -> Result<Box<dyn Iterator<Item = Result<Record>> + Send>> {
    let (file, table) = open(name, bytes, encoding)?;
    Ok(as_records(table.read(&file, Column::all(required, optional))?))
}

pub(crate) type Records = Box<dyn Iterator<Item = Result<Record>> + Send>;

fn open(name: &str, bytes: Bytes, encoding: Option<&str>) -> Result<(File, &'static Table)> {
    let named = Format::of_name(name).filter(|format| format.table().is_some());
    let named = named.ok_or_else(|| {
        let endings = Format::list(|format| format.table().is_some());
        Error::file(name, format!("a table's name ends in {endings}"))
    })?;
    let file = File::open(name, Content::in_memory(bytes), Some(named), encoding)?;
    Table::of(&file).map(|table| (file, table))
}

pub(crate) fn as_records(rows: Rows) -> Records {
    let record = |Row { line, cells, .. }| Record {
        line,
        values: cells.into_iter().map(cell_text).collect(),
    };
    Box::new(rows.map(move |row| row.map(record)))
}

/// As [`read`], where each row must have text in each of `columns`. Empty text will do, but a row
/// with an absent cell, a null or a list is an `Err` item.
pub fn texts(
    name: &str,
    bytes: Bytes,
    columns: &'static [&'static str],
) -> Result<impl Iterator<Item = Result<Vec<String>>> + Send + use<>> {
    read_cells(name, bytes, columns, one_text)
}

/// As [`texts`], where a cell of the columns in `lists` may also be a list of one or more texts.
pub fn text_lists(
    name: &str,
    bytes: Bytes,
    columns: &'static [&'static str],
    lists: &'static [&'static str],
) -> Result<impl Iterator<Item = Result<Vec<Vec<String>>>> + Send + use<>> {
    read_cells(name, bytes, columns, move |cell, column| match cell {
        Value::Array(items) if lists.contains(&column) => {
            let texts: Option<Vec<_>> =
                items.into_iter().map(|it| one_text(it, column).ok()).collect();
            let texts = texts.filter(|texts| !texts.is_empty());
            texts.ok_or_else(|| format!("its {column} is not a list of one or more texts"))
        }
        cell => Ok(vec![one_text(cell, column)?]),
    })
}

fn one_text(cell: Value, column: &str) -> std::result::Result<String, String> {
    match cell {
        Value::String(text) => Ok(text),
        Value::Number(number) => Ok(number.to_string()),
        Value::Null => Err(format!("the row has no {column}")),
        _ => Err(format!("its {column} is not one text")),
    }
}

/// `convert` is given each cell with its column's name, and says what is wrong with a bad one.
fn read_cells<T, F: Fn(Value, &str) -> std::result::Result<T, String> + Send>(
    name: &str,
    bytes: Bytes,
    columns: &'static [&'static str],
    convert: F,
) -> Result<impl Iterator<Item = Result<Vec<T>>> + Send + use<T, F>> {
    let required = columns.iter().map(|name| Column::required(&[name])).collect();
    let (file, table) = open(name, bytes, None)?;
    let rows = table.read(&file, required)?;
    let name = name.to_owned();
    Ok(rows.map(move |row| {
        let Row { line, cells, .. } = row?;
        let converted = cells.into_iter().zip(columns).map(|(cell, column)| convert(cell, column));
        converted.map(|cell| cell.map_err(|problem| Error::row(&name, line, problem))).collect()
    }))
}

/// A list of texts: the lines of a text file, or the cells of a table's column, which may have any of
/// the names in `column`.
pub fn list(
    name: &str,
    bytes: Bytes,
    column: &[&str],
    encoding: Option<&str>,
) -> Result<Vec<String>> {
    if !is_table(name) {
        let file =
            File::open(name, Content::in_memory(bytes), Some(&crate::format::TEXT), encoding)?;
        if file.format.name != crate::format::TEXT.name {
            return Err(Error::file(name, "it must be plain text or a table"));
        }
        return Ok(file.text()?.split(['\r', '\n']).map(str::to_owned).collect());
    }
    let (file, table) = open(name, bytes, encoding)?;
    let rows = as_records(table.read(&file, vec![Column::required(column)])?);
    rows.map(|row| Ok(row?.values.remove(0).unwrap_or_default())).collect()
}

/// Whether `name` has the extension of a format that [`read`] takes.
pub fn is_table(name: &str) -> bool {
    Format::of_name(name).is_some_and(|format| format.table().is_some())
}

/// The names of a file's columns, in its order.
pub fn columns(name: &str, bytes: Bytes, encoding: Option<&str>) -> Result<Vec<String>> {
    let (file, table) = open(name, bytes, encoding)?;
    guarded(name, || (table.columns)(&file))
}

/// How to read one format of table.
pub(crate) struct Table {
    pub columns: fn(&File) -> Result<Vec<String>>,
    rows: fn(&File, Vec<Column>) -> Result<Rows>,
    /// Whether every cell is text, so that a list has to be written as JSON.
    pub is_flat: bool,
}

impl Table {
    pub fn of(file: &File) -> Result<&'static Self> {
        let problem = || format!("it is a .{} document, and no table", file.format.name);
        file.format.table().ok_or_else(|| Error::file(&file.name, problem()))
    }

    pub fn read(&self, file: &File, columns: Vec<Column>) -> Result<Rows> {
        let rows = guarded(&file.name, || (self.rows)(file, columns))?;
        Ok(Box::new(each_guarded(&file.name, rows)))
    }
}

/// A wanted column, with the names that it may go by, likeliest first.
pub(crate) struct Column {
    names: Vec<String>,
    required: bool,
}

impl Column {
    fn all(required: &[&str], optional: &[&str]) -> Vec<Self> {
        let required = required.iter().map(|name| Self::required(&[name]));
        required.chain(optional.iter().map(|name| Self::optional(&[name]))).collect()
    }

    pub fn required(names: &[&str]) -> Self {
        Self { required: true, ..Self::optional(names) }
    }

    pub fn optional(names: &[&str]) -> Self {
        Self { names: names.iter().map(|&name| name.to_owned()).collect(), required: false }
    }

    /// Whether `line` is a header with this column. Prose has a space after its commas.
    pub fn is_in_header(&self, line: &str) -> bool {
        let cells: Vec<_> =
            line.split([',', ';', '\t']).map(|cell| cell.trim_matches('"')).collect();
        cells.len() > 1
            && !cells.iter().any(|cell| cell.starts_with(' '))
            && !self.places(&cells).is_empty()
    }

    /// The places in `header` that answer to this column. More than one is ambiguous.
    fn places(&self, header: &[impl AsRef<str>]) -> Vec<usize> {
        let places = |same: &dyn Fn(&str) -> bool| {
            let places = (0..header.len()).filter(|&at| same(header[at].as_ref()));
            Some(places.collect::<Vec<_>>()).filter(|places| !places.is_empty())
        };
        let by_name = |name: &String| {
            let loose = || places(&|found| letters(found).eq(letters(name)));
            places(&|found| found == name).or_else(loose)
        };
        self.names.iter().find_map(by_name).unwrap_or_default()
    }
}

/// A column's name in lower case, without spaces, underscores and hyphens.
fn letters(name: &str) -> impl Iterator<Item = char> {
    let kept = |c: &char| !c.is_whitespace() && !matches!(c, '_' | '-' | '\u{feff}' | '\u{200b}');
    name.chars().filter(kept).flat_map(char::to_lowercase)
}

/// Where each of `columns` is in `header`.
fn locate(file: &str, columns: &[Column], header: &[String]) -> Result<Vec<Option<usize>>> {
    let place = |column: &Column| match column.places(header)[..] {
        [] if column.required => Err(missing(file, column, header)),
        [] => Ok(None),
        [at] => Ok(Some(at)),
        [at, ..] => {
            Err(Error::file(file, format!("more than one column is called {}", header[at].trim())))
        }
    };
    columns.iter().map(place).collect()
}

fn missing(file: &str, column: &Column, header: &[String]) -> Error {
    let shown = header.iter().map(|name| name.trim().chars().take(40).collect::<String>());
    Error::MissingColumn {
        file: file.to_owned(),
        column: column.names[0].clone(),
        columns: shown.filter(|name| !name.is_empty()).take(60).collect(),
    }
}

/// A row with its cells still typed, so that a list stays apart from text that looks like one.
pub(crate) struct Row {
    pub line: u64,
    /// In a workbook with several.
    pub sheet: Option<Arc<str>>,
    pub cells: Vec<Value>,
}

impl Row {
    fn new(line: u64, cells: Vec<Value>) -> Self {
        Self { line, sheet: None, cells }
    }
}

pub(crate) type Rows = Box<dyn Iterator<Item = Result<Row>> + Send>;

pub(crate) fn cell_text(cell: Value) -> Option<String> {
    match cell {
        Value::Null => None,
        Value::String(text) => Some(text).filter(|text| !text.trim().is_empty()),
        other => Some(other.to_string()),
    }
}
