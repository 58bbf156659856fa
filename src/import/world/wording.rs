//! The lines of the old server's language file that have a twin among our notices.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::formats::ini::Ini;
use super::setup::Setup;
use super::source::Source;
use crate::content::document::quoted;
use crate::content::notice::{MAX_NOTICE_CHARS, pieces};
use crate::protocol::text;

/// Our notice, the old line, and what fills each of that line's blanks. A filling is one of our
/// blanks, or else another old line, or else a word that the old server has built in.
type Twin = (&'static str, &'static str, &'static [(&'static str, &'static str)]);

const ONE_NAME: &[(&str, &str)] = &[("1", "{name}")];
const COUPLE: &[(&str, &str)] = &[("1", "{name}"), ("2", "{partner}")];

const OF_EOSERV: &[Twin] = &[
    ("no_whispers", "whisper_blocked", ONE_NAME),
    ("guild_joined", "guild_join", ONE_NAME),
    ("guild_left", "guild_leave", ONE_NAME),
    ("guild_disbanded", "guild_disband", ONE_NAME),
    ("was_kicked", "announce_removed", &[("1", "{name}"), ("2", "{admin}"), ("3", "kicked")]),
    ("was_jailed", "announce_removed", &[("1", "{name}"), ("2", "{admin}"), ("3", "jailed")]),
    ("was_banned", "announce_removed", &[("1", "{name}"), ("2", "{admin}"), ("3", "banned")]),
    ("was_muted", "announce_muted", &[("1", "{name}"), ("2", "{admin}"), ("3", "banned")]),
    ("evacuation", "map_evacuate", &[("1", "{seconds}")]),
    ("shutdown_off", "server_shutdown_cancelled", &[]),
    ("wedding_begins", "wedding_wait", &[]),
    ("wedding_welcome", "wedding_text1", COUPLE),
    ("wedding_sermon", "wedding_text2", &[]),
    ("wedding_question", "wedding_doyou", COUPLE),
    ("wedding_answer", "wedding_ido", &[]),
    ("wedding_done", "wedding_finish1", COUPLE),
    ("wedding_is_off", "wedding_error", &[]),
];

/// reoserv calls the one whom the priest addresses the partner.
const SWAPPED_COUPLE: &[(&str, &str)] = &[("partner", "{name}"), ("name", "{partner}")];
const DELAY_KEY: &str = "marriage.ceremony_start_delay_seconds";

const OF_REOSERV: &[Twin] = &[
    (
        "was_kicked",
        "announce_remove",
        &[("victim", "{name}"), ("name", "{admin}"), ("method", "kicked")],
    ),
    (
        "was_jailed",
        "announce_remove",
        &[("victim", "{name}"), ("name", "{admin}"), ("method", "jailed")],
    ),
    (
        "was_banned",
        "announce_remove",
        &[("victim", "{name}"), ("name", "{admin}"), ("method", "banned")],
    ),
    ("was_muted", "announce_mute", &[("victim", "{name}"), ("name", "{admin}")]),
    ("global_locked", "announce_global", &[("name", "{admin}"), ("state", "off")]),
    ("global_unlocked", "announce_global", &[("name", "{admin}"), ("state", "on")]),
    ("global_is_locked", "global_locked", &[]),
    ("evacuation", "evacuate_warning", &[("seconds", "{seconds}")]),
    ("wedding_begins", "wedding_start", &[("delay", DELAY_KEY)]),
    ("wedding_welcome", "wedding_one", SWAPPED_COUPLE),
    ("wedding_sermon", "wedding_two", &[]),
    ("wedding_question", "wedding_do_you", SWAPPED_COUPLE),
    ("wedding_answer", "wedding_i_do", &[]),
    ("wedding_done", "wedding_five", SWAPPED_COUPLE),
    ("wedding_is_off", "wedding_error", &[]),
];

type Lines = BTreeMap<String, String>;

/// Returns the `[wording]` table, or an empty string.
pub(super) fn read(source: &mut Source, setup: &Setup) -> String {
    let found = match setup.reoserv {
        Some(_) => of_reoserv(source, setup).map(|found| (found, OF_REOSERV)),
        None => of_eoserv(source, setup).map(|found| (found, OF_EOSERV)),
    };
    let lines = found.map(|((path, lines), twins)| notices(source, &path, &lines, twins));
    match lines.unwrap_or_default() + &guild_date(source, setup) {
        lines if lines.is_empty() => lines,
        lines => format!("[wording]\n{lines}"),
    }
}

fn of_eoserv(source: &mut Source, setup: &Setup) -> Option<(PathBuf, Lines)> {
    let usual = setup.old.built_in("ServerLanguage")?;
    let usual = source.resolve(&usual.value).ok().flatten();
    let path = setup.path(source, "ServerLanguage", usual)?;
    let entries = Ini::read(source, &path).entries.into_iter();
    Some((path, entries.map(|(key, entry)| (key, entry.value)).collect()))
}

fn of_reoserv(source: &mut Source, setup: &Setup) -> Option<(PathBuf, Lines)> {
    // If there is no such file, a changed `server.lang` is left unread, and so gets its warning.
    let name = format!("{}.ron", setup.old.peek("server.lang")?.value);
    let path = source.resolve(&format!("config/lang/{name}")).ok()??;
    setup.old.get("server.lang");
    let read =
        ron::from_str::<ron::Value>(&source.read_text(&path)?).map(ron::Value::into_rust::<Lines>);
    let Ok(Ok(mut lines)) = read else {
        source
            .report
            .warn(&path, "is not a list of lines in RON, so its words are not carried over");
        return None;
    };
    lines.extend(setup.old.peek(DELAY_KEY).map(|entry| (DELAY_KEY.into(), entry.value.clone())));
    Some((path, lines))
}

fn notices(source: &mut Source, path: &Path, lines: &Lines, twins: &[Twin]) -> String {
    let mut toml = Vec::new();
    for (ours, theirs, fillings) in twins {
        let Some(line) = lines.get(*theirs) else { continue };
        match filled(line, fillings, lines) {
            Some(line) => toml.push(format!("{ours} = {}\n", quoted(&line))),
            None => source.report.warn(
                path,
                format!(
                    "{theirs} is empty, is too long or has an unknown blank; it is not carried over"
                ),
            ),
        }
    }
    let is_left = |key: &&str| *key != DELAY_KEY && twins.iter().all(|twin| twin.1 != *key);
    let left = Vec::from_iter(lines.keys().map(String::as_str).filter(is_left)).join(", ");
    let but = if left.is_empty() { left } else { format!(" (and not of {left})") };
    source.took(format!("the wording of the {} notices that have a twin{but}", toml.len()), path);
    if path.file_stem().is_some_and(|language| !language.eq_ignore_ascii_case("en")) {
        let message = "has no words for most of tilekeep's notices, which stay in English; \
            `tilekeep wording` lists them";
        source.report.warn(path, message);
    }
    toml.concat()
}

/// Returns an old line with our blanks, if it makes a notice.
fn filled(line: &str, fillings: &[(&str, &str)], lines: &Lines) -> Option<String> {
    let mut words = String::new();
    for (plain, blank) in pieces(line) {
        words += plain;
        if let Some(blank) = blank {
            let (_, filling) = fillings.iter().find(|(known, _)| *known == blank)?;
            words += lines.get(*filling).map_or(*filling, String::as_str);
        }
    }
    let is_ours = |blank| fillings.iter().any(|(_, ours)| *ours == format!("{{{blank}}}"));
    let words = text::clean(&words, usize::MAX);
    let fits = !words.trim().is_empty() && words.chars().count() <= MAX_NOTICE_CHARS;
    (fits && pieces(&words).filter_map(|(_, blank)| blank).all(is_ours)).then_some(words)
}

/// Words the date on a guild's page as EOSERV's `strftime` format does.
fn guild_date(source: &mut Source, setup: &Setup) -> String {
    let Some(entry) = setup.old.get("GuildDateFormat") else { return String::new() };
    let parts = [("%Y", "{year}"), ("%m", "{month}"), ("%d", "{day}")];
    let line =
        parts.iter().fold(entry.value.clone(), |line, (theirs, ours)| line.replace(theirs, ours));
    let fillings = [("year", "{year}"), ("month", "{month}"), ("day", "{day}")];
    match filled(&line, &fillings, &Lines::new()).filter(|line| !line.contains('%')) {
        Some(line) => format!("guild_founded_on = {}\n", quoted(&line)),
        None => {
            source.lose_setting(entry, "is not carried over: a date here has only %Y, %m and %d");
            String::new()
        }
    }
}
