//! Replaces an imported password hash with one of ours, at the one moment that the password is
//! known: when its owner has just given it.

use super::account::Pending;
use super::{Job, Links, Outcome, Session};
use crate::password::is_imported;
use crate::records::{Answer, Query};

pub(super) struct Renewal {
    account: i32,
    password: String,
    /// The hash that is being saved.
    new: String,
    /// The request that waits to hear whether the password is right.
    then: Pending,
}

impl<L: Links> Session<L> {
    /// Checks a password. `then` is resumed with the verdict, once any new hash is committed.
    pub(super) fn verify(&mut self, account: i32, password: String, hash: String, then: Pending) {
        let pending = match is_imported(&hash) {
            true => Pending::Renew(Box::new(Renewal {
                account,
                password: password.clone(),
                new: String::new(),
                then,
            })),
            false => then,
        };
        self.password_hash.clone_from(&hash);
        self.begin(pending, Job::Verify { password, hash });
    }

    pub(super) fn renew(&mut self, mut renewal: Box<Renewal>, outcome: Outcome) {
        let job = match outcome {
            Outcome::Verified(true) => Job::Hash { password: renewal.password.clone() },
            Outcome::Hash(hash) => {
                renewal.new.clone_from(&hash);
                let old = self.password_hash.clone();
                Job::Ask(Query::RenewPassword { account: renewal.account, old, hash })
            }
            Outcome::Answer(Answer::Done) => {
                self.password_hash = renewal.new;
                return self.resume(renewal.then, Outcome::Verified(true));
            }
            // The password was reset meanwhile, so the one that was given is no longer right.
            Outcome::Answer(Answer::Outdated) => {
                return self.resume(renewal.then, Outcome::Verified(false));
            }
            other => return self.resume(renewal.then, other),
        };
        self.begin(Pending::Renew(renewal), job);
    }
}
