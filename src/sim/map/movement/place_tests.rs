//! Chairs, and warps that act by themselves.

use crate::testing::kit::prelude::*;

#[test]
fn a_chair_is_entered_from_the_side_that_it_faces_by_one_at_a_time() {
    let (mut game, ann) = TestWorld::town().with_ann(&[]);
    let [behind, far, second] =
        [("bo", (5, 3)), ("cy", (5, 6)), ("di", (5, 5))].map(|(name, tile)| game.enter(name, tile));
    [behind, far, ann, second]
        .into_iter()
        .for_each(|player| game.act(player, Action::SitOnChair(CHAIR)));
    assert_eq!(
        [behind, far, ann, second].map(|player| game.tile(player)),
        [(5, 3), (5, 6), (5, 4), (5, 5)]
    );
    assert_eq!(game.nearby(ann).characters[0].sit_state, SitState::Chair);
    game.act(ann, Action::Stand);
    game.run(50);
    assert_eq!(
        (game.one::<ChairRemoveServerPacket>(far).coords, game.tile(ann)),
        (at(5, 5), (5, 5))
    );
    assert!(!game.map.scene.player_tiles.is_taken(CHAIR));
}

#[test]
fn fifteen_idle_seconds_beside_a_warp_pull_in_one_who_could_have_walked_through() {
    let pulls = |keys: &str, ms| {
        let (mut game, _) =
            TestWorld::new().warp((5, 6), &format!("to = [2, 5, 5], {keys}")).with_ann(&[(KEY, 1)]);
        game.run(ms);
        game.warps().len()
    };
    assert_eq!([14_950, 15_000, 60_000].map(|ms| pulls("door = true", ms)), [0, 1, 1]);
    assert_eq!(["level = 1", "key = 2"].map(|keys| pulls(keys, 60_000)), [0, 0]);
}
