use super::*;

fn chats(game: &mut TestGame, session: SessionId) -> Vec<(i64, i32, String)> {
    let updates = game.timed::<NpcPlayerServerPacket>(session).into_iter();
    updates
        .flat_map(|(at_ms, update)| {
            update.chats.into_iter().map(move |chat| (at_ms, chat.npc_index, chat.message))
        })
        .collect()
}

#[test]
fn an_occupied_map_ticks_every_50_ms_and_an_empty_one_sleeps() {
    let mut game = TestWorld::new().start();
    assert_eq!(game.map.next_tick_ms(), None);
    let ann = game.enter("ann", (5, 5));
    for tick in 1..=3 {
        assert_eq!(game.map.next_tick_ms(), Some(START_MS + 50 * tick));
        game.run(50);
    }
    game.leave(ann);
    assert_eq!(game.map.next_tick_ms(), None);
}

#[test]
fn maps_tick_in_shifts_and_each_keeps_its_own_through_a_stall() {
    let shifts_ms = [1, 2, 5, 6, 0].map(|id| {
        let mut game = TestWorld::new().start();
        std::sync::Arc::make_mut(&mut game.map.scene.map).id = id;
        game.enter("ann", (5, 5));
        let first_ms = game.map.next_tick_ms().unwrap();
        drop(game.map.handle(first_ms + 1049, crate::sim::Input::Tick));
        assert_eq!(game.map.next_tick_ms(), Some(first_ms + 1050));
        first_ms - START_MS
    });
    assert_eq!(shifts_ms, [50, 10, 40, 50, 40]);
}

#[test]
fn the_npcs_of_maps_that_wake_together_act_at_different_times() {
    let first_acts_ms = [1, 6, 11, 16].map(|id| {
        let mut game = TestWorld::new().spawn("Wolf", (5, 6)).start();
        std::sync::Arc::make_mut(&mut game.map.scene.map).id = id;
        game.enter("ann", (5, 5));
        game.npc(1).next_act_ms - START_MS
    });
    assert_eq!(first_acts_ms, [625, 400, 800, 575]);
}

#[test]
fn dead_npcs_neither_act_nor_talk() {
    let ghoul =
        r#"name = "Ghoul", type = "aggressive", hp = 1, talk = ["Boo"], talk_chance = "100%""#;
    let mut game =
        TestWorld::new().npc(ghoul).spawn_with("Ghoul", (5, 6), "respawn_seconds = 20").start();
    let ann = game.enter("ann", (5, 5));
    game.swing(ann, 1);
    game.run(19_000);
    assert_eq!(game.take::<NpcPlayerServerPacket>(ann), []);
    game.run(7000);
    assert!(!game.hits(ann).is_empty());
}

#[test]
fn each_speed_has_its_period() {
    for (speed, period_ms) in [625, 625, 1250, 1875, 3750, 7500, 15_000].into_iter().enumerate() {
        let mut game =
            TestWorld::new().spawn_with("Wolf", (5, 6), &format!("speed = {speed}")).start();
        let ann = game.enter("ann", (5, 5));
        game.run(60_000);
        let times = attack_times(&mut game, ann);
        assert_eq!(
            (times.len() as i64, times.last()),
            (60_000 / period_ms, Some(&60_000)),
            "speed {speed}"
        );
    }
}

#[test]
fn gaps_alternate_so_that_the_mean_is_exact() {
    let mut game = TestWorld::new().spawn("Wolf", (5, 6)).start();
    let ann = game.enter("ann", (5, 5));
    game.run(4400);
    assert_eq!(gaps(&attack_times(&mut game, ann)), [600, 650, 600, 650, 600, 650]);
}

#[test]
fn after_a_stall_an_npc_acts_once_and_resumes_its_pace() {
    for stall_ms in [1200, 60_000] {
        let mut game = TestWorld::new().spawn("Wolf", (5, 6)).start();
        let ann = game.enter("ann", (5, 5));
        game.now_ms += stall_ms;
        game.run(1300);
        assert_eq!(attack_times(&mut game, ann), [stall_ms, stall_ms + 650, stall_ms + 1250]);
    }
}

#[test]
fn after_a_sleep_an_npc_acts_once() {
    let mut game = TestWorld::new().spawn("Wolf", (5, 6)).start();
    let ann = game.enter("ann", (5, 5));
    game.leave(ann);
    game.run(600_000);
    let ann = game.enter("ann", (5, 5));
    game.run(600);
    assert_eq!(game.hits(ann).len(), 1);
}

#[test]
fn periods_can_be_set_for_a_world_and_for_one_kind() {
    let setup = TestWorld::new().set("rules.act_ms", "[200, 50, 50, 50, 50, 50, 50]");
    let setup = setup.npc(r#"name = "Sloth", type = "aggressive", hp = 1, act_ms = 2000"#);
    let mut game = setup.spawn("Wolf", (5, 6)).spawn("Sloth", (5, 4)).start();
    let ann = game.enter("ann", (5, 5));
    game.run(4000);
    let hits = game.hits(ann);
    assert_eq!(
        [1, 2].map(|index| hits.iter().filter(|hit| hit.npc_index == index).count()),
        [20, 2]
    );
}

#[test]
fn an_npc_talks_and_attacks_in_one_tick_but_does_not_also_walk() {
    let imp = r#"name = "Imp", type = "aggressive", hp = 9, act_ms = 600, talk_ms = 600, talk = ["Hi"], talk_chance = "100%""#;
    let mut game =
        TestWorld::new().unset(&["rules.rest_chance"]).npc(imp).spawn("Imp", (5, 7)).start();
    let ann = game.enter("ann", (5, 5));
    game.run(6000);
    let acts = game.take::<NpcPlayerServerPacket>(ann);
    let acts: Vec<_> =
        acts.iter().map(|act| (act.chats.len(), act.attacks.len(), act.positions.len())).collect();
    assert_eq!(acts[0], (1, 0, 1));
    assert_eq!(acts[1..], [(1, 1, 0); 9]);
}

#[test]
fn an_npc_still_steps_towards_a_target_that_another_kills_in_that_tick() {
    // The wolf steps up in the tick in which the reaper, of a higher index, kills its target.
    let mut game = TestWorld::new().spawn("Wolf", (5, 7)).spawn("Reaper", (5, 4)).start();
    let ann = game.enter("ann", (5, 5));
    game.run(ACT);
    let update = game.one::<NpcPlayerServerPacket>(ann);
    assert_eq!(
        (update.attacks[0].npc_index, update.positions[0].npc_index, update.hp),
        (2, 1, Some(0))
    );
}

#[test]
fn talk_has_its_own_clock_whatever_the_speed() {
    for speed in [0, 6, 7] {
        let mut game =
            TestWorld::new().spawn_with("Crier", (5, 7), &format!("speed = {speed}")).start();
        let ann = game.enter("ann", (5, 5));
        game.run(15_000);
        assert_eq!(
            chats(&mut game, ann),
            [4800, 9600, 14_400].map(|at_ms| (at_ms, 1, "Café €1".into()))
        );
    }
}

#[test]
fn a_line_is_picked_at_random_with_the_talk_chance() {
    let bard = r#"name = "Bard", talk = ["La", "Di"], talk_chance = "30%", talk_ms = 50"#;
    let mut game = TestWorld::new().npc(bard).spawn("Bard", (5, 7)).start();
    let ann = game.enter("ann", (5, 5));
    game.run(4000 * 50);
    let said = chats(&mut game, ann);
    for line in ["La", "Di"] {
        assert_about(said.iter().filter(|(_, _, said)| said == line).count(), 4000, 0.15);
    }
}

#[test]
fn one_in_five_of_a_group_talks_and_at_least_one() {
    for (amount, one_in, talkers) in
        [(1, 5, 1), (4, 5, 1), (9, 5, 1), (10, 5, 2), (15, 5, 3), (4, 2, 2)]
    {
        let setup = if one_in == 5 {
            TestWorld::new()
        } else {
            TestWorld::new().set("rules.talkers_one_in", one_in)
        };
        let mut game = setup.spawn_with("Crier", (5, 7), &format!("amount = {amount}")).start();
        let ann = game.enter("ann", (5, 5));
        game.run(4800);
        assert_eq!(chats(&mut game, ann).len(), talkers, "{amount} in the group");
    }
}

#[test]
fn a_speed_7_npc_never_acts_and_faces_as_its_spawn_time_says() {
    let setup = TestWorld::new().unset(&["rules.rest_chance"]).spawn_with(
        "Wolf",
        (5, 6),
        "speed = 7, respawn_seconds = 61",
    );
    let mut game = setup.spawn_with("Wolf", (8, 8), "speed = 7, facing = 'right'").start();
    let ann = game.enter("ann", (5, 5));
    game.swing(ann, 1);
    game.run(60_000);
    assert_eq!(game.take::<NpcPlayerServerPacket>(ann), []);
    assert_eq!([1, 2].map(|index| game.npc(index).direction), [Direction::Left, Direction::Right]);
}

#[test]
fn speech_does_not_change_a_fight() {
    let paths = ["talk = []", r#"talk = ["A", "B"]"#].map(|talk| {
        let setup = TestWorld::new()
            .unset(&["rules.rest_chance"])
            .npc(&format!(r#"name = "Goat", type = "passive", hp = 1, {talk}"#));
        let mut game = setup.spawn("Goat", (8, 8)).start();
        let ann = game.enter("ann", (5, 5));
        game.run(30_000);
        game.steps(ann)
    });
    assert!(paths[0].len() > 5);
    assert_eq!(paths[0], paths[1]);
}

#[test]
fn when_two_npcs_want_one_tile_the_lower_index_gets_it() {
    // Both can close in only through (5, 6).
    for tiles in [[(4, 6), (6, 6)], [(6, 6), (4, 6)]] {
        let mut game = TestWorld::new()
            .draw('#', [(4, 5), (6, 5)])
            .spawn("Wolf", tiles[0])
            .spawn("Wolf", tiles[1])
            .start();
        game.enter("ann", (5, 3));
        game.run(ACT);
        assert_eq!([game.npc_tile(1), game.npc_tile(2)], [(5, 6), tiles[1]]);
    }
}

#[test]
fn a_tile_that_is_vacated_in_a_tick_still_counts_as_taken() {
    let corridor = (5..=9).flat_map(|y| [(4, y), (6, y)]).chain([(5, 9)]);
    let mut game =
        TestWorld::new().draw('#', corridor).spawn("Wolf", (5, 7)).spawn("Wolf", (5, 8)).start();
    game.enter("ann", (5, 2));
    game.run(ACT);
    assert_eq!([game.npc_tile(1), game.npc_tile(2)], [(5, 6), (5, 8)]);
}

#[test]
fn no_npc_steps_onto_a_body_a_warp_a_boundary_or_a_wall() {
    let setup = TestWorld::new()
        .unset(&["rules.rest_chance"])
        .draw(':', [(9, 10)])
        .draw('#', [(11, 10)])
        .warp((10, 9), "to = [2, 1, 1]");
    for blocker in ["Crier", "a player"] {
        let setup = setup.clone().spawn("Sheep", (10, 10));
        let mut game = if blocker == "Crier" {
            setup.spawn_with("Crier", (10, 11), "speed = 7")
        } else {
            setup
        }
        .start();
        let ann = game.enter("ann", if blocker == "Crier" { (5, 5) } else { (10, 11) });
        game.run(120_000);
        assert_eq!(game.steps(ann), [], "{blocker}");
        game.place(ann, (5, 5));
        game.run(120_000);
        assert_eq!(game.steps(ann).is_empty(), blocker == "Crier");
    }
}

#[test]
fn two_npcs_cannot_both_kill_one_player() {
    let mut game = TestWorld::new().spawn("Reaper", (5, 6)).spawn("Reaper", (5, 4)).start();
    let (ann, bo) = (game.enter("ann", (5, 5)), game.enter("bo", (12, 5)));
    game.run(ACT);
    let hits = game.hits(bo);
    assert_eq!(
        hits.iter().map(|hit| (hit.npc_index, hit.killed)).collect::<Vec<_>>(),
        [(1, PlayerKilledState::Killed)]
    );
    let deaths = game.mail.iter().filter(|(session, mail)| {
        *session == ann && matches!(mail, Mail::Departed(_, Departure::Died))
    });
    assert_eq!(deaths.count(), 1);
}

#[test]
fn a_hit_is_checked_again_when_it_lands() {
    type Change = fn(&mut TestGame, SessionId);
    let changes: [(bool, Change); 6] = [
        (true, |_, _| {}),
        (false, |game, ann| game.character(ann).standing.hp = 0),
        (false, |game, ann| game.character(ann).repute.hidden = true),
        (false, |game, ann| game.leave(ann)),
        (false, |game, ann| game.step(ann, Direction::Left)),
        (false, |game, ann| game.step(ann, Direction::Up)),
    ];
    for (case, (lands, change)) in changes.into_iter().enumerate() {
        let mut game =
            TestWorld::new().spawn("Wolf", (5, 6)).warp((5, 4), "to = [2, 1, 1]").start();
        let ann = game.enter("ann", (5, 5));
        change(&mut game, ann);
        let crate::sim::MapSim { scene, npcs, dice, .. } = &mut game.map;
        scene.story = Some(Vec::new());
        crate::sim::npc::act::Tick { scene, npcs, dice, updates: &mut Default::default() }
            .strike(1, ann);
        assert_eq!(scene.story.take().is_some_and(|blows| !blows.is_empty()), lands, "case {case}");
    }
}

#[test]
fn hidden_and_departing_players_are_never_chosen() {
    let mut game =
        TestWorld::new().spawn("Wolf", (10, 10)).warp((10, 12), "to = [2, 1, 1]").start();
    let (ann, bo, _) =
        (game.enter("ann", (10, 9)), game.enter("bo", (10, 11)), game.enter("cy", (15, 10)));
    game.provoke(ann, 1, 5);
    game.provoke(bo, 1, 5);
    game.character(ann).repute.hidden = true;
    game.step(bo, Direction::Down);
    game.run(ACT);
    assert_eq!((game.victims(ann), game.npc_tile(1)), (vec![], (11, 10)));
}

#[test]
fn ties_go_to_the_name_that_sorts_first_whoever_came_first() {
    for names in [["ann", "zed"], ["zed", "ann"]] {
        let towards_ann = if names[0] == "ann" { (9, 10) } else { (11, 10) };
        for (npc, damage, gap) in [("Wolf", None, 4), ("Sheep", Some(3), 4), ("Sheep", Some(3), 1)]
        {
            let mut game = TestWorld::new().spawn(npc, (10, 10)).start();
            let players =
                [game.enter(names[0], (10 - gap, 10)), game.enter(names[1], (10 + gap, 10))];
            for (player, damage) in players.into_iter().filter_map(|player| Some((player, damage?)))
            {
                game.provoke(player, 1, damage);
            }
            game.run(ACT);
            let npc = game.npc(1);
            let chosen = if gap == 1 {
                crate::protocol::geometry::ahead(npc.tile, npc.direction)
            } else {
                npc.tile
            };
            assert_eq!(pair(chosen), towards_ann, "{names:?}, {damage:?}, {gap}");
        }
    }
}

#[test]
fn no_timer_stays_frozen_after_a_stall() {
    let setup = TestWorld::new()
        .spawn_with("Pinata", (5, 6), "respawn_seconds = 40")
        .spawn("Crier", (8, 8));
    let mut game = setup.start();
    let ann = game.enter_as("ann", (5, 5), |record| record.standing.hp = 1);
    game.swing(ann, 1);
    game.names(ann);
    game.now_ms += 3_600_000;
    game.run(100);
    assert_eq!(game.names(ann), ["Item_Remove", "Npc_Agree", "Npc_Player", "Recover_Player"]);
}

#[test]
fn one_that_respawns_falls_in_with_the_living_of_its_pace() {
    for delay_ms in (0..1250).step_by(50) {
        let setup = TestWorld::new().spawn("Wolf", (5, 4));
        let mut game = setup.spawn_with("Wolf", (5, 6), "respawn_seconds = 1").start();
        let ann = game.enter("ann", (5, 5));
        game.run(delay_ms);
        game.despawn(2);
        game.run(1000);
        game.names(ann);
        game.run(5000);
        let updates = game.timed::<NpcPlayerServerPacket>(ann);
        let first = updates.iter().position(|(_, update)| update.attacks.len() == 2).unwrap();
        assert!((300..=1000).contains(&(updates[first].0 - delay_ms - 1000)), "{delay_ms}");
        assert!(updates[first..].iter().all(|(_, update)| update.attacks.len() == 2));
    }
}
