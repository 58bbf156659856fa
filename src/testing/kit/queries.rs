//! What a test can read of a map, and of what its players were sent.

use eolib::protocol::net::server::*;

use super::{GOLD, TestGame};
use crate::content::Spot;
use crate::protocol::Raw;
use crate::protocol::geometry::pair;
use crate::records::{Change, QuestProgress};
use crate::sim::internals::Npc;
use crate::sim::{Character, Mail, SessionId};

impl TestGame {
    pub fn id(&self, session: SessionId) -> i32 {
        self.map.scene().players[&session].id
    }

    pub fn character(&mut self, session: SessionId) -> &mut Character {
        &mut self.map.parts_mut().0.players.get_mut(&session).unwrap().character
    }

    pub fn tile(&self, session: SessionId) -> (i32, i32) {
        pair(self.map.scene().players[&session].tile())
    }

    pub fn hp(&mut self, session: SessionId) -> i32 {
        self.character(session).standing.hp
    }

    pub fn holds<const N: usize>(&self, session: SessionId, items: [i32; N]) -> [i32; N] {
        items.map(|item| self.map.scene().holdings(session).unwrap().amount(item))
    }

    pub fn gold(&self, session: SessionId) -> i32 {
        self.holds(session, [GOLD])[0]
    }

    /// Returns the id of the player's open dialog, or 0.
    pub fn dialog(&self, session: SessionId) -> i32 {
        match self.map.scene().players.get(&session).and_then(|player| player.dialog) {
            Some(dialog) => dialog.id,
            _ => 0,
        }
    }

    pub fn progress_in(&self, session: SessionId, quest: i32) -> Option<&QuestProgress> {
        self.map.scene().holdings(session).ok()?.belongings().quests.get(&quest)
    }

    pub fn finished_quests(&self, session: SessionId) -> Vec<String> {
        let scene = self.map.scene();
        scene.character(session).unwrap().finished_quests(&scene.content)
    }

    pub fn npc(&mut self, index: i32) -> &mut Npc {
        self.map.parts_mut().1.get_mut(index).unwrap()
    }

    pub fn npc_tile(&mut self, index: i32) -> (i32, i32) {
        pair(self.npc(index).tile)
    }

    /// Returns all that a player sees.
    pub fn nearby(&mut self, session: SessionId) -> NearbyInfo {
        let (scene, npcs) = self.map.parts_mut();
        scene.in_view(npcs, session, |_| true).unwrap()
    }

    /// Returns each stack on the ground as `(uid, item, amount)`, oldest first.
    pub fn ground(&self) -> Vec<(i32, i32, i32)> {
        self.map
            .scene()
            .ground
            .oldest_first()
            .map(|(uid, stack)| (uid, stack.item, stack.amount))
            .collect()
    }

    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        self.batches.iter().flatten()
    }

    /// Returns the spots that players have been sent to.
    pub fn warps(&self) -> Vec<Spot> {
        self.mail
            .iter()
            .filter_map(|(_, mail)| if let Mail::Warp(to) = mail { Some(*to) } else { None })
            .collect()
    }

    /// Takes everything that has reached a player, and returns the packets' names.
    pub fn names(&mut self, session: SessionId) -> Vec<String> {
        self.packets(session).iter().map(Raw::to_string).collect()
    }

    pub fn refusals(&mut self, session: SessionId) -> Vec<String> {
        self.take::<MessageOpenServerPacket>(session).into_iter().map(|it| it.message).collect()
    }

    /// Takes what the server has said to a player in chat.
    pub fn heard(&mut self, session: SessionId) -> Vec<String> {
        self.take::<TalkServerServerPacket>(session).into_iter().map(|it| it.message).collect()
    }

    pub fn hits(&mut self, session: SessionId) -> Vec<NpcUpdateAttack> {
        self.take::<NpcPlayerServerPacket>(session)
            .into_iter()
            .flat_map(|update| update.attacks)
            .collect()
    }

    /// Takes the hits that a player has seen, and returns the victims' player ids.
    pub fn victims(&mut self, session: SessionId) -> Vec<i32> {
        self.hits(session).iter().map(|hit| hit.player_id).collect()
    }

    pub fn steps(&mut self, session: SessionId) -> Vec<NpcUpdatePosition> {
        self.take::<NpcPlayerServerPacket>(session)
            .into_iter()
            .flat_map(|update| update.positions)
            .collect()
    }
}
