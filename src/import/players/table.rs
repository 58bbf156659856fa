//! Reads the old tables row by row, trusting no cell.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::RangeInclusive;

use futures_util::TryStreamExt;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Row as _, SqliteConnection, query, query_as, query_scalar};

use super::books::Books;
use crate::protocol::text;
use crate::store::link::cause;

const MAX_CELL_BYTES: usize = 1 << 20;

/// Messages show this much of a cell.
const SHOWN_CHARS: usize = 40;

/// The year 9999.
pub(super) const MAX_TIME_MS: i64 = 253_402_300_799_000;

pub(super) struct Tables<'a> {
    connection: &'a mut SqliteConnection,
    pub books: &'a mut Books,
    /// Those not read yet, by their names as they are written, with whether they have row ids.
    unread: BTreeMap<String, bool>,
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

impl<'a> Tables<'a> {
    /// Views and virtual tables are passed over, since they are programs.
    pub async fn list(
        connection: &'a mut SqliteConnection,
        books: &'a mut Books,
    ) -> sqlx::Result<Self> {
        let tables = query_as(
            "SELECT name, NOT wr FROM pragma_table_list
             WHERE schema = 'main' AND type = 'table' AND name NOT GLOB 'sqlite_*'",
        );
        let unread = tables.fetch_all(&mut *connection).await?.into_iter().collect();
        Ok(Self { connection, books, unread })
    }

    pub fn has(&self, table: &str) -> bool {
        self.unread.contains_key(table)
    }

    /// In lower case. None for a table that is not there.
    pub async fn columns(&mut self, table: &str) -> sqlx::Result<Vec<String>> {
        let columns = query_scalar("SELECT lower(name) FROM pragma_table_info($1)").bind(table);
        columns.fetch_all(&mut *self.connection).await
    }

    /// Gives each row to `take`, oldest first. `columns` has spaces between its names, and the
    /// first names the row in messages. A table or a column whose name ends in `?` may be absent,
    /// and its cells are then empty.
    pub async fn each(&mut self, table: &str, columns: &str, take: impl FnMut(&mut Row<'_>)) {
        let name = table.trim_end_matches('?');
        match self.unread.remove(name) {
            Some(has_ids) => {
                if let Err(error) = self.read(name, has_ids, columns, take).await {
                    self.books.error(format!("table {name} cannot be read: {}", cause(&error)));
                }
            }
            None if name == table => self.books.error(format!("it has no table {name}")),
            None => {}
        }
    }

    async fn read(
        &mut self,
        table: &str,
        has_ids: bool,
        wanted: &str,
        mut take: impl FnMut(&mut Row<'_>),
    ) -> sqlx::Result<()> {
        let mut spare = self.columns(table).await?;
        let (mut columns, mut cells, mut missing) = (Vec::new(), Vec::new(), Vec::new());
        for written in wanted.split_whitespace() {
            let name = written.trim_end_matches('?');
            columns.push(name);
            if spare.extract_if(.., |column| column == name).count() > 0 {
                let most = MAX_CELL_BYTES + 1;
                cells.push(format!("substr(CAST({} AS BLOB), 1, {most})", quoted(name)));
            } else {
                cells.push("NULL".into());
                missing.extend((name == written).then_some(name));
            }
        }
        if !missing.is_empty() {
            self.books.error(format!("table {table} has no column {}", missing.join(", ")));
            return Ok(());
        }
        if !spare.is_empty() {
            self.books.pass_over(format!("of table {table}, {}", spare.join(", ")));
        }
        let id = if has_ids { "_rowid_" } else { "row_number() OVER ()" };
        let sql = format!(
            "SELECT {}, {id} FROM {} ORDER BY {}",
            cells.join(", "),
            quoted(table),
            columns.len() + 1
        );
        let mut rows = query(AssertSqlSafe(sql)).fetch(&mut *self.connection);
        while let Some(cells) = rows.try_next().await? {
            let mut row = Row { table, columns: &columns, cells, books: self.books };
            for column in &columns {
                if row.bytes(column).len() > MAX_CELL_BYTES {
                    row.error(format!("{column} is over {} MiB", MAX_CELL_BYTES >> 20));
                }
            }
            take(&mut row);
        }
        Ok(())
    }

    /// Lists the tables that nothing has read, unless they are empty.
    pub async fn finish(self) -> sqlx::Result<()> {
        for table in self.unread.keys() {
            let count = AssertSqlSafe(format!("SELECT count(*) FROM {}", quoted(table)));
            let rows: i64 = query_scalar(count).fetch_one(&mut *self.connection).await?;
            if rows > 0 {
                self.books.pass_over(format!("table {table}"));
            }
        }
        Ok(())
    }
}

pub(super) struct Row<'a> {
    table: &'a str,
    columns: &'a [&'a str],
    cells: SqliteRow,
    pub books: &'a mut Books,
}

/// A cell's text, or a part of it, as messages quote it.
pub(super) fn shown(text: &str) -> String {
    let more = if text.chars().nth(SHOWN_CHARS).is_some() { "…" } else { "" };
    format!("{:?}{more}", String::from_iter(text.chars().take(SHOWN_CHARS)))
}

/// SQLite keeps what does not fit 64 bits as a float.
pub(super) fn integer(text: &str) -> Option<i64> {
    let float = || text.trim().parse().ok().filter(|float: &f64| float.is_finite());
    text.trim().parse().ok().or_else(|| Some(float()? as i64))
}

impl Row<'_> {
    fn bytes(&self, column: &str) -> &[u8] {
        let index = self.columns.iter().position(|name| *name == column);
        debug_assert!(index.is_some(), "{column} was not asked for");
        index.and_then(|index| self.cells.try_get_unchecked(index).ok()?).unwrap_or_default()
    }

    fn about(&self, fault: impl Display) -> String {
        let id: i64 = self.cells.try_get_unchecked(self.columns.len()).unwrap_or(0);
        let key = self
            .columns
            .first()
            .map_or_else(String::new, |column| format!(" ({column} {})", shown(&self.raw(column))));
        format!("{} row {id}{key}: {fault}", self.table)
    }

    pub fn warn(&mut self, fault: impl Display) {
        self.books.warn(self.about(fault));
    }

    pub fn error(&mut self, fault: impl Display) {
        self.books.error(self.about(fault));
    }

    /// EOSERV stores the client's own Windows-1252, and reoserv UTF-8. NULL is empty.
    pub fn raw(&self, column: &str) -> String {
        let bytes = self.bytes(column);
        str::from_utf8(bytes).map_or_else(|_| text::from_bytes(bytes), str::to_owned)
    }

    /// As clients can be sent it.
    pub fn text(&mut self, column: &str, most_chars: usize) -> String {
        let raw = self.raw(column);
        self.mended(column, &raw, text::clean(&raw, most_chars))
    }

    pub fn mended(&mut self, what: &str, raw: &str, mended: String) -> String {
        if mended != raw {
            let fault = "is too long or has characters that clients cannot be sent";
            self.warn(format!("{what} {} {fault}; it becomes {}", shown(raw), shown(&mended)));
        }
        mended
    }

    /// NULL is 0.
    pub fn big(&mut self, column: &str) -> i64 {
        let raw = self.raw(column);
        integer(&raw).unwrap_or_else(|| {
            if !raw.is_empty() {
                self.warn(format!("{column} {} is no number; it is read as 0", shown(&raw)));
            }
            0
        })
    }

    pub fn number(&mut self, column: &str, most: i32) -> i32 {
        let value = self.big(column);
        self.within(column, value, 0..=most)
    }

    pub fn within(&mut self, what: impl Display, value: i64, range: RangeInclusive<i32>) -> i32 {
        let (least, most) = range.into_inner();
        let kept = value.clamp(least.into(), most.into());
        if kept != value {
            self.warn(format!("{what} is {value}, not {least} to {most}; it becomes {kept}"));
        }
        kept as i32
    }
}
