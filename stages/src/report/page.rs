//! What the report holds, apart from how it is written. All its strings are plain text but `drawings`.

use serde::Serialize;

use super::frame::Figure;

/// Stands where there is no figure.
pub(crate) const NONE: &str = "–";

#[derive(Serialize)]
pub(crate) struct Page {
    pub title: String,
    pub lede: String,
    pub warning: Option<&'static str>,
    /// What the run shows, a sentence or two to an item.
    pub conclusion: Vec<String>,
    pub has_published: bool,
    pub resamples: usize,
    pub sections: Vec<Section>,
}

#[derive(Serialize)]
pub(crate) struct Section {
    pub id: &'static str,
    pub title: &'static str,
    pub blocks: Vec<Block>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum Block {
    Table(Table),
    Plot(Plot),
    /// The browser of articles.
    Articles,
}

#[derive(Default, Serialize)]
pub(crate) struct Table {
    /// Its name in the paper.
    pub label: Option<String>,
    pub title: String,
    pub lede: String,
    /// Headings over runs of columns, after the first. Empty, or as wide as they are.
    pub groups: Vec<(String, usize)>,
    pub header: Vec<String>,
    pub rows: Vec<Row>,
    /// Why there are no figures of ours.
    pub not_run: Option<String>,
    /// Where the setting is not the paper's.
    pub differs: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Default, Serialize)]
pub(crate) struct Row {
    pub name: String,
    pub note: Option<String>,
    /// The row that the table is about.
    pub focus: bool,
    pub cells: Vec<Cell>,
}

#[derive(Default, Serialize)]
pub(crate) struct Cell {
    pub text: String,
    pub interval: Option<String>,
    pub published: Option<String>,
    pub style: Style,
    pub bar: Option<Bar>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Style {
    #[default]
    Figure,
    /// The highest of its column.
    Best,
    Prose,
    /// Verdicts on a difference: its interval is above 0, below 0, or holds 0.
    Above,
    Below,
    Undecided,
}

/// An interval drawn in its cell, in percent of the cell's width.
#[derive(Serialize)]
pub(crate) struct Bar {
    pub zero: f64,
    pub low: f64,
    pub value: f64,
    pub high: f64,
}

#[derive(Serialize)]
pub(crate) struct Plot {
    pub id: &'static str,
    pub title: &'static str,
    pub caption: String,
    /// Each entry's class and its name.
    pub legend: Vec<(String, String)>,
    /// SVG, already escaped.
    pub drawings: Vec<String>,
}

impl Table {
    pub fn new<S: ToString>(title: &str, header: impl IntoIterator<Item = S>) -> Self {
        let header = header.into_iter().map(|name| name.to_string()).collect();
        Self { title: title.to_owned(), header, ..Self::default() }
    }
}

impl Row {
    pub fn new(name: &str, cells: impl IntoIterator<Item = Cell>) -> Self {
        Self { name: name.to_owned(), cells: cells.into_iter().collect(), ..Self::default() }
    }
}

impl Cell {
    pub fn figure(figure: Figure, digits: usize) -> Self {
        let text = |value| number(value, digits);
        Self {
            text: figure.ours.map_or(NONE.to_owned(), text),
            interval: figure.interval.map(|[low, high]| format!("[{}, {}]", text(low), text(high))),
            published: figure.published.map(text),
            ..Self::default()
        }
    }

    /// A figure whose sign is the point.
    pub fn difference(figure: Figure, digits: usize) -> Self {
        let signed = |value: f64| match number(value, digits) {
            text if text.parse::<f64>().is_ok_and(|shown| shown > 0.0) => format!("+{text}"),
            text => text,
        };
        Self {
            text: figure.ours.map_or(NONE.to_owned(), signed),
            published: figure.published.map(signed),
            ..Self::figure(figure, digits)
        }
    }

    pub fn plain(text: impl ToString) -> Self {
        Self { text: text.to_string(), ..Self::default() }
    }

    pub fn prose(text: impl ToString) -> Self {
        Self { style: Style::Prose, ..Self::plain(text) }
    }
}

/// Never `-0.0`.
pub(crate) fn number(value: f64, digits: usize) -> String {
    let text = format!("{value:.digits$}");
    match text.strip_prefix('-') {
        Some(size) if size.bytes().all(|digit| matches!(digit, b'0' | b'.')) => size.to_owned(),
        _ => text,
    }
}

/// `1 epoch`, `4,000 articles`
pub(crate) fn counted(count: u64, noun: &str) -> String {
    let mut digits = count.to_string();
    for at in (1..digits.len().div_ceil(3)).map(|group| count.to_string().len() - 3 * group) {
        digits.insert(at, ',');
    }
    format!("{digits} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_that_rounds_to_zero_has_no_sign() {
        let text =
            |value| Cell::difference(Figure { ours: Some(value), ..Figure::default() }, 1).text;
        assert_eq!([-0.04, 0.04, 0.06, -1.0].map(text), ["0.0", "0.0", "+0.1", "-1.0"]);
    }

    #[test]
    fn counts_are_grouped_and_agree_with_their_noun() {
        let texts = [1, 100, 4000, 1_287_113].map(|count| counted(count, "row"));
        assert_eq!(texts, ["1 row", "100 rows", "4,000 rows", "1,287,113 rows"]);
    }
}
