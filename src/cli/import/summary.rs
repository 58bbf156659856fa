//! What an import prints: what came, what did not, and what to do next. It fits one screen,
//! because each part has a fixed number of rows.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::findings::{Topic, by_topic};
use crate::cli::folders::how_to_serve;
use crate::cli::output::{self, counted};
use crate::content::report::{Problem, Report};
use crate::content::settings::Settings;
use crate::import::{Import, PlayersOutcome, REPORT_FILE};
use crate::sim::replay::printable;

const COLUMNS: usize = 100;
const WARNING_ROWS: usize = 6;

/// A folder with more unused files than this is named in their place.
const FILES_OF_A_FOLDER: usize = 8;

pub(super) fn summary(import: &Import, source: &Path, target: &Path) -> String {
    let warnings = by_topic(import, source);
    let report = printable(&target.join(REPORT_FILE).display().to_string());
    format!(
        "{}{}\n{}The full report is in {report}.\n{}",
        imported(import, target),
        not_imported(import, &warnings),
        first_warnings(&warnings),
        next_steps(import, target)
    )
}

fn new_settings(import: &Import) -> Settings {
    let config = import.files.as_ref().and_then(|files| files.get("config.toml"));
    Settings::parse("".as_ref(), config.map_or(&[], |it| it), &[], &mut Report::default())
}

fn imported(import: &Import, target: &Path) -> String {
    let counts = &import.counts;
    let nouns = [("spells", "spell"), ("shops", "shop"), ("skill_masters", "trainer")];
    let [spells, shops, trainers] =
        nouns.map(|(key, noun)| counted(output::count_of(counts, key), noun));
    let mut text = format!(
        "Imported into {}:\n  {}\n  {spells}, {shops}, {trainers}; {}\n",
        printable(&target.display().to_string()),
        output::headline(counts),
        output::running_quests(counts)
    );
    if let PlayersOutcome::Brought { from, .. } = &import.players {
        let [accounts, characters, guilds] = ["account", "character", "guild"].map(|noun| {
            let total = import.totals.iter().find(|it| it.key.strip_suffix('s') == Some(noun));
            counted(total.map_or(0, |it| it.imported as usize), noun)
        });
        text += &format!("  {accounts}, {characters}, {guilds}, from {}\n", printable(from));
    }
    text
}

fn not_imported(import: &Import, warnings: &[(Topic, Problem)]) -> String {
    let quests = BTreeSet::from_iter(warnings.iter().filter_map(|(topic, _)| match topic {
        Topic::DisabledQuest(id) => Some(*id),
        _ => None,
    }));
    let quests = Vec::from_iter(quests.iter().map(i32::to_string));
    let settings = Vec::from_iter(BTreeSet::from_iter(import.lost_settings.iter().cloned()));
    let files =
        Vec::from_iter(import.left.iter().filter(|it| !import.empty.contains(*it)).cloned());
    let mut text = [
        list(&counted(settings.len(), "setting"), &settings, 4),
        list(&counted(files.len(), "file"), &by_folder(&files), 4),
        list(&format!("{}, switched off", counted(quests.len(), "quest")), &quests, 1),
    ]
    .concat();
    if !import.left_tables.is_empty() {
        text += "  some of the old database's tables and columns\n";
    }
    if let PlayersOutcome::Brought { locked, .. } = &import.players {
        let totals = import.totals.iter().filter(|total| total.left_out > 0);
        let totals = totals.map(|it| format!("{} ({})", it.key.replace('_', " "), it.left_out));
        text += &list("in faulty rows", &Vec::from_iter(totals), 1);
        text += &list(&format!("the passwords of {}", counted(locked.len(), "account")), locked, 1);
    }
    if text.is_empty() { text } else { format!("Not imported:\n{text}") }
}

/// Names the files of one folder together, as in `data/{a.ini, b.ini}`.
fn by_folder(files: &[String]) -> Vec<String> {
    fn split(file: &str) -> (&str, &str) {
        file.split_at(file.rfind('/').map_or(0, |slash| slash + 1))
    }
    let mut names = Vec::new();
    for files in files.chunk_by(|a, b| split(a).0 == split(b).0) {
        let (folder, count) = (files.first().map_or("", |it| split(it).0), files.len());
        if count > FILES_OF_A_FOLDER && !folder.is_empty() {
            names.push(format!("{count} in {folder}"));
        } else if count == 1 || folder.is_empty() {
            names.extend_from_slice(files);
        } else {
            names.extend(files.iter().zip(1..).map(|(file, nth)| match split(file).1 {
                name if nth == 1 => format!("{folder}{{{name}"),
                name if nth == count => format!("{name}}}"),
                name => name.into(),
            }));
        }
    }
    names
}

/// Lists as many of `names` as fit in `rows`.
fn list(title: &str, names: &[String], rows: usize) -> String {
    const MORE: &str = " and more";
    let (mut text, mut row, mut rows_left) = (String::new(), format!("  {title}:"), rows - 1);
    for (name, nth) in names.iter().zip(1..) {
        let name = cut(&printable(name), COLUMNS / 2) + if nth < names.len() { "," } else { "" };
        if row.chars().count() + name.chars().count() + MORE.len() >= COLUMNS {
            if rows_left == 0 {
                row += MORE;
                break;
            }
            text += &(std::mem::replace(&mut row, "   ".into()) + "\n");
            rows_left -= 1;
        }
        row += &format!(" {name}");
    }
    if names.is_empty() { text } else { format!("{text}{row}\n") }
}

fn cut(text: &str, most_chars: usize) -> String {
    match text.chars().count() > most_chars {
        true => text.chars().take(most_chars - 3).chain("...".chars()).collect(),
        false => text.into(),
    }
}

/// Shows the warnings that the lists do not cover, as far as they fit, and counts the rest. Files
/// take turns, so that one with many faults hides no other.
pub(super) fn first_warnings(warnings: &[(Topic, Problem)]) -> String {
    let mut seen = BTreeMap::<&str, usize>::new();
    let mut ranked = Vec::new();
    for (topic, warning) in warnings {
        if matches!(topic, Topic::Players | Topic::Other | Topic::DisabledQuest(_)) {
            let nth = seen.entry(&warning.place.file).or_default();
            // A warning with no line is about a whole file, so it goes first.
            ranked.push(((*nth, *topic, warning.place.line.is_some()), warning));
            *nth += 1;
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    let mut rows = 0;
    let lines = ranked.iter().map(|(_, warning)| cut(&format!("warning: {warning}"), 3 * COLUMNS));
    let lines = Vec::from_iter(lines.take_while(|line| {
        rows += line.chars().count().div_ceil(COLUMNS);
        rows <= WARNING_ROWS
    }));
    let count = |wanted| warnings.iter().filter(|(topic, _)| *topic == wanted).count();
    let rest = [
        (ranked.len() - lines.len(), "more warning", ""),
        (count(Topic::Quest), "remark", " on quests"),
        (count(Topic::Map), "fault", " in maps"),
    ];
    let rest = rest.iter().filter(|(count, ..)| *count > 0);
    let rest = Vec::from_iter(rest.map(|(count, noun, place)| counted(*count, noun) + place));
    let rest = (!rest.is_empty()).then(|| format!("Not shown: {}.", rest.join(", ")));
    lines.into_iter().chain(rest).map(|line| line + "\n").collect()
}

pub(super) fn next_steps(import: &Import, target: &Path) -> String {
    let settings = new_settings(import);
    let mut ports = format!("port {}", settings.port);
    ports.extend(settings.websocket_port.map(|port| format!(" (and {port} for browsers)")));
    let list = if settings.server_list.url.is_some() { "" } else { ", and give server_list.url" };
    let mut lines = vec![
        how_to_serve(target),
        format!("It listens on {ports} of {}, for this machine only.", settings.host),
        "To let players in, set server.host to \"0.0.0.0\" in config.toml, and open the port in \
         your firewall."
            .into(),
        format!("To be on a server list (SLN), set server_list.announce to true{list}."),
    ];
    match &import.players {
        PlayersOutcome::LeftBehind { why, how } => lines.extend([
            String::new(),
            format!("The players were NOT imported: {why}."),
            format!("To bring them, {how}."),
        ]),
        PlayersOutcome::Brought { locked, .. } if !locked.is_empty() => lines.push(
            "To unlock an account, run in the world's folder: tilekeep account password --account \
             NAME"
                .into(),
        ),
        _ => {}
    }
    lines.iter().fold("\n".into(), |text, line| text + &printable(line) + "\n")
}
