//! Accounts, bans and the admin log, as the API and `tilekeep account --json` show them.

use serde::Serialize;

use crate::records::{AccountSummary, AdminLogEntry, Ban, CharacterRecord};

/// Returns `None` for empty text, which is how the database stores an unknown value.
pub(super) fn non_empty(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.into())
}

/// Returns a time only if it is later than `since_ms`.
pub(super) fn if_later(at_ms: i64, since_ms: i64) -> Option<i64> {
    (at_ms > since_ms).then_some(at_ms)
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct BanRow {
    id: i32,
    account: Option<String>,
    address: Option<String>,
    machine: Option<String>,
    author: String,
    reason: String,
    at_ms: i64,
    /// A ban with no end is for good.
    until_ms: Option<i64>,
}

impl From<&Ban> for BanRow {
    fn from(ban: &Ban) -> Self {
        Self {
            id: ban.id,
            account: non_empty(&ban.of.account),
            address: non_empty(&ban.of.address),
            machine: non_empty(&ban.of.machine),
            author: ban.author.clone(),
            reason: ban.reason.clone(),
            at_ms: ban.at_ms,
            until_ms: ban.until_ms,
        }
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct LogRow {
    at_ms: i64,
    author: String,
    command: String,
    refusal: Option<String>,
}

impl From<&AdminLogEntry> for LogRow {
    fn from(entry: &AdminLogEntry) -> Self {
        let AdminLogEntry { at_ms, author, command, refusal } = entry.clone();
        Self { at_ms, author, command, refusal: non_empty(&refusal) }
    }
}

/// An account, with the address and the machine of its last login.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Account {
    name: String,
    last_login_ms: Option<i64>,
    address: Option<String>,
    machine: Option<String>,
    characters: Vec<AccountCharacter>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct AccountCharacter {
    name: String,
    level: i32,
    admin: i32,
    map: i32,
    frozen: bool,
    muted_until_ms: Option<i64>,
}

impl Account {
    pub fn new(saved: &AccountSummary, now_ms: i64) -> Self {
        let character = |record: &CharacterRecord| AccountCharacter {
            name: record.name.clone(),
            level: record.progress.level,
            admin: record.admin,
            map: record.standing.spot.map,
            frozen: record.repute.frozen,
            muted_until_ms: if_later(record.repute.muted_until_ms, now_ms),
        };
        Self {
            name: saved.caller.account.clone(),
            last_login_ms: if_later(saved.last_login_ms, 0),
            address: non_empty(&saved.caller.address),
            machine: non_empty(&saved.caller.machine),
            characters: saved.characters.iter().map(character).collect(),
        }
    }
}
