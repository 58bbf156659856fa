//! Loops that make gold.

use super::Kind::GoldLoop;
use super::*;

const STORE: &str = "[[shop]]\nname = 'Store'\nnpcs = [2]\n";

fn gains(report: &Report) -> Vec<(i32, f64)> {
    let loops =
        report.findings.iter().filter_map(|it| Some((it.subject.id, it.round.as_ref()?.gain)));
    loops.collect()
}

#[test]
fn buying_and_selling_counts_only_between_shops_in_reach() {
    let more = items(&["Ore"])
        + STORE
        + "trades = [{ item = 'Ore', buy = 5, sell = 5 }]\n[[npc]]\nid = 4\nname = 'Other'\ntype = 'shop'\n\
           [[shop]]\nname = 'Fence'\nnpcs = [4]\ntrades = [{ item = 'Ore', sell = 8 }]\n";
    assert_eq!(gains(&report("", &more)), []);
    let report = report("", &(more + "[[spawn]]\nmap = 1\nnpc = 4\nat = [0, 1]"));
    let steps =
        ["buy Ore (item 2) at \"Store\" for 5 gold", "sell 1 Ore (item 2) at \"Fence\" for 8 gold"];
    assert_eq!(report.finding(GoldLoop, 2).round.as_ref().unwrap().steps, steps);
    assert_eq!(gains(&report), [(2, 3.0)]);
}

#[test]
fn a_chain_of_recipes_is_costed_from_its_first_purchase() {
    let more = items(&["Ore", "Bar", "Sword"])
        + STORE
        + "trades = [{ item = 'Ore', buy = 5 }, { item = 'Bar', buy = 11 }, { item = 'Sword', sell = 38 }]
           crafts = [{ item = 'Sword', from = [{ item = 'Bar', amount = 3 }, { item = 'Gold', amount = 7 }] },
           { item = 'Bar', from = [{ item = 'Ore', amount = 2 }] }]";
    let found = report("", &more);
    assert_eq!(gains(&found), [(4, 1.0)]);
    let steps = &found.finding(GoldLoop, 4).round.as_ref().unwrap().steps;
    assert!(steps.len() == 4 && steps[0].starts_with("6 times: buy Ore"), "{steps:?}");
    assert_eq!(gains(&report("", &more.replace("38", "37"))), []);
}

#[test]
fn recycling_pays_its_mean_once_a_quest_opens_the_recycler() {
    let junk = "Junk, recycles_into = [{ item = 'Ore', chance = '50%', amount = [1, 3] }, { item = 'Gold', amount = 4 }]";
    let more = items(&[junk, "Ore"])
        + STORE
        + "trades = [{ item = 'Junk', buy = 9 }, { item = 'Ore', sell = 7 }]\n";
    assert_eq!(gains(&report("", &more)), []);
    let recycler = quest("state Begin { action Recycle() action Reset() }");
    assert_eq!(gains(&report("", &(more + &recycler))), [(2, 2.0)]);
}

fn bounty(guard: &str, goal: &str, last: &str) -> Report {
    let script = format!(
        "state Begin {{ action AddNpcText(1, \"Go.\") {guard} rule TalkedToNpc(1) goto Work }}
        state Work {{ rule {goal} goto Reward }}
        state Reward {{ action RemoveItem(2, 3) action GiveItem(1, 20) action {last} }}
        state Rest {{ action Reset() }}"
    );
    report(
        "",
        &(items(&["Ore"]) + &quest(&script) + STORE + "trades = [{ item = 'Ore', buy = 5 }]"),
    )
}

#[test]
fn a_quest_is_a_loop_if_it_repeats_and_pays_more_than_it_checks_for() {
    assert_eq!(gains(&bounty("", "GotItems(2, 3)", "Reset()")), [(1, 5.0)]);
    assert_eq!(
        gains(&bounty("", "Always()", "Reset()")),
        [(1, 20.0)],
        "the ore is not checked for"
    );
    assert_eq!(
        gains(&bounty("", "GotItems(2, 3)", "ResetDaily()")),
        [(1, 5.0)],
        "nothing reads the count"
    );
    for once in [
        bounty("", "GotItems(2, 3)", "SetState(\"Work\")"),
        bounty("", "GotItems(2, 3)", "End()"),
        bounty("rule IsRace(4) goto Rest", "GotItems(2, 3)", "SetRace(4) action Reset()"),
    ] {
        assert_eq!((gains(&once), once.repeatable_quests), (vec![], vec![]));
    }
}

#[test]
fn a_quest_with_a_daily_limit_or_a_fight_is_listed_and_is_no_finding() {
    let daily = bounty("rule DoneDaily(2) goto Rest", "GotItems(2, 3)", "ResetDaily()");
    let hunt = bounty("", "KilledNpcs(3, 4)", "Reset()");
    for (report, gain, limit) in [(&daily, 5.0, Some(2)), (&hunt, 20.0, None)] {
        let round = &report.repeatable_quests[0].round;
        assert_eq!((gains(report), round.gain, round.daily_limit), (vec![], gain, limit));
    }
    assert!(hunt.repeatable_quests[0].round.steps[0].contains("kill 4 Rat (NPC 3)"));
}

/// Returns the gains of a quest that runs some steps whenever a player talks to the clerk.
fn gains_of_steps(steps: &str) -> Vec<(i32, f64)> {
    let script = format!(
        "state Begin {{ AddNpcText(1, \"Go.\") rule TalkedToNpc(1) goto Pay }}
        state Pay {{ {steps} action Reset() }}"
    );
    let goods = items(&["Ore", "Relic"]);
    gains(&report("", &(goods + &quest(&script) + STORE + "trades = [{ item = 'Ore', buy = 5 }]")))
}

#[test]
fn a_gift_behind_an_if_makes_a_loop_if_the_condition_can_be_met_again() {
    assert_eq!(gains_of_steps("if IsGender(0) GiveItem(1, 9) else GiveItem(1, 20)"), [(1, 20.0)]);
    assert_eq!(gains_of_steps("if GotItems(2) GiveItem(1, 20) action RemoveItem(2)"), [(1, 15.0)]);
    for steps in [
        "if GotItems(2) GiveItem(1, 5) action RemoveItem(2)",
        "if GotItems(3) GiveItem(1, 20)",
        "if GotItems(2) Reset() if GotItems(2) GiveItem(1, 20)",
        "if IsRace(0) GiveItem(1, 20) action SetRace(4)",
    ] {
        assert_eq!(gains_of_steps(steps), [], "{steps}");
    }
}

#[test]
fn karma_or_fame_closes_only_a_condition_on_that_number() {
    assert_eq!(gains(&bounty("", "IsLevel(1)", "GiveKarma(1) action Reset()")), [(1, 20.0)]);
    let gains = |gift| {
        gains_of_steps(&format!("if HasFame(5) Reset() action GiveItem(1, 20) action {gift}"))
    };
    assert_eq!((gains("GiveKarma(1)"), gains("GiveFame(1)")), (vec![(1, 20.0)], vec![]));
}
