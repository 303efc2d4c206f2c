//! A TCP proxy that loses messages on demand.

use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Request,
    Reply,
}

/// What becomes of the connection on which a message is lost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loss {
    /// It is closed.
    Cut,
    /// It stays open, and carries nothing more in that direction.
    Silence,
    /// It is closed, and so is every other until [`Proxy::mend`].
    Outage,
}

struct Rule {
    direction: Direction,
    loss: Loss,
    matches: fn(&[u8]) -> bool,
}

#[derive(Default)]
struct State {
    rule: Mutex<Option<Rule>>,
    is_out: AtomicBool,
    stopped: AtomicBool,
}

/// A message is whatever one read gives, which on loopback is all of a small write.
pub struct Proxy {
    address: SocketAddr,
    state: Arc<State>,
}

impl Proxy {
    pub fn start(server: SocketAddr) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a loopback port");
        let (address, state) = (listener.local_addr().unwrap(), Arc::new(State::default()));
        let shared = state.clone();
        thread::spawn(move || {
            let clients = listener.incoming().flatten();
            for client in clients.take_while(|_| !shared.stopped.load(SeqCst)) {
                // If the server is down, the client's connection closes.
                let _ = shared.join(client, server);
            }
        });
        Self { address, state }
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Loses the next message that `matches`, in place of any that was still to be lost.
    pub fn lose_next(&self, direction: Direction, loss: Loss, matches: fn(&[u8]) -> bool) {
        *self.state.rule.lock().unwrap() = Some(Rule { direction, loss, matches });
    }

    /// Whether a message is still to be lost.
    pub fn is_waiting(&self) -> bool {
        self.state.rule.lock().unwrap().is_some()
    }

    /// Ends an outage, and loses no more.
    pub fn mend(&self) {
        *self.state.rule.lock().unwrap() = None;
        self.state.is_out.store(false, SeqCst);
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.state.stopped.store(true, SeqCst);
        // The listener looks at the flag only when a client comes.
        let _ = TcpStream::connect(self.address);
    }
}

impl State {
    fn join(self: &Arc<Self>, client: TcpStream, server: SocketAddr) -> io::Result<()> {
        let server = TcpStream::connect(server)?;
        let ways = [
            (Direction::Request, client.try_clone()?, server.try_clone()?),
            (Direction::Reply, server, client),
        ];
        for (direction, from, to) in ways {
            let state = self.clone();
            thread::spawn(move || {
                let _ = state.pass_on(direction, &from, &to);
                let _ = [from, to].map(|socket| socket.shutdown(Shutdown::Both));
            });
        }
        Ok(())
    }

    fn pass_on(
        &self,
        direction: Direction,
        mut from: &TcpStream,
        mut to: &TcpStream,
    ) -> io::Result<()> {
        to.set_nodelay(true)?;
        let mut buffer = vec![0; 1 << 16];
        loop {
            let length = from.read(&mut buffer)?;
            if length == 0 || self.is_out.load(SeqCst) {
                return Ok(());
            }
            match self.loss_of(direction, &buffer[..length]) {
                None => to.write_all(&buffer[..length])?,
                Some(Loss::Silence) => return io::copy(&mut from, &mut io::sink()).map(drop),
                Some(Loss::Cut | Loss::Outage) => return Ok(()),
            }
        }
    }

    fn loss_of(&self, direction: Direction, message: &[u8]) -> Option<Loss> {
        let mut rule = self.rule.lock().unwrap();
        let loss = rule.take_if(|it| it.direction == direction && (it.matches)(message))?.loss;
        self.is_out.fetch_or(loss == Loss::Outage, SeqCst);
        Some(loss)
    }
}
