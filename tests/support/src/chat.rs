//! A stand-in for a server of chat completions, which replies as a test tells it to.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread;

pub enum ChatReply {
    /// A completion with this content, which must need no escaping in JSON.
    Says(&'static str),
    /// A status with any further header lines, and a body.
    Raw(&'static str, &'static str),
    /// Nothing, until the client gives up.
    Hangs,
}

pub struct ChatServer {
    address: SocketAddr,
    state: Arc<State>,
}

/// Takes the request's number, from 0, and its body.
type Script = Box<dyn Fn(usize, &str) -> ChatReply + Send + Sync>;

struct State {
    script: Script,
    requests: Mutex<Vec<(String, String)>>,
    stopped: AtomicBool,
}

impl ChatServer {
    pub fn start(script: impl Fn(usize, &str) -> ChatReply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a loopback port");
        let address = listener.local_addr().expect("the port's address");
        let (requests, stopped) = Default::default();
        let state = Arc::new(State { script: Box::new(script), requests, stopped });
        let shared = state.clone();
        thread::spawn(move || {
            for socket in listener.incoming().flatten().take_while(|_| !shared.stopped.load(SeqCst))
            {
                let state = shared.clone();
                thread::spawn(move || state.serve(socket));
            }
        });
        Self { address, state }
    }

    pub fn endpoint(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Each request's head and body.
    pub fn requests(&self) -> Vec<(String, String)> {
        self.state.requests.lock().unwrap().clone()
    }
}

impl Drop for ChatServer {
    fn drop(&mut self) {
        self.state.stopped.store(true, SeqCst);
        TcpStream::connect(self.address).ok();
    }
}

impl State {
    fn serve(&self, mut socket: TcpStream) -> io::Result<()> {
        let (mut reader, mut head, mut body) =
            (BufReader::new(socket.try_clone()?), String::new(), String::new());
        while reader.read_line(&mut head)? > 2 {}
        let length =
            head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        reader.by_ref().take(length.unwrap_or(0)).read_to_string(&mut body)?;
        let number = {
            let mut requests = self.requests.lock().unwrap();
            requests.push((head, body.clone()));
            requests.len() - 1
        };
        let (status, body) = match (self.script)(number, &body) {
            ChatReply::Says(text) => {
                ("200 OK", format!(r#"{{"choices":[{{"message":{{"content":"{text}"}}}}]}}"#))
            }
            ChatReply::Raw(status, body) => (status, body.to_owned()),
            ChatReply::Hangs => return reader.read(&mut [0]).map(drop),
        };
        write!(
            socket,
            "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}",
            body.len()
        )
    }
}
