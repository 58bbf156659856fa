//! Edits packets for a client whose files are older than the world.
//!
//! EndlessClient disconnects at an id that its files lack, and eoweb errs or draws nothing.

use eolib::protocol::net::server::{
    InitInitServerPacketReplyCodeData as Init, WelcomeReplyServerPacketWelcomeCodeData as Welcome,
    *,
};

use crate::protocol::{Packet, Raw};
use crate::sim::MissingIds;

/// A packet on its way through the edits. It is `None` once it has been dropped.
struct Draft(Option<Raw>);

impl Draft {
    /// Applies a change to a packet of one kind.
    fn edit<P: Packet>(self, change: impl FnOnce(&mut P)) -> Self {
        self.replace(|mut packet: P| {
            change(&mut packet);
            Some(Raw::of(&packet))
        })
    }

    fn drop_if<P: Packet>(self, names_one: impl FnOnce(P) -> bool) -> Self {
        self.replace(|packet| names_one(packet).then_some(None))
    }

    /// Replaces a packet of one kind with the result of `other`. The packet is unchanged if `other`
    /// returns `None`.
    fn replace<P: Packet>(self, other: impl FnOnce(P) -> Option<Option<Raw>>) -> Self {
        self.0.as_ref().and_then(Raw::read).and_then(other).map_or(self, Self)
    }
}

/// Returns the packet without the missing ids, or `None` if nothing is left of it.
pub(super) fn leave_out(missing: &MissingIds, raw: Raw) -> Option<Raw> {
    [surroundings, items, spells, classes]
        .iter()
        .fold(Draft(Some(raw)), |draft, edits| edits(draft, missing))
        .0
}

/// Clients take a 0 for no item or no class.
fn clear(id: &mut i32, is_missing: impl Fn(i32) -> bool) {
    if is_missing(*id) {
        *id = 0;
    }
}

fn surroundings(draft: Draft, missing: &MissingIds) -> Draft {
    let MissingIds { items, npcs, spells, classes, .. } = missing;
    let nearby = |nearby: &mut NearbyInfo| {
        nearby.npcs.retain(|npc| !npcs.contains(npc.id));
        nearby.items.retain(|stack| !items.contains(stack.id));
        for other in &mut nearby.characters {
            clear(&mut other.class_id, |id| classes.contains(id));
        }
    };
    let loot = |kill: &mut NpcKilledData| {
        if items.contains(kill.drop_id) {
            (kill.drop_index, kill.drop_id, kill.drop_amount) = (0, 0, 0);
        }
    };
    draft
        .edit(|it: &mut WelcomeReplyServerPacket| {
            if let Some(Welcome::EnterGame(data)) = &mut it.welcome_code_data {
                data.items.retain(|item| !items.contains(item.id));
                data.spells.retain(|spell| !spells.contains(spell.id));
                nearby(&mut data.nearby);
            }
        })
        .edit(|it: &mut WarpAgreeServerPacket| nearby(&mut it.nearby))
        .edit(|it: &mut RefreshReplyServerPacket| nearby(&mut it.nearby))
        .edit(|it: &mut RangeReplyServerPacket| nearby(&mut it.nearby))
        .edit(|it: &mut PlayersAgreeServerPacket| nearby(&mut it.nearby))
        .edit(|it: &mut NpcAgreeServerPacket| it.npcs.retain(|npc| !npcs.contains(npc.id)))
        .drop_if(|it: NpcAgreeServerPacket| it.npcs.is_empty())
        .drop_if(|it: NpcJunkServerPacket| npcs.contains(it.npc_id))
        .drop_if(|it: ItemAddServerPacket| items.contains(it.item_id))
        // An `Npc_Spec` with no drop must stay as short as it is.
        .replace(|mut it: NpcSpecServerPacket| {
            items.contains(it.npc_killed_data.drop_id).then(|| {
                loot(&mut it.npc_killed_data);
                Raw::of(&it)
            })
        })
        .edit(|it: &mut NpcAcceptServerPacket| loot(&mut it.npc_killed_data))
        .edit(|it: &mut CastSpecServerPacket| loot(&mut it.npc_killed_data))
        .edit(|it: &mut CastAcceptServerPacket| loot(&mut it.npc_killed_data))
}

/// Leaves out missing items. A player still owns such an item, and sees it at their next login.
fn items(draft: Draft, missing: &MissingIds) -> Draft {
    let lacks = |id| missing.items.contains(id);
    let stored = |list: &mut Vec<eolib::protocol::net::ThreeItem>| list.retain(|it| !lacks(it.id));
    let offers = |offers: &mut [TradeItemData; 2]| {
        offers.iter_mut().for_each(|offer| offer.items.retain(|item| !lacks(item.id)));
    };
    draft
        .drop_if(|it: ItemObtainServerPacket| lacks(it.item.id))
        .drop_if(|it: ItemKickServerPacket| lacks(it.item.id))
        .drop_if(|it: PaperdollRemoveServerPacket| lacks(it.item_id))
        .edit(|it: &mut ChestOpenServerPacket| stored(&mut it.items))
        .edit(|it: &mut ChestReplyServerPacket| stored(&mut it.items))
        .edit(|it: &mut ChestGetServerPacket| stored(&mut it.items))
        .edit(|it: &mut ChestAgreeServerPacket| stored(&mut it.items))
        .edit(|it: &mut LockerOpenServerPacket| stored(&mut it.locker_items))
        .edit(|it: &mut LockerReplyServerPacket| stored(&mut it.locker_items))
        .edit(|it: &mut LockerGetServerPacket| stored(&mut it.locker_items))
        .edit(|it: &mut TradeReplyServerPacket| offers(&mut it.trade_data))
        .edit(|it: &mut TradeAdminServerPacket| offers(&mut it.trade_data))
        .edit(|it: &mut TradeUseServerPacket| offers(&mut it.trade_data))
        .edit(|it: &mut ShopOpenServerPacket| {
            it.trade_items.retain(|trade| !lacks(trade.item_id));
            it.craft_items.retain(|craft| {
                !lacks(craft.item_id) && !craft.ingredients.iter().any(|part| lacks(part.id))
            });
        })
        .edit(|it: &mut AdminInteractListServerPacket| {
            it.inventory.retain(|item| !lacks(item.id));
            stored(&mut it.bank);
        })
        .edit(|PaperdollReplyServerPacket { equipment: e, .. }| {
            let singles =
                [&mut e.boots, &mut e.accessory, &mut e.gloves, &mut e.belt, &mut e.armor];
            let more = [&mut e.necklace, &mut e.hat, &mut e.shield, &mut e.weapon];
            let pairs = [&mut e.ring, &mut e.armlet, &mut e.bracer].into_iter().flatten();
            singles.into_iter().chain(more).chain(pairs).for_each(|id| clear(id, lacks));
        })
}

/// A kill or a wound by a missing spell is shown as a blow.
fn spells(draft: Draft, missing: &MissingIds) -> Draft {
    let lacks = |id| missing.spells.contains(id);
    draft
        .drop_if(|it: SpellRequestServerPacket| lacks(it.spell_id))
        .drop_if(|it: SpellTargetSelfServerPacket| lacks(it.spell_id))
        .drop_if(|it: SpellTargetOtherServerPacket| lacks(it.spell_id))
        .drop_if(|it: SpellTargetGroupServerPacket| lacks(it.spell_id))
        .drop_if(|it: StatSkillTakeServerPacket| lacks(it.spell_id))
        .drop_if(|it: StatSkillAcceptServerPacket| lacks(it.spell.id))
        .drop_if(|it: StatSkillRemoveServerPacket| lacks(it.spell_id))
        .replace(|it: CastReplyServerPacket| {
            lacks(it.spell_id).then(|| {
                Raw::of(&NpcReplyServerPacket {
                    player_id: it.caster_id,
                    player_direction: it.caster_direction,
                    npc_index: it.npc_index,
                    damage: it.damage,
                    hp_percentage: it.hp_percentage,
                    kill_steal_protection: None,
                })
            })
        })
        .replace(|CastSpecServerPacket { spell_id, npc_killed_data, experience, .. }| {
            lacks(spell_id).then(|| Raw::of(&NpcSpecServerPacket { npc_killed_data, experience }))
        })
        .replace(|it: AvatarAdminServerPacket| {
            lacks(it.spell_id).then(|| {
                Raw::of(&AvatarReplyServerPacket {
                    player_id: it.caster_id,
                    victim_id: it.victim_id,
                    damage: it.damage,
                    direction: it.caster_direction,
                    hp_percentage: it.hp_percentage,
                    dead: it.victim_died,
                })
            })
        })
        .edit(|it: &mut StatSkillOpenServerPacket| {
            it.skills.retain(|skill| {
                !lacks(skill.id)
                    && !skill.skill_requirements.into_iter().any(lacks)
                    && !missing.classes.contains(skill.class_requirement)
            });
        })
}

fn classes(draft: Draft, missing: &MissingIds) -> Draft {
    let class = |id: &mut i32| clear(id, |id| missing.classes.contains(id));
    draft
        .edit(|it: &mut RecoverListServerPacket| class(&mut it.class_id))
        .edit(|it: &mut PaperdollReplyServerPacket| class(&mut it.details.class_id))
        .edit(|it: &mut BookReplyServerPacket| class(&mut it.details.class_id))
        .drop_if(|it: StatSkillReplyServerPacket| {
            use StatSkillReplyServerPacketReplyCodeData::WrongClass;
            it.reply_code_data.is_some_and(|WrongClass(own)| missing.classes.contains(own.class_id))
        })
        .edit(|it: &mut PaperdollPingServerPacket| class(&mut it.class_id))
        .replace(|mut it: InitInitServerPacket| {
            let Some(Init::PlayersList(data)) = &mut it.reply_code_data else { return None };
            data.players_list.players.iter_mut().for_each(|player| class(&mut player.class_id));
            Some(Raw::of(&it))
        })
}
