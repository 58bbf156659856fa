//! Buying, selling and crafting.

#[cfg(test)]
mod tests;

use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;
use eolib::protocol::net::{CharItem, Item};
use eolib::protocol::net::{PacketAction as A, PacketFamily as F};
use eolib::protocol::r#pub::NpcType;
use serde::{Deserialize, Serialize};

use crate::content::GOLD;
use crate::content::notice;
use crate::content::services::{Craft, Shop, Trade};
use crate::protocol::{Malformed, Raw};
use crate::records::Cause;
use crate::sim::SessionId;
use crate::sim::ledger::{self, Part, Sink, Source};
use crate::sim::npc::Npcs;
use crate::sim::scene::{Outcome, Scene, status};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    Open { npc_index: i32 },
    Buy { dialog: i32, item: i32, amount: i32 },
    Sell { dialog: i32, item: i32, amount: i32 },
    Craft { dialog: i32, item: i32 },
}

impl Request {
    pub fn parse(raw: &Raw) -> Result<Option<Self>, Malformed> {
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

/// Returns the ingredients, padded to the four entries that packets always carry.
fn padded_ingredients(craft: &Craft) -> [(i32, i32); 4] {
    std::array::from_fn(|n| craft.ingredients.get(n).copied().unwrap_or_default())
}

pub fn handle(scene: &mut Scene, npcs: &Npcs, session: SessionId, request: Request) -> Outcome {
    let npc = match request {
        Request::Open { npc_index } => {
            npcs.to_talk_to(scene.player(session)?, npc_index, NpcType::Shop)?
        }
        Request::Buy { dialog, .. }
        | Request::Sell { dialog, .. }
        | Request::Craft { dialog, .. } => {
            scene.require_dialog(session, NpcType::Shop, Some(dialog))?
        }
    };
    let content = scene.content.clone();
    let shop = content.shop_of(npc).ok_or_else(notice::shop_is_empty)?;
    scene.require_patron(session, shop.patrons)?;
    let trade = |item| shop.trades.iter().find(|trade| trade.item == item);
    match request {
        Request::Open { .. } => open(scene, session, npc, shop),
        Request::Buy { item, amount, .. } => {
            let trade = trade(item).filter(|it| it.buy > 0).ok_or_else(notice::not_sold_here)?;
            buy(scene, session, trade, amount)
        }
        Request::Sell { item, amount, .. } => {
            let trade = trade(item).filter(|it| it.sell > 0).ok_or_else(notice::not_bought_here)?;
            sell(scene, session, trade, amount)
        }
        Request::Craft { item, .. } => {
            let recipe = shop.crafts.iter().find(|craft| craft.item == item);
            craft(scene, session, recipe.ok_or_else(notice::not_made_here)?)
        }
    }
}

fn open(scene: &mut Scene, session: SessionId, npc: i32, shop: &Shop) -> Outcome {
    let trades = shop.trades.iter().map(|trade| ShopTradeItem {
        item_id: trade.item,
        buy_price: trade.buy,
        sell_price: trade.sell,
        max_buy_amount: trade.max_amount,
    });
    let crafts = shop.crafts.iter().map(|craft| ShopCraftItem {
        item_id: craft.item,
        ingredients: padded_ingredients(craft).map(|(id, amount)| CharItem { id, amount }),
    });
    let open = ShopOpenServerPacket {
        session_id: scene.open_dialog(session, npc)?,
        shop_name: shop.name.clone(),
        trade_items: trades.collect(),
        craft_items: crafts.collect(),
    };
    scene.send(session, &open);
    Ok(())
}

fn buy(scene: &mut Scene, session: SessionId, trade: &Trade, wanted: i32) -> Outcome {
    let (id, wanted, mut ledger) = (trade.item, wanted.min(trade.max_amount), scene.ledger());
    let amount = ledger.movable(id, wanted, Source::Made, Sink::Inventory(session))?;
    let price = amount.checked_mul(trade.buy).ok_or(ledger::Refusal::Short)?;
    ledger.deal(
        Cause::Purchase,
        &[Part::spent(session, GOLD, price), Part::gained(session, id, amount)],
    )?;
    let (gold, weight) = status::carried(scene, session, GOLD)?;
    let bought_item = Item { id, amount };
    scene.send(session, &ShopBuyServerPacket { gold_amount: gold.amount, bought_item, weight });
    Ok(())
}

fn sell(scene: &mut Scene, session: SessionId, trade: &Trade, wanted: i32) -> Outcome {
    let (id, mut ledger) = (trade.item, scene.ledger());
    let held = ledger.movable(id, wanted, Source::Inventory(session), Sink::Gone)?;
    let purse =
        ledger.movable(GOLD, i32::MAX, Source::Made, Sink::InventoryIgnoringWeight(session))?;
    // If the player cannot hold the gold for even one item, `deal` refuses the sale.
    let sold = held.min(purse / trade.sell).max(1);
    ledger.deal(
        Cause::Sale,
        &[Part::spent(session, id, sold), Part::gained(session, GOLD, sold * trade.sell)],
    )?;
    let (Item { amount, .. }, weight) = status::carried(scene, session, id)?;
    let (sold_item, gold_amount) =
        (ShopSoldItem { amount, id }, scene.holdings(session)?.amount(GOLD));
    scene.send(session, &ShopSellServerPacket { sold_item, gold_amount, weight });
    Ok(())
}

fn craft(scene: &mut Scene, session: SessionId, recipe: &Craft) -> Outcome {
    let item = recipe.item;
    let spent = recipe.ingredients.iter().map(|&(id, amount)| Part::spent(session, id, amount));
    scene
        .ledger()
        .deal(Cause::Craft, &Vec::from_iter(spent.chain([Part::gained(session, item, 1)])))?;
    let (holdings, (_, weight)) =
        (scene.holdings(session)?, status::carried(scene, session, item)?);
    let ingredients =
        padded_ingredients(recipe).map(|(id, _)| Item { id, amount: holdings.amount(id) });
    scene.send(session, &ShopCreateServerPacket { craft_item_id: item, weight, ingredients });
    // Clients miscount an item that is both an ingredient and the product, since they set its
    // amount and then add to it. EndlessClient also removes spent gold from its list.
    for &(id, _) in recipe.ingredients.iter().filter(|(id, _)| [item, GOLD].contains(id)) {
        status::correct_count(scene, session, id)?;
    }
    Ok(())
}
