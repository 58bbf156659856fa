//! A character: how it is made and loaded, and what it knows and may use.

pub mod blow;
mod identity;
pub mod outfit;
pub mod seating;
mod stats;
mod ties;

use eolib::protocol::Coords;
use eolib::protocol::net::Weight;
use eolib::protocol::net::server::*;
use eolib::protocol::r#pub::ItemType;
use serde::{Deserialize, Serialize};

use self::identity::Guise;
use self::outfit::fill_slots;
use self::seating::sit_state;
use crate::content::Content;
use crate::content::commands::Verb;
use crate::content::map::{Map, NIRVANA};
use crate::content::notice::{self, Notice};
use crate::content::settings::Rules;
use crate::content::traits::Trait;
use crate::protocol::MAX_CHAR;
use crate::protocol::geometry::neighbours;
use crate::records::{Belongings, CharacterRecord, Looks, Progress, Repute, Standing};
use crate::sim::ledger::Holdings;

pub use self::identity::{Profile, icon, name_tag};
pub use self::outfit::Outfit;
pub use self::stats::Stats;
pub use self::ties::{Membership, Ties};

/// The book lists at most this many finished quests, so that it fits a packet.
const MAX_FINISHED_QUESTS: usize = 900;

const NEED_STAT: [fn(i32) -> Notice; 6] = [
    notice::need_strength,
    notice::need_intelligence,
    notice::need_wisdom,
    notice::need_agility,
    notice::need_constitution,
    notice::need_charisma,
];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Character {
    pub id: i32,
    pub name: String,
    pub class: i32,
    pub looks: Looks,

    pub standing: Standing,
    pub holdings: Holdings,
    pub stats: Stats,
    #[serde(default)]
    pub repute: Repute,
    #[serde(default)]
    pub admin: i32,
    /// How long the character had been played before this login.
    #[serde(default)]
    pub played_minutes: i32,
    /// The character's guild and marriage, as last reported by the hub.
    #[serde(default)]
    pub ties: Ties,
    #[serde(default)]
    pub guise: Guise,
    /// How many players are in the character's party, as last reported by the hub.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub party_size: Option<i32>,
}

impl Character {
    /// Makes a new character, before the store gives it an id.
    pub fn create(name: String, looks: Looks, content: &Content) -> CharacterRecord {
        let kit = &content.town.kit;
        let standing =
            Standing { spot: content.start, direction: kit.facing, hp: 1, ..Standing::default() };
        let clothes = kit.worn.get(looks.gender as usize);
        let mut record = CharacterRecord {
            name,
            class: kit.class,
            looks,
            standing,
            items: kit.items.clone(),
            belongings: Belongings {
                worn: fill_slots(clothes.map_or(&[], Vec::as_slice), content),
                spells: kit.spells.clone(),
                ..Belongings::default()
            },
            ..CharacterRecord::default()
        };
        let stats = Self::load(record.clone(), content).stats;
        (record.standing.hp, record.standing.tp) = (stats.max_hp, stats.max_tp);
        record
    }

    /// Loads a stored character and places it where it can enter the game. A dead character
    /// respawns. A character goes home if its map or tile is gone, and is moved out if it is inside
    /// a wall.
    pub fn load(record: CharacterRecord, content: &Content) -> Self {
        let CharacterRecord {
            id,
            name,
            class,
            looks,
            progress,
            standing,
            items,
            belongings,
            repute,
            admin,
            played_minutes,
        } = record;
        let holdings = Holdings::new(progress, items, belongings);
        let mut character = Self {
            id,
            name,
            class,
            looks,

            standing,
            holdings,
            stats: Stats::default(),
            repute,
            admin,
            played_minutes,
            ties: Ties::default(),
            guise: Guise::default(),
            party_size: None,
        };
        character.repute.hidden &= content.command_levels.allow(Verb::Hide, admin);
        character.work_out_stats(content);
        let is_dead = standing.spot.map == NIRVANA || standing.hp <= 0;
        let is_jailed = content.is_jail(standing.spot.map);
        let map = content.maps.get(&standing.spot.map).filter(|_| !is_dead || is_jailed);
        let tile = map.and_then(|map| map.relog.or_else(|| login_tile(&standing, map, content)));
        match tile {
            Some(tile) => character.standing.spot.tile = tile,
            None => character.standing.spot = character.home(content),
        }
        if is_dead {
            character.revive(content);
        }
        character
    }

    pub fn revive(&mut self, content: &Content) {
        self.standing.hp = self.revived_hp(content);
        self.standing.sitting = false;
    }

    pub fn revived_hp(&self, content: &Content) -> i32 {
        share_of(self.stats.max_hp, content.rules.respawn_hp_share).max(1)
    }

    pub fn number(&self, which: Trait) -> i32 {
        let progress = self.holdings.progress();
        match which {
            Trait::Level => progress.level,
            Trait::Experience => progress.experience,
            Trait::Base(stat) => progress.base.get(stat).copied().unwrap_or(0),
            Trait::StatPoints => progress.stat_points,
            Trait::SkillPoints => progress.skill_points,
            Trait::Karma => self.repute.karma,
            Trait::Fame => self.repute.fame,
            Trait::Class => self.class,
            Trait::Gender => self.looks.gender,
            Trait::HairStyle => self.looks.hair_style,
            Trait::HairColor => self.looks.hair_color,
            Trait::Skin => self.looks.skin,
        }
    }

    /// Returns the names of the finished quests that the character's book shows.
    pub fn finished_quests(&self, content: &Content) -> Vec<String> {
        let records = self.holdings.belongings().quests.iter();
        let finished = records.filter(|(_, progress)| progress.is_finished);
        let quests = finished.filter_map(|(id, _)| content.quests.playable(*id));
        let shown = quests.filter(|quest| !quest.is_hidden_once_finished);
        shown.take(MAX_FINISHED_QUESTS).map(|quest| quest.name.clone()).collect()
    }

    pub fn outfit<'a>(&self, content: &'a Content) -> Outfit<'a> {
        Outfit::new(&self.holdings.belongings().worn, content)
    }

    pub fn hp_percentage(&self) -> i32 {
        percentage(self.standing.hp, self.stats.max_hp)
    }

    pub fn knows(&self, spell: i32) -> bool {
        self.holdings.belongings().spells.contains_key(&spell)
    }

    pub fn has_key(&self, lock: i32, content: &Content) -> bool {
        let mut carried = self.holdings.items().filter_map(|(item, _)| content.items.get(&item));
        carried.any(|item| item.r#type == ItemType::Key && item.spec1 == lock)
    }

    /// Returns whether `class` is the character's class or that class's parent. Class 0 matches
    /// any.
    pub fn is_of_class(&self, class: i32, content: &Content) -> bool {
        [0, self.class, content.classes.get(&self.class).map_or(0, |own| own.parent_type)]
            .contains(&class)
    }

    /// Returns a notice for the first requirement that the character does not meet. Stat bonuses
    /// count.
    pub fn unmet_requirement(&self, level: i32, stats: [i32; 6]) -> Option<Notice> {
        if self.holdings.progress().level < level {
            return Some(notice::need_level(level));
        }
        let mut stats = NEED_STAT.into_iter().zip(stats).zip(self.stats.primary);
        let ((need, least), _) = stats.find(|((_, least), own)| own < least)?;
        Some(need(least))
    }

    /// Returns the character's experience, and the stats that a new level changes.
    pub fn experience_and_level(&self) -> (i32, LevelUpStats) {
        let Progress { experience, level, stat_points, skill_points, .. } =
            *self.holdings.progress();
        let Stats { max_hp, max_tp, max_sp, .. } = self.stats;
        (experience, LevelUpStats { level, stat_points, skill_points, max_hp, max_tp, max_sp })
    }

    pub fn weight(&self, content: &Content) -> Weight {
        let carried = self.stats.weight_limit().map_or(0, |_| self.holdings.weight(content));
        Weight { current: carried.min(MAX_CHAR.into()) as i32, max: self.stats.max_weight }
    }
}

/// Returns the tile on which a character enters the map that it was saved on, or `None` if it must
/// go home instead.
fn login_tile(standing: &Standing, map: &Map, content: &Content) -> Option<Coords> {
    let Standing { spot, .. } = *standing;
    if map.is_walkable(spot.tile) || sit_state(standing, map) == SitState::Chair {
        return Some(spot.tile);
    }
    // The nearest open tile could be outside the cell.
    if let Some(cell) = content.town.jail.filter(|jail| jail.map == spot.map) {
        return Some(cell.tile);
    }
    if !map.contains(spot.tile) {
        return None;
    }
    // Some warps land on a wall on purpose, and the nearest tile could be behind it.
    let mut warps = content.maps.values().flat_map(|map| map.warps());
    let can_step_off = neighbours(spot.tile).into_iter().any(|tile| map.is_walkable(tile));
    match can_step_off && warps.any(|(_, warp)| warp.to == spot) {
        true => Some(spot.tile),
        false => map.refuge(spot.tile, content.start),
    }
}

/// Returns a share of a whole, rounded down.
pub fn share_of(whole: i32, share: f64) -> i32 {
    (f64::from(whole) * share + 1e-9) as i32
}

/// Returns `points` after `turns` recoveries. Each restores `share` of `most` and the rules'
/// extra, and at least 1 unless `share` is 0.
pub fn recovered(points: i32, most: i32, share: f64, turns: i64, rules: &Rules) -> i32 {
    let gain = (share_of(most, share) + rules.recover_extra).max(i32::from(share > 0.0));
    (i64::from(points) + i64::from(gain) * turns).min(most.into()) as i32
}

/// Returns HP as the percentage that clients draw. It is 0 only when `hp` is.
pub fn percentage(hp: i32, max_hp: i32) -> i32 {
    let percent = i64::from(hp) * 100 / i64::from(max_hp.max(1));
    (percent as i32).clamp(i32::from(hp > 0), 100)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::content::Spot;
    use crate::protocol::geometry::{at, distance, pair};
    use crate::testing::kit::TestWorld;

    /// Returns where a character that was saved on a tile of map 1 enters the game.
    fn entry(setup: &TestWorld, (x, y): (i32, i32), sitting: bool) -> (i32, i32) {
        let content = setup.world().content;
        let mut record = Character::create("ann".into(), Looks::default(), &content);
        (record.standing.spot, record.standing.sitting) =
            (Spot { map: 1, tile: at(x, y) }, sitting);
        pair(Character::load(record, &content).standing.spot.tile)
    }

    #[test]
    fn one_whose_tile_has_become_a_wall_logs_in_on_an_open_tile_nearby() {
        let setup = TestWorld::new().draw('#', [(9, 9), (8, 9), (9, 8), (10, 9)]);
        assert_eq!([false, true].map(|sitting| entry(&setup, (9, 9), sitting)), [(9, 10); 2]);
    }

    #[test]
    fn one_who_sits_on_a_chair_stays_and_one_who_stands_in_it_does_not() {
        let setup = TestWorld::new().map("legend", "{ h.tile = 'chair_down' }").draw('h', [(9, 9)]);
        let (x, y) = entry(&setup, (9, 9), false);
        assert_eq!((entry(&setup, (9, 9), true), distance(at(x, y), at(9, 9))), ((9, 9), 1));
    }

    #[test]
    fn one_whom_a_warp_has_put_on_a_wall_stays_there() {
        let setup = TestWorld::new().draw('#', [(9, 9)]).warp((1, 1), "to = [1, 9, 9]");
        assert_eq!(entry(&setup, (9, 9), false), (9, 9));
    }

    #[test]
    fn a_prisoner_whose_tile_has_become_a_wall_stays_in_the_cell() {
        let setup = TestWorld::new().draw('#', [(9, 9)]).set("jail", "[1, 20, 20]");
        assert_eq!(entry(&setup, (9, 9), false), (20, 20));
    }
}
