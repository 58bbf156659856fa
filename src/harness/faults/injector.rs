//! Decides what goes wrong, and when.

use std::ops::Range;

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::tally::Tally;
use super::{ACTIONS, Bug};
use crate::sim::{Dice, dice};

macro_rules! faults {
    ($($fault:ident $label:literal,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub(super) enum Fault { $($fault,)* }

        impl Fault {
            pub const ALL: &[Self] = &[$(Self::$fault,)*];

            pub fn label(self) -> &'static str {
                match self { $(Self::$fault => $label,)* }
            }
        }
    };
}

faults! {
    Crash "crash after any step",
    CrashBeforeCommit "crash before a commit",
    CrashBeforeAcknowledgement "crash between a commit and its acknowledgement",
    CrashBetweenBatches "crash between two batches",
    FailedCommit "failed commit",
    DoubledCommit "doubled commit",
    ShortStall "stall under 2 s",
    LongStall "stall past 2 s",
    Outage "stall past 30 s",
    Disconnect "disconnect at any step",
    DisconnectInWarp "disconnect in mid-warp",
    DisconnectInTrade "disconnect in mid-trade",
    MapPanic "map panic",
    Reload "reload",
}

pub(super) struct Injector {
    pub seed: u64,
    pub dice: Dice,
    pub bug: Option<Bug>,
    pub tally: Tally,
    /// Each fault strikes this many times as often as usual.
    weights: Vec<u32>,
    /// The action after which the server crashes, whatever the weights are.
    crash_action: Option<u64>,
}

impl Injector {
    /// Returns the injector for a seed. Each seed omits some faults and makes others frequent,
    /// since one kind of fault can hide another.
    pub fn of_seed(seed: u64, bug: Option<Bug>) -> Self {
        let mut dice = dice(seed, b'f', 0);
        let weights = Fault::ALL.iter().map(|_| *[0, 1, 1, 3].choose(&mut dice).unwrap()).collect();
        let crash_action = Some(dice.random_range(1..ACTIONS));
        Self { seed, dice, bug, tally: Tally::default(), weights, crash_action }
    }

    /// Injects this fault at every chance, and no other.
    pub fn always(fault: Fault) -> Self {
        let weights = Fault::ALL.iter().map(|it| if *it == fault { u32::MAX } else { 0 });
        Self { weights: weights.collect(), crash_action: None, ..Self::of_seed(0, None) }
    }

    pub fn stop_faults(&mut self) {
        self.weights.fill(0);
    }

    /// Decides whether a fault strikes now, and counts it if it does.
    pub fn strikes(&mut self, fault: Fault, one_in: u32) -> bool {
        let must_crash = fault == Fault::Crash
            && self.crash_action.take_if(|action| *action <= self.tally.actions).is_some();
        let strikes =
            must_crash || self.dice.random_range(0..one_in) < self.weights[fault as usize];
        if strikes {
            *self.tally.faults.entry(fault).or_default() += 1;
        }
        strikes
    }

    pub fn between(&mut self, ms: Range<i64>) -> i64 {
        self.dice.random_range(ms)
    }

    /// Returns how long a busy machine keeps a task from its next step, which is mostly 0.
    pub fn delay_ms(&mut self) -> i64 {
        if self.dice.random_ratio(1, 12) { self.between(1..120) } else { 0 }
    }
}
