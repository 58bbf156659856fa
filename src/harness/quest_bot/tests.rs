use super::*;

/// Map 2 is behind a locked door, map 3 has no way in, and (6, 0) of map 1 is walled in.
const WORLD: &str = r#"
world.start = [1, 0, 2]
class = [{ id = 1, name = "Peasant" }, { id = 2, name = "Priest" }, { id = 3, name = "King" }]
item = [
  { id = 1, name = "Gold", type = "currency" },
  { id = 2, name = "Fang", recycles_into = [{ item = "Dust", chance = "1%" }] },
  { id = 3, name = "Potion", type = "heal", hp = 5 },
  { id = 4, name = "Mitre", type = "hat", class_requirement = 2, level_requirement = 9 },
  { id = 5, name = "Key", type = "key", spec1 = 2 },
  { id = 6, name = "Pearl" },
  { id = 7, name = "Relic" },
  { id = 8, name = "Letter" },
  { id = 9, name = "Hide" },
  { id = 10, name = "Gem" },
  { id = 11, name = "Dust" },
  { id = 12, name = "Egg" },
  { id = 13, name = "Hen" },
  { id = 14, name = "Anvil", weight = 100 },
  { id = 15, name = "Clue" },
]
spell = [
  { id = 1, name = "Rest", type = "heal", target_restrict = "friendly", target_type = "self", heal_hp = 1 },
  { id = 2, name = "Spark", type = "attack", target_restrict = "opponent", max_damage = 1 },
  { id = 3, name = "Secret", type = "attack" },
]
npc = [
  { id = 1, name = "Miller", type = "quest", behavior = 1 },
  { id = 2, name = "Abbot", type = "quest", behavior = 2 },
  { id = 3, name = "Smith", type = "shop" },
  { id = 4, name = "Sage", type = "trainer" },
  { id = 5, name = "Rat", type = "passive", hp = 900000, extra_drops = [
    { item = "Gold", amount = 9, chance = "100%" }, { item = "Fang", chance = "50%" }, { item = "Gem", chance = "0.01%" },
    { item = "Anvil", chance = "50%" }, { item = "Clue", chance = "100%", min_level = 12, class = "Priest" } ] },
  { id = 6, name = "Dragon", type = "aggressive", hp = 1, drops = [{ item = "Hide", chance = "100%" }] },
  { id = 7, name = "Bat", type = "passive", hp = 1 },
  { id = 8, name = "White Rat", type = "passive", hp = 1 },
  { id = 9, name = "Host", type = "inn" },
]
trainer = [{ name = "School", npcs = ["Sage"], skills = [{ spell = "Rest" }, { spell = "Spark", price = 20, level = 4, needs = ["Rest"] }] }]
home = [{ name = "Port", spawn = [1, 0, 2], npcs = ["Host"] }]

[[shop]]
name = "Smithy"
npcs = ["Smith"]
trades = [{ item = "Potion", buy = 10, max_amount = 2 }, { item = "Key", buy = 5 }]
crafts = [
  { item = "Mitre", from = [{ item = "Fang", amount = 2 }, { item = "Potion" }] },
  { item = "Egg", from = [{ item = "Hen" }] },
  { item = "Hen", from = [{ item = "Egg" }] },
]

[[map]]
id = 1
grid = ".....#.\n.....##\n.......\n.......\n......."
warps = [{ at = [6, 4], to = [2, 1, 0], key = 2 }]
spawns = [
  { npc = "Miller", at = [0, 0], speed = 7 },
  { npc = "Abbot", at = [1, 0], speed = 7 },
  { npc = "Smith", at = [2, 0], speed = 7 },
  { npc = "Sage", at = [3, 0], speed = 7 },
  { npc = "Host", at = [4, 0], speed = 7 },
  { npc = "Rat", at = [3, 3], speed = 7, respawn_seconds = 600 },
]

[[map]]
id = 2
pk = true
grid = "....\n...."
chests = [{ at = [3, 0], refills = [{ item = "Pearl", minutes = 60 }] }]
spawns = [{ npc = "Rat", at = [0, 1], speed = 7, rare = { npc = "White Rat", chance = "0.1%" } }]

[[map]]
id = 3
grid = "..."
spawns = [{ npc = "Bat", at = [0, 0], speed = 7 }]
"#;

/// Another quest, by which a player can become a priest, recycle, and get a letter.
const ABBOT: &str = r#"
state Begin {
    AddNpcInput(2, 1, "Vows") AddNpcInput(2, 2, "Recycle") AddNpcInput(2, 3, "Letter")
    rule InputNpc(1) SetClass(2) rule InputNpc(2) Recycle() rule InputNpc(3) goto Write
}
state Write { GiveItem(8) End() }"#;

/// Plays the first of some scripts, which are quests 1, 2 and so on.
fn play(scripts: &[&str]) -> Verdict {
    play_on(WORLD, scripts)
}

fn play_on(world: &str, scripts: &[&str]) -> Verdict {
    let entry = |(id, script)| {
        format!("[[quest]]\nid = {id}\nscript = '''main {{ questname \"Q\" }}\n{script}'''\n")
    };
    let world =
        World::inline(&format!("{world}{}", String::from_iter((1..).zip(scripts).map(entry))))
            .unwrap();
    assert!(world.faults.is_empty(), "{:?}", world.faults);
    Survey::new(&world).play(world.content.quests.get(1).unwrap(), 0).unwrap()
}

/// Plays a quest that pays when one rule holds. A player can also turn it down or give it up.
fn task(rule: &str) -> Verdict {
    let script = format!(
        r#"state Begin {{ AddNpcInput(1, 1, "No") AddNpcInput(1, 2, "Yes") rule InputNpc(1) End() rule InputNpc(2) goto Task }}
        state Task {{ AddNpcInput(1, 1, "I give up") rule InputNpc(1) Reset()
            rule {rule} goto Pay }}
        state Pay {{ GiveExp(1) End() }}"#
    );
    play(&[&script, ABBOT])
}

/// Returns the state in which a quest was finished, or else the first reason why it was not.
fn told(verdict: &Verdict) -> String {
    verdict.outcome.as_ref().map_or_else(|snags| snags[0].to_string(), Clone::clone)
}

#[test]
fn the_starter_worlds_quests_are_finished() {
    let world = World::starter(&[]).unwrap();
    let survey = Survey::new(&world);
    let ends = world.content.quests.running().map(|quest| told(&survey.play(quest, 0).unwrap()));
    assert_eq!(Vec::from_iter(ends), ["pay", "lit"]);
}

#[test]
fn every_kind_of_rule_is_met_by_what_the_world_offers() {
    #[rustfmt::skip]
    let rules = [
        "KilledNpcs(5, 3)", "KilledNpcs(8)", "KilledPlayers(2)", "PartyMembers(3)", "EnterMap(2)", "LeaveMap(1)",
        "EnterCoord(1, 6, 2)", "EnterCoord(1, 6, 4)", "EnterCoord(1, 3, 3)", "GotItems(2, 3)", "GotItems(3, 5)",
        "GotItems(4)", "GotItems(6, 2)", "GotItems(8)", "GotItems(11)", "GotItems(15)", "IsWearing(4)", "UsedItem(3, 2)",
        "GotSpell(2, 3)", "UsedSpell(1, 2)", "UsedSpell(2)", "IsLevel(30)", "IsClass(2)", "IsRace(3)", "HasHealth(10)",
        "StatLess(\"str\", 5)", "StatEval(\"level > 7 && agi == 12\")", "CitizenOf(\"Port\")", "IsQuestState(2, \"End\")",
    ];
    for rule in rules {
        assert_eq!(told(&task(rule)), "pay", "{rule}");
    }
}

#[test]
fn what_the_world_does_not_offer_is_not_handed_over_and_is_named_with_its_line() {
    let line = WORLD.lines().count() + 6;
    for (rule, cause) in [
        (
            "GotItems(7)",
            "needs 1 Relic (item 7), which no drop, shop, recipe, chest or quest gives",
        ),
        ("GotItems(9)", "Dragon (NPC 6) spawns nowhere"),
        ("GotItems(12)", "needs 1 Egg (item 12) first"),
        ("GotItems(8, 2)", "the quest is over"),
        ("GotItems(14, 3)", "which weigh 300"),
        ("GotItems(99)", "item 99, which does not exist"),
        ("KilledNpcs(6)", "Dragon (NPC 6) spawns nowhere"),
        ("KilledNpcs(7)", "Bat (NPC 7), on map 3 at (0, 0), cannot be reached"),
        ("KilledNpcs(3)", "cannot be attacked"),
        ("EnterMap(3)", "map 3 cannot be reached"),
        ("EnterCoord(1, 6, 0)", "map 1 at (6, 0) cannot be reached"),
        ("EnterCoord(1, 5, 0)", "is solid"),
        ("GotSpell(3)", "no trainer teaches it; no quest gives it"),
        ("IsClass(3)", "needs class 3, which nothing gives"),
        ("HasFame(1)", "needs fame 1, which nothing gives"),
        ("IsWearing(2)", "it cannot wear Fang (item 2)"),
        ("InputNpc(4)", "no dialog of the state has link 4"),
        ("TalkedToNpc(2)", "the NPC with behavior 2 has no dialog in this state"),
        ("TalkedToNpc(9)", "no NPC of type quest has behavior 9"),
    ] {
        let told = told(&task(rule));
        let start = format!("inline world:{line}: stuck in state task: ");
        assert!(told.starts_with(&start) && told.contains(cause), "{rule}: {told}");
    }
}

#[test]
fn the_help_that_stands_in_for_luck_is_listed() {
    let help = task("GotItems(10, 2)").help;
    assert_eq!(
        help,
        [
            "19 Rat (NPC 5) made to appear",
            "2 Gem (item 10) as from Rat (NPC 5), which drops it 0.0094% of the time"
        ]
    );
}

#[test]
fn a_drop_that_needs_another_quests_state_is_hunted_in_that_state() {
    let script = |id, script| {
        format!("[[quest]]\nid = {id}\nscript = 'main {{ questname \"Q\" }} {script}'\n")
    };
    let world = WORLD
        .replace("min_level = 12", "quest = 2, quest_state = \"Hunt\"")
        .replace("hp = 900000", "hp = 900000, experience = 1")
        + &script(1, "state Begin { rule GotItems(15) End() }")
        + &script(
            2,
            "state Begin { rule IsLevel(3) goto Hunt } state Hunt { rule IsLevel(9) SetClass(2) }",
        );
    let world = World::inline(&world).unwrap();
    assert_eq!(
        told(&Survey::new(&world).play(world.content.quests.get(1).unwrap(), 0).unwrap()),
        "begin"
    );
}

#[test]
fn a_warp_that_only_a_chair_is_beside_is_a_way_in() {
    let told = |tile| {
        let world = WORLD.replace("[1, 0, 2]\nclass", "[4, 0, 0]\nclass") + &format!(
            "[[map]]\nid = 4\ngrid = '..c.'\nlegend.c.tile = '{tile}'\nwarps = [{{ at = [3, 0], to = [3, 1, 0] }}]
            [[quest]]\nid = 1\nscript = 'main {{ questname \"Q\" }} state Begin {{ rule EnterMap(3) End() }}'"
        );
        let world = World::inline(&world).unwrap();
        told(&Survey::new(&world).play(world.content.quests.get(1).unwrap(), 0).unwrap())
    };
    assert_eq!(told("chair_left"), "begin");
    assert!(told("chair_right").contains("map 3 cannot be reached"));
}

#[test]
fn a_door_whose_key_nothing_gives_stays_shut() {
    let script = "[[quest]]\nid = 1\nscript = 'main { questname \"Q\" } state Begin { rule EnterMap(2) End() }'";
    let world =
        World::inline(&(WORLD.replace(", { item = \"Key\", buy = 5 }", "") + script)).unwrap();
    let told = told(&Survey::new(&world).play(world.content.quests.get(1).unwrap(), 0).unwrap());
    assert!(
        told.contains("map 2 is behind a locked door: needs 1 Key (item 5), which no drop"),
        "{told}"
    );
}

#[test]
fn what_a_state_checks_as_it_begins_is_seen_to_beforehand() {
    let script = r#"
        state Begin { AddNpcText(1, "Hm") rule TalkedToNpc(1) goto Check }
        state Check { if GotItems(2, 2) goto Judge else End() }
        state Judge { AddNpcText(1, "So") rule StatLess("level", 9) End() rule TalkedToNpc(1) goto Pay }
        state Pay { GiveExp(1) End() }"#;
    assert_eq!(told(&play(&[script])), "pay");
}

#[test]
fn another_way_is_taken_when_the_shortest_is_shut() {
    let script = r#"
        state Begin { AddNpcInput(1, 1, "A") AddNpcInput(1, 2, "B") rule InputNpc(1) goto Short rule InputNpc(2) goto Long }
        state Short { rule GotItems(7) goto Pay }
        state Long { rule KilledNpcs(5) goto Longer }
        state Longer { rule KilledNpcs(5) goto Pay }
        state Pay { GiveExp(1) End() }"#;
    assert_eq!(told(&play(&[script])), "pay");
}

#[test]
fn a_roll_that_cannot_be_made_again_is_tried_with_new_characters() {
    let script = |least| {
        format!(
            "state Begin {{ Roll(6) if Rolled({least}, 9) goto Pay else End() }} state Pay {{ GiveExp(1) End() }}"
        )
    };
    assert_eq!(told(&play(&[&script(6)])), "pay");
    assert!(told(&play(&[&script(7)])).ends_with("the quest ends instead"));
}

#[test]
fn a_quest_is_started_and_moved_by_the_quests_that_do_so() {
    let led = r#"state Begin { AddNpcText(9, "Wait") } state Pay { GiveExp(1) End() }"#;
    let leader = |rule| {
        format!(
            r#"state Begin {{ StartQuest(1) rule {rule} goto Tell }} state Tell {{ SetQuestState(1, "Pay") End() }}"#
        )
    };
    assert_eq!(told(&play(&[led, &leader("KilledNpcs(5)")])), "pay");
    let told = told(&play(&[led, &leader("KilledNpcs(6)")]));
    assert!(told.contains("needs quest 2 [") && told.contains("spawns nowhere"), "{told}");
}

#[test]
fn a_prize_for_several_daily_rounds_takes_those_rounds() {
    let script = r#"
        state Begin { if DoneDaily(2) goto Prize rule KilledNpcs(5) ResetDaily() }
        state Prize { GiveExp(1) End() }"#;
    assert_eq!(told(&play(&[script])), "prize");
}

#[test]
fn an_early_gift_does_not_finish_a_quest_whose_reward_nothing_leads_to() {
    let script = "state Begin { GiveItem(8) rule KilledNpcs(5) goto Wait } state Wait { } state Pay { GiveExp(1) Reset() }";
    let told = told(&play(&[script]));
    assert!(
        told.ends_with("stuck in state wait: no rule leads on from here to state pay"),
        "{told}"
    );
}

#[test]
fn a_quests_own_warp_opens_a_map_only_once_it_has_been_made() {
    let script = |first| {
        format!(
            "state Begin {{ SetCoord({first}) rule KilledNpcs(7) goto Pay }} state Pay {{ SetCoord(3, 2, 0) GiveExp(1) End() }}"
        )
    };
    assert_eq!(told(&play(&[&script("3, 2, 0")])), "pay");
    assert!(told(&play(&[&script("3, 2, 9")])).contains("cannot be reached"));
}

#[test]
fn a_turn_that_the_server_refuses_is_reported_in_the_servers_words() {
    let script = r#"
        state Begin { rule KilledNpcs(5) goto Loop }
        state Loop { GiveExp(1) action goto Loop }"#;
    let told = told(&play(&[script]));
    assert!(told.contains("the quest does not move on, and the player is told"), "{told}");
}

#[test]
fn a_quest_that_takes_too_long_is_given_up() {
    let world = World::inline(&format!("{WORLD}[[quest]]\nid = 1\nscript = 'main {{ questname \"Q\" }} state Begin {{ rule KilledNpcs(5, 99) End() }}'")).unwrap();
    let (survey, quest) = (Survey::new(&world), world.content.quests.get(1).unwrap());
    let mut player = Player::join(&survey, quest, 0, player::MAX_STEPS - 30).unwrap();
    let (plan, mut setbacks) = (Plan::new(&survey, quest), Setbacks::default());
    assert_eq!(player.follow(&plan, &plan.endings()[0], 0, &mut setbacks), None);
    assert!(setbacks.into_snags()[0].cause.contains("gave up at its limit"));
}

#[test]
fn a_quest_is_not_finished_by_a_penalty_or_by_turning_down_its_warp() {
    for (pay, quit) in [
        ("GiveExp(1) End()", "RemoveKarma(5) End()"),
        ("GiveExp(1) rule IsLevel(1) Reset()", "RemoveKarma(5) Reset()"),
        ("SetCoord(1, 1, 2) End()", "End()"),
    ] {
        let script = |item| {
            format!(
                r#"state Begin {{ AddNpcInput(1, 1, "No") rule GotItems({item}) goto Pay rule InputNpc(1) goto Quit }}
            state Pay {{ {pay} }} state Quit {{ {quit} }}"#
            )
        };
        assert_eq!(told(&play(&[&script(2)])), "pay");
        assert!(told(&play(&[&script(7)])).contains("needs 1 Relic"), "{pay}");
    }
}

#[test]
fn another_quests_warp_or_fame_helps_only_if_a_player_can_get_it() {
    for (rule, cause) in [("EnterMap(3)", "cannot be reached"), ("HasFame(5)", "nothing gives")] {
        let told = |item| {
            let other = format!(
                r#"state Begin {{ AddNpcText(2, "Hm") rule GotItems({item}) goto Pay }}
                state Pay {{ GiveFame(5) SetCoord(3, 1, 0) End() }}"#
            );
            told(&play(&[&format!("state Begin {{ rule {rule} End() }}"), &other]))
        };
        assert_eq!(told(2), "begin");
        assert!(told(7).contains(cause), "{rule}");
    }
}

#[test]
fn a_scroll_a_warp_a_rare_npc_and_a_load_count_only_as_the_world_allows() {
    let scroll = |name| format!(r#""{name}", type = "teleport", spec1 = 3, spec2 = 1 }}"#);
    let as_scroll = |name| {
        WORLD.replace(&format!(r#"name = "{name}" }}"#), &format!("name = {}", scroll(name)))
    };
    let gate = |most| format!("rules.max_level = {most}{}", WORLD.replace("key = 2", "level = 20"));
    let weightless = format!("rules.weight_limits_taking = false{WORLD}");
    for (rule, open, shut, cause) in [
        ("EnterMap(3)", as_scroll("Pearl"), as_scroll("Relic"), "cannot be reached"),
        ("EnterMap(2)", gate(20), gate(19), "cannot be reached"),
        ("KilledNpcs(8)", WORLD.into(), WORLD.replace("0.1%", "0%"), "spawns nowhere"),
        ("GotItems(14, 3)", weightless, WORLD.into(), "which weigh 300"),
    ] {
        let script = format!("state Begin {{ rule {rule} End() }}");
        assert_eq!(told(&play_on(&open, &[&script])), "begin", "{rule}");
        assert!(told(&play_on(&shut, &[&script])).contains(cause), "{rule}");
    }
}
