//! Gets items in the ways that the world offers.

use std::collections::BTreeSet;

use eolib::protocol::net::ThreeItem;
use eolib::protocol::net::client::{
    ChestAddClientPacket, ChestOpenClientPacket, ChestTakeClientPacket,
};
use eolib::protocol::net::server::{
    ChestGetServerPacket, ChestOpenServerPacket, ChestReplyServerPacket,
};
use eolib::protocol::r#pub::NpcType;

use super::Tried;
use super::plan::Point;
use super::player::Player;
use crate::content::drops::{Circumstances, Odds, rounded_percent};
use crate::content::quest::{Action, Quest};
use crate::content::services::{Craft, Shop, Trade};
use crate::content::traits::Trait;
use crate::content::{GOLD, Spot};
use crate::sim::AdminAction;

/// After this many kills for one item, the bot is given the rest of what it needs.
const MAX_KILLS_FOR_AN_ITEM: i32 = 20;

/// The most items that may each be needed to get the one before.
const MAX_CHAIN: usize = 8;

enum Source<'w> {
    Worn,
    Chest { spot: Spot, key: i32 },
    Purchase(&'w Shop, &'w Trade),
    Drop { npc: i32, map: Option<i32>, odds: Odds<'w> },
    Craft(&'w Shop, &'w Craft),
    Reward(&'w Quest, Point),
    Recycling { from: i32 },
    Sale(&'w Shop, &'w Trade),
    Wedding,
}

impl<'w> Player<'_, 'w> {
    pub fn held(&self, item: i32) -> i32 {
        self.character.holdings.amount(item)
    }

    pub fn item_name(&self, item: i32) -> String {
        self.bot.view().item_name(item).into()
    }

    /// Makes the bot carry at least an amount of an item, unless the quest moves on first.
    pub fn get(&mut self, item: i32, amount: i32) -> Tried {
        if self.held(item) >= amount {
            return Ok(());
        }
        let need = format!("needs {amount} {}", self.survey.item(item));
        let record =
            self.survey.content.items.get(&item).ok_or(format!("{need}, which does not exist"))?;
        if self.sought.contains(&item) || self.sought.len() >= MAX_CHAIN {
            return Err(format!("{need} first"));
        }
        let sources = self.sources(item);
        if sources.is_empty() {
            return Err(format!("{need}, which no drop, shop, recipe, chest or quest gives"));
        }
        let (weight, most) =
            (record.weight.saturating_mul(amount), self.survey.content.rules.max_weight);
        if weight > most
            && self.survey.content.rules.economy.weight_limits_taking
            && !sources.iter().any(|it| matches!(it, Source::Reward(..) | Source::Craft(..)))
        {
            return Err(format!(
                "{need}, which weigh {weight}, and nobody can carry more than {most}"
            ));
        }
        self.sought.push(item);
        let got = self.try_each(sources, "", |me, source| {
            while me.held(item) < amount && !me.has_moved() {
                me.draw_on(&source, item, amount)?;
            }
            Ok(())
        });
        self.sought.pop();
        got.map_err(|why| format!("{need} [{why}]"))
    }

    fn circumstances(&self) -> Circumstances {
        let quests = self.character.holdings.belongings().quests.iter();
        Circumstances {
            level: Some(self.character.number(Trait::Level)),
            class: Some(self.character.class),
            quests: quests.filter_map(|(id, it)| Some((*id, it.state_name()?.into()))).collect(),
            ..Circumstances::at(self.survey.content, self.now_ms())
        }
    }

    /// Lists the NPCs that can drop an item, those that give most at present first.
    fn drops(&self, item: i32) -> Vec<Source<'w>> {
        let (content, now, mut drops) = (self.survey.content, self.circumstances(), Vec::new());
        for kind in content.npcs.values().filter(|kind| kind.fights()) {
            let maps = content.spawned.get(&kind.id).into_iter().flatten();
            for map in maps.map(|(map, _)| Some(*map)).chain([None]) {
                let mut rows = content.candidates(kind, map).flat_map(|it| it.rows);
                if rows.any(|row| row.drop.item == item) {
                    let odds = content.loot(kind, map, &now).odds().into_iter();
                    let odds = odds.filter(|it| it.row.item == item && it.per_kill() > 0.0);
                    // With no map, only a kind that no map spawns is left to try.
                    let is_new = map.is_some() || !content.spawned.contains_key(&kind.id);
                    drops.extend(odds.filter(|_| is_new).map(|odds| (kind.id, map, odds)));
                }
            }
        }
        let is_harmless = |map: Option<i32>| {
            map.is_some_and(|map| self.is_harmless(Spot { map, ..Spot::default() }))
        };
        drops.sort_by(|a, b| b.2.per_kill().total_cmp(&a.2.per_kill()));
        drops.sort_by_key(|(_, map, odds)| (!odds.applies, !is_harmless(*map)));
        drops.into_iter().map(|(npc, map, odds)| Source::Drop { npc, map, odds }).collect()
    }

    fn sources(&self, item: i32) -> Vec<Source<'w>> {
        let content = self.survey.content;
        let is_worn = self.character.holdings.belongings().worn.contains(&item);
        let mut sources = Vec::from_iter(is_worn.then_some(Source::Worn));
        sources.extend(self.drops(item));
        for map in content.maps.values() {
            let chests = map
                .fixtures
                .chests()
                .filter(|(_, it)| it.refills.iter().any(|it| it.item == item && it.amount > 0));
            sources.extend(
                chests.map(|(tile, it)| Source::Chest {
                    spot: Spot { map: map.id, tile },
                    key: it.key,
                }),
            );
        }
        let trades =
            || content.shops.iter().flat_map(|shop| shop.trades.iter().map(move |it| (shop, it)));
        let sold = trades().filter(|(_, it)| it.item == item && it.buy > 0);
        sources.extend(sold.map(|(shop, trade)| Source::Purchase(shop, trade)));
        for shop in &content.shops {
            let recipe = shop.crafts.iter().find(|craft| craft.item == item);
            sources.extend(recipe.map(|craft| Source::Craft(shop, craft)));
        }
        sources.extend(self.survey.actions.iter().filter_map(|&(quest, point, action)| {
            let gives = matches!(*action, Action::GiveItem { item: it, amount: 1.. } if it == item);
            gives.then_some(Source::Reward(quest, point))
        }));
        for (&from, materials) in &content.recycling {
            let gives = materials
                .iter()
                .any(|it| it.item == item && it.chance > 0.0 && *it.amount.end() > 0);
            sources.extend(gives.then_some(Source::Recycling { from }));
        }
        let bought = trades().filter(|(_, it)| item == GOLD && it.sell > 0);
        sources.extend(bought.map(|(shop, trade)| Source::Sale(shop, trade)));
        sources.extend((content.town.wedding.ring == item).then_some(Source::Wedding));
        sources
    }

    /// Gets some more of an item from a source.
    fn draw_on(&mut self, source: &Source<'w>, item: i32, amount: i32) -> Tried {
        let (name, missing) = (self.item_name(item), amount - self.held(item));
        match *source {
            Source::Worn => self.act(async |bot| bot.unequip(&name).await),
            Source::Chest { spot, key } => {
                self.open_chest(spot, key, item)
                    .map_err(|why| format!("a chest has it, but {why}"))?;
                self.give_the_rest(item, amount, &format!("the chest on {spot}"))
            }
            Source::Drop { npc, map, odds } => self.hunt(npc, map, odds, amount),
            Source::Purchase(shop, trade) => {
                let price = trade
                    .buy
                    .checked_mul(missing)
                    .ok_or("its price is more gold than anyone can hold")?;
                let keeper = self.go_shopping(shop, &[(GOLD, price)])?;
                self.act(async |bot| bot.buy(&keeper, &name, missing.min(trade.max_amount)).await)
                    .map(drop)
            }
            Source::Craft(shop, craft) => {
                let keeper = self.go_shopping(shop, &craft.ingredients)?;
                self.act(async |bot| bot.craft(&keeper, &name).await)
            }
            Source::Sale(shop, trade) => {
                let (count, goods) = ((missing - 1) / trade.sell + 1, self.item_name(trade.item));
                let keeper = self.go_shopping(shop, &[(trade.item, count)])?;
                self.act(async |bot| bot.sell(&keeper, &goods, count).await).map(drop)
            }
            Source::Reward(quest, point) => {
                self.pursue(quest, &[point].into())?;
                // The bot does not wait for the days that more rounds would take.
                match self.progress(quest.id).done_today {
                    0 => Ok(()),
                    _ => self.give_the_rest(item, amount, &format!("the daily quest {}", quest.id)),
                }
            }
            Source::Recycling { from } => {
                self.recycle(from).map_err(|why| format!("recycling gives it, but {why}"))?;
                self.give_the_rest(item, amount, &format!("recycling {}", self.survey.item(from)))
            }
            Source::Wedding => {
                let priests = self.survey.kinds_of(NpcType::Priest).map(|kind| kind.id);
                self.visit(priests, "a wedding gives it, but there is no priest")?;
                self.give_the_rest(item, amount, "a wedding")
            }
        }
    }

    /// Stands in for luck and waiting, at a source that the bot has got to and that never runs out.
    fn give_the_rest(&mut self, item: i32, amount: i32, source: &str) -> Tried {
        let missing = amount - self.held(item);
        if missing <= 0 || self.has_moved() {
            return Ok(());
        }
        self.order(AdminAction::MakeItem { item, amount: missing, on_the_ground: false })?;
        self.note_help(format!("{} as from {source}", self.survey.item(item)), missing);
        if self.held(item) >= amount || self.has_moved() {
            Ok(())
        } else {
            Err("it cannot hold so many".into())
        }
    }

    fn open_chest(&mut self, spot: Spot, key: i32, item: i32) -> Tried {
        if key > 0 {
            self.get_key(key).map_err(|why| format!("is locked: {why}"))?;
        }
        self.go_beside(spot)?;
        let coords = spot.tile;
        self.act(async |bot| {
            let chest: ChestOpenServerPacket = bot.ask(&ChestOpenClientPacket { coords }).await?;
            if chest.items.iter().any(|it| it.id == item) {
                bot.ask::<ChestGetServerPacket>(&ChestTakeClientPacket {
                    coords,
                    take_item_id: item,
                })
                .await?;
            }
            Ok(())
        })
    }

    /// Kills one NPC for a drop, and picks that up.
    fn hunt(&mut self, npc: i32, map: Option<i32>, odds: Odds<'w>, amount: i32) -> Tried {
        let (item, title, conditions) =
            (odds.row.item, self.survey.npc(npc), &odds.written.conditions);
        let terms = conditions.in_words(self.survey.content).unwrap_or_default();
        let wanted = conditions.met(self.circumstances());
        self.become_such(&wanted).map_err(|why| format!("{title} drops it only {terms}{why}"))?;
        self.kill(npc, map).map_err(|why| format!("it is dropped, but {why}"))?;
        let view = self.bot.view();
        if let Some(stack) = view.ground().filter(|stack| stack.item == item).last() {
            // A stack may lie where no step leads. A player would kill the next NPC elsewhere.
            let (Ok(_) | Err(_)) = self.act(async |bot| bot.take_stack(stack).await);
        }
        let kills = self.kills_for.entry(item).or_default();
        *kills += 1;
        if *kills < MAX_KILLS_FOR_AN_ITEM && wanted.events == self.circumstances().events {
            return Ok(());
        }
        let source = format!(
            "{title}, which drops it {} of the time {terms}",
            rounded_percent(odds.chance())
        );
        self.give_the_rest(item, amount, source.trim_end())
    }

    /// Meets the conditions of a drop. The error is empty, or goes on from a sentence about them.
    fn become_such(&mut self, wanted: &Circumstances) -> Tried {
        let (now, but) = (self.circumstances(), |why| format!(", and {why}"));
        for (&id, state) in wanted.quests.iter().filter(|(id, it)| now.quests.get(id) != Some(it)) {
            if self.errands.iter().any(|errand| errand.quest == id) {
                return Err(String::new());
            }
            self.bring_to_state(id, state).map_err(but)?;
        }
        self.set(Trait::Level, wanted.level.unwrap_or_default()).map_err(but)?;
        self.set(Trait::Class, wanted.class.unwrap_or_default()).map_err(but)
    }

    /// Gets what a deal costs, and goes to the shop. Returns the name of its keeper.
    fn go_shopping(&mut self, shop: &Shop, costs: &[(i32, i32)]) -> Tried<String> {
        let mut prepare = || {
            // One cost may be spent on getting another, so each is looked at twice.
            costs.iter().chain(costs).try_for_each(|&(item, amount)| self.get(item, amount))?;
            self.become_a_patron(shop.patrons)?;
            self.visit(shop.npcs.iter().copied(), "has no keeper")
        };
        prepare().map_err(|why| format!("the shop {:?}: {why}", shop.name))
    }

    fn recycle(&mut self, item: i32) -> Tried {
        self.get(item, 1)?;
        self.run_a_script(|action| *action == Action::OpenRecycler, "no quest opens the recycler")?;
        let add_item = ThreeItem { id: item, amount: 1 };
        let request = ChestAddClientPacket { coords: Default::default(), add_item };
        self.act(async |bot| bot.ask::<ChestReplyServerPacket>(&request).await).map(drop)
    }

    /// Plays any quest as far as an action of a kind.
    pub fn run_a_script(&mut self, is_wanted: impl Fn(&Action) -> bool, none: &str) -> Tried {
        let actions = self.survey.actions.iter().filter(|(.., action)| is_wanted(action));
        self.try_each(actions, none, |me, (quest, point, _)| {
            me.pursue(quest, &BTreeSet::from([*point]))
        })
    }
}
