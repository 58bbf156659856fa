//! A boss's areas and minions.

use tilekeep::eolib::protocol::net::server::EffectAgreeServerPacket;

use super::*;

const HALL: &str = include_str!("hall.toml");

#[test]
fn minions_come_again_when_they_are_killed_and_go_with_their_summoner() {
    assert_scenarios_pass(HALL, "tests/adventuring/hall.scenario", 1);
}

#[test]
fn a_player_who_walks_off_the_warning_lives_and_one_who_stays_dies() -> Result<()> {
    Harness::new(&World::inline(HALL).unwrap()).run(async |game| {
        let (mut ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
        bo.walk_to(3, 1).await?;
        ann.walk_to(3, 2).await?;
        let warning = ann.expect_packet::<EffectAgreeServerPacket>().await?.effects;
        let edge = warning.iter().map(|effect| effect.coords.x).min().unwrap();
        ann.walk_to(edge - 1, 2).await?;
        bo.expect("to die", |view| view.deaths() == 1).await?;
        assert_eq!((ann.view().hp(), ann.view().deaths()), (10, 0));
        Ok(())
    })
}
