use super::*;

const DEN: &str = include_str!("den.toml");

fn on_the_ground(bot: &Bot, item: &str) -> usize {
    bot.view().ground().filter(|stack| stack.name == item).count()
}

#[test]
fn a_count_of_misses_and_an_event_go_on_after_a_crash() {
    assert_scenarios_pass(DEN, "tests/adventuring/den.scenario", 1);
}

#[test]
fn a_boss_pays_both_who_fought_and_a_crash_loses_no_stack() -> Result<()> {
    let harness = Harness::new(&World::inline(DEN).unwrap());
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
