//! A spawn, and the keys that a grid's `spawns`, `[[spawn]]` and `[[spawn_change]]` share.

use chrono_tz::Tz;
use eolib::protocol::map::MapNpc;
use eolib::protocol::{Coords, Direction};

use super::placed::read_tile;
use super::{FIXED_SPEED, Patrol};
use crate::content::document::{Node, Table};
use crate::content::event::{Schedule, Span, read_zone};
use crate::content::npc::Known;
use crate::content::quest::Ignored;
use crate::content::report::{Located, Place, Report};
use crate::content::settings::Rules;
use crate::content::town::FACINGS;
use crate::protocol::{MAX_CHAR, MAX_SHORT, count};

const MAX_RESPAWN_SECONDS: i32 = 365 * 24 * 3600;

/// Any moment will do for which the time zones have today's rules.
const SOME_DAY_MS: i64 = 1_800_000_000_000;

/// The longest respawn time that a map file holds with any facing in its low two bits.
const MAX_FILE_SECONDS: i32 = MAX_SHORT - 1;

/// An NPC that sometimes takes the place of a spawn's usual one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Rare {
    pub npc: i32,
    pub chance: f64,
}

/// The times to which a spawn is limited. Few spawns have any, and boxes keep the rest small.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Times {
    /// The hours as they were written, and their schedule.
    pub hours: Option<Box<(String, Schedule)>>,
    /// The zone of the hours, if the spawn names its own.
    pub zone: Option<Tz>,
    /// The event's name and schedule.
    pub event: Option<Box<(String, Schedule)>>,
}

impl Times {
    pub fn are_limited(&self) -> bool {
        self.hours.is_some() || self.event.is_some()
    }

    /// Whether the spawn is ever on. It looks through a year of days from the event's start.
    fn ever_hold(&self) -> bool {
        let start_ms = match self.event.as_deref() {
            Some((_, Schedule::Once { from_ms, .. })) => *from_ms,
            _ => SOME_DAY_MS,
        };
        let next = |span: &Span| (span.until_ms < i64::MAX).then(|| self.span_at(span.until_ms));
        std::iter::successors(Some(self.span_at(start_ms)), next).take(4 * 366).any(|it| it.is_on)
    }

    /// Returns a span through which the spawn is on, or off. The next span may be off too.
    pub fn span_at(&self, now_ms: i64) -> Span {
        let always = Span { is_on: true, since_ms: i64::MIN, until_ms: i64::MAX };
        let spans = self.hours.iter().chain(&self.event).map(|it| it.1.span_at(now_ms));
        spans.fold(always, |a, b| Span {
            is_on: a.is_on && b.is_on,
            since_ms: a.since_ms.max(b.since_ms),
            until_ms: a.until_ms.min(b.until_ms),
        })
    }
}

/// What an editor needs to find a spawn in the files.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Source {
    /// The spawn's row in its map, or `None` for a `[[spawn]]`.
    pub row: Option<Row>,
    /// The position of its `[[spawn]]`, or of its `[[spawn_change]]`, among all those of the world.
    pub entry: Option<usize>,
}

/// One of a map's own spawns, as it is before any `[[spawn_change]]`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Row {
    /// The position in the map's file, or in a grid's `spawns`.
    pub position: usize,
    pub tile: Coords,
    /// The `nth` that picks the row, if another has the same NPC and tile.
    pub nth: Option<usize>,
}

/// Gives each of a map's own spawns its row, at these positions.
pub(super) fn number_rows(spawns: &mut [Spawn], positions: impl IntoIterator<Item = usize>) {
    let all = Vec::from_iter(spawns.iter().map(|spawn| (spawn.npc, spawn.tile)));
    for (index, (spawn, position)) in spawns.iter_mut().zip(positions).enumerate() {
        let is_alike = |other: &&(i32, Coords)| **other == (spawn.npc, spawn.tile);
        let [earlier, alike] =
            [index, all.len()].map(|n| all.iter().take(n).filter(is_alike).count());
        let row = Row { position, tile: spawn.tile, nth: (alike > 1).then_some(earlier + 1) };
        spawn.source.0.row = Some(row);
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Spawn {
    /// The usual kind of NPC.
    pub npc: i32,
    pub tile: Coords,
    pub speed: i32,
    /// The shortest and the longest respawn time, before the rules change them.
    pub seconds: [i32; 2],
    /// Whether a `[[spawn]]` or a `[[spawn_change]]` gives that time, which then holds at any speed.
    pub has_own_time: bool,
    /// Which way a fixed NPC looks.
    pub facing: Direction,
    pub amount: i32,
    pub patrol: Patrol,
    pub times: Times,
    pub rare: Option<Rare>,
    /// The line that writes or changes the spawn. A map file's own spawns have none.
    pub place: Option<Box<Place>>,
    pub source: Ignored<Source>,
}

impl Spawn {
    pub fn is_fixed(&self) -> bool {
        self.speed >= FIXED_SPEED
    }

    /// Returns the shortest and the longest respawn time, before the multiplier.
    pub fn respawn_seconds(&self, rules: &Rules) -> [i32; 2] {
        let is_at_once = self.is_fixed() && rules.fixed_npcs_respawn_at_once && !self.has_own_time;
        if is_at_once { [0; 2] } else { self.seconds }
    }

    /// Returns the shortest and the longest time that a killed NPC stays dead.
    pub fn respawn_ms(&self, rules: &Rules) -> [i64; 2] {
        let in_ms =
            |seconds| (1000.0 * f64::from(seconds) * rules.respawn_multiplier).round() as i64;
        self.respawn_seconds(rules).map(in_ms)
    }

    pub fn mean_respawn_seconds(&self, rules: &Rules) -> f64 {
        self.respawn_ms(rules).iter().sum::<i64>() as f64 / 2000.0
    }

    /// Returns the usual kind of NPC, and then the rare one.
    pub fn kinds(&self) -> impl Iterator<Item = i32> + use<> {
        [self.npc].into_iter().chain(self.rare.map(|rare| rare.npc))
    }

    /// Returns the share of the spawn's respawns that are of this kind of NPC.
    pub fn share_of(&self, npc: i32) -> f64 {
        let chance = self.rare.map_or(0.0, |rare| rare.chance);
        let mut shares = self.kinds().zip([1.0 - chance, chance]);
        shares.find(|(kind, _)| *kind == npc).map_or(0.0, |(_, share)| share)
    }

    /// Reads an entry whose `npc` the caller has read.
    pub(super) fn read(
        npc: Option<i32>,
        mut table: Table<'_>,
        known: &Known,
        report: &mut Report,
    ) -> Option<Self> {
        let tile = read_tile(&mut table, report);
        let usual = Self { amount: 1, speed: 1, seconds: [32; 2], ..Self::default() };
        let spawn = Self { npc: npc.unwrap_or(0), ..usual }.with_keys(table, known, report);
        npc.and(Some(Self { tile: tile?, ..spawn }))
    }

    /// Reads the rest of an entry. What the entry leaves out stays as it is.
    pub(super) fn with_keys(
        mut self,
        mut table: Table<'_>,
        known: &Known,
        report: &mut Report,
    ) -> Self {
        // Equal rows on one line count as one spawn of a boss, so the offset is left out.
        self.place = Some(Place { offset: None, ..table.node.place() }.into());
        self.amount = table.integer(report, "amount", 1..=MAX_CHAR).unwrap_or(self.amount);
        self.speed = table.integer(report, "speed", 0..=FIXED_SPEED).unwrap_or(self.speed);
        if let Some(node) = table.get("respawn_seconds") {
            self.seconds = node.bounds(report, 0..=MAX_RESPAWN_SECONDS).unwrap_or(self.seconds);
        }
        if let Some(node) = table.get("facing") {
            if !self.is_fixed() {
                report.error(node, "facing needs speed = 7, since any other NPC turns as it walks");
            }
            self.facing = count(node.word(report, &FACINGS).unwrap_or(0)).into();
        }
        if let Some(node) = table.get("patrol") {
            if self.is_fixed() {
                report.error(node, "patrol needs a speed below 7, at which an NPC never moves");
            }
            self.patrol = Patrol::read(Some(node), false, report);
        }
        if let Some(node) = table.get("time_zone") {
            let own = *self.times.zone.insert(read_zone(node, report));
            // A `[[spawn_change]]` may give a zone to the hours of a grid's row.
            if let Some((_, Schedule::Repeating { zone, .. })) = self.times.hours.as_deref_mut() {
                *zone = own;
            }
        }
        if let Some(node) = table.get("hours") {
            let schedule = known.events.read_hours(table.node, node, self.times.zone, report);
            self.times.hours =
                node.as_str().map(|text| text.trim().into()).zip(schedule).map(Box::new);
        }
        if let Some(node) = table.get("event") {
            let event = known.events.require(node, report).and_then(|it| known.events.get(it));
            self.times.event = event.map(|event| (event.name.clone(), event.schedule).into());
        }
        if self.times.hours.is_some() && !self.times.ever_hold() {
            report
                .warn(table.node, "this spawn's event is never on in its hours, so nothing spawns");
        }
        if let Some(node) = table.get("rare") {
            self.rare = self.read_rare(node, known, report);
        }
        table.finish(report);
        self
    }

    fn read_rare(&self, node: Node<'_>, known: &Known, report: &mut Report) -> Option<Rare> {
        if node.as_str().is_some() || node.as_integer().is_some() || node.is_list() {
            return node.expected(report, r#"written like { npc = "Alpha Wolf", chance = "2%" }"#);
        }
        let mut table = node.table(report)?;
        let npc = known.npcs.require_key(&mut table, "npc", report);
        let chance = table.require(report, "chance").and_then(|node| node.chance(report));
        table.finish(report);
        if npc? == self.npc {
            return node.fail(report, "rare names the spawn's own NPC; name another");
        }
        Some(Rare { npc: npc?, chance: chance? })
    }

    /// Reads a row of a map file, which keeps the facing in the low two bits of the respawn time.
    pub(super) fn from_row(row: &MapNpc) -> Self {
        let seconds = row.spawn_time.max(0);
        Self {
            npc: row.id,
            tile: row.coords,
            speed: row.spawn_type,
            seconds: [seconds; 2],
            facing: (seconds & 3).into(),
            amount: row.amount.max(0),
            ..Self::default()
        }
    }

    /// Returns the row of a grid's file. If the row can hold the spawn's time, the spawn takes the
    /// row's time and facing, so that the grid plays as its exported file would.
    pub(super) fn fit_to_row(&mut self, has_facing: bool) -> MapNpc {
        let [shortest, _] = self.seconds;
        let mut spawn_time = shortest.min(MAX_FILE_SECONDS);
        if has_facing || self.is_fixed() && !self.has_a_file_time() {
            spawn_time = spawn_time & !3 | i32::from(self.facing);
        }
        if self.has_a_file_time() {
            (self.seconds, self.facing) = ([spawn_time; 2], (spawn_time & 3).into());
        }
        let Self { npc: id, tile: coords, speed: spawn_type, amount, .. } = *self;
        MapNpc { coords, id, spawn_type, spawn_time, amount }
    }

    fn has_a_file_time(&self) -> bool {
        let [shortest, longest] = self.seconds;
        shortest == longest && longest <= MAX_FILE_SECONDS
    }

    /// Names what the spawn has that a row of a map file cannot hold.
    pub(super) fn keys_beyond_a_row(&self) -> impl Iterator<Item = &'static str> + use<> {
        let keys = [
            ("ranged or long respawn_seconds", !self.has_a_file_time()),
            ("hours", self.times.hours.is_some()),
            ("event", self.times.event.is_some()),
            ("rare", self.rare.is_some()),
        ];
        keys.into_iter().filter_map(|(key, is_used)| is_used.then_some(key))
    }
}
