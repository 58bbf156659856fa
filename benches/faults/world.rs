//! The world of the trials, and its players.
//!
//! Trader `n` stands between a rat of its own and a warp to a twin map, and beside its partner.
//! Only that rat drops item `n`, so a loss in one pair cannot hide a gain in another.

use std::fmt::Write;
use std::ops::Range;
use std::time::Duration;

use futures_util::future::join_all;
use tilekeep::bot::{Bot, Gateway};

use crate::common::engine::Engine;
use crate::common::enrolment::enrolment;
use crate::common::{ADMIN, Host, Served};

/// The size of every stack on the ground.
pub const STACK: i32 = 3;

/// The stacks that each kill leaves: one from each kind of roll.
pub const DROPS: i32 = 3;

/// How many of its own item each trader starts with.
pub const SAVINGS: i32 = 1000;

/// The map with nothing on it, for walkers. All of it is within their view of one another.
pub const PLAZA: i32 = 1;

const TRADERS_TO_A_MAP: usize = 10;

/// A world can have no more. Only `exodus` has more rats than this, and it kills none.
const MOST_DROP_TABLES: usize = 1000;

pub fn name(n: usize) -> String {
    let letters = [n / 676, n / 26 % 26, n % 26].map(|letter| char::from(b'a' + letter as u8));
    format!("bot{}", String::from_iter(letters))
}

pub fn item_id(n: usize) -> i32 {
    n as i32 + 2
}

pub fn item(n: usize) -> String {
    format!("Fang {n}")
}

pub fn rat(n: usize) -> String {
    format!("Rat {n}")
}

/// Returns trader `n`'s first map, and its tile on either twin.
pub fn seat(n: usize) -> (i32, i32, i32) {
    let (map, place) = ((n / TRADERS_TO_A_MAP) as i32, (n % TRADERS_TO_A_MAP) as i32);
    (2 + 2 * map, place % 2, 1 + 3 * (place / 2))
}

const CONFIG: &str = "world.start = [1, 0, 0]
server.max_players = 30000
rules.item_expiry_seconds = 0
rules.player_drop_protection_seconds = 0
rules.npc_drop_protection_seconds = 0
rules.warp_pull_seconds = 0
rules.max_ground_items = 3000
limits.ledger_rows = 5000
";

fn content(traders: usize) -> String {
    let grid = |width, height| vec![".".repeat(width); height].join("\\n");
    let mut text = format!(
        "formulas.hit_rate = '1'\n[[item]]\nid = 1\nname = 'Gold'\n[[map]]\nid = {PLAZA}\ngrid = \"{}\"\n",
        grid(20, 15)
    );
    for n in 0..traders {
        let (id, item, rat) = (item_id(n), item(n), rat(n));
        writeln!(text, "[[item]]\nid = {id}\nname = '{item}'\nweight = 0").unwrap();
        writeln!(
            text,
            "[[npc]]\nid = {id}\nname = '{rat}'\ntype = 'passive'\nhp = 1\nexperience = 1"
        )
        .unwrap();
        let rows = format!("[{{ item = {id}, amount = {STACK}, chance = '100%' }}]");
        writeln!(text, "drops = {rows}\nextra_drops = {rows}").unwrap();
        if n < MOST_DROP_TABLES {
            writeln!(text, "drop_tables = ['{rat}']\n[[drop_table]]\nname = '{rat}'").unwrap();
            writeln!(text, "each_player = true\ndrops = {rows}").unwrap();
        }
    }
    for first in (0..traders).step_by(TRADERS_TO_A_MAP) {
        for map in [seat(first).0, seat(first).0 + 1] {
            writeln!(text, "[[map]]\nid = {map}\ngrid = \"{}\"", grid(2, 15)).unwrap();
            for n in first..traders.min(first + TRADERS_TO_A_MAP) {
                let ((_, x, y), npc) = (seat(n), item_id(n));
                writeln!(
                    text,
                    "[[map.spawns]]\nnpc = {npc}\nat = [{x}, {}]\nspeed = 7\nrespawn_seconds = 0",
                    y - 1
                )
                .unwrap();
                writeln!(
                    text,
                    "[[map.warps]]\nat = [{x}, {}]\nto = [{}, {x}, {y}]",
                    y + 1,
                    map ^ 1
                )
                .unwrap();
            }
        }
    }
    text
}

pub struct TrialWorld {
    pub host: Host,
    pub traders: usize,
    /// The number of threads that the next server gets.
    pub threads: u32,
}

impl TrialWorld {
    /// The players after the traders stand in the plaza, on these tiles.
    pub async fn new(engine: Engine, traders: usize, others: &[(i32, i32)]) -> Self {
        let host = Host::new();
        std::fs::create_dir(host.path("data")).unwrap();
        host.write("config.toml", CONFIG);
        host.write("data/world.toml", &content(traders));
        let world = Self { host: host.on(engine), traders, threads: 1 };
        drop(world.serve());
        let seats = (0..traders).map(seat).chain(others.iter().map(|(x, y)| (PLAZA, *x, *y)));
        world.enrol(seats).await;
        world
    }

    async fn enrol(&self, seats: impl Iterator<Item = (i32, i32, i32)>) {
        let mut sql = String::from("BEGIN;");
        for (n, (map, x, y)) in seats.enumerate() {
            let id = n + 1;
            sql += &enrolment(id, &name(n), (map.into(), x.into(), y.into()));
            if n < self.traders {
                writeln!(sql, "INSERT INTO inventory VALUES ({id}, {}, {SAVINGS});", item_id(n))
                    .unwrap();
            }
        }
        self.host.sql(&(sql + "COMMIT")).await;
        self.host.ok(&["ledger", "accept", "--reason", "the traders' savings"]);
    }

    pub fn serve(&self) -> Served {
        let threads = format!("server.threads={}", self.threads);
        self.host.serve(&[&ADMIN[..], &["--set", &threads]].concat())
    }
}

pub async fn join(game: &Gateway, players: Range<usize>) -> Vec<Bot> {
    let (players, mut bots) = (Vec::from_iter(players), Vec::new());
    // The first player downloads the pubs for all.
    for some in [&players[..1]].into_iter().chain(players[1..].chunks(100)) {
        let joined = join_all(some.iter().map(async |n| game.join(&name(*n)).await.unwrap()));
        bots.extend(joined.await);
    }
    // A bot's patience must outlast every outage.
    bots.iter_mut().for_each(|bot| bot.set_patience(Duration::from_secs(600)));
    bots
}
