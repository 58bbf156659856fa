//! `tilekeep spawns`, which shows a map's spawns and tiles to an admin who has no map editor.

use clap::Args;
use serde_json::{Value, json};

use super::output::{counted, print, print_json};
use super::{Outcome, WorldChoice};
use crate::content::Content;
use crate::content::map::{Map, Spawn, names_of};
use crate::content::town::FACINGS;
use crate::protocol::MAX_CHAR;
use crate::protocol::geometry::{at, pair};

#[derive(Args)]
pub(super) struct Arguments {
    /// The map's id or name
    map: String,
    /// Draw the map's tiles too, to choose one
    #[arg(long, conflicts_with = "json")]
    draw: bool,
    /// Print the spawns as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    world: WorldChoice,
}

pub(super) fn spawns(arguments: &Arguments) -> Outcome {
    let content = arguments.world.load_saying_which()?.content;
    let id = names_of(content.maps.values().map(|map| &**map)).find(&arguments.map)?;
    let map = content.maps.get(&id).ok_or(format!("there is no map {id}"))?;
    if arguments.json {
        return print_json(map.spawns.iter().map(|spawn| to_json(&content, map, spawn)).collect());
    }
    let npcs: i32 = map.spawns.iter().map(|spawn| spawn.amount).sum();
    let title = format!("{} (map {id})", map.name.escape_debug());
    let mut lines = vec![format!(
        "{} is {} by {} tiles. It has {}, with {npcs} of at most {MAX_CHAR} NPCs.",
        title.trim_start(),
        map.width,
        map.height,
        counted(map.spawns.len(), "spawn"),
    )];
    lines.extend(map.spawns.iter().map(|spawn| describe(&content, map, spawn)));
    if arguments.draw {
        lines.push(draw(map));
    }
    print(&lines.join("\n"))
}

fn name(content: &Content, npc: i32) -> &str {
    content.npcs.get(&npc).map_or("", |kind| &kind.record.name)
}

fn source(map: &Map, spawn: &Spawn) -> String {
    spawn.place.as_deref().unwrap_or(&map.place).to_string()
}

fn facing(spawn: &Spawn) -> Option<&'static str> {
    FACINGS.get(i32::from(spawn.facing) as usize).copied().filter(|_| spawn.is_fixed())
}

fn to_json(content: &Content, map: &Map, spawn: &Spawn) -> Value {
    let [hours, event] =
        [&spawn.times.hours, &spawn.times.event].map(|it| it.as_deref().map(|(text, _)| text));
    let rare = spawn
        .rare
        .map(|it| json!({ "npc": it.npc, "name": name(content, it.npc), "chance": it.chance }));
    json!({
        "npc": spawn.npc, "name": name(content, spawn.npc), "at": pair(spawn.tile),
        "amount": spawn.amount, "speed": spawn.speed, "respawn_seconds": spawn.respawn_seconds(&content.rules),
        "facing": facing(spawn), "hours": hours, "event": event, "rare": rare,
        "source": source(map, spawn),
    })
}

fn describe(content: &Content, map: &Map, spawn: &Spawn) -> String {
    let title = |npc| format!("{} (NPC {npc})", name(content, npc));
    let Spawn { npc, tile, speed, amount, times, .. } = spawn;
    let [shortest, longest] = spawn.respawn_seconds(&content.rules);
    let range = if shortest < longest { format!(" to {longest}") } else { String::new() };
    let parts = [
        Some(format!("{amount} {} at [{}, {}]", title(*npc), tile.x, tile.y)),
        Some(format!("speed {speed}")),
        facing(spawn).map(|way| format!("facing {way}")),
        Some(format!("respawn {shortest}{range} s")),
        times.hours.as_deref().map(|(hours, _)| format!("hours {hours}")),
        times.event.as_deref().map(|(event, _)| format!("event {event:?}")),
        spawn.rare.map(|it| format!("{}% {}", (100.0 * it.chance) as f32, title(it.npc))),
    ];
    let parts = Vec::from_iter(parts.into_iter().flatten());
    format!("  {}; from {}", parts.join(", "), source(map, spawn))
}

fn draw(map: &Map) -> String {
    let ruler = String::from_iter((0..map.width).step_by(5).map(|x| format!("{x:<5}")));
    let has_a_spawn = |tile| map.spawns.iter().any(|spawn| spawn.tile == tile);
    let symbol = |tile| if has_a_spawn(tile) { 'S' } else { map.symbol(tile) };
    let row =
        |y| format!("{y:3}  {}\n", String::from_iter((0..map.width).map(|x| symbol(at(x, y)))));
    let rows = String::from_iter((0..map.height).map(row));
    let key = "S spawn   . open   # solid   : NPC boundary   > warp";
    format!("\n     {}\n{rows}\n     {key}", ruler.trim_end())
}
