//! What pays at each level.

use super::*;
use crate::report::ranking::fight::Fights;
use crate::sim::Character;
use crate::sim::duel::Duel;

fn prey(id: i32, keys: &str, spawn: &str) -> String {
    format!(
        "[[npc]]\nid = {id}\nname = 'Other'\n{}\n[[spawn]]\nnpc = {id}\n{}\n",
        keys.replace(", ", "\n"),
        spawn.replace("; ", "\n")
    )
}

fn ranked(report: &Report, level: usize) -> Vec<i32> {
    report.levels[level].by_experience.iter().map(|it| it.npc).collect()
}

#[test]
fn drawn_fights_agree_with_duels_under_the_real_rules() {
    for (keys, speed) in [
        ("type = 'passive', hp = 12, min_damage = 1, max_damage = 3", 1),
        ("type = 'aggressive', hp = 25, min_damage = 1, max_damage = 4, evade = 4, armor = 3", 2),
        ("type = 'aggressive', hp = 40, min_damage = 6, max_damage = 9, accuracy = 20", 0),
    ] {
        let content = town("", "", &prey(4, keys, "map = 1; at = [0, 1]")).content;
        let (kind, mut record) =
            (&content.npcs[&4], Character::create("ann".into(), Default::default(), &content));
        (record.progress.level, record.progress.base) = (8, [15, 0, 0, 12, 6, 0]);
        let duel = Duel::new(content.clone(), kind, 1, speed, record.clone());
        let drawn = Fights::new(&content).between(&record, &duel.character, kind, 1, speed);
        let tally = duel.run(100, 1);
        let near = |a: f64, b: f64| (a - b).abs() <= 0.15 * b.max(1.0);
        let pause = (tally.resting_ms.unwrap() / 1000.0 + 60.0 * tally.deaths as f64) / 100.0;
        assert!(
            near(drawn.win_rate, tally.wins_ms.len() as f64 / 100.0)
                && near(drawn.fight_seconds, tally.fighting_ms as f64 / 100_000.0)
                && near(drawn.pause_seconds, pause),
            "{keys}: {drawn:?} against {} wins, {} ms and {pause} s",
            tally.wins_ms.len(),
            tally.fighting_ms
        );
    }
}

#[test]
fn respawns_limit_the_pay_and_drops_count_at_their_true_odds_and_price() {
    let more = items(&["Gem"])
        + "[[shop]]\nname = 'Store'\nnpcs = [2]\ntrades = [{ item = 'Gem', sell = 1000 }]\n"
        + &prey(
            4,
            "type = 'passive', hp = 1, experience = 100",
            "map = 1; at = [0, 1]; speed = 7; respawn_seconds = 600",
        )
        .replace("[[spawn]]", "drops = [{ item = 'Gem', chance = '10%' }]\n[[spawn]]");
    let report = Report::of(
        &town("formulas.damage = 'damage'\nrules.recover_seconds = 1", "", &more),
        USUAL_HOURS,
    );
    assert_eq!(ranked(&report, 0), [3, 4]);
    let best = &report.levels[0].by_gold[0];
    let figures = [best.kills_per_minute * 100.0, best.experience_per_minute, best.gold_per_minute];
    assert!(best.npc == 4 && figures.iter().all(|it| (it - 10.0).abs() < 0.1), "{best:?}");
}

#[test]
fn gear_and_prey_count_from_the_level_at_which_they_can_be_had() {
    let more =
        items(&["Axe, type = 'weapon'; min_damage = 500; max_damage = 500; level_requirement = 3"])
            + "[kit]\nitems = [{ item = 'Axe' }]\n[[map]]\nid = 2\ngrid = '...'\n"
            + &prey(
                4,
                "type = 'aggressive', hp = 400, min_damage = 2, max_damage = 2, experience = 9000",
                "map = 1; at = [0, 1]",
            )
            + &prey(5, "type = 'passive', hp = 1, experience = 90000", "map = 2; at = [1, 0]");
    let report = report("warps = [{ at = [4, 2], to = [2, 0, 0], level = 5 }]", &more);
    assert_eq!([2, 3, 5].map(|level| ranked(&report, level)), [vec![3], vec![4, 3], vec![5, 4, 3]]);
    assert_eq!([2, 3].map(|level| report.levels[level].character.gear.len()), [0, 1]);
}

#[test]
fn levels_that_take_too_long_have_nothing_worth_fighting() {
    let world = town("", "", "");
    let hours = Report::of(&world, USUAL_HOURS).levels[4].hours.unwrap();
    assert_eq!(Report::of(&world, hours).barren_levels, [[5, 9]]);
}
