//! Everything of value, and the only code that can change it.
//!
//! The fields of [`Holdings`], [`Ground`] and [`Chests`] are private to this folder. Every item
//! moves through [`Ledger::transfer`], which checks the move once, makes it on both sides, and
//! records it in the step's batch, as a [`Move`] too, with its players held.

mod chests;
mod ground;
mod holdings;
mod progress;
mod refusal;
mod saves;
mod sides;
#[cfg(test)]
mod tests;

use eolib::protocol::Coords;
use eolib::protocol::r#pub::ItemSpecial;

pub use self::chests::Chests;
pub use self::ground::Ground;
pub use self::holdings::{Holdings, listed};
pub use self::progress::experience_for;
pub use self::refusal::Refusal;
pub use self::saves::Saves;
use crate::content::map::Map;
use crate::content::settings::MAX_GOLD;
use crate::content::{Content, GOLD, Spot};
use crate::protocol::MAX_THREE;
use crate::records::{Amounts, Cause, GroundRecord, Health, Move, Why};
use crate::sim::SessionId;

pub const MAX_STACK: i32 = MAX_GOLD;

/// The most kinds of item that a character can carry, and the most spells that it can know. Both
/// lists must fit in the packet sent on entering the game.
const MAX_KINDS: usize = 1000;

#[derive(Debug, Clone, Copy)]
pub enum Source {
    Inventory(SessionId),
    Worn(SessionId, usize),
    Bank(SessionId),
    Locker(SessionId),
    Chest(Coords),
    Ground {
        uid: i32,
    },
    /// The item is made from nothing, as a kill's drop, a shop's goods or a chest's refill is.
    Made,
}

#[derive(Debug, Clone, Copy)]
pub enum Sink<'a> {
    /// The inventory, which takes only what the player can carry.
    Inventory(SessionId),
    InventoryIgnoringWeight(SessionId),
    Worn(SessionId, usize),
    Bank(SessionId),
    Locker(SessionId),
    Chest(Coords),
    /// A new stack, which only `owner` can take at first.
    Ground {
        tile: Coords,
        owner: SessionId,
        protection_ms: i64,
    },
    /// The bank of the guild with this tag, in which the hub has reserved room.
    Guild(&'a str),
    Gone,
}

#[derive(Debug, Clone, Copy)]
pub struct Moved {
    pub amount: i32,
    /// The wire index and record of a new stack on the ground.
    pub landed: Option<(i32, GroundRecord)>,
}

/// One transfer in a deal between inventories. The item is created if `from` is `None`, and
/// destroyed if `to` is `None`.
#[derive(Debug, Clone, Copy)]
pub struct Part {
    pub item: i32,
    pub amount: i32,
    pub from: Option<SessionId>,
    pub to: Option<SessionId>,
}

impl Part {
    pub fn spent(session: SessionId, item: i32, amount: i32) -> Self {
        Self { item, amount, from: Some(session), to: None }
    }

    pub fn gained(session: SessionId, item: i32, amount: i32) -> Self {
        Self { item, amount, from: None, to: Some(session) }
    }
}

/// What the ledger needs to know of a player.
pub struct Owner<'a> {
    pub character: i32,
    pub holdings: &'a Holdings,
    pub max_weight: i32,
    /// What the player offers in a trade, and so cannot spend.
    pub offer: Option<&'a Amounts>,
}

/// The players of a map, as the ledger sees them.
pub trait Owners {
    fn owner(&self, session: SessionId) -> Option<Owner<'_>>;

    /// Returns a character's id and holdings.
    fn holdings_mut(&mut self, session: SessionId) -> Option<(i32, &mut Holdings)>;

    /// Notes that a player's holdings have changed, which a quest may be waiting for.
    fn note_change(&mut self, session: SessionId);
}

/// All that is of value on one map, borrowed for a move.
pub struct Ledger<'a> {
    pub content: &'a Content,
    pub map: &'a Map,
    pub now_ms: i64,
    pub store: Health,
    pub owners: &'a mut dyn Owners,
    pub ground: &'a mut Ground,
    pub chests: &'a mut Chests,
    pub saves: &'a mut Saves,
}

/// Refuses every move of value while the store is behind.
pub fn can_save(store: Health) -> Result<(), Refusal> {
    if store == Health::Keeping { Ok(()) } else { Err(Refusal::StoreBehind) }
}

impl Ledger<'_> {
    fn owner(&self, session: SessionId) -> Result<Owner<'_>, Refusal> {
        self.owners.owner(session).ok_or(Refusal::Nothing)
    }

    fn holdings(&self, session: SessionId) -> Result<&Holdings, Refusal> {
        Ok(self.owner(session)?.holdings)
    }

    /// Moves as much of `wanted` as the source has and the sink can take, or changes nothing.
    pub fn transfer(
        &mut self,
        why: impl Into<Why>,
        item: i32,
        wanted: i32,
        from: Source,
        to: Sink,
    ) -> Result<Moved, Refusal> {
        let (amount, mark) = (self.movable(item, wanted, from, to)?, self.saves.mark());
        let (mut why, (giver, lifted)) = (why.into(), self.holder_of_source(from)?);
        let refund = self.debit_from(item, amount, from)?;
        let landed = self.credit_to(item, amount, to, why.subject);
        if landed.is_err() {
            self.refund(item, amount, refund)?;
            self.saves.rewind(mark);
        }
        let (landed, mut spot, mut by) = (landed?, Spot { map: self.map.id, ..Spot::default() }, 0);
        let taker = self.holder_of_sink(to, landed.map_or(0, |(_, stack)| stack.serial))?;
        if let Some(stack) = lifted.or(landed.map(|(_, stack)| stack)) {
            (why.subject, spot.tile, by) = (stack.npc, stack.tile, stack.owner);
        }
        let row = Move::new(self.now_ms, why, (item, amount.into()), giver, taker);
        self.saves.save(Move { spot, by, ..row }.into(), []);
        Ok(Moved { amount, landed })
    }

    /// Moves every part in full, or changes nothing.
    pub fn deal(&mut self, cause: Cause, parts: &[Part]) -> Result<(), Refusal> {
        let mut dealers =
            Vec::from_iter(parts.iter().flat_map(|part| [part.from, part.to]).flatten());
        dealers.sort_unstable();
        dealers.dedup();
        let before =
            dealers.into_iter().filter_map(|it| Some((it, self.holdings(it).ok()?.clone())));
        let (before, mark) = (Vec::from_iter(before), self.saves.mark());

        let dealt = parts.iter().try_for_each(|&Part { item, amount, from, to }| {
            let source = from.map_or(Source::Made, Source::Inventory);
            if self.available(item, source)? < amount {
                return Err(Refusal::Short);
            }
            let moved = self.transfer(
                cause,
                item,
                amount,
                source,
                to.map_or(Sink::Gone, Sink::InventoryIgnoringWeight),
            )?;
            if moved.amount == amount { Ok(()) } else { Err(Refusal::TooHeavy) }
        });
        if dealt.is_err() {
            self.saves.rewind(mark);
            for (session, holdings) in before {
                if let Some((_, changed)) = self.owners.holdings_mut(session) {
                    *changed = holdings;
                }
            }
        }
        dealt
    }

    /// Takes a price in full, which may be 0, or changes nothing.
    pub fn charge(&mut self, cause: Cause, session: SessionId, price: i32) -> Result<(), Refusal> {
        self.pay(cause, session, price, Sink::Gone)
    }

    /// Does as [`Ledger::charge`] does, with a sink that has no limit.
    pub fn pay(
        &mut self,
        cause: Cause,
        session: SessionId,
        price: i32,
        to: Sink,
    ) -> Result<(), Refusal> {
        let from = Source::Inventory(session);
        match price {
            0 => can_save(self.store),
            _ if self.available(GOLD, from)? < price => Err(Refusal::Short),
            _ => self.transfer(cause, GOLD, price, from, to).map(drop),
        }
    }

    /// Returns how much [`Ledger::transfer`] would move, which is at least 1.
    pub fn movable(&self, item: i32, wanted: i32, from: Source, to: Sink) -> Result<i32, Refusal> {
        let record = self.content.items.get(&item).ok_or(Refusal::Nothing)?;
        let amount = wanted.min(self.available(item, from)?);
        if amount <= 0 {
            return Err(Refusal::Nothing);
        }
        can_save(self.store)?;
        match (record.special, from, to) {
            (
                ItemSpecial::Lore,
                Source::Inventory(_),
                Sink::Gone | Sink::Worn(..) | Sink::Locker(_),
            )
            | (ItemSpecial::Cursed, Source::Worn(..), Sink::Gone) => {}
            (ItemSpecial::Lore, Source::Inventory(_), _) => return Err(Refusal::Lore),
            (ItemSpecial::Cursed, Source::Worn(..), _) => return Err(Refusal::Cursed),
            _ => {}
        }
        Ok(amount.min(self.room(item, from, to)?))
    }

    fn available(&self, item: i32, source: Source) -> Result<i32, Refusal> {
        Ok(match source {
            Source::Inventory(session) => {
                let Owner { holdings, offer, .. } = self.owner(session)?;
                let (held, offered) =
                    (holdings.amount(item), offer.map_or(0, |offer| holdings::amount(offer, item)));
                if offered > 0 && offered >= held {
                    return Err(Refusal::OnOffer);
                }
                held - offered
            }
            Source::Worn(session, slot) => (self.holdings(session)?.worn_in(slot) == item).into(),
            Source::Bank(session) if item == GOLD => self.holdings(session)?.belongings().bank_gold,
            Source::Bank(_) => 0,
            // The replies of lockers and chests give the amount in three bytes.
            Source::Locker(session) => {
                holdings::amount(&self.holdings(session)?.belongings().locker, item).min(MAX_THREE)
            }
            Source::Chest(tile) => holdings::amount(self.chests.items(tile), item).min(MAX_THREE),
            Source::Ground { uid } => self
                .ground
                .get(uid)
                .filter(|stack| stack.item == item)
                .map_or(0, |stack| stack.amount),
            Source::Made => i32::MAX,
        })
    }

    /// Returns how much the sink can take, which is at least 1.
    fn room(&self, item: i32, source: Source, sink: Sink) -> Result<i32, Refusal> {
        let (content, rules) = (self.content, &self.content.rules);
        let (room, refusal) = match sink {
            Sink::Gone | Sink::Guild(_) => (i32::MAX, Refusal::Nothing),
            Sink::Ground { owner, .. } => {
                self.holdings(owner)?;
                (if self.ground.is_full(rules) { 0 } else { MAX_THREE }, Refusal::GroundFull)
            }
            Sink::Inventory(session) if rules.economy.weight_limits_taking => {
                let Owner { holdings, max_weight, .. } = self.owner(session)?;
                let spare = i64::from(max_weight) - holdings.weight(content);
                let each = content.items.get(&item).map_or(0, |record| record.weight);
                let by_weight = spare.checked_div(each.into()).unwrap_or(i64::MAX);
                (by_weight.clamp(0, holdings.room(item, rules).into()) as i32, Refusal::TooHeavy)
            }
            Sink::Inventory(session) | Sink::InventoryIgnoringWeight(session) => {
                (self.holdings(session)?.room(item, rules), Refusal::TooHeavy)
            }
            Sink::Worn(session, slot) => {
                let there = self.holdings(session)?.worn_in(slot);
                let is_hidden = !content.items.contains_key(&there)
                    && self.holdings(session)?.room(there, rules) > 0;
                ((there == 0 || is_hidden).into(), Refusal::SlotTaken)
            }
            Sink::Bank(session) if item == GOLD => (
                rules.economy.max_bank_gold - self.holdings(session)?.belongings().bank_gold,
                Refusal::BankFull,
            ),
            Sink::Bank(_) => (0, Refusal::Nothing),
            Sink::Locker(_) if item == GOLD => (0, Refusal::GoldInLocker),
            Sink::Locker(session) => {
                let (locker, slots) = (
                    &self.holdings(session)?.belongings().locker,
                    self.holdings(session)?.locker_slots(rules),
                );
                match holdings::amount(locker, item) {
                    0 if listed(locker, content).len() >= slots as usize => {
                        (0, Refusal::LockerFull { slots })
                    }
                    there => (rules.economy.locker_stack - there, Refusal::StackFull),
                }
            }
            Sink::Chest(tile) => match holdings::amount(self.chests.items(tile), item) {
                there if matches!(source, Source::Made) => (MAX_THREE - there, Refusal::StackFull),
                0 if !self.chest_has_a_slot(tile) => (0, Refusal::ChestFull),
                there => (rules.economy.chest_stack - there, Refusal::StackFull),
            },
        };
        if room > 0 { Ok(room) } else { Err(refusal) }
    }
}
