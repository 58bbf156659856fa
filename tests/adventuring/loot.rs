use super::*;

/// The harness's clock starts at 22:13:20, so the feast begins 100 s into a scenario.
const DEN: &str = r#"
world.start = [1, 2, 2]
formulas.hit_rate = "1"
item = [{ id = 1, name = "Gold" }, { id = 2, name = "Key" }, { id = 3, name = "Crown" }, { id = 4, name = "Cake" }]
event = [{ name = "Feast", from = "Tuesday 23:15", until = "Tuesday 23:20", time_zone = "Europe/Berlin", experience_multiplier = 2, announcement = "Feast!", end_announcement = "Fast!" }]
drop_table = [{ name = "Hoard", maps = [1], each_player = true, drops = [{ item = "Gold", amount = 9, chance = "100%" }] }]

[[npc]]
id = 1
name = "Ogre"
type = "passive"
hp = 6
experience = 10
drops = [{ item = "Key", chance = "100%" }]
extra_drops = [{ item = "Crown", chance = "0%", sure_by = 2 }, { item = "Cake", chance = "100%", event = "Feast" }]

[[map]]
id = 1
grid = '''
.......
.......
.......
.......
.......
'''
spawns = [{ npc = "Ogre", at = [3, 3], speed = 7, respawn_seconds = 0 }]
"#;

fn den() -> Harness {
    Harness::new(&World::inline(DEN).unwrap())
}

fn on_the_ground(bot: &Bot, item: &str) -> usize {
    bot.view().ground().filter(|stack| stack.name == item).count()
}

#[test]
fn a_boss_pays_both_who_fought_and_a_crash_loses_no_stack() -> Result<()> {
    let harness = den();
    harness.run(async |game| {
        let (mut ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
        bo.walk_to(5, 3).await?;
        tokio::try_join!(ann.attack("Ogre"), bo.attack("Ogre"))?;
        for bot in [&mut ann, &mut bo] {
            bot.expect("its share", |view| view.heard("9 Gold dropped for you.")).await?;
        }
        harness.crash();
        let mut ann = game.join("ann").await?;
        ann.wait(seconds(1)).await?;
        assert_eq!(["Key", "Gold"].map(|item| on_the_ground(&ann, item)), [1, 2]);
        Ok(())
    })
}

#[test]
fn a_count_of_misses_and_an_event_go_on_after_a_crash() -> Result<()> {
    let harness = den();
    harness.run(async |game| {
        let mut ann = game.join("ann").await?;
        ann.attack("Ogre").await?;
        ann.wait(seconds(100)).await?;
        assert_eq!((ann.view().heard("Feast!"), on_the_ground(&ann, "Cake")), (true, 0));

        harness.crash();
        let mut ann = game.join("ann").await?;
        ann.expect("the announcement", |view| view.heard("Feast!")).await?;
        ann.attack("Ogre").await?;
        assert_eq!([ann.pick_up("Crown").await?, ann.pick_up("Cake").await?], [1, 1]);
        assert_eq!((ann.view().experience(), ann.view().heard("Fast!")), (30, false));
        ann.wait(seconds(300)).await?;
        assert!(ann.view().heard("Fast!"));
        Ok(())
    })
}
