//! What the apps share: the port, the guard, the style sheet, and the secret behind their links.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};

use aspectnews_pipeline::People;
use axum::extract::DefaultBodyLimit;
use axum::http::header::CONTENT_TYPE;
use axum::routing::{MethodRouter, get};
use axum::{Router, middleware};
use serde::{Deserialize, Serialize};

use super::{Refusal, guard};
use crate::{Error, Result, web};

/// Where to listen.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Address {
    /// 127.0.0.1 by default.
    pub host: IpAddr,
    /// 0 takes any that is free.
    pub port: u16,
    /// Where people reach the server, if by a name or through a proxy: `https://label.example.org`.
    pub url: Option<String>,
}

impl Default for Address {
    fn default() -> Self {
        Address { host: Ipv4Addr::LOCALHOST.into(), port: 8740, url: None }
    }
}

/// An open port.
pub(crate) struct Site {
    listener: TcpListener,
    address: SocketAddr,
    public: Option<url::Url>,
}

impl Site {
    pub fn bind(wanted: &Address) -> Result<Self> {
        let public = wanted.url.as_deref().map(guard::public_url).transpose()?;
        if public.is_none() && wanted.host.is_unspecified() {
            return Err(Error::Request(format!(
                "links cannot point at {}\n  give the address that people will open with --url",
                wanted.host
            )));
        }
        let address = SocketAddr::new(wanted.host, wanted.port);
        let failed = |cause| Error::Listen { address, cause };
        let listener = TcpListener::bind(address).map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?;
        Ok(Self { listener, address, public })
    }

    /// What links start with.
    pub fn base(&self) -> String {
        let public = self.public.as_ref().map(|url| url.origin().ascii_serialization());
        public.unwrap_or_else(|| format!("http://{}", self.address))
    }

    /// Serves until the process ends.
    pub fn serve(self, routes: Router) -> Result<()> {
        let Self { listener, address, public } = self;
        let router = routes
            .route("/app.css", asset("css", web::STYLE.to_owned()))
            .fallback(async || Refusal::unknown())
            .layer(DefaultBodyLimit::max(guard::MAX_BODY_BYTES))
            .layer(middleware::from_fn_with_state(public, guard::guard));
        let serve = || {
            listener.set_nonblocking(true)?;
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            runtime.block_on(async {
                axum::serve(tokio::net::TcpListener::from_std(listener)?, router).await
            })
        };
        serve().map_err(|cause| Error::Listen { address, cause })
    }
}

/// A file of the type `text/KIND`.
pub(crate) fn asset(kind: &str, text: String) -> MethodRouter {
    get(([(CONTENT_TYPE, format!("text/{kind}; charset=utf-8"))], text))
}

/// The secret of the links to what is in `folder`. The first to ask makes it.
pub(crate) fn secret(people: &People, folder: &str) -> Result<[u8; 32]> {
    #[derive(Serialize, Deserialize)]
    struct Secret {
        secret: String,
    }
    let path = format!("{folder}/secret.json");
    if !people.has(&path)? {
        // `rand::random` is a cryptographic generator that the system seeds.
        let secret = blake3::Hash::from_bytes(rand::random()).to_string();
        match people.add_document(&path, &Secret { secret }) {
            Err(aspectnews_pipeline::Error::AlreadyExists { .. }) => {}
            written => written?,
        }
    }
    let stored = people.documents::<Secret>(std::slice::from_ref(&path))?.pop().flatten();
    let secret = stored.and_then(|stored| blake3::Hash::from_hex(stored.secret).ok());
    secret.map(Into::into).ok_or_else(|| Error::Damaged { path: people.locate(&path) })
}
