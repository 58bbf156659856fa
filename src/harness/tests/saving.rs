use super::*;

fn saved_gold(harness: &Harness) -> i32 {
    let driver = lock(&harness.pretend.driver);
    let held =
        driver.store.characters.values().filter_map(|(_, record)| record.items.get(&GOLD).copied());
    held.chain(driver.store.maps.values().flat_map(|map| &map.ground).map(|stack| stack.amount))
        .sum()
}

#[test]
fn a_player_hears_of_a_gain_only_after_its_commit_and_onlookers_at_once() -> Result<()> {
    let harness = TestWorld::with_pinata().harness();
    harness.run(async |game| {
        let (mut ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
        harness.stall_store(true);
        ann.swing(Direction::Down).await?;
        bo.say("well done").await?;
        ann.wait(SECOND).await?;
        assert_eq!(bo.view().ground().count(), 1);
        assert_eq!(
            (ann.view().experience(), ann.view().heard("well done")),
            (0, false),
            "later packets queue behind"
        );
        harness.stall_store(false);
        ann.expect("its kill", |view| view.experience() == 10 && view.heard("well done")).await
    })
}

#[test]
fn a_step_whose_answer_waits_for_an_earlier_save_has_that_committed_at_once() -> Result<()> {
    let harness = TestWorld::with_pinata().harness();
    let is_urgent = || lock(&harness.pretend.driver).shared.queues().store.is_urgent();
    harness.run(async |game| {
        let (mut ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
        earn_gold(&mut ann).await?;
        ann.set_patience(SECOND / 10);
        harness.stall_store(true);
        // The first drop's commit begins, and the second waits for the next.
        for _ in 0..2 {
            ann.drop_item("Gold", 1).await.unwrap_err();
        }
        bo.step(Direction::Left).await?;
        assert!(!is_urgent());
        ann.step(Direction::Right).await.unwrap_err();
        assert!(is_urgent());
        Ok(())
    })
}

#[test]
fn a_crash_at_any_point_of_a_hand_over_keeps_the_total_and_all_that_was_told() -> Result<()> {
    for moves_committed in 0..=2 {
        let harness =
            TestWorld::with_pinata().set("rules.player_drop_protection_seconds", 0).harness();
        harness.run(async |game| {
            let (mut ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
            earn_gold(&mut ann).await?;
            [&mut ann, &mut bo].into_iter().for_each(|bot| bot.set_patience(SECOND / 2));
            harness.stall_store(moves_committed < 1);
            assert_eq!(ann.drop_item("Gold", 4).await.is_ok(), moves_committed >= 1);
            harness.stall_store(moves_committed < 2);
            assert_eq!(bo.pick_up("Gold").await.is_ok(), moves_committed == 2);
            let told = [&ann, &bo].map(|bot| bot.view().holds("Gold"));
            harness.crash();

            let (ann, bo) = (game.join("ann").await?.view(), game.join("bo").await?.view());
            assert_eq!([&ann, &bo].map(|view| view.holds("Gold")), told);
            assert_eq!(told[0] + told[1] + bo.ground().map(|stack| stack.amount).sum::<i32>(), 10);
            Result::Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn a_drop_and_its_protection_outlast_a_crash() -> Result<()> {
    let harness = TestWorld::with_pinata().harness();
    harness.run(async |game| {
        game.join("ann").await?.attack("Pinata").await?;
        harness.crash();
        assert_fails(game.join("bo").await?.pick_up("Gold").await, "it is protected");
        assert_eq!(game.join("ann").await?.pick_up("Gold").await?, 10);
        Ok(())
    })
}

#[test]
fn an_account_stays_leased_until_its_last_batch_is_committed() -> Result<()> {
    let harness = TestWorld::new().harness();
    harness.run(async |game| {
        let (mut ann, mut site) = (game.join("ann").await?, game.connect().await?);
        ann.walk_to(8, 5).await?;
        harness.stall_store(true);
        drop(ann);
        for (stalled, online) in [(true, 1), (false, 0)] {
            harness.stall_store(stalled);
            site.wait(SECOND).await?;
            site.send(&PlayersListClientPacket {})?;
            let reply: InitInitServerPacket = site.expect_packet().await?;
            let Some(InitInitServerPacketReplyCodeData::PlayersListFriends(list)) =
                reply.reply_code_data
            else {
                panic!("{reply:?}")
            };
            assert_eq!(list.players_list.players.len(), online);
        }
        assert_eq!(game.join("ann").await?.view().tile(), (8, 5));
        Ok(())
    })
}

#[test]
fn a_stalled_store_refuses_at_2_s_disconnects_at_30_s_and_then_loses_nothing() -> Result<()> {
    let harness = TestWorld::with_pinata().set("server.ping_seconds", 5).harness();
    harness.run(async |game| {
        let (mut ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
        earn_gold(&mut bo).await?;
        drop(game.join("cy").await?);
        bo.wait(SECOND).await?;
        harness.stall_store(true);
        ann.swing(Direction::Down).await?;
        bo.wait(2 * SECOND).await?;
        assert_fails(bo.junk("Gold", 1).await, "The server cannot save just now");
        assert_fails(at_menu(&game, "cy").await, "Busy");
        bo.walk_to(9, 5).await?;
        ann.wait(24 * SECOND).await?;
        expect_closed(&mut ann).await?;
        expect_closed(&mut bo).await?;

        harness.stall_store(false);
        assert_eq!(game.join("ann").await?.view().experience(), 10);
        assert_eq!(game.join("bo").await?.view().tile(), (9, 5));
        assert_eq!(saved_gold(&harness), 20);
        Ok(())
    })
}

#[test]
fn items_that_the_content_lacks_survive_a_login_and_a_save() -> Result<()> {
    let harness = TestWorld::with_pinata().harness();
    harness.run(async |game| {
        drop(game.join("ann").await?);
        game.connect().await?.wait(SECOND).await?;
        lock(&harness.pretend.driver).store.characters.values_mut().for_each(|(_, record)| {
            (record.standing.spot.map, record.class, record.items) = (77, 9, [(99, 3)].into())
        });
        let inventory = crate::records::Holder::Character(1, crate::records::Pocket::Inventory);
        lock(&harness.pretend.driver).store.balances.add(inventory, 99, 3);
        earn_gold(&mut game.join("ann").await?).await
    })?;
    assert_eq!(harness.saved("ann").items, [(GOLD, 10), (99, 3)].into());
    Ok(())
}

#[test]
fn a_thousand_players_who_disconnect_at_once_are_all_saved() -> Result<()> {
    let maps: String = (1..52).map(|id| format!("[[map]]\nid = {id}\ngrid = '...'\n")).collect();
    let harness =
        Harness::new(&crate::World::inline(&format!("server.max_players = 1001\n{maps}")).unwrap());
    let name = |number: usize| {
        String::from_iter([100, 10, 1].map(|place| char::from(b'a' + (number / place % 10) as u8)))
    };
    harness.run(async |game| {
        for number in 0..1000 {
            drop(game.join(&name(number)).await?);
        }
        let mut witness = game.join("witness").await?;
        witness.wait(SECOND).await?;
        for (_, record) in lock(&harness.pretend.driver).store.characters.values_mut() {
            record.standing.spot =
                crate::content::Spot { map: 2 + record.id % 50, tile: Default::default() };
        }
        let names: Vec<String> = (0..1000).map(name).collect();
        let mut bots = join_all(names.iter().map(|name| game.join(name)))
            .await
            .into_iter()
            .collect::<Result<Vec<Bot>>>()?;
        join_all(bots.iter_mut().map(Bot::sit)).await.into_iter().try_for_each(|sat| sat)?;
        assert!(!harness.saved("aaa").standing.sitting);
        drop(bots);
        assert!(witness.step(Direction::Left).await?);
        assert!(names.iter().all(|name| harness.saved(name).standing.sitting));
        Ok(())
    })
}
