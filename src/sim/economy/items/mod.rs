//! Picking up, dropping and junking items, and their expiry on the ground.

#[cfg(test)]
mod tests;

use eolib::protocol::Coords;
use eolib::protocol::net::server::*;
use eolib::protocol::net::{Item, ThreeItem, Weight};

use super::ledger::{Moved, Sink, Source};
use super::replay::StoryEvent;
use super::{MapSim, SessionId};
use crate::content::notice;
use crate::protocol::MAX_THREE;
use crate::protocol::geometry::distance;
use crate::records::GroundRecord;

impl MapSim {
    pub(super) fn pick_up(&mut self, session: SessionId, uid: i32) -> Option<()> {
        let (player, stack) = (self.players.get(&session)?, *self.ground.get(uid)?);
        if distance(player.tile(), stack.tile) > self.content.rules.reach {
            return self.refuse(session, notice::too_far());
        }
        if self.now_ms < stack.protected_until_ms && stack.owner != player.character.id {
            // Neither eoweb nor EndlessClient knows this packet.
            self.send(session, &ItemSpecServerPacket {});
            return self.refuse(session, notice::protected_item());
        }
        let moved = self.transfer(
            stack.item,
            stack.amount,
            Source::Ground { uid },
            Sink::Inventory(session),
        );
        let Moved { amount, .. } = self.or_explain(session, moved)?;
        self.note(StoryEvent::PickedUp { player: session, item: stack.item, amount });
        let (_, weight) = self.left_with(session, stack.item)?;
        self.send(
            session,
            &ItemGetServerPacket {
                taken_item_index: uid,
                taken_item: ThreeItem { id: stack.item, amount },
                weight,
            },
        );
        self.show(stack.tile, Some(session), &ItemRemoveServerPacket { item_index: uid });
        // Clients have just removed the whole stack, so what is left is shown afresh.
        let rest = *self.ground.get(uid)?;
        self.show(stack.tile, None, &appearance(uid, &rest))
    }

    pub(super) fn drop_item(
        &mut self,
        session: SessionId,
        item: i32,
        amount: i32,
        tile: Option<Coords>,
    ) -> Option<()> {
        self.require_liberty(session)?;
        let feet = self.players.get(&session)?.tile();
        let tile = tile.unwrap_or(feet);
        if distance(feet, tile) > self.content.rules.reach {
            return self.refuse(session, notice::too_far());
        }
        self.map.is_walkable(tile).then_some(())?;
        let ground = Sink::Ground {
            tile,
            owner: session,
            protection_ms: self.content.rules.player_drop_protection_ms,
        };
        let moved = self.transfer(item, amount, Source::Inventory(session), ground);
        let (uid, stack) = self.or_explain(session, moved)?.landed?;
        self.note(StoryEvent::Dropped { player: session, item, amount: stack.amount });
        let (Item { amount: remaining_amount, .. }, weight) = self.left_with(session, item)?;
        let dropped_item = ThreeItem { id: item, amount: stack.amount };
        self.send(
            session,
            &ItemDropServerPacket {
                dropped_item,
                remaining_amount,
                item_index: uid,
                coords: tile,
                weight,
            },
        );
        self.show(tile, Some(session), &appearance(uid, &stack))
    }

    pub(super) fn junk(&mut self, session: SessionId, item: i32, amount: i32) -> Option<()> {
        let moved =
            self.transfer(item, amount.min(MAX_THREE), Source::Inventory(session), Sink::Gone);
        let Moved { amount, .. } = self.or_explain(session, moved)?;
        let (Item { amount: remaining_amount, .. }, weight) = self.left_with(session, item)?;
        self.send(
            session,
            &ItemJunkServerPacket {
                junked_item: ThreeItem { id: item, amount },
                remaining_amount,
                weight,
            },
        )
    }

    pub(super) fn expire_items(&mut self) {
        let expiry_ms = self.content.rules.item_expiry_ms;
        if expiry_ms == 0 {
            return;
        }
        let due = self
            .ground
            .oldest_first()
            .take_while(|(_, stack)| stack.dropped_at_ms.saturating_add(expiry_ms) <= self.now_ms);
        let due: Vec<i32> = due
            .filter(|(_, stack)| stack.protected_until_ms <= self.now_ms)
            .map(|(uid, _)| uid)
            .collect();
        for uid in due {
            self.expire(uid);
        }
    }

    /// Loot keeps its odds on a full map: the oldest unclaimed stack expires early instead.
    pub(super) fn make_room_for_loot(&mut self) -> Option<()> {
        while self.ground_is_full() {
            let (uid, _) = self
                .ground
                .oldest_first()
                .find(|(_, stack)| stack.protected_until_ms <= self.now_ms)?;
            self.expire(uid)?;
        }
        Some(())
    }

    fn expire(&mut self, uid: i32) -> Option<()> {
        let stack = *self.ground.get(uid)?;
        self.transfer(stack.item, stack.amount, Source::Ground { uid }, Sink::Gone).ok()?;
        self.show(stack.tile, None, &ItemRemoveServerPacket { item_index: uid })
    }

    /// What a player now carries of an item, and in all.
    pub(super) fn left_with(&self, session: SessionId, id: i32) -> Option<(Item, Weight)> {
        let character = self.character(session)?;
        Some((Item { id, amount: character.holdings.amount(id) }, character.weight(&self.content)))
    }
}

pub(super) fn appearance(uid: i32, stack: &GroundRecord) -> ItemAddServerPacket {
    ItemAddServerPacket {
        item_id: stack.item,
        item_index: uid,
        item_amount: stack.amount,
        coords: stack.tile,
    }
}
