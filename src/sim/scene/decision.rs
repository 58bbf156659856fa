//! What an NPC chose to do with an act, and why.

use eolib::protocol::{Coords, Direction};
use serde::{Deserialize, Serialize};

use crate::sim::SessionId;

/// An NPC's last choice, kept so that tools can show it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decision {
    pub intent: Intent,
    pub target: Option<SessionId>,
    /// Why the NPC's target changed, if it did, and otherwise why the intent was chosen.
    pub reason: Reason,
}

/// What an NPC means to do with one act. It is checked again when it is carried out.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Intent {
    #[default]
    Hold,
    /// The NPC stops wandering for this long.
    Rest {
        ms: i64,
    },
    Step(Direction),
    Attack(SessionId),
    WindUp(Aim),
    Land(Aim),
}

/// An ability, by its place in the NPC's list, and who it is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Aim {
    pub ability: usize,
    pub mark: Mark,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mark {
    Player(SessionId),
    Ally(i32),
    /// The ability hits the area round this tile.
    Area(Coords),
    /// The ability summons minions.
    Itself,
}

macro_rules! reasons {
    ($first:ident $first_rule:literal $first_words:literal, $($name:ident $rule:literal $words:literal,)*) => {
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Reason {
            #[default]
            $first,
            $($name,)*
        }

        impl Reason {
            /// Returns the label of the rule in `docs/admins/rules.md`, and the cause in a few words.
            pub fn explain(self) -> (&'static str, &'static str) {
                match self {
                    Self::$first => ($first_rule, $first_words),
                    $(Self::$name => ($rule, $words),)*
                }
            }
        }
    };
}

reasons! {
    Spawned "D8" "has not acted yet",
    Neighbour "C2" "next to it",
    Grudge "C3" "dealt most damage",
    Closest "C3" "closest",
    Wandering "C5" "no target",
    Nearest "H1" "nearest in sight",
    Locked "H2" "its target",
    Leash "H2" "beyond its leash",
    TargetGone "H3" "target gone",
    GoingHome "H3" "going home",
    AtHome "H3" "at home",
    Route "H4" "shortest route",
    SearchWaits "H4" "its search waits its turn",
    NoRoute "H4" "no route",
    GaveUp "H4" "no route for too long",
    Blocked "H5" "blocked",
    Waiting "H5" "waiting to replan",
    Replanned "H6" "blocked",
    NobodyInSight "H7" "blocked, with nobody in sight",
    Fleeing "A4" "fleeing",
    Escaped "A4" "out of sight",
    Panic "A4" "far too close",
    TooClose "A4" "too close",
    Cornered "A4" "cornered",
    InRange "A4" "in range",
    OutOfRange "A4" "out of range",
    Cooling "A4" "nothing ready",
    WindingUp "T6" "winding up",
    Healing "A6" "an ally is hurt",
    Guarding "A6" "guarding an ally",
    Threat "A6" "the latest to attack",
    Flanking "A6" "flanking",
    Patrol "F1" "on patrol",
    Called "F2" "called to help",
    Provoked "H9" "attacked from out of sight",
    Summoning "A8" "has room for minions",
}
