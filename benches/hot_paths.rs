//! What a busy server spends its time on. `docs/hosts/performance.md` has the figures.

use divan::Bencher;
use tilekeep::testing::benching::{Field, Saves};

fn main() {
    divan::main();
}

/// Enough ticks for every NPC to act twice, since most ticks have no act.
const TICKS: u32 = 25;

fn ticks(bencher: Bencher, mut field: Field) {
    bencher.counter(TICKS).bench_local(|| (0..TICKS).map(|_| field.tick().packets).sum::<u64>());
}

#[divan::bench(args = [10, 250])]
fn ticks_of_classic_npcs(bencher: Bencher, players: u64) {
    ticks(bencher, Field::new(players, "classic"));
}

#[divan::bench(args = [10, 250])]
fn ticks_of_hunters(bencher: Bencher, players: u64) {
    ticks(bencher, Field::new(players, "hunter"));
}

#[divan::bench(args = [10, 250], sample_count = 1000)]
fn view(bencher: Bencher, players: u64) {
    let mut field = Field::new(players, "classic");
    bencher.bench_local(|| field.view());
}

/// Every player turns, and then a tick tells the rest.
#[divan::bench(args = [10, 250])]
fn broadcast(bencher: Bencher, players: u64) {
    let mut field = Field::new(players, "classic");
    bencher.counter(players).bench_local(|| {
        (0..players).map(|_| field.turn().packets).sum::<u64>() + field.tick().packets
    });
}

#[divan::bench]
fn path_search(bencher: Bencher) {
    let mut field = Field::new(1, "hunter");
    bencher.bench_local(|| field.search());
}

#[divan::bench(args = [1, 10, 100], sample_size = 1)]
fn save_batch(bencher: Bencher, kills: usize) {
    let mut saves = Saves::open();
    // The rest is untimed, so that the writer's pace of one commit a tick is not measured.
    let rest = || std::thread::sleep(std::time::Duration::from_millis(50));
    bencher.counter(kills).with_inputs(rest).bench_local_values(|()| saves.loot(kills));
    assert!(saves.last_serial() > 0, "nothing was saved");
}
