//! Commands, bans and reports.

use super::*;

#[test]
fn nobody_is_an_admin_by_being_first_and_a_players_dollar_is_chat() -> Result<()> {
    play(async |city| {
        let (mut ann, mut bo) = (city.join("ann").await?, city.join("bo").await?);
        ann.say("$si gold 5").await?;
        bo.expect("the line", |view| view.heard("$si gold 5")).await?;
        let mut gm = city.admin("gm", 4).await?;
        assert_eq!(gm.command("si gold 7").await?, ["Made 7 Gold."]);
        assert_refused(gm.command("reload").await, "needs admin level 5");
        assert_eq!(
            (ann.view().holds("Gold"), gm.view().holds("Gold"), bo.view().heard("$si gold 7")),
            (1000, 1007, false)
        );
        Ok(())
    })
}

#[test]
fn a_timed_ban_kicks_says_how_long_outlasts_a_crash_and_ends() -> Result<()> {
    play(async |city| {
        let (mut gm, mut bo) = (city.admin("gm", 4).await?, city.join("bo").await?);
        let told = gm.command("ban bo 10m -- address spam").await?;
        assert_eq!(
            told,
            ["bo has been banned by gm.", "Banned bobot for 10m, by gm: address spam"]
        );
        expect_closed(&mut bo).await?;
        city.harness.crash();
        assert_eq!(ban_of(&city.game, "bo").await?, Some(10));
        city.join("cy").await?.wait(seconds(600)).await?;
        city.join("bo").await.map(drop)
    })
}

#[test]
fn a_ban_for_good_reaches_the_offline_and_the_menu_until_it_is_lifted() -> Result<()> {
    play(async |city| {
        let mut gm = city.admin("gm", 4).await?;
        for name in ["bo", "cy"] {
            drop(city.join(name).await?);
        }
        gm.wait(seconds(1)).await?;
        let mut cy = city.game.connect().await?;
        cy.log_in("cybot", "simulated").await?;
        gm.command("sban bo").await?;
        gm.command("sban cy forever").await?;
        expect_closed(&mut cy).await?;
        assert_eq!(ban_of(&city.game, "bo").await?, None);
        assert_eq!(
            gm.command("bans").await?,
            ["#2 cybot for good, by gm", "#1 bobot for good, by gm"]
        );
        gm.command("unban bo").await?;
        gm.command("unban 2").await?;
        assert_refused(gm.command("unban bo").await, "no such ban");
        assert_refused(gm.command("ban zed").await, "no character zed");
        assert_refused(gm.command("ban gm").await, "do not outrank");
        // Every bot gives the same machine id.
        assert_refused(gm.command("ban bo machine").await, "would also keep out gm");
        city.join("bo").await.and(city.join("cy").await).map(drop)
    })
}

#[test]
fn an_admin_gives_an_account_a_new_password() -> Result<()> {
    play(async |city| {
        drop(city.join("bo").await?);
        city.admin("ann", 5).await?.command("password bo open sesame").await?;
        let mut bo = city.game.connect().await?;
        assert_refused(bo.log_in("bobot", "simulated").await, "WrongUserPassword");
        bo.log_in("bobot", "open sesame").await.map(drop)
    })
}

#[test]
fn jail_cannot_be_dodged_by_ignoring_the_warp_and_ends_at_home() -> Result<()> {
    play(async |city| {
        let (mut gm, mut bo) = (city.admin("gm", 4).await?, city.join("bo").await?);
        bo.hold_warps(true);
        gm.command("jail bo").await?;
        drop(bo);
        let mut bo = city.join("bo").await?;
        bo.say_to_all("help").await?;
        bo.expect("a refusal", |view| view.map() == 2 && view.heard("You cannot do that in jail."))
            .await?;
        gm.command("free bo").await?;
        bo.expect("to be home", |view| (view.map(), view.tile()) == (1, (3, 2))).await
    })
}

#[test]
fn an_order_that_crosses_a_warp_is_obeyed_once() -> Result<()> {
    play(async |city| {
        let (mut gm, mut bo) = (city.admin("gm", 4).await?, city.join("bo").await?);
        for turn in 1..=2 {
            bo.hold_warps(true);
            gm.command("warptome bo").await?;
            // The warp is accepted in the very moment of the command.
            let command = TalkReportClientPacket { message: format!("$setlevel bo {turn}") };
            gm.send(&command)?;
            bo.hold_warps(false);
            bo.expect("its level", |view| view.level() == turn).await?;
            assert_eq!(gm.expect_packet::<TalkServerServerPacket>().await?.message, "Changed bo.");
        }
        assert_eq!(gm.command("uptime").await?.len(), 1);
        Ok(())
    })
}

#[test]
fn a_mute_a_freeze_and_hiding_outlast_a_crash() -> Result<()> {
    play(async |city| {
        let (mut gm, _bo) = (city.admin("gm", 4).await?, city.join("bo").await?);
        for line in ["smute bo 1h", "freeze bo", "hide"] {
            gm.command(line).await?;
        }
        city.harness.crash();
        let (gm, mut bo) = (city.join("gm").await?, city.join("bo").await?);
        bo.expect_packet::<WalkCloseServerPacket>().await?;
        bo.say("hello").await?;
        assert!(!bo.step(tilekeep::eolib::protocol::Direction::Up).await?);
        assert_eq!(
            (bo.who_is_online().await?, bo.view().players().count()),
            (vec!["bo".to_owned()], 0)
        );
        assert!(!gm.view().heard("hello"));
        Ok(())
    })
}

#[test]
fn a_command_is_carried_out_though_its_author_leaves() -> Result<()> {
    play(async |city| {
        let (mut gm, mut bo) = (city.admin("gm", 4).await?, city.join("bo").await?);
        gm.command("warp 3").await?;
        gm.command("warptome bo").await?;
        gm.command("evacuate 5").await?;
        drop(gm);
        bo.expect("to be fetched", |view| view.map() == 3).await?;
        bo.expect("to be sent home", |view| view.map() == 1).await
    })
}

#[test]
fn a_made_npc_kills_and_the_dead_can_be_jailed() -> Result<()> {
    play(async |city| {
        let (mut gm, mut bo) = (city.admin("gm", 4).await?, city.join("bo").await?);
        bo.hold_warps(true);
        gm.command("hide").await?;
        gm.command("snpc reaper").await?;
        bo.expect("to die", |view| view.deaths() == 1).await?;
        assert_refused(gm.command("warpmeto bo").await, "bo is dead");
        gm.command("jail bo").await?;
        drop(bo);
        assert_eq!(city.join("bo").await?.view().map(), 2);
        Ok(())
    })
}

#[test]
fn a_report_waits_on_the_admins_board() -> Result<()> {
    play(async |city| {
        let mut bo = city.join("bo").await?;
        bo.send(&AdminInteractTellClientPacket { message: "I am stuck".into() })?;
        bo.expect("thanks", |view| view.heard("The admins will read your message.")).await?;
        assert_refused(bo.read_board(8).await, "for admins");
        let mut guide = city.admin("guide", 2).await?;
        assert_eq!(guide.read_post(8, "[Request]").await?, "I am stuck");
        Ok(())
    })
}

#[test]
fn notices_are_in_the_hosts_words_from_the_next_reload() -> Result<()> {
    play(async |city| {
        let mut bo = city.join("bo").await?;
        let wording =
            "wording = { board_for_admins = 'Só para admins.', not_in_a_guild = 'Sem guilda.' }";
        city.harness.reload(&World::inline(&format!("{wording}\n{CITY}")).unwrap());
        assert_refused(bo.read_board(8).await, "Só para admins.");
        assert_refused(bo.leave_guild("Master").await, "Sem guilda.");
        Ok(())
    })
}

#[test]
fn a_jailing_that_crosses_an_accepted_warp_still_ends_in_jail() -> Result<()> {
    play(async |city| {
        let mut gm = city.admin("gm", 5).await?;
        gm.hold_warps(true);
        gm.send(&TalkReportClientPacket { message: "$warp 3".into() })?;
        let WarpRequestServerPacket { map_id, .. } = gm.expect_packet().await?;
        // Both go in one write, so that the accept is read before the map has had the order.
        gm.send(&TalkReportClientPacket { message: "$jail gm".into() })?;
        gm.hold_warps(false);
        gm.wait(seconds(40)).await?;
        assert_eq!((map_id, gm.view().map()), (3, 2));
        Ok(())
    })
}

#[test]
fn a_character_under_a_sanction_cannot_be_deleted() -> Result<()> {
    play(async |city| {
        let (mut gm, bo) = (city.admin("gm", 4).await?, city.join("bo").await?);
        gm.command("mute bo").await?;
        drop(bo);
        gm.wait(seconds(1)).await?;
        let mut bo = city.game.connect().await?;
        bo.log_in("bobot", "simulated").await?;
        assert_refused(bo.delete_character("bo").await, "is still listed");
        bo.wait(seconds(90)).await?;
        bo.delete_character("bo").await
    })
}
