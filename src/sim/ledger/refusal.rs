//! Why value did not move, and how the player is told.

use eolib::protocol::net::server::{ChestSpecServerPacket, LockerSpecServerPacket};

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
            Err(Refusal::Short) => "You do not have enough for that.",
            Err(Refusal::Lore) => "That item cannot be given up.",
            Err(Refusal::Cursed) => "That item is cursed, and will not come off.",
            Err(Refusal::NoCurse) => "You wear nothing that is cursed.",
            Err(Refusal::OnOffer) => "That is on offer in your trade.",
            Err(Refusal::TooHeavy) => "You cannot carry any more of that.",
            Err(Refusal::SlotTaken) => "You already wear something there.",
            Err(Refusal::GroundFull) => "There is no room on the ground here.",
            Err(Refusal::BankFull) => "Your account cannot hold any more gold.",
            Err(Refusal::GoldInLocker) => "Gold goes in the bank, not in a locker.",
            Err(Refusal::StackFull) => "It cannot hold any more of that.",
            Err(Refusal::NoPoints) => "You have no points to spend.",
            Err(Refusal::AtTheLimit) => "That is already at its limit.",
            Err(Refusal::StoreBehind) => "The server cannot save just now. Try again in a moment.",
        };
        self.refuse(session, message)
    }
}
