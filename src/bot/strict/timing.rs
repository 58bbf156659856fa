//! Objects to packets that come too soon after another.

use std::collections::BTreeMap;

use eolib::protocol::net::server::*;
use eolib::protocol::net::{PacketAction as A, PacketFamily as F};

use super::{Verdict, kill, nearby, object_if};
use crate::bot::view::View;
use crate::protocol::Raw;

/// eoweb erases a body at most this long after its death.
const BODY_MS: i64 = 840;

/// EndlessClient has no screen for this long after it enters the game.
const NO_SCREEN_MS: i64 = 1000;

/// eoweb reads a map from its cache within this long.
const MAP_LOAD_MS: i64 = 250;

/// The length of one frame. EndlessClient draws a player one frame after it learns of them.
const FRAME_MS: i64 = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    NpcDied(i32),
    PlayerDied(i32),
    PlayerListed(i32),
    Entered,
    SwitchedMap,
}

#[derive(Default)]
pub(super) struct Timing {
    /// The time at which each event's effect on a client is over.
    until_ms: BTreeMap<Event, i64>,
    /// Whether the player has not acted since asking to enter, and so may have no screen yet.
    is_entering: bool,
    /// Whether the player has not acted since answering a warp, and so may be loading the map.
    is_arriving: bool,
}

impl Timing {
    pub fn note_sent(&mut self, raw: &Raw) {
        match raw.family {
            F::Welcome => self.is_entering = true,
            F::Warp => self.is_arriving = true,
            F::Connection | F::Range => {}
            _ => (self.is_entering, self.is_arriving) = (false, false),
        }
    }

    pub fn check(&mut self, raw: &Raw, view: &View, now_ms: i64) -> Verdict {
        self.until_ms.retain(|_, until_ms| now_ms < *until_ms);
        let verdict = self.judge(raw);
        self.until_ms.extend(events(raw, view).into_iter().map(|(event, ms)| (event, now_ms + ms)));
        verdict
    }

    fn judge(&self, raw: &Raw) -> Verdict {
        let lasts = |event| self.until_ms.contains_key(&event);
        if let Some((NearbyInfo { characters, npcs, .. }, false)) = nearby(raw) {
            let is_erased = npcs.iter().any(|it| lasts(Event::NpcDied(it.index)))
                || characters
                    .iter()
                    .any(|it| it.map_id != 0 && lasts(Event::PlayerDied(it.player_id)));
            object_if(is_erased, "brings back one whose body eoweb has yet to erase")?;
        }
        let is_undrawn = players_in_spell(raw).into_iter().any(|id| lasts(Event::PlayerListed(id)));
        object_if(
            is_undrawn,
            "names a player whom EndlessClient has not drawn, and disconnects it",
        )?;
        let names_a_map = raw.is::<WarpRequestServerPacket>()
            || raw.is::<InitInitServerPacket>()
                && raw.body.first() == Some(&InitReply::MapMutation.into());
        object_if(
            names_a_map && self.is_arriving && lasts(Event::SwitchedMap),
            "comes while eoweb loads a map",
        )?;
        let needs_a_screen = names_a_map
            || matches!(
                (raw.family, raw.action),
                (F::Refresh | F::Spell, _) | (F::Effect | F::Arena, A::Use)
            );
        object_if(
            needs_a_screen && self.is_entering && lasts(Event::Entered),
            "comes before EndlessClient has a screen",
        )
    }
}

fn players_in_spell(raw: &Raw) -> Vec<i32> {
    raw.read()
        .map(|it: SpellRequestServerPacket| vec![it.player_id])
        .or(raw.read().map(|it: SpellTargetSelfServerPacket| vec![it.player_id]))
        .or(raw.read().map(|it: SpellTargetOtherServerPacket| vec![it.caster_id, it.victim_id]))
        .or(raw.read().map(|it: AvatarAdminServerPacket| vec![it.caster_id, it.victim_id]))
        .unwrap_or_default()
}

/// Returns the events that a packet starts, and how long each lasts.
fn events(raw: &Raw, view: &View) -> Vec<(Event, i64)> {
    let mut events =
        Vec::from_iter(kill(raw).map(|(it, _)| (Event::NpcDied(it.npc_index), BODY_MS)));
    let others = nearby(raw).into_iter().flat_map(|(nearby, _)| nearby.characters);
    let others = others.map(|it| it.player_id).filter(|id| *id != view.player_id);
    events.extend(others.map(|id| (Event::PlayerListed(id), FRAME_MS)));
    if let Some(NpcPlayerServerPacket { attacks, .. }) = raw.read() {
        let fatal = attacks.iter().filter(|hit| hit.killed == PlayerKilledState::Killed);
        events.extend(fatal.map(|hit| (Event::PlayerDied(hit.player_id), BODY_MS)));
    } else if let Some(AvatarReplyServerPacket { victim_id, dead: true, .. }) = raw.read() {
        events.push((Event::PlayerDied(victim_id), BODY_MS));
    } else if let Some(WarpAgreeServerPacket { warp_type: WarpType::MapSwitch, .. }) = raw.read() {
        events.push((Event::SwitchedMap, MAP_LOAD_MS));
    } else if let Some(WelcomeReplyServerPacket { welcome_code: WelcomeCode::EnterGame, .. }) =
        raw.read()
    {
        events.push((Event::Entered, NO_SCREEN_MS));
    }
    events
}
