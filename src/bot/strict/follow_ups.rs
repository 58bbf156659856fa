//! Packets that one of the clients ignores or misreads, so that another must follow at once.

use std::fmt;

use eolib::protocol::net::server::*;
use eolib::protocol::net::{PacketAction as A, PacketFamily as F};

use super::is_a_removal;
use crate::bot::view::View;
use crate::content::GOLD;
use crate::protocol::Raw;

/// A packet that the server owes, and the packet that it must follow.
pub(super) struct FollowUp {
    owed: (F, A),
    after: (F, A),
}

impl FollowUp {
    pub fn is_met_by(&self, raw: &Raw) -> bool {
        (raw.family, raw.action) == self.owed
    }
}

impl fmt::Display for FollowUp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [owed, after] =
            [self.owed, self.after].map(|(family, action)| format!("{family:?}_{action:?}"));
        write!(f, "{after} misleads a client unless {owed} follows")
    }
}

/// Returns the packet that must follow this one, if any.
pub(super) fn of(raw: &Raw, view: &View) -> Option<FollowUp> {
    let after = (raw.family, raw.action);
    let owed = match after {
        // Without the follow-up, eoweb would show a death.
        _ if is_a_removal(raw) => (F::Npc, A::Player),
        // EndlessClient knows none of these refusals.
        (F::Item | F::Chest, A::Spec) | (F::Party, A::Reply) | (F::Paperdoll, A::Ping) => {
            (F::Message, A::Open)
        }
        (F::Party, A::TargetGroup) => (F::Recover, A::Reply),
        (F::Effect, A::TargetOther) => (F::Recover, A::Player),
        _ if brings_a_level(raw) => (F::Recover, A::List),
        _ if unlists_gold(raw, view) => (F::Item, A::Kick),
        _ => return None,
    };
    Some(FollowUp { owed, after })
}

fn brings_a_level(raw: &Raw) -> bool {
    use ItemReplyServerPacketItemTypeData::ExpReward;
    let used = raw.read().and_then(|it: ItemReplyServerPacket| it.item_type_data);
    matches!((raw.family, raw.action), (F::Npc | F::Cast, A::Accept))
        || matches!(used, Some(ExpReward(reward)) if reward.level_up > 0)
        || raw.read().is_some_and(|it: RecoverReplyServerPacket| it.level_up > Some(0))
}

/// Returns whether a packet takes the last gold off EndlessClient's list, after which that client
/// disconnects.
fn unlists_gold(raw: &Raw, view: &View) -> bool {
    let is_no_gold = |id, amount| (id, amount) == (GOLD, 0);
    let gives_all = |offer: &TradeItemData| {
        offer.player_id == view.player_id
            && offer.items.iter().any(|it| is_no_gold(it.id, view.amount(GOLD) - it.amount))
    };
    let gets_some = |offer: &TradeItemData| {
        offer.player_id != view.player_id && offer.items.iter().any(|it| it.id == GOLD)
    };
    raw.read()
        .is_some_and(|it: ChestReplyServerPacket| is_no_gold(it.added_item_id, it.remaining_amount))
        || raw.read().is_some_and(|it: ItemReplyServerPacket| {
            is_no_gold(it.used_item.id, it.used_item.amount)
        })
        || raw.read().is_some_and(|it: ShopCreateServerPacket| {
            it.ingredients.iter().any(|it| is_no_gold(it.id, it.amount))
        })
        || raw.read().is_some_and(|TradeUseServerPacket { trade_data }| {
            trade_data.iter().any(gives_all) && !trade_data.iter().any(gets_some)
        })
}
