//! Local chat and emotes. Neither is echoed to the sender, whose client already shows it.

#[cfg(test)]
mod tests;

use eolib::protocol::Emote;
use eolib::protocol::net::server::{EmotePlayerServerPacket, TalkPlayerServerPacket};

use crate::content::notice::{self, Notice};
use crate::content::settings::SocietyRules;
use crate::protocol::text;
use crate::sim::SessionId;
use crate::sim::scene::{Outcome, Refusal, Scene, refuse};

/// Returns a line as it is passed on, or `None` if it is blank.
pub fn cleaned(message: &str, rules: &SocietyRules) -> Option<String> {
    Some(text::clean(message, rules.chat_length)).filter(|message| !message.trim().is_empty())
}

/// Returns what to tell a player who is muted until `until_ms`, if that is still to come.
pub fn muted(until_ms: i64, now_ms: i64) -> Option<Notice> {
    (now_ms < until_ms).then(|| notice::muted((until_ms - now_ms - 1) / 1000 + 1))
}

pub fn say(scene: &mut Scene, session: SessionId, message: &str) -> Outcome {
    let player = scene.player(session)?;
    if let Some(notice) = muted(player.character.repute.muted_until_ms, scene.now_ms) {
        return refuse(notice);
    }
    let message = cleaned(message, &scene.content.rules.society).ok_or(Refusal::Ignored)?;
    scene.show_others(session, &TalkPlayerServerPacket { player_id: player.id, message });
    Ok(())
}

pub fn emote(scene: &mut Scene, session: SessionId, emote: Emote) -> Outcome {
    // These emotes would fake an event, such as a new level or a trade.
    if matches!(emote, Emote::LevelUp | Emote::Trade | Emote::Bard | Emote::Unrecognized(_)) {
        return Err(Refusal::Ignored);
    }
    let player_id = scene.player(session)?.id;
    scene.show_others(session, &EmotePlayerServerPacket { player_id, emote });
    Ok(())
}
