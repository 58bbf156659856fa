//! Kicks, bans and announcements, as commands to the hub, and the records of them.
//!
//! A command is a line of words, so each field is checked before it becomes part of one.

use axum::Json;
use axum::extract::{Path, Query};
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::failure::{Answer, Failure};
use super::{Admin, State, players};
use crate::content::commands::MAX_ADMIN;
use crate::protocol::text;
use crate::records::{AdminLogEntry, Ban, Caller, CharacterRecord, Dossier, MAX_BANS_LISTED};
use crate::sim::hub::command::Author;
use crate::sim::hub::limits::CHAT_CHARS;
use crate::store::registry::Bans;

/// A century.
const MAX_BAN_SECONDS: i64 = 36_500 * 86_400;

const MAX_DEEDS: u32 = 1000;

/// `None` for what is stored as empty.
pub(super) fn known(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}

pub(crate) fn describe_ban(ban: &Ban) -> Value {
    let Ban { id, of: Caller { account, address, machine }, author, reason, at_ms, until_ms } = ban;
    json!({
        "id": id, "account": known(account), "address": known(address), "machine": known(machine),
        "author": author, "reason": reason, "at_ms": at_ms, "until_ms": until_ms,
    })
}

pub(crate) fn describe_deed(
    AdminLogEntry { at_ms, author, command, refusal }: &AdminLogEntry,
) -> Value {
    json!({ "at_ms": at_ms, "author": author, "command": command, "refusal": known(refusal) })
}

pub(crate) fn describe_account(dossier: &Dossier, now_ms: i64) -> Value {
    let character = |CharacterRecord { name, admin, progress, standing, repute, .. }: &_| {
        json!({
            "name": name, "level": progress.level, "admin": admin, "map": standing.spot.map,
            "frozen": repute.frozen,
            "muted_until_ms": Some(repute.muted_until_ms).filter(|until_ms| *until_ms > now_ms),
        })
    };
    json!({
        "name": dossier.caller.account,
        "last_login_ms": Some(dossier.last_login_ms).filter(|at_ms| *at_ms > 0),
        "address": known(&dossier.caller.address),
        "machine": known(&dossier.caller.machine),
        "characters": Value::from_iter(dossier.characters.iter().map(character)),
    })
}

/// Trimmed. It is refused where the game would cut it short or change it.
pub(crate) fn line_of_chat<'a>(what: &str, text: &'a str) -> Result<&'a str, String> {
    let text = text.trim();
    match text.chars().find(|c| !text::is_sendable(*c)) {
        Some(odd) => Err(format!("{what} has {odd:?}, which clients cannot show")),
        None if text.chars().count() > CHAT_CHARS => {
            Err(format!("{what} is longer than {CHAT_CHARS} characters"))
        }
        None => Ok(text),
    }
}

/// The name of a character who exists, as one word.
async fn word_for(admin: &Admin, name: &str) -> Result<String, Failure> {
    let (CharacterRecord { name, .. }, _) = players::find(admin, name).await?;
    // Only an import or an edit of the database can give a name a space.
    match name.contains(char::is_whitespace) {
        true => Err(Failure::wrong(format!(
            "commands cannot name {name:?}, which has a space; `tilekeep account ban` can"
        ))),
        false => Ok(name),
    }
}

async fn command(admin: &Admin, line: String) -> Answer {
    // Also the level that `[commands]` turns a command off with.
    let author = Author { session: None, name: "the admin page".into(), level: MAX_ADMIN + 1 };
    match admin.shared.command(author, &line).await {
        Ok(lines) => Ok(Json(json!({ "answer": lines }))),
        Err(cause) if cause.starts_with("the database ") => Err(Failure::unavailable(cause)),
        Err(cause) => Err(Failure::new(StatusCode::CONFLICT, cause)),
    }
}

pub(super) async fn kick(admin: State, Path(name): Path<String>) -> Answer {
    command(&admin, format!("kick {}", word_for(&admin, &name).await?)).await
}

/// A mistyped `seconds` must not make a ban one for good.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Terms {
    seconds: Option<i64>,
    #[serde(default)]
    address: bool,
    #[serde(default)]
    machine: bool,
    #[serde(default)]
    reason: String,
}

pub(super) async fn ban(
    admin: State,
    Path(name): Path<String>,
    Json(terms): Json<Terms>,
) -> Answer {
    let time = match terms.seconds {
        None => "forever".into(),
        Some(seconds @ 1..=MAX_BAN_SECONDS) => in_one_unit(seconds),
        Some(_) => {
            let cause = format!("seconds must be from 1 to {MAX_BAN_SECONDS}, or null for good");
            return Err(Failure::wrong(cause));
        }
    };
    let reason = line_of_chat("the reason", &terms.reason).map_err(Failure::wrong)?;
    let mut words = vec!["ban".into(), word_for(&admin, &name).await?, time];
    words.extend(terms.address.then(|| "address".into()));
    words.extend(terms.machine.then(|| "machine".into()));
    words.extend(known(reason).map(|reason| format!("-- {reason}")));
    command(&admin, words.join(" ")).await
}

/// The largest that fits, since people read the admin log.
fn in_one_unit(seconds: i64) -> String {
    let units = [('d', 86_400), ('h', 3600), ('m', 60)];
    let (unit, each) = units.into_iter().find(|(_, each)| seconds % each == 0).unwrap_or(('s', 1));
    format!("{}{unit}", seconds / each)
}

pub(super) async fn bans(admin: &Admin, which: Bans<'_>) -> Result<Vec<Ban>, Failure> {
    let mut glance = admin.shared.reader().glance().await.map_err(Failure::unavailable)?;
    let (now_ms, most) = (admin.shared.now_ms(), MAX_BANS_LISTED as u32);
    glance.registry().bans(which, now_ms, most).await.map_err(Failure::unavailable)
}

pub(super) async fn list_bans(admin: State) -> Answer {
    Ok(Json(bans(&admin, Bans::All).await?.iter().map(describe_ban).collect()))
}

pub(super) async fn lift(admin: State, Path(id): Path<i32>) -> Answer {
    if bans(&admin, Bans::Numbered(id)).await?.is_empty() {
        return Err(Failure::missing(format!("no ban in force has the number {id}")));
    }
    command(&admin, format!("unban {id}")).await
}

#[derive(Deserialize)]
pub(super) struct Announcement {
    text: String,
}

pub(super) async fn announce(
    admin: State,
    Json(Announcement { text }): Json<Announcement>,
) -> Answer {
    match line_of_chat("the text", &text).map_err(Failure::wrong)? {
        "" => Err(Failure::wrong("the text is empty".into())),
        text => command(&admin, format!("announce {text}")).await,
    }
}

#[derive(Deserialize)]
pub(super) struct Rows {
    last: Option<u32>,
}

pub(super) async fn log(admin: State, Query(Rows { last }): Query<Rows>) -> Answer {
    let last = Some(last.unwrap_or(50)).filter(|last| (1..=MAX_DEEDS).contains(last));
    let last = last.ok_or(Failure::wrong(format!("last must be from 1 to {MAX_DEEDS}")))?;
    let mut glance = admin.shared.reader().glance().await.map_err(Failure::unavailable)?;
    let deeds = glance.registry().deeds(last).await.map_err(Failure::unavailable)?;
    Ok(Json(deeds.iter().map(describe_deed).collect()))
}
