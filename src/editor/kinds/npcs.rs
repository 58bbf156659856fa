//! The keys of NPCs.

use serde_json::json;

use super::loot::{drops, extra_drops};
use super::*;
use crate::content::pubs::schema::NPCS;

const BRAINS: [&str; 3] = ["classic", "hunter", "tactical"];

fn abilities(key: &'static str, row_noun: &'static str) -> Field {
    let usual = [
        text("name").label("Ability"),
        decimal("range", ""),
        amount("damage", "100%"),
        amount("heal", ""),
        number("cooldown_ms", ""),
        number("windup_ms", "").label("Wind-up (ms)"),
    ];
    let rare = [
        name("spell", "spells").hint("none"),
        decimal("area", "none").label("Area (tiles)"),
        choice("around", "", &["target", "self"]).label("Area is around"),
        name("summon", "npcs").hint("none"),
        number("amount", "1").label("Summons at once"),
        number("most", "as many").label("Most alive"),
        flag("rewards").label("They give rewards"),
        number("graphic", "default"),
        number("windup_graphic", "none").label("Wind-up graphic"),
        number("warning_graphic", "default"),
    ];
    rows(key, row_noun, usual.into_iter().chain(rare.map(Field::rare)))
}

/// Describes the keys of a tactical brain. `hint` says what holds without one.
fn tactics(hint: &str) -> [Field; 8] {
    [
        name("archetype", "archetypes").hint("melee"),
        choice("stance", hint, &["direct", "guard", "flank"]),
        decimal("preferred_distance", hint).label("Prefers (tiles)"),
        decimal("comfort_distance", hint).label("Backs off inside"),
        chance("panic", hint),
        chance("flee_below", hint).label("Flees below HP"),
        abilities("abilities", "an ability")
            .help("Any abilities here replace all of the archetype's."),
        abilities("extra_abilities", "an extra ability")
            .help("These come before its other abilities."),
    ]
}

fn talk() -> Field {
    field("talk", Control::Lines).label("Lines, one to a row").wide()
}

fn phases() -> Field {
    let [archetype, tactics @ ..] = tactics("as before");
    let usual = [
        chance("below", "50%").label("Below HP"),
        archetype.hint("as before"),
        text("say").label("Says"),
    ];
    let rare = [choice("brain", "as before", &BRAINS)].into_iter().chain(tactics).chain([talk()]);
    rows("phases", "a phase", usual.into_iter().chain(rare.map(Field::rare)))
        .help("A phase keeps what it does not set from the one before.")
}

pub(super) fn npcs() -> Kind {
    let stats = [
        "type",
        "level",
        "hp",
        "experience",
        "min_damage",
        "max_damage",
        "accuracy",
        "evade",
        "armor",
        "graphic",
        "boss",
        "child",
    ];
    let loot = [drops(), extra_drops(), names("drop_tables", "drop_tables").label("Shared tables")];
    let senses = [
        number("chase_distance", "default"),
        number("sight", "default"),
        number("leash", "none"),
        number("act_ms", "by its speed").label("Acts every (ms)"),
        number("forget_seconds", "default").label("Forgets after (s)"),
        number("help_distance", "0").label("Calls help within"),
        names("allies", "npcs").hint("its own type"),
        names("children", "npcs"),
        field("patrol", Control::Waypoints).hint("x,y; x,y").wide(),
    ];
    let brain = [choice("brain", "classic", &BRAINS)].into_iter();
    let brain = brain.chain(tactics("archetype's").map(|it| it.needs("brain", "tactical")));
    let speech = [
        talk(),
        chance("talk_chance", "25%").label("Chance to talk"),
        number("talk_ms", "default").label("Every (ms)"),
        text("help_call").label("Call for help"),
    ];
    let npcs = Kind {
        route: "npcs",
        list: "npc",
        noun: "NPC",
        file: "npcs",
        starts_with: json!({ "type": "passive", "hp": 10, "graphic": 1 }),
        sections: vec![
            section("Stats", [text("name")].into_iter().chain(of_pub(&NPCS, &stats))),
            Section { has_odds: true, ..section("Drops", loot) },
            section("Brain", brain.chain(senses)),
            section("Phases", [phases()]),
            section("Speech", speech),
        ],
        ..Kind::default()
    };
    npcs.with_rest_of(&NPCS)
}
