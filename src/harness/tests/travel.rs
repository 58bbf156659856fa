use super::*;

fn with_a_warp() -> TestWorld {
    TestWorld::new().warp((6, 5), "to = [2, 3, 4]").warp((4, 5), "to = [1, 30, 30], door = true")
}

/// The reaper reaches (15, 5), and cannot leave its tile.
fn with_a_reaper() -> TestWorld {
    TestWorld::new().draw(':', [(15, 5), (17, 5), (16, 4), (16, 6)]).spawn("Reaper", (16, 5))
}

async fn die(bot: &mut Bot) -> Result<()> {
    let deaths = bot.view().deaths();
    bot.walk_to(15, 5).await?;
    bot.expect("to die", |view| view.deaths() > deaths).await
}

#[test]
fn warps_lead_to_other_maps_and_through_doors() -> Result<()> {
    with_a_warp().harness().run(async |game| {
        let (mut ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
        ann.walk_to(6, 5).await?;
        assert_eq!((ann.view().map(), ann.view().tile()), (2, (3, 4)));
        bo.expect("ann to go", |view| view.players().count() == 0).await?;
        bo.walk_to(4, 5).await?;
        assert_eq!((bo.view().map(), bo.view().tile()), (1, (30, 30)));
        assert_eq!(bo.expect_packet::<WarpAgreeServerPacket>().await?.warp_type, WarpType::Local);
        Ok(())
    })
}

#[test]
fn the_server_remembers_a_warps_destination_and_ignores_a_made_up_id() -> Result<()> {
    let harness = with_a_warp().harness();
    harness.run(async |game| {
        let (mut ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
        ann.hold_warps(true);
        ann.send_body(PacketFamily::Walk, PacketAction::Player, &[4, 1, 254, 254, 7, 6])?;
        let session_id = ann.expect_packet::<WarpRequestServerPacket>().await?.session_id;
        ann.send(&WarpAcceptClientPacket { map_id: 2, session_id: session_id + 1 })?;
        bo.wait(SECOND).await?;
        assert_eq!(bo.view().players().count(), 1, "it stays on the old map until it accepts");
        ann.send(&WarpAcceptClientPacket { map_id: 1, session_id })?;
        assert_eq!(
            ann.expect_packet::<WarpAgreeServerPacket>().await?.nearby.characters[0].map_id,
            2
        );
        Ok(())
    })
}

#[test]
fn a_warp_that_is_never_accepted_ends_in_one_removal_on_the_old_tile() -> Result<()> {
    for hangs_up in [true, false] {
        // Bo waits beside the warp, and must stay to watch.
        with_a_warp().set("rules.warp_pull_seconds", 0).harness().run(async |game| {
            let (mut ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
            ann.hold_warps(true);
            ann.step(Direction::Right).await?;
            let _ann = (!hangs_up).then_some(ann);
            bo.wait(31 * SECOND).await?;
            bo.expect_packet::<AvatarRemoveServerPacket>().await?;
            assert_fails(
                bo.expect_packet::<AvatarRemoveServerPacket>().await,
                "expected Avatar_Remove",
            );
            let view = game.join("ann").await?.view();
            assert_eq!((view.map(), view.tile()), (1, (5, 5)));
            Result::Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn actions_that_are_still_queued_at_a_disconnect_never_run() -> Result<()> {
    TestWorld::with_pinata().harness().run(async |game| {
        let mut ann = game.join("ann").await?;
        earn_gold(&mut ann).await?;
        // The flood keeps the last packet waiting in the session.
        (0..300).try_for_each(|_| ann.send(&MessagePingClientPacket {}))?;
        ann.send(&ItemJunkClientPacket {
            item: eolib::protocol::net::Item { id: GOLD, amount: 10 },
        })?;
        drop(ann);
        game.connect().await?.wait(5 * SECOND).await?;
        assert_eq!(game.join("ann").await?.view().holds("Gold"), 10);
        Ok(())
    })
}

#[test]
fn the_dead_respawn_with_half_their_hp_and_onlookers_keep_no_copy() -> Result<()> {
    with_a_reaper().harness().run(async |game| {
        let (mut ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
        bo.walk_to(9, 7).await?;
        die(&mut ann).await?;
        ann.expect("half of its HP", |view| view.hp() == 500).await?;
        assert_eq!(ann.expect_packet::<RecoverPlayerServerPacket>().await?.hp, 500);
        bo.expect_packet::<AvatarRemoveServerPacket>().await?;
        bo.wait(SECOND).await?;
        let tiles = |bot: &Bot| bot.view().players().map(|player| player.tile).collect::<Vec<_>>();
        assert_eq!(
            (ann.view().tile(), tiles(&ann), tiles(&bo)),
            ((5, 5), vec![(9, 7)], vec![(5, 5)])
        );
        Ok(())
    })
}

#[test]
fn the_dead_who_hold_the_warp_meet_and_talk_in_nirvana_and_can_do_no_more() -> Result<()> {
    with_a_reaper().harness().run(async |game| {
        let (mut ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
        for bot in [&mut ann, &mut bo] {
            bot.hold_warps(true);
            die(bot).await?;
        }
        ann.wait(600 * SECOND).await?;
        for bot in [&ann, &bo] {
            assert_eq!(bot.view().players().map(|other| other.tile).collect::<Vec<_>>(), [(0, 0)]);
        }
        bo.say("anyone here?").await?;
        ann.expect("to hear bo", |view| view.heard("anyone here?")).await?;
        assert_fails(ann.sit().await, "expected to sit");
        ann.send(&RefreshRequestClientPacket {})?;
        let dead = ann.expect_packet::<RefreshReplyServerPacket>().await?.nearby.characters;
        assert_eq!(
            dead.iter()
                .map(|who| (who.map_id, who.coords.x, who.coords.y, who.hp))
                .collect::<Vec<_>>(),
            [(0, 0, 0, 0); 2]
        );
        ann.hold_warps(false);
        ann.expect("to respawn", |view| (view.tile(), view.hp()) == ((5, 5), 500)).await
    })
}

#[test]
fn a_logout_or_a_crash_in_nirvana_means_a_respawn_at_the_next_login() -> Result<()> {
    for crashes in [false, true] {
        let harness = with_a_reaper().harness();
        harness.run(async |game| {
            let mut ann = game.join("ann").await?;
            ann.hold_warps(true);
            die(&mut ann).await?;
            crashes.then(|| harness.crash());
            drop(ann);
            let view = game.join("ann").await?.view();
            assert_eq!((view.map(), view.tile(), view.hp()), (1, (5, 5), 500));
            Result::Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn across_every_edge_of_the_view_a_client_has_each_npc_once_on_its_true_tile() -> Result<()> {
    let setup = TestWorld::new().unset(&["rules.rest_chance", "rules.spawn_radius"]);
    let setup = [(8, 8), (30, 8), (8, 30), (30, 30), (20, 20)]
        .into_iter()
        .fold(setup, |setup, tile| setup.spawn_with("Sheep", tile, "amount = 8"));
    setup.harness().run(async |game| {
        let (mut ann, mut checked) = (game.join("ann").await?, 0);
        for (x, y) in [(20, 20), (26, 20), (20, 26), (14, 20), (20, 14)].repeat(4) {
            for direction in [Direction::Left, Direction::Right, Direction::Up, Direction::Down] {
                ann.step(direction).await?;
                ann.wait(SECOND / 2).await?;
                let believed = ann.view();
                ann.send(&RefreshRequestClientPacket {})?;
                expect_pong(&mut ann).await?;
                ann.wait(SECOND / 1000).await?;
                assert!(believed.npcs().eq(ann.view().npcs()), "{believed:?}\n{}", ann.describe());

                checked += believed.npcs().count();
            }
            ann.walk_to(x, y).await?;
        }
        assert!(checked > 300, "{checked}");
        Ok(())
    })
}

#[test]
fn nobody_is_told_of_a_blow_by_or_on_an_npc_that_they_cannot_see() -> Result<()> {
    TestWorld::new().spawn_with("Wolf", (17, 5), "speed = 7").harness().run(async |game| {
        let (mut ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
        ann.walk_to(16, 5).await?;
        ann.swing(Direction::Right).await?;
        ann.expect_packet::<NpcReplyServerPacket>().await?;
        bo.expect_packet::<AttackPlayerServerPacket>().await?;
        assert_fails(bo.expect_packet::<NpcReplyServerPacket>().await, "expected Npc_Reply");
        Ok(())
    })
}

#[test]
fn a_warp_that_is_ordered_as_another_is_accepted_is_offered_after_it() -> Result<()> {
    use crate::sim::{AdminAction, Mail, Order};
    let harness = TestWorld::new().harness();
    let order = |map, x| {
        let deed = AdminAction::Warp(crate::content::Spot {
            map,
            tile: crate::protocol::geometry::at(x, 9),
        });
        harness.post(1, Mail::Order(Order::Command { author: None, action: deed }.into()));
    };
    harness.run(async |game| {
        let mut ann = game.join("ann").await?;
        ann.hold_warps(true);
        order(2, 7);
        ann.wait(SECOND).await?;
        order(1, 8);
        ann.hold_warps(false);
        ann.wait(40 * SECOND).await?;
        assert_eq!((ann.view().map(), ann.view().tile()), (1, (8, 9)));
        Ok(())
    })
}
