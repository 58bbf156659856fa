//! Kicks, jail, mutes and freezes, and the admins' hold on chat.

use eolib::protocol::net::server::{TalkAnnounceServerPacket, TalkSpecServerPacket};

use super::words::Words;
use super::{Author, Next, Progress, Sequel, say};
use crate::content::commands::Verb;
use crate::content::{Spot, notice};
use crate::records::{Dossier, Query, Sanction};
use crate::sim::hub::Hub;
use crate::sim::social::chat::cleaned;
use crate::sim::{Character, Mail, SessionId};

/// How long EndlessClient keeps quiet when it is told to, which nothing can cut short.
const CLIENT_MUTE_MS: i64 = 300_000;

/// What a command asks for, before it is known where its character is.
#[derive(Clone, Copy)]
pub(super) enum Sentence {
    Jail { is_announced: bool },
    Free,
    Mute { for_ms: i64, is_announced: bool },
    Unmute,
    Freeze(bool),
    Level(i32),
}

/// The character that a sentence is passed on.
struct Subject {
    name: String,
    id: i32,
    /// It is needed only to find a character that is not in the game.
    account: Option<i32>,
    /// The session that is playing it.
    session: Option<SessionId>,
    is_jailed: bool,
    home: Spot,
}

impl Hub {
    /// Those that save nothing but their log.
    pub(super) fn keep_order(&mut self, author: &Author, verb: Verb, words: Words<'_>) -> Progress {
        match verb {
            Verb::Announce => {
                let message = cleaned(words.text()?).unwrap_or_default();
                self.send(
                    self.everyone(),
                    &TalkAnnounceServerPacket { player_name: self.public_name(author), message },
                );
                say("Announced.")
            }
            Verb::Global => {
                words.end()?;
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
                let name = words.only()?.to_ascii_lowercase();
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

    /// The session that plays a character, or that is at the menu of its account. The author must
    /// outrank every character that it could still enter as.
    fn logged_in_subordinate(&self, author: &Author, name: &str) -> Result<SessionId, String> {
        let Some(session) = self.menu_of(name) else { return self.subordinate(author, name) };
        let mut characters =
            self.connections.get(&session).into_iter().flat_map(|it| &it.characters);
        match characters.all(|it| it.admin < author.level) {
            true => Ok(session),
            false => Err(format!("you do not outrank the account of {name}")),
        }
    }

    pub(super) fn sanction(
        &mut self,
        author: &Author,
        verb: Verb,
        mut words: Words<'_>,
    ) -> Progress {
        let name = words.word()?;
        let sentence = match verb {
            Verb::Jail | Verb::QuietJail => Sentence::Jail { is_announced: verb == Verb::Jail },
            Verb::Free => Sentence::Free,
            Verb::Mute | Verb::QuietMute => Sentence::Mute {
                for_ms: words.optional_time()?.unwrap_or(self.moment.content.rules.mute_ms),
                is_announced: verb == Verb::Mute,
            },
            Verb::Unmute => Sentence::Unmute,
            _ => Sentence::Freeze(verb == Verb::Freeze),
        };
        words.end()?;
        self.sentence(author, name, sentence)
    }

    /// Passes a sentence on a character that is in the game, or else looks it up in the store.
    pub(super) fn sentence(&mut self, author: &Author, name: &str, sentence: Sentence) -> Progress {
        let name = name.to_ascii_lowercase();
        let Some(member) = self.names.get(&name).and_then(|it| self.members.get(it)) else {
            let query = Query::Dossier { character: name.clone() };
            return Ok(Next::Ask(query, Sequel::Sanction { name, sentence }));
        };
        let session = self.subordinate(author, &name)?;
        let subject = Subject {
            name,
            id: member.character,
            account: None,
            session: Some(session),
            is_jailed: self.is_jailed(session),
            home: member.home,
        };
        self.pass_sentence(author, subject, sentence)
    }

    pub(super) fn sentence_found(
        &mut self,
        author: &Author,
        name: String,
        sentence: Sentence,
        found: Option<Dossier>,
    ) -> Progress {
        // It may have entered the game while the store was looking.
        if self.names.contains_key(&name) {
            return self.sentence(author, &name, sentence);
        }
        let Dossier { account, characters, .. } = found.unwrap_or_default();
        let record = characters.into_iter().find(|record| record.name == name);
        let record = record.ok_or(format!("there is no character {name}"))?;
        if record.admin >= author.level {
            return Err(format!("you do not outrank {name}"));
        }
        let content = &self.moment.content;
        let subject = Subject {
            name,
            id: record.id,
            account: Some(account),
            session: None,
            is_jailed: content.is_jail(record.standing.spot.map),
            home: Character::load(record, content).home(content),
        };
        self.pass_sentence(author, subject, sentence)
    }

    fn pass_sentence(&mut self, author: &Author, subject: Subject, sentence: Sentence) -> Progress {
        let Subject { name, id, account, session, is_jailed, home } = subject;
        let (admin_name, jail) = (self.public_name(author), self.moment.content.town.jail);
        let is_own = session.is_some() && session == author.session;
        let sanction = match sentence {
            Sentence::Jail { is_announced } => {
                let cell = jail.ok_or("this world has no jail; give it jail = [map, x, y]")?;
                if is_announced {
                    self.tell_everyone(&notice::was_jailed(&name, admin_name));
                }
                Sanction::Move(cell)
            }
            Sentence::Free if !is_jailed => return Err(format!("{name} is not in jail")),
            Sentence::Free
                if is_own && session.is_some_and(|own| !self.may_use(own, Verb::Warp)) =>
            {
                return Err("you cannot free yourself".into());
            }
            Sentence::Free => Sanction::Move(home),
            Sentence::Mute { for_ms, is_announced } => {
                if for_ms >= CLIENT_MUTE_MS {
                    self.send(session, &TalkSpecServerPacket { admin_name: admin_name.clone() });
                }
                if is_announced {
                    self.tell_everyone(&notice::was_muted(&name, admin_name));
                }
                Sanction::Mute { until_ms: self.moment.now_ms + for_ms }
            }
            Sentence::Unmute => Sanction::Mute { until_ms: 0 },
            Sentence::Freeze(freezes) => Sanction::Freeze(freezes),
            Sentence::Level(level) => Sanction::Level(level),
        };
        match self.impose(account, id, sanction, author.session) {
            true => Ok(Next::Say(Vec::new())),
            false => say(format!("Done. {name} is not in the game.")),
        }
    }
}
