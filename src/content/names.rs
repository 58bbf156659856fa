//! Finds an item or NPC by id or by name.

use std::collections::{BTreeMap, BTreeSet};

use super::document::{Node, Table};
use super::report::{Hints, Report};

#[derive(Default)]
pub(crate) struct Names {
    /// What messages call an entry, such as "item" or "NPC".
    kind: &'static str,
    ids: BTreeSet<i32>,
    /// For each name in lower case, its first spelling and every id that has it.
    by_name: BTreeMap<String, (String, Vec<i32>)>,
    /// Whether a file that might define more names failed to parse. If so, references are neither
    /// resolved nor reported.
    pub is_partial: bool,
    hints: Hints,
}

impl Names {
    pub fn new<'a>(kind: &'static str, entries: impl IntoIterator<Item = (i32, &'a str)>) -> Self {
        let mut names = Self { kind, ..Self::default() };
        for (id, name) in entries {
            names.ids.insert(id);
            let by_name = names.by_name.entry(name.trim().to_lowercase());
            by_name.or_insert_with(|| (name.into(), Vec::new())).1.push(id);
        }
        names
    }

    /// Lists only the entries that have `text` as their id or name, which is far quicker than
    /// listing them all.
    pub fn meant_by<'a>(
        text: &str,
        kind: &'static str,
        entries: impl Iterator<Item = (i32, &'a str)>,
    ) -> Self {
        let (number, lower) = (text.trim().parse(), text.trim().to_lowercase());
        let is_named = |name: &str| match name.is_ascii() {
            true => name.eq_ignore_ascii_case(&lower),
            false => name.to_lowercase() == lower,
        };
        Self::new(kind, entries.filter(|(id, name)| number == Ok(*id) || is_named(name.trim())))
    }

    /// Does as [`Names::find`] for one question. It lists every name only to explain a failure.
    pub fn find_once<'a>(
        text: &str,
        kind: &'static str,
        entries: impl Iterator<Item = (i32, &'a str)> + Clone,
    ) -> Result<i32, String> {
        let found = Self::meant_by(text, kind, entries.clone()).find(text);
        found.or_else(|_| Self::new(kind, entries).find(text))
    }

    pub fn by_id(&self, id: i64) -> Result<i32, String> {
        i32::try_from(id)
            .ok()
            .filter(|id| self.ids.contains(id))
            .ok_or_else(|| format!("there is no {} {id}", self.kind))
    }

    /// Returns every id that has this name, in any letter case.
    pub fn ids_of(&self, name: &str) -> &[i32] {
        self.by_name.get(&name.trim().to_lowercase()).map_or(&[], |(_, ids)| ids)
    }

    pub fn by_name(&self, name: &str) -> Result<i32, String> {
        let kind = self.kind;
        Err(match self.ids_of(name) {
            [id] => return Ok(*id),
            [] if name.trim().parse().is_ok_and(|id| self.ids.contains(&id)) => {
                format!("there is no {kind} named {name:?}; write an id without quotes")
            }
            [] => {
                let known = self.by_name.values().map(|(name, _)| name.as_str());
                let hint = self.hints.suggestion(name, known).unwrap_or_default();
                format!("there is no {kind} named {name:?}{hint}")
            }
            ids => {
                let ids = Vec::from_iter(ids.iter().map(i32::to_string)).join(", ");
                format!("more than one {kind} is named {name:?}; use one of the ids {ids}")
            }
        })
    }

    /// Whether exactly one entry has this name, so that a file can refer to the entry by name.
    pub fn is_unique(&self, name: &str) -> bool {
        !name.trim().is_empty() && self.ids_of(name).len() == 1
    }

    /// Finds an id from the command line, where a number is an id and other text is a name.
    pub fn find(&self, text: &str) -> Result<i32, String> {
        text.trim().parse().map_or_else(|_| self.by_name(text), |id| self.by_id(id))
    }

    /// Reads a name or an id, and reports an error if no entry has it.
    pub fn require(&self, node: Node<'_>, report: &mut Report) -> Option<i32> {
        let found = self.read(node, report)?;
        report.ok(&node, found)
    }

    /// Reads a table's required key, whose value is a name or an id.
    pub fn require_key(
        &self,
        table: &mut Table<'_>,
        key: &'static str,
        report: &mut Report,
    ) -> Option<i32> {
        self.require(table.require(report, key)?, report)
    }

    /// Reads a name or an id in a grid map. As in a map file, an unknown entry is only a warning,
    /// which includes `outcome`. A name that several entries share is still an error.
    pub fn find_or_warn(&self, node: Node<'_>, outcome: &str, report: &mut Report) -> Option<i32> {
        let is_shared = self.ids_of(node.as_str().unwrap_or_default()).len() > 1;
        match self.read(node, report)? {
            Ok(id) => return Some(id),
            Err(cause) if is_shared => report.error(node, cause),
            Err(cause) => report.warn(node, format!("{outcome} here: {cause}")),
        }
        None
    }

    fn read(&self, node: Node<'_>, report: &mut Report) -> Option<Result<i32, String>> {
        match (node.as_integer(), node.as_str()) {
            _ if self.is_partial => None,
            (Some(id), _) => Some(self.by_id(id)),
            (_, Some(name)) => Some(self.by_name(name)),
            _ => node.expected(report, "a name in quotes or an id"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_question_is_answered_as_by_the_whole_list() {
        let entries = [(1, "Gold"), (2, " Épée"), (3, "Fang"), (4, "FANG"), (5, "7")];
        let all = Names::new("item", entries);
        for text in ["gold ", "ÉPÉE", "fang", "3", "7", "Glod", ""] {
            assert_eq!(
                Names::find_once(text, "item", entries.into_iter()),
                all.find(text),
                "{text}"
            );
            let meant = Names::meant_by(text, "item", entries.into_iter());
            assert_eq!(meant.find(text).ok(), all.find(text).ok(), "{text}");
        }
    }
}
