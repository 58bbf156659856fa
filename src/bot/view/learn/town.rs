//! Learns what inns, barbers, jukeboxes and lawyers have charged.

use eolib::protocol::net::server::*;

use crate::bot::view::View;
use crate::content::GOLD;
use crate::protocol::Raw;

impl View {
    pub(super) fn learn_of_town(&mut self, raw: &Raw) {
        if let Some(CitizenAcceptServerPacket { gold_amount }) = raw.read() {
            self.set_amount(GOLD, gold_amount);
            (self.hp, self.tp) = (self.max_hp, self.max_tp);
        } else if let Some(BarberAgreeServerPacket { gold_amount, .. }) = raw.read() {
            self.set_amount(GOLD, gold_amount);
        } else if let Some(JukeboxAgreeServerPacket { gold_amount }) = raw.read() {
            self.set_amount(GOLD, gold_amount);
        } else if let Some(MarriageReplyServerPacket { reply_code_data, .. }) = raw.read()
            && let Some(MarriageReplyServerPacketReplyCodeData::Success(paid)) = reply_code_data
        {
            self.set_amount(GOLD, paid.gold_amount);
        }
    }
}
