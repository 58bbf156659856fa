//! What is stored of bans and of admins' deeds.

use super::CharacterRecord;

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
    pub fn is_covered_by(&self, banned: &Self) -> bool {
        [
            (&self.account, &banned.account),
            (&self.address, &banned.address),
            (&self.machine, &banned.machine),
        ]
        .iter()
        .any(|(own, banned)| !own.is_empty() && own == banned)
    }
}

/// A row of the admin log.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Deed {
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
