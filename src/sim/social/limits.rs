//! The lengths of the texts that players can give, in characters.

pub(crate) use crate::content::traits::MAX_LABEL_CHARS as LABEL_CHARS;

pub(crate) const NAME_CHARS: usize = 12;
pub(crate) const MACHINE_CHARS: usize = 32;
pub(crate) const CHAT_CHARS: usize = 128;
pub(crate) const GUILD_NAME_CHARS: usize = 24;
pub(crate) const DESCRIPTION_CHARS: usize = 240;
pub(crate) const RANK_CHARS: usize = 16;
pub(crate) const SUBJECT_CHARS: usize = 32;
pub(crate) const BODY_CHARS: usize = 2048;

pub(crate) const PASSWORD_CHARS: std::ops::RangeInclusive<usize> = 6..=64;
