//! The store's writer, as `store/writer.rs` works, over a database that fails.

use std::sync::Mutex;

use rand::RngExt;

use super::Bug;
use super::audit::Auditor;
use super::luck::{Fault, Luck};
use crate::harness::links::{Queues, StoreJob};
use crate::harness::store::MemoryStore;
use crate::lock::lock;
use crate::records::{Answer, BatchNumber, Query};
use crate::sim::SessionId;

const RETRY_MS: i64 = 250;

/// All that outlasts a crash.
#[derive(Default)]
pub(super) struct Disk {
    pub store: MemoryStore,
    pub last_batch: BatchNumber,
}

pub(super) enum Asker {
    Session(SessionId),
    Map(i32),
}

/// What came of a step.
pub(super) enum Written {
    Underway,
    Acknowledged(Vec<(Asker, Answer)>),
    Crashed,
}

/// Its jobs stay at the front of the queue until they are acknowledged, so that they count as lag.
#[derive(Default)]
enum Transaction {
    #[default]
    None,
    Open {
        jobs: usize,
    },
    /// It went through, but reported failure.
    Doubled {
        jobs: usize,
        answers: Vec<(Asker, Answer)>,
    },
    Committed {
        jobs: usize,
        answers: Vec<(Asker, Answer)>,
    },
}

#[derive(Default)]
pub(super) struct Writer {
    transaction: Transaction,
    pub busy_until_ms: i64,
    /// As far as sessions have been told.
    pub committed: BatchNumber,
}

impl Writer {
    /// `None` if there is nothing to do.
    pub fn step(
        &mut self,
        queues: &Mutex<Queues>,
        disk: &mut Disk,
        luck: &mut Luck,
        auditor: &mut Auditor,
    ) -> Option<Written> {
        let mut queues = lock(queues);
        let (waiting, now_ms) = (queues.to_store.len(), queues.now_ms);
        let wait_ms;
        (self.transaction, wait_ms) = match std::mem::take(&mut self.transaction) {
            Transaction::None if waiting == 0 => return None,
            Transaction::None => {
                // A real writer may have woken between any two jobs.
                let jobs = luck.dice.random_range(1..=2 * waiting).min(waiting);
                (Transaction::Open { jobs }, commit_ms(luck))
            }
            Transaction::Open { .. } if luck.strikes(Fault::CrashBeforeCommit, 1000) => {
                return Some(Written::Crashed);
            }
            Transaction::Open { jobs } if luck.strikes(Fault::FailedCommit, 150) => {
                (Transaction::Open { jobs }, RETRY_MS)
            }
            Transaction::Open { jobs } => {
                let answers = commit(&queues, jobs, disk, luck, auditor);
                match luck.strikes(Fault::DoubledCommit, 100) {
                    true => (Transaction::Doubled { jobs, answers }, RETRY_MS),
                    false => (Transaction::Committed { jobs, answers }, luck.between(0..4)),
                }
            }
            Transaction::Doubled { jobs, mut answers } => {
                let leaves_a_mark = queues.to_store.range(..jobs).any(|(_, job)| match job {
                    StoreJob::Batch(..) => true,
                    StoreJob::Query(_, query) => query.must_run_once(),
                });
                if !leaves_a_mark || luck.bug == Some(Bug::RetryAppliesTwice) {
                    answers = commit(&queues, jobs, disk, luck, auditor);
                }
                (Transaction::Committed { jobs, answers }, luck.between(0..4))
            }
            Transaction::Committed { jobs, answers } => {
                if luck.strikes(Fault::CrashBeforeAcknowledgement, 1000) {
                    return Some(Written::Crashed);
                }
                let is_batch = |(_, job): &(i64, StoreJob)| matches!(job, StoreJob::Batch(..));
                let had_a_batch = queues.to_store.drain(..jobs).any(|job| is_batch(&job));
                if had_a_batch
                    && queues.to_store.iter().any(is_batch)
                    && luck.strikes(Fault::CrashBetweenBatches, 100)
                {
                    return Some(Written::Crashed);
                }
                self.committed = disk.last_batch;
                return Some(Written::Acknowledged(answers));
            }
        };
        self.busy_until_ms = now_ms + wait_ms;
        Some(Written::Underway)
    }
}

fn commit_ms(luck: &mut Luck) -> i64 {
    match () {
        () if luck.strikes(Fault::ShortStall, 300) => luck.between(100..1900),
        () if luck.strikes(Fault::LongStall, 800) => luck.between(2100..8000),
        () if luck.strikes(Fault::Outage, 2500) => luck.between(30_100..35_000),
        () => luck.between(0..20),
    }
}

/// The auditor looks after each batch, since a transaction could have ended after any.
fn commit(
    queues: &Queues,
    jobs: usize,
    disk: &mut Disk,
    luck: &mut Luck,
    auditor: &mut Auditor,
) -> Vec<(Asker, Answer)> {
    let mut answers = Vec::new();
    for (queued_ms, job) in queues.to_store.range(..jobs) {
        match job {
            StoreJob::Batch(number, batch) => {
                for change in batch {
                    let applied = disk.store.apply(change.clone());
                    assert!(
                        applied.is_some(),
                        "totals: {change:?} is of something that is not saved"
                    );
                }
                disk.last_batch = *number;
                luck.tally.batches += 1;
                auditor.inspect(&disk.store, batch, *queued_ms);
            }
            StoreJob::Query(session, query) => {
                let asker = match query {
                    Query::Map { id } => Asker::Map(*id),
                    _ => Asker::Session(*session),
                };
                answers.push((asker, disk.store.answer(query.clone())));
                auditor.inspect(&disk.store, &[], *queued_ms);
            }
        }
    }
    answers
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::records::Health;

    #[test]
    fn a_batch_keeps_its_age_when_the_commit_before_it_ends() {
        let (queues, mut writer) = (Mutex::<Queues>::default(), Writer::default());
        let (mut disk, mut auditor) = Default::default();
        let mut luck = Luck::of_seed(0, None);
        luck.calm_down();
        let mut step = || writer.step(&queues, &mut disk, &mut luck, &mut auditor);
        for later_ms in [0, 2000] {
            lock(&queues).save(Vec::new());
            lock(&queues).now_ms += later_ms;
            step();
        }
        for health in [Health::Behind, Health::Keeping] {
            while !matches!(step().unwrap(), Written::Acknowledged(_)) {}
            assert_eq!(lock(&queues).health(), health);
        }
    }
}
