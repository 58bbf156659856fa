//! Finds an item or NPC by id or by name.

use std::collections::{BTreeMap, BTreeSet};

use super::document::Node;
use super::report::{Report, suggestion};

pub(crate) struct Names {
    /// "item" or "NPC".
    kind: &'static str,
    ids: BTreeSet<i32>,
    /// By lower-case name: the name as first written, and all who bear it.
    bearers: BTreeMap<String, (String, Vec<i32>)>,
}

impl Names {
    pub fn new<'a>(kind: &'static str, entries: impl IntoIterator<Item = (i32, &'a str)>) -> Self {
        let mut names = Self { kind, ids: BTreeSet::new(), bearers: BTreeMap::new() };
        for (id, name) in entries {
            names.ids.insert(id);
            names
                .bearers
                .entry(name.trim().to_lowercase())
                .or_insert_with(|| (name.into(), Vec::new()))
                .1
                .push(id);
        }
        names
    }

    pub fn by_id(&self, id: i64) -> Result<i32, String> {
        i32::try_from(id)
            .ok()
            .filter(|id| self.ids.contains(id))
            .ok_or_else(|| format!("there is no {} {id}", self.kind))
    }

    pub fn by_name(&self, name: &str) -> Result<i32, String> {
        let kind = self.kind;
        match self.bearers.get(&name.trim().to_lowercase()).map(|(_, ids)| ids.as_slice()) {
            Some([id]) => Ok(*id),
            Some(ids) => {
                let ids: Vec<String> = ids.iter().map(i32::to_string).collect();
                Err(format!(
                    "more than one {kind} is named {name:?}; use one of the ids {}",
                    ids.join(", ")
                ))
            }
            None if name.trim().parse().is_ok_and(|id| self.ids.contains(&id)) => {
                Err(format!("there is no {kind} named {name:?}; write an id without quotes"))
            }
            None => {
                let hint = suggestion(name, self.bearers.values().map(|(name, _)| name.as_str()));
                Err(format!("there is no {kind} named {name:?}{}", hint.unwrap_or_default()))
            }
        }
    }

    pub fn is_called(&self, id: i32, name: &str) -> bool {
        self.bearers.get(&name.trim().to_lowercase()).is_some_and(|(_, ids)| ids.contains(&id))
    }

    pub fn is_shared(&self, name: &str) -> bool {
        self.bearers.get(&name.trim().to_lowercase()).is_some_and(|(_, ids)| ids.len() > 1)
    }

    /// For the command line, where a number is an id.
    pub fn find(&self, text: &str) -> Result<i32, String> {
        text.trim().parse().map_or_else(|_| self.by_name(text), |id| self.by_id(id))
    }

    /// `None` after reporting a value that is neither a name nor an id.
    pub fn read(&self, node: Node<'_>, report: &mut Report) -> Option<Result<i32, String>> {
        let found = node
            .as_integer()
            .map(|id| self.by_id(id))
            .or(node.as_str().map(|name| self.by_name(name)));
        found.or_else(|| node.expected(report, "a name in quotes or an id"))
    }

    /// Like `read`, where one that is not found is an error.
    pub fn require(&self, node: Node<'_>, report: &mut Report) -> Option<i32> {
        let found = self.read(node, report)?;
        report.ok(&node.place(), found)
    }
}
