//! Guilds, boards, quests, townsfolk and marriage.

use tilekeep::eolib::protocol::net::QuestPage;

use super::*;

async fn guild_window(t: &mut Tour, who: usize) -> Result<i32> {
    Ok(t.shows::<GuildOpenServerPacket>(who, GuildOpenClientPacket { npc_index: 8 }, who)
        .await?
        .session_id)
}

pub(super) async fn guilds(t: &mut Tour) -> Result<()> {
    let (session_id, ann, cy) = (guild_window(t, ANN).await?, t.id(ANN), t.id(CY));
    let (tag, name) = (|| String::from("OWL"), || String::from("night owls"));
    let invited: GuildRequestServerPacket = t
        .shows(
            ANN,
            GuildRequestClientPacket { session_id, guild_tag: tag(), guild_name: name() },
            BO,
        )
        .await?;
    assert_eq!(invited.guild_identity, "night owls (OWL)");
    assert_eq!(
        t.shows::<GuildReplyServerPacket>(
            BO,
            GuildAcceptClientPacket { inviter_player_id: ann },
            ANN
        )
        .await?
        .reply_code,
        GuildReply::CreateAddConfirm
    );
    assert_eq!(
        t.ask::<GuildCreateServerPacket>(GuildCreateClientPacket {
            session_id,
            guild_tag: tag(),
            guild_name: name(),
            description: String::new()
        })
        .await?
        .guild_tag,
        "OWL"
    );
    let apply = GuildPlayerClientPacket {
        session_id: guild_window(t, CY).await?,
        guild_tag: tag(),
        recruiter_name: "ann".into(),
    };
    assert_eq!(
        t.shows::<GuildReplyServerPacket>(CY, apply, ANN).await?.reply_code,
        GuildReply::JoinRequest
    );
    assert_eq!(
        t.shows::<GuildAgreeServerPacket>(ANN, GuildUseClientPacket { player_id: cy }, CY)
            .await?
            .recruiter_id,
        ann
    );
    assert_eq!(
        t.shows::<TalkRequestServerPacket>(
            ANN,
            TalkRequestClientPacket { message: "hi".into() },
            CY
        )
        .await?
        .player_name,
        "ann"
    );

    let words = GuildAgreeClientPacketInfoTypeData::Description(
        GuildAgreeClientPacketInfoTypeDataDescription { description: "Hoot".into() },
    );
    let info_type = GuildInfoType::Description;
    assert_eq!(
        t.ask::<GuildReplyServerPacket>(GuildAgreeClientPacket {
            session_id,
            info_type,
            info_type_data: Some(words)
        })
        .await?
        .reply_code,
        GuildReply::Updated
    );
    assert_eq!(
        t.ask::<GuildTakeServerPacket>(GuildTakeClientPacket {
            session_id,
            info_type,
            guild_tag: tag()
        })
        .await?
        .description,
        "Hoot"
    );
    assert_eq!(
        t.ask::<GuildBuyServerPacket>(GuildBuyClientPacket { session_id, gold_amount: 1000 })
            .await?
            .gold_amount,
        49_000
    );
    assert_eq!(
        t.ask::<GuildReportServerPacket>(GuildReportClientPacket {
            session_id,
            guild_identity: name()
        })
        .await?
        .wealth,
        "1000"
    );
    assert_eq!(
        t.ask::<GuildTellServerPacket>(GuildTellClientPacket { session_id, guild_identity: tag() })
            .await?
            .members
            .len(),
        3
    );
    assert_eq!(
        t.shows::<GuildAcceptServerPacket>(
            ANN,
            GuildRankClientPacket { session_id, rank: 5, member_name: "bo".into() },
            BO
        )
        .await?
        .rank,
        5
    );

    t.shows::<GuildKickServerPacket>(
        ANN,
        GuildKickClientPacket { session_id, member_name: "cy".into() },
        CY,
    )
    .await?;
    let leave = GuildRemoveClientPacket { session_id: guild_window(t, BO).await? };
    assert_eq!(
        t.shows::<TalkServerServerPacket>(BO, leave, ANN).await?.message,
        "bo has left the guild."
    );
    t.ask::<GuildKickServerPacket>(GuildJunkClientPacket { session_id }).await.map(drop)
}

pub(super) async fn boards(t: &mut Tour) -> Result<()> {
    let BoardOpenServerPacket { board_id, .. } =
        t.ask(BoardOpenClientPacket { board_id: 0 }).await?;
    let post =
        BoardCreateClientPacket { board_id, post_subject: "Hi".into(), post_body: "there".into() };
    let post_id = t.ask::<BoardOpenServerPacket>(post).await?.posts[0].post_id;
    assert_eq!(
        t.ask::<BoardPlayerServerPacket>(BoardTakeClientPacket { board_id, post_id })
            .await?
            .post_body,
        "there"
    );
    assert_eq!(
        t.ask::<BoardOpenServerPacket>(BoardRemoveClientPacket { board_id, post_id }).await?.posts,
        []
    );
    Ok(())
}

pub(super) async fn quests(t: &mut Tour) -> Result<()> {
    let QuestDialogServerPacket { session_id, dialog_id, quest_id, .. } =
        t.ask(QuestUseClientPacket { npc_index: 9, quest_id: 0 }).await?;
    let reply_type_data = Some(QuestAcceptClientPacketReplyTypeData::OK(Default::default()));
    let ok = QuestAcceptClientPacket {
        session_id,
        dialog_id,
        quest_id,
        behavior_id: 1,
        reply_type: DialogReply::OK,
        reply_type_data,
    };
    assert_eq!(t.ask::<ItemObtainServerPacket>(ok).await?.item, ThreeItem { id: FANG, amount: 1 });
    assert_eq!(
        t.ask::<QuestListServerPacket>(QuestListClientPacket { page: QuestPage::Progress })
            .await?
            .quests_count,
        1
    );
    Ok(())
}

pub(super) async fn town(t: &mut Tour) -> Result<()> {
    let session_id =
        t.ask::<BarberOpenServerPacket>(BarberOpenClientPacket { npc_index: 5 }).await?.session_id;
    assert_eq!(
        t.ask::<BarberAgreeServerPacket>(BarberBuyClientPacket {
            hair_style: 2,
            hair_color: 3,
            session_id
        })
        .await?
        .gold_amount,
        49_800
    );

    // A greater constitution leaves HP to sleep for.
    t.bots[ANN].command("set con ann 4").await?;
    let CitizenOpenServerPacket { session_id, behavior_id, .. } =
        t.ask(CitizenOpenClientPacket { npc_index: 4 }).await?;
    let answers = ["2", "", ""].map(String::from);
    assert_eq!(
        t.ask::<CitizenReplyServerPacket>(CitizenReplyClientPacket {
            session_id,
            behavior_id,
            answers
        })
        .await?
        .questions_wrong,
        0
    );
    let cost = t
        .ask::<CitizenRequestServerPacket>(CitizenRequestClientPacket { session_id, behavior_id })
        .await?
        .cost;
    assert_eq!(
        t.ask::<CitizenAcceptServerPacket>(CitizenAcceptClientPacket { session_id, behavior_id })
            .await?
            .gold_amount,
        49_800 - cost
    );
    t.ask::<CitizenOpenServerPacket>(CitizenOpenClientPacket { npc_index: 4 }).await?;
    assert_eq!(
        t.ask::<CitizenRemoveServerPacket>(CitizenRemoveClientPacket { behavior_id })
            .await?
            .reply_code,
        InnUnsubscribeReply::Unsubscribed
    );

    t.bots[ANN].command("warp 1 7 4").await?;
    assert_eq!(
        t.ask::<JukeboxOpenServerPacket>(JukeboxOpenClientPacket { coords: at(7, 3) })
            .await?
            .map_id,
        1
    );
    assert_eq!(
        t.shows::<JukeboxUseServerPacket>(ANN, JukeboxMsgClientPacket { track_id: 2 }, BO)
            .await?
            .track_id,
        3
    );
    t.bots[ANN].equip("Harp").await?;
    assert_eq!(
        t.shows::<JukeboxMsgServerPacket>(
            ANN,
            JukeboxUseClientPacket { instrument_id: 49, note_id: 7 },
            BO
        )
        .await?
        .note_id,
        7
    );
    Ok(())
}

pub(super) async fn wedding(t: &mut Tour) -> Result<()> {
    for (who, name) in [(ANN, "bo"), (BO, "ann")] {
        let session_id = t
            .shows::<MarriageOpenServerPacket>(who, MarriageOpenClientPacket { npc_index: 6 }, who)
            .await?
            .session_id;
        let request = MarriageRequestClientPacket {
            request_type: MarriageRequestType::MarriageApproval,
            session_id,
            name: name.into(),
        };
        assert_eq!(
            t.shows::<MarriageReplyServerPacket>(who, request, who).await?.reply_code,
            MarriageReply::Success
        );
    }
    let session_id =
        t.ask::<PriestOpenServerPacket>(PriestOpenClientPacket { npc_index: 7 }).await?.session_id;
    let PriestRequestServerPacket { session_id, .. } =
        t.shows(ANN, PriestRequestClientPacket { session_id, name: "bo".into() }, BO).await?;
    t.all::<PriestReplyServerPacket, _>(BO, PriestAcceptClientPacket { session_id }, BO).await?;
    for who in [BO, ANN] {
        t.bots[who].set_patience(seconds(90));
        assert_eq!(
            t.bots[who].expect_packet::<PriestReplyServerPacket>().await?.reply_code,
            PriestReply::DoYou
        );
        assert_eq!(
            t.shows::<TalkPlayerServerPacket>(who, PriestUseClientPacket { session_id }, CY)
                .await?
                .player_id,
            t.id(who)
        );
    }
    t.bots[CY].wait(seconds(60)).await?;
    assert_eq!(t.bots[CY].read_book("ann").await?.details.partner, "bo");
    Ok(())
}
