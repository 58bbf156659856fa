//! Kicks, bans and announcements, as commands to the hub, and the records of them.
//!
//! A command is a line of words, so each field is checked before it becomes part of one.

use std::collections::BTreeSet;
use std::time::Duration;

use axum::Json;
use axum::extract::{Path, Query};
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use tokio::time::timeout;

use super::accounts::{BanRow, LogRow, non_empty};
use super::failure::{Failure, Reply};
use super::who::Who;
use super::{Admin, State, players};
use crate::content::commands::Verb;
use crate::protocol::text;
use crate::records::{Caller, CharacterRecord, MAX_BANS_LISTED};
use crate::sim::limits::CHAT_CHARS;
use crate::store::Bans;

/// A ban with an end lasts at most a century.
const MAX_BAN_SECONDS: i64 = 36_500 * 86_400;

const MAX_LOG_ROWS: u32 = 1000;

/// How long a command waits for the database, unless its answer is kept.
const COMMAND_TIMEOUT: Duration = Duration::from_secs(10);
const UNCONFIRMED: &str =
    "the database did not answer in time, so it is not known whether that was done";

/// Trims a line, and refuses it if the game would cut it short or change it.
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

/// Returns the name of an existing character, if it can be one word of a command.
async fn name_in_command(admin: &Admin, name: &str) -> Result<String, Failure> {
    let (CharacterRecord { name, .. }, _) = players::find(admin, name).await?;
    // A name can contain a space only after an import or an edit of the database.
    match name.contains(char::is_whitespace) {
        true => Err(Failure::bad_request(format!(
            "commands cannot name {name:?}, which has a space; `tilekeep account ban` can"
        ))),
        false => Ok(name),
    }
}

/// The lines with which the game answered a command.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct CommandAnswer {
    pub answer: Vec<String>,
}

/// Gives a command in the admin's name. It has the game's own checks, and goes in the admin log.
pub(super) async fn command(admin: &Admin, who: &Who, line: String) -> Reply<CommandAnswer> {
    let (command, late) = (admin.server.command(who.author(), &line), |_| Err(UNCONFIRMED.into()));
    let reply = match who.can_ask_again {
        true => command.await,
        false => timeout(COMMAND_TIMEOUT, command).await.unwrap_or_else(late),
    };
    match reply {
        Ok(answer) => Ok(Json(CommandAnswer { answer })),
        Err(cause) if cause.starts_with("the database ") => Err(Failure::unavailable(cause)),
        Err(cause) => Err(Failure::new(StatusCode::CONFLICT, cause)),
    }
}

pub(super) async fn kick(admin: State, who: Who, Path(name): Path<String>) -> Reply<CommandAnswer> {
    command(&admin, &who, format!("kick {}", name_in_command(&admin, &name).await?)).await
}

/// The terms of a ban. Unknown keys are refused, so that a mistyped `seconds` cannot make a ban
/// permanent.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct BanTerms {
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
    who: Who,
    Path(name): Path<String>,
    Json(terms): Json<BanTerms>,
) -> Reply<CommandAnswer> {
    let time = match terms.seconds {
        None => "forever".into(),
        Some(seconds @ 1..=MAX_BAN_SECONDS) => in_one_unit(seconds),
        Some(_) => {
            let cause = format!("seconds must be from 1 to {MAX_BAN_SECONDS}, or null for good");
            return Err(Failure::bad_request(cause));
        }
    };
    let reason = line_of_chat("the reason", &terms.reason).map_err(Failure::bad_request)?;
    let mut words = vec!["ban".into(), name_in_command(&admin, &name).await?, time];
    words.extend(terms.address.then(|| "address".into()));
    words.extend(terms.machine.then(|| "machine".into()));
    words.extend(non_empty(reason).map(|reason| format!("-- {reason}")));
    command(&admin, &who, words.join(" ")).await
}

/// The parts of an account's last login that a ban would cover too.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct BanParts {
    #[serde(default)]
    address: bool,
    #[serde(default)]
    machine: bool,
}

/// The other accounts that a ban would keep out.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct BanReach {
    /// Those whose last login it covers.
    accounts: usize,
    /// Those of them that are logged in now.
    online: usize,
}

pub(super) async fn reach(
    admin: State,
    Path(name): Path<String>,
    Query(parts): Query<BanParts>,
) -> Reply<BanReach> {
    let (_, summary) = players::find(&admin, &name).await?;
    let part = |is_wanted, part: String| if is_wanted { part } else { String::new() };
    let banned = Caller {
        account: String::new(),
        address: part(parts.address, summary.caller.address),
        machine: part(parts.machine, summary.caller.machine),
    };
    let saved = admin.server.reader().accounts_last_at(&banned).await;
    let mut online = admin.server.hub().logins_covered_by(&banned);
    online.retain(|account| *account != summary.account);
    let mut accounts = BTreeSet::from_iter(saved.map_err(Failure::unavailable)?);
    accounts.remove(&summary.account);
    accounts.extend(&online);
    Ok(Json(BanReach { accounts: accounts.len(), online: online.len() }))
}

/// Writes a duration in the largest unit that divides it, since people read the admin log.
fn in_one_unit(seconds: i64) -> String {
    let units = [('d', 86_400), ('h', 3600), ('m', 60)];
    let (unit, each) = units.into_iter().find(|(_, each)| seconds % each == 0).unwrap_or(('s', 1));
    format!("{}{unit}", seconds / each)
}

pub(super) async fn bans(
    admin: &Admin,
    who: &Who,
    which: Bans<'_>,
) -> Result<Vec<BanRow>, Failure> {
    let (now_ms, most) = (admin.server.now_ms(), MAX_BANS_LISTED as u32);
    let bans = admin.server.reader().read(async |it| it.bans(which, now_ms, most).await).await;
    let mut bans = bans.map_err(Failure::unavailable)?;
    if !who.may(Verb::Ban) {
        let parts = bans.iter_mut().flat_map(|ban| [&mut ban.of.address, &mut ban.of.machine]);
        parts.filter(|part| !part.is_empty()).for_each(|part| *part = "(hidden)".into());
    }
    Ok(bans.iter().map(BanRow::from).collect())
}

pub(super) async fn list_bans(admin: State, who: Who) -> Reply<Vec<BanRow>> {
    bans(&admin, &who, Bans::All).await.map(Json)
}

pub(super) async fn lift(admin: State, who: Who, Path(id): Path<i32>) -> Reply<CommandAnswer> {
    if bans(&admin, &who, Bans::Numbered(id)).await?.is_empty() {
        return Err(Failure::not_found(format!("no ban in force has the number {id}")));
    }
    command(&admin, &who, format!("unban {id}")).await
}

#[derive(Deserialize)]
pub(super) struct Announcement {
    text: String,
}

pub(super) async fn announce(
    admin: State,
    who: Who,
    Json(Announcement { text }): Json<Announcement>,
) -> Reply<CommandAnswer> {
    match line_of_chat("the text", &text).map_err(Failure::bad_request)? {
        "" => Err(Failure::bad_request("the text is empty")),
        text => command(&admin, &who, format!("announce {text}")).await,
    }
}

#[derive(Deserialize)]
pub(super) struct LogQuery {
    last: Option<u32>,
}

pub(super) async fn log(
    admin: State,
    Query(LogQuery { last }): Query<LogQuery>,
) -> Reply<Vec<LogRow>> {
    let last = Some(last.unwrap_or(50)).filter(|last| (1..=MAX_LOG_ROWS).contains(last));
    let last =
        last.ok_or(Failure::bad_request(format!("last must be from 1 to {MAX_LOG_ROWS}")))?;
    let entries = admin.server.reader().read(async |it| it.admin_log(last).await).await;
    let entries = entries.map_err(Failure::unavailable)?;
    Ok(Json(entries.iter().map(LogRow::from).collect()))
}
