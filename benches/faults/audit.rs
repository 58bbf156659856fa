//! Holds the database against what the traders were told. It uses none of the server's code.

use std::collections::BTreeMap;

use crate::traders::{Inventory, TraderReport};
use crate::world::{DROPS, SAVINGS, STACK, TrialWorld, item_id};

/// What the database holds, once a new server has opened it.
pub struct SavedState {
    /// Each trader's inventory, by its number.
    inventories: Vec<Inventory>,
    experience: Vec<i64>,
    /// The amount on the ground, by item.
    on_the_ground: BTreeMap<i64, i64>,
    dropped: BTreeMap<i64, i64>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Findings {
    /// The sum of the items and points of experience that were lost.
    pub lost: i64,
    pub duplicated: i64,
    /// Moves that were saved in the last instant, and never confirmed. They do no harm.
    pub untold: i64,
}

impl Findings {
    fn compare(&mut self, found: i64, due: i64) {
        self.lost += (due - found).max(0);
        self.duplicated += (found - due).max(0);
    }
}

impl SavedState {
    pub async fn read(world: &TrialWorld) -> Self {
        let numbers = async |sql| {
            let parse = |row: &String| {
                Vec::from_iter(row.split('|').map(|cell| cell.parse::<i64>().unwrap()))
            };
            Vec::from_iter(world.host.sql(sql).await.iter().map(parse))
        };
        let sums =
            async |sql| BTreeMap::from_iter(numbers(sql).await.iter().map(|row| (row[0], row[1])));
        let mut inventories = vec![Inventory::new(); world.traders];
        // Gold is given only to a player who is not a trader.
        for row in
            numbers("SELECT character_id - 1, item_id, amount FROM inventory WHERE item_id > 1")
                .await
        {
            inventories[row[0] as usize].insert(row[1] as i32, row[2] as i32);
        }
        Self {
            inventories,
            experience: numbers("SELECT experience FROM characters ORDER BY id").await.concat(),
            on_the_ground: sums("SELECT item_id, sum(amount) FROM ground_items GROUP BY item_id")
                .await,
            dropped: sums("SELECT item_id, sum(amount) FROM drops GROUP BY item_id").await,
        }
    }

    /// `before` is from the start of the visit that the traders tell of. Each may have had
    /// `unanswered_swings`, and so killed that many rats that it never heard of.
    pub fn audit(&self, before: &Self, told: &[TraderReport], unanswered_swings: i64) -> Findings {
        assert_eq!(told.len(), self.inventories.len());
        let mut findings = Findings::default();
        let of = |sums: &BTreeMap<i64, i64>, n| sums.get(&item_id(n).into()).copied().unwrap_or(0);
        let amount =
            |inventory: &Inventory, n| i64::from(inventory.get(&item_id(n)).copied().unwrap_or(0));
        for TraderReport { n, at_login, at_the_end, asked_for, experience, loot } in told {
            let (n, kept) = (*n, &self.inventories[*n]);
            assert_eq!(*at_login, before.inventories[n], "trader {n} was not given what was saved");
            if Some(kept) == asked_for.as_ref() {
                findings.untold += 1;
            } else {
                [n, n ^ 1]
                    .iter()
                    .for_each(|n| findings.compare(amount(kept, *n), amount(at_the_end, *n)));
            }

            let (dropped, per_kill) =
                (of(&self.dropped, n) - of(&before.dropped, n), i64::from(STACK * DROPS));
            let untold = (dropped / per_kill - loot).clamp(0, unanswered_swings);
            findings.untold += untold;
            findings.compare(dropped, (loot + untold) * per_kill);
            findings.compare(self.experience[n], i64::from(*experience) + untold);

            let held: i64 = self.inventories.iter().map(|inventory| amount(inventory, n)).sum();
            findings.compare(
                held + of(&self.on_the_ground, n),
                i64::from(SAVINGS) + of(&self.dropped, n),
            );
        }
        findings
    }
}
