use std::collections::BTreeMap;
use std::slice::from_ref;

use eolib::protocol::Direction;
use eolib::protocol::net::server::*;
use rand::RngExt;

use crate::protocol::geometry::*;
use crate::sim::scene::TICK_MS;
use crate::sim::{Action, Mail, dice};
use crate::testing::kit::{GOLD, START_MS, TestWorld};

#[test]
fn a_player_sees_11_tiles_or_14_towards_the_lower_right() {
    for (tile, is_seen) in [
        ((31, 20), true),
        ((32, 20), false),
        ((14, 15), true),
        ((14, 14), false),
        ((27, 27), true),
        ((27, 28), false),
        ((20, 32), false),
    ] {
        let mut game = TestWorld::new().spawn("Crier", tile).start();
        let ann = game.enter("ann", (20, 20));
        let bo = game.enter_holding("bo", tile, &[(GOLD, 1)]);
        game.act(bo, Action::Drop { item: GOLD, amount: 1, tile: None });
        game.act(ann, Action::Refresh);
        let NearbyInfo { characters, npcs, items } =
            game.one::<RefreshReplyServerPacket>(ann).nearby;
        assert_eq!(
            [characters.len() - 1, npcs.len(), items.len()],
            [usize::from(is_seen); 3],
            "{tile:?}"
        );
    }
}

#[test]
fn a_step_reveals_only_what_it_brings_into_view() {
    let mut game = TestWorld::new().spawn("Crier", (17, 5)).spawn("Crier", (9, 5)).start();
    let bo = game.enter_holding("bo", (17, 5), &[(GOLD, 1)]);
    game.act(bo, Action::Drop { item: GOLD, amount: 1, tile: None });
    let ann = game.enter("ann", (5, 5));
    game.walk(ann, Direction::Right);
    assert_eq!(game.one::<PlayersAgreeServerPacket>(ann).nearby.characters[0].name, "bo");
    assert_eq!(game.one::<NpcAgreeServerPacket>(ann).npcs, [game.npc(1).map_info()]);
    assert_eq!(game.one::<ItemAddServerPacket>(ann).coords, at(17, 5));
}

#[test]
fn players_are_given_to_each_other_as_they_meet_and_taken_away_as_they_part() {
    let mut game = TestWorld::new().start();
    let (ann, bo) = (game.enter("ann", (5, 5)), game.enter("bo", (17, 5)));
    game.packets(ann);
    game.packets(bo);
    for (way, walker_hears, other_hears) in [
        (
            Direction::Right,
            &["Players_Agree", "Walk_Reply"][..],
            &["Players_Agree", "Walk_Player"][..],
        ),
        (Direction::Right, &["Walk_Reply"], &["Walk_Player"]),
        (Direction::Left, &["Walk_Reply"], &["Walk_Player"]),
        (Direction::Left, &["Avatar_Remove", "Walk_Reply"], &["Avatar_Remove"]),
        (Direction::Left, &["Walk_Reply"], &[]),
    ] {
        game.walk(ann, way);
        assert_eq!([game.names(ann), game.names(bo)], [walker_hears, other_hears]);
    }
    game.place(ann, (6, 5));
    game.walk(ann, Direction::Left);
    for (viewer, gone) in [(ann, bo), (bo, ann)] {
        let removal = AvatarRemoveServerPacket { player_id: game.id(gone), warp_effect: None };
        assert_eq!(game.one::<AvatarRemoveServerPacket>(viewer), removal);
    }
}

#[test]
fn nobody_is_given_or_told_to_drop_a_player_who_hides() {
    let mut game = TestWorld::new().start();
    let (ann, bo) = (game.enter("ann", (5, 5)), game.enter("bo", (17, 5)));
    game.character(ann).repute.hidden = true;
    game.packets(bo);
    [Direction::Right, Direction::Left].into_iter().for_each(|way| game.walk(ann, way));
    [Direction::Left, Direction::Right].into_iter().for_each(|way| game.walk(bo, way));
    assert_eq!(game.names(bo), ["Walk_Reply"; 2]);
}

#[test]
fn an_npc_is_given_whole_just_before_its_step_into_view() {
    let mut game =
        TestWorld::new().spawn_with("Sheep", (17, 5), "patrol = [[17, 5], [14, 5]]").start();
    let ann = game.enter("ann", (5, 5));
    game.packets(ann);
    while game.npc_tile(1) != (16, 5) {
        game.run(50);
    }
    assert_eq!(game.one::<NpcAgreeServerPacket>(ann).npcs, [game.npc(1).map_info()]);
    assert_eq!(game.steps(ann).len(), 1);
    while game.npc_tile(1) != (14, 5) {
        game.run(50);
    }
    assert_eq!(game.names(ann), ["Npc_Player"; 2]);
}

#[test]
fn an_npc_that_is_met_in_mid_step_comes_with_that_step() {
    let setup = TestWorld::new().spawn_with("Sheep", (16, 5), "patrol = [[16, 5], [30, 5]]");
    for (wait_ms, steps) in [(0, 1), (300, 0)] {
        let mut game = setup.start();
        let ann = game.enter("ann", (5, 5));
        while game.npc_tile(1) != (17, 5) {
            game.run(50);
        }
        assert_eq!(game.steps(ann)[0].coords, OUT_OF_VIEW);
        game.run(wait_ms);
        game.step(ann, Direction::Right);
        assert_eq!(game.steps(ann).iter().filter(|it| it.coords == at(17, 5)).count(), steps);
    }
}

#[test]
fn range_requests_tell_only_of_what_is_in_view() {
    let mut game = TestWorld::new().spawn("Crier", (9, 5)).spawn("Crier", (30, 5)).start();
    let [ann, ..] = [("ann", 5), ("bo", 8), ("cy", 30)].map(|(name, x)| game.enter(name, (x, 5)));
    game.act(
        ann,
        Action::Identify { player_ids: vec![2, 3, 999], npc_indexes: vec![-1, 0, 1, 2, 252] },
    );
    let nearby = game.one::<RangeReplyServerPacket>(ann).nearby;
    assert_eq!(
        (nearby.characters.len(), &*nearby.characters[0].name, nearby.npcs),
        (1, "bo", vec![game.npc(1).map_info()])
    );
    game.act(ann, Action::IdentifyNpcs(vec![1, 2]));
    assert_eq!(game.one::<NpcAgreeServerPacket>(ann).npcs.len(), 1);
}

#[test]
fn a_reply_leaves_at_once_behind_what_is_pending_and_the_rest_waits_for_the_tick() {
    let mut game = TestWorld::new().start();
    let [ann, bo, cy] =
        [("ann", 5), ("bo", 8), ("cy", 11)].map(|(name, x)| game.enter(name, (x, 5)));
    game.run(50);
    game.names(bo);
    game.mail.clear();
    game.act(ann, Action::Say("hi".into()));
    game.step(bo, Direction::Down);
    assert_eq!(game.names(bo), ["Talk_Player", "Walk_Reply"]);
    game.run(50);
    let deliveries: Vec<_> = game
        .mail
        .iter()
        .filter(|(_, mail)| matches!(mail, Mail::Packets(_)))
        .map(|(session, _)| *session)
        .collect();
    assert_eq!(deliveries, [bo, ann, cy], "one delivery each, although cy saw two things");
}

#[test]
fn a_view_of_a_crowd_lists_252_characters_and_always_the_player() {
    let mut game = TestWorld::new().start();
    let crowd: Vec<_> = (0..260).map(|number| game.enter(&format!("p{number}"), (5, 5))).collect();
    let last = crowd[259];
    game.act(last, Action::Refresh);
    let characters = game.one::<RefreshReplyServerPacket>(last).nearby.characters;
    assert_eq!((characters.len(), characters[0].player_id), (252, game.id(last)));
}

#[test]
fn a_client_that_neither_asks_nor_forgets_has_just_the_players_in_view() {
    let (mut game, mut luck) = (TestWorld::new().start(), dice(0, b'v', 0));
    let tiles = [(8, 8), (20, 8), (8, 20), (15, 15), (22, 22), (14, 3)];
    let crowd =
        Vec::from_iter(('a'..).zip(tiles).map(|(it, tile)| game.enter(&format!("p{it}"), tile)));
    crowd.iter().for_each(|session| game.act(*session, Action::Refresh));
    let (mut beliefs, mut removals) = (BTreeMap::<_, BTreeMap<_, _>>::new(), 0);
    for _ in 0..1000 {
        game.walk(crowd[luck.random_range(0..6)], DIRECTIONS[luck.random_range(0..4)]);
        for session in &crowd {
            let known = beliefs.entry(*session).or_default();
            for raw in game.packets(*session) {
                let refresh = raw.read().map(|RefreshReplyServerPacket { nearby }| nearby);
                let entrance = raw.read().map(|PlayersAgreeServerPacket { nearby }| nearby);
                for it in refresh.or(entrance).into_iter().flat_map(|nearby| nearby.characters) {
                    known.insert(it.player_id, at(it.coords.x, it.coords.y));
                }
                if let Some(WalkPlayerServerPacket { player_id, coords, .. }) = raw.read() {
                    assert!(known.insert(player_id, coords).is_some(), "it would have to ask");
                } else if let Some(AvatarRemoveServerPacket { player_id, .. }) = raw.read() {
                    assert!(known.remove(&player_id).is_some());
                    removals += 1;
                }
            }
            let (me, eye) = (game.id(*session), game.map.scene.players[session].tile());
            let all = game.map.scene.players.values().map(|player| (player.id, player.tile()));
            known.remove(&me);
            assert_eq!(*known, all.filter(|(id, tile)| *id != me && sees(eye, *tile)).collect());
        }
    }
    assert!(removals > 50, "{removals}");
}

#[test]
fn a_delay_holds_back_only_what_is_witnessed_and_never_changes_the_order() {
    let mut game = TestWorld::new().start();
    let (ann, bo) = (game.enter("ann", (5, 5)), game.enter("bo", (5, 7)));
    game.run(1000);
    game.packets(bo);
    game.map.set_witness_delay(3);
    let mut heard_after = |actions: &[(_, Action)], ms| {
        actions.iter().for_each(|(who, action)| game.act(*who, action.clone()));
        game.run(ms);
        game.names(bo)
    };
    let (turn, sit) = ((ann, Action::Face(Direction::Left)), (ann, Action::Sit));
    assert!(heard_after(from_ref(&turn), 100).is_empty());
    // The wait counts from the oldest packet.
    assert!(heard_after(from_ref(&turn), 50).is_empty());
    assert_eq!(heard_after(&[], 50), ["Face_Player"; 2]);
    assert_eq!(
        heard_after(&[turn.clone(), (bo, Action::Refresh)], 0),
        ["Face_Player", "Refresh_Reply"]
    );
    assert_eq!(heard_after(&[turn, sit], 50), ["Face_Player", "Sit_Player"]);
}

#[test]
fn a_delay_holds_back_an_npcs_blow_only_from_onlookers_and_only_if_nobody_dies() {
    for (npc, onlooker_waits_ms) in [("Wolf", 300), ("Reaper", 0)] {
        let mut game = TestWorld::new().spawn(npc, (5, 6)).start();
        let (ann, bo) = (game.enter("ann", (5, 5)), game.enter("bo", (10, 5)));
        game.map.set_witness_delay(6);
        game.run(1200);
        let [felt_ms, seen_ms] = [ann, bo].map(|it| game.timed::<NpcPlayerServerPacket>(it)[0].0);
        assert_eq!(seen_ms - felt_ms, onlooker_waits_ms, "{npc}");
    }
}

#[test]
fn a_delay_holds_back_an_npcs_death_unless_it_would_return_before_its_body_fades() {
    for (seconds, is_child, is_late) in [(1, false, false), (2, false, true), (2, true, false)] {
        let setup = TestWorld::new()
            .set("rules.children_respawn", false)
            .npc(&format!("name = 'Imp', type = 'passive', hp = 1, child = {is_child}"))
            .npc("name = 'Chief', type = 'passive', hp = 1, boss = true")
            .spawn_with("Imp", (5, 6), &format!("respawn_seconds = {seconds}"));
        let mut game = setup.spawn("Chief", (30, 30)).start();
        let (ann, bo) = (game.enter("ann", (5, 5)), game.enter("bo", (10, 5)));
        game.run(1000);
        game.forget_the_past();
        game.map.set_witness_delay(8);
        game.swing(ann, 1);
        game.run(3000);
        let [killed_ms, seen_ms] = [ann, bo].map(|it| game.timed::<NpcSpecServerPacket>(it)[0].0);
        assert_eq!(seen_ms - killed_ms > TICK_MS, is_late, "{seconds} s, {is_child}");
    }
}

#[test]
fn a_step_that_regains_sight_of_an_npc_repeats_its_step_for_as_long_as_that_may_be_late() {
    for (delay_ticks, repeats) in [(0, 0), (6, 1)] {
        let mut game = TestWorld::new().spawn("Wolf", (17, 5)).start();
        let ann = game.enter("ann", (6, 5));
        game.enter("bo", (22, 5));
        game.map.set_witness_delay(delay_ticks);
        while game.npc_tile(1) == (17, 5) {
            game.run(TICK_MS);
        }
        game.run(400);
        game.step(ann, Direction::Right);
        let packets = game.packets(ann).into_iter();
        let last = packets.skip_while(|raw| !raw.is::<WalkReplyServerPacket>()).skip(1);
        assert_eq!(last.filter(|raw| raw.is::<NpcPlayerServerPacket>()).count(), repeats);
    }
}

#[test]
fn a_delay_holds_back_an_npcs_step_unless_its_next_act_would_follow_too_closely() {
    for (act_ms, waits_ms) in [(600, 400), (550, 0)] {
        let keys = format!("name = 'Hound', type = 'aggressive', hp = 9, act_ms = {act_ms}");
        let mut game = TestWorld::new().npc(&keys).spawn("Hound", (5, 9)).start();
        let ann = game.enter("ann", (5, 5));
        game.map.set_witness_delay(8);
        while game.npc_tile(1) == (5, 9) {
            game.run(TICK_MS);
        }
        let stepped_ms = game.now_ms - START_MS;
        game.run(500);
        let seen_ms = game.timed::<NpcPlayerServerPacket>(ann)[0].0;
        assert_eq!(seen_ms - stepped_ms, waits_ms, "{act_ms}");
    }
}

#[test]
fn a_delay_counts_the_ticks_that_a_late_map_skips_and_ends_at_a_reload() {
    let setup = TestWorld::new();
    let mut game = setup.start();
    let (ann, bo) = (game.enter("ann", (5, 5)), game.enter("bo", (5, 7)));
    game.run(1000);
    game.packets(bo);
    game.map.set_witness_delay(8);
    game.act(ann, Action::Face(Direction::Left));
    game.now_ms += 9 * TICK_MS;
    game.input(None);
    assert_eq!(game.names(bo), ["Face_Player"]);
    game.act(ann, Action::Face(Direction::Right));
    game.reload(&setup);
    game.run(TICK_MS);
    assert_eq!(game.names(bo), ["Face_Player"]);
}
