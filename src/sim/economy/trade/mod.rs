//! Trades between two players. An offered item stays in its owner's inventory, but cannot be spent.

#[cfg(test)]
mod tests;

use eolib::protocol::Emote;
use eolib::protocol::net::Item;
use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;
use eolib::protocol::net::{PacketAction as A, PacketFamily as F};
use serde::{Deserialize, Serialize};

use crate::content::{GOLD, notice};
use crate::protocol::TRADE_SETTLE_MS;
use crate::protocol::geometry::{FURTHEST_VIEW, sees};
use crate::protocol::{Malformed, Raw};
use crate::records::{Amounts, Cause};
use crate::sim::SessionId;
use crate::sim::ledger::{self, Part, Sink, Source};
use crate::sim::scene::{Outcome, Refusal, Scene, Trade, refuse, status};
use std::collections::BTreeMap;

/// A request lapses after this long.
const ASK_MS: i64 = 60_000;

/// A player waits this long between requests, so that nobody can bury another's screen in requests.
const ASK_AGAIN_MS: i64 = 1000;

/// Whom each player last asked to trade, and when.
#[derive(Default)]
pub struct Invitations(pub BTreeMap<SessionId, (SessionId, i64)>);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    Ask { player_id: i32 },
    Accept { player_id: i32 },
    Offer { item: i32, amount: i32 },
    Retract { item: i32 },
    Agree(bool),
    Close,
}

impl Request {
    pub fn parse(raw: &Raw) -> Result<Option<Self>, Malformed> {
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

pub fn handle(
    scene: &mut Scene,
    invitations: &mut Invitations,
    session: SessionId,
    request: Request,
) -> Outcome {
    match request {
        Request::Ask { player_id } => invitations.ask(scene, session, player_id),
        Request::Accept { player_id } => invitations.accept(scene, session, player_id),
        Request::Offer { item, amount } => offer(scene, session, item, amount),
        Request::Retract { item } => {
            side_mut(scene, session)?.offer.remove(&item).ok_or(Refusal::Ignored)?;
            show_offers(scene, session)
        }
        Request::Agree(agrees) => agree(scene, session, agrees),
        Request::Close => {
            scene.cancel_trade(session);
            Ok(())
        }
    }
}

impl Invitations {
    fn ask(&mut self, scene: &mut Scene, session: SessionId, player_id: i32) -> Outcome {
        let other = partner(scene, session, player_id)?;
        if self.0.get(&session).is_some_and(|(_, at_ms)| scene.now_ms < at_ms + ASK_AGAIN_MS) {
            return refuse(notice::asked_too_soon());
        }
        self.0.insert(session, (other, scene.now_ms));
        let (partner_player_id, partner_player_name) = id_and_name(scene, session)?;
        scene.send(other, &TradeRequestServerPacket { partner_player_id, partner_player_name });
        Ok(())
    }

    fn accept(&mut self, scene: &mut Scene, session: SessionId, player_id: i32) -> Outcome {
        let asker = partner(scene, session, player_id)?;
        let stands = |&(whom, at_ms): &_| whom == session && scene.now_ms < at_ms + ASK_MS;
        if !self.0.get(&asker).is_some_and(stands) {
            return refuse(notice::no_longer_asking_to_trade());
        }
        self.0.remove(&asker);
        for (own, partner) in [(session, asker), (asker, session)] {
            let (your_player_id, your_player_name) = id_and_name(scene, own)?;
            let (partner_player_id, partner_player_name) = id_and_name(scene, partner)?;
            scene.players.edit(own)?.trade =
                Some(Trade { partner, offer: Amounts::new(), has_agreed: false, settled_ms: 0 });
            let open = TradeOpenServerPacket {
                partner_player_id,
                partner_player_name,
                your_player_id,
                your_player_name,
            };
            scene.send(own, &open);
        }
        Ok(())
    }
}

fn id_and_name(scene: &Scene, session: SessionId) -> Outcome<(i32, String)> {
    scene.player(session).map(|player| (player.id, player.character.name.clone()))
}

/// Returns a player's side of their trade. If no trade is open, the request came too late and is
/// ignored.
fn side(scene: &Scene, session: SessionId) -> Outcome<&Trade> {
    scene.player(session)?.trade.as_ref().ok_or(Refusal::Ignored)
}

fn side_mut(scene: &mut Scene, session: SessionId) -> Outcome<&mut Trade> {
    scene.players.edit(session)?.trade.as_mut().ok_or(Refusal::Ignored)
}

/// Finds the player with this id, if `session` could begin to trade with them.
fn partner(scene: &Scene, session: SessionId, player_id: i32) -> Outcome<SessionId> {
    scene.require_not_in_jail()?;
    // Sight is not symmetric, so it is enough that either player sees the other.
    let eye = scene.player(session)?.tile();
    let near = scene.player_tiles.within(eye, FURTHEST_VIEW);
    let in_view = near.filter(|(_, tile)| sees(eye, *tile) || sees(*tile, eye));
    match scene.player_among(in_view, player_id).filter(|other| *other != session) {
        None => refuse(notice::not_here()),
        Some(_) if scene.is_hidden(session) => refuse(notice::not_while_hidden()),
        Some(other) if side(scene, session).is_ok() || side(scene, other).is_ok() => {
            refuse(notice::already_trading())
        }
        Some(other) => Ok(other),
    }
}

/// Offers an amount of an item, in place of any that was on offer or else on top of it.
fn offer(scene: &mut Scene, session: SessionId, item: i32, wanted: i32) -> Outcome {
    super::items::require_unbound(scene, item)?;
    let rules = scene.content.rules.economy;
    let trade = scene.players.edit(session)?.trade.as_mut().ok_or_else(notice::not_trading)?;
    // The earlier offer is taken out first, or the ledger would count it as spent.
    let (partner, earlier) = (trade.partner, trade.offer.remove(&item));
    let kept = earlier.filter(|_| rules.trade_adds).unwrap_or(0);
    let wanted = wanted.saturating_add(kept).min(rules.trade_stack);
    let movable = match trade.offer.len() < rules.trade_slots {
        true => scene.ledger().movable(
            item,
            wanted,
            Source::Inventory(session),
            Sink::InventoryIgnoringWeight(partner),
        ),
        false => Err(ledger::Refusal::AtTheLimit),
    };
    side_mut(scene, session)?.offer.extend(movable.ok().or(earlier).map(|amount| (item, amount)));
    movable?;
    show_offers(scene, session)
}

/// Returns a player's own offer, and then their partner's.
fn offers(scene: &Scene, session: SessionId) -> Outcome<[TradeItemData; 2]> {
    let offer = |session| -> Outcome<_> {
        let items = side(scene, session)?.offer.iter().map(|(&id, &amount)| Item { id, amount });
        Ok(TradeItemData { player_id: scene.player(session)?.id, items: items.collect() })
    };
    Ok([offer(session)?, offer(side(scene, session)?.partner)?])
}

/// Shows both players that one has changed their offer, which withdraws both agreements.
fn show_offers(scene: &mut Scene, session: SessionId) -> Outcome {
    let (trade_data, settled_ms) = (offers(scene, session)?, scene.now_ms + TRADE_SETTLE_MS);
    let own = side_mut(scene, session)?;
    own.has_agreed = false;
    let partner = own.partner;
    scene.send(session, &TradeReplyServerPacket { trade_data });

    let (trade_data, theirs) = (offers(scene, partner)?, side_mut(scene, partner)?);
    theirs.settled_ms = settled_ms;
    match std::mem::take(&mut theirs.has_agreed) {
        true => scene.send(partner, &TradeAdminServerPacket { trade_data }),
        false => scene.send(partner, &TradeReplyServerPacket { trade_data }),
    }
    Ok(())
}

fn agree(scene: &mut Scene, session: SessionId, agrees: bool) -> Outcome {
    let own = side(scene, session)?;
    let (partner, theirs) = (own.partner, side(scene, own.partner)?);
    let objection = match () {
        () if !agrees => None,
        () if own.offer.is_empty() && theirs.offer.is_empty() => Some(notice::nothing_on_offer()),
        // The client may have sent its agreement before it received the changed offer.
        () if scene.now_ms < own.settled_ms => Some(notice::offer_just_changed()),
        () if theirs.has_agreed => return swap(scene, session, partner),
        () => None,
    };
    let agree = agrees && objection.is_none();
    side_mut(scene, session)?.has_agreed = agree;
    if let Some(objection) = objection {
        scene.notify(session, &objection);
    }
    scene.send(session, &TradeSpecServerPacket { agree });
    let partner_player_id = scene.player(session)?.id;
    scene.send(partner, &TradeAgreeServerPacket { partner_player_id, agree });
    Ok(())
}

fn swap(scene: &mut Scene, session: SessionId, partner: SessionId) -> Outcome {
    let told = [(session, offers(scene, session)?), (partner, offers(scene, partner)?)];
    let mut parts = Vec::new();
    for (giver, taker) in [(session, partner), (partner, session)] {
        let (from, to) = (Some(giver), Some(taker));
        let offer = std::mem::take(&mut side_mut(scene, giver)?.offer);
        parts.extend(offer.into_iter().map(|(item, amount)| Part { item, amount, from, to }));
    }
    if let Err(refusal) = scene.ledger().deal(Cause::Trade, &parts) {
        scene.cancel_trade(session);
        scene.explain(partner, refuse(refusal));
        return refuse(refusal);
    }
    let counted = parts.iter().map(|part| part.item).min_by_key(|id| *id != GOLD).unwrap_or(GOLD);
    for (own, trade_data) in told {
        let player = scene.players.edit(own)?;
        let (player_id, tile) = (player.id, player.tile());
        player.trade = None;
        scene.send(own, &TradeUseServerPacket { trade_data });
        // That packet has no weight.
        status::correct_count(scene, own, counted)?;
        scene.show(tile, None, &EmotePlayerServerPacket { player_id, emote: Emote::Trade });
    }
    Ok(())
}
