//! Wearing items and taking them off, and what others can look up about a player.

#[cfg(test)]
mod tests;

use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;
use eolib::protocol::net::{PacketAction as A, PacketFamily as F};
use eolib::protocol::r#pub::ItemType;
use serde::{Deserialize, Serialize};

use crate::content::notice;
use crate::protocol::{MAX_THREE, Malformed, Raw};
use crate::records::Cause;
use crate::sim::SessionId;
use crate::sim::character::outfit::{self, stats_needed};
use crate::sim::ledger::{self, Sink, Source};
use crate::sim::scene::belongings::{show_change, take_off};
use crate::sim::scene::{Outcome, Player, Refusal, Scene, refuse};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    /// The `side` picks one of a pair of slots.
    Wear {
        item: i32,
        side: i32,
    },
    TakeOff {
        item: i32,
        side: i32,
    },
    Paperdoll {
        player_id: i32,
    },
    Book {
        player_id: i32,
    },
}

impl Request {
    pub fn parse(raw: &Raw) -> Result<Option<Self>, Malformed> {
        Ok(Some(match (raw.family, raw.action) {
            (F::Paperdoll, A::Add) => {
                let PaperdollAddClientPacket { item_id, sub_loc } = raw.parse(3)?;
                Self::Wear { item: item_id, side: sub_loc }
            }
            (F::Paperdoll, A::Remove) => {
                let PaperdollRemoveClientPacket { item_id, sub_loc } = raw.parse(3)?;
                Self::TakeOff { item: item_id, side: sub_loc }
            }
            (F::Paperdoll, A::Request) => Self::Paperdoll {
                player_id: raw.parse::<PaperdollRequestClientPacket>(2)?.player_id,
            },
            (F::Book, A::Request) => {
                Self::Book { player_id: raw.parse::<BookRequestClientPacket>(2)?.player_id }
            }
            _ => return Ok(None),
        }))
    }
}

pub fn handle(scene: &mut Scene, session: SessionId, request: Request) -> Outcome {
    match request {
        Request::Wear { item, side } => wear(scene, session, item, side),
        Request::TakeOff { item, side } => take_off(scene, session, item, side),
        Request::Paperdoll { player_id } => {
            scene.send(session, &look_up(scene, session, player_id)?.paperdoll(&scene.content));
            Ok(())
        }
        Request::Book { player_id } => {
            scene.send(session, &look_up(scene, session, player_id)?.book(&scene.content));
            Ok(())
        }
    }
}

fn wear(scene: &mut Scene, session: SessionId, item_id: i32, sub_loc: i32) -> Outcome {
    let character = scene.character(session)?;
    let record = scene.content.items.get(&item_id).ok_or(Refusal::Ignored)?;
    let slot = outfit::for_item(record.r#type, sub_loc).ok_or_else(notice::wrong_slot)?;
    if !character.is_of_class(record.class_requirement, &scene.content) {
        let class_id = scene.content.shown_class(character.class);
        // EndlessClient does not know this packet.
        scene.send(session, &PaperdollPingServerPacket { class_id });
        return refuse(notice::another_class());
    }
    if record.r#type == ItemType::Armor && record.spec2 != character.looks.gender {
        return refuse(notice::wrong_gender());
    }
    if let Some(unmet) = character.unmet_requirement(record.level_requirement, stats_needed(record))
    {
        return refuse(unmet);
    }
    scene.ledger().transfer(
        Cause::Gear,
        item_id,
        1,
        Source::Inventory(session),
        Sink::Worn(session, slot),
    )?;
    let remaining_amount = scene.holdings(session)?.amount(item_id).min(MAX_THREE);
    show_change(scene, session, outfit::is_visible(slot), |change, stats| {
        PaperdollAgreeServerPacket { change, item_id, remaining_amount, sub_loc, stats }
    })
}

/// Uses up a cure, and destroys every cursed item that the player wears.
pub(super) fn lift_curses(scene: &mut Scene, session: SessionId, cure: i32) -> Outcome {
    let cursed = scene.character(session)?.outfit(&scene.content).cursed();
    if cursed.is_empty() {
        return refuse(ledger::Refusal::NoCurse);
    }
    super::usables::use_up(scene, session, cure)?;
    for (slot, item) in cursed {
        scene.ledger().transfer(Cause::Curse, item, 1, Source::Worn(session, slot), Sink::Gone)?;
    }
    Ok(())
}

/// Finds the visible player with this id on the map. Falls back to the player who is asking.
fn look_up(scene: &Scene, session: SessionId, player_id: i32) -> Outcome<&Player> {
    let named = scene.players.values().find(|it| it.id == player_id && !it.character.repute.hidden);
    named.map_or_else(|| scene.player(session), Ok)
}
