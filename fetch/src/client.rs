//! Requests over HTTP, and downloads that resume.

use std::fs::{self, File};
use std::io::{IsTerminal, Read, Write};
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use indicatif::{HumanBytes, ProgressBar, ProgressStyle};
use reqwest::blocking::Response;
use reqwest::header::{CONTENT_RANGE, ETAG, IF_RANGE, LAST_MODIFIED, LOCATION, RANGE, RETRY_AFTER};
use reqwest::{Method, StatusCode, Url};

use crate::checksum::has_checksum;
use crate::retry::{Retries, is_passing, retry_after};
use crate::{Error, Hub, Result, beside, make_parent, say};

const MOST_REDIRECTS: usize = 10;
/// Beside a partial file, this names the version of the file that it is the start of.
const VERSION: &str = ".version";
/// A smaller file arrives too soon to need announcing.
const LARGE: u64 = 4 << 20;
/// How often a log, which cannot show a bar, is told of progress.
const LOG_EVERY: Duration = Duration::from_secs(15);

pub struct Client {
    http: reqwest::blocking::Client,
    hub: Hub,
}

/// What the hub says about a file without sending it.
pub(crate) struct Description {
    pub exists: bool,
    pub commit: Option<String>,
    /// The file's name in the cache. On the hub itself it is a checksum.
    pub tag: Option<String>,
}

impl Client {
    /// Any address can be downloaded, but only the hub's own is sent the hub's token.
    pub fn new(hub: Hub) -> Result<Self> {
        let http = reqwest::blocking::Client::builder()
            .user_agent(concat!("aspectnews/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            // A blocking client's timeout is for each read, not for the whole body.
            .timeout(hub.stall)
            .build()
            .map_err(|error| Error::Setting(innermost(&error)))?;
        Ok(Self { http, hub })
    }

    /// Downloads `url` to `partial`, going on from what an earlier try left there. The caller holds
    /// a lock on it, checks it, and then moves it into place or calls [`discard`].
    ///
    /// A file of the hub must match the hub's checksum, and the commit that it is from is returned.
    pub fn download(&self, url: &str, partial: &Path) -> Result<Option<String>> {
        if !Url::parse(url).is_ok_and(|url| self.is_hub(&url) && url.path().contains("/resolve/")) {
            return self.transfer(url, partial).map(|()| None);
        }
        let Description { tag, commit, .. } = self.describe(url, Retries::new())?;
        self.transfer(url, partial)?;
        if !has_checksum(partial, &tag.unwrap_or_default()).map_err(Error::disk(partial))? {
            discard(partial);
            return Err(Error::Damaged);
        }
        Ok(commit)
    }

    pub(crate) fn transfer(&self, url: &str, partial: &Path) -> Result<()> {
        make_parent(partial)?;
        let length = || fs::metadata(partial).map_or(0, |file| file.len());
        let (mut retries, mut furthest) = (Retries::new(), length());
        while let Err(error) = self.download_rest(url, partial, length()) {
            if length() > furthest {
                furthest = length();
                retries.progressed();
            }
            retries.pause(url, error)?;
        }
        let _ = fs::remove_file(beside(partial, VERSION));
        Ok(())
    }

    fn download_rest(&self, url: &str, partial: &Path, held: u64) -> Result<()> {
        let version_file = beside(partial, VERSION);
        let version = fs::read_to_string(&version_file).ok().filter(|_| held > 0);
        let version = version.filter(|version| !version.is_empty());
        let range = version.as_ref().map(|version| (held, version.as_str()));
        let mut response = self.follow(Method::GET, url, range, |_| true)?;
        let found = version_of(&response);
        let is_rest = response.status() == StatusCode::PARTIAL_CONTENT;
        // Some servers ignore `If-Range`, and would join the ends of two different files.
        let fits = found == version
            && header(&response, CONTENT_RANGE.as_str())
                .is_some_and(|range| range.starts_with(&format!("bytes {held}-")));
        if range.is_some()
            && (is_rest && !fits || response.status() == StatusCode::RANGE_NOT_SATISFIABLE)
        {
            return self.download_rest(url, partial, 0);
        }
        self.check_status(&response)?;

        let start = if is_rest && fits { held } else { 0 };
        let disk = Error::disk(partial);
        let mut file = File::options().create(true).append(true).open(partial).map_err(&disk)?;
        file.set_len(start).map_err(&disk)?;
        fs::write(&version_file, found.unwrap_or_default()).map_err(&disk)?;
        let mut progress = Progress::new(url, start, response.content_length())?;
        let mut buffer = vec![0; 1 << 16];
        loop {
            let count = response.read(&mut buffer).map_err(|error| self.broken(&error))?;
            if count == 0 {
                return file.sync_all().map_err(&disk);
            }
            file.write_all(&buffer[..count]).map_err(&disk)?;
            progress.advance(count);
        }
    }

    pub(crate) fn describe(&self, url: &str, mut retries: Retries) -> Result<Description> {
        if self.hub.was_just_silent() {
            return Err(Error::Stalled(self.hub.stall.as_secs_f64()));
        }
        let once = || {
            // The hub describes a large file in its redirect to the servers that store it.
            let says_nothing = |response: &Response| header(response, "x-linked-etag").is_none();
            let response = self.follow(Method::HEAD, url, None, says_nothing)?;
            let exists = response.status() != StatusCode::NOT_FOUND;
            if exists && !response.status().is_redirection() {
                self.check_status(&response)?;
            }
            let tag = header(&response, "x-linked-etag").or(header(&response, ETAG.as_str()));
            // Both become file names, so nothing that could be a path is taken.
            let plain = |name: &str| {
                let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
                (is_plain && !name.is_empty()).then(|| name.to_owned())
            };
            Ok(Description {
                exists,
                commit: header(&response, "x-repo-commit").and_then(plain),
                tag: tag.and_then(|tag| plain(tag.trim_start_matches("W/").trim_matches('"'))),
            })
        };
        loop {
            match once() {
                Err(error) => retries.pause(url, error).inspect_err(|error| {
                    if matches!(error, Error::Stalled(_)) && retries.were_made() {
                        self.hub.note_silence();
                    }
                })?,
                described => return described,
            }
        }
    }

    /// Sends a request, and follows the redirects that `is_followed`. `range` holds the first byte
    /// wanted, and the version of the file that the bytes before it came from.
    fn follow(
        &self,
        method: Method,
        url: &str,
        range: Option<(u64, &str)>,
        is_followed: impl Fn(&Response) -> bool,
    ) -> Result<Response> {
        let not_an_address = |error| Error::Setting(format!("it is not a web address: {error}"));
        let mut url = Url::parse(url).map_err(not_an_address)?;
        for _ in 0..MOST_REDIRECTS {
            let mut request = self.http.request(method.clone(), url.clone());
            if let Some(token) = self.hub.token.as_ref().filter(|_| self.is_hub(&url)) {
                request = request.bearer_auth(token);
            }
            if let Some((start, version)) = range {
                request =
                    request.header(RANGE, format!("bytes={start}-")).header(IF_RANGE, version);
            }
            let response = request.send().map_err(|error| self.broken(&error))?;
            match header(&response, LOCATION.as_str()) {
                Some(next) if response.status().is_redirection() && is_followed(&response) => {
                    url = url.join(next).map_err(not_an_address)?;
                }
                _ => return Ok(response),
            }
        }
        Err(Error::Setting("the server redirects in a circle".to_owned()))
    }

    fn is_hub(&self, url: &Url) -> bool {
        Url::parse(&self.hub.endpoint).is_ok_and(|hub| hub.origin() == url.origin())
    }

    fn check_status(&self, response: &Response) -> Result<()> {
        let status = response.status();
        let pause = header(response, RETRY_AFTER.as_str())
            .and_then(|pause| retry_after(pause, SystemTime::now()));
        match (status.as_u16(), pause) {
            (200..300, _) => Ok(()),
            (401 | 403, _) if self.is_hub(response.url()) => Err(Error::Denied(status)),
            (_, Some(seconds)) if is_passing(status) => Err(Error::Busy { status, seconds }),
            _ => Err(Error::Status(status)),
        }
    }

    fn broken(&self, error: &(dyn std::error::Error + 'static)) -> Error {
        let wrapped = error.downcast_ref::<std::io::Error>().and_then(|error| error.get_ref());
        let request = error.downcast_ref::<reqwest::Error>().or_else(|| wrapped?.downcast_ref());
        match request {
            Some(request) if request.is_timeout() => Error::Stalled(self.hub.stall.as_secs_f64()),
            Some(request) if request.is_builder() => Error::Setting(innermost(error)),
            _ => Error::Network(innermost(error)),
        }
    }
}

/// Removes a download that turned out wrong, so that the next try starts afresh.
pub fn discard(partial: &Path) {
    let _ = fs::remove_file(beside(partial, VERSION));
    let _ = fs::remove_file(partial);
}

fn header<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

/// What `If-Range` can name this version of a file by. A weak tag is not allowed there.
fn version_of(response: &Response) -> Option<String> {
    let tag = header(response, ETAG.as_str()).filter(|tag| !tag.starts_with("W/"));
    tag.or(header(response, LAST_MODIFIED.as_str())).map(str::to_owned)
}

/// "Connection refused" says more than "error sending request".
fn innermost(error: &(dyn std::error::Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), innermost)
}

/// A bar on a terminal, and a line now and then in a log.
struct Progress {
    bar: ProgressBar,
    logged: Instant,
}

impl Progress {
    fn new(url: &str, start: u64, rest: Option<u64>) -> Result<Self> {
        let total = rest.map(|rest| start + rest);
        match total {
            Some(total) if total < LARGE => {}
            _ if start > 0 => say(&format!("resuming {url} from {}", HumanBytes(start))),
            _ => say(&format!("downloading {url}")),
        }
        let template = "{wide_bar} {bytes}/{total_bytes} {bytes_per_sec} {eta} left";
        let style = ProgressStyle::with_template(template)
            .map_err(|error| Error::Setting(error.to_string()))?;
        let bar = total.map_or_else(ProgressBar::no_length, ProgressBar::new);
        Ok(Self { bar: bar.with_style(style).with_position(start), logged: Instant::now() })
    }

    fn advance(&mut self, bytes: usize) {
        self.bar.inc(bytes as u64);
        if self.logged.elapsed() >= LOG_EVERY && !std::io::stderr().is_terminal() {
            self.logged = Instant::now();
            let total = self.bar.length().map(|total| format!(" of {}", HumanBytes(total)));
            say(&format!("  {}{}", HumanBytes(self.bar.position()), total.unwrap_or_default()));
        }
    }
}
