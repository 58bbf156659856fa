//! Changes guilds and marriages, and tells the maps of the players whom that concerns.

use super::Hub;
use crate::content::GOLD;
use crate::records::{Batch, BatchNumber, Cause, Change, Holder, Marriage, Move, SocietyChange};
use crate::sim::character::Ties;
use crate::sim::{Effects, Mail, Order, SessionId};

fn as_marriage(change: &Change) -> Option<&SocietyChange> {
    match change {
        Change::Society(it @ (SocietyChange::Marriage { .. } | SocietyChange::Divorce { .. })) => {
            Some(it)
        }
        _ => None,
    }
}

impl Hub {
    pub fn ties(&self, name: &str) -> Ties {
        Ties::of(&self.society, name)
    }

    /// Says whether a map's batch must go through [`Hub::queue_for_map`].
    pub fn must_see(batch: &Batch) -> bool {
        batch.iter().any(|change| as_marriage(change).is_some())
    }

    /// Queues a map's batch, and takes in the marriages that it changes. Since both happen under the
    /// hub's lock, the hub and the database see such changes in one order.
    pub fn queue_for_map(
        &mut self,
        batch: Batch,
        queue: impl FnOnce(Batch) -> BatchNumber,
    ) -> (BatchNumber, Effects) {
        let changes = Vec::from_iter(batch.iter().filter_map(as_marriage).cloned());
        let number = queue(batch);
        for change in changes {
            for session in self.concerned_by(&change) {
                self.effects.mail(session, Mail::Hold(number));
            }
            self.apply_change(change);
        }
        (number, std::mem::take(&mut self.effects))
    }

    /// Removes a character that is about to be deleted from its guild and marriage, so that a new
    /// character of that name inherits neither.
    pub fn forget(&mut self, author: SessionId, name: &str) {
        self.connections.entry(author).and_modify(|connection| connection.has_deleted = true);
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
        if let Some(row) = self.spending(author, &change) {
            self.effects.save(row.into(), []);
        }
        let concerned = self.apply_change(change.clone());
        self.effects.save(Change::Society(change), concerned.into_iter().chain([author]));
    }

    /// Returns the ledger's row for a change that takes gold from a guild. Only a map's ledger puts
    /// gold in.
    fn spending(&self, author: SessionId, change: &SocietyChange) -> Option<Move> {
        let (tag, cause, gold) = match change {
            SocietyChange::GuildBank { tag, change } => (tag, Cause::Guild, -change),
            SocietyChange::Disband { tag } => {
                (tag, Cause::Disbanding, self.society.guilds.get(tag)?.bank)
            }
            _ => return None,
        };
        let (from, by) =
            (Holder::Guild(tag.clone()), self.member(author).map_or(0, |it| it.character));
        let row =
            Move::new(self.context.now_ms, cause.into(), (GOLD, gold.into()), from, Holder::Nobody);
        (gold != 0).then_some(Move { by, ..row })
    }

    /// Applies a change that is being saved, and returns the players whose ties it touches.
    pub(super) fn apply_change(&mut self, change: SocietyChange) -> Vec<SessionId> {
        let concerned = self.concerned_by(&change);
        self.society.apply(change);
        for session in &concerned {
            self.tell_ties(*session);
        }
        concerned
    }

    fn concerned_by(&self, change: &SocietyChange) -> Vec<SessionId> {
        match change {
            SocietyChange::Charter { tag, .. } | SocietyChange::Disband { tag } => {
                self.guild_mates(tag)
            }
            SocietyChange::Member { name, .. }
            | SocietyChange::Leave { name }
            | SocietyChange::Marriage { name, .. }
            | SocietyChange::Divorce { name, .. } => Vec::from_iter(self.names.get(name).copied()),
            SocietyChange::Rename { name, .. } => {
                let marriages = self.society.marriages.iter();
                let spouses = marriages.filter(|(_, it)| it.partner == *name || it.fiance == *name);
                spouses.filter_map(|(spouse, _)| self.names.get(spouse).copied()).collect()
            }
            SocietyChange::GuildBank { .. }
            | SocietyChange::Post { .. }
            | SocietyChange::Unpost { .. } => Vec::new(),
        }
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
