//! A folder served over HTTP, for tests of downloads.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::{fs, thread};

/// Answers with files, or with the rest of one from some byte on. It speaks HTTP by hand, so that it
/// can promise more bytes than it sends.
///
/// It can stand in for the Hugging Face hub: a file under `resolve/COMMIT/` is of that commit, and any
/// other is of [`FileServer::set_commit`]'s. Beside a file, `FILE.head` holds a status and headers to
/// send in place of the usual ones. A path that ends in `/` serves that folder's `index`.
pub struct FileServer {
    address: SocketAddr,
    state: Arc<State>,
}

#[derive(Default)]
struct State {
    root: PathBuf,
    log: Mutex<Vec<Vec<String>>>,
    commit: AtomicUsize,
    to_cut: AtomicUsize,
    to_stall: AtomicUsize,
    to_ignore: AtomicUsize,
    to_fail: AtomicUsize,
    failure: Mutex<String>,
    stopped: AtomicBool,
}

impl FileServer {
    pub fn start(folder: impl AsRef<Path>) -> FileServer {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a loopback port");
        let address = listener.local_addr().expect("the port's address");
        let state = Arc::new(State { root: folder.as_ref().to_owned(), ..State::default() });
        let shared = state.clone();
        thread::spawn(move || {
            for socket in listener.incoming().flatten().take_while(|_| !shared.stopped.load(SeqCst))
            {
                let state = shared.clone();
                thread::spawn(move || state.serve(socket));
            }
        });
        FileServer { address, state }
    }

    /// `http://127.0.0.1:PORT`.
    pub fn endpoint(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}/{path}", self.endpoint())
    }

    /// Every request so far, as `METHOD /path`.
    pub fn requests(&self) -> Vec<String> {
        let line = |head: &Vec<String>| head[0].trim_end_matches(" HTTP/1.1").to_owned();
        self.state.log.lock().unwrap().iter().map(line).collect()
    }

    /// The value of the header `name` in each request that had one.
    pub fn headers(&self, name: &str) -> Vec<String> {
        let log = self.state.log.lock().unwrap();
        log.iter().filter_map(|head| header(head, name)).map(str::to_owned).collect()
    }

    /// Moves every branch to the commit whose id is `number` in 40 digits. It starts at 0.
    pub fn set_commit(&self, number: usize) {
        self.state.commit.store(number, SeqCst);
    }

    pub fn request_count(&self) -> usize {
        self.state.log.lock().unwrap().len()
    }

    /// Hangs up halfway through each of the next `count` files.
    pub fn cut_next(&self, count: usize) {
        self.state.to_cut.store(count, SeqCst);
    }

    /// Falls silent halfway through each of the next `count` files.
    pub fn stall_next(&self, count: usize) {
        self.state.to_stall.store(count, SeqCst);
    }

    /// Never answers the next `count` requests.
    pub fn ignore_next(&self, count: usize) {
        self.state.to_ignore.store(count, SeqCst);
    }

    /// Answers the next `count` requests with `head`: a status, and then any headers, a line each.
    pub fn fail_next(&self, count: usize, head: &str) {
        *self.state.failure.lock().unwrap() = head.to_owned();
        self.state.to_fail.store(count, SeqCst);
    }
}

impl Drop for FileServer {
    fn drop(&mut self) {
        self.state.stopped.store(true, SeqCst);
        // Wakes the thread that waits for a connection.
        let _ = TcpStream::connect(self.address);
    }
}

impl State {
    fn serve(&self, mut socket: TcpStream) -> io::Result<()> {
        let lines = BufReader::new(&socket).lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let mut words = head.first().into_iter().flat_map(|line| line.split(' '));
        let (Some(method), Some(target)) = (words.next(), words.next()) else {
            return Ok(());
        };
        self.log.lock().unwrap().push(head.clone());
        let await_hang_up =
            |mut socket: TcpStream| io::copy(&mut socket, &mut io::sink()).map(drop);
        if take_one(&self.to_ignore) {
            return await_hang_up(socket);
        }
        let (answer, body) = match take_one(&self.to_fail) {
            true => (self.failure.lock().unwrap().clone(), Vec::new()),
            false => self.answer(target, &head),
        };
        let (answer, length) = (answer.replace('\n', "\r\n"), body.len());
        write!(
            socket,
            "HTTP/1.1 {answer}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n"
        )?;
        match method {
            "HEAD" => Ok(()),
            _ if length > 0 && take_one(&self.to_cut) => socket.write_all(&body[..length / 2]),
            _ if length > 0 && take_one(&self.to_stall) => {
                socket.write_all(&body[..length / 2])?;
                await_hang_up(socket)
            }
            _ => socket.write_all(&body),
        }
    }

    /// The status with the headers, and the body.
    fn answer(&self, target: &str, request: &[String]) -> (String, Vec<u8>) {
        let target = target.split('?').next().unwrap_or(target);
        if let Some(head) = self.file(&format!("{target}.head")) {
            return (String::from_utf8_lossy(&head).into(), self.file(target).unwrap_or_default());
        }
        let Some(body) = self.file(target) else { return ("404 Not Found".to_owned(), Vec::new()) };
        let tag = BuildHasherDefault::<DefaultHasher>::default().hash_one(&body);
        let branch = format!("{:040}", self.commit.load(SeqCst));
        let commit = target.split('/').find(|part| part.len() == 40).unwrap_or(&branch);
        let headers = format!("ETag: \"{tag:x}\"\nX-Repo-Commit: {commit}");
        // Like some real servers, it ignores `If-Range`.
        let range = header(request, "range").and_then(|range| range.strip_prefix("bytes="));
        match range.and_then(|range| range.strip_suffix('-')?.parse::<usize>().ok()) {
            None => (format!("200 OK\n{headers}"), body),
            Some(start) if start < body.len() => {
                let range =
                    format!("Content-Range: bytes {start}-{}/{}", body.len() - 1, body.len());
                (format!("206 Partial Content\n{range}\n{headers}"), body[start..].to_vec())
            }
            Some(_) => ("416 Range Not Satisfiable".to_owned(), Vec::new()),
        }
    }

    fn file(&self, target: &str) -> Option<Vec<u8>> {
        let index = if target.ends_with('/') { "index" } else { "" };
        let path = PathBuf::from(format!("{}{index}", target.trim_start_matches('/')));
        let inside = path.components().all(|part| matches!(part, Component::Normal(_)));
        inside.then(|| fs::read(self.root.join(path)).ok())?
    }
}

fn header<'a>(head: &'a [String], name: &str) -> Option<&'a str> {
    let mut fields = head.iter().filter_map(|line| line.split_once(": "));
    fields.find(|(other, _)| other.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

fn take_one(count: &AtomicUsize) -> bool {
    count.update(SeqCst, SeqCst, |count| count.saturating_sub(1)) > 0
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    #[test]
    fn a_cut_body_is_shorter_than_promised_and_the_next_is_whole() {
        let server = FileServer::start(env!("CARGO_MANIFEST_DIR"));
        let file = include_str!("../Cargo.toml");
        let get = |path: &str| {
            let mut socket = TcpStream::connect(server.address).unwrap();
            write!(socket, "GET {path} HTTP/1.1\r\n\r\n").unwrap();
            let mut answer = String::new();
            socket.read_to_string(&mut answer).unwrap();
            answer
        };
        server.cut_next(1);
        let cut = get("/Cargo.toml");
        assert!(cut.contains(&format!("Content-Length: {}", file.len())));
        assert!(cut.ends_with(&file[..file.len() / 2]));
        assert!(get("/Cargo.toml").ends_with(file));
        assert!(get("/absent").starts_with("HTTP/1.1 404"));
        assert_eq!(server.request_count(), 3);
    }
}
