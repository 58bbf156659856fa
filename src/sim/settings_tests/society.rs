//! The cases for guilds, boards and moderation.

use super::Case;

pub(super) const CASES: [Case; 0] = [];
