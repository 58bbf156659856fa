//! The fields of the four client pubs, in file order, with their TOML keys.
//!
//! `eolib`'s records drop the fields that `eolib` treats as constants, so those records cannot be
//! written back.

use crate::protocol::{MAX_CHAR, MAX_SHORT, MAX_THREE};

pub(crate) struct Schema {
    /// The name of an entry in TOML: `[[item]]`.
    pub entry: &'static str,
    pub plural: &'static str,
    pub magic: &'static str,
    prefix: &'static str,
    pub texts: &'static [&'static str],
    pub fields: &'static [Field],
}

impl Schema {
    /// Returns a field's value as a word, or else as its number.
    pub fn word(&self, key: &str, number: i32) -> String {
        let word = self.field(key).and_then(|field| field.word(number));
        word.map_or(number.to_string(), String::from)
    }

    pub fn field(&self, key: &str) -> Option<&'static Field> {
        self.fields.iter().find(|field| field.key == key)
    }

    /// Returns the name of one of the pub's files. Parts count from 1.
    pub fn file_name(&self, part: usize) -> String {
        format!("{}{part:03}.{}", self.prefix, self.magic.to_lowercase())
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Number,
    Flag,
    /// The word for each value; values without one are written as numbers.
    Words(&'static [&'static str]),
}

pub(crate) struct Field {
    pub key: &'static str,
    /// The field's name in reoserv's JSON, which is empty if it has none there.
    pub json: &'static str,
    pub bytes: usize,
    pub kind: Kind,
    pub default: i32,
}

impl Field {
    pub const fn most(&self) -> i32 {
        match self.bytes {
            1 => MAX_CHAR,
            2 => MAX_SHORT,
            _ => MAX_THREE,
        }
    }

    pub fn word(&self, number: i32) -> Option<&'static str> {
        let Kind::Words(words) = self.kind else { return None };
        words.get(usize::try_from(number).ok()?).copied().filter(|word| !word.is_empty())
    }

    const fn json(self, json: &'static str) -> Self {
        Self { json, ..self }
    }

    const fn words(self, words: &'static [&'static str]) -> Self {
        Self { kind: Kind::Words(words), ..self }
    }

    const fn flag(self) -> Self {
        Self { kind: Kind::Flag, ..self }
    }
}

const fn byte(key: &'static str) -> Field {
    Field { key, json: key, bytes: 1, kind: Kind::Number, default: 0 }
}

const fn short(key: &'static str) -> Field {
    Field { bytes: 2, ..byte(key) }
}

const fn three(key: &'static str) -> Field {
    Field { bytes: 3, ..byte(key) }
}

const fn unused(key: &'static str, default: i32) -> Field {
    Field { default, json: "", ..byte(key) }
}

const ELEMENTS: &[&str] = &["none", "light", "dark", "earth", "wind", "water", "fire"];

#[rustfmt::skip]
pub(crate) static ITEMS: Schema = Schema {
    entry: "item", plural: "items", magic: "EIF", prefix: "dat", texts: &["name"],
    fields: &[
        short("graphic").json("graphic_id"),
        byte("type").words(&[
            "general", "", "currency", "heal", "teleport", "", "exp_reward", "", "", "key",
            "weapon", "shield", "armor", "hat", "boots", "gloves", "accessory", "belt", "necklace",
            "ring", "armlet", "bracer", "alcohol", "effect_potion", "hair_dye", "cure_curse",
        ]),
        byte("subtype").words(&["none", "ranged", "arrows", "wings"]),
        byte("special").words(&["normal", "rare", "legendary", "unique", "lore", "cursed"]),
        short("hp"), short("tp"), short("min_damage"), short("max_damage"),
        short("accuracy"), short("evade"), short("armor"), byte("return_damage"),
        byte("str"), byte("int").json("intl"), byte("wis"), byte("agi"), byte("con"), byte("cha"),
        byte("light_resistance"), byte("dark_resistance"), byte("earth_resistance"),
        byte("air_resistance"), byte("water_resistance"), byte("fire_resistance"),
        three("spec1"), byte("spec2"), byte("spec3"),
        short("level_requirement"), short("class_requirement"),
        short("str_requirement"), short("int_requirement"), short("wis_requirement"),
        short("agi_requirement"), short("con_requirement"), short("cha_requirement"),
        byte("element").words(ELEMENTS), byte("element_damage"), byte("weight"), unused("unused1", 0),
        byte("size").words(&["1x1", "1x2", "1x3", "1x4", "2x1", "2x2", "2x3", "2x4"]),
    ],
};

#[rustfmt::skip]
pub(crate) static NPCS: Schema = Schema {
    entry: "npc", plural: "npcs", magic: "ENF", prefix: "dtn", texts: &["name"],
    fields: &[
        short("graphic").json("graphic_id"), byte("race"), short("boss").flag(), short("child").flag(),
        short("type").words(&[
            "friendly", "passive", "aggressive", "", "", "", "shop", "inn", "", "bank", "barber",
            "guild", "priest", "lawyer", "trainer", "quest",
        ]),
        short("behavior").json("behavior_id"),
        three("hp"), short("tp"), short("min_damage"), short("max_damage"),
        short("accuracy"), short("evade"), short("armor"), byte("return_damage"),
        short("element").words(ELEMENTS), short("element_damage"),
        short("element_weakness").words(ELEMENTS), short("element_weakness_damage"),
        byte("level"), three("experience"),
    ],
};

#[rustfmt::skip]
pub(crate) static SPELLS: Schema = Schema {
    entry: "spell", plural: "spells", magic: "ESF", prefix: "dsl", texts: &["name", "chant"],
    fields: &[
        short("icon").json("icon_id"), short("graphic").json("graphic_id"),
        short("tp_cost"), short("sp_cost"), byte("cast_time"),
        byte("nature").words(&["spell", "skill"]), unused("unused1", 1),
        three("type").words(&["heal", "attack", "bard"]),
        byte("element").words(ELEMENTS), short("element_power"),
        byte("target_restrict").words(&["npc", "friendly", "opponent"]),
        byte("target_type").words(&["normal", "self", "", "group"]),
        byte("target_time"), unused("unused2", 0), short("max_skill_level"),
        short("min_damage"), short("max_damage"),
        short("accuracy"), short("evade"), short("armor"), byte("return_damage"),
        short("heal_hp"), short("heal_tp"), byte("heal_sp"),
        short("str"), short("int").json("intl"), short("wis"), short("agi"), short("con"), short("cha"),
    ],
};

#[rustfmt::skip]
pub(crate) static CLASSES: Schema = Schema {
    entry: "class", plural: "classes", magic: "ECF", prefix: "dat", texts: &["name"],
    fields: &[
        byte("parent"), byte("stat_group"),
        short("str"), short("int").json("intl"), short("wis"), short("agi"), short("con"), short("cha"),
    ],
};

/// The four pubs, in the order that `Welcome_Reply` announces them.
pub(crate) static SCHEMAS: [&Schema; 4] = [&ITEMS, &NPCS, &SPELLS, &CLASSES];
