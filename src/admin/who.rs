//! Who a request is from, and what their level allows.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use serde::Serialize;

use super::failure::Failure;
use super::sign_ins::SignIn;
use crate::content::Content;
use crate::content::commands::{COMMANDS, MAX_ADMIN, Verb};
use crate::sim::hub::command::Author;

/// The token outranks every admin, and even the level with which `[commands]` turns a command off.
const TOKEN_LEVEL: i32 = MAX_ADMIN + 1;

/// The admin who has made a request. A handler gets it by taking it as an argument.
#[derive(Clone)]
pub(super) struct Who {
    /// The admin's character and sign-in, or `None` for the token.
    character: Option<(String, Arc<SignIn>)>,
    level: i32,
    /// As in the game, an admin below the highest level can do nothing while muted or frozen.
    is_restrained: bool,
    content: Arc<Content>,
    /// Whether the request's answer is kept, so that it need not come in time.
    pub can_ask_again: bool,
}

impl Who {
    pub fn token(content: Arc<Content>) -> Self {
        Self {
            character: None,
            level: TOKEN_LEVEL,
            is_restrained: false,
            content,
            can_ask_again: false,
        }
    }

    /// Returns `None` if the sign-in has ended.
    pub fn signed_in(sign_in: Arc<SignIn>, content: Arc<Content>, now_ms: i64) -> Option<Self> {
        let admin = sign_in.admin(now_ms)?;
        Some(Self {
            level: admin.level,
            is_restrained: admin.level < MAX_ADMIN
                && (admin.is_frozen || now_ms < admin.muted_until_ms),
            character: Some((admin.name, sign_in)),
            content,
            can_ask_again: false,
        })
    }

    pub fn sign_in(&self) -> Option<&SignIn> {
        self.character.as_ref().map(|(_, sign_in)| &**sign_in)
    }

    /// Waits until the admin's sign-in ends, which for the token is never.
    pub async fn signed_out(&self) {
        match self.sign_in() {
            Some(sign_in) => sign_in.ended().await,
            None => std::future::pending().await,
        }
    }

    fn name(&self) -> Option<String> {
        self.character.as_ref().map(|(name, _)| name.clone())
    }

    /// Returns the admin as the author of commands, whom the admin log names.
    pub fn author(&self) -> Author {
        let name = self.name().unwrap_or("the admin page".into());
        Author { session: None, name, level: self.level }
    }

    /// Returns the origin of an edit for the history, such as "ann (an undo of edit 3)". For the
    /// token it is only `how`.
    pub fn origin(&self, how: &str) -> String {
        self.name().map_or_else(|| how.into(), |name| format!("{name} ({how})"))
    }

    pub fn may(&self, verb: Verb) -> bool {
        self.refusal(verb).is_none()
    }

    /// Returns the reason why the admin may not do what needs this command's level, if there is one.
    pub fn refusal(&self, verb: Verb) -> Option<String> {
        if self.is_restrained {
            return Some("you are muted or frozen".into());
        }
        let command = COMMANDS.iter().find(|command| command.verb == verb)?;
        let (name, least) = (command.name(), self.content.command_levels.of(command));
        (self.level < least).then(|| match least {
            TOKEN_LEVEL => format!("this needs ${name}, which is turned off"),
            _ => format!(
                "this needs admin level {least}, as ${name} does, and you have {}",
                self.level
            ),
        })
    }

    pub fn require(&self, verb: Verb) -> Result<(), Failure> {
        self.refusal(verb).map_or(Ok(()), |cause| Err(Failure::new(StatusCode::FORBIDDEN, cause)))
    }

    pub fn describe(&self) -> You {
        let usable = COMMANDS.iter().filter(|command| self.may(command.verb));
        You {
            name: self.name(),
            restrained: self.is_restrained,
            level: self.level,
            commands: usable.map(|command| command.name()).collect(),
        }
    }
}

pub(super) fn nobody() -> Failure {
    Failure::new(StatusCode::UNAUTHORIZED, "the token is wrong or missing")
}

impl<S: Sync> FromRequestParts<S> for Who {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Failure> {
        parts.extensions.get().cloned().ok_or_else(nobody)
    }
}

/// The admin who is asking.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct You {
    /// The admin's character, or null for the token.
    name: Option<String>,
    level: i32,
    /// Whether the admin may use no command for being muted or frozen.
    restrained: bool,
    /// The commands that the admin may use.
    commands: Vec<&'static str>,
}
