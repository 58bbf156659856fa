//! The starter world's own quests, played from its town square.

use tilekeep::World;
use tilekeep::bot::{Bot, Result};
use tilekeep::eolib::protocol::net::server::QuestRequirementIcon;
use tilekeep::harness::Harness;

use crate::common::scenario::seconds;

/// The bot is tough and nothing gives chase, since it is the quests that are tested.
fn play(scenario: impl AsyncFnOnce(&mut Bot) -> Result<()>) -> Result<()> {
    let world = World::starter(&["rules.chase_distance=0"]).unwrap().with_seed(1);
    let harness = Harness::new(&world);
    harness.run(async |game| {
        let mut ann = game.join("ann").await?;
        assert!(harness.set_admin("ann", 5));
        ann.command("set con ann 2000").await?;
        // The bot's new HP come with the first recovery.
        ann.wait(seconds(100)).await?;
        scenario(&mut ann).await
    })
}

/// Kills and loots around a tile of a map to the east until the quest's goal is met.
async fn hunt(bot: &mut Bot, (map, x, y): (i32, i32, i32), npc: &str, loot: &str) -> Result<()> {
    'tries: for _ in 0..100 {
        if bot.quests().await?[0].icon == QuestRequirementIcon::Talk {
            return Ok(());
        }
        for (from, x, y) in [(1, 23, 9), (2, 34, 10)] {
            // A guard may stand in the gate for a while.
            if bot.view().map() == from && from < map && bot.walk_to(x, y).await.is_err() {
                continue 'tries;
            }
        }
        // The NPC may stand on the tile, or stray out of sight.
        let _ = bot.walk_to(x, y).await;
        if bot.attack(npc).await.is_ok() && bot.view().ground().any(|stack| stack.name == loot) {
            bot.pick_up(loot).await?;
        }
    }
    panic!("the hunt never ended\n{}", bot.describe());
}

async fn go_to_town(bot: &mut Bot) -> Result<()> {
    for map in [3, 2] {
        if bot.view().map() == map {
            bot.walk_to(0, 9).await?;
        }
    }
    bot.walk_to(18, 9).await
}

#[test]
fn the_shepherd_pays_for_rats_three_times_a_day() -> Result<()> {
    play(async |ann| {
        let [gold, draughts] = ["Gold", "Mending Draught"].map(|item| ann.view().holds(item));
        for _ in 0..3 {
            go_to_town(ann).await?;
            ann.talk_to("Shepherd").await?;
            ann.choose("see to them").await?;
            hunt(ann, (2, 9, 13), "Rat", "Rat Tail").await?;
            go_to_town(ann).await?;
            ann.talk_to("Shepherd").await?;
            ann.press_ok().await?;
        }
        assert_eq!(
            ["Gold", "Mending Draught"].map(|item| ann.view().holds(item)),
            [gold + 75, draughts + 3]
        );
        assert!(ann.talk_to("Shepherd").await?.dialog_entries[0].line.contains("tomorrow"));
        Ok(())
    })
}

#[test]
fn the_lamplighter_gives_a_sword_for_slime() -> Result<()> {
    play(async |ann| {
        go_to_town(ann).await?;
        ann.talk_to("Lamplighter").await?;
        ann.choose("how much").await?;
        hunt(ann, (3, 10, 11), "Ooze", "Cave Slime").await?;
        go_to_town(ann).await?;
        let slime = ann.view().holds("Cave Slime");
        ann.talk_to("Lamplighter").await?;
        assert!(ann.choose("sword").await?.is_some());
        assert_eq!(
            ["Watch Sword", "Cave Slime"].map(|item| ann.view().holds(item)),
            [1, slime - 4]
        );
        assert_eq!(ann.finished_quests().await?, ["A Light for the Gate"]);
        Ok(())
    })
}
