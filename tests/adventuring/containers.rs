//! Chests and lockers.

use std::collections::BTreeMap;

use super::*;

fn only(item: &str, amount: i32) -> BTreeMap<String, i32> {
    [(item.into(), amount)].into()
}

#[test]
fn a_chest_is_shared_live_and_keeps_what_is_put_in() -> Result<()> {
    play(async |town| {
        let (mut ann, mut bo) = (town.join_with("ann", &["Sword"]).await?, town.join("bo").await?);
        assert_eq!(bo.open_chest().await?, only("Fang", 3));
        assert_eq!(ann.take_from_chest("Fang").await?, 3);
        ann.put_in_chest("Sword", 1).await?;
        bo.expect("to see only the sword", |view| view.chest() == only("Sword", 1)).await?;
        let mut ann = town.restart("ann", ann).await?;
        assert_eq!(ann.open_chest().await?, only("Sword", 1));
        Ok(())
    })
}

#[test]
fn a_chest_refills_before_an_onlookers_eyes() -> Result<()> {
    play(async |town| {
        let mut ann = town.join("ann").await?;
        ann.take_from_chest("Fang").await?;
        ann.wait(seconds(58)).await?;
        assert!(ann.view().chest().is_empty());
        ann.expect("the refill", |view| view.chest() == only("Fang", 3)).await
    })
}

#[test]
fn a_locked_chest_needs_its_key_and_no_chest_takes_lore() -> Result<()> {
    play(async |town| {
        let (mut ann, mut bo) =
            (town.join_with("ann", &["Key", "Seal"]).await?, town.join("bo").await?);
        bo.walk_to(0, 6).await?;
        assert_refused(bo.open_chest().await, "locked");
        ann.walk_to(0, 6).await?;
        assert_eq!(ann.take_from_chest("Crown").await?, 1);
        assert_refused(ann.put_in_chest("Seal", 1).await, "cannot be given up");
        let view = town.restart("ann", ann).await?.view();
        assert_eq!(["Key", "Seal", "Crown"].map(|item| view.holds(item)), [1, 1, 1]);
        Ok(())
    })
}

#[test]
fn a_locker_is_private_and_keeps_items_across_a_restart() -> Result<()> {
    play(async |town| {
        let mut ann = town.join_with("ann", &["Fang", "Fang", "Fang"]).await?;
        assert_eq!(ann.put_in_locker("Fang", 2).await?, 2);
        assert_refused(ann.put_in_locker("Gold", 1).await, "bank");
        assert!(town.join("bo").await?.open_locker().await?.is_empty());
        let mut ann = town.restart("ann", ann).await?;
        assert_eq!(ann.take_from_locker("Fang").await?, 2);
        assert_eq!(town.restart("ann", ann).await?.view().holds("Fang"), 3);
        Ok(())
    })
}

#[test]
fn an_upgrade_makes_room_in_a_full_locker() -> Result<()> {
    play_with("rules.locker_slots = 1", async |town| {
        let mut ann = town.join_with("ann", &["Fang", "Key"]).await?;
        ann.put_in_locker("Fang", 1).await?;
        assert_refused(ann.put_in_locker("Key", 1).await, "full");
        assert_refused(ann.upgrade_locker("Banker").await, "enough");
        earn(&mut ann).await?;
        ann.upgrade_locker("Banker").await?;
        let mut ann = town.restart("ann", ann).await?;
        assert_eq!((ann.put_in_locker("Key", 1).await?, ann.view().holds("Gold")), (1, 980));
        Ok(())
    })
}
