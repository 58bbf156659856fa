//! The words of lost-realm's fork of EOSERV.

use eolib::protocol::net::client::PartyRemoveClientPacket;

use super::*;
use crate::content::quest::HEALING_FEE;
use crate::content::traits::Trait;
use crate::records::CharacterRecord;
use crate::sim::scene::changes;

/// Starts a game in which a prepared Ann, whose HP can reach 200, has talked to Ada.
fn begun_as(script: &str, prepare: impl FnOnce(&mut CharacterRecord)) -> (TestGame, SessionId) {
    let mut game = setup(&[(1, script)]).set("formulas.hp", "'200'").start();
    let ann = game.enter_as("ann", (5, 5), prepare);
    game.talk_to(ann, ADA);
    (game, ann)
}

#[test]
fn fame_stays_in_its_range_is_saved_with_its_quest_and_is_told() {
    for (action, fame) in
        [("GiveFame(2)", 7), ("RemoveFame(9)", 0), ("GiveFame(2147483647)", 99_999)]
    {
        let script = format!("state A {{ action {action} action End() }}");
        let (mut game, ann) = begun_as(&script, |record| record.repute.fame = 5);
        let batch = game.batches.last().unwrap();
        assert!(
            batch
                .iter()
                .any(|it| matches!(it, Change::Repute { repute, .. } if repute.fame == fame))
        );
        assert!(batch.iter().any(|it| matches!(it, Change::Quest { .. })));
        assert_eq!(game.heard(ann), [format!("Your fame is now {fame}.")]);
    }
}

#[test]
fn fame_that_was_counted_and_then_lost_buys_nothing() {
    let script = r#"state A { if HasFame(5) goto B } state B { action AddNpcInput(1, 1, "Buy") rule InputNpc(1) goto C }
        state C { action RemoveFame(5) action GiveItem(2) action Reset() }"#;
    let (mut game, ann) = begun_as(script, |record| record.repute.fame = 5);
    changes::set_number(&mut game.map.scene, ann, Trait::Fame, 4).unwrap();
    game.talk_to(ann, ADA);
    assert_eq!(game.refused_reply(ann, Some(1)), ["You need 5 fame to go on with this quest."]);
    changes::set_number(&mut game.map.scene, ann, Trait::Fame, 6).unwrap();
    game.talk_to(ann, ADA);
    game.reply(ann, Some(1));
    assert_eq!((game.holds(ann, [FANG]), game.character(ann).repute.fame), ([1], 1));
}

#[test]
fn has_health_holds_for_one_who_has_less_than_the_share() {
    for (hp, state) in [(99, "b"), (100, "a")] {
        let script = "state A { if HasHealth(50) goto B } state B {}";
        let (game, ann) = begun_as(script, |record| record.standing.hp = hp);
        assert_eq!(game.state(ann, 1), state);
    }
}

#[test]
fn heal_sets_hp_to_a_share_that_never_kills_and_never_passes_the_maximum() {
    for (percent, hp) in [(60, 120), (10, 20), (0, 1), (i32::MAX, 200)] {
        let script = format!("state A {{ action Heal({percent}, 0) }}");
        let (mut game, ann) = begun_as(&script, |record| record.standing.hp = 50);
        assert_eq!((game.hp(ann), game.one::<RecoverPlayerServerPacket>(ann).hp), (hp, hp));
    }
}

#[test]
fn heal_needs_its_counted_fee_and_is_saved_with_it_and_seen_by_others() {
    let script = r#"state A { if GotItems(14, 5) AddNpcInput(1, 1, "Heal") rule InputNpc(1) goto B }
        state B { action AddNpcText(1, "Sure?") rule TalkedToNpc(1) goto C } state C { action Heal(50, 5) action Reset() }"#;
    for junked in [2, 1] {
        let (mut game, ann) = begun_as(script, |record| {
            (record.items, record.standing.hp) = ([(HEALING_FEE, 6)].into(), 30);
        });
        let bo = game.enter("bo", (5, 6));
        game.reply(ann, Some(1));
        game.junk(ann, HEALING_FEE, junked);
        if junked == 2 {
            assert_eq!(
                game.refused_reply(ann, None),
                ["You need 5 Robe to go on with this quest."]
            );
            assert_eq!(game.hp(ann), 30);
            continue;
        }
        game.reply(ann, None);
        let batch = game.batches.last().unwrap();
        assert!(
            batch
                .iter()
                .any(|it| matches!(it, Change::Standing { standing, .. } if standing.hp == 100))
        );
        assert!(
            batch
                .iter()
                .any(|it| matches!(it, Change::Holding { item: HEALING_FEE, amount: 0, .. }))
        );
        game.run(50);
        let seen = game.one::<RecoverAgreeServerPacket>(bo);
        assert_eq!((seen.player_id, seen.heal_hp, seen.hp_percentage), (game.id(ann), 70, 50));
    }
}

#[test]
fn a_given_spell_is_at_level_0_and_one_that_is_known_keeps_its_level() {
    let script = "state A { action GiveSpell(1) action GiveSpell(2) }";
    let (mut game, ann) = begun_as(script, |record| record.belongings.spells = [(MEND, 4)].into());
    assert_eq!(game.one::<StatSkillTakeServerPacket>(ann).spell_id, SPARK);
    assert_eq!(game.character(ann).holdings.belongings().spells, [(MEND, 4), (SPARK, 0)].into());
}

#[test]
fn a_reset_of_stats_keeps_the_first_ten_of_four_and_makes_no_point_however_often_it_is_run() {
    let (mut game, ann) = begun_as("state A { action ResetStats() action Reset() }", |record| {
        let progress = &mut record.progress;
        (progress.level, progress.base) = (20, [14, 3, 2, 10, 4, 11]);
        (progress.stat_points, progress.skill_points) = (1, 2);
        record.belongings.spells = [(MEND, 4), (SPARK, 1)].into();
    });
    for _ in 0..2 {
        let told = game.one::<StatSkillJunkServerPacket>(ann).stats;
        assert_eq!((told.stat_points, told.skill_points, told.base.str), (11, 7, 10));
        let holdings = &game.character(ann).holdings;
        assert_eq!(holdings.progress().base, [10, 0, 0, 10, 4, 10]);
        assert!(holdings.belongings().spells.is_empty());
        game.talk_to(ann, ADA);
    }
}

#[test]
fn a_reset_of_stats_takes_no_price_while_gear_that_needs_stats_is_worn() {
    let script = r#"state A { action AddNpcInput(1, 1, "Reset") rule InputNpc(1) goto B }
        state B { action RemoveItem(1, 50) action ResetStats() }"#;
    let (mut game, ann) = begun_as(script, |record| {
        (record.items, record.belongings.worn[4]) = ([(GOLD, 50)].into(), ROBE);
    });
    let refusals = game.refused_reply(ann, Some(1));
    assert_eq!(refusals, ["Take off the gear that needs stats, and then ask again."]);
}

#[test]
fn a_box_and_a_whisper_reach_the_player_with_their_name_and_level() {
    let script = r#"state A { action AddNpcBox("Cave", "Run, [name]!") action AddNpcPM("[Done] Trial", "Level [level]") }"#;
    let (mut game, ann) = begun_as(script, |record| record.progress.level = 12);
    let whisper = game.one::<TalkTellServerPacket>(ann);
    assert_eq!([whisper.player_name, whisper.message], ["[Done] Trial", "Level 12"]);
    let shown = game.one::<QuestDialogServerPacket>(ann);
    assert_eq!(
        [&shown.quest_entries[0].quest_name, &shown.dialog_entries[0].line],
        ["Cave", "Run, Ann!"]
    );
    assert_eq!(game.refusals(ann), ["Cave: Run, Ann!"]);
    let ok = Request::Answer { dialog: shown.session_id, quest: shown.quest_id, link: None };
    game.packets(ann);
    game.act(ann, Action::Quest(ok));
    assert_eq!(game.names(ann), [""; 0]);
}

#[test]
fn only_warp_shows_an_effect_and_play_effect_shows_one_on_the_player() {
    for (word, effect) in [("Warp", WarpEffect::Admin), ("SetCoord", WarpEffect::None)] {
        let script = format!("state A {{ action PlayEffect(17) action {word}(2, 3, 4) }}");
        let (mut game, ann) = begun(&script, &[]);
        let shown = game.map.scene.players[&ann].warp_effect;
        assert_eq!((game.warps(), shown), (vec![spot(2, 3, 4)], Some(effect)));
        assert_eq!(game.one::<EffectPlayerServerPacket>(ann).effects[0].effect_id, 17);
    }
}

#[test]
fn a_quest_follows_the_size_of_a_party_as_members_come_and_go() {
    let script = "state Alone { rule PartyMembers(2) goto Count }
        state Count { if PartyMembers(3) goto Three elseif PartyMembers(2) goto Two else goto Alone }
        state Two { rule PartyMembers(3) goto Three } state Three {}";
    let mut game = setup(&[(0, script)]).start_with_hub();
    let [ann, bo, cy] = game.join(["ann", "bo", "cy"]);
    for (guest, states) in [(bo, ["two", "two", "alone"]), (cy, ["three"; 3])] {
        game.invite_to_party(&[ann, guest]);
        game.settle();
        assert_eq!([ann, bo, cy].map(|it| game.state(it, 0)), states);
    }
    for (leaver, states) in [(cy, ["two", "two", "alone"]), (bo, ["alone"; 3])] {
        game.send(leaver, &PartyRemoveClientPacket { player_id: game.id(leaver) });
        for session in [ann, bo, cy] {
            game.map.quest_runner(session).force_state(0, "Count").unwrap();
        }
        assert_eq!([ann, bo, cy].map(|it| game.state(it, 0)), states);
    }
}

#[test]
fn a_finished_quest_is_at_end_for_other_scripts_and_one_between_rounds_is_at_done() {
    for (last, state) in [("End()", "end"), ("ResetDaily()", "done"), ("Reset()", "")] {
        let first = r#"state A { action StartQuest(7) if IsQuestState(7, "A") goto A
            if IsQuestState(7, "End") goto Is_end if IsQuestState(7, "Done") goto Is_done else goto Is_ }
            state Is_end {} state Is_done {} state Is_ {}"#;
        let other = format!("state A {{ action {last} }}");
        let (game, ann) = setup(&[(0, first), (7, &other)]).with_ann(&[]);
        assert_eq!(game.state(ann, 0), format!("is_{state}"));
    }
}

#[test]
fn a_daily_quest_can_be_moved_between_rounds_so_that_its_limit_holds() {
    let giver = r#"state A { action SetQuestState(7, "Begin") if IsQuestState(7, "Ready") SetQuestState(7, "Pay")
        else StartQuest(7, "Pay") action Reset() }"#;
    let daily =
        "state Begin { if DoneDaily(2) goto Spent else goto Ready } state Ready {} state Spent {}
        state Pay { action GiveItem(1) action ResetDaily() }";
    let (mut game, ann) = setup(&[(1, giver), (7, daily)]).with_ann(&[]);
    (0..4).for_each(|_| game.talk_to(ann, ADA));
    assert_eq!((game.holds(ann, [GOLD]), game.state(ann, 7)), ([2], "spent"));
}
