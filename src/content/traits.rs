//! The numbers and names of a character that quests and admins can set.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::protocol::{MAX_CHAR, MAX_SHORT};

pub(crate) const MAX_EXPERIENCE: i32 = 2_000_000_000;
pub(crate) const MAX_LEVEL: i32 = 250;
pub(crate) const MAX_KARMA: i32 = 2000;
pub(crate) const MAX_FAME: i32 = 99_999;
pub(crate) const MAX_LABEL_CHARS: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Trait {
    Level,
    Experience,
    /// A base stat, by its index among strength, intelligence, wisdom, agility, constitution and
    /// charisma.
    Base(usize),
    StatPoints,
    SkillPoints,
    Karma,
    Class,
    Gender,
    HairStyle,
    HairColor,
    Skin,
    Fame,
}

impl Trait {
    /// The names that other servers give the traits.
    pub const NAMES: [(&str, Self); 20] = [
        ("level", Self::Level),
        ("exp", Self::Experience),
        ("experience", Self::Experience),
        ("str", Self::Base(0)),
        ("int", Self::Base(1)),
        ("wis", Self::Base(2)),
        ("agi", Self::Base(3)),
        ("con", Self::Base(4)),
        ("cha", Self::Base(5)),
        ("statpoints", Self::StatPoints),
        ("skillpoints", Self::SkillPoints),
        ("karma", Self::Karma),
        ("fame", Self::Fame),
        ("class", Self::Class),
        ("gender", Self::Gender),
        ("hairstyle", Self::HairStyle),
        ("hair", Self::HairStyle),
        ("haircolor", Self::HairColor),
        ("skin", Self::Skin),
        ("race", Self::Skin),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, it)| *it)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES.iter().find(|(_, known)| *known == self).map_or("", |(name, _)| name)
    }

    pub fn range(self) -> RangeInclusive<i32> {
        0..=match self {
            Self::Level => MAX_LEVEL,
            Self::Experience => MAX_EXPERIENCE,
            Self::Base(_) | Self::StatPoints | Self::SkillPoints => MAX_SHORT,
            Self::Karma => MAX_KARMA,
            Self::Fame => MAX_FAME,
            Self::Gender => 1,
            Self::Class | Self::HairStyle | Self::HairColor | Self::Skin => MAX_CHAR,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Label {
    Title,
    Home,
    Fiance,
    Partner,
}
