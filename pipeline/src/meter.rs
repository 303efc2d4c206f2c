//! Progress on standard error: a bar on a terminal, and otherwise a plain line now and then.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};

use crate::Progress;
use crate::progress::Reading;

const PLAIN_LINE_EVERY: Duration = Duration::from_secs(10);

pub(crate) struct Meter {
    step: String,
    unit: String,
    pub progress: Progress,
    started: Instant,
    last_line: Instant,
    bar: Option<ProgressBar>,
}

impl Meter {
    pub fn start(step: String, unit: String, progress: Progress) -> Meter {
        let bar = io::stderr().is_terminal().then(|| {
            let style = ProgressStyle::with_template("{prefix:.bold} {bar:16} {wide_msg}");
            ProgressBar::new(1)
                .with_style(style.expect("the template is valid"))
                .with_prefix(step.clone())
                .with_finish(ProgressFinish::AndClear)
        });
        let now = Instant::now();
        // A terminal that cannot redraw, as with TERM=dumb, gets the plain lines.
        Meter {
            step,
            unit,
            progress,
            started: now,
            last_line: now,
            bar: bar.filter(|bar| !bar.is_hidden()),
        }
    }

    pub fn draw(&mut self) {
        let reading = self.progress.reading();
        let line = describe(&reading, &self.unit, self.started.elapsed());
        if let Some(bar) = &self.bar {
            bar.set_length(if reading.total == 0 { u64::MAX } else { reading.total });
            bar.set_position(reading.earlier + reading.advanced);
            bar.set_message(line);
        } else if self.last_line.elapsed() >= PLAIN_LINE_EVERY {
            self.last_line = Instant::now();
            say(&format!("{}: {line}", self.step));
        }
    }

    pub fn finish(mut self, rows: u64) {
        self.bar = None;
        say(&format!(
            "{}: {}",
            self.step,
            closing(&self.progress.reading(), &self.unit, self.started.elapsed(), rows)
        ));
    }
}

/// Unlike `eprintln!`, survives a closed standard error: hours of work must not end with a pager.
pub fn say(line: &str) {
    // A file's name can hold an escape sequence, which must not drive the terminal.
    let line = line.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}");
    if cfg!(test) {
        // The test harness captures only the macro.
        eprintln!("{line}");
    } else {
        let _ = writeln!(io::stderr(), "{line}");
    }
}

pub(crate) fn describe(reading: &Reading, unit: &str, elapsed: Duration) -> String {
    let done = reading.earlier + reading.advanced;
    let mut parts = vec![match (done, reading.total) {
        (0, 0) => format!("running for {}", duration(elapsed.as_secs_f64())),
        (_, 0) => format!("{} {unit}", HumanCount(done)),
        (_, total) => format!("{} of {} {unit}", HumanCount(done), HumanCount(total)),
    }];
    if reading.advanced > 0 {
        let per_second = reading.advanced as f64 / elapsed.as_secs_f64();
        parts.push(rate(per_second));
        if reading.total > done {
            parts.push(format!("{} left", duration((reading.total - done) as f64 / per_second)));
        }
    }
    if !reading.note.is_empty() {
        parts.push(reading.note.clone());
    }
    parts.join(", ")
}

fn closing(reading: &Reading, unit: &str, elapsed: Duration, rows: u64) -> String {
    let mut parts = vec![format!("done in {}", duration(elapsed.as_secs_f64()))];
    if reading.advanced > 0 {
        let per_second = reading.advanced as f64 / elapsed.as_secs_f64();
        parts.push(format!("{} {unit} at {}", HumanCount(reading.advanced), rate(per_second)));
    }
    if reading.earlier > 0 {
        parts.push(format!("{} {unit} kept from before", HumanCount(reading.earlier)));
    }
    if rows > 0 {
        parts.push(format!("wrote {} row{}", HumanCount(rows), if rows == 1 { "" } else { "s" }));
    }
    parts.join(", ")
}

fn rate(per_second: f64) -> String {
    match per_second {
        ..1.0 => format!("{per_second:.2}/s"),
        ..100.0 => format!("{per_second:.1}/s"),
        _ => format!("{}/s", HumanCount(per_second as u64)),
    }
}

fn duration(seconds: f64) -> String {
    match seconds as u64 {
        ..60 => format!("{seconds:.1} s"),
        whole @ ..3600 => format!("{} min {} s", whole / 60, whole % 60),
        whole => format!("{} h {} min", whole / 3600, whole % 3600 / 60),
    }
}
