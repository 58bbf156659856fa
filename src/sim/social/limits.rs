//! The lengths of the texts that players can give, in characters.

pub const NAME_CHARS: usize = 12;
pub const MACHINE_CHARS: usize = 32;
pub const CHAT_CHARS: usize = 128;
pub const GUILD_NAME_CHARS: usize = 24;
pub const DESCRIPTION_CHARS: usize = 240;
pub const RANK_CHARS: usize = 16;
pub const SUBJECT_CHARS: usize = 32;
pub const BODY_CHARS: usize = 2048;

pub const PASSWORD_CHARS: std::ops::RangeInclusive<usize> = 6..=64;
