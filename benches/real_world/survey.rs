//! What a world has for players, as its admin API tells it.

use std::collections::{BTreeMap, BTreeSet};

use pathfinding::directed::bfs::bfs_reach;
use serde_json::Value;

use crate::common::Served;

/// The type of item that each slot of the paperdoll takes, up to the first ring.
pub const SLOTS: [&str; 10] = [
    "boots",
    "accessory",
    "gloves",
    "belt",
    "armor",
    "necklace",
    "hat",
    "shield",
    "weapon",
    "ring",
];

/// Heavier items would leave a character too laden to fight or to buy.
const HEAVIEST: i64 = 5;

type Tile = (i64, i64);

pub struct Place {
    pub map: i64,
    /// The open tiles that a player can walk to from where a warp puts them.
    pub tiles: Vec<Tile>,
    pub shops: usize,
    pub quest_npcs: usize,
    /// The maps that its warps lead to.
    pub exits: BTreeSet<i64>,
    /// The HP of the NPC of each spawn that fights.
    pub prey_hp: Vec<i64>,
}

impl Place {
    pub fn services(&self) -> usize {
        self.shops + self.quest_npcs
    }
}

pub struct Gear {
    pub id: i64,
    pub slot: usize,
    pub level: i64,
    /// The gender that it is for, if it is armor.
    pub gender: Option<i64>,
}

pub struct Survey {
    pub places: Vec<Place>,
    /// The light gear that asks for no class and no stats.
    pub gear: Vec<Gear>,
    /// The light items that a shop pays for.
    pub wares: Vec<i64>,
    /// Each quest's id, and the states after its first in which a player can wait. Their names
    /// are in lower case, as the database has them.
    pub quests: Vec<(i64, Vec<String>)>,
}

fn rows(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Reads a number of an entry, which leaves out those that are 0.
fn number(value: &Value) -> i64 {
    value.as_i64().unwrap_or(0)
}

fn tile(pair: &Value) -> Tile {
    (number(&pair[0]), number(&pair[1]))
}

impl Survey {
    pub fn of(served: &Served) -> Self {
        let items = served.get("items");
        let light = Vec::from_iter(rows(&items).iter().filter(|item| {
            let is_bound = item["special"] == "lore" || item["special"] == "cursed";
            !is_bound && number(&item["weight"]) <= HEAVIEST
        }));
        Self {
            places: places(served),
            gear: light.iter().filter_map(|item| gear(served, item)).collect(),
            wares: wares(served, &light),
            quests: quests(served),
        }
    }

    /// Names the errands that nobody could finish here, as the swarm's figures do.
    pub fn errands_not_offered(&self) -> Vec<String> {
        let any = |has: fn(&Place) -> bool| self.places.iter().any(has);
        let has_shops = any(|place| place.shops > 0) && !self.wares.is_empty();
        let offers = [
            ("warp", any(|place| !place.exits.is_empty())),
            ("buy", has_shops),
            ("sell", has_shops),
            ("wear", !self.gear.is_empty()),
            ("quest", any(|place| place.quest_npcs > 0) && !self.quests.is_empty()),
        ];
        offers.iter().filter(|(_, is_offered)| !is_offered).map(|it| it.0.into()).collect()
    }
}

fn places(served: &Served) -> Vec<Place> {
    let (world, npcs) = (served.get("world"), served.get("npcs"));
    let npcs = BTreeMap::from_iter(rows(&npcs).iter().map(|npc| (number(&npc["id"]), npc)));
    let ids = rows(&world["maps"]).iter().map(|map| number(&map["id"]));
    let maps = BTreeMap::from_iter(ids.map(|id| (id, served.get(&format!("maps/{id}")))));
    let mut arrivals = BTreeMap::<i64, Vec<Tile>>::new();
    for warp in maps.values().flat_map(|map| rows(&map["warps"])) {
        arrivals.entry(number(&warp["to_map"])).or_default().push(tile(&warp["to"]));
    }
    let places = maps.iter().map(|(id, map)| {
        let spawned = rows(&map["spawns"]).iter().filter_map(|it| npcs.get(&number(&it["npc"])));
        let of_type = |kind: &'static str| spawned.clone().filter(move |npc| npc["type"] == kind);
        let fighters = of_type("passive").chain(of_type("aggressive"));
        Place {
            map: *id,
            tiles: reachable(map, arrivals.get(id).map_or(&[], Vec::as_slice)),
            shops: of_type("shop").count(),
            quest_npcs: of_type("quest").count(),
            exits: rows(&map["warps"]).iter().map(|warp| number(&warp["to_map"])).collect(),
            prey_hp: fighters.map(|npc| number(&npc["hp"])).collect(),
        }
    });
    places.filter(|place| !place.tiles.is_empty()).collect()
}

fn reachable(map: &Value, arrivals: &[Tile]) -> Vec<Tile> {
    let grid = Vec::from_iter(rows(&map["rows"]).iter().map(|row| row.as_str().unwrap()));
    let is_open = |&(x, y): &Tile| {
        let symbol = grid.get(y as usize).and_then(|row| row.as_bytes().get(x as usize));
        matches!(symbol, Some(b'.' | b':'))
    };
    let next = |tile: &Option<Tile>| {
        let around = |(x, y)| vec![(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)];
        tile.map_or_else(|| arrivals.to_vec(), around).into_iter().filter(is_open).map(Some)
    };
    bfs_reach(None, next).flatten().collect()
}

fn gear(served: &Served, item: &Value) -> Option<Gear> {
    let (id, slot) = (number(&item["id"]), SLOTS.iter().position(|kind| item["type"] == *kind)?);
    let fields = served.get(&format!("items/{id}"))["fields"].take();
    let is_demand = |key: &String| key.ends_with("_requirement") && key != "level_requirement";
    let gender = (item["type"] == "armor").then(|| number(&fields["spec2"]));
    let gear = Gear { id, slot, level: number(&fields["level_requirement"]), gender };
    (!fields.as_object()?.keys().any(is_demand)).then_some(gear)
}

fn wares(served: &Served, items: &[&Value]) -> Vec<i64> {
    let mut wares = BTreeSet::new();
    for shop in rows(&served.get("shops")) {
        let id =
            String::from_iter(shop["id"].as_str().unwrap().bytes().map(|it| format!("%{it:02X}")));
        let shop = served.get(&format!("shops/{id}"));
        for trade in rows(&shop["fields"]["trades"]).iter().filter(|it| number(&it["sell"]) > 0) {
            let item = items.iter().find(|it| [&it["id"], &it["name"]].contains(&&trade["item"]));
            wares.extend(item.map(|item| number(&item["id"])));
        }
    }
    wares.into_iter().collect()
}

fn quests(served: &Served) -> Vec<(i64, Vec<String>)> {
    let waits = |state: &&Value| {
        let moves = rows(&state["moves"]);
        let is_at_once = |it: &Value| it["when"] == "" || it["when"] == "Always()";
        state["is_start"] == false && !moves.is_empty() && !moves.iter().any(is_at_once)
    };
    let list = served.get("quests");
    let quests = rows(&list).iter().filter(|quest| quest["off"] == false).map(|quest| {
        let reading = served.get(&format!("quests/{}", quest["id"]))["reading"].take();
        let states = rows(&reading["states"]).iter().filter(waits);
        let names =
            Vec::from_iter(states.map(|state| state["name"].as_str().unwrap().to_lowercase()));
        (number(&quest["id"]), names)
    });
    quests.filter(|(_, states)| !states.is_empty()).collect()
}
