//! The keys of `config.toml`.

use std::path::{Path, PathBuf};

use eolib::protocol::Coords;

use super::Spot;
use super::document::{Document, Node, Table, quoted};
use super::report::{Place, Report, closest};
use crate::packet::{MAX_CHAR, MAX_SAFE_SHORT, MAX_SHORT};

pub(crate) const SECTIONS: [&str; 6] = ["server", "database", "world", "rules", "admin", "replay"];

/// Keys that are reserved for features that are not built.
const UNSUPPORTED: [&str; 3] = ["admin.port", "admin.token", "replay.dir"];

/// So that a view of them all still fits in one packet.
pub(crate) const MAX_GROUND_ITEMS: usize = 3000;

pub(crate) const MAX_SECONDS: i64 = 365 * 24 * 3600;
pub(crate) const ACT_MS: std::ops::RangeInclusive<i64> = 50..=3_600_000;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Settings {
    pub host: String,
    pub port: u16,
    pub websocket_port: Option<u16>,
    pub max_players: usize,
    pub max_connections_per_ip: usize,
    pub ping_ms: i64,
    /// `None` keeps the database in memory.
    pub database: Option<PathBuf>,
    pub data: PathBuf,
    pub start: Option<(Spot, Place)>,
    pub seed: Option<u64>,
    pub rules: Rules,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum DropOwner {
    TopDamage,
    Killer,
}

/// The numbers of the game. `docs/configuration.md` explains each.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Rules {
    pub act_ms: [i32; 7],
    pub talk_ms: i64,
    pub talkers_one_in: i32,
    pub forget_ms: i64,
    pub chase_distance: i32,
    pub rest_chance: f64,
    pub turn_chance: f64,
    pub max_rest_ms: i64,
    pub spawn_radius: i32,
    pub npc_recover_ms: i64,
    pub npc_recover_share: f64,
    pub recover_ms: i64,
    pub standing_recover_share: f64,
    pub sitting_recover_share: f64,
    pub respawn_hp_share: f64,
    pub drop_owner: DropOwner,
    pub npc_drop_protection_ms: i64,
    pub player_drop_protection_ms: i64,
    /// 0: never.
    pub item_expiry_ms: i64,
    pub max_ground_items: usize,
    pub reach: i32,
    pub experience_multiplier: f64,
    pub level_experience: f64,
    pub stat_points_per_level: i32,
    pub skill_points_per_level: i32,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            act_ms: [625, 625, 1250, 1875, 3750, 7500, 15_000],
            talk_ms: 4800,
            talkers_one_in: 5,
            forget_ms: 30_000,
            chase_distance: 10,
            rest_chance: 0.1,
            turn_chance: 0.3,
            max_rest_ms: 3000,
            spawn_radius: 2,
            npc_recover_ms: 105_000,
            npc_recover_share: 0.1,
            recover_ms: 90_000,
            standing_recover_share: 0.1,
            sitting_recover_share: 0.2,
            respawn_hp_share: 0.5,
            drop_owner: DropOwner::TopDamage,
            npc_drop_protection_ms: 30_000,
            player_drop_protection_ms: 5000,
            item_expiry_ms: 600_000,
            max_ground_items: 1000,
            reach: 2,
            experience_multiplier: 1.0,
            level_experience: 133.1,
            stat_points_per_level: 3,
            skill_points_per_level: 4,
        }
    }
}

/// Reads one value. Paths are relative to the folder that is passed last.
pub(crate) type Setter = fn(&mut Settings, Node<'_>, &mut Report, &Path) -> Option<()>;

macro_rules! keys {
    ($node:ident, $report:ident, $folder:ident; $($key:literal => $($field:ident).+ = $value:expr,)*) => {
        pub(crate) const KEYS: &[(&str, Setter)] = &[$(($key, |settings, $node, $report, $folder| {
            let _ = $folder;
            settings.$($field).+ = $value;
            Some(())
        }),)*];
    };
}

keys! { node, report, folder;
    "server.host" => host = node.string(report)?.to_owned(),
    "server.port" => port = node.integer(report, 0..=u16::MAX)?,
    "server.websocket_port" => websocket_port = Some(node.integer(report, 0..=u16::MAX)?),
    "server.max_players" => max_players = node.integer(report, 1..=MAX_SAFE_SHORT as usize - 1000)?,
    "server.max_connections_per_ip" => max_connections_per_ip = node.integer(report, 0..=MAX_SHORT as usize)?,
    "server.ping_seconds" => ping_ms = 1000 * node.integer(report, 1..=3600)?,
    "database.url" => database = database(node, report, folder)?,
    "world.data" => data = folder.join(node.string(report)?),
    "world.start" => start = Some((spot(node, report)?, node.place())),
    "world.seed" => seed = Some(node.integer(report, 0..=i64::MAX as u64)?),
    "rules.act_ms" => rules.act_ms = node.integers(report, "seven numbers, for speeds 0 to 6", [const { 50..=3_600_000 }; 7])?,
    "rules.talk_ms" => rules.talk_ms = node.integer(report, ACT_MS)?,
    "rules.talkers_one_in" => rules.talkers_one_in = node.integer(report, 1..=MAX_CHAR)?,
    "rules.forget_seconds" => rules.forget_ms = 1000 * node.integer(report, 1..=MAX_SECONDS)?,
    "rules.chase_distance" => rules.chase_distance = node.integer(report, 0..=MAX_CHAR)?,
    "rules.rest_chance" => rules.rest_chance = node.chance(report)?,
    "rules.turn_chance" => rules.turn_chance = node.chance(report)?,
    "rules.max_rest_seconds" => rules.max_rest_ms = 1000 * node.integer(report, 0..=MAX_SECONDS)?,
    "rules.spawn_radius" => rules.spawn_radius = node.integer(report, 0..=10)?,
    "rules.npc_recover_seconds" => rules.npc_recover_ms = 1000 * node.integer(report, 1..=MAX_SECONDS)?,
    "rules.npc_recover" => rules.npc_recover_share = node.chance(report)?,
    "rules.recover_seconds" => rules.recover_ms = 1000 * node.integer(report, 1..=MAX_SECONDS)?,
    "rules.recover_standing" => rules.standing_recover_share = node.chance(report)?,
    "rules.recover_sitting" => rules.sitting_recover_share = node.chance(report)?,
    "rules.respawn_hp" => rules.respawn_hp_share = node.chance(report)?,
    "rules.drop_owner" => rules.drop_owner = match node.word(report, &["top_damage", "killer"])? {
        0 => DropOwner::TopDamage,
        _ => DropOwner::Killer,
    },
    "rules.npc_drop_protection_seconds" => rules.npc_drop_protection_ms = 1000 * node.integer(report, 0..=MAX_SECONDS)?,
    "rules.player_drop_protection_seconds" => rules.player_drop_protection_ms = 1000 * node.integer(report, 0..=MAX_SECONDS)?,
    "rules.item_expiry_seconds" => rules.item_expiry_ms = 1000 * node.integer(report, 0..=MAX_SECONDS)?,
    "rules.max_ground_items" => rules.max_ground_items = node.integer(report, 1..=MAX_GROUND_ITEMS)?,
    "rules.reach" => rules.reach = node.integer(report, 0..=10)?,
    "rules.experience_multiplier" => rules.experience_multiplier = node.number(report, 0.0..=1_000_000.0)?,
    "rules.level_experience" => rules.level_experience = node.number(report, 1.0..=1_000_000.0)?,
    "rules.stat_points_per_level" => rules.stat_points_per_level = node.integer(report, 0..=MAX_CHAR)?,
    "rules.skill_points_per_level" => rules.skill_points_per_level = node.integer(report, 0..=MAX_CHAR)?,
}

pub(super) fn spot(node: Node<'_>, report: &mut Report) -> Option<Spot> {
    let [map, x, y] =
        node.integers(report, "[map, x, y]", [1..=MAX_SHORT, 0..=MAX_CHAR, 0..=MAX_CHAR])?;
    Some(Spot { map, tile: Coords { x, y } })
}

fn database(node: Node<'_>, report: &mut Report, folder: &Path) -> Option<Option<PathBuf>> {
    // The URL is not echoed, since a mistyped one may hold a password.
    match node.string(report)? {
        "sqlite://:memory:" | "sqlite::memory:" => Some(None),
        url if url.starts_with("postgres") => {
            node.fail(report, "PostgreSQL is not supported yet; use sqlite://PATH")
        }
        url => match url
            .strip_prefix("sqlite://")
            .filter(|path| !path.is_empty() && !path.contains('?'))
        {
            Some(path) => Some(Some(folder.join(path))),
            None => node
                .fail(report, "database.url must be sqlite://PATH, with no options after the path"),
        },
    }
}

/// The key that an unknown one was likely meant as. It goes by the part after the dot, since a
/// line is easily put under the wrong section.
fn meant(key: &str) -> Option<&'static str> {
    let name = |key: &str| key.rsplit('.').next().unwrap_or_default().to_owned();
    let mut known = KEYS.iter().map(|(known, _)| *known).chain(UNSUPPORTED);
    let names: Vec<String> = known.clone().map(name).collect();
    let nearest = closest(&name(key), names.iter().map(String::as_str))?;
    known.find(|known| name(known) == nearest)
}

impl Settings {
    /// The defaults of a config file in `folder`.
    pub fn new(folder: &Path) -> Self {
        Self {
            host: "127.0.0.1".into(),
            port: 8078,
            websocket_port: None,
            max_players: 1000,
            max_connections_per_ip: 16,
            ping_ms: 60_000,
            database: Some(folder.join("tilekeep.db")),
            data: folder.join("data"),
            start: None,
            seed: None,
            rules: Rules::default(),
        }
    }

    /// Takes the sections that hold settings out of a file's top level.
    pub fn read(&mut self, root: &mut Table<'_>, folder: &Path, report: &mut Report) {
        for section in SECTIONS {
            let table = root.get(section).and_then(|node| node.table(report));
            for node in table.map(Table::into_entries).unwrap_or_default() {
                self.apply(&format!("{section}.{}", node.key), node, folder, report);
            }
        }
    }

    /// Applies `KEY=VALUE` from the command line: TOML if it reads as that, or else a string.
    pub fn set(&mut self, assignment: &str, report: &mut Report) {
        let Some((key, value)) = assignment.split_once('=') else {
            return report
                .error(Place::file(format!("--set {assignment}")), "write it as KEY=VALUE");
        };
        let key = key.trim();
        let is_toml = toml::de::DeValue::parse(value.trim()).is_ok();
        let text =
            format!("{} = {}", quoted(key), if is_toml { value.to_owned() } else { quoted(value) });
        let Some(document) = Document::parse(&format!("--set {key}"), &text, report) else {
            return;
        };
        let document = document.without_lines();
        for node in document.root().table(report).map(Table::into_entries).unwrap_or_default() {
            self.apply(key, node, Path::new(""), report);
        }
    }

    fn apply(&mut self, key: &str, node: Node<'_>, folder: &Path, report: &mut Report) {
        if let Some((_, setter)) = KEYS.iter().find(|(known, _)| *known == key) {
            setter(self, node, report, folder);
        } else if UNSUPPORTED.contains(&key) {
            report.warn(node.place(), format!("{key} is not supported yet and has no effect"));
        } else {
            let hint = meant(key).map_or("; docs/configuration.md lists the keys".into(), |key| {
                format!("; did you mean {key:?}?")
            });
            report.error(node.place(), format!("unknown key {key:?}{hint}"));
        }
    }
}
