//! Argon2id, away from the threads that run the game.

use std::sync::Arc;

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use tokio::sync::Semaphore;

/// Each hash takes a core and 19 MiB, so only half of the cores hash at once, and four at most.
/// The queue is bounded by the connections, which have one job each.
#[derive(Clone)]
pub(super) struct Passwords(Arc<Semaphore>);

impl Passwords {
    pub fn new() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self(Arc::new(Semaphore::new((cores / 2).clamp(1, 4))))
    }

    pub async fn hash(&self, password: String) -> Option<String> {
        let hash = move || {
            Argon2::default().hash_password(password.as_bytes()).map(|hash| hash.to_string())
        };
        self.in_turn(hash)
            .await?
            .inspect_err(|error| tracing::error!("cannot hash a password: {error}"))
            .ok()
    }

    pub async fn verify(&self, password: String, hash: String) -> Option<bool> {
        let verify = move || {
            PasswordHash::new(&hash).is_ok_and(|hash| {
                Argon2::default().verify_password(password.as_bytes(), &hash).is_ok()
            })
        };
        self.in_turn(verify).await
    }

    async fn in_turn<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        let turn = self.0.clone().acquire_owned().await.ok()?;
        // The turn goes with the work, which a disconnect cannot cancel.
        tokio::task::spawn_blocking(move || (work(), turn).0).await.ok()
    }
}
