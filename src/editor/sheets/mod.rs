//! Exports the NPC and drop tables as CSV for a spreadsheet, and imports them again.

mod cells;
mod drops;
mod merge;
mod npcs;
mod read;
mod terms;
#[cfg(test)]
mod tests;
mod true_chances;

use std::collections::BTreeMap;
use std::iter::repeat_with;

use bytes::Bytes;
use serde_json::Value;

use self::drops::{Roll, SheetDrop, WrittenDrop};
use self::merge::Sheet;
use self::read::{Row, Subject};
use crate::content::World;
use crate::content::document::parse_share;
use crate::content::drops::percent;
use crate::content::files::Files;
use crate::content::names::Names;
use crate::content::report::{Place, Problem, Report};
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

/// Writes both sheets. With `semicolons`, they suit a spreadsheet whose decimal mark is a comma.
pub(crate) fn export(world: &World, semicolons: bool) -> Result<Files, csv::Error> {
    let (content, items) = (&world.content, world.content.item_names());
    let drop_columns = drops::columns();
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
        let rows = Roll::BOTH.into_iter().flat_map(|roll| {
            let (items, chances) = (&items, true_chances::of(content, key, entry, roll));
            roll.rows(entry).iter().enumerate().filter_map(move |(position, row)| {
                let chance = chances.get(&position).copied();
                Some(WrittenDrop::read(row, items)?.cells(roll, chance, content))
            })
        });
        let mut rows = Vec::from_iter(rows);
        rows.extend((rows.is_empty() && can_drop).then(Vec::new));
        drop_rows.extend(rows.into_iter().map(|cells| {
            let cells = owner.iter().map(Cell::of).chain(cells).chain(repeat_with(|| Cell::of("")));
            Vec::from_iter(cells.take(drop_columns.len()))
        }));
    }
    Ok(Files::from([
        ("npcs.csv".into(), write(&columns, npc_rows, semicolons)?),
        ("drops.csv".into(), write(&drop_columns, drop_rows, semicolons)?),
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
    /// The same for each missing drop whose roll or terms the sheet has no column for.
    pub unshown_drops: Vec<(Key, i32)>,
}

/// The changes that importing some sheets would make.
#[derive(Default)]
pub(crate) struct Import {
    changes: BTreeMap<Key, Fields>,
    /// The place of each NPC's row. `drop_places` has the same for each drop of each of an
    /// entry's lists, with `None` for a drop that the sheet lacks.
    npc_places: BTreeMap<Key, Place>,
    drop_places: BTreeMap<Key, BTreeMap<&'static str, Vec<Option<Place>>>>,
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
            let is_empty = Roll::BOTH.iter().all(|roll| roll.rows(entry).is_empty());
            if has_drops && !is_empty && !import.drop_places.contains_key(key) {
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
            let read = owner(row).and_then(|key| {
                if self.drop_places.contains_key(&key) {
                    return Err(format!("the drops of {key} are in an earlier file too"));
                }
                match (SheetDrop::read(row, &items)?, &key) {
                    (Some(SheetDrop { roll: Some(Roll::Extra), .. }), Key::DropTable(_)) => {
                        Err("a shared table is one roll, so only an NPC has extra drops".into())
                    }
                    (drop, _) => Ok((key, drop)),
                }
            });
            let Some((key, drop)) = report.ok(&row.place, read) else { continue };
            tables.entry(key).or_default().extend(drop.map(|drop| (drop, row.place.clone())));
        }
        let mut columns = drops::columns();
        columns.retain(|column| rows.iter().any(|row| row.cell(column).is_some()));
        let sheet = Sheet { columns, missing };
        for (key, rows) in tables {
            if let Err((row, cause)) = self.take_table(world, &items, &sheet, key, &rows) {
                report.error(rows.get(row).map(|row| row.1.clone()).unwrap_or_default(), cause);
            }
        }
    }

    fn take_table(
        &mut self,
        world: &World,
        items: &Names,
        sheet: &Sheet,
        key: Key,
        rows: &[(SheetDrop, Place)],
    ) -> Result<(), merge::Refused> {
        let entry = editor::entry(world, &key).ok();
        let lists = Roll::BOTH.map(|roll| {
            let written = entry.map(|entry| roll.rows(entry)).unwrap_or_default().iter();
            let read = written.filter_map(|row| Some((WrittenDrop::read(row, items)?, row)));
            let (old, written): (Vec<_>, Vec<_>) = read.unzip();
            (roll, old, written)
        });
        let given = Vec::from_iter(rows.iter().map(|(drop, _)| drop));
        let merged = sheet.merge(lists.each_ref().map(|(_, old, _)| &old[..]), &given)?;
        for ((roll, old, written), merged) in lists.into_iter().zip(merged) {
            let new = Vec::from_iter(merged.iter().map(|merged| {
                let before = merged.old.and_then(|at| Some((old.get(at)?, *written.get(at)?)));
                merged.drop.row(before, &world.content, items)
            }));
            if !new.iter().eq(written) {
                let new = if new.is_empty() { Value::Null } else { new.into() };
                self.changes.entry(key.clone()).or_default().insert(roll.key().into(), new);
            }
            for kept in merged.iter().filter(|merged| merged.row.is_none()) {
                let list = match sheet.can_show(roll, &kept.drop) {
                    true => &mut self.kept.drops,
                    false => &mut self.kept.unshown_drops,
                };
                list.push((key.clone(), kept.drop.item));
            }
            let places = merged.iter().map(|merged| Some(rows.get(merged.row?)?.1.clone()));
            self.drop_places.entry(key.clone()).or_default().insert(roll.key(), places.collect());
        }
        Ok(())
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
            Some(list @ ("drops" | "extra_drops")) => {
                let places = self.drop_places.get(key)?.get(list)?;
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
