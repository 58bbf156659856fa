//! Weapons, levels, fights between players and kill-steal protection.

use tilekeep::eolib::protocol::Direction;
use tilekeep::eolib::protocol::net::client::StatId;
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

#[test]
fn the_overweight_cannot_fight() -> Result<()> {
    play(async |town| {
        let mut ann = town.join_with("ann", &["Girdle"]).await?;
        ann.equip("Girdle").await?;
        ann.buy("Smith", "Anvil", 1).await?;
        ann.unequip("Girdle").await?;
        assert_refused(ann.attack("Rat").await, "too much");
        assert_eq!(ann.view().weight(), (90, 70));
        ann.junk("Anvil", 1).await?;
        ann.attack("Rat").await
    })
}

#[test]
fn a_level_gives_points_that_raise_stats() -> Result<()> {
    play(async |town| {
        let mut ann = town.join("ann").await?;
        ann.attack("Rat").await?;
        let view = ann.view();
        assert_eq!((view.level(), view.stat_points(), view.skill_points()), (1, 3, 4));
        for stat in [StatId::Str, StatId::Con, StatId::Con] {
            ann.train(stat).await?;
        }
        assert_refused(ann.train(StatId::Str).await, "no points");
        let view = town.restart("ann", ann).await?.view();
        assert_eq!((view.stats().con, view.max_hp(), view.weight().1), (2, 17, 71));
        Ok(())
    })
}

#[test]
fn a_player_slain_on_a_pk_map_respawns_at_home() -> Result<()> {
    play(async |town| {
        let (mut ann, mut bo) = (town.join_with("ann", &["Sword"]).await?, town.join("bo").await?);
        ann.equip("Sword").await?;
        bo.walk_to(0, 6).await?;
        ann.walk_to(0, 6).await?;
        let mut hp = 10;
        while hp > 0 {
            assert_eq!(bo.view().hp(), hp);
            hp -= ann.attack_player("bo").await?;
            ann.wait(seconds(1)).await?;
        }
        bo.expect("to be home", |view| (view.deaths(), view.map(), view.hp()) == (1, 1, 5)).await?;
        assert_eq!(ann.view().players().count(), 0);
        Ok(())
    })
}

#[test]
fn nobody_is_hurt_off_a_pk_map_or_by_their_own_party() -> Result<()> {
    play(async |town| {
        let (mut ann, mut bo) = (town.join("ann").await?, town.join("bo").await?);
        assert!(ann.attack_player("bo").await.is_err());
        team_up(&mut ann, "bo", &mut bo).await?;
        bo.walk_to(0, 6).await?;
        ann.walk_to(0, 6).await?;
        assert!(ann.attack_player("bo").await.is_err());
        assert_eq!(bo.view().hp(), 10);
        bo.leave_party().await?;
        assert!(ann.attack_player("bo").await? > 0);
        Ok(())
    })
}

#[test]
fn kill_steal_protection_keeps_strangers_off_until_it_lapses() -> Result<()> {
    play_with("rules.kill_steal_protection_seconds = 20", async |town| {
        let (mut ann, mut bo) = (town.join("ann").await?, town.join("bo").await?);
        ann.walk_to(8, 4).await?;
        ann.swing(Direction::Right).await?;
        assert_refused(bo.attack("Rat").await, "protected");
        bo.wait(seconds(20)).await?;
        bo.attack("Rat").await?;
        assert_eq!(bo.view().experience(), 300);
        Ok(())
    })
}
