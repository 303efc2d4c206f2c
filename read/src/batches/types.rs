//! Which columns of a text file are numbers.

use std::sync::Arc;

use arrow::array::{ArrayRef, Float64Array, Int64Array, StringArray};
use arrow::datatypes::DataType;

/// How people and programs write that a number is missing.
const MISSING: [&str; 12] =
    ["n/a", "na", "n.a.", "#n/a", "nan", "<na>", "null", "\\n", "none", "-", "–", "?"];

/// The kinds of cell that a column has.
#[derive(Default)]
pub(super) struct Census {
    whole: u64,
    decimal: u64,
    /// Digits that a number would not keep as they are, as in `007` or `1,500`.
    numeric_text: u64,
    other: u64,
    /// The first of each, with its line.
    with_comma: Option<(u64, String)>,
    missing: Option<(u64, String)>,
    stray: Option<(u64, String)>,
    /// Whether a whole number has too many digits for a float.
    has_long: bool,
}

impl Census {
    pub fn count(&mut self, line: u64, cell: &str) {
        let cell = cell.trim();
        let note = |first: &mut Option<_>| {
            first.get_or_insert_with(|| (line, cell.chars().take(40).collect()));
        };
        let is_long = cell.len() >= 16 && !cell.contains('.');
        if cell.parse::<i64>().is_ok_and(|n| n.to_string() == cell) {
            self.whole += 1;
            self.has_long |= is_long;
        } else if cell.len() < 400 && !is_long && cell.parse::<serde_json::Number>().is_ok() {
            self.decimal += 1;
        } else if MISSING.iter().any(|each| each.eq_ignore_ascii_case(cell)) {
            note(&mut self.missing);
        } else if cell.trim_start_matches('-').bytes().all(|byte| b"0123456789,.".contains(&byte)) {
            self.numeric_text += 1;
            if cell.contains(',') {
                note(&mut self.with_comma);
            }
        } else {
            self.other += 1;
            note(&mut self.stray);
        }
    }

    /// Numbers, where every cell is plainly one or is missing. An id such as `1.10` stays text.
    pub fn data_type(self, name: &str, warn: fn(&str)) -> DataType {
        let (numbers, is_id) = (self.whole + self.decimal, name == "id" || name.ends_with("_id"));
        let as_text = |reason: String| {
            warn(&format!("warning: {name} is read as text, since {reason}"));
            DataType::Utf8
        };
        match (self.stray, self.with_comma) {
            (Some((line, cell)), _) if numbers > self.other && !is_id => {
                as_text(format!("line {line} has {cell:?}\n  make it a number with TRY_CAST"))
            }
            (None, Some((_, cell))) => as_text(format!(
                "the comma in {cell} could mark thousands or decimals\n  make it a number with replace() and CAST"
            )),
            _ if numbers == 0 || self.other + self.numeric_text > 0 => DataType::Utf8,
            _ if self.decimal > 0 && (is_id || self.has_long) => DataType::Utf8,
            _ if is_id && self.missing.is_some() => DataType::Utf8,
            _ => {
                if let Some((line, cell)) = self.missing {
                    warn(&format!(
                        "note: {name} is read as numbers, with null for {cell:?} as on line {line}"
                    ));
                }
                if self.decimal > 0 { DataType::Float64 } else { DataType::Int64 }
            }
        }
    }
}

pub(super) fn convert<'a>(cells: impl Iterator<Item = Option<&'a str>>, to: &DataType) -> ArrayRef {
    let float = |cell: Option<&str>| cell?.trim().parse().ok().filter(|it: &f64| !it.is_nan());
    match to {
        DataType::Int64 => Arc::new(Int64Array::from_iter(cells.map(|it| it?.trim().parse().ok()))),
        DataType::Float64 => Arc::new(Float64Array::from_iter(cells.map(float))),
        _ => Arc::new(StringArray::from_iter(cells)),
    }
}
