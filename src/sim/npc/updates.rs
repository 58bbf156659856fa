//! Gathers what NPCs did in one tick into one `Npc_Player` packet for each viewer.

use std::collections::BTreeMap;

use eolib::protocol::Coords;
use eolib::protocol::net::server::{NpcPlayerServerPacket, NpcUpdateAttack};

use super::Npc;
use crate::packet::{self, Packet, encode, text};
use crate::sim::SessionId;
use crate::sim::grid::Grid;
use crate::sim::presence::Player;

/// Leaves room in a frame for every NPC of a map to step or attack as well.
const MAX_CHAT_BYTES: usize = 60_000;

#[derive(Clone, Default)]
struct Seen {
    steps: Vec<u8>,
    attacks: Vec<u8>,
    chats: Vec<u8>,
    was_attacked: bool,
}

impl Seen {
    /// Leaves it empty, with its room.
    fn tell(&mut self, player: &mut Player) {
        let Self { steps, attacks, chats, was_attacked } = self;
        let vitals = [player.character.standing.hp, player.character.standing.tp].map(encode::<2>);
        let vitals = if std::mem::take(was_attacked) { vitals.as_flattened() } else { &[] };
        if steps.len() + attacks.len() + chats.len() + vitals.len() > 0 {
            let body = [steps, &[0xFF][..], attacks, &[0xFF], chats, &[0xFF], vitals];
            player.pending.push_parts(
                NpcPlayerServerPacket::FAMILY,
                NpcPlayerServerPacket::ACTION,
                &body,
            );
        }
        [steps, attacks, chats].into_iter().for_each(Vec::clear);
    }
}

/// Each record is encoded once, and copied to those who see it. That is done by hand, since
/// eolib would allocate for each.
#[derive(Clone, Default)]
pub(super) struct Updates {
    viewers: BTreeMap<SessionId, Seen>,
    has_news: bool,
}

impl Updates {
    fn add(&mut self, viewers: impl Iterator<Item = SessionId>, mut add: impl FnMut(&mut Seen)) {
        self.has_news = true;
        viewers.for_each(|viewer| add(self.viewers.entry(viewer).or_default()));
    }

    pub fn step(&mut self, players: &Grid<SessionId>, from: Coords, npc: &Npc) {
        let record = [npc.index, npc.tile.x, npc.tile.y, npc.direction.into()].map(encode::<1>);
        self.add(players.remembering(from), |seen| seen.steps.extend(record.as_flattened()));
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
        self.add(players.seeing(tile), |seen| seen.attacks.extend(record));
        self.viewers.entry(victim).or_default().was_attacked = true;
    }

    pub fn chat(&mut self, players: &Grid<SessionId>, npc: &Npc, line: &str) {
        let line = text::to_bytes(line);
        let head = [npc.index, packet::count(line.len())].map(encode::<1>);
        self.add(players.seeing(npc.tile), |seen| {
            if seen.chats.len() < MAX_CHAT_BYTES {
                seen.chats.extend(head.as_flattened());
                seen.chats.extend_from_slice(&line);
            }
        });
    }

    /// Returns the players who were killed.
    pub fn deliver(&mut self, players: &mut BTreeMap<SessionId, Player>) -> Vec<SessionId> {
        let mut killed = Vec::new();
        if std::mem::take(&mut self.has_news) {
            self.viewers.retain(|session, seen| {
                let Some(player) = players.get_mut(session) else { return false };
                let has_died = seen.was_attacked && player.character.standing.hp == 0;
                killed.extend(has_died.then_some(*session));
                seen.tell(player);
                true
            });
        }
        killed
    }
}
