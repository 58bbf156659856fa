//! The cases for points, fights between players, parties, containers and map effects.

use super::Case;
use crate::sim::combat::magic::Target;
use crate::sim::economy::{bank, chests, trade, training};
use crate::testing::kit::prelude::*;

pub(super) const CASES: [Case; 22] = [
    ("rules.max_stat", "2", |setup| points_spent(setup, training::Request::RaiseStat(0)), 150, 2),
    (
        "rules.max_spell_level",
        "2",
        |setup| points_spent(setup, training::Request::RaiseSpell(MEND)),
        100,
        2,
    ),
    ("rules.kill_steal_protection_seconds", "5", damage_by_two, 2, 1),
    ("rules.pk_everywhere", "true", damage_to_a_player, 0, 7),
    ("rules.pk_damage", "'20%'", |setup| damage_to_a_player(setup.map("pk", true)), 7, 2),
    ("rules.max_party_size", "2", party_size, 4, 2),
    ("rules.party_share", "'level'", share_at_level_9, 5, 9),
    ("rules.trade_slots", "1", kinds_on_offer, 2, 1),
    ("rules.chest_slots", "1", kinds_in_a_chest, 2, 1),
    ("rules.max_bank_gold", "7", gold_deposited, 50_000, 7),
    ("rules.locker_slots", "1", |setup| locker(setup, 0).0, 400, 200),
    ("rules.locker_stack", "7", |setup| locker(setup, 0).0, 400, 14),
    ("rules.locker_upgrades", "1", |setup| locker(setup, 9).1, 28_000, 1000),
    (
        "rules.locker_upgrade_slots",
        "1",
        |setup| locker(setup.set("rules.locker_slots", 0), 1).0,
        400,
        200,
    ),
    ("rules.locker_upgrade_price", "5", |setup| locker(setup, 1).1, 1000, 5),
    ("rules.locker_upgrade_step", "5", |setup| locker(setup, 2).1, 3000, 2005),
    ("rules.spike_damage", "'1%'", |setup| lost(setup.draw('~', [(5, 5)]), 2000), 200, 10),
    ("rules.spike_ms", "500", |setup| lost(setup.draw('~', [(5, 5)]), 2000), 200, 600),
    ("rules.drain_seconds", "5", |setup| lost(setup.map("effect", "'hp_drain'"), 16_000), 100, 300),
    ("rules.hp_drain", "'20%'", |setup| lost(setup.map("effect", "'hp_drain'"), 16_000), 100, 200),
    ("rules.tp_drain", "'20%'", |setup| lost(setup.map("effect", "'tp_drain'"), 16_000), 1, 2),
    ("rules.warp_pull_seconds", "0", pulls, 1, 0),
];

fn rich(setup: TestWorld) -> (TestGame, SessionId) {
    setup.with_town().with_ann(&[(GOLD, 50_000), (FANG, 300), (POTION, 300)])
}

fn points_spent(setup: TestWorld, request: training::Request) -> i64 {
    let mut game = setup.with_town().start();
    let ann = game.enter_as("ann", (5, 5), |record| {
        (record.progress.stat_points, record.progress.skill_points) = (150, 150);
        record.belongings.spells.insert(MEND, 0);
    });
    (0..150).for_each(|_| game.act(ann, Action::Training(request)));
    150 - game.refusals(ann).len() as i64
}

pub(super) fn damage_by_two(setup: TestWorld) -> i64 {
    let (mut game, ann) = setup.spawn("Sheep", (5, 6)).with_ann(&[]);
    let bo = game.enter("bo", (4, 6));
    [ann, bo].into_iter().for_each(|player| game.swing(player, 1));
    (100 - game.npc(1).hp).into()
}

fn damage_to_a_player(setup: TestWorld) -> i64 {
    let mut game = setup.with_town().start();
    let (ann, bo) = (game.enter_mage("ann", (5, 5)), game.enter("bo", (5, 6)));
    game.cast(ann, SPARK, Target::Player { id: game.id(bo) });
    (1000 - game.hp(bo)).into()
}

fn share_at_level_9(setup: TestWorld) -> i64 {
    let (mut game, ann) = setup.spawn("Pinata", (5, 6)).with_ann(&[]);
    let bo = game.enter_as("bo", (7, 7), |record| record.progress.level = 9);
    game.form_party(&[ann, bo]);
    game.swing(ann, 1);
    game.character(bo).holdings.progress().experience.into()
}

fn kinds_on_offer(setup: TestWorld) -> i64 {
    let (mut game, ann) = rich(setup);
    let bo = game.enter("bo", (5, 6));
    game.open_trade(ann, bo);
    [FANG, POTION]
        .into_iter()
        .for_each(|item| game.trade(ann, trade::Request::Offer { item, amount: 1 }));
    game.take::<TradeReplyServerPacket>(ann).len() as i64
}

fn kinds_in_a_chest(setup: TestWorld) -> i64 {
    let (mut game, ann) = rich(setup);
    game.act(ann, Action::Chest(chests::Request::Open(CHEST)));
    for item in [FANG, POTION] {
        game.act(ann, Action::Chest(chests::Request::Put { tile: CHEST, item, amount: 1 }));
    }
    game.map.scene.chests.items(CHEST).len() as i64
}

fn gold_deposited(setup: TestWorld) -> i64 {
    let (mut game, ann) = rich(setup);
    let dialog = game.talk(ann, BANKER);
    game.act(ann, Action::Bank(bank::Request::Deposit { dialog, gold: i32::MAX }));
    game.one::<BankReplyServerPacket>(ann).gold_bank.into()
}

/// How many items go in after trying for some upgrades, and what those cost.
fn locker(setup: TestWorld, upgrades: usize) -> (i64, i64) {
    let (mut game, ann) = rich(setup);
    game.talk(ann, BANKER);
    (0..upgrades).for_each(|_| game.act(ann, Action::Bank(bank::Request::Upgrade)));
    game.act(ann, Action::Bank(bank::Request::OpenLocker(LOCKER)));
    for item in [FANG, POTION] {
        game.act(ann, Action::Bank(bank::Request::Put { tile: LOCKER, item, amount: 300 }));
    }
    let [gold, fangs, potions] = game.holds(ann, [GOLD, FANG, POTION]).map(i64::from);
    (600 - fangs - potions, 50_000 - gold)
}

/// Of HP and TP together.
fn lost(setup: TestWorld, ms: i64) -> i64 {
    let (mut game, ann) = rich(setup);
    game.run(ms);
    (1010 - game.hp(ann) - game.character(ann).standing.tp).into()
}

fn pulls(setup: TestWorld) -> i64 {
    let (mut game, _) = setup.warp((5, 6), "to = [2, 5, 5]").with_ann(&[]);
    game.run(20_000);
    game.warps().len() as i64
}

fn party_size(setup: TestWorld) -> i64 {
    let mut game = setup.start_with_hub();
    let players = game.join(["ann", "bo", "cy", "di"]);
    game.invite_to_party(&players) as i64
}
