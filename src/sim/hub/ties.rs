//! Changes guilds and marriages, and tells the maps of the players whom that concerns.

use super::Hub;
use crate::records::{Change, Marriage, SocietyChange};
use crate::sim::character::{Membership, Ties};
use crate::sim::{Order, SessionId};

impl Hub {
    pub fn ties(&self, name: &str) -> Ties {
        let guild = self.society.guild_of(name).map(|(tag, guild, rank)| Membership {
            tag: tag.into(),
            name: guild.charter.name.clone(),
            rank,
            rank_name: guild.charter.rank_name(rank).into(),
        });
        let marriage = self.society.marriages.get(name).cloned();
        Ties { guild: guild.unwrap_or_default(), marriage: marriage.unwrap_or_default() }
    }

    /// Removes a character that is about to be deleted from its guild and marriage, so that a new
    /// character of that name inherits neither.
    pub fn forget(&mut self, author: SessionId, name: &str) {
        self.remove_from_guild(author, name.into());
        if let Some(Marriage { partner, .. }) = self.society.marriages.get(name).cloned() {
            self.save_change(author, SocietyChange::Divorce { name: partner, from: name.into() });
            self.save_change(
                author,
                SocietyChange::Marriage { name: name.into(), marriage: Marriage::default() },
            );
        }
    }

    /// Saves a change. Packets to `author` and to every affected player are held until it is
    /// committed.
    pub(super) fn save_change(&mut self, author: SessionId, change: SocietyChange) {
        let concerned = self.apply_change(change.clone());
        self.effects.save(Change::Society(change), concerned.into_iter().chain([author]));
    }

    /// Applies a change that is being saved, and returns the players whose ties it touches.
    pub(super) fn apply_change(&mut self, change: SocietyChange) -> Vec<SessionId> {
        let concerned = match &change {
            SocietyChange::Charter { tag, .. } | SocietyChange::Disband { tag } => {
                self.guild_mates(tag)
            }
            SocietyChange::Member { name, .. }
            | SocietyChange::Leave { name }
            | SocietyChange::Marriage { name, .. }
            | SocietyChange::Divorce { name, .. } => Vec::from_iter(self.names.get(name).copied()),
            SocietyChange::GuildBank { .. }
            | SocietyChange::Post { .. }
            | SocietyChange::Unpost { .. } => Vec::new(),
        };
        self.society.apply(change);
        for session in &concerned {
            self.tell_ties(*session);
        }
        concerned
    }

    fn tell_ties(&mut self, session: SessionId) {
        let Ok(ties) = self.name(session).map(|name| self.ties(name)) else { return };
        self.members.entry(session).and_modify(|it| it.listing.guild_tag = ties.guild.padded_tag());
        self.order(session, Order::Ties(ties));
    }

    /// Returns the members of a guild who are in the game.
    pub(super) fn guild_mates(&self, tag: &str) -> Vec<SessionId> {
        let members =
            self.society.guilds.get(tag).into_iter().flat_map(|guild| guild.members.keys());
        members.filter_map(|name| self.names.get(name).copied()).collect()
    }
}
