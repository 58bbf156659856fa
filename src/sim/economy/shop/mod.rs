//! Buying, selling and crafting.

#[cfg(test)]
mod tests;

use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;
use eolib::protocol::net::{CharItem, Item};
use eolib::protocol::net::{PacketAction as A, PacketFamily as F};
use eolib::protocol::r#pub::NpcType;
use serde::{Deserialize, Serialize};

use super::ledger::{Part, Refusal, Sink, Source};
use super::{MapSim, SessionId};
use crate::content::GOLD;
use crate::content::notice;
use crate::content::services::{Craft, Shop, Trade};
use crate::protocol::{Malformed, Raw};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Request {
    Open { npc_index: i32 },
    Buy { dialog: i32, item: i32, amount: i32 },
    Sell { dialog: i32, item: i32, amount: i32 },
    Craft { dialog: i32, item: i32 },
}

impl Request {
    pub(super) fn parse(raw: &Raw) -> Result<Option<Self>, Malformed> {
        Ok(Some(match (raw.family, raw.action) {
            (F::Shop, A::Open) => {
                Self::Open { npc_index: raw.parse::<ShopOpenClientPacket>(2)?.npc_index }
            }
            (F::Shop, A::Buy) => {
                let ShopBuyClientPacket { buy_item: Item { id, amount }, session_id } =
                    raw.parse(8)?;
                Self::Buy { dialog: session_id, item: id, amount }
            }
            (F::Shop, A::Sell) => {
                let ShopSellClientPacket { sell_item: Item { id, amount }, session_id } =
                    raw.parse(8)?;
                Self::Sell { dialog: session_id, item: id, amount }
            }
            (F::Shop, A::Create) => {
                let ShopCreateClientPacket { craft_item_id, session_id } = raw.parse(4)?;
                Self::Craft { dialog: session_id, item: craft_item_id }
            }
            _ => return Ok(None),
        }))
    }
}

/// Packets have room for exactly four.
fn four(craft: &Craft) -> [(i32, i32); 4] {
    std::array::from_fn(|n| craft.ingredients.get(n).copied().unwrap_or_default())
}

impl MapSim {
    pub(super) fn handle_shop(&mut self, session: SessionId, request: Request) -> Option<()> {
        let npc = match request {
            Request::Open { npc_index } => {
                self.npc_to_talk_to(session, npc_index, NpcType::Shop)?
            }
            Request::Buy { dialog, .. }
            | Request::Sell { dialog, .. }
            | Request::Craft { dialog, .. } => {
                self.require_dialog(session, NpcType::Shop, Some(dialog))?
            }
        };
        let content = self.content.clone();
        let Some(shop) = content.shop_of(npc) else {
            return self.refuse(session, notice::shop_is_empty());
        };
        self.require_patron(session, shop.patrons)?;
        let trade = |item| shop.trades.iter().find(|trade| trade.item == item);
        match request {
            Request::Open { .. } => self.open_shop(session, npc, shop),
            Request::Buy { item, amount, .. } => match trade(item).filter(|trade| trade.buy > 0) {
                Some(trade) => self.buy(session, trade, amount),
                None => self.refuse(session, notice::not_sold_here()),
            },
            Request::Sell { item, amount, .. } => {
                match trade(item).filter(|trade| trade.sell > 0) {
                    Some(trade) => self.sell(session, trade, amount),
                    None => self.refuse(session, notice::not_bought_here()),
                }
            }
            Request::Craft { item, .. } => self.craft(session, shop, item),
        }
    }

    fn open_shop(&mut self, session: SessionId, npc: i32, shop: &Shop) -> Option<()> {
        let trades = shop.trades.iter().map(|trade| ShopTradeItem {
            item_id: trade.item,
            buy_price: trade.buy,
            sell_price: trade.sell,
            max_buy_amount: trade.max_amount,
        });
        let crafts = shop.crafts.iter().map(|craft| ShopCraftItem {
            item_id: craft.item,
            ingredients: four(craft).map(|(id, amount)| CharItem { id, amount }),
        });
        let open = ShopOpenServerPacket {
            session_id: self.open_dialog(session, npc)?,
            shop_name: shop.name.clone(),
            trade_items: trades.collect(),
            craft_items: crafts.collect(),
        };
        self.send(session, &open)
    }

    fn buy(&mut self, session: SessionId, trade: &Trade, wanted: i32) -> Option<()> {
        let fitting = self.movable(
            trade.item,
            wanted.min(trade.max_amount),
            Source::Made,
            Sink::Inventory(session),
        );
        let bought = fitting.and_then(|amount| {
            let price = amount.checked_mul(trade.buy).ok_or(Refusal::Short)?;
            self.deal(&[
                Part::spent(session, GOLD, price),
                Part::gained(session, trade.item, amount),
            ])?;
            Ok(Item { id: trade.item, amount })
        });
        let bought_item = self.or_explain(session, bought)?;
        let (gold, weight) = self.left_with(session, GOLD)?;
        self.send(session, &ShopBuyServerPacket { gold_amount: gold.amount, bought_item, weight })
    }

    fn sell(&mut self, session: SessionId, trade: &Trade, wanted: i32) -> Option<()> {
        let sold = self
            .movable(trade.item, wanted, Source::Inventory(session), Sink::Gone)
            .and_then(|held| {
                let purse = self.movable(GOLD, i32::MAX, Source::Made, Sink::Burden(session))?;
                // One that the purse has no room for is refused by the deal.
                let amount = held.min(purse / trade.sell).max(1);
                self.deal(&[
                    Part::spent(session, trade.item, amount),
                    Part::gained(session, GOLD, amount * trade.sell),
                ])
            });
        self.or_explain(session, sold)?;
        let (Item { id, amount }, weight) = self.left_with(session, trade.item)?;
        let gold_amount = self.holdings(session)?.amount(GOLD);
        self.send(
            session,
            &ShopSellServerPacket { sold_item: ShopSoldItem { amount, id }, gold_amount, weight },
        )
    }

    fn craft(&mut self, session: SessionId, shop: &Shop, item: i32) -> Option<()> {
        let Some(craft) = shop.crafts.iter().find(|craft| craft.item == item) else {
            return self.refuse(session, notice::not_made_here());
        };
        let spent = craft.ingredients.iter().map(|&(id, amount)| Part::spent(session, id, amount));
        let dealt = self.deal(&Vec::from_iter(spent.chain([Part::gained(session, item, 1)])));
        self.or_explain(session, dealt)?;
        let (holdings, (_, weight)) = (self.holdings(session)?, self.left_with(session, item)?);
        let ingredients = four(craft).map(|(id, _)| Item { id, amount: holdings.amount(id) });
        self.send(session, &ShopCreateServerPacket { craft_item_id: item, weight, ingredients });
        // Clients both set an ingredient and add the product, and EndlessClient unlists spent gold.
        for &(id, _) in craft.ingredients.iter().filter(|(id, _)| [item, GOLD].contains(id)) {
            self.correct_count(session, id);
        }
        Some(())
    }
}
