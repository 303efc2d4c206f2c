//! Finds a table's header among the titles and notes that people put above it.

use std::cmp::Reverse;

use super::Column;

/// How far down a table its header may stand.
pub(super) const HEADER_ROWS: usize = 20;
/// In bytes. A row with a longer cell is not taken for the header unless it names a column.
const LONGEST_NAME: usize = 64;

/// A rank for each of a table's first `rows`. The header is the first with the least: the one that
/// names most of `columns`, and where none is named, one that does not look like a title.
pub(super) fn ranks(rows: &[&[String]], columns: &[Column]) -> Vec<(Reverse<usize>, bool)> {
    let filled = |row: &[String]| row.iter().filter(|cell| !cell.trim().is_empty()).count();
    // A wider row below makes a line a title, unless that is data with a stray separator.
    let header_width = |at: usize| {
        let is_number = |cell: &String| cell.trim().parse::<serde_json::Number>().is_ok();
        let overhangs = rows.get(at + 1).is_some_and(|next| filled(rows[at]) > next.len());
        if overhangs || rows[at].iter().any(is_number) { 0 } else { filled(rows[at]) }
    };
    let below = (1..rows.len()).map(header_width).chain([0]);
    let rank = |(at, (row, below)): (usize, (&&[String], usize))| {
        let named = columns.iter().filter(|each| !each.places(row).is_empty()).count();
        // In a file of one column, a comma or a semicolon with its space is punctuation.
        let is_punctuated = at > 0 && row[1..].iter().any(|cell| cell.starts_with(' '));
        let is_prose = is_punctuated || row.iter().any(|cell| cell.trim().len() > LONGEST_NAME);
        // A spreadsheet pads a title with empty cells.
        let width = row.iter().rposition(|cell| !cell.trim().is_empty()).unwrap_or(0) + 1;
        (Reverse(named), named == 0 && (is_prose || width < below || filled(row) < 2))
    };
    rows.iter().zip(below).enumerate().map(rank).collect()
}

/// The names in a header, without those that are blank.
pub(super) fn names(header: &[String]) -> Vec<String> {
    header.iter().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect()
}
