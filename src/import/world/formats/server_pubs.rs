//! The binary tables that only servers read, in their classic and epf dialects.

use std::path::PathBuf;

use eolib::data::decode_number;

use crate::content::report::{Located, Place};
use crate::import::world::source::{Source, child};
use crate::protocol::text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// The records follow a 10-byte pub header.
    Epf,
    /// The records follow straight after the magic.
    Classic,
}

/// A reader of a file's bytes. Unlike eolib's, it notices the end of the file.
pub(crate) struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    pub fn bytes(&mut self, length: i32) -> Option<&'a [u8]> {
        self.0.split_off(..usize::try_from(length).ok()?)
    }

    pub fn number(&mut self, bytes: i32) -> Option<i32> {
        self.bytes(bytes).map(|bytes| decode_number(bytes).max(0))
    }

    /// Reads a text that follows its length.
    pub fn text(&mut self) -> Option<String> {
        let length = self.number(1)?;
        self.bytes(length).map(text::from_bytes)
    }

    /// Reads a number for each of the widths.
    pub fn numbers<const N: usize>(&mut self, widths: [i32; N]) -> Option<[i32; N]> {
        widths.iter().map(|bytes| self.number(*bytes)).collect::<Option<Vec<_>>>()?.try_into().ok()
    }
}

/// Reads a table's records from its epf file and from its classic file, where those exist.
pub(crate) fn read<T>(
    source: &mut Source,
    [epf, classic]: [&str; 2],
    [epf_magic, classic_magic]: [&str; 2],
    record: impl Fn(&mut Cursor<'_>, Dialect, &Place) -> Option<T>,
) -> Vec<(PathBuf, Vec<T>)> {
    let read_file = |(name, magic, dialect): (_, &str, _)| {
        let path = child(&source.pubs, name)?;
        let (file, place) = (source.read(&path)?, path.place());
        let body = file
            .get(if dialect == Dialect::Epf { 10 } else { 3 }..)
            .filter(|_| file.starts_with(magic.as_bytes()));
        let body = if file.is_empty() { Some(&[][..]) } else { body };
        let mut cursor =
            Cursor(source.report.ok(&place, body.ok_or(format!("lacks its {magic} header")))?);
        let mut records = Vec::new();
        while !cursor.0.is_empty() {
            let next = record(&mut cursor, dialect, &place)
                .ok_or(format!("is cut short in record {}", records.len() + 1));
            records.push(source.report.ok(&place, next)?);
        }
        Some((path, records))
    };
    [(epf, epf_magic, Dialect::Epf), (classic, classic_magic, Dialect::Classic)]
        .into_iter()
        .filter_map(read_file)
        .collect()
}
