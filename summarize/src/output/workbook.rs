//! An Excel workbook: the grid, its confidences as numbers, and the inputs that failed.

use std::io::{self, Write};

use rust_xlsxwriter::{Format, FormatAlign, FormatBorder, Worksheet, XlsxError};

use super::grid::{self, Row};
use super::{Layout, Writer};
use crate::{Error, Summarized};

/// By shade: green, yellow and orange, each lighter or darker too, for those who cannot tell them.
const FILLS: [u32; 3] = [0xA9DDB4, 0xEAF3C2, 0xFFF1E0];
/// In characters.
const LABEL_WIDTH: f64 = 24.0;
const ANSWER_WIDTH: f64 = 60.0;
/// The most UTF-16 units that Excel holds in a cell.
const CELL_UNITS: usize = 32_767;
const CUT_MARK: &str = " […cut]";

pub(super) struct Workbook<W> {
    layout: Layout,
    out: W,
    answers: Worksheet,
    confidences: Worksheet,
    failures: Vec<String>,
    rows: u32,
}

fn plain() -> Format {
    let format = Format::new().set_text_wrap().set_align(FormatAlign::Top);
    format.set_border(FormatBorder::Thin).set_border_color(0xD0D4D9)
}

/// Text that looks like a formula is also marked as typed text, so that editing it does not run it.
fn write_text(
    sheet: &mut Worksheet,
    (row, column): (u32, usize),
    text: &str,
    format: Format,
) -> Result<(), XlsxError> {
    let mut text = text.to_owned();
    if text.encode_utf16().count() > CELL_UNITS {
        // No character has more units than bytes.
        text.replace_range(text.floor_char_boundary(CELL_UNITS - CUT_MARK.len()).., CUT_MARK);
    }
    let opens_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    let format = if opens_formula { format.set_quote_prefix() } else { format };
    sheet.write_string_with_format(row, column as u16, text, &format).map(drop)
}

fn sheet(
    name: &str,
    labels: &[String],
    others: &[String],
    width: f64,
) -> Result<Worksheet, XlsxError> {
    let mut sheet = Worksheet::new();
    sheet.set_name(name)?.set_freeze_panes(1, u16::from(!labels.is_empty()))?.set_landscape();
    for (column, heading) in labels.iter().chain(others).enumerate() {
        write_text(
            &mut sheet,
            (0, column),
            heading,
            plain().set_bold().set_background_color(0xEEF0F3),
        )?;
        sheet.set_column_width(
            column as u16,
            if column < labels.len() { LABEL_WIDTH } else { width },
        )?;
    }
    Ok(sheet)
}

impl<W: Write + Send> Workbook<W> {
    pub fn new(layout: Layout, out: W) -> io::Result<Self> {
        let (labels, questions) = (grid::label_names(&layout), grid::questions(&layout));
        let grid = |name, width| sheet(name, &labels, &questions, width).map_err(io::Error::other);
        let answers = grid(if layout.is_grid { "Answers" } else { "Summaries" }, ANSWER_WIDTH)?;
        let confidences = grid("Confidence", LABEL_WIDTH)?;
        Ok(Self { layout, out, answers, confidences, failures: Vec::new(), rows: 0 })
    }

    fn add(&mut self, Row { labels, cells }: Row) -> Result<(), XlsxError> {
        self.rows += 1;
        for sheet in [&mut self.answers, &mut self.confidences] {
            for (column, label) in labels.iter().enumerate() {
                write_text(sheet, (self.rows, column), label, plain())?;
            }
        }
        for (column, cell) in (labels.len()..).zip(cells) {
            let format =
                cell.shade.map_or_else(plain, |it| plain().set_background_color(FILLS[it]));
            write_text(&mut self.answers, (self.rows, column), &cell.text("\n"), format.clone())?;
            if let Some(confidence) = cell.confidence {
                let (number, format) = (super::rounded(confidence), format.set_num_format("0.00"));
                self.confidences.write_number_with_format(
                    self.rows,
                    column as u16,
                    number,
                    &format,
                )?;
            }
        }
        Ok(())
    }

    fn sheets(&mut self) -> Result<Vec<Worksheet>, XlsxError> {
        let columns = grid::label_names(&self.layout).len() + grid::questions(&self.layout).len();
        let mut sheets = vec![std::mem::take(&mut self.answers)];
        sheets.extend(self.layout.is_grid.then(|| std::mem::take(&mut self.confidences)));
        for sheet in &mut sheets {
            sheet.autofilter(0, 0, self.rows, columns as u16 - 1)?;
        }
        if self.layout.is_grid {
            let mut legend = sheet("Colours", &[], &["confidence".to_owned()], LABEL_WIDTH)?;
            for ((row, meaning), fill) in (1..).zip(grid::legend()).zip(FILLS) {
                write_text(&mut legend, (row, 0), &meaning, plain().set_background_color(fill))?;
            }
            sheets.push(legend);
        }
        if !self.failures.is_empty() {
            let mut failed = sheet("Not read", &[], &["problem".to_owned()], 2.0 * ANSWER_WIDTH)?;
            for (row, failure) in (1..).zip(&self.failures) {
                write_text(&mut failed, (row, 0), failure, plain())?;
            }
            sheets.push(failed);
        }
        Ok(sheets)
    }
}

fn failure(error: XlsxError) -> io::Error {
    match error {
        XlsxError::RowColumnLimitError => {
            io::Error::other("a sheet holds 1,048,575 documents; write CSV or Parquet")
        }
        other => io::Error::other(other),
    }
}

impl<W: Write + Send> Writer for Workbook<W> {
    fn write(&mut self, summarized: &Summarized) -> io::Result<()> {
        self.add(Row::of(&self.layout, summarized)).map_err(failure)
    }

    fn skipped(&mut self, error: &Error) {
        self.failures.push(error.to_string());
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        let mut workbook = rust_xlsxwriter::Workbook::new();
        self.sheets().map_err(failure)?.into_iter().for_each(|it| workbook.push_worksheet(it));
        self.out.write_all(&workbook.save_to_buffer().map_err(failure)?)?;
        self.out.flush()
    }
}
