use eolib::protocol::Direction;

use super::*;
use crate::sim::{Action, SessionId};
use crate::testing::kit::{GOLD, TestWorld};
use crate::testing::kit::{START_MS, TestGame};

const HOUND: &str = "name = 'Hound', type = 'aggressive', hp = 50, min_damage = 2, max_damage = 2, brain = 'hunter'";

const KING: &str = "name = 'King', type = 'aggressive', hp = 50, brain = 'tactical', abilities = [
    { name = 'Call', summon = 'Sheep', windup_ms = 500 },
    { name = 'Quake', range = 6, area = 1, damage = [4, 4] },
]";

const WHOLE: Frame<'_> =
    Frame { width: usize::MAX, rows: usize::MAX, list_lines: usize::MAX, follow: None };

/// Makes a rerun from a snapshot that has been through bytes.
fn copy_of(game: &TestGame) -> Rerun {
    let bytes = rmp_serde::to_vec_named(&game.map.snapshot()).unwrap();
    let snapshot = rmp_serde::from_slice(&bytes).unwrap();
    Rerun::new(game.map.scene.content.clone(), 1, snapshot, START_MS).unwrap()
}

/// Plays a game, and returns the story that a copy tells of the same inputs.
fn story_of(game: &mut TestGame, play: impl FnOnce(&mut TestGame)) -> Vec<String> {
    let (mut copy, played) = (copy_of(game), game.inputs.len());
    play(game);
    let inputs = game.inputs[played..].iter().cloned();
    let story: Vec<_> = inputs.flat_map(|(at_ms, input)| copy.step(at_ms, input)).collect();
    assert_eq!(copy.state_hash(), game.map.state_hash());
    story.iter().map(|line| line.trim_start().to_owned()).collect()
}

/// Starts a fight with every brain and archetype round a wall, and real dice.
fn melee() -> (TestGame, [SessionId; 2]) {
    let real = ["rules.spawn_radius", "rules.rest_chance", "formulas.hit_rate", "formulas.damage"];
    let mut setup = TestWorld::new().unset(&real).draw('#', (3..9).map(|y| (8, y)));
    for (name, y) in ["melee", "ranged", "caster", "healer", "defender", "rogue"].iter().zip(3..) {
        let keys = format!("type = 'aggressive', hp = 9, max_damage = 5, archetype = '{name}'");
        setup = setup.npc(&format!("name = '{name}', brain = 'tactical', {keys}"));
        setup = setup.spawn(name, (12, y));
    }
    let setup = setup.npc(HOUND).spawn("Hound", (11, 5)).spawn("Wolf", (2, 2));
    let setup = setup.spawn("Pinata", (5, 9)).spawn("Crier", (1, 1));
    let mut game = setup.npc(KING).spawn("King", (2, 8)).start();
    let players = [game.enter_holding("ann", (5, 5), &[(GOLD, 99)]), game.enter("bo", (6, 9))];
    (game, players)
}

fn play_round(game: &mut TestGame, [ann, bo]: [SessionId; 2], round: usize) {
    let direction = [Direction::Up, Direction::Left, Direction::Down, Direction::Right][round % 4];
    game.act(ann, Action::Attack { direction, timestamp: game.timestamp() });
    game.act(ann, Action::Drop { item: GOLD, amount: 1, tile: None });
    game.walk(bo, direction);
    game.run(130);
}

#[test]
fn a_snapshot_from_any_moment_of_a_fight_leads_to_the_same_end() {
    const ROUNDS: usize = 40;
    let (mut game, players) = melee();
    let mut copies = Vec::new();
    for round in 0..ROUNDS {
        copies.push((copy_of(&game), game.inputs.len()));
        play_round(&mut game, players, round);
    }
    let mut story = String::new();
    for (mut copy, played) in copies {
        let inputs = game.inputs[played..].iter().cloned();
        story.extend(inputs.flat_map(|(at_ms, input)| copy.step(at_ms, input)));
        assert_eq!(copy.state_hash(), game.map.state_hash(), "from input {played}");
    }
    for deed in ["winds up", "with Arrow", "Ann hits", "heals", "H5", "puts down", "A7", "A8"] {
        assert!(story.contains(deed), "the fight has no {deed:?}");
    }
}

#[test]
fn the_hash_sees_each_part_of_the_state() {
    let changes: [fn(&mut TestGame, SessionId); 6] = [
        |game, ann| game.character(ann).standing.hp -= 1,
        |game, _| game.npc(1).hp -= 1,
        |game, ann| game.npc(7).mind.target = Some(ann),
        |game, _| game.map.dice.advance(1),
        |game, _| game.map.talk_dice.advance(1),
        |game, ann| game.act(ann, Action::Drop { item: GOLD, amount: 1, tile: None }),
    ];
    let untouched = melee().0.map.state_hash();
    assert_eq!(melee().0.map.state_hash(), untouched);
    for (number, change) in changes.into_iter().enumerate() {
        let (mut game, [ann, _]) = melee();
        change(&mut game, ann);
        assert_ne!(game.map.state_hash(), untouched, "change {number}");
    }
}

#[test]
fn a_snapshot_fits_only_its_own_map() {
    let (game, _) = melee();
    for map in [2, 3] {
        let content = game.map.scene.content.clone();
        assert!(Rerun::new(content, map, game.map.snapshot(), START_MS).is_none());
    }
}

#[test]
fn the_story_says_what_an_npc_chose_and_by_which_rule() {
    let passage = (0..12).flat_map(|x| [(x, 4), (x, 6)]);
    let mut game = TestWorld::new().npc(HOUND).spawn("Hound", (8, 5)).draw('#', passage).start();
    let story = story_of(&mut game, |game| {
        let ann = game.enter("ann", (2, 5));
        game.run(700);
        let bo = game.enter("bo", (5, 5));
        game.run(2000);
        game.swing(bo, 1);
        game.leave(bo);
        game.run(700);
        game.leave(ann);
    });
    assert_eq!(
        story,
        [
            "0.00 s  Hound 1 appears at (8, 5)",
            "0.00 s  Ann arrives at (2, 5)",
            "0.65 s  Hound 1 takes Ann: nearest in sight, H1",
            "0.70 s  Bo arrives at (5, 5)",
            "1.25 s  Hound 1 chases Ann: shortest route, H4",
            "1.90 s  Hound 1 hits Bo unawares for 2 (998 HP left)",
            "2.50 s  Hound 1 drops Ann for Bo: blocked, H6",
            "2.50 s  Hound 1 hits Bo unawares for 2 (996 HP left)",
            "2.70 s  Bo hits Hound 1 for 1 (49 HP left)",
            "2.70 s  Bo leaves",
            "3.15 s  Hound 1 drops Bo for Ann: target gone, H3",
            "3.40 s  Ann leaves"
        ]
    );
}

#[test]
fn the_story_and_the_picture_tell_of_minions_and_of_an_area() {
    let mut game = TestWorld::new().npc(KING).spawn("King", (6, 1)).start();
    let ann = game.enter("ann", (1, 1));
    game.enter("bo", (39, 39));
    let mut story = story_of(&mut game, |game| game.run(1800));
    let picture = copy_of(&game).picture(&Frame { width: 21, rows: 3, ..WHOLE });
    story.extend(story_of(&mut game, |game| {
        game.run(1500);
        game.leave(ann);
        game.run(700);
    }));
    story.retain(|line| line.contains("King") || line.contains("A8"));
    assert_eq!(
        story,
        [
            "0.65 s  King 1 takes Ann: nearest in sight, H1",
            "0.65 s  King 1 winds up Call for itself",
            "1.15 s  King 1 has summoned 1 with Call, A8",
            "1.80 s  King 1 winds up Quake for the tiles round (1, 1)",
            "3.30 s  King 1 lands Quake on the tiles round (1, 1): 1 caught, A7",
            "3.30 s  King 1 hits Ann unawares with Quake for 4 (996 HP left)",
            "3.95 s  King 1 drops Ann: target gone, H3",
            "3.95 s  Sheep 2 vanishes: its summoner's fight is over, A8",
        ]
    );
    assert_eq!(
        picture[2..8],
        [
            "  0  . ! . . . . . .",
            "  1  ! @A! . . . K1.",
            "  2  . ! . . . S2. .",
            "@A Ann at (1, 1), 1000 of 1000 HP, on a marked tile",
            "K1 King 1 at (6, 1), 50 of 50 HP, after Ann, winds up Quake: in range, A4",
            "S2 Sheep 2 at (5, 2), 100 of 100 HP, summoned by King 1, after Ann, steps left: dealt most damage, C3",
        ]
    );
}

#[test]
fn the_story_tells_of_kills_loot_and_a_bosss_fall() {
    let boss = "name = 'Queen', type = 'passive', hp = 2, children = ['Sheep'], \
        help_call = 'Guards!', phases = [{ below = '50%' }], \
        drops = [{ item = 'Gold', amount = 3, chance = '100%' }]";
    let setup = TestWorld::new().npc(boss).spawn_with("Queen", (5, 6), "speed = 7");
    let mut game = setup.spawn_with("Sheep", (9, 9), "speed = 7").start();
    let ann = game.enter("ann", (5, 5));
    let story = story_of(&mut game, |game| {
        game.swing(ann, 1);
        game.run(600);
        game.swing(ann, 1);
        game.act(ann, Action::PickUp { uid: game.ground()[0].0 });
    });
    assert_eq!(
        story,
        [
            "0.00 s  Ann hits Queen 1 for 1 (1 HP left)",
            "0.00 s  Queen 1 gets help against Ann: 1 more, F2",
            "0.05 s  Queen 1 enters phase 2: its health, F4",
            "0.05 s  Queen 1 says \"Guards!\"",
            "0.60 s  Ann kills Queen 1, for 1",
            "0.60 s  Queen 1 leaves 3 Gold for Ann",
            "0.60 s  Sheep 2 dies with Queen 1: its boss, F3",
            "0.60 s  Ann picks up 3 Gold"
        ]
    );
}

#[test]
fn a_picture_shows_the_tiles_and_each_npcs_last_decision() {
    let setup = TestWorld::new().draw('#', [(2, 0), (2, 1)]).draw(':', [(0, 2)]);
    let mut game = setup.warp((5, 0), "to = [2, 1, 1]").npc(HOUND).spawn("Hound", (4, 1)).start();
    let ann = game.enter_holding("ann", (1, 0), &[(GOLD, 1)]);
    game.act(ann, Action::Drop { item: GOLD, amount: 1, tile: Some(Default::default()) });
    game.run(1300);
    assert_eq!(
        copy_of(&game).picture(&Frame { width: 17, rows: 3, ..WHOLE }),
        [
            "Map 1 \"\" at 1.30 s, tick 0",
            "     0         5",
            "  0  $ @A##. . >",
            "  1  . . ##. . .",
            "  2  : . . H1. .",
            "@A Ann at (1, 0), 1000 of 1000 HP",
            "H1 Hound 1 at (3, 2), 50 of 50 HP, after Ann, steps down: shortest route, H4"
        ]
    );
}

#[test]
fn a_small_frame_follows_a_player_and_cuts_the_list() {
    let mut game = TestWorld::new().spawn("Sheep", (9, 9)).spawn("Sheep", (9, 8)).start();
    game.enter("bea", (1, 1));
    game.enter("bo", (39, 30));
    let frame = Frame { width: 11, rows: 3, list_lines: 3, follow: Some("BO") };
    assert_eq!(
        copy_of(&game).picture(&frame)[1..],
        [
            "     37",
            " 29  . . .",
            " 30  . . @O",
            " 31  . . .",
            "@O Bo at (39, 30), 1000 of 1000 HP",
            "S1 Sheep 1 at (9, 9), 100 of 100 HP, holds: has not acted yet, D8",
            "   and 2 more"
        ]
    );
    assert_eq!(
        copy_of(&game).picture(&Frame { width: 0, rows: 0, list_lines: 0, ..frame }).len(),
        4
    );
}

#[test]
fn a_name_cannot_drive_the_terminal() {
    let mut game = TestWorld::new().start();
    let story = story_of(&mut game, |game| {
        game.enter("a\x1b[2J\nb", (1, 1));
    });
    assert_eq!(story, ["0.00 s  A?[2J?b arrives at (1, 1)"]);
    assert!(!copy_of(&game).picture(&WHOLE).concat().contains(char::is_control));
}

#[test]
fn a_snapshot_in_mid_trade_chant_or_dialog_leads_to_the_same_end() {
    use crate::sim::combat::magic;
    use crate::sim::economy::{chests, shop, trade};
    use crate::testing::kit::{CHEST, SMITH, SPARK, SWORD};
    let mut game = TestWorld::town()
        .map("pk", true)
        .map("effect", "'quake4'")
        .map(
            "chests",
            "[{ at = [4, 5], refills = [{ item = 'Gold', amount = 500, minutes = 1 }] }]",
        )
        .draw('~', [(5, 6)])
        .start();
    let (ann, bo) = (game.enter_mage("ann", (5, 5)), game.enter("bo", (5, 6)));
    let buy =
        Action::Shop(shop::Request::Buy { dialog: game.talk(ann, SMITH), item: SWORD, amount: 1 });
    game.open_trade(ann, bo);
    let (target, timestamp) = (magic::Target::Player { id: game.id(bo) }, 999);
    let mut copies = Vec::new();
    for (player, action) in [
        (ann, Action::Chest(chests::Request::Open(CHEST))),
        (ann, Action::Chest(chests::Request::Take { tile: CHEST, item: GOLD })),
        (ann, buy),
        (ann, Action::Trade(trade::Request::Offer { item: SWORD, amount: 1 })),
        (bo, Action::Trade(trade::Request::Agree(true))),
        (ann, Action::Trade(trade::Request::Agree(true))),
        (ann, Action::Magic(magic::Request::Chant { spell: SPARK, timestamp: 0 })),
        (ann, Action::Magic(magic::Request::Cast { spell: SPARK, target, timestamp })),
    ] {
        game.act(player, action);
        copies.push((copy_of(&game), game.inputs.len()));
        game.run(if copies.len() == 4 || copies.len() == 7 { 1000 } else { 100 });
    }
    game.strike(bo, Direction::Up);
    assert_eq!(game.holds(bo, [SWORD]), [1]);
    let mut story = String::new();
    for (mut copy, played) in copies {
        let inputs = game.inputs[played..].iter().cloned();
        story.extend(inputs.flat_map(|(at_ms, input)| copy.step(at_ms, input)));
        assert_eq!(copy.state_hash(), game.map.state_hash(), "from input {played}");
    }
    for deed in
        ["A spike hits Bo for 200", "Ann casts Spark", "Ann hits Bo for 7", "Bo hits Ann for 1"]
    {
        assert!(story.contains(deed), "no {deed:?} in {story}");
    }
}

#[test]
fn a_state_that_fails_to_serialize_has_no_hash() {
    let map = TestWorld::new().start().map;
    let unserializable = Input::Reload(map.scene.content.clone());
    assert!(super::snapshot::hash_of(&(map.snapshot(), Input::Tick)).is_ok());
    assert!(super::snapshot::hash_of(&(map.snapshot(), unserializable)).is_err());
}

#[test]
fn a_snapshot_from_any_moment_of_timed_and_rare_spawns_leads_to_the_same_end() {
    let keys = "speed = 7, respawn_seconds = [1, 3], hours = '00:16:42-00:17:10', rare = { npc = 'Imp', chance = '50%' }";
    let imp = "name = 'Imp', type = 'passive', hp = 3, talk = ['Boo'], talk_ms = 500";
    let setup = TestWorld::new().set("time_zone", "'UTC'").npc(imp);
    let setup = setup.spawn_with("Pinata", (5, 6), keys);
    let (mut game, ann) = setup.spawn_with("Wolf", (9, 9), "hours = '00:00-00:17'").with_ann(&[]);
    let mut copies = Vec::new();
    for _ in 0..55 {
        copies.push((copy_of(&game), game.inputs.len()));
        game.strike(ann, Direction::Down);
    }
    let mut story = String::new();
    for (mut copy, played) in copies {
        let inputs = game.inputs[played..].iter().cloned();
        story.extend(inputs.flat_map(|(at_ms, input)| copy.step(at_ms, input)));
        assert_eq!(copy.state_hash(), game.map.state_hash(), "from input {played}");
    }
    for deed in ["Imp 1 appears", "Pinata 1 appears", "Wolf 2 leaves: its time is over"] {
        assert!(story.contains(deed), "the story has no {deed:?}");
    }
}
