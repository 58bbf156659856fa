//! A bout, as its fighters and an onlooker see it.

use tilekeep::eolib::protocol::Direction;

use super::*;

async fn enter_the_ring(game: &Gateway) -> Result<(Bot, Bot)> {
    let (mut ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
    ann.walk_to(2, 4).await?;
    bo.walk_to(3, 4).await?;
    ann.wait(seconds(20)).await?;
    assert_eq!(bo.expect_packet::<ArenaUseServerPacket>().await?.players_count, 2);
    assert_eq!([&ann, &bo].map(place), [(1, (2, 6)), (1, (4, 6))]);
    Ok((ann, bo))
}

#[test]
fn a_bout_is_fought_and_won_in_everyones_view() -> Result<()> {
    play(async |game, _| {
        let (mut ann, bo) = enter_the_ring(&game).await?;
        let mut cy = game.join("cy").await?;
        ann.walk_to(3, 6).await?;
        ann.swing(Direction::Right).await?;
        assert_eq!(cy.expect_packet::<ArenaAcceptServerPacket>().await?.winner_name, "ann");
        assert_eq!([&ann, &bo].map(place), [(1, (5, 3)); 2]);
        assert_eq!(Vec::from_iter(cy.view().players().map(|it| it.tile)), [(5, 3); 2]);
        ann.walk_to(7, 3).await
    })
}

#[test]
fn neither_a_logout_nor_a_crash_leaves_anyone_in_the_ring() -> Result<()> {
    play(async |game, _| {
        let (ann, mut bo) = enter_the_ring(&game).await?;
        drop(ann);
        bo.expect("to be let out", |view| view.tile() == (5, 3)).await?;
        assert_eq!(place(&game.join("ann").await?), (1, (5, 3)));
        Ok(())
    })?;
    play(async |game, harness| {
        let (mut ann, _bo) = enter_the_ring(&game).await?;
        ann.wait(seconds(11)).await?;
        harness.crash();
        assert_eq!(place(&game.join("ann").await?), (1, (5, 3)));
        Ok(())
    })
}
