//! A database that stalls and fails, and its writer task, which follows the real store's queue.

use std::time::Duration;

use super::Bug;
use super::audit::Auditor;
use super::injector::{Fault, Injector};
use crate::harness::links::{Asker, Queues};
use crate::records::{Answer, BatchNumber, Change, MemoryStore};
use crate::store::queue::{Job, Next, RETRY, last_number, must_apply};

/// The state that survives a crash.
#[derive(Default)]
pub(super) struct Disk {
    pub store: MemoryStore,
    pub last_batch: BatchNumber,
}

/// What came of one step of the writer.
pub(super) enum Written {
    Nothing,
    Underway,
    Acknowledged(Vec<(Asker, Answer)>),
    Crashed,
}

#[derive(Default, Clone, Copy, PartialEq, Eq)]
enum Transaction {
    #[default]
    None,
    Open,
    /// The commit succeeded but reported failure, so it is tried again.
    Doubled,
    Committed,
}

#[derive(Default)]
pub(super) struct WriterTask {
    transaction: Transaction,
    answers: Vec<Answer>,
    pub busy_until_ms: i64,
    /// The time until which the writer gathers batches. A query ends this wait early, but not the
    /// wait for `busy_until_ms`.
    pub gathers_until_ms: Option<i64>,
    /// For the auditor, each batch's time is kept at the index of its number.
    batch_times_ms: Vec<i64>,
}

impl WriterTask {
    /// Notes the time of each new batch. Call it before the clock moves.
    pub fn date_new_batches(&mut self, queues: &Queues) {
        let last = last_number(queues.store.waiting()).or(last_number(&queues.committing));
        self.batch_times_ms.resize(last.unwrap_or(queues.committed) as usize + 1, queues.now_ms);
    }

    pub fn step(
        &mut self,
        queues: &mut Queues,
        disk: &mut Disk,
        injector: &mut Injector,
        auditor: &mut Auditor,
    ) -> Written {
        let retry_ms = RETRY.as_millis() as i64;
        let wait_ms;
        self.gathers_until_ms = None;
        (self.transaction, wait_ms) = match self.transaction {
            Transaction::None => {
                match queues.store.next(Duration::from_millis(queues.now_ms as u64)) {
                    Next::Commit(jobs) => queues.begin_commit(jobs),
                    Next::Gather { until } => {
                        self.gathers_until_ms = Some(until.as_millis() as i64);
                        return Written::Nothing;
                    }
                    Next::Wait | Next::Stop => return Written::Nothing,
                }
                (Transaction::Open, commit_ms(injector))
            }
            Transaction::Committed => return self.acknowledge(queues, injector),
            _ if injector.strikes(Fault::CrashBeforeCommit, 1000) => return Written::Crashed,
            attempt if injector.strikes(Fault::FailedCommit, 150) => (attempt, retry_ms),
            attempt => {
                let applies = must_apply(&queues.committing, disk.last_batch, queues.committed);
                if applies.unwrap_or_else(|cause| panic!("stuck: {cause}"))
                    || injector.bug == Some(Bug::RetryAppliesTwice)
                {
                    self.apply(queues, disk, injector, auditor);
                }
                match attempt == Transaction::Open && injector.strikes(Fault::DoubledCommit, 100) {
                    true => (Transaction::Doubled, retry_ms),
                    false => (Transaction::Committed, injector.between(0..4)),
                }
            }
        };
        self.busy_until_ms = queues.now_ms + wait_ms;
        Written::Underway
    }

    /// Applies jobs. The auditor checks the database after each job, since a transaction could have
    /// ended there.
    fn apply(
        &mut self,
        queues: &Queues,
        disk: &mut Disk,
        injector: &mut Injector,
        auditor: &mut Auditor,
    ) {
        self.date_new_batches(queues);
        self.answers.clear();
        for job in &queues.committing {
            match job {
                Job::Batch(number, batch) => {
                    for change in batch {
                        let applied = disk.store.apply(change.clone());
                        assert!(
                            applied.is_ok(),
                            "totals: {change:?} is of something that is not saved"
                        );
                        if matches!(change, Change::Kill(kill) if kill.drops.len() > 1) {
                            injector.tally.note("kills with several drops");
                        }
                    }
                    disk.last_batch = *number;
                    injector.tally.batches += 1;
                    auditor.inspect(&disk.store, batch, self.batch_times_ms[*number as usize]);
                }
                Job::Query(query, _) => {
                    self.answers.push(disk.store.answer(query.clone()));
                    auditor.inspect(&disk.store, &[], queues.now_ms);
                }
            }
        }
    }

    fn acknowledge(&mut self, queues: &mut Queues, injector: &mut Injector) -> Written {
        let is_between_batches = last_number(&queues.committing).is_some()
            && last_number(queues.store.waiting()).is_some();
        if injector.strikes(Fault::CrashBeforeAcknowledgement, 1000)
            || is_between_batches && injector.strikes(Fault::CrashBetweenBatches, 100)
        {
            return Written::Crashed;
        }
        self.transaction = Transaction::None;
        Written::Acknowledged(queues.end_commit(std::mem::take(&mut self.answers)))
    }
}

fn commit_ms(injector: &mut Injector) -> i64 {
    match () {
        () if injector.strikes(Fault::ShortStall, 300) => injector.between(100..1900),
        () if injector.strikes(Fault::LongStall, 800) => injector.between(2100..8000),
        () if injector.strikes(Fault::Outage, 2500) => injector.between(30_100..35_000),
        () => injector.between(0..20),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::records::Health;

    #[test]
    fn a_batch_keeps_its_age_when_the_commit_before_it_ends() {
        let (mut queues, mut writer) = (Queues::new(0, 0), WriterTask::default());
        let (mut disk, mut auditor) = Default::default();
        let mut injector = Injector::of_seed(0, None);
        injector.stop_faults();
        let mut step =
            |queues: &mut Queues| writer.step(queues, &mut disk, &mut injector, &mut auditor);
        for later_ms in [0, 2000] {
            queues.store.save(Vec::new());
            queues.advance_to(later_ms);
            step(&mut queues);
        }
        for health in [Health::Behind, Health::Keeping] {
            assert!((0..3).any(|_| matches!(step(&mut queues), Written::Acknowledged(_))));
            assert_eq!(queues.store.health(), health);
        }
    }
}
