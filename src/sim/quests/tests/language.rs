use super::*;
use crate::content::traits::Trait;
use crate::sim::combat::magic;
use crate::sim::{HubRequest, Mail};

#[test]
fn each_rule_about_the_character_holds_only_when_it_should() {
    let rules = [
        ("Always()", "DoneDaily(1)"),
        ("EnterMap(1)", "EnterMap(2)"),
        ("LeaveMap(2)", "LeaveMap(1)"),
        ("EnterCoord(1, 5, 5)", "EnterCoord(2, 5, 5)"),
        ("LeaveCoord(1, 5, 6)", "LeaveCoord(1, 5, 5)"),
        ("GotItems(2, 3)", "GotItems(2, 4)"),
        ("LostItems(2, 4)", "LostItems(2)"),
        ("IsWearing(6)", "IsWearing(7)"),
        ("EquippedItem(6)", "UnequippedItem(6)"),
        ("NotWearing(7)", "NotWearing(6)"),
        ("IsLevel(3)", "IsLevel(4)"),
        ("IsLevel(2)", "PartyMembers(0)"),
        ("HasFame(7)", "HasFame(8)"),
        (r#"IsQuestState(0, "A")"#, r#"IsQuestState(0, "B")"#),
        (r#"StatEval("level + fame == 10")"#, r#"StatEval("level > 3")"#),
        ("GotSpell(1, 2)", "GotSpell(1, 3)"),
        ("LostSpell(2)", "LostSpell(1)"),
        ("IsGender(0)", "IsGender(1)"),
        ("IsClass(1)", "IsClass(2)"),
        ("IsRace(0)", "IsRace(1)"),
        (r#"CitizenOf("AEVEN")"#, r#"CitizenOf("Anundo")"#),
        (r#"StatIs("Level", 3)"#, r#"StatIs("level", 4)"#),
        (r#"StatNot("level", 4)"#, r#"StatNot("level", 3)"#),
        (r#"StatGreater("level", 2)"#, r#"StatGreater("level", 3)"#),
        (r#"StatLess("level", 4)"#, r#"StatLess("exp", 0)"#),
        (r#"StatLess("level", "hp")"#, r#"StatLess("level", 3)"#),
        (r#"StatBetween("level", 3, 3)"#, r#"StatBetween("level", 4, 9)"#),
        (r#"StatRPN("2 1 level - =")"#, r#"StatRPN("2 level 1 - =")"#),
    ];
    for (holds, fails) in rules {
        let script = format!("state A {{ rule {fails} goto A rule {holds} goto B }} state B {{}}");
        let mut game = setup(&[(0, &script)]).start();
        let ann = game.enter_as("ann", (5, 5), |record| {
            (record.progress.level, record.repute.home) = (3, "aeven".into());
            (record.items, record.belongings.spells) = ([(FANG, 3)].into(), [(MEND, 2)].into());
            (record.belongings.worn[8], record.repute.fame) = (SWORD, 7);
        });
        assert_eq!(game.state(ann, 0), "b", "{holds} and {fails}");
    }
}

#[test]
fn kills_and_uses_count_only_in_the_state_that_asks_for_them() {
    let script = format!(
        "state A {{ rule UsedItem({POTION}, 2) goto B }} state B {{ rule KilledNpcs({PINATA}, 2) goto C }}
         state C {{ rule UsedSpell({MEND}) goto D }} state D {{ rule KilledPlayers(1) goto E }} state E {{}}"
    );
    let setup = setup(&[(0, &script)]).map("pk", true).set("formulas.damage", "'9999'");
    let mut game = setup.spawn_with("Pinata", (5, 6), "speed = 7, respawn_seconds = 1").start();
    let ann = game.enter_as("ann", (5, 5), |record| {
        (record.items, record.belongings.spells) = ([(POTION, 2)].into(), [(MEND, 0)].into());
    });
    for state in ["a", "b"] {
        game.strike(ann, Direction::Down);
        game.run(2000);
        game.character(ann).standing.hp = 1;
        game.act(ann, Action::Use { item: POTION });
        assert_eq!(game.state(ann, 0), state);
    }
    for state in ["b", "c"] {
        game.batches.clear();
        game.strike(ann, Direction::Down);
        let has_both = |batch: &Vec<Change>| {
            batch.iter().any(|it| matches!(it, Change::Kill(_)))
                && batch.iter().any(|it| matches!(it, Change::Quest { .. }))
        };
        assert!(game.state(ann, 0) == state && game.batches.iter().any(has_both));
        game.run(2000);
    }
    game.cast(ann, MEND, magic::Target::Caster);
    assert_eq!(game.state(ann, 0), "d");
    game.place(ann, (20, 20));
    game.enter("bo", (20, 21));
    game.run(1000);
    game.strike(ann, Direction::Down);
    assert_eq!(game.state(ann, 0), "e");
}

#[test]
fn actions_change_the_character() {
    let script = r#"state A {
        action GiveItem(1, 50) action RemoveItem(2, 99) action GiveExp(200)
        action SetClass(2) action SetRace(3) action GiveKarma(5000) action RemoveKarma(7)
        action SetStat("str", 10) action GiveStat("str", 5) action RemoveStat("str", 2) action RemoveStat("agi", 2)
        action SetTitle("[name] the Bold") action SetHome("aeven") action SetFiance("Bo") action SetPartner("Cy")
        action Roll(6) if Rolled(1, 6) GiveItem(5) if StatGreater("level", 0) GiveItem(4) }"#;
    let setup = setup(&[(1, script)]).set("home", "[{ name = 'aeven', spawn = [2, 9, 9] }]");
    let (mut game, ann) = setup.with_ann(&[(FANG, 2)]);
    game.talk_to(ann, ADA);
    assert_eq!(game.holds(ann, [GOLD, FANG, KEY, RELIC]), [50, 0, 1, 1]);
    let character = game.character(ann);
    let traits = [
        Trait::Experience,
        Trait::Class,
        Trait::Skin,
        Trait::Karma,
        Trait::Base(0),
        Trait::Base(3),
    ];
    assert_eq!(traits.map(|it| character.number(it)), [200, 2, 3, 1993, 13, 0]);
    let (repute, marriage) = (&character.repute, &character.ties.marriage);
    assert_eq!(
        [&repute.title, &repute.home, &marriage.fiance, &marriage.partner],
        ["Ann the Bold", "aeven", "bo", "cy"]
    );
}

#[test]
fn effects_are_sent_once_to_those_whom_they_concern() {
    let script = r#"state A { action ShowHint("Hi [name]") action PlaySound(4) action Quake(99) action QuakeWorld()
        action EffectOnPlayer(3) action EffectOnCoord(2, 6, 6) }"#;
    let (mut game, ann) = setup(&[(1, script)]).with_ann(&[]);
    let bo = game.enter("bo", (7, 7));
    game.run(50);
    game.names(bo);
    game.talk_to(ann, ADA);
    game.run(50);
    assert_eq!(game.names(bo), ["Effect_Use", "Effect_Player", "Effect_Agree"]);
    assert_eq!(
        (game.refusals(ann), game.one::<MusicPlayerServerPacket>(ann).sound_id),
        (vec!["Hi Ann".into()], 4)
    );
    let quakes = game
        .mail
        .iter()
        .filter(|it| matches!(it.1, Mail::Hub(HubRequest::QuakeWorld { strength: 5 })));
    assert_eq!(quakes.count(), 1);
}

#[test]
fn one_branch_of_an_if_runs_and_one_that_leaves_guards_what_follows() {
    let script = "state A { if GotItems(2, 3) goto B elseif GotItems(2, 2) GiveItem(1, 20)
        elseif GotItems(2) GiveItem(1, 10) else GiveItem(1, 5) action End() action GiveItem(1, 100) } state B {}";
    for (fangs, gold) in [(3, 0), (2, 120), (1, 110), (0, 105)] {
        let (game, ann) = begun(script, &[(FANG, fangs)]);
        assert_eq!(game.holds(ann, [GOLD]), [gold]);
    }
}

#[test]
fn a_state_called_end_runs_once() {
    for first in ["action End()", "rule Always() goto End"] {
        let script = format!(
            "state A {{ {first} }} state End {{ action GiveItem(1) action End() rule Always() End() }}"
        );
        let (mut game, ann) = begun(&script, &[]);
        game.talk_to(ann, ADA);
        assert_eq!((game.holds(ann, [GOLD]), game.finished_quests(ann).len()), ([1], 1));
    }
}

#[test]
fn quests_start_move_and_reset_each_other() {
    let first = r#"state A { action SetQuestState(3, "B") action StartQuest(2) action StartQuest(2, "B")
        rule EnterCoord(1, 5, 6) SetQuestState(2, "B") rule EnterCoord(1, 5, 7) ResetQuest(2) }"#;
    let other = "state A { action GiveItem(1) } state B { action GiveItem(2) }";
    let (mut game, ann) = setup(&[(0, first), (2, other), (3, other)]).with_ann(&[]);
    for state in ["a", "b", ""] {
        assert_eq!((game.state(ann, 2), game.state(ann, 3)), (state, ""));
        game.walk(ann, Direction::Down);
    }
    assert_eq!(game.holds(ann, [GOLD, FANG]), [1, 1]);
}

#[test]
fn a_daily_limit_outlasts_a_reset_and_a_login_and_ends_at_midnight_utc() {
    let script = "state A { if DoneDaily(2) Reset() action GiveItem(1) action ResetDaily() }";
    let (mut game, ann) = begun(script, &[]);
    let ann = game.relog(ann);
    for (now_ms, gold) in [(2_000_000, 2), (3_000_000, 2), (86_399_999, 2), (86_400_000, 3)] {
        game.now_ms = now_ms;
        game.talk_to(ann, ADA);
        assert_eq!(game.holds(ann, [GOLD]), [gold]);
    }
}

#[test]
fn rules_see_a_warp_at_once_and_only_the_last_is_made() {
    let script = "state A { action SetCoord(2, 1, 1) rule EnterMap(1) goto A rule EnterCoord(2, 1, 1) goto B }
        state B { action SetMap(2, 3, 4) action SetCoord(9, 1, 1) }";
    let (game, ann) = begun(script, &[]);
    assert_eq!((game.warps(), game.state(ann, 1)), (vec![spot(2, 3, 4)], "b"));
}

#[test]
fn an_admin_can_force_a_state_or_is_told_why_not() {
    let scripts = [(1, "state A {} state Paid { action GiveItem(1) }"), (2, "state {")];
    let (mut game, ann) = setup(&scripts).with_ann(&[]);
    for (quest, state, cause) in
        [(9, "a", "no quest 9"), (2, "a", "disabled"), (1, "pad", "\"paid\"?")]
    {
        assert!(game.map.quest_runner(ann).force_state(quest, state).unwrap_err().contains(cause));
    }
    assert_eq!(game.map.quest_runner(ann).force_state(1, "PAID"), Ok(()));
    assert_eq!((game.state(ann, 1), game.holds(ann, [GOLD])), ("paid", [1]));
}

#[test]
fn a_step_onto_a_warp_enters_its_tile_and_a_scripts_warp_goes_before_the_maps() {
    for (action, to) in [("ShowHint(\"Hi\")", (1, 1)), ("SetCoord(2, 7, 7)", (7, 7))] {
        let script = format!(
            "state begin {{ action AddNpcText(1, \"Go\") rule EnterCoord(1, 5, 6) goto There }} state There {{ action {action} }}"
        );
        let (mut game, ann) = setup(&[(1, &script)]).warp((5, 6), "to = [2, 1, 1]").with_ann(&[]);
        game.talk_to(ann, ADA);
        game.walk(ann, Direction::Down);
        assert_eq!(
            (game.state(ann, 1), game.warps()),
            ("there", vec![Spot { map: 2, tile: at(to.0, to.1) }])
        );
    }
}
