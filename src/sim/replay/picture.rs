//! Draws a map as text, with two characters to a tile and a line for everyone on it.

use std::collections::BTreeMap;
use std::ops::Range;

use eolib::protocol::Coords;

use super::story::{Narrator, npc_name, reason_in_words};
use crate::content::map::Terrain;
use crate::protocol::geometry::{at, distance, pair};
use crate::sim::npc::Npc;
use crate::sim::scene::Player;
use crate::sim::{MapSim, SessionId};

/// The row numbers take this many characters.
const MARGIN: usize = 5;

/// How much room a picture has.
pub struct Frame<'a> {
    /// The width in characters.
    pub width: usize,
    /// The most rows of tiles. `list_lines` is the most lines in the list of players and NPCs.
    pub rows: usize,
    pub list_lines: usize,
    /// The character to keep in the middle, where the map is larger than the frame.
    pub follow: Option<&'a str>,
}

pub(super) fn draw(sim: &MapSim, narrator: &Narrator, frame: &Frame<'_>) -> Vec<String> {
    let (centre, letters) = (focus(sim, frame.follow), letters(sim));
    let columns = window(centre.x, frame.width.saturating_sub(MARGIN) / 2, sim.scene.map.width);
    let rows = window(centre.y, frame.rows, sim.scene.map.height);
    let ruler = columns.clone().step_by(5).map(|x| format!("{x:<10}"));
    let mut lines = vec![format!("{:MARGIN$}{}", "", String::from_iter(ruler).trim_end())];
    lines.extend(rows.map(|y| {
        let tiles = columns.clone().map(|x| symbol(sim, &letters, at(x, y)));
        format!("{y:3}  {}", String::from_iter(tiles).trim_end())
    }));

    let players =
        sim.scene.players.iter().zip(letters.values()).map(|((session, player), letter)| {
            let (hp, most) = (player.character.standing.hp, player.character.stats.max_hp);
            let danger = if sim.npcs.is_marked(player.tile()) { ", on a marked tile" } else { "" };
            let line = format!(
                "@{letter} {} at {:?}, {hp} of {most} HP{danger}",
                narrator.name(*session),
                pair(player.tile())
            );
            let is_hunted = sim.npcs.living().any(|npc| npc.decision.target == Some(*session));
            (!is_hunted && player.tile() != centre, distance(centre, player.tile()), line)
        });
    let npcs = sim.npcs.living().map(|npc| {
        (npc.decision.target.is_none(), distance(centre, npc.tile), describe(sim, narrator, npc))
    });
    // Players and NPCs that are not fighting come last, so they are the first to be cut.
    let mut list: Vec<_> = players.chain(npcs).collect();
    list.sort_by_key(|(is_idle, gap, _)| (*is_idle, *gap));
    let shown =
        if list.len() > frame.list_lines { frame.list_lines.saturating_sub(1) } else { list.len() };
    let more = (shown < list.len()).then(|| format!("   and {} more", list.len() - shown));
    lines.extend(list.into_iter().take(shown).map(|(.., line)| line).chain(more));
    lines
}

/// Returns the tile of the followed player, or else of one in a fight, or else of any.
fn focus(sim: &MapSim, follow: Option<&str>) -> Coords {
    let is_followed = |player: &&Player| {
        follow.is_some_and(|name| name.eq_ignore_ascii_case(&player.character.name))
    };
    let hunted = || sim.npcs.living().find_map(|npc| sim.scene.players.get(&npc.decision.target?));
    let player = sim.scene.players.values().find(is_followed).or_else(hunted).or(sim
        .scene
        .players
        .values()
        .next());
    player.map_or(at(sim.scene.map.width / 2, sim.scene.map.height / 2), Player::tile)
}

fn window(centre: i32, room: usize, length: i32) -> Range<i32> {
    let room = crate::protocol::count(room).clamp(1, length);
    let start = centre.saturating_sub(room / 2).clamp(0, length - room);
    start..start + room
}

fn initial(name: &str) -> char {
    name.chars()
        .next()
        .filter(char::is_ascii_alphabetic)
        .map_or('?', |letter| letter.to_ascii_uppercase())
}

/// Gives each player the first letter of their name that nobody before them has, or else any free
/// one.
fn letters(sim: &MapSim) -> BTreeMap<SessionId, char> {
    let mut letters = BTreeMap::new();
    for (session, player) in sim.scene.players.iter() {
        let own = player.character.name.chars().filter(char::is_ascii_alphabetic);
        let mut choices =
            own.map(|letter| letter.to_ascii_uppercase()).chain('A'..='Z').chain('a'..='z');
        let free = choices.find(|letter| !letters.values().any(|taken| taken == letter));
        letters.insert(*session, free.unwrap_or('@'));
    }
    letters
}

fn npc_symbol(npc: &Npc) -> String {
    format!("{}{}", initial(&npc.kind.record.name), npc.index % 10)
}

fn symbol(sim: &MapSim, letters: &BTreeMap<SessionId, char>, tile: Coords) -> String {
    let player = sim.scene.player_tiles.on(tile).find_map(|session| letters.get(&session));
    let npc = || sim.npcs.tiles.on(tile).find_map(|index| sim.npcs.get(index));
    let ground = match sim.scene.map.terrain(tile) {
        _ if sim.npcs.is_marked(tile) => "! ",
        _ if sim.scene.ground.tiles().is_taken(tile) => "$ ",
        Terrain::Solid => "##",
        _ if sim.scene.map.warp(tile).is_some() => "> ",
        Terrain::PlayersOnly => ": ",
        Terrain::Open => ". ",
    };
    player
        .map(|letter| format!("@{letter}"))
        .or_else(|| npc().map(npc_symbol))
        .unwrap_or_else(|| ground.into())
}

fn describe(sim: &MapSim, narrator: &Narrator, npc: &Npc) -> String {
    let intent = npc.intent_in_words();
    let target = npc.decision.target.map(|session| format!(", after {}", narrator.name(session)));
    let summoner = npc.summoner().map(|index| format!(", summoned by {}", npc_name(sim, index)));
    format!(
        "{} {} at {:?}, {} of {} HP{}{}, {intent}: {}",
        npc_symbol(npc),
        npc_name(sim, npc.index),
        pair(npc.tile),
        npc.hp,
        npc.kind.max_hp(),
        summoner.unwrap_or_default(),
        target.unwrap_or_default(),
        reason_in_words(npc.decision.reason)
    )
}
