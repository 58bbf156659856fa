//! The checks that every request must pass, and the headers that every response gets.

use std::net::IpAddr;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use axum::extract::Request;
use axum::http::uri::Authority;
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;
use tokio::time::timeout;

use super::failure::{Failure, Reply};
use super::who::Who;
use super::{Admin, MAX_BODY_BYTES, State, token};
use crate::lock::lock;

const CODE_LIFE: Duration = Duration::from_secs(600);

/// The time for a request's body to arrive and its answer to be made.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);
/// The shorter timeout for a request that has no token.
const OPEN_REQUEST_TIMEOUT: Duration = Duration::from_secs(10);

const HEADERS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

/// The address of this machine that a connection came in on.
#[derive(Clone, Copy)]
pub(super) struct ReachedAt(pub IpAddr);

pub(super) struct Secrets {
    token: String,
    /// The code of the last sign-in link, and when it was made. A code can be exchanged for the
    /// token once.
    code: Mutex<Option<(String, Instant)>>,
}

impl Secrets {
    pub fn new(token: String) -> Self {
        Self { token, code: Mutex::new(None) }
    }

    pub fn fragment(&self, shows_token: bool) -> String {
        if shows_token {
            let escape = |byte: u8| match byte.is_ascii_alphanumeric() || b"-_".contains(&byte) {
                true => char::from(byte).to_string(),
                false => format!("%{byte:02X}"),
            };
            return format!("token={}", String::from_iter(self.token.bytes().map(escape)));
        }
        let code = token::random();
        *lock(&self.code) = Some((code.clone(), Instant::now()));
        format!("code={code}")
    }
}

fn is_equal(a: &str, b: &str) -> bool {
    a.as_bytes().ct_eq(b.as_bytes()).into()
}

#[derive(Deserialize)]
pub(super) struct SignIn {
    code: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct SignedIn {
    token: String,
}

pub(super) async fn sign_in(admin: State, Json(shown): Json<SignIn>) -> Reply<SignedIn> {
    let is_good = |(code, made): &mut (String, Instant)| {
        is_equal(code, &shown.code) && made.elapsed() < CODE_LIFE
    };
    let cause = "this link has been used or has expired; sign in with the token";
    lock(&admin.secrets.code)
        .take_if(is_good)
        .ok_or(Failure::new(StatusCode::UNAUTHORIZED, cause))?;
    Ok(Json(SignedIn { token: admin.secrets.token.clone() }))
}

impl Admin {
    /// Checks a request's `Host`. A site elsewhere can point a name of its own at this machine, so
    /// only known names are accepted.
    fn accepts_host(&self, host: &Authority, local: IpAddr) -> bool {
        let (name, settings) = (host.host().to_ascii_lowercase(), &self.server.settings().admin);
        let address = name.trim_matches(['[', ']']).parse::<IpAddr>();
        address.is_ok_and(|address| address.is_loopback() || address == local)
            || name == "localhost"
            || name.eq_ignore_ascii_case(&settings.host)
            || settings.hostnames.contains(&name)
    }

    /// Checks a request's host, origin, token and size. Returns whether it has the token.
    fn admit(&self, request: &Request, local: IpAddr) -> Result<bool, Failure> {
        let header =
            |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        let host = header(header::HOST).and_then(|host| host.parse::<Authority>().ok());
        let host =
            host.filter(|host| !host.as_str().contains('@') && self.accepts_host(host, local));
        let cause =
            "this server does not go by the name in the Host header; add it to admin.hostnames";
        let host = host.ok_or(Failure::new(StatusCode::FORBIDDEN, cause))?;
        let is_own = |origin: &str| {
            let rest = origin.strip_prefix("http://").or(origin.strip_prefix("https://"));
            rest.is_some_and(|rest| host == rest)
        };
        if !header(header::ORIGIN).is_none_or(is_own) {
            let cause = "requests from other origins are refused";
            return Err(Failure::new(StatusCode::FORBIDDEN, cause));
        }
        let shown = header(header::AUTHORIZATION).and_then(|value| value.split_once(' '));
        let has_token = shown.is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer") && is_equal(token, &self.secrets.token)
        });
        let path = request.uri().path();
        if !has_token && path.starts_with("/api/") && path != "/api/sign-in" {
            return Err(Failure::new(StatusCode::UNAUTHORIZED, "the token is wrong or missing"));
        }
        let length = header(header::CONTENT_LENGTH).and_then(|length| length.parse::<usize>().ok());
        if length.is_some_and(|length| length > MAX_BODY_BYTES) {
            let cause = "a request holds at most 1 MiB";
            return Err(Failure::new(StatusCode::PAYLOAD_TOO_LARGE, cause));
        }
        Ok(has_token)
    }
}

pub(super) async fn guard(
    admin: State,
    Extension(ReachedAt(local)): Extension<ReachedAt>,
    mut request: Request,
    next: Next,
) -> Response {
    let answered = async {
        let mut limit = OPEN_REQUEST_TIMEOUT;
        if admin.admit(&request, local)? {
            request.extensions_mut().insert(Who::token(admin.server.world().content));
            limit = REQUEST_TIMEOUT;
        }
        let late = |_| Failure::new(StatusCode::REQUEST_TIMEOUT, "the request took too long");
        in_json(timeout(limit, next.run(request)).await.map_err(late)?).await
    };
    let mut response = answered.await.into_response();
    response
        .headers_mut()
        .extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

/// Turns the framework's own refusals, such as of a bad body, from plain text into JSON.
async fn in_json(response: Response) -> Result<Response, Failure> {
    let (status, kind) = (response.status(), response.headers().get(header::CONTENT_TYPE));
    if !status.is_client_error() || kind.is_some_and(|kind| kind == "application/json") {
        return Ok(response);
    }
    let body = axum::body::to_bytes(response.into_body(), MAX_BODY_BYTES).await.unwrap_or_default();
    let cause = String::from_utf8_lossy(&body);
    Err(Failure::new(status, if cause.is_empty() { status.to_string() } else { cause.into() }))
}
