//! Inns, barbers, music and marriage.

use crate::bot::view::View;
use crate::packet::Raw;

impl View {
    pub(super) fn learn_of_town(&mut self, _raw: &Raw) {}
}
