//! No packet may name an item, NPC, spell or class that the client's files lack.

use eolib::protocol::net::server::{WelcomeReplyServerPacketWelcomeCodeData as Welcome, *};

use super::{Verdict, kill, nearby};
use crate::bot::files::Pubs;
use crate::bot::view::slots;
use crate::protocol::Raw;

pub(super) fn check(raw: &Raw, pubs: &Pubs, classes: i32) -> Verdict {
    let nearby = nearby(raw).map(|(nearby, _)| nearby).unwrap_or_default();
    let items = items(raw).into_iter().chain(nearby.items.iter().map(|it| it.id));
    let named_classes =
        class(raw).into_iter().chain(nearby.characters.iter().map(|it| it.class_id));
    require("item", items, |id| pubs.item(id).is_some())?;
    require("NPC", nearby.npcs.iter().map(|it| it.id), |id| pubs.npc(id).is_some())?;
    require("spell", spells(raw).into_iter(), |id| pubs.spell(id).is_some())?;
    require("class", named_classes, |id| id <= classes)
}

/// Objects to the first id that the client lacks. An id of 0 stands for none.
fn require(kind: &str, mut ids: impl Iterator<Item = i32>, has: impl Fn(i32) -> bool) -> Verdict {
    let missing = ids.find(|id| *id != 0 && !has(*id));
    missing.map_or(Ok(()), |id| Err(format!("names {kind} {id}, which the client's files lack")))
}

/// Returns the ids that the first matching kind of packet names.
macro_rules! named {
    ($raw:ident, $it:ident: $($kind:ident => $ids:expr,)*) => {{
        $(if let Some($it) = $raw.read::<$kind>() { Vec::from_iter($ids) } else)* { Vec::new() }
    }};
}

/// Returns the `id` of each entry of a list.
macro_rules! ids {
    ($list:expr) => {
        $list.iter().map(|entry| entry.id)
    };
}

fn enter_game(
    welcome: WelcomeReplyServerPacket,
) -> WelcomeReplyServerPacketWelcomeCodeDataEnterGame {
    match welcome.welcome_code_data {
        Some(Welcome::EnterGame(data)) => data,
        _ => Default::default(),
    }
}

fn items(raw: &Raw) -> Vec<i32> {
    let offered =
        |offers: [TradeItemData; 2]| offers.into_iter().flat_map(|it| it.items).map(|it| it.id);
    let mut named = named!(raw, it:
        WelcomeReplyServerPacket => ids!(enter_game(it).items),
        ItemAddServerPacket => [it.item_id],
        ItemGetServerPacket => [it.taken_item.id],
        ItemDropServerPacket => [it.dropped_item.id],
        ItemObtainServerPacket => [it.item.id],
        ItemKickServerPacket => [it.item.id],
        ItemReplyServerPacket => [it.used_item.id],
        ChestOpenServerPacket => ids!(it.items),
        ChestReplyServerPacket => ids!(it.items),
        ChestGetServerPacket => ids!(it.items),
        ChestAgreeServerPacket => ids!(it.items),
        LockerOpenServerPacket => ids!(it.locker_items),
        LockerReplyServerPacket => ids!(it.locker_items),
        LockerGetServerPacket => ids!(it.locker_items),
        TradeReplyServerPacket => offered(it.trade_data),
        TradeAdminServerPacket => offered(it.trade_data),
        TradeUseServerPacket => offered(it.trade_data),
        PaperdollReplyServerPacket => slots!(it.equipment),
        PaperdollAgreeServerPacket => [it.item_id],
        PaperdollRemoveServerPacket => [it.item_id],
        AdminInteractListServerPacket => ids!(it.inventory).chain(ids!(it.bank)),
        ShopOpenServerPacket => it.craft_items.iter()
            .flat_map(|craft| ids!(craft.ingredients).chain([craft.item_id]))
            .chain(it.trade_items.iter().map(|trade| trade.item_id)),
    );
    named.extend(kill(raw).map(|(kill, _)| kill.drop_id));
    named
}

fn spells(raw: &Raw) -> Vec<i32> {
    named!(raw, it:
        WelcomeReplyServerPacket => ids!(enter_game(it).spells),
        SpellRequestServerPacket => [it.spell_id],
        SpellTargetSelfServerPacket => [it.spell_id],
        SpellTargetOtherServerPacket => [it.spell_id],
        SpellTargetGroupServerPacket => [it.spell_id],
        AvatarAdminServerPacket => [it.spell_id],
        CastReplyServerPacket => [it.spell_id],
        CastSpecServerPacket => [it.spell_id],
        CastAcceptServerPacket => [it.spell_id],
        StatSkillTakeServerPacket => [it.spell_id],
        StatSkillAcceptServerPacket => [it.spell.id],
        StatSkillOpenServerPacket => ids!(it.skills),
    )
}

fn class(raw: &Raw) -> Vec<i32> {
    named!(raw, it:
        RecoverListServerPacket => [it.class_id],
        PaperdollReplyServerPacket => [it.details.class_id],
        BookReplyServerPacket => [it.details.class_id],
    )
}
