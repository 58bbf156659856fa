//! Rewrites a list row by row, and keeps each comment with its row.

use std::collections::BTreeMap;

use serde_json::Value as Json;
use toml_edit::{Array, ArrayOfTables, Decor, Item, Table, Value};

use super::lists::detached;
use super::merge::align;
use super::rewrite::{
    comment_after, comment_lines, inline, json_of_table, json_of_value, rewrite, rewrite_value,
    text,
};

/// Returns the whitespace and comments before each row and before the closing bracket. Each gap is
/// split into the end of the previous line and the rest.
pub(super) fn gaps(list: &Array) -> Vec<(String, String)> {
    let suffixes =
        [String::new()].into_iter().chain(list.iter().map(|row| text(row.decor().suffix())));
    let prefixes =
        list.iter().map(|row| text(row.decor().prefix())).chain([text(Some(list.trailing()))]);
    let gaps = suffixes.zip(prefixes).map(|(suffix, prefix)| {
        let mut line_end = suffix + &prefix;
        let rest = line_end.split_off(line_end.find('\n').unwrap_or(0));
        (line_end, rest)
    });
    gaps.collect()
}

/// Rewrites a list of several lines. A comment above a row or at the end of its line moves with the
/// row.
///
/// Comments above a removed row stay, since they may be headings or rows that are commented out. A
/// blank line parts them from the next row. A row with comments that gives way to another item's is
/// commented out, so that they are neither lost nor beside the wrong item.
pub(super) fn rewrite_lines(list: &mut Array, rows: &[Json]) {
    let origins = align(&Vec::from_iter(list.iter().map(json_of_value)), rows);
    let (mut gaps, mut orphans) = (gaps(list), String::new());
    let line_ends = Vec::from_iter(gaps.iter().skip(1).map(|(end, _)| end.trim().to_owned()));
    let indent =
        gaps.first().and_then(|(_, above)| above.rsplit_once('\n')).filter(|_| !list.is_empty());
    let new_line = format!("\n{}", indent.map_or("  ", |(_, indent)| indent));
    let mut replaced = BTreeMap::new();
    for (place, (_, above)) in gaps.iter_mut().enumerate() {
        let Some(row) = list.get(place).filter(|_| !origins.contains(&Some(place))) else {
            if above.contains('\n') && !orphans.is_empty() {
                let gap = if place < list.len() && !above.starts_with("\n\n") { "\n" } else { "" };
                above.insert_str(0, &(std::mem::take(&mut orphans) + gap));
            }
            continue;
        };
        let (comments, beside) =
            (comment_lines(above), line_ends.get(place).map_or("", String::as_str));
        if origins.get(place) == Some(&None) && (!comments.is_empty() || !beside.is_empty()) {
            let row = format!("{}, {beside}", row.clone().decorated("", ""));
            let lines = row.trim_end().lines().map(|line| format!("{new_line}# {line}"));
            replaced.insert(place, comments + &String::from_iter(lines) + &new_line);
        } else {
            orphans += &comments;
        }
    }
    let gap = |place: usize| {
        gaps.get(place).map_or(("", ""), |(end, rest)| (end.as_str(), rest.as_str()))
    };

    let (mut rebuilt, mut line_end) = (Array::new(), gap(0).0);
    for (place, (row, origin)) in rows.iter().zip(origins).enumerate() {
        let kept = origin.and_then(|place| list.get(place).cloned());
        let Some(mut value) = kept.or_else(|| inline(row)) else { continue };
        rewrite_value(&mut value, row);
        let above = origin.map(|place| gap(place).1).filter(|above| above.contains('\n'));
        let above = above.or(replaced.get(&place).map(String::as_str));
        *value.decor_mut() = Decor::new(format!("{line_end}{}", above.unwrap_or(&new_line)), "");
        line_end = origin.map_or("", |place| gap(place + 1).0);
        rebuilt.push_formatted(value);
    }
    let below = Some(gap(list.len()).1).filter(|below| below.contains('\n'));
    rebuilt.set_trailing(format!("{line_end}{orphans}{}", below.unwrap_or("\n")));
    rebuilt.set_trailing_comma(!rebuilt.is_empty());
    *rebuilt.decor_mut() = list.decor().clone();
    *list = rebuilt;
}

/// Rewrites a list that is written as `[[npc.phases]]`. Comments fare as in [`rewrite_lines`].
pub(super) fn rewrite_tables(tables: &mut ArrayOfTables, rows: &[Json]) {
    let old = Vec::from_iter(tables.iter().map(|table| json_of_table(table)));
    let origins = align(&old, rows);
    let is_in_order = origins.iter().flatten().is_sorted();
    let (mut above, mut orphans) = (BTreeMap::new(), String::new());
    for (place, table) in tables.iter().enumerate() {
        let comments = comment_lines(&text(table.decor().prefix()));
        if let Some(to) = origins.iter().position(|it| *it == Some(place)) {
            above.insert(to, std::mem::take(&mut orphans));
            continue;
        }
        let body = format!("{}\n{table}", text(table.decor().suffix()).trim());
        orphans += &comments;
        if origins.get(place) == Some(&None) && (!comments.is_empty() || body.contains('#')) {
            let mark = |line: &str| if line.starts_with('#') { "" } else { "# " };
            orphans.extend(body.trim().lines().map(|line| format!("\n{}{line}", mark(line))));
            above.insert(place, std::mem::take(&mut orphans));
        }
    }
    let mut rebuilt = ArrayOfTables::new();
    for (place, (fields, origin)) in
        rows.iter().filter_map(Json::as_object).zip(origins).enumerate()
    {
        let mut table =
            origin.and_then(|place| tables.get(place).cloned()).unwrap_or_else(Table::new);
        rewrite(&mut table, fields, false);
        if let Some(comments) = above.get(&place).filter(|it| !it.is_empty()) {
            let own = text(table.decor().prefix());
            let gap = if origin.is_some() { "\n\n" } else { "\n" };
            table
                .decor_mut()
                .set_prefix(format!("{comments}{gap}{}", own.trim_start_matches('\n')));
        }
        if !is_in_order {
            table.set_position(None);
        }
        rebuilt.push(table);
    }
    if let Some(last) = rebuilt.iter_mut().last().filter(|_| !orphans.is_empty()) {
        comment_after(last, usize::MAX, &format!("\n{orphans}"));
    }
    *tables = rebuilt;
}

/// Gives each row that has been added to those that `list` `had` its comments from `source`.
pub(super) fn copy_comments(list: &mut Item, had: &[Json], source: &Item) -> Option<()> {
    let rows_of = |item: &Item| json_of_value(&item.clone().into_value().ok()?).as_array().cloned();
    let (rows, originals) = (rows_of(list)?, rows_of(source)?);
    for (place, (row, origin)) in rows.iter().zip(align(had, &rows)).enumerate() {
        let from = originals.iter().position(|it| origin.is_none() && it == row);
        match (from, &mut *list, source) {
            (Some(from), Item::ArrayOfTables(tables), Item::ArrayOfTables(source)) => {
                let (table, mut copy) = (tables.get_mut(place)?, detached(source.get(from)?));
                if let Some(above) = table.decor().prefix() {
                    copy.decor_mut().set_prefix(above.clone());
                }
                *table = copy;
            }
            (Some(from), Item::Value(Value::Array(list)), Item::Value(Value::Array(source))) => {
                let (beside, _) = gaps(source).into_iter().nth(from + 1)?;
                let (own, below) = gaps(list).into_iter().nth(place + 1)?;
                if own.is_empty() && below.starts_with('\n') {
                    match list.get_mut(place + 1) {
                        Some(next) => next.decor_mut().set_prefix(beside + &below),
                        None => list.set_trailing(beside + &below),
                    }
                }
            }
            _ => {}
        }
    }
    Some(())
}
