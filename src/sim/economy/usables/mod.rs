//! Potions, scrolls, dyes and the other items that are used up.

#[cfg(test)]
mod tests;

use eolib::protocol::net::server::{ItemReplyServerPacketItemTypeData as Data, *};
use eolib::protocol::r#pub::{EifRecord, ItemType};

use super::gear;
use crate::content::{Spot, notice};
use crate::protocol::geometry::at;
use crate::protocol::{MAX_CHAR, MAX_SHORT};
use crate::records::{Cause, Looks};
use crate::sim::SessionId;
use crate::sim::ledger::{Sink, Source};
use crate::sim::scene::{Outcome, QuestEvent, Refusal, Scene, belongings, changes, refuse, status};

pub fn use_item(scene: &mut Scene, session: SessionId, item_id: i32) -> Outcome {
    let content = scene.content.clone();
    let record = content.items.get(&item_id).ok_or(Refusal::Ignored)?;
    if scene.holdings(session)?.amount(item_id) == 0 {
        return Err(Refusal::reply(&ItemAgreeServerPacket { item_id }));
    }
    match record.r#type {
        ItemType::Heal => drink(scene, session, item_id, record),
        ItemType::Teleport => read_scroll(scene, session, item_id, record),
        ItemType::ExpReward => claim_experience(scene, session, item_id, record.spec1),
        ItemType::HairDye => dye_hair(scene, session, item_id, record.spec1.min(MAX_CHAR)),
        ItemType::EffectPotion => show_effect(scene, session, item_id, record.spec1.min(MAX_SHORT)),
        ItemType::CureCurse => cure(scene, session, item_id),
        ItemType::Alcohol => {
            use_up(scene, session, item_id)?;
            tell_used(scene, session, item_id, ItemType::Alcohol, None)
        }
        _ => refuse(notice::not_usable()),
    }
}

/// Takes one of an item, unless it is reusable. It must be there to be spent in either case.
pub(super) fn use_up(scene: &mut Scene, session: SessionId, item: i32) -> Outcome {
    let (from, to) = (Source::Inventory(session), Sink::Gone);
    if scene.content.town.reusable_items.contains(&item) {
        scene.ledger().movable(item, 1, from, to)?;
    } else {
        scene.ledger().transfer(Cause::Use, item, 1, from, to)?;
    }
    scene.players.note_for_quests(session, QuestEvent::UsedItem(item));
    Ok(())
}

fn tell_used(
    scene: &mut Scene,
    session: SessionId,
    item: i32,
    item_type: ItemType,
    item_type_data: Option<Data>,
) -> Outcome {
    let (used_item, weight) = status::carried(scene, session, item)?;
    scene.send(session, &ItemReplyServerPacket { item_type, used_item, weight, item_type_data });
    Ok(())
}

fn drink(scene: &mut Scene, session: SessionId, item: i32, record: &EifRecord) -> Outcome {
    let character = scene.character(session)?;
    let hp_gain = record.hp.min(character.stats.max_hp - character.standing.hp);
    let tp_gain = record.tp.min(character.stats.max_tp - character.standing.tp);
    if hp_gain == 0 && tp_gain == 0 {
        return refuse(notice::no_need());
    }
    use_up(scene, session, item)?;
    let player = scene.players.edit(session)?;
    let standing = &mut player.character.standing;
    (standing.hp, standing.tp) = (standing.hp + hp_gain, standing.tp + tp_gain);
    let data = ItemReplyServerPacketItemTypeDataHeal { hp_gain, hp: standing.hp, tp: standing.tp };
    // The HP is saved with the potion's use, so that a crash cannot undo only one of them.
    player.save_standing(scene.now_ms, &mut scene.effects);
    let (player_id, hp_percentage) = (player.id, player.character.hp_percentage());
    tell_used(scene, session, item, ItemType::Heal, Some(Data::Heal(data)))?;
    if hp_gain > 0 {
        scene.show_others(
            session,
            &RecoverAgreeServerPacket { player_id, heal_hp: hp_gain, hp_percentage },
        );
    }
    Ok(())
}

fn read_scroll(scene: &mut Scene, session: SessionId, item: i32, record: &EifRecord) -> Outcome {
    let to = match record.spec1 {
        0 => scene.character(session)?.home(&scene.content),
        map => Spot { map, tile: at(record.spec2, record.spec3) },
    };
    if scene.map.fixtures.forbids_scrolls || scene.is_the_jail() {
        return refuse(notice::no_scrolls_here());
    }
    if !scene.has_spot(to) {
        return refuse(notice::scroll_leads_nowhere());
    }
    use_up(scene, session, item)?;
    tell_used(scene, session, item, ItemType::Teleport, None)?;
    scene.send_to(session, to, WarpEffect::Scroll)
}

fn claim_experience(scene: &mut Scene, session: SessionId, item: i32, gain: i32) -> Outcome {
    use_up(scene, session, item)?;
    let levelled = changes::award_experience(scene, session, gain)?;
    let (experience, new) = scene.character(session)?.experience_and_level();
    let data = ItemReplyServerPacketItemTypeDataExpReward {
        experience,
        level_up: if levelled { new.level } else { 0 },
        stat_points: new.stat_points,
        skill_points: new.skill_points,
        max_hp: new.max_hp,
        max_tp: new.max_tp,
        max_sp: new.max_sp,
    };
    tell_used(scene, session, item, ItemType::ExpReward, Some(Data::ExpReward(data)))?;
    if levelled { status::show_new_level(scene, session) } else { Ok(()) }
}

fn dye_hair(scene: &mut Scene, session: SessionId, item: i32, hair_color: i32) -> Outcome {
    use_up(scene, session, item)?;
    let looks = Looks { hair_color, ..scene.character(session)?.looks };
    changes::set_looks(scene, session, looks)?;
    let change = AvatarChange {
        player_id: scene.player(session)?.id,
        change_type: AvatarChangeType::HairColor,
        sound: false,
        change_type_data: Some(AvatarChangeChangeTypeData::HairColor(
            AvatarChangeChangeTypeDataHairColor { hair_color },
        )),
    };
    let data = Data::HairDye(ItemReplyServerPacketItemTypeDataHairDye { hair_color });
    tell_used(scene, session, item, ItemType::HairDye, Some(data))?;
    scene.show_others(session, &AvatarAgreeServerPacket { change });
    Ok(())
}

fn show_effect(scene: &mut Scene, session: SessionId, item: i32, effect_id: i32) -> Outcome {
    use_up(scene, session, item)?;
    let data = Data::EffectPotion(ItemReplyServerPacketItemTypeDataEffectPotion { effect_id });
    tell_used(scene, session, item, ItemType::EffectPotion, Some(data))?;
    let effects = vec![PlayerEffect { player_id: scene.player(session)?.id, effect_id }];
    scene.show_others(session, &EffectPlayerServerPacket { effects });
    Ok(())
}

fn cure(scene: &mut Scene, session: SessionId, item: i32) -> Outcome {
    gear::lift_curses(scene, session, item)?;
    let (used_item, weight) = status::carried(scene, session, item)?;
    belongings::show_change(scene, session, true, |_, stats| {
        let item_type_data =
            Some(Data::CureCurse(ItemReplyServerPacketItemTypeDataCureCurse { stats }));
        ItemReplyServerPacket { item_type: ItemType::CureCurse, used_item, weight, item_type_data }
    })
}
