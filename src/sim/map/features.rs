//! What a player can ask of their map, and which feature answers each family of packets.

use eolib::protocol::net::{PacketFamily, PartyRequestType};
use eolib::protocol::{Coords, Direction, Emote};
use serde::{Deserialize, Serialize};

use super::MapSim;
use crate::protocol::{Malformed, Raw};
use crate::sim::scene::{Outcome, Refusal};
use crate::sim::{SessionId, combat, economy, quests, social, town};

/// Makes [`Action`] with a variant for each feature, and the code that reads and handles those.
macro_rules! features {
    (|$sim:ident, $session:ident, $request:ident| $($name:ident($type:ty) for $($family:ident)|+ => $handle:expr,)*) => {
        /// A player's request to their map. Recordings store actions by name, so never rename a
        /// variant or a field.
        #[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Action {
            Walk { direction: Direction, to: Coords, timestamp: i32, through_players: bool },
            Face(Direction),
            Sit,
            Stand,
            OpenDoor(Coords),
            Emote(Emote),
            /// No rule reads the words, so recordings and viewers never get them.
            Say(#[serde(skip)] String),
            Attack { direction: Direction, timestamp: i32 },
            PickUp { uid: i32 },
            /// With no tile, the item falls at the player's feet.
            Drop { item: i32, amount: i32, tile: Option<Coords> },
            Junk { item: i32, amount: i32 },
            Refresh,
            /// The client asks who these players and NPCs are.
            Identify { player_ids: Vec<i32>, npc_indexes: Vec<i32> },
            IdentifyNpcs(Vec<i32>),
            SitOnChair(Coords),
            Use { item: i32 },
            AskForParty { player_id: i32, kind: PartyRequestType },
            /// A step through anything for an admin, and an ordinary step for others.
            Glide { direction: Direction, to: Coords, timestamp: i32 },
            $($name($type),)*
        }

        impl Action {
            pub(super) fn name(&self) -> &'static str {
                match self {
                    Self::Walk { .. } => "Walk",
                    Self::Face { .. } => "Face",
                    Self::Sit { .. } => "Sit",
                    Self::Stand { .. } => "Stand",
                    Self::OpenDoor { .. } => "OpenDoor",
                    Self::Emote { .. } => "Emote",
                    Self::Say { .. } => "Say",
                    Self::Attack { .. } => "Attack",
                    Self::PickUp { .. } => "PickUp",
                    Self::Drop { .. } => "Drop",
                    Self::Junk { .. } => "Junk",
                    Self::Refresh { .. } => "Refresh",
                    Self::Identify { .. } => "Identify",
                    Self::IdentifyNpcs { .. } => "IdentifyNpcs",
                    Self::SitOnChair { .. } => "SitOnChair",
                    Self::Use { .. } => "Use",
                    Self::AskForParty { .. } => "AskForParty",
                    Self::Glide { .. } => "Glide",
                    $(Self::$name(_) => stringify!($name),)*
                }
            }
        }

        pub(super) fn parse(raw: &Raw) -> Result<Option<Action>, Malformed> {
            $(if matches!(raw.family, $(PacketFamily::$family)|+)
                && let Some(request) = <$type>::parse(raw)?
            {
                return Ok(Some(Action::$name(request)));
            })*
            Ok(None)
        }

        pub(super) fn handle($sim: &mut MapSim, $session: SessionId, action: Action) -> Outcome {
            match action {
                $(Action::$name($request) => $handle,)*
                _ => Err(Refusal::Ignored),
            }
        }
    };
}

// Each entry gives a feature's request type, its packet families, and the call to its handler.
features! { |sim, who, request|
    Gear(economy::gear::Request) for Paperdoll | Book =>
        economy::gear::handle(&mut sim.scene, who, request),
    Shop(economy::shop::Request) for Shop =>
        economy::shop::handle(&mut sim.scene, &sim.npcs, who, request),
    Bank(economy::bank::Request) for Bank | Locker =>
        economy::bank::handle(&mut sim.scene, &sim.npcs, who, request),
    Chest(economy::chests::Request) for Chest =>
        economy::chests::handle(&mut sim.scene, &mut sim.dice, who, request),
    Training(economy::training::Request) for StatSkill =>
        economy::training::handle(&mut sim.scene, &sim.npcs, who, request),
    Trade(economy::trade::Request) for Trade =>
        economy::trade::handle(&mut sim.scene, &mut sim.trade_invitations, who, request),
    Magic(combat::magic::Request) for Spell =>
        combat::magic::handle(sim.combat(), who, request),
    Quest(quests::Request) for Quest =>
        sim.quests.runner(&mut sim.scene, &mut sim.dice, who).handle(&sim.npcs, request),
    Inn(town::inn::Request) for Citizen =>
        town::inn::handle(&mut sim.scene, &sim.npcs, &mut sim.quotes, who, request),
    Barber(town::barber::Request) for Barber =>
        town::barber::handle(&mut sim.scene, &sim.npcs, &mut sim.quotes, who, request),
    Music(town::music::Request) for Jukebox =>
        sim.jukebox.handle(&mut sim.scene, &mut sim.quotes, who, request),
    Marriage(town::marriage::Request) for Marriage | Priest =>
        sim.weddings().handle(who, request),
    Guild(social::guild::Request) for Guild =>
        social::guild::handle(&mut sim.scene, &sim.npcs, who, request),
    Board(social::board::Request) for Board =>
        social::board::handle(&mut sim.scene, who, request),
}
