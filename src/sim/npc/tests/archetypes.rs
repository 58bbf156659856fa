use super::*;

fn add(setup: TestWorld, archetype: &str, tile: Tile) -> TestWorld {
    with(
        setup,
        archetype,
        &format!("brain = 'tactical', archetype = '{archetype}', min_damage = 2, max_damage = 2"),
        tile,
    )
}

fn one(archetype: &str, tile: Tile) -> TestWorld {
    add(TestWorld::new(), archetype, tile)
}

/// Adds an aggressive NPC that never acts.
fn dummy(setup: TestWorld, tile: Tile) -> TestWorld {
    setup.spawn_with("Wolf", tile, "speed = 7")
}

#[test]
fn melee_closes_and_strikes_at_every_act() {
    let mut game = one("melee", (10, 10)).start();
    let ann = game.enter("ann", (14, 10));
    assert_eq!((game.trail(1, 8).len(), game.gap(1, ann), game.hits(ann).len()), (3, 1.0, 5));
}

#[test]
fn ranged_stops_at_its_range_and_kites_a_player_who_walks_up() {
    let mut game = one("ranged", (20, 20)).start();
    let ann = game.enter("ann", (29, 20));
    assert_eq!((game.trail(1, 9).len(), game.gap(1, ann), game.hits(ann).len()), (3, 6.0, 3));
    game.place(ann, (25, 20));
    let acts: Vec<_> = (0..4).map(|_| game.next_act(1).1).collect();
    assert_eq!(acts, [Reason::TooClose, Reason::InRange, Reason::TooClose, Reason::InRange]);
    assert_eq!((game.trail(1, 10), game.gap(1, ann)), (vec![], 4.0));
}

#[test]
fn a_caster_holds_further_off_than_an_archer_and_hits_less_often_and_harder() {
    let [(archer_gap, arrows), (caster_gap, spells)] = ["ranged", "caster"].map(|archetype| {
        let mut game = one(archetype, (20, 20)).start();
        let ann = game.enter("ann", (30, 20));
        game.run(30_000);
        (game.gap(1, ann), Vec::from_iter(game.hits(ann).iter().map(|hit| hit.damage)))
    });
    assert_eq!((archer_gap, caster_gap), (6.0, 7.0));
    assert!(
        spells.len() < arrows.len() * 2 / 3 && spells.iter().min() > arrows.iter().max(),
        "{spells:?} {arrows:?}"
    );
}

#[test]
fn a_healer_heals_the_most_hurt_ally_in_reach_before_it_attacks() {
    // The worst hurt are out of range, behind a wall, and no ally.
    let setup =
        [(10, 12), (10, 14), (10, 18), (7, 10)].into_iter().fold(one("healer", (10, 10)), dummy);
    let mut game = setup.spawn("Sheep", (11, 9)).draw('#', [(8, 10)]).start();
    let ann = game.enter("ann", (15, 10));
    for (index, hp) in (2..).zip([90, 50, 1, 1, 1]) {
        game.npc(index).hp = hp;
    }
    game.run(1150);
    assert_eq!([2, 3, 4, 5, 6].map(|index| game.npc(index).hp), [90, 70, 1, 1, 1]);
    assert_eq!(
        game.one::<EffectAgreeServerPacket>(ann).effects,
        [TileEffect { coords: at(10, 14), effect_id: 9 }]
    );
    assert_eq!(game.hits(ann), []);
    game.run(30_000);
    assert_eq!([2, 3].map(|index| game.npc(index).hp), [100, 100]);
    assert!(game.take::<EffectAgreeServerPacket>(ann).len() == 3 && game.hits(ann).len() > 5);
}

#[test]
fn a_healer_needs_no_target_and_cannot_raise_the_dead() {
    for dies in [false, true] {
        let mut game = dummy(one("healer", (10, 10)), (10, 12)).start();
        game.enter("ann", (35, 35));
        game.npc(2).hp = 10;
        assert_eq!(game.next_act(1).1, Reason::Healing);
        dies.then(|| game.despawn(2));
        game.run(500);
        assert_eq!(game.npc(2).hp, if dies { 0 } else { 30 });
    }
}

#[test]
fn a_defender_keeps_between_the_attacker_and_its_ally() {
    let mut game = dummy(one("defender", (20, 23)), (20, 20)).start();
    let ann = game.enter("ann", (26, 20));
    for (tile, post) in [((26, 20), (22, 20)), ((20, 15), (20, 18)), ((18, 20), (19, 20))] {
        assert_eq!(game.hits(ann), []);
        game.place(ann, tile);
        game.trail(1, 10);
        assert_eq!(game.npc_tile(1), post);
    }
    assert!(!game.hits(ann).is_empty());
}

#[test]
fn a_defender_with_nobody_to_guard_or_no_room_between_attacks() {
    for setup in [one("defender", (15, 20)), dummy(one("defender", (15, 20)), (20, 20))] {
        let mut game = setup.start();
        let ann = game.enter("ann", (20, 21));
        game.trail(1, 12);
        assert!(game.gap(1, ann) == 1.0 && !game.hits(ann).is_empty());
    }
}

#[test]
fn a_passive_defender_comes_when_its_ally_is_attacked() {
    let setup = with(
        TestWorld::new(),
        "Ram",
        "type = 'passive', brain = 'tactical', archetype = 'defender'",
        (15, 20),
    );
    let mut game = setup.spawn_with("Sheep", (20, 20), "speed = 7").start();
    let ann = game.enter("ann", (21, 20));
    assert_eq!(game.trail(1, 4), []);
    game.swing(ann, 2);
    assert_eq!((game.next_act(1).1, game.target(1)), (Reason::Called, Some(ann)));
}

fn rogue_before(setup: TestWorld) -> (TestGame, SessionId) {
    let mut game =
        add(setup.set("formulas.damage", "'iif(critical, 3, 1)'"), "rogue", (20, 25)).start();
    let ann = game.enter("ann", (20, 20));
    game.act(ann, Action::Face(Direction::Down));
    (game, ann)
}

fn damages(game: &mut TestGame, session: SessionId) -> Vec<i32> {
    game.hits(session).iter().map(|hit| hit.damage).collect()
}

#[test]
fn a_rogue_works_round_for_criticals_and_again_when_its_target_turns() {
    let (mut game, ann) = rogue_before(TestWorld::new());
    assert_eq!((game.trail(1, 9).len(), damages(&mut game, ann)), (6, vec![3; 3]));
    game.swing(ann, 1);
    assert_eq!((game.trail(1, 4).len(), damages(&mut game, ann)), (2, vec![3; 2]));
}

#[test]
fn a_rogue_attacks_from_the_front_in_a_passage_or_when_its_target_keeps_turning() {
    let (mut game, ann) =
        rogue_before(TestWorld::new().draw('#', column(19, 10..=30).chain(column(21, 10..=30))));
    assert_eq!((game.trail(1, 6).len(), damages(&mut game, ann)), (4, vec![1; 2]));

    let (mut game, ann) = rogue_before(TestWorld::new());
    for _ in 0..30 {
        game.next_act(1);
        let direction = crate::protocol::geometry::towards(at(20, 20), game.npc(1).tile);
        game.act(ann, Action::Face(direction));
    }
    assert!(game.hits(ann).len() >= 3);
}

#[test]
fn a_host_can_add_an_archetype_or_replace_a_shipped_one() {
    for name in ["spitter", "melee"] {
        let entry = format!(
            "[{{ name = '{name}', preferred_distance = 3, abilities = [{{ range = 3, damage = 9 }}] }}]"
        );
        let mut game = one(name, (10, 10)).set("archetype", entry).start();
        let ann = game.enter("ann", (15, 10));
        assert_eq!((game.trail(1, 4).len(), damages(&mut game, ann)), (2, vec![9; 2]));
    }
}

#[test]
fn a_defender_that_faces_a_bystander_turns_on_whoever_attacks_it_or_its_ally() {
    for (victim, tile) in [(1, (22, 19)), (2, (20, 21))] {
        let mut game = dummy(one("defender", (22, 20)), (20, 20)).start();
        let ann = game.enter("ann", (27, 20));
        game.trail(1, 3);
        assert_eq!(game.target(1), Some(ann));
        let bo = game.enter("bo", tile);
        game.swing(bo, victim);
        assert_eq!((game.next_act(1).1, game.target(1)), (Reason::Threat, Some(bo)));
        game.trail(1, 4);
        assert!(game.victims(bo).contains(&game.id(bo)));
    }
}

#[test]
fn a_summoned_defender_comes_to_an_ally_even_after_a_reload() {
    for reloads in [false, true] {
        let keys =
            "name = 'Ram', type = 'passive', hp = 9, brain = 'tactical', archetype = 'defender'";
        let setup = TestWorld::new().npc(keys).spawn_with("Sheep", (20, 20), "speed = 7");
        let (mut game, content) = (setup.start(), setup.world().content);
        let ann = game.enter("ann", (21, 20));
        let ram = content.npcs.values().find(|kind| kind.record.name == "Ram").unwrap().id;
        assert!(game.map.npcs.summon(&mut game.map.scene, &mut game.map.dice, ram, at(15, 20)));
        game.input(reloads.then_some(crate::sim::Input::Reload(content)));
        game.swing(ann, 1);
        assert_eq!((game.next_act(2).1, game.target(2)), (Reason::Called, Some(ann)));
    }
}
