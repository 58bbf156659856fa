//! Picking up, dropping and junking items, and their expiry on the ground.

#[cfg(test)]
mod tests;

use eolib::protocol::Coords;
use eolib::protocol::net::ThreeItem;
use eolib::protocol::net::server::*;

use crate::content::notice;
use crate::protocol::MAX_THREE;
use crate::protocol::geometry::distance;
use crate::records::Cause;
use crate::sim::SessionId;
use crate::sim::ledger::{self, Sink, Source};
use crate::sim::scene::{
    Outcome, Refusal, Scene, StoryEvent, appearance, belongings, refuse, status,
};

pub fn pick_up(scene: &mut Scene, session: SessionId, uid: i32) -> Outcome {
    let (player, stack) = (scene.player(session)?, *scene.ground.get(uid).ok_or(Refusal::Ignored)?);
    if distance(player.tile(), stack.tile) > scene.content.rules.reach {
        return refuse(notice::too_far());
    }
    if scene.now_ms < stack.protected_until_ms && stack.owner != player.character.id {
        // Neither eoweb nor EndlessClient knows this packet.
        scene.send(session, &ItemSpecServerPacket {});
        return refuse(notice::protected_item());
    }
    let (from, to) = (Source::Ground { uid }, Sink::Inventory(session));
    let amount = scene.ledger().transfer(Cause::Pickup, stack.item, stack.amount, from, to)?.amount;
    scene.note(StoryEvent::PickedUp { player: session, item: stack.item, amount });
    let (_, weight) = status::carried(scene, session, stack.item)?;
    let taken_item = ThreeItem { id: stack.item, amount };
    scene.send(session, &ItemGetServerPacket { taken_item_index: uid, taken_item, weight });
    scene.show(stack.tile, Some(session), &ItemRemoveServerPacket { item_index: uid });
    // Clients have just removed the whole stack, so what is left is shown afresh.
    if let Some(rest) = scene.ground.get(uid) {
        scene.show(stack.tile, None, &appearance(uid, rest));
    }
    Ok(())
}

/// Drops an item on `tile`, or at the player's feet if `tile` is `None`.
pub fn drop(
    scene: &mut Scene,
    session: SessionId,
    item: i32,
    amount: i32,
    tile: Option<Coords>,
) -> Outcome {
    scene.require_not_in_jail()?;
    let feet = scene.player(session)?.tile();
    let tile = tile.unwrap_or(feet);
    if distance(feet, tile) > scene.content.rules.reach {
        return refuse(notice::too_far());
    }
    if !scene.map.is_walkable(tile) {
        return Err(Refusal::Ignored);
    }
    require_unbound(scene, item)?;
    let (rules, stacks) = (scene.content.rules.economy, scene.ground.tiles());
    if rules.tile_drop_limit.is_some_and(|most| stacks.on(tile).count() >= most)
        || rules.map_drop_limit.is_some_and(|most| scene.ground.stack_count() >= most)
    {
        return refuse(ledger::Refusal::GroundFull);
    }
    let protection_ms = scene.content.rules.player_drop_protection_ms;
    let (from, to) =
        (Source::Inventory(session), Sink::Ground { tile, owner: session, protection_ms });
    let amount = amount.min(rules.drop_stack);
    // A stack is replaced only if nothing but the lack of room keeps this one from being dropped.
    if rules.drops_replace_oldest
        && scene.ledger().movable(item, amount, from, to) == Err(ledger::Refusal::GroundFull)
    {
        make_room_for_loot(scene)?;
    }
    belongings::drop_item(scene, session, Cause::Drop, item, amount, tile, protection_ms)
}

/// Refuses an item that cannot be dropped, junked or traded.
pub(super) fn require_unbound(scene: &Scene, item: i32) -> Outcome {
    let is_bound = scene.content.town.bound_items.contains(&item);
    if is_bound { refuse(notice::lore_item()) } else { Ok(()) }
}

pub fn junk(scene: &mut Scene, session: SessionId, id: i32, amount: i32) -> Outcome {
    require_unbound(scene, id)?;
    let from = Source::Inventory(session);
    let amount =
        scene.ledger().transfer(Cause::Junk, id, amount.min(MAX_THREE), from, Sink::Gone)?.amount;
    let (left, weight) = status::carried(scene, session, id)?;
    let junked_item = ThreeItem { id, amount };
    scene.send(
        session,
        &ItemJunkServerPacket { junked_item, remaining_amount: left.amount, weight },
    );
    Ok(())
}

/// Removes the stacks that have lain too long, and are no longer protected.
pub fn expire_old(scene: &mut Scene) {
    let (now_ms, expiry_ms) = (scene.now_ms, scene.content.rules.item_expiry_ms);
    if expiry_ms == 0 {
        return;
    }
    let stacks = scene.ground.oldest_first();
    let old = stacks.take_while(|(_, it)| it.dropped_at_ms.saturating_add(expiry_ms) <= now_ms);
    let due = old.filter(|(_, stack)| stack.protected_until_ms <= now_ms).map(|(uid, _)| uid);
    for uid in Vec::from_iter(due) {
        // While the store is behind, the remaining stacks wait for a later tick.
        if expire(scene, uid).is_err() {
            break;
        }
    }
}

/// Expires the oldest unprotected stacks of a full map early, so that loot keeps its odds.
pub fn make_room_for_loot(scene: &mut Scene) -> Outcome {
    while scene.ground.is_full(&scene.content.rules) {
        let oldest =
            scene.ground.oldest_first().find(|(_, it)| it.protected_until_ms <= scene.now_ms);
        let (uid, _) = oldest.ok_or(ledger::Refusal::GroundFull)?;
        expire(scene, uid)?;
    }
    Ok(())
}

fn expire(scene: &mut Scene, uid: i32) -> Outcome {
    let stack = *scene.ground.get(uid).ok_or(Refusal::Missing)?;
    scene.ledger().transfer(
        Cause::Expiry,
        stack.item,
        stack.amount,
        Source::Ground { uid },
        Sink::Gone,
    )?;
    scene.show(stack.tile, None, &ItemRemoveServerPacket { item_index: uid });
    Ok(())
}
