//! JSON and JSON Lines. People give either extension to either, so the content decides.

use std::ops::Range;

use serde_json::{Deserializer, Map, Value};

use super::text::Decoded;
use super::{Column, Row, Rows, Table, missing};
use crate::{Error, Result};

const SPACE: &[u8] = b" \t\r\n";

/// More keys than this are data, not columns.
const MOST_KEYS: usize = 1000;

pub(crate) const JSON: Table = Table {
    columns: |file| Ok(columns(file.decoded()?)),
    rows: |file, columns| rows(file.decoded()?, columns),
    is_flat: false,
};

fn columns(file: Decoded) -> Vec<String> {
    let mut keys = Vec::new();
    Objects::new(file).for_each(|object| add_keys(&mut keys, &object));
    keys
}

fn add_keys(keys: &mut Vec<String>, object: &Result<Object>) {
    for key in object.iter().flat_map(|(_, object)| object.keys()) {
        if keys.len() < MOST_KEYS && !keys.contains(key) {
            keys.push(key.clone());
        }
    }
}

fn rows(file: Decoded, columns: Vec<Column>) -> Result<Rows> {
    let name = file.name.clone();
    let mut objects = Objects::new(file);
    // Objects have no header, and any one may lack a key. So read on until each has been seen.
    let mut read = Vec::new();
    let mut keys: Vec<String> = Vec::new();
    let absent = |keys: &[String]| {
        columns.iter().find(|column| column.required && column.places(keys).is_empty())
    };
    while let Some(column) = absent(&keys) {
        match objects.next() {
            Some(object) => {
                add_keys(&mut keys, &object);
                read.push(object);
            }
            None if keys.is_empty() => break,
            None => {
                let wrapped = unwrap(&read, &columns);
                read = wrapped.ok_or_else(|| missing(&name, column, &keys))?;
                break;
            }
        }
    }
    let row = move |(line, object): Object| {
        let keys: Vec<_> = object.keys().collect();
        let cell = |column: &Column| match column.places(&keys).first() {
            Some(&at) => object[keys[at]].clone(),
            None => Value::Null,
        };
        Row { line, cells: columns.iter().map(cell).collect() }
    };
    Ok(Box::new(read.into_iter().chain(objects).map(move |object| object.map(&row))))
}

/// An object, and the line that it starts on.
type Object = (u64, Map<String, Value>);

/// The rows of a file like `{"articles": [...]}`, as web services give them, numbered from 1.
fn unwrap(read: &[Result<Object>], columns: &[Column]) -> Option<Vec<Result<Object>>> {
    let [Ok((_, outer))] = read else { return None };
    let fits = |object: &Map<String, Value>| {
        let keys: Vec<_> = object.keys().collect();
        columns.iter().all(|column| !column.required || !column.places(&keys).is_empty())
    };
    let mut lists = (outer.values().filter_map(Value::as_array))
        .filter(|list| list.iter().filter_map(Value::as_object).any(fits));
    let (list, None) = (lists.next()?, lists.next()) else { return None };
    let object = |value: &Value| value.as_object().cloned().unwrap_or_default();
    Some((1..).zip(list).map(|(number, value)| Ok((number, object(value)))).collect())
}

/// The items of a top-level array, or else the top-level values.
struct Objects {
    file: Decoded,
    at: usize,
    in_array: bool,
}

impl Objects {
    fn new(file: Decoded) -> Self {
        let at = file.skip(0, SPACE);
        let in_array = file.utf8.get(at) == Some(&b'[');
        Self { at: at + usize::from(in_array), in_array, file }
    }

    fn object(&mut self, span: Range<usize>, value: Value) -> Result<Object> {
        let line = self.file.line(span.start);
        self.file.check(span)?;
        match value {
            Value::Object(object) => Ok((line, object)),
            _ => Err(Error::row(&self.file.name, line, "a row must be a JSON object")),
        }
    }

    /// Steps over a broken value, to the next line that opens an object at no greater depth.
    fn recover(&mut self, start: usize, error: &serde_json::Error) -> Error {
        let before = self.file.utf8[..start].iter().rev();
        let indent = before.take_while(|byte| b" \t".contains(byte)).count();
        self.at = self.file.line_end(start);
        // In JSON Lines every line is a row, and each bad one is named.
        let spans_lines = self.in_array || self.file.text(start..self.at).trim() == "{";
        while spans_lines && self.at < self.file.utf8.len() {
            let line = self.file.skip(self.at, b"\r\n");
            let first = self.file.skip(line, b" \t");
            if first - line <= indent && self.file.utf8.get(first) == Some(&b'{') {
                break;
            }
            self.at = self.file.line_end(first);
        }
        let mut problem = error.to_string();
        problem.truncate(problem.rfind(" at line ").unwrap_or(problem.len()));
        let ended = self.in_array && self.file.skip(self.at, SPACE) == self.file.utf8.len();
        let rest = if ended { "; nothing after it could be read" } else { "" };
        self.in_array &= !ended;
        let line = self.file.line(start);
        Error::row(&self.file.name, line, format!("not valid JSON: {problem}{rest}"))
    }
}

impl Iterator for Objects {
    type Item = Result<Object>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut start = self.file.skip(self.at, b" \t\r\n,");
        if self.in_array && self.file.utf8.get(start) == Some(&b']') {
            self.in_array = false;
            start = self.file.skip(start + 1, SPACE);
        }
        self.at = start;
        let rest = self.file.utf8.slice(start..);
        let mut values = Deserializer::from_slice(&rest).into_iter::<Value>();
        match values.next() {
            Some(Ok(value)) => {
                self.at += values.byte_offset();
                Some(self.object(start..self.at, value))
            }
            Some(Err(error)) => Some(Err(self.recover(start, &error))),
            None if std::mem::take(&mut self.in_array) => {
                let line = self.file.line(start);
                Some(Err(Error::row(&self.file.name, line, "the file ends before its list does")))
            }
            None => None,
        }
    }
}
