//! The lengths of the texts that players can give, in characters.

pub(crate) use crate::records::limits::{
    BODY_CHARS, DESCRIPTION_CHARS, GUILD_NAME_CHARS, NAME_CHARS, RANK_CHARS, SUBJECT_CHARS,
};

pub const MACHINE_CHARS: usize = 32;
pub const CHAT_CHARS: usize = 128;

pub const PASSWORD_CHARS: std::ops::RangeInclusive<usize> = 6..=64;
