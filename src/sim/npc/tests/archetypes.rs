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
    let mut stage = one("melee", (10, 10)).stage();
    let ann = stage.enter("ann", (14, 10));
    assert_eq!((stage.trail(1, 8).len(), stage.gap(1, ann), stage.hits(ann).len()), (3, 1.0, 5));
}

#[test]
fn ranged_stops_at_its_range_and_kites_a_player_who_walks_up() {
    let mut stage = one("ranged", (20, 20)).stage();
    let ann = stage.enter("ann", (29, 20));
    assert_eq!((stage.trail(1, 9).len(), stage.gap(1, ann), stage.hits(ann).len()), (3, 6.0, 3));
    stage.place(ann, (25, 20));
    let acts: Vec<_> = (0..4).map(|_| stage.next_act(1).1).collect();
    assert_eq!(acts, [Reason::TooClose, Reason::InRange, Reason::TooClose, Reason::InRange]);
    assert_eq!((stage.trail(1, 10), stage.gap(1, ann)), (vec![], 4.0));
}

#[test]
fn a_caster_holds_further_off_than_an_archer_and_hits_less_often_and_harder() {
    let [(archer_gap, arrows), (caster_gap, spells)] = ["ranged", "caster"].map(|archetype| {
        let mut stage = one(archetype, (20, 20)).stage();
        let ann = stage.enter("ann", (30, 20));
        stage.run(30_000);
        (stage.gap(1, ann), Vec::from_iter(stage.hits(ann).iter().map(|hit| hit.damage)))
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
    let mut stage = setup.spawn("Sheep", (11, 9)).draw('#', [(8, 10)]).stage();
    let ann = stage.enter("ann", (15, 10));
    for (index, hp) in (2..).zip([90, 50, 1, 1, 1]) {
        stage.npc(index).hp = hp;
    }
    stage.run(1150);
    assert_eq!([2, 3, 4, 5, 6].map(|index| stage.npc(index).hp), [90, 70, 1, 1, 1]);
    assert_eq!(
        stage.one::<EffectAgreeServerPacket>(ann).effects,
        [TileEffect { coords: at(10, 14), effect_id: 9 }]
    );
    assert_eq!(stage.hits(ann), []);
    stage.run(30_000);
    assert_eq!([2, 3].map(|index| stage.npc(index).hp), [100, 100]);
    assert!(stage.take::<EffectAgreeServerPacket>(ann).len() == 3 && stage.hits(ann).len() > 5);
}

#[test]
fn a_healer_needs_no_target_and_cannot_raise_the_dead() {
    for dies in [false, true] {
        let mut stage = dummy(one("healer", (10, 10)), (10, 12)).stage();
        stage.enter("ann", (35, 35));
        stage.npc(2).hp = 10;
        assert_eq!(stage.next_act(1).1, Reason::Healing);
        dies.then(|| stage.bury(2));
        stage.run(500);
        assert_eq!(stage.npc(2).hp, if dies { 0 } else { 30 });
    }
}

#[test]
fn a_defender_keeps_between_the_attacker_and_its_ally() {
    let mut stage = dummy(one("defender", (20, 23)), (20, 20)).stage();
    let ann = stage.enter("ann", (26, 20));
    for (tile, post) in [((26, 20), (22, 20)), ((20, 15), (20, 18)), ((18, 20), (19, 20))] {
        assert_eq!(stage.hits(ann), []);
        stage.place(ann, tile);
        stage.trail(1, 10);
        assert_eq!(stage.npc_tile(1), post);
    }
    assert!(!stage.hits(ann).is_empty());
}

#[test]
fn a_defender_with_nobody_to_guard_or_no_room_between_attacks() {
    for setup in [one("defender", (15, 20)), dummy(one("defender", (15, 20)), (20, 20))] {
        let mut stage = setup.stage();
        let ann = stage.enter("ann", (20, 21));
        stage.trail(1, 12);
        assert!(stage.gap(1, ann) == 1.0 && !stage.hits(ann).is_empty());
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
    let mut stage = setup.spawn_with("Sheep", (20, 20), "speed = 7").stage();
    let ann = stage.enter("ann", (21, 20));
    assert_eq!(stage.trail(1, 4), []);
    stage.swing(ann, 2);
    assert_eq!((stage.next_act(1).1, stage.target(1)), (Reason::Called, Some(ann)));
}

fn rogue_before(setup: TestWorld) -> (Stage, SessionId) {
    let mut stage =
        add(setup.set("formulas.damage", "'iif(critical, 3, 1)'"), "rogue", (20, 25)).stage();
    let ann = stage.enter("ann", (20, 20));
    stage.act(ann, Action::Face(Direction::Down));
    (stage, ann)
}

fn damages(stage: &mut Stage, session: SessionId) -> Vec<i32> {
    stage.hits(session).iter().map(|hit| hit.damage).collect()
}

#[test]
fn a_rogue_works_round_for_criticals_and_again_when_its_target_turns() {
    let (mut stage, ann) = rogue_before(TestWorld::new());
    assert_eq!((stage.trail(1, 9).len(), damages(&mut stage, ann)), (6, vec![3; 3]));
    stage.swing(ann, 1);
    assert_eq!((stage.trail(1, 4).len(), damages(&mut stage, ann)), (2, vec![3; 2]));
}

#[test]
fn a_rogue_attacks_from_the_front_in_a_passage_or_when_its_target_keeps_turning() {
    let (mut stage, ann) =
        rogue_before(TestWorld::new().draw('#', column(19, 10..=30).chain(column(21, 10..=30))));
    assert_eq!((stage.trail(1, 6).len(), damages(&mut stage, ann)), (4, vec![1; 2]));

    let (mut stage, ann) = rogue_before(TestWorld::new());
    for _ in 0..30 {
        stage.next_act(1);
        let direction = crate::protocol::geometry::towards(at(20, 20), stage.npc(1).tile);
        stage.act(ann, Action::Face(direction));
    }
    assert!(stage.hits(ann).len() >= 3);
}

#[test]
fn a_host_can_add_an_archetype_or_replace_a_shipped_one() {
    for name in ["spitter", "melee"] {
        let entry = format!(
            "[{{ name = '{name}', preferred_distance = 3, abilities = [{{ range = 3, damage = 9 }}] }}]"
        );
        let mut stage = one(name, (10, 10)).set("archetype", entry).stage();
        let ann = stage.enter("ann", (15, 10));
        assert_eq!((stage.trail(1, 4).len(), damages(&mut stage, ann)), (2, vec![9; 2]));
    }
}

#[test]
fn a_defender_that_faces_a_bystander_turns_on_whoever_attacks_it_or_its_ally() {
    for (victim, tile) in [(1, (22, 19)), (2, (20, 21))] {
        let mut stage = dummy(one("defender", (22, 20)), (20, 20)).stage();
        let ann = stage.enter("ann", (27, 20));
        stage.trail(1, 3);
        assert_eq!(stage.target(1), Some(ann));
        let bo = stage.enter("bo", tile);
        stage.swing(bo, victim);
        assert_eq!((stage.next_act(1).1, stage.target(1)), (Reason::Threat, Some(bo)));
        stage.trail(1, 4);
        assert!(stage.victims(bo).contains(&stage.id(bo)));
    }
}

#[test]
fn a_summoned_defender_comes_to_an_ally_even_after_a_reload() {
    for reloads in [false, true] {
        let keys =
            "name = 'Ram', type = 'passive', hp = 9, brain = 'tactical', archetype = 'defender'";
        let setup = TestWorld::new().npc(keys).spawn_with("Sheep", (20, 20), "speed = 7");
        let (mut stage, content) = (setup.stage(), setup.world().content);
        let ann = stage.enter("ann", (21, 20));
        let ram = content.npcs.values().find(|kind| kind.record.name == "Ram").unwrap().id;
        assert!(stage.map.npcs.summon(&mut stage.map.scene, &mut stage.map.dice, ram, at(15, 20)));
        stage.input(reloads.then_some(crate::sim::Input::Reload(content)));
        stage.swing(ann, 1);
        assert_eq!((stage.next_act(2).1, stage.target(2)), (Reason::Called, Some(ann)));
    }
}
