//! The rules of guilds. What a player pays goes through their map as a [`Bill`].

mod founding;
mod members;
mod pages;
#[cfg(test)]
mod tests;

use eolib::protocol::net::server::*;

pub(super) use self::founding::Founding;
pub(super) use self::members::Application;
use super::Hub;
use crate::content::notice::{self, Notice};
use crate::records::{Guild, SocietyChange};
use crate::sim::scene::{GuildRequest, Outcome, Refusal, refuse};
use crate::sim::{Order, SessionId};

/// The rank of a leader whom other leaders cannot touch. It bears the name of rank 1.
const FOUNDER: i32 = 0;
const LEADER: i32 = crate::sim::character::Membership::LEADER;
const NEWCOMER: i32 = 9;

/// A purchase that a player's map has been asked to charge for. Until the map answers, a new
/// guild's tag and name are reserved. For a deposit, the guild cannot be disbanded, and room is
/// reserved in its bank.
pub(super) struct Bill {
    tag: String,
    purchase: Vec<SocietyChange>,
}

impl From<GuildReply> for Refusal {
    fn from(reply_code: GuildReply) -> Self {
        Self::reply(&GuildReplyServerPacket { reply_code, reply_code_data: None })
    }
}

impl Hub {
    pub(super) fn handle_guild(&mut self, session: SessionId, request: GuildRequest) -> Outcome {
        use GuildRequest::{Disband, Leave, ListMembers, LookUp, Read};
        // Clients assume that leaving and disbanding succeed, so neither is refused while the store
        // is behind.
        if !matches!(request, Read(_) | ListMembers(_) | LookUp(_) | Leave | Disband) {
            self.can_save()?;
        }
        match request {
            GuildRequest::Propose { tag, name } => self.propose_guild(session, &tag, &name),
            GuildRequest::AgreeToFound { leader_id } => self.join_founders(session, leader_id),
            GuildRequest::Found { description } => self.found_guild(session, &description),
            GuildRequest::Apply { tag, recruiter } => {
                self.apply_to_guild(session, &tag, &recruiter)
            }
            GuildRequest::Recruit { player_id } => self.recruit(session, player_id),
            GuildRequest::Leave => self.leave_guild(session),
            GuildRequest::Disband => self.disband_guild(session),
            GuildRequest::Expel { name } => self.expel(session, &name),
            GuildRequest::Rank { name, rank } => self.give_rank(session, &name, rank),
            GuildRequest::Read(page) => self.read_guild(session, page),
            GuildRequest::Describe(description) => self.describe_guild(session, &description),
            GuildRequest::NameRanks(ranks) => self.name_ranks(session, &ranks),
            GuildRequest::Deposit { gold } => self.deposit(session, gold),
            GuildRequest::ListMembers(guild) => self.list_members(session, &guild),
            GuildRequest::LookUp(guild) => self.look_up_guild(session, &guild),
        }
    }

    /// Returns the tag of a player's guild, if they hold this rank or a higher one.
    fn require_rank(&self, session: SessionId, least: i32) -> Outcome<String> {
        match self.society.guild_of(self.name(session)?) {
            Some((tag, _, rank)) if rank <= least => Ok(tag.into()),
            Some(_) => refuse(notice::only_guild_leaders()),
            None => refuse(notice::not_in_a_guild()),
        }
    }

    /// Returns the tag of a player's guild.
    pub(super) fn require_guild(&self, session: SessionId) -> Outcome<String> {
        self.require_rank(session, NEWCOMER)
    }

    /// Returns a guild that the caller already knows to exist.
    fn guild(&self, tag: &str) -> Outcome<&Guild> {
        self.society.guilds.get(tag).ok_or(Refusal::Missing)
    }

    fn is_guildless(&self, session: SessionId) -> bool {
        self.name(session).is_ok_and(|name| self.society.guild_of(name).is_none())
            && !self.bills.contains_key(&session)
    }

    fn tell_guild_news(&mut self, mates: Vec<SessionId>, news: &Notice) {
        if self.rules().guild_news {
            self.tell(mates, news);
        }
    }

    fn send_guild_reply(&mut self, session: SessionId, reply_code: GuildReply) {
        self.send([session], &GuildReplyServerPacket { reply_code, reply_code_data: None });
    }

    /// Asks a player's map to take gold for a purchase, which is reserved until the map answers.
    fn bill(
        &mut self,
        session: SessionId,
        gold: i32,
        tag: String,
        purchase: Vec<SocietyChange>,
    ) -> Outcome {
        if self.bills.contains_key(&session) {
            return refuse(GuildReply::Busy);
        }
        self.order(session, Order::Pay { gold, purchase: purchase.clone() });
        self.bills.insert(session, Bill { tag, purchase });
        Ok(())
    }

    fn reserved(&self) -> impl Iterator<Item = &SocietyChange> {
        self.bills.values().flat_map(|bill| &bill.purchase)
    }

    fn is_reserved(&self, tag: &str) -> bool {
        self.bills.values().any(|bill| bill.tag == tag)
    }

    /// Ends a bill. If it was paid, the map has queued the purchase's batch, and holds the player
    /// for it.
    pub(super) fn settle_bill(&mut self, session: SessionId, is_paid: bool) {
        let Some(Bill { tag, purchase }) = self.bills.remove(&session) else { return };
        if is_paid {
            let is_new = !self.society.guilds.contains_key(&tag);
            for change in purchase {
                self.apply_change(change);
            }
            if is_new {
                self.open_guild(session, &tag);
            }
        }
        self.end_if_empty(session, tag);
    }

    fn deposit(&mut self, session: SessionId, gold: i32) -> Outcome {
        let (tag, least) = (self.require_guild(session)?, self.rules().guild_min_deposit);
        let on_its_way = self.reserved().map(|change| match change {
            SocietyChange::GuildBank { tag: other, change } if *other == tag => *change,
            _ => 0,
        });
        let room = self.rules().max_guild_gold - self.guild(&tag)?.bank - on_its_way.sum::<i32>();
        if gold < least {
            return refuse(notice::guild_deposit_too_small(least));
        }
        if gold > room {
            return refuse(notice::guild_bank_full());
        }
        self.bill(session, gold, tag.clone(), vec![SocietyChange::GuildBank { tag, change: gold }])
    }
}
