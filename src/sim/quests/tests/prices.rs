//! Nothing is had without its price, and no price is taken for nothing.

use super::*;
use crate::content::traits::Trait;
use crate::sim::economy::training;
use crate::sim::ledger::MAX_STACK;

const NEEDS_GOLD: &str = "You need 100 Gold to go on with this quest.";
const LACKS: &str = "This quest needs something that the world lacks. Please tell an admin.";

/// An item that only some versions of the world have.
const TOKEN: i32 = 20;
const TOKEN_ROW: &str = "{ id = 20, name = 'Token' },";

/// This script counts 100 gold, and its link 1 leads to the state `Pay`.
const OFFER: &str = r#"state Begin { rule GotItems(1, 100) goto Offer }
    state Offer { action AddNpcInput(1, 1, "Buy") rule InputNpc(1) goto Pay }"#;

impl TestGame {
    pub(super) fn junk(&mut self, session: SessionId, item: i32, amount: i32) {
        self.act(session, Action::Junk { item, amount });
    }

    /// Answers quest 1, and returns the refusals. Nothing else may be saved, mailed or sent.
    #[track_caller]
    pub(super) fn refused_reply(&mut self, session: SessionId, link: Option<i32>) -> Vec<String> {
        self.packets(session);
        (self.batches, self.mail) = Default::default();
        self.reply(session, link);
        let refusals = self.refusals(session);
        assert_eq!((self.batches.len(), self.mail.len(), self.names(session)), (0, 1, vec![]));
        refusals
    }
}

#[test]
fn a_guarded_link_sells_only_to_one_who_still_has_the_gold() {
    let script = include_str!("scripts/guarded-link.eqf");
    let (mut game, ann) = begun(script, &[(GOLD, 100)]);
    game.act(ann, Action::Drop { item: GOLD, amount: 100, tile: None });
    assert_eq!(game.refused_reply(ann, Some(1)), [NOT_OPEN]);
    let (mut game, ann) = begun(script, &[(GOLD, 100)]);
    game.reply(ann, Some(1));
    assert_eq!(game.holds(ann, [GOLD, FANG]), [0, 1]);
}

#[test]
fn a_ferry_takes_only_one_who_still_has_the_fare() {
    let script = include_str!("scripts/unpaid-warp.eqf");
    let (mut game, ann) = begun(script, &[(GOLD, 100)]);
    game.act(ann, Action::Drop { item: GOLD, amount: 100, tile: None });
    assert_eq!(game.refused_reply(ann, Some(1)), [NEEDS_GOLD]);
    let (mut game, ann) = begun(script, &[(GOLD, 100)]);
    game.reply(ann, Some(1));
    assert_eq!((game.holds(ann, [GOLD]), game.warps()), ([0], vec![spot(2, 1, 1)]));
}

#[test]
fn a_bounty_pays_nothing_for_an_item_that_the_world_has_lost_and_pays_once_when_it_is_back() {
    let script = include_str!("scripts/item-gone.eqf").replace("(2, 1)", "(20, 1)");
    let without = setup(&[(1, &script)]);
    let with = without.clone().items(TOKEN_ROW);
    let (mut game, ann) = with.with_ann(&[(TOKEN, 1)]);
    game.reload(&without);
    for _ in 0..3 {
        game.talk_to(ann, ADA);
        assert_eq!(game.refused_reply(ann, Some(1)), [LACKS]);
    }
    game.reload(&with);
    for _ in 0..3 {
        game.talk_to(ann, ADA);
        game.reply(ann, Some(1));
        assert_eq!(game.holds(ann, [GOLD, TOKEN]), [50, 0]);
    }
}

#[test]
fn a_step_whose_counted_price_is_gone_does_nothing_whatever_it_would_give() {
    for reward in [
        "GiveItem(2)",
        "GiveExp(1)",
        "RemoveKarma(1)",
        r#"SetStat("level", 0)"#,
        "SetRace(0)",
        r#"SetTitle("Sir")"#,
        "StartQuest(2)",
        "ResetQuest(2)",
        "ResetDaily()",
        "QuakeWorld()",
        "EffectOnPlayer(1)",
        "GiveFame(1)",
        "GiveSpell(1)",
        "Heal(100, 0)",
        "ResetStats()",
        "Warp(2, 1, 1)",
    ] {
        let script = format!(
            "{OFFER} state Pay {{ action {reward} action RemoveItem(1, 100) action Reset() }}"
        );
        let (mut game, ann) = setup(&[(1, &script), (2, "state A {}")]).with_ann(&[(GOLD, 100)]);
        game.talk_to(ann, ADA);
        game.junk(ann, GOLD, 1);
        assert_eq!(game.refused_reply(ann, Some(1)), [NEEDS_GOLD], "{reward}");
    }
}

#[test]
fn a_quest_is_given_up_without_its_price_but_also_without_its_hint() {
    let pay = r#"state Pay { action RemoveItem(1, 100) action ShowHint("Psst")
        action AddNpcBox("A", "Psst") action Reset() }"#;
    let (mut game, ann) = begun(&format!("{OFFER} {pay}"), &[(GOLD, 100)]);
    game.junk(ann, GOLD, 1);
    game.reply(ann, Some(1));
    assert_eq!((game.refusals(ann), game.holds(ann, [GOLD])), (vec![], [0]));
    assert_eq!(game.progress_in(ann, 1), None);
}

#[test]
fn giving_up_takes_back_what_was_lent_though_a_counted_item_is_gone() {
    let script = r#"state Begin { action GiveItem(3) action GiveItem(2) rule GotItems(2) goto Go }
        state Go { action AddNpcInput(1, 1, "Quit") rule InputNpc(1) goto Quit }
        state Quit { action RemoveItem(3) action RemoveItem(2) action ShowHint("Bye") action Reset() }"#;
    let (mut game, ann) = begun(script, &[]);
    game.junk(ann, FANG, 1);
    game.reply(ann, Some(1));
    assert_eq!((game.holds(ann, [ROCK]), game.state(ann, 1)), ([0], ""));
}

#[test]
fn a_quest_that_has_rewarded_a_promise_cannot_be_given_up_until_that_is_paid() {
    let script = format!(
        r#"{OFFER} state Pay {{ action GiveItem(2) action AddNpcText(1, "Pay") rule TalkedToNpc(1) goto Till }}
        state Till {{ action RemoveItem(1, 100) action Reset() }}"#
    );
    let (mut game, ann) = begun(&script, &[(GOLD, 100)]);
    game.reply(ann, Some(1));
    game.junk(ann, GOLD, 1);
    let ann = game.relog(ann);
    game.talk_to(ann, ADA);
    assert_eq!(game.refused_reply(ann, None), [NEEDS_GOLD]);
}

#[test]
fn a_reward_that_was_paid_for_does_not_bar_giving_up_at_a_later_price() {
    let script = format!(
        r#"{OFFER} state Pay {{ action GiveItem(2) action RemoveItem(1, 100) rule GotItems(1, 100) goto More }}
        state More {{ action AddNpcText(1, "Quit?") rule TalkedToNpc(1) goto Quit }}
        state Quit {{ action RemoveItem(1, 100) action Reset() }}"#
    );
    let (mut game, ann) = begun(&script, &[(GOLD, 200)]);
    game.reply(ann, Some(1));
    game.junk(ann, GOLD, 1);
    game.reply(ann, None);
    assert_eq!((game.holds(ann, [GOLD, FANG]), game.state(ann, 1)), ([0, 1], ""));
}

#[test]
fn a_rule_that_would_have_turned_the_poor_away_counts_the_price() {
    let poor = "rule LostItems(1, 100) goto Poor";
    let ok = r#"action AddNpcText(1, "Hi") rule TalkedToNpc(1) goto Offer"#;
    for rules in [format!("{poor} rule Always() goto Offer"), format!("{ok} {poor}")] {
        let script = OFFER.replace("rule GotItems(1, 100) goto Offer", &rules)
            + "state Poor {} state Pay { action RemoveItem(1, 100) action GiveItem(2) }";
        let (mut game, ann) = begun(&script, &[(GOLD, 100)]);
        game.reply(ann, None);
        game.junk(ann, GOLD, 1);
        game.talk_to(ann, ADA);
        assert_eq!(game.refused_reply(ann, Some(1)), [NEEDS_GOLD], "{rules}");
    }
}

#[test]
fn a_quest_that_was_paid_for_through_its_starter_waits_for_its_reward() {
    let sequel = "state A { rule EnterCoord(1, 5, 6) goto B } state B { action GiveItem(20) }";
    for pay in
        ["RemoveItem(1, 100) action StartQuest(7)", "StartQuest(7) action RemoveItem(1, 100)"]
    {
        let first = format!("state A {{ action {pay} action End() }}");
        let (mut game, ann) = setup(&[(1, &first), (7, sequel)]).with_ann(&[(GOLD, 100)]);
        game.talk_to(ann, ADA);
        game.walk(ann, Direction::Down);
        assert_eq!((game.refusals(ann), game.state(ann, 7)), (vec![LACKS.into()], "a"), "{pay}");
    }
}

#[test]
fn a_player_whose_state_or_script_is_gone_is_told_so_by_its_npcs() {
    let script = r#"state A { action AddNpcText(2, "Hi") action AddNpcText(1, "Ho") }"#;
    let renamed = script.replace("state A", "state B");
    for (scripts, npc) in [(&[][..], ADA), (&[(1, &*renamed)], BEN)] {
        let (mut game, ann) = begun(script, &[]);
        game.reload(&setup(scripts));
        game.talk_to(ann, npc);
        assert_eq!(game.refusals(ann), [LACKS]);
    }
}

#[test]
fn a_player_at_begin_goes_on_from_the_start_whatever_that_is_now_called() {
    let script = r#"state Begin { action GiveItem(1) action AddNpcText(1, "Hi") rule TalkedToNpc(1) goto B } state B {}"#;
    let (mut game, ann) = begun(script, &[]);
    game.reload(&setup(&[(1, &script.replace("Begin", "Begn"))]));
    game.talk_to(ann, ADA);
    game.reply(ann, None);
    assert_eq!((game.state(ann, 1), game.holds(ann, [GOLD])), ("b", [1]));
}

#[test]
fn one_quest_that_is_given_up_does_not_excuse_another_its_price() {
    let script = |pay| {
        format!(
            "state A {{ rule GotItems(1, 100) goto B }} state B {{ rule EnterCoord(1, 5, 6) goto C }}
             state C {{ action RemoveItem(1, 100) action {pay} }} state D {{}}"
        )
    };
    let (first, second) = (script("goto D"), script("Reset()"));
    let (mut game, ann) = setup(&[(1, &first), (2, &second)]).with_ann(&[(GOLD, 100)]);
    game.talk_to(ann, ADA);
    game.talk_to(ann, BEN);
    game.junk(ann, GOLD, 100);
    game.walk(ann, Direction::Down);
    assert_eq!([game.state(ann, 1), game.state(ann, 2)], ["b", ""]);
}

#[test]
fn a_price_that_nothing_counted_takes_whatever_is_carried() {
    for (carried, left) in [(0, 0), (40, 0), (130, 30)] {
        let script =
            "state A { action RemoveItem(1, 100) action SetCoord(2, 1, 1) action Reset() }";
        let (game, ann) = begun(script, &[(GOLD, carried)]);
        assert_eq!((game.holds(ann, [GOLD]), game.warps().len()), ([left], 1));
    }
}

#[test]
fn a_script_that_sees_its_price_gone_may_go_on_without_it_but_not_for_a_larger_one() {
    for (lost, fangs) in [(100, 1), (101, 0)] {
        let script = format!(
            r#"state A {{ rule GotItems(1, 100) goto B }} state B {{ rule LostItems(1, {lost}) goto C }}
            state C {{ action AddNpcText(1, "Well?") rule TalkedToNpc(1) goto D }}
            state D {{ action RemoveItem(1, 100) action GiveItem(2) }}"#
        );
        let (mut game, ann) = begun(&script, &[(GOLD, 100)]);
        game.junk(ann, GOLD, 1);
        game.talk_to(ann, ADA);
        game.reply(ann, None);
        assert_eq!(game.holds(ann, [FANG]), [fangs]);
    }
}

#[test]
fn points_that_were_counted_and_then_spent_buy_nothing() {
    for rule in [
        r#"StatGreater("statpoints", 1)"#,
        r#"StatIs("statpoints", 2)"#,
        r#"StatBetween("statpoints", 2, 999)"#,
        r#"StatNot("statpoints", 2) Reset() rule Always()"#,
    ] {
        let script = OFFER.replace("GotItems(1, 100)", rule)
            + r#"state Pay { action RemoveStat("statpoints", 2) action GiveItem(2) }"#;
        let (mut game, ann) = setup(&[(1, &script)]).with_ann(&[]);
        crate::sim::scene::changes::set_number(&mut game.map.scene, ann, Trait::StatPoints, 2)
            .unwrap();
        game.talk_to(ann, ADA);
        game.act(ann, Action::Training(training::Request::RaiseStat(0)));
        let refusals = game.refused_reply(ann, Some(1));
        assert_eq!(refusals, ["You need 2 statpoints to go on with this quest."], "{rule}");
    }
}

#[test]
fn a_quest_that_has_to_wait_still_asks_the_price_that_its_starter_counted() {
    let first = OFFER.replace("goto Pay", "StartQuest(7)");
    let till = "state A { action RemoveItem(1, 100) action GiveItem(2) }";
    let setup = setup(&[(1, &first), (7, till)]);
    let (mut game, ann) = setup.with_ann(&[(GOLD, 100), (FANG, MAX_STACK)]);
    game.talk_to(ann, ADA);
    game.reply(ann, Some(1));
    game.junk(ann, GOLD, 1);
    game.junk(ann, FANG, 1);
    assert_eq!((game.state(ann, 7), game.holds(ann, [GOLD, FANG])), ("a", [99, MAX_STACK - 1]));
}

#[test]
fn ok_counts_only_while_the_npc_has_a_dialog() {
    let script =
        r#"state A { if GotItems(2) AddNpcText(1, "A fang!") rule TalkedToNpc(1) GiveItem(1) }"#;
    let (mut game, ann) = begun(script, &[(FANG, 1)]);
    game.junk(ann, FANG, 1);
    assert_eq!(game.refused_reply(ann, None), [NOT_OPEN]);
}

#[test]
fn a_reload_closes_the_page_of_an_npc_that_is_now_another_speaker() {
    let script = format!("{OFFER} state Pay {{}}");
    let (mut game, ann) = begun(&script, &[(GOLD, 100)]);
    game.reload(&with_speakers(&[(1, &script)], [9, 2]));
    assert_eq!(game.refused_reply(ann, Some(1)), [NOT_OPEN]);
}

#[test]
fn nothing_is_charged_for_what_the_world_lacks_and_a_free_step_goes_on_without_it() {
    for reward in [
        "GiveItem(20)",
        "SetCoord(9, 1, 1)",
        "SetCoord(2, 99, 1)",
        "SetClass(9)",
        "GiveSpell(9)",
        "Recycle()",
        "StartQuest(99)",
        r#"SetQuestState(99, "A")"#,
        r#"SetHome("Nowhere")"#,
    ] {
        for price in ["RemoveItem(1, 100)", "RemoveItem(2)", "RemoveKarma(1)"] {
            let script = format!("{OFFER} state Pay {{ action {reward} action {price} }}");
            let (mut game, ann) = begun(&script, &[(GOLD, 100), (FANG, 1)]);
            assert_eq!(game.refused_reply(ann, Some(1)), [LACKS], "{reward} for {price}");
        }
        let script = format!("state A {{ action {reward} action GiveItem(1) }}");
        let (game, ann) = begun(&script, &[]);
        assert_eq!(game.holds(ann, [GOLD]), [1], "{reward}");
    }
}

#[test]
fn a_reward_that_was_paid_for_earlier_waits_until_the_world_has_it() {
    let script = r#"state A { action RemoveItem(1, 100) action AddNpcText(1, "Here")
        rule TalkedToNpc(1) goto B } state B { action End() action GiveItem(20) }"#;
    let (mut game, ann) = begun(script, &[(GOLD, 100)]);
    let ann = game.relog(ann);
    game.talk_to(ann, ADA);
    assert_eq!(game.refused_reply(ann, None), [LACKS]);
    game.reload(&setup(&[(1, script)]).items(TOKEN_ROW));
    game.talk_to(ann, ADA);
    game.reply(ann, None);
    assert_eq!(game.holds(ann, [GOLD, TOKEN]), [0, 1]);
}

#[test]
fn an_uncounted_item_that_the_world_lacks_holds_up_only_those_who_carry_it() {
    for (tokens, gold) in [(0, 1), (1, 0)] {
        let (game, ann) =
            begun("state A { action RemoveItem(20) action GiveItem(1) }", &[(TOKEN, tokens)]);
        assert_eq!(game.holds(ann, [GOLD, TOKEN]), [gold, tokens]);
    }
}

#[test]
fn a_step_that_is_held_up_leaves_no_trace_on_the_map_or_with_an_onlooker() {
    let script = format!(
        "{OFFER} state Pay {{ action Roll(6) action SetRace(3) action GiveExp(9999) action Quake()
            action EffectOnCoord(1, 5, 5) action RemoveItem(1, 100) }}"
    );
    let (mut game, ann) = begun(&script, &[(GOLD, 100)]);
    let bo = game.enter("bo", (5, 6));
    game.junk(ann, GOLD, 1);
    game.act(bo, Action::Refresh);
    game.packets(bo);
    let (before, content) = (game.map.state_hash(), game.map.scene.content.clone());
    let quest = content.quests.get(1).unwrap();
    let pay = Trigger::Enter(quest.state("pay").unwrap());
    assert!(game.map.quest_runner(ann).take_turn(Some((quest, pay))).is_err());
    assert_eq!(game.map.state_hash(), before);
    game.map.scene.flush(bo);
    assert!(!game.map.scene.effects.has_mail());
}
