//! Quests.

mod starter;

use tilekeep::World;
use tilekeep::bot::{Bot, Gateway, Result};
use tilekeep::eolib::protocol::net::client::*;

use tilekeep::eolib::protocol::net::{PacketAction, PacketFamily, QuestPage};
use tilekeep::harness::Harness;

use crate::common::scenario::*;

const WORLD: &str = include_str!("world.toml");

fn world(toml: &str) -> World {
    World::inline(toml).unwrap()
}

fn play(scenario: impl AsyncFnOnce(&Harness, Gateway) -> Result<()>) -> Result<()> {
    let harness = Harness::new(&world(WORLD));
    harness.run(async |game| scenario(&harness, game).await)
}

/// Joins Ann, who takes on the hunt and kills this many rats.
async fn hunter(game: &Gateway, rats: usize) -> Result<Bot> {
    let mut ann = game.join("ann").await?;
    ann.talk_to("Miller").await?;
    ann.choose("yes").await?;
    for _ in 0..rats {
        ann.attack("Rat").await?;
    }
    Ok(ann)
}

async fn progress(bot: &mut Bot) -> Result<Vec<(String, i32, i32)>> {
    Ok(bot.quests().await?.into_iter().map(|it| (it.description, it.progress, it.target)).collect())
}

#[test]
fn the_scenarios_of_quests_pass() {
    assert_scenarios_pass(WORLD, "tests/society/quests", 4);
}

#[test]
fn quest_use_opens_a_dialog_with_its_links_its_chat_and_the_other_quests() -> Result<()> {
    play(async |_, game| {
        let mut ann = game.join("ann").await?;
        let dialog = ann.talk_to("Miller").await?;
        let lines = Vec::from_iter(dialog.dialog_entries.iter().map(|entry| &*entry.line));
        assert_eq!((dialog.behavior_id, lines), (1, vec!["Two rats, Ann? Olé!", "Yes", "No"]));
        let listed = Vec::from_iter(dialog.quest_entries.iter().map(|entry| &*entry.quest_name));
        assert!(listed == ["Rats", "Ferry"] && ann.view().heard("Rats!"));
        assert_eq!(ann.talk_about("Miller", "ferry").await?.quest_id, 2);
        assert_refused(ann.talk_to("Rat").await, "nothing to say");
        Ok(())
    })
}

#[test]
fn a_crash_keeps_a_reward_and_its_state_together_or_neither() -> Result<()> {
    play(async |harness, game| {
        let _ann = hunter(&game, 1).await?;
        harness.crash();
        let mut ann = game.join("ann").await?;
        ann.attack("Rat").await?;
        ann.talk_to("Miller").await?;
        harness.stall_store(true);
        ann.set_patience(seconds(1));
        assert!(ann.press_ok().await.is_err() && ann.view().holds("Gold") == 0);
        harness.crash();
        let mut ann = game.join("ann").await?;
        assert_eq!(ann.view().holds("Gold"), 0);
        ann.talk_to("Miller").await?;
        ann.press_ok().await?;
        harness.crash();
        let mut ann = game.join("ann").await?;
        assert_eq!((ann.view().holds("Gold"), ann.finished_quests().await?.len()), (50, 1));
        Ok(())
    })
}

#[test]
fn progress_survives_a_live_reload_even_through_a_broken_script() -> Result<()> {
    play(async |harness, game| {
        let mut ann = hunter(&game, 1).await?;
        harness.reload(&world(&WORLD.replace("GiveExp", "GiveEpx")));
        assert_eq!(ann.quests().await?, []);
        harness.reload(&world(&WORLD.replace("KilledNpcs(2, 2)", "KilledNpcs(2, 9)")));
        assert_eq!(progress(&mut ann).await?, [("Kill rats".into(), 1, 9)]);
        harness.reload(&world(&WORLD.replace("KilledNpcs(2, 2)", "KilledNpcs(2, 1)")));
        ann.talk_to("Miller").await?;
        ann.press_ok().await?;
        assert_eq!(ann.view().holds("Gold"), 50);
        Ok(())
    })
}

#[test]
fn an_unknown_page_is_ignored_and_a_packet_cut_short_costs_its_connection() -> Result<()> {
    play(async |_, game| {
        let mut ann = game.join("ann").await?;
        ann.send(&QuestListClientPacket { page: QuestPage::Unrecognized(9) })?;
        assert_eq!(ann.quests().await?, []);
        ann.send_body(PacketFamily::Quest, PacketAction::Accept, &[1, 1])?;
        assert!(ann.wait(seconds(1)).await.is_err());
        Ok(())
    })
}
