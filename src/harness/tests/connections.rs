use proptest::prelude::*;

use super::*;
use crate::testing::kit::seeded;

#[test]
fn sequence_numbers_and_the_player_id_hold_through_many_pings() -> Result<()> {
    TestWorld::new().set("server.ping_seconds", 1).harness().run(async |game| {
        let (mut ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
        for x in (10..30).step_by(5) {
            ann.walk_to(x, 5).await?;
            ann.expect_packet::<ConnectionPlayerServerPacket>().await?;
        }
        assert_eq!(
            bo.expect_packet::<WalkPlayerServerPacket>().await?.player_id,
            ann.view().player_id()
        );
        Ok(())
    })
}

#[test]
fn a_ping_that_crosses_the_account_reply_leaves_both_ends_in_step() -> Result<()> {
    TestWorld::new().set("server.ping_seconds", 5).harness().run(async |game| {
        let mut bot = game.connect().await?;
        bot.freeze(true);
        bot.wait(6 * SECOND).await?;
        bot.send(&AccountRequestClientPacket { username: "annie".into() })?;
        bot.wait(SECOND).await?;
        bot.freeze(false);
        bot.expect_packet::<AccountReplyServerPacket>().await?;
        expect_pong(&mut bot).await
    })
}

#[test]
fn a_silent_client_is_closed_at_the_second_ping_and_keeps_its_latest_state() -> Result<()> {
    TestWorld::new().harness().run(async |game| {
        let (mut ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
        ann.walk_to(8, 5).await?;
        ann.freeze(true);
        bo.wait(118 * SECOND).await?;
        assert_fails(at_menu(&game, "ann").await, "LoggedIn");
        bo.expect("ann to go", |view| view.players().count() == 0).await?;
        assert_eq!(game.join("ann").await?.view().tile(), (8, 5));
        Ok(())
    })
}

#[test]
fn a_connection_that_dies_during_login_does_not_keep_the_account() -> Result<()> {
    let harness = TestWorld::new().harness();
    harness.run(async |game| {
        drop(game.join("ann").await?);
        let mut bot = game.connect().await?;
        harness.stall_store(true);
        bot.send(&LoginRequestClientPacket {
            username: "annbot".into(),
            password: "simulated".into(),
        })?;
        bot.wait(SECOND).await?;
        drop(bot);
        harness.stall_store(false);
        drop(at_menu(&game, "ann").await?);
        at_menu(&game, "ann").await.map(drop)
    })
}

#[test]
fn a_malformed_packet_closes_that_connection_only() -> Result<()> {
    use {PacketAction as A, PacketFamily as F};
    TestWorld::new().harness().run(async |game| {
        let mut bystander = game.join("bo").await?;
        for (family, action, body) in [
            (F::Walk, A::Player, &[1, 1][..]),
            (F::Face, A::Player, &[9]),
            (F::Item, A::Drop, &[]),
            (F::NpcRange, A::Request, &[0, 255]),
        ] {
            let mut ann = game.join("ann").await?;
            ann.send_body(family, action, body)?;
            expect_closed(&mut ann).await?;
        }
        for frame in [&[1, 254][..], &[2, 254, 7], &[3, 254, 7, 7], &[4, 254, 7, 7, 0], &[253, 253]]
        {
            let mut ann = game.join("ann").await?;
            ann.send_bytes(frame);
            expect_closed(&mut ann).await?;
        }
        expect_pong(&mut bystander).await
    })
}

#[test]
fn a_packet_that_is_not_built_is_ignored() -> Result<()> {
    TestWorld::new().harness().run(async |game| {
        let mut ann = game.join("ann").await?;
        ann.send_body(PacketFamily::Shop, PacketAction::Open, &[1, 254])?;
        ann.send_body(PacketFamily::Unrecognized(199), PacketAction::Unrecognized(99), &[])?;
        expect_pong(&mut ann).await
    })
}

#[test]
fn a_server_list_gets_the_players_without_logging_in() -> Result<()> {
    TestWorld::new().harness().run(async |game| {
        let (_ann, mut site) = (game.join("ann").await?, game.connect().await?);
        drop(game.join("bo").await?);
        site.wait(SECOND).await?;
        site.send(&PlayersRequestClientPacket {})?;
        let reply: InitInitServerPacket = site.expect_packet().await?;
        let Some(InitInitServerPacketReplyCodeData::PlayersList(list)) = reply.reply_code_data
        else {
            panic!("{reply:?}")
        };
        assert_eq!(
            list.players_list.players.iter().map(|player| &*player.name).collect::<Vec<_>>(),
            ["ann"]
        );
        Ok(())
    })
}

#[test]
fn a_flood_is_slowed_to_100_packets_a_second() -> Result<()> {
    let harness = TestWorld::new().harness();
    harness.run(async |game| {
        let mut bot = game.connect().await?;
        (0..600).try_for_each(|_| bot.send(&MessagePingClientPacket {}))?;
        for _ in 0..600 {
            bot.expect_packet::<MessagePongServerPacket>().await?;
        }
        assert_eq!(harness.elapsed().as_secs(), 5, "the first 100 are a burst");
        Ok(())
    })
}

#[test]
fn a_client_that_reads_nothing_is_closed_at_the_outbound_cap() -> Result<()> {
    let setup =
        TestWorld::new().set("server.ping_seconds", 3600).set("limits.packets_per_second", 1000);
    let crowd = setup.spawn_with("Crier", (5, 7), "speed = 7, amount = 250");
    crowd.harness().run(async |game| {
        let (mut ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
        ann.freeze(true);
        (0..1000).try_for_each(|_| ann.send(&RefreshRequestClientPacket {}))?;
        bo.set_patience(Duration::from_secs(30));
        bo.expect("ann to go", |view| view.players().count() == 0).await
    })
}

#[test]
#[should_panic(expected = "cannot be saved: Class { character: 7")]
fn a_batch_that_cannot_be_applied_fails_the_scenario() {
    let harness = TestWorld::new().harness();
    lock(&harness.pretend.driver)
        .shared
        .queues()
        .store
        .save(vec![crate::records::Change::Class { character: 7, class: 1 }]);
    harness.run(async |_| {});
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_packet_costs_anyone_else_anything(
        stage in 0..3,
        packets in prop::collection::vec((1..36u8, 1..28u8, prop::collection::vec(prop::sample::select(vec![0u8, 1, 2, 3, 6, 7, 253, 254, 255]), 0..14)), 1..150),
    ) {
        TestWorld::with_pinata().harness().run(async |game| {
            let (mut bo, mut ann) = (game.join("bo").await?, None::<Bot>);
            earn_gold(&mut bo).await?;
            for (family, action, body) in packets {
                let mut bot = match (ann.take().filter(|bot| bot.view().is_connected()), stage) {
                    (Some(bot), _) => bot,
                    (None, 0) => game.connect().await?,
                    (None, 1) => game.join("ann").await.map(drop).and(at_menu(&game, "ann").await)?,
                    (None, _) => game.join("ann").await?,
                };
                bot.send_body(family.into(), action.into(), &body)?;
                bo.wait(SECOND / 100).await?;
                ann = Some(bot);
            }
            bo.junk("Gold", 10).await.map(|junked| assert_eq!(junked, 10))
        })?;
    }
}
