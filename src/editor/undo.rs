//! Takes back an edit, key by key, and keeps what has changed since.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use toml_edit::{DocumentMut, Item, Table};

use super::identity::match_keys;
use super::merge::merge;
use super::users::{refuse_if_used, users};
use super::{Draft, Fields, Key, Refusal, lists, parse, rewrite, rows, stale};
use crate::content::files::{decode_text, has_extension};
use crate::content::world::{CONFIG, Entries};

/// A file's name, and its text before and after an edit. It has none while it does not exist.
pub(crate) type EditedFile<'a> = (&'a str, Option<&'a str>, Option<&'a str>);

/// All that a file says, without its layout and its comments.
#[derive(PartialEq)]
struct Meaning {
    entries: BTreeMap<Key, Fields>,
    loose: Fields,
}

impl Meaning {
    fn of(Entries { by_key, loose, .. }: &Entries) -> Self {
        let entries = by_key.iter().map(|(key, it)| (key.clone(), it.fields.clone())).collect();
        Self { entries, loose: loose.clone() }
    }

    /// Whether a text says this, whatever the order of its entries.
    fn is_said_by(&self, text: &str) -> bool {
        let other = Self::of(&entries_in(text));
        let [own, others] = [self, &other].map(|meaning| {
            let mut entries = Vec::from_iter(meaning.entries.iter().map(|(key, fields)| {
                let mut entry = json!([key.list(), fields]);
                entry.sort_all_objects();
                entry.to_string()
            }));
            entries.sort_unstable();
            entries
        });
        own == others && self.loose == other.loose
    }

    /// Takes back the edit from `before` to `after`, or else names what has been changed again.
    fn undo(&mut self, before: &Self, after: &Self) -> Result<(), String> {
        for key in BTreeSet::from_iter(before.entries.keys().chain(after.entries.keys())) {
            let undone = match [before, after, &*self].map(|it| it.entries.get(key)) {
                [before, after, now] if before == after || before == now => continue,
                [before, after, now] if after == now => before.cloned(),
                [Some(before), Some(after), Some(now)] => match merge(after, before, now) {
                    (fields, clashes) if clashes.is_empty() => Some(fields),
                    (_, clashes) => return Err(format!("{} of {key}", clashes.join(" and "))),
                },
                _ => return Err(key.to_string()),
            };
            self.entries.remove(key);
            self.entries.extend(undone.map(|fields| (key.clone(), fields)));
        }
        let (loose, clashes) = merge(&after.loose, &before.loose, &self.loose);
        self.loose = loose;
        clashes.into_iter().next().map_or(Ok(()), Err)
    }
}

fn entries_in(text: &str) -> Entries {
    Entries::read(&[(CONFIG.into(), text.to_owned().into())].into(), &BTreeSet::new())
}

/// Returns the keys of `new` that differ, and a null for each that it lacks.
fn difference(old: &Fields, new: &Fields) -> Fields {
    let keys = old.keys().chain(new.keys()).filter(|key| old.get(*key) != new.get(*key));
    keys.map(|key| (key.clone(), new.get(key).cloned().unwrap_or_default())).collect()
}

impl Draft<'_> {
    /// Reverts an edit, and keeps any later changes.
    pub fn undo(&mut self, files: &[EditedFile<'_>]) -> Result<(), Refusal> {
        let mut added = BTreeMap::<Key, i32>::new();
        for &(file, before, after) in files {
            if has_extension(file, "eqf") {
                self.undo_script(file, before, after)?;
                continue;
            }
            let [old, new] = [before, after].map(|it| entries_in(it.unwrap_or_default()).by_key);
            old.into_keys().for_each(|key| *added.entry(key).or_default() -= 1);
            new.into_keys().for_each(|key| *added.entry(key).or_default() += 1);
            self.undo_file((file, before, after))?;
        }
        // The loader only warns of a map or a quest that names what is gone.
        let is_undone = |name: &String| files.iter().any(|(file, ..)| *file == name.as_str());
        for (key, _) in added.iter().filter(|(_, count)| **count > 0) {
            let Some(entry) = self.world.entries().by_key.get(key) else { continue };
            if ["npc", "item", "spell"].contains(&key.list()) {
                let mut users = users(self.world, key, entry);
                // A map's spawn may be a `[[spawn]]` that goes too, and a quest may be in a file that does.
                let is_written_here =
                    users.iter().any(|it| it.file.as_ref().is_some_and(is_undone));
                users.retain(|it| {
                    it.file.as_ref().map_or(!is_written_here, |file| !is_undone(file))
                });
                refuse_if_used(key, entry, users)?;
            }
        }
        Ok(())
    }

    fn undo_file(&mut self, (file, before, after): EditedFile<'_>) -> Result<(), Refusal> {
        let text = self.world.source().get(file).map(|bytes| decode_text(bytes));
        if after == text.as_deref() && file != CONFIG {
            self.open(file)?.text = before.map(|text| parse(file, text)).transpose()?;
            return Ok(());
        }
        let overtaken = |what: String| {
            Refusal::Stale(format!("{what} has been changed again; undo the later change first"))
        };
        let [before, after, text] = [before, after, text.as_deref()].map(Option::unwrap_or_default);
        let mut versions = [before, after, text].map(entries_in);
        match_keys(&mut versions);
        let [old, new, mut wanted] = versions.each_ref().map(Meaning::of);
        let [of_before, of_after, now] = &versions;
        wanted.undo(&old, &new).map_err(overtaken)?;
        if file == CONFIG {
            let changed = difference(&now.loose, &wanted.loose);
            let set = |(key, value): (&String, &Value)| {
                self.configure(key, Some(value).filter(|it| !it.is_null()))
            };
            return changed.iter().try_for_each(set);
        }
        // A merge of the lines also brings comments back, but it may fail or land on a look-alike.
        let merge_lines = |after: &str, before: &str| {
            diffy::merge(after, text, before).ok().filter(|merged| wanted.is_said_by(merged))
        };
        // Later edits of nearby lines no longer clash once both sides have them too.
        let with_later_edits = || {
            let current: DocumentMut = text.parse().ok()?;
            let edited = |text: &str, entries: &Entries, wanted: &Meaning| {
                let mut document: DocumentMut = text.parse().ok()?;
                write(&mut document, entries, wanted, (&current, now))?;
                Some(document.to_string())
            };
            let after = edited(after, of_after, &Meaning::of(now))?;
            merge_lines(&after, &edited(before, of_before, &wanted)?)
        };
        match merge_lines(after, before).or_else(with_later_edits) {
            Some(merged) => {
                self.open(file)?.text = Some(parse(file, &merged)?);
                Ok(())
            }
            None if old == new => Err(overtaken(format!("that part of {file}"))),
            None => {
                let source: DocumentMut = before.parse().unwrap_or_default();
                write(self.document(file)?, now, &wanted, (&source, of_before))
                    .ok_or_else(|| stale(file, "has changed"))
            }
        }
    }
}

/// Makes a file whose entries are `now` say what is wanted. The entries and rows that it gains get
/// the comments that they have in `source`, which is another version of it.
fn write(
    document: &mut DocumentMut,
    now: &Entries,
    wanted: &Meaning,
    (source, of_source): (&DocumentMut, &Entries),
) -> Option<()> {
    let in_source = |key: &Key| source.get(key.list())?.get(of_source.by_key.get(key)?.position);
    let mut gone = Vec::new();
    for (key, entry) in &now.by_key {
        let Some(fields) = wanted.entries.get(key) else {
            gone.push((entry.position, key.list()));
            continue;
        };
        let changed = difference(&entry.fields, fields);
        lists::amend(document, key.list(), entry.position, &changed)?;
        let table = document.get_mut(key.list())?.get_mut(entry.position)?.as_table_like_mut()?;
        for field in changed.keys() {
            let had = entry.fields.get(field).and_then(Value::as_array);
            let original = in_source(key).and_then(|it| it.get(field));
            if let Some((list, original)) = table.get_mut(field).zip(original) {
                rows::copy_comments(list, had.map_or(&[][..], Vec::as_slice), original);
            }
        }
    }
    gone.sort_unstable();
    gone.iter().rev().try_for_each(|(position, list)| lists::remove(document, list, *position))?;
    for (key, fields) in wanted.entries.iter().filter(|(key, _)| !now.by_key.contains_key(key)) {
        let (list, is_inline) = (key.list(), document.get(key.list()).is_some_and(Item::is_value));
        if let Some(table) = in_source(key).and_then(Item::as_table).filter(|_| !is_inline) {
            lists::push_table(document, list, lists::detached(table))?;
            continue;
        }
        let had = document.get(list).and_then(Item::as_value).map(rewrite::json_of_value);
        lists::push(document, list, fields)?;
        if let Some((Value::Array(had), original)) = had.zip(source.get(list)) {
            rows::copy_comments(document.get_mut(list)?, &had, original);
        }
    }
    for (key, value) in difference(&now.loose, &wanted.loose) {
        set_dotted(document, &key, value)?;
    }
    Some(())
}

/// Sets a key such as `rules.sight`, or removes it if `value` is null.
pub(super) fn set_dotted(document: &mut DocumentMut, key: &str, value: Value) -> Option<()> {
    let mut steps = key.split('.');
    let (name, mut item) = (steps.next_back()?, document.as_item_mut());
    for step in steps {
        item = item.as_table_like_mut()?.entry(step).or_insert(Item::Table(Table::new()));
    }
    let is_inline = item.is_value();
    rewrite::amend(
        item.as_table_like_mut()?,
        &Fields::from_iter([(name.into(), value)]),
        is_inline,
    );
    Some(())
}
