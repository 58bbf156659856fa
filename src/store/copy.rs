//! Moves a world from SQLite to PostgreSQL, whole or not at all.

use futures_util::TryStreamExt;
use serde_json::{Map, Value};
use sqlx::{AssertSqlSafe, SqlSafeStr, SqlStr};
use xxhash_rust::xxh3::xxh3_64;

use super::link::{Link, Row, bound, cause, script};
use super::postgres::without_nul;
use super::registry::{Desk, Visit};
use super::{open, sqlite};
use crate::content::settings::Database;

/// Each comes after those that it refers to.
pub(super) const TABLES: [&str; 24] = [
    "counters",
    "accounts",
    "characters",
    "inventory",
    "equipment",
    "lockers",
    "spells",
    "quests",
    "guilds",
    "guild_members",
    "marriages",
    "posts",
    "bans",
    "admin_log",
    "ground_serials",
    "ground_items",
    "chest_items",
    "chest_timers",
    "respawns",
    "kills",
    "drops",
    "edits",
    "edit_files",
    "odds",
];

const BYTES_AT_ONCE: usize = 1 << 20;

pub(crate) struct Copied {
    /// Each table, and its rows.
    pub tables: Vec<(&'static str, u64)>,
    /// Tables that the host has added.
    pub left: Vec<String>,
}

/// The source is not changed, and its server must be stopped.
pub(crate) async fn copy(from: &Database, to: &Database) -> Result<Copied, String> {
    let (Database::File(path), Database::Postgres(_)) = (from, to) else {
        return Err(format!(
            "db copy goes from an SQLite file to PostgreSQL, not from {from} to {to}"
        ));
    };
    // What players did after the copy was taken would be left behind.
    let lock = path.is_file().then(|| sqlite::lock(path)).transpose();
    let _lock =
        lock.map_err(|why| open::refusal(from, &format!("{why}; stop its server first")))?;
    let mut source = Desk::open(from, Visit::Look).await?;
    let copied = async {
        let mut target = open::open(to).await?;
        let copied = fill(&mut *source.link, &mut *target.link).await;
        let _ = target.link.hang_up().await;
        copied.map_err(|why| format!("nothing was copied to {to}: {why}"))
    }
    .await;
    source.close(copied).await
}

async fn fill(source: &mut dyn Link, target: &mut dyn Link) -> Result<Copied, String> {
    let plain = |error| cause(&error);
    let begin = target.dialect().begin_writing;
    script(target, begin).await.map_err(plain)?;
    if bound!("SELECT count(*) FROM accounts").fetch_number(target).await.map_err(plain)? > 0 {
        return Err("it has accounts already; name an empty database".into());
    }
    // A server that was tried on it has left its bookkeeping.
    target.script(ours(format!("TRUNCATE {}", TABLES.join(", ")))).await.map_err(plain)?;
    let mut tables = Vec::new();
    for name in TABLES {
        let table = Table::describe(target, name).await.map_err(plain)?;
        let sent = table.send(source, target).await.map_err(|error| {
            let is_orphan =
                error.as_database_error().is_some_and(|it| it.is_foreign_key_violation());
            let hint = "; SQLite's `PRAGMA foreign_key_check` lists the rows whose owner is gone";
            format!("{}{}", cause(&error), if is_orphan { hint } else { "" })
        })?;
        if table.tally(target).await.map_err(plain)? != sent {
            return Err(format!(
                "its table {name} reads back differently; please report this as a bug"
            ));
        }
        tables.push((name, sent.rows));
    }
    let mut left = open::tables(source).await.map_err(plain)?;
    left.retain(|table| {
        !TABLES.contains(&&**table) && !table.starts_with("sqlite_") && table != "_sqlx_migrations"
    });
    script(target, "COMMIT").await.map_err(plain)?;
    Ok(Copied { tables, left })
}

/// For SQL made only of the names in our own schema.
fn ours(sql: String) -> SqlStr {
    AssertSqlSafe(sql).into_sql_str()
}

/// Of a table's rows, in any order.
#[derive(Default, PartialEq)]
struct Tally {
    rows: u64,
    digest: u64,
}

impl Tally {
    fn add(&mut self, row: &str) {
        self.rows += 1;
        self.digest = self.digest.wrapping_add(xxh3_64(row.as_bytes()));
    }
}

struct Table {
    name: &'static str,
    /// Each with whether it is text.
    columns: Vec<(String, bool)>,
}

impl Table {
    async fn describe(target: &mut dyn Link, name: &'static str) -> sqlx::Result<Self> {
        let columns = bound!(
            "SELECT quote_ident(column_name), data_type = 'text' FROM information_schema.columns
             WHERE table_schema = current_schema() AND table_name = $1 ORDER BY ordinal_position",
            name,
        );
        let columns = columns.fetch_all(target).await?;
        let columns = columns.iter().map(|row| Ok((row.get(0)?, row.get(1)?)));
        Ok(Self { name, columns: columns.collect::<sqlx::Result<_>>()? })
    }

    fn select(&self) -> SqlStr {
        let columns = Vec::from_iter(self.columns.iter().map(|(name, _)| name.as_str()));
        ours(format!("SELECT {} FROM {}", columns.join(", "), self.name))
    }

    fn json(&self, row: &Row) -> sqlx::Result<String> {
        let cells = self.columns.iter().enumerate().map(|(index, (name, is_text))| {
            let value = match is_text {
                true => Value::from(row.text(index)?.map(without_nul)),
                false => Value::from(row.get::<Option<i64>>(index)?),
            };
            Ok((name.trim_matches('"').into(), value))
        });
        Ok(Value::from(cells.collect::<sqlx::Result<Map<_, _>>>()?).to_string())
    }

    async fn send(&self, source: &mut dyn Link, target: &mut dyn Link) -> sqlx::Result<Tally> {
        let insert = ours(format!(
            "INSERT INTO {0} SELECT * FROM json_populate_recordset(NULL::{0}, $1::json)",
            self.name
        ));
        let (mut rows, mut tally, mut waiting) =
            (source.stream(self.select()), Tally::default(), String::new());
        loop {
            let row = rows.try_next().await?;
            if let Some(row) = &row {
                let row = self.json(row)?;
                tally.add(&row);
                waiting.extend([&row, ","]);
            }
            if row.is_none() || waiting.len() >= BYTES_AT_ONCE {
                let some = format!("[{}]", waiting.trim_end_matches(','));
                bound!(insert.clone(), some).execute(target).await?;
                waiting.clear();
            }
            if row.is_none() {
                return Ok(tally);
            }
        }
    }

    async fn tally(&self, link: &mut dyn Link) -> sqlx::Result<Tally> {
        let (mut rows, mut tally) = (link.stream(self.select()), Tally::default());
        while let Some(row) = rows.try_next().await? {
            tally.add(&self.json(&row)?);
        }
        Ok(tally)
    }
}
