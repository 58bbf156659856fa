//! What players do in a fight: blows, spells, kills, loot and shares of experience.

mod attack;
mod kill;
mod loot;
pub mod magic;
mod onlookers;
mod party;
mod rewards;
mod roll;
#[cfg(test)]
mod tests;

pub use self::attack::swing;
pub use self::roll::throw_for;
use crate::content::event::EventSet;
use crate::sim::Dice;
use crate::sim::npc::Npcs;
use crate::sim::scene::Scene;

/// The parts of a map that a fight can change.
pub struct Combat<'a> {
    pub scene: &'a mut Scene,
    pub npcs: &'a mut Npcs,
    pub dice: &'a mut Dice,
    pub events: EventSet,
}
