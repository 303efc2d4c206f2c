//! A part of a Word file as a stream of events, with names that have no prefix.

use std::io::BufReader;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event as Raw};

use crate::packed::Archive;
use crate::{Error, Result};

pub(super) enum Event<'a> {
    Start(&'a str, &'a Tag<'a>),
    End(&'a str),
    Text(&'a str),
}

pub(super) struct Tag<'a>(BytesStart<'a>);

impl Tag<'_> {
    pub fn attribute(&self, name: &str) -> Option<String> {
        let mut attributes = self.0.attributes().flatten();
        attributes
            .find(|it| it.key.local_name().into_inner() == name)
            .map(|it| it.value.into_owned())
    }

    pub fn value(&self) -> String {
        self.attribute("val").unwrap_or_default()
    }

    /// Of a switch such as `<w:vanish/>`.
    pub fn is_on(&self) -> bool {
        !matches!(&*self.value(), "0" | "false" | "off")
    }
}

/// Shows `visit` each event of the part at `index`.
pub(super) fn read(
    file: &str,
    archive: &mut Archive,
    index: usize,
    mut visit: impl FnMut(Event<'_>),
) -> Result<()> {
    let part = archive.by_index(index).map_err(|error| Error::damaged(file, error))?;
    let mut reader = Reader::from_reader(BufReader::new(part));
    reader.config_mut().expand_empty_elements = true;
    let (mut buffer, mut depth) = (Vec::new(), 0_usize);
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer).map_err(|error| Error::damaged(file, error))? {
            Raw::Start(tag) => {
                depth += 1;
                visit(Event::Start(tag.local_name().into_inner(), &Tag(tag.borrow())));
            }
            Raw::End(tag) => {
                depth -= 1;
                visit(Event::End(tag.local_name().into_inner()));
            }
            Raw::Text(text) => visit(Event::Text(&text.xml10_content())),
            Raw::CData(text) => visit(Event::Text(&text.xml10_content())),
            Raw::GeneralRef(name) => {
                let entity = format!("&{};", name.xml10_content());
                visit(Event::Text(&html_escape::decode_html_entities(&entity)));
            }
            Raw::Eof if depth > 0 => return Err(Error::damaged(file, "its text is cut short")),
            Raw::Eof => return Ok(()),
            _ => {}
        }
    }
}
