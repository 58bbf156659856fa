//! The windows that a player has open: at most one NPC's, and one chest or locker. Every request
//! made in a window is checked against the one that is open.

use eolib::protocol::Coords;
use eolib::protocol::map::MapTileSpec;
use eolib::protocol::r#pub::NpcType;
use serde::{Deserialize, Serialize};

use super::{Outcome, Refusal, Scene, refuse};
use crate::content::Content;
use crate::content::notice;
use crate::content::services::Patrons;
use crate::protocol::MAX_SAFE_SHORT;
use crate::protocol::geometry::distance;
use crate::sim::SessionId;

/// An NPC's window. It closes when the player moves or talks to another NPC.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dialog {
    /// The kind of NPC.
    pub npc: i32,
    /// The id that the client must echo.
    pub id: i32,
}

impl Scene {
    /// Opens the window of a kind of NPC, and returns its id.
    pub fn open_dialog(&mut self, session: SessionId, npc: i32) -> Outcome<i32> {
        self.open_nth_dialog(session, npc, 0)
    }

    /// Opens one of a run of pages, whose ids must differ even within one millisecond.
    pub fn open_nth_dialog(&mut self, session: SessionId, npc: i32, nth: i32) -> Outcome<i32> {
        // The id is not drawn from the dice, so that shopping cannot change a fight.
        let id = 1 + (self.now_ms + i64::from(nth)).rem_euclid(MAX_SAFE_SHORT.into()) as i32;
        self.players.edit(session)?.dialog = Some(Dialog { npc, id });
        Ok(id)
    }

    /// Returns the kind of NPC whose window is open. A few packets have no id to `echo`.
    pub fn require_dialog(
        &self,
        session: SessionId,
        kind: NpcType,
        echo: Option<i32>,
    ) -> Outcome<i32> {
        let is_of_kind =
            |npc| self.content.npcs.get(&npc).is_some_and(|npc| npc.record.r#type == kind);
        match self.player(session)?.dialog {
            Some(Dialog { npc, id }) if is_of_kind(npc) && echo.is_none_or(|echo| echo == id) => {
                Ok(npc)
            }
            _ => refuse(notice::not_open()),
        }
    }

    /// Opens a chest, a locker or a jukebox, which must be next to the player.
    pub fn open_container(&mut self, session: SessionId, tile: Coords) -> Outcome {
        let player = self.players.edit(session)?;
        if distance(player.tile(), tile) > 1 {
            return Err(Refusal::Ignored);
        }
        player.container = Some(tile);
        Ok(())
    }

    pub fn require_container(
        &self,
        session: SessionId,
        tile: Coords,
        kind: MapTileSpec,
    ) -> Outcome {
        let is_open = self.player(session)?.container == Some(tile)
            && self.map.fixtures.spec(tile) == Some(kind);
        if is_open { Ok(()) } else { refuse(notice::not_open()) }
    }

    /// Refuses a player whom a shop or a trainer does not serve.
    pub fn require_patron(&self, session: SessionId, patrons: Patrons) -> Outcome {
        let Patrons { min_level, max_level, class } = patrons;
        let character = self.character(session)?;
        let level = character.holdings.progress().level;
        if level < min_level {
            refuse(notice::come_back_at_level(min_level))
        } else if max_level > 0 && level > max_level {
            refuse(notice::only_up_to_level(max_level))
        } else if !character.is_of_class(class, &self.content) {
            refuse(notice::another_class())
        } else {
            Ok(())
        }
    }

    /// Closes the windows that a reload has changed, so that nobody pays a price they never saw.
    pub fn close_outdated_dialogs(&mut self, old: &Content) {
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
