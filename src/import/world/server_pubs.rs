//! The binary tables that only servers read, in their classic and epf dialects.

use std::path::PathBuf;

use eolib::data::decode_number;

use super::source::{Source, child, place};
use crate::content::report::Place;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    /// After a 10-byte pub header.
    Epf,
    /// Straight after the magic.
    Classic,
}

/// Unlike eolib's reader, it notices the end of a file.
pub(super) struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    pub fn bytes(&mut self, length: i32) -> Option<&'a [u8]> {
        self.0.split_off(..usize::try_from(length).ok()?)
    }

    pub fn number(&mut self, bytes: i32) -> Option<i32> {
        self.bytes(bytes).map(|bytes| decode_number(bytes).max(0))
    }

    /// A number for each of the widths.
    pub fn numbers<const N: usize>(&mut self, widths: [i32; N]) -> Option<[i32; N]> {
        widths.iter().map(|bytes| self.number(*bytes)).collect::<Option<Vec<_>>>()?.try_into().ok()
    }
}

/// The records of a table's epf file and of its classic file, for those that exist.
pub(super) fn read<T>(
    source: &mut Source,
    [epf, classic]: [&str; 2],
    [epf_magic, classic_magic]: [&str; 2],
    record: impl Fn(&mut Cursor<'_>, Dialect, &Place) -> Option<T>,
) -> Vec<(PathBuf, Vec<T>)> {
    let read_file = |(name, magic, dialect): (_, &str, _)| {
        let path = child(&source.pubs, name)?;
        let (file, place) = (source.read(&path)?, place(&path));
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
