//! What a step changes in each player's view, and the answers to a client that asks who is there.
//!
//! A client is given each player, NPC and stack whole as it comes into view, and told to drop it as
//! it leaves. EndlessClient keeps whatever fits its window, and would otherwise show ghosts.

#[cfg(test)]
mod tests;

use std::cell::LazyCell;

use eolib::protocol::Coords;
use eolib::protocol::net::server::*;
use smallvec::SmallVec;

use crate::protocol::geometry::{FURTHEST_VIEW, sees};
use crate::protocol::{Bundle, Packet, Raw, STEP_MS, encode};
use crate::sim::SessionId;
use crate::sim::npc::{Npcs, drop_npcs_from_view};
use crate::sim::scene::{Outcome, Refusal, Scene, appearance};

/// The time allowed for a client to apply a step. eoweb takes up to 120 ms, and the rest allows for
/// the network.
const STEP_APPLIED_MS: i64 = 250;

/// Takes a player from a view. The packet is written by hand, since eolib would allocate for each.
fn drop_from_view(pending: &mut Bundle, player_id: i32) {
    use AvatarRemoveServerPacket as Remove;
    pending.push_parts(Remove::FAMILY, Remove::ACTION, &[&encode::<2>(player_id)]);
}

/// Sends `packet` to show a one-tile move that has already been made, and updates who can see the
/// player.
pub(super) fn show_move(
    scene: &mut Scene,
    session: SessionId,
    from: Coords,
    packet: &impl Packet,
) -> Outcome {
    let player = scene.player(session)?;
    if player.character.repute.hidden {
        return Ok(());
    }
    let (player_id, to) = (player.id, player.tile());
    let (step, mut entrance) = (LazyCell::new(|| Raw::of(packet)), None);
    for (other, eye) in scene.player_tiles.within(to, FURTHEST_VIEW + 1) {
        let (saw, sees) = (sees(eye, from), sees(eye, to));
        if !(saw || sees) || other == session {
            continue;
        }
        if !saw && entrance.is_none() {
            entrance = Raw::of(&scene.entrance(session)?);
        }
        let pending = scene.players.queue(other, true).ok_or(Refusal::Missing)?;
        if !sees {
            drop_from_view(pending, player_id);
            continue;
        }
        entrance.iter().filter(|_| !saw).for_each(|entrance| pending.push(entrance));
        step.iter().for_each(|step| pending.push(step));
    }
    Ok(())
}

/// Tells a player who has stepped what has left their view, and what has entered it.
pub(super) fn reveal(scene: &mut Scene, npcs: &Npcs, session: SessionId, from: Coords) -> Outcome {
    drop_what_is_behind(scene, npcs, session, from)?;
    let NearbyInfo { characters, npcs: new_npcs, items } =
        scene.in_view(npcs, session, |tile| !sees(from, tile))?;
    // The client may still be drawing an NPC's step out of view, so it is sent the NPC's real last
    // step to draw instead.
    let since_ms = scene.now_ms - scene.players.witness_delay_ms() - STEP_APPLIED_MS;
    let walking = new_npcs.iter().filter(|npc| npcs.has_stepped(npc.index, since_ms));
    let positions = Vec::from_iter(walking.map(|npc| NpcUpdatePosition {
        npc_index: npc.index,
        coords: npc.coords,
        direction: npc.direction,
    }));
    if !characters.is_empty() {
        let nearby = NearbyInfo { characters, ..NearbyInfo::default() };
        scene.send(session, &PlayersAgreeServerPacket { nearby });
    }
    if !new_npcs.is_empty() {
        scene.send(session, &NpcAgreeServerPacket { npcs: new_npcs });
    }
    // EndlessClient takes the item's id for the index of a stack that `Walk_Reply` lists.
    for ItemMapInfo { uid, .. } in items {
        scene.send(session, &appearance(uid, scene.ground.get(uid).ok_or(Refusal::Missing)?));
    }
    scene.send(session, &WalkReplyServerPacket::default());
    if !positions.is_empty() {
        scene.send(session, &NpcPlayerServerPacket { positions, ..Default::default() });
    }
    Ok(())
}

fn drop_what_is_behind(
    scene: &mut Scene,
    npcs: &Npcs,
    session: SessionId,
    from: Coords,
) -> Outcome {
    let to = scene.player(session)?.tile();
    let is_behind = |tile| !sees(to, tile);
    let players: SmallVec<[i32; 16]> = scene
        .players_seen(session, from, is_behind)
        .filter_map(|(other, _)| Some(scene.players.get(&other)?.id))
        .collect();
    let pending = scene.players.pending(session).ok_or(Refusal::Missing)?;
    players.into_iter().for_each(|player_id| drop_from_view(pending, player_id));
    for (item_index, _) in scene.ground.tiles().seen_where(from, is_behind) {
        pending.extend(Raw::of(&ItemRemoveServerPacket { item_index }));
    }
    let indexes: SmallVec<[i32; 16]> =
        npcs.tiles.seen_where(from, is_behind).map(|(index, _)| index).collect();
    drop_npcs_from_view(pending, &indexes);
    Ok(())
}

/// Answers a client that asks about players and NPCs, with those of them that it can see.
pub(super) fn identify(
    scene: &mut Scene,
    npcs: &Npcs,
    session: SessionId,
    player_ids: &[i32],
    npc_indexes: &[i32],
) -> Outcome {
    let eye = scene.player(session)?.tile();
    let mut nearby = NearbyInfo { npcs: npcs_seen(npcs, eye, npc_indexes), ..Default::default() };
    // Most requests are about NPCs alone, and need no walk through a crowd.
    if !player_ids.is_empty() {
        let seen = scene.players_seen(session, eye, |_| true);
        let players = seen.filter_map(|(other, _)| scene.players.get(&other));
        let named = players.filter(|player| player_ids.contains(&player.id));
        nearby.characters = named.map(|it| it.map_info(&scene.content, &scene.map)).collect();
    }
    // Clients also ask about NPCs that have just left the view, which deserve no packet.
    if nearby != NearbyInfo::default() {
        scene.send(session, &RangeReplyServerPacket { nearby });
    }
    Ok(())
}

pub(super) fn identify_npcs(
    scene: &mut Scene,
    npcs: &Npcs,
    session: SessionId,
    indexes: &[i32],
) -> Outcome {
    let npcs = npcs_seen(npcs, scene.player(session)?.tile(), indexes);
    if !npcs.is_empty() {
        scene.send(session, &NpcAgreeServerPacket { npcs });
    }
    Ok(())
}

/// Tells a client again of the NPCs that stand in its view.
///
/// eoweb finishes a death or a step by NPC index, even after a warp or a reload has given that
/// index to another NPC. A walking NPC corrects this with its next step.
pub(super) fn repeat_npcs(scene: &mut Scene, npcs: &Npcs, session: SessionId) -> Outcome {
    let player = scene.player(session)?;
    if player.is_warping {
        return Ok(());
    }
    let in_view = npcs.tiles.seen_from(player.tile()).map(|(index, _)| index);
    let since_ms = scene.now_ms - scene.players.witness_delay_ms() - STEP_MS;
    let standing = in_view.filter(|index| !npcs.has_stepped(*index, since_ms));
    let standing = Vec::from_iter(standing);
    identify_npcs(scene, npcs, session, &standing)
}

fn npcs_seen(npcs: &Npcs, eye: Coords, indexes: &[i32]) -> Vec<NpcMapInfo> {
    let named = indexes.iter().filter_map(|index| npcs.get(*index));
    named.filter(|npc| npc.is_alive() && sees(eye, npc.tile)).map(|npc| npc.map_info()).collect()
}
