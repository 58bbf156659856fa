//! The windows that a player has open: one NPC's, and one chest or locker. Every request in one
//! is checked against it.

use eolib::protocol::Coords;
use eolib::protocol::map::MapTileSpec;
use eolib::protocol::r#pub::NpcType;
use serde::{Deserialize, Serialize};

use super::{MapSim, SessionId};
use crate::content::Content;
use crate::content::notice;
use crate::content::services::Patrons;
use crate::protocol::MAX_SAFE_SHORT;
use crate::protocol::geometry::{distance, sees};

/// It closes when the player moves or talks to another NPC.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Dialog {
    /// A kind.
    npc: i32,
    /// What the client must echo.
    pub id: i32,
}

impl MapSim {
    /// The kind of the NPC with this index, if it is of this type and in view.
    pub(super) fn npc_to_talk_to(
        &self,
        session: SessionId,
        index: i32,
        kind: NpcType,
    ) -> Option<i32> {
        let eye = self.players.get(&session)?.tile();
        let npc = self.npcs.get(index).filter(|npc| npc.is_alive() && sees(eye, npc.tile))?;
        (npc.kind.record.r#type == kind).then_some(npc.kind.id)
    }

    /// Gives its id, which takes no dice, so that shopping cannot change a fight.
    pub(super) fn open_dialog(&mut self, session: SessionId, npc: i32) -> Option<i32> {
        self.open_nth_dialog(session, npc, 0)
    }

    /// For a run of pages, whose ids must differ even within one millisecond.
    pub(super) fn open_nth_dialog(
        &mut self,
        session: SessionId,
        npc: i32,
        nth: i32,
    ) -> Option<i32> {
        let id = 1 + (self.now_ms + i64::from(nth)).rem_euclid(MAX_SAFE_SHORT.into()) as i32;
        self.players.get_mut(&session)?.dialog = Some(Dialog { npc, id });
        Some(id)
    }

    /// The kind of NPC whose dialog is open, or a refusal. A few packets have no id to echo.
    pub(super) fn require_dialog(
        &mut self,
        session: SessionId,
        kind: NpcType,
        echo: Option<i32>,
    ) -> Option<i32> {
        let is_of_kind =
            |npc| self.content.npcs.get(&npc).is_some_and(|npc| npc.record.r#type == kind);
        match self.players.get(&session)?.dialog {
            Some(Dialog { npc, id }) if is_of_kind(npc) && echo.is_none_or(|echo| echo == id) => {
                Some(npc)
            }
            _ => self.refuse(session, notice::not_open()),
        }
    }

    /// For a chest or a locker, which must be next to the player.
    pub(super) fn open_container(&mut self, session: SessionId, tile: Coords) -> Option<()> {
        self.players
            .get_mut(&session)
            .filter(|player| distance(player.tile(), tile) <= 1)?
            .container = Some(tile);
        Some(())
    }

    pub(super) fn require_container(
        &mut self,
        session: SessionId,
        tile: Coords,
        kind: MapTileSpec,
    ) -> Option<()> {
        let is_open = self.players.get(&session)?.container == Some(tile)
            && self.map.fixtures.spec(tile) == Some(kind);
        if is_open { Some(()) } else { self.refuse(session, notice::not_open()) }
    }

    pub(super) fn require_patron(&mut self, session: SessionId, patrons: Patrons) -> Option<()> {
        let (character, Patrons { min_level, max_level, class }) =
            (self.character(session)?, patrons);
        let level = character.holdings.progress().level;
        if level < min_level {
            self.refuse(session, notice::come_back_at_level(min_level))
        } else if max_level > 0 && level > max_level {
            self.refuse(session, notice::only_up_to_level(max_level))
        } else if !character.is_of_class(class, &self.content) {
            self.refuse(session, notice::another_class())
        } else {
            Some(())
        }
    }

    /// After a reload, so that nobody pays a price that they were not shown.
    pub(super) fn close_outdated_dialogs(&mut self, old: &Content) {
        self.close_outdated_pages(old);
        let new = &self.content;
        for player in self.players.values_mut() {
            player.dialog.take_if(|&mut Dialog { npc, .. }| {
                let [was, is] = [old, new].map(|content| {
                    let goods = content.shop_of(npc).map(|it| (&it.trades, &it.crafts, it.patrons));
                    (goods, content.trainer_of(npc).map(|it| (&it.skills, it.patrons)))
                });
                was != is
            });
        }
    }
}
