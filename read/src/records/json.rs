//! JSON and JSON Lines. People give either extension to either, so the content decides.

use std::ops::Range;

use serde_json::{Deserializer, Map, Value};

use super::loose_json::{Mended, may_be_rounded, mended};
use super::text::Decoded;
use super::{Column, Row, Rows, Table, missing};
use crate::file::File;
use crate::{Error, Result};

const SPACE: &[u8] = b" \t\r\n";

/// More keys than this are data, not columns.
const MOST_KEYS: usize = 1000;

pub(crate) const JSON: Table =
    Table { columns: |file| Ok(columns(file.decoded()?)), rows, is_flat: false };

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

fn rows(file: &File, columns: Vec<Column>) -> Result<Rows> {
    // Objects have no header, and any one may lack a key. So read on until each has been seen.
    let (mut ahead, mut keys) = (Objects::new(file.decoded()?), Vec::new());
    let absent = |keys: &[String]| {
        columns.iter().find(|column| column.required && column.places(keys).is_empty())
    };
    let (mut count, mut first) = (0, None);
    while absent(&keys).is_some()
        && let Some(object) = ahead.next()
    {
        add_keys(&mut keys, &object);
        count += 1;
        first = object.ok().filter(|_| count == 1);
    }
    let objects: Box<dyn Iterator<Item = _> + Send> =
        match absent(&keys).filter(|_| !keys.is_empty()) {
            Some(column) => {
                let wrapped = first.and_then(|(_, outer)| unwrap(outer, &columns));
                Box::new(wrapped.ok_or_else(|| missing(&file.name, column, &keys))?.into_iter())
            }
            None => Box::new(Objects::new(file.decoded()?)),
        };
    let row = move |(line, object): Object| {
        let keys: Vec<_> = object.keys().collect();
        let cell = |column: &Column| match column.places(&keys).first() {
            Some(&at) => object[keys[at]].clone(),
            None => Value::Null,
        };
        Row::new(line, columns.iter().map(cell).collect())
    };
    Ok(Box::new(objects.map(move |object| object.map(&row))))
}

/// An object, and the line that it starts on.
type Object = (u64, Map<String, Value>);

/// The rows of a file like `{"articles": [...]}`, as web services give them, numbered from 1.
fn unwrap(outer: Map<String, Value>, columns: &[Column]) -> Option<Vec<Result<Object>>> {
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
    fn new(mut file: Decoded) -> Self {
        let at = file.skip(0, SPACE);
        let in_array = file.from(at).starts_with(b"[");
        Self { at: at + usize::from(in_array), in_array, file }
    }

    /// The value at `start`, and its length.
    fn value(&mut self, start: usize) -> Option<serde_json::Result<(Value, usize)>> {
        loop {
            let text = self.file.from(start);
            let mut values = Deserializer::from_slice(text).into_iter::<Value>();
            let strict = values.next()?.map(|value| (value, values.byte_offset()));
            let is_unfinished = match &strict {
                Ok((value, _)) if !may_be_rounded(value) => false,
                Err(error) if error.is_eof() => true,
                _ => match mended(text) {
                    Mended::Object(json, length) => {
                        return Some(serde_json::from_slice(&json).map(|value| (value, length)));
                    }
                    Mended::Unfinished => true,
                    Mended::Invalid => false,
                },
            };
            if !is_unfinished || !self.file.read_more() {
                return Some(strict);
            }
        }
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
        let indent = self.file.indent(start);
        self.at = self.file.line_end(start);
        // In JSON Lines every line is a row, and each bad one is named.
        let spans_lines = self.in_array || self.file.text(start..self.at).trim() == "{";
        while spans_lines && !self.file.from(self.at).is_empty() {
            let line = self.file.skip(self.at, b"\r\n");
            let first = self.file.skip(line, b" \t");
            if first - line <= indent && self.file.from(first).starts_with(b"{") {
                break;
            }
            self.at = self.file.line_end(first);
        }
        let mut problem = error.to_string();
        problem.truncate(problem.rfind(" at line ").unwrap_or(problem.len()));
        let next = self.file.skip(self.at, SPACE);
        let ended = self.in_array && self.file.from(next).is_empty();
        let rest = if ended { "; nothing after it could be read" } else { "" };
        self.in_array &= !ended;
        let line = self.file.line(start);
        Error::row(&self.file.name, line, format!("not valid JSON: {problem}{rest}"))
    }
}

impl Iterator for Objects {
    type Item = Result<Object>;

    fn next(&mut self) -> Option<Self::Item> {
        self.file.forget(self.at);
        let mut start = self.file.skip(self.at, b" \t\r\n,");
        if self.in_array && self.file.from(start).starts_with(b"]") {
            self.in_array = false;
            start = self.file.skip(start + 1, SPACE);
        }
        self.at = start;
        let next = match self.value(start) {
            Some(Ok((value, length))) => {
                self.at += length;
                Some(self.object(start..self.at, value))
            }
            Some(Err(error)) => Some(Err(self.recover(start, &error))),
            None if std::mem::take(&mut self.in_array) => {
                let line = self.file.line(start);
                Some(Err(Error::row(&self.file.name, line, "the file ends before its list does")))
            }
            None => None,
        };
        match next {
            Some(Ok(_)) => next,
            _ => self.file.check_reached(self.at).map_or_else(|error| Some(Err(error)), |()| next),
        }
    }
}
