//! A character's guild and marriage. The hub keeps them, and sends a copy to the character's map.

use serde::{Deserialize, Serialize};

use crate::records::{Marriage, Society};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ties {
    pub guild: Membership,
    pub marriage: Marriage,
}

/// A character's place in a guild. Every field is empty if the character has no guild.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Membership {
    pub tag: String,
    pub name: String,
    pub rank: i32,
    pub rank_name: String,
}

impl Membership {
    /// The lowest rank that leads. Rank 0 is the founder.
    pub const LEADER: i32 = 1;

    /// Returns the rank that the member's own client is told, since eoweb lets only rank 0 lead.
    pub fn own_rank(&self) -> i32 {
        if self.rank <= Self::LEADER { 0 } else { self.rank }
    }

    /// Returns the tag in the three bytes that packets give it.
    pub fn padded_tag(&self) -> String {
        let ascii = self.tag.chars().map(|c| if c.is_ascii_graphic() { c } else { ' ' });
        ascii.chain([' '; 3]).take(3).collect()
    }
}

impl Ties {
    pub fn of(society: &Society, name: &str) -> Self {
        let guild = society.guild_of(name).map(|(tag, guild, rank)| Membership {
            tag: tag.into(),
            name: guild.charter.name.clone(),
            rank,
            rank_name: guild.charter.rank_name(rank).into(),
        });
        let marriage = society.marriages.get(name).cloned();
        Self { guild: guild.unwrap_or_default(), marriage: marriage.unwrap_or_default() }
    }
}
