//! Quests.

use serde::{Deserialize, Serialize};

use super::{MapSim, SessionId};
use crate::packet::{Malformed, Raw};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Request {}

impl Request {
    pub(super) fn parse(_raw: &Raw) -> Result<Option<Self>, Malformed> {
        Ok(None)
    }
}

impl MapSim {
    pub(super) fn handle_quests(&mut self, _session: SessionId, request: Request) -> Option<()> {
        match request {}
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Questing {}

/// Something that a player has done, or that has become of them, which a quest may be waiting for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Feat {
    Arrived(super::Arrival),
    Stepped,
    KilledNpc(i32),
    KilledPlayer,
    UsedItem(i32),
    UsedSpell(i32),
    /// Anything that is saved.
    Changed,
}

impl MapSim {
    pub(super) fn credit_feat(&mut self, session: SessionId, feat: Feat) {
        self.feats.push((session, feat));
    }

    /// At the end of each step, so that a reward is in the batch of what earned it.
    pub(super) fn advance_quests(&mut self) {
        self.feats.clear();
    }

    pub(super) fn finished_quests(&self, _session: SessionId) -> Vec<String> {
        Vec::new()
    }

    /// For an admin. The error says why not.
    pub(super) fn force_quest_state(
        &mut self,
        _session: SessionId,
        quest: i32,
        _state: &str,
    ) -> Result<(), String> {
        Err(format!("there is no quest {quest}"))
    }
}
