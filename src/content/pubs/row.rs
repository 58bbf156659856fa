//! One record of a client pub, as bytes and as TOML.

use eolib::data::{EoReader, EoSerialize, decode_number};

use super::schema::{Kind, Schema};
use crate::content::document::{Table, quoted};
use crate::content::report::Report;
use crate::protocol::{self, MAX_CHAR, text};

/// One record, whose texts and numbers are in the order of a [`Schema`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Row {
    pub texts: Vec<String>,
    pub numbers: Vec<i32>,
}

impl Row {
    pub fn named(schema: &Schema, name: &str) -> Self {
        let texts =
            schema.texts.iter().map(|key| if *key == "name" { name.into() } else { String::new() });
        Self {
            texts: texts.collect(),
            numbers: schema.fields.iter().map(|field| field.default).collect(),
        }
    }

    pub fn name(&self) -> &str {
        self.texts.first().map_or("", String::as_str)
    }

    /// Takes one record off the front of `bytes`, or returns `None` if it is cut short. Texts are
    /// cleaned and numbers are clamped to what clients can show and hold.
    pub fn decode(schema: &Schema, bytes: &mut &[u8]) -> Option<Self> {
        let lengths = bytes.split_off(..schema.texts.len())?;
        let texts = lengths.iter().map(|length| {
            let length = usize::try_from(decode_number(&[*length])).ok()?;
            Some(text::clean(&text::from_bytes(bytes.split_off(..length)?), MAX_CHAR as usize))
        });
        let texts = texts.collect::<Option<_>>()?;
        let numbers = schema.fields.iter().map(|field| {
            Some(decode_number(bytes.split_off(..field.bytes)?).clamp(0, field.most()))
        });
        Some(Self { texts, numbers: numbers.collect::<Option<_>>()? })
    }

    pub fn encode(&self, schema: &Schema) -> Vec<u8> {
        let texts = Vec::from_iter(self.texts.iter().map(|string| text::to_bytes(string)));
        let lengths = texts.iter().map(|text| protocol::count(text.len()));
        let mut bytes = Vec::from_iter(lengths.flat_map(protocol::encode::<1>));
        bytes.extend(texts.concat());
        for (field, number) in schema.fields.iter().zip(&self.numbers) {
            bytes.extend(protocol::encode::<3>(*number).iter().take(field.bytes));
        }
        bytes
    }

    /// Converts the row to the `eolib` record that the rules read.
    pub fn record<R: EoSerialize + Default>(&self, schema: &Schema) -> R {
        R::deserialize(&EoReader::new(self.encode(schema).into())).unwrap_or_default()
    }

    /// Takes the schema's keys out of a TOML entry.
    pub fn read(schema: &Schema, table: &mut Table<'_>, report: &mut Report) -> Self {
        let mut row = Self::named(schema, "");
        for (key, text) in schema.texts.iter().zip(&mut row.texts) {
            let node = if *key == "name" { table.require(report, key) } else { table.get(key) };
            *text =
                node.and_then(|node| node.game_text(report, MAX_CHAR as usize)).unwrap_or_default();
        }
        for (field, number) in schema.fields.iter().zip(&mut row.numbers) {
            let Some(node) = table.get(field.key) else { continue };
            let value = match field.kind {
                Kind::Words(words) => node.word_or_number(report, words, field.most()),
                Kind::Flag if node.as_integer().is_none() => node.flag(report).map(i32::from),
                Kind::Flag | Kind::Number => node.integer(report, 0..=field.most()),
            };
            *number = value.unwrap_or(field.default);
        }
        row
    }

    /// Writes the row as a TOML entry, without the fields that have their default.
    pub fn to_toml(&self, schema: &Schema, id: i32) -> String {
        let mut toml = format!("[[{}]]\nid = {id}\n", schema.entry);
        for (key, text) in schema.texts.iter().zip(&self.texts) {
            toml += &format!("{key} = {}\n", quoted(text));
        }
        for (field, &number) in schema.fields.iter().zip(&self.numbers) {
            let value = match (field.kind, field.word(number)) {
                _ if number == field.default && field.key != "type" => continue,
                (Kind::Flag, _) if number == 1 => "true".into(),
                (_, word) => word.map_or(number.to_string(), quoted),
            };
            toml += &format!("{} = {value}\n", field.key);
        }
        toml
    }
}
