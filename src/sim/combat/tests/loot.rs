//! Kills with several rolls: where the stacks land, whose they are, and for whom a row applies.

use std::collections::BTreeSet;

use super::drops::kills;
use super::*;
use crate::protocol::geometry::{at, distance, pair};
use crate::records::{CharacterRecord, GroundRecord, QuestProgress};
use crate::testing::kit::{FANG, GOLD, KEY, ROCK};

/// Adds a bag of 1 HP on (5, 6), which is back a second after its death.
fn bag(setup: TestWorld, keys: &str) -> TestWorld {
    let setup = setup.npc(&format!("name = 'Bag', type = 'passive', hp = 1, {keys}"));
    setup.spawn_with("Bag", (5, 6), "speed = 7, respawn_seconds = 0")
}

fn sure(items: &[i32]) -> String {
    let rows = items.iter().map(|item| format!("{{ item = {item}, chance = '100%' }},"));
    format!("[{}]", String::from_iter(rows))
}

/// Kills the bag, and returns the stacks that it left.
fn kill(game: &mut TestGame, player: SessionId) -> Vec<GroundRecord> {
    game.swing(player, 1);
    game.run(1050);
    kills(game).pop().unwrap().drops.into_iter().map(|(stack, _)| stack).collect()
}

fn items(stacks: Vec<GroundRecord>) -> Vec<i32> {
    stacks.into_iter().map(|stack| stack.item).collect()
}

#[test]
fn each_stack_of_a_kill_has_a_free_tile_and_all_are_one_batch_with_one_owner() {
    let keys = format!("drops = {}, extra_drops = {}", sure(&[KEY]), sure(&[GOLD, FANG, ROCK]));
    let (mut game, ann) = bag(TestWorld::new(), &keys).with_ann(&[]);
    let bo = game.enter("bo", (4, 6));
    game.batches.clear();
    let stacks = kill(&mut game, ann);
    let puts = game.batches[0].iter().filter(|it| matches!(it, Change::GroundPut { .. }));
    assert_eq!((puts.count(), items(stacks.clone())), (4, vec![KEY, GOLD, FANG, ROCK]));

    let tiles = BTreeSet::from_iter(stacks.iter().map(|stack| pair(stack.tile)));
    assert_eq!((tiles.len(), stacks[0].tile), (4, at(5, 6)));
    assert!(!tiles.contains(&(5, 5)) && !tiles.contains(&(4, 6)), "{tiles:?}");
    assert!(stacks.iter().all(|it| distance(it.tile, at(5, 6)) <= 2 && it.owner == 1));
    for player in [ann, bo] {
        assert_eq!(game.one::<NpcSpecServerPacket>(player).npc_killed_data.drop_id, KEY);
        let others = game.take::<ItemAddServerPacket>(player);
        assert_eq!(Vec::from_iter(others.iter().map(|it| it.item_id)), [GOLD, FANG, ROCK]);
    }
}

#[test]
fn stacks_stay_on_this_side_of_a_wall_and_share_tiles_when_they_must() {
    let cell = [(5, 4), (4, 5), (6, 5), (4, 6), (6, 6), (5, 7)];
    let keys = format!("extra_drops = {}", sure(&[GOLD, FANG, ROCK, KEY]));
    let (mut game, ann) = bag(TestWorld::new().draw('#', cell), &keys).with_ann(&[]);
    let tiles = Vec::from_iter(kill(&mut game, ann).iter().map(|stack| pair(stack.tile)));
    assert_eq!(tiles, [(5, 6), (5, 5), (5, 6), (5, 5)]);
}

#[test]
fn a_table_for_each_player_pays_all_who_attacked_beside_their_own_tiles() {
    let table = format!("[{{ name = 'Hoard', each_player = true, drops = {} }}]", sure(&[FANG]));
    let keys = format!("drop_tables = ['Hoard'], drops = {}", sure(&[KEY]));
    let (mut game, ann) = bag(TestWorld::new().set("drop_table", table), &keys).with_ann(&[]);
    let [bo, cy, di] =
        [("bo", (12, 6)), ("cy", (4, 6)), ("di", (6, 6))].map(|it| game.enter(it.0, it.1));
    game.provoke(bo, 1, 0);
    game.provoke(di, 1, 0);
    game.leave(di);
    game.mail.clear();
    let stacks = kill(&mut game, ann);
    assert_eq!(
        Vec::from_iter(stacks.iter().map(|it| (it.item, it.owner))),
        [(KEY, 1), (FANG, 1), (FANG, 2)]
    );
    assert_eq!([distance(stacks[1].tile, at(5, 5)), distance(stacks[2].tile, at(12, 6))], [1, 1]);
    assert_eq!([bo, cy].map(|it| game.heard(it)), [vec!["1 Fang dropped for you."], vec![]]);
    assert!(game.mail.iter().any(|(to, mail)| *to == bo && matches!(mail, Mail::Hold(_))));

    let uid = game.ground()[2].0;
    game.place(ann, (12, 5));
    [ann, bo].into_iter().for_each(|player| game.act(player, Action::PickUp { uid }));
    assert_eq!([ann, bo].map(|player| game.holds(player, [FANG])), [[0], [1]]);
}

#[test]
fn a_roll_is_earned_by_attacking_the_npc_itself_at_any_time_in_the_fight() {
    let table = format!("[{{ name = 'Hoard', each_player = true, drops = {} }}]", sure(&[FANG]));
    let setup = bag(TestWorld::new().set("drop_table", table), "drop_tables = ['Hoard']")
        .npc("name = 'Caller', type = 'passive', hp = 9, help_distance = 5")
        .spawn_with("Caller", (8, 6), "speed = 7");
    let owners = |play: &dyn Fn(&mut TestGame, SessionId)| {
        let (mut game, ann) = setup.with_ann(&[]);
        let bo = game.enter("bo", (8, 5));
        play(&mut game, bo);
        Vec::from_iter(kill(&mut game, ann).iter().map(|stack| stack.owner))
    };
    assert_eq!(owners(&|game, bo| game.swing(bo, 2)), [1], "a call for help is no attack");
    let a_minute_ago = |game: &mut TestGame, bo| {
        game.provoke(bo, 1, 0);
        game.run(60_000);
    };
    assert_eq!(owners(&a_minute_ago), [1], "that fight is over");
    let goes_on = |game: &mut TestGame, bo| {
        game.provoke(bo, 1, 0);
        for _ in 0..3 {
            game.provoke(SessionId(1), 1, 0);
            game.run(20_000);
        }
    };
    assert_eq!(owners(&goes_on), [1, 2]);
}

#[test]
fn conditions_are_those_of_the_player_for_whom_the_roll_is_made() {
    let script = "main { questname \"Hunt\" } state begin { rule EnterMap(2) goto hunt } state hunt { rule EnterMap(2) goto begin }";
    let setup = TestWorld::new()
        .set("quest", format!("[{{ id = 4, script = '{script}' }}]"))
        .set("class", "[{ id = 1, name = 'Peasant' }, { id = 2, name = 'Mage' }]");
    let keys = "extra_drops = [{ item = 'Key', chance = '100%', quest = 4, quest_state = 'hunt' }, \
        { item = 'Fang', chance = '100%', min_level = 3 }, { item = 'Rock', chance = '100%', class = 'Mage' }]";
    let in_state = |record: &mut CharacterRecord, state: &str| {
        record
            .belongings
            .quests
            .insert(4, QuestProgress { state: state.into(), ..Default::default() });
    };
    let drops_for = |edit: &dyn Fn(&mut CharacterRecord)| {
        let (mut game, killer) = bag(setup.clone(), keys).with_ann(&[]);
        let owner = game.enter_as("bo", (4, 6), edit);
        game.npc(1).hp = 6;
        game.provoke(owner, 1, 5);
        items(kill(&mut game, killer))
    };
    assert_eq!(drops_for(&|record| in_state(record, "begin")), [0; 0]);
    assert_eq!(drops_for(&|record| in_state(record, "hunt")), [KEY]);
    assert_eq!(drops_for(&|record| record.progress.level = 3), [FANG]);
    assert_eq!(drops_for(&|record| record.class = 2), [ROCK]);
}

const PROTECTED: &str =
    "drops = [{ item = 'Gold', chance = '100%' }, { item = 'Key', chance = '0%', sure_by = 3 }]";

#[test]
fn a_protected_row_drops_by_its_kill_beside_the_winner_and_each_character_has_a_saved_count() {
    let (mut game, ann) = bag(TestWorld::new(), PROTECTED).with_ann(&[]);
    let bo = game.enter("bo", (4, 6));
    let drops = [ann, bo, ann, ann, ann, bo].map(|player| items(kill(&mut game, player)).len());
    assert_eq!(drops, [1, 1, 1, 2, 1, 1]);

    let counts = game.changes().filter_map(|change| match change {
        Change::DropMisses { character: 2, key, kills } => Some((key.clone(), *kills)),
        _ => None,
    });
    let saved = std::collections::BTreeMap::from_iter(counts);
    assert_eq!(saved, [("item 5 npc 6".into(), 2)].into());
    let mut restarted = bag(TestWorld::new(), PROTECTED).start();
    let bo = restarted.enter_as("bo", (4, 6), |record| record.belongings.drop_misses = saved);
    assert_eq!(items(kill(&mut restarted, bo)), [KEY, GOLD]);
}

#[test]
fn a_sure_drop_that_finds_the_ground_full_is_still_owed() {
    let (mut game, ann) =
        bag(TestWorld::new().set("rules.max_ground_items", 2), PROTECTED).with_ann(&[]);
    assert_eq!([(); 4].map(|()| kill(&mut game, ann).len()), [1, 1, 0, 0]);
    game.run(30_000);
    assert_eq!(items(kill(&mut game, ann)), [KEY, GOLD]);
}

#[test]
fn a_stack_that_a_later_one_has_pushed_off_a_full_map_is_never_shown() {
    let setup = TestWorld::new()
        .set("rules.max_ground_items", 1)
        .set("rules.npc_drop_protection_seconds", 0);
    let (mut game, ann) =
        bag(setup, &format!("extra_drops = {}", sure(&[GOLD, FANG]))).with_ann(&[]);
    kill(&mut game, ann);
    assert_eq!(game.one::<NpcSpecServerPacket>(ann).npc_killed_data.drop_id, 0);
    assert_eq!((game.one::<ItemAddServerPacket>(ann).item_id, game.ground().len()), (FANG, 1));
}

#[test]
fn a_host_can_give_quest_credit_to_the_party_in_view_or_on_the_map() {
    let script = "main { questname \"Hunt\" } state begin { rule KilledNpcs(5, 1) goto paid } \
        state paid { action GiveItem(2, 1) }";
    for (credit, paid) in
        [("'killer'", [1, 0, 0, 0]), ("'in_view'", [1, 1, 0, 0]), ("'on_the_map'", [1, 1, 1, 0])]
    {
        let setup = TestWorld::new().set("quest", format!("[{{ id = 0, script = '{script}' }}]"));
        let mut game = setup.set("rules.quest_credit", credit).spawn("Pinata", (5, 6)).start();
        let players = [("ann", (5, 5)), ("bo", (9, 9)), ("cy", (30, 30)), ("di", (4, 6))]
            .map(|it| game.enter(it.0, it.1));
        game.form_party(&players[..3]);
        game.swing(players[0], 1);
        assert_eq!(players.map(|player| game.holds(player, [FANG])[0]), paid, "{credit}");
    }
}
