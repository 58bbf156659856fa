//! Every setting, declared once, here or in a file for its part of the game.
//!
//! A declaration is a sentence for hosts, a key, the field that the code reads, and a
//! [kind](super::kinds) with the default and the range. `config.toml` and the manual's tables are
//! made from these. After a change here, run `REMAKE_SETTINGS=1 cargo test --lib settings::`.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::kinds::*;
use super::{
    AccountRules, Database, EconomyRules, FightRules, HazardRules, QuestDialect, SocietyRules,
    settings,
};
use crate::content::Spot;
use crate::content::commands::MAX_ADMIN;
use crate::content::document::{MAX_NESTING, Node};
use crate::content::files::MAX_FILE_BYTES;
use crate::content::report::{Place, Report};
use crate::content::traits::{MAX_EXPERIENCE, MAX_LEVEL};
use crate::protocol::{MAX_CHAR, MAX_FRAME_BYTES, MAX_SAFE_SHORT, MAX_SHORT};

/// A view of this many stacks still fits in one packet.
pub(crate) const MAX_GROUND_ITEMS: usize = 3000;

/// The most that the client's weight display can show.
const MAX_WEIGHT: i32 = 250;

pub(crate) const MAX_LOBBY_CONNECTIONS: usize = 1000;
pub(crate) const MAX_WRONG_PASSWORDS: u32 = 1000;
pub(crate) const MAX_SECONDS: i64 = 365 * 24 * 3600;
pub(crate) const ACT_MS: RangeInclusive<i64> = 50..=3_600_000;
pub(crate) const DROP_MULTIPLIERS: RangeInclusive<f64> = 0.0..=1000.0;
pub(crate) const EXPERIENCE_MULTIPLIERS: RangeInclusive<f64> = 0.0..=1e6;

settings! {
    folder;

    /// All that a config file says.
    #[derive(Debug, Clone, PartialEq)]
    struct Settings {
        topic "Server, database and world"
        /// The address to listen on. With "0.0.0.0", other machines can connect.
        "server.host" => host: String = text("127.0.0.1");
        /// The TCP port. 0 takes any free one.
        "server.port" => port: u16 = whole(8078, 0..=u16::MAX);
        /// The port for browser clients. 0 takes any free one.
        "server.websocket_port" => websocket_port: Option<u16> = whole(8079, 0..=u16::MAX).unset("off");
        /// How many accounts can be logged in at once. Further logins are told that the server is busy.
        "server.max_players" => max_players: usize = whole(1000, 1..=MAX_SAFE_SHORT as usize - 1000);
        /// How many connections one address can have. 0 lifts this limit and
        /// `limits.accounts_per_hour`, but not the limit on wrong passwords.
        "server.max_connections_per_ip" => max_connections_per_ip: usize = whole(16, 0..=MAX_SHORT as usize);
        /// The time between pings. A client that has not answered one by the next is disconnected.
        "server.ping_seconds" => ping_ms: i64 = seconds(60, 1..=3600);
        /// How long players are warned before Ctrl-C or SIGTERM stops the server.
        "server.stop_seconds" => stop_seconds: u64 = whole(5, 0..=3600);
        /// The threads for the maps and the sockets. One costs least; add more when it nearly fills
        /// a core. SQLite, password hashes and the loading of files have their own.
        "server.threads" => threads: usize = whole(1, 1..=256);
        /// With "json", each line of the log is an object.
        "server.log_format" => logs_json: bool = choice([("text", false), ("json", true)]);
        /// The reverse proxies in front of the WebSocket port. A connection from one of them counts
        /// as from the address in its X-Forwarded-For.
        "server.trusted_proxies" => trusted_proxies: Vec<IpAddr> = addresses(100);
        /// Where players are saved. An SQLite file is created, but its folder must exist.
        /// `sqlite://:memory:` keeps nothing. PostgreSQL is `postgres://USER:PASSWORD@HOST/NAME`.
        "database.url" => database: Database = database(folder, "tilekeep.db");
        /// The folder of the world's content.
        "world.data" => data: PathBuf = path(folder, "data");
        /// Where characters start, and where those with no home respawn.
        "world.start" => start: Option<(Spot, Place)> = spot([1, 11, 10]).unset("the middle of the first map");
        /// A seed fixes every roll. Each restart then repeats the same drops, so leave it out on a
        /// real server.
        "world.seed" => seed: Option<u64> = whole(1, 0..=i64::MAX as u64).unset("new at each start");
        /// Whether saving a file reloads the world. Otherwise it reloads only on SIGHUP or from the page.
        "world.reload_on_save" => reloads_on_save: bool = flag(true);
    } and {
        limits: Limits = Limits::new(folder);
        admin: Admin = Admin::new(folder);
        replay: Replay = Replay::new(folder);
        server_list: super::ServerList = super::ServerList::new(folder);
        rules: Rules = Rules::new(folder);
        /// Each key that was given, with its value as it was written.
        written: BTreeMap<&'static str, String> = BTreeMap::new();
    }

    /// What one client or one file may cost.
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    struct Limits {
        topic "Limits"
        /// How many connections there can be beyond `server.max_players`, for those who have not
        /// logged in.
        "limits.lobby_connections" => lobby_connections: usize = whole(1000, 1..=MAX_LOBBY_CONNECTIONS);
        /// The lowest and the highest client version 0.0.N that is let in. All are treated as
        /// 0.0.28, so this is for a client of your own that has been given a later number.
        "limits.client_versions" => client_versions: [i32; 2] = bounds([28, 28], 28..=MAX_CHAR);
        /// The time allowed for a WebSocket upgrade and the handshake together.
        "limits.handshake_seconds" => handshake_ms: i64 = seconds(10, 1..=3600);
        /// The time allowed from the handshake to a login, and between two requests at the
        /// character menu. It must cover filling in a new account's form, and the classic client's
        /// wait after that.
        "limits.login_seconds" => login_ms: i64 = seconds(600, 1..=MAX_SECONDS);
        /// The size of the longest packet that a client may send. The longest board post needs 2,100.
        "limits.frame_bytes" => frame_bytes: usize = whole(8192, 256..=MAX_FRAME_BYTES);
        /// How fast one client may send, with a burst of as many. Some packets count as several, so
        /// below 50 ordinary play is slowed.
        "limits.packets_per_second" => packets_per_second: i64 = whole(100, 10..=1000);
        /// How many KiB may wait to be sent to one client.
        "limits.outbound_kb" => outbound_bytes: usize = whole(1024, 128..=65_536).map(|kib: usize| kib << 10);
        /// How many wrong passwords one connection may send.
        "limits.wrong_passwords" => wrong_passwords: u32 = whole(3, 1..=MAX_WRONG_PASSWORDS);
        /// How many wrong passwords one address may send in an hour.
        "limits.wrong_passwords_per_hour" => wrong_passwords_per_hour: i64 = whole(60, 1..=1_000_000);
        /// How many accounts one address may create in an hour.
        "limits.accounts_per_hour" => accounts_per_hour: i64 = whole(60, 1..=1_000_000);
        /// How many passwords are hashed at once, each on a core and in 19 MiB. 0 is as many as
        /// there are cores, up to 4.
        "limits.password_hashes" => password_hashes: usize = whole(0, 0..=64);
        /// How many MiB one file of the data folder may hold.
        "limits.content_file_mb" => content_file_bytes: u64 = whole(32, 1..=MAX_FILE_BYTES >> 20).map(|mib| mib << 20);
        /// How many keys and lists may lie on the way to one value in a TOML file of the data folder.
        /// The `hp` of an `[[npc]]` is 3 deep.
        "limits.content_nesting" => content_nesting: usize = whole(16, 10..=MAX_NESTING);
        /// How long rows of `kills`, `drops` and `admin_log` are kept. 0 is for ever.
        "limits.log_days" => log_days: i64 = whole(365, 0..=36_500);
        /// How long the ledger keeps a move before it folds it into the balances. 0 is for ever.
        "limits.ledger_days" => ledger_days: i64 = whole(365, 0..=36_500);
        /// The most moves that the ledger keeps, however new they are.
        "limits.ledger_rows" => ledger_rows: i64 = whole(20_000_000, 1..=2_000_000_000);
    }

    /// The settings of the admin port.
    #[derive(Debug, Clone, PartialEq, Eq)]
    struct Admin {
        topic "Recording and the admin port"
        /// The names or addresses, without a port, that a request may call the admin port by,
        /// besides localhost and the address of this machine.
        "admin.hostnames" => hostnames: Vec<String> = hostnames();
        /// The address that the admin port listens on, and that `tilekeep watch` connects to.
        "admin.host" => host: String = text("127.0.0.1");
        /// The port for the admin page, its API and `tilekeep watch`. 0 takes any free one. A new
        /// world's config sets it.
        "admin.port" => port: Option<u16> = whole(super::ADMIN_PORT, 0..=u16::MAX).or_off();
        /// The secret that opens the admin port. One that the server makes is kept in the file
        /// `admin-token`, which only its owner can read.
        "admin.token" => token: Option<String> = token("a-long-random-secret").unset("made at the first start");
    } and {
        /// Where a token is made and kept when none is set. An inline world has no such place.
        token_file: Option<PathBuf> = Some(folder.join("admin-token"));
    }

    /// The settings of recordings.
    #[derive(Debug, Clone, PartialEq, Eq)]
    struct Replay {
        /// The folder that every map with a player on it is recorded to, for `tilekeep replay`. It
        /// must be outside `world.data`.
        "replay.dir" => dir: Option<(PathBuf, Place)> = replay_dir(folder, "recordings").unset("off");
        /// A new file starts at this many million bytes, or at a quarter of the total if that is
        /// less. A file always has room for twice its snapshot.
        "replay.max_file_mb" => max_file_bytes: u64 = number(16.0, 0.01..=1e3).map(|mb| (1e6 * mb) as u64);
        /// Past this many million bytes the oldest recordings are removed. Copies of worlds and
        /// renamed files do not count.
        "replay.max_total_mb" => max_total_bytes: u64 = number(1000.0, 0.1..=1e7).map(|mb| (1e6 * mb) as u64);
        /// Recordings that are older than this are removed.
        "replay.keep_days" => keep: Duration = whole(7, 1..=36_500).map(|days: u64| Duration::from_hours(24 * days));
    }

    /// The numbers of the game.
    #[derive(Debug, Clone, PartialEq)]
    struct Rules {
        topic "Rules"
        /// The time between an NPC's acts, for speeds 0 to 6. At speed 7 it never acts.
        "rules.act_ms" => act_ms: [i32; 7] = by_speed([625, 625, 1250, 1875, 3750, 7500, 15_000], 50..=3_600_000);
        /// The time between an NPC's turns to talk.
        "rules.talk_ms" => talk_ms: i64 = whole(4800, ACT_MS);
        /// One NPC in this many of a spawn talks, and at least one.
        "rules.talkers_one_in" => talkers_one_in: i32 = whole(5, 1..=MAX_CHAR);
        /// How long an NPC remembers an opponent who has stopped attacking.
        "rules.forget_seconds" => forget_ms: i64 = seconds(30, 1..=MAX_SECONDS);
        /// How far off a classic NPC's target can be.
        "rules.chase_distance" => chase_distance: i32 = whole(10, 0..=MAX_CHAR);
        /// How far off a hunter or a tactical NPC notices a player.
        "rules.sight" => sight: i32 = whole(10, 1..=MAX_CHAR);
        /// How long a hunter or a tactical NPC waits when it is blocked. It replans at its first
        /// act after that.
        "rules.retry_ms" => retry_ms: i64 = whole(500, ACT_MS);
        /// How long a hunter or a tactical NPC keeps trying when it has no route to anyone.
        "rules.give_up_seconds" => give_up_ms: i64 = seconds(10, 1..=MAX_SECONDS);
        /// How long a map must be empty for lured classic NPCs to be back at their spawns.
        "rules.disperse_seconds" => disperse_ms: i64 = seconds(20, 0..=MAX_SECONDS);
        /// How many tiles one map's route searches may look at in a tick. The default covers the
        /// largest map. A search that needs more counts as no route.
        "rules.search_tiles" => search_tiles: usize = whole(72_000, 100..=10_000_000);
        /// The chance that a wandering NPC rests at an act.
        "rules.rest_chance" => rest_chance: f64 = percent(10);
        /// The chance that a wandering NPC steps in a random direction. Otherwise it steps ahead.
        "rules.turn_chance" => turn_chance: f64 = percent(30);
        /// The longest rest of a wandering NPC.
        "rules.max_rest_seconds" => max_rest_ms: i64 = seconds(3, 0..=MAX_SECONDS);
        /// How far from its spawn a fighting NPC can appear.
        "rules.spawn_radius" => spawn_radius: i32 = whole(2, 0..=10);
        /// This multiplies the time that every NPC takes to come back.
        "rules.respawn_multiplier" => respawn_multiplier: f64 = number(1.0, 0.0..=1000.0);
        /// Whether an NPC of speed 7 comes back after a second, whatever time its map gives it.
        "rules.fixed_npcs_respawn_at_once" => fixed_npcs_respawn_at_once: bool = flag(false);
        /// Whether a boss's children come back while it lives. Otherwise they come only with it.
        "rules.children_respawn" => children_respawn: bool = flag(true);
        /// How often an NPC heals, counted from the last blow at it.
        "rules.npc_recover_seconds" => npc_recover_ms: i64 = seconds(105, 1..=MAX_SECONDS);
        /// The share of its HP that an NPC regains each time.
        "rules.npc_recover" => npc_recover_share: f64 = percent(10);
        /// Whether an NPC's time to heal runs on while it is attacked.
        "rules.npcs_recover_in_fights" => npcs_recover_in_fights: bool = flag(false);
        /// How often a character regains HP and TP.
        "rules.recover_seconds" => recover_ms: i64 = seconds(90, 1..=MAX_SECONDS);
        /// The share of HP and TP that a standing character regains.
        "rules.recover_standing" => standing_recover_share: f64 = percent(10);
        /// The share of HP and TP that a sitting character regains.
        "rules.recover_sitting" => sitting_recover_share: f64 = percent(20);
        /// The share of TP that a standing character regains.
        "rules.recover_tp_standing" => standing_tp_share: Option<f64> = percent(10).unset("the share of HP");
        /// The share of TP that a sitting character regains.
        "rules.recover_tp_sitting" => sitting_tp_share: Option<f64> = percent(20).unset("the share of HP");
        /// How many points a character or an NPC regains each time, on top of the share.
        "rules.recover_extra" => recover_extra: i32 = whole(0, 0..=MAX_SHORT);
        /// The share of HP that a character has after a death. It always has at least 1 HP.
        "rules.respawn_hp" => respawn_hp_share: f64 = percent(50);
        /// Whether a character who dies drops all that they carry and wear, but for lore and curses.
        "rules.death_drops_items" => death_drops_items: bool = flag(false);
        /// How long only that character can take those items.
        "rules.death_drop_protection_seconds" => death_drop_protection_ms: i64 = seconds(300, 0..=MAX_SECONDS);
        /// How long only its owner can take a kill's drop. Browser clients assume 30.
        "rules.npc_drop_protection_seconds" => npc_drop_protection_ms: i64 = seconds(30, 0..=MAX_SECONDS);
        /// How long only the player who dropped an item can take it.
        "rules.player_drop_protection_seconds" => player_drop_protection_ms: i64 = seconds(5, 0..=MAX_SECONDS);
        /// How long a stack lies on the ground. 0 is for ever.
        "rules.item_expiry_seconds" => item_expiry_ms: i64 = seconds(600, 0..=MAX_SECONDS);
        /// How many stacks can lie on one map.
        "rules.max_ground_items" => max_ground_items: usize = whole(1000, 1..=MAX_GROUND_ITEMS);
        /// How many tiles off a player can drop and pick up.
        "rules.reach" => reach: i32 = whole(2, 0..=10);
        /// This multiplies the true chance of every drop.
        "rules.drop_multiplier" => drop_multiplier: f64 = number(1.0, DROP_MULTIPLIERS);
        /// This multiplies the experience of a kill, which is then rounded down.
        "rules.experience_multiplier" => experience_multiplier: f64 = number(1.0, EXPERIENCE_MULTIPLIERS);
        /// Whether that is rounded up instead.
        "rules.round_experience_up" => round_experience_up: bool = flag(false);
        /// Level n needs n³ times this much experience in total, rounded.
        "rules.level_experience" => level_experience: f64 = number(133.1, 1.0..=1e6);
        /// How many stat points each new level gives.
        "rules.stat_points_per_level" => stat_points_per_level: i32 = whole(3, 0..=MAX_CHAR);
        /// How many skill points each new level gives.
        "rules.skill_points_per_level" => skill_points_per_level: i32 = whole(4, 0..=MAX_CHAR);

        topic "Players"
        /// The most that points can raise a base stat to.
        "rules.max_stat" => max_stat: i32 = whole(10_000, 1..=MAX_SHORT);
        /// The most that a stat can be with the bonuses of class and gear.
        "rules.max_stat_with_bonuses" => max_stat_with_bonuses: i32 = whole(MAX_SHORT, 1..=MAX_SHORT);
        /// The most that points can raise a spell's level to.
        "rules.max_spell_level" => max_spell_level: i32 = whole(100, 1..=MAX_SHORT);
        /// The highest level that can be reached. A character who is above it stays there.
        "rules.max_level" => max_level: i32 = whole(MAX_LEVEL, 0..=MAX_LEVEL);
        /// The most experience that can be reached. A character who has more keeps it.
        "rules.max_experience" => max_experience: i32 = whole(MAX_EXPERIENCE, 0..=MAX_EXPERIENCE);
        /// The most that a character's HP, TP, SP, damage, accuracy, evade and armor can each be.
        "rules.max_derived_stat" => max_derived_stat: i32 = whole(MAX_SHORT, 1..=MAX_SHORT);
        /// The most that the `weight` formula can let a character carry.
        "rules.max_weight" => max_weight: i32 = whole(MAX_WEIGHT, 0..=MAX_WEIGHT);
        /// From this admin level up, nothing that a character carries has any weight.
        "rules.weightless_admin_level" => weightless_admin_level: Option<i32> = whole(4, 0..=MAX_ADMIN).unset("off");
        /// Whether the six stats that players see, and that gear and trainers ask for, include the
        /// bonuses of class and gear. Formulas always have those.
        "rules.stats_show_bonuses" => stats_show_bonuses: bool = flag(true);
        /// How long a player must stand still before they can step through another.
        "rules.ghost_seconds" => ghost_ms: i64 = seconds(4, 0..=MAX_SECONDS);
        /// How many players a party can have.
        "rules.max_party_size" => max_party_size: usize = whole(9, 2..=50);
        /// The server that the quest scripts were written for, since a few words differ between them.
        "rules.quest_dialect" => quest_dialect: QuestDialect = choice([("tilekeep", QuestDialect::Tilekeep), ("eoserv", QuestDialect::Eoserv), ("reoserv", QuestDialect::Reoserv)]);
    } and {
        fights: FightRules = FightRules::new(folder);
        economy: EconomyRules = EconomyRules::new(folder);
        hazards: HazardRules = HazardRules::new(folder);
        society: SocietyRules = SocietyRules::new(folder);
        accounts: AccountRules = AccountRules::new(folder);
    }
}
