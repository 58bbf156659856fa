use std::collections::BTreeSet;

use super::*;
use crate::content::drops::{DropRow, classic_odds};
use crate::records::{Credit, Kill};
use crate::sim::combat::roll;
use crate::testing::kit::START_MS;
use crate::testing::kit::{FANG, GOLD};

fn winner(rates: &[i32], rolls: &[i32]) -> Option<i32> {
    let mut rolls = rolls.iter().copied();
    let throw = |range| {
        assert_eq!(range, 0..64_000);
        rolls.next().unwrap()
    };
    let rows = rates.iter().zip(1..).map(|(&rate, item)| DropRow { item, min: 1, max: 1, rate });
    let rows = classic_odds(rows.collect());
    roll::winner(rows.iter().map(|(row, _)| row.rate), throw).map(|position| rows[position].0.item)
}

/// Starts a game with an ox of 10 HP and 1,100 experience. Ann and Bo are beside it, and Cy looks
/// on. Ann has dealt 9 of the damage.
fn wounded_ox(setup: TestWorld) -> (TestGame, [SessionId; 3]) {
    let ox = r#"name = "Ox", type = "passive", hp = 10, experience = 1100, drops = [{ item = "Fang", amount = 3, rate = 64000 }]"#;
    let mut game = setup.npc(ox).spawn_with("Ox", (5, 6), "speed = 7").start();
    let players = [("ann", (5, 5)), ("bo", (4, 6)), ("cy", (9, 6))]
        .map(|(name, tile)| game.enter(name, tile));
    game.provoke(players[0], 1, 9);
    (game, players)
}

pub(super) fn kills(game: &TestGame) -> Vec<Kill> {
    game.changes()
        .filter_map(
            |change| if let Change::Kill(kill) = change { Some(kill.clone()) } else { None },
        )
        .collect()
}

#[test]
fn rows_are_rolled_rarest_first_and_the_first_win_ends_it() {
    assert_eq!(winner(&[500, 100], &[99]), Some(2));
    assert_eq!(winner(&[500, 100], &[100, 499]), Some(1));
    assert_eq!(winner(&[500, 100], &[100, 500]), None);
    assert_eq!(winner(&[100, 500, 100], &[0]), Some(1), "equal rates keep their order");
    assert_eq!(winner(&[100, 500, 100], &[100, 0]), Some(3));
}

#[test]
fn rate_0_never_drops_and_64000_always_does() {
    for roll in [0, 63_999] {
        assert_eq!((winner(&[0], &[roll]), winner(&[64_000], &[roll])), (None, Some(1)));
    }
}

#[test]
fn kills_drop_one_item_at_the_odds_that_are_shown() {
    let drops = r#"[{ item = "Gold", amount = [2, 4], chance = "50%" }, { item = "Fang", chance = "25%" }]"#;
    let setup = TestWorld::new()
        .set("rules.item_expiry_seconds", 40)
        .npc(&format!(r#"name = "Bag", type = "passive", hp = 1, drops = {drops}"#));
    let mut game = setup.spawn_with("Bag", (5, 6), "speed = 7, respawn_seconds = 0").start();
    let ann = game.enter("ann", (5, 5));
    for _ in 0..4000 {
        game.swing(ann, 1);
        game.run(1000);
    }
    let stacks: Vec<_> = kills(&game)
        .iter()
        .flat_map(|kill| kill.drops.iter().map(|(stack, _)| (stack.item, stack.amount)))
        .collect();
    assert_eq!(
        game.changes().filter(|change| matches!(change, Change::GroundPut { .. })).count(),
        stacks.len()
    );
    assert_eq!(
        BTreeSet::from_iter(stacks.clone()),
        BTreeSet::from([(GOLD, 2), (GOLD, 3), (GOLD, 4), (FANG, 1)])
    );
    for ((row, shown), written) in
        classic_odds(game.npc(1).kind.drops.rows().copied().collect()).into_iter().zip([0.25, 0.5])
    {
        assert!((shown - written).abs() < 1e-5);
        assert_about(stacks.iter().filter(|(item, _)| *item == row.item).count(), 4000, written);
    }
    assert_about(stacks.iter().filter(|stack| **stack == (GOLD, 4)).count(), 4000, 0.5 / 3.0);
}

#[test]
fn the_drop_is_the_top_damagers_and_the_experience_the_killers() {
    let (mut game, [ann, bo, cy]) = wounded_ox(TestWorld::new());
    game.swing(bo, 1);
    game.run(50);
    for player in [ann, bo, cy] {
        let NpcSpecServerPacket { npc_killed_data: kill, experience } = game.one(player);
        assert_eq!(
            (kill.killer_id, kill.drop_id, kill.drop_amount, experience),
            (game.id(ann), FANG, 3, None)
        );
    }
    let gain = game.one::<RecoverReplyServerPacket>(bo);
    assert_eq!(
        (gain.experience, gain.level_up, gain.stat_points, gain.skill_points),
        (1100, Some(2), Some(6), Some(8))
    );
    assert_eq!(game.one::<RecoverTargetGroupServerPacket>(bo).max_tp, 15);
    assert_eq!(
        [ann, cy].map(|player| game.one::<ItemAcceptServerPacket>(player).player_id),
        [game.id(bo); 2]
    );
    assert_eq!(game.character(ann).holdings.progress().experience, 0);
}

#[test]
fn a_host_can_give_the_drop_to_the_killer() {
    let (mut game, [_, bo, _]) = wounded_ox(TestWorld::new().set("rules.drop_owner", "'killer'"));
    game.swing(bo, 1);
    assert_eq!(game.one::<NpcAcceptServerPacket>(bo).npc_killed_data.killer_id, game.id(bo));
}

#[test]
fn a_top_damager_who_has_logged_out_gets_nothing() {
    let (mut game, [ann, bo, _]) = wounded_ox(TestWorld::new());
    game.leave(ann);
    game.enter("heir", (5, 5));
    game.swing(bo, 1);
    assert_eq!(game.one::<NpcAcceptServerPacket>(bo).npc_killed_data.killer_id, game.id(bo));
    assert_eq!(kills(&game)[0].drops[0].1.name, "bo");
}

#[test]
fn for_30_s_only_the_owner_can_take_it_even_across_a_relogin() {
    for (taker, wait_ms, amount) in
        [("bo", 29_999, 0), ("bo", 30_000, 3), ("heir", 1000, 0), ("ann", 1000, 3)]
    {
        let (mut game, [ann, bo, _]) = wounded_ox(TestWorld::new());
        game.swing(bo, 1);
        game.leave(ann);
        game.run(wait_ms);
        let player = if taker == "bo" { bo } else { game.enter(taker, (5, 5)) };
        game.act(player, Action::PickUp { uid: game.ground()[0].0 });
        assert_eq!(
            game.character(player).holdings.amount(FANG),
            amount,
            "{taker} after {wait_ms} ms"
        );
        assert_eq!(game.take::<ItemSpecServerPacket>(player).len(), usize::from(amount == 0));
    }
}

#[test]
fn a_level_needs_its_cube_times_133_point_1() {
    let mut game = TestWorld::new().start();
    let ann = game.enter("ann", (5, 5));
    let mut total = 0;
    for (experience, level) in [
        (132, 0),
        (133, 1),
        (1064, 1),
        (1065, 2),
        (3593, 2),
        (3594, 3),
        (133_100, 10),
        (2_000_000_000, 246),
    ] {
        crate::sim::scene::changes::award_experience(
            &mut game.map.scene,
            ann,
            experience - std::mem::replace(&mut total, experience),
        )
        .unwrap();
        let progress = *game.character(ann).holdings.progress();
        assert_eq!(
            (progress.level, progress.stat_points, progress.skill_points),
            (level, 3 * level, 4 * level)
        );
    }
    crate::sim::scene::changes::award_experience(&mut game.map.scene, ann, i32::MAX).unwrap();
    assert_eq!(game.character(ann).holdings.progress().experience, 2_000_000_000);
}

#[test]
fn only_the_killers_copy_of_a_kill_has_the_new_total_and_levels() {
    let (mut game, [ann, _, cy]) = wounded_ox(TestWorld::new().unset(&["formulas.hp"]));
    game.swing(ann, 1);
    game.run(50);
    let own = game.one::<NpcAcceptServerPacket>(ann);
    let level = LevelUpStats {
        level: 2,
        stat_points: 6,
        skill_points: 8,
        max_hp: 15,
        max_tp: 15,
        max_sp: 24,
    };
    assert_eq!((own.experience, own.level_up.clone()), (Some(1100), Some(level)));
    let seen = NpcSpecServerPacket { npc_killed_data: own.npc_killed_data, experience: None };
    assert_eq!(game.one::<NpcSpecServerPacket>(cy), seen);
    assert_eq!(game.one::<ItemAcceptServerPacket>(cy).player_id, game.id(ann));
    assert_eq!(game.take::<NpcAcceptServerPacket>(cy), []);
}

#[test]
fn experience_above_a_short_arrives_whole() {
    let dragon = r#"name = "Dragon", type = "passive", hp = 1, experience = 16194276"#;
    let mut game = TestWorld::new().npc(dragon).spawn("Dragon", (5, 6)).start();
    let ann = game.enter("ann", (5, 5));
    game.swing(ann, 1);
    let kill = game.one::<NpcAcceptServerPacket>(ann);
    assert_eq!((kill.experience, kill.npc_killed_data.drop_index), (Some(16_194_276), 0));
}

#[test]
fn a_kill_its_drop_and_its_experience_are_one_batch_that_holds_killer_and_owner() {
    let (mut game, [ann, bo, _]) = wounded_ox(TestWorld::new());
    game.batches.clear();
    game.mail.clear();
    game.swing(bo, 1);
    let [batch] = &game.batches[..] else { panic!("{:?}", game.batches) };
    let [Change::GroundPut { item, .. }, Change::Progress { character: 2, .. }, Change::Kill(kill)] =
        &batch[..]
    else {
        panic!("{batch:?}")
    };
    let credit = |character, name: &str| Credit { character, name: name.into() };
    assert_eq!(
        *kill,
        Kill {
            at_ms: START_MS,
            map: 1,
            npc: 6,
            killer: credit(2, "bo"),
            experience: 1100,
            drops: vec![(*item, credit(1, "ann"))]
        }
    );
    let mail: Vec<_> =
        game.mail.iter().map(|(session, mail)| (*session, matches!(mail, Mail::Hold(1)))).collect();
    assert_eq!(mail, [(ann, true), (bo, true), (bo, false)]);
}

#[test]
fn it_is_damage_that_decides_and_not_who_struck_first_or_last() {
    let (mut game, [ann, bo, cy]) = wounded_ox(TestWorld::new());
    game.npc(1).hp = 21;
    game.provoke(cy, 1, 20);
    game.swing(bo, 1);
    game.run(50);
    assert_eq!(game.one::<NpcSpecServerPacket>(ann).npc_killed_data.killer_id, game.id(cy));
}

#[test]
fn a_chance_of_0_never_drops_and_a_lone_100_always_does_at_either_end_of_the_roll() {
    for (chance, drops) in [("0%", false), ("100%", true)] {
        let ox = format!(
            "name = 'Ox', type = 'passive', hp = 1, drops = [{{ item = 'Fang', chance = '{chance}' }}]"
        );
        let content = TestWorld::new().npc(&ox).world().content;
        let loot =
            content.loot(content.npcs.values().next_back().unwrap(), Some(1), &Default::default());
        let rates = || loot.odds().into_iter().map(|odds| odds.row.rate);
        let lowest = roll::winner(rates(), |range| range.start);
        let highest = roll::winner(rates(), |range| range.end - 1);
        assert_eq!([lowest.is_some(), highest.is_some()], [drops; 2], "{chance}");
    }
}

#[test]
fn the_drop_of_a_top_damager_who_has_gone_is_the_next_ones_and_every_packet_says_so() {
    let (mut game, [ann, bo, cy]) = wounded_ox(TestWorld::new());
    game.npc(1).hp = 6;
    game.provoke(cy, 1, 5);
    game.leave(ann);
    game.swing(bo, 1);
    game.run(50);
    assert_eq!(kills(&game)[0].drops[0].1.name, "cy");
    let named =
        [bo, cy].map(|player| game.one::<NpcSpecServerPacket>(player).npc_killed_data.killer_id);
    assert_eq!(named, [game.id(cy); 2]);
}
