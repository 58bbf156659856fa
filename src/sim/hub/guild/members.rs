//! Joining and leaving a guild, and the ranks in it.

use eolib::protocol::net::server::*;

use super::{FOUNDER, LEADER, NEWCOMER, RECRUITER};
use crate::content::notice;
use crate::records::SocietyChange;
use crate::sim::SessionId;
use crate::sim::hub::Hub;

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
    ) -> Option<()> {
        self.may_ask(session)?;
        if self.is_hidden(session) {
            return self.refuse(session, notice::not_while_hidden());
        }
        let (tag, here) =
            (tag.trim().to_ascii_uppercase(), self.members.get(&session)?.listing.map);
        let refusal = match self.named(session, recruiter) {
            _ if !self.is_guildless(session) => GuildReply::AlreadyMember,
            (name, _) if name.is_empty() || tag.is_empty() => GuildReply::NotPresent,
            (_, None) => GuildReply::RecruiterOffline,
            (_, Some((_, member))) if member.listing.map != here => GuildReply::RecruiterNotHere,
            (_, Some((recruiter, member))) => match self.society.guild_of(&member.listing.name) {
                Some((own, _, ..=RECRUITER)) if own == tag => {
                    return self.ask_recruiter(session, recruiter, tag);
                }
                Some((own, ..)) if own == tag => GuildReply::NotRecruiter,
                _ => GuildReply::RecruiterWrongGuild,
            },
        };
        self.guild_reply(session, refusal)
    }

    fn ask_recruiter(
        &mut self,
        session: SessionId,
        recruiter: SessionId,
        tag: String,
    ) -> Option<()> {
        let (player_id, member) = (self.player_id(session)?, self.members.get_mut(&session)?);
        member.application =
            Some(Application { recruiter, tag, lapses_ms: self.context.now_ms + LAPSE_MS });
        let data = GuildReplyServerPacketReplyCodeDataJoinRequest {
            player_id,
            name: member.listing.name.clone(),
        };
        let reply_code_data = Some(GuildReplyServerPacketReplyCodeData::JoinRequest(data));
        self.send(
            [recruiter],
            &GuildReplyServerPacket { reply_code: GuildReply::JoinRequest, reply_code_data },
        )
    }

    pub(super) fn recruit(&mut self, session: SessionId, player_id: i32) -> Option<()> {
        let (tag, now_ms) = (self.require_rank(session, RECRUITER)?, self.context.now_ms);
        let applicant = self.player_ids.get(&player_id).copied().filter(|applicant| {
            let is_this = |it: &mut Application| {
                it.recruiter == session && it.tag == tag && now_ms < it.lapses_ms
            };
            self.members
                .get_mut(applicant)
                .and_then(|member| member.application.take_if(is_this))
                .is_some()
        });
        let Some(applicant) = applicant.filter(|applicant| self.is_guildless(*applicant)) else {
            return self.refuse(session, notice::no_longer_asking());
        };
        let (guild, rules) = (self.society.guilds.get(&tag)?, &self.context.content.rules);
        let price = rules.guild_recruit_price;
        if guild.members.len() >= rules.max_guild_size {
            return self.refuse(session, notice::guild_full());
        }
        if guild.bank < price {
            return self.guild_reply(session, GuildReply::AccountLow);
        }
        self.save_change(session, SocietyChange::GuildBank { tag: tag.clone(), change: -price });
        self.tell_guild(&tag, &notice::guild_joined(self.name(applicant)?));
        self.enrol(applicant, &tag, session);
        self.guild_reply(session, GuildReply::Accepted)
    }

    pub(super) fn enrol(
        &mut self,
        session: SessionId,
        tag: &str,
        recruiter: SessionId,
    ) -> Option<()> {
        let name = self.name(session)?.to_owned();
        self.save_change(
            recruiter,
            SocietyChange::Member { name: name.clone(), tag: tag.into(), rank: NEWCOMER },
        );
        let guild = self.ties(&name).guild;
        self.send(
            [session],
            &GuildAgreeServerPacket {
                recruiter_id: self.player_id(recruiter)?,
                guild_tag: guild.tag,
                guild_name: guild.name,
                rank_name: guild.rank_name,
            },
        )
    }

    pub(super) fn leave_guild(&mut self, session: SessionId) -> Option<()> {
        self.require_rank(session, NEWCOMER)?;
        let name = self.name(session)?.to_owned();
        self.part_from_guild(session, name)
    }

    /// It is never refused, since clients have already left. So the highest in rank succeeds the
    /// last leader, and the guild ends with its last member.
    pub(in crate::sim::hub) fn part_from_guild(
        &mut self,
        author: SessionId,
        name: String,
    ) -> Option<()> {
        let tag = self.society.guild_of(&name)?.0.to_owned();
        self.save_change(author, SocietyChange::Leave { name: name.clone() });
        self.send(self.names.get(&name).copied(), &GuildKickServerPacket {});
        self.tell_guild(&tag, &notice::guild_left(name));
        match self.society.guilds.get(&tag)?.members.iter().min_by_key(|(_, rank)| **rank) {
            Some((_, ..=LEADER)) => None,
            Some((heir, _)) => {
                let news = notice::guild_new_leader(heir);
                self.set_rank(author, heir.clone(), &tag, FOUNDER);
                self.tell_guild(&tag, &news)
            }
            None => self.end_if_empty(author, tag),
        }
    }

    /// A deposit that is on its way keeps it until then.
    pub(super) fn end_if_empty(&mut self, author: SessionId, tag: String) -> Option<()> {
        (self.society.guilds.get(&tag)?.members.is_empty() && !self.is_reserved(&tag))
            .then(|| self.save_change(author, SocietyChange::Disband { tag }))
    }

    pub(super) fn disband_guild(&mut self, session: SessionId) -> Option<()> {
        let tag = self.require_rank(session, LEADER)?;
        let (_, guild, own) = self.society.guild_of(self.name(session)?)?;
        if guild.members.values().any(|rank| *rank < own) {
            return self.guild_reply(session, GuildReply::RankingLeader);
        }
        if self.is_reserved(&tag) {
            return self.guild_reply(session, GuildReply::Busy);
        }
        let mates = self.guild_mates(&tag);
        self.save_change(session, SocietyChange::Disband { tag });
        self.proclaim(mates.clone(), &notice::guild_disbanded(self.name(session)?));
        self.send(mates, &GuildKickServerPacket {})
    }

    /// A name as it is stored, and its rank in this guild.
    fn rank_of(&self, tag: &str, name: &str) -> Option<(String, i32)> {
        let members = &self.society.guilds.get(tag)?.members;
        members
            .get_key_value(&name.trim().to_ascii_lowercase())
            .map(|(name, rank)| (name.clone(), *rank))
    }

    pub(super) fn expel(&mut self, session: SessionId, name: &str) -> Option<()> {
        let tag = self.require_rank(session, LEADER)?;
        let (_, own) = self.rank_of(&tag, self.name(session)?)?;
        let reply = match self.rank_of(&tag, name) {
            None => GuildReply::RemoveNotMember,
            Some((_, rank)) if rank <= own => GuildReply::RemoveLeader,
            Some((name, _)) => {
                self.part_from_guild(session, name);
                GuildReply::Removed
            }
        };
        self.guild_reply(session, reply)
    }

    pub(super) fn give_rank(&mut self, session: SessionId, name: &str, rank: i32) -> Option<()> {
        let tag = self.require_rank(session, LEADER)?;
        let (_, guild, own) = self.society.guild_of(self.name(session)?)?;
        let leaders = guild.members.values().filter(|rank| **rank <= LEADER).count();
        let reply = match self.rank_of(&tag, name) {
            None => GuildReply::RankingNotMember,
            Some((name, old)) if rank < own || old <= own && name != self.name(session)? => {
                GuildReply::RankingLeader
            }
            Some((_, ..=LEADER)) if leaders == 1 && rank > LEADER => {
                return self.refuse(session, notice::guild_needs_a_leader());
            }
            Some((name, _)) => {
                self.set_rank(session, name, &tag, rank.min(NEWCOMER));
                GuildReply::Updated
            }
        };
        self.guild_reply(session, reply)
    }

    fn set_rank(&mut self, author: SessionId, name: String, tag: &str, rank: i32) -> Option<()> {
        self.save_change(
            author,
            SocietyChange::Member { name: name.clone(), tag: tag.into(), rank },
        );
        let rank = self.ties(&name).guild.own_rank();
        self.send(self.names.get(&name).copied(), &GuildAcceptServerPacket { rank })
    }
}
