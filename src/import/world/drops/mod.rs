//! Imports drop tables from any of the old formats, keeping each item's true odds.

mod odds;

use std::collections::btree_map::Entry;

use serde::Deserialize;

use self::odds::true_odds;
use super::formats::ini::{Ini, plain_id};
use super::formats::json::Record;
use super::formats::server_pubs::{self, Cursor, Dialect};
use super::pubs::{Pub, Pubs};
use super::setup::Setup;
use super::source::Source;
use super::write::{self, ExtraKeys};
use crate::content::drops::{CERTAIN, DropRow, MAX_ROWS, RATE_SCALE, classic_odds, percent};
use crate::content::npc::fights;
use crate::content::report::{Located, Place, Report};
use crate::protocol::{MAX_SHORT, MAX_THREE};

/// One NPC's table as the source has it.
struct Found {
    npc: i32,
    place: Place,
    rows: Vec<DropRow>,
    /// Each row's percentage divided by 100. Only an ini table has these, since its rows have no
    /// rates.
    written: Option<Vec<f64>>,
}

/// How EOSERV rolled the rows of `drops.ini`.
#[derive(Clone, Copy)]
struct Rolls {
    mode: u8,
    rate: f64,
}

impl Rolls {
    const USUAL: Self = Self { mode: 3, rate: 1.0 };

    fn read(source: &mut Source, Setup { old, drop_mode, .. }: &Setup, table: &Place) -> Self {
        let mode = drop_mode.or_else(|| {
            let entry = old.get("DropRateMode")?;
            let mode =
                Some(entry.number(&mut source.report) as u8).filter(|it| (1..=3).contains(it));
            if mode.is_none() {
                source.lose_setting(entry, &format!("is {:?}, not 1, 2 or 3", entry.value));
            }
            mode
        });
        let Some(mode) = mode else {
            let message = "the source does not give its DropRateMode, so mode 3 is assumed; \
                --drop-mode N overrides that";
            source.report.warn(Place::file(&table.file), message);
            return Self::USUAL;
        };
        source.taken.push(format!("drop odds as DropRateMode {mode} gives them"));
        let rate = (mode != 3).then(|| old.number("DropRate", &mut source.report)).flatten();
        Self { mode, rate: rate.unwrap_or(1.0).max(0.0) }
    }
}

/// Returns the key `drops` of each NPC that has any.
pub(super) fn read(source: &mut Source, setup: &Setup, pubs: &Pubs) -> ExtraKeys {
    let mut copies = Vec::from_iter(setup.data_ini(source, ["DropsFile", "drops.ini"], from_ini));
    copies.extend(pubs.read_npc_json(|npc, record| from_json(npc, record, &mut source.report)));
    copies.extend(server_pubs::read(
        source,
        ["serv_drops.epf", "dtd001.edf"],
        ["EDF"; 2],
        from_pub,
    ));
    copies.iter_mut().for_each(|(_, found)| found.retain(|table| !table.rows.is_empty()));
    let mut found = source.first_with_rows("drops", copies);
    source.counts.insert("npcs_with_drops", found.len());
    source.counts.insert("drop_rows", found.iter().map(|table| table.rows.len()).sum());

    let mut rolls = Rolls::USUAL;
    if let Some(table) = found.first().filter(|table| table.written.is_some()) {
        rolls = Rolls::read(source, setup, &table.place);
    } else {
        add_global_rows(source, setup, pubs, &mut found);
    }
    let mut by_npc = ExtraKeys::new();
    // Without both pubs every row would look faulty, and the import is refused anyway.
    let has_pubs = source.report.errors.is_empty();
    for table in found.into_iter().filter(|_| has_pubs) {
        let mut warn = |message: String| {
            source.report.warn(&table.place, format!("NPC {} {message}", table.npc))
        };
        if !pubs.npcs.has(table.npc) {
            warn("is not in the pub; its drops are left out".into());
        } else if let Entry::Vacant(entry) = by_npc.entry(table.npc) {
            entry.insert(convert(&table, rolls, pubs, &mut warn));
        } else {
            warn("has a second drop table, which is left out".into());
        }
    }
    by_npc
}

fn from_ini(ini: &Ini, report: &mut Report) -> Vec<Found> {
    let mut found = Vec::new();
    for entry in ini.data().filter(|entry| !entry.value.is_empty()) {
        let (key, place) = (&entry.key, entry.place.clone());
        let Some(npc) = plain_id(key) else {
            report.warn(place, format!("the key {key:?} is not an NPC id, and is not imported"));
            continue;
        };
        let numbers = entry.numbers(report);
        let (rows, spare) = numbers.as_chunks::<4>();
        if !spare.is_empty() {
            let fault = format!(
                "NPC {npc} has {} numbers, not whole rows of item, min, max and percent; they are skipped, as EOSERV skips them",
                numbers.len()
            );
            report.warn(place, fault);
        } else if rows.len() > MAX_ROWS {
            let fault = format!("NPC {npc} has {} drop rows; the limit is {MAX_ROWS}", rows.len());
            report.error(place, fault);
        } else {
            let written = rows.iter().map(|[.., percent]| percent.max(0.0) / 100.0).collect();
            let rows = rows.iter().map(|row| row.map(|number| number as i32));
            let rows =
                rows.map(|[item, min, max, _]| DropRow { item, min, max, rate: 0 }).collect();
            found.push(Found { npc, place, rows, written: Some(written) });
        }
    }
    found
}

fn from_json(npc: i32, record: &Record, report: &mut Report) -> Found {
    const KEYS: [(&str, i32); 4] = [
        ("item_id", MAX_SHORT),
        ("min_amount", MAX_THREE),
        ("max_amount", MAX_THREE),
        ("rate", MAX_SHORT),
    ];
    let rows = record.list("drops").iter().map(|row| {
        let [item, min, max, rate] = record.numbers_up_to(row, KEYS, report);
        DropRow { item, min, max, rate: rate.min(RATE_SCALE) }
    });
    Found { npc, place: record.place.clone(), rows: rows.collect(), written: None }
}

fn from_pub(cursor: &mut Cursor<'_>, dialect: Dialect, place: &Place) -> Option<Found> {
    let npc = cursor.number(2)?;
    let row = |cursor: &mut Cursor<'_>| {
        let [item, min, max, stored] = cursor.numbers([2, 3, 3, 2])?;
        // An epf rate is out of 10,000.
        let rate = if dialect == Dialect::Epf { (stored * 64 + 5) / 10 } else { stored };
        Some(DropRow { item, min, max, rate: rate.min(RATE_SCALE) })
    };
    let rows = (0..cursor.number(2)?).map(|_| row(cursor)).collect::<Option<_>>()?;
    Some(Found { npc, place: place.clone(), rows, written: None })
}

/// Adds reoserv's global rows to the table of every NPC that can be killed. They are rolled before
/// the NPC's own rows of the same rate.
fn add_global_rows(source: &mut Source, setup: &Setup, pubs: &Pubs, found: &mut Vec<Found>) {
    #[derive(Deserialize)]
    struct Global {
        drops: Option<Vec<GlobalRow>>,
    }
    #[derive(Deserialize)]
    struct GlobalRow {
        item_id: i32,
        min_amount: i32,
        max_amount: i32,
        rate: i32,
    }
    let global = setup.ron_list(source, "GlobalDrops", |global: Global| global.drops);
    let Some((path, rows)) = global.filter(|(_, rows)| !rows.is_empty()) else { return };
    for GlobalRow { item_id, rate, .. } in rows.iter().filter(|row| row.rate > 100) {
        source.report.warn(&path, format!("item {item_id} has the rate {rate}, which is a percentage here; it is read as 100, as reoserv reads it"));
    }
    let row = |row: &GlobalRow| DropRow {
        item: row.item_id,
        min: row.min_amount.min(row.max_amount),
        max: row.max_amount,
        // Unlike its other rates, reoserv reads the global ones as percentages.
        rate: row.rate.clamp(0, 100) * (RATE_SCALE / 100),
    };
    let rows = Vec::from_iter(rows.iter().map(row));
    for (npc, _) in pubs.npcs.records().filter(|(_, record)| fights(record)) {
        match found.iter_mut().find(|table| table.npc == npc) {
            Some(table) => table.rows = [&rows[..], &table.rows].concat(),
            None => {
                found.push(Found { npc, place: path.place(), rows: rows.clone(), written: None })
            }
        }
    }
    source.took(format!("{} global drop rows, added to each NPC that fights", rows.len()), &path);
}

/// Writes an NPC's `drops`. The odds are worked out before faulty rows are left out, so that the
/// remaining rows keep their odds.
fn convert(
    table: &Found,
    Rolls { mode, rate }: Rolls,
    pubs: &Pubs,
    warn: &mut impl FnMut(String),
) -> String {
    let odds: Vec<(DropRow, f64)> = match &table.written {
        Some(written) => table.rows.iter().copied().zip(true_odds(written, mode, rate)).collect(),
        None => classic_odds(table.rows.clone()),
    };
    let total: f64 = table.written.iter().flatten().sum();
    if mode == 3 && total > CERTAIN {
        let total = percent(total);
        warn(format!(
            "has drops that add up to {total}; they are scaled to 100%, as EOSERV scales them"
        ));
    }
    let mut keeps_rates = table.written.is_none();
    let mut kept: Vec<(DropRow, f64)> = Vec::new();
    for (row, chance) in odds {
        let mended = mend(row, chance, pubs, &mut |message| {
            warn(format!("drops item {} {message}", row.item))
        });
        keeps_rates &= mended.map_or(0.0, |(_, mended)| mended) == chance;
        if mended.is_some() && kept.iter().any(|(earlier, _)| earlier.item == row.item) {
            warn(format!("lists item {} twice; both rows are kept", row.item));
        }
        kept.extend(mended);
    }
    let line = |(row, chance)| line(row, (!keeps_rates).then_some(chance), &pubs.items);
    write::list("drops", kept.into_iter().map(line))
}

/// Writes a row with its true chance, or else with its rate.
fn line(row: DropRow, chance: Option<f64>, items: &Pub) -> String {
    let mut notes = Vec::new();
    let item = items.label(row.item, &mut notes);
    let comment = String::from_iter(notes.iter().map(|name| format!(" # {name}")));
    let amount = match (row.min, row.max) {
        (1, 1) => String::new(),
        (min, max) if min == max => format!("amount = {min}, "),
        (min, max) => format!("amount = [{min}, {max}], "),
    };
    let odds = match chance {
        Some(chance) => format!("chance = \"{}\"", percent(chance)),
        None => format!("rate = {}", row.rate),
    };
    format!("{{ item = {item}, {amount}{odds} }},{comment}\n")
}

fn mend(
    mut row: DropRow,
    mut chance: f64,
    pubs: &Pubs,
    warn: &mut impl FnMut(String),
) -> Option<(DropRow, f64)> {
    let fault = match row {
        _ if !pubs.items.has(row.item) => Some("that is not in the pub"),
        DropRow { max: ..=0, .. } => Some("with a maximum of 0"),
        _ => (chance <= 0.0).then_some("with a chance of 0"),
    };
    if let Some(fault) = fault {
        warn(format!("{fault}; the row is left out"));
        return None;
    }
    let DropRow { min, max, .. } = row;
    if min > max {
        warn(format!("with its minimum {min} above its maximum {max}; they are swapped"));
        (row.min, row.max) = (max, min);
    }
    if row.max > MAX_THREE {
        let fault = format!("in amounts up to {}, but a stack holds {MAX_THREE}", row.max);
        warn(format!("{fault}; that is the maximum now"));
        (row.min, row.max) = (row.min.min(MAX_THREE), MAX_THREE);
    }
    if row.min <= 0 {
        warn("with a minimum of 0, which drops nothing; it becomes 1, and the odds are scaled to match".into());
        chance *= f64::from(row.max) / (f64::from(row.max) - f64::from(row.min) + 1.0);
        row.min = 1;
    }
    Some((row, chance))
}
