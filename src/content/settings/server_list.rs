//! The settings of announcing to a server list.

use std::path::Path;

use url::Url;

use super::kinds::*;
use super::settings;
use crate::content::document::{Node, quoted};
use crate::content::report::{Located, Place, Report};

/// The shortest and the longest time between two announcements.
pub(crate) const ANNOUNCE_SECONDS: [u64; 2] = [45, 3600];

const MAX_CHARS: usize = 200;

settings! {
    folder;

    /// What a server list (SLN) is told.
    #[derive(Debug, Clone, PartialEq, Eq)]
    struct ServerList {
        topic "The server list"
        /// Whether to announce the server to a public list (SLN), which then shows its address and
        /// who is online.
        "server_list.announce" => announce: Option<Place> = switch();
        /// The list's address, which is asked for the page `check` below it.
        "server_list.url" => url: Option<Url> = web_address("https://list.example/SLN/").unset("none").map(Option::flatten);
        /// The name that the list shows.
        "server_list.name" => name: String = short_text("Untitled Server");
        /// The name or address that players connect to. If it is empty, the list takes the address
        /// that the announcement comes from.
        "server_list.hostname" => hostname: String = short_text("");
        /// The server's web site, if it has one.
        "server_list.site" => site: String = short_text("");
        /// The part of the list to appear in. If it is empty, that is the public part.
        "server_list.zone" => zone: String = short_text("");
        /// Where players get the server's own client, if it has one.
        "server_list.client_url" => client_url: String = short_text("");
        /// The time between announcements, unless the list asks for another.
        "server_list.period_seconds" => period_seconds: u64 = whole(300, ANNOUNCE_SECONDS[0]..=ANNOUNCE_SECONDS[1]);
    }
}

impl ServerList {
    pub(super) fn check(&self, report: &mut Report) {
        if let (Some(place), None) = (&self.announce, &self.url) {
            report.error(place, "server_list.announce is on, but server_list.url names no list");
        }
    }
}

/// A flag that is off by default. When it is on, the field holds the place that says so.
fn switch() -> Kind<Option<Place>> {
    Kind::new(None, false, "true or false", |node, report| {
        Some(node.flag(report)?.then(|| node.place()))
    })
}

fn short_text(default: &str) -> Kind<String> {
    let allowed = format!("text of up to {MAX_CHARS} characters");
    Kind::new(default.into(), quoted(default), allowed.clone(), move |node, report| {
        match node.string(report)? {
            text if text.chars().count() <= MAX_CHARS => Some(text.into()),
            _ => node.fail(report, format!("{} must be {allowed}", node.key)),
        }
    })
}

/// A bad value is never echoed, since it may hold a password.
fn web_address(example: &str) -> Kind<Option<Url>> {
    let allowed = "an http or https URL with no user or password";
    Kind::new(None, quoted(example), allowed, move |node, report| {
        let url = Url::parse(node.string(report)?).ok().filter(|url| {
            ["http", "https"].contains(&url.scheme()) && !url.authority().contains('@')
        });
        url.map(Some).or_else(|| node.fail(report, format!("server_list.url must be {allowed}")))
    })
}
