//! Imports what NPCs say, from any of the old formats.

use super::formats::ini::{Entry, Ini};
use super::formats::json::Record;
use super::formats::server_pubs::{self, Cursor, Dialect};
use super::pubs::Pubs;
use super::setup::Setup;
use super::source::Source;
use super::write::{self, ExtraKeys};
use crate::content::document::quoted;
use crate::content::drops::percent;
use crate::content::report::{Place, Report};
use crate::content::settings::ACT_MS;
use crate::protocol::{MAX_CHAR, text};

struct Talk {
    npc: i32,
    place: Place,
    lines: Vec<String>,
    chance: f64,
    period_ms: Option<i64>,
}

/// Returns the keys of each NPC that talks.
pub(super) fn read(source: &mut Source, setup: &Setup, pubs: &Pubs) -> ExtraKeys {
    let mut copies = Vec::from_iter(setup.data_ini(source, ["SpeechFile", "speech.ini"], from_ini));
    copies.extend(pubs.read_npc_json(|npc, record| from_json(npc, record, &mut source.report)));
    copies.extend(server_pubs::read(
        source,
        ["serv_chats.epf", "ttd001.etf"],
        ["ETF"; 2],
        from_pub,
    ));
    copies.iter_mut().for_each(|(_, found)| found.retain(|talk| !talk.lines.is_empty()));
    let found = source.first_with_rows("lines of speech", copies);
    source.counts.insert("talking_npcs", found.len());
    source.counts.insert("talk_messages", found.iter().map(|talk| talk.lines.len()).sum());

    let mut by_npc = ExtraKeys::new();
    let has_pubs = source.report.errors.is_empty();
    for Talk { npc, place, lines, chance, period_ms } in found.into_iter().filter(|_| has_pubs) {
        let mut warn = |message: &str| source.report.warn(&place, format!("NPC {npc} {message}"));
        if !pubs.npcs.has(npc) || by_npc.contains_key(&npc) {
            warn("is not in the pub, or has speech already; these lines are left out");
            continue;
        }
        let cleaned = Vec::from_iter(lines.iter().map(|line| text::clean(line, MAX_CHAR as usize)));
        if cleaned != lines {
            warn("has a line that is too long or that clients cannot show; it is cut or mended");
        }
        let mut toml = format!("talk_chance = \"{}\"\n", percent(chance.clamp(0.0, 1.0)));
        toml.extend(period_ms.map(|ms| format!("talk_ms = {ms}\n")));
        toml += &write::list("talk", cleaned.iter().map(|line| quoted(line) + ",\n"));
        by_npc.insert(npc, toml);
    }
    by_npc
}

fn from_ini(ini: &Ini, report: &mut Report) -> Vec<Talk> {
    let firsts = ini.entries.iter();
    let firsts = firsts
        .filter_map(|(key, entry)| Some((key.strip_suffix(".speech.1")?.parse().ok()?, entry)));
    let talk = |(npc, first): (i32, &Entry)| {
        let lines = (1..).map_while(|line| ini.entries.get(&format!("{npc}.speech.{line}")));
        let chance = ini.number(&format!("{npc}.chance"), report).unwrap_or(0.0);
        if chance <= 0.0 || chance > 1.0 {
            let fault = format!("NPC {npc} has a chance of {chance}, not one such as 25%");
            let reading = if chance > 1.0 { "is read as a percentage" } else { "never speaks" };
            report.warn(&first.place, format!("{fault}; it {reading}"));
        }
        let seconds = ini.number(&format!("{npc}.frequency"), report);
        let period_ms = seconds.map(|seconds| (seconds * 1000.0).round() as i64);
        Talk {
            npc,
            place: first.place.clone(),
            lines: lines.map(|entry| entry.value.clone()).collect(),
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
                &entry.place,
                format!("{key} is left out, since lines count from 1 without a gap"),
            );
        }
    }
    found
}

fn from_json(npc: i32, record: &Record, report: &mut Report) -> Talk {
    let rows = record.list("talk_messages").iter();
    let lines = Vec::from_iter(rows.filter_map(|row| Some(row.get("message")?.as_str()?.into())));
    let [percent] = match lines.is_empty() {
        true => [0],
        false => record.numbers_up_to(&record.value, [("talk_rate", 100)], report),
    };
    let chance = f64::from(percent) / 100.0;
    Talk { npc, place: record.place.clone(), lines, chance, period_ms: None }
}

fn from_pub(cursor: &mut Cursor<'_>, dialect: Dialect, place: &Place) -> Option<Talk> {
    let npc = cursor.number(2)?;
    cursor.bytes((dialect == Dialect::Epf).into())?;
    let chance = f64::from(cursor.number(1)?) / 100.0;
    let lines = (0..cursor.number(1)?).map(|_| cursor.text()).collect::<Option<_>>()?;
    Some(Talk { npc, place: place.clone(), lines, chance, period_ms: None })
}
