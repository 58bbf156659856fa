//! What one character owns: its inventory, what it wears, its bank account and its locker.

use eolib::protocol::net::{Item, ThreeItem};
use serde::{Deserialize, Serialize};

use super::{Ledger, MAX_KINDS, Refusal};
use crate::content::Content;
use crate::content::settings::Rules;
use crate::protocol::MAX_THREE;
use crate::records::{
    Amounts, Belongings, Cause, Change, Holder, Move, Pocket, Progress, set_amount,
};
use crate::sim::SessionId;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Holdings {
    pub(super) progress: Progress,
    items: Amounts,
    #[serde(default)]
    pub(super) belongings: Belongings,
}

pub(super) fn amount(amounts: &Amounts, item: i32) -> i32 {
    amounts.get(&item).copied().unwrap_or(0)
}

/// Changes an amount, and returns the new total.
pub(super) fn add(amounts: &mut Amounts, item: i32, change: i32) -> i32 {
    let total = amount(amounts, item) + change;
    set_amount(amounts, item, total);
    total
}

/// Lists a locker or a chest as clients see it, without the items that the content no longer has.
pub fn listed(amounts: &Amounts, content: &Content) -> Vec<ThreeItem> {
    let known = amounts.iter().filter(|(id, _)| content.items.contains_key(id));
    known.map(|(&id, &amount)| ThreeItem { id, amount: amount.min(MAX_THREE) }).collect()
}

impl Holdings {
    pub fn new(progress: Progress, items: Amounts, belongings: Belongings) -> Self {
        Self { progress, items, belongings }
    }

    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    pub fn belongings(&self) -> &Belongings {
        &self.belongings
    }

    /// Returns how many of an item are in the inventory.
    pub fn amount(&self, item: i32) -> i32 {
        amount(&self.items, item)
    }

    /// Returns the inventory's ids and amounts, including items that the content no longer has.
    pub fn items(&self) -> impl Iterator<Item = (i32, i32)> {
        self.items.iter().map(|(item, amount)| (*item, *amount))
    }

    /// Lists the inventory as clients see it, without the items that the content no longer has.
    pub fn listed_items(&self, content: &Content) -> Vec<Item> {
        let known = self.items().filter(|(id, _)| content.items.contains_key(id));
        known.map(|(id, amount)| Item { id, amount }).collect()
    }

    pub fn worn_in(&self, slot: usize) -> i32 {
        self.belongings.worn.get(slot).copied().unwrap_or(0)
    }

    /// Returns the weight of all that is carried and worn.
    pub fn weight(&self, content: &Content) -> i64 {
        let worn = self.belongings.worn.into_iter().filter(|item| *item != 0).map(|item| (item, 1));
        let weights = self.items().chain(worn).filter_map(|(item, amount)| {
            Some(i64::from(content.items.get(&item)?.weight) * i64::from(amount))
        });
        weights.sum()
    }

    /// Returns how many more of an item the inventory can hold, whatever they weigh.
    pub(super) fn room(&self, item: i32, rules: &Rules) -> i32 {
        match self.amount(item) {
            0 if self.items.len() >= MAX_KINDS => 0,
            held => (rules.economy.inventory_stack - held).max(0),
        }
    }

    pub(super) fn locker_slots(&self, rules: &Rules) -> i32 {
        rules.economy.locker_slots
            + self.belongings.locker_upgrades * rules.economy.locker_upgrade_slots
    }
}

impl Ledger<'_> {
    /// Calls `change` with a character's holdings and id, and holds the player's packets until the
    /// result is saved.
    pub(super) fn change_holdings(
        &mut self,
        session: SessionId,
        change: impl FnOnce(&mut Holdings, i32) -> Change,
    ) -> Result<(), Refusal> {
        let (character, holdings) = self.owners.holdings_mut(session).ok_or(Refusal::Nothing)?;
        self.saves.save(change(holdings, character), [session]);
        self.owners.note_change(session);
        Ok(())
    }

    pub(super) fn add_to_inventory(
        &mut self,
        session: SessionId,
        item: i32,
        change: i32,
    ) -> Result<(), Refusal> {
        self.change_holdings(session, |holdings, character| Change::Holding {
            character,
            item,
            amount: add(&mut holdings.items, item, change),
        })
    }

    pub(super) fn add_to_locker(
        &mut self,
        session: SessionId,
        item: i32,
        change: i32,
    ) -> Result<(), Refusal> {
        self.change_holdings(session, |holdings, character| Change::Locker {
            character,
            item,
            amount: add(&mut holdings.belongings.locker, item, change),
        })
    }

    pub(super) fn add_to_bank(
        &mut self,
        session: SessionId,
        gold: i32,
        upgrades: i32,
    ) -> Result<(), Refusal> {
        self.change_holdings(session, |Holdings { belongings, .. }, character| {
            belongings.bank_gold += gold;
            belongings.locker_upgrades += upgrades;
            Change::Bank {
                character,
                gold: belongings.bank_gold,
                locker_upgrades: belongings.locker_upgrades,
            }
        })
    }

    pub(super) fn set_worn(
        &mut self,
        session: SessionId,
        slot: usize,
        item: i32,
    ) -> Result<(), Refusal> {
        let worn = self.holdings(session)?.belongings.worn.get(slot);
        let there = *worn.ok_or(Refusal::Nothing)?;
        if item != 0 && there != 0 {
            // The slot can only be occupied by an item that the content no longer has. That item
            // moves to the inventory.
            self.add_to_inventory(session, there, 1)?;
            let id = self.owner(session)?.character;
            let [from, to] = [Pocket::Worn, Pocket::Inventory].map(|it| Holder::Character(id, it));
            self.saves
                .save(Move::new(self.now_ms, Cause::Gear.into(), (there, 1), from, to).into(), []);
        }
        self.change_holdings(session, |holdings, character| {
            holdings.belongings.worn.iter_mut().skip(slot).take(1).for_each(|worn| *worn = item);
            Change::Worn { character, slot, item }
        })
    }

    pub fn buy_locker_upgrade(&mut self, session: SessionId) -> Result<(), Refusal> {
        let bought = self.holdings(session)?.belongings.locker_upgrades;
        let rules = &self.content.rules;
        if bought >= rules.economy.locker_upgrades {
            return Err(Refusal::AtTheLimit);
        }
        self.charge(
            Cause::Bank,
            session,
            rules.economy.locker_upgrade_price + bought * rules.economy.locker_upgrade_step,
        )?;
        self.add_to_bank(session, 0, 1)
    }
}
