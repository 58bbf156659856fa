//! Kicks, jail, mutes and freezes, and the admins' hold on chat.

use eolib::protocol::net::server::{TalkAnnounceServerPacket, TalkSpecServerPacket};

use super::words::Words;
use super::{Author, Progress, say};
use crate::content::commands::Verb;
use crate::content::notice;
use crate::sim::chat::cleaned;
use crate::sim::hub::Hub;
use crate::sim::moderation::Deed;
use crate::sim::{Mail, SessionId};

/// How long the classic client keeps quiet when it is told to, which nothing can cut short.
const CLIENT_MUTE_MS: i64 = 90_000;

impl Hub {
    pub(in crate::sim::hub) fn is_jailed(&self, session: SessionId) -> bool {
        self.members
            .get(&session)
            .is_some_and(|member| self.moment.content.is_jail(member.listing.map))
    }

    /// Those that save nothing but their log.
    pub(super) fn keep_order(&mut self, author: &Author, verb: Verb, words: Words<'_>) -> Progress {
        match verb {
            Verb::Announce => {
                let message = cleaned(words.text()?).unwrap_or_default();
                self.send(
                    self.everyone(),
                    &TalkAnnounceServerPacket { player_name: author.name.clone(), message },
                );
                say("Announced.")
            }
            Verb::Global => {
                words.end()?;
                self.is_global_locked ^= true;
                let news = if self.is_global_locked {
                    notice::global_locked(&author.name)
                } else {
                    notice::global_unlocked(&author.name)
                };
                self.tell_everyone(&news);
                say(if self.is_global_locked { "Locked." } else { "Unlocked." })
            }
            _ => {
                let name = words.only()?.to_ascii_lowercase();
                let session = self.subordinate(author, &name)?;
                if verb == Verb::Kick {
                    self.tell_everyone(&notice::was_kicked(&name, &author.name));
                }
                self.effects.mail(session, Mail::Kicked("an admin kicked it"));
                say(format!("Kicked {name}."))
            }
        }
    }

    pub(super) fn sanction(
        &mut self,
        author: &Author,
        verb: Verb,
        mut words: Words<'_>,
    ) -> Progress {
        let name = words.word()?.to_ascii_lowercase();
        let (session, content) = (self.subordinate(author, &name)?, self.moment.content.clone());
        let deed = match verb {
            Verb::Jail | Verb::QuietJail => Deed::Warp(
                content.town.jail.ok_or("this world has no jail; give it jail = [map, x, y]")?,
            ),
            Verb::Free if !self.is_jailed(session) => return Err(format!("{name} is not in jail")),
            Verb::Free if author.session == Some(session) && !self.may_use(session, Verb::Warp) => {
                return Err("you cannot free yourself".into());
            }
            Verb::Free => Deed::SendHome,
            Verb::Mute | Verb::QuietMute => Deed::Mute {
                until_ms: self.moment.now_ms
                    + words.optional_time()?.unwrap_or(content.rules.mute_ms),
            },
            Verb::Unmute => Deed::Mute { until_ms: 0 },
            _ => Deed::Freeze(verb == Verb::Freeze),
        };
        words.end()?;
        if matches!(deed, Deed::Mute { until_ms } if until_ms >= self.moment.now_ms + CLIENT_MUTE_MS)
        {
            self.send([session], &TalkSpecServerPacket { admin_name: author.name.clone() });
        }
        match verb {
            Verb::Jail => self.tell_everyone(&notice::was_jailed(&name, &author.name)),
            Verb::Mute => self.tell_everyone(&notice::was_muted(&name, &author.name)),
            _ => {}
        }
        self.have_done(author, session, deed)
    }
}
