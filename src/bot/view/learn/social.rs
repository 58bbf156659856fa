//! Learns of chat, and of the bot's party, guild and trade.

use eolib::protocol::net::server::*;

use super::remember;
use crate::bot::view::{Trade, View};
use crate::content::GOLD;
use crate::protocol::Raw;

impl View {
    pub(super) fn learn_of_chat(&mut self, raw: &Raw) {
        let from_party = raw.read::<TalkOpenServerPacket>();
        let line = from_party
            .filter(|line| self.party.iter().any(|member| member.player_id == line.player_id))
            .map(|line| line.message)
            .or(raw.read().map(|TalkPlayerServerPacket { message, .. }| message))
            .or(raw.read().map(|TalkTellServerPacket { message, .. }| message))
            .or(raw.read().map(|TalkMsgServerPacket { message, .. }| message))
            .or(raw.read().map(|TalkRequestServerPacket { message, .. }| message))
            .or(raw.read().map(|TalkAdminServerPacket { message, .. }| message))
            .or(raw.read().map(|TalkAnnounceServerPacket { message, .. }| message))
            .or(raw.read().map(|TalkServerServerPacket { message }| message))
            .or(raw.read().map(|MessageOpenServerPacket { message }| message));
        // Only the classic client shows the backlog.
        let backlog = raw.read().into_iter().flat_map(|TalkListServerPacket { messages }| messages);
        let from_quest = raw.read().into_iter().flat_map(|it: QuestReportServerPacket| it.messages);
        for line in line.into_iter().chain(backlog.map(|line| line.message)).chain(from_quest) {
            remember(&mut self.heard, line);
        }
    }

    pub(super) fn learn_of_party(&mut self, raw: &Raw) {
        if let Some(request) = raw.read::<PartyRequestServerPacket>() {
            self.party_request = Some((request.request_type, request.inviter_player_id));
        } else if let Some(PartyCreateServerPacket { members }) = raw.read() {
            self.party = members;
        } else if let Some(PartyListServerPacket { members }) = raw.read() {
            self.party = members;
        } else if let Some(PartyAddServerPacket { member }) = raw.read() {
            remember(&mut self.party, member);
        } else if let Some(PartyRemoveServerPacket { player_id }) = raw.read() {
            self.party.retain(|member| member.player_id != player_id);
            if self.party.len() == 1 {
                self.party.clear();
            }
        } else if raw.is::<PartyCloseServerPacket>() {
            self.party.clear();
        } else if let Some(PartyAgreeServerPacket { player_id, hp_percentage }) = raw.read() {
            if let Some(member) = self.member(player_id) {
                member.hp_percentage = hp_percentage;
            }
        } else if let Some(PartyTargetGroupServerPacket { gains }) = raw.read() {
            gains.into_iter().for_each(|gain| self.learn_of_share(gain));
        }
    }

    /// Applies a party's share of experience. Unlike a kill packet, it has the gain and not the
    /// total.
    fn learn_of_share(&mut self, PartyExpShare { player_id, experience, level_up }: PartyExpShare) {
        if player_id == self.player_id {
            self.experience = self.experience.saturating_add(experience);
            self.level = if level_up > 0 { level_up } else { self.level };
        }
        if let Some(member) = self.member(player_id).filter(|_| level_up > 0) {
            member.level = level_up;
        }
    }

    fn member(&mut self, player_id: i32) -> Option<&mut PartyMember> {
        self.party.iter_mut().find(|member| member.player_id == player_id)
    }

    pub(super) fn learn_of_guild(&mut self, raw: &Raw) {
        if let Some(GuildCreateServerPacket { guild_tag, gold_amount, .. }) = raw.read() {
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

    pub(super) fn learn_of_trade(&mut self, raw: &Raw) {
        if let Some(TradeRequestServerPacket { partner_player_id, .. }) = raw.read() {
            // A request replaces even an open window, as it does in eoweb.
            self.trade = Some(Trade { partner: partner_player_id, is_open: false });
        } else if let Some(TradeOpenServerPacket { partner_player_id, .. }) = raw.read() {
            self.trade = Some(Trade { partner: partner_player_id, is_open: true });
        } else if raw.is::<TradeCloseServerPacket>() {
            self.trade = None;
        } else if let Some(TradeUseServerPacket { trade_data }) = raw.read() {
            let partner = self.trade.take().map(|trade| trade.partner);
            for (giver, sign) in [(Some(self.player_id), -1), (partner, 1)] {
                let offer = trade_data.iter().find(|offer| Some(offer.player_id) == giver);
                for item in offer.into_iter().flat_map(|offer| &offer.items) {
                    self.add_amount(item.id, item.amount.saturating_mul(sign));
                }
            }
        }
    }
}
