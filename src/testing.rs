//! What the tests of several modules share.

use proptest::test_runner::{Config, RngSeed};

/// Property tests give the same cases on every run, and leave no files.
pub(crate) fn seeded() -> Config {
    Config {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
