//! Items, services, fights, parties and trade.

use tilekeep::eolib::protocol::net::PartyRequestType;

use super::*;

const FANGS: ThreeItem = ThreeItem { id: FANG, amount: 2 };

pub(super) async fn items(t: &mut Tour) -> Result<()> {
    let dropped: ItemDropServerPacket = t
        .ask(ItemDropClientPacket { item: FANGS, coords: ByteCoords { x: 0xFF, y: 0xFF } })
        .await?;
    assert_eq!(
        t.ask::<ItemGetServerPacket>(ItemGetClientPacket { item_index: dropped.item_index })
            .await?
            .taken_item,
        FANGS
    );
    assert_eq!(
        t.ask::<ItemJunkServerPacket>(ItemJunkClientPacket { item: Item { id: FANG, amount: 1 } })
            .await?
            .remaining_amount,
        8
    );
    assert_eq!(
        t.ask::<ItemReplyServerPacket>(ItemUseClientPacket { item_id: TOME }).await?.used_item,
        Item { id: TOME, amount: 0 }
    );
    assert_eq!(
        t.ask::<PaperdollAgreeServerPacket>(PaperdollAddClientPacket { item_id: HARP, sub_loc: 0 })
            .await?
            .remaining_amount,
        0
    );
    assert_eq!(
        t.ask::<PaperdollRemoveServerPacket>(PaperdollRemoveClientPacket {
            item_id: HARP,
            sub_loc: 0
        })
        .await?
        .item_id,
        HARP
    );

    assert_eq!(
        t.ask::<ChestOpenServerPacket>(ChestOpenClientPacket { coords: at(5, 3) }).await?.items,
        []
    );
    assert_eq!(
        t.ask::<ChestReplyServerPacket>(ChestAddClientPacket { coords: at(5, 3), add_item: FANGS })
            .await?
            .items,
        [FANGS]
    );
    assert_eq!(
        t.ask::<ChestGetServerPacket>(ChestTakeClientPacket {
            coords: at(5, 3),
            take_item_id: FANG
        })
        .await?
        .taken_item,
        FANGS
    );
    assert_eq!(
        t.ask::<LockerOpenServerPacket>(LockerOpenClientPacket { locker_coords: at(3, 3) })
            .await?
            .locker_items,
        []
    );
    assert_eq!(
        t.ask::<LockerReplyServerPacket>(LockerAddClientPacket {
            locker_coords: at(3, 3),
            deposit_item: FANGS
        })
        .await?
        .locker_items,
        [FANGS]
    );
    assert_eq!(
        t.ask::<LockerGetServerPacket>(LockerTakeClientPacket {
            locker_coords: at(3, 3),
            take_item_id: FANG
        })
        .await?
        .taken_item,
        FANGS
    );
    Ok(())
}

pub(super) async fn services(t: &mut Tour) -> Result<()> {
    let session_id =
        t.ask::<ShopOpenServerPacket>(ShopOpenClientPacket { npc_index: 1 }).await?.session_id;
    let fang = || Item { id: FANG, amount: 1 };
    assert_eq!(
        t.ask::<ShopBuyServerPacket>(ShopBuyClientPacket { buy_item: fang(), session_id })
            .await?
            .gold_amount,
        49_990
    );
    assert_eq!(
        t.ask::<ShopSellServerPacket>(ShopSellClientPacket { sell_item: fang(), session_id })
            .await?
            .gold_amount,
        49_994
    );
    assert_eq!(
        t.ask::<ShopCreateServerPacket>(ShopCreateClientPacket { craft_item_id: TOME, session_id })
            .await?
            .craft_item_id,
        TOME
    );

    let session_id =
        t.ask::<BankOpenServerPacket>(BankOpenClientPacket { npc_index: 2 }).await?.session_id;
    assert_eq!(
        t.ask::<BankReplyServerPacket>(BankAddClientPacket { amount: 5, session_id })
            .await?
            .gold_bank,
        5
    );
    assert_eq!(
        t.ask::<BankReplyServerPacket>(BankTakeClientPacket { amount: 2, session_id })
            .await?
            .gold_bank,
        3
    );
    assert_eq!(t.ask::<LockerBuyServerPacket>(LockerBuyClientPacket {}).await?.locker_upgrades, 1);

    t.bots[ANN].use_item("Tome").await?;
    let stat = Some(StatSkillAddClientPacketActionTypeData::Stat(
        StatSkillAddClientPacketActionTypeDataStat { stat_id: StatId::Str },
    ));
    assert_eq!(
        t.ask::<StatSkillPlayerServerPacket>(StatSkillAddClientPacket {
            action_type: TrainType::Stat,
            action_type_data: stat
        })
        .await?
        .stat_points,
        2
    );
    let session_id = t
        .ask::<StatSkillOpenServerPacket>(StatSkillOpenClientPacket { npc_index: 3 })
        .await?
        .session_id;
    assert_eq!(
        t.ask::<StatSkillTakeServerPacket>(StatSkillTakeClientPacket { session_id, spell_id: 4 })
            .await?
            .spell_id,
        4
    );
    assert_eq!(
        t.ask::<StatSkillRemoveServerPacket>(StatSkillRemoveClientPacket {
            session_id,
            spell_id: 4
        })
        .await?
        .spell_id,
        4
    );
    assert_eq!(
        t.ask::<StatSkillJunkServerPacket>(StatSkillJunkClientPacket { session_id })
            .await?
            .stats
            .stat_points,
        3
    );
    Ok(())
}

async fn chant(t: &mut Tour, spell_id: i32) -> Result<i32> {
    let seen: SpellRequestServerPacket =
        t.shows(ANN, SpellRequestClientPacket { spell_id, timestamp: t.timestamp }, BO).await?;
    assert_eq!(seen.spell_id, spell_id);
    Ok(t.timestamp)
}

pub(super) async fn fights(t: &mut Tour) -> Result<()> {
    assert_eq!(
        t.ask::<NpcReplyServerPacket>(AttackUseClientPacket {
            direction: Direction::Down,
            timestamp: t.timestamp
        })
        .await?
        .npc_index,
        10
    );
    let timestamp = chant(t, 1).await?;
    assert_eq!(
        t.ask::<SpellTargetSelfServerPacket>(SpellTargetSelfClientPacket {
            direction: Direction::Up,
            spell_id: 1,
            timestamp
        })
        .await?
        .spell_id,
        1
    );
    let (timestamp, victim_id) = (chant(t, 1).await?, t.id(BO));
    let on_bo = SpellTargetOtherClientPacket {
        target_type: SpellTargetType::Player,
        previous_timestamp: 0,
        spell_id: 1,
        victim_id,
        timestamp,
    };
    assert_eq!(t.shows::<SpellTargetOtherServerPacket>(ANN, on_bo, BO).await?.victim_id, victim_id);
    let timestamp = chant(t, 2).await?;
    assert_eq!(
        t.ask::<SpellTargetGroupServerPacket>(SpellTargetGroupClientPacket {
            spell_id: 2,
            timestamp
        })
        .await?
        .spell_id,
        2
    );
    Ok(())
}

pub(super) async fn company(t: &mut Tour) -> Result<()> {
    let (ann, player_id, request_type) = (t.id(ANN), t.id(BO), PartyRequestType::Invite);
    assert_eq!(
        t.shows::<PartyRequestServerPacket>(
            ANN,
            PartyRequestClientPacket { request_type, player_id },
            BO
        )
        .await?
        .player_name,
        "ann"
    );
    assert_eq!(
        t.shows::<PartyCreateServerPacket>(
            BO,
            PartyAcceptClientPacket { request_type, inviter_player_id: ann },
            ANN
        )
        .await?
        .members
        .len(),
        2
    );
    assert_eq!(
        t.ask::<PartyListServerPacket>(PartyTakeClientPacket { members_count: 0 })
            .await?
            .members
            .len(),
        2
    );
    assert_eq!(
        t.shows::<TalkOpenServerPacket>(ANN, TalkOpenClientPacket { message: "hi".into() }, BO)
            .await?
            .player_id,
        ann
    );
    t.shows::<PartyCloseServerPacket>(ANN, PartyRemoveClientPacket { player_id }, BO).await?;

    assert_eq!(
        t.shows::<TradeRequestServerPacket>(ANN, TradeRequestClientPacket { player_id }, BO)
            .await?
            .partner_player_id,
        ann
    );
    assert_eq!(
        t.shows::<TradeOpenServerPacket>(BO, TradeAcceptClientPacket { player_id: ann }, ANN)
            .await?
            .partner_player_id,
        player_id
    );
    let offered = |reply: TradeReplyServerPacket| {
        reply.trade_data.iter().map(|offer| offer.items.len()).sum::<usize>()
    };
    assert_eq!(
        offered(
            t.shows(ANN, TradeAddClientPacket { add_item: Item { id: GOLD, amount: 5 } }, BO)
                .await?
        ),
        1
    );
    assert!(
        t.shows::<TradeAgreeServerPacket>(ANN, TradeAgreeClientPacket { agree: true }, BO)
            .await?
            .agree
    );
    assert_eq!(offered(t.shows(ANN, TradeRemoveClientPacket { item_id: GOLD }, BO).await?), 0);
    assert_eq!(
        t.shows::<TradeCloseServerPacket>(ANN, TradeCloseClientPacket {}, BO)
            .await?
            .partner_player_id,
        ann
    );
    Ok(())
}
