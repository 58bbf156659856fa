//! What happened in one run, or in many.

use std::collections::BTreeMap;
use std::fmt;

use super::injector::Fault;

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Tally {
    /// Players' requests that a map handled, without those that clients make by themselves.
    pub actions: u64,
    pub batches: u64,
    /// Changes in a character's holdings that were saved and told, by kind.
    pub moves: BTreeMap<&'static str, u64>,
    pub events: BTreeMap<&'static str, u64>,
    pub faults: BTreeMap<Fault, u64>,
    /// A hash of every packet that reached a client, in order.
    pub digest: u64,
}

fn add<K: Ord>(totals: &mut BTreeMap<K, u64>, more: BTreeMap<K, u64>) {
    more.into_iter().for_each(|(key, count)| *totals.entry(key).or_default() += count);
}

impl Tally {
    pub fn moves(&self) -> u64 {
        self.moves.values().sum()
    }

    pub fn faults(&self) -> u64 {
        self.faults.values().sum()
    }

    pub fn note(&mut self, event: &'static str) {
        *self.events.entry(event).or_default() += 1;
    }

    pub fn add(&mut self, other: Self) {
        self.actions += other.actions;
        self.batches += other.batches;
        self.digest ^= other.digest;
        add(&mut self.moves, other.moves);
        add(&mut self.events, other.events);
        add(&mut self.faults, other.faults);
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:>10} actions\n{:>10} batches", self.actions, self.batches)?;
        self.events.iter().try_for_each(|(event, count)| writeln!(f, "{count:>10} {event}"))?;
        writeln!(f, "{:>10} moves saved and told", self.moves())?;
        self.moves.iter().try_for_each(|(kind, count)| writeln!(f, "{count:>10}   {kind}"))?;
        writeln!(f, "{:>10} faults", self.faults())?;
        for (fault, count) in &self.faults {
            writeln!(f, "{count:>10}   {}", fault.label())?;
        }
        write!(f, "digest {:016x}", self.digest)
    }
}
