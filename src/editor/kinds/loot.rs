//! The keys of drops, shared drop tables and events.

use serde_json::json;

use super::*;

fn conditions() -> [Field; 6] {
    [
        name("quest", "quests").hint("none"),
        field("quest_state", Control::OneOrMore).hint("any"),
        number("min_level", "any"),
        number("max_level", "any"),
        Field { control: Control::OneOrMore, ..name("class", "classes").hint("any") },
        name("event", "events").hint("always"),
    ]
}

fn drop_rows(key: &'static str, row_noun: &'static str) -> Field {
    let usual = [
        name("item", "items").wide(),
        amount("amount", "1"),
        chance("chance", "5% or 1/20"),
        number("rate", "").label("Rate of 64,000"),
    ];
    let rare = conditions().into_iter().chain([number("sure_by", "never").label("Sure by kill")]);
    rows(key, row_noun, usual.into_iter().chain(rare.map(Field::rare)))
}

pub(super) fn drops() -> Field {
    drop_rows("drops", "a drop")
        .help("At most one of these drops. An amount can be a range, such as 5–20.")
}

pub(super) fn extra_drops() -> Field {
    drop_rows("extra_drops", "an extra drop")
        .help("Each of these is rolled alone, so they can all drop at once.")
}

pub(super) fn tables() -> Kind {
    let scope = [
        Field { is_fixed: true, ..text("name") },
        Field { control: Control::Ids, ..names("maps", "maps").label("Every kill on these maps") },
        flag("global").label("Every kill"),
        flag("each_player"),
    ];
    let help = "An NPC takes a table in its own editor. A table for each player is rolled for everybody who attacked the NPC.";
    Kind {
        route: "drop-tables",
        list: "drop_table",
        noun: "drop table",
        file: "drop_tables",
        starts_with: json!({}),
        sections: vec![
            section("Applies to", scope).help(help),
            Section { has_odds: true, ..section("Drops", [drops()]) },
            section("Conditions", conditions()),
        ],
        ..Kind::default()
    }
}

pub(super) fn events() -> Kind {
    let times = [
        text("name"),
        text("from").hint("Friday 18:00"),
        text("until").hint("Sunday 23:00"),
        text("time_zone").hint("the world's, or Europe/Berlin"),
    ];
    let help =
        "Write 18:00 for every day, Friday 18:00 for every week, or 2027-12-24 18:00 for once.";
    let effects = [
        decimal("experience_multiplier", "1").label("Experience ×"),
        decimal("drop_multiplier", "1").label("Drops ×"),
        text("announcement"),
        text("end_announcement"),
    ];
    Kind {
        route: "events",
        list: "event",
        noun: "event",
        file: "events",
        columns: &["from", "until", "experience_multiplier", "drop_multiplier"],
        starts_with: json!({}),
        sections: vec![
            section("When", times).help(help),
            section("Effects", effects)
                .help("A drop, a shared table or a spawn can also name the event."),
        ],
        ..Kind::default()
    }
}
