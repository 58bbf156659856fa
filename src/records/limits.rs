//! The limits of what is stored. A text's length is in characters.

pub(crate) use crate::content::settings::RANK_CHARS;
pub(crate) use crate::content::traits::MAX_LABEL_CHARS as LABEL_CHARS;

pub(crate) const NAME_CHARS: usize = 12;
pub(crate) const GUILD_NAME_CHARS: usize = 24;
pub(crate) const DESCRIPTION_CHARS: usize = 240;
pub(crate) const SUBJECT_CHARS: usize = 32;
pub(crate) const BODY_CHARS: usize = 2048;

/// A login reads at most this many of an account's characters.
pub(crate) const MAX_CHARACTERS: usize = 100;
