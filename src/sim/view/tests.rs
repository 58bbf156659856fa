use eolib::protocol::Direction;
use eolib::protocol::net::server::*;

use crate::packet::geometry::*;
use crate::sim::{Action, Mail};
use crate::testing::{GOLD, Scene};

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
        let mut stage = Scene::new().spawn("Crier", tile).stage();
        let ann = stage.enter("ann", (20, 20));
        let bo = stage.enter_holding("bo", tile, &[(GOLD, 1)]);
        stage.act(bo, Action::Drop { item: GOLD, amount: 1, tile: None });
        stage.act(ann, Action::Refresh);
        let NearbyInfo { characters, npcs, items } =
            stage.one::<RefreshReplyServerPacket>(ann).nearby;
        assert_eq!(
            [characters.len() - 1, npcs.len(), items.len()],
            [usize::from(is_seen); 3],
            "{tile:?}"
        );
    }
}

#[test]
fn a_step_reveals_only_what_it_brings_into_view() {
    let mut stage = Scene::new().spawn("Crier", (17, 5)).spawn("Crier", (9, 5)).stage();
    let bo = stage.enter_holding("bo", (17, 5), &[(GOLD, 1)]);
    stage.act(bo, Action::Drop { item: GOLD, amount: 1, tile: None });
    let ann = stage.enter("ann", (5, 5));
    stage.walk(ann, Direction::Right);
    assert_eq!(stage.one::<PlayersAgreeServerPacket>(ann).nearby.characters[0].name, "bo");
    assert_eq!(stage.one::<NpcAgreeServerPacket>(ann).npcs, [stage.npc(1).map_info()]);
    assert_eq!(stage.one::<WalkReplyServerPacket>(ann).items.len(), 1);
    stage.walk(ann, Direction::Left);
    assert_eq!(
        stage.take::<WalkPlayerServerPacket>(bo).len(),
        2,
        "the step into view and the step out"
    );
}

#[test]
fn range_requests_tell_only_of_what_is_in_view() {
    let mut stage = Scene::new().spawn("Crier", (9, 5)).spawn("Crier", (30, 5)).stage();
    let [ann, ..] = [("ann", 5), ("bo", 8), ("cy", 30)].map(|(name, x)| stage.enter(name, (x, 5)));
    stage.act(
        ann,
        Action::Identify { player_ids: vec![2, 3, 999], npc_indexes: vec![-1, 0, 1, 2, 252] },
    );
    let nearby = stage.one::<RangeReplyServerPacket>(ann).nearby;
    assert_eq!(
        (nearby.characters.len(), &*nearby.characters[0].name, nearby.npcs),
        (1, "bo", vec![stage.npc(1).map_info()])
    );
    stage.act(ann, Action::IdentifyNpcs(vec![1, 2]));
    assert_eq!(stage.one::<NpcAgreeServerPacket>(ann).npcs.len(), 1);
}

#[test]
fn a_reply_leaves_at_once_behind_what_is_pending_and_the_rest_waits_for_the_tick() {
    let mut stage = Scene::new().stage();
    let [ann, bo, cy] =
        [("ann", 5), ("bo", 8), ("cy", 11)].map(|(name, x)| stage.enter(name, (x, 5)));
    stage.run(50);
    stage.names(bo);
    stage.mail.clear();
    stage.act(ann, Action::Say("hi".into()));
    stage.step(bo, Direction::Down);
    assert_eq!(stage.names(bo), ["Talk_Player", "Walk_Reply"]);
    stage.run(50);
    let deliveries: Vec<_> = stage
        .mail
        .iter()
        .filter(|(_, mail)| matches!(mail, Mail::Packets(_)))
        .map(|(session, _)| *session)
        .collect();
    assert_eq!(deliveries, [bo, ann, cy], "one delivery each, although cy saw two things");
}

#[test]
fn a_view_of_a_crowd_lists_252_characters_and_always_the_player() {
    let mut stage = Scene::new().stage();
    let crowd: Vec<_> = (0..260).map(|number| stage.enter(&format!("p{number}"), (5, 5))).collect();
    let last = crowd[259];
    stage.act(last, Action::Refresh);
    let characters = stage.one::<RefreshReplyServerPacket>(last).nearby.characters;
    assert_eq!((characters.len(), characters[0].player_id), (252, stage.id(last)));
}

#[test]
fn p16_a_player_one_step_out_of_view_still_hears_what_leaves_a_tile() {
    // The last is 13 away, but one step left would bring it into the longer view.
    for (tile, hears) in [((32, 20), true), ((33, 20), false), ((20, 7), true)] {
        let mut stage = Scene::new().spawn("Pinata", (20, 20)).stage();
        let (ann, bo) = (stage.enter("ann", tile), stage.enter("bo", (20, 20)));
        stage.walk(bo, Direction::Left);
        stage.swing(bo, 1);
        stage.act(bo, Action::PickUp { uid: 1 });
        stage.place(bo, (20, 20));
        stage.leave(bo);
        stage.run(50);
        let gone = ["Walk_Player", "Npc_Spec", "Item_Remove", "Avatar_Remove"];
        let heard = stage.names(ann);
        assert_eq!(
            gone.map(|name| heard.contains(&name.into())),
            [hears; 4],
            "{tile:?}: {heard:?}"
        );
    }
}

#[test]
fn p16_all_who_can_see_where_a_step_ends_are_among_those_told_of_it() {
    let from = at(20, 20);
    for viewer in (0..40).flat_map(|x| (0..40).map(move |y| at(x, y))) {
        let sees_an_end =
            DIRECTIONS.into_iter().any(|direction| sees(viewer, ahead(from, direction)));
        assert!(
            !sees_an_end
                || (may_remember(viewer, from) && distance(viewer, from) <= FURTHEST_VIEW + 1),
            "{viewer:?}"
        );
    }
}
