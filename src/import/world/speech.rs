//! What NPCs say, from any of its homes.

use std::collections::BTreeMap;

use super::ini::Ini;
use super::json;
use super::server_pubs::{self, Cursor, Dialect};
use super::setup::Setup;
use super::source::Source;
use super::tables::Tables;
use crate::content::Counts;
use crate::content::report::{Place, Report};
use crate::content::settings::ACT_MS;
use crate::protocol::{MAX_CHAR, text};

pub(super) struct Talk {
    npc: i32,
    place: Place,
    pub lines: Vec<String>,
    pub chance: f64,
    pub period_ms: Option<i64>,
}

pub(super) struct Speech {
    pub by_npc: BTreeMap<i32, Talk>,
    pub counts: Counts,
}

pub(super) fn read(source: &mut Source, setup: &Setup, tables: &Tables) -> Speech {
    let mut homes = Vec::new();
    if let Some((path, ini)) = setup.data_ini(source, "SpeechFile", "speech.ini") {
        homes.push((path, from_ini(&ini, &mut source.report)));
    }
    if let Some((folder, records)) = &tables.npcs().json {
        homes.push((
            folder.clone(),
            records
                .iter()
                .zip(1..)
                .map(|(record, npc)| from_json(record, npc, &mut source.report))
                .collect(),
        ));
    }
    homes.extend(server_pubs::read(source, ["serv_chats.epf", "ttd001.etf"], ["ETF"; 2], from_pub));
    homes.iter_mut().for_each(|(_, found)| found.retain(|talk| !talk.lines.is_empty()));
    let found = source.first_with_rows("lines of speech", homes);
    let counts = vec![
        ("talking_npcs", found.len()),
        ("talk_messages", found.iter().map(|talk| talk.lines.len()).sum()),
    ];

    let mut by_npc = BTreeMap::new();
    let has_pubs = source.report.errors.is_empty();
    for mut talk in found.into_iter().filter(|_| has_pubs) {
        let mut warn = |message: &str| {
            source.report.warn(talk.place.clone(), format!("NPC {} {message}", talk.npc))
        };
        if tables.npcs().row(talk.npc).is_none() || by_npc.contains_key(&talk.npc) {
            warn("is not in the pub, or has speech already; these lines are left out");
            continue;
        }
        let cleaned: Vec<String> =
            talk.lines.iter().map(|line| text::clean(line, MAX_CHAR as usize)).collect();
        if cleaned != talk.lines {
            warn("has a line that is too long or that clients cannot show; it is cut or mended");
        }
        (talk.lines, talk.chance) = (cleaned, talk.chance.clamp(0.0, 1.0));
        by_npc.insert(talk.npc, talk);
    }
    Speech { by_npc, counts }
}

fn from_ini(ini: &Ini, report: &mut Report) -> Vec<Talk> {
    let firsts = ini
        .entries
        .iter()
        .filter_map(|(key, entry)| Some((key.strip_suffix(".speech.1")?.parse().ok()?, entry)));
    let talk = |(npc, first): (i32, &super::ini::Entry)| {
        let lines = (1..)
            .map_while(|line| ini.entries.get(&format!("{npc}.speech.{line}")))
            .map(|entry| entry.value.clone());
        let chance = ini.number(&format!("{npc}.chance"), report).unwrap_or(0.0);
        if chance <= 0.0 || chance > 1.0 {
            let reading =
                if chance > 1.0 { "it is read as a percentage" } else { "it never speaks" };
            report.warn(
                first.place.clone(),
                format!("NPC {npc} has a chance of {chance}, not one such as 25%; {reading}"),
            );
        }
        let period_ms = ini
            .number(&format!("{npc}.frequency"), report)
            .map(|seconds| (seconds * 1000.0).round() as i64);
        Talk {
            npc,
            place: first.place.clone(),
            lines: lines.collect(),
            chance: if chance > 1.0 { chance / 100.0 } else { chance },
            period_ms: period_ms.filter(|ms| ACT_MS.contains(ms)),
        }
    };
    let found: Vec<Talk> = firsts.map(talk).collect();
    for (key, entry) in &ini.entries {
        let Some((npc, line)) = key.split_once(".speech.") else { continue };
        let is_read = |talk: &Talk| {
            talk.npc.to_string() == npc
                && line.parse().is_ok_and(|line| (1..=talk.lines.len()).contains(&line))
        };
        if !found.iter().any(is_read) {
            report.warn(
                entry.place.clone(),
                format!("{key} is left out, since lines count from 1 without a gap"),
            );
        }
    }
    found
}

fn from_json(record: &json::Record, npc: i32, report: &mut Report) -> Talk {
    let lines: Vec<String> = record
        .list("talk_messages")
        .iter()
        .filter_map(|line| Some(line.get("message")?.as_str()?.to_owned()))
        .collect();
    let rate = (!lines.is_empty())
        .then(|| json::numbers(&record.value, &[("talk_rate", 100)], &record.place, report));
    let percent: i32 = rate.into_iter().flatten().sum();
    Talk {
        npc,
        place: record.place.clone(),
        lines,
        chance: f64::from(percent) / 100.0,
        period_ms: None,
    }
}

fn from_pub(cursor: &mut Cursor<'_>, dialect: Dialect, place: &Place) -> Option<Talk> {
    let npc = cursor.number(2)?;
    cursor.bytes((dialect == Dialect::Epf).into())?;
    let chance = f64::from(cursor.number(1)?) / 100.0;
    let line = |cursor: &mut Cursor<'_>| {
        cursor.number(1).and_then(|length| cursor.bytes(length)).map(text::from_bytes)
    };
    let lines = (0..cursor.number(1)?).map(|_| line(cursor)).collect::<Option<_>>()?;
    Some(Talk { npc, place: place.clone(), lines, chance, period_ms: None })
}
