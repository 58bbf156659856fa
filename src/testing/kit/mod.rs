//! The kit for testing rules: a [`TestWorld`] builds a world, and a [`TestGame`] plays its map 1 on
//! a pretend clock, with no socket and no database.
//!
//! ```text
//! use crate::testing::kit::prelude::*;
//!
//! let mut game = TestWorld::new().spawn("Wolf", (5, 6)).start();
//! let ann = game.enter("ann", (5, 5));
//! game.run(650);
//! assert_eq!(game.victims(ann), [game.id(ann)]);
//! ```
//!
//! The presets `with_town`, `with_village` and `with_guild_hall` add NPCs to deal with. For a rule
//! that spans maps, begin with [`TestWorld::start_with_hub`] and have players `join`.

mod actions;
mod chance;
mod game;
mod hub;
mod queries;
mod society;
mod town;
mod village;
mod world;

pub(crate) use self::chance::{assert_about, seeded};
pub(crate) use self::game::{START_MS, TestGame};
pub(crate) use self::hub::PURSE;
pub(crate) use self::town::*;
pub(crate) use self::village::*;
pub(crate) use self::world::*;

/// The kit, with the packets and the types that most tests of a feature name.
pub(crate) mod prelude {
    pub(crate) use eolib::protocol::net::server::*;
    pub(crate) use eolib::protocol::{Coords, Direction};

    pub(crate) use super::*;
    pub(crate) use crate::protocol::geometry::at;
    pub(crate) use crate::records::{Change, Health};
    pub(crate) use crate::sim::{Action, SessionId};
}

#[test]
fn the_example_above_holds() {
    let mut game = TestWorld::new().spawn("Wolf", (5, 6)).start();
    let ann = game.enter("ann", (5, 5));
    game.run(650);
    assert_eq!(game.victims(ann), [game.id(ann)]);
}
