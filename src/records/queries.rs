//! The questions that can be asked of the store.

use super::*;

/// A query is answered in order with batches, so its answer reflects all that was queued earlier.
#[derive(Debug, Clone)]
pub(crate) enum Query {
    Account {
        name: String,
    },
    CreateAccount(AccountRecord),
    SetPassword {
        account: i32,
        hash: String,
    },
    /// Replaces a password's hash, unless that has been changed since `old` was read.
    RenewPassword {
        account: i32,
        old: String,
        hash: String,
    },
    Characters {
        account: i32,
    },
    CreateCharacter {
        account: i32,
        character: Box<CharacterRecord>,
        at_ms: i64,
    },
    DeleteCharacter {
        account: i32,
        character: i32,
        at_ms: i64,
    },
    Map {
        id: i32,
    },
    /// Finds the caller's longest ban. If there is none, it records the account's login.
    Admit {
        caller: Caller,
        at_ms: i64,
    },
    /// Lists an account's bans in force, newest first. With an empty name it lists everybody's.
    Bans {
        account: String,
        at_ms: i64,
    },
    Ban {
        id: i32,
    },
    AccountSummary {
        character: String,
    },
    /// Finds the clearance of each account, and whom the bans in force keep out.
    Clearances {
        accounts: Vec<i32>,
        at_ms: i64,
    },
    Help(HelpQuery),
    /// Does a small part of the upkeep of the logs. The answer is `Done` or `Unfinished`.
    Prune(Retention),
}

/// How much of the logs is kept.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Retention {
    pub now_ms: i64,
    pub logs_from_ms: i64,
    pub moves_from_ms: i64,
    pub most_moves: i64,
}

impl Query {
    /// Returns whether running the query again would give a different answer or effect.
    pub fn must_run_once(&self) -> bool {
        use Query::*;
        matches!(self, CreateAccount(_) | CreateCharacter { .. } | RenewPassword { .. })
    }
}

/// The most bans that [`Query::Bans`] lists.
pub(crate) const MAX_BANS_LISTED: usize = 1000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Answer {
    Account(Option<AccountRecord>),
    /// An account's characters, after any change to them.
    Characters(Vec<CharacterRecord>),
    Map(MapRecord),
    Bans(Vec<Ban>),
    AccountSummary(Option<AccountSummary>),
    /// Both lists are in order of id.
    Clearances {
        accounts: Vec<Clearance>,
        banned: Vec<Caller>,
    },
    Verdict(Option<Verdict>),
    OpenRequest(Option<Box<OpenRequest>>),
    Done,
    Unfinished,
    NameTaken,
    Outdated,
}
