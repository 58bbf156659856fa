//! Why value did not move, and how the player is told.

use eolib::protocol::net::server::{ChestSpecServerPacket, LockerSpecServerPacket};

use crate::content::notice;
use crate::packet::MAX_CHAR;
use crate::sim::{MapSim, SessionId};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::sim) enum Refusal {
    /// There is no such item, or none of it to move.
    Nothing,
    /// Less than a deal needs.
    Short,
    Lore,
    Cursed,
    NoCurse,
    OnOffer,
    TooHeavy,
    SlotTaken,
    GroundFull,
    BankFull,
    GoldInLocker,
    LockerFull {
        slots: i32,
    },
    ChestFull,
    StackFull,
    NoPoints,
    AtTheLimit,
    StoreBehind,
}

impl MapSim {
    /// Tells the player why a move was refused, where a client would not know by itself.
    pub(in crate::sim) fn or_explain<T>(
        &mut self,
        session: SessionId,
        outcome: Result<T, Refusal>,
    ) -> Option<T> {
        let message = match outcome {
            Ok(value) => return Some(value),
            Err(Refusal::Nothing) => return None,
            Err(Refusal::ChestFull) => {
                return self.send(session, &ChestSpecServerPacket {}).and(None);
            }
            Err(Refusal::LockerFull { slots }) => {
                let full = LockerSpecServerPacket { locker_max_items: slots.min(MAX_CHAR) };
                return self.send(session, &full).and(None);
            }
            Err(Refusal::Short) => notice::not_enough(),
            Err(Refusal::Lore) => notice::lore_item(),
            Err(Refusal::Cursed) => notice::cursed_item(),
            Err(Refusal::NoCurse) => notice::no_curse(),
            Err(Refusal::OnOffer) => notice::on_offer(),
            Err(Refusal::TooHeavy) => notice::cannot_carry(),
            Err(Refusal::SlotTaken) => notice::slot_taken(),
            Err(Refusal::GroundFull) => notice::ground_full(),
            Err(Refusal::BankFull) => notice::bank_full(),
            Err(Refusal::GoldInLocker) => notice::gold_in_locker(),
            Err(Refusal::StackFull) => notice::stack_full(),
            Err(Refusal::NoPoints) => notice::no_points(),
            Err(Refusal::AtTheLimit) => notice::at_the_limit(),
            Err(Refusal::StoreBehind) => notice::cannot_save(),
        };
        self.refuse(session, message)
    }
}
