use super::*;

fn hound(keys: &str, tile: Tile) -> TestWorld {
    with(TestWorld::new(), "Hound", &format!("brain = 'hunter', {keys}"), tile)
}

/// Adds a shopkeeper, who never moves.
fn blocker(setup: TestWorld, tile: Tile) -> TestWorld {
    setup.spawn_with("Crier", tile, "speed = 7")
}

#[test]
fn it_takes_the_nearest_in_a_straight_line() {
    let mut game = hound("sight = 10", (20, 20)).start();
    // Ann is 7 steps off and Bo 8, but Bo is 5.7 in a line.
    let (_, bo) = (game.enter("ann", (27, 20)), game.enter("bo", (16, 16)));
    assert_eq!((game.next_act(1).1, game.target(1)), (Reason::Nearest, Some(bo)));
}

#[test]
fn it_remembers_why_it_has_its_target_through_the_chase_and_for_the_next_one() {
    let mut game = hound("sight = 10", (20, 20)).start();
    let (ann, bo) = (game.enter("ann", (26, 20)), game.enter("bo", (20, 27)));
    game.run(2 * ACT);
    assert_eq!((game.next_act(1).1, game.target(1)), (Reason::Route, Some(ann)));
    assert_eq!(game.npc(1).mind.target_reason, Some(Reason::Nearest));
    game.character(ann).repute.hidden = true;
    assert_eq!((game.next_act(1).1, game.target(1)), (Reason::TargetGone, Some(bo)));
    assert_eq!(game.npc(1).mind.target_reason, Some(Reason::Nearest));
}

#[test]
fn sight_is_a_circle() {
    for (tile, is_seen) in
        [((25, 20), true), ((26, 20), false), ((23, 24), true), ((24, 24), false)]
    {
        let mut game = hound("sight = 5", (20, 20)).start();
        game.enter("ann", tile);
        game.run(ACT);
        assert_eq!(game.target(1).is_some(), is_seen, "{tile:?}");
    }
}

#[test]
fn it_passes_over_the_hidden_and_breaks_ties_by_name() {
    let mut game = hound("sight = 10", (20, 20)).start();
    let [near, _, bo] = [("al", (21, 20)), ("cy", (24, 20)), ("bo", (16, 20))]
        .map(|(name, tile)| game.enter(name, tile));
    game.character(near).repute.hidden = true;
    game.run(ACT);
    assert_eq!(game.target(1), Some(bo));
}

#[test]
fn a_passive_hunter_considers_only_its_opponents() {
    let mut game = hound("type = 'passive'", (20, 20)).start();
    let (_, bo) = (game.enter("ann", (22, 20)), game.enter("bo", (14, 20)));
    assert_eq!((game.trail(1, 10), game.target(1)), (vec![], None));
    game.provoke(bo, 1, 0);
    assert_eq!((game.trail(1, 1), game.target(1)), (vec![(19, 20)], Some(bo)));
}

#[test]
fn it_keeps_its_target_out_of_sight_and_past_a_nearer_player_who_hurts_it() {
    let mut game = hound("sight = 5", (5, 20)).start();
    let ann = game.enter("ann", (9, 20));
    game.run(ACT);
    game.place(ann, (38, 20));
    let bo = game.enter("bo", (7, 22));
    game.provoke(bo, 1, 50);
    game.run(40 * ACT);
    assert_eq!((game.npc_tile(1), game.target(1), game.rule(1)), ((37, 20), Some(ann), "H2"));
    assert!(game.victims(bo).is_empty() && !game.victims(ann).is_empty());
}

#[test]
fn when_its_target_dies_hides_or_leaves_it_takes_the_next() {
    let ends: [fn(&mut TestGame, SessionId); 3] = [
        |game, ann| game.character(ann).standing.hp = 0,
        |game, ann| game.character(ann).repute.hidden = true,
        |game, ann| game.leave(ann),
    ];
    for end in ends {
        let mut game = hound("sight = 10", (20, 20)).start();
        let (ann, bo) = (game.enter("ann", (24, 20)), game.enter("bo", (14, 20)));
        game.run(ACT);
        assert_eq!(game.target(1), Some(ann));
        end(&mut game, ann);
        assert_eq!(game.next_act(1), (Intent::Step(Direction::Left), Reason::TargetGone));
        assert_eq!(game.target(1), Some(bo));
    }
}

#[test]
fn with_nobody_left_it_walks_home_round_walls_and_stays() {
    let mut game = hound("sight = 8", (10, 10)).draw('#', column(12, 7..=13)).start();
    let (ann, _) = (game.enter("ann", (15, 10)), game.enter("far", (39, 39)));
    game.until(1, Reason::Locked);
    let from = game.npc_tile(1);
    game.leave(ann);
    let trail = game.trail(1, 40);
    let shortest = (from.0 - 10) + 4 + (4 - (from.1 - 10).abs());
    assert_eq!((trail.len() as i32, trail.last()), (shortest, Some(&(10, 10))));
    assert_eq!((game.target(1), game.npc(1).decision.reason), (None, Reason::AtHome));
}

#[test]
fn when_a_sleeping_map_wakes_it_is_at_home_and_a_classic_npc_is_not() {
    let mut game = hound("sight = 10", (10, 10)).spawn("Wolf", (10, 20)).start();
    let ann = game.enter("ann", (15, 15));
    game.run(4 * ACT);
    let wolf = game.npc_tile(2);
    assert!(game.npc_tile(1) != (10, 10) && wolf != (10, 20));
    game.leave(ann);
    game.run(1000);
    let bo = game.enter("bo", (39, 39));
    assert_eq!((game.npc_tile(1), game.target(1), game.npc_tile(2)), ((10, 10), None, wolf));
    game.place(bo, (10, 11));
    game.swing(bo, 1);
    assert_eq!(game.npc(1).hp, 99, "it is found on its new tile");
}

#[test]
fn on_waking_it_stands_beside_a_home_that_is_taken() {
    let mut game = hound("sight = 10", (10, 10)).spawn("Sheep", (30, 30)).start();
    let ann = game.enter("ann", (18, 10));
    game.run(4 * ACT);
    game.map.npcs.tiles.shift(2, at(30, 30), at(10, 10));
    game.npc(2).tile = at(10, 10);
    game.leave(ann);
    game.enter("bo", (39, 39));
    assert_eq!((span(game.npc(1).tile, at(10, 10)), game.npc_tile(2)), (1.0, (10, 10)));
}

#[test]
fn it_follows_a_shortest_route_out_of_a_trap_that_holds_a_classic_npc() {
    let cup = || column(12, 7..=13).chain(row(8..=12, 7)).chain(row(8..=12, 13));
    let mut game = hound("sight = 10", (10, 10)).draw('#', cup()).start();
    let ann = game.enter("ann", (14, 10));
    // The route goes 3 back, 4 to the side, 7 on, and 3 in.
    assert_eq!(game.trail(1, 20).len(), 17);
    assert_eq!(game.victims(ann).len(), 3);

    let mut game = TestWorld::new().spawn("Wolf", (10, 10)).draw('#', cup()).start();
    let ann = game.enter("ann", (14, 10));
    game.run(20 * ACT);
    assert_eq!(game.victims(ann), [0; 0]);
}

#[test]
fn its_route_keeps_off_warps_and_boundaries_but_it_hits_those_who_stand_on_them() {
    let setup = hound("sight = 10", (10, 10)).draw(':', [(12, 9), (12, 10), (14, 10)]);
    let mut game = setup.warp((12, 11), "to = [2, 1, 1]").start();
    let ann = game.enter("ann", (14, 10));
    let trail = game.trail(1, 10);
    assert!(trail.contains(&(12, 8)) || trail.contains(&(12, 12)), "{trail:?}");
    assert_eq!((trail.len(), game.victims(ann).len()), (7, 3));
}

#[test]
fn a_search_over_the_cap_waits_its_turn_and_none_loses_its_act() {
    // Each route takes most of a tick's cap.
    let mut setup = TestWorld::new().set("rules.search_tiles", 100).draw('#', column(20, 14..=26));
    for (name, tile) in [("A", (19, 19)), ("B", (19, 21)), ("C", (18, 20))] {
        setup = with(setup, name, "brain = 'hunter'", tile);
    }
    let mut game = setup.start();
    let ann = game.enter("ann", (21, 20));
    game.run(ACT);
    assert_eq!(
        (game.map.npcs.waiting.clone(), game.npc(3).decision.reason),
        (vec![2, 3], Reason::SearchWaits)
    );
    for _ in 0..15 {
        assert!(game.map.npcs.router.spent() <= 100);
        game.run(50);
    }
    let steps = game.timed::<NpcPlayerServerPacket>(ann).into_iter();
    let steps = steps.flat_map(|(at_ms, update)| {
        update.positions.into_iter().map(move |step| (at_ms, step.npc_index))
    });
    assert_eq!(
        Vec::from_iter(steps),
        [(650, 1), (700, 2), (750, 3), (1250, 1), (1350, 2), (1400, 3)]
    );
}

#[test]
fn a_search_too_large_for_any_tick_counts_as_no_route_and_holds_up_nobody() {
    let setup =
        hound("sight = 10", (19, 20)).set("rules.search_tiles", 100).draw('#', column(20, 1..=39));
    let mut game = with(setup, "Other", "brain = 'hunter'", (26, 20)).start();
    let ann = game.enter("ann", (21, 20));
    assert_eq!(
        (game.next_act(1).0, game.npc(1).mind.journey.retry_at_ms.is_some()),
        (Intent::Hold, true)
    );
    game.run(8 * ACT);
    assert_eq!(game.hits(ann).first().map(|hit| hit.npc_index), Some(2));
}

#[test]
fn with_no_route_it_waits_as_if_blocked_and_comes_once_there_is_one() {
    let mut game = hound("sight = 10", (10, 10)).draw('#', ring((15, 10))).start();
    let ann = game.enter("ann", (15, 10));
    assert_eq!((game.trail(1, 8), game.target(1), game.rule(1)), (vec![], Some(ann), "H5"));
    game.place(ann, (10, 14));
    assert_eq!(game.trail(1, 5), [(10, 11), (10, 12), (10, 13)]);
}

#[test]
fn it_leaves_a_target_that_it_cannot_reach_for_one_further_off() {
    let mut game = hound("sight = 10", (10, 10)).draw('#', ring((13, 10))).start();
    let (ann, bo) = (game.enter("ann", (13, 10)), game.enter("bo", (3, 10)));
    game.run(ACT);
    assert_eq!(game.target(1), Some(ann));
    game.until(1, Reason::Replanned);
    assert_eq!((game.target(1), game.npc_tile(1)), (Some(bo), (9, 10)));
}

#[test]
fn it_gives_up_on_the_only_target_and_does_not_take_them_again_until_it_can() {
    let mut game = hound("sight = 10", (10, 10)).draw('#', ring((17, 10))).start();
    let ann = game.enter("ann", (15, 10));
    game.until(1, Reason::Locked);
    game.place(ann, (17, 10));
    let since_ms = game.now_ms;
    game.until(1, Reason::GaveUp);
    assert!((10_000..13_000).contains(&(game.now_ms - since_ms)));
    assert_eq!((game.trail(1, 60), game.target(1)), (vec![(12, 10), (11, 10), (10, 10)], None));
    game.place(ann, (15, 10));
    assert_eq!((game.next_act(1).1, game.target(1)), (Reason::Nearest, Some(ann)));
}

#[test]
fn blocked_it_stops_remembers_the_blocker_and_waits_before_it_replans() {
    let blocked = |seed| {
        let setup =
            hound("sight = 10", (10, 10)).set("rules.retry_ms", 3000).set("world.seed", seed);
        let mut game = blocker(setup, (12, 10)).start();
        game.enter("ann", (16, 10));
        game.until(1, Reason::Blocked);
        assert_eq!(
            (game.npc_tile(1), game.npc(1).mind.journey.avoided.clone()),
            ((11, 10), vec![at(12, 10)])
        );
        let since_ms = game.now_ms;
        while game.next_act(1) == (Intent::Hold, Reason::Waiting) {}
        assert!(matches!(game.npc(1).decision.intent, Intent::Step(_)));
        game.now_ms - since_ms
    };
    // This is the first act after 3 s, whatever the dice.
    assert_eq!([1, 2, 3].map(blocked), [3150; 3]);
}

#[test]
fn two_that_meet_head_on_get_past_each_other() {
    for (x, y) in [(11, 10), (12, 10), (13, 10), (14, 11)] {
        // In a passage two tiles wide, each is after the player behind the other.
        let walls = row(0..=39, 9).chain(row(0..=39, 12));
        let setup = hound("type = 'passive'", (10, 10)).draw('#', walls);
        let mut game = setup.spawn("Hound", (x, y)).start();
        let (ann, bo) = (game.enter("ann", (17, 10)), game.enter("bo", (5, 10)));
        game.provoke(ann, 1, 1);
        game.provoke(bo, 2, 1);
        game.run(25_000);
        assert_eq!((game.gap(1, ann), game.gap(2, bo)), (1.0, 1.0), "from ({x}, {y})");
    }
}

#[test]
fn the_replan_takes_the_nearest_with_no_favour_to_its_target() {
    let mut game = blocker(hound("sight = 10", (10, 10)), (12, 10)).start();
    let ann = game.enter("ann", (16, 10));
    game.provoke(ann, 1, 50);
    game.until(1, Reason::Blocked);
    let bo = game.enter("bo", (11, 14));
    game.until(1, Reason::Replanned);
    assert_eq!((game.target(1), game.npc_tile(1)), (Some(bo), (11, 11)));
}

#[test]
fn the_new_route_goes_from_here_to_where_the_player_is_now_and_round_the_blocker() {
    let mut game = blocker(hound("sight = 10", (10, 10)), (12, 10)).start();
    let ann = game.enter("ann", (16, 10));
    game.until(1, Reason::Blocked);
    game.place(ann, (18, 10));
    game.until(1, Reason::Replanned);
    assert_eq!((game.target(1), span(game.npc(1).tile, at(11, 10))), (Some(ann), 1.0));
    let acts: Vec<_> = (0..8).map(|_| game.next_act(1).1).collect();
    assert_eq!(acts, [[Reason::Route; 7].as_slice(), &[Reason::Locked]].concat());
    assert_eq!(game.gap(1, ann), 1.0);
}

#[test]
fn a_player_who_blocks_it_is_the_nearest_and_gets_hit() {
    let mut game = hound("sight = 10", (10, 10)).start();
    game.enter("ann", (18, 10));
    game.run(ACT);
    let bo = game.enter("bo", (12, 10));
    game.until(1, Reason::Replanned);
    assert_eq!(game.npc(1).decision.intent, Intent::Attack(bo));
}

#[test]
fn four_find_the_four_sides_of_one_target() {
    let setup =
        (7..10).fold(hound("sight = 15", (10, 10)), |setup, x| setup.spawn("Hound", (x, 10)));
    let mut game = setup.start();
    let ann = game.enter("ann", (15, 10));
    game.run(20_000);
    assert_eq!([1, 2, 3, 4].map(|index| game.gap(index, ann)), [1.0; 4]);
}

#[test]
fn with_nobody_in_sight_it_drops_its_target_and_goes_home_round_the_blocker() {
    let mut game = hound("sight = 4, chase_distance = 4, type = 'passive'", (10, 10)).start();
    let ann = game.enter("ann", (14, 10));
    game.provoke(ann, 1, 1);
    game.run(ACT);
    game.place(ann, (30, 10));
    game.trail(1, 5);
    // Ann is now beyond its home, and Bo stands in the way to both.
    game.place(ann, (1, 10));
    game.enter("bo", (15, 10));
    game.until(1, Reason::Blocked);
    game.until(1, Reason::NobodyInSight);
    assert_eq!(game.target(1), None);
    let acts: Vec<_> = (0..8).map(|_| game.next_act(1).1).collect();
    assert_eq!(acts, [[Reason::GoingHome; 7].as_slice(), &[Reason::AtHome]].concat());
    assert_eq!(game.npc_tile(1), (10, 10));
}

#[test]
fn no_packet_sets_a_target() {
    let mut game = hound("sight = 10", (10, 10)).start();
    let ann = game.enter("ann", (19, 10));
    game.run(ACT);
    let bo = game.enter("bo", (11, 11));
    let actions = [
        Action::Attack { direction: Direction::Up, timestamp: game.timestamp() },
        Action::Say("Hound, take bo".into()),
        Action::Emote(eolib::protocol::Emote::Angry),
        Action::Face(Direction::Up),
        Action::Sit,
        Action::Stand,
        Action::Refresh,
        Action::OpenDoor(at(11, 10)),
        Action::PickUp { uid: 1 },
        Action::IdentifyNpcs(vec![1]),
        Action::Identify { player_ids: vec![1, 2], npc_indexes: vec![1] },
    ];
    for action in actions {
        game.act(bo, action);
        assert_eq!(game.npc(1).mind.target, Some(ann));
    }
    assert_eq!(
        (game.npc(1).hp, game.next_act(1).1, game.target(1)),
        (99, Reason::Neighbour, Some(ann))
    );
}

#[test]
fn lured_past_its_leash_it_goes_home_and_stays_though_the_player_is_in_sight() {
    let mut game = hound("sight = 10, leash = 4", (10, 10)).start();
    let ann = game.enter("ann", (15, 10));
    game.until(1, Reason::Locked);
    game.place(ann, (16, 10));
    assert_eq!((game.next_act(1).1, game.target(1)), (Reason::Leash, None));
    assert_eq!(game.trail(1, 100), [(12, 10), (11, 10), (10, 10)]);
    assert_eq!(game.npc(1).hp, 100);
}

#[test]
fn it_never_sets_out_on_a_way_round_that_its_leash_is_too_short_for() {
    let mut game = hound("sight = 10, leash = 4", (10, 10)).draw('#', column(11, 4..=16)).start();
    game.enter("ann", (12, 10));
    assert_eq!((game.trail(1, 100), game.target(1)), (vec![], None));
}

#[test]
fn it_settles_beside_a_home_that_someone_stands_on_and_takes_it_when_they_go() {
    let mut game = hound("type = 'passive'", (10, 10)).start();
    let ann = game.enter("ann", (15, 10));
    game.provoke(ann, 1, 1);
    game.until(1, Reason::Locked);
    let bo = game.enter("bo", (10, 10));
    game.leave(ann);
    assert_eq!(game.trail(1, 100), [(13, 10), (12, 10), (11, 10)]);
    game.place(bo, (30, 30));
    assert_eq!(game.trail(1, 10), [(10, 10)]);
}

#[test]
fn cut_off_beyond_its_leash_it_still_hits_back() {
    let setup = with(
        TestWorld::new(),
        "Ogre",
        "leash = 2, phases = [{ below = '90%', brain = 'hunter' }]",
        (10, 10),
    );
    let mut game = setup.draw('#', row(0..=39, 9).chain(row(0..=39, 11))).start();
    game.enter("ann", (19, 10));
    game.trail(1, 10);
    let bo = game.enter("bo", (17, 10));
    game.provoke(bo, 1, 20);
    game.trail(1, 4);
    assert_eq!((game.npc_tile(1), game.victims(bo)), ((18, 10), vec![game.id(bo); 4]));
}

#[test]
fn those_who_find_a_target_surrounded_do_not_search_the_whole_map() {
    let sides = [(19, 20), (21, 20), (20, 19), (20, 21)];
    let mut game = sides.into_iter().fold(hound("sight = 10", (16, 20)), blocker).start();
    game.enter("ann", (20, 20));
    game.until(1, Reason::Blocked);
    for _ in 0..30 {
        game.next_act(1);
        assert!(game.map.npcs.router.spent() < 50, "{} tiles", game.map.npcs.router.spent());
    }
}
