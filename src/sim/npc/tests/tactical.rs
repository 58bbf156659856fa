use proptest::prelude::*;

use super::*;

const BOLT: &str = "abilities = [{ range = 6, windup_ms = 2000, cooldown_ms = 60000, damage = 7, graphic = 14, windup_graphic = 20 }]";

fn tactical(keys: &str, tile: Tile) -> TestWorld {
    with(TestWorld::new(), "Foe", &format!("brain = 'tactical', {keys}"), tile)
}

#[test]
fn an_ability_winds_up_in_sight_and_lands_on_time_as_a_hit_and_an_effect() {
    let mut game = tactical(BOLT, (10, 10)).start();
    let ann = game.enter("ann", (15, 11));
    game.run(2650);
    let glow = game.timed::<EffectAgreeServerPacket>(ann);
    assert_eq!(
        glow,
        [(
            650,
            EffectAgreeServerPacket {
                effects: vec![TileEffect { coords: at(10, 10), effect_id: 19 }]
            }
        )]
    );
    let burst = game.timed::<EffectPlayerServerPacket>(ann);
    assert_eq!(
        burst,
        [(
            2650,
            EffectPlayerServerPacket {
                effects: vec![PlayerEffect { player_id: 1, effect_id: 13 }]
            }
        )]
    );
    let updates = game.timed::<NpcPlayerServerPacket>(ann);
    let [(2650, update)] = &updates[..] else { panic!("{updates:?}") };
    assert_eq!(
        (update.attacks[0].damage, update.attacks[0].direction, update.hp),
        (7, Direction::Right, Some(993))
    );
}

#[test]
fn a_wind_up_is_checked_again_when_it_lands() {
    type Change = fn(&mut TestGame, SessionId);
    let changes: [(bool, Change); 8] = [
        (true, |_, _| {}),
        (true, |game, ann| game.place(ann, (16, 12))),
        (false, |game, ann| game.place(ann, (17, 10))),
        (false, |game, ann| game.place(ann, (10, 6))),
        (false, |game, ann| game.character(ann).repute.hidden = true),
        (false, |game, ann| game.character(ann).standing.hp = 0),
        (false, |game, ann| game.leave(ann)),
        (false, |game, _| game.despawn(1)),
    ];
    for (case, (lands, change)) in changes.into_iter().enumerate() {
        let mut game =
            tactical(&format!("sight = 6, {BOLT}"), (10, 10)).draw('#', [(10, 8)]).start();
        let (ann, bo) = (game.enter("ann", (15, 10)), game.enter("bo", (10, 18)));
        // The change comes after its last act before the blow, so that only the landing can notice.
        game.run(2600);
        change(&mut game, ann);
        game.run(100);
        assert_eq!(game.hits(bo).len(), usize::from(lands), "case {case}");
    }
}

#[test]
fn two_wind_ups_cannot_both_kill_one_player() {
    let mut game =
        tactical(&BOLT.replace("= 7", "= 5000"), (10, 10)).spawn("Foe", (10, 12)).start();
    let (_, bo) = (game.enter("ann", (14, 11)), game.enter("bo", (10, 19)));
    game.run(2650);
    assert_eq!(
        Vec::from_iter(game.hits(bo).iter().map(|hit| hit.killed)),
        [PlayerKilledState::Killed]
    );
}

#[test]
fn an_ability_waits_for_its_cooldown_and_scales_the_npcs_own_damage() {
    let keys = "min_damage = 4, max_damage = 4, abilities = [{ range = 1, cooldown_ms = 2500, damage = '250%' }, { range = 1 }]";
    let mut game = tactical(keys, (10, 10)).start();
    let ann = game.enter("ann", (10, 11));
    game.run(9 * 625 + 25);
    assert_eq!(
        Vec::from_iter(game.hits(ann).iter().map(|hit| hit.damage)),
        [10, 4, 4, 4, 10, 4, 4, 4, 10]
    );
}

#[test]
fn a_ranged_ability_needs_a_clear_line_so_it_walks_until_it_has_one() {
    let mut game = tactical("archetype = 'ranged'", (10, 10)).draw('#', column(12, 8..=12)).start();
    let ann = game.enter("ann", (15, 10));
    while !matches!(game.next_act(1).0, Intent::Land(_)) {
        assert!(game.now_ms < START_MS + 10_000);
    }
    let tile = game.npc(1).tile;
    assert!((tile.y - 10).abs() >= 3 && game.gap(1, ann) > 3.0, "{tile:?}");
    assert_eq!(game.hits(ann).len(), 1);
}

#[test]
fn it_shoots_across_a_boundary_from_the_end_of_its_range() {
    let mut game = tactical("archetype = 'ranged'", (7, 10)).draw(':', column(11, 0..=39)).start();
    let ann = game.enter("ann", (16, 10));
    assert_eq!(game.trail(1, 30), [(8, 10), (9, 10), (10, 10)]);
    assert!(game.hits(ann).len() > 10);
}

#[test]
fn it_never_hits_a_player_who_cannot_see_it() {
    // The gap is 9.9 in a line, but 14 steps to the upper left, where a client sees 11.
    let mut game = tactical("abilities = [{ range = 10 }]", (10, 10)).start();
    let ann = game.enter("ann", (17, 17));
    assert_eq!((game.trail(1, 3).len(), game.character(ann).standing.hp), (3, 1000));
    game.trail(1, 3);
    assert_eq!(1000 - game.character(ann).standing.hp, game.hits(ann).len() as i32);
    assert!(game.character(ann).standing.hp < 1000);
}

#[test]
fn an_archer_with_only_a_knife_closes_in_and_fights() {
    let keys = "preferred_distance = 22, comfort_distance = 10, abilities = [{ range = 1.25 }]";
    let mut game = tactical(keys, (10, 10)).start();
    let ann = game.enter("ann", (14, 10));
    assert_eq!((game.trail(1, 10), game.hits(ann).len()), (vec![(11, 10), (12, 10), (13, 10)], 7));
}

#[test]
fn panic_breaks_off_a_wind_up_and_mere_unease_does_not() {
    for (tile, lands) in [((11, 10), false), ((13, 10), true)] {
        let keys = format!("preferred_distance = 5, comfort_distance = 4, panic = '50%', {BOLT}");
        let mut game = tactical(&keys, (10, 10)).start();
        let ann = game.enter("ann", (15, 10));
        assert!(matches!(game.next_act(1).0, Intent::WindUp(_)));
        game.place(ann, tile);
        game.run(2000);
        assert_eq!(
            (game.hits(ann).len(), game.npc_tile(1) == (10, 10)),
            (usize::from(lands), lands)
        );
    }
}

#[test]
fn cornered_it_fights() {
    let mut game = tactical("archetype = 'ranged'", (0, 0)).draw('#', [(0, 1)]).start();
    let ann = game.enter("ann", (1, 0));
    assert_eq!((game.trail(1, 11), game.hits(ann).len()), (vec![], 6));
    assert_eq!(game.npc(1).decision.reason, Reason::Cornered);
}

#[test]
fn run_down_in_the_open_it_turns_and_fights() {
    let mut game = tactical("archetype = 'caster'", (30, 20)).start();
    let ann = game.enter("ann", (31, 20));
    for _ in 0..20 {
        game.next_act(1);
        let (x, y) = game.npc_tile(1);
        game.place(ann, (x + 1, y));
    }
    assert!(game.npc_tile(1).0 > 10 && game.hits(ann).len() >= 2);
}

#[test]
fn it_flees_beyond_its_sight_and_goes_home_only_when_the_coast_is_clear() {
    let mut game = tactical("sight = 5, flee_below = '25%'", (20, 20)).start();
    let ann = game.enter("ann", (21, 20));
    game.provoke(ann, 1, 74);
    assert_eq!(game.trail(1, 2), []);
    game.provoke(ann, 1, 1);
    assert_eq!(game.trail(1, 40).len(), 5);
    assert!(game.gap(1, ann) > 5.0);
    assert_eq!((game.target(1), game.npc(1).decision.reason), (None, Reason::Escaped));
    game.place(ann, (35, 35));
    assert_eq!((game.trail(1, 10).len(), game.npc_tile(1)), (5, (20, 20)));
}

#[test]
fn with_nowhere_to_flee_it_fights() {
    let walls = column(3, 0..=3).chain(row(0..=3, 3));
    let mut game = tactical("flee_below = '50%'", (1, 1)).draw('#', walls).start();
    let ann = game.enter("ann", (2, 1));
    game.provoke(ann, 1, 90);
    assert_eq!((game.trail(1, 5), game.hits(ann).len()), (vec![], 5));
}

#[test]
fn a_target_strafing_along_the_edge_of_its_range_does_not_make_it_step() {
    let mut game =
        tactical("preferred_distance = 6, abilities = [{ range = 6 }]", (10, 10)).start();
    let ann = game.enter("ann", (16, 10));
    for y in [11, 12, 11, 10, 9, 8, 9, 10].repeat(3) {
        assert!(matches!(game.next_act(1).0, Intent::Land(_)));
        game.place(ann, (16, y));
    }
    assert_eq!((game.npc_tile(1), game.hits(ann).len()), ((10, 10), 24));
}

/// Generates the keys of a tactical NPC that loads, and has a way to attack.
fn kit() -> impl Strategy<Value = String> {
    let ability = (10..=100, 0..4000, prop::sample::select(&[0, 0, 300, 1400])).prop_map(
        |(tenths, cooldown_ms, windup_ms)| {
            format!(
                "{{ range = {}, cooldown_ms = {cooldown_ms}, windup_ms = {windup_ms} }}",
                f64::from(tenths) / 10.0
            )
        },
    );
    let stance = prop::sample::select(&["direct", "guard", "flank"]);
    (stance, 0..12, 0..12, 0..=100, prop::collection::vec(ability, 1..4)).prop_map(|(stance, a, b, panic, abilities)| {
        format!(
            "sight = 30, stance = '{stance}', preferred_distance = {}, comfort_distance = {}, panic = '{panic}%', abilities = [{}]",
            i32::max(a, b),
            a.min(b),
            abilities.join(", ")
        )
    })
}

proptest! {
    #![proptest_config(crate::testing::kit::seeded())]

    #[test]
    fn among_walls_any_set_of_abilities_settles_attacks_and_never_steps_as_it_hits(
        kit in kit(),
        walls in prop::collection::vec((4..18, 4..18), 0..50),
        (npc, player) in ((4..18, 4..18), (4..18, 4..18)),
        flees in any::<bool>(),
    ) {
        let walls = walls.into_iter().filter(|tile| ![npc, player].contains(tile));
        let setup = tactical(&format!("flee_below = '50%', {kit}"), npc).set("world.start", "[2, 5, 5]");
        let mut game = setup.draw('#', walls).start();
        let ann = game.enter("ann", player);
        game.provoke(ann, 1, if flees { 60 } else { 0 });
        let trail = game.trail(1, 90);
        prop_assert!(!trail.windows(4).any(|tiles| tiles[..2] == tiles[2..]), "{trail:?}");
        let hp = game.character(ann).standing.hp;
        prop_assert_eq!(game.trail(1, 20), []);

        let is_joined = game.map.scene.map.npc_walk_from(at(npc.0, npc.1)).any(|tile| span(tile, at(player.0, player.1)) == 1.0);
        prop_assert!(flees || !is_joined || game.character(ann).standing.hp < hp);
        let updates = game.timed::<NpcPlayerServerPacket>(ann);
        prop_assert!(updates.iter().all(|(_, update)| update.attacks.is_empty() || update.positions.is_empty()));
        let stepped = updates.windows(2).filter(|pair| !pair[1].1.positions.is_empty());
        prop_assert!(stepped.into_iter().all(|pair| pair[1].0 - pair[0].0 >= 600));
    }
}
