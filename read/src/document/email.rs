//! An e-mail: its body, under its subject.

use mail_parser::{MessageParser, MimeHeaders, PartType};

use super::paragraph::{self, Kind, Paragraph};
use super::{Document, html};
use crate::file::File;
use crate::{Error, Result};

pub(crate) fn read(file: &File) -> Result<Document> {
    let mut bytes = Vec::from(file.content.all()?);
    if !bytes.contains(&b'\n') {
        bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    let message =
        MessageParser::default().parse(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes));
    let message = message
        .filter(|it| it.from().is_some() || it.subject().is_some() || it.content_type().is_some());
    let message =
        message.ok_or_else(|| Error::damaged(&file.name, "it has no From or Subject line"))?;
    let mut paragraphs = Vec::new();
    for part in message.text_bodies() {
        let text = part.text_contents().unwrap_or_default();
        if part.is_encoding_problem || text.contains(char::REPLACEMENT_CHARACTER) {
            file.warn("some of its text is damaged, or is not in the encoding that it names");
        }
        match &part.body {
            PartType::Html(page) => paragraphs.extend(html::paragraphs(&file.name, page)?),
            // In such a body, a space before a line break only says that the line goes on.
            _ if part
                .content_type()
                .and_then(|it| it.attribute("delsp"))
                .is_some_and(|it| it.eq_ignore_ascii_case("yes")) =>
            {
                paragraphs.extend(passages(&unwrapped(text)));
            }
            _ => paragraphs.extend(passages(text)),
        }
    }
    // A picture in the message is its sender's logo more often than not.
    let is_picture = |part: &&mail_parser::MessagePart| {
        part.content_type().is_some_and(|it| it.ctype() == "image")
    };
    for part in message.attachments().filter(|part| !is_picture(part)) {
        let name = part.attachment_name().unwrap_or("with no name").escape_debug();
        file.warn(format!("the attachment {name} was not read; save it as a file of its own"));
    }
    let has_body = paragraphs.iter().any(|it| it.kind != Kind::Title && !it.text.trim().is_empty());
    let subject = message
        .subject()
        .map(|it| Paragraph::new(it, if has_body { Kind::Title } else { Kind::Prose }));
    paragraph::document(&file.name, subject.into_iter().chain(paragraphs).collect())
}

fn unwrapped(text: &str) -> String {
    let joined = text.lines().map(|line| match line.strip_suffix(' ') {
        Some(start) if line != "-- " && !line.starts_with('>') => [start, ""],
        _ => [line, "\n"],
    });
    joined.flatten().collect()
}

/// The sender's own lines, apart from the quoted ones and the signature, which are asides.
fn passages(text: &str) -> Vec<Paragraph> {
    let (mut passages, mut last_depth, mut is_signature) = (Vec::<Paragraph>::new(), None, false);
    for line in text.lines() {
        let words = line.trim_start_matches(['>', ' ']);
        let depth = line[..line.len() - words.len()].matches('>').count();
        let introduces_quote = words.starts_with("On ") && words.trim_end().ends_with(" wrote:");
        is_signature |= line == "-- ";
        let is_aside = depth > 0 || introduces_quote || is_signature;
        if last_depth.replace((depth, is_aside)) != Some((depth, is_aside)) {
            passages.push(Paragraph::new("", if is_aside { Kind::Aside } else { Kind::Prose }));
        }
        passages.last_mut().into_iter().for_each(|last| last.text.extend([words, "\n"]));
    }
    passages
}
