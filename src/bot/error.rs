//! The error of a failed verb or expectation.

use std::fmt;

/// The result of a bot's verb.
pub type Result<T> = std::result::Result<T, Error>;

/// The reason why a bot could not do or see something.
///
/// It displays as one line. Its `Debug` form, which a failing test prints, adds the bot's last
/// packets and its map as text.
pub struct Error {
    message: String,
    details: String,
}

impl Error {
    pub(super) fn new(message: String, details: String) -> Self {
        Self { message, details }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n\n{}", self.message, self.details)
    }
}

impl std::error::Error for Error {}
