//! Copies the tables of a MySQL dump, a row at a time. Nothing in the dump is run.

mod encoding;
mod pieces;
mod statement;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io::Read;

use self::pieces::{MAX_PIECE_BYTES, Piece, Pieces};
use self::statement::{Literal, Statement, TableName, Unreadable};
use super::audit::Audit;
use super::snapshot::{Cell, Insertion, Snapshot, is_read, quoted};
use crate::protocol::text;

/// Each database of a dump has a copy of its own, which is an open file.
const MAX_DATABASES: usize = 100;

/// The words that open a part of a dump, and those that close it. A dump that ends inside such a
/// part has been cut off.
const BRACKETS: [(&[&str], &[&str]); 3] = [
    (
        &["@OLD_CHARACTER_SET_CLIENT=", "@OLD_SQL_MODE="],
        &["=@OLD_CHARACTER_SET_CLIENT", "=@OLD_SQL_MODE", "(@OLD_SQL_MODE"],
    ),
    (&["LOCKTABLES"], &["UNLOCKTABLES"]),
    (&["STARTTRANSACTION"], &["COMMIT"]),
];

/// The first halves of accented letters, once PowerShell has taken UTF-8 for a DOS code page. No
/// client can send these.
const GARBLED: [char; 2] = ['├', '┬'];

const OLD_PHP_MY_ADMIN: &str = ". An old phpMyAdmin writes none, so if the dump is whole, end it \
    with the line: SET CHARACTER_SET_CLIENT=@OLD_CHARACTER_SET_CLIENT;";

fn cut_off(place: &str) -> String {
    format!("the dump is cut off: it ends {place}; make it or copy it again")
}

/// Copies a dump. Of several databases, it takes the one that has players, or else the one `named`.
/// After an error, the audit's place has its line.
pub(super) fn copy(
    input: impl Read,
    named: Option<&str>,
    audit: &mut Audit,
) -> Result<Snapshot, String> {
    let decoded = encoding::without_mark(input);
    let (input, had_mark) = decoded.map_err(|error| format!("cannot be read: {error}"))?;
    let (mut pieces, mut dump) = (Pieces::new(input), Dump { had_mark, ..Dump::default() });
    dump.read(&mut pieces).inspect_err(|_| audit.place.line = Some(pieces.line))?;
    if let [None, ..] = dump.is_open {
        audit.warn(
            "it has no closing lines, as after --compact, so nothing shows that it is whole; \
             compare the totals with the old server's"
                .into(),
        );
    }
    if dump.may_be_garbled {
        audit.warn(
            "PowerShell's > or an editor has saved it, which can garble accented letters; check \
             some, or make the dump with --result-file=FILE"
                .into(),
        );
    }
    dump.choose(named)
}

#[derive(Default)]
struct Dump {
    /// The copies by their databases' names. A dump of one database has no name for it.
    databases: BTreeMap<String, Snapshot>,
    in_use: String,
    /// Where the rows that are being read go, or `None` if they are not needed.
    target: Option<Target>,
    /// A file with a byte order mark has been decoded, whatever its `SET NAMES` says.
    had_mark: bool,
    may_be_garbled: bool,
    is_latin_1: bool,
    /// Whether each of the [`BRACKETS`] is open, or `None` if it has not been seen.
    is_open: [Option<bool>; 3],
}

struct Target {
    database: String,
    table: String,
    columns: usize,
    insertion: Insertion,
}

impl Dump {
    fn read(&mut self, pieces: &mut Pieces<impl Read>) -> Result<(), String> {
        loop {
            let piece = pieces.next_piece().map_err(|fault| self.unless_no_dump(fault))?;
            match piece {
                Some(Piece { is_a_row: true, .. }) if self.target.is_none() => {}
                Some(Piece { is_too_long: true, .. }) => {
                    let fault =
                        format!("a row or a statement is over {} MiB", MAX_PIECE_BYTES >> 20);
                    return Err(self.unless_no_dump(fault));
                }
                Some(piece) if piece.is_a_row => self.row(&piece.code)?,
                Some(piece) => self.statement(&piece)?,
                None if self.is_open.contains(&Some(true)) => {
                    let mut fault = cut_off("here, with no closing lines");
                    if let [Some(true), None, None] = self.is_open {
                        fault += OLD_PHP_MY_ADMIN;
                    }
                    return Err(fault);
                }
                None if self.databases.is_empty() => {
                    return Err(self.unless_no_dump("the dump has no table".into()));
                }
                None => return Ok(()),
            }
        }
    }

    /// Returns the fault, unless nothing so far has shown the file to be a dump.
    fn unless_no_dump(&self, fault: String) -> String {
        match self.databases.is_empty() && self.is_open == [None; 3] {
            true => {
                "is no SQLite database and no MySQL dump, or is cut off at its start, or starts \
                with a message such as \"Enter password:\" that must be deleted"
                    .into()
            }
            false => fault,
        }
    }

    fn database(&mut self, name: &TableName) -> Result<&mut Snapshot, String> {
        let is_full = self.databases.len() == MAX_DATABASES;
        match self.databases.entry(name.database.as_ref().unwrap_or(&self.in_use).clone()) {
            Entry::Occupied(entry) => Ok(entry.into_mut()),
            Entry::Vacant(_) if is_full => {
                Err(format!("it has over {MAX_DATABASES} databases; dump only the game's"))
            }
            Entry::Vacant(entry) => Ok(entry.insert(Snapshot::empty()?)),
        }
    }

    fn columns(&mut self, name: &TableName) -> Result<Vec<String>, String> {
        self.database(name)?.columns(&name.table).map_err(|error| error.to_string())
    }

    fn statement(&mut self, piece: &Piece) -> Result<(), String> {
        self.target = None;
        let statement = statement::parse(&piece.code).map_err(|Unreadable| {
            self.unless_no_dump(
                "this statement is damaged, or is none that mysqldump writes; make the dump again"
                    .into(),
            )
        })?;
        match statement {
            Statement::Use(name) => self.in_use = name,
            Statement::Create(name, columns) => {
                if self.columns(&name)?.is_empty() && is_read(&name.table) {
                    self.database(&name)?.create_table(&name.table, &columns)?;
                }
            }
            Statement::Drop(names) => {
                for name in names.iter().filter(|name| is_read(&name.table)) {
                    self.database(name)?
                        .run(&format!("DROP TABLE IF EXISTS {}", quoted(&name.table)))?;
                }
            }
            Statement::Empty(name) => {
                if !self.columns(&name)?.is_empty() {
                    self.database(&name)?.run(&format!("DELETE FROM {}", quoted(&name.table)))?;
                }
            }
            Statement::Insert(name, columns) => self.begin_rows(name, columns)?,
            Statement::Harmless => self.note_settings(piece)?,
        }
        Ok(())
    }

    /// Notes the character set, and the statements that open and close parts of the dump.
    fn note_settings(&mut self, piece: &Piece) -> Result<(), String> {
        let text = if piece.code.is_empty() { &piece.conditional } else { &piece.code };
        let text = String::from_utf8_lossy(text).to_ascii_uppercase();
        let text = String::from_iter(text.split_whitespace());
        // A conditional comment starts with the version that runs it.
        let text = text.trim_start_matches(|c: char| c.is_ascii_digit());
        let has = |words: &[&str]| {
            let is_a_setting = text.starts_with("SET");
            words.iter().any(|it| {
                text.starts_with(it) || is_a_setting && it.contains('@') && text.contains(it)
            })
        };
        for (is_open, (opening, closing)) in self.is_open.iter_mut().zip(BRACKETS) {
            if has(opening) || has(closing) {
                *is_open = Some(!has(closing));
            }
        }
        if let Some(name) = text.strip_prefix("SETNAMES").map(|it| it.trim_start_matches('\'')) {
            self.is_latin_1 = name.starts_with("LATIN1") && !self.had_mark;
            if !["LATIN1", "UTF8", "BINARY", "ASCII"].iter().any(|known| name.starts_with(known)) {
                return Err("its character set is neither Latin-1 nor UTF-8; make the dump again \
                            with --default-character-set=utf8mb4"
                    .into());
            }
        }
        Ok(())
    }

    fn begin_rows(&mut self, name: TableName, mut columns: Vec<String>) -> Result<(), String> {
        if !is_read(&name.table) {
            self.database(&name)?.uncopied.insert(name.table.clone());
            return Ok(());
        }
        let known = self.columns(&name)?;
        if known.is_empty() && columns.is_empty() {
            return Err(format!(
                "nothing names the columns of table {}; make the dump again without \
                 --no-create-info",
                name.table
            ));
        } else if known.is_empty() {
            let columns = Vec::from_iter(columns.iter().map(|name| (name.clone(), None)));
            self.database(&name)?.create_table(&name.table, &columns)?;
        } else if columns.is_empty() {
            columns = known;
        } else if let Some(it) = columns.iter().find(|it| !known.contains(&it.to_ascii_lowercase()))
        {
            return Err(format!("table {} has no column {it:?}", name.table));
        }
        self.target = Some(Target {
            insertion: Insertion::new(&name.table, &columns),
            columns: columns.len(),
            database: name.database.unwrap_or_else(|| self.in_use.clone()),
            table: name.table,
        });
        Ok(())
    }

    fn row(&mut self, code: &[u8]) -> Result<(), String> {
        let Some(Target { database, table, columns, insertion }) = &self.target else {
            return Ok(());
        };
        let row = statement::parse_row(code).map_err(|Unreadable| {
            format!("a row of table {table} is damaged, or holds more than plain values")
        })?;
        if row.len() != *columns {
            return Err(format!("a row of table {table} has {} values, not {columns}", row.len()));
        }
        if self.had_mark && String::from_utf8_lossy(code).contains(GARBLED) {
            return Err("PowerShell's > has garbled its accented letters; make the dump again \
                        with --result-file=FILE"
                .into());
        }
        self.may_be_garbled |= self.had_mark && !code.is_ascii();
        let cells = Vec::from_iter(row.into_iter().map(|literal| self.cell(literal)));
        self.databases.get(database).map_or(Ok(()), |copy| copy.insert(insertion, &cells))
    }

    fn cell(&self, literal: Literal) -> Cell {
        match literal {
            Literal::Text(bytes) if self.is_latin_1 => Some(text::from_bytes(&bytes).into()),
            other => other.bytes(),
        }
    }

    fn choose(mut self, named: Option<&str>) -> Result<Snapshot, String> {
        let accounts =
            [("accounts", "fullname"), ("accounts", "real_name"), ("account", "real_name")];
        self.databases
            .retain(|_, copy| accounts.iter().any(|(table, it)| copy.has_column(table, it)));
        if self.databases.len() < 2 {
            return self.databases.pop_first().map_or_else(Snapshot::empty, |(_, copy)| Ok(copy));
        }
        let names = Vec::from_iter(self.databases.keys().cloned()).join(", ");
        named.and_then(|name| self.databases.remove(name)).ok_or_else(|| {
            format!("it has players in several databases ({names}); dump only the one to import")
        })
    }
}
