//! Guilds, boards and reports.

use crate::bot::view::View;
use crate::packet::Raw;

impl View {
    pub(super) fn learn_of_society(&mut self, _raw: &Raw) {}
}
