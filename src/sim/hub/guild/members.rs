//! Joining and leaving a guild, and the ranks in it.

use eolib::protocol::net::server::*;

use super::{FOUNDER, LEADER, NEWCOMER};
use crate::content::notice;
use crate::records::SocietyChange;
use crate::sim::SessionId;
use crate::sim::character::Membership;
use crate::sim::hub::Hub;
use crate::sim::scene::{Outcome, Refusal, refuse};

const LAPSE_MS: i64 = 120_000;

pub(in crate::sim::hub) struct Application {
    recruiter: SessionId,
    tag: String,
    lapses_ms: i64,
}

impl Hub {
    pub(super) fn apply_to_guild(
        &mut self,
        session: SessionId,
        tag: &str,
        recruiter: &str,
    ) -> Outcome {
        self.limit_rate(session)?;
        self.require_visible(session)?;
        if !self.is_guildless(session) {
            return refuse(GuildReply::AlreadyMember);
        }
        let tag = tag.trim().to_ascii_uppercase();
        let (name, found) = self.named(session, recruiter);
        if name.is_empty() || tag.is_empty() {
            return refuse(GuildReply::NotPresent);
        }
        let (recruiter, member) = found.ok_or(GuildReply::RecruiterOffline)?;
        if member.listing.map != self.member(session)?.listing.map {
            return refuse(GuildReply::RecruiterNotHere);
        }
        match self.society.guild_of(&member.listing.name) {
            Some((own, _, rank)) if own == tag && rank <= self.rules().guild_recruit_rank => {
                self.ask_recruiter(session, recruiter, tag)
            }
            Some((own, ..)) if own == tag => refuse(GuildReply::NotRecruiter),
            _ => refuse(GuildReply::RecruiterWrongGuild),
        }
    }

    fn ask_recruiter(&mut self, session: SessionId, recruiter: SessionId, tag: String) -> Outcome {
        let (player_id, lapses_ms) = (self.player_id(session)?, self.context.now_ms + LAPSE_MS);
        let member = self.member_mut(session)?;
        member.application = Some(Application { recruiter, tag, lapses_ms });
        let name = member.listing.name.clone();
        let data = GuildReplyServerPacketReplyCodeDataJoinRequest { player_id, name };
        let reply_code_data = Some(GuildReplyServerPacketReplyCodeData::JoinRequest(data));
        let reply_code = GuildReply::JoinRequest;
        self.send([recruiter], &GuildReplyServerPacket { reply_code, reply_code_data });
        Ok(())
    }

    pub(super) fn recruit(&mut self, session: SessionId, player_id: i32) -> Outcome {
        let tag = self.require_rank(session, self.rules().guild_recruit_rank)?;
        let now_ms = self.context.now_ms;
        let applicant = *self.player_ids.get(&player_id).ok_or_else(notice::no_longer_asking)?;
        let member = self.members.get_mut(&applicant).ok_or_else(notice::no_longer_asking)?;
        let is_this = |it: &mut Application| {
            it.recruiter == session && it.tag == tag && now_ms < it.lapses_ms
        };
        if member.application.take_if(is_this).is_none() || !self.is_guildless(applicant) {
            return refuse(notice::no_longer_asking());
        }
        let (guild, rules) = (self.guild(&tag)?, self.rules());
        let price = rules.guild_recruit_price;
        if guild.members.len() >= rules.max_guild_size {
            return refuse(notice::guild_full());
        }
        if guild.bank < price {
            return refuse(GuildReply::AccountLow);
        }
        self.save_change(session, SocietyChange::GuildBank { tag: tag.clone(), change: -price });
        self.tell_guild_news(self.guild_mates(&tag), &notice::guild_joined(self.name(applicant)?));
        self.enrol(applicant, &tag, session);
        self.send_guild_reply(session, GuildReply::Accepted);
        Ok(())
    }

    /// Adds a player to a guild, if they and their recruiter are still in the game.
    pub(super) fn enrol(&mut self, session: SessionId, tag: &str, recruiter: SessionId) {
        let Ok(name) = self.name(session).map(String::from) else { return };
        let Ok(recruiter_id) = self.player_id(recruiter) else { return };
        let change = SocietyChange::Member { name: name.clone(), tag: tag.into(), rank: NEWCOMER };
        self.save_change(recruiter, change);
        let Membership { tag: guild_tag, name: guild_name, rank_name, .. } = self.ties(&name).guild;
        self.send(
            [session],
            &GuildAgreeServerPacket { recruiter_id, guild_tag, guild_name, rank_name },
        );
    }

    pub(super) fn leave_guild(&mut self, session: SessionId) -> Outcome {
        self.require_guild(session)?;
        self.remove_from_guild(session, self.name(session)?.to_owned());
        Ok(())
    }

    /// Removes a character from its guild, if any. This is never refused, since the client already
    /// assumes that it has left. If the last leader leaves, the highest-ranked member takes over.
    /// If the last member leaves, the guild is disbanded.
    pub(in crate::sim::hub) fn remove_from_guild(&mut self, author: SessionId, name: String) {
        let Some(tag) = self.society.guild_of(&name).map(|(tag, ..)| tag.to_owned()) else {
            return;
        };
        self.save_change(author, SocietyChange::Leave { name: name.clone() });
        self.send(self.names.get(&name).copied(), &GuildKickServerPacket {});
        self.tell_guild_news(self.guild_mates(&tag), &notice::guild_left(name));
        let members = self.society.guilds.get(&tag).into_iter().flat_map(|guild| &guild.members);
        match members.min_by_key(|(_, rank)| **rank) {
            Some((_, ..=LEADER)) => {}
            Some((heir, _)) => {
                let news = notice::guild_new_leader(heir);
                self.set_rank(author, heir.clone(), &tag, FOUNDER);
                self.tell(self.guild_mates(&tag), &news);
            }
            None => self.end_if_empty(author, tag),
        }
    }

    /// Disbands a guild that has no members, unless a deposit is on its way to it.
    pub(super) fn end_if_empty(&mut self, author: SessionId, tag: String) {
        let is_empty = self.society.guilds.get(&tag).is_some_and(|guild| guild.members.is_empty());
        if is_empty && !self.is_reserved(&tag) {
            self.save_change(author, SocietyChange::Disband { tag });
        }
    }

    /// Returns the tag of a player's guild and their rank in it, if that is `least` or a higher one.
    fn require_power(&self, session: SessionId, least: i32) -> Outcome<(String, i32)> {
        let tag = self.require_rank(session, least)?;
        let (_, rank) = self.rank_of(&tag, self.name(session)?).ok_or(Refusal::Ignored)?;
        Ok((tag, rank))
    }

    pub(super) fn disband_guild(&mut self, session: SessionId) -> Outcome {
        let (tag, own) = self.require_power(session, self.rules().guild_disband_rank)?;
        if self.guild(&tag)?.members.values().any(|rank| *rank < own) {
            return refuse(GuildReply::RankingLeader);
        }
        if self.is_reserved(&tag) {
            return refuse(GuildReply::Busy);
        }
        let mates = self.guild_mates(&tag);
        self.save_change(session, SocietyChange::Disband { tag });
        self.tell_guild_news(mates.clone(), &notice::guild_disbanded(self.name(session)?));
        self.send(mates, &GuildKickServerPacket {});
        Ok(())
    }

    /// Returns a member's name as it is stored, and their rank in this guild.
    fn rank_of(&self, tag: &str, name: &str) -> Option<(String, i32)> {
        let name = name.trim().to_ascii_lowercase();
        let rank = *self.society.guilds.get(tag)?.members.get(&name)?;
        Some((name, rank))
    }

    pub(super) fn expel(&mut self, session: SessionId, name: &str) -> Outcome {
        let (tag, own) = self.require_power(session, self.rules().guild_kick_rank)?;
        let (name, rank) = self.rank_of(&tag, name).ok_or(GuildReply::RemoveNotMember)?;
        if rank <= own {
            return refuse(GuildReply::RemoveLeader);
        }
        self.remove_from_guild(session, name);
        self.send_guild_reply(session, GuildReply::Removed);
        Ok(())
    }

    pub(super) fn give_rank(&mut self, session: SessionId, name: &str, rank: i32) -> Outcome {
        let rules = self.rules();
        let (promoters, demoters) = (rules.guild_promote_rank, rules.guild_demote_rank);
        let (tag, own) = self.require_power(session, promoters.max(demoters))?;
        let (name, old) = self.rank_of(&tag, name).ok_or(GuildReply::RankingNotMember)?;
        self.require_rank(session, if rank <= old { promoters } else { demoters })?;
        let highest = own + i32::from(own > rules.guild_promote_equal_rank);
        if rank < highest || old <= own && name != self.name(session)? {
            return refuse(GuildReply::RankingLeader);
        }
        let leaders = self.guild(&tag)?.members.values().filter(|rank| **rank <= LEADER).count();
        if old <= LEADER && leaders == 1 && rank > LEADER {
            return refuse(notice::guild_needs_a_leader());
        }
        self.set_rank(session, name, &tag, rank.min(NEWCOMER));
        self.send_guild_reply(session, GuildReply::Updated);
        Ok(())
    }

    fn set_rank(&mut self, author: SessionId, name: String, tag: &str, rank: i32) {
        self.save_change(
            author,
            SocietyChange::Member { name: name.clone(), tag: tag.into(), rank },
        );
        let rank = self.ties(&name).guild.own_rank();
        self.send(self.names.get(&name).copied(), &GuildAcceptServerPacket { rank });
    }
}
