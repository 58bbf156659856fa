//! Commands that kick, jail, mute and freeze players, and that control chat.

use eolib::protocol::net::server::{TalkAnnounceServerPacket, TalkSpecServerPacket};

use super::arguments::Arguments;
use super::{Author, FollowUp, Next, NextResult, say};
use crate::content::commands::Verb;
use crate::content::{Spot, notice};
use crate::records::{AccountSummary, Query, Sanction};
use crate::sim::hub::Hub;
use crate::sim::social::chat::cleaned;
use crate::sim::{Character, Mail, SessionId};

/// How long EndlessClient mutes itself when told to. Nothing can end that mute early.
const CLIENT_MUTE_MS: i64 = 300_000;

/// A sanction as a command requests it, before the target character has been looked up.
#[derive(Clone, Copy)]
pub(super) enum SanctionRequest {
    Jail { is_announced: bool },
    Free,
    Mute { for_ms: i64, is_announced: bool },
    Unmute,
    Freeze(bool),
    Level(i32),
}

/// The character that a sanction is for.
struct Target {
    name: String,
    id: i32,
    /// The account is needed only to find a character that is not in the game.
    account: Option<i32>,
    /// The session that is playing the character, if any.
    session: Option<SessionId>,
    is_jailed: bool,
    home: Spot,
}

impl Hub {
    /// Runs `$announce`, `$global` or a kick, which save nothing but their log entry.
    pub(super) fn kick_or_control_chat(
        &mut self,
        author: &Author,
        verb: Verb,
        arguments: Arguments<'_>,
    ) -> NextResult {
        match verb {
            Verb::Announce => {
                let message = cleaned(arguments.text()?, self.rules()).unwrap_or_default();
                self.send(
                    self.everyone(),
                    &TalkAnnounceServerPacket { player_name: self.public_name(author), message },
                );
                say("Announced.")
            }
            Verb::Global => {
                arguments.end()?;
                self.is_global_locked ^= true;
                let news = if self.is_global_locked {
                    notice::global_locked(self.public_name(author))
                } else {
                    notice::global_unlocked(self.public_name(author))
                };
                self.tell_everyone(&news);
                say(if self.is_global_locked { "Locked." } else { "Unlocked." })
            }
            _ => {
                let name = arguments.only()?.to_ascii_lowercase();
                let session = self.logged_in_subordinate(author, &name)?;
                let is_seen = self.members.contains_key(&session) && !self.is_hidden(session);
                if verb == Verb::Kick && is_seen {
                    self.tell_everyone(&notice::was_kicked(&name, self.public_name(author)));
                }
                self.effects.mail(session, Mail::Kicked("an admin kicked it"));
                say(format!("Kicked {name}."))
            }
        }
    }

    /// Finds the session that is playing a character, or that is at the menu of the character's
    /// account. At the menu, the author must outrank every character of the account.
    fn logged_in_subordinate(&self, author: &Author, name: &str) -> Result<SessionId, String> {
        let Some(session) = self.menu_of(name) else { return self.subordinate(author, name) };
        let mut characters =
            self.connections.get(&session).into_iter().flat_map(|it| &it.characters);
        match characters.all(|it| it.admin < author.level) {
            true => Ok(session),
            false => Err(format!("you do not outrank the account of {name}")),
        }
    }

    pub(super) fn parse_sanction(
        &mut self,
        author: &Author,
        verb: Verb,
        mut arguments: Arguments<'_>,
    ) -> NextResult {
        let name = arguments.word()?;
        let request = match verb {
            Verb::Jail | Verb::QuietJail => {
                SanctionRequest::Jail { is_announced: verb == Verb::Jail }
            }
            Verb::Free => SanctionRequest::Free,
            Verb::Mute | Verb::QuietMute => SanctionRequest::Mute {
                for_ms: arguments.optional_time()?.unwrap_or(self.rules().mute_ms),
                is_announced: verb == Verb::Mute && self.rules().announces_mutes,
            },
            Verb::Unmute => SanctionRequest::Unmute,
            _ => SanctionRequest::Freeze(verb == Verb::Freeze),
        };
        arguments.end()?;
        self.sanction_named(author, name, request)
    }

    /// Sanctions a character that is in the game, or else looks it up in the store.
    pub(super) fn sanction_named(
        &mut self,
        author: &Author,
        name: &str,
        request: SanctionRequest,
    ) -> NextResult {
        let name = name.to_ascii_lowercase();
        let Some(member) = self.names.get(&name).and_then(|it| self.members.get(it)) else {
            let query = Query::AccountSummary { character: name.clone() };
            return Ok(Next::Ask(query, FollowUp::Sanction { name, request }));
        };
        let session = self.subordinate(author, &name)?;
        let target = Target {
            name,
            id: member.character,
            account: None,
            session: Some(session),
            is_jailed: self.is_jailed(session),
            home: member.home,
        };
        self.apply_sanction(author, target, request)
    }

    pub(super) fn sanction_offline(
        &mut self,
        author: &Author,
        name: String,
        request: SanctionRequest,
        found: Option<AccountSummary>,
    ) -> NextResult {
        // The character may have entered the game during the store's lookup.
        if self.names.contains_key(&name) {
            return self.sanction_named(author, &name, request);
        }
        let AccountSummary { account, characters, .. } = found.unwrap_or_default();
        let record = characters.into_iter().find(|record| record.name == name);
        let record = record.ok_or(format!("there is no character {name}"))?;
        if record.admin >= author.level {
            return Err(format!("you do not outrank {name}"));
        }
        let content = &self.context.content;
        let target = Target {
            name,
            id: record.id,
            account: Some(account),
            session: None,
            is_jailed: content.is_jail(record.standing.spot.map),
            home: Character::load(record, content).home(content),
        };
        self.apply_sanction(author, target, request)
    }

    fn apply_sanction(
        &mut self,
        author: &Author,
        target: Target,
        request: SanctionRequest,
    ) -> NextResult {
        let Target { name, id, account, session, is_jailed, home } = target;
        let (admin_name, jail) = (self.public_name(author), self.context.content.town.jail);
        let is_own = session.is_some() && session == author.session;
        let sanction = match request {
            SanctionRequest::Jail { is_announced } => {
                let cell = jail.ok_or("this world has no jail; give it jail = [map, x, y]")?;
                if is_announced {
                    self.tell_everyone(&notice::was_jailed(&name, admin_name));
                }
                Sanction::Move(cell)
            }
            SanctionRequest::Free if !is_jailed => return Err(format!("{name} is not in jail")),
            SanctionRequest::Free
                if is_own
                    && session.is_some_and(|own| self.author_of(own, Verb::Warp).is_none()) =>
            {
                return Err("you cannot free yourself".into());
            }
            SanctionRequest::Free => {
                Sanction::Move(self.context.content.town.jail_exit.unwrap_or(home))
            }
            SanctionRequest::Mute { for_ms, is_announced } => {
                if for_ms >= CLIENT_MUTE_MS {
                    self.send(session, &TalkSpecServerPacket { admin_name: admin_name.clone() });
                }
                if is_announced {
                    self.tell_everyone(&notice::was_muted(&name, admin_name));
                }
                Sanction::Mute { until_ms: self.context.now_ms + for_ms }
            }
            SanctionRequest::Unmute => Sanction::Mute { until_ms: 0 },
            SanctionRequest::Freeze(freezes) => Sanction::Freeze(freezes),
            SanctionRequest::Level(level) => Sanction::Level(level),
        };
        match self.impose(account, id, sanction, author.session) {
            true => Ok(Next::Say(Vec::new())),
            false => say(format!("Done. {name} is not in the game.")),
        }
    }
}
