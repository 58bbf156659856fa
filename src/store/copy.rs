//! Moves a world from SQLite to PostgreSQL, whole or not at all.

use futures_util::TryStreamExt;
use serde_json::{Map, Value};
use xxhash_rust::xxh3::xxh3_64;

use super::connection::Connection;
use super::error::Result;
use super::postgres::{FOREIGN_KEY_VIOLATION, without_nul};
use super::row::Row;
use super::schema::TABLES;
use super::statement::sql;
use super::transaction::{Access, Transaction};
use super::{files, migrations, open};
use crate::content::settings::Database;

const BYTES_AT_ONCE: usize = 1 << 20;

pub(crate) struct Copied {
    /// Each table, with the number of its rows.
    pub tables: Vec<(&'static str, u64)>,
    /// The tables that the host has added, which are not copied.
    pub left: Vec<String>,
}

/// Copies a database. The source is not changed, and its server must be stopped.
pub(crate) async fn copy(from: &Database, to: &Database) -> Result<Copied, String> {
    let (Database::File(path), Database::Postgres(_)) = (from, to) else {
        return Err(format!(
            "db copy goes from an SQLite file to PostgreSQL, not from {from} to {to}"
        ));
    };
    // Lock the source, since anything that players did during or after the copy would be lost.
    let lock = if path.is_file() { files::lock(path).await.map(Some) } else { Ok(None) };
    let _lock =
        lock.map_err(|why| open::refusal(from, &format!("{why}; stop its server first")))?;
    Transaction::run(from, Access::Read, async |source| {
        let mut target = open::open(to).await?;
        let copied = fill(&mut source.db, &mut target.db).await;
        target.close().await?;
        copied.map_err(|why| format!("nothing was copied to {to}: {why}"))
    })
    .await
}

async fn fill(source: &mut Connection, target: &mut Connection) -> Result<Copied, String> {
    target.script(target.dialect().begin_writing).await?;
    if target.number(sql!("SELECT count(*) FROM accounts")).await? > 0 {
        return Err("it has accounts already; name an empty database".into());
    }
    // Clear the rows that a server leaves if it was ever started on the target.
    target.script(format!("TRUNCATE {}", TABLES.join(", "))).await?;
    let mut tables = Vec::new();
    for &name in TABLES {
        let table = Table::describe(target, name).await?;
        let sent = table.send(source, target).await.map_err(|error| {
            let is_orphan = error.postgres_code().as_deref() == Some(FOREIGN_KEY_VIOLATION);
            let hint = "; SQLite's `PRAGMA foreign_key_check` lists the rows whose owner is gone";
            format!("{error}{}", if is_orphan { hint } else { "" })
        })?;
        if table.checksum(target).await? != sent {
            return Err(format!(
                "its table {name} reads back differently; please report this as a bug"
            ));
        }
        tables.push((name, sent.rows));
    }
    let mut left = migrations::tables(source).await?;
    left.retain(|table| {
        !TABLES.contains(&&**table) && !table.starts_with("sqlite_") && table != migrations::TABLE
    });
    target.script("COMMIT").await?;
    Ok(Copied { tables, left })
}

/// A checksum of a table's rows, which does not depend on their order.
#[derive(Default, PartialEq)]
struct Checksum {
    rows: u64,
    digest: u64,
}

impl Checksum {
    fn add(&mut self, row: &str) {
        self.rows += 1;
        self.digest = self.digest.wrapping_add(xxh3_64(row.as_bytes()));
    }
}

struct Table {
    name: &'static str,
    /// Each column's quoted name, and whether it holds text.
    columns: Vec<(String, bool)>,
}

impl Table {
    async fn describe(target: &mut Connection, name: &'static str) -> Result<Self> {
        let select = "SELECT quote_ident(column_name), data_type::text FROM information_schema.columns
                      WHERE table_schema = current_schema() AND table_name = $1 ORDER BY ordinal_position";
        let column = |row: &Row| Ok((row.text(0)?, row.text(1)? == "text"));
        Ok(Self { name, columns: target.list(sql!(select, name), column).await? })
    }

    fn select(&self) -> String {
        let columns = Vec::from_iter(self.columns.iter().map(|(name, _)| name.as_str()));
        format!("SELECT {} FROM {}", columns.join(", "), self.name)
    }

    fn json(&self, row: &Row) -> Result<String> {
        let cells = self.columns.iter().enumerate().map(|(index, (name, is_text))| {
            let value = match is_text {
                true => Value::from(row.optional_text(index)?.map(without_nul)),
                false => Value::from(row.optional_long(index)?),
            };
            Ok((name.trim_matches('"').into(), value))
        });
        Ok(Value::from(cells.collect::<Result<Map<_, _>>>()?).to_string())
    }

    async fn send(&self, source: &mut Connection, target: &mut Connection) -> Result<Checksum> {
        let (mut rows, mut checksum) = (source.stream(self.select()), Checksum::default());
        let mut unsent = String::new();
        while let Some(row) = rows.try_next().await? {
            let row = self.json(&row)?;
            checksum.add(&row);
            unsent.extend([&row, ","]);
            if unsent.len() >= BYTES_AT_ONCE {
                self.insert(target, &std::mem::take(&mut unsent)).await?;
            }
        }
        self.insert(target, &unsent).await?;
        Ok(checksum)
    }

    /// Inserts `rows`, which are JSON objects that are each followed by a comma.
    async fn insert(&self, target: &mut Connection, rows: &str) -> Result<()> {
        let insert = format!(
            "INSERT INTO {0} SELECT * FROM json_populate_recordset(NULL::{0}, $1::json)",
            self.name
        );
        target.execute(sql!(insert, format!("[{}]", rows.trim_end_matches(',')))).await
    }

    async fn checksum(&self, db: &mut Connection) -> Result<Checksum> {
        let (mut rows, mut checksum) = (db.stream(self.select()), Checksum::default());
        while let Some(row) = rows.try_next().await? {
            checksum.add(&self.json(&row)?);
        }
        Ok(checksum)
    }
}
