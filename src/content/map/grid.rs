//! Builds a map from a `[[map]]` entry with a character grid.

use std::collections::BTreeMap;

use eolib::data::encode_string;
use eolib::protocol::Coords;
use eolib::protocol::map::{
    Emf, MapGraphicRow, MapGraphicRowTile, MapItem, MapNpc, MapTileSpec, MapTileSpecRow,
    MapTileSpecRowTile, MapType, MapWarp, MapWarpRow, MapWarpRowTile,
};

use super::fixtures::Sign;
use super::placed::{self, Placed, keep_on_grid, read_placed};
use super::{MAX_DOWNLOAD_BYTES, Map, Spawn};
use crate::content::document::{Node, Table};
use crate::content::npc::Known;
use crate::content::report::{Located, Report};
use crate::content::{Spot, rid};
use crate::protocol::geometry::at;
use crate::protocol::{self, MAX_CHAR, MAX_SHORT, text};

const NAME_BYTES: usize = 24;
const GRASS: i32 = 376;
const BOULDER: i32 = 318;
const CHEST: i32 = 21;

const LAYERS: [&str; 9] =
    ["ground", "object", "overlay", "down_wall", "right_wall", "roof", "top", "shadow", "overlay2"];

#[rustfmt::skip]
const TILES: [&str; 37] = [
    "wall", "chair_down", "chair_left", "chair_right", "chair_up", "chair_down_right", "chair_up_left",
    "chair_all", "", "chest", "", "", "", "", "", "", "bank_vault", "npc_boundary", "edge", "fake_wall",
    "board1", "board2", "board3", "board4", "board5", "board6", "board7", "board8",
    "jukebox", "jump", "water", "", "arena", "", "timed_spikes", "spikes", "hidden_spikes",
];

const EFFECTS: [&str; 7] = ["none", "hp_drain", "tp_drain", "quake1", "quake2", "quake3", "quake4"];

/// What one character of the grid stands for.
#[derive(Clone, Copy, Default)]
struct Symbol {
    spec: Option<MapTileSpec>,
    graphics: [Option<i32>; 9],
}

impl Symbol {
    /// Makes the tile a chest. A tile that already has an object graphic keeps that graphic.
    fn with_chest(mut self) -> Self {
        self.spec = Some(MapTileSpec::Chest);
        self.graphics[1].get_or_insert(CHEST);
        self
    }
}

pub(in crate::content) fn read(
    mut table: Table<'_>,
    known: &Known,
    report: &mut Report,
) -> Option<Map> {
    let place = table.node.place();
    let id = table.require(report, "id").and_then(|node| node.integer(report, 1..=MAX_SHORT));
    let name = table.text(report, "name", NAME_BYTES).unwrap_or_default();
    let [pk, scrolls] = ["pk", "scrolls"].map(|key| table.flag(report, key));
    let effect = table.get("effect").and_then(|node| node.word(report, &EFFECTS));
    let mut emf = Emf {
        r#type: if pk == Some(true) { MapType::Pk } else { MapType::Normal },
        timed_effect: protocol::count(effect.unwrap_or(0)).into(),
        fill_tile: table.integer(report, "ground", 0..=MAX_SHORT).unwrap_or(GRASS),
        music_id: table.integer(report, "music", 0..=MAX_CHAR).unwrap_or(0),
        map_available: true,
        can_scroll: scrolls.unwrap_or(true),
        ..Emf::default()
    };
    let legend = read_legend(table.entries(report, "legend"), report);
    let mut chests = read_placed(&mut table, "chests", report, |chest, tile, report| {
        Some(placed::read_chest(chest, tile, &known.items, report))
    });
    let grid = table.require(report, "grid");
    let last_tile = grid.and_then(|node| draw(node, &legend, &chests, &mut emf, report));
    let spawns = table.tables(report, "spawns").into_iter().enumerate();
    let (positions, (rows, mut spawns)): (Vec<_>, (Vec<_>, Vec<_>)) = spawns
        .filter_map(|(position, spawn)| Some((position, read_spawn(spawn, known, report)?)))
        .unzip();
    super::spawn::number_rows(&mut spawns, positions);
    emf.npcs = rows;
    let mut warps =
        read_placed(&mut table, "warps", report, |warp, _, report| read_warp(warp, report));
    let mut signs =
        read_placed(&mut table, "signs", report, |sign, _, report| placed::read_sign(sign, report));
    table.finish(report);

    let last_tile = last_tile?;
    keep_on_grid(&mut warps, "warp", last_tile, report);
    keep_on_grid(&mut chests, "chest", last_tile, report);
    keep_on_grid(&mut signs, "sign", last_tile, report);
    emf.warp_rows = warp_rows(&warps);
    emf.items = chests.values().flat_map(|(_, rows)| rows.clone()).collect();
    let file = report.ok(&place, encode(&emf, &name, &signs))?;
    let map = Map::from_emf(id?, file.into(), place.clone(), report);
    let mut map = report.ok(&place, map)?;
    map.is_emf = false;
    map.not_in_file = spawns.iter().flat_map(Spawn::keys_beyond_a_row).collect();
    map.spawns = spawns;
    for (tile, warp) in &mut map.warps {
        warp.line = warps.get(tile).and_then(|(place, _)| place.line);
    }
    for (tile, chest) in &mut map.fixtures.chests {
        chest.line = chests.get(tile).and_then(|(place, _)| place.line);
    }
    Some(map)
}

fn read_legend(entries: Vec<Node<'_>>, report: &mut Report) -> BTreeMap<char, Symbol> {
    let mut wall = Symbol { spec: Some(MapTileSpec::Wall), ..Symbol::default() };
    wall.graphics[1] = Some(BOULDER);
    let boundary = Symbol { spec: Some(MapTileSpec::NpcBoundary), ..Symbol::default() };
    let mut legend = BTreeMap::from([('.', Symbol::default()), ('#', wall), (':', boundary)]);
    for entry in entries {
        let key = entry.key.parse::<char>().ok().filter(|c| !c.is_whitespace());
        if key.is_none() {
            let message = format!("a legend key is one visible character, not {:?}", entry.key);
            report.error(entry, message);
        }
        let Some(mut table) = entry.table(report) else { continue };
        let spec = table.get("tile").and_then(|node| node.word_or_number(report, &TILES, MAX_CHAR));
        let graphics = LAYERS.map(|layer| table.integer(report, layer, 0..=MAX_SHORT));
        table.finish(report);
        legend.extend(key.map(|key| (key, Symbol { spec: spec.map(MapTileSpec::from), graphics })));
    }
    legend
}

/// Puts a grid's tiles and graphics into `emf`. Returns the grid's last tile, or `None` if the grid
/// is faulty.
fn draw(
    node: Node<'_>,
    legend: &BTreeMap<char, Symbol>,
    chests: &Placed<Vec<MapItem>>,
    emf: &mut Emf,
    report: &mut Report,
) -> Option<Coords> {
    let lines: Vec<&str> = node.string(report)?.split('\n').map(str::trim).collect();
    let errors_before = report.errors.len();
    let rows: Vec<(usize, &str)> =
        lines.iter().copied().enumerate().filter(|(_, row)| !row.is_empty()).collect();
    let width = rows.first().map_or(0, |(_, row)| row.chars().count());
    if [width, rows.len()].iter().any(|tiles| !(1..=MAX_CHAR as usize).contains(tiles)) {
        return node.fail(
            report,
            format!("a grid is 1 to {MAX_CHAR} tiles each way, not {width} by {}", rows.len()),
        );
    }
    (emf.width, emf.height) = (protocol::count(width) - 1, protocol::count(rows.len()) - 1);
    for (&(index, row), y) in rows.iter().zip(0..) {
        // The line is counted from the end, since TOML drops a line break after the opening quotes.
        let line = node.last_line().map(|last| (last + index + 1).saturating_sub(lines.len()));
        let place = node.place().on_line(line.max(node.place().line));
        let tiles = row.chars().count();
        if tiles != width {
            let message = format!("this row is {tiles} tiles wide, but the first is {width}");
            report.error(&place, message);
        }
        if let Some(c) = row.chars().find(|c| !legend.contains_key(c)) {
            let known = String::from_iter(legend.keys());
            report.error(&place, format!("{c:?} is not in the legend, which has {known}"));
        }
        let symbol = |(x, c)| {
            let symbol = *legend.get(&c)?;
            Some((x, if chests.contains_key(&(x, y)) { symbol.with_chest() } else { symbol }))
        };
        let symbols = || (0..).zip(row.chars()).filter_map(symbol);
        let tiles: Vec<_> = symbols()
            .filter_map(|(x, symbol)| Some(MapTileSpecRowTile { x, tile_spec: symbol.spec? }))
            .collect();
        emf.tile_spec_rows.extend((!tiles.is_empty()).then_some(MapTileSpecRow { y, tiles }));
        for (number, layer) in emf.graphic_layers.iter_mut().enumerate() {
            let tiles: Vec<_> = symbols()
                .filter_map(|(x, symbol)| {
                    Some(MapGraphicRowTile { x, graphic: (*symbol.graphics.get(number)?)? })
                })
                .collect();
            layer.graphic_rows.extend((!tiles.is_empty()).then_some(MapGraphicRow { y, tiles }));
        }
    }
    (report.errors.len() == errors_before).then_some(at(emf.width, emf.height))
}

/// Reads a spawn, and makes its row of the map's file.
fn read_spawn(mut table: Table<'_>, known: &Known, report: &mut Report) -> Option<(MapNpc, Spawn)> {
    let npc = table.require(report, "npc");
    let npc = npc.and_then(|node| known.npcs.find_or_warn(node, "nothing spawns", report));
    let has_facing = table.peek(&["facing"]).is_some();
    let mut spawn = Spawn::read(npc, table, known, report)?;
    Some((spawn.fit_to_row(has_facing), spawn))
}

fn read_warp(table: &mut Table<'_>, report: &mut Report) -> Option<MapWarp> {
    let to = table.require(report, "to").and_then(|node| node.spot(report));
    let level_required = table.integer(report, "level", 0..=MAX_CHAR).unwrap_or(0);
    let door = table.flag(report, "door").map_or(0, i32::from);
    let door = table.integer(report, "key", 2..=MAX_CHAR).unwrap_or(door);
    let Spot { map, tile } = to?;
    Some(MapWarp { destination_map: map, destination_coords: tile, level_required, door })
}

/// Groups warps into a map file's rows. Each row's tiles keep their written order, since that order
/// affects the revision id.
fn warp_rows(warps: &Placed<MapWarp>) -> Vec<MapWarpRow> {
    let mut written = Vec::from_iter(warps);
    written.sort_by_key(|(_, (place, _))| place);
    let mut rows: BTreeMap<i32, Vec<MapWarpRowTile>> = BTreeMap::new();
    for (&(x, y), (_, warp)) in written {
        rows.entry(y).or_default().push(MapWarpRowTile { x, warp: warp.clone() });
    }
    rows.into_iter().map(|(y, tiles)| MapWarpRow { y, tiles }).collect()
}

fn encode(emf: &Emf, name: &str, signs: &Placed<Sign>) -> Result<Vec<u8>, String> {
    let lists = [("spawns", emf.npcs.len()), ("refills", emf.items.len()), ("signs", signs.len())];
    if let Some((what, rows)) = lists.iter().find(|(_, rows)| *rows > MAX_CHAR as usize) {
        return Err(format!("a map holds at most {MAX_CHAR} {what}, not {rows}"));
    }
    let nameless =
        protocol::serialize(emf).map_err(|error| format!("this map cannot be written: {error}"))?;
    // eolib pads a name by its UTF-8 length, which is wrong beyond ASCII.
    let mut name = text::to_bytes(name);
    name.resize(NAME_BYTES, 0xFF);
    encode_string(&mut name);
    // Drop the last byte, which is the sign count of 0 that eolib wrote.
    let body = nameless.get(7 + NAME_BYTES..nameless.len() - 1).unwrap_or_default();
    let content = [&name, body, &placed::encode_signs(signs)].concat();
    match [b"EMF", &rid::derive(&content)[..], &content].concat() {
        file if file.len() > MAX_DOWNLOAD_BYTES => Err(format!(
            "this map would be {} bytes, and a download holds {MAX_DOWNLOAD_BYTES}; make it smaller, or its commonest tile the plain ground",
            file.len()
        )),
        file => Ok(file),
    }
}
