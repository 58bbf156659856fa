//! Reads `[[spawn]]` and `[[spawn_change]]`, which change a map's spawns and leave its file alone.

use std::collections::BTreeMap;

use super::{Map, Spawn, Terrain};
use crate::content::document::{Node, Table};
use crate::content::names::Names;
use crate::content::npc::{Known, NpcKind};
use crate::content::report::{Located, Place, Report};
use crate::protocol::geometry::{pair, square};
use crate::protocol::{MAX_CHAR, MAX_SHORT};

/// An error lists at most this many of a map's spawns.
const LISTED_SPAWNS: usize = 40;

pub(in crate::content) struct SpawnEntries<'a> {
    pub map_names: Names,
    pub known: &'a Known,
    pub kinds: &'a BTreeMap<i32, NpcKind>,
    pub spawn_radius: i32,
}

impl SpawnEntries<'_> {
    /// Applies each `[[spawn_change]]`. A removed spawn stays in its place with an amount of 0, so
    /// that the warnings about a map file's other rows have the right numbers.
    pub fn change(
        &self,
        entries: Vec<Table<'_>>,
        maps: &mut BTreeMap<i32, Map>,
        report: &mut Report,
    ) {
        // Every entry picks among the spawns as the map has them, so their order does not matter.
        let mut changes = BTreeMap::<(i32, usize), (Place, Spawn)>::new();
        for (number, mut entry) in entries.into_iter().enumerate() {
            let place = entry.node.place();
            let map = self.map_names.require_key(&mut entry, "map", report);
            let map = map.and_then(|id| maps.get(&id));
            let Some((map, (position, old))) = map.zip(self.pick(&mut entry, map, report)) else {
                continue;
            };
            let mut new = self.read_change(entry, old, map, report);
            new.source.0.entry = Some(number);
            if let Some((first, _)) = changes.insert((map.id, position), (place.clone(), new)) {
                report.error(place, format!("this spawn is already changed at {first}"));
            }
        }
        let mut raised = Vec::new();
        for ((id, position), (place, new)) in changes {
            let Some(map) = maps.get_mut(&id) else { continue };
            let Some(old) = map.spawns.get_mut(position) else { continue };
            raised.extend((new.amount > old.amount).then_some((id, place)));
            map.counts.spawn_rows -= usize::from(new.amount == 0);
            map.counts.npcs_spawned -= old.amount as usize;
            map.counts.npcs_spawned += new.amount as usize;
            map.not_in_file.insert("[[spawn_change]]");
            *old = new;
        }
        for (id, place) in raised {
            if let Some(fault) = maps.get(&id).and_then(|map| self.crowding(map, 0)) {
                report.error(place, fault);
            }
        }
    }

    /// Adds each `[[spawn]]` after its map's own spawns, whose indexes therefore stay as they are.
    pub fn add(&self, entries: Vec<Table<'_>>, maps: &mut BTreeMap<i32, Map>, report: &mut Report) {
        for (number, mut entry) in entries.into_iter().enumerate() {
            let place = entry.node.place();
            let tile_place = entry.peek(&["at"]).map_or(place.clone(), |node| node.place());
            let map = self.map_names.require_key(&mut entry, "map", report);
            let npc = self.known.npcs.require_key(&mut entry, "npc", report);
            let has_own_time = entry.peek(&["respawn_seconds"]).is_some();
            let spawn =
                Spawn::read(npc, entry, self.known, report).map(|it| Spawn { has_own_time, ..it });
            let Some((map, mut spawn)) = map.and_then(|id| maps.get_mut(&id)).zip(spawn) else {
                continue;
            };
            if let Some(fault) = self.tile_fault(&spawn, map) {
                report.error(tile_place, fault);
            } else if let Some(fault) = self.crowding(map, spawn.amount) {
                report.error(place, fault);
            } else {
                map.counts.spawn_rows += 1;
                map.counts.npcs_spawned += spawn.amount as usize;
                map.not_in_file.insert("[[spawn]]");
                spawn.source.0.entry = Some(number);
                map.spawns.push(spawn);
            }
        }
    }

    /// Returns the spawn that an entry picks, with its position among the map's.
    fn pick<'m>(
        &self,
        entry: &mut Table<'_>,
        map: Option<&'m Map>,
        report: &mut Report,
    ) -> Option<(usize, &'m Spawn)> {
        let errors_before = report.errors.len();
        let npc = entry.require(report, "npc").and_then(|node| self.read_npc(node, map, report));
        let tile = entry.get("at").and_then(|node| node.tile(report, "[x, y]"));
        let nth = entry.integer(report, "nth", 1..=MAX_CHAR as usize);
        let (map, npc) = map.zip(npc).filter(|_| report.errors.len() == errors_before)?;
        let of_npc = map.spawns.iter().enumerate().filter(|(_, it)| npc.contains(&it.npc));
        let matches = of_npc.clone().filter(|(_, it)| tile.is_none_or(|tile| tile == it.tile));
        let matches = Vec::from_iter(matches);
        let cause = match (matches.get(nth.unwrap_or(1) - 1), matches.len()) {
            (Some(picked), found) if found == 1 || nth.is_some() => return Some(*picked),
            (None, _) => "matches no spawn".into(),
            (_, found) if tile.is_none() => format!("matches {found} spawns, so add at = [x, y]"),
            (_, found) => format!("matches {found} spawns, so add nth = 1 to {found}"),
        };
        let mut listed = Vec::from_iter(of_npc.map(|(_, spawn)| spawn));
        if listed.is_empty() {
            listed.extend(&map.spawns);
        }
        let listed = self.list(&listed);
        entry.node.fail(report, format!("this spawn_change {cause}; map {} has {listed}", map.id))
    }

    /// Returns the ids that an `npc` may mean. A map file's row may name an NPC that the world
    /// lacks, and a name that several NPCs share is clear enough if the map has only one of them.
    fn read_npc(&self, node: Node<'_>, map: Option<&Map>, report: &mut Report) -> Option<Vec<i32>> {
        match node.as_str().map(|name| self.known.npcs.ids_of(name)) {
            None if node.as_integer().is_some() => Some(vec![node.integer(report, 0..=MAX_SHORT)?]),
            Some(ids) if !ids.is_empty() => map.map(|_| ids.into()),
            _ => self.known.npcs.require(node, report).map(|id| vec![id]),
        }
    }

    fn list(&self, spawns: &[&Spawn]) -> String {
        let title = |spawn: &&Spawn| {
            let name = self.kinds.get(&spawn.npc).map_or("unknown", |kind| &kind.record.name);
            format!("{name} (NPC {}) at [{}, {}]", spawn.npc, spawn.tile.x, spawn.tile.y)
        };
        let listed = Vec::from_iter(spawns.iter().take(LISTED_SPAWNS).map(title)).join(", ");
        match spawns.len() {
            0 => "none of its own".into(),
            1..=LISTED_SPAWNS => listed,
            all => format!("{listed} and {} more", all - LISTED_SPAWNS),
        }
    }

    fn read_change(
        &self,
        mut entry: Table<'_>,
        old: &Spawn,
        map: &Map,
        report: &mut Report,
    ) -> Spawn {
        let (node, errors_before) = (entry.node, report.errors.len());
        let remove = entry.flag(report, "remove");
        if remove == Some(true) {
            for other in entry.into_entries() {
                report.error(other, format!("{} does nothing beside remove = true", other.key));
            }
            return Spawn { amount: 0, place: Some(node.place().into()), ..old.clone() };
        }
        if remove.is_none() && entry.is_read() && report.errors.len() == errors_before {
            report.error(node, "this spawn_change needs remove = true, or a key to change");
        }
        let tile = entry.get("move_to").and_then(|node| node.tile(report, "[x, y]"));
        let has_own_time = entry.peek(&["respawn_seconds"]).is_some();
        let moved = Spawn { tile: tile.unwrap_or(old.tile), has_own_time, ..old.clone() };
        let new = moved.with_keys(entry, self.known, report);
        // A fault that the map came with stays as harmless as it was.
        let is_new = tile.is_some() || self.tile_fault(old, map).is_none();
        if let Some(fault) = self.tile_fault(&new, map).filter(|_| is_new) {
            report.error(node, fault);
        }
        new
    }

    /// Says why a spawn's NPCs could never appear, if they could not.
    fn tile_fault(&self, spawn: &Spawn, map: &Map) -> Option<String> {
        let (tile, radius, id) = (pair(spawn.tile), self.spawn_radius, map.id);
        if !map.contains(spawn.tile) {
            let size = format!("which is {} by {} tiles", map.width, map.height);
            return Some(format!("{tile:?} is off map {id}, {size}; tiles count from 0"));
        }
        // An NPC that is fixed or does not fight appears on its exact tile, even on a wall.
        let fights = spawn.kinds().filter_map(|id| self.kinds.get(&id)).any(NpcKind::fights);
        let has_room = square(spawn.tile, radius).any(|it| map.terrain(it) == Terrain::Open);
        (fights && !spawn.is_fixed() && !has_room).then(|| {
            let cause =
                format!("each tile within {radius} of it is a wall, a warp or an NPC boundary");
            format!("no NPC can appear at {tile:?} on map {id}, since {cause}")
        })
    }

    /// Says that a map would have too many NPCs with `more` of them, if it would.
    fn crowding(&self, map: &Map, more: i32) -> Option<String> {
        let works = |it: &&Spawn| self.kinds.contains_key(&it.npc) && map.contains(it.tile);
        let npcs = more + map.spawns.iter().filter(works).map(|it| it.amount).sum::<i32>();
        let limit = format!("a map holds at most {MAX_CHAR}, whatever their hours and events");
        (npcs > MAX_CHAR).then(|| format!("this makes {npcs} NPCs on map {}, and {limit}", map.id))
    }
}
