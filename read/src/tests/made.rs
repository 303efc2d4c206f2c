//! Small files of the binary formats, made by hand.

use std::fmt::Write as _;
use std::io::{Cursor, Write};

use flate2::write::GzEncoder;
use zip::write::{SimpleFileOptions, ZipWriter};

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn zip(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn word(body: &str) -> Vec<u8> {
    let namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
    let part = format!("<w:document xmlns:w='{namespace}'><w:body>{body}</w:body></w:document>");
    zip(&[("word/document.xml", &part)])
}

/// A workbook of one sheet. A cell that is a number is stored as one.
pub fn excel(rows: &[&[&str]]) -> Vec<u8> {
    let mut sheet = String::from("<worksheet><sheetData>");
    for (line, row) in (1..).zip(rows) {
        write!(sheet, "<row r='{line}'>").unwrap();
        for (column, cell) in ('A'..).zip(*row) {
            let content = match cell.parse::<f64>() {
                Ok(_) => format!("><v>{cell}</v>"),
                Err(_) => format!(" t='inlineStr'><is><t>{cell}</t></is>"),
            };
            write!(sheet, "<c r='{column}{line}'{content}</c>").unwrap();
        }
        sheet.push_str("</row>");
    }
    let related = |kind: &str, target: &str| {
        let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
        format!(
            "<Relationships><Relationship Id='a' Type='{kinds}/{kind}' Target='{target}'/></Relationships>"
        )
    };
    zip(&[
        ("_rels/.rels", &related("officeDocument", "xl/workbook.xml")),
        (
            "xl/workbook.xml",
            "<workbook><sheets><sheet name='Fines' sheetId='1' r:id='a'/></sheets></workbook>",
        ),
        ("xl/_rels/workbook.xml.rels", &related("worksheet", "worksheets/sheet1.xml")),
        ("xl/worksheets/sheet1.xml", &(sheet + "</sheetData></worksheet>")),
    ])
}

/// A line of a PDF: points from the left and from the top, and its text in 10-point Courier.
pub type Line = (u32, u32, String);

/// Lines 12 points apart.
pub fn column(left: u32, top: u32, lines: &[&str]) -> Vec<Line> {
    let tops = (top..).step_by(12);
    tops.zip(lines).map(|(top, text)| (left, top, (*text).to_owned())).collect()
}

pub fn pdf(pages: &[Vec<Line>]) -> Vec<u8> {
    let kids: Vec<_> = (0..pages.len()).map(|at| format!("{} 0 R", 4 + 2 * at)).collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!("<< /Type /Pages /Kids [{}] /Count {} >>", kids.join(" "), pages.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Courier /Encoding /WinAnsiEncoding >>"
            .to_owned(),
    ];
    for lines in pages {
        let drawn = |(left, top, text): &Line| {
            format!("BT /F 10 Tf {left} {} Td ({text}) Tj ET\n", 792 - top)
        };
        let content: String = lines.iter().map(drawn).collect();
        objects.push(format!(
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {} 0 R \
             /Resources << /Font << /F 3 0 R >> >> >>",
            objects.len() + 2
        ));
        objects.push(format!("<< /Length {} >>\nstream\n{content}endstream", content.len()));
    }
    let (mut file, mut places) = (String::from("%PDF-1.4\n"), String::new());
    for (number, object) in (1..).zip(&objects) {
        writeln!(places, "{:010} 00000 n ", file.len()).unwrap();
        writeln!(file, "{number} 0 obj\n{object}\nendobj").unwrap();
    }
    let (size, start) = (objects.len() + 1, file.len());
    let trailer = format!("trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{start}\n%%EOF\n");
    format!("{file}xref\n0 {size}\n0000000000 65535 f \n{places}{trailer}").into_bytes()
}
