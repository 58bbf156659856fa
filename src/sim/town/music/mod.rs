//! Jukeboxes and bards.

#[cfg(test)]
pub mod tests;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use eolib::protocol::map::MapTileSpec;
use eolib::protocol::net::client::{JukeboxMsgClientPacket, JukeboxUseClientPacket};
use eolib::protocol::net::server::*;
use eolib::protocol::net::{PacketAction as A, PacketFamily as F};
use eolib::protocol::r#pub::SkillType;
use serde::{Deserialize, Serialize};

use super::quotes::{Quotes, Service};
use crate::content::notice;
use crate::protocol::geometry::neighbours;
use crate::protocol::{MAX_CHAR, Malformed, Raw};
use crate::sim::SessionId;
use crate::sim::character::outfit::WEAPON;
use crate::sim::scene::{Outcome, Refusal, Scene, refuse};

/// The three octaves that clients have sounds for.
const NOTES: RangeInclusive<i32> = 1..=36;

const NOTE_MS: i64 = 125;

/// How far a bard may run ahead of that pace, for a chord or a network that bunches packets.
const NOTE_SLACK_MS: i64 = 500;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    Open,
    /// Tracks count from 0.
    PlayTrack(i32),
    PlayNote(i32),
}

impl Request {
    pub fn parse(raw: &Raw) -> Result<Option<Self>, Malformed> {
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

/// The state of a map's music. All the jukeboxes on a map share it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Jukebox {
    /// Who paid for the last track, and when.
    last_track: Option<(String, i64)>,
    /// When the notes that each bard has played are over.
    playing_until_ms: BTreeMap<SessionId, i64>,
}

impl Jukebox {
    pub fn handle(
        &mut self,
        scene: &mut Scene,
        quotes: &mut Quotes,
        session: SessionId,
        request: Request,
    ) -> Outcome {
        match request {
            Request::Open => self.open(scene, quotes, session),
            Request::PlayTrack(track) => self.play_track(scene, quotes, session, track),
            Request::PlayNote(note) => self.play_note(scene, session, note),
        }
    }

    /// Returns the name of the player whose track keeps the jukebox busy.
    fn payer(&self, scene: &Scene) -> Option<&String> {
        let (name, since_ms) = self.last_track.as_ref()?;
        (scene.now_ms < since_ms + scene.content.rules.society.jukebox_ms).then_some(name)
    }

    fn open(&self, scene: &mut Scene, quotes: &mut Quotes, session: SessionId) -> Outcome {
        let mut around = neighbours(scene.player(session)?.tile()).into_iter();
        let tile = around.find(|tile| scene.map.fixtures.spec(*tile) == Some(MapTileSpec::Jukebox));
        scene.open_container(session, tile.ok_or(Refusal::Ignored)?)?;
        let jukebox_player = self.payer(scene).cloned().unwrap_or_default();
        scene.send(session, &JukeboxOpenServerPacket { map_id: scene.map.id, jukebox_player });
        quotes.name_price(scene, session, Service::Track)
    }

    fn play_track(
        &mut self,
        scene: &mut Scene,
        quotes: &mut Quotes,
        session: SessionId,
        track: i32,
    ) -> Outcome {
        let tile = scene.player(session)?.container.unwrap_or_default();
        scene.require_container(session, tile, MapTileSpec::Jukebox)?;
        if !(0..scene.content.rules.society.jukebox_tracks).contains(&track) {
            return refuse(notice::no_such_track());
        }
        if self.payer(scene).is_some() {
            return Err(Refusal::reply(&JukeboxReplyServerPacket {}));
        }
        let gold_amount = quotes.pay_for(scene, session, Service::Track)?;
        let payer = if scene.is_hidden(session) { "?" } else { &scene.character(session)?.name };
        self.last_track = Some((payer.into(), scene.now_ms));
        scene.send(session, &JukeboxAgreeServerPacket { gold_amount });
        scene.show_everyone(&JukeboxUseServerPacket { track_id: track + 1 });
        Ok(())
    }

    /// Plays a note to other players. It uses the equipped instrument, and ignores the one that the
    /// client names.
    fn play_note(&mut self, scene: &mut Scene, session: SessionId, note_id: i32) -> Outcome {
        self.playing_until_ms.retain(|_, until_ms| *until_ms > scene.now_ms);
        let until_ms = self.playing_until_ms.entry(session).or_insert(scene.now_ms);
        if *until_ms > scene.now_ms + NOTE_SLACK_MS || !NOTES.contains(&note_id) {
            return Err(Refusal::Ignored);
        }
        *until_ms += NOTE_MS;

        let (player, content) = (scene.player(session)?, &*scene.content);
        let spells = player.character.holdings.belongings().spells.keys();
        if !spells.filter_map(|id| content.spells.get(id)).any(|it| it.r#type == SkillType::Bard) {
            return refuse(notice::not_a_bard());
        }
        let held = player.character.outfit(content).get(WEAPON);
        let instrument = held.filter(|(id, _)| content.town.instruments.contains(id));
        let (_, instrument) = instrument.ok_or_else(notice::need_an_instrument)?;
        let note = JukeboxMsgServerPacket {
            player_id: player.id,
            direction: player.character.standing.direction,
            instrument_id: instrument.spec1.min(MAX_CHAR),
            note_id,
        };
        scene.show_others(session, &note);
        Ok(())
    }
}
