//! Shows a spell or a blow between players.
//!
//! EndlessClient disconnects at a spell whose caster or target it holds but has not drawn yet.

use crate::protocol::Raw;
use crate::protocol::geometry::{VIEW, distance};
use crate::sim::SessionId;
use crate::sim::scene::{Outcome, Scene};

/// The time allowed for a client to draw a player after it is told of them.
const DRAWN_MS: i64 = 100;

/// A player within this distance was already in view before either player's last step. The classic
/// client's screen also ends at this distance.
const WELL_IN_VIEW: i32 = VIEW - 2;

/// What one viewer can be told of a spell or a blow between players.
pub(super) struct Viewer {
    pub session: SessionId,
    /// The actor's player id, or 0 if the actor is hidden from this viewer.
    pub actor_id: i32,
    pub can_draw_spell: bool,
}

fn can_draw_spell(scene: &Scene, viewer: SessionId, caster: SessionId, target: SessionId) -> bool {
    let Some(eye) = scene.players.get(&viewer) else { return false };
    // The caster's client has already drawn the target, since the caster chose it.
    if viewer == caster {
        return true;
    }
    // EndlessClient ignores a spell entirely if it does not know the caster.
    if scene.is_hidden(caster) {
        return false;
    }
    // A step into view may have been shown late, by up to another step of each player.
    let reach = WELL_IN_VIEW - if scene.players.witness_delay_ticks > 0 { 2 } else { 0 };
    let others = [caster, target].into_iter().filter(|other| *other != viewer);
    others.filter_map(|other| scene.players.get(&other)).all(|other| {
        distance(eye.tile(), other.tile()) <= reach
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
