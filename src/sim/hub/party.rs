//! Who is in which party.

use eolib::protocol::net::PartyRequestType;
use eolib::protocol::net::server::{PartyReplyServerPacketReplyCodeData as Data, *};

use super::{Hub, Member};
use crate::content::notice;
use crate::protocol::count;
use crate::sim::scene::{Outcome, PartyId, Refusal, refuse};
use crate::sim::{Mail, Order, SessionId};

/// A request lapses after this long.
const ASK_MS: i64 = 60_000;

/// A request that has not been answered. The rate limit bounds how many a player has.
pub(super) struct PartyRequest {
    whom: SessionId,
    kind: PartyRequestType,
    lapses_ms: i64,
}

/// Returns the player whose party it is, or will be, and then the newcomer.
fn host_and_guest(
    asker: SessionId,
    whom: SessionId,
    kind: PartyRequestType,
) -> (SessionId, SessionId) {
    if kind == PartyRequestType::Invite { (asker, whom) } else { (whom, asker) }
}

impl Hub {
    fn party_of(&self, session: SessionId) -> Option<PartyId> {
        self.members.get(&session)?.listing.party
    }

    /// Returns the members of a player's party, its leader first.
    fn party_members(&self, session: SessionId) -> &[SessionId] {
        self.party_of(session).and_then(|party| self.parties.get(&party)).map_or(&[], Vec::as_slice)
    }

    /// Returns the other members of a player's party.
    pub(super) fn party_mates(&self, session: SessionId) -> Vec<SessionId> {
        self.party_members(session).iter().copied().filter(|member| *member != session).collect()
    }

    fn leads_party(&self, session: SessionId) -> bool {
        self.party_members(session).first() == Some(&session)
    }

    fn entry(&self, session: SessionId) -> Outcome<PartyMember> {
        let listing = &self.member(session)?.listing;
        Ok(PartyMember {
            player_id: self.player_id(session)?,
            leader: self.leads_party(session),
            level: listing.level,
            hp_percentage: listing.hp_percentage,
            name: listing.name.clone(),
        })
    }

    fn entries(&self, session: SessionId) -> Vec<PartyMember> {
        self.party_members(session).iter().filter_map(|member| self.entry(*member).ok()).collect()
    }

    /// Checks that the guest can join the host's party. A refusal goes to `actor`, who is either
    /// the host or the guest.
    fn may_join(&mut self, actor: SessionId, (host, guest): (SessionId, SessionId)) -> Outcome {
        let other = if actor == host { guest } else { host };
        self.require_visible(actor)?;
        if self.is_hidden(other) {
            return Err(Refusal::Ignored);
        }
        let player_name = self.name(other)?.to_owned();
        let is_full = self.party_members(host).len() >= self.context.content.rules.max_party_size;
        let (reply_code, reply_code_data) = match self.party_of(guest) {
            Some(party) if self.party_of(host) == Some(party) => {
                let data = PartyReplyServerPacketReplyCodeDataAlreadyInYourParty { player_name };
                (PartyReplyCode::AlreadyInYourParty, Some(Data::AlreadyInYourParty(data)))
            }
            Some(_) if actor == guest => return refuse(notice::leave_party_first()),
            Some(_) => {
                let data = PartyReplyServerPacketReplyCodeDataAlreadyInAnotherParty { player_name };
                (PartyReplyCode::AlreadyInAnotherParty, Some(Data::AlreadyInAnotherParty(data)))
            }
            None if is_full => (PartyReplyCode::PartyIsFull, None),
            None => return Ok(()),
        };
        // EndlessClient does not know this packet, so the refusal is given in words as well.
        self.send([actor], &PartyReplyServerPacket { reply_code, reply_code_data });
        match reply_code {
            PartyReplyCode::PartyIsFull => refuse(notice::party_full()),
            _ => refuse(notice::already_in_a_party()),
        }
    }

    pub(super) fn ask_for_party(
        &mut self,
        asker: SessionId,
        whom: SessionId,
        kind: PartyRequestType,
    ) -> Outcome {
        self.limit_rate(asker)?;
        self.may_join(asker, host_and_guest(asker, whom, kind))?;
        let (inviter_player_id, now_ms) = (self.player_id(asker)?, self.context.now_ms);
        let member = self.member_mut(asker)?;
        member.party_requests.retain(|it| it.whom != whom && now_ms < it.lapses_ms);
        member.party_requests.push(PartyRequest { whom, kind, lapses_ms: now_ms + ASK_MS });
        let player_name = member.listing.name.clone();
        self.send(
            [whom],
            &PartyRequestServerPacket { request_type: kind, inviter_player_id, player_name },
        );
        Ok(())
    }

    pub(super) fn accept_party(
        &mut self,
        whom: SessionId,
        asker_id: i32,
        kind: PartyRequestType,
    ) -> Outcome {
        let asker = *self.player_ids.get(&asker_id).ok_or_else(notice::no_longer_asking)?;
        let member = self.members.get_mut(&asker).ok_or_else(notice::no_longer_asking)?;
        let is_this = |it: &mut PartyRequest| {
            (it.whom, it.kind) == (whom, kind) && self.context.now_ms < it.lapses_ms
        };
        member
            .party_requests
            .extract_if(.., is_this)
            .next()
            .ok_or_else(notice::no_longer_asking)?;
        let (host, guest) = host_and_guest(asker, whom, kind);
        self.may_join(whom, (host, guest))?;
        let (party, newcomers) = match self.party_of(host) {
            Some(party) => (party, vec![guest]),
            None => {
                self.last_party.0 += 1;
                (self.last_party, vec![host, guest])
            }
        };
        let earlier = self.party_members(host).to_vec();
        self.parties.entry(party).or_default().extend(&newcomers);
        self.set_party(&newcomers, Some(party));
        self.tell_party_size(earlier.iter().chain(&newcomers));
        self.send(earlier, &PartyAddServerPacket { member: self.entry(guest)? });
        self.send(newcomers, &PartyCreateServerPacket { members: self.entries(guest) });
        Ok(())
    }

    fn set_party(&mut self, sessions: &[SessionId], party: Option<PartyId>) {
        for session in sessions {
            if let Some(member) = self.members.get_mut(session) {
                member.listing.party = party;
                self.effects.mail(*session, Mail::Party(party));
            }
        }
    }

    fn tell_party_size<'a>(&mut self, sessions: impl Iterator<Item = &'a SessionId>) {
        for &session in sessions {
            let size = self.party_of(session).map(|_| count(self.party_members(session).len()));
            self.order(session, Order::PartySize(size));
        }
    }

    pub(super) fn remove_from_party(&mut self, session: SessionId, player_id: i32) -> Outcome {
        let other = self.player_ids.get(&player_id);
        let other =
            *other.filter(|it| self.party_members(session).contains(it)).ok_or(Refusal::Ignored)?;
        if other != session && !self.leads_party(session) {
            return refuse(notice::only_the_leader());
        }
        self.leave_party(other);
        Ok(())
    }

    /// Takes a player out of any party. A party ends with its leader, or when one member would be left.
    pub(super) fn leave_party(&mut self, session: SessionId) {
        let (Some(party), Ok(player_id)) = (self.party_of(session), self.player_id(session)) else {
            return;
        };
        let mates = self.party_mates(session);
        let leavers = if mates.len() < 2 || self.leads_party(session) {
            self.parties.remove(&party).unwrap_or_default()
        } else {
            self.parties.insert(party, mates.clone());
            self.send(mates.clone(), &PartyRemoveServerPacket { player_id });
            vec![session]
        };
        self.set_party(&leavers, None);
        self.tell_party_size(mates.iter().chain([&session]));
        self.send(leavers, &PartyCloseServerPacket {});
    }

    pub(super) fn list_party(&mut self, session: SessionId) {
        if self.party_of(session).is_some() {
            self.send([session], &PartyListServerPacket { members: self.entries(session) });
        }
    }

    /// Notes a player's level and share of HP, and tells their party of a change.
    pub(super) fn update_vitals(&mut self, session: SessionId, level: i32, hp_percentage: i32) {
        let Some(Member { listing, .. }) = self.members.get_mut(&session) else { return };
        let has_levelled = std::mem::replace(&mut listing.level, level) != level;
        let has_changed =
            std::mem::replace(&mut listing.hp_percentage, hp_percentage) != hp_percentage;
        let party = self.party_members(session).to_vec();
        if party.is_empty() {
            return;
        }
        if has_levelled {
            self.send(party, &PartyListServerPacket { members: self.entries(session) });
        } else if has_changed && let Ok(player_id) = self.player_id(session) {
            self.send(party, &PartyAgreeServerPacket { player_id, hp_percentage });
        }
    }
}
