//! `report`: every table of the paper, our figures beside the published ones.
//!
//! `results` reads the tables, `sections` makes a `page` of them, and `render` writes that page as
//! HTML and as Markdown. `terminal` is the short form that a run ends with.

mod articles;
mod frame;
mod page;
mod plots;
mod render;
mod results;
mod sections;
mod setting;
mod terminal;

use anyhow::Result;
use aspectnews_pipeline::{Global, Inputs, Output};
use serde::Serialize;

pub(crate) use self::page::{Table, counted};
pub(crate) use self::results::Results;
pub(crate) use self::sections::scores;
pub(crate) use self::setting::{Setting, Training};

/// The report for a terminal.
pub(crate) const TEXT: &str = "report.txt";

#[derive(Serialize)]
pub(crate) struct Report(pub Setting);

impl Global for Report {
    const VERSION: u32 = 4;

    fn run(&self, inputs: &Inputs, output: &mut Output) -> Result<()> {
        let results = Results::read(&self.0, inputs)?;
        let page = sections::page(&results)?;
        output.file(TEXT, terminal::text(&results)?)?;
        output.file("report.md", render::markdown(&page))?;
        output.file("report.html", render::html(&page, &articles::json(&results, inputs)?)?)
    }
}
