//! Guilds. What a player pays goes through their map as a [`Bill`].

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
use crate::records::SocietyChange;
use crate::sim::scene::GuildRequest;
use crate::sim::{Order, SessionId};

/// A leader whom other leaders cannot touch. It bears the name of rank 1.
const FOUNDER: i32 = 0;
const LEADER: i32 = crate::sim::character::Membership::LEADER;
const RECRUITER: i32 = 2;
const NEWCOMER: i32 = 9;

const MAX_BANK: i32 = 2_000_000_000;

/// A reservation: what a player's map has been asked to take gold for. Until it answers, the
/// guild's tag and name stay free, or the guild stays, with room in its bank.
pub(super) struct Bill {
    tag: String,
    purchase: Vec<SocietyChange>,
}

impl Hub {
    pub(super) fn handle_guild(&mut self, session: SessionId, request: GuildRequest) -> Option<()> {
        use GuildRequest::{Disband, Leave, ListMembers, LookUp, Read};
        // Clients take it that they have left or disbanded, so those two cannot be refused.
        if !matches!(request, Read(_) | ListMembers(_) | LookUp(_) | Leave | Disband) {
            self.can_save(session)?;
        }
        match request {
            GuildRequest::Propose { tag, name } => self.propose_guild(session, &tag, &name),
            GuildRequest::Second { leader_id } => self.second_guild(session, leader_id),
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

    /// The tag of a player's guild, if they hold this rank or a higher one. Tells them if not.
    fn require_rank(&mut self, session: SessionId, least: i32) -> Option<String> {
        match self.society.guild_of(self.name(session)?) {
            Some((tag, _, rank)) if rank <= least => Some(tag.into()),
            Some(_) => self.refuse(session, notice::only_guild_leaders()),
            None => self.refuse(session, notice::not_in_a_guild()),
        }
    }

    fn is_guildless(&self, session: SessionId) -> bool {
        self.name(session).is_some_and(|name| self.society.guild_of(name).is_none())
            && !self.bills.contains_key(&session)
    }

    /// Always `None`, so that a refusal can be returned.
    fn guild_reply<T>(&mut self, session: SessionId, reply_code: GuildReply) -> Option<T> {
        self.send([session], &GuildReplyServerPacket { reply_code, reply_code_data: None })
            .and(None)
    }

    fn tell_guild(&mut self, tag: &str, notice: &Notice) -> Option<()> {
        self.proclaim(self.guild_mates(tag), notice)
    }

    pub(super) fn say_to_guild(&mut self, session: SessionId, message: String) -> Option<()> {
        let (tag, player_name) =
            (self.require_rank(session, NEWCOMER)?, self.name(session)?.into());
        let others = self.guild_mates(&tag).into_iter().filter(|mate| *mate != session);
        self.send(others, &TalkRequestServerPacket { player_name, message })
    }

    fn bill(
        &mut self,
        session: SessionId,
        gold: i32,
        tag: String,
        purchase: Vec<SocietyChange>,
    ) -> Option<()> {
        if self.bills.contains_key(&session) {
            return self.guild_reply(session, GuildReply::Busy);
        }
        self.order(session, Order::Pay { gold, purchase: purchase.clone() })?;
        self.bills.insert(session, Bill { tag, purchase });
        Some(())
    }

    fn reserved(&self) -> impl Iterator<Item = &SocietyChange> {
        self.bills.values().flat_map(|bill| &bill.purchase)
    }

    fn is_reserved(&self, tag: &str) -> bool {
        self.bills.values().any(|bill| bill.tag == tag)
    }

    /// If it was paid, the map has queued the purchase's batch, and has held the player for it.
    pub(super) fn settle_bill(&mut self, session: SessionId, is_paid: bool) -> Option<()> {
        let Bill { tag, purchase } = self.bills.remove(&session)?;
        if is_paid {
            let is_new = !self.society.guilds.contains_key(&tag);
            for change in purchase {
                self.note(change);
            }
            if is_new {
                self.open_guild(session, &tag);
            }
        }
        self.end_if_empty(session, tag)
    }

    fn deposit(&mut self, session: SessionId, gold: i32) -> Option<()> {
        let (tag, least) =
            (self.require_rank(session, NEWCOMER)?, self.context.content.rules.guild_min_deposit);
        let on_its_way = self.reserved().map(|change| match change {
            SocietyChange::GuildBank { tag: other, change } if *other == tag => *change,
            _ => 0,
        });
        let room = MAX_BANK - self.society.guilds.get(&tag)?.bank - on_its_way.sum::<i32>();
        match () {
            () if gold < least => self.refuse(session, notice::guild_deposit_too_small(least)),
            () if gold > room => self.refuse(session, notice::guild_bank_full()),
            () => self.bill(
                session,
                gold,
                tag.clone(),
                vec![SocietyChange::GuildBank { tag, change: gold }],
            ),
        }
    }
}
