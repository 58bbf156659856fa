//! The errands that involve other players: trades, parties and chat.

use eolib::protocol::net::PartyRequestType;
use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;
use eolib::protocol::r#pub::ItemSpecial;

use super::{Ending, Outing};
use crate::bot::{ClientPacket, Result, View};

const LINE: &str = "meet me by the bank in a minute";

/// A late offer from the partner withdraws an agreement, so a player agrees this many times.
const AGREEMENTS: usize = 2;

/// Returns whether another player is waiting for an answer.
pub(super) fn is_asked(view: &View) -> bool {
    view.trade.is_some() || view.party_request.is_some()
}

fn is_in_party(view: &View, player_id: i32) -> bool {
    view.party().iter().any(|member| member.player_id == player_id)
}

/// Returns the names of the items that the player could offer.
fn wares(view: &View) -> Vec<String> {
    let held = view.inventory().keys().filter_map(|id| view.pubs.item(*id));
    held.filter(|item| item.special != ItemSpecial::Lore).map(|item| item.name.clone()).collect()
}

impl Outing<'_> {
    /// Accepts any request for a party or a trade. The player who asked counts how it ends.
    pub(super) async fn answer_requests(&mut self) {
        if self.bot.look(|view| view.party_request.is_some()) {
            let accepted = self.bot.accept_party().await;
            let _ = self.paced(accepted);
        }
        if self.bot.look(|view| view.trade.is_some_and(|trade| !trade.is_open)) {
            let accepted = self.bot.accept_trade().await;
            let _ = self.paced(accepted);
        }
        if self.bot.look(View::is_trading) {
            let _ = self.finish_the_trade().await;
        }
    }

    pub(super) async fn trade(&mut self) -> Result<Ending> {
        let partner = self.pick(|view| view.players().map(|player| player.id).collect());
        let Some(player_id) = partner.filter(|_| !self.bot.look(wares).is_empty()) else {
            return Ok(Ending::NotBegun);
        };
        let request = TradeRequestClientPacket { player_id };
        let opened = self.bot.ask::<TradeOpenServerPacket>(&request).await;
        self.paced(opened)?;
        self.finish_the_trade().await.map(|()| Ending::Done)
    }

    /// Sees an open trade to its end, and leaves no window open.
    async fn finish_the_trade(&mut self) -> Result<()> {
        let swapped = self.swap().await;
        if self.bot.with_client(|client| client.view.trade.take_if(|it| it.is_open)).is_some() {
            let closed = self.bot.gesture(&TradeCloseClientPacket {}).await;
            self.paced(closed)?;
        }
        swapped
    }

    async fn swap(&mut self) -> Result<()> {
        let mark = self.bot.mark();
        if let Some(item) = self.pick(wares) {
            let offered = self.bot.offer(&item, 1).await;
            self.paced(offered)?;
        }
        for _ in 0..AGREEMENTS {
            let agreed = self.bot.agree(true).await;
            let agreed = self.paced(agreed);
            self.bot.rest().await?;
            if self.bot.with_client(|client| client.has_received::<TradeUseServerPacket>(mark)) {
                return Ok(());
            } else if !self.bot.look(View::is_trading) {
                agreed?;
                break;
            }
        }
        Err(self.bot.fail("its partner did not agree to the trade"))
    }

    pub(super) async fn form_a_party(&mut self) -> Result<Ending> {
        let stranger = self.pick(|view| {
            view.players().map(|player| player.id).filter(|id| !is_in_party(view, *id)).collect()
        });
        let Some(id) = stranger else { return Ok(Ending::NotBegun) };
        let mark = self.bot.mark();
        let mut formed = self.ask_for_party(PartyRequestType::Invite, id).await;
        // Only a refusal tells a client that the other has a party already.
        let may_join = self.bot.with_client(|client| {
            client.has_received::<PartyReplyServerPacket>(mark) && client.view.party().is_empty()
        });
        if may_join {
            formed = self.ask_for_party(PartyRequestType::Join, id).await;
        }
        formed.map(|()| Ending::Done)
    }

    async fn ask_for_party(&mut self, request_type: PartyRequestType, id: i32) -> Result<()> {
        let request = PartyRequestClientPacket { request_type, player_id: id };
        let mark = self.bot.gesture(&request).await?;
        let joined =
            self.bot.answer(&request, mark, |it| is_in_party(&it.view, id).then_some(Ok(()))).await;
        self.paced(joined)
    }

    pub(super) async fn leave_the_party(&mut self) -> Result<Ending> {
        if self.bot.look(|view| view.party().is_empty()) {
            return Ok(Ending::NotBegun);
        }
        let left = self.bot.leave_party().await;
        self.paced(left).map(|()| Ending::Done)
    }

    pub(super) async fn say_to_the_party(&mut self) -> Result<Ending> {
        if self.bot.look(|view| view.party().is_empty()) {
            return Ok(Ending::NotBegun);
        }
        self.chat(&TalkOpenClientPacket { message: LINE.into() }).await
    }

    pub(super) async fn whisper(&mut self) -> Result<Ending> {
        let listener = self.pick(|view| {
            let mates = view.party().iter().filter(|it| it.player_id != view.player_id());
            mates.map(|it| &it.name).chain(view.players().map(|it| &it.name)).cloned().collect()
        });
        let Some(name) = listener else { return Ok(Ending::NotBegun) };
        self.chat(&TalkTellClientPacket { name, message: LINE.into() }).await
    }

    pub(super) async fn say_to_all(&mut self) -> Result<Ending> {
        self.chat(&TalkMsgClientPacket { message: LINE.into() }).await
    }

    /// Says a line. The protocol confirms none, so it is done unless it is refused.
    async fn chat(&mut self, line: &impl ClientPacket) -> Result<Ending> {
        let mark = self.bot.mark();
        let told = self.bot.tell(line).await;
        self.paced(told)?;
        match self.bot.with_client(|client| client.has_received::<TalkReplyServerPacket>(mark)) {
            true => Err(self.bot.fail("whispered to a player who has gone")),
            false => Ok(Ending::Done),
        }
    }
}
