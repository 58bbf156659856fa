//! Items whose use others see.

use tilekeep::eolib::protocol::net::server::*;

use super::*;

#[test]
fn onlookers_see_an_effect_potion_and_a_dye_which_lasts() -> Result<()> {
    play(async |town| {
        let (mut ann, mut bo) =
            (town.join_with("ann", &["Glitter", "Dye"]).await?, town.join("bo").await?);
        ann.use_item("Glitter").await?;
        assert_eq!(bo.expect_packet::<EffectPlayerServerPacket>().await?.effects[0].effect_id, 6);
        ann.use_item("Dye").await?;
        let seen = bo.expect_packet::<AvatarAgreeServerPacket>().await?.change.change_type_data;
        assert!(
            matches!(seen, Some(AvatarChangeChangeTypeData::HairColor(it)) if it.hair_color == 8)
        );
        assert_eq!(town.restart("ann", ann).await?.view().inventory().len(), 1);
        assert_eq!(town.menu_entry("ann").await?.hair_color, 8);
        Ok(())
    })
}
