//! Turns the names that a scenario uses into the ids that packets use.

use super::{Bot, Result};

/// Picks one of the ids that share a name, preferring one that `is_at_hand` accepts. If it accepts
/// none, an id is still returned, so that the server gets to refuse the request.
fn prefer(ids: impl Iterator<Item = i32>, is_at_hand: impl Fn(i32) -> bool) -> Option<i32> {
    ids.min_by_key(|id| !is_at_hand(*id))
}

impl Bot {
    pub(super) fn carried_id(&self, item: &str) -> Result<i32> {
        self.look(|view| view.carried(item).next())
            .map(|(id, _)| id)
            .ok_or_else(|| self.fail(format!("carries no {item:?}")))
    }

    pub(super) fn item_id(&self, item: &str, is_at_hand: impl Fn(i32) -> bool) -> Result<i32> {
        self.look(|view| prefer(view.pubs.item_ids(item), is_at_hand))
            .ok_or_else(|| self.fail(format!("there is no item named {item:?}")))
    }

    pub(super) fn spell_id(&self, spell: &str, is_at_hand: impl Fn(i32) -> bool) -> Result<i32> {
        self.look(|view| prefer(view.pubs.spell_ids(spell), is_at_hand))
            .ok_or_else(|| self.fail(format!("there is no spell named {spell:?}")))
    }

    /// Returns the id of a spell, preferring one that the bot knows.
    pub(super) fn own_spell_id(&self, spell: &str) -> Result<i32> {
        let known = self.look(|view| view.spells.clone());
        self.spell_id(spell, |id| known.contains_key(&id))
    }

    /// Waits until a player is in view, and returns their id.
    pub(super) async fn wait_for_player(&self, player: &str) -> Result<i32> {
        self.rest().await?;
        let what = format!("to see a player named {player:?}");
        self.until(&what, |client| client.view.player_named(player)).await
    }

    /// Waits until an NPC of this name is in view, and returns the index of the nearest.
    pub(super) async fn wait_for_npc(&self, npc: &str) -> Result<i32> {
        self.rest().await?;
        let what = format!("to see an NPC named {npc:?}");
        self.until(&what, |client| client.view.npc_named(npc)).await
    }
}
