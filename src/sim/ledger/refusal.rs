//! The reasons why the ledger refuses a change.

use crate::content::notice::{self, Notice};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Refusal {
    /// There is no such item, or none of it to move.
    Nothing,
    /// There is less than a deal needs.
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
    /// Returns the notice for this refusal, or `None` if it needs none or has a packet of its own.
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
