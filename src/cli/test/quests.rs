//! `tilekeep test --quests`: has a bot play quests, and prints what came of each.

use std::collections::BTreeSet;

use super::junit::Case;
use super::{Arguments, Counter, indented};
use crate::World;
use crate::cli::{Outcome, output};
use crate::harness::quest_bot::{Survey, Verdict};
use crate::sim::replay::printable;

const HELP: &str = "the bot is made strong, and is carried to places that a player can reach; \
                    docs/admins/quests.md lists all of its help";

pub(super) fn play(arguments: &Arguments, world: &World, cases: &mut Vec<Case>) -> Outcome {
    let (quests, names) = (&world.content.quests, world.content.quests.names());
    let mut chosen = BTreeSet::new();
    for text in &arguments.quest {
        let id = names.find(text)?;
        quests.playable(id).ok_or(format!("quest {id} does not run; `tilekeep check` says why"))?;
        chosen.insert(id);
    }
    if chosen.is_empty() && !world.faults.is_empty() {
        let faults = Vec::from_iter(world.faults.iter().map(|it| printable(&it.to_string())));
        let (name, failure) = ("every script can run".to_owned(), faults.join("\n"));
        output::print(&format!("FAILED  {name}\n{}", indented(&failure)))?;
        cases.push(Case { class: "quests".into(), name, failure: Some(failure) });
    }
    let played = quests.running().filter(|it| chosen.is_empty() || chosen.contains(&it.id));
    let played = Vec::from_iter(played);
    if played.is_empty() && world.faults.is_empty() {
        return Err("the world has no quest that runs".into());
    }
    output::note(HELP);
    let first = arguments.seed.or(world.settings.seed).unwrap_or(0);
    let seeds = first..first + arguments.seeds.unwrap_or(1);
    let (mut counter, mut printed, mut judged) = (Counter::default(), Ok(()), 0);
    Survey::new(world).play_all(&played, seeds, arguments.threads(), |quest, seed, verdict| {
        let name = format!("quest {} {:?}", quest.id, quest.name);
        let seed = arguments.seeds.map(|_| format!(" (seed {seed})")).unwrap_or_default();
        let (text, failure) = in_words(&name, &seed, verdict);
        counter.show("");
        printed = printed.clone().and(output::print(&text));
        cases.push(Case { class: "quests".into(), name, failure });
        judged += 1;
        counter.show(&format!("{judged} of {} quests played", played.len()));
    })?;
    counter.show("");
    printed
}

/// Returns what to print of a verdict, and its failure if it has one.
fn in_words(name: &str, seed: &str, verdict: Verdict) -> (String, Option<String>) {
    let Verdict { outcome, help } = verdict;
    let snags = outcome.as_ref().err().into_iter().flatten().map(|snag| format!("{snag}{seed}"));
    let given = (!help.is_empty()).then(|| format!("given: {}", help.join("; ")));
    let details = Vec::from_iter(snags.chain(given).map(|line| printable(&line))).join("\n");
    match outcome {
        Ok(state) => {
            (format!("ok      {name}: finished in state {state}\n{}", indented(&details)), None)
        }
        Err(_) => (format!("FAILED  {name}\n{}", indented(&details)), Some(details)),
    }
}
