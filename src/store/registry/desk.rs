//! Opens a database that a server may be using, without taking its lock.

use std::time::Duration;

use sqlx::ConnectOptions;

use super::{Found, Registry, plain};
use crate::content::settings::Database;
use crate::store::link::{Link, cause, script};
use crate::store::open::{self, migrations_due, refusal};
use crate::store::{postgres, sqlite};

/// For the server's writer to finish a commit.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Visit {
    Look,
    Change,
}

/// One transaction. Keep it short, since a server's saves wait for one that changes anything.
pub(crate) struct Desk {
    pub(in crate::store) link: Box<dyn Link>,
    visit: Visit,
    /// An older release had left it, and it is now in this one's format.
    pub was_upgraded: bool,
}

impl Desk {
    /// It never creates a database, and changes none that is not ours.
    pub async fn open(database: &Database, visit: Visit) -> Found<Self> {
        let mut link = connect(database).await?;
        let all = link.dialect().migrations.iter().count();
        let due = migrations_due(&mut *link).await.and_then(|due| match due.len() < all {
            true => Ok(due),
            false => Err("it is empty; serve this world once".into()),
        });
        // A connection that is only dropped may leave its journal files behind.
        let due = match due {
            Ok(due) => due,
            Err(why) => {
                return link.hang_up().await.map_err(plain).and(Err(refusal(database, &why)));
            }
        };
        let was_upgraded = visit == Visit::Change && !due.is_empty();
        if was_upgraded {
            // It would go on describing rows by the old tables.
            link.hang_up().await.map_err(plain)?;
            // Under the lock, so never beneath an older server.
            let upgraded = open::open(database).await.map_err(|why| {
                format!("the database is in an older format, and the upgrade failed: {why}")
            });
            upgraded?.link.hang_up().await.map_err(plain)?;
            link = connect(database).await?;
        }
        let (dialect, only_reads) = (link.dialect(), visit == Visit::Look && due.is_empty());
        let begin = if only_reads { dialect.begin_reading } else { dialect.begin_writing };
        script(&mut *link, begin).await.map_err(plain)?;
        // A look is rolled back, so the older release can still use the database afterwards.
        for migration in due.iter().filter(|_| !was_upgraded) {
            link.script(migration.sql.clone()).await.map_err(plain)?;
        }
        Ok(Self { link, visit, was_upgraded })
    }

    pub fn registry(&mut self) -> Registry<'_> {
        Registry(&mut *self.link)
    }

    /// Commits the changes if `outcome` is good, and else takes them back.
    pub async fn close<T>(mut self, outcome: Found<T>) -> Found<T> {
        let commits = self.visit == Visit::Change && outcome.is_ok();
        let ended = script(&mut *self.link, if commits { "COMMIT" } else { "ROLLBACK" }).await;
        let _ = self.link.hang_up().await;
        outcome.and_then(|value| ended.map_err(plain).and(Ok(value)))
    }
}

async fn connect(database: &Database) -> Found<Box<dyn Link>> {
    let failed = |error| refusal(database, &cause(&error));
    match database {
        Database::Memory => {
            Err("this world's database is in memory, where only its server can reach it".into())
        }
        Database::File(path) if !path.is_file() => Err(refusal(
            database,
            "there is no such file; serve this world once, or name another with --config",
        )),
        Database::File(path) => {
            let options = sqlite::options(Some(path), PATIENCE).map_err(failed)?;
            Ok(Box::new(options.connect().await.map_err(failed)?))
        }
        Database::Postgres(url) => {
            let options = postgres::options(url).map_err(failed)?;
            Ok(Box::new(postgres::connect(&options, PATIENCE).await.map_err(failed)?))
        }
    }
}
