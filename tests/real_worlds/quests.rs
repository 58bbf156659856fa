//! Other people's quests, loaded and played as they were written.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::time::Duration;

use serde_json::Value;
use tilekeep::World;
use tilekeep::bot::{Bot, Result};
use tilekeep::eolib::protocol::net::client::StatId;
use tilekeep::harness::Harness;

use super::SHARED;
use crate::common::{Host, files_in};

#[rustfmt::skip]
const FORK_WORDS: [&str; 16] = [
    "RemoveFame", "Heal", "AddNpcBox", "Warp", "GiveFame", "AddNpcPM", "PlayEffect", "Recycle",
    "ResetStats", "GiveSpell", "HasFame", "PartyMembers", "IsLevel", "IsQuestState", "HasHealth",
    "NotWearing",
];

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
    let [ours, theirs] =
        [host.path("data/quests"), source.join("data/quests")].map(|it| files_in(&it));
    assert!(ours.keys().eq(theirs.keys()));
    for (name, script) in ours {
        let is_marked = checked
            .iter()
            .any(|it| it.starts_with(name.to_str().unwrap()) && it.contains("is disabled"));
        assert_eq!(script != theirs[&name], is_marked, "{}", name.display());
    }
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
    assert!(warnings.iter().all(|warning| !warning.contains("is disabled")));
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
fn lost_realms_quests_are_disabled_for_each_word_of_its_fork_and_nothing_else() {
    let (host, warnings) = import("lost-realm");
    // A plain search finds each word's first use in each file.
    let mut uses = BTreeSet::new();
    for (name, script) in files_in(&host.path("data/quests")) {
        let script = String::from_utf8(script).unwrap();
        for word in FORK_WORDS {
            let is_used =
                |line: &str| line.split("//").next().unwrap().contains(&format!("{word}("));
            let line = script.lines().position(is_used);
            uses.extend(line.map(|line| (format!("{}:{}", name.display(), line + 1), word)));
        }
    }
    let (faults, remarks): (Vec<_>, Vec<_>) =
        warnings.into_iter().partition(|it| it.contains("is disabled"));
    assert!(faults.iter().all(|fault| fault.contains("only a fork of EOSERV has")), "{faults:#?}");
    let reported = faults
        .iter()
        .map(|it| (it.split(": ").next().unwrap().to_owned(), it.split('"').nth(1).unwrap()));
    assert_eq!(BTreeSet::from_iter(reported), uses);
    let disabled = BTreeSet::from_iter(faults.iter().map(|it| it[..5].parse::<i32>().unwrap()));
    assert_eq!(Vec::from_iter(disabled), [83, 84, 85, 86, 88, 90, 93, 95, 96, 97, 98, 99]);
    assert_remarks(
        &remarks,
        &[
            ("00081.eqf:18", "nothing leads to the state \"level\""),
            ("00081.eqf:26", "nothing leads to the state \"resetq\""),
        ],
    );
}

/// Goes round some spawns, killing and looting, until the goal of a quest is met.
async fn hunt(
    bot: &mut Bot,
    quest: &str,
    npc: &str,
    loot: &str,
    spawns: &[(i32, i32)],
) -> Result<()> {
    for &(x, y) in spawns.iter().cycle().take(300) {
        // An NPC may stand on the tile, or stray out of sight in a fight.
        let _ = bot.walk_to(x, y).await;
        assert_eq!(bot.view().deaths(), 0, "died on the quest {quest}");
        while bot.view().npcs().any(|it| it.name == npc) && bot.attack(npc).await.is_ok() {
            if bot.view().ground().any(|stack| stack.name == loot) {
                bot.pick_up(loot).await?;
            }
            if bot.quests().await?.iter().any(|it| it.name == quest && it.target == 0) {
                return Ok(());
            }
            while bot.view().hp() < bot.view().max_hp() {
                bot.wait(Duration::from_secs(60)).await?;
            }
        }
    }
    panic!("{quest} never ended\n{}", bot.describe())
}

/// Goes back to a quest's giver, and returns the experience, gold and potions that it pays.
async fn collect(bot: &mut Bot, npc: &str, (x, y): (i32, i32)) -> Result<[i32; 3]> {
    let wealth = |bot: &Bot| {
        let view = bot.view();
        [view.experience(), view.holds("Gold"), view.holds("small Health Potion")]
    };
    let _ = bot.walk_to(x, y).await;
    let before = wealth(bot);
    bot.talk_to(npc).await?;
    bot.press_ok().await?;
    Ok(std::array::from_fn(|kind| wealth(bot)[kind] - before[kind]))
}

#[test]
#[ignore = "needs ../shared"]
fn on_rosco_a_new_player_completes_three_quests_and_keeps_their_rewards() -> Result<()> {
    let (host, _) = import("rosco");
    let settings = [
        "world.seed=1",
        "world.start=[190, 21, 22]",
        "rules.drop_multiplier=3",
        "rules.experience_multiplier=50",
    ];
    let harness = Harness::new(&World::load(host.path("config.toml"), &settings).unwrap());
    harness.run(async |game| {
        let mut ann = game.join("ann").await?;
        // The quest givers wander, and may stay out of sight for minutes.
        ann.set_patience(Duration::from_secs(1800));
        ann.talk_to("Adventurer").await?;
        ann.choose("Sounds good").await?;
        hunt(&mut ann, "Piglet Trouble", "Piglet", "Piggy", &[(22, 26)]).await?;
        assert_eq!(collect(&mut ann, "Adventurer", (21, 22)).await?, [100, 25, 0]);

        ann.talk_to("Collector").await?;
        ann.press_ok().await?;
        hunt(&mut ann, "Goat Business", "Goat", "Goat Horn", &[(35, 13), (24, 5), (40, 33)])
            .await?;
        assert_eq!(collect(&mut ann, "Collector", (21, 22)).await?, [500, 0, 2]);
        assert_eq!(ann.view().holds("Goat Horn"), 0);

        while ann.view().stat_points() > 0 {
            ann.train(StatId::Str).await?;
        }
        ann.walk_to(25, 48).await?;
        ann.talk_to("Defender").await?;
        ann.choose("working on it").await?;
        hunt(&mut ann, "Slime Defender", "Blob", "Blob Slime", &[(17, 5), (34, 7), (17, 16)])
            .await?;
        assert_eq!(collect(&mut ann, "Defender", (25, 4)).await?, [1000, 0, 5]);

        harness.crash();
        let mut again = game.join("ann").await?;
        assert_eq!(
            again.finished_quests().await?,
            ["Piglet Trouble", "Goat Business", "Slime Defender"]
        );
        assert_eq!(again.view().inventory(), ann.view().inventory());
        assert_eq!(again.view().experience(), ann.view().experience());
        Ok(())
    })
}
