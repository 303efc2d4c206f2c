//! The page's tables and notes as Markdown. It has no timings, so equal results give an equal file.

use crate::report::page::{Block, Cell, Page, Row, Style, Table};

pub(in crate::report) fn markdown(page: &Page) -> String {
    let mut parts = vec![format!("# {}", escape(&page.title)), escape(&page.lede)];
    parts.extend(page.warning.map(|warning| format!("> **{warning}**")));
    if !page.conclusion.is_empty() {
        let items = page.conclusion.iter().map(|item| format!("- {}", escape(item)));
        parts.extend(["## Conclusion".to_owned(), Vec::from_iter(items).join("\n")]);
    }
    let published = if page.has_published { ", and the (published figure)" } else { "" };
    parts.push(format!(
        "A cell has our figure, its \\[95% bootstrap interval\\]{published}. Bold is the highest of \
         its column. `report.html` adds the plots and the articles."
    ));
    for section in &page.sections {
        let tables: Vec<_> = (section.blocks.iter())
            .filter_map(|block| if let Block::Table(table) = block { Some(table) } else { None })
            .collect();
        if !tables.is_empty() {
            parts.push(format!("## {}", section.title));
            parts.extend(tables.into_iter().flat_map(table));
        }
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n") + "\n"
}

fn table(table: &Table) -> [String; 5] {
    let label = table.label.as_ref().map(|label| format!("{label}: ")).unwrap_or_default();
    let differs =
        table.differs.iter().map(|text| format!("- Differs from the paper: {}", escape(text)));
    let notes = differs.chain(table.notes.iter().map(|note| format!("- {}", escape(note))));
    [
        format!("### {label}{}", escape(&table.title)),
        escape(&table.lede),
        table
            .not_run
            .as_ref()
            .map(|why| format!("**Not run:** {}", escape(why)))
            .unwrap_or_default(),
        if table.rows.is_empty() { String::new() } else { grid(table) },
        notes.collect::<Vec<_>>().join("\n"),
    ]
}

fn grid(table: &Table) -> String {
    let groups = table.groups.iter().flat_map(|(name, columns)| vec![name.as_str(); *columns]);
    let groups = [""].into_iter().chain(groups).chain(std::iter::repeat(""));
    let header = table.header.iter().zip(groups).map(|(name, group)| match group {
        "" => escape(name),
        _ => escape(&format!("{group}: {name}")),
    });
    let rule = table.header.iter().map(|_| "---".to_owned());
    // A column without a heading is a drawing.
    let line = |cells: Vec<String>| {
        let shown = cells.into_iter().zip(&table.header).filter(|(_, name)| !name.is_empty());
        format!("| {} |", shown.map(|(cell, _)| cell).collect::<Vec<_>>().join(" | "))
    };
    let lines = [header.collect(), rule.collect()].into_iter().chain(table.rows.iter().map(row));
    lines.map(line).collect::<Vec<_>>().join("\n")
}

fn row(row: &Row) -> Vec<String> {
    let note = row.note.as_ref().map(|note| format!(" ({note})")).unwrap_or_default();
    [escape(&format!("{}{note}", row.name))].into_iter().chain(row.cells.iter().map(cell)).collect()
}

fn cell(cell: &Cell) -> String {
    let text = escape(&cell.text);
    let text = if cell.style == Style::Best { format!("**{text}**") } else { text };
    let published = cell.published.as_ref().map(|figure| format!("({figure})"));
    [Some(text), cell.interval.clone(), published]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" ")
}

/// Aspects, systems and data sets are named by the user, and must not become markup.
fn escape(text: &str) -> String {
    let escaped = |c: char| match c {
        '\n' | '\r' => " ".to_owned(),
        '\\' | '|' | '<' | '>' | '[' | ']' | '*' | '_' | '&' | '`' | '~' | '$' => format!("\\{c}"),
        _ => c.to_string(),
    };
    text.chars().map(escaped).collect()
}
