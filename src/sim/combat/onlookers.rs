//! Shows a spell or a blow between players.
//!
//! EndlessClient disconnects at a spell whose caster or target it holds but has not drawn yet.

use crate::protocol::Raw;
use crate::protocol::geometry::{VIEW, distance};
use crate::sim::SessionId;
use crate::sim::scene::{Outcome, Scene};

/// A client has drawn a player this long after it was told of them.
const DRAWN_MS: i64 = 100;

/// One who is this near was in view before both took their last step. The classic screen ends here.
const WELL_IN_VIEW: i32 = VIEW - 2;

/// What one viewer can be told of a spell or a blow between players.
pub(super) struct Viewer {
    pub session: SessionId,
    /// It is 0 if the actor hides from this viewer.
    pub actor_id: i32,
    pub can_draw_spell: bool,
}

fn can_draw_spell(scene: &Scene, viewer: SessionId, caster: SessionId, target: SessionId) -> bool {
    let Some(eye) = scene.players.get(&viewer) else { return false };
    // A caster has drawn the target that they chose.
    if viewer == caster {
        return true;
    }
    // EndlessClient drops all of a spell whose caster it does not know.
    if scene.is_hidden(caster) {
        return false;
    }
    let others = [caster, target].into_iter().filter(|other| *other != viewer);
    others.filter_map(|other| scene.players.get(&other)).all(|other| {
        distance(eye.tile(), other.tile()) <= WELL_IN_VIEW
            && scene.now_ms >= eye.appeared_ms.max(other.appeared_ms) + DRAWN_MS
    })
}

/// Sends each player who sees the target what `packet` makes for them. The target may be the actor.
pub(super) fn show_between(
    scene: &mut Scene,
    actor: SessionId,
    target: SessionId,
    packet: impl Fn(Viewer) -> Option<Raw>,
) -> Outcome {
    let (tile, is_hidden) = (scene.player(target)?.tile(), scene.is_hidden(target));
    let (own_id, shown_id) = (scene.player(actor)?.id, scene.shown_id(actor));
    for session in scene.player_tiles.seeing(tile).filter(|it| !is_hidden || *it == target) {
        let actor_id = if session == actor { own_id } else { shown_id };
        let can_draw_spell = can_draw_spell(scene, session, actor, target);
        if let Some(pending) = scene.players.pending(session) {
            pending.extend(packet(Viewer { session, actor_id, can_draw_spell }));
        }
    }
    Ok(())
}
