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
    if let Some(Item::Value(rows)) = document.get_mut(list) {
        let (count, row) = (rows.as_array()?.len(), Json::Object(fields.clone()));
        if !rewrite_if_long(rows, |all| all.push(row.clone())) {
            rows.as_array_mut()?.push(rewrite::inline(&row)?);
        }
        return Some(count);
    }
    let mut table = Table::new();
    rewrite::amend(&mut table, fields, false);
    push_table(document, list, table)
}

/// Adds a `[[list]]` below the last, and below the comments that end that one.
pub(super) fn push_table(
    document: &mut DocumentMut,
    list: &str,
    mut table: Table,
) -> Option<usize> {
    let last = document.get_mut(list).and_then(Item::as_array_of_tables_mut);
    let mut end = None;
    match last.and_then(|tables| tables.iter_mut().last()) {
        Some(last) => each_header(last, |it| end = end.max(it.position())),
        None => each_header(document, |it| end = end.max(it.position())),
    }
    let mut ending = String::new();
    let has_next = at_header_after(document, end, |next| {
        // What stands directly above the next header is about that one.
        let above = rewrite::text(next.decor().prefix());
        if let Some((own, rest)) = above.split_once("\n\n").filter(|_| !above.starts_with('\n')) {
            ending = own.into();
            next.decor_mut().set_prefix(format!("\n{rest}"));
        }
    });
    if !has_next && rewrite::text(Some(document.trailing())).contains('#') {
        ending = rewrite::text(Some(document.trailing()));
        document.set_trailing("");
    }
    if !ending.is_empty() {
        table.decor_mut().set_prefix(format!("{}\n\n", ending.trim_end()));
    }
    table.set_position(end);
    let tables = document.entry(list).or_insert(Item::ArrayOfTables(Default::default()));
    let tables = tables.as_array_of_tables_mut()?;
    tables.push(table);
    Some(tables.len() - 1)
}

/// Copies a table for another document, without its place and the comments above it.
pub(super) fn detached(table: &Table) -> Table {
    let mut copy = table.clone();
    each_header(&mut copy, |it| it.set_position(None));
    copy.decor_mut().clear();
    copy.decor_mut().set_suffix(rewrite::text(table.decor().suffix()));
    copy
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
    let has_next = at_header_after(document, removed.position(), |next| {
        let prefix = put_before(rewrite::text(next.decor().prefix()));
        next.decor_mut().set_prefix(if prefix.is_empty() { above.clone() } else { prefix });
    });
    if !has_next {
        let trailing = put_before(rewrite::text(Some(document.trailing())));
        document.set_trailing(
            trailing.strip_suffix("\n\n").map_or(trailing.clone(), |it| format!("{it}\n")),
        );
    }
    Some(())
}

/// Calls `visit` for the first header after a position, and returns whether there is one.
fn at_header_after(
    document: &mut DocumentMut,
    position: Option<isize>,
    visit: impl FnOnce(&mut Table),
) -> bool {
    let mut later = Vec::new();
    // The document itself has no header, and its position is 0.
    let position = position.max(Some(0));
    each_header(document, |table| later.extend(table.position().filter(|it| Some(*it) > position)));
    let (Some(next), mut visit) = (later.into_iter().min(), Some(visit)) else { return false };
    each_header(document, |table| {
        if let Some(visit) = visit.take_if(|_| table.position() == Some(next)) {
            visit(table);
        }
    });
    true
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
fn each_header(within: &mut Table, visit: impl FnMut(&mut Table)) {
    struct Headers<F>(F);

    impl<F: FnMut(&mut Table)> VisitMut for Headers<F> {
        fn visit_table_mut(&mut self, table: &mut Table) {
            if !table.is_implicit() && !table.is_dotted() {
                self.0(table);
            }
            visit_table_mut(self, table);
        }
    }
    Headers(visit).visit_table_mut(within);
}
