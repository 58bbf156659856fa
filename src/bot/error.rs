//! A failed verb or expectation.

use std::fmt;

/// What a bot's verbs return.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a bot could not do or see something.
///
/// It displays as one line. Its `Debug` form, which a failing test prints, adds the bot's last
/// packets and its map as text.
pub struct Error {
    message: String,
    setup: String,
}

impl Error {
    pub(super) fn new(message: String, setup: String) -> Self {
        Self { message, setup }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n\n{}", self.message, self.setup)
    }
}

impl std::error::Error for Error {}
