//! NPCs that are there only during their spawn's hours or event.

use super::{Npc, Npcs, drop_npcs_from_view};
use crate::protocol::BODY_FADES_MS;
use crate::sim::scene::{Scene, StoryEvent};

impl Npc {
    /// Takes the NPC from the view of each player who sees its tile, with no sign of a death.
    pub(super) fn drop_from_views(&self, scene: &mut Scene) {
        for viewer in scene.player_tiles.seeing(self.tile) {
            // eoweb would apply this to the NPC of that index on the map that it is warping to.
            if scene.players.get(&viewer).is_some_and(|player| !player.is_warping)
                && let Some(pending) = scene.players.pending(viewer)
            {
                drop_npcs_from_view(pending, &[self.index]);
            }
        }
    }
}

impl Npcs {
    /// Sends away the NPCs whose time is over, and returns those whose time has begun. A second
    /// call before the next start or end changes nothing, as a replay needs.
    pub(super) fn follow_hours(&mut self, scene: &mut Scene) -> Vec<i32> {
        let now_ms = scene.now_ms;
        let spans = Vec::from_iter(self.all.iter().map(|npc| npc.spawn.times.span_at(now_ms)));
        self.next_start_or_end_ms = spans.iter().map(|it| it.until_ms).fold(i64::MAX, i64::min);
        let is_on = |index: &i32| {
            super::position(*index).and_then(|it| spans.get(it)).is_some_and(|span| span.is_on)
        };
        let (mut leaving, mut begun) = (Vec::new(), Vec::new());
        for (npc, span) in self.all.iter_mut().zip(&spans) {
            let has_a_boss = npc.bosses.is_empty() || npc.bosses.iter().any(is_on);
            let was_away = std::mem::replace(&mut npc.is_away, !(span.is_on && has_a_boss));
            // Each start rolls anew for a rare NPC, even if the map slept through the last end.
            let is_outdated =
                npc.spawn.rare.is_some() && span.is_on && npc.respawn_at_ms < span.since_ms;
            if is_outdated {
                npc.next_is_rare = None;
            }
            if npc.is_alive() {
                leaving.extend((npc.is_away || is_outdated).then_some(npc.index));
            }
            if !npc.is_away && (was_away || is_outdated) && npc.summoned.is_none() {
                begun.push(npc.index);
            }
        }
        self.idle.wake_all();
        leaving.iter().for_each(|index| self.send_away(scene, *index));
        for index in &leaving {
            if self.get(*index).is_some_and(|npc| npc.is_away) {
                self.despawn_children_of(scene, *index);
            }
        }
        if !leaving.is_empty() {
            self.close_dialogs_of_the_gone(scene);
        }
        begun
    }

    /// Takes an NPC off the map. It was not killed, so it has no respawn time to wait out.
    fn send_away(&mut self, scene: &mut Scene, index: i32) {
        let wait_ms = if scene.players.is_empty() { 0 } else { BODY_FADES_MS };
        self.get(index).inspect(|npc| npc.drop_from_views(scene));
        self.take_off_the_map(index, scene.now_ms + wait_ms);
        scene.note(StoryEvent::WentAway { npc: index });
    }

    /// Closes each window whose kind of NPC is no longer on the map.
    pub(super) fn close_dialogs_of_the_gone(&self, scene: &mut Scene) {
        for player in scene.players.values_mut() {
            player.dialog.take_if(|dialog| !self.living().any(|npc| npc.kind.id == dialog.npc));
        }
    }
}
