//! The sheet of NPCs: a row for each, with the keys that fit in a cell.

use serde_json::Value;

use super::cells::{flag, is_error_value, is_same_chance, with_plain_spaces};
use super::read::Row;
use super::{Cell, chance_in};
use crate::content::drops::percent;
use crate::content::pubs::schema::{Kind, NPCS};
use crate::editor::Fields;

const FIRST: [&str; 15] = [
    "id",
    "name",
    "type",
    "level",
    "hp",
    "min_damage",
    "max_damage",
    "accuracy",
    "evade",
    "armor",
    "experience",
    "brain",
    "archetype",
    "sight",
    "leash",
];
const LAST: [&str; 5] = ["chase_distance", "act_ms", "drop_tables", TALK_CHANCE, "talk"];
const TALK_CHANCE: &str = "talk_chance_percent";

pub(super) fn columns() -> Vec<&'static str> {
    let rest = NPCS.fields.iter().map(|field| field.key).filter(|key| !FIRST.contains(key));
    FIRST.into_iter().chain(rest).chain(LAST).collect()
}

/// Returns an NPC's cell. A field of the pub is never empty, since it has a value even where it is
/// not written.
pub(super) fn cell(fields: &Fields, column: &str) -> Cell {
    let text = |value: &Value| value.as_str().map_or(value.to_string(), String::from);
    let (value, kind) = (fields.get(column), NPCS.field(column).map(|field| field.kind));
    Cell::Text(match (value, kind) {
        _ if column == TALK_CHANCE => {
            return Cell::Percent(fields.get("talk_chance").and_then(chance_in));
        }
        (Some(Value::Array(lines)), _) => Vec::from_iter(lines.iter().map(text)).join("\n"),
        (_, Some(Kind::Flag)) => {
            let is_set = value.is_some_and(|value| *value != false && *value != 0);
            if is_set { "yes" } else { "no" }.into()
        }
        (Some(value), _) => text(value),
        (None, Some(_)) => NPCS.word(column, 0),
        (None, None) => String::new(),
    })
}

/// Returns the keys that a row changes, with null for one that it clears.
pub(super) fn changes(row: &Row, old: Option<&Fields>) -> Result<Fields, String> {
    let (mut changed, blank) = (Fields::new(), Fields::new());
    for column in columns().into_iter().filter(|column| *column != "id") {
        let shown = match cell(old.unwrap_or(&blank), column) {
            Cell::Text(shown) => shown,
            Cell::Percent(before) => {
                let after = row.chance("talk_chance")?;
                let is_given = row.cell(column).or(row.cell("talk_chance")).is_some();
                if is_given && !is_same_chance(before, after) {
                    changed.insert("talk_chance".into(), after.map(percent).into());
                }
                continue;
            }
        };
        let is_changed = |cell: &&str| with_plain_spaces(cell) != with_plain_spaces(shown.trim());
        let Some(cell) = row.cell(column).filter(is_changed) else { continue };
        if is_error_value(cell) {
            return Err(format!(
                "{column} is {cell:?}, the spreadsheet's own error; put an apostrophe before text that starts with = + - or @"
            ));
        }
        let value = value(row, column, cell, &shown)?;
        // An emptied pub field probably does not mean 0. It is more likely a mistake, or a sheet
        // that lists only changes.
        if value.is_null() && NPCS.field(column).is_some() {
            if Cell::Text(shown) == self::cell(&blank, column) {
                continue;
            }
            return Err(format!("{column} is empty; fill it in, or leave the column out"));
        }
        let fields = Fields::from_iter((!value.is_null()).then(|| (column.into(), value.clone())));
        let [before, after] =
            [old.unwrap_or(&blank), &fields].map(|fields| self::cell(fields, column));
        let is_word = !["name", "talk"].contains(&column);
        if !matches!((&before, &after), (Cell::Text(a), Cell::Text(b)) if a == b || is_word && a.eq_ignore_ascii_case(b))
        {
            changed.insert(column.into(), value);
        }
    }
    Ok(changed)
}

/// Reads a changed cell. `shown` is the cell as it was exported.
fn value(row: &Row, column: &str, cell: &str, shown: &str) -> Result<Value, String> {
    Ok(match (column, NPCS.field(column).map(|field| field.kind)) {
        _ if cell.is_empty() => Value::Null,
        ("name", _) => cell.into(),
        ("talk" | "drop_tables", _) => {
            let as_before =
                |line: &str| shown.split('\n').find(|old| !shown.is_empty() && old.trim() == line);
            cell.lines()
                .map(str::trim)
                .filter_map(|line| as_before(line).or(Some(line).filter(|line| !line.is_empty())))
                .collect()
        }
        (_, Some(Kind::Flag)) => flag(cell).map_err(|cause| format!("{column} {cause}"))?.into(),
        ("brain" | "archetype", _) => cell.to_ascii_lowercase().into(),
        (_, Some(Kind::Words(_))) if row.number(column).is_err() => {
            cell.to_ascii_lowercase().into()
        }
        _ => row.number(column)?.into(),
    })
}
