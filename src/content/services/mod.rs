//! What NPCs offer: shops with their recipes, and trainers.

use std::collections::BTreeSet;

/// Who a shop or a trainer will serve. A limit of 0 is none.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Patrons {
    pub min_level: i32,
    pub max_level: i32,
    pub class: i32,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Shop {
    pub name: String,
    /// The kinds of NPC that open it.
    pub npcs: BTreeSet<i32>,
    pub patrons: Patrons,
    pub trades: Vec<Trade>,
    pub crafts: Vec<Craft>,
}

/// Prices are in gold, as the player sees them. One of 0 means that the shop does not deal that way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Trade {
    pub item: i32,
    pub buy: i32,
    pub sell: i32,
    /// The most that can be bought at once: 1 to 252.
    pub max_amount: i32,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Craft {
    pub item: i32,
    /// One to four different items, each with an amount of 1 to 252.
    pub ingredients: Vec<(i32, i32)>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Trainer {
    pub name: String,
    /// The kinds of NPC that open it.
    pub npcs: BTreeSet<i32>,
    pub patrons: Patrons,
    pub skills: Vec<Skill>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Skill {
    pub spell: i32,
    pub price: i32,
    pub level: i32,
    /// 0 for any.
    pub class: i32,
    /// Up to four spells that must be known first.
    pub needs: Vec<i32>,
    /// The least strength, intelligence, wisdom, agility, constitution and charisma.
    pub stats: [i32; 6],
}
