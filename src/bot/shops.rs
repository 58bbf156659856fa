//! Shops, banks and skill masters. Each verb opens the nearest such NPC's dialog afresh.

use eolib::protocol::net::Item;
use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;

use super::{Bot, Result};

impl Bot {
    /// Opens the shop of the nearest NPC of this name, and returns what it offers.
    pub async fn browse(&mut self, npc: &str) -> Result<ShopOpenServerPacket> {
        let npc_index = self.wait_for_npc(npc).await?;
        self.ask(&ShopOpenClientPacket { npc_index }).await
    }

    /// Buys some of an item from a shop. Returns the amount that was bought.
    pub async fn buy(&mut self, npc: &str, item: &str, amount: i32) -> Result<i32> {
        let ShopOpenServerPacket { session_id, trade_items, .. } = self.browse(npc).await?;
        let id = self.item_id(item, |id| trade_items.iter().any(|trade| trade.item_id == id))?;
        let reply: ShopBuyServerPacket =
            self.ask(&ShopBuyClientPacket { buy_item: Item { id, amount }, session_id }).await?;
        Ok(reply.bought_item.amount)
    }

    /// Sells some of an item to a shop. Returns the amount that was sold.
    pub async fn sell(&mut self, npc: &str, item: &str, amount: i32) -> Result<i32> {
        let session_id = self.browse(npc).await?.session_id;
        let id = self.carried_id(item)?;
        let held = self.look(|view| view.amount(id));
        let reply: ShopSellServerPacket =
            self.ask(&ShopSellClientPacket { sell_item: Item { id, amount }, session_id }).await?;
        Ok(held.saturating_sub(reply.sold_item.amount))
    }

    /// Has a shop craft one of an item from its ingredients.
    pub async fn craft(&mut self, npc: &str, item: &str) -> Result<()> {
        let ShopOpenServerPacket { session_id, craft_items, .. } = self.browse(npc).await?;
        let craft_item_id =
            self.item_id(item, |id| craft_items.iter().any(|craft| craft.item_id == id))?;
        let request = ShopCreateClientPacket { craft_item_id, session_id };
        self.ask::<ShopCreateServerPacket>(&request).await.map(drop)
    }

    /// Asks a banker, and returns the gold that the bot has in the bank.
    pub async fn balance(&mut self, npc: &str) -> Result<i32> {
        Ok(self.open_bank(npc).await?.gold_bank)
    }

    /// Pays gold into the bank. Returns the new balance.
    pub async fn deposit(&mut self, npc: &str, gold: i32) -> Result<i32> {
        let session_id = self.open_bank(npc).await?.session_id;
        let reply: BankReplyServerPacket =
            self.ask(&BankAddClientPacket { amount: gold, session_id }).await?;
        Ok(reply.gold_bank)
    }

    /// Takes gold out of the bank. Returns the new balance.
    pub async fn withdraw(&mut self, npc: &str, gold: i32) -> Result<i32> {
        let session_id = self.open_bank(npc).await?.session_id;
        let reply: BankReplyServerPacket =
            self.ask(&BankTakeClientPacket { amount: gold, session_id }).await?;
        Ok(reply.gold_bank)
    }

    /// Buys more locker slots from a banker.
    pub async fn upgrade_locker(&mut self, npc: &str) -> Result<()> {
        self.open_bank(npc).await?;
        self.ask::<LockerBuyServerPacket>(&LockerBuyClientPacket {}).await.map(drop)
    }

    /// Learns a spell from a skill master.
    pub async fn learn(&mut self, npc: &str, spell: &str) -> Result<()> {
        let StatSkillOpenServerPacket { session_id, skills, .. } = self.open_trainer(npc).await?;
        let spell_id = self.spell_id(spell, |id| skills.iter().any(|skill| skill.id == id))?;
        let request = StatSkillTakeClientPacket { session_id, spell_id };
        self.ask::<StatSkillTakeServerPacket>(&request).await.map(drop)
    }

    /// Has a skill master remove a spell.
    pub async fn forget(&mut self, npc: &str, spell: &str) -> Result<()> {
        let session_id = self.open_trainer(npc).await?.session_id;
        let request =
            StatSkillRemoveClientPacket { session_id, spell_id: self.own_spell_id(spell)? };
        self.ask::<StatSkillRemoveServerPacket>(&request).await.map(drop)
    }

    /// Has a skill master refund all of the bot's points and clear its spells.
    pub async fn reset(&mut self, npc: &str) -> Result<()> {
        let request =
            StatSkillJunkClientPacket { session_id: self.open_trainer(npc).await?.session_id };
        self.ask::<StatSkillJunkServerPacket>(&request).await.map(drop)
    }

    async fn open_bank(&mut self, npc: &str) -> Result<BankOpenServerPacket> {
        let npc_index = self.wait_for_npc(npc).await?;
        self.ask(&BankOpenClientPacket { npc_index }).await
    }

    async fn open_trainer(&mut self, npc: &str) -> Result<StatSkillOpenServerPacket> {
        let npc_index = self.wait_for_npc(npc).await?;
        self.ask(&StatSkillOpenClientPacket { npc_index }).await
    }
}
