//! Pairs of players who loot, drop, trade and warp, and remember what they were told.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use tilekeep::bot::{Bot, Gateway, Result, View};
use tilekeep::eolib::protocol::Direction;
use tilekeep::eolib::protocol::net::client::ItemGetClientPacket;
use tokio::task::JoinSet;

use crate::common::Served;
use crate::world::{self, DROPS, STACK, TrialWorld, item, item_id, rat};

pub type Inventory = BTreeMap<i32, i32>;

/// What a trader knew when its connection ended.
pub struct TraderReport {
    pub n: usize,
    pub at_login: Inventory,
    pub at_the_end: Inventory,
    /// What it would hold after a move that it had asked for, and had no answer to.
    pub asked_for: Option<Inventory>,
    pub experience: i32,
    pub loot: i64,
}

struct Trader {
    n: usize,
    bot: Bot,
    /// What it held before its last move, and would after it.
    last_move: Option<(Inventory, Inventory)>,
}

impl Trader {
    /// Notes what the next move should do. Each change names a trader's item and an amount.
    fn intend(&mut self, changes: &[(usize, i32)]) {
        let before = self.bot.view().inventory().clone();
        let mut after = before.clone();
        changes.iter().for_each(|(n, change)| *after.entry(item_id(*n)).or_default() += change);
        after.retain(|_, amount| *amount != 0);
        self.last_move = Some((before, after));
    }

    /// Kills the trader's rat, and picks up as many stacks as it drops. Some lie two tiles away,
    /// where a bot's own `pick_up` would walk off its seat.
    async fn loot(&mut self) -> Result<()> {
        self.bot.attack(&rat(self.n)).await?;
        let (id, name) = (item_id(self.n), item(self.n));
        let own_stack = |view: &View| view.ground().find(|it| it.item == id).map(|it| it.uid);
        for _ in 0..DROPS {
            self.bot.expect("a drop", |view| own_stack(view).is_some()).await?;
            let (item_index, had) =
                (own_stack(&self.bot.view()).unwrap(), self.bot.view().holds(&name));
            self.intend(&[(self.n, STACK)]);
            // The server refuses while its database is behind, so the trader keeps asking.
            while self.bot.view().holds(&name) == had {
                self.bot.send(&ItemGetClientPacket { item_index })?;
                let taken = self.bot.expect("the pickup", |view| view.holds(&name) > had);
                tokio::time::timeout(Duration::from_secs(1), taken).await.unwrap_or(Ok(()))?;
            }
        }
        Ok(())
    }

    async fn hand_to(&mut self, other: &mut Self) -> Result<()> {
        self.intend(&[(self.n, -STACK)]);
        self.bot.drop_item(&item(self.n), STACK).await?;
        let (feet, id) = (self.bot.view().tile(), item_id(self.n));
        other
            .bot
            .expect("the drop", |view| view.ground().any(|it| (it.tile, it.item) == (feet, id)))
            .await?;
        other.intend(&[(self.n, STACK)]);
        other.bot.pick_up(&item(self.n)).await.map(drop)
    }

    async fn trade_with(&mut self, other: &mut Self, [ours, theirs]: [i32; 2]) -> Result<()> {
        self.bot.ask_to_trade(&world::name(other.n)).await?;
        other.bot.accept_trade().await?;
        self.bot.offer(&item(self.n), ours).await?;
        other.bot.offer(&item(other.n), theirs).await?;
        self.intend(&[(self.n, -ours), (other.n, theirs)]);
        other.intend(&[(self.n, ours), (other.n, -theirs)]);
        tokio::try_join!(self.bot.agree(true), other.bot.agree(true))?;
        for trader in [self, other] {
            trader.bot.expect("the trade's end", |view| !view.is_trading()).await?;
        }
        Ok(())
    }

    async fn turn(&mut self, other: &mut Self, dice: &mut Pcg64Mcg) -> Result<Turn> {
        if self.bot.view().is_trading() {
            self.bot.cancel_trade().await?;
        }
        if self.bot.view().map() != other.bot.view().map() {
            return self.bot.step(Direction::Down).await.map(|_| Turn::Warp);
        }
        match dice.random_range(0..10) {
            0..4 => tokio::try_join!(self.loot(), other.loot()).map(|_| Turn::Loot),
            4..7 => self.hand_to(other).await.map(|()| Turn::Gift),
            7..9 => {
                let amounts = [1, 2].map(|_| dice.random_range(1..10));
                self.trade_with(other, amounts).await.map(|()| Turn::Trade)
            }
            _ => self.bot.step(Direction::Down).await.map(|_| Turn::Warp),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Turn {
    /// Each trader kills its rat and picks up the drops.
    Loot,
    /// One trader hands items to the other by way of the ground.
    Gift,
    Trade,
    Warp,
    Refused,
}

/// How the pairs' turns have gone.
#[derive(Default)]
pub struct Turns {
    pub counts: Mutex<BTreeMap<Turn, u64>>,
    /// How many pairs have been disconnected.
    pub disconnected: AtomicU64,
}

/// Every trader, at play until its connection ends.
pub struct Traders {
    pairs: JoinSet<[TraderReport; 2]>,
    /// How many turns each pair has finished.
    done: Vec<Arc<AtomicU64>>,
    pub turns: Arc<Turns>,
}

impl Traders {
    pub async fn open(world: &TrialWorld, served: &Served, seed: u64) -> Self {
        let bots = world::join(&Gateway::tcp(served.address), 0..world.traders).await;
        let mut unpaired =
            bots.into_iter().enumerate().map(|(n, bot)| Trader { n, bot, last_move: None });
        let mut traders = Self { pairs: JoinSet::new(), done: Vec::new(), turns: Arc::default() };
        while let (Some(one), Some(other)) = (unpaired.next(), unpaired.next()) {
            let (dice, done) = (Pcg64Mcg::seed_from_u64(seed << 16 | one.n as u64), Arc::default());
            traders.done.push(Arc::clone(&done));
            traders.pairs.spawn(play([one, other], dice, done, traders.turns.clone()));
        }
        traders
    }

    /// Waits until every pair has finished a turn that it starts from now on.
    pub async fn until_all_play_on(&self) {
        let before = Vec::from_iter(self.done.iter().map(|done| done.load(Relaxed)));
        for _ in 0..600 {
            assert_eq!(self.turns.disconnected.load(Relaxed), 0, "pairs were disconnected");
            if self.done.iter().zip(&before).all(|(done, before)| done.load(Relaxed) > before + 1) {
                return;
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        panic!("some pairs have stood still for a minute");
    }

    /// Waits for every connection to end.
    pub async fn close(self) -> Vec<TraderReport> {
        self.pairs.join_all().await.into_iter().flatten().collect()
    }
}

async fn play(
    mut pair: [Trader; 2],
    mut dice: Pcg64Mcg,
    done: Arc<AtomicU64>,
    turns: Arc<Turns>,
) -> [TraderReport; 2] {
    let at_login = pair.each_ref().map(|trader| trader.bot.view().inventory().clone());
    while pair.iter().all(|trader| trader.bot.view().is_connected()) {
        let [one, other] = &mut pair;
        let (one, other) = if dice.random() { (one, other) } else { (other, one) };
        let turn = match one.turn(other, &mut dice).await {
            Ok(turn) => {
                done.fetch_add(1, Relaxed);
                turn
            }
            Err(_) if !one.bot.view().is_connected() || !other.bot.view().is_connected() => break,
            Err(_) => {
                let _ = one.bot.wait(Duration::from_millis(200)).await;
                Turn::Refused
            }
        };
        *turns.counts.lock().unwrap().entry(turn).or_default() += 1;
    }
    turns.disconnected.fetch_add(1, Relaxed);
    for trader in &mut pair {
        // What is still on its way counts as told.
        trader.bot.expect("the end", |view| !view.is_connected()).await.unwrap();
    }
    let mut at_login = at_login.into_iter();
    pair.map(|Trader { n, bot, last_move }| {
        let view = bot.view();
        TraderReport {
            n,
            at_login: at_login.next().unwrap(),
            at_the_end: view.inventory().clone(),
            asked_for: last_move
                .filter(|(before, _)| before == view.inventory())
                .map(|(_, after)| after),
            experience: view.experience(),
            loot: view.loot().len() as i64,
        }
    })
}
