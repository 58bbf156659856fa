//! Chat that reaches other maps. The sender's client shows its own.

use std::collections::VecDeque;

use eolib::protocol::net::server::*;

use super::{Hub, Member};
use crate::content::notice;
use crate::packet::text;
use crate::sim::SessionId;
use crate::sim::chat::cleaned;

/// As many as the client's chat box shows.
const BACKLOG_LINES: usize = 7;

/// Lines and party requests are taken at one a second, after a burst of ten.
const LINE_COST_MS: i64 = 1000;
const BURST_MS: i64 = 9000;

/// The last lines of global chat, each with its number.
#[derive(Default)]
pub(super) struct Backlog {
    lines: VecDeque<(u64, GlobalBackfillMessage)>,
    pub count: u64,
}

impl Hub {
    /// Tells the player if it is too soon.
    pub(super) fn may_speak(&mut self, session: SessionId, now_ms: i64) -> Option<()> {
        let paid_until_ms = &mut self.members.get_mut(&session)?.paid_until_ms;
        if *paid_until_ms > now_ms + BURST_MS {
            return self.refuse(session, notice::too_fast());
        }
        *paid_until_ms = now_ms.max(*paid_until_ms) + LINE_COST_MS;
        Some(())
    }

    /// A name as a packet can carry it, and whose it is.
    fn named(&self, name: &str) -> (String, Option<(SessionId, &Member)>) {
        let name = text::clean(name.trim(), 12);
        let session = self.names.get(&name.to_ascii_lowercase());
        (name, session.and_then(|session| Some((*session, self.members.get(session)?))))
    }

    pub(super) fn whisper(&mut self, session: SessionId, name: &str, message: &str) -> Option<()> {
        let (player_name, message) =
            (self.members.get(&session)?.listing.name.clone(), cleaned(message)?);
        match self.named(name) {
            (name, None) => self
                .send([session], &TalkReplyServerPacket { reply_code: TalkReply::NotFound, name }),
            (name, Some((_, member))) if member.refuses_whispers => {
                self.refuse(session, notice::no_whispers(name))
            }
            (_, Some((other, _))) => {
                self.send([other], &TalkTellServerPacket { player_name, message })
            }
        }
    }

    pub(super) fn say_to_party(&mut self, session: SessionId, message: &str) -> Option<()> {
        let (player_id, message) = (self.player_id(session)?, cleaned(message)?);
        self.send(self.fellows(session), &TalkOpenServerPacket { player_id, message })
    }

    pub(super) fn say_to_all(&mut self, session: SessionId, message: &str) -> Option<()> {
        let (player_name, message) =
            (self.members.get(&session)?.listing.name.clone(), cleaned(message)?);
        let Backlog { lines, count } = &mut self.backlog;
        lines.pop_front_if(|_| *count >= BACKLOG_LINES as u64);
        lines.push_back((
            *count,
            GlobalBackfillMessage { player_name: player_name.clone(), message: message.clone() },
        ));
        *count += 1;
        let others = Vec::from_iter(self.members.keys().copied().filter(|other| *other != session));
        self.send(others, &TalkMsgServerPacket { player_name, message })
    }

    /// Once, with the lines from before the player came.
    pub(super) fn send_backlog(&mut self, session: SessionId) -> Option<()> {
        let missed = std::mem::take(&mut self.members.get_mut(&session)?.lines_missed);
        let lines = self.backlog.lines.iter().filter(|(number, _)| *number < missed);
        let messages = Vec::from_iter(lines.map(|(_, line)| line.clone()));
        (!messages.is_empty()).then(|| self.send([session], &TalkListServerPacket { messages }))?
    }

    pub(super) fn find(&mut self, session: SessionId, name: &str) -> Option<()> {
        let (here, (name, found)) = (self.members.get(&session)?.listing.map, self.named(name));
        match found.map(|(_, member)| member.listing.map == here) {
            None => self.send([session], &PlayersPingServerPacket { name }),
            Some(true) => self.send([session], &PlayersPongServerPacket { name }),
            Some(false) => self.send([session], &PlayersNet242ServerPacket { name }),
        }
    }
}
