//! Quests.

use crate::bot::view::View;
use crate::packet::Raw;

impl View {
    pub(super) fn learn_of_quests(&mut self, _raw: &Raw) {}
}
