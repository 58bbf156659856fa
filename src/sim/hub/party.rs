//! Who is in which party.

use eolib::protocol::net::PartyRequestType;
use eolib::protocol::net::server::{PartyReplyServerPacketReplyCodeData as Data, *};

use super::Hub;
use crate::content::notice;
use crate::sim::scene::PartyId;
use crate::sim::{Mail, SessionId};

/// A request lapses after this long.
const ASK_MS: i64 = 60_000;

/// A request that has not been answered. Chat's limit bounds how many a player has.
pub(super) struct Asked {
    whom: SessionId,
    kind: PartyRequestType,
    lapses_ms: i64,
}

/// The one whose party it is, or will be, and the newcomer.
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

    /// The members of a player's party, its leader first.
    fn roll(&self, session: SessionId) -> &[SessionId] {
        self.party_of(session).and_then(|party| self.parties.get(&party)).map_or(&[], Vec::as_slice)
    }

    /// The other members of a player's party.
    pub(super) fn fellows(&self, session: SessionId) -> Vec<SessionId> {
        self.roll(session).iter().copied().filter(|member| *member != session).collect()
    }

    fn entry(&self, session: SessionId) -> Option<PartyMember> {
        let listing = &self.members.get(&session)?.listing;
        Some(PartyMember {
            player_id: self.player_id(session)?,
            leader: self.roll(session).first() == Some(&session),
            level: listing.level,
            hp_percentage: listing.hp_percentage,
            name: listing.name.clone(),
        })
    }

    fn entries(&self, session: SessionId) -> Vec<PartyMember> {
        self.roll(session).iter().filter_map(|member| self.entry(*member)).collect()
    }

    /// Tells `actor` if the guest cannot join.
    fn may_join(
        &mut self,
        actor: SessionId,
        (host, guest): (SessionId, SessionId),
        most: usize,
    ) -> Option<()> {
        let other = if actor == host { guest } else { host };
        if self.is_hidden(actor) {
            return self.refuse(actor, notice::not_while_hidden());
        }
        let player_name = self.name(other).filter(|_| !self.is_hidden(other))?.to_owned();
        let (reply_code, reply_code_data) = match self.party_of(guest) {
            Some(party) if self.party_of(host) == Some(party) => (
                PartyReplyCode::AlreadyInYourParty,
                Some(Data::AlreadyInYourParty(
                    PartyReplyServerPacketReplyCodeDataAlreadyInYourParty { player_name },
                )),
            ),
            Some(_) if actor == guest => return self.refuse(actor, notice::leave_party_first()),
            Some(_) => (
                PartyReplyCode::AlreadyInAnotherParty,
                Some(Data::AlreadyInAnotherParty(
                    PartyReplyServerPacketReplyCodeDataAlreadyInAnotherParty { player_name },
                )),
            ),
            None if self.roll(host).len() >= most => (PartyReplyCode::PartyIsFull, None),
            None => return Some(()),
        };
        // EndlessClient does not know this packet.
        self.send([actor], &PartyReplyServerPacket { reply_code, reply_code_data });
        let is_full = reply_code == PartyReplyCode::PartyIsFull;
        self.refuse(
            actor,
            if is_full { notice::party_full() } else { notice::already_in_a_party() },
        )
    }

    pub(super) fn ask_for_party(
        &mut self,
        asker: SessionId,
        whom: SessionId,
        kind: PartyRequestType,
        most: usize,
        now_ms: i64,
    ) -> Option<()> {
        self.may_join(asker, host_and_guest(asker, whom, kind), most)?;
        let (inviter_player_id, member) = (self.player_id(asker)?, self.members.get_mut(&asker)?);
        member.asked.retain(|asked| asked.whom != whom && now_ms < asked.lapses_ms);
        member.asked.push(Asked { whom, kind, lapses_ms: now_ms + ASK_MS });
        let player_name = member.listing.name.clone();
        self.send(
            [whom],
            &PartyRequestServerPacket { request_type: kind, inviter_player_id, player_name },
        )
    }

    pub(super) fn accept_party(
        &mut self,
        whom: SessionId,
        asker_id: i32,
        kind: PartyRequestType,
        most: usize,
        now_ms: i64,
    ) -> Option<()> {
        let is_this = |asked: &mut Asked| {
            (asked.whom, asked.kind) == (whom, kind) && now_ms < asked.lapses_ms
        };
        let asker = self.player_ids.get(&asker_id).copied().filter(|asker| {
            self.members
                .get_mut(asker)
                .is_some_and(|member| member.asked.extract_if(.., is_this).count() > 0)
        });
        let Some(asker) = asker else {
            return self.refuse(whom, notice::no_longer_asking());
        };
        let (host, guest) = host_and_guest(asker, whom, kind);
        self.may_join(whom, (host, guest), most)?;
        let (party, newcomers) = match self.party_of(host) {
            Some(party) => (party, vec![guest]),
            None => {
                self.last_party.0 += 1;
                (self.last_party, vec![host, guest])
            }
        };
        let earlier = self.roll(host).to_vec();
        self.parties.entry(party).or_default().extend(&newcomers);
        for member in &newcomers {
            self.set_party(*member, Some(party));
        }
        self.send(earlier, &PartyAddServerPacket { member: self.entry(guest)? });
        self.send(newcomers, &PartyCreateServerPacket { members: self.entries(guest) })
    }

    fn set_party(&mut self, session: SessionId, party: Option<PartyId>) -> Option<()> {
        self.members.get_mut(&session)?.listing.party = party;
        self.effects.mail(session, Mail::Party(party));
        Some(())
    }

    pub(super) fn remove_from_party(&mut self, session: SessionId, player_id: i32) -> Option<()> {
        let (roll, other) = (self.roll(session), self.player_ids.get(&player_id).copied());
        match other.filter(|other| roll.contains(other))? {
            other if other == session || roll.first() == Some(&session) => self.leave_party(other),
            _ => self.refuse(session, notice::only_the_leader()),
        }
    }

    /// A party ends with its leader, or when one member would be left.
    pub(super) fn leave_party(&mut self, session: SessionId) -> Option<()> {
        let (party, player_id, fellows) =
            (self.party_of(session)?, self.player_id(session)?, self.fellows(session));
        let leavers = if fellows.len() < 2 || self.roll(session).first() == Some(&session) {
            self.parties.remove(&party)?
        } else {
            self.parties.insert(party, fellows.clone());
            self.send(fellows, &PartyRemoveServerPacket { player_id });
            vec![session]
        };
        for leaver in &leavers {
            self.set_party(*leaver, None);
        }
        self.send(leavers, &PartyCloseServerPacket {})
    }

    pub(super) fn list_party(&mut self, session: SessionId) -> Option<()> {
        self.party_of(session)?;
        self.send([session], &PartyListServerPacket { members: self.entries(session) })
    }

    pub(super) fn report(
        &mut self,
        session: SessionId,
        level: i32,
        hp_percentage: i32,
    ) -> Option<()> {
        let listing = &mut self.members.get_mut(&session)?.listing;
        let has_levelled = std::mem::replace(&mut listing.level, level) != level;
        let has_changed =
            std::mem::replace(&mut listing.hp_percentage, hp_percentage) != hp_percentage;
        let roll = self.roll(session).to_vec();
        match () {
            () if roll.is_empty() => None,
            () if has_levelled => {
                self.send(roll, &PartyListServerPacket { members: self.entries(session) })
            }
            () if has_changed => self.send(
                roll,
                &PartyAgreeServerPacket { player_id: self.player_id(session)?, hp_percentage },
            ),
            () => None,
        }
    }
}
