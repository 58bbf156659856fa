use super::*;

fn opposed(game: &mut TestGame, session: SessionId) -> Vec<i32> {
    game.map.npcs.living().filter(|npc| npc.has_opponent(session)).map(|npc| npc.index).collect()
}

#[test]
fn allies_within_its_call_come_whatever_their_brain_and_do_not_call_in_turn() {
    for brain in
        ["brain = 'classic'", "brain = 'hunter', sight = 3", "brain = 'tactical', sight = 3"]
    {
        let setup = with(
            TestWorld::new(),
            "Goat",
            &format!("type = 'passive', help_distance = 5, {brain}"),
            (10, 10),
        );
        let mut game = setup.spawn("Goat", (14, 13)).spawn("Goat", (16, 13)).start();
        let ann = game.enter("ann", (9, 10));
        game.run(2 * ACT);
        assert_eq!(game.target(2), None);
        game.swing(ann, 1);
        game.run(20 * ACT);
        assert_eq!(
            (opposed(&mut game, ann), game.target(2), game.npc_tile(3)),
            (vec![1, 2], Some(ann), (16, 13)),
            "{brain}"
        );
        assert!(game.gap(2, ann) <= 2.0, "{brain}");
    }
}

#[test]
fn allies_are_those_of_its_own_type_unless_it_names_them() {
    for (allies, come) in [("", [1, 2]), (", allies = ['Wolf', 'Crier']", [1, 3])] {
        let setup = with(
            TestWorld::new(),
            "Goat",
            &format!("type = 'passive', help_distance = 9{allies}"),
            (10, 10),
        );
        let mut game =
            setup.spawn("Sheep", (12, 10)).spawn("Wolf", (14, 10)).spawn("Crier", (16, 10)).start();
        let ann = game.enter("ann", (9, 10));
        game.swing(ann, 1);
        assert_eq!(opposed(&mut game, ann), come);
    }
}

#[test]
fn nobody_comes_to_an_npc_that_does_not_call() {
    let mut game = TestWorld::new().spawn("Sheep", (10, 10)).spawn("Sheep", (11, 10)).start();
    let ann = game.enter("ann", (9, 10));
    game.swing(ann, 1);
    assert_eq!(opposed(&mut game, ann), [1]);
}

#[test]
fn it_says_its_call_when_that_brings_someone_new() {
    let setup = with(
        TestWorld::new(),
        "Goat",
        "type = 'passive', help_distance = 5, help_call = 'Help!'",
        (10, 10),
    );
    let mut game = setup.spawn("Sheep", (12, 10)).start();
    let ann = game.enter("ann", (9, 10));
    for _ in 0..3 {
        game.swing(ann, 1);
        game.run(1000);
    }
    assert_eq!(game.said(ann), ["Help!"]);
}

#[test]
fn a_call_does_not_break_a_lock() {
    let setup = with(TestWorld::new(), "Hound", "brain = 'hunter', help_distance = 20", (10, 10));
    let mut game = setup.spawn("Hound", (20, 10)).start();
    let (ann, bo) = (game.enter("ann", (9, 10)), game.enter("bo", (21, 10)));
    game.run(ACT);
    game.swing(ann, 1);
    game.run(3 * ACT);
    assert_eq!(game.target(2), Some(bo));
}

#[test]
fn a_killing_blow_calls_too() {
    let setup =
        with(TestWorld::new(), "Goblin", "type = 'passive', hp = 1, help_distance = 6", (10, 10));
    let mut game = setup.spawn("Goblin", (12, 10)).start();
    let ann = game.enter("ann", (9, 10));
    game.swing(ann, 1);
    assert_eq!(opposed(&mut game, ann), [2]);
}

#[test]
fn one_that_has_given_up_comes_to_a_call_once_it_has_a_route() {
    let setup = with(TestWorld::new(), "Hound", "brain = 'hunter', sight = 3", (10, 10));
    let setup = with(setup, "Goblin", "act_ms = 3600000, help_distance = 20", (20, 10));
    let mut game = setup.draw('#', ring((10, 13))).start();
    let ann = game.enter("ann", (10, 13));
    game.until(1, Reason::GaveUp);
    game.place(ann, (21, 10));
    game.swing(ann, 2);
    assert_eq!((game.next_act(1).1, game.target(1)), (Reason::Called, Some(ann)));
}
