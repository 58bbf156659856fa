use super::*;
use crate::records::{Change, MapRecord};

const IMP: &str = r#"name = "Imp", type = "passive", hp = 1, experience = 5, drops = [{ item = "Gold", chance = "100%" }]"#;

fn living(stage: &Stage) -> Vec<i32> {
    stage.map.npcs.living().map(|npc| npc.index).collect()
}

fn slay(stage: &mut Stage, session: SessionId, index: i32) {
    let (x, y) = stage.npc_tile(index);
    stage.place(session, (x - 1, y));
    stage.npc(index).hp = 1;
    stage.swing(session, index);
    stage.run(500);
}

/// The indexes of the NPCs that a player was told are dead.
fn deaths(stage: &mut Stage, session: SessionId) -> Vec<i32> {
    stage
        .take::<NpcSpecServerPacket>(session)
        .iter()
        .map(|kill| kill.npc_killed_data.npc_index)
        .collect()
}

/// Imps 1 and 2 beside king 3, and imp 4 beside king 5.
fn two_courts(king: &str, imp: &str) -> TestWorld {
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
    let mut stage = two_courts(", children = ['Imp']", "").stage();
    let (ann, bo) = (stage.enter("ann", (5, 5)), stage.enter("bo", (12, 12)));
    slay(&mut stage, ann, 1);
    slay(&mut stage, ann, 3);
    assert_eq!((deaths(&mut stage, bo), living(&stage)), (vec![1, 3, 2], vec![4, 5]));
    assert_eq!(stage.take::<NpcJunkServerPacket>(bo), [], "it would clear the other king's imp");
    let kills = stage.changes().filter(|change| matches!(change, Change::Kill(_))).count();
    assert_eq!(
        (kills, stage.ground().len(), stage.character(ann).holdings.progress().experience),
        (2, 1, 5)
    );
}

#[test]
fn children_stay_dead_while_their_boss_is_and_come_back_with_it_once() {
    let mut stage = two_courts(", children = ['Imp']", "").stage();
    let ann = stage.enter("ann", (5, 5));
    slay(&mut stage, ann, 3);
    stage.run(200_000);
    let returns = stage.timed::<NpcAgreeServerPacket>(ann);
    assert_eq!(
        Vec::from_iter(returns.iter().map(|(at_ms, packet)| (*at_ms, packet.npcs[0].index))),
        [(100_000, 3), (100_000, 1), (100_000, 2)]
    );
}

#[test]
fn children_stay_dead_across_a_restart_with_their_boss() {
    let setup = two_courts(", children = ['Imp']", "");
    let mut stage = setup.stage();
    let ann = stage.enter("ann", (5, 5));
    slay(&mut stage, ann, 3);
    let respawns = stage.changes().filter_map(|change| match change {
        Change::Respawn { respawn, .. } => Some(*respawn),
        _ => None,
    });
    let mut stage =
        setup.stage_with(MapRecord { respawns: respawns.collect(), ..MapRecord::default() });
    stage.enter("ann", (5, 5));
    stage.run(20_000);
    assert_eq!(living(&stage), [4, 5]);
}

#[test]
fn by_the_pubs_flags_children_die_with_the_maps_last_boss() {
    let mut stage = two_courts(", boss = true", ", child = true").spawn("Sheep", (20, 20)).stage();
    let (ann, bo) = (stage.enter("ann", (5, 5)), stage.enter("bo", (12, 12)));
    slay(&mut stage, ann, 3);
    assert_eq!(living(&stage), [1, 2, 4, 5, 6]);
    slay(&mut stage, ann, 5);
    assert_eq!((deaths(&mut stage, bo), living(&stage)), (vec![3, 5], vec![6]));
    assert_eq!(stage.one::<NpcJunkServerPacket>(bo).npc_id, stage.npc(1).kind.id);
}

#[test]
fn a_list_of_children_replaces_the_flags_and_a_child_with_no_boss_is_a_plain_npc() {
    for king in [", boss = true, children = []", ""] {
        let mut stage = two_courts(king, ", child = true").stage();
        let ann = stage.enter("ann", (5, 5));
        slay(&mut stage, ann, 3);
        slay(&mut stage, ann, 5);
        assert_eq!(living(&stage), [1, 2, 4]);
    }
}

#[test]
fn children_join_their_own_bosss_fight() {
    for brain in ["", ", brain = 'hunter', sight = 1"] {
        let mut stage = two_courts(", children = ['Imp']", brain).stage();
        let ann = stage.enter("ann", (9, 10));
        stage.swing(ann, 3);
        stage.run(ACT);
        assert_eq!(
            [1, 2, 4, 5].map(|index| stage.target(index)),
            [Some(ann), Some(ann), None, None]
        );
    }
}

fn lich(brain: &str) -> (Stage, SessionId) {
    let phases = "phases = [
        { below = '60%', say = 'Burn!', archetype = 'ranged' },
        { below = '30%', say = 'No!', talk = ['Mercy.'], abilities = [{ range = 6, damage = 9 }] },
    ]";
    let keys = format!("{brain}, talk = ['Hm.'], talk_chance = '100%', {phases}");
    let mut stage = with(TestWorld::new(), "Lich", &keys, (20, 20)).stage();
    let ann = stage.enter("ann", (21, 20));
    (stage, ann)
}

/// What it says, how far off it ends up, and its last blow, in 10 s after losing some HP.
fn after_losing(stage: &mut Stage, ann: SessionId, hp: i32) -> (Vec<String>, f64, i32) {
    stage.provoke(ann, 1, hp);
    stage.run(10_000);
    let updates = stage.take::<NpcPlayerServerPacket>(ann);
    let mut lines: Vec<_> =
        updates.iter().flat_map(|update| &update.chats).map(|chat| chat.message.clone()).collect();
    lines.dedup();
    let last = updates.iter().flat_map(|update| &update.attacks).last().unwrap();
    (lines, stage.gap(1, ann), last.damage)
}

#[test]
fn phases_change_the_archetype_abilities_and_speech_of_any_brain() {
    for brain in ["brain = 'classic'", "brain = 'hunter'", "brain = 'tactical'"] {
        let (mut stage, ann) = lich(brain);
        assert_eq!(after_losing(&mut stage, ann, 39), (vec!["Hm.".into()], 1.0, 1));
        assert_eq!(after_losing(&mut stage, ann, 1), (vec!["Burn!".into(), "Hm.".into()], 4.0, 1));
        assert_eq!(
            after_losing(&mut stage, ann, 30),
            (vec!["No!".into(), "Mercy.".into()], 4.0, 9)
        );
    }
}

#[test]
fn a_heal_does_not_undo_a_phase_until_the_fight_is_over_and_a_respawn_does() {
    let (mut stage, ann) = lich("brain = 'hunter'");
    assert_eq!(after_losing(&mut stage, ann, 80).0, ["No!", "Mercy."]);
    stage.npc(1).hp = 50;
    assert_eq!(after_losing(&mut stage, ann, 0), (vec!["Mercy.".into()], 4.0, 9));
    stage.enter("far", (0, 39));
    stage.leave(ann);
    stage.run(100);
    assert_eq!(stage.npc(1).phase, 1);
    stage.bury(1);
    stage.run(32_000);
    assert_eq!((stage.npc(1).hp, stage.npc(1).phase), (100, 0));
}

#[test]
fn a_new_phase_ends_the_wind_up_of_the_old() {
    let keys = "brain = 'tactical', abilities = [{ range = 6, windup_ms = 2000 }],
        phases = [{ below = '50%', abilities = [{ range = 6, windup_ms = 5000, damage = 99 }] }]";
    let mut stage = with(TestWorld::new(), "Lich", keys, (20, 20)).stage();
    let ann = stage.enter("ann", (25, 20));
    stage.run(1000);
    stage.provoke(ann, 1, 50);
    stage.run(6000);
    assert_eq!(attack_times(&mut stage, ann), [6250]);
}
