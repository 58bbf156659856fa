//! Barbers.

#[cfg(test)]
pub mod tests;

use eolib::protocol::net::client::{BarberBuyClientPacket, BarberOpenClientPacket};
use eolib::protocol::net::server::*;
use eolib::protocol::net::{PacketAction as A, PacketFamily as F};
use eolib::protocol::r#pub::NpcType;
use serde::{Deserialize, Serialize};

use super::quotes::{Quotes, Service};
use crate::content::notice;
use crate::protocol::{Malformed, Raw};
use crate::records::Looks;
use crate::sim::SessionId;
use crate::sim::npc::Npcs;
use crate::sim::scene::{Outcome, Scene, changes, refuse};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    Open { npc_index: i32 },
    Buy { dialog: i32, style: i32, color: i32 },
}

impl Request {
    pub fn parse(raw: &Raw) -> Result<Option<Self>, Malformed> {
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

pub fn handle(
    scene: &mut Scene,
    npcs: &Npcs,
    quotes: &mut Quotes,
    session: SessionId,
    request: Request,
) -> Outcome {
    match request {
        Request::Open { npc_index } => {
            let npc = npcs.to_talk_to(scene.player(session)?, npc_index, NpcType::Barber)?;
            let session_id = scene.open_dialog(session, npc)?;
            scene.send(session, &BarberOpenServerPacket { session_id });
            quotes.name_price(scene, session, Service::Haircut)
        }
        Request::Buy { dialog, style, color } => {
            scene.require_dialog(session, NpcType::Barber, Some(dialog))?;
            cut_hair(scene, quotes, session, style, color)
        }
    }
}

/// Sells a haircut. Style 0 is bald. A player may keep a style or a colour that the barber does not
/// offer.
fn cut_hair(
    scene: &mut Scene,
    quotes: &mut Quotes,
    session: SessionId,
    hair_style: i32,
    hair_color: i32,
) -> Outcome {
    let player = scene.player(session)?;
    let (player_id, old) = (player.id, player.character.looks);
    let has_style = (0..=scene.content.rules.society.hair_styles).contains(&hair_style);
    let has_color = (0..scene.content.rules.society.hair_colors).contains(&hair_color);
    let looks = Looks { hair_style, hair_color, ..old };
    if !(has_style || hair_style == old.hair_style) || !(has_color || hair_color == old.hair_color)
    {
        return refuse(notice::no_such_hair());
    }
    if looks == old {
        return refuse(notice::same_hair());
    }
    let gold_amount = quotes.pay_for(scene, session, Service::Haircut)?;
    changes::set_looks(scene, session, looks)?;
    let hair = AvatarChangeChangeTypeDataHair { hair_style, hair_color };
    let change = AvatarChange {
        player_id,
        change_type: AvatarChangeType::Hair,
        sound: false,
        change_type_data: Some(AvatarChangeChangeTypeData::Hair(hair)),
    };
    scene.send(session, &BarberAgreeServerPacket { gold_amount, change: change.clone() });
    scene.show_others(session, &AvatarAgreeServerPacket { change });
    Ok(())
}
