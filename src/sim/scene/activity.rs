//! What a player is in the middle of, and the moves that end it: a step, a warp or leaving.

use eolib::protocol::Coords;
use eolib::protocol::net::server::*;
use serde::{Deserialize, Serialize};

use super::{Departure, Mail, Outcome, Refusal, Scene, StoryEvent, Traveller, belongings};
use crate::content::Spot;
use crate::records::Amounts;
use crate::sim::SessionId;

/// A spell that a player has begun to cast.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Chant {
    pub spell: i32,
    /// When the chant began, by the client's clock.
    pub timestamp: i32,
    pub began_ms: i64,
}

/// One player's side of a trade.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Trade {
    pub partner: SessionId,
    pub offer: Amounts,
    pub has_agreed: bool,
    /// The earliest time at which this player can agree to the partner's current offer.
    pub settled_ms: i64,
}

impl Scene {
    /// Ends a player's open windows, chant and trade. Clients close their windows without telling
    /// the server.
    pub fn interrupt(&mut self, session: SessionId) {
        let Some(player) = self.players.get_mut(&session) else { return };
        (player.dialog, player.container, player.board, player.chant) = (None, None, None, None);
        self.cancel_trade(session);
    }

    /// Closes a player's trade on both sides, if they have one.
    pub fn cancel_trade(&mut self, session: SessionId) {
        let trade = self.players.get(&session).and_then(|player| player.trade.as_ref());
        let Some(&Trade { partner, .. }) = trade else { return };
        for (own, other) in [(session, partner), (partner, session)] {
            let other_id = self.players.get(&other).map(|player| player.id);
            if let Some((player, partner_player_id)) = self.players.get_mut(&own).zip(other_id) {
                player.trade = None;
                self.send(own, &TradeCloseServerPacket { partner_player_id });
            }
        }
    }

    /// Puts a player on another tile of this map, and tells nobody.
    pub fn move_player(&mut self, session: SessionId, to: Coords) -> Outcome {
        let standing = &mut self.players.edit(session)?.character.standing;
        let from = std::mem::replace(&mut standing.spot.tile, to);
        self.player_tiles.shift(session, from, to);
        Ok(())
    }

    /// Starts a warp. The player keeps their tile, so that a logout is never saved on the warp.
    pub fn begin_warp(&mut self, session: SessionId, to: Spot) {
        self.interrupt(session);
        let Some(player) = self.players.get_mut(&session) else { return };
        player.is_warping = true;
        self.flush(session);
        self.effects.mail(session, Mail::Warp(to));
    }

    /// Starts a warp that logging out cannot undo. It is ignored if the world has no such tile.
    pub fn send_to(&mut self, session: SessionId, to: Spot, effect: WarpEffect) -> Outcome {
        if !self.has_spot(to) {
            return Err(Refusal::Ignored);
        }
        let player = self.players.edit(session)?;
        (player.bound_for, player.warp_effect) = (Some(to), Some(effect));
        player.save_standing(self.now_ms, &mut self.effects);
        self.begin_warp(session, to);
        Ok(())
    }

    pub fn has_spot(&self, spot: Spot) -> bool {
        self.content.maps.get(&spot.map).is_some_and(|map| map.contains(spot.tile))
    }

    /// Takes a player off the map, and hands their character back to their session.
    pub fn depart(&mut self, session: SessionId, departure: Departure) {
        self.interrupt(session);
        let loses_all = departure == Departure::Died && self.content.rules.death_drops_items;
        if loses_all && self.players.contains_key(&session) {
            let dropped = belongings::drop_everything(self, session);
            self.explain(None, dropped);
        }
        let Some(mut player) = self.players.remove(session, &mut self.effects) else { return };
        self.player_tiles.remove(session, player.tile());
        let warp_effect = player.warp_effect.or(player.bound_for.map(|_| WarpEffect::Scroll));
        if departure == Departure::Left {
            self.note(StoryEvent::Left { player: session });
        }
        if !player.character.repute.hidden {
            let gone = AvatarRemoveServerPacket { player_id: player.id, warp_effect };
            self.show(player.tile(), None, &gone);
        }
        player.character.standing = player.standing_to_save();
        let traveller = Traveller {
            known_map: Some(player.outdated_map.unwrap_or_else(|| self.map.checksum())),
            warp_effect,
            busy_until_ms: player.pace.busy_until_ms(),
            missing: player.missing,
            ..Traveller::new(player.id, player.character, player.next_recovery_ms)
        };
        self.effects.mail(session, Mail::Departed(Box::new(traveller), departure));
    }
}
