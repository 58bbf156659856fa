//! A character, and the numbers that follow from its class, level and belongings.

use eolib::protocol::net::Weight;
use eolib::protocol::net::server::CharacterSecondaryStats;
use serde::{Deserialize, Serialize};

use super::dice;
use super::ledger::Holdings;
use super::save::{CharacterRecord, Looks, Standing};
use crate::content::formula::{Expression, Figures, Scope, Var};
use crate::content::map::NIRVANA;
use crate::content::{Content, FIRST_CLASS};
use crate::packet::{MAX_CHAR, MAX_SHORT};

/// The most that the client's weight display can show.
const MAX_WEIGHT: i32 = 250;

/// Neither good nor evil.
const KARMA: i32 = 1000;

const BASE_VARS: [Var; 6] =
    [Var::BaseStr, Var::BaseInt, Var::BaseWis, Var::BaseAgi, Var::BaseCon, Var::BaseCha];
const STAT_VARS: [Var; 6] = [Var::Str, Var::Int, Var::Wis, Var::Agi, Var::Con, Var::Cha];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stats {
    /// The six base stats with the class's bonuses.
    pub primary: [i32; 6],
    pub max_hp: i32,
    pub max_tp: i32,
    pub max_sp: i32,
    pub max_weight: i32,
    pub min_damage: i32,
    pub max_damage: i32,
    pub accuracy: i32,
    pub evade: i32,
    pub armor: i32,
}

impl Stats {
    pub fn secondary(&self) -> CharacterSecondaryStats {
        let Self { min_damage, max_damage, accuracy, evade, armor, .. } = *self;
        CharacterSecondaryStats { min_damage, max_damage, accuracy, evade, armor }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Character {
    pub id: i32,
    pub name: String,
    pub class: i32,
    pub looks: Looks,
    pub karma: i32,
    pub standing: Standing,
    pub holdings: Holdings,
    pub stats: Stats,
    pub hidden: bool,
}

impl Character {
    /// A new character, before the store gives it an id.
    pub fn create(name: String, looks: Looks, content: &Content) -> CharacterRecord {
        let standing = Standing { spot: content.start, hp: 1, ..Standing::default() };
        let mut record = CharacterRecord {
            name,
            class: FIRST_CLASS,
            looks,
            standing,
            ..CharacterRecord::default()
        };
        let stats = Self::load(record.clone(), content).stats;
        (record.standing.hp, record.standing.tp) = (stats.max_hp, stats.max_tp);
        record
    }

    /// A stored character, put where it can enter the game: the dead respawn, and one whose
    /// map or tile is gone goes to the start.
    pub fn load(record: CharacterRecord, content: &Content) -> Self {
        let CharacterRecord { id, name, class, looks, progress, standing, items } = record;
        let holdings = Holdings::new(progress, items);
        let mut character = Self {
            id,
            name,
            class,
            looks,
            karma: KARMA,
            standing,
            holdings,
            stats: Stats::default(),
            hidden: false,
        };
        character.work_out_stats(content);
        let is_dead = standing.spot.map == NIRVANA || standing.hp <= 0;
        let map = content.maps.get(&standing.spot.map).filter(|_| !is_dead);
        let tile = map.and_then(|map| {
            map.relog.or(Some(standing.spot.tile).filter(|tile| map.contains(*tile)))
        });
        match tile {
            Some(tile) => character.standing.spot.tile = tile,
            None => character.standing.spot = content.start,
        }
        if is_dead {
            character.revive(content);
        }
        character
    }

    pub(super) fn revive(&mut self, content: &Content) {
        self.standing.hp = self.revived_hp(content);
        self.standing.sitting = false;
    }

    pub(super) fn revived_hp(&self, content: &Content) -> i32 {
        share_of(self.stats.max_hp, content.rules.respawn_hp_share).max(1)
    }

    pub(super) fn work_out_stats(&mut self, content: &Content) {
        let class = content.classes.get(&self.class);
        let mut bonuses =
            class.map_or([0; 6], |c| [c.str, c.intl, c.wis, c.agi, c.con, c.cha]).into_iter();
        let primary = self
            .holdings
            .progress()
            .base
            .map(|base| base.saturating_add(bonuses.next().unwrap_or(0)).clamp(0, MAX_SHORT));
        self.stats = Stats { primary, ..Stats::default() };

        // A `rand` in a stat formula gives each character a value of its own that never changes.
        let mut dice = dice(0, b'c', self.id as u64);
        let mut random = || rand::RngExt::random(&mut dice);
        let own = self.figures(content);
        let mut scope = Scope { own: &own, target: &Figures::NONE, random: &mut random };
        let mut value = |formula: &Expression| formula.whole(&mut scope, MAX_SHORT);
        let formulas = &content.formulas;
        let group = class.and_then(|class| formulas.groups.get(&class.stat_group));
        let [damage, accuracy, evade, armor] =
            group.map_or([0; 4], |g| [&g.damage, &g.accuracy, &g.evade, &g.armor].map(&mut value));
        self.stats = Stats {
            primary,
            max_hp: value(&formulas.hp).max(1),
            max_tp: value(&formulas.tp),
            max_sp: value(&formulas.sp),
            max_weight: value(&formulas.weight).min(MAX_WEIGHT),
            min_damage: damage.max(1),
            max_damage: damage.max(1),
            accuracy,
            evade,
            armor,
        };
        self.standing.hp = self.standing.hp.clamp(0, self.stats.max_hp);
        self.standing.tp = self.standing.tp.clamp(0, self.stats.max_tp);
    }

    /// What a formula can know of it.
    pub(super) fn figures(&self, content: &Content) -> Figures {
        let (progress, Self { stats, standing, looks, .. }) = (self.holdings.progress(), self);
        let numbers = [
            (Var::Level, progress.level),
            (Var::Experience, progress.experience),
            (Var::StatPoints, progress.stat_points),
            (Var::SkillPoints, progress.skill_points),
            (Var::Hp, standing.hp),
            (Var::Tp, standing.tp),
            (Var::MaxHp, stats.max_hp),
            (Var::MaxTp, stats.max_tp),
            (Var::MaxSp, stats.max_sp),
            (Var::Weight, self.weight(content).current),
            (Var::MaxWeight, stats.max_weight),
            (Var::MinDamage, stats.min_damage),
            (Var::MaxDamage, stats.max_damage),
            (Var::Accuracy, stats.accuracy),
            (Var::Evade, stats.evade),
            (Var::Armor, stats.armor),
            (Var::Class, self.class),
            (Var::Gender, looks.gender),
            (Var::Skin, looks.skin),
            (Var::HairStyle, looks.hair_style),
            (Var::HairColor, looks.hair_color),
            (Var::Karma, self.karma),
            (Var::Map, standing.spot.map),
            (Var::X, standing.spot.tile.x),
            (Var::Y, standing.spot.tile.y),
            (Var::Direction, standing.direction.into()),
            (Var::Sitting, standing.sitting.into()),
            (Var::Hidden, self.hidden.into()),
        ];
        Figures::NONE
            .with(numbers)
            .with(BASE_VARS.into_iter().zip(progress.base))
            .with(STAT_VARS.into_iter().zip(stats.primary))
    }

    pub(super) fn weight(&self, content: &Content) -> Weight {
        Weight {
            current: self.holdings.weight(content).min(MAX_CHAR.into()) as i32,
            max: self.stats.max_weight,
        }
    }
}

/// A share of a whole, rounded down.
pub(super) fn share_of(whole: i32, share: f64) -> i32 {
    (f64::from(whole) * share + 1e-9) as i32
}

/// HP as clients draw it. Only the dead show 0.
pub(super) fn percentage(hp: i32, max_hp: i32) -> i32 {
    let percent = i64::from(hp) * 100 / i64::from(max_hp.max(1));
    (percent as i32).clamp(i32::from(hp > 0), 100)
}
