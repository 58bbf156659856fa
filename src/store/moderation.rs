//! The SQL of bans, and of looking an account up.

use sqlx::AssertSqlSafe;

use super::link::{Link, Row, bound};
use super::queries::{big, characters, next_id, number, string};
use crate::content::commands::MAX_ADMIN;
use crate::protocol::count;
use crate::records::*;

pub(super) async fn ban(link: &mut dyn Link, ban: &Ban) -> sqlx::Result<()> {
    let Ban { id: _, of: Caller { account, address, machine }, author, reason, at_ms, until_ms } =
        ban;
    let insert = bound!(
        "INSERT INTO bans (id, account, address, machine, author, reason, at_ms, until_ms)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
        next_id(link, "ban").await?,
        account,
        address,
        machine,
        author,
        reason,
        at_ms,
        until_ms,
    );
    insert.execute(link).await.map(drop)
}

pub(super) fn read_ban(row: &Row) -> sqlx::Result<Ban> {
    Ok(Ban {
        id: number(row, "id", i32::MAX)?,
        of: Caller {
            account: string(row, "account")?,
            address: string(row, "address")?,
            machine: string(row, "machine")?,
        },
        author: string(row, "author")?,
        reason: string(row, "reason")?,
        at_ms: big(row, "at_ms")?,
        until_ms: row.get("until_ms")?,
    })
}

pub(super) async fn admit(
    link: &mut dyn Link,
    caller: &Caller,
    at_ms: i64,
) -> sqlx::Result<Vec<Ban>> {
    let Caller { account, address, machine } = caller;
    let known = |part: &String| Some(part.clone()).filter(|part| !part.is_empty());
    let longest = bound!(
        "SELECT * FROM bans WHERE (account = $1 OR address = $2 OR machine = $3) AND coalesce(until_ms > $4, TRUE)
         ORDER BY until_ms IS NULL DESC, until_ms DESC, id DESC LIMIT 1",
        known(account), known(address), known(machine), at_ms,
    );
    let ban = longest.fetch_optional(link).await?;
    if ban.is_none() && !account.is_empty() {
        let login = bound!(
            "UPDATE accounts SET last_address = $2, last_machine = $3, last_login_ms = $4 WHERE name = $1",
            account,
            address,
            machine,
            at_ms,
        );
        login.execute(link).await?;
    }
    ban.iter().map(read_ban).collect()
}

pub(super) async fn bans(link: &mut dyn Link, account: &str, at_ms: i64) -> sqlx::Result<Vec<Ban>> {
    let in_force = bound!(
        "SELECT * FROM bans WHERE $1 IN ('', account) AND coalesce(until_ms > $2, TRUE) ORDER BY id DESC LIMIT $3",
        account,
        at_ms,
        count(MAX_BANS_LISTED),
    );
    in_force.fetch_all(link).await?.iter().map(read_ban).collect()
}

pub(super) async fn numbered(link: &mut dyn Link, id: i32) -> sqlx::Result<Vec<Ban>> {
    bound!("SELECT * FROM bans WHERE id = $1", id)
        .fetch_all(link)
        .await?
        .iter()
        .map(read_ban)
        .collect()
}

pub(super) async fn clearances(
    link: &mut dyn Link,
    ids: &[i32],
    at_ms: i64,
) -> sqlx::Result<Answer> {
    // The engines share no way to bind a list. No account has the id 0.
    let ids = String::from_iter(ids.iter().map(|id| format!(", {id}")));
    let sql = format!(
        "SELECT accounts.id AS account, password_hash, characters.id, admin
         FROM accounts LEFT JOIN characters ON account_id = accounts.id
         WHERE accounts.id IN (0{ids}) ORDER BY accounts.id, characters.id"
    );
    let mut accounts = Vec::<Clearance>::new();
    for row in bound!(AssertSqlSafe(sql)).fetch_all(link).await? {
        let account = number(&row, "account", i32::MAX)?;
        let mut clearance = match accounts.pop_if(|last| last.account == account) {
            Some(last) => last,
            None => {
                let password_hash = string(&row, "password_hash")?;
                Clearance { account, password_hash, levels: Vec::new() }
            }
        };
        if row.get::<Option<i64>>("id")?.is_some() {
            let level = (number(&row, "id", i32::MAX)?, number(&row, "admin", MAX_ADMIN)?);
            clearance.levels.push(level);
        }
        accounts.push(clearance);
    }
    let in_force =
        bound!("SELECT * FROM bans WHERE coalesce(until_ms > $1, TRUE) ORDER BY id", at_ms);
    let bans = in_force.fetch_all(link).await?;
    let banned = bans.iter().map(|row| Ok(read_ban(row)?.of)).collect::<sqlx::Result<_>>()?;
    Ok(Answer::Clearances { accounts, banned })
}

pub(super) async fn dossier(link: &mut dyn Link, character: &str) -> sqlx::Result<Option<Dossier>> {
    let account = bound!(
        "SELECT * FROM accounts WHERE id = (SELECT account_id FROM characters WHERE name = $1)",
        character,
    );
    let Some(row) = &account.fetch_optional(link).await? else { return Ok(None) };
    read_dossier(link, row).await.map(Some)
}

/// From a row of `accounts`.
pub(super) async fn read_dossier(link: &mut dyn Link, row: &Row) -> sqlx::Result<Dossier> {
    let account = number(row, "id", i32::MAX)?;
    Ok(Dossier {
        account,
        caller: Caller {
            account: string(row, "name")?,
            address: string(row, "last_address")?,
            machine: string(row, "last_machine")?,
        },
        last_login_ms: big(row, "last_login_ms")?,
        characters: characters(link, account).await?,
    })
}
