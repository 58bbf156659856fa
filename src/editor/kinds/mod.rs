//! Describes each kind of entry and its keys. The admin API's routes and the page's lists and forms
//! are all made from these descriptions, and a test holds them against the loader.

mod goods;
mod loot;
mod npcs;
mod spawns;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use serde::Serialize;
use serde_json::Value;

use crate::content::pubs::schema::{self, Schema};

pub(crate) static KINDS: LazyLock<[Kind; 9]> = LazyLock::new(|| {
    [
        npcs::npcs(),
        goods::items(),
        goods::spells(),
        goods::shops(),
        goods::trainers(),
        loot::tables(),
        loot::events(),
        spawns::spawns(),
        spawns::changes(),
    ]
});

/// A kind of entry.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Kind {
    /// The kind's routes are under `/api/` and this.
    pub route: &'static str,
    /// Its list in a world's files, as in `[[npc]]`.
    pub list: &'static str,
    pub noun: &'static str,
    /// The usual name of its file.
    #[serde(skip)]
    pub file: &'static str,
    /// Whether an entry has a number as its `id`.
    pub is_numbered: bool,
    /// The keys that a list of its entries shows.
    pub columns: &'static [&'static str],
    /// The fields with which the form of a new entry starts.
    #[cfg_attr(test, ts(type = "Fields"))]
    starts_with: Value,
    sections: Vec<Section>,
}

impl Kind {
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.sections.iter().flat_map(|section| &section.fields)
    }

    /// Adds the fields of a pub that no section has yet, folded away at the end.
    fn with_rest_of(mut self, schema: &Schema) -> Self {
        let keys = schema.fields.iter().map(|field| field.key);
        let rest = Vec::from_iter(keys.filter(|key| self.fields().all(|it| it.key != *key)));
        self.sections
            .push(Section { is_folded: true, ..section("Other numbers", of_pub(schema, &rest)) });
        Self { is_numbered: true, ..self }
    }
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Section {
    title: &'static str,
    help: &'static str,
    is_folded: bool,
    /// Whether the entry's true odds stand beside the section.
    has_odds: bool,
    fields: Vec<Field>,
}

fn section(title: &'static str, fields: impl IntoIterator<Item = Field>) -> Section {
    Section { title, fields: fields.into_iter().collect(), ..Section::default() }
}

impl Section {
    fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }
}

/// How a key's value is written and typed in.
#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Control {
    #[default]
    Text,
    Number,
    Chance,
    /// A number, `[min, max]`, or a share.
    Amount,
    Flag,
    /// One of the field's `words`.
    Choice,
    /// The name or the id of one of the field's `of`.
    Name,
    /// A list of those.
    Names,
    /// One of those, or a list.
    OneOrMore,
    /// A list of their ids.
    Ids,
    Lines,
    Tile,
    Waypoints,
    /// A list of tables, whose keys are the field's `fields`.
    Rows,
    /// One such table.
    Group,
}

/// One key of an entry, or of a row in it.
#[derive(Clone, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Field {
    pub key: &'static str,
    label: String,
    pub control: Control,
    /// What holds if the key is left out, or else an example.
    pub hint: String,
    help: &'static str,
    words: Vec<String>,
    /// The list of `GET /api/world` that has the names to choose from.
    of: Option<&'static str>,
    fields: Vec<Field>,
    /// What one of its rows is called, as in "a drop".
    row_noun: &'static str,
    pub has_decimals: bool,
    is_wide: bool,
    /// Whether a row keeps it folded away.
    is_rare: bool,
    /// Whether it cannot change once the entry exists.
    is_fixed: bool,
    /// The key and the value that must be beside it.
    needs: Option<(&'static str, &'static str)>,
}

/// Makes a field whose label is its key in words.
fn field(key: &'static str, control: Control) -> Field {
    let word = |word: &str| match word {
        "hp" | "tp" | "sp" | "npc" | "str" | "int" | "wis" | "agi" | "con" | "cha" => {
            word.to_uppercase()
        }
        "npcs" => "NPCs".into(),
        "ms" => "(ms)".into(),
        "seconds" => "(s)".into(),
        _ => word.into(),
    };
    let mut label = Vec::from_iter(key.split('_').map(word)).join(" ");
    label.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    Field { key, label, control, ..Field::default() }
}

fn text(key: &'static str) -> Field {
    field(key, Control::Text).wide()
}

fn number(key: &'static str, hint: &str) -> Field {
    field(key, Control::Number).hint(hint)
}

fn decimal(key: &'static str, hint: &str) -> Field {
    Field { has_decimals: true, ..number(key, hint) }
}

fn chance(key: &'static str, hint: &str) -> Field {
    field(key, Control::Chance).hint(hint)
}

fn amount(key: &'static str, hint: &str) -> Field {
    field(key, Control::Amount).hint(hint)
}

fn flag(key: &'static str) -> Field {
    field(key, Control::Flag)
}

fn choice(key: &'static str, hint: &str, words: &[&str]) -> Field {
    let words = words.iter().filter(|word| !word.is_empty()).map(ToString::to_string).collect();
    Field { words, ..field(key, Control::Choice).hint(hint) }
}

fn name(key: &'static str, of: &'static str) -> Field {
    Field { of: Some(of), ..field(key, Control::Name).hint("Type a name") }
}

fn names(key: &'static str, of: &'static str) -> Field {
    Field { control: Control::Names, ..name(key, of).hint("none").wide() }
}

fn rows(
    key: &'static str,
    row_noun: &'static str,
    fields: impl IntoIterator<Item = Field>,
) -> Field {
    Field { row_noun, fields: fields.into_iter().collect(), ..field(key, Control::Rows) }
}

/// Describes these fields of a pub.
fn of_pub(schema: &Schema, keys: &[&str]) -> Vec<Field> {
    let describe = |it: &schema::Field| match it.kind {
        schema::Kind::Number => number(it.key, &it.default.to_string()),
        schema::Kind::Flag => flag(it.key),
        schema::Kind::Words(words) => {
            choice(it.key, it.word(it.default).unwrap_or_default(), words)
        }
    };
    keys.iter().filter_map(|key| schema.field(key)).map(describe).collect()
}

impl Field {
    fn label(self, label: &str) -> Self {
        Self { label: label.into(), ..self }
    }

    fn hint(self, hint: &str) -> Self {
        Self { hint: hint.into(), ..self }
    }

    fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    fn wide(self) -> Self {
        Self { is_wide: true, ..self }
    }

    fn rare(self) -> Self {
        Self { is_rare: true, ..self }
    }

    fn needs(self, key: &'static str, value: &'static str) -> Self {
        Self { needs: Some((key, value)), ..self }
    }
}
