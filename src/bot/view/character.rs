//! What a view says of its character's stats, gear and spells.

use std::ops::Range;

use eolib::protocol::net::server::{CharacterBaseStats, CharacterSecondaryStats};
use eolib::protocol::r#pub::ItemType::{self, *};

use super::{View, same_name};

/// The type of item that each slot of the paperdoll takes.
const SLOTS: [ItemType; 15] = [
    Boots, Accessory, Gloves, Belt, Armor, Necklace, Hat, Shield, Weapon, Ring, Ring, Armlet,
    Armlet, Bracer, Bracer,
];

/// An item id for each of `SLOTS`, or 0.
pub(super) type Worn = [i32; SLOTS.len()];

/// Lists equipment in the order of `SLOTS`. It is a macro because the protocol has two equipment
/// types with the same fields.
macro_rules! slots {
    ($equipment:expr) => {{
        let e = &$equipment;
        let ([ring_1, ring_2], [armlet_1, armlet_2], [bracer_1, bracer_2]) =
            (e.ring, e.armlet, e.bracer);
        [
            e.boots,
            e.accessory,
            e.gloves,
            e.belt,
            e.armor,
            e.necklace,
            e.hat,
            e.shield,
            e.weapon,
            ring_1,
            ring_2,
            armlet_1,
            armlet_2,
            bracer_1,
            bracer_2,
        ]
    }};
}
pub(in crate::bot) use slots;

impl View {
    /// Returns the bot's TP, which spells cost.
    pub fn tp(&self) -> i32 {
        self.tp
    }

    /// Returns the bot's maximum TP.
    pub fn max_tp(&self) -> i32 {
        self.max_tp
    }

    /// Returns the weight that the bot carries and the most that it may, as it was last told.
    pub fn weight(&self) -> (i32, i32) {
        (self.weight.current, self.weight.max)
    }

    /// Returns the base stats, such as strength, with what the bot's class and gear add.
    pub fn stats(&self) -> CharacterBaseStats {
        self.stats.clone()
    }

    /// Returns the bot's damage, accuracy, evasion and armor.
    pub fn secondary_stats(&self) -> CharacterSecondaryStats {
        self.secondary_stats.clone()
    }

    /// Returns the points that the bot has yet to spend on stats.
    pub fn stat_points(&self) -> i32 {
        self.stat_points
    }

    /// Returns the points that the bot has yet to spend on spells.
    pub fn skill_points(&self) -> i32 {
        self.skill_points
    }

    /// Returns whether the bot has an item of this name equipped.
    pub fn wears(&self, item: &str) -> bool {
        self.worn_id(item).is_some()
    }

    /// Returns the bot's level in the spell of this name, or `None` if it has not learned that
    /// spell.
    pub fn knows(&self, spell: &str) -> Option<i32> {
        self.pubs.spell_ids(spell).find_map(|id| self.spells.get(&id).copied())
    }

    /// Describes each part of what the character has earned, for two views to be compared.
    pub(crate) fn possessions(&self) -> [(&'static str, String); 6] {
        let points = (self.stat_points, self.skill_points);
        let stats = (&self.stats, &self.secondary_stats, self.max_hp, self.max_tp, self.weight());
        [
            ("items", format!("{:?}", self.inventory)),
            ("gear", format!("{:?}", self.worn)),
            ("spells", format!("{:?}", self.spells)),
            ("level and experience", format!("{:?}", (self.level, self.experience))),
            ("points", format!("{points:?}")),
            ("stats", format!("{stats:?}")),
        ]
    }

    pub(in crate::bot) fn worn_id(&self, item: &str) -> Option<i32> {
        self.worn.into_iter().find(|id| *id != 0 && same_name(self.item_name(*id), item))
    }

    /// Returns the items in the slots that `item` fits. An index into this list is the protocol's
    /// `sub_loc`.
    pub(in crate::bot) fn worn_in_place_of(&self, item: i32) -> Vec<i32> {
        self.worn.get(self.slots_for(item)).unwrap_or_default().to_vec()
    }

    pub(super) fn slots_for(&self, item: i32) -> Range<usize> {
        let fits = |slot: &ItemType| self.pubs.item(item).is_some_and(|item| item.r#type == *slot);
        let first = SLOTS.iter().position(fits).unwrap_or(0);
        first..first + SLOTS.into_iter().filter(fits).count()
    }
}
