//! Chairs and sitting.

use tilekeep::eolib::protocol::Direction;
use tilekeep::eolib::protocol::net::server::*;

use super::*;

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
