use super::*;
use crate::records::{Change, MapRecord};

const IMP: &str = r#"name = "Imp", type = "passive", hp = 1, experience = 5, drops = [{ item = "Gold", chance = "100%" }]"#;

fn living(game: &TestGame) -> Vec<i32> {
    game.map.npcs.living().map(|npc| npc.index).collect()
}

fn slay(game: &mut TestGame, session: SessionId, index: i32) {
    game.slay(session, index);
    game.run(500);
}

/// Returns the indexes of the NPCs that a player was told are dead.
fn deaths(game: &mut TestGame, session: SessionId) -> Vec<i32> {
    game.take::<NpcSpecServerPacket>(session)
        .iter()
        .map(|kill| kill.npc_killed_data.npc_index)
        .collect()
}

/// Puts imps 1 and 2 beside king 3, and imp 4 beside king 5.
fn two_bosses(king: &str, imp: &str) -> TestWorld {
    let setup = TestWorld::new()
        .npc(&format!("{IMP}{imp}"))
        .npc(&format!("name = 'King', type = 'passive', hp = 100{king}"));
    let spawns = [
        ("Imp", (10, 8), 5),
        ("Imp", (10, 9), 5),
        ("King", (10, 10), 100),
        ("Imp", (14, 9), 5),
        ("King", (14, 10), 100),
    ];
    spawns.into_iter().fold(setup, |setup, (name, tile, seconds)| {
        setup.spawn_with(name, tile, &format!("respawn_seconds = {seconds}"))
    })
}

#[test]
fn each_living_child_of_that_boss_dies_once_and_leaves_nothing() {
    let mut game = two_bosses(", children = ['Imp']", "").start();
    let (ann, bo) = (game.enter("ann", (5, 5)), game.enter("bo", (12, 12)));
    slay(&mut game, ann, 1);
    slay(&mut game, ann, 3);
    assert_eq!((deaths(&mut game, bo), living(&game)), (vec![1, 3, 2], vec![4, 5]));
    assert_eq!(game.take::<NpcJunkServerPacket>(bo), [], "it would clear the other king's imp");
    let kills = game.changes().filter(|change| matches!(change, Change::Kill(_))).count();
    assert_eq!(
        (kills, game.ground().len(), game.character(ann).holdings.progress().experience),
        (2, 1, 5)
    );
}

#[test]
fn children_stay_dead_while_their_boss_is_and_come_back_with_it_once() {
    let mut game = two_bosses(", children = ['Imp']", "").start();
    let ann = game.enter("ann", (5, 5));
    slay(&mut game, ann, 3);
    game.run(200_000);
    let returns = game.timed::<NpcAgreeServerPacket>(ann);
    assert_eq!(
        Vec::from_iter(returns.iter().map(|(at_ms, packet)| (*at_ms, packet.npcs[0].index))),
        [(100_000, 3), (100_000, 1), (100_000, 2)]
    );
}

#[test]
fn children_stay_dead_across_a_restart_with_their_boss() {
    let setup = two_bosses(", children = ['Imp']", "");
    let mut game = setup.start();
    let ann = game.enter("ann", (5, 5));
    slay(&mut game, ann, 3);
    let respawns = game.changes().filter_map(|change| match change {
        Change::Respawn { respawn, .. } => Some(*respawn),
        _ => None,
    });
    let mut game =
        setup.start_with(MapRecord { respawns: respawns.collect(), ..MapRecord::default() });
    game.enter("ann", (5, 5));
    game.run(20_000);
    assert_eq!(living(&game), [4, 5]);
}

#[test]
fn by_the_pubs_flags_children_die_with_the_maps_last_boss() {
    let mut game = two_bosses(", boss = true", ", child = true").spawn("Sheep", (20, 20)).start();
    let (ann, bo) = (game.enter("ann", (5, 5)), game.enter("bo", (12, 12)));
    slay(&mut game, ann, 3);
    assert_eq!(living(&game), [1, 2, 4, 5, 6]);
    slay(&mut game, ann, 5);
    assert_eq!((deaths(&mut game, bo), living(&game)), (vec![3, 5], vec![6]));
    assert_eq!(game.one::<NpcJunkServerPacket>(bo).npc_id, game.npc(1).kind.id);
}

#[test]
fn a_list_of_children_replaces_the_flags_and_a_child_with_no_boss_is_a_plain_npc() {
    for king in [", boss = true, children = []", ""] {
        let mut game = two_bosses(king, ", child = true").start();
        let ann = game.enter("ann", (5, 5));
        slay(&mut game, ann, 3);
        slay(&mut game, ann, 5);
        assert_eq!(living(&game), [1, 2, 4]);
    }
}

#[test]
fn children_join_their_own_bosss_fight() {
    for brain in ["", ", brain = 'hunter', sight = 1"] {
        let mut game = two_bosses(", children = ['Imp']", brain).start();
        let ann = game.enter("ann", (9, 10));
        game.swing(ann, 3);
        game.run(ACT);
        assert_eq!(
            [1, 2, 4, 5].map(|index| game.target(index)),
            [Some(ann), Some(ann), None, None]
        );
    }
}

fn lich(brain: &str) -> (TestGame, SessionId) {
    let phases = "phases = [
        { below = '60%', say = 'Burn!', archetype = 'ranged' },
        { below = '30%', say = 'No!', talk = ['Mercy.'], abilities = [{ range = 6, damage = 9 }] },
    ]";
    let keys = format!("{brain}, talk = ['Hm.'], talk_chance = '100%', {phases}");
    let mut game = with(TestWorld::new(), "Lich", &keys, (20, 20)).start();
    let ann = game.enter("ann", (21, 20));
    (game, ann)
}

/// Takes HP from the boss and runs 10 s. Returns what it says, how far off it ends up, and its last
/// blow.
fn after_losing(game: &mut TestGame, ann: SessionId, hp: i32) -> (Vec<String>, f64, i32) {
    game.provoke(ann, 1, hp);
    game.run(10_000);
    let updates = game.take::<NpcPlayerServerPacket>(ann);
    let mut lines: Vec<_> =
        updates.iter().flat_map(|update| &update.chats).map(|chat| chat.message.clone()).collect();
    lines.dedup();
    let last = updates.iter().flat_map(|update| &update.attacks).last().unwrap();
    (lines, game.gap(1, ann), last.damage)
}

#[test]
fn phases_change_the_archetype_abilities_and_speech_of_any_brain() {
    for brain in ["brain = 'classic'", "brain = 'hunter'", "brain = 'tactical'"] {
        let (mut game, ann) = lich(brain);
        assert_eq!(after_losing(&mut game, ann, 39), (vec!["Hm.".into()], 1.0, 1));
        assert_eq!(after_losing(&mut game, ann, 1), (vec!["Burn!".into(), "Hm.".into()], 4.0, 1));
        assert_eq!(after_losing(&mut game, ann, 30), (vec!["No!".into(), "Mercy.".into()], 4.0, 9));
    }
}

#[test]
fn a_heal_does_not_undo_a_phase_until_the_fight_is_over_and_a_respawn_does() {
    let (mut game, ann) = lich("brain = 'hunter'");
    assert_eq!(after_losing(&mut game, ann, 80).0, ["No!", "Mercy."]);
    game.npc(1).hp = 50;
    assert_eq!(after_losing(&mut game, ann, 0), (vec!["Mercy.".into()], 4.0, 9));
    game.enter("far", (0, 39));
    game.leave(ann);
    game.run(100);
    assert_eq!(game.npc(1).phase, 1);
    game.despawn(1);
    game.run(32_000);
    assert_eq!((game.npc(1).hp, game.npc(1).phase), (100, 0));
}

#[test]
fn a_new_phase_ends_the_wind_up_of_the_old() {
    let keys = "brain = 'tactical', abilities = [{ range = 6, windup_ms = 2000 }],
        phases = [{ below = '50%', abilities = [{ range = 6, windup_ms = 5000, damage = 99 }] }]";
    let mut game = with(TestWorld::new(), "Lich", keys, (20, 20)).start();
    let ann = game.enter("ann", (25, 20));
    game.run(1000);
    game.provoke(ann, 1, 50);
    game.run(6000);
    assert_eq!(attack_times(&mut game, ann), [6250]);
}
