use super::*;
use crate::World;

fn crowd(seed: u64) -> Vec<(View, String)> {
    Harness::new(&World::starter(&[]).unwrap().with_seed(seed)).run(async |game| {
        let play = async |name| {
            let mut bot = game.join(name).await.unwrap();
            bot.play(180 * SECOND).await.unwrap();
            (bot.view(), bot.describe())
        };
        join_all(["ann", "bo", "cy", "di"].map(play)).await
    })
}

#[test]
fn left_to_play_bots_find_the_field_fight_and_loot_and_a_seed_repeats_it_exactly() {
    let [first, again, other] = [1, 1, 2].map(crowd);
    for (view, setup) in &first {
        assert!(view.kills().len() >= 3 && !view.inventory().is_empty(), "{setup}");
    }
    assert_eq!(format!("{first:?}"), format!("{again:?}"));
    assert_ne!(format!("{first:?}"), format!("{other:?}"));
}

#[test]
fn every_warp_of_the_starter_world_can_be_reached_and_leads_where_it_says() -> Result<()> {
    let world = World::starter(&["rules.chase_distance=0"]).unwrap();
    Harness::new(&world).run(async |game| {
        let mut ann = game.join("ann").await?;
        for ((x, y), there) in [
            ((8, 4), (1, (6, 4))),
            ((7, 4), (1, (9, 4))),
            ((23, 9), (2, (1, 9))),
            ((34, 10), (3, (2, 9))),
            ((0, 9), (2, (33, 10))),
            ((0, 10), (1, (22, 10))),
            ((11, 17), (5, (9, 2))),
            ((16, 6), (6, (2, 10))),
            ((0, 10), (5, (14, 6))),
            ((9, 0), (1, (11, 15))),
        ] {
            ann.walk_to(x, y).await?;
            assert_eq!((ann.view().map(), ann.view().tile()), there);
        }
        Ok(())
    })
}

#[test]
fn a_failed_expect_shows_the_last_packets_and_the_map() {
    let world = "npc = [{ id = 1, name = 'Rat' }]\nworld.start = [1, 1, 0]\n[[map]]\nid = 1\nname = 'Hall'\ngrid = '#...'\nspawns = [{ npc = 1, at = [3, 0], speed = 7 }]";
    let harness = Harness::new(&World::inline(world).unwrap());
    let error = harness
        .run(async |game| game.join("ann").await?.expect("a miracle", |_| false).await)
        .unwrap_err();
    assert_eq!(
        (error.to_string(), harness.elapsed()),
        ("ann: expected a miracle within 10s".into(), 10 * SECOND)
    );
    let shown = format!("{error:?}");
    for part in [
        "Last packets:",
        "0.00 s  WelcomeReply { welcome_code: EnterGame",
        "Map 1 \"Hall\", from (0, 0):\n   0  #@.n\n",
        "n \"Rat\", index 1, at (3, 0)",
    ] {
        assert!(shown.contains(part), "no {part:?} in {shown}");
    }
}

#[test]
fn a_verb_that_cannot_succeed_ends_and_says_why() -> Result<()> {
    let setup = TestWorld::new()
        .set("formulas.hit_rate", "'npc'")
        .draw('#', [(0, 1), (1, 0)])
        .spawn_with("Sheep", (5, 7), "speed = 7");
    setup.spawn("Reaper", (30, 5)).harness().run(async |game| {
        let mut ann = game.join("ann").await?;
        assert_fails(ann.walk_to(0, 0).await, "found no way to (0, 0)");
        assert_fails(ann.attack("Dragon").await, "expected to see an NPC named \"Dragon\"");
        assert_fails(ann.attack("sheep").await, "cannot hurt");
        assert_fails(ann.drop_item("Gold", 1).await, "carries no \"Gold\"");
        assert_fails(ann.walk_to(35, 5).await, "died on the way");
        assert_fails(game.join("r2d2").await, "NotApproved");
        Ok(())
    })
}

#[test]
fn a_bot_downloads_every_part_of_a_long_pub() -> Result<()> {
    let world = "item = [{ id = 2000, name = 'Last' }]\n[[map]]\nid = 1\ngrid = '.'";
    Harness::new(&World::inline(world).unwrap()).run(async |game| {
        assert_eq!(game.join("ann").await?.view().item_name(2000), "Last");
        Ok(())
    })
}

#[test]
#[should_panic(expected = "waits for something that is not a bot")]
fn a_scenario_that_could_never_go_on_panics_and_does_not_hang() {
    TestWorld::new().harness().run(async |_| std::future::pending::<()>().await);
}

#[tokio::test]
#[should_panic(expected = "only inside Harness::run")]
async fn a_bot_that_is_awaited_outside_its_harness_panics_and_does_not_hang() {
    let harness = TestWorld::new().harness();
    let _ = harness.run(async |game| game.join("ann").await).unwrap().wait(SECOND).await;
}

#[test]
fn in_short_turns_of_play_a_bot_remembers_what_it_cannot_reach() -> Result<()> {
    let pen = TestWorld::new().draw('#', [(7, 5), (9, 5), (8, 4), (8, 6)]).spawn_with(
        "Pinata",
        (8, 5),
        "speed = 7",
    );
    pen.spawn_with("Pinata", (5, 12), "speed = 7").harness().run(async |game| {
        let mut ann = game.join("ann").await?;
        for _ in 0..5 {
            ann.play(SECOND).await?;
        }
        assert_eq!(ann.view().holds("Gold"), 10);
        Ok(())
    })
}

#[test]
fn pick_up_passes_over_anothers_protected_stack_for_the_bots_own_loot() -> Result<()> {
    TestWorld::with_pinata().harness().run(async |game| {
        let (mut ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
        bo.attack("Pinata").await?;
        ann.attack("Pinata").await?;
        assert_eq!((ann.view().ground().count(), ann.pick_up("Gold").await?), (2, 10));
        Ok(())
    })
}
