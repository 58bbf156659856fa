//! Quests that stop.

use super::Kind::*;
use super::*;

const GOODS: [&str; 2] = ["Fang", "Prize"];

fn errand(rules: &str, last: &str) -> Report {
    let script = format!(
        "state Begin {{ action AddNpcText(1, \"Go.\") rule TalkedToNpc(1) goto Work }}
        state Work {{ action AddNpcInput(1, 1, \"Done.\") {rules} }}
        state Reward {{ action GiveItem(3) action {last} }}"
    );
    report("", &(items(&GOODS) + &quest(&script)))
}

#[test]
fn a_quest_that_asks_for_what_nothing_gives_says_where_it_is_stuck() {
    for last in ["End()", "Reset()", "ResetDaily()"] {
        let report = errand("rule GotItems(2, 3) goto Reward rule InputNpc(1) Reset()", last);
        let finding = report.finding(UnfinishableQuest, 1);
        assert_eq!(
            finding.why,
            "it is stuck in state \"work\", since nobody can get Fang (item 2)"
        );
        assert_eq!((finding.state.as_deref(), &*finding.place), (Some("work"), "inline world:41"));
        for (kind, id) in [(UnfinishableQuest, 1), (UnobtainableItem, 3)] {
            assert_eq!(report.root_of(kind, id), Some("Fang (item 2)"));
        }
    }
}

#[test]
fn each_kind_of_goal_can_hold_a_quest_up() {
    for (rules, why) in [
        ("rule KilledNpcs(2) goto Reward", "nobody can kill Grocer (NPC 2)"),
        ("rule KilledNpcs(9) goto Reward", "there is no NPC 9"),
        ("rule EnterCoord(1, 4, 0) goto Reward", "nobody can stand at (4, 0) on Town (map 1)"),
        ("rule IsLevel(11) goto Reward", "nobody can reach level 11"),
        ("rule GotSpell(1) goto Reward", "nobody can learn spell 1"),
        ("rule UsedItem(1) goto Reward", "cannot be used"),
        ("rule KilledPlayers(1) goto Reward", "a map on which players fight"),
        ("rule InputNpc(2) goto Reward", "no dialog offers that answer"),
        ("rule InputNpc(1) goto Reward rule LostItems(2) goto Begin", "nobody can get Fang"),
        ("", "no rule leads on"),
    ] {
        errand(rules, "End()").assert_why(UnfinishableQuest, 1, why);
    }
}

#[test]
fn daily_and_endless_quests_and_goals_that_may_hold_are_no_faults() {
    for last in ["End()", "Reset()", "ResetDaily()", "ShowHint(\"Bye.\")"] {
        for goal in ["KilledNpcs(3, 50)", "LostItems(2)", "HasFame(5)", "EnterCoord(1, 4, 2)"] {
            let report = errand(&format!("rule {goal} goto Reward"), last);
            assert_eq!(report.findings.len(), 1, "only the fang: {:?}", report.findings);
        }
    }
}

#[test]
fn a_trainer_teaches_the_spell_that_a_quest_asks_for() {
    let more = quest("state Begin { rule GotSpell(1) End() }")
        + "[[spell]]\nid = 1\nname = 'Other'\n[[npc]]\nid = 4\nname = 'Other'\ntype = 'trainer'\n[[spawn]]\nmap = 1\nnpc = 4\nat = [0, 1]\n\
           [[trainer]]\nname = 'School'\nnpcs = [4]\nskills = [{ spell = 1, price = 5, level = 10 }]";
    assert_eq!(report("", &more).findings, []);
    assert_eq!(report("", &more.replace("level = 10", "level = 11")).ids(UnfinishableQuest), [1]);
}

#[test]
fn a_closed_branch_is_told_from_a_quest_that_cannot_be_finished() {
    let rules = "rule GotItems(2) goto Reward rule InputNpc(1) End()";
    let report = errand(&format!("action RemoveKarma(1) {rules}"), "End()");
    report.assert_why(UnfinishableQuest, 1, "it is stuck in state \"work\"");
    assert_eq!(report.root_of(UnfinishableQuest, 1), Some("Fang (item 2)"));

    let report = errand(&format!("{rules} rule KilledNpcs(3) GiveExp(1)"), "End()");
    assert_eq!(report.ids(UnfinishableQuest), [0; 0]);
    report.assert_why(BlockedQuestBranch, 1, "nobody gets to state \"reward\" from state \"work\"");
}

#[test]
fn a_quest_that_never_starts_or_cannot_run_is_found_and_one_that_is_off_is_not() {
    let more = items(&["Prize"])
        + &quest("state Begin { action GiveItem(2) action End() }").replace("id = 1", "id = 2")
        + &quest("state Begin { action Nonsense() }")
        + &quest("state Begin { action End() }")
            .replace("main {", "main { disabled")
            .replace("id = 1", "id = 3");
    let report = report("", &more);
    assert_eq!(report.ids(UnfinishableQuest), [1, 2]);
    report.assert_why(UnfinishableQuest, 1, "its script cannot run");
    report.assert_why(UnfinishableQuest, 2, "it never starts");
    assert_eq!(report.root_of(UnobtainableItem, 2), Some("Errand (quest 2)"));
}

#[test]
fn a_story_with_no_end_is_stuck_in_a_state_that_nobody_can_leave() {
    let story = |way_back: &str| {
        let script = format!(
            "state Begin {{ action GiveExp(5) rule IsLevel(1) goto Seek }}
            state Seek {{ rule GotItems(2) goto Last {way_back} }}
            state Last {{ action GiveExp(5) }}"
        );
        report("", &(items(&["Fang"]) + &quest(&script)))
    };
    story("").assert_why(UnfinishableQuest, 1, "it is stuck in state \"seek\"");
    assert_eq!(story("rule KilledNpcs(3) Reset()").ids(UnfinishableQuest), [0; 0]);
}
