//! reoserv's JSON records, one to a file.

use std::path::Path;

use serde_json::Value;

use super::source::{Source, place};
use crate::content::files::{has_extension, list_folder};
use crate::content::pubs::Row;
use crate::content::pubs::schema::{Kind, Schema};
use crate::content::report::{Place, Report, suggestion};
use crate::protocol::{MAX_CHAR, text};

/// What an NPC's file holds beyond its pub record.
const NPC_EXTRAS: [&str; 3] = ["drops", "talk_rate", "talk_messages"];

pub(super) struct Record {
    pub place: Place,
    pub value: Value,
}

/// In name order, which gives them their ids: `10.json` comes before `2.json`.
pub(super) fn read_folder(source: &mut Source, folder: &Path) -> Vec<Record> {
    let paths = list_folder(folder)
        .unwrap_or_default()
        .into_iter()
        .filter(|(name, _)| has_extension(name, "json"));
    let read = |(_, path): (_, std::path::PathBuf)| {
        let parsed = serde_json::from_str(&source.read_text(&path)?).map_err(|error| {
            source.report.error(
                Place::line(path.display().to_string(), error.line()),
                format!("not valid JSON: {error}"),
            );
        });
        Some(Record { place: place(&path), value: parsed.ok()? })
    };
    paths.filter_map(read).collect()
}

/// The whole numbers under `keys`. reoserv silently makes 0 of any that is missing or is not one.
pub(super) fn numbers(
    value: &Value,
    keys: &[(&str, i32)],
    place: &Place,
    report: &mut Report,
) -> Vec<i32> {
    let mut missing = Vec::new();
    let mut read = |&(key, most): &(&str, i32)| {
        let Some(found) = value.get(key) else {
            missing.push(key.to_owned());
            return 0;
        };
        let number = found.as_u64().unwrap_or(0).min(most as u64) as i32;
        if found.as_u64() != Some(number as u64) {
            report.warn(
                place.clone(),
                format!(
                    "{key} is {found}, not a whole number from 0 to {most}; it is read as {number}"
                ),
            );
        }
        number
    };
    let numbers = keys.iter().map(&mut read).collect();
    if !missing.is_empty() {
        report.warn(place.clone(), format!("missing, and so read as 0: {}", missing.join(", ")));
    }
    numbers
}

impl Record {
    pub fn row(&self, schema: &Schema, report: &mut Report) -> Row {
        let mut row = Row::named(schema, "");
        for (key, slot) in schema.texts.iter().zip(&mut row.texts) {
            let found = self.value.get(key).and_then(Value::as_str);
            *slot = text::clean(found.unwrap_or_default(), MAX_CHAR as usize);
            if found != Some(slot) {
                report.warn(self.place.clone(), format!("{key} is missing or is not text that clients can show; it is read as {slot:?}"));
            }
        }
        let is_number = |field: &&crate::content::pubs::schema::Field| {
            !field.json.is_empty() && !matches!(field.kind, Kind::Flag)
        };
        let keys: Vec<_> = schema
            .fields
            .iter()
            .filter(is_number)
            .map(|field| (field.json, field.most()))
            .collect();
        let mut numbers = numbers(&self.value, &keys, &self.place, report).into_iter();
        for (field, slot) in
            schema.fields.iter().zip(&mut row.numbers).filter(|(field, _)| !field.json.is_empty())
        {
            *slot = match field.kind {
                Kind::Flag => i32::from(self.value.get(field.json) == Some(&Value::Bool(true))),
                Kind::Number | Kind::Words(_) => numbers.next().unwrap_or(0),
            };
        }
        let known = || {
            schema
                .fields
                .iter()
                .map(|field| field.json)
                .chain(schema.texts.iter().copied())
                .chain(NPC_EXTRAS)
        };
        for key in self
            .value
            .as_object()
            .into_iter()
            .flat_map(|object| object.keys())
            .filter(|key| !known().any(|known| known == *key))
        {
            report.warn(
                self.place.clone(),
                format!(
                    "the key {key:?} is not imported{}",
                    suggestion(key, known()).unwrap_or_default()
                ),
            );
        }
        row
    }

    pub fn list(&self, key: &str) -> &[Value] {
        list(&self.value, key)
    }
}

pub(super) fn list<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    value.get(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}
