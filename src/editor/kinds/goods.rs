//! The keys of items and spells, and of the shops and trainers that offer them.

use serde_json::json;

use super::*;
use crate::content::pubs::schema::{ITEMS, SPELLS};
use crate::content::recycling;
use crate::content::services::STATS;

pub(super) fn items() -> Kind {
    let basics = of_pub(
        &ITEMS,
        &["type", "subtype", "special", "graphic", "size", "weight", "spec1", "spec2", "spec3"],
    );
    let reach = [number("range", "default"), choice("needs_arrows", "default", &["true", "false"])];
    let reach = reach.map(|it| it.needs("type", "weapon"));
    let specs = "Spec1 is the picture of gear on a character, a scroll's map, a key's number, a dye's colour, a potion's effect or a reward's experience. Spec2 is an armor's gender, or with spec3 a scroll's tile.";
    let bonuses =
        [&["hp", "tp", "min_damage", "max_damage", "accuracy", "evade", "armor"][..], &STATS]
            .concat();
    let keys = ITEMS.fields.iter().map(|field| field.key);
    let requirements = Vec::from_iter(keys.filter(|key| key.ends_with("_requirement")));
    let materials = [name("item", "items").wide(), amount("amount", "1"), chance("chance", "100%")];
    let items = Kind {
        route: "items",
        list: "item",
        noun: "item",
        file: "items",
        columns: &["type", "special", "weight", "level_requirement"],
        starts_with: json!({ "graphic": 1 }),
        sections: vec![
            section("Item", [text("name")].into_iter().chain(basics).chain(reach)).help(specs),
            section("Bonuses", of_pub(&ITEMS, &bonuses)),
            section("Requirements", of_pub(&ITEMS, &requirements)),
            section("Recycles into", [rows(recycling::KEY, "a material", materials)]),
        ],
        ..Kind::default()
    };
    items.with_rest_of(&ITEMS)
}

pub(super) fn spells() -> Kind {
    let basics = of_pub(&SPELLS, &["type", "nature", "icon", "graphic"]);
    let casting = ["tp_cost", "sp_cost", "cast_time", "target_type", "target_restrict"];
    let spells = Kind {
        route: "spells",
        list: "spell",
        noun: "spell",
        file: "spells",
        columns: &["type", "tp_cost", "max_damage", "heal_hp"],
        starts_with: json!({ "type": "attack", "icon": 1, "graphic": 1 }),
        sections: vec![
            section("Spell", [text("name"), text("chant")].into_iter().chain(basics)),
            section("Casting", of_pub(&SPELLS, &casting)),
            section(
                "Strength",
                of_pub(&SPELLS, &["min_damage", "max_damage", "accuracy", "heal_hp"]),
            ),
        ],
        ..Kind::default()
    };
    spells.with_rest_of(&SPELLS)
}

fn heading() -> [Field; 5] {
    [
        text("name"),
        names("npcs", "npcs").label("Kept by"),
        number("min_level", "any"),
        number("max_level", "any"),
        name("class", "classes").hint("any"),
    ]
}

pub(super) fn shops() -> Kind {
    let item = || name("item", "items").wide();
    let trade = [
        item(),
        number("buy", "not sold").label("A player pays"),
        number("sell", "not bought").label("A player gets"),
        number("max_amount", "252").label("Most at once"),
    ];
    let ingredients =
        rows("from", "an ingredient", [item().label("Ingredient"), number("amount", "1")]);
    Kind {
        route: "shops",
        list: "shop",
        noun: "shop",
        file: "shops",
        columns: &["npcs", "trades", "crafts"],
        starts_with: json!({ "npcs": [] }),
        sections: vec![
            section("Shop", heading()).help("Its keepers are NPCs of the type shop."),
            section("Trades", [rows("trades", "a trade", trade)]),
            section("Crafts", [rows("crafts", "a craft", [item().label("Makes"), ingredients])]),
        ],
        ..Kind::default()
    }
}

pub(super) fn trainers() -> Kind {
    let usual = [name("spell", "spells").wide(), number("price", "0"), number("level", "0")];
    let rare = [name("class", "classes").hint("any"), names("needs", "spells")];
    let rare = rare.into_iter().chain(STATS.map(|key| number(key, "0"))).map(Field::rare);
    Kind {
        route: "trainers",
        list: "trainer",
        noun: "trainer",
        file: "trainers",
        columns: &["npcs", "skills"],
        starts_with: json!({ "npcs": [] }),
        sections: vec![
            section("Trainer", heading()).help("Its keepers are NPCs of the type trainer."),
            section("Skills", [rows("skills", "a skill", usual.into_iter().chain(rare))]),
        ],
        ..Kind::default()
    }
}
