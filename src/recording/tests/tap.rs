use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};

use tokio::sync::broadcast::error::TryRecvError;

use super::super::recorder::{Job, MAX_QUEUED_BYTES, Output};
use super::super::tap::MAX_VIEWER_LAG;
use super::*;
use crate::sim::MapSim;

/// A map behind a tap, with the inputs of a visit of 30 s.
struct Rig {
    world: World,
    sim: MapSim,
    tap: Tap,
    inputs: std::vec::IntoIter<Entry<'static>>,
    now_ms: i64,
}

impl Rig {
    fn new(recorder: Option<Recorder>) -> Self {
        let (world, bytes) = recorded(30);
        let ((header, entries), content) = (entries(&bytes), world.content.clone());
        let (map, now_ms) = (content.maps[&1].clone(), header.started_ms);
        let sim = MapSim::new(content, map, Default::default(), 0, now_ms);
        Self { tap: Tap::new(&world, recorder), world, sim, inputs: entries.into_iter(), now_ms }
    }

    fn run(&mut self, ticks: usize) {
        let mut left = ticks;
        while left > 0 {
            if let Entry::Step(at_ms, input) = self.inputs.next().unwrap() {
                (self.now_ms, left) = (at_ms, left - usize::from(matches!(*input, Input::Tick)));
                drop(self.tap.handle(&mut self.sim, at_ms, input.into_owned()));
            }
        }
    }

    fn watch(&mut self) -> Feed {
        self.tap.watch(&self.sim, self.now_ms)
    }
}

/// Returns a recorder whose queue nobody reads, as when the disk hangs.
fn stalled() -> (Recorder, mpsc::Receiver<Job>, Arc<AtomicUsize>) {
    let ((sender, jobs), queued) = (mpsc::channel(), Arc::<AtomicUsize>::default());
    (
        Recorder { output: Output::Queue(sender, queued.clone()), max_file_bytes: 1 << 20 },
        jobs,
        queued,
    )
}

fn take_bytes(jobs: &mpsc::Receiver<Job>) -> Vec<u8> {
    let writes = jobs.try_iter();
    writes.flat_map(|job| if let Job::Write(_, bytes) = job { bytes } else { Vec::new() }).collect()
}

#[test]
fn a_disk_that_hangs_holds_up_no_tick_and_leaves_no_gap_in_a_file() {
    let (recorder, jobs, queued) = stalled();
    let mut rig = Rig::new(Some(recorder));
    rig.run(50);
    let before = take_bytes(&jobs);
    assert_eq!(queued.swap(MAX_QUEUED_BYTES + 1, Ordering::Relaxed), before.len());
    rig.run(200);
    assert!(take_bytes(&jobs).is_empty(), "the queue is full");
    queued.store(0, Ordering::Relaxed);
    rig.run(200);

    assert!(play(&rig.world, &before).unwrap().hashes >= 3);
    assert!(play(&rig.world, &take_bytes(&jobs)).unwrap().hashes >= 3, "a new file begins");
}

#[test]
fn an_entry_that_fails_to_serialize_ends_the_file_and_the_feed_and_leaves_no_gap() {
    let (recorder, jobs, _) = stalled();
    let mut rig = Rig::new(Some(recorder));
    rig.run(30);
    let mut feed = rig.watch();
    let unserializable = Input::Reload(rig.world.content.clone());
    drop(rig.tap.handle(&mut rig.sim, rig.now_ms, unserializable));
    rig.run(30);
    assert_eq!(play(&rig.world, &take_bytes(&jobs)).unwrap().rerun.ticks(), 30);
    assert_eq!(feed.ticks.try_recv(), Err(TryRecvError::Closed));
    rig.run(200);
    assert!(play(&rig.world, &take_bytes(&jobs)).unwrap().hashes >= 3, "a new file begins");
}

#[test]
fn the_step_that_panics_a_map_is_recorded_and_panics_again() {
    let (recorder, jobs, _) = stalled();
    let mut rig = Rig::new(Some(recorder));
    rig.run(30);
    let Rig { world, mut sim, mut tap, now_ms, .. } = rig;
    assert!(catch_unwind(AssertUnwindSafe(|| tap.handle(&mut sim, now_ms, Input::Panic))).is_err());
    drop(tap);
    assert_eq!(fault(&world, &take_bytes(&jobs)), "the map panics at 1.50 s");
}

#[test]
fn viewers_who_join_in_mid_fight_keep_in_step_and_one_who_does_not_read_is_lost_alone() {
    let mut rig = Rig::new(None);
    rig.run(33);
    let mut idle = rig.watch();
    rig.run(14);
    let Feed { opening, mut ticks, .. } = rig.watch();
    let mut bytes = [first_line(), opening.unwrap()].concat();
    for _ in 0..MAX_VIEWER_LAG {
        rig.run(1);
        bytes.extend(ticks.try_recv().unwrap());
    }
    let playback = play(&rig.world, &bytes).unwrap();
    assert_eq!((playback.rerun.state_hash(), playback.hashes), (rig.sim.state_hash(), 8));
    assert!(matches!(idle.ticks.try_recv(), Err(TryRecvError::Lagged(_))));
}

#[test]
fn being_recorded_and_watched_changes_nothing() {
    let (mut plain, mut tapped) = (Rig::new(None), Rig::new(Some(stalled().0)));
    let _viewer = tapped.watch();
    plain.run(200);
    tapped.run(200);
    assert_eq!(plain.sim.state_hash(), tapped.sim.state_hash());
}
