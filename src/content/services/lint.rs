//! Checks that span shops, trainers and the NPCs that open them.

use std::collections::{BTreeMap, BTreeSet};

use eolib::protocol::r#pub::NpcType;
use pathfinding::directed::bfs::bfs_reach;

use super::{Shop, Skill, Trainer};
use crate::content::report::Report;
use crate::content::{Content, GOLD};

/// The lowest price in gold of an item, the shop with that price, and whether the item is crafted
/// there.
type Cost<'a> = (i64, &'a Shop, bool);

impl Content {
    pub(in crate::content) fn warn_of_services(&self, report: &mut Report) {
        self.warn_of_idle_tables(report);
        self.warn_of_free_gold(report);
    }

    fn warn_of_idle_tables(&self, report: &mut Report) {
        let shops = self.shops.iter().map(|it| ("shop", &it.name, &it.npcs, &it.places));
        let trainers = self.trainers.iter().map(|it| ("trainer", &it.name, &it.npcs, &it.places));
        for (what, name, _, places) in shops.chain(trainers).filter(|table| table.2.is_empty()) {
            let message = format!("no NPC opens {what} {name:?}; name one in its npcs");
            report.warn(&places.entry, message);
        }
        for (id, kind) in &self.npcs {
            let (what, entry) = match kind.record.r#type {
                NpcType::Shop if self.shop_of(*id).is_none() => ("shop", "shop"),
                NpcType::Trainer if self.trainer_of(*id).is_none() => ("trainer", "trainer"),
                NpcType::Inn if self.town.inn_of(*id).is_none() => ("inn", "home"),
                _ => continue,
            };
            let fault = format!("NPC {id} is of type {what}, but has nothing to offer");
            report.warn(&kind.place, format!("{fault}; name it in the npcs of a [[{entry}]]"));
        }
        for shop in &self.shops {
            for trade in shop.trades.iter().filter(|trade| trade.buy == 0 && trade.sell == 0) {
                let fault = format!("item {} is neither bought nor sold", trade.item);
                let place = shop.places.of_row("trades", trade.item);
                report.warn(place, format!("{fault}; give it a buy or a sell price"));
            }
        }
    }

    /// Returns the shops that some NPC opens.
    pub fn open_shops(&self) -> impl Iterator<Item = &Shop> + Clone {
        self.shops.iter().filter(|shop| !shop.npcs.is_empty())
    }

    fn least_costs(&self) -> BTreeMap<i32, Cost<'_>> {
        let mut costs = BTreeMap::<i32, Cost<'_>>::new();
        // A recipe's ingredients may be crafted too, so go round until nothing gets cheaper.
        let mut is_settled = false;
        while !std::mem::replace(&mut is_settled, true) {
            for shop in self.open_shops() {
                let bought = shop.trades.iter().filter(|trade| trade.buy > 0);
                let bought = bought.map(|trade| (trade.item, i64::from(trade.buy), false));
                let crafted = shop.crafts.iter().filter_map(|craft| {
                    let total =
                        craft.ingredients.iter().try_fold(0, |total: i64, (item, amount)| {
                            let each = if *item == GOLD { 1 } else { costs.get(item)?.0 };
                            total.checked_add(each.checked_mul((*amount).into())?)
                        });
                    Some((craft.item, total?, true))
                });
                for (item, gold, is_crafted) in Vec::from_iter(bought.chain(crafted)) {
                    if costs.get(&item).is_none_or(|cost| gold < cost.0) {
                        costs.insert(item, (gold, shop, is_crafted));
                        is_settled = false;
                    }
                }
            }
        }
        costs
    }

    fn warn_of_free_gold(&self, report: &mut Report) {
        let costs = self.least_costs();
        for shop in self.open_shops() {
            for trade in &shop.trades {
                let cost = costs.get(&trade.item).filter(|cost| cost.0 < trade.sell.into());
                let Some((gold, source, is_crafted)) = cost else { continue };
                let way = if *is_crafted { "is crafted from goods that cost" } else { "costs" };
                report.warn(
                    shop.places.of_row("trades", trade.item),
                    format!(
                        "{} (item {}) sells for {} at {:?}, but {way} {gold} at {:?}, so players can make gold without end",
                        self.item_name(trade.item), trade.item, trade.sell, shop.name, source.name
                    ),
                );
            }
        }
    }

    pub(in crate::content) fn check_needs(&self, report: &mut Report) {
        let skills = Vec::from_iter(self.trainers.iter().flat_map(|trainer| &trainer.skills));
        let taught = BTreeSet::from_iter(skills.iter().map(|skill| skill.spell));
        let ringed = spells_in_rings(&skills);
        for Trainer { skills, places, .. } in &self.trainers {
            for Skill { spell, needs, .. } in skills {
                let place = places.of_row("skills", *spell);
                if ringed.contains(spell) {
                    report.error(place, format!("spell {spell} can never be learned, since its needs lead back to it; take one of them out"));
                } else if let Some(need) = needs.iter().find(|need| !taught.contains(need)) {
                    report.warn(
                        place,
                        format!("spell {spell} needs spell {need}, which no trainer teaches"),
                    );
                }
            }
        }
    }
}

/// Returns the spells that can never be learned because, at every trainer that teaches them, their
/// prerequisites lead back to them.
pub(crate) fn spells_in_rings(skills: &[&Skill]) -> BTreeSet<i32> {
    let mut stuck = BTreeMap::<i32, Vec<&Skill>>::new();
    skills.iter().for_each(|skill| stuck.entry(skill.spell).or_default().push(skill));
    loop {
        let is_open = |skill: &&&Skill| !skill.needs.iter().any(|need| stuck.contains_key(need));
        let freed = Vec::from_iter(stuck.values().flatten().filter(is_open).map(|it| it.spell));
        if freed.is_empty() {
            break;
        }
        freed.iter().for_each(|spell| drop(stuck.remove(spell)));
    }
    let needs = |spell: &i32| {
        Vec::from_iter(stuck.get(spell).into_iter().flatten().flat_map(|it| it.needs.clone()))
    };
    let leads_back = |spell: &i32| bfs_reach(*spell, needs).any(|it| needs(&it).contains(spell));
    stuck.keys().copied().filter(leads_back).collect()
}
