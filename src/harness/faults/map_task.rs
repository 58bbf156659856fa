//! Drives the server's own [`MapRunner`] one message at a time, with panics in mid-step.

use std::collections::VecDeque;

use super::Bug;
use super::injector::{Fault, Injector};
use crate::harness::links::{Asker, Queues, Shared};
use crate::records::{Batch, Cause, Change};
use crate::server::{MapRunner, Message};
use crate::sim::{Action, Arrival, Input, Mail, SessionId};

pub(super) struct MapTask {
    pub runner: MapRunner<SessionId>,
    pub mailbox: VecDeque<Message<SessionId>>,
    pub closed_since_ms: Option<i64>,
    pub busy_until_ms: i64,
}

impl MapTask {
    pub fn new(runner: MapRunner<SessionId>, queues: &mut Queues) -> Self {
        let mut task =
            Self { runner, mailbox: VecDeque::new(), closed_since_ms: None, busy_until_ms: 0 };
        task.load_or_close(queues);
        task
    }

    fn load_or_close(&mut self, queues: &mut Queues) {
        match self.runner.query() {
            Some(query) => queues.store.ask(query, Asker::Map(self.runner.id())),
            None => self.closed_since_ms = Some(queues.now_ms),
        }
    }

    pub fn has_work(&self, now_ms: i64) -> bool {
        let is_loading = self.runner.sim().is_none() && self.closed_since_ms.is_none();
        let is_due = self.runner.next_tick_ms().is_some_and(|at_ms| at_ms <= now_ms);
        !is_loading && (is_due || !self.mailbox.is_empty())
    }

    /// Does what is due, reads one message, and returns the mail that results.
    pub fn step(&mut self, shared: &Shared, injector: &mut Injector) -> Vec<(SessionId, Mail)> {
        let queues = &mut *shared.queues();
        let (now_ms, message, mut sent) = (queues.now_ms, self.mailbox.pop_front(), Vec::new());
        let mut deliver = |session: &SessionId, mail| sent.push((*session, mail));
        if self.closed_since_ms.is_some() {
            message.into_iter().for_each(|message| message.turn_away(&mut deliver));
            return sent;
        }
        for input in self.runner.inputs(now_ms, queues.store.health(), message) {
            let splits = injector.bug == Some(Bug::TradeInTwoBatches)
                && matches!(input, Input::Act(_, Action::Trade(_)));
            let bug = injector.bug;
            let panics_one_in = count(&input, injector);
            let effects = self.runner.step(now_ms, input);
            if injector.strikes(Fault::MapPanic, panics_one_in) {
                self.runner.recover(now_ms, &mut deliver);
                self.load_or_close(queues);
                break;
            }
            let save = |mut batch: Batch| {
                if splits && batch.len() > 3 {
                    queues.store.save(batch.drain(..3).collect());
                }
                spoil(&mut batch, bug);
                queues.save_for_map(&shared.hub, batch)
            };
            self.runner.carry_out(effects, save, &mut deliver);
        }
        sent
    }
}

fn spoil(batch: &mut Batch, bug: Option<Bug>) {
    let is_of =
        |change: &Change, cause| matches!(change, Change::Move(row) if row.why.cause == cause);
    if bug == Some(Bug::MoveWithoutARow) {
        batch.retain(|change| !is_of(change, Cause::Junk));
    }
    if bug == Some(Bug::LootIsDoubled) && batch.iter().any(|change| is_of(change, Cause::Loot)) {
        for change in batch {
            match change {
                Change::GroundPut { item, .. } => item.amount *= 2,
                Change::Move(row) if row.why.cause == Cause::Loot => row.amount *= 2,
                _ => {}
            }
        }
    }
}

/// Adds an input to the tally, and returns `n` for a one-in-`n` chance that it panics. Rarer kinds
/// of input panic more often.
fn count(input: &Input, injector: &mut Injector) -> u32 {
    match input {
        Input::Tick => return 20_000,
        Input::Act(_, Action::Identify { .. } | Action::Refresh) => return 2000,
        Input::Act(..) => {
            injector.tally.actions += 1;
            return 1500;
        }
        Input::Arrive(.., Arrival::Login) => injector.tally.note("logins"),
        Input::Arrive(.., Arrival::Warp { .. }) => injector.tally.note("warps"),
        Input::Arrive(.., Arrival::Death) => injector.tally.note("deaths"),
        _ => {}
    }
    300
}
