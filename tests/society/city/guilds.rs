//! Guilds.

use futures_util::future::join;

use super::*;

async fn owls(city: &City<'_>) -> Result<(Bot, Bot)> {
    let (mut ann, mut bo) = (city.join("ann").await?, city.join("bo").await?);
    found(&mut ann, &mut bo).await?;
    Ok((ann, bo))
}

fn ranks(members: &[(&str, i32)]) -> Vec<(String, i32)> {
    members.iter().map(|(name, rank)| (name.to_string(), *rank)).collect()
}

#[test]
fn a_guild_is_founded_funded_joined_and_there_after_a_crash() -> Result<()> {
    play(async |city| {
        let ((mut ann, mut bo), mut cy) = (owls(&city).await?, city.join("cy").await?);
        bo.deposit_in_guild("Master", 50).await?;
        ann.give_rank("Master", "bo", 2).await?;
        cy.apply_to_guild("Master", "owl", "bo").await?;
        bo.recruit().await?;
        city.harness.crash();

        let (mut ann, bo) = (city.join("ann").await?, city.join("bo").await?);
        assert_eq!(
            (ann.view().holds("Gold"), bo.view().holds("Gold"), bo.view().guild()),
            (900, 950, Some("OWL"))
        );
        assert_eq!(
            ann.guild_members("Master", "OWL").await?,
            ranks(&[("ann", 0), ("bo", 2), ("cy", 9)])
        );
        let page = ann.look_up_guild("Master", "night owls").await?;
        assert_eq!((&*page.wealth, &*page.description, page.staff.len()), ("40", "We hoot.", 2));
        assert_refused(ann.look_up_guild("Master", "cat").await, "NotFound");
        Ok(())
    })
}

#[test]
fn a_leader_names_the_ranks_and_the_paperdoll_shows_them() -> Result<()> {
    play(async |city| {
        let (mut ann, mut bo) = owls(&city).await?;
        let (session_id, ranks) = (
            ann.open_guild_window("Master").await?,
            std::array::from_fn(|rank| format!("Owl {}", rank + 1)),
        );
        let data =
            GuildAgreeClientPacketInfoTypeData::Ranks(GuildAgreeClientPacketInfoTypeDataRanks {
                ranks: ranks.clone(),
            });
        ann.send(&GuildAgreeClientPacket {
            session_id,
            info_type: GuildInfoType::Ranks,
            info_type_data: Some(data),
        })?;
        for info_type in [GuildInfoType::Ranks, GuildInfoType::Description, GuildInfoType::Bank] {
            ann.send(&GuildTakeClientPacket { session_id, info_type, guild_tag: "OWL".into() })?;
        }
        assert_eq!(ann.expect_packet::<GuildRankServerPacket>().await?.ranks, ranks);
        assert_eq!(ann.expect_packet::<GuildTakeServerPacket>().await?.description, "We hoot.");
        assert_eq!(ann.expect_packet::<GuildSellServerPacket>().await?.gold_amount, 0);
        let details = bo.read_book("bo").await?.details;
        assert_eq!((&*details.guild, &*details.guild_rank), ("night owls", "Owl 9"));
        Ok(())
    })
}

#[test]
fn a_deposit_is_told_only_once_it_is_saved_and_a_crash_takes_back_both_sides() -> Result<()> {
    play(async |city| {
        let (mut ann, _bo) = owls(&city).await?;
        ann.set_patience(seconds(1));
        city.harness.stall_store(true);
        assert!(ann.deposit_in_guild("Master", 500).await.is_err());
        assert_eq!(ann.view().holds("Gold"), 900);
        city.harness.crash();
        let mut ann = city.join("ann").await?;
        assert_eq!(
            (ann.view().holds("Gold"), ann.look_up_guild("Master", "owl").await?.wealth),
            (900, "0".into())
        );
        Ok(())
    })
}

#[test]
fn a_deposit_that_crosses_a_logout_is_made_whole_or_not_at_all() -> Result<()> {
    play(async |city| {
        let (mut ann, mut bo) = owls(&city).await?;
        let session_id = bo.open_guild_window("Master").await?;
        bo.send(&GuildBuyClientPacket { session_id, gold_amount: 300 })?;
        drop(bo);
        let (bo, page) = join(city.join("bo"), ann.look_up_guild("Master", "owl")).await;
        assert_eq!(bo?.view().holds("Gold") + page?.wealth.parse::<i32>().unwrap(), 1000);
        // No reservation is left to stand in the way.
        ann.disband_guild("Master").await
    })
}

#[test]
fn a_deleted_leader_leaves_an_heir_and_a_clean_name() -> Result<()> {
    play(async |city| {
        let (ann, mut bo) = owls(&city).await?;
        drop(ann);
        bo.wait(seconds(1)).await?;
        let mut ann = city.game.connect().await?;
        ann.log_in("annbot", "simulated").await?;
        ann.send(&CharacterTakeClientPacket { character_id: 1 })?;
        let CharacterPlayerServerPacket { session_id, character_id } = ann.expect_packet().await?;
        ann.send(&CharacterRemoveClientPacket { session_id, character_id })?;
        ann.expect_packet::<CharacterReplyServerPacket>().await?;
        ann.create_character("ann").await?;
        ann.enter("ann").await?;
        assert_eq!(
            (ann.view().guild(), bo.guild_members("Master", "owl").await?),
            (None, ranks(&[("bo", 0)]))
        );
        Ok(())
    })
}
