//! The test kit, the fuzz entry points and the benchmark set-ups. A release build has none of them.

#[cfg(any(test, feature = "benches"))]
pub mod benching;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
#[cfg(test)]
pub(crate) mod kit;
