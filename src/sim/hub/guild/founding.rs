//! Gathering founders, and paying for a new guild.

use eolib::protocol::net::server::{GuildReplyServerPacketReplyCodeData as Data, *};

use super::FOUNDER;
use crate::content::notice;
use crate::protocol::text;
use crate::records::{Charter, SocietyChange};
use crate::sim::SessionId;
use crate::sim::hub::Hub;
use crate::sim::limits::{DESCRIPTION_CHARS, GUILD_NAME_CHARS};
use crate::sim::scene::{Outcome, refuse};

/// The wait between a player's proposals, since each one prompts every guildless player on the map.
const PROPOSE_AGAIN_MS: i64 = 30_000;
const LAPSE_MS: i64 = 600_000;

pub(in crate::sim::hub) struct Founding {
    tag: String,
    name: String,
    proposed_ms: i64,
    /// The players who have not answered yet.
    invited: Vec<SessionId>,
    /// The players who have agreed, not counting the leader.
    founders: Vec<SessionId>,
}

fn is_allowed(tag: &str, name: &str) -> bool {
    (2..=3).contains(&tag.len())
        && tag.bytes().all(|byte| byte.is_ascii_uppercase())
        && (4..=GUILD_NAME_CHARS).contains(&name.len())
        && name
            .split(' ')
            .all(|word| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase()))
}

impl Hub {
    /// Refuses unless the player is free to found a guild, and the tag and name are proper and free.
    fn may_found(&self, session: SessionId, tag: &str, name: &str) -> Outcome {
        if self.rules().guild_founders == 0 {
            return refuse(notice::no_new_guilds());
        }
        if self.bills.contains_key(&session) {
            return refuse(GuildReply::Busy);
        }
        if !self.is_guildless(session) {
            return refuse(GuildReply::AlreadyMember);
        }
        if !is_allowed(tag, name) {
            return refuse(GuildReply::NotApproved);
        }
        let reserved = self.reserved().filter_map(|change| match change {
            SocietyChange::Charter { charter, .. } => Some(&**charter),
            _ => None,
        });
        let mut charters = self.society.guilds.values().map(|guild| &guild.charter).chain(reserved);
        let is_named = charters.any(|charter| charter.name.eq_ignore_ascii_case(name));
        if is_named || self.society.guilds.contains_key(tag) || self.is_reserved(tag) {
            return refuse(GuildReply::Exists);
        }
        Ok(())
    }

    fn founders_needed(&self) -> usize {
        self.rules().guild_founders.saturating_sub(1)
    }

    pub(super) fn propose_guild(&mut self, session: SessionId, tag: &str, name: &str) -> Outcome {
        let (tag, name) = (tag.trim().to_ascii_uppercase(), name.trim().to_ascii_lowercase());
        self.require_unmuted(session)?;
        self.require_visible(session)?;
        self.may_found(session, &tag, &name)?;
        let (leader, now_ms) = (self.member(session)?, self.context.now_ms);
        if leader.founding.as_ref().is_some_and(|it| now_ms < it.proposed_ms + PROPOSE_AGAIN_MS) {
            return refuse(GuildReply::Busy);
        }
        let here = self.members.iter().filter(|(other, member)| {
            **other != session
                && member.listing.map == leader.listing.map
                && !member.listing.profile.hidden
        });
        let invited =
            Vec::from_iter(here.map(|(other, _)| *other).filter(|other| self.is_guildless(*other)));
        if invited.len() < self.founders_needed() {
            return refuse(GuildReply::NoCandidates);
        }
        let invitation = GuildRequestServerPacket {
            player_id: self.player_id(session)?,
            guild_identity: format!("{name} ({tag})"),
        };
        self.send_guild_reply(session, GuildReply::CreateBegin);
        self.send(invited.clone(), &invitation);
        self.member_mut(session)?.founding =
            Some(Founding { tag, name, proposed_ms: now_ms, invited, founders: Vec::new() });
        if self.founders_needed() == 0 {
            self.tell_of_founder(session, String::new(), true);
        }
        Ok(())
    }

    fn founding(&mut self, leader: SessionId) -> Option<&mut Founding> {
        let founding = self.members.get_mut(&leader)?.founding.as_mut();
        founding.filter(|founding| self.context.now_ms < founding.proposed_ms + LAPSE_MS)
    }

    /// Returns the players who agreed to found a leader's guild, and still could join.
    fn founders(&mut self, leader: SessionId) -> Vec<SessionId> {
        let agreed = self.founding(leader).map(|founding| founding.founders.clone());
        let could_join =
            |founder: &SessionId| self.is_guildless(*founder) && !self.is_hidden(*founder);
        agreed.into_iter().flatten().filter(could_join).collect()
    }

    pub(super) fn join_founders(&mut self, session: SessionId, leader_id: i32) -> Outcome {
        if !self.is_guildless(session) {
            return refuse(GuildReply::AlreadyMember);
        }
        self.require_visible(session)?;
        let leader = self.player_ids.get(&leader_id).copied().and_then(|leader| {
            let Founding { invited, founders, .. } = self.founding(leader)?;
            founders.push(invited.extract_if(.., |invited| *invited == session).next()?);
            Some(leader)
        });
        let leader = leader.ok_or_else(notice::no_longer_asking)?;
        let is_enough = self.founders(leader).len() == self.founders_needed();
        self.tell_of_founder(leader, self.name(session)?.into(), is_enough);
        Ok(())
    }

    fn tell_of_founder(&mut self, leader: SessionId, name: String, is_enough: bool) {
        let (reply_code, data) = if is_enough {
            let data = GuildReplyServerPacketReplyCodeDataCreateAddConfirm { name };
            (GuildReply::CreateAddConfirm, Data::CreateAddConfirm(data))
        } else {
            let data = GuildReplyServerPacketReplyCodeDataCreateAdd { name };
            (GuildReply::CreateAdd, Data::CreateAdd(data))
        };
        self.send([leader], &GuildReplyServerPacket { reply_code, reply_code_data: Some(data) });
    }

    /// Bills the leader for the guild. The guild gets the tag and name that the founders agreed to,
    /// whatever the packet says.
    pub(super) fn found_guild(&mut self, session: SessionId, description: &str) -> Outcome {
        let founding = self.founding(session).ok_or(GuildReply::NoCandidates)?;
        let (tag, name) = (founding.tag.clone(), founding.name.clone());
        if self.founders(session).len() < self.founders_needed() {
            return refuse(GuildReply::NoCandidates);
        }
        self.may_found(session, &tag, &name)?;
        let charter = Box::new(Charter {
            name,
            description: text::clean(description, DESCRIPTION_CHARS),
            ranks: self.rules().guild_ranks.clone(),
            created_at_ms: self.context.now_ms,
        });
        let purchase = vec![
            SocietyChange::Charter { tag: tag.clone(), charter },
            SocietyChange::Member {
                name: self.name(session)?.into(),
                tag: tag.clone(),
                rank: FOUNDER,
            },
        ];
        self.bill(session, self.rules().guild_price, tag, purchase)
    }

    /// Enrols the founders of a guild that has just been paid for.
    pub(super) fn open_guild(&mut self, leader: SessionId, tag: &str) {
        let room = self.rules().max_guild_size.max(self.rules().guild_founders) - 1;
        for founder in self.founders(leader).into_iter().take(room) {
            self.enrol(founder, tag, leader);
        }
        self.members.entry(leader).and_modify(|member| member.founding = None);
    }
}
