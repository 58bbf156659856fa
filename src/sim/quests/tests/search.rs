//! Plays random scripts, so that each answer of the agenda is compared with a full search.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::cost::in_quests;
use super::*;
use crate::records::Cause;
use crate::sim::Dice;
use crate::sim::ledger::MAX_STACK;

/// In these, `#` is a number from 1 to 3, and `@` is a state.
#[rustfmt::skip]
const CONDITIONS: &[&str] = &[
    "Always()", "DoneDaily(#)", "EnterMap(#)", "LeaveMap(#)", "EnterCoord(1, 5, 6)",
    "LeaveCoord(1, 5, 5)", "KilledNpcs(#, 2)", "KilledPlayers(#)", "UsedItem(#)", "UsedSpell(#)",
    "GotItems(#, #)", "LostItems(#, #)", "IsWearing(#)", "UnequippedItem(#)", "GotSpell(#)",
    "LostSpell(#)", "IsGender(1)", "IsLevel(#)", "HasFame(#)", "HasHealth(#0)", "PartyMembers(#)",
    r#"IsQuestState(#, "@")"#, r#"CitizenOf("@")"#, "Rolled(#)", r#"StatEval("y == 6 || hp < #")"#,
    r#"StatGreater("weight", #)"#,
];

#[rustfmt::skip]
const ACTIONS: &[&str] = &[
    "goto @", "goto @", "ResetDaily()", "End()", "StartQuest(#)", "ResetQuest(#)",
    r#"SetQuestState(#, "@")"#, r#"ShowHint("Hi")"#, r#"ShowHint("Ho")"#, "GiveItem(#)",
    "RemoveItem(#)", "GiveExp(#00)", "GiveFame(#)", "RemoveFame(#)", "GiveSpell(#)", "Heal(#0)",
    "Roll(3)", r#"SetStat("gender", 1)"#,
];

fn one_of(words: &[&str], dice: &mut Dice) -> String {
    let word = words.choose(dice).unwrap();
    let fill = |c| match c {
        '#' => dice.random_range('1'..='3'),
        '@' => dice.random_range('a'..='c'),
        c => c,
    };
    word.chars().map(fill).collect()
}

fn script(dice: &mut Dice) -> String {
    String::from_iter(["A", "B", "C"].map(|name| {
        let action = one_of(&ACTIONS[7..], dice);
        let rule = |_| format!("rule {} {}\n", one_of(CONDITIONS, dice), one_of(ACTIONS, dice));
        format!("state {name} {{ action {action}\n{} }}\n", String::from_iter((0..4).map(rule)))
    }))
}

fn do_something(game: &mut TestGame, ann: SessionId, dice: &mut Dice) {
    use crate::sim::scene::{QuestEvent, changes};
    let n = dice.random_range(1..=3);
    let scene = &mut game.map.scene;
    let character = &mut scene.players.edit(ann).unwrap().character;
    let mut event = QuestEvent::Changed;
    match dice.random_range(0..14) {
        0 => character.standing.spot.tile = at(5, 4 + n),
        1 => character.standing.hp = n,
        2 => character.party_size = Some(n).filter(|n| *n > 1),
        3 => character.repute.home = one_of(&["@"], dice),
        4 => {
            let (holdings, mut belongings) =
                (&character.holdings, character.holdings.belongings().clone());
            belongings.worn[0] = n;
            character.holdings = crate::sim::ledger::Holdings::new(
                *holdings.progress(),
                holdings.items().collect(),
                belongings,
            );
        }
        5 => drop(changes::give_item(scene, ann, Cause::Admin.into(), n, 1)),
        6 => drop(changes::take_item(scene, ann, Cause::Admin.into(), n, 2)),
        7 => drop(scene.ledger().forget_spell(ann, n)),
        8 => event = QuestEvent::KilledNpc(n),
        9 => event = [QuestEvent::UsedItem(n), QuestEvent::UsedSpell(n)][n as usize % 2],
        10 => event = QuestEvent::KilledPlayer,
        11 => scene.now_ms += 50_000_000,
        12 => {
            scene.ledger().set_quest(ann, n, Some(at_state("b"))).unwrap();
            game.map.quests.note_outside_change(ann, n);
        }
        _ => drop(game.map.quest_runner(ann).force_state(n, "a")),
    }
    game.map.scene.players.note_for_quests(ann, event);
    game.map.quests.advance(&mut game.map.scene, &mut game.map.dice);
}

#[test]
fn the_agenda_finds_what_a_look_at_every_rule_would() {
    let mut actions = 0;
    for seed in 0..40 {
        println!("seed {seed}");
        let dice = &mut crate::sim::dice(seed, b'q', 0);
        let mut scripts = Vec::from_iter((0..5).map(|_| script(dice)));
        // With these waiting, the others take separate turns.
        let is_full = seed % 3 == 0;
        let waits = "state A { rule Always() GiveItem(1, 9999) }".to_owned();
        scripts.extend(vec![waits; if is_full { 9 } else { 0 }]);
        let (mut game, ann) = in_quests(&scripts, &[(GOLD, if is_full { MAX_STACK } else { 1 })]);
        (0..100).for_each(|_| do_something(&mut game, ann, dice));
        actions += game.map.scene.effects.quest_trace.len();
    }
    assert!(actions > 1000, "the scripts ran only {actions} actions");
}
