//! A bot's last packets and its map, as text.

use eolib::protocol::Coords;

use super::client::Client;
use super::view::{View, coords};
use crate::content::map::Map;
use crate::protocol::geometry::at;

const SHOWN_PACKETS: usize = 12;
const PACKET_CHARS: usize = 300;
const SHOWN_TILES: i32 = 14;
const LISTED_STACKS: usize = 10;

pub(super) fn describe(client: &Client) -> String {
    let mut text = String::from("Last packets:\n");
    for entry in client.log.iter().skip(client.log.len().saturating_sub(SHOWN_PACKETS)) {
        let packet = entry.raw.describe().replacen("ServerPacket", "", 1);
        text += &format!("{:8.2} s  {packet:.PACKET_CHARS$}\n", entry.at_ms as f64 / 1000.0);
    }
    if let Some(map) = &client.view.map {
        text += &draw(&client.view, map);
    }
    text
}

pub(super) fn draw(view: &View, map: &Map) -> String {
    let Coords { x, y } = view.tile;
    let columns = (x - SHOWN_TILES).max(0)..map.width.min(x + SHOWN_TILES + 1);
    let rows = (y - SHOWN_TILES).max(0)..map.height.min(y + SHOWN_TILES + 1);
    let mut text =
        format!("\nMap {} {:?}, from ({}, {}):\n", map.id, map.name, columns.start, rows.start);
    for y in rows {
        let symbols = String::from_iter(columns.clone().map(|x| symbol(view, map, at(x, y))));
        text += &format!("{y:4}  {symbols}\n");
    }
    text += &format!("@ {} at {:?}, {} of {} HP\n", view.name, (x, y), view.hp(), view.max_hp());
    for player in view.players() {
        text += &format!("P {:?} at {:?}\n", player.name, player.tile);
    }
    for npc in view.npcs() {
        text += &format!("n {:?}, index {}, at {:?}\n", npc.name, npc.index, npc.tile);
    }
    for stack in view.ground().take(LISTED_STACKS) {
        text += &format!("$ {} {:?} at {:?}\n", stack.amount, stack.name, stack.tile);
    }
    if let more @ 1.. = view.ground().count().saturating_sub(LISTED_STACKS) {
        text += &format!("$ and {more} more\n");
    }
    text
}

fn symbol(view: &View, map: &Map, tile: Coords) -> char {
    let layers = [
        ('@', view.tile == tile),
        ('P', view.players().any(|player| coords(player.tile) == tile)),
        ('n', view.npcs().any(|npc| coords(npc.tile) == tile)),
        ('$', view.ground().any(|stack| coords(stack.tile) == tile)),
        ('#', !map.is_walkable(tile)),
        ('>', map.warp(tile).is_some()),
    ];
    layers.into_iter().find(|(_, is_there)| *is_there).map_or('.', |(symbol, _)| symbol)
}
