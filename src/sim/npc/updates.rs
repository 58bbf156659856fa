//! Gathers what NPCs did in one tick into one `Npc_Player` packet for each viewer.

use std::collections::BTreeMap;

use eolib::protocol::Coords;
use eolib::protocol::net::server::{NpcPlayerServerPacket, NpcUpdateAttack, NpcUpdatePosition};

use super::Npc;
use crate::packet::{self, Raw, text};
use crate::sim::SessionId;
use crate::sim::grid::Grid;
use crate::sim::presence::Player;

/// Leaves room in a frame for every NPC of a map to step or attack as well.
const MAX_CHAT_BYTES: usize = 60_000;

#[derive(Default)]
struct Seen {
    steps: Vec<u8>,
    attacks: Vec<u8>,
    chats: Vec<u8>,
    was_attacked: bool,
}

/// Each record is serialized once, and copied to those who see it.
#[derive(Default)]
pub(super) struct Updates(BTreeMap<SessionId, Seen>);

impl Updates {
    fn add(&mut self, viewers: impl Iterator<Item = SessionId>, mut add: impl FnMut(&mut Seen)) {
        viewers.for_each(|viewer| add(self.0.entry(viewer).or_default()));
    }

    pub fn step(&mut self, players: &Grid<SessionId>, from: Coords, npc: &Npc) {
        let step =
            NpcUpdatePosition { npc_index: npc.index, coords: npc.tile, direction: npc.direction };
        let record = packet::serialize(&step).unwrap_or_default();
        self.add(players.remembering(from), |seen| seen.steps.extend(&record));
    }

    pub fn attack(
        &mut self,
        players: &Grid<SessionId>,
        tile: Coords,
        victim: SessionId,
        hit: &NpcUpdateAttack,
    ) {
        let record = packet::serialize(hit).unwrap_or_default();
        self.add(players.seeing(tile), |seen| seen.attacks.extend(&record));
        self.0.entry(victim).or_default().was_attacked = true;
    }

    pub fn chat(&mut self, players: &Grid<SessionId>, npc: &Npc, line: &str) {
        // By hand, because eolib announces the line's length in UTF-8.
        let line = text::to_bytes(line);
        let record = [
            &packet::encode::<1>(npc.index)[..],
            &packet::encode::<1>(packet::count(line.len())),
            &line,
        ]
        .concat();
        self.add(players.seeing(npc.tile), |seen| {
            if seen.chats.len() < MAX_CHAT_BYTES {
                seen.chats.extend(&record);
            }
        });
    }

    /// Returns the players who were killed.
    pub fn deliver(self, players: &mut BTreeMap<SessionId, Player>) -> Vec<SessionId> {
        let mut killed = Vec::new();
        for (session, seen) in self.0 {
            let Some(player) = players.get_mut(&session) else { continue };
            let mut body = [seen.steps, seen.attacks, seen.chats, Vec::new()].join(&0xFF);
            if seen.was_attacked {
                let standing = &player.character.standing;
                body.extend([standing.hp, standing.tp].map(packet::encode::<2>).as_flattened());
                killed.extend((standing.hp == 0).then_some(session));
            }
            player.pending.push(Raw::with_body::<NpcPlayerServerPacket>(body));
        }
        killed
    }
}
