//! Hashes passwords with Argon2id, away from the threads that run the game.

use std::sync::{Arc, Mutex, Weak};

use argon2::password_hash::phc::{Output, PasswordHash, Salt};
use argon2::{Algorithm, Argon2, Block, Params, Version};
use tokio::sync::{Semaphore, oneshot};

use crate::lock::lock;
use crate::password::{self, Check};

type Memories = Mutex<Vec<Vec<Block>>>;

/// Each hash takes a core and 19 MiB, so only a few are worked out at once.
/// The queue is bounded by the connections, which have one job each.
#[derive(Clone)]
pub(crate) struct Passwords {
    turns: Arc<Semaphore>,
    /// The hashes in the queue reuse this memory, which is freed when the last of them is done.
    memories: Arc<Mutex<Weak<Memories>>>,
}

impl Passwords {
    /// Allows `turns` hashes at once. With 0, the number of cores decides.
    pub fn new(turns: usize) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let turns = if turns == 0 { cores.min(4) } else { turns };
        Self { turns: Arc::new(Semaphore::new(turns)), memories: Arc::default() }
    }

    /// Returns a new hash of the password as a PHC string.
    pub async fn hash(&self, password: String) -> Option<String> {
        let recipe = PasswordHash {
            algorithm: Algorithm::Argon2id.ident(),
            version: Some(Version::default().into()),
            params: Params::default().try_into().ok()?,
            salt: Some(Salt::generate()),
            hash: None,
        };
        let hash = Some(self.output(password, recipe.clone()).await?);
        Some(PasswordHash { hash, ..recipe }.to_string())
    }

    pub async fn verify(&self, password: String, stored: String) -> bool {
        let (secret, hash) = match password::check(&password, &stored) {
            Check::Slow { secret, hash } => (secret, hash),
            Check::Bcrypt { secret, hash } => {
                let matches = self.in_turn(move || password::bcrypt_matches(&secret, &hash));
                return matches.await.unwrap_or(false);
            }
            Check::Decided(true) => return true,
            Check::Decided(false) => {
                // Hash anyway, so that a wrong guess at an old, fast hash takes as long as any
                // other guess.
                self.hash(password).await;
                return false;
            }
        };
        let Ok(stored) = PasswordHash::new(&hash) else { return false };
        // Outputs compare in constant time.
        self.output(secret, stored.clone()).await.is_some_and(|output| Some(output) == stored.hash)
    }

    fn join_the_queue(&self) -> Arc<Memories> {
        let mut shared = lock(&self.memories);
        let memories = shared.upgrade().unwrap_or_default();
        *shared = Arc::downgrade(&memories);
        memories
    }

    async fn output(&self, password: String, recipe: PasswordHash) -> Option<Output> {
        let memories = self.join_the_queue();
        let work = move || {
            let mut memory = lock(&memories).pop().unwrap_or_default();
            let output = compute(&password, &recipe, &mut memory);
            // Do not keep the extra memory of an unusually costly hash for the rest of the queue.
            if memory.len() <= Params::default().block_count() {
                lock(&memories).push(memory);
            }
            output
        };
        self.in_turn(work).await?
    }

    async fn in_turn<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        let turn = self.turns.clone().acquire_owned().await.ok()?;
        let (reply, answer) = oneshot::channel();
        let work = move || {
            // Move the permit into the work, since a disconnect cannot cancel the work.
            let _turn = turn;
            lower_priority();
            let _ = reply.send(work());
        };
        // The thread is not a pool's, since its priority cannot be raised again.
        let started = std::thread::Builder::new().name("password".into()).spawn(work);
        started.inspect_err(|error| tracing::error!("cannot check a password: {error}")).ok()?;
        answer.await.ok()
    }
}

/// Lets the game's threads go ahead of this one, so that hashes can use every core. Only Linux has
/// a nice value for each thread.
fn lower_priority() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(5);
}

fn compute(password: &str, recipe: &PasswordHash, memory: &mut Vec<Block>) -> Option<Output> {
    let (algorithm, version, params) = password::argon2_recipe(recipe)?;
    let mut output = vec![0; params.output_len().unwrap_or(Params::DEFAULT_OUTPUT_LEN)];
    memory.reserve_exact(params.block_count().saturating_sub(memory.len()));
    memory.resize(params.block_count(), Block::default());
    Argon2::new(algorithm, version, params)
        .hash_password_into_with_memory(
            password.as_bytes(),
            recipe.salt.as_ref()?,
            &mut output,
            memory,
        )
        .ok()?;
    Output::new(&output).ok()
}

#[cfg(test)]
mod tests {
    use argon2::{PasswordHasher, PasswordVerifier};

    use super::*;

    #[test]
    fn the_host_can_say_how_many_run_at_once() {
        assert_eq!(Passwords::new(7).turns.available_permits(), 7);
        assert!((1..=4).contains(&Passwords::new(0).turns.available_permits()));
    }

    #[tokio::test]
    async fn hashes_agree_with_the_crates_own_both_ways() {
        let passwords = Passwords::new(0);
        let [ours, again] =
            [passwords.hash("secret".into()).await, passwords.hash("secret".into()).await]
                .map(Option::unwrap);
        assert!(
            ours != again
                && Argon2::default()
                    .verify_password(b"secret", &PasswordHash::new(&again).unwrap())
                    .is_ok()
        );

        let theirs = Argon2::default().hash_password(b"secret").unwrap().to_string();
        let imported = password::of_reoserv("sec", &theirs).unwrap();
        let endless = theirs.replace("t=2", "t=4000000000");
        let (without_output, _) = theirs.rsplit_once('$').unwrap();
        for (password, hash, matches) in [
            ("secret", &*theirs, true),
            ("Secret", &theirs, false),
            ("secret", without_output, false),
            ("", "", false),
            ("ret", &imported, true),
            ("secret", &imported, false),
            ("secret", &endless, false),
            ("secret", password::LOCKED, false),
        ] {
            assert_eq!(passwords.verify(password.into(), hash.into()).await, matches, "{hash}");
        }
    }

    #[tokio::test]
    async fn a_queue_shares_one_memory_which_is_freed_at_its_end() {
        let passwords = Passwords::new(1);
        let last_in_queue = passwords.join_the_queue();
        let hashes = tokio::join!(passwords.hash("one".into()), passwords.hash("two".into()));
        assert!(hashes.0.is_some() && hashes.1.is_some());
        assert_eq!(last_in_queue.lock().unwrap().len(), 1);
        drop(last_in_queue);
        assert!(passwords.memories.lock().unwrap().upgrade().is_none());
    }
}
