//! Why value did not move, and how the player is told.

use eolib::protocol::net::server::{ChestSpecServerPacket, LockerSpecServerPacket};

use crate::content::notice::{self, Notice};
use crate::protocol::MAX_CHAR;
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

impl Refusal {
    /// `None` for those that need no words, or have a packet of their own.
    pub fn notice(self) -> Option<Notice> {
        Some(match self {
            Self::Nothing | Self::ChestFull | Self::LockerFull { .. } => return None,
            Self::Short => notice::not_enough(),
            Self::Lore => notice::lore_item(),
            Self::Cursed => notice::cursed_item(),
            Self::NoCurse => notice::no_curse(),
            Self::OnOffer => notice::on_offer(),
            Self::TooHeavy => notice::cannot_carry(),
            Self::SlotTaken => notice::slot_taken(),
            Self::GroundFull => notice::ground_full(),
            Self::BankFull => notice::bank_full(),
            Self::GoldInLocker => notice::gold_in_locker(),
            Self::StackFull => notice::stack_full(),
            Self::NoPoints => notice::no_points(),
            Self::AtTheLimit => notice::at_the_limit(),
            Self::StoreBehind => notice::cannot_save(),
        })
    }
}

impl MapSim {
    /// Tells the player why a move was refused, where a client would not know by itself.
    pub(in crate::sim) fn or_explain<T>(
        &mut self,
        session: SessionId,
        outcome: Result<T, Refusal>,
    ) -> Option<T> {
        match outcome {
            Ok(value) => Some(value),
            Err(Refusal::ChestFull) => {
                // Neither eoweb nor EndlessClient knows this packet.
                self.send(session, &ChestSpecServerPacket {});
                self.refuse(session, notice::chest_full())
            }
            Err(Refusal::LockerFull { slots }) => self
                .send(session, &LockerSpecServerPacket { locker_max_items: slots.min(MAX_CHAR) })
                .and(None),
            Err(refusal) => self.refuse(session, refusal.notice()?),
        }
    }
}
