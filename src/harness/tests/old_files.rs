//! A reload adds to the world while a player is online with the files from before it.

use super::*;

const TOLD: &str = "The world has new things in it. Log in again to see them.";

fn before() -> TestWorld {
    TestWorld::new()
        .map("chests", "[{ at = [4, 5] }]")
        .npc("name = 'Smith', type = 'shop'")
        .spawn_with("Smith", (8, 2), "speed = 7")
}

fn with_a_gem(setup: TestWorld) -> TestWorld {
    setup
        .items("{ id = 6, name = 'Gem', type = 'ring', weight = 3 },")
        .set("shop", "[{ name = 'Smithy', npcs = ['Smith'], trades = [{ item = 'Gem', buy = 1 }, { item = 'Fang', buy = 1 }] }]")
}

#[test]
fn a_new_kind_of_npc_neither_shows_nor_fights_until_the_next_login() -> Result<()> {
    let harness = before().harness();
    harness.run(async |game| {
        let mut ann = game.join("ann").await?;
        let imp = "name = 'Imp', type = 'aggressive', hp = 1, min_damage = 1, max_damage = 1";
        harness.reload(&before().npc(imp).spawn("Imp", (5, 6)).world());
        ann.expect("to be told", |view| view.heard(TOLD)).await?;
        ann.swing(Direction::Down).await?;
        ann.wait(5 * SECOND).await?;
        let names = |bot: &Bot| Vec::from_iter(bot.view().npcs().map(|npc| npc.name.clone()));
        assert_eq!((names(&ann), ann.view().hp()), (vec!["Smith".into()], 1000));
        drop(ann);
        let mut ann = game.join("ann").await?;
        assert_eq!(names(&ann), ["Smith", "Imp"]);
        ann.expect("to be hit", |view| view.hp() < 1000).await?;
        assert!(!ann.view().heard(TOLD));
        Ok(())
    })
}

#[test]
fn a_new_item_is_left_out_wherever_it_would_show_and_is_kept_if_given() -> Result<()> {
    let setup = before().spawn_with("Pinata", (5, 6), "speed = 7").warp((5, 3), "to = [1, 5, 5]");
    let harness = setup.harness();
    harness.run(async |game| {
        let mut ann = game.join("ann").await?;
        let bag =
            "name = 'Bag', type = 'passive', hp = 1, drops = [{ item = 'Gem', chance = '100%' }]";
        harness.reload(
            &with_a_gem(setup.clone()).npc(bag).spawn_with("Bag", (6, 5), "speed = 7").world(),
        );
        let mut bo = join_as_admin(&harness, &game, "bo").await?;
        bo.attack("Bag").await?;
        bo.command("spawnitem Gem 5").await?;
        bo.drop_item("Gem", 1).await?;
        bo.equip("Gem").await?;
        ann.open_chest().await?;
        bo.put_in_chest("Gem", 1).await?;
        assert_eq!((ann.open_chest().await?.len(), ann.paperdoll("bo").await?.len()), (0, 0));
        ann.browse("Smith").await?;
        assert_eq!(ann.expect_packet::<ShopOpenServerPacket>().await?.trade_items.len(), 1);
        bo.ask_to_trade("ann").await?;
        ann.accept_trade().await?;
        bo.offer("Gem", 2).await?;
        bo.wait(2 * SECOND).await?;
        bo.agree(true).await?;
        ann.agree(true).await?;
        ann.walk_to(5, 3).await?;
        assert_eq!(ann.view().weight().0, 6);
        let told =
            overheard(&ann, &mut 0).iter().filter(|raw| raw.is::<TalkServerServerPacket>()).count();
        assert_eq!((ann.view().ground().count(), ann.view().inventory().len(), told), (0, 0, 1));
        drop(ann);
        let view = game.join("ann").await?.view();
        assert_eq!((view.ground().count(), view.holds("Gem")), (2, 2));
        Ok(())
    })
}

#[test]
fn the_weight_of_a_new_item_that_is_given_shows_at_once() -> Result<()> {
    let harness = before().harness();
    harness.run(async |game| {
        let mut ann = join_as_admin(&harness, &game, "ann").await?;
        harness.reload(&with_a_gem(before()).world());
        ann.command("spawnitem Gem 2").await?;
        assert_eq!((ann.view().weight().0, ann.view().inventory().len()), (6, 0));
        Ok(())
    })
}

#[test]
fn a_kill_by_a_new_spell_shows_as_a_blow_and_a_new_class_as_none() -> Result<()> {
    let setup = TestWorld::with_pinata();
    let harness = setup.harness();
    harness.run(async |game| {
        let mut ann = game.join("ann").await?;
        let grown = setup
            .clone()
            .set(
                "spell",
                "[{ id = 3, name = 'Spark', type = 'attack', target_restrict = 'opponent' }]",
            )
            .set("class", "[{ id = 1, name = 'Peasant' }, { id = 4, name = 'Mage' }]");
        harness.reload(&grown.world());
        let mut bo = join_as_admin(&harness, &game, "bo").await?;
        bo.command("learn Spark").await?;
        bo.command("set class bo Mage").await?;
        bo.cast_on("Spark", "Pinata").await?;
        let kill = ann.expect_packet::<NpcSpecServerPacket>().await?.npc_killed_data;
        assert_eq!(
            (kill.killer_id, ann.read_book("bo").await?.details.class_id),
            (bo.view().player_id(), 0)
        );
        Ok(())
    })
}

#[test]
fn one_who_is_downloading_during_the_reload_is_told_as_they_enter() -> Result<()> {
    let harness = before().harness();
    harness.run(async |game| {
        game.join("ann").await?;
        let mut ann = at_menu(&game, "ann").await?;
        let grow = async {
            // The character has been chosen by the time that this goes on.
            let mut is_first = true;
            std::future::poll_fn(|context| {
                context.waker().wake_by_ref();
                if std::mem::take(&mut is_first) {
                    std::task::Poll::Pending
                } else {
                    std::task::Poll::Ready(())
                }
            })
            .await;
            harness.reload(
                &before().npc("name = 'Imp', type = 'passive'").spawn("Imp", (5, 6)).world(),
            );
        };
        join(grow, ann.enter("ann")).await.1?;
        ann.expect("to be told", |view| view.heard(TOLD)).await?;
        assert_eq!(ann.view().npcs().count(), 1);
        Ok(())
    })
}

#[test]
fn an_edit_that_adds_nothing_tells_nobody() -> Result<()> {
    let with_hp = |hp| before().npc(&format!("name = 'Imp', type = 'passive', hp = {hp}"));
    let harness = with_hp(1).harness();
    harness.run(async |game| {
        let mut ann = game.join("ann").await?;
        harness.reload(&with_hp(2).spawn("Imp", (5, 6)).world());
        ann.expect("to see the imp", |view| view.npcs().count() == 2).await?;
        assert!(!ann.view().heard(TOLD));
        Ok(())
    })
}
