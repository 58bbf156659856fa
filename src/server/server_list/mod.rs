//! Announces the server to a server list (SLN), as EOSERV and reoserv do.
//!
//! An announcement is a GET of the list's page `check`. Each line of the reply is a code like
//! HTTP's and its details, with tabs between them.

#[cfg(test)]
mod tests;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::oneshot;
use ureq::config::IpFamily;
use ureq::tls::TlsConfig;
use url::Url;

use super::Shared;
use crate::content::settings::{ANNOUNCE_SECONDS, Rules, ServerList};
use crate::protocol::VERSION;

/// The time allowed for a whole announcement, from the look-up of the name to the last byte.
const PATIENCE: Duration = Duration::from_secs(30);
const MAX_REPLY_BYTES: u64 = 16 * 1024;

/// The log gets this many of a reply's complaints, and this many characters of each.
const LOGGED_COMPLAINTS: usize = 5;
const LOGGED_CHARS: usize = 200;

/// Announces the server that listens on `address` until it stops, if the host has turned that on.
pub(super) async fn announce(shared: Arc<Shared>, address: SocketAddr) {
    let list = &shared.settings.server_list;
    let Some(url) = list.announce.as_ref().and(list.url.as_ref()) else { return };
    if address.ip().is_loopback() {
        tracing::warn!("the server list's players cannot reach {address}; set server.host");
    }
    let mut last_complaints = None;
    while shared.is_serving() {
        let page = request(url, list, address.port(), &shared.world().content.rules);
        let reply = match fetch(page, PATIENCE).await {
            Ok(text) => Reply::parse(&text),
            Err(cause) => Reply { complaints: vec![excerpt(&cause)], wait_seconds: None },
        };
        // A list that is down for a month would fill the log.
        if last_complaints.as_ref() != Some(&reply.complaints) {
            log(url.host_str().unwrap_or_default(), &reply.complaints);
        }
        last_complaints = Some(reply.complaints);
        let seconds = reply.wait_seconds.unwrap_or(list.period_seconds);
        tokio::time::sleep(Duration::from_secs(seconds)).await;
    }
}

fn log(list: &str, complaints: &[String]) {
    if complaints.is_empty() {
        tracing::info!("announced to the server list at {list}");
    }
    for complaint in complaints {
        tracing::warn!("announcing to the server list at {list}: {complaint:?}");
    }
}

fn request(url: &Url, list: &ServerList, port: u16, rules: &Rules) -> Url {
    let mut url = url.clone();
    if let Ok(mut path) = url.path_segments_mut() {
        path.pop_if_empty().push("check");
    }
    let fields = [
        ("software", "TILEKEEP"),
        ("v", env!("CARGO_PKG_VERSION")),
        ("retry", &list.period_seconds.to_string()),
        ("host", &list.hostname),
        ("port", &port.to_string()),
        ("name", &list.name),
        ("url", &list.site),
        ("zone", &list.zone),
        ("pk", if rules.fights.pk_everywhere { "yes" } else { "" }),
        ("deadly", if rules.death_drops_items { "yes" } else { "" }),
        ("clienturl", &list.client_url),
        ("clientmajorversion", &VERSION.major.to_string()),
        ("clientminorversion", &VERSION.minor.to_string()),
    ];
    url.query_pairs_mut().extend_pairs(fields.iter().filter(|(_, value)| !value.is_empty()));
    url
}

/// Returns a page's text. The request has a thread of its own, since a runtime that is stopping
/// waits for its blocking tasks.
async fn fetch(url: Url, patience: Duration) -> Result<String, String> {
    let (reply, answer) = oneshot::channel();
    let thread = std::thread::Builder::new().name("server list".into());
    thread.spawn(move || reply.send(get(&url, patience))).map_err(|error| error.to_string())?;
    answer.await.map_err(|error| error.to_string())?
}

fn get(url: &Url, patience: Duration) -> Result<String, String> {
    #[allow(deprecated, reason = "sqlx uses ring too, and aws-lc would be a second library")]
    let cryptography = Arc::new(rustls::crypto::ring::default_provider());
    let config = ureq::Agent::config_builder()
        .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(cryptography).build())
        .timeout_global(Some(patience))
        // The list shows the address that it hears from, and the stock client has no IPv6.
        .proxy(None)
        .ip_family(IpFamily::Ipv4Only)
        // Only the host chooses what this machine connects to.
        .max_redirects(0)
        .http_status_as_error(false)
        // reoserv calls itself this too, so a list may expect it.
        .user_agent("EOSERV");
    let response = config.build().new_agent().get(url.as_str()).call();
    let mut response = response.map_err(|error| error.to_string())?;
    if !response.status().is_success() {
        let location = response.headers().get("location").and_then(|it| it.to_str().ok());
        let location = location.map(|it| format!(", to {it}")).unwrap_or_default();
        return Err(format!("HTTP {}{location}", response.status()));
    }
    let body = response.body_mut().with_config().limit(MAX_REPLY_BYTES).read_to_vec();
    Ok(String::from_utf8_lossy(&body.map_err(|error| error.to_string())?).into())
}

#[derive(Debug, Default, PartialEq, Eq)]
struct Reply {
    /// The list's warnings and errors.
    complaints: Vec<String>,
    /// When the list wants the next announcement.
    wait_seconds: Option<u64>,
}

impl Reply {
    fn parse(text: &str) -> Self {
        let (mut reply, [shortest, longest]) = (Self::default(), ANNOUNCE_SECONDS);
        for line in text.lines().filter(|line| !line.trim().is_empty()) {
            let parts = Vec::from_iter(line.split('\t').map(str::trim));
            if let ["104", _, seconds, ..] | ["300", _, "retry", seconds, ..] = parts[..] {
                reply.wait_seconds =
                    seconds.parse().ok().map(|it: u64| it.clamp(shortest, longest));
            }
            // A line with no code is shown too, since the address may lead to some other page.
            if !matches!(parts.first().map(|code| code.parse()), Some(Ok(100..300))) {
                reply.complaints.push(excerpt(&parts.join(" ")));
            }
        }
        reply.complaints.truncate(LOGGED_COMPLAINTS);
        reply
    }
}

fn excerpt(text: &str) -> String {
    text.chars().take(LOGGED_CHARS).collect()
}
