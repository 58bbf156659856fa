//! Taking off and dropping items, which a player may choose to do, and a death may force.

use eolib::protocol::Coords;
use eolib::protocol::net::ThreeItem;
use eolib::protocol::net::server::*;
use eolib::protocol::r#pub::ItemSpecial;

use super::{Outcome, Player, Refusal, Scene, StoryEvent, appearance, status};
use crate::protocol::Packet;
use crate::records::Cause;
use crate::sim::SessionId;
use crate::sim::character::outfit;
use crate::sim::ledger::{Sink, Source};

pub fn take_off(scene: &mut Scene, session: SessionId, item_id: i32, side: i32) -> Outcome {
    let worn = &scene.holdings(session)?.belongings().worn;
    let (slot, sub_loc) = outfit::slot_of_worn(worn, item_id, side).ok_or(Refusal::Ignored)?;
    scene.ledger().transfer(
        Cause::Gear,
        item_id,
        1,
        Source::Worn(session, slot),
        Sink::InventoryIgnoringWeight(session),
    )?;
    show_change(scene, session, outfit::is_visible(slot), |change, stats| {
        PaperdollRemoveServerPacket { change, item_id, sub_loc, stats }
    })
}

/// Works out the stats that new gear gives, sends the `reply`, and shows onlookers the new look.
pub fn show_change<P: Packet>(
    scene: &mut Scene,
    session: SessionId,
    is_visible: bool,
    reply: impl FnOnce(AvatarChange, CharacterStatsEquipmentChange) -> P,
) -> Outcome {
    let Player { id, character, .. } = scene.players.edit(session)?;
    let before = character.stats;
    character.work_out_stats(&scene.content);
    let equipment = character.attire(&scene.content).change();
    let change = AvatarChange {
        player_id: *id,
        change_type: AvatarChangeType::Equipment,
        sound: false,
        change_type_data: Some(AvatarChangeChangeTypeData::Equipment(
            AvatarChangeChangeTypeDataEquipment { equipment },
        )),
    };
    let reply = reply(change.clone(), character.stats.with_gear());
    scene.send(session, &reply);
    status::tell_max_weight(scene, session, before)?;
    if is_visible {
        scene.show_others(session, &AvatarAgreeServerPacket { change });
    }
    Ok(())
}

/// Puts up to `amount` of an item on a tile, where only this player can take it at first.
pub fn drop_item(
    scene: &mut Scene,
    session: SessionId,
    cause: Cause,
    item: i32,
    amount: i32,
    tile: Coords,
    protection_ms: i64,
) -> Outcome {
    let ground = Sink::Ground { tile, owner: session, protection_ms };
    let moved = scene.ledger().transfer(cause, item, amount, Source::Inventory(session), ground)?;
    let (uid, stack) = moved.landed.ok_or(Refusal::Missing)?;
    scene.note(StoryEvent::Dropped { player: session, item, amount: stack.amount });
    let (left, weight) = status::carried(scene, session, item)?;
    let dropped = ItemDropServerPacket {
        dropped_item: ThreeItem { id: item, amount: stack.amount },
        remaining_amount: left.amount,
        item_index: uid,
        coords: tile,
        weight,
    };
    scene.send(session, &dropped);
    scene.show(tile, Some(session), &appearance(uid, &stack));
    Ok(())
}

/// Drops all that a dead player wears and carries at their feet. Lore, curses and bound items stay
/// with them, as does whatever the ground has no room for.
pub(super) fn drop_everything(scene: &mut Scene, session: SessionId) -> Outcome {
    let content = scene.content.clone();
    let (player, protection_ms) = (scene.player(session)?, content.rules.death_drop_protection_ms);
    let (tile, worn) = (player.tile(), player.character.holdings.belongings().worn);
    let can_drop = |item: &i32| {
        let special = content.items.get(item).map(|record| record.special);
        special.is_some_and(|it| it != ItemSpecial::Lore)
            && !content.town.bound_items.contains(item)
    };
    // A large amount takes several stacks.
    let drop_all = |scene: &mut Scene, item| {
        while drop_item(scene, session, Cause::Death, item, i32::MAX, tile, protection_ms).is_ok() {
        }
    };
    // The inventory is emptied first, so that it has room for what comes off.
    let carried = scene.holdings(session)?.items().map(|(item, _)| item).filter(can_drop);
    Vec::from_iter(carried).into_iter().for_each(|item| drop_all(scene, item));
    for item in worn.into_iter().filter(can_drop) {
        if take_off(scene, session, item, 0).is_ok() {
            drop_all(scene, item);
        }
    }
    Ok(())
}
