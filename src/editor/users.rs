//! Finds all that uses an entry, which therefore cannot be deleted.

use std::collections::{BTreeMap, BTreeSet};

use eolib::protocol::r#pub::{ItemType, NpcType};
use serde::Serialize;
use serde_json::Value;

use super::references::{loose_names, names};
use super::{Key, Refusal};
use crate::content::map::Map;
use crate::content::quest::{Action, Condition, HEALING_FEE, Quest};
use crate::content::world::{Entry, is_same_name};
use crate::content::{Content, GOLD, World};

/// A refusal's text names this many users.
const NAMED_USERS: usize = 5;

/// Something that refers to an entry.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct User {
    /// Its list in the world's files, such as `npc`, `map` or `quest`. A key of its own has none.
    pub list: Option<String>,
    #[cfg_attr(test, ts(type = "string | number | null"))]
    pub id: Value,
    pub title: String,
    pub file: Option<String>,
}

pub(crate) fn users(world: &World, key: &Key, entry: &Entry) -> Vec<User> {
    let (entries, content, list) = (world.entries(), &world.content, key.list());
    let is_it = |value: &Value| match (value.as_str(), entry.name()) {
        (Some(written), Some(name)) => is_same_name(written, name),
        _ => *value == entry.id,
    };
    let mut users = Vec::new();
    for (other, it) in entries.by_key.iter().filter(|(other, _)| *other != key) {
        if it.fields.iter().any(|(field, value)| names(list, field, value, &is_it)) {
            let (list, file) = (Some(other.list().into()), Some(it.file.clone()));
            users.push(User { list, id: it.id.clone(), title: it.title(other), file });
        }
    }
    for (key, _) in entries.loose.iter().filter(|(key, it)| loose_names(list, key, it, &is_it)) {
        let file = entries.loose_files.get(key).cloned();
        users.push(User { list: None, id: Value::Null, title: key.clone(), file });
    }
    let Some(id) = entry.id.as_i64().and_then(|id| i32::try_from(id).ok()) else { return users };
    if (list, id) == ("item", GOLD) {
        let title = "the game, as its money".into();
        users.insert(0, User { list: None, id: Value::Null, title, file: None });
    }

    let written =
        BTreeMap::from_iter(entries.of("map").filter_map(|(_, it)| Some((it.id.as_i64()?, it))));
    let lock = last_key(content, list, id);
    for map in content.maps.values().filter(|map| is_on_map(map, list, id, lock)) {
        let is_listed = |it: &User| it.list.as_deref() == Some("map") && it.id == map.id;
        if !users.iter().any(is_listed) {
            let file = written.get(&map.id.into()).map(|it| it.file.clone());
            users.push(User { file, ..numbered("map", map.id, &map.name) });
        }
    }
    let speaker = last_speaker(content, list, id);
    let offered = BTreeSet::from_iter(
        speaker.iter().flat_map(|it| content.quests.offered_by(*it)).map(|it| it.id),
    );
    for quest in content.quests.iter() {
        let speaks = |npc| quest.states.iter().any(|state| state.speakers().contains(&npc));
        if ids_in(quest, list).any(|it| it == id)
            || offered.contains(&quest.id)
            || speaker.is_some_and(speaks)
        {
            users.push(numbered("quest", quest.id, &quest.name));
        }
    }
    users
}

pub(super) fn refuse_if_used(key: &Key, entry: &Entry, users: Vec<User>) -> Result<(), Refusal> {
    if users.is_empty() {
        return Ok(());
    }
    let named =
        Vec::from_iter(users.iter().take(NAMED_USERS).map(|it| it.title.as_str())).join(", ");
    let more = users.len().checked_sub(NAMED_USERS).filter(|more| *more > 0);
    let more = more.map(|more| format!(" and {more} more")).unwrap_or_default();
    let cause =
        format!("{} cannot be deleted, since it is used by {named}{more}", entry.title(key));
    Err(Refusal::InUse(cause, users))
}

fn numbered(list: &str, id: i32, name: &str) -> User {
    let title =
        if name.is_empty() { format!("{list} {id}") } else { format!("{name} ({list} {id})") };
    User { list: Some(list.into()), id: id.into(), title, file: None }
}

/// Returns the number of the locks that an item opens, if no other item opens them.
fn last_key(content: &Content, list: &str, id: i32) -> Option<i32> {
    let keys =
        || content.items.iter().filter(|(_, it)| list == "item" && it.r#type == ItemType::Key);
    let (_, own) = keys().find(|(other, _)| **other == id)?;
    (keys().filter(|(_, it)| it.spec1 == own.spec1).count() == 1).then_some(own.spec1)
}

/// Returns the behaviour id by which quests know an NPC, if no other quest NPC has it.
fn last_speaker(content: &Content, list: &str, id: i32) -> Option<i32> {
    let speakers =
        || content.npcs.values().filter(|it| list == "npc" && it.record.r#type == NpcType::Quest);
    let own = speakers().find(|kind| kind.id == id)?.record.behavior_id;
    (speakers().filter(|it| it.record.behavior_id == own).count() == 1).then_some(own)
}

fn is_on_map(map: &Map, list: &str, id: i32, lock: Option<i32>) -> bool {
    let chests = || map.fixtures.chests().map(|(_, chest)| chest);
    let is_locked_by = |key| {
        key > 0 && chests().any(|it| it.key == key)
            || key > 1 && map.warps().any(|(_, it)| it.door == key)
    };
    match list {
        "npc" => map.spawns.iter().any(|spawn| spawn.kinds().any(|npc| npc == id)),
        "item" => {
            chests().flat_map(|it| &it.refills).any(|it| it.item == id)
                || lock.is_some_and(is_locked_by)
        }
        _ => false,
    }
}

/// Returns the ids of a list that a quest's script names.
pub(super) fn ids_in(quest: &Quest, list: &str) -> impl Iterator<Item = i32> {
    let named = quest.states.iter().flat_map(|state| {
        let ifs = state.steps.iter().filter_map(|step| step.condition.as_ref());
        let conditions = ifs.chain(state.rules.iter().map(|rule| &rule.condition));
        let actions = state.actions().filter_map(|(action, _)| named_by_action(action));
        actions.chain(conditions.filter_map(named_by_condition))
    });
    named.filter(move |(of, _)| *of == list).map(|(_, id)| id)
}

fn named_by_action(action: &Action) -> Option<(&'static str, i32)> {
    match *action {
        Action::GiveItem { item, .. } | Action::RemoveItem { item, .. } => Some(("item", item)),
        Action::Heal { fee: 1.., .. } => Some(("item", HEALING_FEE)),
        Action::GiveSpell(spell) => Some(("spell", spell)),
        _ => None,
    }
}

fn named_by_condition(condition: &Condition) -> Option<(&'static str, i32)> {
    match *condition {
        Condition::Not(ref condition) => named_by_condition(condition),
        Condition::KilledNpcs { npc, .. } => Some(("npc", npc)),
        Condition::UsedItem { item, .. } | Condition::Has { item, .. } | Condition::Wears(item) => {
            Some(("item", item))
        }
        Condition::UsedSpell { spell, .. } | Condition::Knows { spell, .. } => {
            Some(("spell", spell))
        }
        _ => None,
    }
}
