//! Changes, adds and removes one entry of a file's list, be it `[[npc]]` or `npc = [{ … }]`.

use serde_json::Value as Json;
use toml_edit::visit_mut::{VisitMut, visit_table_mut};
use toml_edit::{DocumentMut, Item, Table, Value};

use super::{Fields, rewrite};

/// Sets keys of an entry, and removes those that are null. Returns `None` if it is not there.
pub(super) fn amend(
    document: &mut DocumentMut,
    list: &str,
    position: usize,
    changed: &Fields,
) -> Option<()> {
    let item = document.get_mut(list)?.get_mut(position)?;
    let is_inline = item.is_value();
    rewrite::amend(item.as_table_like_mut()?, changed, is_inline);
    Some(())
}

/// Adds an entry at the end of its list, and returns its position.
pub(super) fn push(document: &mut DocumentMut, list: &str, fields: &Fields) -> Option<usize> {
    // Without this, the comments of a file that has nothing else would end up below the entry.
    let opening = document.is_empty().then(|| rewrite::text(Some(document.trailing())));
    let mut table = Table::new();
    if let Some(opening) = opening.filter(|text| !text.trim().is_empty()) {
        table.decor_mut().set_prefix(format!("{}\n\n", opening.trim_end()));
        document.set_trailing("");
    }
    match document.entry(list).or_insert(Item::ArrayOfTables(Default::default())) {
        Item::ArrayOfTables(tables) => {
            rewrite::amend(&mut table, fields, false);
            tables.push(table);
            Some(tables.len() - 1)
        }
        Item::Value(rows) => {
            let (count, row) = (rows.as_array()?.len(), Json::Object(fields.clone()));
            if !rewrite_if_long(rows, |all| all.push(row.clone())) {
                rows.as_array_mut()?.push(rewrite::inline(&row)?);
            }
            Some(count)
        }
        _ => None,
    }
}

/// Removes an entry with the comments inside it. Those above it stay, since they may be a heading.
pub(super) fn remove(document: &mut DocumentMut, list: &str, position: usize) -> Option<()> {
    let item = document.get_mut(list)?;
    item.get(position)?;
    if let Item::Value(rows) = item {
        if !rewrite_if_long(rows, |all| drop(all.remove(position))) {
            rows.as_array_mut()?.remove(position);
        }
        return Some(());
    }
    let removed = item.as_array_of_tables_mut()?.remove(position);
    let above = rewrite::text(removed.decor().prefix());
    let put_before = |text: String| match (above.trim_end(), text.trim_start_matches('\n')) {
        ("", "") => String::new(),
        ("", text) => format!("{above}{text}"),
        (above, text) => format!("{above}\n\n{text}"),
    };
    let (own, mut later) = (removed.position(), Vec::new());
    each_header(document, |table| later.extend(table.position().filter(|it| Some(*it) > own)));
    let Some(next) = later.into_iter().min() else {
        let trailing = put_before(rewrite::text(Some(document.trailing())));
        document.set_trailing(
            trailing.strip_suffix("\n\n").map_or(trailing.clone(), |it| format!("{it}\n")),
        );
        return Some(());
    };
    each_header(document, |table| {
        if table.position() == Some(next) {
            let prefix = put_before(rewrite::text(table.decor().prefix()));
            table.decor_mut().set_prefix(if prefix.is_empty() { above.clone() } else { prefix });
        }
    });
    Some(())
}

/// Changes the rows of a list that has several lines, and returns whether it has.
fn rewrite_if_long(list: &mut Value, change: impl FnOnce(&mut Vec<Json>)) -> bool {
    let is_long = list.clone().decorated("", "").to_string().contains('\n');
    if is_long && let Json::Array(mut rows) = rewrite::json_of_value(list) {
        change(&mut rows);
        rewrite::rewrite_value(list, &rows.into());
    }
    is_long
}

/// Calls `visit` for each table that is written with a `[header]`.
fn each_header(document: &mut DocumentMut, visit: impl FnMut(&mut Table)) {
    struct Headers<F>(F);

    impl<F: FnMut(&mut Table)> VisitMut for Headers<F> {
        fn visit_table_mut(&mut self, table: &mut Table) {
            if !table.is_implicit() && !table.is_dotted() {
                self.0(table);
            }
            visit_table_mut(self, table);
        }
    }
    Headers(visit).visit_document_mut(document);
}
