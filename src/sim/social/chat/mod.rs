//! Local chat and emotes. The sender's client shows its own.

#[cfg(test)]
mod tests;

use eolib::protocol::Emote;
use eolib::protocol::net::server::{EmotePlayerServerPacket, TalkPlayerServerPacket};

use super::hub::limits::CHAT_CHARS;
use super::{MapSim, SessionId};
use crate::content::notice::{self, Notice};
use crate::protocol::text;

/// A line as it is passed on; `None` for a blank one.
pub(super) fn cleaned(message: &str) -> Option<String> {
    Some(text::clean(message, CHAT_CHARS)).filter(|message| !message.trim().is_empty())
}

/// What to tell one who is muted until then, if that is still to come.
pub(super) fn muted(until_ms: i64, now_ms: i64) -> Option<Notice> {
    (now_ms < until_ms).then(|| notice::muted((until_ms - now_ms - 1) / 1000 + 1))
}

impl MapSim {
    pub(super) fn say(&mut self, session: SessionId, message: &str) -> Option<()> {
        if let Some(notice) = muted(self.character(session)?.repute.muted_until_ms, self.now_ms) {
            return self.refuse(session, notice);
        }
        let message = cleaned(message)?;
        self.show_others(
            session,
            &TalkPlayerServerPacket { player_id: self.players.get(&session)?.id, message },
        )
    }

    pub(super) fn emote(&mut self, session: SessionId, emote: Emote) -> Option<()> {
        // These would pass for something that did not happen.
        if matches!(emote, Emote::LevelUp | Emote::Trade | Emote::Bard | Emote::Unrecognized(_)) {
            return None;
        }
        self.show_others(
            session,
            &EmotePlayerServerPacket { player_id: self.players.get(&session)?.id, emote },
        )
    }
}
