//! A chant, as others see it.

use tilekeep::eolib::protocol::net::server::*;

use super::*;

#[test]
fn a_spell_on_oneself_is_chanted_in_view_and_paid_for_once() -> Result<()> {
    play(async |town| {
        let (mut ann, mut bo) = (town.join("ann").await?, town.join("bo").await?);
        ann.learn("Sage", "Rest").await?;
        tread_on_spikes(&mut ann).await?;
        ann.cast("Rest").await?;
        assert_eq!((ann.view().hp(), ann.view().tp()), (9, 8));
        assert_eq!(bo.expect_packet::<SpellRequestServerPacket>().await?.spell_id, 1);
        Ok(())
    })
}
