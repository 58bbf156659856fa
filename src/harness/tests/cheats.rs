//! What a changed client might try on its session. Cheats within one map are tested in `sim`.

use eolib::protocol::Gender;

use super::*;
use crate::protocol::geometry::at;

/// Returns the session id for entering the game.
async fn choose(bot: &mut Bot, character_id: i32) -> Result<i32> {
    bot.send(&WelcomeRequestClientPacket { character_id })?;
    match bot.expect_packet::<WelcomeReplyServerPacket>().await?.welcome_code_data {
        Some(WelcomeReplyServerPacketWelcomeCodeData::SelectCharacter(data)) => Ok(data.session_id),
        other => panic!("{other:?}"),
    }
}

#[test]
fn going_in_and_out_of_a_warp_is_no_way_to_swing_faster() -> Result<()> {
    let setup =
        TestWorld::new().warp((6, 5), "to = [1, 5, 5]").spawn_with("Sheep", (5, 6), "speed = 7");
    setup.set("rules.warp_pull_seconds", 0).harness().run(async |game| {
        let mut ann = game.join("ann").await?;
        for turn in 0..50 {
            let (direction, timestamp) = (Direction::Right, turn * 200 + 100);
            ann.send(&AttackUseClientPacket { direction: Direction::Down, timestamp: turn * 200 })?;
            let walk_action = WalkAction { direction, timestamp, coords: at(6, 5) };
            ann.send(&WalkPlayerClientPacket { walk_action })?;
            ann.wait(SECOND / 10).await?;
        }
        let (mut hits, mut warps) = (0, 0);
        while ann.expect_packet::<NpcReplyServerPacket>().await.is_ok() {
            hits += 1;
        }
        while ann.expect_packet::<WarpAgreeServerPacket>().await.is_ok() {
            warps += 1;
        }
        assert!(hits > 0 && warps > 0, "{hits} hits and {warps} warps");
        assert!(hits * 500 + warps * 440 <= 5000 + 1440, "{hits} hits and {warps} warps in 5 s");
        Ok(())
    })
}

#[test]
fn a_true_session_id_does_not_delete_or_enter_as_another_accounts_character() -> Result<()> {
    let harness = TestWorld::new().harness();
    harness.run(async |game| {
        drop((game.join("ann").await?, game.join("bo").await?));
        let mut bot = at_menu(&game, "ann").await?;
        bot.send(&CharacterTakeClientPacket { character_id: 1 })?;
        let CharacterPlayerServerPacket { session_id, .. } = bot.expect_packet().await?;
        bot.send(&CharacterRemoveClientPacket { session_id, character_id: 2 })?;
        expect_closed(&mut bot).await?;
        assert_eq!(["ann", "bo"].map(|name| harness.saved(name).id), [1, 2]);

        let (mut witness, mut bot) = (game.join("cy").await?, at_menu(&game, "ann").await?);
        let session_id = choose(&mut bot, 1).await?;
        bot.send(&WelcomeMsgClientPacket { session_id, character_id: 2 })?;
        witness.wait(SECOND).await?;
        assert_eq!(Vec::from_iter(witness.view().players().map(|it| it.name.clone())), ["ann"]);
        Ok(())
    })
}

#[test]
fn each_step_of_the_menu_needs_the_session_id_that_was_issued_for_it() -> Result<()> {
    let harness = TestWorld::new().harness();
    harness.run(async |game| {
        drop(game.join("ann").await?);
        let cheats: [fn(&mut Bot, i32) -> Result<()>; 2] = [
            |bot, session_id| bot.send(&WelcomeMsgClientPacket { session_id, character_id: 1 }),
            |bot, session_id| {
                let wanted = WelcomeAgreeClientPacketFileTypeData::Emf(Default::default());
                let (file_type, file_type_data) = (FileType::Emf, Some(wanted));
                bot.send(&WelcomeAgreeClientPacket { file_type, session_id, file_type_data })
            },
        ];
        for cheat in cheats {
            let mut bot = at_menu(&game, "ann").await?;
            let session_id = choose(&mut bot, 1).await?;
            cheat(&mut bot, session_id + 1)?;
            expect_closed(&mut bot).await?;
        }

        // This id is true, but it is for a deletion.
        let mut bot = at_menu(&game, "ann").await?;
        bot.send(&CharacterTakeClientPacket { character_id: 1 })?;
        let CharacterPlayerServerPacket { session_id, .. } = bot.expect_packet().await?;
        let (gender, name) = (Gender::Female, "second".into());
        let (hair_style, hair_color, skin) = (1, 0, 0);
        bot.send(&CharacterCreateClientPacket {
            session_id,
            gender,
            hair_style,
            hair_color,
            skin,
            name,
        })?;
        expect_closed(&mut bot).await?;

        let mut bot = game.connect().await?;
        let (username, password) = ("bobot".into(), "simulated".into());
        bot.send(&AccountCreateClientPacket {
            session_id: 50,
            username,
            password,
            ..Default::default()
        })?;
        expect_closed(&mut bot).await?;
        assert_fails(at_menu(&game, "bo").await, "WrongUser");
        assert_eq!(lock(&harness.pretend.driver).store.characters.len(), 1);
        Ok(())
    })
}

#[test]
fn a_warp_that_was_never_offered_or_is_used_up_moves_nobody_and_gives_no_map() -> Result<()> {
    TestWorld::new().warp((6, 5), "to = [2, 3, 4]").harness().run(async |game| {
        let mut ann = game.join("ann").await?;
        ann.walk_to(6, 5).await?;
        let used = ann.expect_packet::<WarpRequestServerPacket>().await?.session_id;
        ann.walk_to(3, 6).await?;
        while ann.expect_packet::<InitInitServerPacket>().await.is_ok() {}
        ann.expect_packet::<WarpAgreeServerPacket>().await?;
        for session_id in [used, used + 1, 0] {
            ann.send(&WarpTakeClientPacket { map_id: 1, session_id })?;
            ann.send(&WarpAcceptClientPacket { map_id: 1, session_id })?;
        }
        assert_fails(ann.expect_packet::<InitInitServerPacket>().await, "within");
        assert_fails(ann.expect_packet::<WarpAgreeServerPacket>().await, "within");
        ann.walk_to(3, 7).await?;
        assert_eq!(ann.view().map(), 2);
        Ok(())
    })
}
