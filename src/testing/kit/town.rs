//! The town preset: a shop, a bank, a trainer and all that they deal in.

use eolib::protocol::Coords;

use super::TestWorld;
use crate::protocol::geometry::at;

pub(crate) const SWORD: i32 = 6;
pub(crate) const BOW: i32 = 7;
pub(crate) const ARROWS: i32 = 8;
pub(crate) const RING: i32 = 9;
pub(crate) const CURSED_HAT: i32 = 10;
pub(crate) const POTION: i32 = 11;
pub(crate) const SCROLL: i32 = 12;
pub(crate) const CURE: i32 = 13;
pub(crate) const ROBE: i32 = 14;

const ITEMS: &str = r#"
    { id = 6, name = "Sword", type = "weapon", min_damage = 4, max_damage = 4, weight = 5, spec1 = 11 },
    { id = 7, name = "Bow", type = "weapon", subtype = "ranged" },
    { id = 8, name = "Arrows", type = "shield", subtype = "arrows" },
    { id = 9, name = "Ring", type = "ring", hp = 10, str = 3 },
    { id = 10, name = "Hat", type = "hat", special = "cursed", armor = 2 },
    { id = 11, name = "Potion", type = "heal", hp = 100, tp = 5 },
    { id = 12, name = "Scroll", type = "teleport", spec1 = 2, spec2 = 3, spec3 = 4 },
    { id = 13, name = "Cure", type = "cure_curse" },
    { id = 14, name = "Robe", type = "armor", level_requirement = 2, str_requirement = 3 },
"#;

pub(crate) const MEND: i32 = 1;
pub(crate) const SPARK: i32 = 2;
pub(crate) const RALLY: i32 = 3;

const SPELLS: &str = r#"[
    { id = 1, name = "Mend", type = "heal", target_restrict = "friendly", heal_hp = 100, tp_cost = 2, cast_time = 2 },
    { id = 2, name = "Spark", type = "attack", target_restrict = "opponent", min_damage = 9, max_damage = 9, tp_cost = 3, cast_time = 2 },
    { id = 3, name = "Rally", type = "heal", target_type = "group", heal_hp = 100, tp_cost = 4, cast_time = 2 },
]"#;

pub(crate) const SHOP: &str = r#"[{ name = "Smithy", npcs = ["Smith"], trades = [
    { item = "Sword", buy = 100, sell = 20, max_amount = 4 },
    { item = "Rock", buy = 1 },
    { item = "Potion", buy = 2, sell = 1 },
    { item = "Fang", buy = 16000000, sell = 16000000 },
], crafts = [{ item = "Ring", from = [{ item = "Potion", amount = 2 }, { item = "Gold", amount = 5 }] }] }]"#;

const TRAINER: &str = r#"[{ name = "School", npcs = ["Sage"], skills = [
    { spell = "Mend", price = 10 },
    { spell = "Spark", level = 1, needs = ["Mend"], wis = 1 },
    { spell = "Rally", class = 2 },
] }]"#;

/// These are the indexes of the town's NPCs, and of the first that a test adds.
pub(crate) const SMITH: i32 = 1;
pub(crate) const BANKER: i32 = 2;
pub(crate) const SAGE: i32 = 3;
pub(crate) const NEXT_NPC: i32 = 4;

pub(crate) const CHEST: Coords = at(4, 5);
pub(crate) const LOCKER: Coords = at(6, 5);
pub(crate) const CHAIR: Coords = at(5, 4);

pub(crate) const NOT_OPEN: &str = "That is no longer open. Please open it again.";
pub(crate) const NOT_ENOUGH: &str = "You do not have enough for that.";
pub(crate) const CANNOT_SAVE: &str = "The server cannot save just now. Try again in a moment.";

impl TestWorld {
    pub fn town() -> Self {
        Self::new().with_town()
    }

    /// Adds the town. A player on (5, 5) has a chest to the left, a locker to the right and a chair
    /// above. In this world `^` draws spikes, and `~` timed ones.
    pub fn with_town(self) -> Self {
        let legend = "{ L.tile = 'bank_vault', h.tile = 'chair_down', '^'.tile = 'spikes', '~'.tile = 'timed_spikes' }";
        let keepers = [("Smith", "shop", 8), ("Banker", "bank", 9), ("Sage", "trainer", 10)];
        let setup = keepers.into_iter().fold(self, |setup, (name, kind, x)| {
            setup.npc(&format!("name = '{name}', type = '{kind}'")).spawn_with(
                name,
                (x, 2),
                "speed = 7",
            )
        });
        setup
        .items(ITEMS)
        .set("class", "[{ id = 1, name = 'Peasant' }, { id = 2, name = 'Priest' }, { id = 3, name = 'Bishop', parent = 2 }]")
        .set("spell", SPELLS)
        .set("shop", SHOP)
        .set("trainer", TRAINER)
        .map("legend", legend)
        .map("chests", "[{ at = [4, 5] }]")
        .draw('L', [(6, 5)])
        .draw('h', [(5, 4)])
    }
}
