//! Counts every item in the database, and requires a cause for each change in a total.

use std::collections::BTreeMap;

use super::told::Possessions;
use crate::content::GOLD;
use crate::harness::faults::world::{EDITIONS, PERISHABLE};
use crate::records::{Change, GroundRecord, Kill, MemoryStore};

/// An amount for each item id. An amount of 0 has no entry.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
struct Totals(BTreeMap<i32, i64>);

impl Totals {
    fn add(&mut self, item: i32, amount: impl Into<i64>) {
        let total = self.0.entry(item).or_default();
        *total += amount.into();
        if *total == 0 {
            self.0.remove(&item);
        }
    }

    fn of(amounts: impl IntoIterator<Item = (i32, i64)>) -> Self {
        let mut totals = Self::default();
        amounts.into_iter().for_each(|(item, amount)| totals.add(item, amount));
        totals
    }

    /// Says whether one purchase, sale, craft, junk or use changes the totals by this much.
    fn is_one_deal(&self) -> bool {
        let mut shops = EDITIONS.iter().flat_map(|world| &world.content.shops);
        let is_used_up = |item: &i32| *self == Self::of([(*item, -1)]);
        PERISHABLE.iter().any(is_used_up)
            || shops.any(|shop| {
                let trades = shop.trades.iter().map(|trade| {
                    let amount = self.0.get(&trade.item).copied().unwrap_or(0);
                    let price = if amount > 0 { trade.buy } else { trade.sell };
                    Self::of([(trade.item, amount), (GOLD, -amount * i64::from(price))])
                });
                let crafts = shop.crafts.iter().map(|craft| {
                    let spent = craft.ingredients.iter().map(|(id, used)| (*id, -i64::from(*used)));
                    Self::of(spent.chain([(craft.item, 1)]))
                });
                trades.chain(crafts).any(|deal| deal == *self)
            })
    }
}

/// A count of the database.
#[derive(Default)]
pub(super) struct Count {
    totals: Totals,
    characters: usize,
    upgrades: i32,
    /// The stacks on the ground, by map and serial.
    ground: BTreeMap<(i32, i64), GroundRecord>,
    /// Each guild's bank and number of members, by tag.
    guilds: BTreeMap<String, (i32, usize)>,
}

impl Count {
    fn of(store: &MemoryStore) -> Self {
        let mut count = Self { characters: store.characters.len(), ..Self::default() };
        let mut amounts = Vec::new();
        for (_, record) in store.characters.values() {
            let Possessions { carried, worn, locker, bank, upgrades, .. } = Possessions::of(record);
            amounts.extend(carried.into_iter().chain(worn).chain(locker).chain([(GOLD, bank)]));
            count.upgrades += upgrades;
        }
        for (map, record) in &store.maps {
            amounts.extend(record.chests.values().flat_map(|chest| chest.items.clone()));
            for stack in &record.ground {
                let twin = count.ground.insert((*map, stack.serial), *stack);
                assert!(twin.is_none(), "totals: map {map} has two of {stack:?}");
                amounts.push((stack.item, stack.amount));
            }
        }
        for (tag, guild) in &store.society.guilds {
            count.guilds.insert(tag.clone(), (guild.bank, guild.members.len()));
            amounts.push((GOLD, guild.bank));
        }
        for (item, amount) in amounts {
            assert!(amount >= 0, "totals: something holds {amount} of item {item}");
            count.totals.add(item, amount);
        }
        count
    }

    /// Counts again after a batch, and panics at a change that nothing explains.
    /// `changed_a_character` says whether the batch changed what any character owns.
    pub fn balance(
        &mut self,
        store: &MemoryStore,
        batch: &[Change],
        made_ms: i64,
        changed_a_character: bool,
    ) {
        let old = std::mem::replace(self, Self::of(store));
        let content = &EDITIONS[0].content;
        let (mut expected, rules) = (old.totals, &content.rules);
        for _ in old.characters..self.characters {
            content.town.kit.items.iter().for_each(|(item, amount)| expected.add(*item, *amount));
        }
        for change in batch {
            match change {
                Change::Kill(Kill { drops, .. }) => {
                    drops.iter().for_each(|(stack, _)| expected.add(stack.item, stack.amount))
                }
                Change::ChestTimer { map, tile, timer, .. } if timer.item != 0 => {
                    let refill = content.maps[map].fixtures.chest(*tile).unwrap().refills[0];
                    expected.add(refill.item, refill.amount);
                }
                _ => {}
            }
        }
        for (key, stack) in &old.ground {
            let is_stale = stack.dropped_at_ms + rules.item_expiry_ms <= made_ms;
            if is_stale && !changed_a_character && !self.ground.contains_key(key) {
                expected.add(stack.item, -stack.amount);
            }
        }
        expected.add(GOLD, (old.upgrades - self.upgrades) * rules.economy.locker_upgrade_price);
        for (tag, (_, members)) in &self.guilds {
            match old.guilds.get(tag) {
                None => expected.add(GOLD, -rules.society.guild_price),
                Some((_, had)) if had < members => {
                    expected.add(GOLD, -rules.society.guild_recruit_price)
                }
                Some(_) => {}
            }
        }
        // A guild's bank disappears when the guild is disbanded.
        let ended = old.guilds.iter().filter(|(tag, _)| !self.guilds.contains_key(*tag));
        ended.for_each(|(_, (bank, _))| expected.add(GOLD, -bank));

        let missing = expected.0.into_iter().map(|(item, amount)| (item, -amount));
        let rest = Totals::of(missing.chain(self.totals.0.clone()));
        assert!(
            rest == Totals::default() || changed_a_character && rest.is_one_deal(),
            "totals: nothing explains a change of {:?}, by item, in {batch:?}",
            rest.0
        );
    }
}
