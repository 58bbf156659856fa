//! The lengths of the texts that players can give, in characters.

pub(crate) use crate::records::limits::{
    BODY_CHARS, DESCRIPTION_CHARS, GUILD_NAME_CHARS, NAME_CHARS, RANK_CHARS, SUBJECT_CHARS,
};

pub const MACHINE_CHARS: usize = 32;
/// The longest announcement or reason that the admin page takes.
pub const CHAT_CHARS: usize = 128;

/// The length of a password that an admin or the host gives.
pub const PASSWORD_CHARS: std::ops::RangeInclusive<usize> = 6..=64;
