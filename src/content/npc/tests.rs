use std::collections::BTreeSet;

use super::*;
use crate::World;
use crate::content::starter;
use crate::content::tests::{errors, load, warnings};

const SPELLS: &str = r#"spell = [
    { id = 1, name = "Bolt", type = "attack", graphic = 4, min_damage = 3, max_damage = 9 },
    { id = 2, name = "Balm", type = "heal", graphic = 2, heal_hp = 12 },
    { id = 3, name = "Dud", type = "heal" },
]"#;

/// This map has a wall at (2, 1), a boundary at (4, 1), and a closed cell from (6, 0).
const MAP: &str = "[[map]]\nid = 1\ngrid = '''\n.....#..\n..#.:###\n........\n'''\n";

/// Loads NPC 1, whose `keys` start on line 6 of its file, spawned at (0, 0).
fn wolf(keys: &str) -> Result<World, crate::WorldError> {
    let npc = format!("[[npc]]\nid = 1\nname = 'Wolf'\ntype = 'aggressive'\nhp = 9\n{keys}");
    let map = format!("{MAP}spawns = [{{ npc = 1, at = [0, 0] }}]");
    load(&[("data/npcs.toml", &npc), ("data/spells.toml", SPELLS), ("data/map.toml", &map)])
}

fn tactics(keys: &str) -> Tactics {
    let world = wolf(&format!("brain = 'tactical'\n{keys}")).unwrap();
    world.content.npcs[&1].first_phase.tactics().unwrap().clone()
}

/// Each case is the keys of an NPC, and its one problem from the line number on.
#[track_caller]
fn assert_problems(problems: impl Fn(&str) -> Vec<String>, cases: &[(&str, &str)]) {
    let wrong: Vec<_> = cases
        .iter()
        .map(|(keys, expected)| (keys, problems(keys), format!("data/npcs.toml:{expected}")))
        .filter(|(_, found, expected)| !matches!(&found[..], [one] if one.starts_with(expected)))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_bad_field_of_a_brain_is_an_error_with_its_line() {
    assert_problems(
        |keys| errors(wolf(keys)),
        &[
            ("brain = 'huntr'", r#"6: unknown brain "huntr"; did you mean "hunter"?"#),
            ("brain = 'hunter'\nsight = 0", "7: sight must be a whole number from 1 to 252, not 0"),
            (
                "brain = 'hunter'\nleash = -1",
                "7: leash must be a whole number from 0 to 252, not -1",
            ),
            ("archetype = 'ranged'", r#"6: archetype needs brain = "tactical""#),
            ("brain = 'hunter'\npanic = '5%'", r#"7: panic needs brain = "tactical""#),
            ("allies = ['Wolff']", r#"6: there is no NPC named "Wolff"; did you mean "Wolf"?"#),
            ("children = [7]", "6: there is no NPC 7"),
            ("children = ['Wolf']", "6: NPC 1 has children, so it cannot be a child"),
            ("help_distance = 253", "6: help_distance must be a whole number from 0 to 252"),
        ],
    );
}

#[test]
fn a_bad_field_of_tactics_is_an_error_with_its_line() {
    let nine = format!("abilities = [{}]", "{ range = 1 },".repeat(9));
    assert_problems(
        |keys| errors(wolf(&format!("brain = 'tactical'\n{keys}"))),
        &[
            ("archetype = 'rouge'", r#"7: unknown archetype "rouge"; did you mean "rogue"?"#),
            ("stance = 'sideways'", "7: unknown stance"),
            ("flee_below = 20", r#"7: flee_below must be from "0%" to "100%""#),
            ("comfort_distance = 3", "7: it would back away from where it wants to be"),
            ("abilities = [\n{ range = 0 }]", "8: range must be a number from 1 to 10, not 0"),
            ("abilities = [{ range = 11 }]", "7: range must be a number from 1 to 10, not 11"),
            ("abilities = [{ range = nan }]", "7: range must be a number from 1 to 10, not nan"),
            ("abilities = [{ damage = 3 }]", "7: this abilities entry has no range"),
            (
                "abilities = [{ range = 1, spell = 'Blot' }]",
                r#"7: there is no spell named "Blot"; did you mean "Bolt"?"#,
            ),
            (
                "abilities = [{ range = 1, spell = 'Dud' }]",
                r#"7: the spell "Dud" has type "heal" and no heal_hp"#,
            ),
            (
                "abilities = [{ range = 1, damage = 1, heal = 1 }]",
                "7: an ability has damage or heal, not both",
            ),
            (
                "abilities = [{ range = 1, damage = [5, 2] }]",
                "7: the damage's minimum 5 is above its maximum 2",
            ),
            ("abilities = [{ range = 1, heal = '101%' }]", "7: heal must be"),
            ("abilities = [{ range = 1, damage = '0%' }]", r#"7: damage must be above "0%""#),
            (
                "abilities = [{ range = 1, damage = '2-5' }]",
                "7: damage is written as a number, as [min, max]",
            ),
            (
                "abilities = ['Bolt']",
                r#"7: an ability is written like { spell = "Bolt", range = 6 }"#,
            ),
            (
                "abilities = [{ range = 1, windup_ms = 60001 }]",
                "7: windup_ms must be a whole number from 0 to 60000",
            ),
            (
                "abilities = [{ range = 1, cooldown = 5 }]",
                r#"7: unknown key "cooldown"; did you mean "cooldown_ms"?"#,
            ),
            (&nine, "7: abilities holds at most 8 entries"),
        ],
    );
}

/// NPC 2 fights, and NPC 3 does not.
const OTHERS: &str =
    "[[npc]]\nid = 2\nname = 'Cub'\ntype = 'passive'\nhp = 1\n[[npc]]\nid = 3\nname = 'Cook'";

/// Loads a wolf whose first ability has these keys, on line 7.
fn wolf_with_ability(keys: &str) -> Result<World, crate::WorldError> {
    wolf(&format!("brain = 'tactical'\nextra_abilities = [{{ {keys} }}]\n{OTHERS}"))
}

#[test]
fn a_bad_area_or_summon_is_an_error_with_its_line() {
    let eight = ["summon = 2"; 8].join(" }, { ");
    assert_problems(
        |keys| errors(wolf_with_ability(keys)),
        &[
            ("range = 6, area = 4.5", "7: area must be a number from 1 to 4, not 4.5"),
            ("area = 2", "7: this extra_abilities entry has no range"),
            ("area = 2, around = 'slef'", r#"7: unknown around "slef"; did you mean "self"?"#),
            ("area = 2, around = 'self', range = 3", "7: range 3 is beyond the area of 2"),
            (
                "range = 6, area = 2, windup_ms = 0",
                "7: an area shows no warning at a windup_ms of 0; make it at least 2000",
            ),
            (
                "range = 6, area = 2, warning_graphic = 0",
                "7: warning_graphic must be a whole number from 1",
            ),
            ("range = 6, area = 2, heal = 5", "7: an ability that heals cannot have an area"),
            ("range = 6, around = 'self'", "7: around needs an area"),
            ("range = 6, amount = 2", "7: amount needs a summon"),
            ("summon = 'Cubb'", r#"7: there is no NPC named "Cubb"; did you mean "Cub"?"#),
            ("summon = 'Cub', damage = 3", "7: damage cannot go with summon"),
            ("summon = 'Cub', amount = 21", "7: amount must be a whole number from 1 to 20"),
            ("summon = 'Cub', amount = 3, most = 2", "7: most must be a whole number from 3 to 20"),
            ("summon = 'Cook'", r#"7: "Cook" cannot be summoned, since it is neither passive nor"#),
            (
                "summon = 'Wolf'",
                r#"7: "Wolf" cannot be summoned, since it has a summon of its own"#,
            ),
            (&eight, "7: extra_abilities makes 9 abilities in all, and the most is 8"),
        ],
    );
}

#[test]
fn a_minion_cannot_summon_through_an_archetype_or_a_phase() {
    let keys = format!(
        "brain = 'tactical'\nabilities = [{{ summon = 4 }}]\nphases = [{{ below = '5%' }}]
        [[archetype]]\nname = 'caller'\nabilities = [{{ summon = 'Cub' }}]
        [[npc]]\nid = 4\nname = 'Imp'\ntype = 'passive'\nhp = 1
        phases = [{{ below = '5%', archetype = 'caller' }}]\n{OTHERS}"
    );
    let cause =
        r#""Imp" cannot be summoned, since it has a summon of its own at data/npcs.toml:11"#;
    assert_eq!(errors(wolf(&keys)), [format!("data/npcs.toml:7: {cause}")]);
}

#[test]
fn an_area_that_cannot_be_seen_or_left_in_time_is_a_warning() {
    assert_problems(
        |keys| warnings(&wolf_with_ability(keys).unwrap()),
        &[
            (
                "range = 6, area = 1.5, windup_ms = 1499",
                "7: windup_ms 1499 is too short to step out of this area; make it at least 1500",
            ),
            ("range = 6, area = 1, warning_graphic = 35", "7: stock clients have graphics 1 to 34"),
            ("range = 6", r#"7: "Strike" is never used, since "Shot" comes before it"#),
        ],
    );
}

#[test]
fn a_bad_phase_or_archetype_is_an_error_with_its_line() {
    assert_problems(
        |keys| errors(wolf(keys)),
        &[
            ("[[npc.phases]]\nsay = 'Ow'", "6: this phases entry has no below"),
            ("[[npc.phases]]\nbelow = '100%'", "7: below must be above"),
            ("phases = [{ below = '30%' },\n{ below = '60%' }]", "7: below must be above"),
            ("[[npc.phases]]\nbelow = '5%'\nhp = 3", r#"8: unknown key "hp""#),
            ("[[npc.phases]]\nbelow = '5%'\narchetype = 'x'", "8: unknown archetype"),
            ("[[archetype]]\nname = 'imp'", "6: this archetype entry has no abilities"),
            ("[[archetype]]\nname = ''\nabilities = []", "7: an archetype's name cannot be empty"),
            (
                "[[archetype]]\nname = 'a'\nabilities = []\n[[archetype]]\nname = 'A'\nabilities = []",
                r#"10: archetype "A" is already defined at data/npcs.toml:7"#,
            ),
        ],
    );
}

#[test]
fn a_patrol_that_cannot_be_walked_is_an_error_with_its_line() {
    assert_problems(
        |keys| errors(wolf(keys)),
        &[
            (
                "patrol = [[0, 0],\n[0, 1],\n[3, 1],\n[3, 0]]",
                "7: the patrol from (0, 1) to (3, 1) goes through a wall at (2, 1) on map 1; add a waypoint",
            ),
            (
                "patrol = [[2, 0], [0, 0], [0, 2],\n[2, 2]]",
                "7: the patrol from (2, 2) to (2, 0) goes through a wall at (2, 1) on map 1; a patrol is a loop",
            ),
            (
                "patrol = [[4, 0], [4, 2]]",
                "6: the patrol from (4, 0) to (4, 2) goes through a warp or an NPC boundary at (4, 1)",
            ),
            ("patrol = [[0, 0],\n[2, 1]]", "7: the waypoint (2, 1) is a wall on map 1"),
            ("patrol = [[0, 0], [9, 0]]", "6: the waypoint (9, 0) is off the edge on map 1"),
            ("patrol = [[0, 0], [0, 0]]", "6: a patrol needs two different waypoints or more"),
            (
                "patrol = [[6, 0], [7, 0]]",
                "6: the spawn at (0, 0) on map 1 has no way to this patrol",
            ),
            (
                "patrol = [[0, 0], [1]]",
                "6: patrol must be a list of waypoints, each written [x, y]",
            ),
        ],
    );
    let map = format!("{MAP}spawns = [\n{{ npc = 1, at = [0, 0], patrol = [[1, 1], [3, 1]] }}]");
    let world =
        load(&[("data/npcs.toml", "npc = [{ id = 1, name = 'Wolf' }]"), ("data/map.toml", &map)]);
    assert!(
        errors(world)[0]
            .starts_with("data/map.toml:9: the patrol from (1, 1) to (3, 1) goes through a wall")
    );
}

#[test]
fn a_field_that_will_not_do_what_it_says_is_a_warning() {
    assert_problems(
        |keys| warnings(&wolf(keys).unwrap()),
        &[
            (
                "brain = 'tactical'\npreferred_distance = 22\ncomfort_distance = 10\nabilities = [{ range = 1.25 }]",
                "7: its longest attack has range 1.25, so preferred_distance 22 is cut to that, and comfort_distance 10 is dropped",
            ),
            ("brain = 'hunter'\nchase_distance = 3", "7: chase_distance is for a classic brain"),
            (
                "brain = 'tactical'\narchetype = 'rogue'\nleash = 5",
                "8: leash is shorter than its sight",
            ),
            (
                "brain = 'tactical'\npanic = '50%'",
                "7: panic does nothing without a comfort_distance",
            ),
            ("brain = 'tactical'\nabilities = []", "7: abilities is empty, so it never attacks"),
            (
                "brain = 'tactical'\nabilities = [{ range = 6 },\n{ range = 1 }]",
                r#"8: "Strike" is never used, since "Shot" comes before it"#,
            ),
            (
                "brain = 'tactical'\nabilities = [{ range = 1, windup_graphic = 2 }]",
                "7: windup_graphic is never shown",
            ),
            ("help_distance = 3\nallies = []", "7: allies is empty"),
            (
                "children = [2]\n[[npc]]\nid = 2\nname = 'Cub'",
                "6: children spawns nobody, and map 1 has no spawn of them",
            ),
            (
                "[[npc]]\nid = 2\nname = 'Cub'\nbrain = 'hunter'",
                "9: brain does nothing, since only a passive or aggressive",
            ),
            (
                "brain = 'hunter'\n[[map]]\nid = 2\ngrid = '.'\nspawns = [{ npc = 1, at = [0, 0], speed = 7 }]",
                "6: brain does nothing for its spawn of speed 7 on map 2",
            ),
            ("sight = 8", "6: sight does nothing for a classic brain"),
            ("help_call = 'Help!'", "6: help_call is never said without a help_distance"),
            ("patrol = [[2, 0, 0], [2, 1, 0]]", "6: no spawn of NPC 1 on map 2 walks this patrol"),
        ],
    );
}

#[test]
fn an_ability_takes_from_its_spell_what_it_does_not_say_itself() {
    let abilities = tactics(
        "abilities = [
            { range = 5, spell = 'bolt' },
            { range = 5, spell = 2 },
            { range = 5, spell = 'Bolt', name = 'Zap', damage = '250%', graphic = 0 },
        ]",
    )
    .abilities;
    let facts = abilities.iter().map(|it| (it.name.as_str(), it.effect.clone(), it.graphic));
    assert_eq!(
        Vec::from_iter(facts),
        [
            ("Bolt", Effect::Damage(Amount::Between([3, 9])), 4),
            ("Balm", Effect::Heal(Amount::Between([12, 12])), 2),
            ("Zap", Effect::Damage(Amount::Share(2.5)), 0),
        ]
    );
}

#[test]
fn a_key_replaces_its_part_of_the_archetype_and_no_other() {
    let archer = tactics("archetype = 'Ranged'");
    let bold = Spacing { comfort: None, ..archer.spacing };
    assert_eq!(
        tactics("archetype = 'ranged'\ncomfort_distance = 0"),
        Tactics { spacing: bold, ..archer }
    );
    assert_eq!(tactics(""), tactics("archetype = 'melee'"));
}

const ARCHETYPES: [&str; 6] = ["melee", "ranged", "caster", "healer", "defender", "rogue"];

/// Returns the shipped archetypes that some of these kinds have, unchanged.
fn archetypes_among(kinds: &[&NpcKind]) -> Vec<&'static str> {
    let is_shown = |name: &&str| {
        let shipped = tactics(&format!("archetype = '{name}'"));
        kinds.iter().any(|kind| kind.first_phase.tactics() == Some(&shipped))
    };
    ARCHETYPES.into_iter().filter(is_shown).collect()
}

#[test]
fn the_starter_dungeon_shows_every_brain_and_archetype_and_a_boss() {
    let content = World::starter(&[]).unwrap().content;
    let spawns = &content.maps[&4].spawns;
    let kinds: Vec<_> = spawns.iter().map(|spawn| &*content.npcs[&spawn.npc]).collect();
    assert_eq!(archetypes_among(&kinds), ARCHETYPES);
    for brain in [Brain::Classic, Brain::Hunter] {
        assert!(kinds.iter().any(|kind| kind.first_phase.brain == brain), "{brain:?}");
    }
    assert!(kinds.iter().any(|kind| kind.children.is_some() && !kind.later_phases.is_empty()));
    assert!(spawns.iter().any(|spawn| !spawn.patrol.is_empty()));
}

#[test]
fn each_example_in_the_manual_can_be_pasted_into_the_starter_world() {
    let manual = include_str!("../../../docs/admins/npcs.md");
    let mut shown = BTreeSet::new();
    for block in manual.split("```toml").skip(1) {
        let (mut files, example) = (starter::files(), block.split("```").next().unwrap());
        files.insert("data/pasted.toml".into(), example.to_owned().into());
        let world = World::from_memory(&files, &[]).unwrap();
        assert_eq!(warnings(&world), [""; 0], "{example}");
        let pasted = world.content.npcs.range(101..).map(|(_, kind)| &**kind);
        shown.extend(archetypes_among(&Vec::from_iter(pasted)));
    }
    assert_eq!(shown, ARCHETYPES.into());
}
