//! Equipment and the character book.

use tilekeep::eolib::protocol::net::server::*;

use super::*;

#[test]
fn a_weapon_is_seen_by_others_in_the_menu_and_after_a_restart() -> Result<()> {
    play(async |town| {
        let (mut ann, mut bo) = (town.join_with("ann", &["Sword"]).await?, town.join("bo").await?);
        ann.equip("Sword").await?;
        let seen = bo.expect_packet::<AvatarAgreeServerPacket>().await?.change.change_type_data;
        assert!(
            matches!(seen, Some(AvatarChangeChangeTypeData::Equipment(it)) if it.equipment.weapon == 7)
        );
        assert_eq!(bo.paperdoll("ann").await?, ["Sword"]);
        let view = town.restart("ann", ann).await?.view();
        assert_eq!((view.wears("Sword"), view.holds("Sword"), view.weight().0), (true, 0, 3));
        assert_eq!(town.menu_entry("ann").await?.equipment.weapon, 7);
        Ok(())
    })
}

#[test]
fn the_book_shows_another_players_details() -> Result<()> {
    play(async |town| {
        let (mut ann, mut bo) = (town.join("ann").await?, town.join("bo").await?);
        team_up(&mut ann, "bo", &mut bo).await?;
        let BookReplyServerPacket { details, icon, .. } = ann.read_book("bo").await?;
        assert_eq!((&*details.name, &*details.home, details.class_id), ("bo", "Town", 1));
        assert_eq!(icon, CharacterIcon::Party);
        Ok(())
    })
}
