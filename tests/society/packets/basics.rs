//! Menus, moving, looking and chat.

use tilekeep::eolib::protocol::{Emote, Gender};

use super::*;

pub(super) async fn menus(t: &mut Tour) -> Result<()> {
    // A bot sends these three by itself. The first's answer must meet its challenge, nothing is
    // answered before the second, and without the third a client is closed.
    t.bots[ANN] = t.game.connect().await?;
    t.cover::<InitInitClientPacket>();
    t.ask::<MessagePongServerPacket>(MessagePingClientPacket {}).await?;
    t.cover::<ConnectionAcceptClientPacket>();
    t.bots[BO].freeze(true);
    t.bots[ANN].wait(seconds(200)).await?;
    assert_eq!(t.bots[CY].who_is_online().await?, ["cy"]);
    t.cover::<ConnectionPingClientPacket>();

    let (username, password) = (|| String::from("newbie"), || String::from("secret"));
    let session_id = t
        .ask::<AccountReplyServerPacket>(AccountRequestClientPacket { username: username() })
        .await?
        .reply_code
        .into();
    let create = AccountCreateClientPacket {
        session_id,
        username: username(),
        password: password(),
        ..Default::default()
    };
    assert_eq!(t.ask::<AccountReplyServerPacket>(create).await?.reply_code, AccountReply::Created);
    let login = LoginRequestClientPacket { username: username(), password: password() };
    assert_eq!(t.ask::<LoginReplyServerPacket>(login).await?.reply_code, LoginReply::OK);
    let change = AccountAgreeClientPacket {
        username: username(),
        old_password: password(),
        new_password: "another".into(),
    };
    assert_eq!(t.ask::<AccountReplyServerPacket>(change).await?.reply_code, AccountReply::Changed);

    let session_id = t
        .ask::<CharacterReplyServerPacket>(CharacterRequestClientPacket {
            request_string: "NEW".into(),
        })
        .await?
        .reply_code
        .into();
    for name in ["di", "ed"] {
        let create = CharacterCreateClientPacket {
            session_id,
            gender: Gender::Male,
            hair_style: 1,
            name: name.into(),
            ..Default::default()
        };
        assert_eq!(
            t.ask::<CharacterReplyServerPacket>(create).await?.reply_code,
            CharacterReply::OK
        );
    }
    let CharacterPlayerServerPacket { session_id, character_id } =
        t.ask(CharacterTakeClientPacket { character_id: 4 }).await?;
    assert_eq!(
        t.ask::<CharacterReplyServerPacket>(CharacterRemoveClientPacket {
            session_id,
            character_id
        })
        .await?
        .reply_code,
        CharacterReply::Deleted
    );

    let reply: WelcomeReplyServerPacket =
        t.ask(WelcomeRequestClientPacket { character_id: 5 }).await?;
    let Some(WelcomeReplyServerPacketWelcomeCodeData::SelectCharacter(selection)) =
        reply.welcome_code_data
    else {
        panic!("{reply:?}")
    };
    let session_id = selection.session_id;
    let file_type_data =
        Some(WelcomeAgreeClientPacketFileTypeData::Eif(WelcomeAgreeClientPacketFileTypeDataEif {
            file_id: 1,
        }));
    assert_eq!(
        t.ask::<InitInitServerPacket>(WelcomeAgreeClientPacket {
            file_type: FileType::Eif,
            session_id,
            file_type_data
        })
        .await?
        .reply_code,
        InitReply::FileEif
    );
    let entered: PlayersAgreeServerPacket =
        t.shows(ANN, WelcomeMsgClientPacket { session_id, character_id: 5 }, CY).await?;
    assert_eq!(entered.nearby.characters[0].name, "ed");
    Ok(())
}

pub(super) async fn moving(t: &mut Tour) -> Result<()> {
    assert_eq!(
        t.shows::<FacePlayerServerPacket>(
            ANN,
            FacePlayerClientPacket { direction: Direction::Up },
            BO
        )
        .await?
        .direction,
        Direction::Up
    );
    assert_eq!(
        t.shows::<EmotePlayerServerPacket>(
            ANN,
            EmoteReportClientPacket { emote: Emote::Happy },
            BO
        )
        .await?
        .emote,
        Emote::Happy
    );
    let seat = Some(ChairRequestClientPacketSitActionData::Sit(
        ChairRequestClientPacketSitActionDataSit { coords: at(4, 2) },
    ));
    assert_eq!(
        t.ask::<ChairReplyServerPacket>(ChairRequestClientPacket {
            sit_action: SitAction::Sit,
            sit_action_data: seat
        })
        .await?
        .coords,
        at(4, 2)
    );
    assert_eq!(
        t.ask::<ChairCloseServerPacket>(SitRequestClientPacket {
            sit_action: SitAction::Stand,
            sit_action_data: None
        })
        .await?
        .coords,
        at(4, 3)
    );

    let step =
        |t: &Tour, direction, x| WalkAction { direction, timestamp: t.timestamp, coords: at(x, 3) };
    let through_a_chest = WalkAdminClientPacket { walk_action: step(t, Direction::Right, 5) };
    assert_eq!(t.shows::<WalkPlayerServerPacket>(ANN, through_a_chest, BO).await?.coords, at(5, 3));
    t.bots[ANN].wait(seconds(4)).await?;
    let through_bo = WalkSpecClientPacket { walk_action: step(t, Direction::Left, 4) };
    assert_eq!(t.shows::<WalkPlayerServerPacket>(ANN, through_bo, BO).await?.coords, at(4, 3));
    t.bots[ANN].command("warp 1 8 5").await?;
    assert_eq!(
        t.ask::<DoorOpenServerPacket>(DoorOpenClientPacket { coords: at(9, 5) }).await?.coords,
        at(9, 5)
    );

    t.bots[ANN].hold_warps(true);
    let walk_action =
        WalkAction { direction: Direction::Right, timestamp: t.timestamp, coords: at(9, 5) };
    let WarpRequestServerPacket { map_id, session_id, .. } =
        t.ask(WalkPlayerClientPacket { walk_action }).await?;
    assert_eq!(
        t.ask::<InitInitServerPacket>(WarpTakeClientPacket { map_id, session_id })
            .await?
            .reply_code,
        InitReply::WarpMap
    );
    assert_eq!(
        t.ask::<WarpAgreeServerPacket>(WarpAcceptClientPacket { map_id, session_id })
            .await?
            .nearby
            .characters[0]
            .map_id,
        2
    );
    Ok(())
}

pub(super) async fn looking(t: &mut Tour) -> Result<()> {
    let player_id = t.id(BO);
    assert_eq!(
        t.ask::<RefreshReplyServerPacket>(RefreshRequestClientPacket {})
            .await?
            .nearby
            .characters
            .len(),
        3
    );
    assert_eq!(
        t.ask::<RangeReplyServerPacket>(RangeRequestClientPacket {
            player_ids: vec![],
            npc_indexes: vec![2]
        })
        .await?
        .nearby
        .npcs[0]
            .id,
        2
    );
    assert_eq!(
        t.ask::<RangeReplyServerPacket>(PlayerRangeRequestClientPacket {
            player_ids: vec![player_id]
        })
        .await?
        .nearby
        .characters[0]
            .name,
        "bo"
    );
    assert_eq!(
        t.ask::<NpcAgreeServerPacket>(NpcRangeRequestClientPacket { npc_indexes: vec![3] })
            .await?
            .npcs[0]
            .id,
        3
    );
    assert_eq!(
        t.ask::<PaperdollReplyServerPacket>(PaperdollRequestClientPacket { player_id })
            .await?
            .details
            .name,
        "bo"
    );
    assert_eq!(
        t.ask::<BookReplyServerPacket>(BookRequestClientPacket { player_id }).await?.details.name,
        "bo"
    );
    assert_eq!(
        t.ask::<InitInitServerPacket>(PlayersRequestClientPacket {}).await?.reply_code,
        InitReply::PlayersList
    );
    assert_eq!(
        t.ask::<InitInitServerPacket>(PlayersListClientPacket {}).await?.reply_code,
        InitReply::PlayersListFriends
    );
    assert_eq!(
        t.ask::<PlayersPongServerPacket>(PlayersAcceptClientPacket { name: "bo".into() })
            .await?
            .name,
        "bo"
    );
    Ok(())
}

pub(super) async fn chat(t: &mut Tour) -> Result<()> {
    let hi = || String::from("hi");
    assert_eq!(
        t.shows::<TalkPlayerServerPacket>(ANN, TalkReportClientPacket { message: hi() }, BO)
            .await?
            .message,
        "hi"
    );
    assert_eq!(
        t.shows::<TalkPlayerServerPacket>(ANN, TalkPlayerClientPacket { message: hi() }, BO)
            .await?
            .message,
        "hi"
    );
    assert_eq!(
        t.shows::<TalkPlayerServerPacket>(ANN, TalkUseClientPacket { message: hi() }, BO)
            .await?
            .message,
        "hi"
    );
    assert_eq!(
        t.shows::<TalkMsgServerPacket>(ANN, TalkMsgClientPacket { message: hi() }, BO)
            .await?
            .player_name,
        "ann"
    );
    assert_eq!(
        t.shows::<TalkAnnounceServerPacket>(ANN, TalkAnnounceClientPacket { message: hi() }, BO)
            .await?
            .player_name,
        "ann"
    );
    t.bots[ANN].command("set admin cy 1").await?;
    assert_eq!(
        t.shows::<TalkAdminServerPacket>(ANN, TalkAdminClientPacket { message: hi() }, CY)
            .await?
            .player_name,
        "ann"
    );
    let help: AdminInteractReplyServerPacket =
        t.shows(BO, AdminInteractTellClientPacket { message: hi() }, ANN).await?;
    let report: AdminInteractReplyServerPacket = t
        .shows(CY, AdminInteractReportClientPacket { reportee: "bo".into(), message: hi() }, ANN)
        .await?;
    assert_eq!(
        (help.message_type, report.message_type),
        (AdminMessageType::Message, AdminMessageType::Report)
    );

    let whisper = || TalkTellClientPacket { name: "ann".into(), message: hi() };
    t.all::<TalkTellServerPacket, _>(ANN, GlobalPlayerClientPacket {}, ANN).await?;
    assert_eq!(t.all::<TalkTellServerPacket, _>(BO, whisper(), ANN).await?, []);
    t.all::<TalkTellServerPacket, _>(ANN, GlobalRemoveClientPacket {}, ANN).await?;
    assert_eq!(t.shows::<TalkTellServerPacket>(BO, whisper(), ANN).await?.player_name, "bo");

    // A bot opens the tab as it enters.
    let backlog: TalkListServerPacket = t.game.join("di").await?.expect_packet().await?;
    assert_eq!(backlog.messages[0].message, "hi");
    t.cover::<GlobalOpenClientPacket>();
    Ok(())
}

/// Sends the two packets that are meant to do nothing. Global chat reaches a closed tab too, and no
/// client waits for an answer to the other.
pub(super) async fn no_ops(t: &mut Tour) -> Result<()> {
    t.bots[ANN].wait(seconds(1)).await?;
    let before = [ANN, BO].map(|who| t.bots[who].describe());
    t.all::<MessageOpenServerPacket, _>(ANN, GlobalCloseClientPacket {}, ANN).await?;
    t.all::<MessageOpenServerPacket, _>(
        ANN,
        SpellUseClientPacket { direction: Direction::Up },
        ANN,
    )
    .await?;
    assert_eq!([ANN, BO].map(|who| t.bots[who].describe()), before);
    t.shows::<TalkMsgServerPacket>(BO, TalkMsgClientPacket { message: "hi".into() }, ANN)
        .await
        .map(drop)
}
