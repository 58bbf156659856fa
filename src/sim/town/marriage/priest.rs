//! Handles wedding proposals made at a priest, and checks who may marry.

use eolib::protocol::net::server::*;
use eolib::protocol::r#pub::NpcType;
use serde::{Deserialize, Serialize};

use super::{Weddings, player_called};
use crate::content::notice;
use crate::protocol::geometry::sees;
use crate::sim::SessionId;
use crate::sim::character::Character;
use crate::sim::character::outfit::ARMOR;
use crate::sim::npc::Npc;
use crate::sim::scene::{Outcome, Refusal, refuse};

const PROPOSAL_MS: i64 = 60_000;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Proposal {
    /// The id that the answer must echo.
    id: i32,
    asker: SessionId,
    /// The priest's kind, since a reload can change an NPC's index.
    priest: i32,
    pub lapses_ms: i64,
}

impl Weddings<'_> {
    pub(super) fn open_priest(&mut self, session: SessionId, npc_index: i32) -> Outcome {
        let npc = self.npcs.to_talk_to(self.scene.player(session)?, npc_index, NpcType::Priest)?;
        self.require_readiness(session)?;
        let session_id = self.scene.open_dialog(session, npc)?;
        self.scene.send(session, &PriestOpenServerPacket { session_id });
        Ok(())
    }

    pub(super) fn propose(
        &mut self,
        session: SessionId,
        priest: i32,
        id: i32,
        name: &str,
    ) -> Outcome {
        if self.scene.character(session)?.ties.marriage.fiance != name {
            return priest_refuses(PriestReply::NoPermission);
        }
        let Some(other) = player_called(self.scene, name).filter(|other| *other != session) else {
            return priest_refuses(PriestReply::PartnerNotPresent);
        };
        self.require_couple([session, other], priest)?;
        let lapses_ms = self.scene.now_ms + PROPOSAL_MS;
        self.chapel.proposals.insert(other, Proposal { id, asker: session, priest, lapses_ms });
        let partner_name = self.scene.character(session)?.name.clone();
        self.scene.send(other, &PriestRequestServerPacket { session_id: id, partner_name });
        Ok(())
    }

    pub(super) fn accept_proposal(&mut self, session: SessionId, id: i32) -> Outcome {
        let proposal = self.chapel.proposals.remove(&session).filter(|it| it.id == id);
        let Some(Proposal { asker, priest, .. }) = proposal else {
            return refuse(notice::no_longer_asking());
        };
        self.require_couple([session, asker], priest)?;
        self.begin_ceremony([session, asker], priest);
        Ok(())
    }

    /// Finds a priest of this kind that both players see, if both can take part in a wedding.
    pub(super) fn priest_before(&self, couple: [SessionId; 2], kind: i32) -> Option<&Npc> {
        let [one, other] =
            couple.map(|it| self.scene.players.get(&it).filter(|it| it.is_eligible()));
        let eyes = [one?.tile(), other?.tile()];
        self.npcs.living().find(|npc| {
            (npc.kind.id, npc.kind.record.r#type) == (kind, NpcType::Priest)
                && eyes.iter().all(|eye| sees(*eye, npc.tile))
        })
    }

    /// Says whether each has approval to marry the other, and no partner.
    pub(super) fn are_engaged(&self, couple: [SessionId; 2]) -> bool {
        let [Some(one), Some(other)] = couple.map(|it| self.scene.character(it).ok()) else {
            return false;
        };
        [(one, other), (other, one)].iter().all(|(own, other)| {
            own.ties.marriage.fiance == other.name && own.ties.marriage.partner.is_empty()
        })
    }

    fn is_dressed(&self, character: &Character) -> bool {
        let wanted = self.scene.content.town.wedding.clothes.get(character.looks.gender as usize);
        let worn = character.outfit(&self.scene.content).get(ARMOR).map_or(0, |(item, _)| item);
        wanted.is_none_or(|wanted| wanted.is_empty() || wanted.contains(&worn))
    }

    fn is_of_age(&self, character: &Character) -> bool {
        character.holdings.progress().level >= self.scene.content.rules.society.wedding_level
    }

    fn require_readiness(&mut self, session: SessionId) -> Outcome {
        let character = self.scene.character(session)?;
        let fault = if !character.ties.marriage.partner.is_empty() {
            return refuse(notice::already_married());
        } else if self.chapel.ceremony.is_some() {
            PriestReply::Busy
        } else if character.ties.marriage.fiance.is_empty() {
            PriestReply::NoPermission
        } else if !self.is_of_age(character) {
            PriestReply::LowLevel
        } else if !self.is_dressed(character) {
            PriestReply::NotDressed
        } else {
            return Ok(());
        };
        priest_refuses(fault)
    }

    /// Refuses a couple that cannot marry, with what the first of them is to be told.
    fn require_couple(&mut self, couple: [SessionId; 2], priest: i32) -> Outcome {
        let [session, other] = couple;
        self.require_readiness(session)?;
        let fault = match self.priest_before(couple, priest).and(self.scene.character(other).ok()) {
            None => PriestReply::PartnerNotPresent,
            Some(other) if !other.ties.marriage.partner.is_empty() => {
                PriestReply::PartnerAlreadyMarried
            }
            Some(_) if !self.are_engaged(couple) => PriestReply::NoPermission,
            Some(other) if !self.is_of_age(other) => {
                let level = self.scene.content.rules.society.wedding_level;
                return refuse(notice::fiance_needs_level(&other.name, level));
            }
            Some(other) if !self.is_dressed(other) => PriestReply::PartnerNotDressed,
            Some(_) => return Ok(()),
        };
        priest_refuses(fault)
    }
}

fn priest_refuses(reply_code: PriestReply) -> Outcome {
    Err(Refusal::reply(&PriestReplyServerPacket { reply_code }))
}
