//! Barbers.

#[cfg(test)]
pub(super) mod tests;

use eolib::protocol::net::client::{BarberBuyClientPacket, BarberOpenClientPacket};
use eolib::protocol::net::server::*;
use eolib::protocol::net::{PacketAction as A, PacketFamily as F};
use eolib::protocol::r#pub::NpcType;
use serde::{Deserialize, Serialize};

use super::inn::Service;
use super::{MapSim, SessionId};
use crate::content::notice;
use crate::protocol::{Malformed, Raw};
use crate::records::Looks;

/// As many as clients have pictures for.
const HAIR_COLORS: i32 = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Request {
    Open { npc_index: i32 },
    Buy { dialog: i32, style: i32, color: i32 },
}

impl Request {
    pub(super) fn parse(raw: &Raw) -> Result<Option<Self>, Malformed> {
        Ok(Some(match (raw.family, raw.action) {
            (F::Barber, A::Open) => {
                Self::Open { npc_index: raw.parse::<BarberOpenClientPacket>(2)?.npc_index }
            }
            (F::Barber, A::Buy) => {
                let BarberBuyClientPacket { hair_style, hair_color, session_id } = raw.parse(6)?;
                Self::Buy { dialog: session_id, style: hair_style, color: hair_color }
            }
            _ => return Ok(None),
        }))
    }
}

impl MapSim {
    pub(super) fn handle_barber(&mut self, session: SessionId, request: Request) -> Option<()> {
        match request {
            Request::Open { npc_index } => {
                let npc = self.npc_to_talk_to(session, npc_index, NpcType::Barber)?;
                let session_id = self.open_dialog(session, npc)?;
                self.send(session, &BarberOpenServerPacket { session_id });
                self.name_price(session, Service::Haircut)
            }
            Request::Buy { dialog, style, color } => {
                self.require_dialog(session, NpcType::Barber, Some(dialog))?;
                self.cut_hair(session, style, color)
            }
        }
    }

    /// Style 0 is bald. A style or a dye that the barber does not offer can still be kept.
    fn cut_hair(&mut self, session: SessionId, hair_style: i32, hair_color: i32) -> Option<()> {
        let player = self.players.get(&session)?;
        let (player_id, old) = (player.id, player.character.looks);
        let has_style = (0..=self.content.rules.hair_styles).contains(&hair_style);
        let has_color = (0..HAIR_COLORS).contains(&hair_color);
        let looks = Looks { hair_style, hair_color, ..old };
        if !(has_style || hair_style == old.hair_style)
            || !(has_color || hair_color == old.hair_color)
        {
            return self.refuse(session, notice::no_such_hair());
        }
        if looks == old {
            return self.refuse(session, notice::same_hair());
        }
        let gold_amount = self.pay_for(session, Service::Haircut)?;
        self.set_looks(session, looks);
        let hair = AvatarChangeChangeTypeDataHair { hair_style, hair_color };
        let change = AvatarChange {
            player_id,
            change_type: AvatarChangeType::Hair,
            sound: false,
            change_type_data: Some(AvatarChangeChangeTypeData::Hair(hair)),
        };
        self.send(session, &BarberAgreeServerPacket { gold_amount, change: change.clone() });
        self.show_others(session, &AvatarAgreeServerPacket { change })
    }
}
