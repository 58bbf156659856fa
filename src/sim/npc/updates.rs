//! Gathers what NPCs did in one tick into one `Npc_Player` packet for each viewer.

use std::collections::BTreeMap;

use eolib::protocol::Coords;
use eolib::protocol::net::server::{
    NpcAgreeServerPacket, NpcPlayerServerPacket, NpcSpecServerPacket, NpcUpdateAttack,
    PlayerKilledState,
};
use smallvec::SmallVec;

use super::{Npc, Npcs};
use crate::protocol::geometry::{FURTHEST_VIEW, OUT_OF_VIEW, sees};
use crate::protocol::{self, Bundle, Packet, encode, text};
use crate::sim::SessionId;
use crate::sim::grid::Grid;
use crate::sim::scene::decision::Intent;
use crate::sim::scene::{Players, Scene};

/// This limit leaves room in a frame for every NPC of a map to step or attack as well.
const MAX_CHAT_BYTES: usize = 60_000;

/// One packet has at most a blow for each NPC of a map. Areas that hit a crowd can deal more.
const MAX_ATTACK_BYTES: usize = 9 * protocol::MAX_CHAR as usize;

/// eoweb loses an NPC's step if its next act arrives within 120 ms. The rest allows for the network.
const BETWEEN_ACTS_MS: i64 = 200;

/// An NPC as `Npc_Agree` lists it.
type Entrance = [u8; 6];

#[derive(Clone, Default)]
struct ViewerUpdate {
    /// The NPCs that step into view, which the client would otherwise have to ask about.
    entrances: SmallVec<[Entrance; 8]>,
    /// The indexes of the NPCs that step out of view.
    exits: SmallVec<[i32; 8]>,
    steps: Vec<u8>,
    attacks: Vec<u8>,
    chats: Vec<u8>,
    was_attacked: bool,
    /// Whether something may soon follow that a client would get wrong, if this were shown late.
    is_urgent: bool,
}

impl ViewerUpdate {
    fn tell(&mut self, pending: &mut Bundle, vitals: &[u8]) {
        use {NpcAgreeServerPacket as Agree, NpcPlayerServerPacket as Acts};
        let Self { entrances, exits, steps, attacks, chats, .. } = self;
        steps.extend(exits.iter().flat_map(|index| drop_npc_from_view(pending, *index)));
        if !entrances.is_empty() {
            let count = encode::<1>(protocol::count(entrances.len()));
            pending.push_parts(Agree::FAMILY, Agree::ACTION, &[&count, entrances.as_flattened()]);
        }
        let mut batches = attacks.chunks(MAX_ATTACK_BYTES);
        let attacks = batches.next_back().unwrap_or_default();
        for earlier in batches {
            pending.push_parts(Acts::FAMILY, Acts::ACTION, &[&[0xFF], earlier, &[0xFF; 2]]);
        }
        if steps.len() + attacks.len() + chats.len() + vitals.len() > 0 {
            let body = [steps, &[0xFF][..], attacks, &[0xFF], chats, &[0xFF], vitals];
            pending.push_parts(Acts::FAMILY, Acts::ACTION, &body);
        }
    }

    fn is_empty(&self) -> bool {
        let Self { entrances, exits, steps, attacks, chats, was_attacked, .. } = self;
        entrances.len() + exits.len() + steps.len() + attacks.len() + chats.len() == 0
            && !was_attacked
    }

    /// Empties the buffers, and keeps their memory.
    fn clear(&mut self) {
        let Self { entrances, exits, steps, attacks, chats, was_attacked, is_urgent } = self;
        entrances.clear();
        exits.clear();
        (*was_attacked, *is_urgent) = (false, false);
        [steps, attacks, chats].into_iter().for_each(Vec::clear);
    }
}

/// What each viewer is to be told of a tick. Each record is encoded once, and copied to every
/// viewer who sees it. The encoding is done by hand, since eolib would allocate for each record.
#[derive(Clone, Default)]
pub(super) struct Updates {
    viewers: BTreeMap<SessionId, ViewerUpdate>,
    has_news: bool,
}

impl Updates {
    fn seen_by(&mut self, viewer: SessionId) -> &mut ViewerUpdate {
        self.has_news = true;
        self.viewers.entry(viewer).or_default()
    }

    pub fn step(&mut self, scene: &Scene, from: Coords, npc: &Npc) {
        let [[index], [x], [y], [direction]] =
            [npc.index, npc.tile.x, npc.tile.y, npc.direction.into()].map(encode::<1>);
        let [id0, id1] = encode(npc.kind.id);
        let least_period_ms = scene.players.witness_delay_ms() + BETWEEN_ACTS_MS;
        let is_quick = npc.act_period_ms.is_some_and(|ms| ms < least_period_ms);
        for (viewer, eye) in scene.player_tiles.within(from, FURTHEST_VIEW + 1) {
            let (was_in_view, is_in_view) = (sees(eye, from), sees(eye, npc.tile));
            if !(was_in_view || is_in_view) {
                continue;
            }
            let seen = self.seen_by(viewer);
            seen.is_urgent |= is_quick;
            if is_in_view {
                seen.entrances.extend((!was_in_view).then_some([index, id0, id1, x, y, direction]));
                seen.steps.extend([index, x, y, direction]);
            } else {
                seen.exits.push(npc.index);
            }
        }
    }

    pub fn attack(
        &mut self,
        players: &Grid<SessionId>,
        tile: Coords,
        victim: SessionId,
        hit: &NpcUpdateAttack,
    ) {
        let [[index], [killed], [direction], [health]] =
            [hit.npc_index, hit.killed.into(), hit.direction.into(), hit.hp_percentage]
                .map(encode::<1>);
        let ([id0, id1], [low, middle, high]) = (encode(hit.player_id), encode(hit.damage));
        let record = [index, killed, direction, id0, id1, low, middle, high, health];
        for viewer in players.seeing(tile) {
            let seen = self.seen_by(viewer);
            seen.attacks.extend(record);
            seen.is_urgent |= hit.killed == PlayerKilledState::Killed;
        }
        self.seen_by(victim).was_attacked = true;
    }

    pub fn chat(&mut self, players: &Grid<SessionId>, npc: &Npc, line: &str) {
        let line = text::to_bytes(line);
        let head = [npc.index, protocol::count(line.len())].map(encode::<1>);
        for viewer in players.seeing(npc.tile) {
            let seen = self.seen_by(viewer);
            if seen.chats.len() < MAX_CHAT_BYTES {
                seen.chats.extend(head.as_flattened());
                seen.chats.extend_from_slice(&line);
            }
        }
    }

    /// Queues each viewer's packets, and returns the players who were killed.
    pub fn deliver(&mut self, players: &mut Players) -> Vec<SessionId> {
        let mut killed = Vec::new();
        if std::mem::take(&mut self.has_news) {
            self.viewers.retain(|session, seen| {
                if seen.is_empty() {
                    return players.has(*session);
                }
                let Some(player) = players.get(session) else { return false };
                let standing = seen.was_attacked.then_some(player.character.standing);
                killed.extend(standing.filter(|it| it.hp == 0).map(|_| *session));
                let vitals = standing.map(|it| [it.hp, it.tp].map(encode::<2>));
                let vitals = vitals.as_ref().map_or(&[][..], |vitals| vitals.as_flattened());
                let can_wait = !(seen.was_attacked || seen.is_urgent);
                // eoweb would apply a late step to the NPC of that index on the next map.
                if !player.is_warping
                    && let Some(pending) = players.queue(*session, can_wait)
                {
                    seen.tell(pending, vitals);
                }
                seen.clear();
                true
            });
        }
        killed
    }
}

/// Takes an NPC from a view with no sign of a death. The step that this returns must follow in
/// an `Npc_Player`.
///
/// EndlessClient silently removes an NPC when an `Npc_Spec` ends after the index. eoweb treats that
/// packet as a death, unless a step arrives before its next frame.
fn drop_npc_from_view(pending: &mut Bundle, index: i32) -> [u8; 4] {
    use NpcSpecServerPacket as Spec;
    let no_killer = [&encode::<2>(0)[..], &encode::<1>(0), &encode::<2>(index)];
    pending.push_parts(Spec::FAMILY, Spec::ACTION, &no_killer);
    [index, OUT_OF_VIEW.x, OUT_OF_VIEW.y, 0].map(|number| encode::<1>(number)[0])
}

/// Takes NPCs from a player's view with no sign of a death.
pub fn drop_npcs_from_view(pending: &mut Bundle, indexes: &[i32]) {
    use NpcPlayerServerPacket as Acts;
    if !indexes.is_empty() {
        let steps: SmallVec<[_; 16]> =
            indexes.iter().map(|index| drop_npc_from_view(pending, *index)).collect();
        pending.push_parts(Acts::FAMILY, Acts::ACTION, &[steps.as_flattened(), &[0xFF; 3]]);
    }
}

impl Npcs {
    /// Says whether an NPC's last act was a step, and came after `since_ms`.
    pub fn has_stepped(&self, index: i32, since_ms: i64) -> bool {
        self.get(index).is_some_and(|npc| {
            let acted_ms = npc.next_act_ms - npc.act_period_ms.unwrap_or(0);
            matches!(npc.decision.intent, Intent::Step(_)) && acted_ms > since_ms
        })
    }
}
