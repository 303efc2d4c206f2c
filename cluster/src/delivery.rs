//! Requests to the scheduler that outlast a lost message, and still take effect only once.
//!
//! Ballista's executor never repeats a failed poll. If the request is lost, so are the statuses of
//! its finished tasks; if the reply is, so are its new tasks. Either way the job waits for ever. So
//! a [`Line`] numbers each request and repeats it until it is answered, and the scheduler's
//! [`Replies`] answer a repeat with the reply that they gave the first time.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use axum::extract::State;
use axum::http::header::USER_AGENT;
use axum::http::{HeaderMap, HeaderValue, Request, Response, StatusCode};
use axum::middleware::Next;
use axum::serve::ListenerExt;
use futures::FutureExt;
use futures::future::{BoxFuture, Shared, poll_fn, ready};
use http_body_util::{BodyExt, Full};
use tonic::Status;
use tonic::body::Body;
use tonic::codegen::{Bytes, Service, StdError};
use tonic::transport::{Channel, Endpoint};

use crate::{AGENT, Address};

/// Holds a sender's name, a space, and the request's number among that sender's.
const NUMBER_HEADER: &str = "aspectnews-request";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// A plan of many thousand tasks takes seconds to decode.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);
/// With these two, a connection that has gone silent is replaced before the scheduler would give its
/// executor up.
const PING_EVERY: Duration = Duration::from_secs(2);
const PING_TIMEOUT: Duration = Duration::from_secs(5);
const PAUSE: Duration = Duration::from_millis(100);
/// By then a silent sender has been given up, and repeating its request does no harm.
const REMEMBERED: Duration = Duration::from_secs(120);

/// A connection to a scheduler, made again whenever it has to be.
#[derive(Clone, Debug)]
pub(crate) struct Line {
    channel: Channel,
    /// For how long after its first failure a request is repeated.
    patience: Duration,
    name: u64,
    sent: Arc<AtomicU64>,
}

impl Line {
    /// Call it in a runtime.
    pub fn new(address: &Address, patience: Duration) -> anyhow::Result<Self> {
        let channel = Endpoint::from_shared(format!("http://{}:{}", address.host, address.port))?
            .user_agent(AGENT)?
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(REQUEST_TIMEOUT)
            .http2_keep_alive_interval(PING_EVERY)
            .keep_alive_timeout(PING_TIMEOUT)
            .connect_lazy();
        let name = RandomState::new().hash_one(std::process::id());
        Ok(Self { channel, patience, name, sent: Arc::default() })
    }

    /// Listens on loopback, and passes on whatever is sent there. Ballista's executor opens its own
    /// connection, so it can be given an address but not a `Line`.
    pub fn relay(self) -> anyhow::Result<(SocketAddr, impl Future<Output = std::io::Result<()>>)> {
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let pass_on = async |State(line): State<Line>, request: axum::extract::Request| {
            let reply = line.send(request.map(Body::new)).await;
            reply.unwrap_or_else(|error| Status::from_error(error).into_http())
        };
        Ok((listener.local_addr()?, async move {
            let listener = tokio::net::TcpListener::from_std(listener)?;
            let listener = listener.tap_io(|socket| _ = socket.set_nodelay(true));
            axum::serve(listener, axum::Router::new().fallback(pass_on).with_state(self)).await
        }))
    }

    async fn send(mut self, request: Request<Body>) -> Result<Response<Body>, StdError> {
        let (mut head, body) = request.into_parts();
        let body = body.collect().await?.to_bytes();
        let (name, number) = (self.name, self.sent.fetch_add(1, Ordering::Relaxed));
        let numbered = match head.uri.path().rsplit('/').next() {
            Some("PollWork") => Some(format!("{name} {number}")),
            // Jobs can be submitted side by side, so each is a sender of its own.
            Some("ExecuteQuery") => Some(format!("{name}-{number} 0")),
            // The other requests can safely take effect twice.
            _ => None,
        };
        // Ballista's own would hide this program's version from the scheduler.
        head.headers.remove(USER_AGENT);
        if let Some(numbered) = numbered {
            head.headers.insert(NUMBER_HEADER, HeaderValue::try_from(numbered)?);
        }
        let mut first_failure = None;
        loop {
            let request = Request::from_parts(head.clone(), Body::new(Full::new(body.clone())));
            let error = match self.send_once(request).await {
                Ok(reply) => return Ok(reply.into_response()),
                Err(error) => error,
            };
            let failing_for = first_failure.get_or_insert_with(Instant::now).elapsed();
            if failing_for >= self.patience || aspectnews_pipeline::stop_requested() {
                return Err(error);
            }
            tokio::time::sleep(PAUSE).await;
        }
    }

    async fn send_once(&mut self, request: Request<Body>) -> Result<Reply, StdError> {
        poll_fn(|context| self.channel.poll_ready(context)).await?;
        let reply = Reply::receive(self.channel.call(request).await?).await?;
        // gRPC's own errors come with 200, so this one is from a proxy on the way.
        if reply.status.is_server_error() {
            return Err(format!("the answer was {}", reply.status).into());
        }
        Ok(reply)
    }
}

impl Service<Request<Body>> for Line {
    type Response = Response<Body>;
    type Error = StdError;
    type Future = BoxFuture<'static, Result<Self::Response, StdError>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), StdError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        self.clone().send(request).boxed()
    }
}

/// A response that has arrived whole.
#[derive(Clone)]
struct Reply {
    status: StatusCode,
    headers: HeaderMap,
    body: Bytes,
    trailers: Option<HeaderMap>,
}

impl Reply {
    async fn receive(response: Response<Body>) -> Result<Self, Status> {
        let (head, body) = response.into_parts();
        let body = body.collect().await?;
        let trailers = body.trailers().cloned();
        Ok(Self { status: head.status, headers: head.headers, body: body.to_bytes(), trailers })
    }

    fn into_response(self) -> Response<Body> {
        let body = Full::new(self.body).with_trailers(ready(self.trailers.map(Ok)));
        let mut response = Response::new(Body::new(body));
        (*response.status_mut(), *response.headers_mut()) = (self.status, self.headers);
        response
    }
}

/// The scheduler's reply to each sender's latest request.
#[derive(Clone, Default)]
pub(crate) struct Replies(Arc<Mutex<HashMap<String, Latest>>>);

struct Latest {
    number: u64,
    asked_at: Instant,
    reply: Shared<BoxFuture<'static, Result<Reply, Status>>>,
}

impl Replies {
    /// A middleware that lets each numbered request through once.
    pub async fn answer(
        State(replies): State<Self>,
        request: axum::extract::Request,
        next: Next,
    ) -> Response<Body> {
        let Some((sender, number)) = numbering(request.headers()) else {
            return next.run(request).await.map(Body::new);
        };
        // A request that is cut short must not count as the first, or its error would be repeated.
        let (head, body) = request.into_parts();
        let request = match axum::body::to_bytes(body, crate::MESSAGE_BYTES).await {
            Ok(body) => Request::from_parts(head, body.into()),
            Err(error) => return Status::out_of_range(error.to_string()).into_http(),
        };
        let reply = replies.once(sender, number, async move {
            Reply::receive(next.run(request).await.map(Body::new)).await
        });
        reply.await.map_or_else(Status::into_http, Reply::into_response)
    }

    fn once(
        &self,
        sender: String,
        number: u64,
        work: impl Future<Output = Result<Reply, Status>> + Send + 'static,
    ) -> BoxFuture<'static, Result<Reply, Status>> {
        let mut senders = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        senders.retain(|_, latest| latest.asked_at.elapsed() < REMEMBERED);
        match senders.get(&sender) {
            Some(latest) if latest.number == number => latest.reply.clone().boxed(),
            Some(latest) if latest.number > number => {
                ready(Err(Status::aborted("a later request has been answered"))).boxed()
            }
            _ => {
                // A task of its own, so that a lost connection does not stop it halfway.
                let reply = tokio::spawn(work).map(|ended| {
                    ended.unwrap_or_else(|panic| Err(Status::internal(panic.to_string())))
                });
                let reply = reply.boxed().shared();
                senders.insert(
                    sender,
                    Latest { number, asked_at: Instant::now(), reply: reply.clone() },
                );
                reply.boxed()
            }
        }
    }
}

fn numbering(headers: &HeaderMap) -> Option<(String, u64)> {
    let (sender, number) = headers.get(NUMBER_HEADER)?.to_str().ok()?.split_once(' ')?;
    Some((sender.to_owned(), number.parse().ok()?))
}
