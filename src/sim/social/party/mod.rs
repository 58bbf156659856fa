//! What a party means on a map. The hub keeps its members, and tells each one's map.

#[cfg(test)]
mod tests;

use eolib::protocol::net::PartyRequestType;
use eolib::protocol::net::server::*;

use super::effects::Mail;
use super::hub::HubRequest;
use super::{MapSim, SessionId};
use crate::content::notice;

impl MapSim {
    pub(super) fn ask_for_party(
        &mut self,
        session: SessionId,
        player_id: i32,
        kind: PartyRequestType,
    ) -> Option<()> {
        let Some(whom) = self.player_in_view(session, player_id).filter(|other| *other != session)
        else {
            return self.refuse(session, notice::not_here());
        };
        self.effects.mail(session, Mail::Hub(HubRequest::AskForParty { whom, kind }));
        Some(())
    }

    pub(super) fn are_allies(&self, a: SessionId, b: SessionId) -> bool {
        let party = |session| self.players.get(&session)?.party;
        a == b || party(a).is_some_and(|own| party(b) == Some(own))
    }

    /// A player, and the members of their party who are alive on this map.
    pub(super) fn party_here(&self, session: SessionId) -> Vec<SessionId> {
        let Some(party) = self.players.get(&session).and_then(|player| player.party) else {
            return vec![session];
        };
        let members = self.players.iter().filter(|(other, player)| {
            **other == session || player.party == Some(party) && player.is_eligible()
        });
        members.map(|(member, _)| *member).collect()
    }

    /// Gives the other members their shares of a kill and tells them. Returns the killer's.
    pub(super) fn share_experience(&mut self, killer: SessionId, experience: i32) -> i32 {
        let by_level = self.content.rules.party_shares_by_level;
        let weight = |member| {
            self.holdings(member)
                .filter(|_| by_level)
                .map_or(1, |it| it.progress().level.max(1) as u64)
        };
        let weights = Vec::from_iter(
            self.party_here(killer).into_iter().map(|member| (member, weight(member))),
        );
        let total: u64 = weights.iter().map(|(_, weight)| weight).sum();
        let mut own = 0;
        for (member, weight) in weights {
            // Rounded up, so that no member gets nothing.
            let share = (experience as u64 * weight).div_ceil(total) as i32;
            if member == killer {
                own = share;
            } else {
                self.give_share(member, share);
            }
        }
        own
    }

    fn give_share(&mut self, member: SessionId, share: i32) -> Option<()> {
        let character = self.character(member).filter(|_| share > 0)?;
        let had = character.holdings.progress().experience;
        let levelled = self.award_experience(member, share)?;
        let player = self.players.get(&member)?;
        let (total, LevelUpStats { level, .. }) = player.character.earnings();
        let gain = PartyExpShare {
            player_id: player.id,
            experience: total - had,
            level_up: if levelled { level } else { 0 },
        };
        self.send(member, &PartyTargetGroupServerPacket { gains: vec![gain] });
        // EndlessClient does not know that packet.
        self.tell_gains(member, levelled)
    }
}
