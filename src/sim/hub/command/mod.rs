//! What admins ask for, in the game or from the page. Each use is logged.
//!
//! A command may need the store, a password hash or the server itself, so it is a series of
//! [`Step`]s: whoever gave it does what each asks, and calls [`Hub::resume`].

mod bans;
mod lookup;
mod making;
mod sanctions;
#[cfg(test)]
mod tests;
mod words;

use self::bans::Terms;
use self::sanctions::Sentence;
use self::words::Words;
pub(crate) use self::words::time_ms;
use super::Hub;
use crate::content::commands::{COMMANDS, Command, MAX_ADMIN, Verb};
use crate::content::notice;
use crate::protocol::text;
use crate::records::{AdminLogEntry, Answer, Change, Health, Query};
use crate::sim::scene::AdminAction;
use crate::sim::{Order, SessionId};

const MAX_LINE_CHARS: usize = 256;

/// Who gives a command.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Author {
    /// `None` for one who is not in the game.
    pub session: Option<SessionId>,
    pub name: String,
    pub level: i32,
}

/// The lines to answer with, or why it is refused.
pub(crate) type Verdict = Result<Vec<String>, String>;

pub(crate) enum Step {
    Done(Verdict),
    Ask(Query, Case),
    Hash {
        password: String,
        case: Case,
    },
    /// It has been logged, and has no further step.
    Operate(Operation, Case),
}

/// What came of a step.
pub(crate) enum Finding {
    Answer(Answer),
    Hash(String),
}

/// What only the server can do.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Operation {
    Reload,
    Stop { seconds: i64 },
    KeepRunning,
}

/// A command that is under way.
pub(crate) struct Case {
    pub author: Author,
    /// As it is logged.
    pub line: String,
    sequel: Sequel,
}

enum Sequel {
    None,
    Ban { name: String, terms: Terms },
    Sanction { name: String, sentence: Sentence },
    FindBans { name: String },
    Unban,
    ListBans,
    HashPassword { name: String, password: String },
    SetPassword { account: i32, name: String },
}

enum Next {
    Say(Vec<String>),
    Ask(Query, Sequel),
    Hash(String, Sequel),
    Operate(Operation),
}

type Progress = Result<Next, String>;

fn say(line: impl Into<String>) -> Progress {
    Ok(Next::Say(vec![line.into()]))
}

/// Its first word is the command, except that `setlevel` is `set level`.
fn split(line: &str) -> Result<(&'static Command, &str), String> {
    let word = line.split(' ').next().unwrap_or_default();
    let word = word.get(..3).filter(|start| start.eq_ignore_ascii_case("set")).unwrap_or(word);
    Ok((Command::called(word)?, line.get(word.len()..).unwrap_or_default()))
}

impl Hub {
    /// `None` for a player who is no admin.
    pub fn author(&self, session: SessionId) -> Option<Author> {
        let listing =
            &self.members.get(&session).filter(|it| it.listing.profile.admin > 0)?.listing;
        Some(Author {
            session: Some(session),
            name: listing.name.clone(),
            level: listing.profile.admin,
        })
    }

    pub(super) fn admins(&self) -> Vec<SessionId> {
        let admins = self.members.iter().filter(|(_, member)| member.listing.profile.admin > 0);
        admins.map(|(session, _)| *session).collect()
    }

    pub(super) fn may_use(&self, session: SessionId, verb: Verb) -> bool {
        self.author(session)
            .is_some_and(|author| self.moment.content.command_levels.allow(verb, author.level))
    }

    /// What players are told that an author is called, which must not give away one who hides.
    pub(super) fn public_name(&self, author: &Author) -> String {
        match author.session.is_some_and(|session| self.is_hidden(session)) {
            true => self.words(&notice::an_admin()),
            false => author.name.clone(),
        }
    }

    /// `line` is without its `$`.
    pub fn command(&mut self, author: Author, line: &str) -> Step {
        let line = text::clean(line.trim(), MAX_LINE_CHARS);
        let parts = split(&line);
        let kept_words = match parts {
            Ok((command, _)) if command.verb == Verb::Password => 2,
            Ok(_) => usize::MAX,
            Err(_) => 2,
        };
        let progress = parts
            .and_then(|(command, rest)| self.begin(&author, command, Words::new(command, rest)));
        // A line that is refused may be a mistyped `$password`.
        let kept_words = if progress.is_ok() { kept_words } else { kept_words.min(3) - 1 };
        self.advance(
            author,
            Vec::from_iter(line.split_whitespace().take(kept_words)).join(" "),
            progress,
        )
    }

    pub fn resume(&mut self, Case { author, line, sequel }: Case, finding: Finding) -> Step {
        let progress = self.follow_up(&author, sequel, finding);
        self.advance(author, line, progress)
    }

    fn advance(&mut self, author: Author, line: String, progress: Progress) -> Step {
        let step = match progress {
            Ok(Next::Ask(query, sequel)) => return Step::Ask(query, Case { author, line, sequel }),
            Ok(Next::Hash(password, sequel)) => {
                return Step::Hash { password, case: Case { author, line, sequel } };
            }
            Ok(Next::Operate(operation)) => Step::Operate(
                operation,
                Case { author: author.clone(), line: line.clone(), sequel: Sequel::None },
            ),
            Ok(Next::Say(lines)) => Step::Done(Ok(lines)),
            Err(cause) => Step::Done(Err(cause)),
        };
        let refusal = if let Step::Done(Err(cause)) = &step { Some(cause.clone()) } else { None };
        self.log_deed(&author, line, refusal);
        step
    }

    /// The author is answered once it is saved, unless that would be long in coming.
    pub fn log_deed(&mut self, author: &Author, command: String, refusal: Option<String>) {
        let deed = AdminLogEntry {
            at_ms: self.moment.now_ms,
            author: author.name.clone(),
            command,
            refusal: refusal.unwrap_or_default(),
        };
        self.effects.save(
            Change::AdminLog(deed),
            author.session.filter(|_| self.moment.store == Health::Keeping),
        );
    }

    fn begin(&mut self, author: &Author, command: &Command, mut words: Words<'_>) -> Progress {
        use Verb::*;
        let (verb, least) = (command.verb, self.moment.content.command_levels.of(command));
        if author.level < least {
            return Err(format!(
                "${} needs admin level {least}, and you have {}",
                command.name(),
                author.level
            ));
        }
        let own = author
            .session
            .and_then(|session| self.members.get(&session))
            .map(|it| &it.listing.profile);
        if author.level < MAX_ADMIN
            && own.is_some_and(|own| own.frozen || self.moment.now_ms < own.muted_until_ms)
        {
            return Err("you are muted or frozen".into());
        }
        match verb {
            Help => self.help(author, words),
            Uptime | FindItem | FindNpc | Odds | WhoDrops => self.look_up(verb, words),
            Kick | QuietKick | Announce | Global => self.keep_order(author, verb, words),
            Reload => words.end().map(|()| Next::Operate(Operation::Reload)),
            Shutdown if words.take_word("cancel") => {
                words.end().map(|()| Next::Operate(Operation::KeepRunning))
            }
            Shutdown => {
                let seconds = words.optional_number(0..=3600)?.unwrap_or(10).into();
                words.end().map(|()| Next::Operate(Operation::Stop { seconds }))
            }
            _ if self.moment.store != Health::Keeping => {
                Err("the database is behind; try again in a moment".into())
            }
            Ban | QuietBan | Unban | Bans | Password => self.ask_the_store(verb, words),
            Jail | QuietJail | Free | Mute | QuietMute | Unmute | Freeze | Unfreeze => {
                self.sanction(author, verb, words)
            }
            Save => {
                for session in self.everyone() {
                    self.order(session, Order::Command { author: None, action: AdminAction::Save });
                }
                say("Saving where everybody stands. All else is already saved.")
            }
            _ => self.pass_to_a_map(author, verb, words),
        }
    }

    fn help(&self, author: &Author, mut words: Words<'_>) -> Progress {
        let levels = &self.moment.content.command_levels;
        let Some(word) = words.optional() else {
            let usable = COMMANDS.iter().filter(|command| levels.of(command) <= author.level);
            let names = Vec::from_iter(usable.map(Command::name));
            let lines = names.chunks(12).map(|names| names.join(", "));
            return Ok(Next::Say(lines.chain(["$help COMMAND explains one.".into()]).collect()));
        };
        let (command, _) = split(word.trim_start_matches('$'))?;
        let aliases =
            String::from_iter(command.names().skip(1).map(|alias| format!(", also ${alias}")));
        let mut lines = vec![format!(
            "{}: {} (level {}{aliases})",
            words::usage(command),
            command.purpose,
            levels.of(command)
        )];
        lines.extend(
            (command.verb == Verb::Set)
                .then(|| format!("PROPERTY: {}", making::properties().join(", "))),
        );
        Ok(Next::Say(lines))
    }

    fn online_named(&self, name: &str) -> Result<SessionId, String> {
        self.names.get(&name.to_ascii_lowercase()).copied().ok_or(format!("{name} is not online"))
    }

    /// A player in the game whom the author outranks, or the author.
    fn subordinate(&self, author: &Author, name: &str) -> Result<SessionId, String> {
        let session = self.online_named(name)?;
        match self.author(session) {
            Some(other) if other.level >= author.level && other != *author => {
                Err(format!("you do not outrank {name}"))
            }
            _ => Ok(session),
        }
    }

    /// The player's map answers the author.
    fn have_done(&mut self, author: &Author, on: SessionId, deed: AdminAction) -> Progress {
        self.order(on, Order::Command { author: author.session, action: deed });
        Ok(Next::Say(Vec::new()))
    }
}
