use super::*;
use crate::sim::Mail;
use crate::sim::economy::trade;
use crate::sim::ledger::MAX_STACK;

const LOOPS: &str = "This quest has a fault and cannot go on. Please tell an admin.";

/// It has no `LostItems`, as many real scripts do not.
const FETCH: &str = r#"
    state Begin { rule GotItems(2, 3) goto Give }
    state Give { action AddNpcInput(1, 1, "Here") action AddNpcInput(1, 2, "I quit")
        rule InputNpc(1) goto Pay rule InputNpc(2) goto Quit }
    state Pay { action GiveItem(1, 100) action GiveExp(5) action End() action RemoveItem(2, 3) }
    state Quit { action RemoveItem(2, 3) action Reset() }"#;

fn fetched(gold: i32) -> (Stage, SessionId) {
    begun(FETCH, &[(FANG, 3), (GOLD, gold)])
}

#[test]
fn a_reward_and_its_state_are_one_batch_that_the_player_waits_for() {
    let (mut stage, ann) = fetched(1);
    (stage.batches, stage.mail) = Default::default();
    stage.reply(ann, Some(1));
    assert_eq!((stage.batches.len(), stage.holds(ann, [GOLD, FANG])), (1, [101, 0]));
    assert!(
        stage
            .changes()
            .any(|it| matches!(it, Change::Quest { progress: Some(it), .. } if it.is_finished))
    );
    assert!(matches!(stage.mail[0].1, Mail::Hold(1)));
    assert_eq!(stage.take::<ItemObtainServerPacket>(ann).len(), 1);
}

#[test]
fn an_answer_sent_twice_counts_once_even_if_the_next_page_has_the_same_link() {
    let (mut stage, ann) =
        begun(r#"state A { action AddNpcInput(1, 1, "More") rule InputNpc(1) GiveItem(1) }"#, &[]);
    let answer = Request::Answer { dialog: stage.dialog(ann), quest: 1, link: Some(1) };
    stage.act(ann, Action::Quest(answer.clone()));
    stage.act(ann, Action::Quest(answer));
    assert_eq!((stage.holds(ann, [GOLD]), stage.refusals(ann)), ([1], vec![NOT_OPEN.into()]));
    stage.reply(ann, Some(1));
    assert_eq!(stage.holds(ann, [GOLD]), [2]);
}

#[test]
fn an_answer_after_a_warp_a_step_or_another_dialog_is_refused() {
    let leave: [fn(&mut Stage, SessionId); 3] = [
        |stage, ann| {
            stage.map.scene.send_to(ann, spot(2, 1, 1), WarpEffect::None).unwrap();
        },
        |stage, ann| stage.walk(ann, Direction::Down),
        |stage, ann| assert_ne!(stage.talk(ann, SMITH), 0),
    ];
    for leave in leave {
        let (mut stage, ann) = fetched(1);
        let dialog = stage.dialog(ann);
        leave(&mut stage, ann);
        stage.act(ann, Action::Quest(Request::Answer { dialog, quest: 1, link: Some(1) }));
        stage.reply(ann, Some(1));
        assert_eq!((stage.holds(ann, [GOLD, FANG]), stage.state(ann, 1)), ([1, 3], "give"));
    }
}

#[test]
fn a_page_cannot_be_answered_once_its_quest_has_moved() {
    let script = r#"state A { action AddNpcInput(1, 1, "Hi") rule LostItems(2) goto B }
        state B { action AddNpcInput(1, 1, "Pay me") rule InputNpc(1) GiveItem(1) }"#;
    let (mut stage, ann) = begun(script, &[(FANG, 1)]);
    stage.act(ann, Action::Junk { item: FANG, amount: 1 });
    stage.reply(ann, Some(1));
    assert_eq!((stage.holds(ann, [GOLD]), stage.refusals(ann)), ([0], vec![NOT_OPEN.into()]));
}

#[test]
fn items_dropped_after_they_were_counted_earn_nothing_but_the_quest_can_be_given_up() {
    let (mut stage, ann) = fetched(1);
    stage.act(ann, Action::Drop { item: FANG, amount: 1, tile: None });
    let ann = stage.relog(ann);
    stage.hail(ann, ADA);
    stage.batches.clear();
    stage.reply(ann, Some(1));
    assert_eq!(stage.refusals(ann), ["You need 3 Fang to go on with this quest."]);
    assert_eq!((stage.holds(ann, [GOLD, FANG]), stage.batches.len()), ([1, 2], 0));
    stage.hail(ann, ADA);
    stage.reply(ann, Some(2));
    assert_eq!((stage.holds(ann, [GOLD, FANG]), stage.progress_in(ann, 1)), ([1, 0], None));
}

#[test]
fn taking_what_is_on_offer_closes_the_trade() {
    let (mut stage, ann) = fetched(1);
    let bo = stage.enter_holding("bo", (5, 6), &[(GOLD, 9)]);
    stage.open_trade(ann, bo);
    stage.trade(ann, trade::Request::Offer { item: FANG, amount: 1 });
    stage.trade(bo, trade::Request::Offer { item: GOLD, amount: 9 });
    stage.run(1000);
    stage.trade(ann, trade::Request::Agree(true));
    stage.hail(ann, ADA);
    stage.reply(ann, Some(1));
    stage.trade(bo, trade::Request::Agree(true));
    assert_eq!([ann, bo].map(|it| stage.holds(it, [GOLD, FANG])), [[101, 0], [9, 0]]);
    assert_eq!([ann, bo].map(|it| stage.take::<TradeCloseServerPacket>(it).len()), [1, 1]);
}

#[test]
fn a_reward_that_does_not_fit_waits_whole_and_says_so_once() {
    let script = "state A { rule EnterMap(1) goto B } state B { action GiveItem(3, 50) action GiveItem(1, 2) }";
    let mut stage = setup(&[(0, script), (1, "state A { action GiveItem(5) }")]).stage();
    let ann = stage.enter_holding("ann", (5, 5), &[(GOLD, MAX_STACK - 1)]);
    stage.pace(ann);
    stage.hail(ann, ADA);
    assert_eq!(stage.refusals(ann), ["You have no room for the Gold that this quest gives."]);
    assert_eq!(stage.holds(ann, [GOLD, ROCK, KEY]), [MAX_STACK - 1, 0, 1]);
    stage.act(ann, Action::Junk { item: GOLD, amount: 1 });
    assert_eq!(stage.holds(ann, [GOLD, ROCK]), [MAX_STACK, 50], "weight is no bar");
}

#[test]
fn while_the_store_is_behind_nothing_moves_and_afterwards_all_catches_up() {
    let (mut stage, ann) = fetched(1);
    stage.store = Health::Behind;
    stage.reply(ann, Some(1));
    assert_eq!((stage.refusals(ann), stage.holds(ann, [GOLD])), (vec![BEHIND.into()], [1]));

    let mut stage = setup(&[(0, "state A { action GiveItem(1) }")]).stage();
    stage.store = Health::Behind;
    let ann = stage.enter("ann", (5, 5));
    stage.pace(ann);
    assert_eq!(stage.holds(ann, [GOLD]), [0]);
    stage.store = Health::Keeping;
    stage.pace(ann);
    assert_eq!(stage.holds(ann, [GOLD]), [1]);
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
        let (mut stage, mut ann) = setup(scripts).with_ann(&[]);
        for _ in 0..2 {
            stage.pace(ann);
            assert_eq!(stage.refusals(ann), [LOOPS], "{scripts:?}");
            assert_eq!((stage.holds(ann, [GOLD]), stage.warps()), ([0], vec![]), "{scripts:?}");
            ann = stage.relog(ann);
        }
        assert!(
            !stage.map.scene.content.quests.get(0).unwrap().is_first_loop(),
            "it has been logged"
        );
    }
}

#[test]
fn a_loop_stops_no_other_quest_and_runs_once_it_is_mended() {
    let first = "state A { action StartQuest(7) action GiveItem(2) }";
    let scripts = |seventh| setup(&[(0, first), (7, seventh)]);
    let (mut stage, ann) = scripts("state A { action GiveItem(1) action goto A }").with_ann(&[]);
    assert_eq!(stage.holds(ann, [GOLD, FANG]), [0, 1]);
    stage.reload(&scripts("state A { action GiveItem(1) }"));
    assert_eq!(stage.holds(ann, [GOLD, FANG]), [1, 1]);
}

#[test]
fn a_rule_that_stays_in_its_state_fires_once_each_time_that_it_comes_to_hold() {
    let script = "state A { rule Always() GiveItem(1) rule EnterCoord(1, 5, 6) GiveItem(2) }";
    let (mut stage, ann) = begun(script, &[]);
    stage.pace(ann);
    let ann = stage.relog(ann);
    stage.reload(&setup(&[(1, &script.replace("{", "{ rule IsClass(2) End()\n"))]));
    stage.pace(ann);
    assert_eq!(stage.holds(ann, [GOLD, FANG]), [1, 2]);
}

#[test]
fn neither_a_login_nor_a_reload_nor_a_step_runs_a_state_again_or_saves_anything() {
    let script =
        r#"state A { action GiveItem(1) action AddNpcText(1, "Hi") rule GotItems(2) End() }"#;
    let (mut stage, ann) = begun(script, &[]);
    stage.batches.clear();
    let ann = stage.relog(ann);
    stage.reload(&setup(&[(1, &script.replace("Hi", "Ho"))]));
    stage.pace(ann);
    stage.hail(ann, ADA);
    assert_eq!(
        (stage.pages(ann), stage.holds(ann, [GOLD]), stage.saves_of_quests()),
        (vec!["Ho".into()], [1], 0)
    );
}

#[test]
fn a_reload_closes_a_page_only_if_its_script_means_something_else() {
    for (edited, gold) in [(format!("\n// Moved.\n{FETCH}"), 101), (FETCH.replace("100", "7"), 1)] {
        let (mut stage, ann) = fetched(1);
        stage.reload(&setup(&[(1, &edited)]));
        stage.reply(ann, Some(1));
        assert_eq!(stage.holds(ann, [GOLD]), [gold]);
    }
}

#[test]
fn progress_outlasts_a_missing_or_broken_script_and_a_missing_state() {
    let (renamed, broken) = (FETCH.replace("Give ", "Hand "), format!("{FETCH} oops"));
    for scripts in [&[][..], &[(1, &*renamed)], &[(1, &*broken)]] {
        let (mut stage, ann) = fetched(1);
        stage.batches.clear();
        stage.reload(&setup(scripts));
        let ann = stage.relog(ann);
        stage.hail(ann, ADA);
        assert_eq!((stage.pages(ann).len(), stage.saves_of_quests()), (0, 0));
        stage.reload(&setup(&[(1, FETCH)]));
        stage.hail(ann, ADA);
        stage.reply(ann, Some(1));
        assert_eq!(stage.holds(ann, [GOLD, FANG]), [101, 0]);
    }
}

#[test]
fn a_sequel_that_was_broken_when_it_was_earned_begins_once_it_is_mended() {
    let scripts =
        |sequel| setup(&[(0, "state A { action StartQuest(7) action End() }"), (7, sequel)]);
    let (mut stage, ann) = scripts("stat One {}").with_ann(&[]);
    let ann = stage.relog(ann);
    stage.reload(&scripts("state One { action GiveItem(1) }"));
    stage.pace(ann);
    assert_eq!((stage.state(ann, 7), stage.holds(ann, [GOLD])), ("one", [1]));
}

#[test]
fn a_rule_cannot_warp_a_frozen_player() {
    let mut stage = setup(&[(0, "state A { action SetCoord(2, 1, 1) }")]).stage();
    let ann = stage.enter_as("ann", (5, 5), |record| record.repute.frozen = true);
    assert_eq!(
        (stage.warps(), stage.refusals(ann)),
        (vec![], vec!["This quest cannot go on just now.".into()])
    );
}
