//! Taking a mutex.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Ignores poisoning, so that one task's panic does not spread to all that share a lock.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
