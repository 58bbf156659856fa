//! Bots that act at random, and reconnect whenever they are disconnected.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::Duration;

use eolib::protocol::net::client::*;
use eolib::protocol::net::{Item, ThreeItem};
use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};

use super::Simulator;
use super::world::{FANG, FIELD, GOODS, TOWN, exits};
use crate::bot::{Bot, Result, View};
use crate::content::GOLD;
use crate::sim::{Dice, dice};

/// The players' names. Each has three letters, since it is also the tag of that player's guild.
pub(super) const NAMES: [&str; 6] = ["ann", "bob", "cyd", "dee", "eve", "fay"];

const AMOUNTS: [i32; 7] = [1, 1, 1, 2, 3, 40, 700];

const PATIENCE: Duration = Duration::from_millis(1500);

#[derive(Clone, Copy)]
pub(super) enum Invitation {
    Trade,
    Party,
    Guild,
}

/// What each player has been asked for, and will answer at their next turn.
pub(super) type Invitations = RefCell<BTreeMap<String, Invitation>>;

pub(super) struct Player<'a> {
    simulator: &'a Simulator,
    invitations: &'a Invitations,
    name: &'static str,
    dice: Dice,
}

impl<'a> Player<'a> {
    pub fn new(
        simulator: &'a Simulator,
        invitations: &'a Invitations,
        seed: u64,
        index: usize,
    ) -> Self {
        Self { simulator, invitations, name: NAMES[index], dice: dice(seed, b'p', index as u64) }
    }

    /// Plays until the run is over, and returns the bot if it is in the game then.
    pub async fn play(mut self) -> Option<Bot> {
        let mut online = None::<Bot>;
        while !self.simulator.is_over() {
            // Often the old connection is still there when the new one logs in.
            if online.is_none() || self.dice.random_ratio(1, 100) {
                let rival = self.simulator.gateway.join(self.name);
                let leave = async {
                    self.simulator.sleep(self.dice.random_range(0..300)).await;
                    drop(online.take());
                };
                online = futures_util::future::join(rival, leave).await.0.ok();
                online.iter_mut().for_each(|bot| bot.set_patience(PATIENCE));
            }
            let Some(bot) = &mut online else {
                self.simulator.sleep(self.dice.random_range(100..2000)).await;
                continue;
            };
            // Ignore refusals, since only the auditor judges the run.
            let _ = self.turn(bot).await;
            if bot.wait(Duration::from_millis(self.dice.random_range(1..30))).await.is_err() {
                online = None;
            }
        }
        online
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.dice).unwrap()
    }

    /// Picks an item that the player carries, and an amount that may be more than it has.
    fn goods(&mut self, view: &View) -> (&'static str, i32) {
        let carried = GOODS.into_iter().filter(|item| view.holds(item) > 0);
        (carried.choose(&mut self.dice).unwrap_or("Gold"), self.pick(&AMOUNTS))
    }

    /// Picks a player in view, records an invitation for them, and returns their name.
    fn approach(&mut self, view: &View, invitation: Invitation) -> Option<String> {
        let other = view.players().choose(&mut self.dice)?.name.clone();
        self.invitations.borrow_mut().insert(other.clone(), invitation);
        Some(other)
    }

    async fn turn(&mut self, bot: &mut Bot) -> Result<()> {
        let (view, invitation) = (bot.view(), self.invitations.borrow_mut().remove(self.name));
        match invitation {
            _ if view.is_trading() => return self.trade(bot).await,
            Some(Invitation::Trade) => return bot.accept_trade().await,
            Some(Invitation::Party) => return bot.accept_party().await,
            Some(Invitation::Guild) if view.guild().is_some() => return bot.recruit().await,
            _ => {}
        }
        let (item, amount) = self.goods(&view);
        match self.dice.random_range(0..40) {
            0..=2 => bot.drop_item(item, amount).await.map(drop),
            3..=6 => match view.ground().choose(&mut self.dice) {
                Some(stack) => bot.pick_up(&stack.name).await.map(drop),
                None => Ok(()),
            },
            7..=9 => self.send_a_burst(bot),
            10..=12 => match self.pick(&["Sword", "Ring"]) {
                gear if view.wears(gear) => bot.unequip(gear).await,
                gear => bot.equip(gear).await,
            },
            13 => bot.use_item(self.pick(&["Potion", "Potion", "Scroll"])).await,
            14..=15 => bot.put_in_chest(item, amount).await.map(drop),
            16..=17 => match bot.open_chest().await?.keys().choose(&mut self.dice) {
                Some(item) => bot.take_from_chest(item).await.map(drop),
                None => Ok(()),
            },
            18..=20 => {
                let Some(other) = self.approach(&view, Invitation::Trade) else { return Ok(()) };
                bot.ask_to_trade(&other).await?;
                bot.expect("a trade", View::is_trading).await
            }
            21 if view.party().is_empty() => match self.approach(&view, Invitation::Party) {
                Some(other) => bot.invite(&other).await,
                None => Ok(()),
            },
            21..=24 => {
                let (x, y) = self.pick(exits(view.map()));
                bot.walk_to(x, y).await
            }
            _ if view.map() == TOWN => self.use_a_service(bot, &view).await,
            25..=28 if view.map() != FIELD => match view.players().choose(&mut self.dice) {
                Some(foe) => bot.attack_player(&foe.name).await.map(drop),
                None => Ok(()),
            },
            25..=33 => match view.npcs().choose(&mut self.dice) {
                Some(npc) => bot.attack(&npc.name).await,
                None => Ok(()),
            },
            _ => Ok(()),
        }
    }

    /// Sends requests without waiting for replies, so that several are on their way at once.
    fn send_a_burst(&mut self, bot: &mut Bot) -> Result<()> {
        let stacks = Vec::from_iter(bot.view().ground().map(|stack| stack.uid));
        (0..self.dice.random_range(1..4)).try_for_each(|_| match self.dice.random_range(0..3) {
            0 => bot.send(&ItemJunkClientPacket { item: Item { id: FANG, amount: 1 } }),
            1 if !stacks.is_empty() => {
                bot.send(&ItemGetClientPacket { item_index: self.pick(&stacks) })
            }
            _ => bot.send(&ItemDropClientPacket {
                item: ThreeItem { id: GOLD, amount: self.dice.random_range(0..9) },
                coords: ByteCoords { x: 0xFF, y: 0xFF },
            }),
        })
    }

    async fn trade(&mut self, bot: &mut Bot) -> Result<()> {
        for _ in 0..self.dice.random_range(0..3) {
            let (item, amount) = self.goods(&bot.view());
            bot.offer(item, amount).await?;
        }
        if self.dice.random_ratio(1, 3) {
            self.send_a_burst(bot)?;
        }
        for _ in 0..3 {
            if bot.view().is_trading() && bot.agree(true).await.is_ok() {
                let _ = bot.expect("the swap", |view| !view.is_trading()).await;
            }
        }
        if bot.view().is_trading() { bot.cancel_trade().await } else { Ok(()) }
    }

    async fn use_a_service(&mut self, bot: &mut Bot, view: &View) -> Result<()> {
        let (item, amount) = self.goods(view);
        let ware = self.pick(&["Sword", "Rock", "Potion", "Scroll"]);
        match self.dice.random_range(0..16) {
            0..=1 => bot.buy("Smith", ware, amount.min(4)).await.map(drop),
            2 => bot.sell("Smith", ware, amount).await.map(drop),
            3 => bot.craft("Smith", "Ring").await,
            4..=5 => bot.deposit("Banker", amount).await.map(drop),
            6 if bot.balance("Banker").await? > 0 => bot.withdraw("Banker", amount).await.map(drop),
            6 | 7 => bot.upgrade_locker("Banker").await,
            8..=9 => bot.put_in_locker(item, amount).await.map(drop),
            10..=11 => match bot.open_locker().await?.keys().choose(&mut self.dice) {
                Some(item) => bot.take_from_locker(item).await.map(drop),
                None => Ok(()),
            },
            12 if view.guild().is_none() => {
                bot.propose_guild("Master", self.name, &format!("friends of {}", self.name))
                    .await?;
                bot.found_guild("Master", "").await
            }
            _ if view.guild().is_none() => match self.approach(view, Invitation::Guild) {
                Some(other) => bot.apply_to_guild("Master", &other, &other).await,
                None => Ok(()),
            },
            12 if self.dice.random() => bot.leave_guild("Master").await,
            _ => {
                let session_id = bot.open_guild_window("Master").await?;
                bot.send(&GuildBuyClientPacket { session_id, gold_amount: amount + 20 })?;
                bot.wait(Duration::from_millis(self.dice.random_range(0..20))).await?;
                self.send_a_burst(bot)
            }
        }
    }
}
