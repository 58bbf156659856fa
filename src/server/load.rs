//! Spends fewer writes on what players only witness, while the game's threads are nearly full.
//!
//! A write costs about the same whatever its size, and writes are most of a busy server's work.
//! Without this, an overloaded server would answer every action late.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use tokio::runtime::Handle;

use super::Shared;

const PERIOD: Duration = Duration::from_millis(250);

/// The delay grows while the threads are busy for more than this share of the time.
const BUSY: f64 = 0.6;

/// The delay shrinks while they are busy for less than this share.
const CALM: f64 = 0.45;

/// The longest delay is shorter than a step, so that a walk is still shown one step at a time.
const MAX_DELAY_TICKS: u8 = 8;

fn next_delay(ticks: u8, busy_share: f64) -> u8 {
    if busy_share > BUSY {
        MAX_DELAY_TICKS.min(ticks + 1)
    } else if busy_share < CALM {
        ticks.saturating_sub(1)
    } else {
        ticks
    }
}

/// Returns the time that a thread of the runtime has worked, on average.
fn busy_time() -> Duration {
    let metrics = Handle::current().metrics();
    let threads = 0..metrics.num_workers();
    let total: Duration = threads.map(|thread| metrics.worker_total_busy_duration(thread)).sum();
    total / metrics.num_workers() as u32
}

pub(super) async fn adjust_witness_delay(shared: Arc<Shared>) {
    let mut ticks = 0;
    loop {
        let (started, busy_before) = (Instant::now(), busy_time());
        tokio::time::sleep(PERIOD).await;
        let busy = busy_time().saturating_sub(busy_before);
        ticks = next_delay(ticks, busy.div_duration_f64(started.elapsed()));
        shared.witness_delay_ticks.store(ticks, Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Server;
    use crate::testing::kit::TestWorld;

    #[test]
    fn the_delay_follows_the_load_a_tick_at_a_time_and_within_its_limits() {
        let cases = [(0, 0.59), (0, 0.61), (8, 1.0), (3, 0.5), (3, 0.44), (0, 0.0)];
        assert_eq!(cases.map(|(ticks, busy)| next_delay(ticks, busy)), [0, 1, 8, 3, 2, 0]);
    }

    #[tokio::test]
    async fn a_full_thread_raises_the_delay_and_a_rest_ends_it() {
        let server = Server::start(&TestWorld::new().world()).await.unwrap();
        let is_delaying =
            || !server.handle().metrics_text().contains("witness_delay_seconds 0.0\n");
        let settle = async {
            while !is_delaying() {
                tokio::spawn(async { std::thread::sleep(PERIOD) }).await.unwrap();
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
            while is_delaying() {
                tokio::time::sleep(PERIOD).await;
            }
        };
        assert!(!is_delaying());
        tokio::time::timeout(Duration::from_secs(60), settle).await.unwrap();
    }
}
