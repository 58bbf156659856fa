//! The checks that every request must pass, and the headers that every response gets.

use std::net::IpAddr;
use std::time::Duration;

use axum::Extension;
use axum::extract::Request;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use tokio::time::timeout;

use super::failure::Failure;
use super::who::{self, Who};
use super::{Admin, MAX_BODY_BYTES, State, answers};
use crate::server::client_of;

/// The time for a request's body to arrive and its answer to be made.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);
/// The shorter timeout for a request that has no token.
const OPEN_REQUEST_TIMEOUT: Duration = Duration::from_secs(10);

/// How long a request that only reads waits for the database to confirm its sign-in.
const REVIEW_TIMEOUT: Duration = Duration::from_secs(1);

const HEADERS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

/// The addresses at the two ends of a connection.
#[derive(Clone, Copy)]
pub(crate) struct Ends {
    pub local: IpAddr,
    pub peer: IpAddr,
}

/// The address that a request counts as coming from, behind any trusted proxy.
#[derive(Clone, Copy)]
pub(super) struct ClientAddress(pub IpAddr);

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

    /// Checks a request's host and origin.
    fn admit(&self, request: &Request, local: IpAddr) -> Result<(), Failure> {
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
        Ok(())
    }

    fn client_address(&self, headers: &HeaderMap, peer: IpAddr) -> ClientAddress {
        let trusted = &self.server.settings().trusted_proxies;
        let hops = headers.get_all("x-forwarded-for").iter();
        let hops = Vec::from_iter(hops.map(|value| value.to_str().unwrap_or_default())).join(",");
        ClientAddress(client_of(&hops, trusted).filter(|_| trusted.contains(&peer)).unwrap_or(peer))
    }

    /// Returns whom a request is from, if it has the token or that of a sign-in.
    async fn identify(
        &self,
        headers: &HeaderMap,
        only_reads: bool,
    ) -> Result<Option<Who>, Failure> {
        let shown =
            headers.get(header::AUTHORIZATION).and_then(|it| it.to_str().ok()?.split_once(' '));
        let Some((_, shown)) = shown.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        else {
            return Ok(None);
        };
        if self.secrets.is_token(shown) {
            return Ok(Some(Who::token(self.server.world().content)));
        }
        let Some(sign_in) = self.sign_ins.find(shown) else { return Ok(None) };
        let review = sign_in.review(&self.server);
        match only_reads {
            // An admin must still be able to see the page say that the database is in trouble.
            true => drop(timeout(REVIEW_TIMEOUT, review).await),
            false => {
                let late = || "cannot read the database: it did not answer in time".into();
                let reviewed =
                    timeout(OPEN_REQUEST_TIMEOUT, review).await.unwrap_or_else(|_| Err(late()));
                reviewed.map_err(Failure::unavailable)?;
            }
        }
        Ok(Who::signed_in(sign_in, self.server.world().content, self.server.now_ms()))
    }
}

fn check_length(headers: &HeaderMap) -> Result<(), Failure> {
    let length = headers.get(header::CONTENT_LENGTH).and_then(|it| it.to_str().ok()?.parse().ok());
    match length.is_some_and(|length: usize| length > MAX_BODY_BYTES) {
        true => Err(Failure::too_large()),
        false => Ok(()),
    }
}

pub(super) async fn guard(
    admin: State,
    Extension(Ends { local, peer }): Extension<Ends>,
    mut request: Request,
    next: Next,
) -> Response {
    let answered = async {
        admin.admit(&request, local)?;
        let address = admin.client_address(request.headers(), peer);
        request.extensions_mut().insert(address);
        // Signing out needs no word from the database.
        let path = request.uri().path().to_owned();
        let only_reads = request.method().is_safe() || path == "/api/sign-out";
        let who = admin.identify(request.headers(), only_reads).await?;
        if who.is_none() && path.starts_with("/api/") && path != "/api/sign-in" {
            return Err(who::nobody());
        }
        check_length(request.headers())?;
        let answer = match who {
            Some(who) => {
                timeout(REQUEST_TIMEOUT, answers::run_once(&admin, who, request, next)).await
            }
            None => {
                timeout(OPEN_REQUEST_TIMEOUT, async { in_json(next.run(request).await).await })
                    .await
            }
        };
        answer
            .map_err(|_| Failure::new(StatusCode::REQUEST_TIMEOUT, "the request took too long"))?
    };
    let mut response = answered.await.into_response();
    response
        .headers_mut()
        .extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

/// Turns the framework's own refusals, such as of a bad body, from plain text into JSON.
pub(super) async fn in_json(response: Response) -> Result<Response, Failure> {
    let (status, kind) = (response.status(), response.headers().get(header::CONTENT_TYPE));
    if !status.is_client_error() || kind.is_some_and(|kind| kind == "application/json") {
        return Ok(response);
    }
    let body = axum::body::to_bytes(response.into_body(), MAX_BODY_BYTES).await.unwrap_or_default();
    let cause = String::from_utf8_lossy(&body);
    Err(Failure::new(status, if cause.is_empty() { status.to_string() } else { cause.into() }))
}
