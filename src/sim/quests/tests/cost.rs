//! What quests cost, counted in work done and not in time.

use std::cell::Cell;
use std::collections::BTreeSet;

use super::*;
use crate::content::quest::Quest;
use crate::sim::ledger::MAX_STACK;
use crate::sim::quests::agenda::Agenda;
use crate::sim::quests::rules::Facts;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(in crate::sim::quests) struct Work {
    pub rules: usize,
    pub rehearsals: usize,
}

thread_local! {
    /// The work so far, on the thread of a test that counts it.
    static WORK: Cell<Option<Work>> = const { Cell::new(None) };
}

pub(in crate::sim::quests) fn count(add: impl FnOnce(&mut Work)) {
    if let Some(mut work) = WORK.get() {
        add(&mut work);
        WORK.set(Some(work));
    }
}

/// Checks an agenda's answer against a look at every rule. This runs at each search of every test,
/// except those that count work.
pub(in crate::sim::quests) fn compare_with_a_full_search(
    facts: Option<Facts<'_, '_>>,
    agenda: &Agenda,
    skipped: &BTreeSet<i32>,
    found: Option<(&Quest, Trigger<'_>)>,
) {
    let Some(facts) = facts.filter(|_| WORK.get().is_none()) else { return };
    let mut positions = Vec::from_iter(facts.positions());
    positions.retain(|it| !skipped.contains(&it.quest.id) && !agenda.is_set_aside(it.quest.id));
    positions.sort_by_key(|it| it.quest.id);
    let expected = positions.into_iter().find_map(|it| {
        let due = it.progress.is_due().then_some(Trigger::Enter(it.state));
        let mut rules = it.state.rules.iter();
        Some((
            it.quest,
            due.or_else(|| rules.find_map(|rule| facts.trigger_of(rule, it.progress)))?,
        ))
    });
    let described = |(quest, trigger): (&Quest, Trigger<'_>)| match trigger {
        Trigger::Enter(state) => (quest.id, "enter", state.name.clone()),
        Trigger::Fire(rule) | Trigger::Answer(rule, _) => (quest.id, "fire", rule.key.clone()),
        Trigger::Rearm(rule) => (quest.id, "rearm", rule.key.clone()),
    };
    assert_eq!(found.map(described), expected.map(described));
}

/// Returns the work that `act` causes, and how many times it saves a quest.
fn work_of(game: &mut TestGame, act: impl FnOnce(&mut TestGame)) -> (Work, usize) {
    WORK.set(Some(Work::default()));
    game.batches.clear();
    act(game);
    (WORK.get().unwrap(), game.saves_of_quests())
}

/// Starts a game in which Ann is in the state `A` of each script. Their ids start at 1.
pub(super) fn in_quests(scripts: &[String], items: &[(i32, i32)]) -> (TestGame, SessionId) {
    let scripts = Vec::from_iter((1..).zip(scripts.iter().map(String::as_str)));
    let mut game = setup(&scripts).start();
    assert_eq!(game.map.scene.content.quests.running().count(), scripts.len());
    let ann = game.enter_as("ann", (5, 5), |record| {
        record.items = items.iter().copied().collect();
        record.belongings.quests = scripts.iter().map(|(id, _)| (*id, at_state("a"))).collect();
    });
    (game, ann)
}

fn give_gold(game: &mut TestGame, ann: SessionId) {
    let why = crate::records::Cause::Admin.into();
    crate::sim::scene::changes::give_item(&mut game.map.scene, ann, why, GOLD, 1).unwrap();
    game.act(ann, Action::Refresh);
}

#[test]
fn an_action_costs_only_the_rules_that_it_can_change_and_saves_a_quest_once() {
    const QUESTS: usize = 200;
    let rule = |n| match n % 5 {
        0 => format!("rule GotItems(1, {}) ShowHint(\"{n}\")\n", n / 5),
        1 => format!("rule GotItems(2, {n}) End()\n"),
        2 => format!("rule EnterCoord(1, 9, {n}) End()\n"),
        3 => format!("rule KilledNpcs(5, {n}) End()\n"),
        _ => format!("rule StatGreater(\"level\", {n}) End()\n"),
    };
    let script = format!("state A {{ {} }}", String::from_iter((1..=50).map(rule)));
    WORK.set(Some(Work::default()));
    let (mut game, ann) = in_quests(&vec![script; QUESTS], &[]);
    for _ in 0..10 {
        let (work, saves) = work_of(&mut game, |game| give_gold(game, ann));
        // The rehearsal and the turn each look at the ten rules, and again at the one that fired.
        assert!(work.rules < 23 * QUESTS, "{work:?}");
        assert_eq!((work.rehearsals, saves, game.refusals(ann).len()), (1, QUESTS, QUESTS));
    }
    assert_eq!(work_of(&mut game, |game| game.pace(ann)), (Work::default(), 0));

    let drop = Action::Drop { item: GOLD, amount: 10, tile: None };
    let (work, saves) = work_of(&mut game, |game| game.act(ann, drop));
    assert!(work.rules < 41 * QUESTS, "{work:?}");
    assert_eq!((work.rehearsals, saves), (1, QUESTS));
    assert!((1..=200).all(|quest| game.progress_in(ann, quest) == Some(&at_state("a"))));
}

/// Returns a script with a hint for each amount of gold up to `most`.
fn hints(most: i32) -> String {
    let rule = |n| format!("rule GotItems(1, {n}) ShowHint(\"{n}\")\n");
    format!("state A {{ {} }}", String::from_iter((1..=most).map(rule)))
}

#[test]
fn many_moves_at_once_are_no_loop_and_those_past_the_limit_follow_at_the_next_step() {
    for (rules, at_once, by_a_quest) in [(10, 2000, false), (20, 2000, false), (20, 4000, true)] {
        let mut scripts = vec![hints(rules); 200];
        scripts[0] = scripts[0]
            .replace('{', r#"{ action AddNpcInput(1, 1, "Hi") rule InputNpc(1) GiveItem(1, 20) "#);
        WORK.set(Some(Work::default()));
        let (mut game, ann) = in_quests(&scripts, &[]);
        if by_a_quest {
            game.talk_to(ann, ADA);
            game.reply(ann, Some(1));
        } else {
            let why = crate::records::Cause::Admin.into();
            crate::sim::scene::changes::give_item(&mut game.map.scene, ann, why, GOLD, 20).unwrap();
            game.act(ann, Action::Refresh);
        }
        assert_eq!(game.refusals(ann).len(), at_once, "{rules} {by_a_quest}");
        game.pace(ann);
        assert_eq!(game.refusals(ann).len(), 200 * rules as usize - at_once);
        assert_eq!(game.map.quests.0[&ann].stopped, [].into());
    }
}

#[test]
fn a_loop_stops_none_of_the_quests_that_only_speak_of_what_it_does() {
    let mut scripts = vec![hints(10); 30];
    scripts.push(
        "state A { action RemoveItem(1, 10) rule Always() goto B }
         state B { action GiveItem(1, 10) rule Always() goto A }"
            .into(),
    );
    let (game, ann) = in_quests(&scripts, &[]);
    assert_eq!(game.map.quests.0[&ann].stopped, [31].into());
}

#[test]
fn a_long_chain_of_states_is_a_loop_only_if_it_would_deepen_the_stack() {
    for (link, gold) in [("rule Always() goto", 1), ("action goto", 0)] {
        let states =
            String::from_iter((0..300).map(|n| format!("state S{n} {{ {link} S{} }}\n", n + 1)));
        let script = format!(
            "state A {{ rule Always() goto S0 }} {states} state S300 {{ action GiveItem(1) }}"
        );
        let (game, ann) = in_quests(&[script], &[]);
        assert_eq!(game.holds(ann, [GOLD]), [gold], "{link}");
    }
}

#[test]
fn a_quest_that_makes_others_move_without_end_is_stopped_alone() {
    let state = |n: usize| {
        let action = ["GiveItem", "RemoveItem"][n % 2];
        format!("state S{n} {{ action {action}(1, 10) rule Always() goto S{} }}\n", n + 1)
    };
    let states = String::from_iter((0..300).map(state));
    let mut scripts = vec![hints(10); 50];
    scripts.push(format!("state A {{ rule Always() goto S0 }} {states} state S300 {{ }}"));
    WORK.set(Some(Work::default()));
    let (mut game, ann) = in_quests(&scripts, &[]);
    assert_eq!(game.map.quests.0[&ann].stopped, [51].into());
    assert_eq!(game.refusals(ann).len(), 1);
}

#[test]
fn an_answer_is_not_rehearsed_again_for_each_of_many_quests_that_it_cannot_move() {
    let mut scripts = vec![hints(50); 100];
    scripts[0] =
        r#"state A { action AddNpcInput(1, 1, "Hi") rule InputNpc(1) GiveItem(1, 50) }"#.into();
    let waits = "state A { rule GotItems(1, 50) goto B } state B { action GiveItem(2) }";
    scripts.extend(vec![waits.to_owned(); 100]);
    WORK.set(Some(Work::default()));
    let (mut game, ann) = in_quests(&scripts, &[(FANG, MAX_STACK)]);
    game.talk_to(ann, ADA);
    let (work, _) = work_of(&mut game, |game| game.reply(ann, Some(1)));
    // A rehearsal for each waiting quest would look at over 500,000.
    assert!(work.rules < 100_000, "{work:?}");
    assert_eq!(game.holds(ann, [GOLD, FANG]), [50, MAX_STACK]);
    (0..5).for_each(|_| game.pace(ann));
    assert_eq!(game.refusals(ann).len(), 99 * 50 + 100);
}

const WAITS: &str = "state A { rule Always() goto B } state B { action GiveItem(1) }";

#[test]
fn quests_that_wait_hold_up_no_other_and_go_on_once_they_can() {
    for waiting in [7, 8, 9, 60] {
        let mut scripts = vec![WAITS.to_owned(); waiting];
        scripts.push("state A { rule EnterCoord(1, 5, 6) GiveItem(2) }".into());
        let (mut game, ann) = in_quests(&scripts, &[(GOLD, MAX_STACK)]);
        assert_eq!(game.refusals(ann).len(), waiting);
        let (work, _) = work_of(&mut game, |game| game.walk(ann, Direction::Down));
        WORK.set(None);
        assert_eq!((game.holds(ann, [FANG]), game.refusals(ann)), ([1], vec![]), "{waiting}");
        assert_eq!(work.rehearsals, waiting + 1);
        game.act(ann, Action::Junk { item: GOLD, amount: 100 });
        assert_eq!(game.gold(ann), MAX_STACK - 100 + waiting as i32);
    }
}

#[test]
fn a_dialog_is_answered_while_many_quests_wait() {
    let mut scripts = vec![WAITS.to_owned(); 20];
    scripts[0] =
        r#"state A { action AddNpcInput(1, 1, "Hi") rule InputNpc(1) GiveItem(2) }"#.into();
    let (mut game, ann) = in_quests(&scripts, &[(GOLD, MAX_STACK)]);
    game.talk_to(ann, ADA);
    game.reply(ann, Some(1));
    assert_eq!(game.holds(ann, [FANG]), [1]);
}

#[test]
fn a_loop_between_two_quests_gives_nothing_while_many_wait() {
    let mut scripts = vec![WAITS.to_owned(); 20];
    scripts.push("state A { rule LostItems(2) goto B } state B { action GiveItem(3) action GiveItem(2) action goto A }".into());
    scripts.push(
        "state A { rule GotItems(2) goto B } state B { action RemoveItem(2) action goto A }".into(),
    );
    let (mut game, ann) = in_quests(&scripts, &[(GOLD, MAX_STACK)]);
    game.pace(ann);
    assert_eq!(game.holds(ann, [FANG, ROCK]), [0, 0]);
    assert_eq!(game.map.quests.0[&ann].stopped, [21, 22].into());
}
