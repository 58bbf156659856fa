//! The admins who have signed in with their accounts, and what ends a sign-in.
//!
//! The database is the truth: a sign-in is checked against it at each request and once a second,
//! so it does not matter by which road a level or a password has changed.

pub(super) mod routes;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::watch;

use super::{Admin, token};
use crate::lock::lock;
use crate::server::Handle;
use crate::store::{AdminStanding, Credentials};

const LIFE_MS: i64 = 12 * 3_600_000;

/// Past either limit, the oldest sign-in ends.
const MAX_PER_ACCOUNT: usize = 8;
const MAX_SIGN_INS: usize = 256;

const REVIEW_EVERY: Duration = Duration::from_secs(1);

pub(super) struct SignIn {
    pub token: String,
    account: String,
    password_hash: String,
    ends_ms: i64,
    /// The admin's character as last read, or `None` once the sign-in has ended.
    admin: watch::Sender<Option<AdminStanding>>,
    /// Reviews take turns, so that an older read is never applied after a newer one.
    review_turn: tokio::sync::Mutex<()>,
}

impl SignIn {
    /// Returns the admin's character, unless the sign-in has ended.
    pub fn admin(&self, now_ms: i64) -> Option<AdminStanding> {
        if now_ms >= self.ends_ms {
            self.end("its time is up");
        }
        self.admin.borrow().clone()
    }

    pub fn end(&self, cause: &str) {
        if let Some(AdminStanding { name, .. }) = self.admin.send_replace(None) {
            tracing::info!("a sign-in of {name} to the admin page has ended: {cause}");
        }
    }

    pub async fn ended(&self) {
        let _ = self.admin.subscribe().wait_for(Option::is_none).await;
    }

    /// Checks the sign-in against the database. It fails if that cannot be read.
    pub async fn review(&self, server: &Handle) -> Result<(), String> {
        let _turn = self.review_turn.lock().await;
        let found = server.reader().credentials(&self.account, server.now_ms()).await?;
        self.follow(found, server.now_ms());
        Ok(())
    }

    /// Takes in a promotion, a new name or a mute, or ends the sign-in.
    fn follow(&self, found: Option<Credentials>, now_ms: i64) {
        let Some(known) = self.admin(now_ms) else { return };
        let Some(found) = found else { return self.end("the account is gone") };
        match found.admins.into_iter().find(|admin| admin.id == known.id) {
            _ if found.is_banned => self.end("the account is banned"),
            _ if found.password_hash != self.password_hash => self.end("the password is new"),
            Some(admin) if admin.level >= known.level => {
                // A sign-in that has just ended must stay so.
                self.admin.send_modify(|known| *known = known.take().map(|_| admin));
            }
            _ => self.end("the character is demoted or deleted"),
        }
    }
}

/// The sign-ins, oldest first.
#[derive(Default)]
pub(super) struct SignIns(Mutex<Vec<Arc<SignIn>>>);

impl SignIns {
    /// Signs an account in as its highest admin, or says why it may not.
    fn begin(
        &self,
        account: &str,
        found: Credentials,
        now_ms: i64,
    ) -> Result<Arc<SignIn>, &'static str> {
        if found.is_banned {
            return Err("this account is banned");
        }
        let admin = found.admins.into_iter().next();
        let sign_in = Arc::new(SignIn {
            token: token::random(),
            account: account.into(),
            password_hash: found.password_hash,
            ends_ms: now_ms + LIFE_MS,
            admin: watch::Sender::new(Some(
                admin.ok_or("no character of this account is an admin")?,
            )),
            review_turn: tokio::sync::Mutex::default(),
        });
        let mut all = lock(&self.0);
        all.retain(|other| other.admin(now_ms).is_some());
        let own = Vec::from_iter(all.iter().filter(|other| other.account == account));
        let oldest = match own.len() >= MAX_PER_ACCOUNT {
            true => own.first().copied(),
            false => all.first().filter(|_| all.len() >= MAX_SIGN_INS),
        };
        if let Some(oldest) = oldest {
            oldest.end("there are too many newer ones");
        }
        all.push(sign_in.clone());
        Ok(sign_in)
    }

    pub fn find(&self, shown: &str) -> Option<Arc<SignIn>> {
        lock(&self.0).iter().find(|sign_in| token::is_equal(&sign_in.token, shown)).cloned()
    }

    fn live(&self, now_ms: i64) -> Vec<Arc<SignIn>> {
        let mut all = lock(&self.0);
        all.retain(|sign_in| sign_in.admin(now_ms).is_some());
        all.clone()
    }
}

/// Reviews the sign-ins that make no request too, such as one that only watches a map.
pub(super) async fn keep_reviewing(admin: Arc<Admin>) {
    loop {
        tokio::time::sleep(REVIEW_EVERY).await;
        for sign_in in admin.sign_ins.live(admin.server.now_ms()) {
            // The writer reports an outage, and the change is still there when that ends.
            let _ = sign_in.review(&admin.server).await;
        }
    }
}
