//! When to try a request again, and how long to pause first.

use std::time::{Duration, SystemTime};

use reqwest::StatusCode;

use crate::{Error, Result, say};

/// Five silences of 30 s and the pauses between them take under three minutes.
const TRIES: u32 = 5;
/// A server that has sent part of a file is known to be there, and is worth a longer wait.
const TRIES_AFTER_PROGRESS: u32 = 9;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// The hub counts requests over five minutes.
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

/// Counts the failures since the last progress.
pub(crate) struct Retries {
    failures: u32,
    tries: u32,
}

impl Retries {
    pub fn new() -> Self {
        Self { failures: 0, tries: TRIES }
    }

    pub fn none() -> Self {
        Self { failures: 0, tries: 1 }
    }

    /// Whether the request was tried more than once.
    pub fn were_made(&self) -> bool {
        self.failures > 1
    }

    pub fn progressed(&mut self) {
        *self = Self { failures: 0, tries: TRIES_AFTER_PROGRESS };
    }

    /// Pauses before the next try at `url`, or hands `error` back if there is to be none.
    pub fn pause(&mut self, url: &str, error: Error) -> Result<()> {
        let Some(pause) = self.next_pause(&error) else { return Err(error) };
        if pause >= Duration::from_secs(1) || matches!(error, Error::Stalled(_)) {
            say(&format!("trying {url} again in {} s: {error}", pause.as_secs_f32()));
        }
        std::thread::sleep(pause);
        Ok(())
    }

    fn next_pause(&mut self, error: &Error) -> Option<Duration> {
        let backoff = FIRST_PAUSE * 2_u32.pow(self.failures);
        self.failures += 1;
        let pause = match error {
            Error::Network(_) | Error::Stalled(_) => backoff,
            Error::Status(status) if is_passing(*status) => backoff,
            Error::Busy { seconds, .. } => backoff.max(Duration::from_secs(*seconds)),
            _ => return None,
        };
        (self.failures < self.tries && pause <= LONGEST_PAUSE).then_some(pause)
    }
}

/// Whether the same request may well succeed later.
pub(crate) fn is_passing(status: StatusCode) -> bool {
    matches!(status.as_u16(), 408 | 429 | 500 | 502..=504 | 520..=524)
}

/// The seconds that a `Retry-After` header asks for. It holds a number or a date.
pub(crate) fn retry_after(header: &str, now: SystemTime) -> Option<u64> {
    header.trim().parse().ok().or_else(|| {
        let pause = httpdate::parse_http_date(header).ok()?.duration_since(now).unwrap_or_default();
        Some(pause.as_secs_f64().ceil() as u64)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Hub;

    #[test]
    fn a_silent_server_is_given_up_within_three_minutes() {
        let stall = Hub::from_variables(|_| None).unwrap().stall;
        let mut retries = Retries::new();
        let pauses: Vec<_> =
            std::iter::from_fn(|| retries.next_pause(&Error::Stalled(0.0))).collect();
        let total = stall * (pauses.len() as u32 + 1) + pauses.iter().sum::<Duration>();
        assert!(!pauses.is_empty() && total < Duration::from_secs(180), "{total:?}");
    }

    #[test]
    fn the_pause_is_what_the_server_asks_for_unless_that_is_too_long() {
        let now = httpdate::parse_http_date("Sun, 06 Nov 1994 08:49:00 GMT").unwrap();
        let pause = |header| {
            let (status, seconds) = (StatusCode::TOO_MANY_REQUESTS, retry_after(header, now)?);
            Retries::new().next_pause(&Error::Busy { status, seconds })
        };
        assert_eq!(pause("7"), Some(Duration::from_secs(7)));
        assert_eq!(pause("Sun, 06 Nov 1994 08:49:37 GMT"), Some(Duration::from_secs(37)));
        assert_eq!(pause("Sun, 06 Nov 1994 08:00:00 GMT"), Some(FIRST_PAUSE));
        assert_eq!(pause("86400"), None);
    }
}
