//! A weapon's reach.

use tilekeep::eolib::protocol::Direction;
use tilekeep::eolib::protocol::net::server::*;

use super::*;

#[test]
fn a_bow_reaches_five_tiles_and_needs_arrows_worn() -> Result<()> {
    play(async |town| {
        let mut ann = town.join_with("ann", &["Bow", "Arrows"]).await?;
        ann.equip("Bow").await?;
        assert_refused(ann.attack("Rat").await, "arrows");
        ann.equip("Arrows").await?;
        ann.walk_to(3, 4).await?;
        ann.swing(Direction::Right).await?;
        assert!(ann.expect_packet::<NpcReplyServerPacket>().await.is_err(), "a hit at six tiles");
        ann.walk_to(4, 4).await?;
        ann.swing(Direction::Right).await?;
        assert!(ann.expect_packet::<NpcReplyServerPacket>().await?.damage > 0);
        Ok(())
    })
}
