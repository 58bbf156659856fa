//! Events on a running map.

use crate::records::Change;
use crate::sim::SessionId;
use crate::sim::replay::Rerun;
use crate::testing::kit::{FANG, GOLD, START_MS, TestGame, TestWorld};

/// The feast runs from 10 s after the start of a test until 20 s.
const FEAST: &str = "[{ name = 'Feast', from = 1970-01-01T00:16:50Z, until = 1970-01-01T00:17:00Z, \
    experience_multiplier = 3, announcement = 'Feast!', end_announcement = 'Fast!' }]";

fn pinata() -> TestWorld {
    TestWorld::new().spawn_with("Pinata", (5, 6), "speed = 7, respawn_seconds = 0")
}

fn with_a_feast() -> TestWorld {
    let gifts = "[{ name = 'Gifts', global = true, event = 'Feast', drops = [{ item = 'Fang', chance = '100%' }] }]";
    pinata().set("event", FEAST).set("drop_table", gifts)
}

/// Kills the pinata, and returns the experience and the items that it gave.
fn kill(game: &mut TestGame, player: SessionId) -> (i32, Vec<i32>) {
    let had = game.character(player).holdings.progress().experience;
    game.swing(player, 1);
    let Some(Change::Kill(kill)) = game.batches.last().and_then(|it| it.last()).cloned() else {
        panic!()
    };
    assert_eq!(game.character(player).holdings.progress().experience - had, kill.experience);
    (kill.experience, kill.drops.iter().map(|(stack, _)| stack.item).collect())
}

#[test]
fn an_event_starts_and_ends_by_itself_and_is_announced_once() {
    let (mut game, ann) = with_a_feast().set("rules.experience_multiplier", 2).with_ann(&[]);
    game.run(8000);
    assert_eq!((kill(&mut game, ann), game.heard(ann)), ((20, vec![GOLD]), vec![]));
    game.run(2000);
    assert_eq!(
        (kill(&mut game, ann), game.heard(ann)),
        ((60, vec![GOLD, FANG]), vec!["Feast!".into()])
    );
    game.run(9999);
    assert_eq!(kill(&mut game, ann).0, 60);
    game.run(1051);
    assert_eq!((kill(&mut game, ann), game.heard(ann)), ((20, vec![GOLD]), vec!["Fast!".into()]));
}

#[test]
fn a_map_that_wakes_in_the_middle_has_the_event_and_a_login_hears_of_it_once() {
    for (wait_ms, experience, heard) in [(15_000, 30, vec!["Feast!"]), (25_000, 10, vec![])] {
        let mut game = with_a_feast().start();
        game.run(wait_ms);
        let ann = game.enter("ann", (5, 5));
        game.run(1000);
        assert_eq!(game.heard(ann), heard);
        assert_eq!(kill(&mut game, ann).0, experience);
    }
}

#[test]
fn a_reload_starts_and_ends_an_event_and_does_not_announce_one_that_stays_on() {
    let (mut game, ann) = pinata().with_ann(&[]);
    game.run(11_000);
    for (setup, experience, heard) in [
        (with_a_feast(), 30, vec!["Feast!"]),
        (with_a_feast(), 30, vec![]),
        (pinata(), 10, vec!["Fast!"]),
    ] {
        game.reload(&setup);
        game.run(1050);
        assert_eq!(game.heard(ann), heard);
        assert_eq!(kill(&mut game, ann).0, experience);
    }
}

#[test]
fn a_snapshot_from_before_or_during_an_event_replays_exactly() {
    let (mut game, ann) = with_a_feast().with_ann(&[]);
    let mut snapshots = Vec::new();
    for _ in 0..8 {
        snapshots.push((rmp_serde::to_vec_named(&game.map.snapshot()).unwrap(), game.inputs.len()));
        kill(&mut game, ann);
        game.run(3000);
    }
    for (bytes, played) in snapshots {
        let (content, snapshot) =
            (game.map.scene().content.clone(), rmp_serde::from_slice(&bytes).unwrap());
        let mut copy = Rerun::new(content, 1, snapshot, START_MS).unwrap();
        game.inputs[played..]
            .iter()
            .for_each(|(at_ms, input)| drop(copy.step(*at_ms, input.clone())));
        assert_eq!(copy.state_hash(), game.map.state_hash(), "from input {played}");
    }
}
