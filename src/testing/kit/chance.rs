//! Helpers for tests that roll dice.

use proptest::test_runner::{Config, RngSeed};

/// Makes a property test try the same cases on every run, and leave no files.
pub(crate) fn seeded() -> Config {
    Config {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Asserts that `count` of `trials` is within four standard deviations of `chance`.
#[track_caller]
pub(crate) fn assert_about(count: usize, trials: usize, chance: f64) {
    let expected = chance * trials as f64;
    let spread = 4.0 * (expected * (1.0 - chance)).sqrt();
    assert!((count as f64 - expected).abs() <= spread, "{count} of {trials} is not about {chance}");
}
