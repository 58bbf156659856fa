//! The `[wording]` table, in which a host rewrites or translates notices.

use std::collections::BTreeMap;

use super::{Form, Notice, forms};
use crate::content::document::{Table, quoted};
use crate::content::report::{Report, suggestion};
use crate::protocol::text;

/// Of a host's text, and of a notice with its blanks filled.
const MAX_CHARS: usize = 250;

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Wording(BTreeMap<&'static str, String>);

/// Each stretch of plain text, with the name of the blank that follows it, if one does.
pub(super) fn pieces(text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    text.split_inclusive('}').map(|piece| {
        let blank = piece.strip_suffix('}').and_then(|piece| piece.rsplit_once('{'));
        blank.map_or((piece, None), |(plain, name)| (plain, Some(name)))
    })
}

impl Wording {
    pub(in crate::content) fn read(table: Table<'_>, report: &mut Report) -> Self {
        let mut texts = BTreeMap::new();
        for node in table.into_entries() {
            let Some(form) = forms().find(|form| form.key == node.key) else {
                let hint = suggestion(node.key, forms().map(|form| form.key))
                    .unwrap_or("; `tilekeep wording` lists them".into());
                report.error(node.place(), format!("there is no notice {:?}{hint}", node.key));
                continue;
            };
            let Some(text) = node.game_text(report, MAX_CHARS) else { continue };
            if text.trim().is_empty() {
                report.error(
                    node.place(),
                    format!("{} is empty; leave it out to keep the English", form.key),
                );
            }
            for name in pieces(&text).filter_map(|(_, blank)| blank) {
                if !form.blanks.contains(&name) {
                    let Form { key, english, .. } = form;
                    let message =
                        format!("{key} has no blank {{{name}}}; in English it is {english:?}");
                    report.error(node.place(), message);
                }
            }
            texts.insert(form.key, text);
        }
        Self(texts)
    }

    fn text(&self, form: &Form) -> &str {
        self.0.get(form.key).map_or(form.english, String::as_str)
    }

    /// In one pass, so that braces in a player's text stay as they are.
    pub fn of(&self, Notice { form, values }: &Notice) -> String {
        let value = |name| values.get(form.blanks.iter().position(|blank| *blank == name)?);
        let filled = pieces(self.text(form))
            .flat_map(|(plain, blank)| [plain, blank.and_then(value).map_or("", String::as_str)]);
        text::clean(&String::from_iter(filled), MAX_CHARS)
    }

    /// Every notice, as a table to edit.
    pub fn to_toml(&self) -> String {
        let lines = forms().map(|form| format!("{} = {}\n", form.key, quoted(self.text(form))));
        format!("[wording]\n{}", String::from_iter(lines))
    }
}
