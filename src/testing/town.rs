//! A setup with a shop, a bank, a trainer and all that they deal in, for testing rules.
//!
//! A player on (5, 5) has a chest to the left, a locker to the right and a chair above.

pub(crate) use eolib::protocol::net::server::*;
pub(crate) use eolib::protocol::{Coords, Direction};

use crate::content::Spot;
pub(crate) use crate::protocol::geometry::at;
pub(crate) use crate::records::{Change, Health};
use crate::sim::internals::{bank, gear, magic, shop, trade, training};
pub(crate) use crate::sim::{Action, SessionId};
use crate::sim::{Input, Mail, PartyId};
pub(crate) use crate::testing::stage::Stage;
pub(crate) use crate::testing::{FANG, GOLD, KEY, RELIC, ROCK, TestWorld};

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

/// Indexes of NPCs. One that a test adds is the next.
pub(crate) const SMITH: i32 = 1;
pub(crate) const BANKER: i32 = 2;
pub(crate) const SAGE: i32 = 3;
pub(crate) const QUARRY: i32 = 4;

pub(crate) const CHEST: Coords = at(4, 5);
pub(crate) const LOCKER: Coords = at(6, 5);
pub(crate) const CHAIR: Coords = at(5, 4);

pub(crate) const NOT_OPEN: &str = "That is no longer open. Please open it again.";
pub(crate) const SHORT: &str = "You do not have enough for that.";
pub(crate) const BEHIND: &str = "The server cannot save just now. Try again in a moment.";

/// `^` draws spikes, and `~` timed ones.
pub(crate) fn town(setup: TestWorld) -> TestWorld {
    let legend = "{ L.tile = 'bank_vault', h.tile = 'chair_down', '^'.tile = 'spikes', '~'.tile = 'timed_spikes' }";
    let keepers = [("Smith", "shop", 8), ("Banker", "bank", 9), ("Sage", "trainer", 10)];
    let setup = keepers.into_iter().fold(setup, |setup, (name, kind, x)| {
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

impl TestWorld {
    pub(crate) fn town() -> Self {
        town(Self::new())
    }

    /// With Ann on (5, 5).
    pub(crate) fn with_ann(&self, items: &[(i32, i32)]) -> (Stage, SessionId) {
        let mut stage = self.stage();
        let ann = stage.enter_holding("ann", (5, 5), items);
        (stage, ann)
    }
}

impl Stage {
    pub fn reload(&mut self, setup: &TestWorld) {
        self.input(Input::Reload(setup.world().content));
    }

    /// Where players have been sent.
    pub fn warps(&self) -> Vec<Spot> {
        self.mail
            .iter()
            .filter_map(|(_, mail)| if let Mail::Warp(to) = mail { Some(*to) } else { None })
            .collect()
    }

    pub fn holds<const N: usize>(&self, session: SessionId, items: [i32; N]) -> [i32; N] {
        items.map(|item| self.map.scene().holdings(session).unwrap().amount(item))
    }

    pub fn refusals(&mut self, session: SessionId) -> Vec<String> {
        self.take::<MessageOpenServerPacket>(session).into_iter().map(|it| it.message).collect()
    }

    /// The id of the player's open dialog, or 0.
    pub fn dialog(&self, session: SessionId) -> i32 {
        match self.map.scene().players.get(&session).and_then(|player| player.dialog) {
            Some(dialog) => dialog.id,
            _ => 0,
        }
    }

    /// Opens the dialog of one of the town's NPCs, and gives its id.
    pub fn talk(&mut self, session: SessionId, npc_index: i32) -> i32 {
        let action = match npc_index {
            SMITH => Action::Shop(shop::Request::Open { npc_index }),
            BANKER => Action::Bank(bank::Request::Open { npc_index }),
            _ => Action::Training(training::Request::Open { npc_index }),
        };
        self.act(session, action);
        self.dialog(session)
    }

    pub fn wear(&mut self, session: SessionId, item: i32) {
        self.act(session, Action::Gear(gear::Request::Wear { item, side: 0 }));
    }

    pub fn trade(&mut self, session: SessionId, request: trade::Request) {
        self.act(session, Action::Trade(request));
    }

    pub fn open_trade(&mut self, asker: SessionId, other: SessionId) {
        self.trade(asker, trade::Request::Ask { player_id: self.id(other) });
        self.trade(other, trade::Request::Accept { player_id: self.id(asker) });
    }

    pub fn form_party(&mut self, members: &[SessionId]) {
        for member in members {
            self.input(Input::Party(*member, Some(PartyId(members[0].0))));
        }
    }

    /// Knowing the town's spells, at level 0.
    pub fn enter_mage(&mut self, name: &str, tile: (i32, i32)) -> SessionId {
        self.enter_as(name, tile, |record| {
            record.belongings.spells = [(MEND, 0), (SPARK, 0), (RALLY, 0)].into()
        })
    }

    /// Chants for as long as a client does, casts, and lets a tick tell the onlookers.
    pub fn cast(&mut self, session: SessionId, spell: i32, target: magic::Target) {
        self.act(
            session,
            Action::Magic(magic::Request::Chant { spell, timestamp: self.timestamp() }),
        );
        self.run(960);
        self.act(
            session,
            Action::Magic(magic::Request::Cast { spell, target, timestamp: self.timestamp() }),
        );
        self.run(50);
    }

    /// A swing or a shot, and the time that it takes.
    pub fn strike(&mut self, session: SessionId, direction: Direction) {
        self.act(session, Action::Attack { direction, timestamp: self.timestamp() });
        self.run(600);
    }

    pub fn hp(&mut self, session: SessionId) -> i32 {
        self.character(session).standing.hp
    }
}
