//! Exports the NPC and drop tables as CSV for a spreadsheet, and imports them again.

mod cells;
mod drops;
mod merge;
mod npcs;
mod read;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use bytes::Bytes;
use serde_json::Value;

use self::drops::{SheetDrop, WrittenDrop};
use self::read::{Row, Subject};
use crate::content::World;
use crate::content::document::parse_share;
use crate::content::drops::percent;
use crate::content::files::Files;
use crate::content::names::Names;
use crate::content::report::{Place, Problem, Report};
use crate::content::world::Entry;
use crate::editor::{self, Draft, Fields, Finding, Key, Refusal};

#[derive(PartialEq)]
enum Cell {
    Text(String),
    /// A chance is written with no % sign, since a spreadsheet would save `0.004%` again as
    /// `0.00%`.
    Percent(Option<f64>),
}

impl Cell {
    fn of(value: impl ToString) -> Self {
        Self::Text(value.to_string())
    }
}

fn chance_in(value: &Value) -> Option<f64> {
    parse_share(value.as_str()?)
}

fn drops_of(entry: &Entry) -> &[Value] {
    entry.fields.get("drops").and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// Writes both sheets. With `semicolons`, they suit a spreadsheet whose decimal mark is a comma.
pub(crate) fn export(world: &World, semicolons: bool) -> Result<Files, csv::Error> {
    let (content, items) = (&world.content, world.content.item_names());
    let (columns, mut npc_rows, mut drop_rows) = (npcs::columns(), Vec::new(), Vec::new());
    for (key, entry) in &world.entries().by_key {
        let (owner, can_drop) = match key {
            Key::Npc(id) => {
                npc_rows.push(columns.iter().map(|key| npcs::cell(&entry.fields, key)).collect());
                let Some(kind) = content.npcs.get(id) else { continue };
                ([id.to_string(), kind.record.name.clone(), String::new()], kind.fights())
            }
            Key::DropTable(name) => ([String::new(), String::new(), name.clone()], true),
            Key::Other(..) => continue,
        };
        let drops = drops_of(entry).iter().filter_map(|row| WrittenDrop::read(row, &items));
        let mut rows = Vec::from_iter(drops.map(|drop| drop.cells(content)));
        rows.extend((rows.is_empty() && can_drop).then(|| [""; 6].map(Cell::of)));
        drop_rows.extend(
            rows.into_iter().map(|cells| Vec::from_iter(owner.iter().map(Cell::of).chain(cells))),
        );
    }
    Ok(Files::from([
        ("npcs.csv".into(), write(&columns, npc_rows, semicolons)?),
        ("drops.csv".into(), write(&drops::COLUMNS, drop_rows, semicolons)?),
    ]))
}

fn write(header: &[&str], rows: Vec<Vec<Cell>>, semicolons: bool) -> Result<Bytes, csv::Error> {
    // Without a byte order mark, Excel reads the file as Windows-1252.
    let mut bytes = Vec::from("\u{feff}");
    let (delimiter, decimal_mark) = if semicolons { (b';', ",") } else { (b',', ".") };
    let mut builder = csv::WriterBuilder::new();
    let mut writer =
        builder.delimiter(delimiter).terminator(csv::Terminator::CRLF).from_writer(&mut bytes);
    writer.write_record(header)?;
    for row in rows {
        writer.write_record(row.into_iter().map(|cell| match cell {
            Cell::Text(text) => cells::guard(&text),
            Cell::Percent(chance) => {
                chance.map(percent).unwrap_or_default().replace('%', "").replace('.', decimal_mark)
            }
        }))?;
    }
    writer.flush()?;
    drop(writer);
    Ok(bytes.into())
}

/// What becomes of a drop that a sheet lacks, when the sheet has other rows of its table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Missing {
    Keep,
    Delete,
}

/// What the world has and the sheets lack, which the import leaves as it is.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Kept {
    pub npcs: Vec<Key>,
    /// Tables that have drops, and no row in a sheet of drops.
    pub tables: Vec<Key>,
    /// The table and the item of each missing drop of the other tables.
    pub drops: Vec<(Key, i32)>,
}

/// The changes that importing some sheets would make.
#[derive(Default)]
pub(crate) struct Import {
    changes: BTreeMap<Key, Fields>,
    /// The place of each NPC's row. `drop_places` has the same for each drop of a table, with
    /// `None` for a drop that the sheet lacks.
    npc_places: BTreeMap<Key, Place>,
    drop_places: BTreeMap<Key, Vec<Option<Place>>>,
    /// The row number that a spreadsheet shows, for each row where it differs from the line number.
    row_numbers: BTreeMap<Place, usize>,
    pub kept: Kept,
}

impl Import {
    /// Reads sheets. Each of `files` is a name to show and its bytes.
    pub fn read(
        world: &World,
        files: &[(String, Bytes)],
        missing: Missing,
    ) -> Result<Self, Report> {
        let (mut import, mut report) = (Self::default(), Report::default());
        let sheets = files.iter().filter_map(|(name, bytes)| read::read(name, bytes, &mut report));
        let sheets = Vec::from_iter(sheets);
        let rows = sheets.iter().flat_map(|(_, rows)| rows);
        let shifted = rows.filter(|row| row.place.line != Some(row.number_on_screen));
        import.row_numbers = shifted.map(|row| (row.place.clone(), row.number_on_screen)).collect();
        let of = |wanted| {
            sheets.iter().filter(move |(subject, _)| *subject == wanted).map(|(_, rows)| rows)
        };
        for row in of(Subject::Npcs).flatten() {
            report.ok(&row.place, import.take_npc(world, row));
        }
        of(Subject::Drops).for_each(|rows| import.take_drops(world, rows, missing, &mut report));
        let [has_npcs, has_drops] =
            [Subject::Npcs, Subject::Drops].map(|subject| of(subject).next().is_some());
        for (key, entry) in &world.entries().by_key {
            if has_npcs && matches!(key, Key::Npc(_)) && !import.npc_places.contains_key(key) {
                import.kept.npcs.push(key.clone());
            }
            if has_drops && !drops_of(entry).is_empty() && !import.drop_places.contains_key(key) {
                import.kept.tables.push(key.clone());
            }
        }
        report.sort();
        report.errors.iter_mut().for_each(|error| import.name_row(error));
        if report.errors.is_empty() { Ok(import) } else { Err(report) }
    }

    fn take_npc(&mut self, world: &World, row: &Row) -> Result<(), String> {
        let id = row.number("id")?.ok_or("this row has no id")?;
        let key = Key::Npc(id.try_into().map_err(|_| format!("there can be no NPC {id}"))?);
        if let Some(first) = self.npc_places.insert(key.clone(), row.place.clone()) {
            return Err(format!("{key} is already at {first}"));
        }
        let old = editor::entry(world, &key).ok().map(|entry| &entry.fields);
        if old.is_none() && row.filled("name").is_none() {
            return Err(format!("there is no {key}; to add it, give it a name"));
        }
        let mut changed = npcs::changes(row, old)?;
        changed.extend(old.is_none().then(|| ("id".into(), id.into())));
        self.changes.extend((!changed.is_empty()).then_some((key, changed)));
        Ok(())
    }

    /// Returns the NPCs under both their old names and their new ones.
    fn npc_names(&self, world: &World) -> Names {
        let old = world.content.npcs.values().map(|kind| (kind.id, kind.record.name.as_str()));
        let new = self.changes.iter().filter_map(|(key, fields)| match key {
            Key::Npc(id) => Some((*id, fields.get("name")?.as_str()?)),
            _ => None,
        });
        let is_old_name = |id, name: &str| {
            let kind = world.content.npcs.get(&id);
            kind.is_some_and(|kind| kind.record.name.trim().to_lowercase() == name.to_lowercase())
        };
        Names::new("NPC", old.chain(new.filter(|(id, name)| !is_old_name(*id, name))))
    }

    fn take_drops(&mut self, world: &World, rows: &[Row], missing: Missing, report: &mut Report) {
        let (content, npcs, items) =
            (&world.content, self.npc_names(world), world.content.item_names());
        let owner = |row: &Row| match (drops::identify(row, "npc", &npcs)?, row.filled("table")) {
            (Some(id), None) => Ok(Key::Npc(id)),
            (None, Some(name)) => Key::of_drop_table(content, name),
            _ => Err("each row needs either an NPC or a table".to_owned()),
        };
        let mut tables = BTreeMap::<Key, Vec<(SheetDrop, Place)>>::new();
        for row in rows {
            let read = owner(row).and_then(|key| match self.drop_places.contains_key(&key) {
                true => Err(format!("the drops of {key} are in an earlier file too")),
                false => Ok((key, SheetDrop::read(row, &items)?)),
            });
            let Some((key, drop)) = report.ok(&row.place, read) else { continue };
            tables.entry(key).or_default().extend(drop.map(|drop| (drop, row.place.clone())));
        }
        for (key, rows) in tables {
            let (rows, places): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
            let written = editor::entry(world, &key).map(drops_of).unwrap_or_default();
            let (old, written): (Vec<_>, Vec<_>) = written
                .iter()
                .filter_map(|row| Some((WrittenDrop::read(row, &items)?, row)))
                .unzip();
            let merged = match merge::merge(&old, &rows, missing) {
                Ok(merged) => merged,
                Err((row, cause)) => {
                    report.error(places.get(row).cloned().unwrap_or_default(), cause);
                    continue;
                }
            };
            let new = Vec::from_iter(merged.iter().map(|merged| {
                let before = merged.old.and_then(|at| Some((old.get(at)?, *written.get(at)?)));
                merged.drop.row(before, content, &items)
            }));
            if !new.iter().eq(written) {
                let new = if new.is_empty() { Value::Null } else { new.into() };
                self.changes.entry(key.clone()).or_default().insert("drops".into(), new);
            }
            let kept = merged.iter().filter(|merged| merged.row.is_none());
            self.kept.drops.extend(kept.map(|kept| (key.clone(), kept.drop.item)));
            let places = merged.iter().map(|merged| places.get(merged.row?).cloned());
            self.drop_places.insert(key, places.collect());
        }
    }

    pub fn draft<'a>(&self, world: &'a World) -> Result<Draft<'a>, Refusal> {
        let mut draft = Draft::new(world);
        draft.amend_all(self.changes.clone())?;
        Ok(draft)
    }

    /// Describes a problem in the edited world, pointing to the sheet's row that caused it, if any.
    pub fn trace(&self, finding: &Finding) -> String {
        let (mut problem, mut steps) = (finding.problem.clone(), finding.field.split('.'));
        let place = finding.entry.as_ref().and_then(|key| match steps.next() {
            Some("drops") => {
                let places = self.drop_places.get(key)?;
                if let Some(row) = steps.next().and_then(|row| row.parse::<usize>().ok()) {
                    return places.get(row)?.as_ref();
                }
                if places.contains(&None) {
                    problem.message += " (counting the drops that the sheet lacks, which are kept without --delete-missing)";
                }
                places.iter().flatten().next()
            }
            _ => self.npc_places.get(key),
        });
        problem.place = place.cloned().unwrap_or(problem.place);
        self.name_row(&mut problem);
        problem.to_string()
    }

    fn name_row(&self, problem: &mut Problem) {
        if let Some(row) = self.row_numbers.get(&problem.place) {
            problem.message += &format!(" (row {row} in a spreadsheet)");
        }
    }
}
