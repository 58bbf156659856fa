//! The fifteen equipment slots, and the five orders in which packets list them.

use eolib::protocol::net::server::*;
use eolib::protocol::r#pub::{EifRecord, ItemSpecial, ItemType as T};

use crate::content::Content;
use crate::protocol::MAX_SHORT;
use crate::records::Worn;

#[rustfmt::skip]
const SLOTS: [T; 15] = [
    T::Boots, T::Accessory, T::Gloves, T::Belt, T::Armor, T::Necklace, T::Hat, T::Shield, T::Weapon,
    T::Ring, T::Ring, T::Armlet, T::Armlet, T::Bracer, T::Bracer,
];

/// The slot of a shield, which arrows use too.
pub const SHIELD: usize = 7;
pub const WEAPON: usize = 8;
pub const ARMOR: usize = 4;

/// The slots that others see: boots, armor, hat, shield and weapon.
const VISIBLE: [usize; 5] = [0, ARMOR, 6, SHIELD, WEAPON];

pub fn is_visible(slot: usize) -> bool {
    VISIBLE.contains(&slot)
}

pub fn for_item(kind: T, side: i32) -> Option<usize> {
    let mut slots = SLOTS.iter().enumerate().filter(|(_, slot)| **slot == kind);
    Some(slots.nth(side.try_into().ok()?)?.0)
}

/// Puts each item in the first free slot of its kind.
pub fn fill_slots(items: &[i32], content: &Content) -> Worn {
    let mut worn = Worn::default();
    for (item, record) in items.iter().filter_map(|item| Some((item, content.items.get(item)?))) {
        let mut free =
            worn.iter_mut().zip(SLOTS).filter(|(worn, kind)| **worn == 0 && *kind == record.r#type);
        if let Some((worn, _)) = free.next() {
            *worn = *item;
        }
    }
    worn
}

/// Returns 1 for the second slot of a pair, and otherwise 0.
pub fn side_of(slot: usize) -> i32 {
    SLOTS.get(slot).is_some_and(|kind| for_item(*kind, 0) != Some(slot)).into()
}

/// Finds the slot and side where an item is worn. If both slots of a pair hold the item, `side`
/// picks one.
pub fn slot_of_worn(worn: &Worn, item: i32, side: i32) -> Option<(usize, i32)> {
    let slots = worn.iter().enumerate().filter(|(_, worn)| **worn == item);
    slots.map(|(slot, _)| (slot, side_of(slot))).min_by_key(|(_, found)| *found != side)
}

/// The items that a character wears, leaving out any that the content no longer has.
#[derive(Clone, Copy)]
pub struct Outfit<'a>([Option<(i32, &'a EifRecord)>; 15]);

impl<'a> Outfit<'a> {
    pub fn new(worn: &Worn, content: &'a Content) -> Self {
        // Every view of a player asks for this, and most slots are empty.
        Self(
            worn.map(|item| if item == 0 { None } else { Some((item, content.items.get(&item)?)) }),
        )
    }

    pub fn records(self) -> impl Iterator<Item = &'a EifRecord> {
        self.0.into_iter().flatten().map(|(_, record)| record)
    }

    pub fn get(&self, slot: usize) -> Option<(i32, &'a EifRecord)> {
        *self.0.get(slot)?
    }

    /// Returns the slot and id of each cursed item.
    pub fn cursed(&self) -> Vec<(usize, i32)> {
        let worn = (0..SLOTS.len()).filter_map(|slot| Some((slot, self.get(slot)?)));
        let cursed = worn.filter(|(_, (_, record))| record.special == ItemSpecial::Cursed);
        cursed.map(|(slot, (item, _))| (slot, item)).collect()
    }

    fn graphics(&self) -> [i32; 5] {
        VISIBLE.map(|slot| self.get(slot).map_or(0, |(_, record)| record.spec1.min(MAX_SHORT)))
    }

    pub fn paperdoll(&self) -> EquipmentPaperdoll {
        let [boots, accessory, gloves, belt, armor, necklace, hat, shield, weapon, pairs @ ..] =
            self.0.map(|worn| worn.map_or(0, |(item, _)| item));
        let [ring, armlet, bracer] =
            [[pairs[0], pairs[1]], [pairs[2], pairs[3]], [pairs[4], pairs[5]]];
        EquipmentPaperdoll {
            boots,
            accessory,
            gloves,
            belt,
            armor,
            necklace,
            hat,
            shield,
            weapon,
            ring,
            armlet,
            bracer,
        }
    }

    pub fn welcome(&self) -> EquipmentWelcome {
        let EquipmentPaperdoll {
            boots,
            accessory,
            gloves,
            belt,
            armor,
            necklace,
            hat,
            shield,
            weapon,
            ring,
            armlet,
            bracer,
        } = self.paperdoll();
        EquipmentWelcome {
            boots,
            gloves,
            accessory,
            armor,
            belt,
            necklace,
            hat,
            shield,
            weapon,
            ring,
            armlet,
            bracer,
        }
    }

    pub fn in_the_menu(&self) -> EquipmentCharacterSelect {
        let [boots, armor, hat, shield, weapon] = self.graphics();
        EquipmentCharacterSelect { boots, armor, hat, shield, weapon }
    }

    pub fn on_the_map(&self) -> EquipmentMapInfo {
        let [boots, armor, hat, shield, weapon] = self.graphics();
        EquipmentMapInfo { boots, armor, hat, shield, weapon }
    }

    pub fn change(&self) -> EquipmentChange {
        let [boots, armor, hat, shield, weapon] = self.graphics();
        EquipmentChange { boots, armor, hat, weapon, shield }
    }
}

pub fn stats_needed(item: &EifRecord) -> [i32; 6] {
    [
        item.str_requirement,
        item.int_requirement,
        item.wis_requirement,
        item.agi_requirement,
        item.con_requirement,
        item.cha_requirement,
    ]
}
