//! Trading with another player.

use eolib::protocol::net::Item;
use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;

use super::view::View;
use super::{Bot, Result};
use crate::protocol::{Raw, TRADE_SETTLE_MS};

/// Returns the amount of an item that a player offers, if the packet lists the offers.
fn offered(raw: &Raw, player_id: i32, item: i32) -> Option<i32> {
    let offers = (raw.read().map(|TradeReplyServerPacket { trade_data }| trade_data))
        .or(raw.read().map(|TradeAdminServerPacket { trade_data }| trade_data))?;
    let own = offers.iter().find(|offer| offer.player_id == player_id)?;
    Some(own.items.iter().find(|offered| offered.id == item).map_or(0, |offered| offered.amount))
}

impl Bot {
    /// Asks a player in view to trade. It does not wait for an answer.
    pub async fn ask_to_trade(&mut self, player: &str) -> Result<()> {
        let player_id = self.wait_for_player(player).await?;
        self.gesture(&TradeRequestClientPacket { player_id }).await.map(drop)
    }

    /// Accepts the latest request to trade, waiting for one if need be. Returns once the window
    /// is open.
    pub async fn accept_trade(&mut self) -> Result<()> {
        self.rest().await?;
        let asked = self.until("a request to trade", |client| {
            client.view.trade.take_if(|trade| !trade.is_open)
        });
        let request = TradeAcceptClientPacket { player_id: asked.await?.partner };
        self.ask::<TradeOpenServerPacket>(&request).await.map(drop)
    }

    /// Offers some of an item, waiting for the window to open if need be.
    pub async fn offer(&mut self, item: &str, amount: i32) -> Result<()> {
        let me = self.trade_window().await?;
        let id = self.carried_id(item)?;
        let request = TradeAddClientPacket { add_item: Item { id, amount } };
        // The partner's changes come in the same kind of packet.
        self.ask_until(&request, |raw| offered(raw, me, id).is_some_and(|amount| amount > 0)).await
    }

    /// Takes an item out of the bot's offer.
    pub async fn retract(&mut self, item: &str) -> Result<()> {
        let me = self.trade_window().await?;
        let item_id = self.carried_id(item)?;
        let is_gone = |raw: &Raw| offered(raw, me, item_id) == Some(0);
        self.ask_until(&TradeRemoveClientPacket { item_id }, is_gone).await
    }

    /// Agrees to the offers after a second's pause, or withdraws the agreement if `agreed` is
    /// false. Returns when the server confirms that, or when the trade is complete.
    pub async fn agree(&mut self, agreed: bool) -> Result<()> {
        self.ready_at_ms =
            self.ready_at_ms.max(self.now_ms() + i64::from(agreed) * (TRADE_SETTLE_MS + 10));
        self.trade_window().await?;
        let confirmed = |raw: &Raw| {
            raw.read().is_some_and(|TradeSpecServerPacket { agree }| agree == agreed)
                || raw.is::<TradeUseServerPacket>()
        };
        self.ask_until(&TradeAgreeClientPacket { agree: agreed }, confirmed).await
    }

    /// Cancels the trade. Like eoweb, the bot keeps its window open until the server closes it.
    pub async fn cancel_trade(&mut self) -> Result<()> {
        self.trade_window().await?;
        self.ask::<TradeCloseServerPacket>(&TradeCloseClientPacket {}).await.map(drop)
    }

    /// Waits until the bot can act in an open trade window, and returns its player id. It fails at
    /// once if the window closes during the bot's last action.
    async fn trade_window(&mut self) -> Result<i32> {
        self.expect("its trade window to be open", View::is_trading).await?;
        self.rest().await?;
        self.look(|view| view.is_trading().then_some(view.player_id))
            .ok_or_else(|| self.fail("the trade was cancelled, or is over"))
    }
}
