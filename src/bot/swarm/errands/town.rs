//! The errands of shops, gear and quests.

use eolib::protocol::net::Item;
use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;
use eolib::protocol::r#pub::{ItemSpecial, NpcType};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::{Ending, Outing};
use crate::bot::{Result, View};
use crate::content::GOLD;

/// The most pages that a player answers in one talk, since a script may go round for ever.
const MAX_ANSWERS: usize = 4;

fn links(dialog: &QuestDialogServerPacket) -> Vec<i32> {
    let link = |entry: &DialogEntry| {
        let DialogEntryEntryTypeData::Link(link) = entry.entry_type_data.as_ref()?;
        Some(link.link_id)
    };
    dialog.dialog_entries.iter().filter_map(link).collect()
}

fn can_buy(view: &View, trade: &ShopTradeItem) -> bool {
    let (carried, most) = view.weight();
    (1..=view.amount(GOLD)).contains(&trade.buy_price)
        && view.pubs.item(trade.item_id).is_some_and(|item| carried + item.weight <= most)
}

fn can_wear(view: &View, id: i32) -> bool {
    let worn = view.worn_in_place_of(id);
    let suits = view.pubs.item(id).is_some_and(|item| {
        item.level_requirement <= view.level() && item.special != ItemSpecial::Cursed
    });
    suits && !worn.is_empty() && !worn.contains(&id)
}

impl Outing<'_> {
    pub(super) async fn buy(&mut self) -> Result<Ending> {
        let Some((buy_item, session_id)) = self.choose_in_a_shop(can_buy).await? else {
            return Ok(Ending::NotBegun);
        };
        let request = ShopBuyClientPacket { buy_item, session_id };
        let bought = self.bot.ask::<ShopBuyServerPacket>(&request).await;
        self.paced(bought).map(|_| Ending::Done)
    }

    pub(super) async fn sell(&mut self) -> Result<Ending> {
        let can_sell =
            |view: &View, it: &ShopTradeItem| it.sell_price > 0 && view.amount(it.item_id) > 0;
        let Some((sell_item, session_id)) = self.choose_in_a_shop(can_sell).await? else {
            return Ok(Ending::NotBegun);
        };
        let request = ShopSellClientPacket { sell_item, session_id };
        let sold = self.bot.ask::<ShopSellServerPacket>(&request).await;
        self.paced(sold).map(|_| Ending::Done)
    }

    /// Opens a shop in view. Returns one of an item that `suits`, and the id of the shop's window.
    async fn choose_in_a_shop(
        &mut self,
        suits: impl Fn(&View, &ShopTradeItem) -> bool,
    ) -> Result<Option<(Item, i32)>> {
        let Some(npc_index) = self.pick_npc(NpcType::Shop) else { return Ok(None) };
        let opened = self.bot.ask(&ShopOpenClientPacket { npc_index }).await;
        let ShopOpenServerPacket { session_id, trade_items, .. } = self.paced(opened)?;
        let trade = self.pick(|view| trade_items.iter().filter(|it| suits(view, it)).collect());
        Ok(trade.map(|trade| (Item { id: trade.item_id, amount: 1 }, session_id)))
    }

    pub(super) async fn wear(&mut self) -> Result<Ending> {
        let unwearable = self.errands.unwearable.clone();
        let gear = self.pick(|view| {
            let held = view.inventory().keys().copied();
            held.filter(|id| can_wear(view, *id) && !unwearable.contains(id)).collect()
        });
        let Some(id) = gear else { return Ok(Ending::NotBegun) };
        let name = self.bot.look(|view| view.item_name(id).to_owned());
        let worn = self.bot.equip(&name).await;
        self.errands.unwearable.extend(worn.is_err().then_some(id));
        self.paced(worn).map(|()| Ending::Done)
    }

    pub(super) async fn talk_to_an_npc(&mut self) -> Result<Ending> {
        let Some(index) = self.pick_npc(NpcType::Quest) else { return Ok(Ending::NotBegun) };
        let opened = self.bot.ask_about(index, 0).await;
        let mut dialog =
            self.paced(opened)?.ok_or_else(|| self.bot.fail("a quest NPC had nothing to say"))?;
        for _ in 0..MAX_ANSWERS {
            // The first link usually takes a quest on, and a later one gives it up.
            let (links, dice) = (links(&dialog), &mut self.errands.dice);
            let link = if dice.random_ratio(3, 4) { links.first() } else { links.choose(dice) };
            let answered = self.bot.answer_with(&dialog, link.copied()).await;
            let Some(next) = self.paced(answered)? else { break };
            dialog = next;
        }
        Ok(Ending::Done)
    }

    /// Returns the index of an NPC of this type in view.
    fn pick_npc(&mut self, kind: NpcType) -> Option<i32> {
        self.pick(|view| {
            let is_wanted = |id| view.pubs.npc(id).is_some_and(|npc| npc.r#type == kind);
            view.npcs().filter(|npc| is_wanted(npc.id)).map(|npc| npc.index).collect()
        })
    }
}
