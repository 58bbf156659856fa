//! What eoweb and EndlessClient need of the server. The bots are strict, and object for them.

use rand::RngExt;

use super::*;
use crate::World;
use crate::protocol::geometry::{DIRECTIONS, at, sees};

const SPARK: &str = "[{ id = 1, name = 'Spark', type = 'attack', target_restrict = 'opponent' }]";

#[test]
fn an_onlooker_sees_a_level_gained_by_a_blow_or_a_spell_without_an_accept() -> Result<()> {
    let setup = TestWorld::new()
        .set("spell", SPARK)
        .npc("name = 'Ox', type = 'passive', hp = 1, experience = 5000")
        .spawn_with("Ox", (5, 6), "speed = 7, respawn_seconds = 0");
    let harness = setup.harness();
    harness.run(async |game| {
        let (mut ann, mut bo) =
            (join_as_admin(&harness, &game, "ann").await?, game.join("bo").await?);
        ann.command("learn Spark").await?;
        ann.attack("Ox").await?;
        ann.expect("the ox to be back", |view| view.npcs().count() == 1).await?;
        ann.cast_on("Spark", "Ox").await?;
        for _ in 0..2 {
            assert_eq!(
                bo.expect_packet::<ItemAcceptServerPacket>().await?.player_id,
                ann.view().player_id()
            );
        }
        bo.expect_packet::<NpcSpecServerPacket>().await?;
        bo.expect_packet::<CastSpecServerPacket>().await?;
        assert_eq!((ann.view().level(), bo.view().level()), (4, 0));
        Ok(())
    })
}

#[test]
fn a_client_holds_just_what_is_in_view_wherever_it_and_the_npcs_walk() -> Result<()> {
    let posts = [(3, 3), (17, 5), (20, 20), (9, 18), (25, 12)];
    let setup = TestWorld::new().set("world.start", "[1, 12, 12]").unset(&["rules.rest_chance"]);
    let setup = posts.iter().fold(setup, |setup, &(x, y)| {
        setup.spawn_with("Crier", (x, y), "speed = 7").spawn("Sheep", (x + 1, y))
    });
    let harness = setup.harness();
    harness.run(async |game| {
        let mut ann = join_as_admin(&harness, &game, "ann").await?;
        ann.command("dropitem Fang").await?;
        let (mut dice, mut counts) =
            (crate::sim::dice(0, b'c', 0), std::collections::BTreeSet::new());
        for _ in 0..30 {
            let way = DIRECTIONS[dice.random_range(0..4)];
            for _ in 0..8 {
                // A sheep or the map's edge may be in the way.
                let _ = ann.step(way).await;
                let view = ann.view();
                let is_seen =
                    |&&(x, y): &&(i32, i32)| sees(at(view.tile().0, view.tile().1), at(x, y));
                let criers = view.npcs().filter(|npc| npc.name == "Crier").count();
                assert_eq!(criers, posts.iter().filter(is_seen).count());
                assert_eq!(view.ground().count(), [(12, 12)].iter().filter(is_seen).count());
                counts.insert((criers, view.ground().count()));
            }
        }
        assert!(counts.len() > 4, "{counts:?}");
        ann.wait(SECOND).await
    })
}

#[test]
fn what_dies_or_is_picked_up_twelve_tiles_away_is_already_gone_from_a_client() -> Result<()> {
    let setup = TestWorld::new().spawn_with("Pinata", (5, 6), "speed = 7").spawn_with(
        "Pinata",
        (5, 4),
        "speed = 7",
    );
    setup.harness().run(async |game| {
        let (mut ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
        ann.attack("Pinata").await?;
        bo.walk_to(16, 5).await?;
        let removal = bo.expect_packet::<ItemRemoveServerPacket>().await?;
        assert_eq!(removal.item_index, ann.view().loot()[0].uid);
        let deaths = [bo.expect_packet::<NpcSpecServerPacket>().await?, bo.expect_packet().await?];
        assert_eq!(deaths.map(|it| it.npc_killed_data.damage), [1, 0]);
        ann.pick_up("Gold").await?;
        ann.attack("Pinata").await?;
        bo.walk_to(12, 5).await?;
        assert_eq!((bo.view().npcs().count(), bo.view().ground().count()), (0, 1));
        Ok(())
    })
}

#[test]
fn a_warp_announces_and_serves_the_mended_revision_id_that_a_login_does() -> Result<()> {
    let mut world = TestWorld::new().warp((6, 5), "to = [2, 3, 4]").world();
    let map = std::sync::Arc::get_mut(&mut world.content).unwrap().maps.get_mut(&2).unwrap();
    let mut file = map.file.to_vec();
    file[3..7].copy_from_slice(&[9, 0xFF, 0xFF, 0xFF]);
    std::sync::Arc::get_mut(map).unwrap().set_file(file.into());
    Harness::new(&world).run(async |game| {
        let mut ann = game.join("ann").await?;
        ann.walk_to(6, 5).await?;
        let sent = overheard(&ann, &mut 0);
        let offered = sent.iter().find(|raw| raw.is::<WarpRequestServerPacket>()).unwrap();
        let served = sent.iter().rfind(|raw| raw.is::<InitInitServerPacket>()).unwrap();
        drop(ann);
        let ann = game.join("ann").await?;
        let again = overheard(&ann, &mut 0);
        let selection = again.iter().find(|raw| raw.is::<WelcomeReplyServerPacket>()).unwrap();
        assert_eq!(
            [&offered.body[3..7], &served.body[4..8], &selection.body[10..14]],
            [[9, 0xFD, 0xFD, 0xFD]; 3]
        );
        Ok(())
    })
}

#[test]
fn a_warping_player_is_sent_no_steps_and_is_told_again_of_the_next_maps_npcs() -> Result<()> {
    let setup = TestWorld::new()
        .unset(&["rules.rest_chance"])
        .spawn_with("Crier", (7, 7), "speed = 7")
        .spawn_with("Sheep", (9, 9), "amount = 1")
        .warp((6, 5), "to = [2, 1, 0]");
    setup.harness().run(async |game| {
        let mut ann = game.join("ann").await?;
        ann.expect_packet::<NpcPlayerServerPacket>().await?;
        ann.hold_warps(true);
        ann.step(Direction::Right).await?;
        let mark = &mut 0;
        overheard(&ann, mark);
        ann.wait(10 * SECOND).await?;
        assert_eq!(overheard(&ann, mark), []);
        ann.hold_warps(false);
        ann.expect("to arrive", |view| view.map() == 2).await?;
        ann.step(Direction::Left).await?;
        overheard(&ann, mark);
        ann.wait(2 * SECOND).await?;
        let repeated =
            overheard(&ann, mark).iter().find_map(|raw| raw.read::<NpcAgreeServerPacket>());
        assert!(repeated.unwrap().npcs.iter().any(|npc| npc.coords == at(7, 7)));
        Ok(())
    })
}

#[test]
fn an_npc_with_no_respawn_time_is_announced_again_only_after_a_second() -> Result<()> {
    let harness = TestWorld::with_pinata().harness();
    harness.run(async |game| {
        let mut ann = game.join("ann").await?;
        let killed = harness.elapsed();
        ann.swing(Direction::Down).await?;
        ann.expect_packet::<NpcAgreeServerPacket>().await?;
        assert!((SECOND..SECOND * 11 / 10).contains(&(harness.elapsed() - killed)));
        Ok(())
    })
}

#[test]
fn a_second_warp_waits_until_the_first_is_over_and_its_map_is_loaded() -> Result<()> {
    let harness = TestWorld::new().warp((6, 5), "to = [2, 3, 4]").harness();
    harness.run(async |game| {
        let (mut ann, mut bo) =
            (join_as_admin(&harness, &game, "ann").await?, game.join("bo").await?);
        bo.hold_warps(true);
        bo.step(Direction::Right).await?;
        ann.walk_to(5, 8).await?;
        ann.command("warptome bo").await?;
        bo.wait(SECOND).await?;
        bo.hold_warps(false);
        bo.expect("the first warp", |view| view.map() == 2).await?;
        bo.expect("the second", |view| (view.map(), view.tile()) == (1, (5, 8))).await
    })
}

#[test]
fn a_map_that_changes_during_a_warp_within_it_is_sent_after_the_warp() -> Result<()> {
    let setup = TestWorld::new().warp((6, 5), "to = [1, 30, 30]");
    let harness = setup.harness();
    harness.run(async |game| {
        let mut ann = game.join("ann").await?;
        ann.hold_warps(true);
        ann.step(Direction::Right).await?;
        harness.reload(&setup.clone().draw('#', [(31, 30)]).world());
        ann.wait(SECOND).await?;
        ann.hold_warps(false);
        ann.expect("to arrive", |view| view.tile() == (30, 30)).await?;
        assert!(ann.describe().contains("@#"), "{}", ann.describe());
        Ok(())
    })
}

#[test]
fn a_client_that_has_just_entered_gets_no_quake_until_it_acts_or_two_seconds_pass() -> Result<()> {
    let harness = TestWorld::new().harness();
    harness.run(async |game| {
        let mut ann = join_as_admin(&harness, &game, "ann").await?;
        game.join("bo").await?;
        let mut bo = at_menu(&game, "bo").await?;
        let character_id = harness.saved("bo").id;
        bo.send(&WelcomeRequestClientPacket { character_id })?;
        let Some(WelcomeReplyServerPacketWelcomeCodeData::SelectCharacter(chosen)) =
            bo.expect_packet::<WelcomeReplyServerPacket>().await?.welcome_code_data
        else {
            panic!("no character was chosen");
        };
        bo.send(&WelcomeMsgClientPacket { session_id: chosen.session_id, character_id })?;
        bo.expect_packet::<WelcomeReplyServerPacket>().await?;
        let entered = harness.elapsed();
        ann.command("quake").await?;
        ann.expect_packet::<EffectUseServerPacket>().await?;
        assert!(harness.elapsed() - entered < SECOND);
        bo.expect_packet::<EffectUseServerPacket>().await?;
        assert_eq!(harness.elapsed() - entered, 2 * SECOND);
        Ok(())
    })
}

#[test]
fn gold_stays_in_a_clients_list_when_all_of_it_is_traded_or_put_in_a_chest() -> Result<()> {
    let harness = TestWorld::new().map("chests", "[{ at = [4, 5] }]").harness();
    harness.run(async |game| {
        let (mut ann, mut bo) =
            (join_as_admin(&harness, &game, "ann").await?, game.join("bo").await?);
        ann.command("spawnitem Gold 10").await?;
        ann.ask_to_trade("bo").await?;
        bo.accept_trade().await?;
        ann.offer("Gold", 10).await?;
        ann.wait(2 * SECOND).await?;
        ann.agree(true).await?;
        bo.agree(true).await?;
        bo.put_in_chest("Gold", 10).await?;
        for bot in [&mut ann, &mut bo] {
            let listed = bot.expect_packet::<ItemKickServerPacket>().await?.item;
            assert_eq!((listed.id, listed.amount, bot.view().holds("Gold")), (GOLD, 0, 0));
        }
        Ok(())
    })
}

#[test]
fn a_stack_whose_amount_ends_in_7f_loses_eoweb_no_list() -> Result<()> {
    let harness = TestWorld::new().harness();
    harness.run(async |game| {
        let mut ann = join_as_admin(&harness, &game, "ann").await?;
        ann.command("dropitem Gold 8100000").await?;
        let bo = game.join("bo").await?;
        assert_eq!(Vec::from_iter(bo.view().ground().map(|stack| stack.amount)), [8_100_000]);
        Ok(())
    })
}

#[test]
fn a_drop_whose_amount_has_four_bytes_lands_on_the_tile_that_follows_them() -> Result<()> {
    TestWorld::with_pinata().harness().run(async |game| {
        let mut ann = game.join("ann").await?;
        earn_gold(&mut ann).await?;
        ann.send_body(PacketFamily::Item, PacketAction::Drop, &[2, 254, 4, 254, 254, 254, 7, 6])?;
        let dropped = ann.expect_packet::<ItemDropServerPacket>().await?;
        assert_eq!((dropped.dropped_item.amount, dropped.coords), (3, at(6, 5)));
        Ok(())
    })
}

#[test]
fn one_who_stands_idle_where_a_warp_arrives_stays_there() -> Result<()> {
    let world = World::starter(&[]).unwrap();
    let (town, field) = (&world.content.maps[&1], 2);
    let tiles = (0..town.width).flat_map(|x| (0..town.height).map(move |y| at(x, y)));
    let gate = tiles
        .into_iter()
        .find(|tile| town.warp(*tile).is_some_and(|warp| warp.to.map == field))
        .unwrap();
    Harness::new(&world).run(async |game| {
        let mut ann = game.join("ann").await?;
        ann.walk_to(gate.x, gate.y).await?;
        let mark = &mut 0;
        overheard(&ann, mark);
        ann.wait(40 * SECOND).await?;
        assert!(!overheard(&ann, mark).iter().any(|raw| raw.is::<WarpRequestServerPacket>()));
        assert_eq!(ann.view().map(), field);
        Ok(())
    })
}
