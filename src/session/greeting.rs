//! Handles the handshake, pings and the online list, which need no account.

use eolib::encrypt::server_verification_hash;
use eolib::protocol::net::Version;
use eolib::protocol::net::client::ConnectionAcceptClientPacket;
use eolib::protocol::net::server::{InitInitServerPacketReplyCodeData as Data, *};
use rand::RngExt;

use super::{Links, Refused, Session, Stage};
use crate::content::Content;
use crate::protocol::wire::{Keys, MAX_SEQUENCE_START};
use crate::protocol::{MAX_FRAME_BYTES, MAX_THREE, Malformed, Raw, VERSION, text};
use crate::sim::hub::{Hub, Listing};
use crate::sim::limits::MACHINE_CHARS;
use crate::sim::{icon, name_tag};

/// A line of the online list takes this many bytes besides its name and title.
const LINE_BYTES: usize = 9;

pub(super) fn init(reply_code: InitReply, data: Data) -> InitInitServerPacket {
    InitInitServerPacket { reply_code, reply_code_data: Some(data) }
}

impl<L: Links> Session<L> {
    pub(super) fn greet(&mut self, raw: &Raw) -> Result<(), Malformed> {
        let eolib::protocol::net::client::InitInitClientPacket { challenge, version, hdid } =
            raw.parse(6)?;
        // A negative challenge would divide by zero in the hash.
        if !(0..=MAX_THREE).contains(&challenge) {
            return Err(raw.malformed("has an impossible challenge"));
        }
        let (Version { major, minor, patch }, [min, max]) = (version, self.limits.client_versions);
        if (major, minor) != (VERSION.major, VERSION.minor) || !(min..=max).contains(&patch) {
            let version = Version { patch: patch.clamp(min, max), ..VERSION };
            let needed = version.patch;
            self.send(&init(
                InitReply::OutOfDate,
                Data::OutOfDate(InitInitServerPacketReplyCodeDataOutOfDate { version }),
            ));
            tracing::info!(
                "refused a client of version {major}.{minor}.{patch}; it needs 0.0.{needed}"
            );
            self.refuse(Refused::WrongVersion, "it has another version");
            return Ok(());
        }
        self.hardware_id = text::clean(hdid.trim(), MACHINE_CHARS);
        let keys = Keys {
            server_multiple: self.dice.random_range(6..=12),
            client_multiple: self.dice.random_range(6..=12),
            sequence_start: self.dice.random_range(0..=MAX_SEQUENCE_START),
        };
        let coded_start = keys.sequence_start + 13;
        let data = InitInitServerPacketReplyCodeDataOk {
            seq1: (coded_start / 7) as u8,
            seq2: (coded_start % 7) as u8,
            server_encryption_multiple: keys.server_multiple,
            client_encryption_multiple: keys.client_multiple,
            player_id: self.ids.player_id,
            // Challenges above what real clients draw can hash below zero.
            challenge_response: server_verification_hash(challenge).max(0),
        };
        self.send(&init(InitReply::OK, Data::OK(data)));
        self.wire.agree(keys);
        self.stage = Stage::Accepting;
        Ok(())
    }

    /// Ends the handshake. The multiples that the packet echoes need no check, since it could be
    /// decrypted and is in sequence.
    pub(super) fn accept(&mut self, raw: &Raw) -> Result<(), Malformed> {
        if raw.parse::<ConnectionAcceptClientPacket>(6)?.player_id != self.ids.player_id {
            return Err(raw.malformed("echoes another player id"));
        }
        self.stage = Stage::Lobby;
        self.overdue =
            Some((self.now_ms + self.limits.login_ms, "it did not log in (limits.login_seconds)"));
        Ok(())
    }

    pub(super) fn ping(&mut self) {
        self.next_ping_ms = self.now_ms + self.ping_ms;
        // While the session is busy, an answer may be waiting unread.
        if matches!(self.stage, Stage::Greeting | Stage::Accepting) || self.is_busy() {
            return;
        }
        if self.wire.ping_is_unanswered() {
            return self.refuse(Refused::TooSlow, "it did not answer a ping");
        }
        let start = self.dice.random_range(0..=MAX_SEQUENCE_START);
        // eoweb would lose a ping whose seq2 is 126.
        let seq2 = self.dice.random_range(0..126);
        self.wire.ping(start);
        // A ping skips ahead of held packets, so that a slow store cannot make a client look dead.
        if let Some(raw) = Raw::of(&ConnectionPlayerServerPacket { seq1: start + seq2, seq2 })
            && let Err(fault) = self.wire.write(&raw, &mut self.outbox.ready)
        {
            self.close(&fault.to_string());
        }
    }

    pub(super) fn list_players(&mut self, names_only: bool) {
        let content = self.links.content();
        let make = |hub: &Hub| online_list(hub, &content, names_only);
        let list = self.links.hub().online_list(names_only, self.now_ms, make);
        self.send_all(list);
    }
}

fn online_list(hub: &Hub, content: &Content, names_only: bool) -> Option<Raw> {
    let mut bytes = LINE_BYTES;
    let fits = |it: &&Listing| {
        bytes += LINE_BYTES + it.name.len() + it.profile.title.len();
        bytes <= MAX_FRAME_BYTES
    };
    let online = hub.online().filter(|it| !it.profile.hidden).take_while(fits);
    let reply = if names_only {
        let players = online.map(|listing| listing.name.clone()).collect();
        let players_list = PlayersListFriends { players };
        let data = InitInitServerPacketReplyCodeDataPlayersListFriends { players_list };
        init(InitReply::PlayersListFriends, Data::PlayersListFriends(data))
    } else {
        let players = online.map(|listing| OnlinePlayer {
            name: listing.name.clone(),
            title: listing.profile.title.clone(),
            level: listing.level,
            icon: icon(listing.profile.shown_admin, listing.party.is_some()),
            class_id: content.shown_class(listing.profile.class),
            guild_tag: name_tag(listing.guild_tag.clone(), listing.level, content),
        });
        let players_list = PlayersList { players: players.collect() };
        let data = InitInitServerPacketReplyCodeDataPlayersList { players_list };
        init(InitReply::PlayersList, Data::PlayersList(data))
    };
    Raw::of(&reply)
}
