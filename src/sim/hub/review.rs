//! Checks the sessions that are logged in against the bans, passwords and levels in the database,
//! which `tilekeep account` changes without the hub's knowledge.

use std::collections::{BTreeMap, BTreeSet};

use super::Hub;
use super::connections::Connection;
use crate::records::{Answer, Caller, Clearance, Query, Sanction};
use crate::sim::{Mail, SessionId};

/// A review that is waiting for the store's answer.
pub(crate) struct Review {
    /// The session of each account when the review began. A later login reads the database for
    /// itself.
    sessions: BTreeMap<i32, SessionId>,
    levels_given: u64,
}

/// An admin gave a level while the review waited for its answer, so another review is needed.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Outdated;

impl Hub {
    pub fn has_logins(&self) -> bool {
        !self.leases.is_empty()
    }

    /// Records a password hash as valid for a session: either the one that the login matched, or
    /// one that the session is about to save. A review may read either, so the last two are kept.
    pub fn accept_password(&mut self, session: SessionId, hash: &str) {
        if let Some(Connection { password_hashes, .. }) = self.connections.get_mut(&session) {
            password_hashes.truncate(1);
            password_hashes.insert(0, hash.into());
        }
    }

    /// Begins a review. The caller runs the query, and gives its answer to [`Hub::finish_review`].
    pub fn begin_review(&self) -> (Query, Review) {
        let accounts = self.leases.keys().copied().collect();
        let review = Review { sessions: self.leases.clone(), levels_given: self.levels_given };
        (Query::Clearances { accounts, at_ms: self.context.now_ms }, review)
    }

    pub fn finish_review(&mut self, review: Review, answer: Answer) -> Result<(), Outdated> {
        self.cause = "Review";
        let Answer::Clearances { accounts, banned } = answer else { return Err(Outdated) };
        if review.levels_given != self.levels_given {
            return Err(Outdated);
        }
        let banned = BTreeSet::from_iter(banned.iter().flat_map(Caller::known_parts));
        for Clearance { account, password_hash, levels } in accounts {
            let Some(&session) = review.sessions.get(&account) else { continue };
            let Some(connection) = self.connections.get(&session) else { continue };
            if !banned.is_empty()
                && connection.caller().known_parts().any(|part| banned.contains(&part))
            {
                self.effects.mail(session, Mail::Kicked("it was banned"));
                continue;
            }
            if !connection.password_hashes.contains(&password_hash) {
                self.effects.mail(session, Mail::Kicked("its password was reset"));
                continue;
            }
            let is_known = |(id, level): &(i32, i32)| {
                connection.characters.iter().any(|it| (it.id, it.admin) == (*id, *level))
            };
            let changed = Vec::from_iter(levels.into_iter().filter(|level| !is_known(level)));
            for (character, level) in changed {
                self.deliver(session, character, Sanction::Level(level), None);
            }
        }
        Ok(())
    }
}
