//! Reads a map from its `.emf` bytes.

use std::collections::BTreeMap;

use bytes::Bytes;
use eolib::data::{EoReader, EoSerialize, decode_number, decode_string};
use eolib::protocol::map::{Emf, MapItem, MapTileSpec, MapType};

use super::fixtures::{Chest, Refill, Sign};
use super::{FIXED_SPEED, Map, Spawn, Tally, Terrain, Warp};
use crate::content::report::{Place, Report};
use crate::content::{Spot, rid};
use crate::protocol::geometry::{at, pair};
use crate::protocol::{MAX_CHAR, count, encode, text};

const HEADER_BYTES: usize = 46;

/// Where the header has the revision id, and the type.
const RID: std::ops::Range<usize> = 3..7;
const TYPE_OFFSET: usize = 31;

/// Walks a file's sections, because eolib reads zeros past the end and trusts every count.
struct Walk<'a>(&'a [u8]);

impl Walk<'_> {
    fn number(&mut self, bytes: usize) -> Option<usize> {
        usize::try_from(decode_number(self.0.split_off(..bytes)?)).ok()
    }

    fn skip(&mut self, bytes: usize) -> Option<()> {
        self.0.split_off(..bytes).map(drop)
    }

    fn list(&mut self, entry_bytes: usize) -> Option<()> {
        let entries = self.number(1)?;
        self.skip(entries * entry_bytes)
    }

    fn rows(&mut self, tile_bytes: usize) -> Option<()> {
        (0..self.number(1)?).try_for_each(|_| self.skip(1).and_then(|()| self.list(tile_bytes)))
    }

    fn up_to_signs(&mut self) -> Result<(), &'static str> {
        self.skip(HEADER_BYTES).ok_or("header")?;
        self.list(8).ok_or("NPC spawns")?;
        self.list(4).ok_or("door keys")?;
        self.list(12).ok_or("chest items")?;
        self.rows(2).ok_or("tiles")?;
        self.rows(8).ok_or("warps")?;
        (0..9).try_for_each(|_| self.rows(3)).ok_or("graphics")
    }

    /// Maps from before signs existed end without them.
    fn signs(&mut self) -> Option<Vec<((i32, i32), Sign)>> {
        let signs = if self.0.is_empty() { 0 } else { self.number(1)? };
        (0..signs).map(|_| self.sign()).collect()
    }

    fn sign(&mut self) -> Option<((i32, i32), Sign)> {
        let tile = self.0.split_off(..2)?.iter().map(|byte| decode_number(&[*byte]));
        let [x, y] = Vec::from_iter(tile).try_into().ok()?;
        let length = self.number(2)?.saturating_sub(1);
        let mut words = self.0.split_off(..length)?.to_vec();
        decode_string(&mut words);
        let title_length = decode_number(self.0.split_off(..1)?).clamp(0, count(length));
        let (title, rest) = words.split_at_checked(title_length as usize)?;
        Some(((x, y), Sign { title: text::from_bytes(title), text: text::from_bytes(rest) }))
    }
}

fn terrain(spec: MapTileSpec) -> Terrain {
    use MapTileSpec::*;
    match spec {
        NpcBoundary => Terrain::PlayersOnly,
        Wall | Edge | Chest | BankVault | Jukebox => Terrain::Solid,
        ChairDown | ChairLeft | ChairRight | ChairUp | ChairDownRight | ChairUpLeft | ChairAll => {
            Terrain::Solid
        }
        Board1 | Board2 | Board3 | Board4 | Board5 | Board6 | Board7 | Board8 => Terrain::Solid,
        _ => Terrain::Open,
    }
}

impl Map {
    /// Oddities go into the report as warnings; an error says why the file is no map.
    pub fn from_emf(
        id: i32,
        file: Bytes,
        place: Place,
        report: &mut Report,
    ) -> Result<Self, String> {
        if !file.starts_with(b"EMF") {
            return Err("is not a map: it does not start with EMF".into());
        }
        let mut walk = Walk(&file);
        walk.up_to_signs().map_err(|section| format!("is cut short in its {section}"))?;
        // eolib panics on an empty sign.
        let before_signs = file.slice(..file.len() - walk.0.len());
        let signs = walk.signs().ok_or("is cut short in its signs")?;
        let emf =
            Emf::deserialize(&EoReader::new(before_signs)).map_err(|error| error.to_string())?;
        if !(0..=MAX_CHAR).contains(&emf.width) || !(0..=MAX_CHAR).contains(&emf.height) {
            return Err(format!("has an impossible size, {} by {}", emf.width + 1, emf.height + 1));
        }
        let mut warn = |message: String| report.warn(place.clone(), message);
        if !walk.0.is_empty() {
            warn(format!("has {} spare bytes after the map; they are kept", walk.0.len()));
        }
        let mut map = Self::blank(id, emf.name.trim().into(), emf.width + 1, emf.height + 1);
        map.tally = Tally {
            is_emf: true,
            signs: signs.len(),
            chest_item_rows: emf.items.len(),
            ..Tally::default()
        };
        map.fixtures.signs = signs.into_iter().collect();
        map.fixtures.is_pk = emf.r#type == MapType::Pk;
        map.fixtures.forbids_scrolls = !emf.can_scroll;
        map.fixtures.effect = emf.timed_effect;
        map.read_tiles(&emf, &mut warn);
        map.read_chests(&emf, &mut warn);
        map.read_warps(&emf);
        map.read_spawns(&emf, &mut warn);
        map.relog = Some(at(emf.relog_x, emf.relog_y))
            .filter(|tile| *tile != at(0, 0) && map.contains(*tile));
        map.set_file(file);
        Ok(Self { place, ..map })
    }

    /// In the file too, since clients will not aim a spell at a player otherwise.
    pub(in crate::content) fn make_pk(&mut self) {
        let mut file = self.file.to_vec();
        if let Some(kind) = file.get_mut(TYPE_OFFSET).filter(|_| !self.fixtures.is_pk) {
            [*kind] = encode(MapType::Pk.into());
            let rid = rid::derive(&file);
            file.splice(RID, rid);
            self.set_file(file.into());
            self.fixtures.is_pk = true;
        }
    }

    fn read_tiles(&mut self, emf: &Emf, warn: &mut impl FnMut(String)) {
        let mut unknown = BTreeMap::new();
        for row in &emf.tile_spec_rows {
            for cell in &row.tiles {
                let tile = at(cell.x, row.y);
                self.set_terrain(tile, terrain(cell.tile_spec));
                match cell.tile_spec {
                    MapTileSpec::Wall | MapTileSpec::NpcBoundary => {}
                    MapTileSpec::Unrecognized(spec) => {
                        unknown.entry(spec).or_insert((tile, 0)).1 += 1
                    }
                    spec => drop(self.fixtures.specs.insert(pair(tile), spec)),
                }
            }
        }
        self.fixtures.has_timed_spikes =
            self.fixtures.specs.values().any(|spec| *spec == MapTileSpec::TimedSpikes);
        for (spec, (first, tiles)) in unknown {
            warn(format!(
                "unknown tile spec {spec} on {tiles} tiles, the first at ({}, {}); they act as plain tiles",
                first.x, first.y
            ));
        }
    }

    fn read_chests(&mut self, emf: &Emf, warn: &mut impl FnMut(String)) {
        let tiles = self.fixtures.specs().filter(|(_, spec)| *spec == MapTileSpec::Chest);
        self.fixtures.chests = tiles.map(|(tile, _)| (pair(tile), Chest::default())).collect();
        for (item, row) in emf.items.iter().zip(1..) {
            let MapItem { coords, key, chest_slot, item_id, spawn_time, amount } = *item;
            let Some(chest) = self.fixtures.chests.get_mut(&pair(coords)) else {
                warn(format!(
                    "chest item {row} is at ({}, {}), where there is no chest; it does nothing",
                    coords.x, coords.y
                ));
                continue;
            };
            chest.key = if chest.key > 0 { chest.key } else { key.max(0) };
            let minutes = spawn_time.max(0);
            let refill = Refill { slot: chest_slot.max(0), item: item_id, amount, minutes };
            chest.refills.extend((item_id > 0 && amount > 0).then_some(refill));
        }
    }

    fn read_warps(&mut self, emf: &Emf) {
        for row in &emf.warp_rows {
            for cell in &row.tiles {
                let (tile, warp) = (at(cell.x, row.y), &cell.warp);
                self.tally.warps += 1;
                self.tally.doors += usize::from(warp.door > 0);
                if self.is_walkable(tile) {
                    self.set_terrain(tile, Terrain::PlayersOnly);
                }
                let to = Spot { map: warp.destination_map, tile: warp.destination_coords };
                self.warps.insert(
                    (tile.x, tile.y),
                    Warp { to, level: warp.level_required, door: warp.door, line: None },
                );
            }
        }
    }

    fn read_spawns(&mut self, emf: &Emf, warn: &mut impl FnMut(String)) {
        for (npc, row) in emf.npcs.iter().zip(1..) {
            let mut speed = npc.spawn_type;
            if !(0..=FIXED_SPEED).contains(&speed) {
                warn(format!(
                    "spawn {row}, of NPC {} at ({}, {}), has speed {speed}; it acts as speed 7",
                    npc.id, npc.coords.x, npc.coords.y
                ));
                speed = FIXED_SPEED;
            }
            let (seconds, amount) = (npc.spawn_time.max(0), npc.amount.max(0));
            self.tally.spawn_rows += 1;
            self.tally.npcs_spawned += amount as usize;
            self.spawns.push(Spawn {
                npc: npc.id,
                tile: npc.coords,
                speed,
                seconds,
                amount,
                ..Spawn::default()
            });
        }
    }
}
