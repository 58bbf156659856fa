//! The typical character of each level: its stats, its class and its gear.

use eolib::protocol::r#pub::{EifRecord, ItemType};
use serde::Serialize;

use crate::content::Content;
use crate::records::{CharacterRecord, Looks};
use crate::report::facts::{Fact, Reached};
use crate::report::titles;
use crate::sim::{Character, outfit};

/// A character's numbers, as the report shows them.
#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Fighter {
    pub class: String,
    pub hp: i32,
    pub min_damage: i32,
    pub max_damage: i32,
    pub accuracy: i32,
    pub evade: i32,
    pub armor: i32,
    pub gear: Vec<String>,
}

impl Fighter {
    pub(super) fn of(character: &Character, content: &Content) -> Self {
        let (stats, worn) = (character.stats, character.holdings.belongings().worn);
        Self {
            class: titles::class(content, character.class),
            hp: stats.max_hp,
            min_damage: stats.min_damage,
            max_damage: stats.max_damage,
            accuracy: stats.accuracy,
            evade: stats.evade,
            armor: stats.armor,
            gear: worn.iter().filter(|it| **it != 0).map(|it| titles::item(content, *it)).collect(),
        }
    }
}

/// One class and gender, with the gear that it has chosen so far.
struct Build<'a> {
    record: CharacterRecord,
    /// The gear that it may yet come to try on.
    untried: Vec<(i32, &'a EifRecord)>,
}

pub(super) struct Builds<'a> {
    content: &'a Content,
    all: Vec<Build<'a>>,
}

/// Rates a character for a fight with no opponent in mind. The 20 keeps the first point of a stat
/// from counting as more than a weapon.
fn power(character: &Character) -> f64 {
    let stats = character.stats;
    f64::from(stats.min_damage + stats.max_damage)
        * f64::from(stats.max_hp)
        * f64::from(20 + stats.accuracy + stats.evade + stats.armor)
}

impl<'a> Builds<'a> {
    pub fn new(content: &'a Content) -> Self {
        let first = content.town.kit.class;
        let classes =
            [first].into_iter().chain(content.classes.keys().copied().filter(|it| *it != first));
        let build = |(class, gender)| {
            let looks = Looks { gender, ..Looks::default() };
            let mut record =
                CharacterRecord { class, ..Character::create(String::new(), looks, content) };
            record.items.clear();
            let character = Character::load(record.clone(), content);
            let gear = content.items.iter().map(|(id, item)| (*id, item)).filter(|(id, item)| {
                outfit::for_item(item.r#type, 0).is_some()
                    && character.is_of_class(item.class_requirement, content)
                    && (item.r#type != ItemType::Armor || item.spec2 == gender)
                    && !content.reach_of(*id).needs_arrows
            });
            Build { record, untried: gear.collect() }
        };
        Self {
            content,
            all: classes.flat_map(|class| [(class, 0), (class, 1)]).map(build).collect(),
        }
    }

    /// Brings each class in reach to a level, and returns the strongest.
    pub fn best(&mut self, level: i32, reached: &Reached<'_, '_>) -> (CharacterRecord, Character) {
        let content = self.content;
        let open = self.all.iter_mut().filter(|it| reached.has(Fact::Class(it.record.class)));
        let grown = open.map(|build| (build.grow(level, content, reached), &build.record));
        let best = grown.reduce(|best, next| if next.0 > best.0 { next } else { best });
        let record = best.map(|(_, record)| record.clone()).unwrap_or_default();
        let mut character = Character::load(record.clone(), content);
        character.standing.hp = character.stats.max_hp;
        (record, character)
    }
}

/// Gives a character a level, with a third of its points in each of strength, constitution and
/// agility.
pub(crate) fn set_level(record: &mut CharacterRecord, level: i32, content: &Content) {
    let points = level * content.rules.stat_points_per_level;
    let [str, con, agi] = [2, 1, 0].map(|odd| ((points + odd) / 3).min(content.rules.max_stat));
    (record.progress.level, record.progress.base) = (level, [str, 0, 0, agi, con, 0]);
}

impl Build<'_> {
    /// Spends a level's points, tries on what has come within reach, and returns the power.
    fn grow(&mut self, level: i32, content: &Content, reached: &Reached<'_, '_>) -> f64 {
        set_level(&mut self.record, level, content);
        let character = Character::load(self.record.clone(), content);
        let mut best = power(&character);
        let wearable = self.untried.extract_if(.., |(id, item)| {
            let mut stats = outfit::stats_needed(item).into_iter().zip(character.stats.primary);
            item.level_requirement <= level
                && reached.has(Fact::Item(*id))
                && stats.all(|(least, own)| least <= own)
        });
        for (id, item) in wearable {
            for slot in [0, 1].into_iter().filter_map(|side| outfit::for_item(item.r#type, side)) {
                let mut record = self.record.clone();
                record.belongings.worn.get_mut(slot).into_iter().for_each(|worn| *worn = id);
                let dressed = Character::load(record.clone(), content);
                if power(&dressed) > best
                    && dressed.weight(content).current <= dressed.stats.max_weight
                {
                    (best, self.record) = (power(&dressed), record);
                }
            }
        }
        best
    }
}
