//! How findings name things.

use eolib::protocol::Coords;

use crate::content::Content;

fn title(name: Option<&str>, noun: &str, id: i32) -> String {
    match name.map(str::trim).unwrap_or_default() {
        "" => format!("{noun} {id}"),
        name => format!("{name} ({noun} {id})"),
    }
}

pub(super) fn item(content: &Content, id: i32) -> String {
    title(Some(content.item_name(id)), "item", id)
}

pub(super) fn npc(content: &Content, id: i32) -> String {
    title(content.npcs.get(&id).map(|it| &*it.record.name), "NPC", id)
}

pub(super) fn map(content: &Content, id: i32) -> String {
    title(Some(content.map_name(id)), "map", id)
}

pub(super) fn quest(content: &Content, id: i32) -> String {
    title(content.quests.get(id).map(|it| &*it.name), "quest", id)
}

pub(super) fn spell(content: &Content, id: i32) -> String {
    title(content.spells.get(&id).map(|it| &*it.name), "spell", id)
}

pub(super) fn class(content: &Content, id: i32) -> String {
    title(content.classes.get(&id).map(|it| &*it.name), "class", id)
}

pub(super) fn spot(content: &Content, id: i32, tile: Coords) -> String {
    format!("({}, {}) on {}", tile.x, tile.y, map(content, id))
}
