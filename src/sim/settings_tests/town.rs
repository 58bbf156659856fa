//! The cases for inns, barbers, jukeboxes and marriage.

use super::Case;

pub(super) const CASES: [Case; 0] = [];
