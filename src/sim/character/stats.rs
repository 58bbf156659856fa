//! The numbers that follow from a character's class, level and belongings.

use eolib::protocol::net::server::*;
use eolib::protocol::r#pub::EifRecord;
use serde::{Deserialize, Serialize};

use super::Character;
use crate::content::Content;
use crate::content::formula::{Expression, Figures, Scope, Var};
use crate::protocol::MAX_SHORT;
use crate::sim::dice;

/// What clients are shown as the limit of a character who has none. No formula can give it.
const NO_WEIGHT_LIMIT: i32 = 251;

const BASE_VARS: [Var; 6] =
    [Var::BaseStr, Var::BaseInt, Var::BaseWis, Var::BaseAgi, Var::BaseCon, Var::BaseCha];
const STAT_VARS: [Var; 6] = [Var::Str, Var::Int, Var::Wis, Var::Agi, Var::Con, Var::Cha];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stats {
    /// The six stats as players see them, which is usually with the bonuses of class and gear.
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
    /// Returns how much the character can carry, if there is a limit.
    pub fn weight_limit(&self) -> Option<i32> {
        Some(self.max_weight).filter(|most| *most != NO_WEIGHT_LIMIT)
    }

    pub fn base(&self) -> CharacterBaseStats {
        let [str, intl, wis, agi, con, cha] = self.primary;
        CharacterBaseStats { str, intl, wis, agi, con, cha }
    }

    pub fn update(&self) -> CharacterStatsUpdate {
        let Self { max_hp, max_tp, max_sp, max_weight, .. } = *self;
        CharacterStatsUpdate {
            base_stats: self.base(),
            max_hp,
            max_tp,
            max_sp,
            max_weight,
            secondary_stats: self.secondary(),
        }
    }

    pub fn with_gear(&self) -> CharacterStatsEquipmentChange {
        let Self { max_hp, max_tp, .. } = *self;
        CharacterStatsEquipmentChange {
            max_hp,
            max_tp,
            base_stats: self.base(),
            secondary_stats: self.secondary(),
        }
    }

    pub fn secondary(&self) -> CharacterSecondaryStats {
        let Self { min_damage, max_damage, accuracy, evade, armor, .. } = *self;
        CharacterSecondaryStats { min_damage, max_damage, accuracy, evade, armor }
    }
}

impl Character {
    /// Returns the six base stats with the bonuses of class and gear.
    fn stats_with_bonuses(&self, content: &Content) -> [i32; 6] {
        let class = content.classes.get(&self.class);
        let of_class = class.map(|it| [it.str, it.intl, it.wis, it.agi, it.con, it.cha]);
        let outfit = self.outfit(content);
        let of_gear = outfit.records().map(|it| [it.str, it.intl, it.wis, it.agi, it.con, it.cha]);
        let mut stats = self.holdings.progress().base;
        for bonuses in of_class.into_iter().chain(of_gear) {
            for (stat, bonus) in stats.iter_mut().zip(bonuses) {
                *stat = (*stat + bonus).clamp(0, MAX_SHORT);
            }
        }
        stats.map(|stat| stat.min(content.rules.max_stat_with_bonuses))
    }

    pub fn work_out_stats(&mut self, content: &Content) {
        let (rules, outfit) = (&content.rules, self.outfit(content));
        let primary = match rules.stats_show_bonuses {
            true => self.stats_with_bonuses(content),
            false => self.holdings.progress().base,
        };
        self.stats = Stats { primary, ..Stats::default() };

        // A `rand` in a stat formula gives each character a value of its own that never changes.
        let mut dice = dice(0, b'c', self.id as u64);
        let mut random = || rand::RngExt::random(&mut dice);
        let own = self.figures(content);
        let mut scope = Scope { own: &own, target: &Figures::NONE, random: &mut random };
        let mut value = |formula: &Expression| formula.whole(&mut scope, MAX_SHORT);
        let formulas = &content.formulas;
        // EOSERV starts characters in class 0, which no pub has, and gives it the first stat group.
        let group = content.classes.get(&self.class).map(|class| class.stat_group);
        let group = group.or((self.class == 0).then_some(0));
        let group = group.and_then(|group| formulas.groups.get(&group));
        let [damage, accuracy, evade, armor] =
            group.map_or([0; 4], |g| [&g.damage, &g.accuracy, &g.evade, &g.armor].map(&mut value));
        let most = rules.max_derived_stat;
        let geared = |own: i32, bonus: fn(&EifRecord) -> i32| {
            (own + outfit.records().map(bonus).sum::<i32>()).clamp(0, most)
        };
        let with_base = |damage: i32, base: i32| match damage {
            1.. if rules.fights.base_damage_only_at_zero => damage,
            _ => (damage + base).min(most),
        };
        let min_damage =
            with_base(geared(damage, |it| it.min_damage), rules.fights.base_min_damage);
        let max_damage =
            with_base(geared(damage, |it| it.max_damage), rules.fights.base_max_damage);
        let is_weightless = rules.weightless_admin_level.is_some_and(|level| self.admin >= level);
        self.stats = Stats {
            primary,
            max_hp: geared(value(&formulas.hp), |item| item.hp).max(1),
            max_tp: geared(value(&formulas.tp), |item| item.tp),
            max_sp: value(&formulas.sp).min(most),
            max_weight: match is_weightless {
                true => NO_WEIGHT_LIMIT,
                false => value(&formulas.weight).min(rules.max_weight),
            },
            min_damage,
            max_damage: max_damage.max(min_damage),
            accuracy: geared(accuracy, |item| item.accuracy),
            evade: geared(evade, |item| item.evade),
            armor: geared(armor, |item| item.armor),
        };
        self.standing.hp = self.standing.hp.clamp(0, self.stats.max_hp);
        self.standing.tp = self.standing.tp.clamp(0, self.stats.max_tp);
    }

    /// Returns the character's values for use in formulas.
    pub fn figures(&self, content: &Content) -> Figures {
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
            (Var::Admin, self.admin),
            (Var::Usage, self.played_minutes),
            (Var::Gender, looks.gender),
            (Var::Skin, looks.skin),
            (Var::HairStyle, looks.hair_style),
            (Var::HairColor, looks.hair_color),
            (Var::Karma, self.repute.karma),
            (Var::Fame, self.repute.fame),
            (Var::GoldBank, self.holdings.belongings().bank_gold),
            (Var::Map, standing.spot.map),
            (Var::X, standing.spot.tile.x),
            (Var::Y, standing.spot.tile.y),
            (Var::Direction, standing.direction.into()),
            (Var::Sitting, standing.sitting.into()),
            (Var::Hidden, self.repute.hidden.into()),
        ];
        let with_bonuses = match content.rules.stats_show_bonuses {
            true => stats.primary,
            false => self.stats_with_bonuses(content),
        };
        Figures::NONE
            .with(numbers)
            .with(BASE_VARS.into_iter().zip(progress.base))
            .with(STAT_VARS.into_iter().zip(with_bonuses))
    }
}
