//! Drop tables from any of their homes, with every item keeping its true odds.

use std::collections::btree_map::{BTreeMap, Entry};

use eolib::protocol::r#pub::EnfRecord;

use super::ini::Ini;
use super::json;
use super::odds::true_odds;
use super::server_pubs::{self, Cursor, Dialect};
use super::setup::Setup;
use super::source::{Source, place};
use super::tables::Tables;
use crate::content::Counts;
use crate::content::drops::{CERTAIN, DropRow, DropTable, MAX_ROWS, RATE_SCALE, percent};
use crate::content::npc::fights;
use crate::content::pubs::schema::NPCS;
use crate::content::report::{Place, Report};
use crate::protocol::{MAX_SHORT, MAX_THREE};

/// One NPC's table as the source has it.
struct Found {
    npc: i32,
    place: Place,
    rows: Vec<DropRow>,
    /// Each row's percentage over 100, for an ini table, whose rows have no rates.
    written: Option<Vec<f64>>,
}

/// A row to write: with its true chance, or else with its rate.
pub(super) type Line = (DropRow, Option<f64>);

pub(super) struct Drops {
    pub by_npc: BTreeMap<i32, Vec<Line>>,
    pub counts: Counts,
}

pub(super) fn read(source: &mut Source, setup: &Setup, tables: &Tables) -> Drops {
    let mut homes = Vec::new();
    if let Some((path, ini)) = setup.data_ini(source, "DropsFile", "drops.ini") {
        homes.push((path, from_ini(&ini, &mut source.report)));
    }
    if let Some((folder, records)) = &tables.npcs().json {
        homes.push((folder.clone(), from_json(records, &mut source.report)));
    }
    homes.extend(server_pubs::read(source, ["serv_drops.epf", "dtd001.edf"], ["EDF"; 2], from_pub));
    homes.iter_mut().for_each(|(_, found)| found.retain(|table| !table.rows.is_empty()));
    let mut found = source.first_with_rows("drops", homes);
    let counts = vec![
        ("npcs_with_drops", found.len()),
        ("drop_rows", found.iter().map(|table| table.rows.len()).sum()),
    ];

    if let Some(table) = found.first().filter(|table| table.written.is_some()) {
        match setup.drop_mode {
            Some(mode) => source.taken.push(format!("drop odds as DropRateMode {mode} gives them")),
            None => source.report.warn(Place::file(&table.place.file), "the source does not give its DropRateMode, so mode 3 is assumed; --drop-mode N overrides that"),
        }
    } else {
        add_global_rows(source, setup, tables, &mut found);
    }
    let mut by_npc = BTreeMap::new();
    // Without both pubs every row would look faulty, and the import is refused anyway.
    let has_pubs = source.report.errors.is_empty();
    for table in found.into_iter().filter(|_| has_pubs) {
        let mut warn = |message: String| {
            source.report.warn(table.place.clone(), format!("NPC {} {message}", table.npc))
        };
        if tables.npcs().row(table.npc).is_none() {
            warn("is not in the pub; its drops are left out".into());
        } else if let Entry::Vacant(entry) = by_npc.entry(table.npc) {
            entry.insert(convert(&table, setup, tables, &mut warn));
        } else {
            warn("has a second drop table, which is left out".into());
        }
    }
    Drops { by_npc, counts }
}

fn from_ini(ini: &Ini, report: &mut Report) -> Vec<Found> {
    let mut found = Vec::new();
    for (key, entry) in
        ini.entries.iter().filter(|(key, entry)| *key != "Version" && !entry.value.is_empty())
    {
        let Some(npc) = key.parse::<i32>().ok().filter(|id| id.to_string() == *key) else {
            report.warn(
                entry.place.clone(),
                format!("the key {key:?} is not an NPC id, and is not imported"),
            );
            continue;
        };
        let numbers = entry.numbers(report);
        let (rows, spare) = numbers.as_chunks::<4>();
        if !spare.is_empty() {
            let fault = format!(
                "NPC {npc} has {} numbers, not whole rows of item, min, max and percent; they are skipped, as EOSERV skips them",
                numbers.len()
            );
            report.warn(entry.place.clone(), fault);
        } else if rows.len() > MAX_ROWS {
            report.error(
                entry.place.clone(),
                format!("NPC {npc} has {} drop rows; the limit is {MAX_ROWS}", rows.len()),
            );
        } else {
            let row = |[item, min, max, _]: &[f64; 4]| DropRow {
                item: *item as i32,
                min: *min as i32,
                max: *max as i32,
                rate: 0,
            };
            let written = rows.iter().map(|[.., percent]| percent.max(0.0) / 100.0).collect();
            found.push(Found {
                npc,
                place: entry.place.clone(),
                rows: rows.iter().map(row).collect(),
                written: Some(written),
            });
        }
    }
    found
}

fn from_json(records: &[json::Record], report: &mut Report) -> Vec<Found> {
    const KEYS: [(&str, i32); 4] = [
        ("item_id", MAX_SHORT),
        ("min_amount", MAX_THREE),
        ("max_amount", MAX_THREE),
        ("rate", MAX_SHORT),
    ];
    let table = |(record, npc): (&json::Record, i32)| {
        let row = |value| {
            let [item, min, max, rate] =
                json::numbers(value, &KEYS, &record.place, report).try_into().ok()?;
            Some(DropRow { item, min, max, rate: rate.min(RATE_SCALE) })
        };
        Found {
            npc,
            place: record.place.clone(),
            rows: record.list("drops").iter().filter_map(row).collect(),
            written: None,
        }
    };
    records.iter().zip(1..).map(table).collect()
}

fn from_pub(cursor: &mut Cursor<'_>, dialect: Dialect, place: &Place) -> Option<Found> {
    let npc = cursor.number(2)?;
    let row = |cursor: &mut Cursor<'_>| {
        let (item, min, max, stored) =
            (cursor.number(2)?, cursor.number(3)?, cursor.number(3)?, cursor.number(2)?);
        // An epf rate is out of 10,000.
        let rate = if dialect == Dialect::Epf { (stored * 64 + 5) / 10 } else { stored };
        Some(DropRow { item, min, max, rate: rate.min(RATE_SCALE) })
    };
    let rows = (0..cursor.number(2)?).map(|_| row(cursor)).collect::<Option<_>>()?;
    Some(Found { npc, place: place.clone(), rows, written: None })
}

/// reoserv's global rows join the table of every NPC that can be killed, ahead of equal rates.
fn add_global_rows(source: &mut Source, setup: &Setup, tables: &Tables, found: &mut Vec<Found>) {
    #[derive(serde::Deserialize)]
    struct Global {
        drops: Option<Vec<GlobalRow>>,
    }
    #[derive(serde::Deserialize)]
    struct GlobalRow {
        item_id: i32,
        min_amount: i32,
        max_amount: i32,
        rate: i32,
    }
    let layers = setup.ron::<Global>(source, "GlobalDrops").into_iter();
    let Some((path, rows)) = layers
        .rev()
        .find_map(|(path, _, global)| Some((path, global.drops?)))
        .filter(|(_, rows)| !rows.is_empty())
    else {
        return;
    };
    for GlobalRow { item_id, rate, .. } in rows.iter().filter(|row| row.rate > 100) {
        source.report.warn(place(&path), format!("item {item_id} has the rate {rate}, which is a percentage here; it is read as 100, as reoserv reads it"));
    }
    let row = |row: &GlobalRow| DropRow {
        item: row.item_id,
        min: row.min_amount.min(row.max_amount),
        max: row.max_amount,
        // Alone among its rates, reoserv reads these as percentages.
        rate: row.rate.clamp(0, 100) * (RATE_SCALE / 100),
    };
    for (_, npc) in tables
        .npcs()
        .rows
        .iter()
        .zip(1..)
        .filter(|(row, _)| fights(&row.record::<EnfRecord>(&NPCS)))
    {
        match found.iter_mut().find(|table| table.npc == npc) {
            Some(table) => drop(table.rows.splice(..0, rows.iter().map(row))),
            None => found.push(Found {
                npc,
                place: place(&path),
                rows: rows.iter().map(row).collect(),
                written: None,
            }),
        }
    }
    source.took(format!("{} global drop rows, added to each NPC that fights", rows.len()), &path);
}

/// Works out the odds first and leaves rows out second, so that the others keep theirs.
fn convert(
    table: &Found,
    setup: &Setup,
    tables: &Tables,
    warn: &mut impl FnMut(String),
) -> Vec<Line> {
    let mode = setup.drop_mode.unwrap_or(3);
    let odds: Vec<(DropRow, f64)> = match &table.written {
        Some(written) => {
            table.rows.iter().copied().zip(true_odds(written, mode, setup.drop_rate)).collect()
        }
        None => DropTable::from_rates(table.rows.clone()).odds(),
    };
    if let Some(total) = table
        .written
        .as_ref()
        .map(|written| written.iter().sum())
        .filter(|total| mode == 3 && *total > CERTAIN)
    {
        warn(format!(
            "has drops that add up to {}; they are scaled to 100%, as EOSERV scales them",
            percent(total)
        ));
    }
    let mut keeps_rates = table.written.is_none();
    let mut kept: Vec<(DropRow, f64)> = Vec::new();
    for (row, chance) in odds {
        let mended = mend(row, chance, tables, &mut |message| {
            warn(format!("drops item {} {message}", row.item))
        });
        keeps_rates &= mended.map_or(0.0, |(_, mended)| mended) == chance;
        if mended.is_some() && kept.iter().any(|(earlier, _)| earlier.item == row.item) {
            warn(format!("lists item {} twice; both rows are kept", row.item));
        }
        kept.extend(mended);
    }
    kept.into_iter().map(|(row, chance)| (row, (!keeps_rates).then_some(chance))).collect()
}

fn mend(
    mut row: DropRow,
    mut chance: f64,
    tables: &Tables,
    warn: &mut impl FnMut(String),
) -> Option<(DropRow, f64)> {
    let fault = match row {
        _ if tables.items().row(row.item).is_none() => Some("that is not in the pub"),
        DropRow { max: ..=0, .. } => Some("with a maximum of 0"),
        _ => (chance <= 0.0).then_some("with a chance of 0"),
    };
    if let Some(fault) = fault {
        warn(format!("{fault}; the row is left out"));
        return None;
    }
    if row.min > row.max {
        warn(format!(
            "with its minimum {} above its maximum {}; they are swapped",
            row.min, row.max
        ));
        (row.min, row.max) = (row.max, row.min);
    }
    if row.max > MAX_THREE {
        warn(format!(
            "in amounts up to {}, but a stack holds {MAX_THREE}; that is the maximum now",
            row.max
        ));
        (row.min, row.max) = (row.min.min(MAX_THREE), MAX_THREE);
    }
    if row.min <= 0 {
        warn("with a minimum of 0, which drops nothing; it becomes 1, and the odds are scaled to match".into());
        chance *= f64::from(row.max) / (f64::from(row.max) - f64::from(row.min) + 1.0);
        row.min = 1;
    }
    Some((row, chance))
}
