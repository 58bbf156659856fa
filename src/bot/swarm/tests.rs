use std::collections::BTreeSet;

use eolib::protocol::Direction::*;
use eolib::protocol::net::server::*;
use futures_util::future::select;

use super::*;
use crate::World;
use crate::bot::SharedClient;
use crate::bot::view::View;
use crate::content::Spot;
use crate::protocol::Raw;
use crate::protocol::geometry::{OUT_OF_VIEW, ahead, at, pair};
use crate::testing::kit::TestWorld;

const ACT: Duration = Duration::from_millis(625);

fn readings() -> Arc<Mutex<Readings>> {
    Arc::new(Mutex::new(Readings::new(ACT)))
}

fn npc_steps(npc_index: i32) -> Raw {
    let positions = vec![NpcUpdatePosition { npc_index, ..Default::default() }];
    Raw::of(&NpcPlayerServerPacket { positions, ..Default::default() }).unwrap()
}

#[test]
fn the_hubs_steps_are_the_digits_of_an_exit_in_base_four() {
    assert_eq!(Layout::Spread.way(0), Some((2, [Down; 4])));
    assert_eq!(Layout::Spread.way(199), Some((101, [Right, Down, Left, Right])));
    assert_eq!(Layout::Crowd.way(56), Some((102, [Right, Down, Up, Down])));
    assert_eq!(Layout::Crowd.way(55), Some((102, [Right; 4])));
}

#[test]
fn cadence_is_timed_for_each_npc_by_itself_and_a_pause_is_left_out() {
    let (readings, start) = (readings(), Instant::now());
    let mut timer = PacketTimer::new(readings.clone());
    for (index, ms) in [(1, 0), (2, 100), (1, 626), (2, 723), (1, 1564)] {
        timer.observe(&npc_steps(index), start + Duration::from_millis(ms));
    }
    let Readings { npc_updates, cadence_errors, .. } = lock(&readings).take();
    assert_eq!(npc_updates, 5);
    assert_eq!([50.0, 100.0].map(|it| cadence_errors.percentile_ms(it)), [Some(1.0), Some(2.0)]);
    assert_eq!(lock(&readings).cadence_errors.percentile_ms(50.0), None);
}

#[test]
fn a_step_is_timed_once_however_late_its_reply_and_only_an_unasked_view_is_a_refusal() {
    let (readings, start) = (readings(), Instant::now());
    let mut timer = PacketTimer::new(readings.clone());
    let reply = Raw::of(&WalkReplyServerPacket::default()).unwrap();
    let view = Raw::of(&RefreshReplyServerPacket::default()).unwrap();
    for (answer, has_given_up) in [(&reply, true), (&view, true), (&view, false)] {
        (timer.stepped_at, timer.has_given_up) = (Some(start), has_given_up);
        timer.observe(answer, start + Duration::from_millis(700));
        timer.observe(&reply, start + Duration::from_secs(9));
    }
    let Readings { walks, refused_walks, .. } = lock(&readings).take();
    assert_eq!((walks.percentile_ms(100.0).map(f64::round), refused_walks), (Some(700.0), 1));
}

#[test]
fn a_watched_players_step_is_timed_until_another_is_told_of_that_step() {
    let (readings, start) = (readings(), Instant::now());
    let [mut walker, mut viewer] = [(); 2].map(|()| PacketTimer::new(readings.clone()));
    walker.note_step(16, at(1, 2), false, start);
    walker.note_step(16, at(1, 3), false, start + Duration::from_millis(480));
    walker.note_step(17, at(1, 2), false, start);
    for player_id in [16, 17] {
        let step = WalkPlayerServerPacket { player_id, direction: Down, coords: at(1, 2) };
        viewer.observe(&Raw::of(&step).unwrap(), start + Duration::from_millis(500));
    }
    let seen = lock(&readings).take().witnessed_walks;
    assert_eq!((seen.count(), seen.percentile_ms(50.0).map(f64::round)), (1, Some(500.0)));
}

#[test]
fn an_npc_that_is_taken_out_of_view_has_not_acted_and_is_not_asked_about() {
    let positions = vec![NpcUpdatePosition { coords: OUT_OF_VIEW, ..Default::default() }];
    let gone = Raw::of(&NpcPlayerServerPacket { positions, ..Default::default() }).unwrap();
    let readings = readings();
    PacketTimer::new(readings.clone()).observe(&gone, Instant::now());
    assert_eq!(
        (lock(&readings).npc_updates, View::default().learn(&gone).npc_indexes),
        (0, vec![])
    );
}

#[test]
fn a_handshake_that_is_cut_short_closes_the_connection_and_does_not_panic() {
    // The replies are "out of date", "accepted", and each kind of ban.
    let replies = [[1, 1], [2, 1], [3, 0], [3, 1], [3, 2]];
    for ([code, kind], length) in replies.into_iter().flat_map(|it| (0..7).map(move |n| (it, n))) {
        let shared = SharedClient::new(Arc::default(), None, 0);
        let frame = [3 + length as u8, 254, 255, 255, code, kind, 9, 9, 9, 9];
        shared.receive(&frame[..4 + length], 0);
        assert!(length > 0 || !shared.client().view.is_connected());
    }
}

#[test]
fn a_player_does_about_two_things_a_second_and_the_server_takes_them_all() -> Result<()> {
    TestWorld::new().spawn_with("Pinata", (5, 6), "amount = 30, respawn_seconds = 0").harness().run(
        async |game| {
            let (readings, mut bo) = (readings(), game.join("bo").await?);
            let ann = routine::play(game.join("ann").await?, Layout::Start, 1, readings.clone());
            select(Box::pin(ann), Box::pin(bo.wait(Duration::from_secs(1000)))).await;
            let Readings { actions, refused_walks, late_walks, .. } = lock(&readings).take();
            assert_eq!((refused_walks, late_walks), (0, 0));
            assert!((2000..2300).contains(&actions.values().sum::<u64>()), "{actions:?}");
            assert!(
                (20..55).contains(&actions[&Activity::Chat]) && actions[&Activity::Turn] > 0,
                "{actions:?}"
            );
            assert!(
                (1..=actions[&Activity::Attack]).contains(&actions[&Activity::PickUp]),
                "{actions:?}"
            );
            assert!(game.join("ann").await?.view().holds("Gold") > 0);
            Ok(())
        },
    )
}

#[test]
fn each_exit_of_the_generated_hub_leads_to_a_tile_of_its_own_on_the_expected_map() {
    let world = World::from_memory(&benchmark_world(), &[]).unwrap();
    let (hub, mut arrivals) = (&world.content.maps[&1], BTreeSet::new());
    for exit in 0..256 {
        let mut spot = Spot { map: 1, tile: at(1, 1) };
        for step in world::steps_to(exit) {
            assert_eq!(spot.map, 1);
            spot = hub.warp(ahead(spot.tile, step)).unwrap().to;
        }
        assert_eq!(spot.map, world::map_behind(exit));
        assert!(world.content.maps[&spot.map].is_walkable(spot.tile));
        arrivals.insert((spot.map, pair(spot.tile)));
    }
    assert_eq!(arrivals.len(), 256);
}
