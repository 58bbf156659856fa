//! Two players swapping items. An offer stays in its owner's inventory, where nothing can spend it.

#[cfg(test)]
mod tests;

use eolib::protocol::Emote;
use eolib::protocol::net::Item;
use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;
use eolib::protocol::net::{PacketAction as A, PacketFamily as F};
use serde::{Deserialize, Serialize};

use super::ledger::{Part, Refusal, Sink, Source};
use super::{MapSim, SessionId};
use crate::content::{GOLD, notice};
use crate::protocol::TRADE_SETTLE_MS;
use crate::protocol::geometry::{FURTHEST_VIEW, sees};
use crate::protocol::{Malformed, Raw};
use crate::records::Amounts;

/// A request lapses after this long.
const ASK_MS: i64 = 60_000;

/// So that nobody can bury another's screen in requests.
const ASK_AGAIN_MS: i64 = 1000;

/// One player's side.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Trade {
    partner: SessionId,
    offer: Amounts,
    has_agreed: bool,
    /// When an agreement can first be to the partner's offer as it now stands.
    settled_ms: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Request {
    Ask { player_id: i32 },
    Accept { player_id: i32 },
    Offer { item: i32, amount: i32 },
    Retract { item: i32 },
    Agree(bool),
    Close,
}

impl Request {
    pub(super) fn parse(raw: &Raw) -> Result<Option<Self>, Malformed> {
        Ok(Some(match (raw.family, raw.action) {
            (F::Trade, A::Request) => {
                Self::Ask { player_id: raw.parse::<TradeRequestClientPacket>(3)?.player_id }
            }
            (F::Trade, A::Accept) => {
                Self::Accept { player_id: raw.parse::<TradeAcceptClientPacket>(3)?.player_id }
            }
            (F::Trade, A::Add) => {
                let Item { id, amount } = raw.parse::<TradeAddClientPacket>(6)?.add_item;
                Self::Offer { item: id, amount }
            }
            (F::Trade, A::Remove) => {
                Self::Retract { item: raw.parse::<TradeRemoveClientPacket>(2)?.item_id }
            }
            (F::Trade, A::Agree) => Self::Agree(raw.parse::<TradeAgreeClientPacket>(1)?.agree),
            (F::Trade, A::Close) => Self::Close,
            _ => return Ok(None),
        }))
    }
}

impl MapSim {
    pub(super) fn handle_trade(&mut self, session: SessionId, request: Request) -> Option<()> {
        match request {
            Request::Ask { player_id } => self.ask_to_trade(session, player_id),
            Request::Accept { player_id } => self.open_trade(session, player_id),
            Request::Offer { item, amount } => self.offer(session, item, amount),
            Request::Retract { item } => {
                self.trade_mut(session)?.offer.remove(&item)?;
                self.show_offers(session)
            }
            Request::Agree(agrees) => self.agree(session, agrees),
            Request::Close => self.cancel_trade(session),
        }
    }

    fn trade(&self, session: SessionId) -> Option<&Trade> {
        self.players.get(&session)?.trade.as_ref()
    }

    fn trade_mut(&mut self, session: SessionId) -> Option<&mut Trade> {
        self.players.get_mut(&session)?.trade.as_mut()
    }

    pub(super) fn on_offer(&self, session: SessionId, item: i32) -> i32 {
        self.trade(session).and_then(|trade| trade.offer.get(&item)).copied().unwrap_or(0)
    }

    /// One whom this player could begin to trade with, or a refusal.
    fn partner(&mut self, session: SessionId, player_id: i32) -> Option<SessionId> {
        self.require_liberty(session)?;
        // One may see the other without being seen, and either will do.
        let eye = self.players.get(&session)?.tile();
        let near = self
            .player_tiles
            .within(eye, FURTHEST_VIEW)
            .filter(|(_, tile)| sees(eye, *tile) || sees(*tile, eye));
        match self.player_among(near, player_id).filter(|other| *other != session) {
            Some(_) if self.is_hidden(session) => self.refuse(session, notice::not_while_hidden()),
            None => self.refuse(session, notice::not_here()),
            Some(other) if self.trade(session).or(self.trade(other)).is_some() => {
                self.refuse(session, notice::already_trading())
            }
            other => other,
        }
    }

    fn ask_to_trade(&mut self, session: SessionId, player_id: i32) -> Option<()> {
        let other = self.partner(session, player_id)?;
        let player = self.players.get_mut(&session)?;
        if player.trade_asked.is_some_and(|(_, at_ms)| self.now_ms < at_ms + ASK_AGAIN_MS) {
            return self.refuse(session, notice::asked_too_soon());
        }
        player.trade_asked = Some((other, self.now_ms));
        let request = TradeRequestServerPacket {
            partner_player_id: player.id,
            partner_player_name: player.character.name.clone(),
        };
        self.send(other, &request)
    }

    fn open_trade(&mut self, session: SessionId, player_id: i32) -> Option<()> {
        let asker = self.partner(session, player_id)?;
        let asked = &mut self.players.get_mut(&asker)?.trade_asked;
        if asked
            .take_if(|(whom, at_ms)| *whom == session && self.now_ms < *at_ms + ASK_MS)
            .is_none()
        {
            return self.refuse(session, notice::no_longer_asking_to_trade());
        }
        for (own, partner) in [(session, asker), (asker, session)] {
            let [(your_player_id, your_player_name), (partner_player_id, partner_player_name)] =
                [self.players.get(&own)?, self.players.get(&partner)?]
                    .map(|it| (it.id, it.character.name.clone()));
            self.players.get_mut(&own)?.trade =
                Some(Trade { partner, offer: Amounts::new(), has_agreed: false, settled_ms: 0 });
            self.send(
                own,
                &TradeOpenServerPacket {
                    partner_player_id,
                    partner_player_name,
                    your_player_id,
                    your_player_name,
                },
            );
        }
        Some(())
    }

    /// The amount replaces any that was on offer.
    fn offer(&mut self, session: SessionId, item: i32, wanted: i32) -> Option<()> {
        let slots = self.content.rules.trade_slots;
        let Some(trade) = self.trade_mut(session) else {
            return self.refuse(session, notice::not_trading());
        };
        let (partner, earlier) = (trade.partner, trade.offer.remove(&item));
        let movable = match trade.offer.len() < slots {
            true => self.movable(item, wanted, Source::Inventory(session), Sink::Burden(partner)),
            false => Err(Refusal::AtTheLimit),
        };
        self.trade_mut(session)?
            .offer
            .extend(movable.ok().or(earlier).map(|amount| (item, amount)));
        self.or_explain(session, movable)?;
        self.show_offers(session)
    }

    /// A player's own offer, and then their partner's.
    fn offers(&self, session: SessionId) -> Option<[TradeItemData; 2]> {
        let side = |session| {
            let items = self.trade(session)?.offer.iter().map(|(&id, &amount)| Item { id, amount });
            Some(TradeItemData {
                player_id: self.players.get(&session)?.id,
                items: items.collect(),
            })
        };
        Some([side(session)?, side(self.trade(session)?.partner)?])
    }

    /// After a player has changed their offer, which withdraws both agreements.
    fn show_offers(&mut self, session: SessionId) -> Option<()> {
        let (own, settled_ms) = (self.offers(session)?, self.now_ms + TRADE_SETTLE_MS);
        let trade = self.trade_mut(session)?;
        trade.has_agreed = false;
        let partner = trade.partner;
        self.send(session, &TradeReplyServerPacket { trade_data: own });

        let (trade_data, theirs) = (self.offers(partner)?, self.trade_mut(partner)?);
        theirs.settled_ms = settled_ms;
        match std::mem::take(&mut theirs.has_agreed) {
            true => self.send(partner, &TradeAdminServerPacket { trade_data }),
            false => self.send(partner, &TradeReplyServerPacket { trade_data }),
        }
    }

    fn agree(&mut self, session: SessionId, agrees: bool) -> Option<()> {
        let trade = self.trade(session)?;
        let (partner, theirs) = (trade.partner, self.trade(trade.partner)?);
        let objection = match () {
            () if !agrees => None,
            () if trade.offer.is_empty() && theirs.offer.is_empty() => {
                Some(notice::nothing_on_offer())
            }
            // It may have left the client before the change got there.
            () if self.now_ms < trade.settled_ms => Some(notice::offer_just_changed()),
            () if theirs.has_agreed => return self.swap(session, partner),
            () => None,
        };
        let agree = agrees && objection.is_none();
        self.trade_mut(session)?.has_agreed = agree;
        objection.and_then(|cause| self.refuse::<()>(session, cause));
        self.send(session, &TradeSpecServerPacket { agree });
        self.send(
            partner,
            &TradeAgreeServerPacket { partner_player_id: self.players.get(&session)?.id, agree },
        )
    }

    fn swap(&mut self, session: SessionId, partner: SessionId) -> Option<()> {
        let told = [(session, self.offers(session)?), (partner, self.offers(partner)?)];
        let mut parts = Vec::new();
        for (from, to) in [(session, partner), (partner, session)] {
            let offer = std::mem::take(&mut self.trade_mut(from)?.offer).into_iter();
            parts.extend(offer.map(|(item, amount)| Part {
                item,
                amount,
                from: Some(from),
                to: Some(to),
            }));
        }
        if let Err(refusal) = self.deal(&parts) {
            self.cancel_trade(session);
            self.or_explain::<()>(partner, Err(refusal));
            return self.or_explain(session, Err(refusal));
        }
        for (own, trade_data) in told {
            let player = self.players.get_mut(&own)?;
            let (player_id, tile) = (player.id, player.tile());
            player.trade = None;
            self.send(own, &TradeUseServerPacket { trade_data });
            // That packet has no weight.
            self.correct_count(
                own,
                parts.iter().map(|part| part.item).min_by_key(|id| *id != GOLD)?,
            );
            self.show(tile, None, &EmotePlayerServerPacket { player_id, emote: Emote::Trade });
        }
        Some(())
    }

    pub(super) fn cancel_trade(&mut self, session: SessionId) -> Option<()> {
        let partner = self.trade(session)?.partner;
        for (own, other) in [(session, partner), (partner, session)] {
            let partner_player_id = self.players.get(&other)?.id;
            self.players.get_mut(&own)?.trade = None;
            self.send(own, &TradeCloseServerPacket { partner_player_id });
        }
        Some(())
    }
}
