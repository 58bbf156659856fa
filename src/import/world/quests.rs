//! Quest scripts, which are taken as they are, but for a mark on those that cannot run.

use super::setup::Setup;
use super::source::{Source, place};
use crate::content::files::{Files, list_folder};
use crate::content::quest::{disable_if_faulty, quest_id_of};

/// By their paths in the new data folder. Their faults are reported when that is checked.
pub(super) fn read(source: &mut Source, setup: &Setup) -> Files {
    let mut scripts = Files::new();
    let Some(folder) = setup.path(source, "QuestDir", &source.data.clone(), "quests") else {
        return scripts;
    };
    let listing = list_folder(&folder).map_err(|error| format!("cannot be read: {error}"));
    let mut files = source.report.ok(&place(&folder), listing).unwrap_or_default();
    // Of two names for one id, the five-digit one is what EOSERV loaded.
    files.sort_by_key(|(name, _)| name.len() != "00000.eqf".len());
    for (name, path) in files {
        let name = quest_id_of(&name).map(|id| format!("quests/{id:05}.eqf"));
        let Some(name) = name.filter(|name| !scripts.contains_key(name)) else { continue };
        scripts.extend(source.read(&path).map(|script| (name, disable_if_faulty(script))));
    }
    if !scripts.is_empty() {
        source.took("quests", &folder);
    }
    scripts
}
