//! Equipment and the character book.

use tilekeep::eolib::protocol::net::client::StatId;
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
fn rings_are_worn_in_pairs() -> Result<()> {
    play(async |town| {
        let mut ann = town.join_with("ann", &["Ring", "Ring", "Ring"]).await?;
        ann.equip("Ring").await?;
        ann.equip("Ring").await?;
        assert_refused(ann.equip("Ring").await, "already wear");
        assert_eq!((ann.view().max_hp(), ann.view().holds("Ring")), (20, 1));
        ann.unequip("Ring").await?;
        let mut ann = town.restart("ann", ann).await?;
        assert_eq!(ann.paperdoll("ann").await?, ["Ring"]);
        Ok(())
    })
}

#[test]
fn level_class_stat_and_gender_limit_what_is_worn() -> Result<()> {
    play(async |town| {
        let mut ann =
            town.join_with("ann", &["Crown", "Mitre", "Maul", "Dress", "Suit", "Tome"]).await?;
        assert_refused(ann.equip("Crown").await, "level 1");
        assert_refused(ann.equip("Mitre").await, "wrong class");
        assert_refused(ann.equip("Maul").await, "You need");
        let is_a_woman = i32::from(ann.read_book("ann").await?.details.gender) == 0;
        let (own, other) = if is_a_woman { ("Dress", "Suit") } else { ("Suit", "Dress") };
        assert_refused(ann.equip(other).await, "not made for you");
        ann.use_item("Tome").await?;
        ann.train(StatId::Str).await?;
        for item in [own, "Crown", "Maul"] {
            ann.equip(item).await?;
        }
        assert_eq!(town.restart("ann", ann).await?.paperdoll("ann").await?, [own, "Crown", "Maul"]);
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
