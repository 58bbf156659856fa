//! What the admin page reads of accounts, to sign an admin in and to say whom a ban covers.

use super::Reader;
use super::connection::Connection;
use super::error::Result;
use super::moderation::{self, Bans};
use super::reader::failed;
use super::row::Row;
use super::statement::sql;
use crate::content::commands::MAX_ADMIN;
use crate::records::Caller;

/// All that decides whether an account may use the admin page.
#[derive(Debug, Clone)]
pub(crate) struct Credentials {
    pub account: i32,
    pub password_hash: String,
    pub is_banned: bool,
    /// The account's characters who are admins, highest first.
    pub admins: Vec<AdminStanding>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct AdminStanding {
    pub id: i32,
    pub name: String,
    pub level: i32,
    pub is_frozen: bool,
    pub muted_until_ms: i64,
}

fn read_admin(row: &Row) -> Result<AdminStanding> {
    Ok(AdminStanding {
        id: row.int("id")?,
        name: row.text("name")?,
        level: row.up_to("admin", MAX_ADMIN)?,
        is_frozen: row.is_not_zero("frozen")?,
        muted_until_ms: row.long("muted_until_ms")?,
    })
}

impl Reader {
    /// Looks up an account by its name, which is in lower case.
    pub async fn credentials(&self, name: &str, at_ms: i64) -> Result<Option<Credentials>, String> {
        self.read(async |it| credentials(&mut it.db, name, at_ms).await.map_err(failed)).await
    }

    /// Returns the accounts whose last login was from the caller's address or machine.
    pub async fn accounts_last_at(&self, caller: &Caller) -> Result<Vec<i32>, String> {
        let select = "SELECT id FROM accounts
                      WHERE last_address = nullif($1, '') OR last_machine = nullif($2, '')";
        self.list(sql!(select, &caller.address, &caller.machine), |row| row.int(0)).await
    }
}

async fn credentials(db: &mut Connection, name: &str, at_ms: i64) -> Result<Option<Credentials>> {
    let select = sql!("SELECT id, password_hash FROM accounts WHERE name = $1", name);
    let Some(row) = db.first_row(select).await? else { return Ok(None) };
    let (account, password_hash) = (row.int("id")?, row.text("password_hash")?);
    let admins = "SELECT id, name, admin, frozen, muted_until_ms FROM characters
                  WHERE account_id = $1 AND admin > 0 ORDER BY admin DESC, id";
    let admins = db.list(sql!(admins, account), read_admin).await?;
    let caller = Caller { account: name.into(), ..Caller::default() };
    let is_banned = !moderation::bans(db, Bans::Against(&caller), at_ms, 1).await?.is_empty();
    Ok(Some(Credentials { account, password_hash, is_banned, admins }))
}
