//! reoserv's JSON records, one per file.

use std::path::Path;

use serde_json::Value;

use crate::content::files::{has_extension, list_folder};
use crate::content::pubs::Row;
use crate::content::pubs::schema::{Kind, Schema};
use crate::content::report::{Located, Place, Report, hint};
use crate::import::world::source::Source;
use crate::protocol::{MAX_CHAR, text};

/// What an NPC's file holds beyond its pub record.
const NPC_EXTRAS: [&str; 3] = ["drops", "talk_rate", "talk_messages"];

pub(crate) struct Record {
    pub place: Place,
    pub value: Value,
}

/// Reads a folder's records in name order, which gives them their ids: `10.json` comes before
/// `2.json`.
pub(crate) fn read_folder(source: &mut Source, folder: &Path) -> Vec<Record> {
    let mut records = Vec::new();
    let files = list_folder(folder).unwrap_or_default();
    for (_, path) in files.iter().filter(|(name, _)| has_extension(name, "json")) {
        match source.read_text(path).map(|text| serde_json::from_str(&text)) {
            Some(Ok(value)) => records.push(Record { place: path.place(), value }),
            Some(Err(error)) => {
                let place = path.place().on_line(Some(error.line()));
                source.report.error(place, format!("not valid JSON: {error}"));
            }
            None => {}
        }
    }
    records
}

impl Record {
    /// Reads the whole numbers under `keys` of `row`, which is part of this record. Each key comes
    /// with its maximum. reoserv silently reads a missing or invalid value as 0.
    fn bounded(&self, row: &Value, keys: &[(&str, i32)], report: &mut Report) -> Vec<i32> {
        let (mut numbers, mut missing) = (Vec::new(), Vec::new());
        for &(key, most) in keys {
            let number = row.get(key).and_then(Value::as_u64).unwrap_or(0).min(most as u64);
            match row.get(key) {
                None => missing.push(key),
                Some(found) if found.as_u64() == Some(number) => {}
                Some(found) => {
                    let fault = format!("{key} is {found}, not a whole number from 0 to {most}");
                    report.warn(&self.place, format!("{fault}; it is read as {number}"));
                }
            }
            numbers.push(number as i32);
        }
        if !missing.is_empty() {
            report.warn(&self.place, format!("missing, and so read as 0: {}", missing.join(", ")));
        }
        numbers
    }

    /// Reads a number for each key of `row`, up to the maximum that comes with the key.
    pub fn numbers_up_to<const N: usize>(
        &self,
        row: &Value,
        keys: [(&str, i32); N],
        report: &mut Report,
    ) -> [i32; N] {
        padded(self.bounded(row, &keys, report))
    }

    pub fn numbers<const N: usize>(
        &self,
        row: &Value,
        keys: [&str; N],
        report: &mut Report,
    ) -> [i32; N] {
        self.numbers_up_to(row, keys.map(|key| (key, i32::MAX)), report)
    }

    pub fn row(&self, schema: &Schema, report: &mut Report) -> Row {
        let mut row = Row::named(schema, "");
        for (key, slot) in schema.texts.iter().zip(&mut row.texts) {
            let found = self.value.get(key).and_then(Value::as_str);
            *slot = text::clean(found.unwrap_or_default(), MAX_CHAR as usize);
            if found != Some(slot) {
                let fault = format!("{key} is missing or is not text that clients can show");
                report.warn(&self.place, format!("{fault}; it is read as {slot:?}"));
            }
        }
        let (mut keys, mut slots) = (Vec::new(), Vec::new());
        for (field, slot) in schema.fields.iter().zip(&mut row.numbers) {
            if let Kind::Flag = field.kind {
                *slot = self.is_true(field.json).into();
            } else if !field.json.is_empty() {
                keys.push((field.json, field.most()));
                slots.push(slot);
            }
        }
        for (slot, number) in slots.into_iter().zip(self.bounded(&self.value, &keys, report)) {
            *slot = number;
        }
        let fields = schema.fields.iter().map(|field| field.json);
        let known = Vec::from_iter(fields.chain(schema.texts.iter().copied()).chain(NPC_EXTRAS));
        let given = self.value.as_object().into_iter().flat_map(|object| object.keys());
        for key in given.filter(|key| !known.contains(&key.as_str())) {
            let hint = hint(key, known.iter().copied());
            report.warn(&self.place, format!("the key {key:?} is not imported{hint}"));
        }
        row
    }

    pub fn is_true(&self, key: &str) -> bool {
        self.value.get(key) == Some(&Value::Bool(true))
    }

    pub fn list(&self, key: &str) -> &[Value] {
        list(&self.value, key)
    }
}

pub(crate) fn list<'a>(row: &'a Value, key: &str) -> &'a [Value] {
    row.get(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

pub(crate) fn string(row: &Value, key: &str) -> String {
    row.get(key).and_then(Value::as_str).unwrap_or_default().into()
}

/// Takes the first `N` numbers, with 0 for any that is lacking.
pub(crate) fn padded<T: Default, const N: usize>(numbers: impl IntoIterator<Item = T>) -> [T; N] {
    let mut numbers = numbers.into_iter();
    std::array::from_fn(|_| numbers.next().unwrap_or_default())
}
