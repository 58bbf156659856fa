//! Accounts, bans and the admin log, for those who are outside the game.

mod desk;

pub(crate) use self::desk::{Desk, Visit};
use super::link::{Link, Row, bound, cause};
use super::moderation::{read_ban, read_dossier};
use super::queries::{big, number, string};
use crate::content::commands::MAX_ADMIN;
use crate::content::report::suggestion;
use crate::records::{AdminLogEntry, Ban, Caller, Change, Dossier};

/// Of the names that are weighed for a suggestion.
const MAX_CANDIDATES: i32 = 10_000;

/// No name is longer.
const MAX_NAME_CHARS: usize = 64;

type Found<T> = Result<T, String>;

fn plain(error: sqlx::Error) -> String {
    format!("cannot use the database: {}", cause(&error))
}

/// An account, by its own name or by one of its characters'. Names are in lower case.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Whose<'a> {
    Account(&'a str),
    Character(&'a str),
}

/// Which of the bans in force.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Bans<'a> {
    All,
    Numbered(i32),
    /// Those that keep out any part of it.
    Against(&'a Caller),
}

pub(crate) struct Officer {
    pub character: String,
    pub account: String,
    pub level: i32,
}

/// Questions and changes within one transaction.
pub(crate) struct Registry<'a>(pub(super) &'a mut dyn Link);

impl Registry<'_> {
    /// The inner error says that there is none, with a suggestion.
    pub async fn dossier(&mut self, whose: Whose<'_>) -> Found<Result<Dossier, String>> {
        let account = match whose {
            Whose::Account(name) => bound!("SELECT * FROM accounts WHERE name = $1", name),
            Whose::Character(name) => bound!(
                "SELECT * FROM accounts WHERE id = (SELECT account_id FROM characters WHERE name = $1)",
                name,
            ),
        };
        let found = async {
            let Some(row) = &account.fetch_optional(self.0).await? else {
                return self.explain_absence(whose).await.map(Err);
            };
            read_dossier(self.0, row).await.map(Ok)
        };
        found.await.map_err(plain)
    }

    async fn explain_absence(&mut self, whose: Whose<'_>) -> sqlx::Result<String> {
        let (kind, name) = match whose {
            Whose::Account(name) => ("account", name),
            Whose::Character(name) => ("character", name),
        };
        let name = String::from_iter(name.chars().take(MAX_NAME_CHARS));
        // A slip leaves either the start or the end as it was.
        let alike = bound!(
            "SELECT name FROM (SELECT name, 'account' AS kind FROM accounts
                               UNION ALL SELECT name, 'character' FROM characters) AS names
             WHERE kind = $1 AND (substr(name, 1, 1) = substr($2, 1, 1) OR substr(name, length(name)) = substr($2, length($2)))
             LIMIT $3",
            kind, &name, MAX_CANDIDATES,
        );
        let rows = alike.fetch_all(self.0).await?;
        let names = rows.iter().map(|row| string(row, "name")).collect::<Result<Vec<_>, _>>()?;
        let hint = suggestion(&name, names.iter().map(String::as_str)).unwrap_or_default();
        Ok(format!("there is no {kind} {name:?}{hint}"))
    }

    /// Newest first.
    pub async fn bans(&mut self, which: Bans<'_>, at_ms: i64, most: u32) -> Found<Vec<Ban>> {
        let nobody = Caller::default();
        let (all, id, Caller { account, address, machine }) = match which {
            Bans::All => (true, None, &nobody),
            Bans::Numbered(id) => (false, Some(id), &nobody),
            Bans::Against(caller) => (false, None, caller),
        };
        let in_force = bound!(
            "SELECT * FROM bans WHERE coalesce(until_ms > $1, TRUE) AND ($2 = 1 OR id = $3
                 OR account = nullif($4, '') OR address = nullif($5, '') OR machine = nullif($6, ''))
             ORDER BY id DESC LIMIT $7",
            at_ms, all, id, account, address, machine, most,
        );
        each(in_force.fetch_all(self.0).await, read_ban)
    }

    /// The last rows of the admin log, newest first.
    pub async fn deeds(&mut self, most: u32) -> Found<Vec<AdminLogEntry>> {
        let last = bound!("SELECT * FROM admin_log ORDER BY id DESC LIMIT $1", most);
        each(last.fetch_all(self.0).await, |row| {
            Ok(AdminLogEntry {
                at_ms: big(row, "at_ms")?,
                author: string(row, "author")?,
                command: string(row, "command")?,
                refusal: string(row, "refusal")?,
            })
        })
    }

    /// The characters who are admins, highest first.
    pub async fn officers(&mut self, most: u32) -> Found<Vec<Officer>> {
        let admins = bound!(
            "SELECT characters.name, admin, accounts.name AS account
             FROM characters JOIN accounts ON accounts.id = account_id
             WHERE admin > 0 ORDER BY admin DESC, characters.name LIMIT $1",
            most,
        );
        each(admins.fetch_all(self.0).await, |row| {
            Ok(Officer {
                character: string(row, "name")?,
                account: string(row, "account")?,
                level: number(row, "admin", MAX_ADMIN)?,
            })
        })
    }

    /// Only for bans, passwords, levels and the log. The change is counted, which is how a
    /// running server learns that it must read those again.
    pub async fn apply(&mut self, change: Change) -> Found<()> {
        let count = bound!(
            "INSERT INTO counters (name, value) VALUES ('outside', 1)
             ON CONFLICT (name) DO UPDATE SET value = counters.value + 1"
        );
        count.execute(self.0).await.map_err(plain)?;
        super::changes::apply_one(self.0, &change, (0, 0)).await.map_err(plain)
    }
}

fn each<T>(rows: sqlx::Result<Vec<Row>>, read: impl Fn(&Row) -> sqlx::Result<T>) -> Found<Vec<T>> {
    rows.and_then(|rows| rows.iter().map(read).collect()).map_err(plain)
}
