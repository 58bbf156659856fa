//! What quest NPCs say aloud.

use eolib::protocol::net::server::QuestReportServerPacket;

use super::remember;
use crate::bot::view::View;
use crate::protocol::Raw;

impl View {
    pub(super) fn learn_of_quests(&mut self, raw: &Raw) {
        if let Some(QuestReportServerPacket { messages, .. }) = raw.read() {
            messages.into_iter().for_each(|line| remember(&mut self.heard, line));
        }
    }
}
