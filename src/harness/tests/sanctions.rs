//! Sanctions that meet a player who is not simply standing in the game.

use super::*;
use crate::records::{Ban, Caller, Change};

/// Returns a world whose map 2 is the jail.
fn setup() -> TestWorld {
    TestWorld::new().set("jail", "[2, 9, 9]")
}

/// Ann is of level 5, and Bo has played and left. Bo's character and account have the id 2.
fn play(setup: TestWorld, scenario: impl AsyncFnOnce(&Harness, Gateway, Bot) -> Result<()>) {
    let harness = setup.harness();
    let played = harness.run(async |game| {
        let mut ann = game.join("ann").await?;
        assert!(harness.set_admin("ann", 5));
        drop(game.join("bo").await?);
        ann.wait(SECOND).await?;
        scenario(&harness, game, ann).await
    });
    played.unwrap();
}

impl Harness {
    fn change_from_outside(&self, change: Change) {
        assert!(lock(&self.pretend.driver).change_from_outside(change));
    }
}

/// Returns Bo's client, with the character chosen but not yet in the game.
async fn downloading(game: &Gateway) -> Result<Bot> {
    let mut bo = at_menu(game, "bo").await?;
    bo.send(&WelcomeRequestClientPacket { character_id: 2 })?;
    bo.expect_packet::<WelcomeReplyServerPacket>().await.map(|_| bo)
}

fn finish_entering(bo: &mut Bot) -> Result<()> {
    bo.send(&WelcomeMsgClientPacket { session_id: bo.view().player_id(), character_id: 2 })
}

/// Leaves Bo offline, at the menu, downloading or in the game.
async fn bo_at(stage: usize, game: &Gateway) -> Result<Option<Bot>> {
    Ok(match stage {
        0 => None,
        1 => Some(at_menu(game, "bo").await?),
        2 => Some(downloading(game).await?),
        _ => Some(game.join("bo").await?),
    })
}

#[test]
fn a_mute_a_freeze_the_jail_and_a_demotion_hold_at_every_stage_of_a_login() {
    for stage in 0..4 {
        play(setup(), async |harness, game, mut ann| {
            assert!(harness.set_admin("bo", 3));
            let bo = bo_at(stage, &game).await?;
            for line in ["smute bo 1h", "freeze bo", "sjail bo", "set admin bo 0"] {
                ann.command(line).await?;
            }
            let mut bo = match bo {
                Some(bo) => bo,
                None => at_menu(&game, "bo").await?,
            };
            match stage {
                0 | 1 => bo.enter("bo").await?,
                2 => finish_entering(&mut bo)?,
                _ => {}
            }
            bo.send(&TalkReportClientPacket { message: "$announce free".into() })?;
            bo.send(&TalkMsgClientPacket { message: "free".into() })?;
            bo.expect("the jail", |view| (view.map(), view.tile()) == (2, (9, 9))).await?;
            bo.expect_packet::<WalkCloseServerPacket>().await?;
            drop(bo);
            ann.wait(SECOND).await?;
            let CharacterRecord { admin, repute, standing, .. } = harness.saved("bo");
            assert_eq!((admin, repute.frozen, standing.spot.map), (0, true, 2), "{stage}");
            assert!(repute.muted_until_ms > 0 && !ann.view().heard("free"), "{stage}");

            for line in ["unmute bo", "unfreeze bo", "free bo"] {
                assert_eq!(ann.command(line).await?, ["Done. bo is not in the game."]);
            }
            let mut bo = game.join("bo").await?;
            bo.walk_to(7, 5).await?;
            bo.say("thanks").await?;
            ann.expect("bo's thanks", |view| view.heard("thanks")).await
        });
    }
}

#[test]
fn a_kick_a_ban_and_a_new_password_end_a_session_at_every_stage_and_by_either_route() {
    let of = Caller { account: "bobot".into(), ..Caller::default() };
    let routes = [
        Ok("kick bo"),
        Ok("ban bo"),
        Ok("password bo sesame"),
        Err(Change::Ban(Ban { of, ..Ban::default() }.into())),
        Err(Change::Password { account: 2, hash: "sesame".into() }),
    ];
    for (stage, route) in (1..4).flat_map(|stage| routes.clone().map(|route| (stage, route))) {
        play(setup(), async |harness, game, mut ann| {
            let mut bo = bo_at(stage, &game).await?.unwrap();
            match route {
                Ok(line) => drop(ann.command(line).await?),
                Err(change) => harness.change_from_outside(change),
            }
            expect_closed(&mut bo).await?;
            expect_pong(&mut ann).await
        });
    }
}

#[test]
fn a_level_from_the_command_line_holds_at_every_stage_of_a_login() {
    for stage in 1..4 {
        play(setup(), async |harness, game, mut ann| {
            assert!(harness.set_admin("bo", 4));
            let mut bo = bo_at(stage, &game).await?.unwrap();
            assert!(harness.set_admin("bo", 1));
            match stage {
                1 => bo.enter("bo").await?,
                2 => finish_entering(&mut bo)?,
                _ => {}
            }
            bo.send(&TalkReportClientPacket { message: "$si gold".into() })?;
            let refusal = "Not done: $spawnitem needs admin level 4, and you have 1";
            bo.expect("a refusal", |view| view.heard(refusal)).await?;
            drop(bo);
            ann.wait(SECOND).await.map(|()| assert_eq!(harness.saved("bo").admin, 1))
        });
    }
}

#[test]
fn nobody_sanctions_a_better_who_is_offline_or_at_the_menu() {
    play(setup(), async |harness, game, mut ann| {
        assert!(harness.set_admin("bo", 5));
        assert_fails(ann.command("mute bo").await, "you do not outrank bo");
        assert_fails(ann.command("mute zed").await, "there is no character zed");
        assert_fails(ann.command("free bo").await, "you do not outrank bo");
        let mut bo = at_menu(&game, "bo").await?;
        bo.create_character("alt").await?;
        assert_fails(ann.command("kick alt").await, "you do not outrank the account of alt");
        expect_pong(&mut bo).await
    });
}

#[test]
fn a_sanction_that_crosses_a_logout_is_not_lost() {
    play(setup(), async |harness, game, mut ann| {
        let bo = game.join("bo").await?;
        // Bo's last save waits for the store, so the hub still lists Bo, whom no map has.
        harness.stall_store(true);
        drop(bo);
        ann.wait(SECOND / 2).await?;
        ann.send(&TalkReportClientPacket { message: "$jail bo".into() })?;
        ann.send(&TalkReportClientPacket { message: "$freeze bo".into() })?;
        ann.wait(SECOND / 2).await?;
        harness.stall_store(false);
        let bo = game.join("bo").await?;
        assert_eq!((bo.view().map(), harness.saved("bo").repute.frozen), (2, true));

        ann.send(&TalkReportClientPacket { message: "$free bo".into() })?;
        drop(bo);
        game.join("bo").await.map(|bo| assert_eq!(bo.view().map(), 1))
    });
}

#[test]
fn one_who_puts_off_the_warp_to_jail_is_jailed_already() {
    play(setup(), async |_, game, mut ann| {
        let mut bo = game.join("bo").await?;
        bo.hold_warps(true);
        ann.command("jail bo").await?;
        bo.send(&TalkMsgClientPacket { message: "help".into() })?;
        bo.expect("a refusal", |view| view.heard("You cannot do that in jail.")).await?;
        ann.command("free bo").await.map(drop)
    });
}

#[test]
fn death_is_no_way_out_of_jail_with_a_logout_or_without() {
    for logs_out in [false, true] {
        play(setup(), async |_, game, mut ann| {
            let mut bo = game.join("bo").await?;
            for line in ["hide", "jail bo", "warp 2 9 10"] {
                ann.command(line).await?;
            }
            bo.expect("the jail", |view| view.map() == 2).await?;
            bo.hold_warps(true);
            ann.command("snpc reaper").await?;
            bo.expect("to die", |view| view.deaths() == 1).await?;
            ann.command("dnpc").await?;
            if logs_out {
                drop(bo);
                bo = game.join("bo").await?;
            }
            bo.hold_warps(false);
            bo.wait(5 * SECOND).await?;
            assert_eq!((bo.view().map(), bo.view().tile(), bo.view().hp() > 0), (2, (9, 9), true));
            Ok(())
        });
    }
}

#[test]
fn a_character_that_is_sanctioned_at_the_menu_stays_listed_when_it_is_deleted() {
    for line in ["jail bo", "mute bo", "freeze bo"] {
        play(setup(), async |harness, game, mut ann| {
            let mut bo = at_menu(&game, "bo").await?;
            ann.command(line).await?;
            assert_fails(bo.delete_character("bo").await, "is still listed");
            assert_eq!(harness.saved("bo").id, 2);
            expect_pong(&mut bo).await
        });
    }
}

#[test]
fn a_password_that_is_reset_during_a_login_lets_nobody_in() {
    play(setup(), async |harness, game, _ann| {
        let mut bo = game.connect().await?;
        harness.stall_store(true);
        bo.send(&LoginRequestClientPacket {
            username: "bobot".into(),
            password: "simulated".into(),
        })?;
        bo.wait(SECOND / 2).await?;
        // It is saved after the old hash has been read, and before the account is taken.
        lock(&harness.pretend.driver)
            .shared
            .queues()
            .store
            .save(vec![Change::Password { account: 2, hash: "sesame".into() }]);
        harness.stall_store(false);
        let reply: LoginReplyServerPacket = bo.expect_packet().await?;
        assert_eq!(reply.reply_code, LoginReply::WrongUserPassword);
        expect_closed(&mut bo).await
    });
}

#[test]
fn a_player_who_changes_their_own_password_is_not_taken_for_one_who_was_reset() {
    play(setup(), async |harness, game, _ann| {
        let mut bo = at_menu(&game, "bo").await?;
        bo.send(&AccountAgreeClientPacket {
            username: "bobot".into(),
            old_password: "simulated".into(),
            new_password: "better".into(),
        })?;
        bo.expect_packet::<AccountReplyServerPacket>().await?;
        assert!(harness.set_admin("bo", 1));
        bo.enter("bo").await
    });
}

#[test]
fn an_admin_who_loses_the_right_to_hide_is_seen_again() {
    for route in ["game", "command line", "reload", "offline"] {
        play(setup(), async |harness, game, mut ann| {
            assert!(harness.set_admin("bo", 3));
            let mut bo = game.join("bo").await?;
            bo.command("hide").await?;
            ann.expect("bo to vanish", |view| view.players().count() == 0).await?;
            match route {
                "game" => drop(ann.command("set admin bo 2").await?),
                "command line" => assert!(harness.set_admin("bo", 2)),
                "reload" => harness.reload(&setup().set("commands.hide", 4).world()),
                _ => {
                    drop(bo);
                    ann.wait(SECOND).await?;
                    assert!(harness.set_admin("bo", 2));
                    bo = game.join("bo").await?;
                }
            }
            ann.expect("to see bo", |view| view.players().count() == 1).await?;
            assert_eq!(bo.who_is_online().await?, ["ann", "bo"], "{route}");
            Ok(())
        });
    }
}

#[test]
fn a_hidden_admin_is_in_no_party_and_is_not_named_to_players() {
    play(setup(), async |_, game, mut ann| {
        let (mut bo, mut cy) = (game.join("bo").await?, game.join("cy").await?);
        ann.invite("bo").await?;
        bo.accept_party().await?;
        ann.invite("cy").await?;
        ann.command("hide").await?;
        bo.expect("the party to end", |view| view.party().is_empty()).await?;
        assert_fails(cy.accept_party().await, "no longer");
        ann.invite("bo").await?;
        let refusal = "You cannot do that while you are hidden.";
        ann.expect("a refusal", |view| view.heard(refusal)).await?;

        for line in ["global", "announce hush", "mute cy 1h", "jail cy", "kick cy", "ban cy"] {
            ann.command(line).await?;
        }
        for deed in ["muted", "jailed", "kicked", "banned"] {
            assert!(bo.view().heard(&format!("cy has been {deed} by an admin.")), "{deed}");
        }
        assert!(bo.view().heard("an admin has locked global chat."));
        assert_eq!(bo.expect_packet::<TalkAnnounceServerPacket>().await?.player_name, "an admin");
        assert_eq!(cy.expect_packet::<TalkSpecServerPacket>().await?.admin_name, "an admin");
        Ok(())
    });
}

#[test]
fn a_mute_during_the_downloads_holds_for_words_that_are_sent_with_the_entry() {
    play(setup(), async |_, game, mut ann| {
        let mut bo = downloading(&game).await?;
        ann.command("smute bo 1h").await?;
        finish_entering(&mut bo)?;
        bo.send(&TalkReportClientPacket { message: "free".into() })?;
        ann.expect("bo", |view| view.players().count() == 1).await?;
        ann.wait(SECOND).await.map(|()| assert!(!ann.view().heard("free")))
    });
}

#[test]
fn one_who_is_jailed_during_a_warp_is_jailed_between_the_two_warps() {
    play(setup().warp((6, 5), "to = [1, 30, 30]"), async |_, game, mut ann| {
        let mut bo = game.join("bo").await?;
        bo.hold_warps(true);
        bo.step(Direction::Right).await?;
        ann.command("sjail bo").await?;
        let session_id = bo.expect_packet::<WarpRequestServerPacket>().await?.session_id;
        bo.send(&WarpAcceptClientPacket { map_id: 1, session_id })?;
        assert_eq!(bo.expect_packet::<WarpRequestServerPacket>().await?.map_id, 2);
        bo.send(&TalkMsgClientPacket { message: "free".into() })?;
        ann.wait(SECOND).await.map(|()| assert!(!ann.view().heard("free")))
    });
}
