//! The `[wording]` table, in which a host rewrites or translates notices.

use std::collections::BTreeMap;

use super::{Notice, Template, templates};
use crate::content::document::{Table, quoted};
use crate::content::report::{Report, suggestion};
use crate::protocol::text;

/// The length limit of a host's text, and of a notice with its blanks filled.
pub(crate) const MAX_NOTICE_CHARS: usize = 250;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Wording(BTreeMap<&'static str, String>);

/// Splits a text into pieces of plain text, each with the name of the blank that follows it, if
/// any.
pub(crate) fn pieces(text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    text.split_inclusive('}').map(|piece| {
        let blank = piece.strip_suffix('}').and_then(|piece| piece.rsplit_once('{'));
        blank.map_or((piece, None), |(plain, name)| (plain, Some(name)))
    })
}

impl Wording {
    pub(in crate::content) fn read(table: Table<'_>, report: &mut Report) -> Self {
        let mut texts = BTreeMap::new();
        for node in table.into_entries() {
            let Some(template) = templates().find(|template| template.key == node.key) else {
                let hint = suggestion(node.key, templates().map(|template| template.key))
                    .unwrap_or("; `tilekeep wording` lists them".into());
                report.error(node, format!("there is no notice {:?}{hint}", node.key));
                continue;
            };
            let Some(text) = node.game_text(report, MAX_NOTICE_CHARS) else { continue };
            if text.trim().is_empty() {
                report.error(
                    node,
                    format!("{} is empty; leave it out to keep the English", template.key),
                );
            }
            for name in pieces(&text).filter_map(|(_, blank)| blank) {
                if !template.blanks.contains(&name) {
                    let Template { key, english, .. } = template;
                    let message =
                        format!("{key} has no blank {{{name}}}; in English it is {english:?}");
                    report.error(node, message);
                }
            }
            texts.insert(template.key, text);
        }
        Self(texts)
    }

    fn text(&self, template: &Template) -> &str {
        self.0.get(template.key).map_or(template.english, String::as_str)
    }

    /// Puts a notice into words. It fills the blanks in one pass, so braces in a player's text stay
    /// as they are.
    pub fn of(&self, Notice { template, values }: &Notice) -> String {
        let value = |name| values.get(template.blanks.iter().position(|blank| *blank == name)?);
        let filled = pieces(self.text(template))
            .flat_map(|(plain, blank)| [plain, blank.and_then(value).map_or("", String::as_str)]);
        text::clean(&String::from_iter(filled), MAX_NOTICE_CHARS)
    }

    /// Writes every notice as a table to edit.
    pub fn to_toml(&self) -> String {
        let lines = templates()
            .map(|template| format!("{} = {}\n", template.key, quoted(self.text(template))));
        format!("[wording]\n{}", String::from_iter(lines))
    }
}
