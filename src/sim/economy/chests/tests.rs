use super::Request;
use crate::records::MemoryStore;
use crate::testing::kit::prelude::*;

const OPEN: Action = Action::Chest(Request::Open(CHEST));

fn put(item: i32, amount: i32) -> Action {
    Action::Chest(Request::Put { tile: CHEST, item, amount })
}

fn take(item: i32) -> Action {
    Action::Chest(Request::Take { tile: CHEST, item })
}

fn chest(keys: &str) -> TestWorld {
    TestWorld::town().map("chests", format!("[{{ at = [4, 5], {keys} }}]"))
}

fn look(game: &mut TestGame, session: SessionId) -> Vec<(i32, i32)> {
    game.act(session, OPEN);
    let opened = game.take::<ChestOpenServerPacket>(session).pop().unwrap();
    opened.items.iter().map(|item| (item.id, item.amount)).collect()
}

#[test]
fn a_chest_is_shared_live_and_only_one_of_two_gets_what_is_in_it() {
    let (mut game, ann) = TestWorld::town().with_ann(&[(GOLD, 9)]);
    let [bo, idle, far] =
        [("bo", (4, 6)), ("cy", (3, 5)), ("di", (5, 6))].map(|(name, tile)| game.enter(name, tile));
    [ann, bo, far].into_iter().for_each(|player| game.act(player, OPEN));
    game.batches.clear();
    game.act(ann, put(GOLD, 4));
    assert!(
        matches!(game.batches[..], [ref batch] if matches!(batch[..], [Change::Holding { amount: 5, .. }, Change::ChestItem { amount: 4, .. }]))
    );
    game.run(50);
    assert_eq!(game.one::<ChestAgreeServerPacket>(bo).items[0].amount, 4);
    [idle, far, bo, ann].into_iter().for_each(|player| game.act(player, take(GOLD)));
    assert_eq!([idle, far, bo, ann].map(|player| game.holds(player, [GOLD])[0]), [0, 0, 4, 5]);
    assert_eq!(
        [idle, far, ann].map(|player| game.take::<ChestAgreeServerPacket>(player).len()),
        [0, 0, 1]
    );
}

#[test]
fn what_cannot_be_carried_stays_and_starts_no_refill() {
    let (mut game, ann) =
        chest("refills = [{ item = 'Rock', amount = 10, minutes = 1 }]").with_ann(&[]);
    game.act(ann, OPEN);
    game.act(ann, take(ROCK));
    assert_eq!(game.one::<ChestGetServerPacket>(ann).taken_item.amount, 3);
    game.run(61_000);
    assert_eq!(look(&mut game, ann), [(ROCK, 7)]);
}

#[test]
fn a_refill_comes_back_on_time_before_the_eyes_of_one_who_waits_and_no_sooner_for_a_restart() {
    let setup = chest("refills = [{ item = 'Gold', amount = 50, minutes = 2 }]");
    let (mut game, ann) = setup.with_ann(&[]);
    game.act(ann, OPEN);
    game.act(ann, take(GOLD));

    let mut store = MemoryStore::default();
    game.changes().for_each(|change| _ = store.apply(change.clone()));
    let mut restarted = setup.start_with(store.maps[&1].clone());
    let again = restarted.enter("ann", (5, 5));
    assert_eq!(look(&mut restarted, again), []);

    game.run(300_000);
    let (at_ms, refilled) = game.timed::<ChestAgreeServerPacket>(ann).remove(0);
    assert_eq!(
        (at_ms, refilled.items[0].amount, look(&mut game, ann)),
        (120_000, 50, vec![(GOLD, 50)])
    );
}

#[test]
fn a_slots_rare_refill_keeps_its_own_time_and_neither_comes_sooner_than_the_common_one() {
    let refills = "refills = [{ item = 'Gold', minutes = 1, slot = 0 }, { item = 'Fang', minutes = 10, slot = 0 }]";
    let (mut game, ann) = chest(refills).with_ann(&[]);
    for _ in 0..60 {
        for action in [OPEN, take(GOLD), take(FANG), OPEN, take(GOLD), take(FANG)] {
            game.act(ann, action);
        }
        game.now_ms += 60_000;
    }
    let [gold, fangs] = game.holds(ann, [GOLD, FANG]);
    assert!(gold + fangs == 60 && (3..=6).contains(&fangs), "{gold} and {fangs}");
}

#[test]
fn a_chest_refuses_lore_and_keeps_a_slot_for_its_refill() {
    let kinds = [RELIC, FANG, KEY, RING, CURE, POTION];
    let (mut game, ann) =
        chest("refills = [{ item = 'Gold', minutes = 1 }]").with_ann(&kinds.map(|item| (item, 1)));
    game.act(ann, OPEN);
    game.act(ann, take(GOLD));
    kinds.into_iter().chain([GOLD]).for_each(|item| game.act(ann, put(item, 1)));
    assert_eq!(
        (game.holds(ann, kinds), game.take::<ChestSpecServerPacket>(ann).len()),
        ([1, 0, 0, 0, 0, 1], 2)
    );
    game.run(60_000);
    assert_eq!(look(&mut game, ann).len(), 5);
}

#[test]
fn a_locked_chest_needs_its_key_at_each_request_and_leaves_it() {
    let (mut game, ann) =
        chest("key = 2, refills = [{ item = 'Gold', minutes = 1 }]").with_ann(&[(KEY, 1)]);
    assert_eq!((look(&mut game, ann), game.holds(ann, [KEY])), (vec![(GOLD, 1)], [1]));
    game.act(ann, Action::Junk { item: KEY, amount: 1 });
    game.act(ann, take(GOLD));
    assert_eq!(
        (game.one::<ChestCloseServerPacket>(ann).key, game.holds(ann, [GOLD])),
        (Some(2), [0])
    );
}
