use super::compile::compile;
use super::*;
use crate::World;
use crate::content::traits::Trait;

const TOWN: &str = r#"
[[item]]
id = 1
name = "Gold"
[[npc]]
id = 1
name = "Ada"
type = "quest"
behavior = 1
[[npc]]
id = 2
name = "Bo"
type = "quest"
behavior = 2
[[map]]
id = 1
grid = "..#"
"#;

fn world(scripts: &[(&str, &[u8])]) -> World {
    let mut files = Files::from([("data/world.toml".into(), TOWN.into())]);
    files.extend(
        scripts.iter().map(|(name, it)| (format!("data/quests/{name}"), it.to_vec().into())),
    );
    World::from_memory(&files, &[]).unwrap()
}

fn warnings(world: &World) -> Vec<String> {
    let about_quests =
        world.warnings.iter().chain(&*world.faults).filter(|it| it.message.contains("quest"));
    about_quests.map(|it| it.to_string().replace('\\', "/")).collect()
}

fn sound(script: &str) -> Quest {
    let (quest, findings) = compile(1, script);
    assert_eq!(findings.faults, []);
    quest
}

/// Returns the faults of a state whose first line is line 2.
fn faults(state: &str) -> Vec<Fault> {
    let (quest, findings) = compile(1, &format!("main {{}} state Begin {{\n{state}\n}}"));
    assert_eq!(quest.is_disabled, !findings.faults.is_empty());
    findings.faults
}

#[test]
fn scripts_are_read_as_real_worlds_write_them() {
    let quest = sound(
        r#"// A comment.
        Main { QuestName "A \"Fine\" // Day" version 1.0; hidden_end }
        STATE Other { action End() } /* and
        another */ state begin {
            desc "Go" // after code
            action giveEXP( 5 );; action GiveItem(3) action SetQuestState(1, "OTHER")
            if IsClass(2) goto Other
            elif IsClass("3") Reset()
            else addNpcInput(1, 2, 7);
            rule Always() ShowHint("Hi")
            goal KilledNpcs(4)
                goto other
        }"#,
    );
    assert_eq!(quest.name, r#"A "Fine" // Day"#);
    assert_eq!(
        (quest.is_hidden, quest.is_hidden_once_finished, quest.is_disabled),
        (false, true, false)
    );
    let state = quest.start().unwrap();
    assert_eq!((&*state.name, &*state.description, state.goal), ("begin", "Go", Some(1)));
    let steps = state.steps.iter().map(|it| (it.condition.as_ref(), it.is_alternative, &it.action));
    assert_eq!(
        Vec::from_iter(steps),
        [
            (None, false, &Action::GiveExperience(5)),
            (None, false, &Action::GiveItem { item: 3, amount: 1 }),
            (None, false, &Action::Goto("other".into())),
            (Some(&Condition::Is(Trait::Class, 2)), false, &Action::Goto("other".into())),
            (Some(&Condition::Is(Trait::Class, 3)), true, &Action::Reset),
            (None, true, &Action::Say { npc: 1, speech: Speech::Link(2), text: "7".into() }),
        ]
    );
    assert_eq!(state.rules[0].action, Action::Hint("Hi".into()));
    assert_eq!(state.rules[1].condition, Condition::KilledNpcs { npc: 4, count: 1 });
}

#[test]
fn an_action_needs_no_keyword_before_it() {
    let bare = r#"main {} state A { ShowHint("Farewell") rule Always() goto A
        GiveItem(1); reset() }"#;
    let full = r#"main {} state A { action ShowHint("Farewell") rule Always() goto A
        action GiveItem(1) action Reset() }"#;
    assert_eq!((sound(bare), compile(1, bare).1.remarks), (sound(full), vec![]));
}

#[test]
fn a_slip_of_the_original_scripts_is_read_as_it_was_meant_and_pointed_out() {
    for (slip, meant, remark) in [
        ("rule RemoveItem(2, 4);", "action RemoveItem(2, 4)", "is read as action"),
        ("rule Reset() action End()", "action Reset() action End()", "is read as action"),
        ("action ShowHint(\"Go, now! ); \r", r#"action ShowHint("Go, now!")"#, "no closing quote"),
        ("rule InputNpc(1) goto Reset", "rule InputNpc(1) Reset()", "is read as Reset()"),
    ] {
        let [slip, meant] = [slip, meant].map(|it| format!("main {{}} state A {{\n{it}\n}}"));
        assert_eq!(sound(&slip), sound(&meant));
        let remarks = compile(1, &slip).1.remarks;
        assert!(matches!(&remarks[..], [(2, it)] if it.contains(remark)), "{remarks:?}");
    }
}

#[test]
fn without_begin_a_quest_starts_at_its_first_state() {
    let quest = sound("main { disabled hidden } state Zed {} state Abe {}");
    assert_eq!(quest.start().unwrap().name, "zed");
    assert!(quest.is_disabled && quest.is_hidden && quest.is_hidden_once_finished);
}

#[test]
fn a_misspelt_begin_is_a_fault_if_the_quest_would_start_elsewhere() {
    let found = |states| {
        let findings = compile(1, &format!("main {{}} {states}")).1;
        [findings.faults.len(), findings.remarks.len()]
    };
    assert_eq!(found("state Pay {} state Begn {}"), [1, 0]);
    assert_eq!(found("state Begn {} state Pay {}"), [0, 1]);
    assert_eq!(found("state Start { action goto Begun } state Begun {}"), [0, 0]);
}

#[test]
fn a_reload_is_refused_for_a_typo_in_the_name_of_a_running_state_or_file() {
    let script = "main {} state Begin { action End() } state End {}";
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(folder.path().join("data/quests")).unwrap();
    for (file, text) in
        [("config.toml", ""), ("data/world.toml", TOWN), ("data/quests/1.eqf", script)]
    {
        std::fs::write(folder.path().join(file), text).unwrap();
    }
    let running = World::load(folder.path().join("config.toml"), &[]).unwrap();
    let errors = |name: &str, script: &str| {
        let edits = [("1.eqf", None), (name, Some(script.to_owned().into()))];
        let edits = edits.map(|(name, bytes)| (format!("data/quests/{name}"), bytes));
        let next = running.read_again(&BTreeMap::from_iter(edits)).unwrap();
        String::from_iter(World::report_of(&next).errors.iter().map(ToString::to_string))
    };
    for (name, script, cause) in [
        (
            "1.eqf",
            &*script.replace("Begin", "Begn"),
            r#"1.eqf:1: quest 1 would lose the state "begin""#,
        ),
        ("1.eqf", &script.replace("End {", "Edn {"), r#"would lose the state "end""#),
        ("1.eqf", &script.replace("main {", "main { hiden"), "unknown keyword"),
        ("1x.eqf", script, "quest 1 would stop"),
        ("11.eqf", script, "quest 1 would stop"),
    ] {
        assert!(errors(name, script).contains(cause), "{name}: {}", errors(name, script));
    }
    let retired = script.replace("Begin", "Begin { rule Always() goto Begun } state Begun");
    assert_eq!([errors("1.eqf", &retired), errors("2.eqf", "main {} state A {}")], ["", ""]);
}

#[test]
fn each_fault_has_its_line_its_cause_and_a_hint() {
    for (line, cause) in [
        ("action GivItem(1)", r#"unknown action "GivItem"; did you mean "GiveItem"?"#),
        (r#"action AddNpcPM(" ", "Hi")"#, "sender needs a letter"),
        (r#"rule StatEval("rand(0,1) > 0") End()"#, "use Roll"),
        ("if GotItems(1) RemoveItem(1) GiveItem(2)", "an if or a rule has one action"),
        ("rule InputNpc(1) RemoveItem(1); GiveItem(2)", "write action before GiveItem"),
        (r#"rule Always() goto Reset } state Rest {"#, "write Reset()"),
        ("action Always()", "which is a rule"),
        ("rule End() goto Begin", "which is an action"),
        ("action GiveItem()", "in GiveItem(item, [amount]), it is given 0 arguments"),
        (
            "action GiveItem(1, -5)",
            r#"amount must be a whole number from 0 to 2147483647, not "-5""#,
        ),
        ("action GiveExp(99999999999)", "amount must be a whole number"),
        (r#"action AddNpcText("Hi", 1)"#, "npc must be a whole number"),
        (r#"action SetStat("Admin", 5)"#, "a script can never set admin"),
        (r#"action GiveStat("strr", 5)"#, r#"did you mean "str"?"#),
        (r#"rule StatIs("levle", 5) End()"#, r#"did you mean "level"?"#),
        (r#"rule StatRPN("1 +") End()"#, "needs 2 values"),
        (r#"rule StatRPN("1 0 rand") End()"#, "use Roll"),
        ("rule Always() goto Begn", r#"there is no state "begn"; did you mean "begin"?"#),
        ("rule Always() goto End", "write End()"),
        ("rule Always()\naction End()", "expected goto or an action, not the end of the line"),
        ("action End\naction End()", "expected ( after End"),
        ("action GiveItem(1 2)", r#"expected a comma or ), not "2""#),
        (r#"action ShowHint("Hi) action End()"#, "no closing quote"),
        ("action ShowHint(“Hi”)", "plain double quotes"),
        ("acton End()", r#"unknown keyword "acton"; did you mean "action"?"#),
        ("} state BEGIN {", r#"there is already a state "begin""#),
    ] {
        let found = faults(line);
        assert!(matches!(&found[..], [(2, it)] if it.contains(cause)), "{line}: {found:?}");
    }
    for (script, line, cause) in [
        ("", 1, "no main block"),
        ("main {}", 1, "no state to start at"),
        ("main {}\nstate A {\nstate B {}", 2, "never closed"),
        ("main {}\nstate A {}\n}", 3, "expected one of main, state"),
        ("main {}\nstate A {}\n/* state B {}", 3, "no closing */"),
    ] {
        let found = compile(1, script).1.faults;
        assert!(matches!(&found[..], [it] if it.0 == line && it.1.contains(cause)), "{found:?}");
    }
}

#[test]
fn every_unknown_word_is_reported_once_even_after_bad_syntax() {
    let found = faults("action Fly(1)\naction ((\nif HasPet(1) GivePet(2)\naction FLY(2)");
    assert_eq!(Vec::from_iter(found.iter().map(|it| it.0)), [2, 3, 4, 4]);
    assert!(found[2].1.contains("HasPet") && found[3].1.contains("GivePet"), "{found:?}");
}

#[test]
fn sizes_are_limited() {
    let page = format!("action AddNpcText(1, \"{}\")\n", "x".repeat(MAX_TEXT_CHARS));
    assert_eq!(faults(&page.repeat(31)), []);
    assert!(faults(&page.repeat(32))[0].1.contains("says over 32000 characters"));
    assert!(faults(&"action End()\n".repeat(201))[0].1.contains("at most 200"));
    assert!(
        faults(&String::from_iter((0..1000).map(|n| format!("}} state s{n} {{"))))[0]
            .1
            .contains("1000 states")
    );
    assert!(faults(&" ".repeat(600_000))[0].1.contains("512 KiB"));
    assert_eq!(faults(&"?\n".repeat(1000)).len(), 50);
}

#[test]
fn a_script_cut_short_or_missing_any_character_never_panics() {
    let script = r#"main{questname "é\"" version 1.0}state Begin{if Rolled(1,2)goto Begin/*é*/}"#;
    for (offset, c) in script.char_indices() {
        assert!(compile(1, &script[..offset]).0.is_disabled, "{offset}");
        compile(1, &[&script[..offset], &script[offset + c.len_utf8()..]].concat());
    }
    sound(script);
}

#[test]
fn a_broken_script_disables_only_itself_and_keeps_the_names_of_its_states() {
    let world = world(&[
        ("00001.eqf", b"main {} state Begin {}"),
        ("2.EQF", b"main {}\r\nstate One {}\r\nstate Two { action Fly(1, 1) }"),
        ("00001 - Copy.eqf", b""),
        ("1.eqf", b""),
    ]);
    assert_eq!(
        warnings(&world),
        [
            "data/quests/00001 - Copy.eqf: is not loaded: a quest is named by its id, such as quests/00001.eqf",
            "data/quests/1.eqf: is not loaded: quest 1 is already at data/quests/00001.eqf",
            r#"data/quests/2.EQF:3: quest 2 cannot run: unknown action "Fly"; docs/admins/quests.md lists them all"#,
        ]
    );
    let quests = &world.content.quests;
    assert!(quests.playable(1).is_some() && quests.playable(2).is_none());

    assert_eq!(quests.counts(), [("quests", 2), ("running_quests", 1), ("quest_states", 3)]);
}

#[test]
fn the_faults_of_a_script_that_says_disabled_are_only_warnings() {
    let world = world(&[("1.eqf", b"main { disabled } state A { action Fly() }")]);
    assert_eq!(*world.faults, []);
    assert!(warnings(&world)[0].contains("1.eqf:1: quest 1 is disabled: unknown action"));
}

#[test]
fn any_faulty_script_can_be_marked_disabled_with_its_lines_where_they_were() {
    let large = format!("main {{}} state A {{}}{}", "é ".repeat(200_000));
    for script in [
        "// { \nMain\n{\nquestname \"Q\" }\nstate A { action Fly() }",
        "state A { oops }\nmain {}",
        "state A {}\nstate B {}",
        "main questname",
        "/* main {} state A {}",
        "main {",
        "",
        &large,
    ] {
        let marked = decode_text(&disable_if_faulty(script.to_owned().into()));
        let (before, after) = (compile(1, script).1, compile(1, &marked).1);
        assert!(after.is_marked_disabled && !before.is_marked_disabled, "{marked}");
        assert_eq!(marked.matches('\n').count(), script.matches('\n').count());
        if script.contains("Fly") || script.contains("oops") {
            assert_eq!(after.faults, before.faults);
        }
    }
}

#[test]
fn a_mark_keeps_a_scripts_encoding_and_a_script_that_needs_none_is_left_alone() {
    let marked = disable_if_faulty(b"main { questname \"Caf\xE9\" }\r\noops".to_vec().into());
    assert!(marked.ends_with(b"*/ questname \"Caf\xE9\" }\r\noops"));
    for script in ["main {}\rstate A {}", "main { disabled }\r oops"] {
        assert_eq!(disable_if_faulty(script.into()), script);
    }
}

#[test]
fn any_usual_encoding_gives_the_same_text() {
    for name in [&b"\xE9"[..], "é".as_bytes()] {
        for mark in [&b""[..], b"\xEF\xBB\xBF"].iter().take(name.len()) {
            let script =
                [mark, &b"main { questname \"Caf"[..], name, b"\" }\r\nstate A {}\x1a"].concat();
            assert_eq!(
                world(&[("1.eqf", &script)]).content.quests.playable(1).unwrap().name,
                "Café"
            );
        }
    }
}

#[test]
fn what_the_world_lacks_or_can_never_happen_is_a_warning_that_disables_nothing() {
    let script = r#"main {} state Begin {
        action GiveItem(9)
        action SetCoord(1, 7, 0)
        action SetClass(9)
        action StartQuest(9)
        action SetQuestState(2, "Nowhere")
        action AddNpcText(9, "日")
        action AddNpcInput(1, 1, "Yes") action AddNpcInput(1, 1, "No")
        rule EnterMap(9) End() rule EnterCoord(1, 2, 0) End()
        rule KilledNpcs(9) End()
        rule LostSpell(9) End()
        rule InputNpc(2) End()
        rule TalkedToNpc(2) End()
        }
        state Ring { rule Always() goto Ring action GiveSpell(8) action Heal(50, 1) action Recycle()
        rule IsQuestState(2, "Far") End() rule IsQuestState(2, "End") End() }"#;
    let idle = b"main {} state A {}";
    let world = world(&[("1.eqf", script.as_bytes()), ("2.eqf", idle), ("3.eqf", idle)]);
    let expected = [
        (2, "no item 9"),
        (3, "map 1 has no tile (7, 0)"),
        (4, "no class 9"),
        (5, "no quest 9"),
        (6, r#"quest 2 has no state "nowhere""#),
        (7, "cannot show '日'"),
        (7, "behaviour id 9"),
        (8, "link 1 twice"),
        (9, "no map 9"),
        (9, "map 1 at (2, 0) is a wall"),
        (10, "no NPC 9"),
        (11, "no spell 9"),
        (12, "no link 2"),
        (13, "NPC 2 has no dialog"),
        (15, r#"nothing leads to the state "ring""#),
        (15, "leads back to itself"),
        (15, "no spell 8"),
        (15, "no item 14"),
        (15, "no item has recycles_into"),
        (16, r#"quest 2 has no state "far""#),
        (1, "nothing starts this quest"),
    ];
    let found = warnings(&world);
    assert_eq!(found.len(), expected.len(), "{found:#?}");
    for (warning, (line, cause)) in found.iter().zip(expected) {
        assert!(
            warning.contains(&format!(".eqf:{line}: ")) && warning.contains(cause),
            "{warning}"
        );
    }
    assert!(world.content.quests.playable(1).is_some());
}

#[test]
fn a_script_in_toml_is_reported_by_the_line_of_that_file() {
    let toml =
        format!("[[quest]]\nid = 1\nscript = '''\nmain {{}}\nstate A {{ oops }}\n'''\n{TOWN}");
    let found = warnings(&World::inline(&toml).unwrap());
    assert!(
        found[0].starts_with("inline world:5: quest 1 cannot run: unknown keyword"),
        "{found:?}"
    );
}

#[test]
fn a_follow_up_quest_is_not_offered_by_the_npc_that_speaks_at_its_start() {
    let speaks = br#"main {} state A { action AddNpcText(1, "Hi") }"#;
    let first = br#"main {} state A { action StartQuest(8) }"#;
    let world = world(&[("1.eqf", first), ("7.eqf", speaks), ("8.eqf", speaks)]);
    assert_eq!(Vec::from_iter(world.content.quests.offered_by(1).map(|it| it.id)), [1, 7]);
}

#[test]
fn the_manual_has_every_action_and_rule_and_a_sound_example() {
    let manual = include_str!("../../../docs/admins/quests.md");
    let actions = words::ACTIONS.iter().map(|(name, usage, _)| (name, usage));
    for (name, usage) in actions.chain(words::RULES.iter().map(|(name, usage, _)| (name, usage))) {
        assert!(manual.contains(&format!("`{name}({usage})`")), "{name}");
    }
    assert_eq!(
        sound(manual.split("```").nth(1).unwrap().trim_start_matches("text")).states.len(),
        4
    );
}
