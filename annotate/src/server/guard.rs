//! What every request must pass, and what every response carries.

use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use url::Url;

use super::Refusal;
use crate::{Error, Result};

pub(super) const MAX_BODY_BYTES: usize = 256 << 10;

const HEADERS: [(&str, &str); 4] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
         img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    // The address holds the key.
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
    ("x-content-type-options", "nosniff"),
];

pub(super) fn public_url(text: &str) -> Result<Url> {
    let is_origin = |url: &Url| format!("{}/", url.origin().ascii_serialization()) == url.as_str();
    let url =
        Url::parse(text).ok().filter(|url| url.scheme().starts_with("http") && is_origin(url));
    url.ok_or_else(|| {
        Error::Request(format!(
            "--url {text} is not a site's address\n  give one with no path, such as https://label.example.org"
        ))
    })
}

pub(super) async fn guard(
    State(public): State<Option<Url>>,
    request: Request,
    next: Next,
) -> Response {
    let mut response = match admit(&request, public.as_ref()) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn admit(request: &Request, public: Option<&Url>) -> Result<(), Refusal> {
    let header = |name: &str| request.headers().get(name).map(|it| it.to_str().unwrap_or_default());
    let refuse = |status, words: &str| Err(Refusal(status, words.to_owned()));

    // Another site can point its own name at this address, and so become the page's origin.
    let asked = Url::parse(&format!("http://{}", header("host").unwrap_or_default())).ok();
    let is_ours = |name: &str| {
        name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
            || name == "localhost"
            || public.and_then(Url::host_str) == Some(name)
    };
    let Some(asked) = asked.filter(|url| url.host_str().is_some_and(is_ours)) else {
        return refuse(
            StatusCode::FORBIDDEN,
            "This server was not started with that name as its --url.",
        );
    };

    let is_own_origin = header("origin").is_none_or(|origin| {
        [&asked].into_iter().chain(public).any(|own| own.origin().ascii_serialization() == origin)
    });
    // A link that is clicked in a mail or a chat comes from another site, and only opens a page.
    let opens_a_page =
        request.method() == Method::GET && header("sec-fetch-dest") == Some("document");
    let is_own_site = matches!(header("sec-fetch-site"), None | Some("same-origin" | "none"));
    if !(is_own_origin && (is_own_site || opens_a_page)) {
        return refuse(StatusCode::FORBIDDEN, "Requests from other sites are refused.");
    }

    let length = header("content-length").and_then(|length| length.parse::<usize>().ok());
    if length.is_some_and(|length| length > MAX_BODY_BYTES) {
        let words = format!("A request may have {} KiB.", MAX_BODY_BYTES >> 10);
        return refuse(StatusCode::PAYLOAD_TOO_LARGE, &words);
    }
    Ok(())
}
