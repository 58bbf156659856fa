//! What an admin asks to be done to a character, wherever that character is.
//!
//! A request is stored first, and its answer is saved in the batch that carries it out. So it
//! happens once, whoever makes it and whenever the server stops.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{AdminLogEntry, Batch, Change, CharacterRecord, Pocket};

/// A deleted character can be restored for this long.
pub(crate) const RESTORE_DAYS: i64 = 30;

/// The longest reason, and the longest of any other text in a request.
const MAX_CHARS: usize = 128;

/// Items, maps and quests are ids or names as they were typed, since only the server knows the
/// world that is running.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub(crate) enum Help {
    Give {
        item: String,
        amount: i64,
    },
    Take {
        item: String,
        amount: i64,
        #[serde(default)]
        from: Pocket,
    },
    Move {
        map: String,
        tile: Option<(i32, i32)>,
    },
    Rename {
        name: String,
    },
    Quest {
        quest: String,
        state: String,
    },
    Restore {
        name: Option<String>,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct HelpRequest {
    /// A second request with this key is given the first one's answer.
    pub key: String,
    pub author: String,
    pub level: i32,
    /// The name in lower case. A deleted character may be named by its id.
    pub character: String,
    pub help: Help,
    pub reason: String,
}

/// What was done, or why nothing was.
pub(crate) type Verdict = Result<String, String>;

/// Refuses a text that is empty, too long for the admin log, or more than a line.
pub(crate) fn check_line(what: &str, text: &str) -> Result<(), String> {
    match text.trim() {
        "" => Err(format!("the {what} is empty")),
        _ if text.chars().count() > MAX_CHARS => {
            Err(format!("the {what} is longer than {MAX_CHARS} characters"))
        }
        _ if text.contains(char::is_control) => Err(format!("the {what} has a control character")),
        _ => Ok(()),
    }
}

impl HelpRequest {
    /// Makes a request from what an admin has typed, or says what is wrong with that.
    pub fn new(
        key: String,
        author: String,
        level: i32,
        name: &str,
        help: Help,
        reason: &str,
    ) -> Result<Self, String> {
        let (character, reason) = (name.trim().to_lowercase(), reason.trim().into());
        let request = Self { key, author, level, character, help, reason };
        request.check().map(|()| request)
    }

    fn check(&self) -> Result<(), String> {
        let own = match &self.help {
            Help::Give { item, .. } | Help::Take { item, .. } => vec![("item", item)],
            Help::Move { map, .. } => vec![("map", map)],
            Help::Rename { name } | Help::Restore { name: Some(name) } => vec![("new name", name)],
            Help::Quest { quest, state } => vec![("quest", quest), ("state", state)],
            Help::Restore { name: None } => Vec::new(),
        };
        let common = [("key", &self.key), ("name", &self.character), ("reason", &self.reason)];
        common.into_iter().chain(own).try_for_each(|(what, text)| check_line(what, text))
    }

    /// Returns the name that a character called `current` is to have, if that must be a free one.
    pub fn wanted_name(&self, current: &str) -> Option<String> {
        match &self.help {
            Help::Rename { name } | Help::Restore { name: Some(name) } => {
                Some(name.trim().to_lowercase())
            }
            Help::Restore { name: None } => Some(current.into()),
            _ => None,
        }
    }

    /// Returns the note for the ledger's rows.
    pub fn note(&self) -> String {
        format!("{}: {}", self.author, self.reason)
    }

    /// Returns the changes that answer the request and log it.
    pub fn answered(&self, at_ms: i64, verdict: Verdict) -> [Change; 2] {
        let (author, refusal) = (self.author.clone(), verdict.clone().err().unwrap_or_default());
        let entry = AdminLogEntry { at_ms, author, command: self.to_string(), refusal };
        [Change::AdminLog(entry), Change::Helped { key: self.key.clone(), verdict }]
    }
}

/// Writes the request as the admin log shows it.
impl fmt::Display for HelpRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let who = &self.character;
        match &self.help {
            Help::Give { item, amount } => write!(f, "give {who} {item} {amount}"),
            Help::Take { item, amount, from } => {
                write!(f, "take {who} {item} {amount} from {}", from.key())
            }
            Help::Move { map, tile: Some((x, y)) } => write!(f, "move {who} {map} {x} {y}"),
            Help::Move { map, tile: None } => write!(f, "move {who} {map}"),
            Help::Rename { name } => write!(f, "rename {who} {name}"),
            Help::Quest { quest, state } => write!(f, "quest {who} {quest} {state}"),
            Help::Restore { name: Some(name) } => write!(f, "restore {who} as {name}"),
            Help::Restore { name: None } => write!(f, "restore {who}"),
        }?;
        write!(f, " -- {}", self.reason)
    }
}

/// The character that a request is about, as it is stored.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Subject {
    pub account: i32,
    pub record: CharacterRecord,
    pub is_deleted: bool,
    /// How many characters the account has, not counting deleted ones.
    pub account_size: usize,
}

/// A request that has no answer yet. The error says why it has no subject, or why not its new name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct OpenRequest {
    pub request: HelpRequest,
    pub subject: Result<Subject, String>,
}

#[derive(Debug, Clone)]
pub(crate) enum HelpQuery {
    /// Stores a request, unless its key is known. It gives the verdict, if there is one yet.
    Submit { request: Box<HelpRequest>, at_ms: i64 },
    /// Gives the oldest open request, which can then no longer be withdrawn.
    Take { at_ms: i64 },
    /// Saves a batch only if the request is still open and its subject has not changed.
    SaveIfUnchanged { key: String, subject: Box<Subject>, batch: Batch },
}
