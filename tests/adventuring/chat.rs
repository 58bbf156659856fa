//! Whispers, and the lists of who is online.

use tilekeep::eolib::protocol::net::client::{PlayersListClientPacket, PlayersRequestClientPacket};
use tilekeep::eolib::protocol::net::server::{InitInitServerPacketReplyCodeData as InitData, *};

use super::*;

#[test]
fn a_whisper_reaches_one_player_on_any_map() -> Result<()> {
    play(async |town| {
        let (mut ann, mut bo) = (town.join("ann").await?, town.join("bo").await?);
        let cy = town.join("cy").await?;
        bo.walk_to(0, 6).await?;
        ann.whisper("Bo", "psst").await?;
        bo.expect("the whisper", |view| view.heard("psst")).await?;
        ann.whisper("dee", "hello?").await?;
        assert_eq!(ann.expect_packet::<TalkReplyServerPacket>().await?.name, "dee");
        assert!(!cy.view().heard("psst"));
        Ok(())
    })
}

#[test]
fn whispers_can_be_turned_off_and_on() -> Result<()> {
    play(async |town| {
        let (mut ann, mut bo) = (town.join("ann").await?, town.join("bo").await?);
        bo.allow_whispers(false).await?;
        ann.whisper("bo", "one").await?;
        assert!(
            ann.expect_packet::<MessageOpenServerPacket>().await?.message.contains("not taking")
        );
        bo.allow_whispers(true).await?;
        ann.whisper("bo", "two").await?;
        bo.expect("only the second", |view| view.heard("two") && !view.heard("one")).await
    })
}

#[test]
fn the_online_list_marks_party_members_and_the_friends_list_has_names() -> Result<()> {
    play(async |town| {
        let (mut ann, mut bo) = (town.join("ann").await?, town.join("bo").await?);
        let mut cy = town.join("cy").await?;
        team_up(&mut ann, "bo", &mut bo).await?;
        cy.send(&PlayersRequestClientPacket {})?;
        let icons =
            find_packet(&mut cy, |reply: InitInitServerPacket| match reply.reply_code_data? {
                InitData::PlayersList(it) => {
                    Some(Vec::from_iter(it.players_list.players.iter().map(|it| it.icon)))
                }
                _ => None,
            });
        assert_eq!(
            icons.await?,
            [CharacterIcon::Party, CharacterIcon::Party, CharacterIcon::Player]
        );
        cy.wait(seconds(2)).await?;
        cy.send(&PlayersListClientPacket {})?;
        let names =
            find_packet(&mut cy, |reply: InitInitServerPacket| match reply.reply_code_data? {
                InitData::PlayersListFriends(it) => Some(it.players_list.players),
                _ => None,
            });
        assert_eq!(names.await?, ["ann", "bo", "cy"]);
        Ok(())
    })
}
