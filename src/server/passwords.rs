//! Argon2id, away from the threads that run the game.

use std::sync::{Arc, Mutex};

use argon2::password_hash::phc::{Output, PasswordHash, Salt};
use argon2::{Algorithm, Argon2, Block, Params, Version};
use tokio::sync::Semaphore;

use crate::lock::lock;

/// A stored hash that asks for more memory than this is never matched.
const MAX_KIB: u32 = 1024 * 1024;

/// Each hash takes a core and 19 MiB, so only half of the cores hash at once, and four at most.
/// The queue is bounded by the connections, which have one job each.
#[derive(Clone)]
pub(super) struct Passwords {
    turns: Arc<Semaphore>,
    /// Used again, since the allocator would keep a dozen freed ones.
    memories: Arc<Mutex<Vec<Vec<Block>>>>,
}

impl Passwords {
    pub fn new() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self { turns: Arc::new(Semaphore::new((cores / 2).clamp(1, 4))), memories: Arc::default() }
    }

    /// As a PHC string.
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

    pub async fn verify(&self, password: String, hash: String) -> bool {
        let Ok(stored) = PasswordHash::new(&hash) else { return false };
        // Outputs compare in constant time.
        self.output(password, stored.clone())
            .await
            .is_some_and(|output| Some(output) == stored.hash)
    }

    async fn output(&self, password: String, recipe: PasswordHash) -> Option<Output> {
        let (turn, memories) =
            (self.turns.clone().acquire_owned().await.ok()?, self.memories.clone());
        let work = move || {
            // The turn goes with the work, which a disconnect cannot cancel.
            let _turn = turn;
            let mut memory = lock(&memories).pop().unwrap_or_default();
            let output = compute(&password, &recipe, &mut memory);
            lock(&memories).push(memory);
            output
        };
        tokio::task::spawn_blocking(work).await.ok()?
    }
}

fn compute(password: &str, recipe: &PasswordHash, memory: &mut Vec<Block>) -> Option<Output> {
    let params = Params::try_from(recipe).ok().filter(|params| params.m_cost() <= MAX_KIB)?;
    let mut output = vec![0; params.output_len().unwrap_or(Params::DEFAULT_OUTPUT_LEN)];
    memory.resize(params.block_count(), Block::default());
    let argon2 = Argon2::new(
        recipe.algorithm.as_str().try_into().ok()?,
        recipe.version?.try_into().ok()?,
        params,
    );
    argon2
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

    #[tokio::test]
    async fn hashes_agree_with_the_crates_own_both_ways_and_share_one_memory() {
        let passwords = Passwords::new();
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
        let (without_output, _) = theirs.rsplit_once('$').unwrap();
        for (password, hash, matches) in [
            ("secret", &*theirs, true),
            ("Secret", &theirs, false),
            ("secret", without_output, false),
            ("", "", false),
        ] {
            assert_eq!(passwords.verify(password.into(), hash.into()).await, matches, "{hash}");
        }
        assert_eq!(passwords.memories.lock().unwrap().len(), 1);
    }
}
