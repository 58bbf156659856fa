//! What the hub asks of a player's map.

use serde::{Deserialize, Serialize};

use crate::content::Spot;
use crate::content::traits::{Label, Trait};
use crate::records::{HelpRequest, Pocket, Sanction, SocietyChange};
use crate::sim::SessionId;
use crate::sim::character::Ties;

/// An order from the hub to a player's map. The player's session keeps each order until a map has
/// obeyed it, so that none is lost in a warp.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Order {
    Ties(Ties),
    /// Tells how many are in the player's party, if they have one. Quests can ask.
    PartySize(Option<i32>),
    /// Takes gold, and saves what it buys in the same batch. The map answers with
    /// [`Billed`](super::HubRequest::Billed).
    Pay {
        gold: i32,
        /// Recordings leave the purchase out, since no map's state depends on it and it may hold
        /// a player's words.
        #[serde(skip)]
        purchase: Vec<SocietyChange>,
    },
    /// Carries out an admin's command, and tells its author, if any, what came of it.
    Command {
        author: Option<SessionId>,
        #[serde(rename = "deed")]
        action: AdminAction,
    },
    /// Applies a sanction that the hub has already saved. The map answers with
    /// [`Sanctioned`](super::HubRequest::Sanctioned).
    Sanction {
        author: Option<SessionId>,
        sanction: Sanction,
    },
    /// Changes the character, and answers an admin's request in the same batch.
    Help {
        amendment: Amendment,
        /// Recordings leave the request out, since it holds an admin's words.
        #[serde(skip)]
        request: Option<Box<HelpRequest>>,
    },
}

/// A change to what a character holds, which an admin has asked for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Amendment {
    Give { item: i32, amount: i32 },
    Take { item: i32, amount: i32, from: Pocket },
    Quest { quest: i32, state: String },
}

/// What an admin's command does to the player who is given the order, or on their tile or map.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum AdminAction {
    Warp(Spot),
    /// Sends the player home. Only old recordings contain this action.
    SendHome,
    /// Warps another player to this player's tile.
    Fetch(SessionId),
    /// Hides or shows the player. `None` switches between the two.
    Hide(Option<bool>),
    ToggleDuty,
    Evacuate {
        seconds: i32,
    },
    Mute {
        until_ms: i64,
    },
    Freeze(bool),
    Show(Sheet),
    OpenBoard(i32),
    MakeItem {
        item: i32,
        amount: i32,
        on_the_ground: bool,
    },
    Summon {
        npc: i32,
        amount: i32,
    },
    Dismiss,
    Learn {
        spell: i32,
        level: i32,
    },
    QuestState {
        quest: i32,
        state: String,
    },
    SetNumber(Trait, i32),
    SetLabel(Label, String),
    SetAdmin(i32),
    Strip,
    /// Shows the player as wearing an item. `None` shows what they really wear.
    Dress(Option<i32>),
    Quake(i32),
    LaunchArena,
    Save,
    /// Sets HP and TP, each to at most its maximum. `None` leaves one as it is.
    SetVitals {
        hp: Option<i32>,
        tp: Option<i32>,
    },
}

/// What an admin can be shown of a player.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sheet {
    Stats,
    Inventory,
    Paperdoll,
    Book,
}
