//! Asking a priest for a wedding, and who may have one.

use eolib::protocol::net::server::*;
use eolib::protocol::r#pub::NpcType;
use serde::{Deserialize, Serialize};

use crate::content::notice;
use crate::protocol::geometry::sees;
use crate::sim::gear::ARMOR;
use crate::sim::npc::Npc;
use crate::sim::{Character, MapSim, SessionId};

const PROPOSAL_MS: i64 = 60_000;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Proposal {
    /// What the answer must echo.
    id: i32,
    asker: SessionId,
    /// A kind, since a reload can change an NPC's index.
    priest: i32,
    pub lapses_ms: i64,
}

impl MapSim {
    pub(super) fn open_priest(&mut self, session: SessionId, npc_index: i32) -> Option<()> {
        let npc = self.npc_to_talk_to(session, npc_index, NpcType::Priest)?;
        self.require_readiness(session)?;
        let session_id = self.open_dialog(session, npc)?;
        self.send(session, &PriestOpenServerPacket { session_id })
    }

    pub(super) fn propose(
        &mut self,
        session: SessionId,
        priest: i32,
        id: i32,
        name: &str,
    ) -> Option<()> {
        if self.character(session)?.ties.marriage.fiance != name {
            return self.priest_says(session, PriestReply::NoPermission);
        }
        let Some(other) = self.player_called(name).filter(|other| *other != session) else {
            return self.priest_says(session, PriestReply::PartnerNotPresent);
        };
        self.require_couple([session, other], priest)?;
        let lapses_ms = self.now_ms + PROPOSAL_MS;
        self.chapel.proposals.insert(other, Proposal { id, asker: session, priest, lapses_ms });
        let partner_name = self.character(session)?.name.clone();
        self.send(other, &PriestRequestServerPacket { session_id: id, partner_name })
    }

    pub(super) fn accept_proposal(&mut self, session: SessionId, id: i32) -> Option<()> {
        let proposal = self.chapel.proposals.remove(&session).filter(|it| it.id == id);
        let Some(Proposal { asker, priest, .. }) = proposal else {
            return self.refuse(session, notice::no_longer_asking());
        };
        self.require_couple([session, asker], priest)?;
        self.begin_ceremony([session, asker], priest)
    }

    /// One of this kind whom both see, if both can take part.
    pub(super) fn priest_before(&self, couple: [SessionId; 2], kind: i32) -> Option<&Npc> {
        let [one, other] = couple.map(|it| self.players.get(&it).filter(|it| it.is_eligible()));
        let eyes = [one?.tile(), other?.tile()];
        self.npcs.living().find(|npc| {
            (npc.kind.id, npc.kind.record.r#type) == (kind, NpcType::Priest)
                && eyes.iter().all(|eye| sees(*eye, npc.tile))
        })
    }

    /// Whether each has approval to marry the other, and no partner.
    pub(super) fn are_engaged(&self, couple: [SessionId; 2]) -> bool {
        let [Some(one), Some(other)] = couple.map(|it| self.character(it)) else { return false };
        [(one, other), (other, one)].iter().all(|(own, other)| {
            own.ties.marriage.fiance == other.name && own.ties.marriage.partner.is_empty()
        })
    }

    fn is_dressed(&self, character: &Character) -> bool {
        let wanted = self.content.town.wedding.clothes.get(character.looks.gender as usize);
        let worn = character.outfit(&self.content).get(ARMOR).map_or(0, |(item, _)| item);
        wanted.is_none_or(|wanted| [0, worn].contains(wanted))
    }

    fn is_of_age(&self, character: &Character) -> bool {
        character.holdings.progress().level >= self.content.rules.wedding_level
    }

    fn require_readiness(&mut self, session: SessionId) -> Option<()> {
        let character = self.character(session)?;
        let fault = if !character.ties.marriage.partner.is_empty() {
            return self.refuse(session, notice::already_married());
        } else if self.chapel.ceremony.is_some() {
            PriestReply::Busy
        } else if character.ties.marriage.fiance.is_empty() {
            PriestReply::NoPermission
        } else if !self.is_of_age(character) {
            PriestReply::LowLevel
        } else if !self.is_dressed(character) {
            PriestReply::NotDressed
        } else {
            return Some(());
        };
        self.priest_says(session, fault).and(None)
    }

    /// The first is told what is wrong.
    fn require_couple(&mut self, couple: [SessionId; 2], priest: i32) -> Option<()> {
        let [session, other] = couple;
        self.require_readiness(session)?;
        let fault = match self.priest_before(couple, priest).and(self.character(other)) {
            None => PriestReply::PartnerNotPresent,
            Some(other) if !other.ties.marriage.partner.is_empty() => {
                PriestReply::PartnerAlreadyMarried
            }
            Some(_) if !self.are_engaged(couple) => PriestReply::NoPermission,
            Some(other) if !self.is_of_age(other) => {
                let level = self.content.rules.wedding_level;
                return self.refuse(session, notice::fiance_needs_level(&other.name, level));
            }
            Some(other) if !self.is_dressed(other) => PriestReply::PartnerNotDressed,
            Some(_) => return Some(()),
        };
        self.priest_says(session, fault).and(None)
    }

    pub(super) fn priest_says(
        &mut self,
        session: SessionId,
        reply_code: PriestReply,
    ) -> Option<()> {
        self.send(session, &PriestReplyServerPacket { reply_code })
    }
}
