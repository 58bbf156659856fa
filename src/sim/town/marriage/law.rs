//! Approval to marry, and divorce.

use std::ops::RangeInclusive;

use eolib::protocol::net::server::*;
use eolib::protocol::r#pub::NpcType;

use crate::content::{GOLD, notice};
use crate::records::Marriage;
use crate::sim::inn::Service;
use crate::sim::{MapSim, SessionId};

/// Nobody pays for a name that no character can have.
const NAME_LETTERS: RangeInclusive<usize> = 2..=12;

impl MapSim {
    pub(super) fn open_law(&mut self, session: SessionId, npc_index: i32) -> Option<()> {
        let npc = self.npc_to_talk_to(session, npc_index, NpcType::Lawyer)?;
        let session_id = self.open_dialog(session, npc)?;
        self.send(session, &MarriageOpenServerPacket { session_id });
        self.name_price(session, Service::Engagement);
        self.name_price(session, Service::Divorce)
    }

    pub(super) fn engage(&mut self, session: SessionId, fiance: String) -> Option<()> {
        let character = self.character(session)?;
        let is_a_name = NAME_LETTERS.contains(&fiance.len())
            && fiance.bytes().all(|byte| byte.is_ascii_lowercase());
        if !character.ties.marriage.partner.is_empty() {
            return self.lawyer_says(session, MarriageReply::AlreadyMarried);
        }
        if !is_a_name || fiance == character.name {
            return self.lawyer_says(session, MarriageReply::WrongName);
        }
        if fiance == character.ties.marriage.fiance {
            return self.refuse(session, notice::already_engaged(fiance));
        }
        self.pay_lawyer(session, Service::Engagement)?;
        self.set_marriage(session, Marriage { fiance, partner: String::new() })
    }

    pub(super) fn divorce(&mut self, session: SessionId, name: &str) -> Option<()> {
        let character = self.character(session)?;
        let own_name = character.name.clone();
        match character.ties.marriage.partner.as_str() {
            "" => return self.lawyer_says(session, MarriageReply::NotMarried),
            partner if partner != name => {
                return self.lawyer_says(session, MarriageReply::WrongName);
            }
            _ => self.pay_lawyer(session, Service::Divorce)?,
        }
        self.end_marriage(session);
        // The hub will say the same, but a partner who is here could pay again before it does.
        let other = self.player_called(name)?;
        let marriage = &self.character(other)?.ties.marriage;
        let fiance = Some(marriage).filter(|it| it.partner == own_name)?.fiance.clone();
        self.set_marriage(other, Marriage { fiance, partner: String::new() });
        self.lawyer_says(other, MarriageReply::DivorceNotification)
    }

    fn pay_lawyer(&mut self, session: SessionId, service: Service) -> Option<()> {
        if self.agreed_price(session, service)? > self.holdings(session)?.amount(GOLD) {
            return self.lawyer_says(session, MarriageReply::NotEnoughGold).and(None);
        }
        let gold_amount = self.pay_for(session, service)?;
        let paid = MarriageReplyServerPacketReplyCodeDataSuccess { gold_amount };
        let reply_code_data = Some(MarriageReplyServerPacketReplyCodeData::Success(paid));
        let reply_code = MarriageReply::Success;
        self.send(session, &MarriageReplyServerPacket { reply_code, reply_code_data })
    }

    pub(in crate::sim) fn lawyer_says(
        &mut self,
        session: SessionId,
        reply_code: MarriageReply,
    ) -> Option<()> {
        self.send(session, &MarriageReplyServerPacket { reply_code, reply_code_data: None })
    }
}
