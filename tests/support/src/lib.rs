//! Loopback servers for tests. Each listens on 127.0.0.1 and stops when it is dropped.

mod chat;
mod files;
mod proxy;
mod s3;

pub use chat::{ChatReply, ChatServer};
pub use files::FileServer;
pub use proxy::{Direction, Loss, Proxy};
pub use s3::{Fault, S3Server};
