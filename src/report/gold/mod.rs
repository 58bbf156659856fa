//! Finds the loops that make gold. Buying, crafting, recycling and a quest's round are each an
//! exchange of some items for others, and a loop ends in one whose goods sell for more than it cost.

mod rounds;

use std::collections::BTreeMap;

use serde::Serialize;

use super::facts::{Fact, Reached};
use super::ways::RECYCLER;
use super::{Finding, Kind, RepeatableQuest, figure, titles};
use crate::content::report::Place;
use crate::content::services::Shop;
use crate::content::{Content, GOLD};

/// A chain is followed through this many exchanges.
const MAX_DEPTH: usize = 16;
/// A smaller difference in gold is an error of rounding.
const SLACK: f64 = 1e-6;

/// One round of a loop.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Round {
    pub steps: Vec<String>,
    /// The mean gain in gold.
    pub gain: f64,
    /// How many rounds a character can play in a day.
    pub daily_limit: Option<i32>,
}

/// Items, each with a mean amount.
type Goods = Vec<(i32, f64)>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sort {
    /// A shop sells or crafts this item.
    Shop(i32),
    Recycling(i32),
    Quest(i32),
}

struct Exchange {
    sort: Sort,
    words: String,
    place: Place,
    takes: Goods,
    gives: Goods,
    /// Whether a round takes fighting, or cannot be played without end.
    is_earned: bool,
    daily_limit: Option<i32>,
}

/// The exchanges that make something, each by its position and with how often it is made.
#[derive(Clone, Default)]
struct Plan {
    cost: f64,
    steps: Vec<(usize, f64)>,
}

impl Plan {
    fn add(&mut self, other: &Self, times: f64) {
        self.cost += other.cost * times;
        for &(exchange, more) in &other.steps {
            match self.steps.iter_mut().find(|(known, _)| *known == exchange) {
                Some((_, count)) => *count += more * times,
                None => self.steps.push((exchange, more * times)),
            }
        }
    }
}

/// Returns the best price that a shop in reach pays for each item, with that shop.
pub(super) fn best_prices<'a>(content: &'a Content, reached: &Reached<'_, '_>) -> Prices<'a> {
    best_prices_at(open_shops(content, reached))
}

/// For each item, the best price and the shop that pays it.
type Prices<'a> = BTreeMap<i32, (i32, &'a Shop)>;

pub(super) fn price(prices: &Prices<'_>, item: i32) -> f64 {
    if item == GOLD { 1.0 } else { prices.get(&item).map_or(0.0, |(price, _)| f64::from(*price)) }
}

pub(super) fn best_prices_at<'a>(shops: impl IntoIterator<Item = &'a Shop>) -> Prices<'a> {
    let mut prices = Prices::new();
    for shop in shops {
        for trade in &shop.trades {
            if trade.sell > prices.get(&trade.item).map_or(0, |(price, _)| *price) {
                prices.insert(trade.item, (trade.sell, shop));
            }
        }
    }
    prices
}

fn open_shops<'a>(content: &'a Content, reached: &Reached<'_, '_>) -> Vec<&'a Shop> {
    let open = content.shops.iter().enumerate().filter(|(it, _)| reached.has(Fact::Shop(*it)));
    open.map(|(_, shop)| shop).collect()
}

fn listed(content: &Content, goods: &[(i32, f64)]) -> String {
    let word = |&(item, amount): &(i32, f64)| {
        format!("{} {}", figure(amount), titles::item(content, item))
    };
    Vec::from_iter(goods.iter().map(word)).join(", ")
}

fn at_shop(content: &Content, shop: &Shop) -> String {
    let patrons = shop.patrons;
    let terms = [
        (patrons.min_level > 0).then(|| format!(" from level {}", patrons.min_level)),
        (patrons.max_level > 0).then(|| format!(" up to level {}", patrons.max_level)),
        (patrons.class > 0).then(|| format!(" as {}", titles::class(content, patrons.class))),
    ];
    format!("at {:?}{}", shop.name, String::from_iter(terms.into_iter().flatten()))
}

fn exchanges<'a>(content: &'a Content, reached: &Reached<'_, 'a>) -> Vec<Exchange> {
    let mut all = Vec::new();
    let mut add = |sort, words, place, takes, gives| {
        all.push(Exchange {
            sort,
            words,
            place,
            takes,
            gives,
            is_earned: false,
            daily_limit: None,
        });
    };
    for shop in open_shops(content, reached) {
        let at = at_shop(content, shop);
        for (item, price) in shop.trades.iter().map(|it| (it.item, it.buy)).filter(|it| it.1 > 0) {
            let words = format!("buy {} {at} for {price} gold", titles::item(content, item));
            let place = shop.places.of_row("trades", item);
            add(Sort::Shop(item), words, place, vec![(GOLD, price.into())], vec![(item, 1.0)]);
        }
        for (item, parts) in shop.crafts.iter().map(|it| (it.item, &it.ingredients)) {
            let takes = Vec::from_iter(parts.iter().map(|&(item, amount)| (item, amount.into())));
            let words = format!(
                "craft {} {at} from {}",
                titles::item(content, item),
                listed(content, &takes)
            );
            add(
                Sort::Shop(item),
                words,
                shop.places.of_row("crafts", item),
                takes,
                vec![(item, 1.0)],
            );
        }
    }
    for (&item, materials) in content.recycling.iter().filter(|_| reached.has(RECYCLER)) {
        let mut gives = BTreeMap::<i32, f64>::new();
        for it in materials {
            *gives.entry(it.item).or_default() +=
                it.chance * f64::from(it.amount.start() + it.amount.end()) / 2.0;
        }
        let gives = Vec::from_iter(gives.into_iter().filter(|(_, amount)| *amount > 0.0));
        let words = format!(
            "recycle {} into {} on average",
            titles::item(content, item),
            listed(content, &gives)
        );
        let place = content.item_places.get(&item).cloned().unwrap_or_default();
        add(Sort::Recycling(item), words, place, vec![(item, 1.0)], gives);
    }
    for quest in content.quests.iter().filter(|quest| !quest.is_disabled) {
        all.extend(rounds::of(content, quest, reached));
    }
    all
}

struct Market<'a> {
    content: &'a Content,
    exchanges: Vec<Exchange>,
    prices: BTreeMap<i32, (i32, &'a Shop)>,
    /// The cheapest way to one of each item that gold alone can get.
    plans: BTreeMap<i32, Plan>,
}

pub(super) fn find<'a>(
    content: &'a Content,
    reached: &Reached<'_, 'a>,
) -> (Vec<Finding>, Vec<RepeatableQuest>) {
    let (exchanges, prices) = (exchanges(content, reached), best_prices(content, reached));
    let gold = reached.has(Fact::Item(GOLD)).then(|| (GOLD, Plan { cost: 1.0, steps: Vec::new() }));
    let mut market = Market { content, exchanges, prices, plans: gold.into_iter().collect() };
    for _ in 0..MAX_DEPTH {
        if !market.lower_costs() {
            break;
        }
    }

    let mut best = BTreeMap::<(Sort, bool), (Round, &Place)>::new();
    for (position, exchange) in market.exchanges.iter().enumerate() {
        let Some((round, is_earned)) = market.round(position, exchange) else { continue };
        let key = (exchange.sort, is_earned);
        if round.gain > best.get(&key).map_or(SLACK, |(known, _)| known.gain) {
            best.insert(key, (round, &exchange.place));
        }
    }
    let mut best = Vec::from_iter(best);
    best.sort_by(|(_, (a, _)), (_, (b, _))| b.gain.total_cmp(&a.gain));
    let (mut findings, mut quests) = (Vec::new(), Vec::new());
    for ((sort, is_earned), (round, place)) in best {
        let (id, title) = match sort {
            Sort::Shop(item) | Sort::Recycling(item) => (item, titles::item(content, item)),
            Sort::Quest(quest) => (quest, titles::quest(content, quest)),
        };
        if is_earned {
            quests.push(RepeatableQuest { id, title, round });
        } else {
            let why = format!("each round gains {} gold, without end", figure(round.gain));
            findings.push(Finding {
                round: Some(round),
                ..Finding::new(Kind::GoldLoop, id, title, place, why)
            });
        }
    }
    (findings, quests)
}

impl Market<'_> {
    /// Plans an exchange, and returns what it takes that gold cannot get.
    fn plan(&self, position: usize, exchange: &Exchange) -> (Plan, Goods) {
        let (mut plan, mut unsold) = (Plan::default(), Goods::new());
        for &(item, amount) in &exchange.takes {
            match self.plans.get(&item) {
                Some(part) => plan.add(part, amount),
                None => unsold.push((item, amount)),
            }
        }
        plan.add(&Plan { cost: 0.0, steps: vec![(position, 1.0)] }, 1.0);
        (plan, unsold)
    }

    /// Tries each exchange once, and returns whether anything got cheaper.
    fn lower_costs(&mut self) -> bool {
        let mut cheaper = BTreeMap::<i32, Plan>::new();
        for (position, exchange) in self.exchanges.iter().enumerate().filter(|it| !it.1.is_earned) {
            let (whole, unsold) = self.plan(position, exchange);
            for &(item, amount) in
                exchange.gives.iter().filter(|it| unsold.is_empty() && it.0 != GOLD)
            {
                let known = cheaper.get(&item).or(self.plans.get(&item));
                if known.is_none_or(|known| whole.cost / amount < known.cost - SLACK) {
                    let mut one = Plan::default();
                    one.add(&whole, amount.recip());
                    cheaper.insert(item, one);
                }
            }
        }
        let has_changed = !cheaper.is_empty();
        self.plans.extend(cheaper);
        has_changed
    }

    /// Returns the round that ends in an exchange and sells its goods, and whether it is earned.
    fn round(&self, position: usize, exchange: &Exchange) -> Option<(Round, bool)> {
        let (content, (plan, unsold)) = (self.content, self.plan(position, exchange));
        let mut steps = Vec::new();
        if !unsold.is_empty() {
            let Sort::Quest(_) = exchange.sort else { return None };
            steps.push(format!("find {}", listed(content, &unsold)));
        }
        for &(step, times) in &plan.steps {
            let words = &self.exchanges.get(step)?.words;
            steps.push(if times == 1.0 {
                words.clone()
            } else {
                format!("{} times: {words}", figure(times))
            });
        }
        let mut gain = -plan.cost;
        for &(item, amount) in &exchange.gives {
            if item == GOLD {
                gain += amount;
            } else if let Some(&(price, shop)) = self.prices.get(&item) {
                let (goods, gold) = (listed(content, &[(item, amount)]), amount * f64::from(price));
                steps.push(format!(
                    "sell {goods} {} for {} gold",
                    at_shop(content, shop),
                    figure(gold)
                ));
                gain += gold;
            }
        }
        let is_earned = exchange.is_earned || !unsold.is_empty();
        Some((Round { steps, gain, daily_limit: exchange.daily_limit }, is_earned))
    }
}
