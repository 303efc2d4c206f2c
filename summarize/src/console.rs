//! What a job says on standard error.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use aspectnews_text::terminal::harmless;
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use crate::request::one_line;
use crate::{Error, Note, Tally};

/// A log gets a line of progress this often.
const LOG_EVERY: Duration = Duration::from_secs(10);

pub(crate) struct Console {
    bar: ProgressBar,
    logged: Instant,
    caching: bool,
    /// One wrong setting can spoil every row of a file, so each piece of advice is given once.
    advised: Vec<&'static str>,
    noted: Vec<Note>,
}

impl Console {
    pub fn new(caching: bool) -> Self {
        let style =
            ProgressStyle::with_template("{wide_bar} {msg}").expect("the template is valid");
        let bar = ProgressBar::no_length().with_style(style);
        Self { bar, logged: Instant::now(), caching, advised: Vec::new(), noted: Vec::new() }
    }

    /// Runs `write` with the bar off the screen, which standard output may share.
    pub fn hidden<T>(&self, write: impl FnOnce() -> T) -> T {
        if self.bar.length().is_some() { self.bar.suspend(write) } else { write() }
    }

    pub fn say(&self, line: &str) {
        // With standard error closed there is nobody to tell, and the summaries still matter.
        self.hidden(|| writeln!(io::stderr(), "{}", harmless(line))).ok();
    }

    /// Names only the first document that has `note`.
    pub fn say_once(&mut self, id: &str, note: Note) {
        if !self.noted.contains(&note) {
            self.noted.push(note);
            self.say(&format!("note: {}: {note}", one_line(id)));
        }
    }

    pub fn skipped(&mut self, error: &Error) {
        match error.advice().filter(|advice| !self.advised.contains(advice)) {
            Some(advice) => {
                self.advised.push(advice);
                self.say(&format!("error: {}", error.advised()));
            }
            None => self.say(&format!("error: {error}")),
        }
    }

    pub fn progress(&mut self, Tally { read, left, .. }: Tally) {
        if left == 0 && self.bar.length().is_none() {
            return;
        }
        self.bar.set_length((read + left) as u64);
        self.bar.set_position(read as u64);
        let (rate, eta) = (self.bar.per_sec(), HumanDuration(self.bar.eta()));
        let line = format!("{read} of {} documents, {rate:.1} a second, {eta} left", read + left);
        if self.bar.is_hidden() && self.logged.elapsed() >= LOG_EVERY {
            self.logged = Instant::now();
            self.say(&line);
        }
        self.bar.set_message(line);
    }

    pub fn finish(self, Tally { read, encoded, skipped, written, .. }: Tally) {
        self.bar.finish_and_clear();
        if read > 0 && written == 0 {
            self.say("note: no document is that relevant; lower --min-relevance, or use --top");
        }
        if read + skipped > 1 || self.caching {
            let documents = if read == 1 { "document" } else { "documents" };
            let skipped = if skipped > 0 { format!(", {skipped} skipped") } else { String::new() };
            let cached = if self.caching {
                format!(", {} from the cache", read - encoded)
            } else {
                String::new()
            };
            self.say(&format!("read {read} {documents}: {encoded} encoded{cached}{skipped}"));
        }
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
