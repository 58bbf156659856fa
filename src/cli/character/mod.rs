//! `character` helps a player who is online, offline, or on a server that is stopped.

mod request;
mod show;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};

use super::{Outcome, WorldChoice};
use crate::records::{Help, Pocket};

#[derive(Subcommand)]
pub(super) enum Character {
    /// Show all that a character has
    Show {
        name: String,
        #[command(flatten)]
        world: WorldChoice,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Put an item in the inventory, whatever it weighs
    Give(Items),
    /// Destroy an item that a character has
    Take {
        #[command(flatten)]
        items: Items,
        /// Where the item is
        #[arg(long, value_name = "PLACE", default_value = "inventory", ignore_case = true, value_parser = pocket())]
        from: Pocket,
    },
    /// Send a character to a map
    Move {
        #[command(flatten)]
        common: Common,
        /// An id or a name
        map: String,
        /// The tile [default: the middle of the map]
        #[arg(requires = "y")]
        x: Option<i32>,
        y: Option<i32>,
    },
    /// Give a character a new name; one who is playing is disconnected
    Rename {
        #[command(flatten)]
        common: Common,
        new_name: String,
    },
    /// Put a character in a state of a quest, whose actions then run
    Quest {
        #[command(flatten)]
        common: Common,
        /// An id or a name
        quest: String,
        state: String,
    },
    /// List the deleted characters that can still be restored
    Deleted {
        #[command(flatten)]
        world: WorldChoice,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Bring a deleted character back, by its name or id
    Restore {
        #[command(flatten)]
        common: Common,
        /// A new name, if the old one has been taken
        #[arg(long = "as", value_name = "NAME")]
        new_name: Option<String>,
    },
}

fn pocket() -> impl TypedValueParser<Value = Pocket> {
    PossibleValuesParser::new(Pocket::ALL.map(Pocket::key))
        .map(|key| Pocket::named(&key).unwrap_or_default())
}

#[derive(Args)]
pub(super) struct Common {
    /// The character
    name: String,
    /// Why, for the admin log and the ledger
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// Any text. A command that is run again with the same key is not done again
    #[arg(long, value_name = "TEXT")]
    key: Option<String>,
    #[command(flatten)]
    world: WorldChoice,
}

#[derive(Args)]
pub(super) struct Items {
    #[command(flatten)]
    common: Common,
    /// An id or a name
    item: String,
    #[arg(allow_negative_numbers = true)]
    amount: i64,
}

pub(super) fn run(command: Character) -> Outcome {
    let (common, help) = match command {
        Character::Show { name, world, json } => return show::character(&world, &name, json),
        Character::Deleted { world, json } => return show::deleted(&world, json),
        Character::Give(Items { common, item, amount }) => (common, Help::Give { item, amount }),
        Character::Take { items: Items { common, item, amount }, from } => {
            (common, Help::Take { item, amount, from })
        }
        Character::Move { common, map, x, y } => (common, Help::Move { map, tile: x.zip(y) }),
        Character::Rename { common, new_name } => (common, Help::Rename { name: new_name }),
        Character::Quest { common, quest, state } => (common, Help::Quest { quest, state }),
        Character::Restore { common, new_name } => (common, Help::Restore { name: new_name }),
    };
    request::make(common, help)
}
