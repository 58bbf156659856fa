//! Other people's quests, loaded and played as they were written.

use std::fs;
use std::path::Path;
use std::time::Duration;

use serde_json::Value;
use tilekeep::World;
use tilekeep::bot::{Bot, Gateway, Result};
use tilekeep::eolib::protocol::Direction;
use tilekeep::eolib::protocol::net::ThreeItem;
use tilekeep::eolib::protocol::net::client::ChestAddClientPacket;
use tilekeep::eolib::protocol::net::server::QuestDialogServerPacket;
use tilekeep::harness::{Harness, run_scenarios};

use super::SHARED;
use crate::common::{Host, files_in, text};

/// Imports a world, and returns the warnings about quests, each from its file's name on.
fn import(name: &str) -> (Host, Vec<String>) {
    let (host, source) = (Host::new(), Path::new(SHARED).join("worlds").join(name));
    let expected: Value =
        serde_json::from_slice(&fs::read(source.join("expected.json")).unwrap()).unwrap();
    let reports =
        [host.json(&["import", source.to_str().unwrap(), "--into", "."]), host.json(&["check"])];
    let [imported, checked] = reports.map(|report| {
        for key in ["quests", "quest_states"] {
            assert_eq!(report["counts"][key].as_u64().unwrap(), expected["counts"][key], "{key}");
        }
        let warnings = report["warnings"].as_array().unwrap().iter().map(|it| it.as_str().unwrap());
        Vec::from_iter(warnings.filter_map(|it| Some(it[it.find(".eqf")? - 5..].to_owned())))
    });
    assert_eq!(imported, checked);
    assert_eq!(host.json(&["check"])["counts"]["running_quests"], expected["counts"]["quests"]);
    assert_eq!(files_in(&host.path("data/quests")), files_in(&source.join("data/quests")));
    (host, checked)
}

#[track_caller]
fn assert_remarks(warnings: &[String], expected: &[(&str, &str)]) {
    assert_eq!(warnings.len(), expected.len(), "{warnings:#?}");
    for (warning, (place, cause)) in warnings.iter().zip(expected) {
        assert!(warning.starts_with(&format!("{place}: ")) && warning.contains(cause), "{warning}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn all_of_roscos_quests_load_and_their_slips_are_pointed_out() {
    let (_, warnings) = import("rosco");
    assert_remarks(
        &warnings,
        &[
            ("00004.eqf:55", "has link 5 twice"),
            ("00021.eqf:150", "has link 2 twice"),
            ("00021.eqf:154", "has no link 3"),
            // The map of that id is 31 tiles high.
            ("00021.eqf:287", "map 271 has no tile (25, 54)"),
            ("00021.eqf:418", "map 276 at (4, 8) is a wall"),
        ],
    );
}

#[test]
#[ignore = "needs ../shared"]
fn all_of_lost_realms_quests_run_as_they_were_written() {
    let (_, warnings) = import("lost-realm");
    assert_remarks(
        &warnings,
        &[
            ("00081.eqf:18", "nothing leads to the state \"level\""),
            ("00081.eqf:26", "nothing leads to the state \"resetq\""),
            ("00099.eqf:183", "nothing leads to the state \"famecheck\""),
        ],
    );
}

/// Has the bot play every quest of a world. Returns how many it finished, and where the rest stuck.
fn play_every_quest(name: &str, options: &[&str]) -> (usize, Vec<String>) {
    let output = import(name).0.run(&[&["test", "--quests"], options].concat());
    let finished = text(&output.stdout).lines().filter(|line| line.starts_with("ok ")).count();
    let errors = text(&output.stderr);
    let stuck = errors.lines().filter_map(|it| Some(it[it.find(".eqf")? - 5..].to_owned()));
    (finished, stuck.collect())
}

#[test]
#[ignore = "needs ../shared"]
fn on_rosco_the_bot_finishes_every_quest_whose_npcs_spawn() {
    let (finished, stuck) = play_every_quest("rosco", &[]);
    let missing = [
        ("00021.eqf:298", "Lost Pirate (NPC 250) spawns nowhere"),
        ("00037.eqf:13", "(NPC 272) spawns nowhere"),
        ("00046.eqf:13", "(NPC 281) spawns nowhere"),
        ("00048.eqf:40", "Castle Hedgehog (NPC 288) spawns nowhere"),
        ("00049.eqf:13", "(NPC 290) spawns nowhere"),
        ("00050.eqf:13", "(NPC 291) spawns nowhere"),
        ("00056.eqf:13", "(NPC 305) spawns nowhere"),
    ];
    assert_remarks(&stuck, &missing);
    assert_eq!(finished, 32);
}

#[test]
#[ignore = "needs ../shared"]
fn on_lost_realm_the_bot_is_stopped_only_where_the_forks_own_code_is_missing() {
    // Only the fork has the portal that leads out of the first room.
    let (finished, stuck) = play_every_quest("lost-realm", &["--set", "world.start=[2,18,7]"]);
    let dungeon = "map 6 at (27, 24) cannot be reached";
    assert_remarks(
        &stuck,
        &[
            // The way to map 18 is a warp of quest 94, which cannot start.
            ("00081.eqf:8", "on map 18 at (6, 18), cannot be reached"),
            ("00082.eqf:8", "on map 18 at (28, 6), cannot be reached"),
            ("00083.eqf:73", "Lucky Blob [16] (NPC 56) spawns nowhere"),
            ("00085.eqf:7", dungeon),
            ("00094.eqf:8", dungeon),
            ("00099.eqf:235", dungeon),
        ],
    );
    assert_eq!(finished, 15);
}

#[test]
#[ignore = "needs ../shared"]
fn on_rosco_three_quests_pay_their_rewards_for_good() {
    let (host, _) = import("rosco");
    let world = World::load(host.path("config.toml"), &[]).unwrap();
    assert_eq!(run_scenarios(&world, "tests/real_worlds/rosco.scenario").unwrap(), 1);
}

/// Plays on lost-realm as Ann, who is an admin so that she can skip ahead.
fn on_lost_realm(play: impl AsyncFnOnce(&Harness, Gateway, Bot) -> Result<()>) -> Result<()> {
    let (host, _) = import("lost-realm");
    let settings = ["world.seed=1", "rules.spike_damage='0%'"];
    let harness = Harness::new(&World::load(host.path("config.toml"), &settings).unwrap());
    harness.run(async |game| {
        let mut ann = game.join("ann").await?;
        assert!(harness.set_admin("ann", 5));
        ann.wait(Duration::from_secs(3)).await?;
        play(&harness, game, ann).await
    })
}

async fn commands(bot: &mut Bot, lines: &[&str]) -> Result<()> {
    for line in lines {
        bot.command(line).await?;
        bot.wait(Duration::from_secs(2)).await?;
    }
    Ok(())
}

/// Makes a character so strong that no trial's NPC can harm it much or withstand it.
async fn strengthen(bot: &mut Bot) -> Result<()> {
    bot.set_patience(Duration::from_secs(60));
    commands(bot, &["setlevel ann 30", "setstr ann 200", "setcha ann 200", "setcon ann 900"]).await
}

/// Talks to an NPC and clicks these links in turn. Returns the text of the dialog that follows.
async fn click(bot: &mut Bot, npc: &str, links: &[&str]) -> Result<String> {
    let mut dialog = Some(bot.talk_to(npc).await?);
    for link in links {
        dialog = bot.choose(link).await?;
    }
    bot.wait(Duration::from_secs(2)).await?;
    Ok(dialog.map(|dialog| dialog.dialog_entries[0].line.clone()).unwrap_or_default())
}

#[test]
#[ignore = "needs ../shared"]
fn on_lost_realm_three_trials_a_day_earn_fame_that_outlasts_a_crash_and_buys_goods() -> Result<()> {
    const GERALD: &str = "Gerald [Daily Trials]";
    const JOHAN: &str = "Johan [Fame]";
    on_lost_realm(async |harness, game, mut ann| {
        commands(&mut ann, &["warp 2 20 15"]).await?;
        assert!(click(&mut ann, GERALD, &[]).await?.starts_with("Ann, I sense your weakness"));
        strengthen(&mut ann).await?;
        ann.press_ok().await?;
        ann.choose("Got it").await?;
        for fame in 1..=3 {
            let experience = ann.view().experience();
            click(&mut ann, GERALD, &["Accuracy", "Start Trial"]).await?;
            click(&mut ann, "Gatekeeper [?]", &["Start trial"]).await?;
            let mut kills = 0;
            while ann.view().map() == 4 {
                ann.attack("Gargoyle Eye [3]").await?;
                ann.wait(Duration::from_secs(2)).await?;
                kills += 1;
            }
            let view = ann.view();
            assert_eq!((kills, view.tile(), view.hp()), (7, (20, 15), view.max_hp()));
            assert_eq!(view.experience() - experience, 7 * 10 + 1500);
            assert!(view.heard("Experience gained: 1500 | Fame earned: 1"));
            assert!(view.heard(&format!("Your fame is now {fame}.")));
        }
        assert!(click(&mut ann, GERALD, &["Accuracy"]).await?.contains("daily limit"));

        harness.crash();
        let mut ann = game.join("ann").await?;
        assert!(ann.command("player ann").await?.concat().contains("3 fame"));
        commands(&mut ann, &["warp 2 13 26"]).await?;
        assert!(click(&mut ann, JOHAN, &["Items", "Soul"]).await?.starts_with("Not enough fame"));
        ann.press_ok().await?;
        commands(&mut ann, &["setfame ann 6"]).await?;
        click(&mut ann, JOHAN, &["Items", "Soul"]).await?;
        assert!(ann.view().holds("Soul Essence") == 100 && ann.view().heard("Your fame is now 1."));
        Ok(())
    })
}

#[test]
#[ignore = "needs ../shared"]
fn on_lost_realm_a_trial_is_failed_by_joining_a_party_on_any_map() -> Result<()> {
    on_lost_realm(async |_, game, mut ann| {
        let mut bo = game.join("bo").await?;
        strengthen(&mut ann).await?;
        ann.invite("bo").await?;
        commands(&mut ann, &["qstate 96 Trial"]).await?;
        assert_eq!((ann.view().map(), ann.view().tile()), (4, (2, 24)));
        bo.accept_party().await?;
        ann.expect("to be sent back", |view| view.tile() == (15, 13)).await?;
        let told = click(&mut ann, "Gatekeeper [?]", &["Start again"]).await?;
        assert!(told.contains("too many party members"), "{told}");
        bo.leave_party().await?;
        ann.press_ok().await?;
        click(&mut ann, "Gatekeeper [?]", &["Start trial"]).await?;
        assert_eq!(ann.view().tile(), (2, 24));
        Ok(())
    })
}

#[test]
#[ignore = "needs ../shared"]
fn on_lost_realm_josh_heals_and_resets_for_a_price_and_gear_is_recycled() -> Result<()> {
    const JOSH: &str = "Josh [Stats / Recovery]";
    on_lost_realm(async |_, _, mut ann| {
        let goods = ["spawnitem 14 9", "spawnitem 1 70", "spawnitem 6 100"];
        commands(&mut ann, &goods).await?;
        commands(&mut ann, &["warp 2 12 17", "setlevel ann 40", "setstr ann 13"]).await?;
        click(&mut ann, JOSH, &["Recover health", "60%"]).await?;
        let view = ann.view();
        assert_eq!((view.hp(), view.max_hp(), view.holds("Soul Essence")), (72, 120, 1));
        assert!(click(&mut ann, JOSH, &["Recover health", "35%"]).await?.contains("no benefit"));
        ann.press_ok().await?;

        click(&mut ann, JOSH, &["Reset stats"]).await?;
        let view = ann.view();
        assert_eq!((view.stat_points(), view.holds("Gold")), (3, 20));
        assert_eq!((view.stats().str, view.knows("Rejuvenation")), (10, Some(0)));

        click(&mut ann, "[Gear Recycler]", &["Start Recycling"]).await?;
        // eoweb names no real tile here.
        let add_item = ThreeItem { id: 6, amount: 100 };
        ann.send(&ChestAddClientPacket { coords: Default::default(), add_item })?;
        ann.expect("the knives to go", |view| view.holds("Pocket Knife") == 0).await?;
        // Six knives in ten give one or two scraps.
        assert!((65..115).contains(&ann.view().holds("Metal Scrap")), "{}", ann.describe());
        Ok(())
    })
}

#[test]
#[ignore = "needs ../shared"]
fn on_lost_realm_the_passage_moves_the_story_on_and_opens_only_to_its_shield() -> Result<()> {
    on_lost_realm(async |_, _, mut ann| {
        commands(&mut ann, &["setlevel ann 100", "qstate 99 PortalLoc", "warp 15 20 17"]).await?;
        ann.step(Direction::Left).await?;
        let shown = ann.expect_packet::<QuestDialogServerPacket>().await?;
        assert_eq!(shown.quest_entries[0].quest_name, "Secret Passage");
        ann.press_ok().await?;
        let book = ann.quests().await?;
        assert!(
            book.iter().any(|it| it.name == "Lost Realm" && it.description == "Talk to Shadow")
        );
        assert_eq!(ann.view().map(), 15);

        ann.step(Direction::Right).await?;
        commands(&mut ann, &["qstate 99 ShieldInfo"]).await?;
        ann.equip("Energy Absorber").await?;
        ann.step(Direction::Left).await?;
        ann.expect("to pass", |view| (view.map(), view.tile()) == (16, (1, 3))).await
    })
}
