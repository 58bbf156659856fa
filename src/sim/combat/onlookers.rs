//! Shows a spell or a blow between players.
//!
//! EndlessClient disconnects at a spell whose caster or target it holds but has not drawn yet.

use crate::protocol::Raw;
use crate::protocol::geometry::{VIEW, distance};
use crate::sim::{MapSim, SessionId};

/// A client has drawn a player this long after it was told of them.
const DRAWN_MS: i64 = 100;

/// One who is this near was in view before both took their last step. The classic screen ends here.
const WELL_IN_VIEW: i32 = VIEW - 2;

/// What one viewer can be told of a deed between players.
pub(in crate::sim) struct Viewer {
    pub session: SessionId,
    /// It is 0 if the actor hides from this viewer.
    pub actor_id: i32,
    pub can_draw_spell: bool,
}

impl MapSim {
    fn can_draw_spell(&self, viewer: SessionId, caster: SessionId, target: SessionId) -> bool {
        let Some(eye) = self.players.get(&viewer) else { return false };
        // A caster has drawn the target that they chose.
        if viewer == caster {
            return true;
        }
        // EndlessClient drops all of a spell whose caster it does not know.
        if self.is_hidden(caster) {
            return false;
        }
        let others = [caster, target].into_iter().filter(|other| *other != viewer);
        others.filter_map(|other| self.players.get(&other)).all(|other| {
            distance(eye.tile(), other.tile()) <= WELL_IN_VIEW
                && self.now_ms >= eye.appeared_ms.max(other.appeared_ms) + DRAWN_MS
        })
    }

    /// Sends what `packet` makes for them to all who see the target, who may be the actor.
    pub(in crate::sim) fn show_deed(
        &mut self,
        actor: SessionId,
        target: SessionId,
        packet: impl Fn(Viewer) -> Option<Raw>,
    ) -> Option<()> {
        let (tile, is_hidden) = (self.players.get(&target)?.tile(), self.is_hidden(target));
        let (own_id, shown_id) = (self.players.get(&actor)?.id, self.shown_id(actor));
        for session in self.player_tiles.seeing(tile).filter(|it| !is_hidden || *it == target) {
            let actor_id = if session == actor { own_id } else { shown_id };
            let can_draw_spell = self.can_draw_spell(session, actor, target);
            self.players.pending(session)?.extend(packet(Viewer {
                session,
                actor_id,
                can_draw_spell,
            }));
        }
        Some(())
    }
}
