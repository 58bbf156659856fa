//! The keys with which one entry names another, and what a new name does to them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use toml_edit::{Item, Value as Toml};

use super::{Draft, Fields, Key, Refusal, rewrite};
use crate::content::world::{Entry, is_same_name};

/// Returns the keys that name entries of a list, however deep in another entry they are.
pub(super) fn naming_keys(list: &str) -> &'static [&'static str] {
    match list {
        "npc" => &["npc", "npcs", "allies", "children", "summon", "kill_steal_except"],
        "item" => &[
            "item",
            "female_wears",
            "male_wears",
            "ring",
            "dress",
            "suit",
            "instruments",
            "reusable_items",
            "bound_items",
        ],
        "spell" => &["spell", "spells", "needs"],
        "drop_table" => &["drop_tables"],
        "event" => &["event"],
        _ => &[],
    }
}

/// The keys of these tables are the names of commands, notices and the like, and name no entry.
const FREE_TABLES: [&str; 3] = ["commands", "wording", "formulas"];

/// Whether `is_wanted` holds for a name or an id that a key's value gives for an entry of `list`.
pub(super) fn names(
    list: &str,
    key: &str,
    value: &Value,
    is_wanted: &dyn Fn(&Value) -> bool,
) -> bool {
    match value {
        Value::Array(rows) => rows.iter().any(|it| names(list, key, it, is_wanted)),
        Value::Object(fields) => fields.iter().any(|(key, it)| names(list, key, it, is_wanted)),
        _ => naming_keys(list).contains(&key) && is_wanted(value),
    }
}

/// Does what [`names`] does, for a dotted key that is outside any entry.
pub(super) fn loose_names(
    list: &str,
    dotted: &str,
    value: &Value,
    is_wanted: &dyn Fn(&Value) -> bool,
) -> bool {
    let (table, key) = dotted.rsplit_once('.').unwrap_or(("", dotted));
    !FREE_TABLES.contains(&table) && names(list, key, value, is_wanted)
}

/// What to write in place of each old name, which is in lower case.
type Renames = BTreeMap<String, Value>;

impl Draft<'_> {
    /// Updates the references to the entries that `changes` renames.
    pub(super) fn follow_renames(
        &mut self,
        changes: &BTreeMap<Key, Fields>,
    ) -> Result<(), Refusal> {
        let (world, lower) = (self.world, |name: &str| name.trim().to_lowercase());
        let new_name = |key: &Key| changes.get(key)?.get("name")?.as_str();
        let renamed = changes.keys().filter(|key| new_name(key).is_some());
        for list in BTreeSet::from_iter(renamed.map(Key::list)) {
            // These count the bearers of each name, before the changes and after them.
            let (mut before, mut after) = (BTreeMap::<_, i32>::new(), BTreeMap::<_, i32>::new());
            let named =
                || world.entries().of(list).filter_map(|(key, it)| Some((key, it, it.name()?)));
            for (key, _, old) in named() {
                *before.entry(lower(old)).or_default() += 1;
                *after.entry(lower(new_name(key).unwrap_or(old))).or_default() += 1;
            }
            let renames = Renames::from_iter(named().filter_map(|(key, entry, old)| {
                let new = new_name(key).filter(|new| *new != old)?;
                let is_clear = after.get(&lower(new)) == Some(&1) || entry.id.is_string();
                let reference = if is_clear { new.into() } else { entry.id.clone() };
                // A `[[spawn_change]]` may use a shared name, and mean its other bearer.
                (before.get(&lower(old)) == Some(&1)).then(|| (lower(old), reference))
            }));
            let is_old =
                |it: &Value| it.as_str().is_some_and(|it| renames.contains_key(&lower(it)));
            for file in self.files_that_name(list, &is_old) {
                for (key, item) in self.document(&file)?.iter_mut() {
                    if !FREE_TABLES.contains(&key.get()) {
                        rename_in_item(list, key.get(), item, &renames);
                    }
                }
            }
        }
        Ok(())
    }

    fn files_that_name(&self, list: &str, is_wanted: &dyn Fn(&Value) -> bool) -> BTreeSet<String> {
        let entries = self.world.entries();
        let is_user =
            |it: &&Entry| it.fields.iter().any(|(key, it)| names(list, key, it, is_wanted));
        let loose = entries.loose.iter().filter(|(key, it)| loose_names(list, key, it, is_wanted));
        let loose = loose.filter_map(|(key, _)| entries.loose_files.get(key));
        entries.by_key.values().filter(is_user).map(|it| &it.file).chain(loose).cloned().collect()
    }

    /// Refuses a name by which other entries know another of the list, since it would become unclear.
    pub(super) fn refuse_taken_name(&self, key: &Key, fields: &Fields) -> Result<(), Refusal> {
        let Some(name) = fields.get("name").and_then(Value::as_str) else { return Ok(()) };
        let (list, has_it) = (key.list(), |it: &str| is_same_name(it, name));
        let bearers = self.world.entries().of(list).filter(|(_, it)| it.name().is_some_and(has_it));
        let [(other, entry)] = Vec::from_iter(bearers)[..] else { return Ok(()) };
        let is_the_name = |it: &Value| it.as_str().is_some_and(has_it);
        if other == key || self.files_that_name(list, &is_the_name).is_empty() {
            return Ok(());
        }
        let cause =
            format!("other entries know {} by this name; choose another", entry.title(other));
        Err(Refusal::of_field(key, "name", cause))
    }
}

/// Names are replaced where they stand, so that every row keeps its comments.
fn rename_in_item(list: &str, key: &str, item: &mut Item, renames: &Renames) {
    let mut in_table = |table: &mut toml_edit::Table| {
        table.iter_mut().for_each(|(key, it)| rename_in_item(list, key.get(), it, renames))
    };
    match item {
        Item::Table(table) => in_table(table),
        Item::ArrayOfTables(tables) => tables.iter_mut().for_each(&mut in_table),
        Item::Value(value) => rename_in_value(list, key, value, renames),
        Item::None => {}
    }
}

fn rename_in_value(list: &str, key: &str, value: &mut Toml, renames: &Renames) {
    match value {
        Toml::Array(rows) => rows.iter_mut().for_each(|it| rename_in_value(list, key, it, renames)),
        Toml::InlineTable(table) => {
            table.iter_mut().for_each(|(key, it)| rename_in_value(list, key.get(), it, renames))
        }
        Toml::String(name) if naming_keys(list).contains(&key) => {
            if let Some(new) = renames.get(&name.value().trim().to_lowercase()) {
                rewrite::rewrite_value(value, new);
            }
        }
        _ => {}
    }
}
