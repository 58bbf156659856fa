use super::*;

#[test]
fn account_names_and_passwords_have_rules_and_ignore_the_case_of_the_name() -> Result<()> {
    TestWorld::new().harness().run(async |game| {
        let mut bot = game.connect().await?;
        for (name, password) in [
            ("abc", "secret"),
            ("seventeenletters1", "secret"),
            ("bot#1", "secret"),
            ("a'; --", "secret"),
            ("annie", "short"),
        ] {
            assert_fails(bot.create_account(name, password).await, "NotApproved");
        }
        bot.create_account("Annie", "secret").await?;
        assert_fails(bot.create_account("ANNIE", "another").await, "Exists");
        assert_fails(bot.log_in("annie", "SECRET").await, "WrongUserPassword");
        assert_eq!(bot.log_in("aNNie", "secret").await?, [""; 0]);
        Ok(())
    })
}

#[test]
fn a_connection_gets_three_wrong_passwords_and_three_new_accounts() -> Result<()> {
    TestWorld::new().harness().run(async |game| {
        let mut bot = game.connect().await?;
        for name in ["first", "second", "third"] {
            bot.create_account(name, "secret").await?;
        }
        assert_fails(bot.create_account("fourth", "secret").await, "RequestDenied");
        for name in ["first", "nobody", "third"] {
            assert!(bot.view().is_connected());
            assert_fails(bot.log_in(name, "wrong!").await, "WrongUser");
        }
        expect_closed(&mut bot).await
    })
}

#[test]
fn a_password_changes_only_with_the_old_one_and_only_on_ones_own_account() -> Result<()> {
    TestWorld::new().harness().run(async |game| {
        drop((game.join("ann").await?, game.join("bo").await?));
        let mut ann = at_menu(&game, "ann").await?;
        for (name, old, new, verdict) in [
            ("annbot", "wrong", "better", AccountReply::ChangeFailed),
            ("bobot", "simulated", "better", AccountReply::ChangeFailed),
            ("annbot", "simulated", "tiny", AccountReply::ChangeFailed),
            ("annbot", "simulated", "better", AccountReply::Changed),
        ] {
            ann.send(&AccountAgreeClientPacket {
                username: name.into(),
                old_password: old.into(),
                new_password: new.into(),
            })?;
            assert_eq!(ann.expect_packet::<AccountReplyServerPacket>().await?.reply_code, verdict);
        }
        drop(ann);
        assert_fails(at_menu(&game, "ann").await, "WrongUserPassword");
        assert_eq!(game.connect().await?.log_in("annbot", "better").await?, ["ann"]);
        at_menu(&game, "bo").await.map(drop)
    })
}

#[test]
fn an_account_has_three_characters_with_unique_names_and_deletes_in_two_steps() -> Result<()> {
    TestWorld::new().harness().run(async |game| {
        drop((game.join("ann").await?, game.join("bo").await?));
        let mut bot = at_menu(&game, "ann").await?;
        for (name, verdict) in [
            ("BO", "Exists"),
            ("x", "NotApproved"),
            ("thirteenchars", "NotApproved"),
            ("r2d2", "NotApproved"),
        ] {
            assert_fails(bot.create_character(name).await, verdict);
        }
        bot.create_character("Second").await?;
        bot.create_character("third").await?;
        assert_fails(bot.create_character("fourth").await, "was refused: Full");

        bot.delete_character("ann").await?;
        bot.create_character("fourth").await?;
        drop(bot);
        let names = game.connect().await?.log_in("annbot", "simulated").await?;
        assert_eq!(names, ["second", "third", "fourth"]);
        Ok(())
    })
}

#[test]
fn every_look_that_endlessclient_offers_is_allowed_and_no_other() -> Result<()> {
    TestWorld::new().harness().run(async |game| {
        drop(game.join("ann").await?);
        let mut bot = at_menu(&game, "ann").await?;
        for (hair_style, skin, verdict) in [
            (21, 0, CharacterReply::NotApproved),
            (1, 6, CharacterReply::NotApproved),
            (0, 5, CharacterReply::OK),
        ] {
            bot.send(&CharacterRequestClientPacket { request_string: "NEW".into() })?;
            let offer: CharacterReplyServerPacket = bot.expect_packet().await?;
            bot.send(&CharacterCreateClientPacket {
                session_id: offer.reply_code.into(),
                hair_style,
                skin,
                name: "panda".into(),
                ..Default::default()
            })?;
            assert_eq!(
                bot.expect_packet::<CharacterReplyServerPacket>().await?.reply_code,
                verdict
            );
        }
        Ok(())
    })
}

#[test]
fn a_chosen_character_comes_with_the_player_id_and_with_no_warning() -> Result<()> {
    TestWorld::new().harness().run(async |game| {
        drop(game.join("ann").await?);
        let mut bot = at_menu(&game, "ann").await?;
        bot.send(&WelcomeRequestClientPacket { character_id: 1 })?;
        let reply: WelcomeReplyServerPacket = bot.expect_packet().await?;
        let Some(WelcomeReplyServerPacketWelcomeCodeData::SelectCharacter(data)) =
            reply.welcome_code_data
        else {
            panic!("{reply:?}")
        };
        assert_eq!((data.session_id, bot.view().player_id()), (2, 2));
        assert_eq!(i32::from(data.login_message_code), 0);
        Ok(())
    })
}

#[test]
fn a_full_server_hangs_up_after_it_says_that_it_is_busy() -> Result<()> {
    TestWorld::new().set("server.max_players", 1).harness().run(async |game| {
        let (_ann, mut bo) = (game.join("ann").await?, game.connect().await?);
        bo.create_account("bobby", "secret").await?;
        assert_fails(bo.log_in("bobby", "secret").await, "was refused: Busy");
        assert!(!bo.view().is_connected());
        Ok(())
    })
}

#[test]
fn another_servers_token_is_refused_and_counts_as_no_guess() -> Result<()> {
    TestWorld::new().harness().run(async |game| {
        let mut bot = game.connect().await?;
        for _ in 0..4 {
            bot.send_body(PacketFamily::Login, PacketAction::Use, b"token")?;
            let reply: LoginReplyServerPacket = bot.expect_packet().await?;
            assert_eq!(reply.reply_code, LoginReply::WrongUserPassword);
        }
        expect_pong(&mut bot).await
    })
}

#[test]
fn another_accounts_character_or_a_made_up_session_id_closes_the_connection() -> Result<()> {
    let harness = TestWorld::new().harness();
    harness.run(async |game| {
        drop((game.join("ann").await?, game.join("bo").await?));
        let cheats: [fn(&mut Bot) -> Result<()>; 3] = [
            |bot| bot.send(&WelcomeRequestClientPacket { character_id: 2 }),
            |bot| bot.send(&CharacterTakeClientPacket { character_id: 2 }),
            |bot| bot.send(&CharacterRemoveClientPacket { session_id: 50, character_id: 1 }),
        ];
        for cheat in cheats {
            let mut bot = at_menu(&game, "ann").await?;
            cheat(&mut bot)?;
            expect_closed(&mut bot).await?;
        }
        assert_eq!(["ann", "bo"].map(|name| harness.saved(name).id), [1, 2]);
        Ok(())
    })
}

#[test]
fn of_two_logins_at_one_moment_one_gets_in() -> Result<()> {
    TestWorld::new().harness().run(async |game| {
        drop(game.join("ann").await?);
        let (first, second) = join(at_menu(&game, "ann"), at_menu(&game, "ann")).await;
        assert_fails(second, "LoggedIn");
        first?.enter("ann").await
    })
}

#[test]
fn game_packets_before_entering_do_nothing_and_a_chosen_character_is_not_saved() -> Result<()> {
    let harness = TestWorld::with_pinata().harness();
    harness.run(async |game| {
        earn_gold(&mut game.join("ann").await?).await?;
        let mut bot = at_menu(&game, "ann").await?;
        let before = harness.saved("ann");
        bot.send(&WelcomeRequestClientPacket { character_id: 1 })?;
        bot.send(&ItemJunkClientPacket {
            item: eolib::protocol::net::Item { id: GOLD, amount: 10 },
        })?;
        bot.send(&AttackUseClientPacket { direction: Direction::Down, timestamp: 0 })?;
        bot.send(&WarpAcceptClientPacket { map_id: 2, session_id: 10 })?;
        expect_pong(&mut bot).await?;
        drop(bot);
        assert_eq!(game.join("ann").await?.view().holds("Gold"), 10);
        assert_eq!(harness.saved("ann"), before);
        Ok(())
    })
}

#[test]
fn a_double_click_on_a_character_still_enters_the_game() -> Result<()> {
    TestWorld::new().harness().run(async |game| {
        drop(game.join("ann").await?);
        let mut bot = at_menu(&game, "ann").await?;
        (0..2).try_for_each(|_| bot.send(&WelcomeRequestClientPacket { character_id: 1 }))?;
        let first: WelcomeReplyServerPacket = bot.expect_packet().await?;
        let Some(WelcomeReplyServerPacketWelcomeCodeData::SelectCharacter(data)) =
            first.welcome_code_data
        else {
            panic!()
        };
        bot.send(&WelcomeMsgClientPacket { session_id: data.session_id, character_id: 1 })?;
        bot.expect("to enter", |view| view.hp() > 0).await
    })
}
