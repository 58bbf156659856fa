//! What a roaming player does now and then, between the steps and blows of its routine.

mod social;
#[cfg(test)]
mod tests;
mod town;
mod travel;

use std::collections::BTreeSet;
use std::sync::Mutex;

use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::{Activity, Readings};
use crate::bot::{Bot, Result, View};
use crate::lock::lock;
use crate::protocol::STEP_MS;

/// How long an errand waits for the server, or for another player.
const PATIENCE_MS: i64 = 3000;

/// One player in this many speaks in global chat, whose every line goes to all the others.
const GLOBAL_TALKERS_ONE_IN: u64 = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Errand {
    Warp,
    Buy,
    Sell,
    Wear,
    Quest,
    Trade,
    Party,
    LeaveParty,
    PartyChat,
    Whisper,
    GlobalChat,
}

/// Each errand, its name in the figures, and the mean seconds between one player's tries at it.
pub(crate) const ERRANDS: [(Errand, &str, i64); 11] = [
    (Errand::Warp, "warp", 90),
    (Errand::Buy, "buy", 40),
    (Errand::Sell, "sell", 40),
    (Errand::Wear, "wear", 90),
    (Errand::Quest, "quest", 40),
    (Errand::Trade, "trade", 120),
    (Errand::Party, "party", 120),
    (Errand::LeaveParty, "leave_party", 120),
    (Errand::PartyChat, "party_chat", 30),
    (Errand::Whisper, "whisper", 90),
    (Errand::GlobalChat, "global_chat", 15),
];

/// How a swarm's errands of one kind have ended.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    pub done: u64,
    pub failed: u64,
    pub last_failure: Option<String>,
}

/// An errand that did not fail is done, or else the player saw no way to begin it.
#[derive(PartialEq, Eq)]
enum Ending {
    Done,
    NotBegun,
}

struct Appointment {
    errand: Errand,
    period_ms: i64,
    due_ms: i64,
}

/// One player's errands.
pub(super) struct Errands {
    dice: Pcg64Mcg,
    schedule: Vec<Appointment>,
    /// The gear that the server has not let the player wear.
    unwearable: BTreeSet<i32>,
    /// The deaths that are already in the readings.
    deaths: u32,
}

impl Errands {
    /// Plans the errands of player `n`.
    pub fn new(n: u64, mut dice: Pcg64Mcg, now_ms: i64) -> Self {
        let own = ERRANDS.into_iter().filter(|(errand, ..)| {
            *errand != Errand::GlobalChat || n.is_multiple_of(GLOBAL_TALKERS_ONE_IN)
        });
        let schedule = Vec::from_iter(own.map(|(errand, _, seconds)| {
            let period_ms = seconds * 1000;
            Appointment { errand, period_ms, due_ms: now_ms + dice.random_range(0..period_ms) }
        }));
        Self { dice, schedule, unwearable: BTreeSet::new(), deaths: 0 }
    }

    /// Answers other players, and runs an errand if one is due. A closed connection is left for
    /// the routine to find.
    pub async fn attend(&mut self, bot: &mut Bot, readings: &Mutex<Readings>) {
        let (deaths, is_asked) = bot.look(|view| (view.deaths(), social::is_asked(view)));
        if deaths > self.deaths {
            lock(readings).deaths +=
                u64::from(deaths - std::mem::replace(&mut self.deaths, deaths));
        }
        let errand = if is_asked { None } else { self.take_due(bot.now_ms()) };
        if !is_asked && errand.is_none() {
            return;
        }
        let patience_ms = std::mem::replace(&mut bot.patience_ms, PATIENCE_MS);
        bot.with_client(|client| client.is_on_errand = true);
        let mut outing = Outing { bot, errands: self, readings };
        // The box keeps the state of every errand out of each player's task.
        Box::pin(async {
            match errand {
                Some(errand) => outing.run(errand).await,
                None => outing.answer_requests().await,
            }
        })
        .await;
        bot.with_client(|client| client.is_on_errand = false);
        bot.patience_ms = patience_ms;
    }

    fn take_due(&mut self, now_ms: i64) -> Option<Errand> {
        let due = self.schedule.iter_mut().find(|it| it.due_ms <= now_ms)?;
        due.due_ms = now_ms + self.dice.random_range(due.period_ms * 3 / 4..due.period_ms * 5 / 4);
        Some(due.errand)
    }
}

/// A player who is away from its routine.
struct Outing<'a> {
    bot: &'a mut Bot,
    errands: &'a mut Errands,
    readings: &'a Mutex<Readings>,
}

impl Outing<'_> {
    async fn run(&mut self, errand: Errand) {
        let ending = match errand {
            Errand::Warp => self.take_a_warp().await,
            Errand::Buy => self.buy().await,
            Errand::Sell => self.sell().await,
            Errand::Wear => self.wear().await,
            Errand::Quest => self.talk_to_an_npc().await,
            Errand::Trade => self.trade().await,
            Errand::Party => self.form_a_party().await,
            Errand::LeaveParty => self.leave_the_party().await,
            Errand::PartyChat => self.say_to_the_party().await,
            Errand::Whisper => self.whisper().await,
            Errand::GlobalChat => self.say_to_all().await,
        };
        let mut readings = lock(self.readings);
        let tally = readings.errands.entry(errand).or_default();
        match ending {
            Ok(ending) => tally.done += u64::from(ending == Ending::Done),
            Err(error) => {
                tally.failed += 1;
                tally.last_failure = Some(error.to_string());
            }
        }
    }

    /// Counts the verb that has just ended, and has the next action wait as it would after a step.
    fn paced<T>(&mut self, outcome: Result<T>) -> Result<T> {
        *lock(self.readings).actions.entry(Activity::Errand).or_default() += 1;
        self.bot.ready_at_ms = self.bot.ready_at_ms.max(self.bot.now_ms() + STEP_MS);
        outcome
    }

    /// Picks at random from what `list` finds in the view.
    fn pick<T>(&mut self, list: impl FnOnce(&View) -> Vec<T>) -> Option<T> {
        let mut choices = self.bot.look(list);
        let count = choices.len();
        (count > 0).then(|| choices.swap_remove(self.errands.dice.random_range(0..count)))
    }
}
