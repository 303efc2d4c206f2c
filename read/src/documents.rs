//! Sources to documents.

use serde_json::Value;

use crate::file::{File, guarded};
use crate::format::{self, Format, Reader};
use crate::records::{Column, Row, Table, cell_text, text};
use crate::{Document, Error, Result, Source};

/// What the text's column is called when the caller does not say, likeliest first.
const TEXT_COLUMNS: [&str; 9] = [
    "text",
    "sentences",
    "turns",
    "dialogue",
    "messages",
    "article",
    "body",
    "content",
    "document",
];

/// How to read sources.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// An extension to assume in place of each source's own, such as `csv`.
    pub format: Option<String>,
    pub text_column: Option<String>,
    /// By default `id`, or else the file's name and the row's line.
    pub id_column: Option<String>,
    /// Columns to carry through as [`Document::kept`].
    pub keep_columns: Vec<String>,
    /// A label such as `windows-1252`; by default UTF-8. A byte order mark overrides it.
    pub encoding: Option<String>,
}

impl ReadOptions {
    /// The text, the sentences, the id, the keywords, the query, and then those to keep.
    fn columns(&self) -> Vec<Column> {
        let named = |name: &String| Column::required(&[name]);
        let chosen = self.text_column.as_ref();
        let mut columns = vec![
            chosen.map_or_else(|| Column::required(&TEXT_COLUMNS), named),
            Column::optional(if chosen.is_some() { &[] } else { &["sentences"] }),
            self.id_column.as_ref().map_or_else(|| Column::optional(&["id"]), named),
            Column::optional(&["keywords"]),
            Column::optional(&["query"]),
        ];
        columns.extend(self.keep_columns.iter().map(named));
        columns
    }

    fn format_of(&self, name: &str) -> Option<&'static Format> {
        self.format.as_deref().map_or_else(|| Format::of_name(name), Format::of_extension)
    }

    /// Whether what passes for plain text is a table: a pipe has no extension, and spreadsheets
    /// save tab-separated `.txt` files.
    fn is_table(&self, file: &File) -> Result<bool> {
        let names_columns =
            self.text_column.is_some() || self.id_column.is_some() || !self.keep_columns.is_empty();
        // The header may stand below a title, unless the file's name says that it is text.
        let is_unnamed = self.format_of(&file.name).is_none();
        let decoded = file.decoded()?;
        let top = decoded.text(0..decoded.held_from(0).len().min(4096));
        let lines = top.split(['\r', '\n']).filter(|line| !line.trim().is_empty());
        let mut lines = lines.take(if is_unnamed { 3 } else { 1 });
        Ok(self.format.is_none()
            && ((names_columns && is_unnamed)
                || lines.any(|line| self.columns()[0].is_in_header(line))))
    }
}

/// The documents of some sources, read as they are asked for. A bad file or row is an `Err` item,
/// and the others follow it.
pub struct Documents {
    sources: std::vec::IntoIter<Source>,
    options: ReadOptions,
    current: Box<dyn Iterator<Item = Result<Document>>>,
    left_in_current: usize,
}

impl Documents {
    pub fn new(sources: Vec<Source>, options: ReadOptions) -> Result<Self> {
        text::encoding(options.encoding.as_deref())?;
        if let Some(format) =
            options.format.as_ref().filter(|format| Format::of_extension(format).is_none())
        {
            return Err(Error::Request(format!("`{format}` is not an input format")));
        }
        let current = Box::new(std::iter::empty());
        Ok(Self { sources: sources.into_iter(), options, current, left_in_current: 0 })
    }

    /// Whether, by their names, any of the sources not yet opened may have pages, and any times.
    #[doc(hidden)]
    pub fn may_have_pages_and_times(&self) -> (bool, bool) {
        let formats =
            || self.sources.as_slice().iter().filter_map(|it| self.options.format_of(&it.name));
        (formats().any(|format| format.has_pages), formats().any(|format| format.has_times))
    }

    /// Makes the documents of `source` the current ones.
    fn open(&mut self, source: Source) -> Result<()> {
        let (name, whole_page) = (source.name.clone(), source.whole_page);
        let named = self.options.format_of(&name);
        if let Some((format, size)) = named.zip(source.size) {
            format.check_size(&name, size)?;
        }
        let mut file =
            File::open(&name, source.content()?, named, self.options.encoding.as_deref())?;
        file.whole_page = whole_page;
        if file.format.name == format::TEXT.name && self.options.is_table(&file)? {
            if named.is_some()
                && !file.decoded()?.held_from(0).iter().take(4096).any(|byte| *byte == b'\t')
            {
                file.warn("its first line is read as a table's header; if it is prose, add --input-format text");
            }
            file.format = &format::CSV;
        }
        file.format.check_size(&name, file.content.size)?;
        let read = match file.format.reader {
            Reader::Table(table) => return self.open_table(file, table),
            Reader::Document(read) => read,
        };
        let mut document = guarded(&name, || read(&file))?;
        document.warnings = file.take_warnings();
        if document.sentences.is_empty() {
            let warnings: String = document.warnings.iter().map(|it| format!("\n  {it}")).collect();
            return Err(Error::file(&name, format!("it has no text{warnings}")));
        }
        document.kept = vec![None; self.options.keep_columns.len()];
        self.current = Box::new(std::iter::once(Ok(document)));
        self.left_in_current = 1;
        Ok(())
    }

    fn open_table(&mut self, file: File, table: &'static Table) -> Result<()> {
        let rows = || table.read(&file, self.options.columns());
        // Reading twice costs little beside encoding, and gives progress a total.
        self.left_in_current = rows()?.count();
        if self.left_in_current == 0 {
            return Err(Error::file(&file.name, "it has no rows"));
        }
        self.current = Box::new(rows()?.map(move |row| {
            let document = guarded(&file.name, || document(&file.name, row?, table.is_flat))?;
            Ok(Document { warnings: file.take_warnings(), ..document })
        }));
        Ok(())
    }
}

impl Iterator for Documents {
    type Item = Result<Document>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(document) = self.current.next() {
                self.left_in_current = self.left_in_current.saturating_sub(1);
                return Some(document);
            }
            let source = self.sources.next()?;
            if let Err(error) = self.open(source) {
                return Some(Err(error));
            }
        }
    }

    /// A source not yet opened counts as one.
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left_in_current + self.sources.len(), None)
    }
}

/// In a format that `is_flat`, a list is written as JSON in its cell.
fn document(file: &str, Row { line, sheet, cells }: Row, is_flat: bool) -> Result<Document> {
    let file = &sheet.map_or_else(|| file.to_owned(), |sheet| format!("{file}[{sheet}]"));
    let mut cells = cells.into_iter();
    let [text, sentences, id, keywords, query] =
        std::array::from_fn(|_| cells.next().unwrap_or_default());
    let bad = |problem: &str| Error::row(file, line, problem);
    let id = cell_text(id).map_or_else(|| format!("{file}:{line}"), |id| id.trim().to_owned());
    let unflatten = |cell: Value| match cell.as_str().filter(|_| is_flat).map(str::parse) {
        Some(Ok(list @ Value::Array(_))) => list,
        _ => cell,
    };
    let document = match unflatten(if text.is_null() { sentences } else { text }) {
        Value::Null => Ok(Document::default()),
        Value::String(text) => Document::from_cell(&id, &text),
        Value::Array(items) => match items.iter().map(Value::as_str).collect::<Option<Vec<_>>>() {
            Some(sentences) => Document::from_sentences(&id, &sentences),
            None => {
                let turns: Option<Vec<_>> = items.iter().map(turn).collect();
                let problem =
                    "a list must hold sentences, or turns that each have speaker and text";
                Document::from_turns(&id, &turns.ok_or_else(|| bad(problem))?)
            }
        },
        _ => return Err(bad("its text is not a string or a list")),
    };
    let mut document = document.map_err(|error| bad(&error.to_string()))?;
    if document.sentences.iter().all(|sentence| sentence.trim().is_empty()) {
        return Err(bad("the row has no text"));
    }
    let keywords = match unflatten(keywords) {
        Value::Array(items) => items.into_iter().filter_map(cell_text).collect(),
        other => split_keywords(&cell_text(other).unwrap_or_default()),
    };
    document.query = cell_text(query);
    (document.keywords, document.kept) = (keywords, cells.map(cell_text).collect());
    Ok(document)
}

fn turn(item: &Value) -> Option<(Option<String>, String)> {
    let field = |names: [&str; 3]| names.into_iter().find_map(|name| item.get(name));
    let speaker = field(["speaker", "role", "name"]).cloned().and_then(cell_text);
    Some((speaker, field(["text", "content", "utterance"])?.as_str()?.to_owned()))
}

/// The words and phrases of a list such as `fined, prison term`, or `['fined', 'jailed']` as data
/// frames and SQL write one.
pub fn split_keywords(list: &str) -> Vec<String> {
    let inner = list.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let keywords = inner.unwrap_or(list).split([',', ';', '，', '、']);
    let keywords = keywords.map(|keyword| keyword.trim().trim_matches(['\'', '"']));
    keywords.filter(|keyword| !keyword.is_empty()).map(str::to_owned).collect()
}
