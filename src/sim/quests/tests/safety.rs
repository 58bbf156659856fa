use super::*;
use crate::sim::Mail;
use crate::sim::economy::trade;
use crate::sim::ledger::MAX_STACK;

const LOOPS: &str = "This quest has a fault and cannot go on. Please tell an admin.";

/// This script has no `LostItems` rule, as many real scripts do not.
const FETCH: &str = r#"
    state Begin { rule GotItems(2, 3) goto Give }
    state Give { action AddNpcInput(1, 1, "Here") action AddNpcInput(1, 2, "I quit")
        rule InputNpc(1) goto Pay rule InputNpc(2) goto Quit }
    state Pay { action GiveItem(1, 100) action GiveExp(5) action End() action RemoveItem(2, 3) }
    state Quit { action RemoveItem(2, 3) action Reset() }"#;

fn fetched(gold: i32) -> (TestGame, SessionId) {
    begun(FETCH, &[(FANG, 3), (GOLD, gold)])
}

#[test]
fn a_reward_and_its_state_are_one_batch_that_the_player_waits_for() {
    let (mut game, ann) = fetched(1);
    (game.batches, game.mail) = Default::default();
    game.reply(ann, Some(1));
    assert_eq!((game.batches.len(), game.holds(ann, [GOLD, FANG])), (1, [101, 0]));
    assert!(
        game.changes()
            .any(|it| matches!(it, Change::Quest { progress: Some(it), .. } if it.is_finished))
    );
    assert!(matches!(game.mail[0].1, Mail::Hold(1)));
    assert_eq!(game.take::<ItemObtainServerPacket>(ann).len(), 1);
}

#[test]
fn an_answer_sent_twice_counts_once_even_if_the_next_page_has_the_same_link() {
    let (mut game, ann) =
        begun(r#"state A { action AddNpcInput(1, 1, "More") rule InputNpc(1) GiveItem(1) }"#, &[]);
    let answer = Request::Answer { dialog: game.dialog(ann), quest: 1, link: Some(1) };
    game.act(ann, Action::Quest(answer.clone()));
    game.act(ann, Action::Quest(answer));
    assert_eq!((game.holds(ann, [GOLD]), game.refusals(ann)), ([1], vec![NOT_OPEN.into()]));
    game.reply(ann, Some(1));
    assert_eq!(game.holds(ann, [GOLD]), [2]);
}

#[test]
fn an_answer_after_a_warp_a_step_or_another_dialog_is_refused() {
    let leave: [fn(&mut TestGame, SessionId); 3] = [
        |game, ann| {
            game.map.scene.send_to(ann, spot(2, 1, 1), WarpEffect::None).unwrap();
        },
        |game, ann| game.walk(ann, Direction::Down),
        |game, ann| assert_ne!(game.talk(ann, SMITH), 0),
    ];
    for leave in leave {
        let (mut game, ann) = fetched(1);
        let dialog = game.dialog(ann);
        leave(&mut game, ann);
        game.act(ann, Action::Quest(Request::Answer { dialog, quest: 1, link: Some(1) }));
        game.reply(ann, Some(1));
        assert_eq!((game.holds(ann, [GOLD, FANG]), game.state(ann, 1)), ([1, 3], "give"));
    }
}

#[test]
fn a_page_cannot_be_answered_once_its_quest_has_moved() {
    let script = r#"state A { action AddNpcInput(1, 1, "Hi") rule LostItems(2) goto B }
        state B { action AddNpcInput(1, 1, "Pay me") rule InputNpc(1) GiveItem(1) }"#;
    let (mut game, ann) = begun(script, &[(FANG, 1)]);
    game.act(ann, Action::Junk { item: FANG, amount: 1 });
    game.reply(ann, Some(1));
    assert_eq!((game.holds(ann, [GOLD]), game.refusals(ann)), ([0], vec![NOT_OPEN.into()]));
}

#[test]
fn items_dropped_after_they_were_counted_earn_nothing_but_the_quest_can_be_given_up() {
    let (mut game, ann) = fetched(1);
    game.act(ann, Action::Drop { item: FANG, amount: 1, tile: None });
    let ann = game.relog(ann);
    game.talk_to(ann, ADA);
    game.batches.clear();
    game.reply(ann, Some(1));
    assert_eq!(game.refusals(ann), ["You need 3 Fang to go on with this quest."]);
    assert_eq!((game.holds(ann, [GOLD, FANG]), game.batches.len()), ([1, 2], 0));
    game.talk_to(ann, ADA);
    game.reply(ann, Some(2));
    assert_eq!((game.holds(ann, [GOLD, FANG]), game.progress_in(ann, 1)), ([1, 0], None));
}

#[test]
fn taking_what_is_on_offer_closes_the_trade() {
    let (mut game, ann) = fetched(1);
    let bo = game.enter_holding("bo", (5, 6), &[(GOLD, 9)]);
    game.open_trade(ann, bo);
    game.trade(ann, trade::Request::Offer { item: FANG, amount: 1 });
    game.trade(bo, trade::Request::Offer { item: GOLD, amount: 9 });
    game.run(1000);
    game.trade(ann, trade::Request::Agree(true));
    game.talk_to(ann, ADA);
    game.reply(ann, Some(1));
    game.trade(bo, trade::Request::Agree(true));
    assert_eq!([ann, bo].map(|it| game.holds(it, [GOLD, FANG])), [[101, 0], [9, 0]]);
    assert_eq!([ann, bo].map(|it| game.take::<TradeCloseServerPacket>(it).len()), [1, 1]);
}

#[test]
fn a_reward_that_does_not_fit_waits_whole_and_says_so_once() {
    let script = "state A { rule EnterMap(1) goto B } state B { action GiveItem(3, 50) action GiveItem(1, 2) }";
    let mut game = setup(&[(0, script), (1, "state A { action GiveItem(5) }")]).start();
    let ann = game.enter_holding("ann", (5, 5), &[(GOLD, MAX_STACK - 1)]);
    game.pace(ann);
    game.talk_to(ann, ADA);
    assert_eq!(game.refusals(ann), ["You have no room for the Gold that this quest gives."]);
    assert_eq!(game.holds(ann, [GOLD, ROCK, KEY]), [MAX_STACK - 1, 0, 1]);
    game.act(ann, Action::Junk { item: GOLD, amount: 1 });
    assert_eq!(game.holds(ann, [GOLD, ROCK]), [MAX_STACK, 50], "weight is no bar");
}

#[test]
fn while_the_store_is_behind_nothing_moves_and_afterwards_all_catches_up() {
    let (mut game, ann) = fetched(1);
    game.store = Health::Behind;
    game.reply(ann, Some(1));
    assert_eq!((game.refusals(ann), game.holds(ann, [GOLD])), (vec![CANNOT_SAVE.into()], [1]));

    let mut game = setup(&[(0, "state A { action GiveItem(1) }")]).start();
    game.store = Health::Behind;
    let ann = game.enter("ann", (5, 5));
    game.pace(ann);
    assert_eq!(game.holds(ann, [GOLD]), [0]);
    game.store = Health::Keeping;
    game.pace(ann);
    assert_eq!(game.holds(ann, [GOLD]), [1]);
}

#[test]
fn a_script_that_loops_gives_nothing_however_often_it_is_met() {
    let loops: [&[(i32, &str)]; 5] = [
        &[(0, "state A { action GiveItem(1) rule Always() goto A }")],
        &[(0, "state A { action GiveItem(1) action goto A action goto A }")],
        &[(
            0,
            "state A { action GiveItem(1) action SetCoord(2, 1, 1) rule EnterMap(2) goto B }
            state B { action SetCoord(1, 5, 5) rule EnterMap(1) goto A }",
        )],
        &[
            (0, "state A { action StartQuest(7) rule GotItems(2) RemoveItem(2) }"),
            (7, "state A { action GiveItem(1) action GiveItem(2) rule LostItems(2) goto A }"),
        ],
        &[
            (0, r#"state A { action GiveItem(1) action ResetQuest(7) action StartQuest(7) }"#),
            (7, r#"state A { action SetQuestState(0, "A") }"#),
        ],
    ];
    for scripts in loops {
        let (mut game, mut ann) = setup(scripts).with_ann(&[]);
        for _ in 0..2 {
            game.pace(ann);
            assert_eq!(game.refusals(ann), [LOOPS], "{scripts:?}");
            assert_eq!((game.holds(ann, [GOLD]), game.warps()), ([0], vec![]), "{scripts:?}");
            ann = game.relog(ann);
        }
        assert!(
            !game.map.scene.content.quests.get(0).unwrap().is_first_loop(),
            "it has been logged"
        );
    }
}

#[test]
fn a_loop_stops_no_other_quest_and_runs_once_it_is_mended() {
    let first = "state A { action StartQuest(7) action GiveItem(2) }";
    let scripts = |seventh| setup(&[(0, first), (7, seventh)]);
    let (mut game, ann) = scripts("state A { action GiveItem(1) action goto A }").with_ann(&[]);
    assert_eq!(game.holds(ann, [GOLD, FANG]), [0, 1]);
    game.reload(&scripts("state A { action GiveItem(1) }"));
    assert_eq!(game.holds(ann, [GOLD, FANG]), [1, 1]);
}

#[test]
fn a_rule_that_stays_in_its_state_fires_once_each_time_that_it_comes_to_hold() {
    let script = "state A { rule Always() GiveItem(1) rule EnterCoord(1, 5, 6) GiveItem(2) }";
    let (mut game, ann) = begun(script, &[]);
    game.pace(ann);
    let ann = game.relog(ann);
    game.reload(&setup(&[(1, &script.replace("{", "{ rule IsClass(2) End()\n"))]));
    game.pace(ann);
    assert_eq!(game.holds(ann, [GOLD, FANG]), [1, 2]);
}

#[test]
fn neither_a_login_nor_a_reload_nor_a_step_runs_a_state_again_or_saves_anything() {
    let script =
        r#"state A { action GiveItem(1) action AddNpcText(1, "Hi") rule GotItems(2) End() }"#;
    let (mut game, ann) = begun(script, &[]);
    game.batches.clear();
    let ann = game.relog(ann);
    game.reload(&setup(&[(1, &script.replace("Hi", "Ho"))]));
    game.pace(ann);
    game.talk_to(ann, ADA);
    assert_eq!(
        (game.pages(ann), game.holds(ann, [GOLD]), game.saves_of_quests()),
        (vec!["Ho".into()], [1], 0)
    );
}

#[test]
fn a_reload_closes_a_page_only_if_its_script_means_something_else() {
    for (edited, gold) in [(format!("\n// Moved.\n{FETCH}"), 101), (FETCH.replace("100", "7"), 1)] {
        let (mut game, ann) = fetched(1);
        game.reload(&setup(&[(1, &edited)]));
        game.reply(ann, Some(1));
        assert_eq!(game.holds(ann, [GOLD]), [gold]);
    }
}

#[test]
fn progress_outlasts_a_missing_or_broken_script_and_a_missing_state() {
    let (renamed, broken) = (FETCH.replace("Give ", "Hand "), format!("{FETCH} oops"));
    for scripts in [&[][..], &[(1, &*renamed)], &[(1, &*broken)]] {
        let (mut game, ann) = fetched(1);
        game.batches.clear();
        game.reload(&setup(scripts));
        let ann = game.relog(ann);
        game.talk_to(ann, ADA);
        assert_eq!((game.pages(ann).len(), game.saves_of_quests()), (0, 0));
        game.reload(&setup(&[(1, FETCH)]));
        game.talk_to(ann, ADA);
        game.reply(ann, Some(1));
        assert_eq!(game.holds(ann, [GOLD, FANG]), [101, 0]);
    }
}

#[test]
fn a_following_quest_that_was_broken_when_it_was_earned_begins_once_it_is_mended() {
    let scripts =
        |sequel| setup(&[(0, "state A { action StartQuest(7) action End() }"), (7, sequel)]);
    let (mut game, ann) = scripts("stat One {}").with_ann(&[]);
    let ann = game.relog(ann);
    game.reload(&scripts("state One { action GiveItem(1) }"));
    game.pace(ann);
    assert_eq!((game.state(ann, 7), game.holds(ann, [GOLD])), ("one", [1]));
}

#[test]
fn a_rule_cannot_warp_a_frozen_player() {
    let mut game = setup(&[(0, "state A { action SetCoord(2, 1, 1) }")]).start();
    let ann = game.enter_as("ann", (5, 5), |record| record.repute.frozen = true);
    assert_eq!(
        (game.warps(), game.refusals(ann)),
        (vec![], vec!["This quest cannot go on just now.".into()])
    );
}
