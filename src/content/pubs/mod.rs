//! The four pub files that clients download: items, NPCs, spells and classes.

mod row;
pub(crate) mod schema;
mod server;
#[cfg(test)]
pub(crate) mod tests;

use std::collections::BTreeMap;

use bytes::Bytes;
use eolib::data::decode_number;

pub(crate) use self::row::Row;
use self::schema::Schema;
use super::report::{Place, Report};
use super::rid;
use crate::protocol::{self, MAX_FRAME_BYTES};

const HEADER_BYTES: usize = 10;
const RECORDS_PER_PART: usize = 900;

/// The largest part that can be downloaded: one frame, minus the packet's id, reply code and part
/// number.
const MAX_PART_BYTES: usize = MAX_FRAME_BYTES - 4;

/// A pub as it was found on disk.
#[derive(Debug, Clone)]
pub(crate) struct Original {
    pub files: Vec<Bytes>,
    /// The records, without the closing `eof`.
    pub rows: Vec<Row>,
    /// The bytes of every record, `eof` included.
    records: Vec<Bytes>,
    header: [u8; HEADER_BYTES],
}

impl Original {
    /// Reads a pub's numbered files in order. Returns `None` if there are no files or one is
    /// broken.
    pub fn read(schema: &Schema, files: Vec<(Place, Bytes)>, report: &mut Report) -> Option<Self> {
        let (mut rows, mut records) = (Vec::new(), Vec::new());
        for (place, file) in &files {
            let Schema { plural, magic, .. } = schema;
            let body = file.get(HEADER_BYTES..).filter(|_| file.starts_with(magic.as_bytes()));
            let fault = format!("is not a pub of {plural}: it lacks the 10-byte {magic} header");
            let mut rest = report.ok(place, body.ok_or(fault))?;
            while !rest.is_empty() {
                let start = file.len() - rest.len();
                let row = Row::decode(schema, &mut rest)
                    .ok_or(format!("is cut short in record {}", rows.len() + 1));
                rows.push(report.ok(place, row)?);
                records.push(file.slice(start..file.len() - rest.len()));
            }
        }
        let (place, first) = files.first()?;
        let header = *first.first_chunk()?;
        let (stated, held) = (announced_length(&header), protocol::count(rows.len()));
        if stated != held {
            let fault = format!("its header counts {stated} records but it holds {held}");
            report.warn(place, format!("{fault}; the records are used"));
        }
        rows.pop_if(|row| row.name().eq_ignore_ascii_case("eof"));
        let files = files.into_iter().map(|(_, file)| file).collect();
        Some(Self { files, rows, records, header })
    }

    /// Returns the header with the true count, since EndlessClient cannot log in with a pub that
    /// miscounts its records.
    fn true_header(&self) -> [u8; HEADER_BYTES] {
        let mut header = self.header;
        [header[7], header[8]] = protocol::encode(protocol::count(self.records.len()));
        header
    }

    /// Whether the records exactly fill one part, so that another part could follow.
    pub fn fills_a_part(&self) -> bool {
        self.rows.len() == RECORDS_PER_PART
    }
}

fn announced_length(file: &[u8]) -> i32 {
    decode_number(file.get(7..9).unwrap_or_default()).clamp(0, protocol::MAX_SHORT)
}

/// A pub in the form in which it is sent to clients and exported.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Pub {
    /// The files that `export` writes.
    pub files: Vec<Bytes>,
    /// The parts that clients download. Each fits in one frame.
    pub parts: Vec<Bytes>,
    /// The record count that is announced.
    pub length: i32,
}

impl Pub {
    /// Builds a pub. If `rows` equal the original's rows, the original's bytes are reused, so that
    /// players' caches stay valid.
    pub fn build(
        schema: &Schema,
        rows: &BTreeMap<i32, Row>,
        original: Option<&Original>,
    ) -> Result<Self, String> {
        // Ids are positions, so a gap needs a blank record.
        let blank = Row::named(schema, "");
        let last_id = rows.keys().next_back().copied().unwrap_or(0);
        let rows: Vec<&Row> = (1..=last_id).map(|id| rows.get(&id).unwrap_or(&blank)).collect();
        let (parts, files) = match original {
            Some(original) if original.rows.iter().eq(rows.iter().copied()) => {
                (split(&original.true_header(), &original.records), Some(original.files.clone()))
            }
            _ => (generate(schema, &rows, original), None),
        };
        if let Some((part, number)) =
            parts.iter().zip(1..).find(|(part, _)| part.len() > MAX_PART_BYTES)
        {
            let name = schema.file_name(number);
            return Err(format!(
                "{name} would be {} bytes, and a download holds {MAX_PART_BYTES}; shorten the names of its {}",
                part.len(),
                schema.plural
            ));
        }
        let length = parts.first().map_or(0, |part| announced_length(part));
        let files = files.unwrap_or_else(|| parts.clone());
        Ok(Self { files, parts: parts.iter().map(rid::mended).collect(), length })
    }

    pub fn rid(&self) -> [u8; 4] {
        self.parts.first().map(|part| rid::of(part)).unwrap_or_default()
    }
}

fn generate(schema: &Schema, rows: &[&Row], original: Option<&Original>) -> Vec<Bytes> {
    let mut records: Vec<Bytes> = rows.iter().map(|row| row.encode(schema).into()).collect();
    match original {
        Some(original) => {
            records.extend(original.records.iter().skip(original.rows.len()).cloned())
        }
        None => records.push(Row::named(schema, "eof").encode(schema).into()),
    }
    let version = original.map_or(protocol::encode(0), |original| [original.header[9]]);
    let length = protocol::encode::<2>(protocol::count(records.len()));
    let rid = rid::derive(&records.concat());
    split(&[schema.magic.as_bytes(), &rid, &length, &version].concat(), &records)
}

fn split(header: &[u8], records: &[Bytes]) -> Vec<Bytes> {
    if records.is_empty() {
        return vec![Bytes::copy_from_slice(header)];
    }
    records.chunks(RECORDS_PER_PART).map(|part| [header, &part.concat()].concat().into()).collect()
}
