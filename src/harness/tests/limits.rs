//! The keys of `[limits]` that a session enforces, each at its default and changed.

use eolib::protocol::net::{PacketAction, PacketFamily};

use super::*;

fn measure<T>(
    key: &'static str,
    value: i64,
    scenario: impl AsyncFn(Gateway, &Harness) -> Result<T>,
) -> [T; 2] {
    [TestWorld::new(), TestWorld::new().set(key, value)].map(|setup| {
        let harness = setup.harness();
        harness.run(async |game| scenario(game, &harness).await).unwrap()
    })
}

#[test]
fn a_client_that_does_not_log_in_is_closed_and_one_that_does_is_not() {
    let seconds = measure("limits.login_seconds", 20, async |game, harness| {
        let (mut idler, mut ann) = (game.connect().await?, game.join("ann").await?);
        idler.set_patience(1000 * SECOND);
        expect_closed(&mut idler).await?;
        let closed = harness.elapsed().as_secs();
        ann.wait(5 * SECOND).await.map(|()| closed)
    });
    assert_eq!(seconds, [600, 20]);
}

#[test]
fn a_menu_that_is_left_idle_is_closed_and_each_request_starts_the_wait_again() {
    let seconds = measure("limits.login_seconds", 20, async |game, harness| {
        drop(game.join("ann").await?);
        let mut idler = at_menu(&game, "ann").await?;
        idler.wait(15 * SECOND).await?;
        idler.send(&WelcomeRequestClientPacket { character_id: 1 })?;
        idler.wait(15 * SECOND).await?;
        expect_pong(&mut idler).await?;
        idler.set_patience(1000 * SECOND);
        expect_closed(&mut idler).await?;
        let closed = harness.elapsed().as_secs();
        at_menu(&game, "ann").await.map(|_| closed)
    });
    assert_eq!(seconds, [615, 35]);
}

#[test]
fn a_frame_past_the_limit_closes_its_client() {
    let survives = measure("limits.frame_bytes", 256, async |game, _| {
        let mut ann = game.join("ann").await?;
        ann.send(&TalkReportClientPacket { message: "x".repeat(300) })?;
        Ok(expect_pong(&mut ann).await.is_ok())
    });
    assert_eq!(survives, [true, false]);
}

#[test]
fn packets_past_the_rate_wait() {
    let tenths = measure("limits.packets_per_second", 300, async |game, harness| {
        let mut bot = game.connect().await?;
        bot.wait(2 * SECOND).await?;
        (0..900).try_for_each(|_| bot.send(&MessagePingClientPacket {}))?;
        for _ in 0..900 {
            bot.expect_packet::<MessagePongServerPacket>().await?;
        }
        Ok((harness.elapsed() - 2 * SECOND).as_millis().div_ceil(100))
    });
    assert_eq!(tenths, [80, 20]);
}

#[test]
fn a_packet_that_is_costly_to_answer_or_to_show_counts_as_several() -> Result<()> {
    let harness = TestWorld::new().harness();
    harness.run(async |game| {
        let mut ann = game.join("ann").await?;
        let mut tenths = Vec::new();
        for (family, action, body) in [
            (PacketFamily::Refresh, PacketAction::Request, &[255][..]),
            (PacketFamily::Talk, PacketAction::Report, b"hi"),
            (PacketFamily::PlayerRange, PacketAction::Request, &[1; 64]),
        ] {
            ann.wait(2 * SECOND).await?;
            let start = harness.elapsed();
            (0..40).try_for_each(|_| ann.send_body(family, action, body))?;
            expect_pong(&mut ann).await?;
            tenths.push((harness.elapsed() - start).as_millis() / 100);
        }
        // The first second's worth does not wait.
        assert_eq!(tenths, [90, 30, 10]);
        Ok(())
    })
}

#[test]
fn a_client_that_does_not_read_is_closed_at_the_limit() {
    let online = measure("limits.outbound_kb", 128, async |game, _| {
        let (mut ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
        bo.freeze(true);
        let request = PaperdollRequestClientPacket { player_id: bo.view().player_id() };
        (0..4000).try_for_each(|_| bo.send(&request))?;
        ann.wait(45 * SECOND).await?;
        Ok(ann.who_is_online().await?.len())
    });
    assert_eq!(online, [2, 1]);
}

#[test]
fn a_connection_has_so_many_wrong_passwords() {
    let tries = measure("limits.wrong_passwords", 5, async |game, _| {
        let (mut bot, mut tries) = (game.connect().await?, 0);
        while bot.view().is_connected() {
            assert_fails(bot.log_in("nobody", "secret").await, "WrongUser");
            tries += 1;
            let _ = bot.wait(SECOND).await;
        }
        Ok(tries)
    });
    assert_eq!(tries, [3, 5]);
}
