//! A character's possessions, and how each packet says that they have changed.

use eolib::protocol::net::server::{WelcomeReplyServerPacketWelcomeCodeData as Welcome, *};
use eolib::protocol::net::{Item, ThreeItem};

use crate::content::GOLD;
use crate::protocol::Raw;
use crate::records::{Amounts, CharacterRecord};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Possessions {
    pub carried: Amounts,
    pub worn: Amounts,
    pub locker: Amounts,
    pub bank: i32,
    pub upgrades: i32,
    experience: i32,
}

fn set(amounts: &mut Amounts, item: i32, amount: i32) {
    amounts.insert(item, amount);
    amounts.retain(|item, amount| *item != 0 && *amount != 0);
}

fn add(amounts: &mut Amounts, item: i32, more: i32) {
    set(amounts, item, amounts.get(&item).unwrap_or(&0) + more);
}

fn counted(slots: impl IntoIterator<Item = i32>) -> Amounts {
    let mut amounts = Amounts::new();
    slots.into_iter().filter(|item| *item != 0).for_each(|item| add(&mut amounts, item, 1));
    amounts
}

fn listed(items: Vec<ThreeItem>) -> Amounts {
    items.into_iter().map(|item| (item.id, item.amount)).collect()
}

impl Possessions {
    pub fn of(CharacterRecord { items, belongings, progress, .. }: &CharacterRecord) -> Self {
        Self {
            carried: items.clone(),
            worn: counted(belongings.worn),
            locker: belongings.locker.clone(),
            bank: belongings.bank_gold,
            upgrades: belongings.locker_upgrades,
            experience: progress.experience,
        }
    }

    /// Returns the kind of move that a packet to this player reports, and the possessions after it.
    /// Returns `None` if the packet says nothing of them.
    pub fn after(&self, raw: &Raw, player_id: i32) -> Option<(&'static str, Self)> {
        macro_rules! packets {
            ($possessions:ident; $($kind:literal $packet:ident: $type:ty => $change:expr,)*) => {
                $(if let Some($packet) = raw.read::<$type>() {
                    let mut $possessions = self.clone();
                    $change;
                    return Some(($kind, $possessions));
                })*
            };
        }
        packets! { own;
            "login" it: WelcomeReplyServerPacket => match it.welcome_code_data? {
                Welcome::SelectCharacter(data) => {
                    let rings = data.equipment.ring.into_iter();
                    own.worn = counted(rings.chain([data.equipment.weapon]));
                    own.experience = data.experience;
                }
                Welcome::EnterGame(data) => {
                    own.carried = data.items.iter().map(|item| (item.id, item.amount)).collect()
                }
            },
            "pick up" it: ItemGetServerPacket =>
                add(&mut own.carried, it.taken_item.id, it.taken_item.amount),
            "drop" it: ItemDropServerPacket =>
                set(&mut own.carried, it.dropped_item.id, it.remaining_amount),
            "junk" it: ItemJunkServerPacket =>
                set(&mut own.carried, it.junked_item.id, it.remaining_amount),
            "use" it: ItemReplyServerPacket =>
                set(&mut own.carried, it.used_item.id, it.used_item.amount),
            "gear" it: PaperdollAgreeServerPacket => {
                set(&mut own.carried, it.item_id, it.remaining_amount);
                add(&mut own.worn, it.item_id, 1)
            },
            "gear" it: PaperdollRemoveServerPacket => {
                add(&mut own.carried, it.item_id, 1);
                add(&mut own.worn, it.item_id, -1)
            },
            "shop" it: ShopBuyServerPacket => {
                set(&mut own.carried, GOLD, it.gold_amount);
                add(&mut own.carried, it.bought_item.id, it.bought_item.amount)
            },
            "shop" it: ShopSellServerPacket => {
                set(&mut own.carried, GOLD, it.gold_amount);
                set(&mut own.carried, it.sold_item.id, it.sold_item.amount)
            },
            "craft" it: ShopCreateServerPacket => {
                it.ingredients.iter().for_each(|left| set(&mut own.carried, left.id, left.amount));
                add(&mut own.carried, it.craft_item_id, 1)
            },
            "bank" it: BankOpenServerPacket =>
                (own.bank, own.upgrades) = (it.gold_bank, it.locker_upgrades),
            "bank" it: BankReplyServerPacket => {
                set(&mut own.carried, GOLD, it.gold_inventory);
                own.bank = it.gold_bank
            },
            "locker upgrade" it: LockerBuyServerPacket => {
                set(&mut own.carried, GOLD, it.gold_amount);
                own.upgrades = it.locker_upgrades
            },
            "locker" it: LockerOpenServerPacket => own.locker = listed(it.locker_items),
            "locker" it: LockerReplyServerPacket => {
                set(&mut own.carried, it.deposited_item.id, it.deposited_item.amount);
                own.locker = listed(it.locker_items)
            },
            "locker" it: LockerGetServerPacket => {
                add(&mut own.carried, it.taken_item.id, it.taken_item.amount);
                own.locker = listed(it.locker_items)
            },
            "chest" it: ChestReplyServerPacket =>
                set(&mut own.carried, it.added_item_id, it.remaining_amount),
            "chest" it: ChestGetServerPacket =>
                add(&mut own.carried, it.taken_item.id, it.taken_item.amount),
            "trade" it: TradeUseServerPacket => for offer in it.trade_data {
                let sign = if offer.player_id == player_id { -1 } else { 1 };
                for Item { id, amount } in offer.items {
                    add(&mut own.carried, id, sign * amount);
                }
            },
            "guild fee" it: GuildCreateServerPacket => set(&mut own.carried, GOLD, it.gold_amount),
            "guild bank" it: GuildBuyServerPacket => set(&mut own.carried, GOLD, it.gold_amount),
            "kill" it: NpcSpecServerPacket => own.experience = it.experience?,
            "kill" it: NpcAcceptServerPacket => own.experience = it.experience?,
            "kill" it: RecoverReplyServerPacket => own.experience = it.experience,
            "party share" it: PartyTargetGroupServerPacket => own.experience +=
                it.gains.iter().find(|gain| gain.player_id == player_id)?.experience,
        }
        None
    }
}
