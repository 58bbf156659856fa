//! Chat that reaches other maps. The sender's client shows its own.

use std::collections::VecDeque;

use eolib::protocol::net::server::*;

use super::{Hub, Member};
use crate::content::commands::Verb;
use crate::content::notice;
use crate::protocol::text;
use crate::sim::SessionId;
use crate::sim::limits::NAME_CHARS;
use crate::sim::scene::Channel;
use crate::sim::social::chat::{cleaned, muted};

/// As many as the client's chat box shows.
const BACKLOG_LINES: usize = 7;

/// Lines, posts and requests are taken at one a second, after a burst of ten.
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
    pub(super) fn may_ask(&mut self, session: SessionId) -> Option<()> {
        let now_ms = self.context.now_ms;
        let paid_until_ms = &mut self.members.get_mut(&session)?.paid_until_ms;
        if *paid_until_ms > now_ms + BURST_MS {
            return self.refuse(session, notice::too_fast());
        }
        *paid_until_ms = now_ms.max(*paid_until_ms) + LINE_COST_MS;
        Some(())
    }

    /// Tells the player if they are muted.
    pub(super) fn require_a_voice(&mut self, session: SessionId) -> Option<()> {
        match muted(self.members.get(&session)?.listing.profile.muted_until_ms, self.context.now_ms)
        {
            Some(notice) => self.refuse(session, notice),
            None => Some(()),
        }
    }

    /// A name as a packet can carry it, and whose it is. Only admins find one who hides.
    pub(super) fn named(
        &self,
        asker: SessionId,
        name: &str,
    ) -> (String, Option<(SessionId, &Member)>) {
        let name = text::clean(name.trim(), NAME_CHARS);
        let session = self.names.get(&name.to_ascii_lowercase());
        let found = session.and_then(|session| Some((*session, self.members.get(session)?)));
        (
            name,
            found.filter(|(_, member)| {
                !member.listing.profile.hidden || self.author(asker).is_some()
            }),
        )
    }

    pub(super) fn say(
        &mut self,
        session: SessionId,
        channel: Channel,
        message: &str,
    ) -> Option<()> {
        self.require_a_voice(session)?;
        self.may_ask(session)?;
        let (player_name, message) = (self.name(session)?.to_owned(), cleaned(message)?);
        let but_own = |all: Vec<SessionId>| all.into_iter().filter(move |other| *other != session);
        match channel {
            Channel::Party => self.send(
                self.fellows(session),
                &TalkOpenServerPacket { player_id: self.player_id(session)?, message },
            ),
            Channel::Guild => self.say_to_guild(session, message),
            Channel::Global => {
                self.add_to_global(session, &player_name, &message)?;
                self.send(but_own(self.everyone()), &TalkMsgServerPacket { player_name, message })
            }
            Channel::Whisper { to } => {
                self.whisper(session, &to, &TalkTellServerPacket { player_name, message })
            }
            Channel::Admins if self.author(session).is_some() => {
                self.send(but_own(self.admins()), &TalkAdminServerPacket { player_name, message })
            }
            Channel::Announcement if self.may_use(session, Verb::Announce) => {
                let author = self.author(session)?;
                self.log_command(&author, format!("announce {message}"), None);
                let player_name = self.public_name(&author);
                self.send(
                    but_own(self.everyone()),
                    &TalkAnnounceServerPacket { player_name, message },
                )
            }
            Channel::Admins | Channel::Announcement => self.refuse(session, notice::only_admins()),
        }
    }

    fn whisper(
        &mut self,
        session: SessionId,
        name: &str,
        line: &TalkTellServerPacket,
    ) -> Option<()> {
        match self.named(session, name) {
            (name, None) => self
                .send([session], &TalkReplyServerPacket { reply_code: TalkReply::NotFound, name }),
            (name, Some((_, member)))
                if member.refuses_whispers && self.author(session).is_none() =>
            {
                self.refuse(session, notice::no_whispers(name))
            }
            (_, Some((other, _))) => self.send([other], line),
        }
    }

    /// Tells the player if they may not.
    fn add_to_global(&mut self, session: SessionId, name: &str, message: &str) -> Option<()> {
        if self.author(session).is_none() {
            if self.is_global_locked {
                return self.refuse(session, notice::global_is_locked());
            }
            if self.is_jailed(session) {
                return self.refuse(session, notice::not_in_jail());
            }
        }
        let Backlog { lines, count } = &mut self.backlog;
        lines.pop_front_if(|_| *count >= BACKLOG_LINES as u64);
        lines.push_back((
            *count,
            GlobalBackfillMessage { player_name: name.into(), message: message.into() },
        ));
        *count += 1;
        Some(())
    }

    /// Once, with the lines from before the player came.
    pub(super) fn send_backlog(&mut self, session: SessionId) -> Option<()> {
        let missed = std::mem::take(&mut self.members.get_mut(&session)?.lines_missed);
        let lines = self.backlog.lines.iter().filter(|(number, _)| *number < missed);
        let messages = Vec::from_iter(lines.map(|(_, line)| line.clone()));
        (!messages.is_empty()).then(|| self.send([session], &TalkListServerPacket { messages }))?
    }

    pub(super) fn find(&mut self, session: SessionId, name: &str) -> Option<()> {
        let (here, (name, found)) =
            (self.members.get(&session)?.listing.map, self.named(session, name));
        match found.map(|(_, member)| member.listing.map == here) {
            None => self.send([session], &PlayersPingServerPacket { name }),
            Some(true) => self.send([session], &PlayersPongServerPacket { name }),
            Some(false) => self.send([session], &PlayersNet242ServerPacket { name }),
        }
    }
}
