//! Its guild.

use eolib::protocol::net::server::{WelcomeReplyServerPacketWelcomeCodeData as Welcome, *};

use crate::bot::view::View;
use crate::content::GOLD;
use crate::protocol::Raw;

impl View {
    pub(super) fn learn_of_society(&mut self, raw: &Raw) {
        if let Some(WelcomeReplyServerPacket {
            welcome_code_data: Some(Welcome::SelectCharacter(data)),
            ..
        }) = raw.read()
        {
            self.guild = data.guild_tag;
        } else if let Some(GuildCreateServerPacket { guild_tag, gold_amount, .. }) = raw.read() {
            self.guild = guild_tag;
            self.set_amount(GOLD, gold_amount);
        } else if let Some(GuildAgreeServerPacket { guild_tag, .. }) = raw.read() {
            self.guild = guild_tag;
        } else if raw.is::<GuildKickServerPacket>() {
            self.guild.clear();
        } else if let Some(GuildBuyServerPacket { gold_amount }) = raw.read() {
            self.set_amount(GOLD, gold_amount);
        }
    }
}
