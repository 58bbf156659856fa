//! Warps, doors, chairs and signs.

use tilekeep::eolib::protocol::Direction;
use tilekeep::eolib::protocol::net::server::*;

use super::*;

#[test]
fn a_warp_lets_through_only_those_of_its_level() -> Result<()> {
    play(async |town| {
        let mut ann = town.join_with("ann", &["Tome"]).await?;
        assert_refused(ann.walk_to(2, 6).await, "level 1");
        assert_eq!((ann.view().map(), ann.view().tile()), (1, (2, 5)));
        ann.use_item("Tome").await?;
        ann.walk_to(2, 6).await?;
        assert_eq!(ann.view().map(), 3);
        Ok(())
    })
}

#[test]
fn idling_beside_a_warp_for_15_seconds_pulls_in_those_who_may_pass() -> Result<()> {
    play(async |town| {
        let (mut ann, mut bo) = (town.join("ann").await?, town.join("bo").await?);
        bo.walk_to(2, 5).await?;
        ann.walk_to(0, 5).await?;
        ann.wait(seconds(14)).await?;
        assert_eq!(ann.view().map(), 1);
        ann.wait(seconds(3)).await?;
        assert_eq!((ann.view().map(), bo.view().map()), (2, 1));
        Ok(())
    })
}

#[test]
fn a_locked_door_needs_its_key_which_is_kept() -> Result<()> {
    play(async |town| {
        let mut ann = town.join_with("ann", &[]).await?;
        assert_refused(ann.open_door(4, 6).await, "locked");
        assert!(!ann.step(Direction::Down).await?);
        ann.buy("Smith", "Key", 1).await?;
        ann.open_door(4, 6).await?;
        ann.wait(seconds(5)).await?;
        assert!(!ann.step(Direction::Down).await?, "it has closed again");
        ann.walk_to(4, 6).await?;
        assert_eq!((ann.view().map(), ann.view().holds("Key")), (3, 1));
        Ok(())
    })
}

#[test]
fn a_chair_is_entered_and_left_by_the_side_that_it_faces() -> Result<()> {
    play(async |town| {
        let (mut ann, mut bo) = (town.join("ann").await?, town.join("bo").await?);
        ann.sit_on_chair(9, 0).await?;
        assert_eq!((ann.view().tile(), ann.view().is_sitting()), ((9, 0), true));
        bo.expect("ann on the chair", |view| view.players().any(|it| it.tile == (9, 0))).await?;
        ann.stand().await?;
        assert_eq!((ann.view().tile(), ann.view().is_sitting()), ((9, 1), false));
        bo.expect("ann before it", |view| view.players().any(|it| it.tile == (9, 1))).await
    })
}

#[test]
fn a_player_on_the_floor_is_seen_sitting_and_cannot_walk() -> Result<()> {
    play(async |town| {
        let (mut ann, mut bo) = (town.join("ann").await?, town.join("bo").await?);
        ann.sit().await?;
        assert_eq!(
            bo.expect_packet::<SitPlayerServerPacket>().await?.player_id,
            ann.view().player_id()
        );
        assert!(!ann.step(Direction::Left).await?);
        ann.stand().await?;
        assert!(ann.step(Direction::Left).await?);
        Ok(())
    })
}

#[test]
fn a_sign_comes_with_its_map() -> Result<()> {
    play(async |town| {
        let sign = town.join("ann").await?.read_sign(1, 5).await?;
        assert_eq!(sign, ("Arena".into(), "Mind your back".into()));
        Ok(())
    })
}
