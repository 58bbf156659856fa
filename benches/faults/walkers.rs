//! Well-behaved players who time their steps while something else goes on.

use std::fmt;
use std::ops::Range;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use tilekeep::bot::{Bot, Gateway};
use tilekeep::eolib::protocol::Direction;
use tokio::time::sleep;

use crate::common::engine::Engine;
use crate::common::eventually;
use crate::world::{self, TrialWorld};

/// Returns the walkers' tiles. Each walker has the tile to its right too, so they fill the plaza's
/// first five rows.
pub fn lanes() -> impl Iterator<Item = (i32, i32)> {
    (0..50).map(|n| (n % 10 * 2, n / 10))
}

/// Round trips of steps, shortest first.
pub struct RoundTrips(Vec<Duration>);

impl RoundTrips {
    pub fn percentile(&self, percent: usize) -> Duration {
        self.0[(self.0.len() * percent).div_ceil(100) - 1]
    }
}

impl fmt::Display for RoundTrips {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [median, high, most] = [50, 99, 100].map(|percent| self.percentile(percent));
        write!(
            f,
            "{} steps, median {median:.1?}, 99th percentile {high:.1?}, longest {most:.1?}",
            self.0.len()
        )
    }
}

pub struct Walkers(Vec<Bot>);

impl Walkers {
    pub async fn join(game: &Gateway, players: Range<usize>) -> Self {
        Self(world::join(game, players).await)
    }

    pub async fn walk(&mut self, seconds: u64) -> RoundTrips {
        let walks = self.0.iter_mut().zip(0..).map(async |(bot, n)| {
            sleep(Duration::from_millis(10 * n)).await;
            let mut trips = Vec::new();
            for direction in (0..seconds).flat_map(|_| [Direction::Right, Direction::Left]) {
                // Longer than a step takes, so that the next is sent at once.
                sleep(Duration::from_millis(500)).await;
                let sent = Instant::now();
                assert!(bot.step(direction).await.unwrap(), "a step was refused");
                trips.push(sent.elapsed());
            }
            trips
        });
        let mut trips = join_all(walks).await.concat();
        trips.sort();
        RoundTrips(trips)
    }
}

pub async fn exodus(engine: Engine, players: usize) {
    let world = TrialWorld::new(engine, players, &Vec::from_iter(lanes())).await;
    let served = world.serve();
    let game = Gateway::tcp(served.address);
    let mut crowd = world::join(&game, 0..players).await;
    let mut walkers = Walkers::join(&game, players..players + 50).await;
    println!("with {players} others: {}", walkers.walk(3).await);

    // Sitting is saved lazily, so for nearly all of them only their leaving saves it.
    join_all(crowd.iter_mut().map(async |bot| bot.sit().await.unwrap())).await;
    let leaving = std::thread::spawn(move || {
        std::thread::sleep(Duration::from_secs(1));
        let left = Instant::now();
        drop(crowd);
        assert!(eventually(|| served.metric("connections") == 50.0), "some were never saved");
        (left.elapsed(), served)
    });
    let trips = walkers.walk(2).await;
    let (took, served) = leaving.join().unwrap();
    drop(served);
    let saved = world.host.sql("SELECT count(*) FROM characters WHERE sitting = 1").await;
    println!("{} of {players} were saved in {took:.2?}; meanwhile: {trips}", saved[0]);
    assert_eq!(saved, [players.to_string()]);
}
