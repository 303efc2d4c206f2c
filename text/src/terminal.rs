//! Keeps text from outside, such as a document or a file's name, from driving a terminal.

use std::io::{self, IsTerminal, Write};

const STAND_IN: &str = "\u{fffd}";
/// In UTF-8 the controls U+0080 to U+009F are this byte and then their own number.
const CONTROL_LEAD: u8 = 0xc2;

/// `text` with a visible stand-in for each control character but line feeds and tabs.
pub fn harmless(text: &str) -> String {
    text.replace(is_obeyed, STAND_IN)
}

fn is_obeyed(c: char) -> bool {
    c.is_control() && c != '\n' && c != '\t'
}

/// Makes what is written [`harmless`] on a terminal. A file or a pipe gets the bytes as they are.
pub struct Screened<W> {
    out: W,
    is_terminal: bool,
    /// Whether a [`CONTROL_LEAD`] is held back until the next byte shows what it begins.
    after_lead: bool,
}

impl<W: IsTerminal> Screened<W> {
    pub fn new(out: W) -> Self {
        Self { is_terminal: out.is_terminal(), out, after_lead: false }
    }
}

impl<W: Write> Write for Screened<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.is_terminal {
            return self.out.write(bytes);
        }
        let mut shown = Vec::with_capacity(bytes.len());
        for &byte in bytes {
            let after_lead = std::mem::replace(&mut self.after_lead, byte == CONTROL_LEAD);
            if (after_lead || byte.is_ascii()) && is_obeyed(byte.into()) {
                shown.extend(STAND_IN.as_bytes());
            } else if byte != CONTROL_LEAD {
                shown.extend(after_lead.then_some(CONTROL_LEAD));
                shown.push(byte);
            }
        }
        self.out.write_all(&shown).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_terminal_gets_harmless_text_however_the_writes_are_cut(
            text in "[\\x00-\\x22\\x7e-\\xc3…法]{0,40}",
            piece in 1..6_usize,
            is_terminal: bool,
        ) {
            let mut screened = Screened { out: Vec::new(), is_terminal, after_lead: false };
            text.as_bytes().chunks(piece).for_each(|piece| screened.write_all(piece).unwrap());
            let expected = if is_terminal { harmless(&text) } else { text };
            prop_assert_eq!(String::from_utf8(screened.out).unwrap(), expected);
        }
    }
}
