//! What is stored of guilds, marriages and boards. The hub holds all of it in memory.
//!
//! Characters are known by name here, since most of those concerned are offline.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub(crate) use crate::content::settings::RANKS;

/// All that describes a guild, besides its bank and its members.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Charter {
    pub name: String,
    pub description: String,
    /// The names of the ranks, from the leaders' down. No name has a line break.
    pub ranks: [String; RANKS],
    pub created_at_ms: i64,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Guild {
    pub charter: Charter,
    pub bank: i32,
    /// Each member's rank, which is 1 to 9, or 0 for a founder.
    pub members: BTreeMap<String, i32>,
}

/// The names of a character's fiance and partner. A name is empty if there is none.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Marriage {
    pub fiance: String,
    pub partner: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Post {
    pub author: String,
    pub subject: String,
    pub body: String,
    pub at_ms: i64,
}

/// A change to [`Society`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum SocietyChange {
    /// Founds a guild with an empty bank, or rewrites its charter.
    Charter {
        tag: String,
        charter: Box<Charter>,
    },
    /// Adds to a guild's bank. The amount is relative, since both the maps and the hub change the
    /// balance.
    GuildBank {
        tag: String,
        change: i32,
    },
    Disband {
        tag: String,
    },
    Member {
        name: String,
        tag: String,
        rank: i32,
    },
    Leave {
        name: String,
    },
    Marriage {
        name: String,
        marriage: Marriage,
    },
    /// Clears the partner of `name`, if that partner is `from`.
    Divorce {
        name: String,
        from: String,
    },
    /// Renames a character, and every mention of it.
    Rename {
        name: String,
        new_name: String,
    },
    Post {
        board: i32,
        number: i64,
        post: Post,
    },
    Unpost {
        board: i32,
        number: i64,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Society {
    /// The guilds, by their tags in upper case.
    pub guilds: BTreeMap<String, Guild>,
    /// The tag of each member's guild.
    tags: BTreeMap<String, String>,
    pub marriages: BTreeMap<String, Marriage>,
    /// The posts, by board and then by number.
    pub boards: BTreeMap<i32, BTreeMap<i64, Post>>,
}

impl Society {
    /// Returns whether the guild, member, partner or board that a change refers to is there.
    pub fn can_apply(&self, change: &SocietyChange) -> bool {
        use SocietyChange::*;
        match change {
            Charter { .. } | Marriage { .. } | Rename { .. } | Post { .. } => true,
            GuildBank { tag, .. } | Disband { tag } | Member { tag, .. } => {
                self.guilds.contains_key(tag)
            }
            Leave { name } => self.tags.contains_key(name),
            Divorce { name, from } => {
                self.marriages.get(name).is_some_and(|it| it.partner == *from)
            }
            Unpost { board, .. } => self.boards.contains_key(board),
        }
    }

    /// Applies a change. Does nothing if what the change refers to does not exist.
    pub fn apply(&mut self, change: SocietyChange) {
        match change {
            SocietyChange::Charter { tag, charter } => {
                self.guilds.entry(tag).or_default().charter = *charter
            }
            SocietyChange::GuildBank { tag, change } => {
                let Some(guild) = self.guilds.get_mut(&tag) else { return };
                guild.bank = guild.bank.saturating_add(change);
            }
            SocietyChange::Disband { tag } => {
                for name in self.guilds.remove(&tag).unwrap_or_default().members.keys() {
                    self.tags.remove(name);
                }
            }
            SocietyChange::Member { name, tag, rank } => {
                self.apply(SocietyChange::Leave { name: name.clone() });
                let Some(guild) = self.guilds.get_mut(&tag) else { return };
                guild.members.insert(name.clone(), rank);
                self.tags.insert(name, tag);
            }
            SocietyChange::Leave { name } => {
                if let Some(guild) =
                    self.tags.remove(&name).and_then(|tag| self.guilds.get_mut(&tag))
                {
                    guild.members.remove(&name);
                }
            }
            SocietyChange::Marriage { name, marriage } if marriage == Marriage::default() => {
                self.marriages.remove(&name);
            }
            SocietyChange::Marriage { name, marriage } => {
                self.marriages.insert(name, marriage);
            }
            SocietyChange::Divorce { name, from } => {
                if let Some(old) = self.marriages.get(&name).filter(|it| it.partner == from) {
                    let marriage = Marriage { fiance: old.fiance.clone(), partner: String::new() };
                    self.apply(SocietyChange::Marriage { name, marriage });
                }
            }
            SocietyChange::Rename { name, new_name } => self.rename(&name, &new_name),
            SocietyChange::Post { board, number, post } => {
                self.boards.entry(board).or_default().insert(number, post);
            }
            SocietyChange::Unpost { board, number } => {
                self.boards.entry(board).or_default().remove(&number);
                self.boards.retain(|_, posts| !posts.is_empty());
            }
        }
    }

    fn rename(&mut self, name: &str, new_name: &str) {
        if let Some((tag, rank)) = self.guild_of(name).map(|(tag, _, rank)| (tag.into(), rank)) {
            self.apply(SocietyChange::Leave { name: name.into() });
            self.apply(SocietyChange::Member { name: new_name.into(), tag, rank });
        }
        let own = self.marriages.remove(name);
        self.marriages.extend(own.map(|marriage| (new_name.into(), marriage)));
        let spouses = self.marriages.values_mut().flat_map(|it| [&mut it.fiance, &mut it.partner]);
        let authors = self.boards.values_mut().flatten().map(|(_, post)| &mut post.author);
        spouses.chain(authors).filter(|it| *it == name).for_each(|it| *it = new_name.into());
    }

    /// Returns a member's tag, guild and rank.
    pub fn guild_of(&self, name: &str) -> Option<(&str, &Guild, i32)> {
        let (tag, guild) = self.guilds.get_key_value(self.tags.get(name)?)?;
        Some((tag, guild, *guild.members.get(name)?))
    }
}

impl Charter {
    pub fn rank_name(&self, rank: i32) -> &str {
        let name = usize::try_from(rank.max(1) - 1).ok().and_then(|rank| self.ranks.get(rank));
        name.map_or("", String::as_str)
    }
}
