//! Commands, bans and reports.

use super::*;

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
