//! The seven kinds of item that are used up.

use tilekeep::eolib::protocol::net::server::*;

use super::*;

#[test]
fn a_potion_heals_and_is_kept_by_the_unhurt() -> Result<()> {
    play(async |town| {
        let mut ann = town.join_with("ann", &["Potion", "Potion"]).await?;
        tread_on_spikes(&mut ann).await?;
        ann.use_item("Potion").await?;
        assert_eq!(ann.view().hp(), 10);
        assert_refused(ann.use_item("Potion").await, "no need");
        assert_eq!(town.restart("ann", ann).await?.view().holds("Potion"), 1);
        Ok(())
    })
}

#[test]
fn a_scroll_warps_except_from_a_map_that_forbids_it() -> Result<()> {
    play(async |town| {
        let mut ann = town.join_with("ann", &["Scroll", "Scroll"]).await?;
        ann.use_item("Scroll").await?;
        assert_eq!((ann.view().map(), ann.view().tile()), (2, (3, 1)));
        assert_refused(ann.use_item("Scroll").await, "do not work here");
        let view = town.restart("ann", ann).await?.view();
        assert_eq!((view.holds("Scroll"), view.map()), (1, 2));
        Ok(())
    })
}

#[test]
fn alcohol_and_an_experience_reward_go_one_at_a_time() -> Result<()> {
    play(async |town| {
        let mut ann = town.join_with("ann", &["Beer", "Beer", "Tome", "Tome"]).await?;
        ann.use_item("Beer").await?;
        ann.use_item("Tome").await?;
        let view = town.restart("ann", ann).await?.view();
        assert_eq!((view.holds("Beer"), view.holds("Tome")), (1, 1));
        assert_eq!((view.experience(), view.level(), view.stat_points()), (140, 1, 3));
        Ok(())
    })
}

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

#[test]
fn a_cursed_item_stays_on_until_a_cure_destroys_it() -> Result<()> {
    play(async |town| {
        let mut ann = town.join_with("ann", &["Shackle", "Cure"]).await?;
        ann.equip("Shackle").await?;
        assert_refused(ann.unequip("Shackle").await, "cursed");
        ann.use_item("Cure").await?;
        let view = town.restart("ann", ann).await?.view();
        assert_eq!(
            (view.wears("Shackle"), view.holds("Shackle"), view.holds("Cure")),
            (false, 0, 0)
        );
        Ok(())
    })
}
