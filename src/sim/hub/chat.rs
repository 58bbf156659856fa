//! Chat that reaches other maps. A line is not echoed to its sender, whose client already shows it.

use std::collections::VecDeque;

use eolib::protocol::net::server::*;

use super::{Hub, Member};
use crate::content::commands::Verb;
use crate::content::notice;
use crate::protocol::text;
use crate::sim::SessionId;
use crate::sim::limits::NAME_CHARS;
use crate::sim::scene::{Channel, Outcome, Refusal, refuse};
use crate::sim::social::chat::{cleaned, muted};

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
    /// Counts a line, a post or a request against a player's rate, and refuses one that is too soon.
    pub(super) fn limit_rate(&mut self, session: SessionId) -> Outcome {
        let now_ms = self.context.now_ms;
        let rate_limit_ms = &mut self.member_mut(session)?.rate_limit_ms;
        if *rate_limit_ms > now_ms + BURST_MS {
            return refuse(notice::too_fast());
        }
        *rate_limit_ms = now_ms.max(*rate_limit_ms) + LINE_COST_MS;
        Ok(())
    }

    pub(super) fn require_unmuted(&self, session: SessionId) -> Outcome {
        let until_ms = self.member(session)?.listing.profile.muted_until_ms;
        muted(until_ms, self.context.now_ms).map_or(Ok(()), refuse)
    }

    /// Returns `name` cleaned for use in a packet, and the online player of that name. Only admins
    /// can find a hidden player.
    pub(super) fn named(
        &self,
        asker: SessionId,
        name: &str,
    ) -> (String, Option<(SessionId, &Member)>) {
        let name = text::clean(name.trim(), NAME_CHARS);
        let session = self.names.get(&name.to_ascii_lowercase());
        let session = session.filter(|it| !self.is_hidden(**it) || self.is_admin(asker));
        (name, session.and_then(|session| Some((*session, self.members.get(session)?))))
    }

    pub(super) fn say(&mut self, session: SessionId, channel: Channel, message: &str) -> Outcome {
        self.require_unmuted(session)?;
        self.limit_rate(session)?;
        let player_name = self.name(session)?.to_owned();
        let message = cleaned(message, self.rules()).ok_or(Refusal::Ignored)?;
        let others = |all: Vec<SessionId>| all.into_iter().filter(move |other| *other != session);
        match channel {
            Channel::Party => {
                let line = TalkOpenServerPacket { player_id: self.player_id(session)?, message };
                self.send(self.party_mates(session), &line);
            }
            Channel::Guild => {
                let mates = self.guild_mates(&self.require_guild(session)?);
                self.send(others(mates), &TalkRequestServerPacket { player_name, message });
            }
            Channel::Global => {
                self.add_to_global(session, &player_name, &message)?;
                self.send(others(self.everyone()), &TalkMsgServerPacket { player_name, message });
            }
            Channel::Whisper { to } => {
                let listener = self.whisper_target(session, &to)?;
                self.send([listener], &TalkTellServerPacket { player_name, message });
            }
            Channel::Admins if self.is_admin(session) => {
                self.send(others(self.admins()), &TalkAdminServerPacket { player_name, message });
            }
            Channel::Admins => return refuse(notice::only_admins()),
            Channel::Announcement => {
                let author =
                    self.author_of(session, Verb::Announce).ok_or_else(notice::only_admins)?;
                self.log_command(&author, format!("announce {message}"), None);
                let line =
                    TalkAnnounceServerPacket { player_name: self.public_name(&author), message };
                self.send(others(self.everyone()), &line);
            }
        }
        Ok(())
    }

    fn whisper_target(&self, session: SessionId, name: &str) -> Outcome<SessionId> {
        match self.named(session, name) {
            (name, None) => Err(Refusal::reply(&TalkReplyServerPacket {
                reply_code: TalkReply::NotFound,
                name,
            })),
            (name, Some((_, member))) if member.refuses_whispers && !self.is_admin(session) => {
                refuse(notice::no_whispers(name))
            }
            (_, Some((other, _))) => Ok(other),
        }
    }

    /// Adds a line to the backlog of global chat, if the player may speak there.
    fn add_to_global(&mut self, session: SessionId, name: &str, message: &str) -> Outcome {
        if !self.is_admin(session) {
            if self.is_global_locked {
                return refuse(notice::global_is_locked());
            }
            if self.is_jailed(session) {
                return refuse(notice::not_in_jail());
            }
        }
        let most = self.rules().global_backlog;
        let Backlog { lines, count } = &mut self.backlog;
        let line = GlobalBackfillMessage { player_name: name.into(), message: message.into() };
        lines.push_back((*count, line));
        lines.drain(..lines.len().saturating_sub(most));
        *count += 1;
        Ok(())
    }

    /// Sends a player, once, the lines of global chat from before they came.
    pub(super) fn send_backlog(&mut self, session: SessionId) -> Outcome {
        let missed = std::mem::take(&mut self.member_mut(session)?.lines_missed);
        let lines = self.backlog.lines.iter().filter(|(number, _)| *number < missed);
        let messages = Vec::from_iter(lines.map(|(_, line)| line.clone()));
        if !messages.is_empty() {
            self.send([session], &TalkListServerPacket { messages });
        }
        Ok(())
    }

    /// Tells a player whether another is offline, on their map, or elsewhere.
    pub(super) fn find(&mut self, session: SessionId, name: &str) -> Outcome {
        let here = self.member(session)?.listing.map;
        let (name, found) = self.named(session, name);
        match found.map(|(_, member)| member.listing.map == here) {
            None => self.send([session], &PlayersPingServerPacket { name }),
            Some(true) => self.send([session], &PlayersPongServerPacket { name }),
            Some(false) => self.send([session], &PlayersNet242ServerPacket { name }),
        }
        Ok(())
    }
}
