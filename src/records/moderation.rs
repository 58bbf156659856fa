//! What is stored of bans, of sanctions and of admins' deeds.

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
    /// Into jail, or out of it.
    Move(Spot),
    /// A new admin level.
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

/// What lets an account stay logged in, and with what powers.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Clearance {
    pub account: i32,
    pub password_hash: String,
    /// Each character's id and admin level, in order of id.
    pub levels: Vec<(i32, i32)>,
}

/// Who is at the door. A part that is empty is not known.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Caller {
    /// Its name.
    pub account: String,
    pub address: String,
    /// What the client says that its hardware id is.
    pub machine: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Ban {
    /// 0 until it is stored. Never reused.
    pub id: i32,
    /// Each part that is not empty is kept out by itself.
    pub of: Caller,
    pub author: String,
    pub reason: String,
    pub at_ms: i64,
    /// `None` for good.
    pub until_ms: Option<i64>,
}

impl Caller {
    /// Each part that is known, with a number that keeps the kinds apart.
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
    /// It never holds a password.
    pub command: String,
    /// Empty if it was not refused.
    pub refusal: String,
}

/// An account, as found by one of its characters.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Dossier {
    pub account: i32,
    /// As of its last login.
    pub caller: Caller,
    pub last_login_ms: i64,
    pub characters: Vec<CharacterRecord>,
}
