//! What is stored of bans, of sanctions and of admins' commands.

use serde::{Deserialize, Serialize};

use super::CharacterRecord;
use crate::content::Spot;

/// What an admin can do to a character, in the game or out of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Sanction {
    Mute {
        until_ms: i64,
    },
    Freeze(bool),
    /// Moves the character into jail, or out of it.
    Move(Spot),
    /// Gives the character a new admin level.
    Level(i32),
}

impl Sanction {
    pub fn apply(self, record: &mut CharacterRecord) {
        match self {
            Self::Mute { until_ms } => record.repute.muted_until_ms = until_ms,
            Self::Freeze(is_frozen) => record.repute.frozen = is_frozen,
            Self::Move(to) => (record.standing.spot, record.standing.sitting) = (to, false),
            Self::Level(level) => record.admin = level,
        }
    }
}

/// The password and the admin levels of an account, against which its login is checked again.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Clearance {
    pub account: i32,
    pub password_hash: String,
    /// Each character's id and admin level, in order of id.
    pub levels: Vec<(i32, i32)>,
}

/// The details by which a ban can match a client. An empty field is unknown.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Caller {
    /// The account's name.
    pub account: String,
    pub address: String,
    /// What the client says that its hardware id is.
    pub machine: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Ban {
    /// The id is 0 until the ban is stored, and is never reused.
    pub id: i32,
    /// Who is banned. A caller is kept out if it matches any one field that is not empty.
    pub of: Caller,
    pub author: String,
    pub reason: String,
    pub at_ms: i64,
    /// A permanent ban has no end.
    pub until_ms: Option<i64>,
}

impl Caller {
    /// Returns each field that is known, with its position, so that different fields never compare
    /// equal.
    pub fn known_parts(&self) -> impl Iterator<Item = (usize, &str)> {
        let parts = [&*self.account, &self.address, &self.machine].into_iter().enumerate();
        parts.filter(|(_, part)| !part.is_empty())
    }

    pub fn is_covered_by(&self, banned: &Self) -> bool {
        self.known_parts().any(|own| banned.known_parts().any(|part| part == own))
    }
}

/// A row of the admin log.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct AdminLogEntry {
    pub at_ms: i64,
    pub author: String,
    /// The command, from which any password has been removed.
    pub command: String,
    /// Why the command was refused. It is empty if the command was carried out.
    pub refusal: String,
}

/// An account and its characters, as an admin looks them up.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct AccountSummary {
    pub account: i32,
    /// The account's name, with the address and the machine of its last login.
    pub caller: Caller,
    pub last_login_ms: i64,
    pub characters: Vec<CharacterRecord>,
}
