//! A transaction beside the writer's, for the command line and the admin page.

use std::time::Duration;

use super::connection::{Address, Connection};
use super::error::{Error, Result};
use super::moderation::{self, Bans, Whose};
use super::open::{self, refusal};
use super::row::Row;
use super::statement::sql;
use super::{changes, migrations, society};
use crate::content::commands::MAX_ADMIN;
use crate::content::settings::Database;
use crate::records::{AccountSummary, AdminLogEntry, Ban, Change, Society};

/// A transaction waits this long for the server's writer to finish a commit.
pub(super) const PATIENCE: Duration = Duration::from_secs(10);

pub(super) fn failed(error: Error) -> String {
    format!("cannot use the database: {error}")
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
}

/// A character who is an admin.
pub(crate) struct AdminCharacter {
    pub character: String,
    pub account: String,
    pub level: i32,
}

/// An open transaction. Keep it short, since a server's saves wait for a transaction that writes.
pub(crate) struct Transaction {
    pub(super) db: Connection,
    /// Whether the database was in an older release's format, and has just been upgraded.
    pub was_upgraded: bool,
}

impl Transaction {
    /// Does `work` in a database that a server may be using, and commits if it may write and has
    /// succeeded. It never creates a database, and changes none that is not ours.
    pub async fn run<T>(
        database: &Database,
        access: Access,
        work: impl AsyncFnOnce(&mut Self) -> Result<T, String>,
    ) -> Result<T, String> {
        let mut transaction = Self { db: connect(database).await?, was_upgraded: false };
        let outcome = async {
            transaction.begin(database, access).await?;
            let value = work(&mut transaction).await?;
            let end = if access == Access::Write { "COMMIT" } else { "ROLLBACK" };
            transaction.db.script(end).await.map_err(failed)?;
            Ok(value)
        }
        .await;
        // Closing rolls back a failed transaction. An error in closing cannot change the outcome.
        let _ = transaction.db.close().await;
        outcome
    }

    async fn begin(&mut self, database: &Database, access: Access) -> Result<(), String> {
        let mut due = migrations::due(&mut self.db).await.map_err(|why| refusal(database, &why))?;
        if due.len() == migrations::all(&self.db).len() {
            return Err(refusal(database, "it is empty; serve this world once"));
        }
        if access == Access::Write && !due.is_empty() {
            // This takes the server's lock, so an older server never has its tables changed.
            let upgraded = open::open(database).await.map_err(|why| {
                format!("the database is in an older format, and the upgrade failed: {why}")
            })?;
            upgraded.close().await?;
            (self.was_upgraded, due) = (true, Vec::new());
        }
        let (dialect, only_reads) = (self.db.dialect(), access == Access::Read && due.is_empty());
        let begin = if only_reads { dialect.begin_reading } else { dialect.begin_writing };
        self.db.script(begin).await.map_err(failed)?;
        // These migrations are rolled back, so the older release can still use the database
        // afterwards.
        for migration in due {
            self.db.script(migration.sql.as_str()).await.map_err(failed)?;
        }
        Ok(())
    }

    /// Looks up an account. The inner error says that there is no such account, and suggests a
    /// name.
    pub async fn summary(
        &mut self,
        whose: Whose<'_>,
    ) -> Result<Result<AccountSummary, String>, String> {
        match moderation::summary(&mut self.db, whose).await.map_err(failed)? {
            Some(summary) => Ok(Ok(summary)),
            None => moderation::explain_absence(&mut self.db, whose).await.map(Err).map_err(failed),
        }
    }

    /// Reads the guilds, marriages and boards.
    pub async fn society(&mut self) -> Result<Society, String> {
        society::read(&mut self.db).await.map_err(failed)
    }

    /// Returns some of the bans that are in force at `at_ms`, newest first.
    pub async fn bans(
        &mut self,
        which: Bans<'_>,
        at_ms: i64,
        most: u32,
    ) -> Result<Vec<Ban>, String> {
        moderation::bans(&mut self.db, which, at_ms, most).await.map_err(failed)
    }

    /// Returns the last rows of the admin log, newest first.
    pub async fn admin_log(&mut self, most: u32) -> Result<Vec<AdminLogEntry>, String> {
        let select = sql!("SELECT * FROM admin_log ORDER BY id DESC LIMIT $1", most);
        let entry = |row: &Row| {
            Ok(AdminLogEntry {
                at_ms: row.long("at_ms")?,
                author: row.text("author")?,
                command: row.text("command")?,
                refusal: row.text("refusal")?,
            })
        };
        self.db.list(select, entry).await.map_err(failed)
    }

    /// Returns the characters who are admins, highest first.
    pub async fn admins(&mut self, most: u32) -> Result<Vec<AdminCharacter>, String> {
        let select = "SELECT characters.name, admin, accounts.name AS account
                      FROM characters JOIN accounts ON accounts.id = account_id
                      WHERE admin > 0 ORDER BY admin DESC, characters.name LIMIT $1";
        let admin = |row: &Row| {
            let (character, account) = (row.text("name")?, row.text("account")?);
            Ok(AdminCharacter { character, account, level: row.up_to("admin", MAX_ADMIN)? })
        };
        self.db.list(sql!(select, most), admin).await.map_err(failed)
    }

    /// Changes a ban, a password, an admin level or the admin log. The change is counted, which is
    /// how a running server learns that it must read those again.
    pub async fn apply(&mut self, change: Change) -> Result<(), String> {
        let mut statements = vec![sql!(
            "INSERT INTO counters (name, value) VALUES ('outside', 1)
             ON CONFLICT (name) DO UPDATE SET value = counters.value + 1"
        )];
        changes::write(&change, changes::NO_KEY, &mut statements);
        self.db.run(statements).await.map(drop).map_err(failed)
    }
}

async fn connect(database: &Database) -> Result<Connection, String> {
    match database {
        Database::Memory => {
            Err("this world's database is in memory, where only its server can reach it".into())
        }
        Database::File(path) if !path.is_file() => Err(refusal(
            database,
            "there is no such file; serve this world once, or name another with --config",
        )),
        _ => {
            let connected = async { Address::of(database)?.connect(PATIENCE).await };
            connected.await.map_err(|error| refusal(database, &error.to_string()))
        }
    }
}
