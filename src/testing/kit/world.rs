//! Builds the world of a test.

use std::collections::BTreeMap;

use crate::World;

pub(crate) use crate::content::GOLD;

pub(crate) const FANG: i32 = 2;
pub(crate) const ROCK: i32 = 3;
pub(crate) const RELIC: i32 = 4;
pub(crate) const KEY: i32 = 5;

const ITEMS: &str = r#"
    { id = 1, name = "Gold" },
    { id = 2, name = "Fang" },
    { id = 3, name = "Rock", weight = 20 },
    { id = 4, name = "Relic", special = "lore" },
    { id = 5, name = "Key", type = "key", spec1 = 2 },
"#;

const NPCS: [&str; 5] = [
    r#"name = "Sheep", type = "passive", hp = 100, min_damage = 1, max_damage = 1"#,
    r#"name = "Wolf", type = "aggressive", hp = 100, min_damage = 1, max_damage = 1"#,
    r#"name = "Reaper", type = "aggressive", hp = 100, min_damage = 9999, max_damage = 9999"#,
    r#"name = "Crier", type = "shop", talk = ["Café €1"], talk_chance = "100%""#,
    r#"name = "Pinata", type = "passive", hp = 1, experience = 10, drops = [{ item = "Gold", amount = 10, chance = "100%" }]"#,
];

/// A world for a test: two open maps of 40 by 40, and the items and NPCs above.
///
/// So that a test sees only the rule that it is about, NPCs spawn on their exact tile and do not
/// wander, every blow lands for the rolled damage, and characters have 1,000 HP.
#[derive(Clone)]
pub(crate) struct TestWorld {
    keys: BTreeMap<&'static str, String>,
    items: String,
    /// The keys of map 1, besides its grid, spawns and warps.
    map_keys: BTreeMap<&'static str, String>,
    npcs: Vec<String>,
    spawns: Vec<String>,
    warps: Vec<String>,
    tiles: BTreeMap<(i32, i32), char>,
}

impl TestWorld {
    pub fn new() -> Self {
        let keys = [
            ("world.start", "[1, 5, 5]"),
            ("rules.spawn_radius", "0"),
            ("rules.rest_chance", "'100%'"),
            ("formulas.hit_rate", "'1'"),
            ("formulas.damage", "'damage'"),
            ("formulas.hp", "'1000'"),
        ];
        Self {
            keys: keys.map(|(key, value)| (key, value.into())).into(),
            items: ITEMS.into(),
            map_keys: BTreeMap::new(),
            npcs: NPCS.map(String::from).into(),
            spawns: Vec::new(),
            warps: Vec::new(),
            tiles: BTreeMap::new(),
        }
    }

    /// Sets a dotted key to a TOML value.
    pub fn set(mut self, key: &'static str, value: impl ToString) -> Self {
        self.keys.insert(key, value.to_string());
        self
    }

    /// Gives keys back their real defaults.
    pub fn unset(mut self, keys: &[&str]) -> Self {
        self.keys.retain(|key, _| !keys.contains(key));
        self
    }

    /// Adds items, as inline tables that each end in a comma.
    pub fn items(mut self, tables: &str) -> Self {
        self.items += tables;
        self
    }

    /// Sets a key of map 1 to a TOML value.
    pub fn map(mut self, key: &'static str, value: impl ToString) -> Self {
        self.map_keys.insert(key, value.to_string());
        self
    }

    /// Adds a kind of NPC, from the keys of an inline table.
    pub fn npc(mut self, keys: &str) -> Self {
        self.npcs.push(keys.into());
        self
    }

    pub fn spawn(self, npc: &str, tile: (i32, i32)) -> Self {
        self.spawn_with(npc, tile, "speed = 0")
    }

    pub fn spawn_with(mut self, npc: &str, (x, y): (i32, i32), keys: &str) -> Self {
        self.spawns.push(format!("{{ npc = {npc:?}, at = [{x}, {y}], {keys} }}"));
        self
    }

    pub fn warp(mut self, (x, y): (i32, i32), keys: &str) -> Self {
        self.warps.push(format!("{{ at = [{x}, {y}], {keys} }}"));
        self
    }

    /// Draws `#` for walls or `:` for NPC boundaries on map 1.
    pub fn draw(mut self, symbol: char, tiles: impl IntoIterator<Item = (i32, i32)>) -> Self {
        self.tiles.extend(tiles.into_iter().map(|tile| (tile, symbol)));
        self
    }

    pub fn world(&self) -> World {
        let [keys, map_keys] = [&self.keys, &self.map_keys].map(|keys| {
            String::from_iter(keys.iter().map(|(key, value)| format!("{key} = {value}\n")))
        });
        let npcs: String = self
            .npcs
            .iter()
            .zip(1..)
            .map(|(keys, id)| format!("{{ id = {id}, {keys} }},\n"))
            .collect();
        let row =
            |y| String::from_iter((0..40).map(|x| self.tiles.get(&(x, y)).unwrap_or(&'.'))) + "\n";
        let (grid, open) =
            (String::from_iter((0..40).map(row)), (".".repeat(40) + "\n").repeat(40));
        let (spawns, warps) = (self.spawns.join(", "), self.warps.join(", "));
        let maps = format!(
            "[[map]]\nid = 1\n{map_keys}grid = '''{grid}'''\nspawns = [{spawns}]\nwarps = [{warps}]\n\
             [[map]]\nid = 2\ngrid = '''{open}'''\nwarps = [{{ at = [0, 0], to = [1, 5, 5] }}]"
        );
        World::inline(&format!("{keys}item = [{}]\nnpc = [{npcs}]\n{maps}", self.items)).unwrap()
    }
}
