//! Those who can judge a sentence: a person, a program, or a language model.

use std::io::{self, BufRead, IsTerminal, Write};

use anyhow::{Result, bail};
use aspectnews_pipeline::say;
use aspectnews_stages::teacher::Teacher;
use aspectnews_summarize::teaching::Judgment;
use aspectnews_summarize::{Place, citation, one_line};
use serde_json::json;

/// After this many unclear replies in a row, a language model is not going to judge.
const UNCLEAR_IN_A_ROW: usize = 10;

pub struct Asked<'a> {
    pub aspect: &'a str,
    /// Holds the sentence and its context. Its verdict is still open.
    pub judgment: Judgment,
    pub place: &'a Place,
    /// Which answer it would be, and of how many.
    pub number: [usize; 2],
}

#[derive(Clone, Copy)]
pub enum Reply {
    Yes,
    No,
    /// The whole document says nothing on the question.
    Silent,
    Skip,
    Undo,
    Quit,
}

const REPLIES: [(&str, Reply); 6] = [
    ("yes", Reply::Yes),
    ("no", Reply::No),
    ("document", Reply::Silent),
    ("skip", Reply::Skip),
    ("undo", Reply::Undo),
    ("quit", Reply::Quit),
];
const KEYS: &str = "y yes, n no, d the document says nothing, s skip, u undo, q quit";

pub trait Judge {
    fn judge(&mut self, asked: &Asked<'_>) -> Result<Reply>;

    /// The language model's name, where it is one.
    fn model(&self) -> Option<String> {
        None
    }
}

/// Shows `prompt` and reads a line, until one is a reply. If nobody listens or types, that is `q`.
fn reply_to(prompt: &str) -> Result<Reply> {
    let mut out = io::stdout().lock();
    match out.write_all(prompt.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(Reply::Quit),
        written => written?,
    }
    for line in io::stdin().lock().split(b'\n') {
        let typed = String::from_utf8_lossy(&line?)
            .trim_matches(|c: char| c.is_whitespace() || "\"\u{feff}".contains(c))
            .to_lowercase();
        match REPLIES.iter().find(|(word, _)| typed == *word || typed == word[..1]) {
            Some((_, reply)) => return Ok(*reply),
            None => say(&format!("answer with one of: {KEYS}")),
        }
    }
    Ok(Reply::Quit)
}

#[derive(Default)]
pub struct Person {
    has_seen_keys: bool,
}

impl Judge for Person {
    fn judge(
        &mut self,
        Asked { aspect, judgment, place, number: [number, of] }: &Asked<'_>,
    ) -> Result<Reply> {
        if !std::mem::replace(&mut self.has_seen_keys, true) {
            say(&format!(
                "Does the marked sentence answer the question? Type a letter, then Enter:\n{KEYS}"
            ));
        }
        let is_styled = io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        let [bold, dim, plain] =
            if is_styled { ["\x1b[1m", "\x1b[2m", "\x1b[0m"] } else { [""; 3] };
        let heading = place.heading.as_ref().map(|it| it.text.to_string());
        let source = [Some(judgment.document.clone()), citation(place), heading];
        let source = one_line(&Vec::from_iter(source.into_iter().flatten()).join(" · "));
        let context = |text: &str| {
            if text.is_empty() {
                String::new()
            } else {
                format!("    {dim}{}{plain}\n", one_line(text))
            }
        };
        let lead_in =
            place.lead_in.as_ref().map(|it| &*it.text).filter(|it| *it != judgment.before.trim());
        let above = context(lead_in.unwrap_or_default()) + &context(&judgment.before);
        let (text, below) = (one_line(&judgment.text), context(&judgment.after));
        reply_to(&format!(
            "\n{number} of {of} · {source}\n{above}  > {bold}{text}{plain}\n{below}{} [y/n] ",
            one_line(aspect)
        ))
    }
}

/// Speaks JSON Lines.
pub struct Program;

impl Judge for Program {
    fn judge(&mut self, Asked { aspect, judgment, .. }: &Asked<'_>) -> Result<Reply> {
        let Judgment { document, position, before, text, after, .. } = judgment;
        let line = json!({ "id": document, "position": position, "aspect": aspect, "text": text, "before": before, "after": after });
        reply_to(&format!("{line}\n"))
    }
}

pub struct LanguageModel {
    teacher: Teacher,
    unclear: usize,
}

impl LanguageModel {
    pub fn new(teacher: Teacher) -> Self {
        Self { teacher, unclear: 0 }
    }
}

impl Judge for LanguageModel {
    fn judge(&mut self, Asked { judgment, number: [number, of], .. }: &Asked<'_>) -> Result<Reply> {
        let verdict = self.teacher.judge(judgment)?;
        self.unclear = if verdict.is_some() { 0 } else { self.unclear + 1 };
        if self.unclear >= UNCLEAR_IN_A_ROW {
            bail!(
                "the teacher's last {UNCLEAR_IN_A_ROW} replies were neither yes nor no; try a larger model"
            );
        }
        let (word, reply) = match verdict {
            Some(true) => ("yes", Reply::Yes),
            Some(false) => ("no", Reply::No),
            None => ("unclear, skipped", Reply::Skip),
        };
        say(&format!("{number} of {of}, {word}: {}", one_line(&judgment.text)));
        Ok(reply)
    }

    fn model(&self) -> Option<String> {
        Some(self.teacher.model().to_owned())
    }
}
