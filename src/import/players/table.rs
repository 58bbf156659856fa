//! Reads the old tables row by row, trusting no cell.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::RangeInclusive;

use super::audit::Audit;
use super::snapshot::{Snapshot, is_read, quoted};
use crate::protocol::text;
use crate::store::sqlite_cause;

pub(super) const MAX_CELL_BYTES: usize = 1 << 20;

/// Messages show this much of a cell.
const EXCERPT_CHARS: usize = 40;

/// The latest time that is accepted: the end of the year 9999.
pub(super) const MAX_TIME_MS: i64 = 253_402_300_799_000;

pub(super) struct Tables<'a> {
    snapshot: &'a Snapshot,
    pub audit: &'a mut Audit,
    /// The name in lower case of each table that has not been read yet, and whether it has row ids.
    unread: BTreeMap<String, bool>,
}

impl<'a> Tables<'a> {
    /// Lists the database's tables. Views and virtual tables are left out, since reading one runs
    /// code.
    pub fn list(snapshot: &'a Snapshot, audit: &'a mut Audit) -> rusqlite::Result<Self> {
        let mut select = snapshot.connection.prepare(
            "SELECT lower(name), NOT wr FROM pragma_table_list
             WHERE schema = 'main' AND type = 'table' AND name NOT GLOB 'sqlite_*'",
        )?;
        let unread = select.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
        Ok(Self { snapshot, audit, unread })
    }

    /// Passes each row to `take`, oldest first. `columns` is a list of names separated by spaces,
    /// and the first column identifies the row in messages. A table or a column whose name ends in
    /// `?` may be absent, and its cells are then empty.
    pub fn each(&mut self, table: &str, columns: &str, take: impl FnMut(&mut Row<'_>)) {
        self.each_in_order(table, columns, "", take);
    }

    /// Does as [`Self::each`] does, but passes on the rows of each character together.
    pub fn each_by_owner(&mut self, table: &str, columns: &str, take: impl FnMut(&mut Row<'_>)) {
        self.each_in_order(table, columns, "CAST(character_id AS INTEGER),", take);
    }

    fn each_in_order(
        &mut self,
        table: &str,
        columns: &str,
        order: &str,
        take: impl FnMut(&mut Row<'_>),
    ) {
        let name = table.trim_end_matches('?');
        debug_assert!(is_read(name), "{name} is not copied from MySQL");
        match self.unread.remove(name) {
            Some(has_ids) => {
                if let Err(error) = self.read(name, has_ids, columns, order, take) {
                    self.audit
                        .error(format!("table {name} cannot be read: {}", sqlite_cause(&error)));
                }
            }
            None if name == table => self.audit.error(format!("it has no table {name}")),
            None => {}
        }
    }

    fn read(
        &mut self,
        table: &str,
        has_ids: bool,
        wanted: &str,
        order: &str,
        mut take: impl FnMut(&mut Row<'_>),
    ) -> rusqlite::Result<()> {
        let mut spare = self.snapshot.columns(table)?;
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
            self.audit.error(format!("table {table} has no column {}", missing.join(", ")));
            return Ok(());
        }
        if !spare.is_empty() {
            self.audit.unused.push(format!("of table {table}, {}", spare.join(", ")));
        }
        let id = if has_ids { "_rowid_" } else { "row_number() OVER ()" };
        let sql = format!(
            "SELECT {}, {id} FROM {} ORDER BY {order} {}",
            cells.join(", "),
            quoted(table),
            columns.len() + 1
        );
        let mut select = self.snapshot.connection.prepare(&sql)?;
        let mut rows = select.query([])?;
        while let Some(cells) = rows.next()? {
            let mut row = Row { table, columns: &columns, cells, audit: self.audit };
            for (index, column) in columns.iter().enumerate() {
                if row.bytes_at(index).len() > MAX_CELL_BYTES {
                    row.error(format!("{column} is over {} MiB", MAX_CELL_BYTES >> 20));
                }
            }
            take(&mut row);
        }
        Ok(())
    }

    /// Lists the tables that nothing has read, unless they are empty.
    pub fn finish(self) -> rusqlite::Result<()> {
        let mut unused = self.snapshot.uncopied.clone();
        for table in self.unread.into_keys() {
            if self.snapshot.has_rows(&table)? {
                unused.insert(table);
            }
        }
        self.audit.unused.extend(unused.iter().map(|table| format!("table {table}")));
        Ok(())
    }
}

pub(super) struct Row<'a> {
    table: &'a str,
    columns: &'a [&'a str],
    cells: &'a rusqlite::Row<'a>,
    pub audit: &'a mut Audit,
}

/// Quotes the start of a cell's text, for a message.
pub(super) fn excerpt(text: &str) -> String {
    let more = if text.chars().nth(EXCERPT_CHARS).is_some() { "…" } else { "" };
    format!("{:?}{more}", String::from_iter(text.chars().take(EXCERPT_CHARS)))
}

/// Parses an integer. A float is accepted too, since SQLite stores a number that does not fit 64
/// bits as a float.
pub(super) fn integer(text: &str) -> Option<i64> {
    let float = || text.trim().parse().ok().filter(|float: &f64| float.is_finite());
    text.trim().parse().ok().or_else(|| Some(float()? as i64))
}

impl Row<'_> {
    fn bytes(&self, column: &str) -> &[u8] {
        let index = self.columns.iter().position(|name| *name == column);
        debug_assert!(index.is_some(), "{column} was not asked for");
        index.map_or(&[], |index| self.bytes_at(index))
    }

    fn bytes_at(&self, index: usize) -> &[u8] {
        self.cells.get_ref(index).ok().and_then(|cell| cell.as_bytes().ok()).unwrap_or_default()
    }

    /// Returns a fault's message, which names the row.
    pub fn about(&self, fault: impl Display) -> String {
        let id: i64 = self.cells.get(self.columns.len()).unwrap_or(0);
        let key = self.columns.first().map_or_else(String::new, |column| {
            format!(" ({column} {})", excerpt(&self.raw(column)))
        });
        format!("{} row {id}{key}: {fault}", self.table)
    }

    pub fn warn(&mut self, fault: impl Display) {
        self.audit.warn(self.about(fault));
    }

    pub fn error(&mut self, fault: impl Display) {
        self.audit.error(self.about(fault));
    }

    /// Returns a cell's text, which is empty for NULL. In SQLite, EOSERV stores the client's
    /// Windows-1252. All else is UTF-8.
    pub fn raw(&self, column: &str) -> String {
        let bytes = self.bytes(column);
        str::from_utf8(bytes).map_or_else(|_| text::from_bytes(bytes), str::to_owned)
    }

    /// Reads a text as it can be sent to clients, and warns if that changes it.
    pub fn text(&mut self, column: &str, most_chars: usize) -> String {
        let raw = self.raw(column);
        self.cleaned(column, &raw, text::clean(&raw, most_chars))
    }

    /// Returns `cleaned`, and warns if it differs from `raw`.
    pub fn cleaned(&mut self, what: &str, raw: &str, cleaned: String) -> String {
        if cleaned != raw {
            let fault = "is too long or has characters that clients cannot be sent";
            self.warn(format!("{what} {} {fault}; it becomes {}", excerpt(raw), excerpt(&cleaned)));
        }
        cleaned
    }

    /// Reads a number. NULL is read as 0.
    pub fn long(&mut self, column: &str) -> i64 {
        let raw = self.raw(column);
        integer(&raw).unwrap_or_else(|| {
            if !raw.is_empty() {
                self.warn(format!("{column} {} is no number; it is read as 0", excerpt(&raw)));
            }
            0
        })
    }

    pub fn number(&mut self, column: &str, most: i32) -> i32 {
        let value = self.long(column);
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
