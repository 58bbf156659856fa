//! The keys of `config.toml`.

mod database;
mod limits;
mod rules;

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use eolib::protocol::Coords;

pub(crate) use self::database::Database;
pub(crate) use self::limits::Limits;
pub(crate) use self::rules::{DropOwner, Rules};
use super::Spot;
use super::document::{Document, Node, Table, quoted};
use super::files::{MAX_FILE_BYTES, decode_text};
use super::nesting::{self, MAX_NESTING};
use super::report::{Place, Report, closest};
use crate::protocol::{MAX_CHAR, MAX_FRAME_BYTES, MAX_SAFE_SHORT, MAX_SHORT, MAX_THREE};

pub(crate) const SECTIONS: [&str; 7] =
    ["server", "limits", "database", "world", "rules", "admin", "replay"];

/// So that a view of them all still fits in one packet.
pub(crate) const MAX_GROUND_ITEMS: usize = 3000;

const MAX_PARTY_SIZE: usize = 50;

/// So that the list of them fits in one packet.
pub(crate) const MAX_GUILD_SIZE: usize = 1500;
pub(crate) const MAX_POSTS: usize = 250;

const PRICES: std::ops::RangeInclusive<i32> = 0..=2_000_000_000;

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
    pub stop_seconds: u64,
    pub threads: usize,
    pub logs_json: bool,
    pub trusted_proxies: Vec<IpAddr>,
    pub limits: Limits,
    pub database: Database,
    pub data: PathBuf,
    pub start: Option<(Spot, Place)>,
    pub seed: Option<u64>,
    pub rules: Rules,
    pub admin: Admin,
    pub replay: Replay,
    pub reloads_on_save: bool,
    /// Each key that was given, as it was written.
    pub(super) written: BTreeMap<&'static str, String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Admin {
    pub host: String,
    /// What else a request may call this server.
    pub hostnames: Vec<String>,
    pub port: Option<u16>,
    pub token: Option<String>,
    /// Where a token is made and kept when none is set. An inline world has no such place.
    pub token_file: Option<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Replay {
    pub dir: Option<(PathBuf, Place)>,
    pub max_file_bytes: u64,
    pub max_total_bytes: u64,
    pub keep: Duration,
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
    "server.stop_seconds" => stop_seconds = node.integer(report, 0..=3600)?,
    "server.threads" => threads = node.integer(report, 1..=256)?,
    "server.log_format" => logs_json = node.word(report, &["text", "json"])? == 1,
    "server.trusted_proxies" => trusted_proxies = node.short_list(report, 100).iter().filter_map(|proxy| address(*proxy, report)).collect(),
    "limits.lobby_connections" => limits.lobby_connections = node.integer(report, 1..=1000)?,
    "limits.handshake_seconds" => limits.handshake_ms = 1000 * node.integer(report, 1..=3600)?,
    "limits.login_seconds" => limits.login_ms = 1000 * node.integer(report, 1..=MAX_SECONDS)?,
    "limits.frame_bytes" => limits.frame_bytes = node.integer(report, 256..=MAX_FRAME_BYTES)?,
    "limits.packets_per_second" => limits.packets_per_second = node.integer(report, 10..=1000)?,
    "limits.outbound_kb" => limits.outbound_bytes = 1024 * node.integer(report, 128..=65_536)?,
    "limits.wrong_passwords" => limits.wrong_passwords = node.integer(report, 1..=1000)?,
    "limits.wrong_passwords_per_hour" => limits.wrong_passwords_per_hour = node.integer(report, 1..=1_000_000)?,
    "limits.accounts_per_hour" => limits.accounts_per_hour = node.integer(report, 1..=1_000_000)?,
    "limits.password_hashes" => limits.password_hashes = node.integer(report, 0..=64)?,
    "limits.content_file_mb" => limits.content_file_bytes = node.integer(report, 1..=MAX_FILE_BYTES >> 20)? << 20,
    "limits.content_nesting" => limits.content_nesting = node.integer(report, 10..=MAX_NESTING)?,
    "limits.log_days" => limits.log_days = node.integer(report, 0..=36_500)?,
    "database.url" => database = database(node, report, folder)?,
    "world.data" => data = folder.join(node.string(report)?),
    "world.start" => start = Some((spot(node, report)?, node.place())),
    "world.seed" => seed = Some(node.integer(report, 0..=i64::MAX as u64)?),
    "world.reload_on_save" => reloads_on_save = node.flag(report)?,
    "admin.hostnames" => admin.hostnames = node.list(report).iter().filter_map(|name| Some(name.string(report)?.to_ascii_lowercase())).collect(),
    "admin.host" => admin.host = node.string(report)?.to_owned(),
    "admin.port" => admin.port = Some(node.integer(report, 0..=u16::MAX)?),
    "admin.token" => admin.token = Some(token(node, report)?),
    "replay.dir" => replay.dir = Some(match node.string(report)? {
        "" => node.fail(report, "replay.dir is empty; leave it out to record nothing")?,
        dir => (folder.join(dir), node.place()),
    }),
    "replay.max_file_mb" => replay.max_file_bytes = (1e6 * node.number(report, 0.01..=1e3)?) as u64,
    "replay.max_total_mb" => replay.max_total_bytes = (1e6 * node.number(report, 0.1..=1e7)?) as u64,
    "replay.keep_days" => replay.keep = Duration::from_hours(24 * node.integer(report, 1..=36_500)?),
    "rules.act_ms" => rules.act_ms = node.integers(report, "seven numbers, for speeds 0 to 6", [const { 50..=3_600_000 }; 7])?,
    "rules.talk_ms" => rules.talk_ms = node.integer(report, ACT_MS)?,
    "rules.talkers_one_in" => rules.talkers_one_in = node.integer(report, 1..=MAX_CHAR)?,
    "rules.forget_seconds" => rules.forget_ms = 1000 * node.integer(report, 1..=MAX_SECONDS)?,
    "rules.chase_distance" => rules.chase_distance = node.integer(report, 0..=MAX_CHAR)?,
    "rules.sight" => rules.sight = node.integer(report, 1..=MAX_CHAR)?,
    "rules.retry_ms" => rules.retry_ms = node.integer(report, ACT_MS)?,
    "rules.give_up_seconds" => rules.give_up_ms = 1000 * node.integer(report, 1..=MAX_SECONDS)?,
    "rules.disperse_seconds" => rules.disperse_ms = 1000 * node.integer(report, 0..=MAX_SECONDS)?,
    "rules.search_tiles" => rules.search_tiles = node.integer(report, 100..=10_000_000)?,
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
    "rules.drop_multiplier" => rules.drop_multiplier = node.number(report, 0.0..=1000.0)?,
    "rules.experience_multiplier" => rules.experience_multiplier = node.number(report, 0.0..=1_000_000.0)?,
    "rules.level_experience" => rules.level_experience = node.number(report, 1.0..=1_000_000.0)?,
    "rules.stat_points_per_level" => rules.stat_points_per_level = node.integer(report, 0..=MAX_CHAR)?,
    "rules.skill_points_per_level" => rules.skill_points_per_level = node.integer(report, 0..=MAX_CHAR)?,
    "rules.max_stat" => rules.max_stat = node.integer(report, 1..=MAX_SHORT)?,
    "rules.max_spell_level" => rules.max_spell_level = node.integer(report, 1..=MAX_SHORT)?,
    "rules.kill_steal_protection_seconds" => rules.kill_steal_protection_ms = 1000 * node.integer(report, 0..=MAX_SECONDS)?,
    "rules.pk_everywhere" => rules.pk_everywhere = node.flag(report)?,
    "rules.pk_damage" => rules.pk_damage_share = node.chance(report)?,
    "rules.max_party_size" => rules.max_party_size = node.integer(report, 2..=MAX_PARTY_SIZE)?,
    "rules.party_share" => rules.party_shares_by_level = node.word(report, &["equal", "level"])? == 1,
    "rules.trade_slots" => rules.trade_slots = node.integer(report, 1..=100)?,
    "rules.chest_slots" => rules.chest_slots = node.integer(report, 1..=100)?,
    "rules.max_bank_gold" => rules.max_bank_gold = node.integer(report, 0..=2_000_000_000)?,
    "rules.locker_slots" => rules.locker_slots = node.integer(report, 0..=MAX_CHAR)?,
    "rules.locker_stack" => rules.locker_stack = node.integer(report, 1..=MAX_THREE)?,
    "rules.locker_upgrades" => rules.locker_upgrades = node.integer(report, 0..=100)?,
    "rules.locker_upgrade_slots" => rules.locker_upgrade_slots = node.integer(report, 1..=50)?,
    "rules.locker_upgrade_price" => rules.locker_upgrade_price = node.integer(report, 0..=10_000_000)?,
    "rules.locker_upgrade_step" => rules.locker_upgrade_step = node.integer(report, 0..=10_000_000)?,
    "rules.spike_damage" => rules.spike_damage_share = node.chance(report)?,
    "rules.spike_ms" => rules.spike_ms = node.integer(report, ACT_MS)?,
    "rules.drain_seconds" => rules.drain_ms = 1000 * node.integer(report, 1..=MAX_SECONDS)?,
    "rules.hp_drain" => rules.hp_drain_share = node.chance(report)?,
    "rules.tp_drain" => rules.tp_drain_share = node.chance(report)?,
    "rules.warp_pull_seconds" => rules.warp_pull_ms = 1000 * node.integer(report, 0..=MAX_SECONDS)?,
    "rules.guild_founders" => rules.guild_founders = node.integer(report, 1..=100)?,
    "rules.guild_price" => rules.guild_price = node.integer(report, PRICES)?,
    "rules.guild_recruit_price" => rules.guild_recruit_price = node.integer(report, PRICES)?,
    "rules.guild_min_deposit" => rules.guild_min_deposit = node.integer(report, 1..=2_000_000_000)?,
    "rules.max_guild_size" => rules.max_guild_size = node.integer(report, 1..=MAX_GUILD_SIZE)?,
    "rules.board_posts" => rules.board_posts = node.integer(report, 1..=MAX_POSTS)?,
    "rules.board_posts_per_author" => rules.board_posts_per_author = node.integer(report, 1..=MAX_POSTS)?,
    "rules.board_posts_per_half_hour" => rules.board_recent_posts = node.integer(report, 1..=MAX_POSTS)?,
    "rules.report_board" => rules.report_board = node.integer(report, 1..=8)?,
    "rules.mute_seconds" => rules.mute_ms = 1000 * node.integer(report, 1..=MAX_SECONDS)?,
    "rules.sleep_price" => rules.sleep_price = node.integer(report, 0..=10_000)?,
    "rules.barber_price" => rules.barber_price = node.integer(report, 0..=1_000_000)?,
    "rules.hair_styles" => rules.hair_styles = node.integer(report, 1..=MAX_CHAR)?,
    "rules.jukebox_price" => rules.jukebox_price = node.integer(report, PRICES)?,
    "rules.jukebox_tracks" => rules.jukebox_tracks = node.integer(report, 1..=MAX_CHAR)?,
    "rules.jukebox_seconds" => rules.jukebox_ms = 1000 * node.integer(report, 0..=MAX_SECONDS)?,
    "rules.engagement_price" => rules.engagement_price = node.integer(report, PRICES)?,
    "rules.divorce_price" => rules.divorce_price = node.integer(report, PRICES)?,
    "rules.wedding_level" => rules.wedding_level = node.integer(report, 0..=MAX_CHAR)?,
}

pub(super) fn spot(node: Node<'_>, report: &mut Report) -> Option<Spot> {
    let [map, x, y] =
        node.integers(report, "[map, x, y]", [1..=MAX_SHORT, 0..=MAX_CHAR, 0..=MAX_CHAR])?;
    Some(Spot { map, tile: Coords { x, y } })
}

fn address(node: Node<'_>, report: &mut Report) -> Option<IpAddr> {
    let address = node.as_str().and_then(|text| text.parse::<IpAddr>().ok());
    address
        .map(|address| address.to_canonical())
        .or_else(|| node.expected(report, "an address such as \"127.0.0.1\""))
}

/// With the limits on content, without which a copy of the world might not load.
fn is_of_the_game(key: &str) -> bool {
    key.starts_with("rules.") || key.starts_with("limits.content_") || key == "world.start"
}

/// It travels in an HTTP header.
pub(crate) fn is_token(text: &str) -> bool {
    (1..=256).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_graphic())
}

fn token(node: Node<'_>, report: &mut Report) -> Option<String> {
    // `--set` reads a token of digits as a number. The value is never echoed.
    match node.as_str().unwrap_or(node.source()) {
        token if is_token(token) => Some(token.into()),
        _ => node.fail(report, "admin.token must be 1 to 256 ASCII characters, with no spaces"),
    }
}

fn database(node: Node<'_>, report: &mut Report, folder: &Path) -> Option<Database> {
    let database = Database::parse(node.string(report)?, folder);
    database.map_or_else(|fault| node.fail(report, format!("database.url {fault}")), Some)
}

/// The key that an unknown one was likely meant as. It goes by the part after the dot, since a
/// line is easily put under the wrong section.
fn meant(key: &str) -> Option<&'static str> {
    let name = |key: &str| key.rsplit('.').next().unwrap_or_default().to_owned();
    let mut known = KEYS.iter().map(|(known, _)| *known);
    let names: Vec<String> = known.clone().map(name).collect();
    let nearest = closest(&name(key), names.iter().map(String::as_str))?;
    // Two sections have a port, so the one that was written goes first.
    let in_place = key.rsplit_once('.').map(|(section, _)| format!("{section}.{nearest}"));
    let exact = known.clone().find(|known| Some(*known) == in_place.as_deref());
    exact.or_else(|| known.find(|known| name(known) == nearest))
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
            stop_seconds: 5,
            threads: 1,
            logs_json: false,
            trusted_proxies: Vec::new(),
            limits: Limits::default(),
            database: Database::File(folder.join("tilekeep.db")),
            data: folder.join("data"),
            start: None,
            seed: None,
            rules: Rules::default(),
            admin: Admin {
                host: "127.0.0.1".into(),
                hostnames: Vec::new(),
                port: None,
                token: None,
                token_file: Some(folder.join("admin-token")),
            },
            replay: Replay {
                dir: None,
                max_file_bytes: 16_000_000,
                max_total_bytes: 1_000_000_000,
                keep: Duration::from_hours(7 * 24),
            },
            reloads_on_save: true,
            written: BTreeMap::new(),
        }
    }

    /// The keys that shape the game, as TOML. They hold no secret, and a reload applies them.
    pub(super) fn of_the_game(&self) -> String {
        let keys = self.written.iter().filter(|(key, _)| is_of_the_game(key));
        keys.map(|(key, value)| format!("{key} = {value}\n")).collect()
    }

    /// Names no value, since one may be a secret.
    pub fn changes_that_need_a_restart(&self, running: &Self) -> Option<String> {
        let keys = KEYS.iter().map(|(key, _)| *key).filter(|key| {
            !is_of_the_game(key)
                && !["world.data", "world.reload_on_save"].contains(key)
                && self.written.get(key) != running.written.get(key)
        });
        let keys = Vec::from_iter(keys).join(", ");
        (!keys.is_empty()).then(|| format!("a change to {keys} takes effect at the next start"))
    }

    /// A config file's settings, with `overrides` as `--set` takes them.
    pub fn parse(config: &Path, text: &[u8], overrides: &[&str], report: &mut Report) -> Self {
        let (folder, text) = (config.parent().unwrap_or(Path::new("")), decode_text(text));
        let mut settings = Self::new(folder);
        let document = Document::parse(&config.display().to_string(), &text, MAX_NESTING, report);
        if let Some(mut root) = document.as_ref().and_then(|document| document.root().table(report))
        {
            settings.read(&mut root, folder, report);
            root.finish(report);
        }
        overrides.iter().for_each(|assignment| settings.set(assignment, report));
        settings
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
        let is_toml = nesting::check(&format!("key = {}", value.trim()), MAX_NESTING).is_ok()
            && toml::de::DeValue::parse(value.trim()).is_ok();
        let text =
            format!("{} = {}", quoted(key), if is_toml { value.to_owned() } else { quoted(value) });
        let Some(document) = Document::parse(&format!("--set {key}"), &text, MAX_NESTING, report)
        else {
            return;
        };
        let document = document.without_lines();
        for node in document.root().table(report).map(Table::into_entries).unwrap_or_default() {
            self.apply(key, node, Path::new(""), report);
        }
    }

    fn apply(&mut self, key: &str, node: Node<'_>, folder: &Path, report: &mut Report) {
        if let Some((key, setter)) = KEYS.iter().find(|(known, _)| *known == key) {
            setter(self, node, report, folder);
            self.written.insert(key, node.source().into());
        } else {
            let hint = meant(key).map_or("; docs/configuration.md lists the keys".into(), |key| {
                format!("; did you mean {key:?}?")
            });
            report.error(node.place(), format!("unknown key {key:?}{hint}"));
        }
    }
}
