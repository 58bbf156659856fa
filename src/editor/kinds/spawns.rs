//! The keys of `[[spawn]]` and `[[spawn_change]]`.

use serde_json::json;

use super::*;
use crate::content::town::FACINGS;

fn place() -> [Field; 3] {
    [
        name("npc", "npcs").wide(),
        name("map", "maps").wide(),
        field("at", Control::Tile).hint("x, y"),
    ]
}

/// Describes how a spawn behaves. `hint` gives what holds without a key, from its default.
fn behaviour(hint: fn(&str) -> &str) -> Section {
    let rare = vec![
        name("npc", "npcs").label("Rare NPC").hint(hint("none")),
        chance("chance", "2%").label("Its chance"),
    ];
    let fields = [
        number("amount", hint("1")),
        number("speed", hint("1")),
        amount("respawn_seconds", hint("32")),
        choice("facing", hint(""), &FACINGS),
        field("hours", Control::Text).hint(hint("all day")),
        text("time_zone").hint(hint("the world's")),
        name("event", "events").hint(hint("always")),
        field("patrol", Control::Waypoints).hint("x,y; x,y").wide(),
        Field { fields: rare, ..field("rare", Control::Group) },
    ];
    section("Behaviour", fields).help("Speed runs from 0, the fastest, to 7, which stands still and can have a facing. Hours are written like 20:00-06:00, and a time zone like Europe/Berlin.")
}

pub(super) fn spawns() -> Kind {
    Kind {
        route: "spawns",
        list: "spawn",
        noun: "spawn",
        file: "spawns",
        columns: &["npc", "map", "at", "amount", "event"],
        starts_with: json!({}),
        sections: vec![section("Spawn", place()), behaviour(|default| default)],
        ..Kind::default()
    }
}

pub(super) fn changes() -> Kind {
    let change = [
        number("nth", "only").label("Which of equals"),
        field("move_to", Control::Tile).hint("x, y"),
        flag("remove"),
    ];
    Kind {
        route: "spawn-changes",
        list: "spawn_change",
        noun: "spawn change",
        file: "spawns",
        columns: &["npc", "map", "at", "move_to", "remove"],
        starts_with: json!({}),
        sections: vec![
            section("A map's own spawn", place().into_iter().chain(change)),
            behaviour(|_| "unchanged"),
        ],
        ..Kind::default()
    }
}
