//! A player as a snapshot holds them, together with what the features keep for them.

use std::borrow::Cow;

use eolib::protocol::Coords;
use eolib::protocol::net::server::WarpEffect;
use serde::{Deserialize, Serialize};

use crate::content::Spot;
use crate::records::Standing;
use crate::sim::character::Character;
use crate::sim::quests::Questing;
use crate::sim::scene::pace::Pace;
use crate::sim::scene::{Chant, Dialog, MissingIds, PartyId, Player, Trade};
use crate::sim::town::quotes::Prices;
use crate::sim::{MapSim, SessionId};

/// A player's saved state. Recordings store these fields by name, and hash them in this order.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedPlayer<'a> {
    id: i32,
    character: Cow<'a, Character>,
    pace: Pace,
    is_warping: bool,
    next_recovery_ms: i64,
    next_save_ms: i64,
    saved: Option<Standing>,
    party: Option<PartyId>,
    dialog: Option<Dialog>,
    container: Option<Coords>,
    board: Option<i32>,
    chant: Option<Chant>,
    trade: Option<Trade>,
    trade_asked: Option<(SessionId, i64)>,
    scroll_to: Option<Spot>,
    warp_effect: Option<WarpEffect>,
    #[serde(default)]
    questing: Questing,
    #[serde(default)]
    quotes: Prices,
    #[serde(default)]
    has_just_warped: bool,
    outdated_map: Option<u32>,
    #[serde(default)]
    missing: MissingIds,
    #[serde(default)]
    appeared_ms: i64,
    repeat_npcs_ms: Option<i64>,
}

impl<'a> SavedPlayer<'a> {
    pub fn of(sim: &MapSim, session: SessionId, player: &'a Player) -> Self {
        Self {
            id: player.id,
            character: Cow::Borrowed(&player.character),
            pace: player.pace.clone(),
            is_warping: player.is_warping,
            next_recovery_ms: player.next_recovery_ms,
            next_save_ms: player.next_save_ms,
            saved: player.saved,
            party: player.party,
            dialog: player.dialog,
            container: player.container,
            board: player.board,
            chant: player.chant,
            trade: player.trade.clone(),
            trade_asked: sim.trade_invitations.0.get(&session).copied(),
            scroll_to: player.bound_for,
            warp_effect: player.warp_effect,
            questing: sim.quests.0.get(&session).cloned().unwrap_or_default(),
            quotes: sim.quotes.0.get(&session).cloned().unwrap_or_default(),
            has_just_warped: player.has_just_warped,
            outdated_map: player.outdated_map,
            missing: player.missing.clone(),
            appeared_ms: player.appeared_ms,
            repeat_npcs_ms: player.repeat_npcs_ms,
        }
    }

    pub fn restore(self, sim: &mut MapSim, session: SessionId) {
        sim.trade_invitations.0.extend(self.trade_asked.map(|asked| (session, asked)));
        sim.quests.0.insert(session, self.questing);
        sim.quotes.0.insert(session, self.quotes);
        let player = Player {
            id: self.id,
            character: self.character.into_owned(),
            pace: self.pace,
            is_warping: self.is_warping,
            next_recovery_ms: self.next_recovery_ms,
            next_save_ms: self.next_save_ms,
            saved: self.saved,
            party: self.party,
            dialog: self.dialog,
            container: self.container,
            board: self.board,
            chant: self.chant,
            trade: self.trade,
            bound_for: self.scroll_to,
            warp_effect: self.warp_effect,
            has_just_warped: self.has_just_warped,
            outdated_map: self.outdated_map,
            missing: self.missing,
            appeared_ms: self.appeared_ms,
            repeat_npcs_ms: self.repeat_npcs_ms,
            // No rule reads what the hub has been told.
            reported: (0, 0),
        };
        sim.scene.players.insert(session, player);
    }
}
