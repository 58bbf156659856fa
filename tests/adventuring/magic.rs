//! Casting spells.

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

#[test]
fn a_heal_on_another_costs_only_the_caster() -> Result<()> {
    play(async |town| {
        let (mut ann, mut bo) = (town.join("ann").await?, town.join("bo").await?);
        ann.learn("Sage", "Mend").await?;
        tread_on_spikes(&mut bo).await?;
        ann.cast_on("Mend", "bo").await?;
        bo.expect("to be healed", |view| (view.hp(), view.tp()) == (10, 10)).await?;
        assert_eq!(ann.view().tp(), 7);
        Ok(())
    })
}

#[test]
fn a_group_heal_reaches_the_party_and_nobody_else() -> Result<()> {
    play(async |town| {
        let (mut ann, mut bo) = (town.join("ann").await?, town.join("bo").await?);
        let mut cy = town.join("cy").await?;
        ann.learn("Sage", "Rally").await?;
        team_up(&mut ann, "bo", &mut bo).await?;
        for bot in [&mut ann, &mut bo, &mut cy] {
            tread_on_spikes(bot).await?;
        }
        ann.cast("Rally").await?;
        ann.wait(seconds(1)).await?;
        assert_eq!(
            [ann, bo, cy].map(|it| (it.view().hp(), it.view().tp())),
            [(10, 6), (10, 10), (8, 10)]
        );
        Ok(())
    })
}

#[test]
fn an_attack_spell_wounds_and_kills_an_npc_while_tp_lasts() -> Result<()> {
    play(async |town| {
        let mut ann = town.join("ann").await?;
        ann.learn("Sage", "Spark").await?;
        ann.cast_on("Spark", "Rat").await?;
        assert_eq!((ann.view().tp(), ann.view().experience()), (5, 0));
        ann.cast_on("Spark", "Rat").await?;
        assert_refused(ann.cast_on("Spark", "Purse").await, "enough TP");
        assert_eq!((ann.view().tp(), ann.view().kills()), (0, &[5][..]));
        assert_eq!(town.restart("ann", ann).await?.view().experience(), 300);
        Ok(())
    })
}

#[test]
fn an_attack_spell_hurts_a_player_only_on_a_pk_map() -> Result<()> {
    play(async |town| {
        let (mut ann, mut bo) = (town.join("ann").await?, town.join("bo").await?);
        ann.learn("Sage", "Spark").await?;
        assert_refused(ann.cast_on("Spark", "bo").await, "cannot be cast");
        bo.walk_to(0, 6).await?;
        ann.walk_to(0, 6).await?;
        ann.cast_on("Spark", "bo").await?;
        bo.expect("to be hurt", |view| view.hp() < 10).await
    })
}
