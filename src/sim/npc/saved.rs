//! What is saved of an NPC: when it is due, and as which kind. A restart then brings no boss back
//! early, and neither removes a rare NPC nor rolls again for one.

use std::cmp::Reverse;

use super::{Npc, Npcs};
use crate::content::settings::Rules;
use crate::records::{Change, Respawn};
use crate::sim::scene::Scene;

/// Respawns that can be at least this long are saved.
const LONG_RESPAWN_MS: i64 = 60_000;

/// Each slot has this bit. A row without it, from an older release or an import, has an index.
const BY_SPAWN: i32 = 1 << 30;

/// A slot has this bit if the map had the NPC's kind on no other spawn tile. Such a row can follow
/// its spawn to a new tile.
const ONLY_TILE: i32 = 1;

impl Npc {
    fn is_saved(&self, rules: &Rules) -> bool {
        let [_, longest_ms] = self.spawn.respawn_ms(rules);
        longest_ms >= LONG_RESPAWN_MS || self.spawn.rare.is_some()
    }
}

impl Npcs {
    /// Returns the key of an NPC's row. It is made of the spawn's kind and tile and the NPC's number
    /// there, since an edit to another spawn would shift an index.
    fn slot(&self, npc: &Npc) -> i32 {
        let (kind, tile) = (npc.spawn.npc, npc.spawn.tile);
        let mut of_kind =
            self.all.iter().filter(|it| it.spawn.npc == kind && it.summoned.is_none());
        let earlier = of_kind.clone().filter(|it| it.spawn.tile == tile && it.index < npc.index);
        let parts = [kind, tile.x, tile.y, crate::protocol::count(earlier.count())];
        let hash = crc32fast::hash(parts.map(i32::to_le_bytes).as_flattened());
        let only_tile = if of_kind.all(|it| it.spawn.tile == tile) { ONLY_TILE } else { 0 };
        BY_SPAWN | (hash >> 2) as i32 & !ONLY_TILE | only_tile
    }

    fn row(&self, npc: &Npc, rules: &Rules) -> Option<Respawn> {
        let (kind, at_ms) = (npc.next_kind(), npc.respawn_at_ms);
        npc.is_saved(rules).then(|| Respawn { slot: self.slot(npc), npc: kind, at_ms })
    }

    /// Returns the rows that would restore every NPC, less those that have their first roll to come.
    pub(super) fn rows(&self, rules: &Rules, now_ms: i64) -> Vec<Respawn> {
        let is_unrolled = |npc: &Npc| {
            let is_due = !npc.is_alive() && npc.respawn_at_ms <= now_ms;
            is_due && npc.spawn.rare.is_some() && npc.next_is_rare.is_none()
        };
        let npcs = self.all.iter().filter(|npc| !is_unrolled(npc));
        npcs.filter_map(|npc| self.row(npc, rules)).collect()
    }

    pub(super) fn save_respawn(&self, scene: &mut Scene, index: i32) {
        if let Some(respawn) = self.get(index).and_then(|it| self.row(it, &scene.content.rules)) {
            scene.effects.save(Change::Respawn { map: scene.map.id, respawn }, []);
        }
    }

    /// Gives new NPCs what was saved of them.
    pub(super) fn read_rows(&mut self, rows: &[Respawn], rules: &Rules, now_ms: i64) {
        if rows.is_empty() {
            return;
        }
        let mut rows = rows.to_vec();
        rows.sort_by_key(|row| (row.slot & BY_SPAWN == 0, Reverse(row.at_ms)));
        let slots = Vec::from_iter(self.all.iter().map(|npc| self.slot(npc)));
        let mut found = Vec::new();
        for (npc, slot) in self.all.iter().zip(&slots) {
            let is_own = |row: &mut Respawn| {
                row.slot | ONLY_TILE == slot | ONLY_TILE
                    || (row.slot, row.npc) == (npc.index, npc.spawn.npc)
            };
            found.push(Vec::from_iter(rows.extract_if(.., is_own)).first().copied());
        }
        for ((npc, slot), own) in self.all.iter_mut().zip(slots).zip(found) {
            let has_moved = |row: &Respawn| {
                let was_alone = row.slot & ONLY_TILE != 0 || row.slot & BY_SPAWN == 0;
                was_alone && slot & ONLY_TILE != 0 && npc.spawn.kinds().any(|id| id == row.npc)
            };
            let row = own.or_else(|| Some(rows.remove(rows.iter().position(has_moved)?)));
            let Some(row) = row else { continue };
            // The wait is capped at one respawn period, in case the clock or the spawn has changed.
            let [_, longest_ms] = npc.spawn.respawn_ms(rules);
            npc.respawn_at_ms = row.at_ms.min(now_ms + longest_ms);
            npc.next_is_rare = npc.spawn.rare.map(|rare| rare.npc == row.npc);
        }
    }
}
