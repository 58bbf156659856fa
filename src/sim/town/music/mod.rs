//! Jukeboxes and bards.

#[cfg(test)]
pub(super) mod tests;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use eolib::protocol::map::MapTileSpec;
use eolib::protocol::net::client::{JukeboxMsgClientPacket, JukeboxUseClientPacket};
use eolib::protocol::net::server::*;
use eolib::protocol::net::{PacketAction as A, PacketFamily as F};
use eolib::protocol::r#pub::SkillType;
use serde::{Deserialize, Serialize};

use super::gear::WEAPON;
use super::inn::Service;
use super::{MapSim, SessionId};
use crate::content::notice;
use crate::protocol::geometry::neighbours;
use crate::protocol::{MAX_CHAR, Malformed, Raw};

/// The three octaves that clients have sounds for.
const NOTES: RangeInclusive<i32> = 1..=36;

const NOTE_MS: i64 = 125;

/// How far a bard may run ahead of that pace, for a chord or a network that bunches packets.
const NOTE_SLACK_MS: i64 = 500;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Request {
    Open,
    /// Tracks count from 0.
    PlayTrack(i32),
    PlayNote(i32),
}

impl Request {
    pub(super) fn parse(raw: &Raw) -> Result<Option<Self>, Malformed> {
        Ok(Some(match (raw.family, raw.action) {
            // eoweb names the jukebox that was clicked, which need not be the one in reach.
            (F::Jukebox, A::Open) => Self::Open,
            (F::Jukebox, A::Msg) => {
                Self::PlayTrack(raw.parse::<JukeboxMsgClientPacket>(4)?.track_id)
            }
            (F::Jukebox, A::Use) => Self::PlayNote(raw.parse::<JukeboxUseClientPacket>(2)?.note_id),
            _ => return Ok(None),
        }))
    }
}

/// All of a map's jukeboxes are one.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Jukebox {
    /// Who paid for the last track, and when.
    last_track: Option<(String, i64)>,
    /// When the notes that each bard has played are over.
    playing_until_ms: BTreeMap<SessionId, i64>,
}

impl MapSim {
    pub(super) fn handle_music(&mut self, session: SessionId, request: Request) -> Option<()> {
        match request {
            Request::Open => self.open_jukebox(session),
            Request::PlayTrack(track) => self.play_track(session, track),
            Request::PlayNote(note) => self.play_note(session, note),
        }
    }

    /// Whose track keeps the jukebox busy.
    fn jukebox_patron(&self) -> Option<&String> {
        let (name, since_ms) = self.jukebox.last_track.as_ref()?;
        (self.now_ms < since_ms + self.content.rules.jukebox_ms).then_some(name)
    }

    fn open_jukebox(&mut self, session: SessionId) -> Option<()> {
        let mut around = neighbours(self.players.get(&session)?.tile()).into_iter();
        let tile =
            around.find(|tile| self.map.fixtures.spec(*tile) == Some(MapTileSpec::Jukebox))?;
        self.open_container(session, tile)?;
        let jukebox_player = self.jukebox_patron().cloned().unwrap_or_default();
        self.send(session, &JukeboxOpenServerPacket { map_id: self.map.id, jukebox_player });
        self.name_price(session, Service::Track)
    }

    fn play_track(&mut self, session: SessionId, track: i32) -> Option<()> {
        let tile = self.players.get(&session)?.container.unwrap_or_default();
        self.require_container(session, tile, MapTileSpec::Jukebox)?;
        if !(0..self.content.rules.jukebox_tracks).contains(&track) {
            return self.refuse(session, notice::no_such_track());
        }
        if self.jukebox_patron().is_some() {
            return self.send(session, &JukeboxReplyServerPacket {});
        }
        let gold_amount = self.pay_for(session, Service::Track)?;
        let patron = if self.is_hidden(session) { "?" } else { &self.character(session)?.name };
        self.jukebox.last_track = Some((patron.into(), self.now_ms));
        self.send(session, &JukeboxAgreeServerPacket { gold_amount });
        self.show_everyone(&JukeboxUseServerPacket { track_id: track + 1 })
    }

    /// The sound is that of the instrument in hand, whatever the client claims. It plays its own.
    fn play_note(&mut self, session: SessionId, note_id: i32) -> Option<()> {
        let playing = &mut self.jukebox.playing_until_ms;
        playing.retain(|_, until_ms| *until_ms > self.now_ms);
        let until_ms = playing.entry(session).or_insert(self.now_ms);
        if *until_ms > self.now_ms + NOTE_SLACK_MS || !NOTES.contains(&note_id) {
            return None;
        }
        *until_ms += NOTE_MS;

        let (player, content) = (self.players.get(&session)?, &*self.content);
        let spells = player.character.holdings.belongings().spells.keys();
        if !spells.filter_map(|id| content.spells.get(id)).any(|it| it.r#type == SkillType::Bard) {
            return self.refuse(session, notice::not_a_bard());
        }
        let held = player.character.outfit(content).get(WEAPON);
        let Some((_, instrument)) = held.filter(|(id, _)| content.town.instruments.contains(id))
        else {
            return self.refuse(session, notice::need_an_instrument());
        };
        let note = JukeboxMsgServerPacket {
            player_id: player.id,
            direction: player.character.standing.direction,
            instrument_id: instrument.spec1.min(MAX_CHAR),
            note_id,
        };
        self.show_others(session, &note)
    }
}
