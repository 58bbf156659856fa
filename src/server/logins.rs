//! Checks a password that is given outside the game, under the game's limits.

use std::net::IpAddr;

use super::Shared;
use crate::password::is_imported;
use crate::records::{Answer, Query};
use crate::session::Refused;
use crate::sim::hub::Attempt;
use crate::store::Credentials;

pub(crate) enum LoginRefusal {
    /// The password is wrong, or there is no such account.
    Wrong,
    TooManyGuesses,
    Unavailable(String),
}

impl Shared {
    /// Returns an account if the password is its own. Make one call at a time, so that guesses made
    /// at once cannot pass an address's allowance or crowd players out of the hasher's queue.
    pub(crate) async fn check_password(
        &self,
        address: IpAddr,
        name: &str,
        password: String,
    ) -> Result<Credentials, LoginRefusal> {
        if !self.with_hub(|hub| hub.may_attempt(address, Attempt::WrongPassword)) {
            self.metrics.count(Refused::TooManyAttempts);
            return Err(LoginRefusal::TooManyGuesses);
        }
        let found = self.reader().credentials(name, self.now_ms()).await;
        match found.map_err(LoginRefusal::Unavailable)? {
            Some(found) => {
                if self.passwords.verify(password.clone(), found.password_hash.clone()).await {
                    return self.renew_password(found, password).await;
                }
            }
            // An unknown account takes as long as a known one.
            None => drop(self.passwords.hash(password).await),
        }
        self.metrics.count(Refused::WrongPassword);
        if let Some(address) =
            self.with_hub(|hub| hub.note_attempt(address, Attempt::WrongPassword))
        {
            tracing::info!(%address, "an address has reached {}", Attempt::WrongPassword.key());
        }
        Err(LoginRefusal::Wrong)
    }

    /// Replaces an imported hash. The next login to the game would otherwise do so, and that would
    /// look like a new password.
    async fn renew_password(
        &self,
        found: Credentials,
        password: String,
    ) -> Result<Credentials, LoginRefusal> {
        if !is_imported(&found.password_hash) {
            return Ok(found);
        }
        let stopping = || LoginRefusal::Unavailable("the server is stopping".into());
        let hash = self.passwords.hash(password).await.ok_or_else(stopping)?;
        let (account, old) = (found.account, found.password_hash);
        match self.store.ask(Query::RenewPassword { account, old, hash: hash.clone() }).await {
            Ok(Answer::Done) => Ok(Credentials { password_hash: hash, ..found }),
            // The password was reset meanwhile.
            Ok(_) => Err(LoginRefusal::Wrong),
            Err(_) => Err(stopping()),
        }
    }
}
