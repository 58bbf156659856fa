//! The ledger's rows: what moved, from which holder to which, and why.

use std::collections::BTreeMap;
use std::fmt;

use eolib::protocol::Coords;

use super::{Change, CharacterRecord};
use crate::content::{GOLD, Spot};
use crate::protocol::geometry::at;

/// One of the places in which a character keeps items.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Pocket {
    #[default]
    Inventory,
    Worn,
    Bank,
    Locker,
}

impl Pocket {
    pub const ALL: [Self; 4] = [Self::Inventory, Self::Worn, Self::Bank, Self::Locker];

    pub fn key(self) -> &'static str {
        match self {
            Self::Inventory => "inventory",
            Self::Worn => "worn",
            Self::Bank => "bank",
            Self::Locker => "locker",
        }
    }

    pub fn named(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|pocket| pocket.key().eq_ignore_ascii_case(key))
    }
}

/// Something that holds items. Its text is stored, and is what the view `ledger_holdings` gives.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Holder {
    /// Where an item comes from when it is made, and goes to when it is destroyed.
    Nobody,
    Character(i32, Pocket),
    Guild(String),
    Chest {
        map: i32,
        x: i32,
        y: i32,
    },
    Ground {
        map: i32,
        serial: i64,
    },
    /// A text that only an edit of the database can have made.
    Unknown(String),
}

impl Holder {
    pub fn chest(map: i32, Coords { x, y }: Coords) -> Self {
        Self::Chest { map, x, y }
    }

    pub fn character(&self) -> Option<i32> {
        if let Self::Character(id, _) = self { Some(*id) } else { None }
    }

    pub fn parse(text: &str) -> Self {
        let known = || {
            let (kind, rest) = text.split_once(' ')?;
            Some(match (kind, &*Vec::from_iter(rest.split(' '))) {
                ("guild", _) => Self::Guild(rest.into()),
                ("chest", [map, x, y]) => {
                    Self::chest(map.parse().ok()?, at(x.parse().ok()?, y.parse().ok()?))
                }
                ("ground", [map, serial]) => {
                    Self::Ground { map: map.parse().ok()?, serial: serial.parse().ok()? }
                }
                _ => Self::Character(rest.parse().ok()?, Pocket::named(kind)?),
            })
        };
        if text.is_empty() { Self::Nobody } else { known().unwrap_or(Self::Unknown(text.into())) }
    }
}

impl fmt::Display for Holder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nobody => Ok(()),
            Self::Character(id, pocket) => write!(f, "{} {id}", pocket.key()),
            Self::Guild(tag) => write!(f, "guild {tag}"),
            Self::Chest { map, x, y } => write!(f, "chest {map} {x} {y}"),
            Self::Ground { map, serial } => write!(f, "ground {map} {serial}"),
            Self::Unknown(text) => f.write_str(text),
        }
    }
}

macro_rules! causes {
    ($($cause:ident $key:literal $outside:literal,)*) => {
        /// Why an item moved.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum Cause { $($cause,)* }

        impl Cause {
            pub const ALL: &[Self] = &[$(Self::$cause,)*];

            /// Returns the name under which the cause is stored, which must never change.
            pub fn key(self) -> &'static str {
                match self { $(Self::$cause => $key,)* }
            }

            /// Says where an item that is made comes from, or where one that is destroyed goes.
            pub fn outside(self) -> &'static str {
                match self { $(Self::$cause => $outside,)* }
            }
        }
    };
}

causes! {
    Loot "loot" "a kill",
    Pickup "pickup" "nowhere",
    Drop "drop" "nowhere",
    Death "death" "nowhere",
    Junk "junk" "nowhere",
    Expiry "expiry" "nowhere",
    Use "use" "nowhere",
    Gear "gear" "nowhere",
    Curse "curse" "nowhere",
    Bank "bank" "the bank's clerk",
    Locker "locker" "nowhere",
    Chest "chest" "nowhere",
    Refill "refill" "nowhere",
    Trade "trade" "nowhere",
    Purchase "purchase" "a shop",
    Sale "sale" "a shop",
    Craft "craft" "a shop",
    Recycling "recycling" "the recycler",
    Training "training" "a trainer",
    Inn "inn" "an inn",
    Barber "barber" "a barber",
    Jukebox "jukebox" "a jukebox",
    Marriage "marriage" "a lawyer or a priest",
    Quest "quest" "a quest",
    Guild "guild" "a guild master",
    Disbanding "disbanding" "nowhere",
    Admin "admin" "an admin",
    Creation "creation" "the starting kit",
    Deletion "deletion" "nowhere",
    Restoration "restoration" "an admin",
    Correction "correction" "an edit of the database",
}

impl Cause {
    /// Reads a stored key. One that is not known can only come from an edit of the database.
    pub fn parse(key: &str) -> Self {
        Self::ALL.iter().copied().find(|cause| cause.key() == key).unwrap_or(Self::Correction)
    }

    pub fn of(self, subject: i32) -> Why {
        Why { subject, ..self.into() }
    }

    pub fn noted(self, note: String) -> Why {
        Why { note, ..self.into() }
    }
}

/// A cause, with its details.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Why {
    pub cause: Cause,
    /// The quest, or the kind of NPC that dropped the stack. It is 0 if there is neither.
    pub subject: i32,
    /// An admin's name and reason.
    pub note: String,
}

impl From<Cause> for Why {
    fn from(cause: Cause) -> Self {
        Self { cause, subject: 0, note: String::new() }
    }
}

/// A row of the ledger.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Move {
    pub at_ms: i64,
    pub item: i32,
    pub amount: i64,
    pub from: Holder,
    pub to: Holder,
    pub why: Why,
    /// The map, which is 0 if no map made the move, and the tile of a stack on the ground.
    pub spot: Spot,
    /// The character who dropped or won the stack, or who spent a guild's gold. Otherwise it is 0.
    pub by: i32,
}

impl Move {
    /// Makes a move that is on no map.
    pub fn new(at_ms: i64, why: Why, (item, amount): (i32, i64), from: Holder, to: Holder) -> Self {
        Self { at_ms, item, amount, from, to, why, spot: Spot::default(), by: 0 }
    }

    /// Returns the one or two characters in whose history the move is, with 0 for none.
    pub fn characters(&self) -> (i32, i32) {
        let giver = self.from.character().unwrap_or(self.by);
        let first = self.to.character().unwrap_or(giver);
        (first, if giver == first { 0 } else { giver })
    }
}

impl From<Move> for Change {
    fn from(row: Move) -> Self {
        Self::Move(row.into())
    }
}

impl CharacterRecord {
    /// Returns each holder of the character, with an item and its amount.
    pub fn holdings(&self) -> impl Iterator<Item = (Holder, i32, i64)> {
        let belongings = &self.belongings;
        let carried = self.items.iter().map(|(item, amount)| (Pocket::Inventory, *item, *amount));
        let worn = belongings.worn.iter().map(|item| (Pocket::Worn, *item, (*item != 0).into()));
        let locker =
            belongings.locker.iter().map(|(item, amount)| (Pocket::Locker, *item, *amount));
        let all =
            carried.chain(worn).chain(locker).chain([(Pocket::Bank, GOLD, belongings.bank_gold)]);
        all.filter(|(.., amount)| *amount != 0)
            .map(|(pocket, item, amount)| (Holder::Character(self.id, pocket), item, amount.into()))
    }

    /// Returns the moves that give a new or restored character all that it holds, or that take it
    /// all from a deleted one.
    pub fn whole_moves(&self, at_ms: i64, why: Why) -> impl Iterator<Item = Change> {
        self.holdings().map(move |(holder, item, amount)| {
            let (from, to) = match why.cause {
                Cause::Deletion => (holder, Holder::Nobody),
                _ => (Holder::Nobody, holder),
            };
            Move::new(at_ms, why.clone(), (item, amount), from, to).into()
        })
    }
}

/// An amount for each holder and item. An amount of 0 has no entry, so a sum of any number of moves
/// is no larger than what is held.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Balances(BTreeMap<(Holder, i32), i64>);

/// A holding that differs from what the ledger explains.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Discrepancy {
    pub holder: Holder,
    pub item: i32,
    pub held: i64,
    pub explained: i64,
}

impl Balances {
    pub fn add(&mut self, holder: Holder, item: i32, amount: i64) {
        let key = (holder, item);
        let total = self.0.remove(&key).unwrap_or(0).saturating_add(amount);
        if total != 0 && key.0 != Holder::Nobody {
            self.0.insert(key, total);
        }
    }

    pub fn shift(&mut self, item: i32, amount: i64, from: Holder, to: Holder) {
        self.add(from, item, amount.saturating_neg());
        self.add(to, item, amount);
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Compares what is held with these balances.
    pub fn audit(&self, held: &Self) -> Vec<Discrepancy> {
        let vanished = self.0.keys().filter(|key| !held.0.contains_key(key));
        let differing = held.0.keys().chain(vanished).filter_map(|key| {
            let [held, explained] = [held, self].map(|it| it.0.get(key).copied().unwrap_or(0));
            (held != explained).then(|| Discrepancy {
                holder: key.0.clone(),
                item: key.1,
                held,
                explained,
            })
        });
        differing.collect()
    }
}

impl Discrepancy {
    /// Returns the move that explains the difference.
    pub fn correction(&self, at_ms: i64, note: String) -> Move {
        let (excess, holder) = (self.held.saturating_sub(self.explained), self.holder.clone());
        let (from, to) =
            if excess > 0 { (Holder::Nobody, holder) } else { (holder, Holder::Nobody) };
        Move::new(
            at_ms,
            Cause::Correction.noted(note),
            (self.item, excess.saturating_abs()),
            from,
            to,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_holder_and_cause_reads_back_from_its_text() {
        let others = [
            Holder::Nobody,
            Holder::Guild("A 1".into()),
            Holder::chest(3, at(4, 5)),
            Holder::Ground { map: 3, serial: 1 << 40 },
            Holder::Unknown("chest 3 four 5".into()),
        ];
        for holder in Pocket::ALL.map(|it| Holder::Character(7, it)).into_iter().chain(others) {
            assert_eq!(Holder::parse(&holder.to_string()), holder);
        }
        assert!(Cause::ALL.iter().all(|cause| Cause::parse(cause.key()) == *cause));
    }
}
