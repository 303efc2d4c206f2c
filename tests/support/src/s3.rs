//! An S3 server in this process, with faults on demand.
//!
//! `s3s-fs` checks `If-None-Match` and then renames, so two create-only puts can both win; it
//! writes an object's ETag after the object; and it stops halfway when a client hangs up. So each
//! request here is received whole, and then served to its end under a lock.

use std::collections::VecDeque;
use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use futures::StreamExt;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response};
use hyper_util::rt::TokioIo;
use s3s::access::S3Access;
use s3s::auth::SimpleAuth;
use s3s::dto::PutObjectInput;
use s3s::service::{S3Service, S3ServiceBuilder};
use s3s::{Body, S3Request, S3Result};
use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::RwLock;

const BUCKET: &str = "test";
const ACCESS_KEY: &str = "dummy-access-key";
const SECRET_KEY: &str = "dummy-secret-key";

/// What the server does in place of serving a request.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// Answers with this status, and does nothing.
    Status(u16),
    /// Never answers.
    Stall,
    /// Hangs up after the first piece of the request's body.
    CutUpload,
    /// Does what was asked, and never answers.
    LoseAnswer,
    /// Serves a create-only write as a plain one.
    IgnoreCondition,
}

/// Marks a request for [`Conditions`]. Its header is signed, and so cannot just be removed.
#[derive(Clone)]
struct IgnoreCondition;

struct Conditions;

#[async_trait::async_trait]
impl S3Access for Conditions {
    async fn put_object(&self, request: &mut S3Request<PutObjectInput>) -> S3Result<()> {
        if request.extensions.get::<IgnoreCondition>().is_some() {
            request.input.if_none_match = None;
        }
        Ok(())
    }
}

struct Rule {
    fault: Fault,
    left: usize,
    matching: String,
}

struct State {
    service: S3Service,
    objects: RwLock<()>,
    rules: Mutex<VecDeque<Rule>>,
    log: Mutex<Vec<String>>,
}

/// A server with one empty bucket.
pub struct S3Server {
    address: SocketAddr,
    state: Arc<State>,
    // Before the folder, so that it stops before its files go.
    _runtime: Runtime,
    root: TempDir,
}

impl S3Server {
    pub fn start() -> S3Server {
        let root = TempDir::new().expect("a temporary folder");
        std::fs::create_dir(root.path().join(BUCKET)).expect("the bucket's folder");
        let mut service =
            S3ServiceBuilder::new(s3s_fs::FileSystem::new(root.path()).expect("s3s-fs"));
        service.set_auth(SimpleAuth::from_single(ACCESS_KEY, SECRET_KEY));
        service.set_access(Conditions);
        let state = Arc::new(State {
            service: service.build(),
            objects: RwLock::new(()),
            rules: Mutex::default(),
            log: Mutex::default(),
        });

        let runtime =
            Builder::new_multi_thread().worker_threads(2).enable_all().build().expect("a runtime");
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).expect("a loopback port");
        let address = listener.local_addr().expect("the port's address");
        runtime.spawn(accept(listener, state.clone()));
        S3Server { address, state, _runtime: runtime, root }
    }

    /// `http://127.0.0.1:PORT`.
    pub fn endpoint(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn bucket(&self) -> &'static str {
        BUCKET
    }

    /// `s3://BUCKET/PREFIX`. Keep the prefix short: `s3s-fs` cannot hold keys of over 128 bytes.
    pub fn url(&self, prefix: &str) -> String {
        format!("s3://{BUCKET}/{prefix}")
    }

    /// The variables that point a client at this server, whatever else its environment holds.
    pub fn env(&self) -> Vec<(String, String)> {
        let endpoint = self.endpoint();
        let variables = [
            ("AWS_ACCESS_KEY_ID", ACCESS_KEY),
            ("AWS_SECRET_ACCESS_KEY", SECRET_KEY),
            ("AWS_SESSION_TOKEN", ""),
            ("AWS_REGION", "us-east-1"),
            ("AWS_ENDPOINT", &endpoint),
            ("AWS_ENDPOINT_URL", &endpoint),
            ("AWS_ENDPOINT_URL_S3", &endpoint),
            ("NO_PROXY", "127.0.0.1"),
        ];
        variables.map(|(name, value)| (name.to_owned(), value.to_owned())).into()
    }

    /// The folder in which the bucket's objects are plain files, for tests to fill or damage.
    pub fn folder(&self) -> PathBuf {
        self.root.path().join(BUCKET)
    }

    /// Meets the next `count` requests with `fault`.
    pub fn inject(&self, fault: Fault, count: usize) {
        self.inject_matching(fault, count, "");
    }

    /// As [`S3Server::inject`], for requests whose line in [`S3Server::requests`] has every word
    /// of `matching`, such as `PUT manifest.json`.
    pub fn inject_matching(&self, fault: Fault, count: usize, matching: &str) {
        self.state.rules.lock().unwrap().push_back(Rule {
            fault,
            left: count,
            matching: matching.to_owned(),
        });
    }

    /// How many injected faults have not been met yet.
    pub fn faults_left(&self) -> usize {
        self.state.rules.lock().unwrap().iter().fold(0, |sum, rule| sum.saturating_add(rule.left))
    }

    pub fn clear_faults(&self) {
        self.state.rules.lock().unwrap().clear();
    }

    /// Waits until every connection is closed and its requests are served, as after a client's death.
    pub fn settle(&self) {
        // Besides this handle and the listener's, each connection and each request holds one.
        while Arc::strong_count(&self.state) > 2 {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
    }

    /// Every request so far, as `METHOD /bucket/key?query`.
    pub fn requests(&self) -> Vec<String> {
        self.state.log.lock().unwrap().clone()
    }
}

async fn accept(listener: TcpListener, state: Arc<State>) {
    loop {
        let Ok((socket, _)) = listener.accept().await else { continue };
        // Otherwise each small answer waits 40 ms for an acknowledgement.
        let _ = socket.set_nodelay(true);
        let state = state.clone();
        let service = service_fn(move |request| state.clone().handle(request));
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(socket), service));
    }
}

impl State {
    /// An error closes the connection without an answer.
    async fn handle(self: Arc<Self>, request: Request<Incoming>) -> io::Result<Response<Body>> {
        let fault = self.next_fault(format!("{} {}", request.method(), request.uri()));
        let (mut head, body) = request.into_parts();
        if fault == Some(Fault::IgnoreCondition) {
            head.extensions.insert(IgnoreCondition);
        }
        let mut body = Body::from(body);
        if fault == Some(Fault::CutUpload) {
            body.next().await;
            return Err(io::ErrorKind::ConnectionAborted.into());
        }
        let request = Request::from_parts(head, Body::from(collect(body).await?));
        match fault {
            Some(Fault::Status(status)) => {
                Response::builder().status(status).body(Body::empty()).map_err(io::Error::other)
            }
            Some(Fault::Stall) => std::future::pending().await,
            Some(Fault::LoseAnswer) => {
                tokio::spawn(self.serve(request)).await??;
                std::future::pending().await
            }
            _ => tokio::spawn(self.serve(request)).await?,
        }
    }

    async fn serve(self: Arc<Self>, request: Request<Body>) -> io::Result<Response<Body>> {
        let reads = matches!(*request.method(), Method::GET | Method::HEAD);
        let _reading = if reads { Some(self.objects.read().await) } else { None };
        let _writing = if reads { None } else { Some(self.objects.write().await) };
        let response = self
            .service
            .call(request)
            .await
            .map_err(|cause| io::Error::other(format!("{cause:?}")))?;
        // Completing an upload in parts happens while its answer's body is read.
        let (head, body) = response.into_parts();
        Ok(Response::from_parts(head, if reads { body } else { Body::from(collect(body).await?) }))
    }

    fn next_fault(&self, line: String) -> Option<Fault> {
        let mut rules = self.rules.lock().unwrap();
        let applies = |rule: &&mut Rule| {
            rule.left > 0 && rule.matching.split_whitespace().all(|word| line.contains(word))
        };
        let fault = rules.iter_mut().find(applies).map(|rule| {
            rule.left -= 1;
            rule.fault
        });
        self.log.lock().unwrap().push(line);
        fault
    }
}

async fn collect(mut body: Body) -> io::Result<Bytes> {
    let mut bytes = Vec::new();
    while let Some(piece) = body.next().await {
        bytes.extend_from_slice(&piece.map_err(io::Error::other)?);
    }
    Ok(bytes.into())
}
