//! The SQL that reads bans, and that looks an account up.

use super::characters;
use super::connection::Connection;
use super::error::Result;
use super::row::Row;
use super::statement::sql;
use crate::content::commands::MAX_ADMIN;
use crate::content::report::suggestion;
use crate::records::{AccountSummary, Ban, Caller, Clearance};

/// A suggestion is chosen from at most this many names.
const MAX_CANDIDATES: i32 = 10_000;

/// No account or character has a longer name.
const MAX_NAME_CHARS: usize = 64;

/// An account, by its own name or by one of its characters'. Names are in lower case.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Whose<'a> {
    Account(&'a str),
    Character(&'a str),
}

/// A choice among the bans in force.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Bans<'a> {
    All,
    Numbered(i32),
    /// The bans that keep out the caller's account, address or machine.
    Against(&'a Caller),
}

pub(super) fn read_ban(row: &Row) -> Result<Ban> {
    Ok(Ban {
        id: row.int("id")?,
        of: Caller {
            account: row.text("account")?,
            address: row.text("address")?,
            machine: row.text("machine")?,
        },
        author: row.text("author")?,
        reason: row.text("reason")?,
        at_ms: row.long("at_ms")?,
        until_ms: row.optional_long("until_ms")?,
    })
}

/// Returns the ban that keeps a caller out for longest. If there is none, it notes the login.
pub(super) async fn admit(db: &mut Connection, caller: &Caller, at_ms: i64) -> Result<Vec<Ban>> {
    let Caller { account, address, machine } = caller;
    let longest = "SELECT * FROM bans WHERE coalesce(until_ms > $4, TRUE)
                   AND (account = nullif($1, '') OR address = nullif($2, '') OR machine = nullif($3, ''))
                   ORDER BY until_ms IS NULL DESC, until_ms DESC, id DESC LIMIT 1";
    let bans = db.list(sql!(longest, account, address, machine, at_ms), read_ban).await?;
    if bans.is_empty() && !account.is_empty() {
        let note_login =
            "UPDATE accounts SET last_address = $2, last_machine = $3, last_login_ms = $4
                          WHERE name = $1";
        db.execute(sql!(note_login, account, address, machine, at_ms)).await?;
    }
    Ok(bans)
}

/// Returns some of the bans that are in force at `at_ms`, newest first.
pub(super) async fn bans(
    db: &mut Connection,
    which: Bans<'_>,
    at_ms: i64,
    most: u32,
) -> Result<Vec<Ban>> {
    let nobody = Caller::default();
    let (all, id, Caller { account, address, machine }) = match which {
        Bans::All => (true, None, &nobody),
        Bans::Numbered(id) => (false, Some(id), &nobody),
        Bans::Against(caller) => (false, None, caller),
    };
    let select = "SELECT * FROM bans WHERE coalesce(until_ms > $1, TRUE) AND ($2 = 1 OR id = $3
                  OR account = nullif($4, '') OR address = nullif($5, '') OR machine = nullif($6, ''))
                  ORDER BY id DESC LIMIT $7";
    db.list(sql!(select, at_ms, all, id, account, address, machine, most), read_ban).await
}

pub(super) async fn clearances(db: &mut Connection, accounts: &[i32]) -> Result<Vec<Clearance>> {
    // The engines share no way to bind a list. No account has the id 0.
    let ids = String::from_iter(accounts.iter().map(|id| format!(", {id}")));
    let select = format!(
        "SELECT accounts.id AS account, password_hash, characters.id, admin
         FROM accounts LEFT JOIN characters ON account_id = accounts.id
         WHERE accounts.id IN (0{ids}) ORDER BY accounts.id, characters.id"
    );
    let mut clearances = Vec::<Clearance>::new();
    for row in db.rows(sql!(select)).await? {
        let (account, password_hash) = (row.int("account")?, row.text("password_hash")?);
        let earlier = clearances.pop_if(|last| last.account == account);
        let mut levels = earlier.map(|it| it.levels).unwrap_or_default();
        if row.optional_long("id")?.is_some() {
            levels.push((row.int("id")?, row.up_to("admin", MAX_ADMIN)?));
        }
        clearances.push(Clearance { account, password_hash, levels });
    }
    Ok(clearances)
}

pub(super) async fn summary(
    db: &mut Connection,
    whose: Whose<'_>,
) -> Result<Option<AccountSummary>> {
    let select = match whose {
        Whose::Account(name) => sql!("SELECT * FROM accounts WHERE name = $1", name),
        Whose::Character(name) => sql!(
            "SELECT * FROM accounts WHERE id = (SELECT account_id FROM characters WHERE name = $1)",
            name,
        ),
    };
    let Some(row) = db.first_row(select).await? else { return Ok(None) };
    let account = row.int("id")?;
    Ok(Some(AccountSummary {
        account,
        caller: Caller {
            account: row.text("name")?,
            address: row.text("last_address")?,
            machine: row.text("last_machine")?,
        },
        last_login_ms: row.long("last_login_ms")?,
        characters: characters::read(db, account).await?,
    }))
}

/// Says that there is no such account or character, and suggests a name.
pub(super) async fn explain_absence(db: &mut Connection, whose: Whose<'_>) -> Result<String> {
    let (kind, name) = match whose {
        Whose::Account(name) => ("account", name),
        Whose::Character(name) => ("character", name),
    };
    let name = String::from_iter(name.chars().take(MAX_NAME_CHARS));
    // A single typo leaves either the first letter or the last unchanged.
    let alike = format!(
        "SELECT name FROM {kind}s WHERE substr(name, 1, 1) = substr($1, 1, 1)
             OR substr(name, length(name)) = substr($1, length($1)) LIMIT $2"
    );
    let names = db.list(sql!(alike, name, MAX_CANDIDATES), |row| row.text(0)).await?;
    let hint = suggestion(&name, names.iter().map(String::as_str)).unwrap_or_default();
    Ok(format!("there is no {kind} {name:?}{hint}"))
}
