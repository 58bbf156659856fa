//! One map's task, as `server/map_actor.rs` works, with panics in mid-step.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use super::Bug;
use super::luck::{Fault, Luck};
use crate::content::Content;
use crate::content::map::Map;
use crate::harness::links::{Queues, StoreJob};
use crate::records::{Batch, MapRecord, Query};
use crate::sim::{Action, Arrival, Effects, Input, Mail, MapSim, SessionId};

const MAX_PANICS: usize = 3;
const PANIC_MEMORY_MS: i64 = 600_000;

pub(super) struct MapActor {
    content: Arc<Content>,
    map: Arc<Map>,
    /// `None` while it waits for the store, and once it is closed.
    pub sim: Option<MapSim>,
    pub mailbox: VecDeque<Input>,
    occupants: BTreeSet<SessionId>,
    panics_ms: Vec<i64>,
    pub busy_until_ms: i64,
}

impl MapActor {
    pub fn new(content: Arc<Content>, map: Arc<Map>, queues: &mut Queues) -> Self {
        let (mailbox, occupants, panics_ms) = Default::default();
        let actor =
            Self { content, map, sim: None, mailbox, occupants, panics_ms, busy_until_ms: 0 };
        actor.ask_store(queues);
        actor
    }

    fn ask_store(&self, queues: &mut Queues) {
        let query = StoreJob::Query(SessionId(0), Query::Map { id: self.map.id });
        queues.to_store.push_back((queues.now_ms, query));
    }

    pub fn load(&mut self, saved: MapRecord, seed: u64, now_ms: i64) {
        self.sim = Some(MapSim::new(self.content.clone(), self.map.clone(), saved, seed, now_ms));
    }

    pub fn closed_since_ms(&self) -> Option<i64> {
        self.panics_ms.get(MAX_PANICS - 1).copied()
    }

    pub fn next_tick_ms(&self) -> Option<i64> {
        self.sim.as_ref()?.next_tick_ms()
    }

    /// Does what is due, and reads one letter. Gives the mail, or `None` if there was nothing to do.
    pub fn step(&mut self, queues: &mut Queues, luck: &mut Luck) -> Option<Vec<(SessionId, Mail)>> {
        let (now_ms, mut mail) = (queues.now_ms, Vec::new());
        if self.closed_since_ms().is_some() {
            if let Input::Arrive(session, ..) = self.mailbox.pop_front()? {
                mail.push((session, Mail::Lost));
            }
            return Some(mail);
        }
        self.sim.as_ref()?;
        let letter = self.mailbox.pop_front();
        match &letter {
            None => drop(self.next_tick_ms().filter(|at_ms| *at_ms <= now_ms)?),
            Some(Input::Arrive(session, ..)) => drop(self.occupants.insert(*session)),
            Some(Input::Reload(content)) => {
                self.map = content.maps.get(&self.map.id).unwrap_or(&self.map).clone();
                self.content = content.clone();
            }
            Some(_) => {}
        }
        let mut sim = self.sim.take()?;
        for input in sim.due(now_ms, queues.health()).chain(letter) {
            let splits = luck.bug == Some(Bug::TradeInTwoBatches)
                && matches!(input, Input::Act(_, Action::Trade(_)));
            let panics_one_in = count(&input, luck);
            let effects = sim.handle(now_ms, input);
            if luck.strikes(Fault::MapPanic, panics_one_in) {
                self.recover(queues, &mut mail);
                return Some(mail);
            }
            self.carry_out(effects, queues, splits, &mut mail);
        }
        self.sim = Some(sim);
        Some(mail)
    }

    fn carry_out(
        &mut self,
        effects: Effects,
        queues: &mut Queues,
        splits: bool,
        mail: &mut Vec<(SessionId, Mail)>,
    ) {
        let save = |mut batch: Batch| {
            if splits && batch.len() > 2 {
                queues.save(batch.drain(..2).collect());
            }
            queues.save(batch)
        };
        effects.carry_out(save, |session, letter| {
            let is_last = matches!(letter, Mail::Departed(..));
            if self.occupants.contains(&session) {
                mail.push((session, letter));
            }
            if is_last {
                self.occupants.remove(&session);
            }
        });
    }

    /// The step's effects are lost with the map's memory.
    fn recover(&mut self, queues: &mut Queues, mail: &mut Vec<(SessionId, Mail)>) {
        mail.extend(std::mem::take(&mut self.occupants).into_iter().map(|it| (it, Mail::Lost)));
        self.panics_ms.retain(|at_ms| queues.now_ms - at_ms < PANIC_MEMORY_MS);
        self.panics_ms.push(queues.now_ms);
        if self.closed_since_ms().is_none() {
            self.ask_store(queues);
        }
    }
}

/// Adds an input to the tally. Gives how rarely it panics: the rarer kinds do so more often.
fn count(input: &Input, luck: &mut Luck) -> u32 {
    match input {
        Input::Tick => return 20_000,
        Input::Act(_, Action::Identify { .. } | Action::Refresh) => return 2000,
        Input::Act(..) => {
            luck.tally.actions += 1;
            return 1500;
        }
        Input::Arrive(.., Arrival::Login) => luck.tally.note("logins"),
        Input::Arrive(.., Arrival::Warp { .. }) => luck.tally.note("warps"),
        Input::Arrive(.., Arrival::Death) => luck.tally.note("deaths"),
        _ => {}
    }
    300
}
