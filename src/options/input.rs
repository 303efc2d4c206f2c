use std::io::IsTerminal;

use anyhow::{Result, bail};
use aspectnews_stages::{Misuse, functions};
use aspectnews_summarize::{ReadOptions, Source};

use crate::Global;

// Which documents to read, and how.
#[derive(clap::Args)]
pub struct Input {
    /// Files, folders or s3:// addresses; `-` or none reads standard input
    #[arg(value_name = "FILE")]
    pub files: Vec<String>,
    /// A table's column of text [default: text, article, body, content…]
    #[arg(long, value_name = "NAME", help_heading = "Input and output")]
    text_column: Option<String>,
    /// A table's column of ids [default: id, or else FILE:LINE]
    #[arg(long, value_name = "NAME", help_heading = "Input and output")]
    id_column: Option<String>,
    /// Columns to carry through to the output
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = "Input and output")]
    keep_columns: Vec<String>,
    /// Such as windows-1252 [default: UTF-8, or what a byte order mark says]
    #[arg(long, value_name = "NAME", help_heading = "Input and output")]
    encoding: Option<String>,
    /// Read all the text of a web page, and not only its article
    #[arg(long, help_heading = "Input and output")]
    whole_page: bool,
    /// Read every input as this, whatever its name
    #[arg(long, value_name = "FORMAT", help_heading = "Input and output",
          value_parser = Vec::from_iter(aspectnews_read::format_names()))]
    input_format: Option<String>,
}

impl Input {
    /// `verb` says what the command does with them.
    pub fn sources(&self, verb: &str, global: &Global) -> Result<Vec<Source>> {
        if self.files.is_empty() && std::io::stdin().is_terminal() {
            bail!(Misuse(format!("name a file or a folder to {verb}, or pipe text in")));
        }
        let stdin = ["-".to_owned()];
        Ok(self.sources_of(if self.files.is_empty() { &stdin } else { &self.files }, global))
    }

    pub fn sources_of(&self, names: &[String], global: &Global) -> Vec<Source> {
        let sources = |name: &String| match name.as_str() {
            "-" => vec![Source::stdin()],
            name => functions::sources(name, &global.store_options()),
        };
        let scoped =
            |source: Source| if self.whole_page { source.with_whole_page() } else { source };
        names.iter().flat_map(sources).map(scoped).collect()
    }

    pub fn read_options(&self) -> ReadOptions {
        let mut seen = std::collections::HashSet::new();
        let kept = self.keep_columns.iter().map(|name| name.trim().to_owned());
        ReadOptions {
            format: self.input_format.clone(),
            text_column: self.text_column.clone(),
            id_column: self.id_column.clone(),
            keep_columns: kept.filter(|name| seen.insert(name.to_lowercase())).collect(),
            encoding: self.encoding.clone(),
        }
    }
}
