//! Reads a map from its `.emf` bytes.

use std::collections::BTreeMap;

use bytes::Bytes;
use eolib::data::{EoReader, EoSerialize, decode_number, decode_string};
use eolib::protocol::map::{Emf, MapItem, MapTileSpec, MapType};

use super::fixtures::{Chest, Refill, Sign};
use super::{FIXED_SPEED, Map, Spawn, Terrain, Warp, spawn_title};
use crate::content::report::{Place, Report};
use crate::content::{Spot, rid};
use crate::protocol::geometry::{at, pair};
use crate::protocol::{MAX_CHAR, count, encode, text};

const HEADER_BYTES: usize = 46;

/// The header has the revision id and the map's type at these offsets.
const RID: std::ops::Range<usize> = 3..7;
const TYPE_OFFSET: usize = 31;

/// A cursor that checks a file's sections, because eolib reads zeros past the end and trusts every
/// count.
struct Walk<'a>(&'a [u8]);

/// A sign with its `(x, y)`.
type PlacedSign = ((i32, i32), Sign);

/// The error for a file that ends in the middle of a section.
struct CutShort;

impl<'a> Walk<'a> {
    fn bytes(&mut self, length: usize) -> Result<&'a [u8], CutShort> {
        self.0.split_off(..length).ok_or(CutShort)
    }

    fn number(&mut self, bytes: usize) -> Result<usize, CutShort> {
        usize::try_from(decode_number(self.bytes(bytes)?)).or(Err(CutShort))
    }

    fn list(&mut self, entry_bytes: usize) -> Result<(), CutShort> {
        let entries = self.number(1)?;
        self.bytes(entries * entry_bytes).map(drop)
    }

    fn rows(&mut self, tile_bytes: usize) -> Result<(), CutShort> {
        (0..self.number(1)?).try_for_each(|_| self.bytes(1).and_then(|_| self.list(tile_bytes)))
    }

    /// Skips the sections before the signs. The error names the section that is cut short.
    fn up_to_signs(&mut self) -> Result<(), &'static str> {
        self.bytes(HEADER_BYTES).or(Err("header"))?;
        self.list(8).or(Err("NPC spawns"))?;
        self.list(4).or(Err("door keys"))?;
        self.list(12).or(Err("chest items"))?;
        self.rows(2).or(Err("tiles"))?;
        self.rows(8).or(Err("warps"))?;
        (0..9).try_for_each(|_| self.rows(3)).or(Err("graphics"))
    }

    /// Reads the signs. A map made before signs existed ends without this section.
    fn signs(&mut self) -> Result<Vec<PlacedSign>, CutShort> {
        let signs = if self.0.is_empty() { 0 } else { self.number(1)? };
        (0..signs).map(|_| self.sign()).collect()
    }

    fn sign(&mut self) -> Result<PlacedSign, CutShort> {
        let tile = (decode_number(self.bytes(1)?), decode_number(self.bytes(1)?));
        let length = self.number(2)?.saturating_sub(1);
        let mut words = self.bytes(length)?.to_vec();
        decode_string(&mut words);
        let title_length = decode_number(self.bytes(1)?).clamp(0, count(length));
        let (title, rest) = words.split_at(title_length as usize);
        Ok((tile, Sign { title: text::from_bytes(title), text: text::from_bytes(rest) }))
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
    /// Reads a map file. Oddities go into the report as warnings. An error says why the file is not
    /// a valid map.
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
        let signs = walk.signs().or(Err("is cut short in its signs"))?;
        let emf =
            Emf::deserialize(&EoReader::new(before_signs)).map_err(|error| error.to_string())?;
        if !(0..=MAX_CHAR).contains(&emf.width) || !(0..=MAX_CHAR).contains(&emf.height) {
            return Err(format!("has an impossible size, {} by {}", emf.width + 1, emf.height + 1));
        }
        let mut warn = |message: String| report.warn(&place, message);
        if !walk.0.is_empty() {
            warn(format!("has {} spare bytes after the map; they are kept", walk.0.len()));
        }
        let mut map = Self::blank(id, emf.name.trim().into(), emf.width + 1, emf.height + 1);
        map.is_emf = true;
        map.counts.signs = signs.len();
        map.counts.chest_item_rows = emf.items.len();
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

    /// Makes this a PK map. This changes the map's file too, since otherwise clients will not aim a
    /// spell at a player.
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
                        unknown.entry(spec).or_insert((pair(tile), 0)).1 += 1
                    }
                    spec => drop(self.fixtures.specs.insert(pair(tile), spec)),
                }
            }
        }
        self.fixtures.has_timed_spikes =
            self.fixtures.specs.values().any(|spec| *spec == MapTileSpec::TimedSpikes);
        for (spec, (first, tiles)) in unknown {
            warn(format!(
                "unknown tile spec {spec} on {tiles} tiles, the first at {first:?}; they act as plain tiles"
            ));
        }
    }

    fn read_chests(&mut self, emf: &Emf, warn: &mut impl FnMut(String)) {
        let tiles = self.fixtures.specs().filter(|(_, spec)| *spec == MapTileSpec::Chest);
        self.fixtures.chests = tiles.map(|(tile, _)| (pair(tile), Chest::default())).collect();
        for (item, row) in emf.items.iter().zip(1..) {
            let MapItem { coords, key, chest_slot, item_id, spawn_time, amount } = *item;
            let tile = pair(coords);
            let Some(chest) = self.fixtures.chests.get_mut(&tile) else {
                warn(format!(
                    "chest item {row} is at {tile:?}, where there is no chest; it does nothing"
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
                self.counts.warps += 1;
                self.counts.doors += usize::from(warp.door > 0);
                if self.is_walkable(tile) {
                    self.set_terrain(tile, Terrain::PlayersOnly);
                }
                let to = Spot { map: warp.destination_map, tile: warp.destination_coords };
                let (level, door) = (warp.level_required, warp.door);
                self.warps.insert(pair(tile), Warp { to, level, door, line: None });
            }
        }
    }

    fn read_spawns(&mut self, emf: &Emf, warn: &mut impl FnMut(String)) {
        for (mut spawn, row) in emf.npcs.iter().map(Spawn::from_row).zip(1..) {
            if !(0..=FIXED_SPEED).contains(&spawn.speed) {
                let subject = spawn_title(row, spawn.npc, spawn.tile);
                warn(format!("{subject} has speed {}; it acts as speed 7", spawn.speed));
                spawn.speed = FIXED_SPEED;
            }
            self.counts.spawn_rows += 1;
            self.counts.npcs_spawned += spawn.amount as usize;
            self.spawns.push(spawn);
        }
        super::spawn::number_rows(&mut self.spawns, 0..);
    }
}
