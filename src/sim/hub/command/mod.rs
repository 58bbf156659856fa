//! What admins ask for, in the game or from the page. Each use is logged.
//!
//! A command may need the store, a password hash or the server itself, so it is a series of
//! [`Step`]s: whoever gave it does what each asks, and calls [`Hub::resume`].

mod arguments;
mod bans;
mod lookup;
mod on_map;
mod sanctions;
#[cfg(test)]
mod tests;

use self::arguments::Arguments;
pub(crate) use self::arguments::time_ms;
use self::bans::Terms;
use self::sanctions::SanctionRequest;
use super::Hub;
use crate::content::commands::{COMMANDS, Command, MAX_ADMIN, Verb};
use crate::content::notice;
use crate::protocol::text;
use crate::records::{AdminLogEntry, Answer, Change, Health, Query};
use crate::sim::scene::AdminAction;
use crate::sim::{Order, SessionId};

const MAX_LINE_CHARS: usize = 256;

/// The admin who gives a command.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Author {
    /// This is `None` for an admin who is not in the game.
    pub session: Option<SessionId>,
    pub name: String,
    pub level: i32,
}

/// The lines that answer a command, or the reason why it is refused.
pub(crate) type CommandReply = Result<Vec<String>, String>;

/// What the caller that runs a command must do next.
pub(crate) enum Step {
    Done(CommandReply),
    Ask(Query, RunningCommand),
    Hash {
        password: String,
        running: RunningCommand,
    },
    /// The server must perform this operation. The command has been logged, and has no further
    /// step.
    Operate(Operation, RunningCommand),
}

/// What came of a step.
pub(crate) enum StepResult {
    Answer(Answer),
    Hash(String),
}

/// An operation that only the server can perform.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Operation {
    Reload,
    Stop { seconds: i64 },
    KeepRunning,
}

/// A command that is under way.
pub(crate) struct RunningCommand {
    pub author: Author,
    /// The command as the log shows it.
    pub line: String,
    follow_up: FollowUp,
}

/// What a running command does with the result of its step.
enum FollowUp {
    None,
    Ban { name: String, terms: Terms },
    Sanction { name: String, request: SanctionRequest },
    FindBans { name: String },
    Unban,
    ListBans,
    HashPassword { name: String, password: String },
    SetPassword { account: i32, name: String },
}

enum Next {
    Say(Vec<String>),
    Ask(Query, FollowUp),
    Hash(String, FollowUp),
    Operate(Operation),
}

type NextResult = Result<Next, String>;

fn say(line: impl Into<String>) -> NextResult {
    Ok(Next::Say(vec![line.into()]))
}

/// Splits a line into its command and its arguments. `setlevel` is read as `set level`.
fn split(line: &str) -> Result<(&'static Command, &str), String> {
    let word = line.split(' ').next().unwrap_or_default();
    let word = word.get(..3).filter(|start| start.eq_ignore_ascii_case("set")).unwrap_or(word);
    Ok((Command::called(word)?, line.get(word.len()..).unwrap_or_default()))
}

impl Hub {
    /// Returns a player as the author of commands, or `None` if they are not an admin.
    pub fn author(&self, session: SessionId) -> Option<Author> {
        let listing = &self.members.get(&session).filter(|_| self.is_admin(session))?.listing;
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

    pub(super) fn is_admin(&self, session: SessionId) -> bool {
        self.member(session).is_ok_and(|member| member.listing.profile.admin > 0)
    }

    /// Returns a player as an author, if they may use this command.
    pub(super) fn author_of(&self, session: SessionId, verb: Verb) -> Option<Author> {
        let levels = &self.context.content.command_levels;
        self.author(session).filter(|author| levels.allow(verb, author.level))
    }

    /// Returns the author's name as shown to players. A hidden admin is not named.
    pub(super) fn public_name(&self, author: &Author) -> String {
        // An admin on the page may be in the game as well.
        let session = author.session.or_else(|| self.names.get(&author.name).copied());
        match session.is_some_and(|session| self.is_hidden(session)) {
            true => self.words(&notice::an_admin()),
            false => author.name.clone(),
        }
    }

    /// Begins a command. `line` comes without its `$`.
    pub fn command(&mut self, author: Author, line: &str) -> Step {
        self.cause = "Command";
        let line = text::clean(line.trim(), MAX_LINE_CHARS);
        let parts = split(&line);
        let kept_words = match parts {
            Ok((command, _)) if command.verb == Verb::Password => 2,
            Ok(_) => usize::MAX,
            Err(_) => 2,
        };
        let next = parts.and_then(|(command, rest)| {
            self.begin(&author, command, Arguments::new(command, rest))
        });
        // A line that is refused may be a mistyped `$password`.
        let kept_words = if next.is_ok() { kept_words } else { kept_words.min(3) - 1 };
        self.advance(
            author,
            Vec::from_iter(line.split_whitespace().take(kept_words)).join(" "),
            next,
        )
    }

    pub fn resume(
        &mut self,
        RunningCommand { author, line, follow_up }: RunningCommand,
        result: StepResult,
    ) -> Step {
        self.cause = "Command";
        let next = self.continue_command(&author, follow_up, result);
        self.advance(author, line, next)
    }

    fn advance(&mut self, author: Author, line: String, next: NextResult) -> Step {
        let step = match next {
            Ok(Next::Ask(query, follow_up)) => {
                return Step::Ask(query, RunningCommand { author, line, follow_up });
            }
            Ok(Next::Hash(password, follow_up)) => {
                return Step::Hash {
                    password,
                    running: RunningCommand { author, line, follow_up },
                };
            }
            Ok(Next::Operate(operation)) => Step::Operate(
                operation,
                RunningCommand {
                    author: author.clone(),
                    line: line.clone(),
                    follow_up: FollowUp::None,
                },
            ),
            Ok(Next::Say(lines)) => Step::Done(Ok(lines)),
            Err(cause) => Step::Done(Err(cause)),
        };
        let refusal = if let Step::Done(Err(cause)) = &step { Some(cause.clone()) } else { None };
        self.log_command(&author, line, refusal);
        step
    }

    /// Logs a command. Its author is answered once that is saved, unless the store is behind.
    pub fn log_command(&mut self, author: &Author, command: String, refusal: Option<String>) {
        let action = AdminLogEntry {
            at_ms: self.context.now_ms,
            author: author.name.clone(),
            command,
            refusal: refusal.unwrap_or_default(),
        };
        self.effects.save(
            Change::AdminLog(action),
            author.session.filter(|_| self.context.store == Health::Keeping),
        );
    }

    fn begin(
        &mut self,
        author: &Author,
        command: &Command,
        mut arguments: Arguments<'_>,
    ) -> NextResult {
        use Verb::*;
        let (verb, least) = (command.verb, self.context.content.command_levels.of(command));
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
            && own.is_some_and(|own| own.frozen || self.context.now_ms < own.muted_until_ms)
        {
            return Err("you are muted or frozen".into());
        }
        match verb {
            Help => self.help(author, arguments),
            Uptime | FindItem | FindNpc | Odds | WhoDrops => self.look_up(verb, arguments),
            Kick | QuietKick | Announce | Global => {
                self.kick_or_control_chat(author, verb, arguments)
            }
            Reload => arguments.end().map(|()| Next::Operate(Operation::Reload)),
            Shutdown if arguments.take_word("cancel") => {
                arguments.end().map(|()| Next::Operate(Operation::KeepRunning))
            }
            Shutdown => {
                let seconds = arguments.optional_number(0..=3600)?.unwrap_or(10).into();
                arguments.end().map(|()| Next::Operate(Operation::Stop { seconds }))
            }
            _ if self.context.store != Health::Keeping => {
                Err("the database is behind; try again in a moment".into())
            }
            Ban | QuietBan | Unban | Bans | Password => self.ask_the_store(verb, arguments),
            Jail | QuietJail | Free | Mute | QuietMute | Unmute | Freeze | Unfreeze => {
                self.parse_sanction(author, verb, arguments)
            }
            Save => {
                for session in self.everyone() {
                    self.order(session, Order::Command { author: None, action: AdminAction::Save });
                }
                say("Saving where everybody stands. All else is already saved.")
            }
            _ => self.pass_to_a_map(author, verb, arguments),
        }
    }

    fn help(&self, author: &Author, mut arguments: Arguments<'_>) -> NextResult {
        let levels = &self.context.content.command_levels;
        let Some(word) = arguments.optional() else {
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
            arguments::usage(command),
            command.purpose,
            levels.of(command)
        )];
        lines.extend(
            (command.verb == Verb::Set)
                .then(|| format!("PROPERTY: {}", on_map::properties().join(", "))),
        );
        Ok(Next::Say(lines))
    }

    fn online_named(&self, name: &str) -> Result<SessionId, String> {
        self.names.get(&name.to_ascii_lowercase()).copied().ok_or(format!("{name} is not online"))
    }

    /// Finds a player in the game who is the author, or whom the author outranks.
    fn subordinate(&self, author: &Author, name: &str) -> Result<SessionId, String> {
        let session = self.online_named(name)?;
        match self.author(session) {
            Some(other) if other.level >= author.level && other != *author => {
                Err(format!("you do not outrank {name}"))
            }
            _ => Ok(session),
        }
    }
}
