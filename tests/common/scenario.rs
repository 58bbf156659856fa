//! What scenarios on a harness share.

use std::fmt::Debug;
use std::time::Duration;

use tilekeep::World;
use tilekeep::bot::{Bot, Result, ServerPacket};
use tilekeep::harness::run_scenarios;

/// Plays a scenario file, or a folder of them. The count shows that none has gone unread.
#[track_caller]
pub fn assert_scenarios_pass(world: &str, path: &str, count: usize) {
    assert_eq!(run_scenarios(&World::inline(world).unwrap(), path).unwrap(), count);
}

/// Skips packets of a kind until `read` makes something of one.
pub async fn find_packet<P: ServerPacket, T>(
    bot: &mut Bot,
    read: impl Fn(P) -> Option<T>,
) -> Result<T> {
    loop {
        if let Some(found) = read(bot.expect_packet().await?) {
            return Ok(found);
        }
    }
}

#[track_caller]
pub fn assert_refused(outcome: Result<impl Debug>, words: &str) {
    let error = outcome.unwrap_err();
    let cause = error.to_string().split_once("was refused: ").map(|(_, cause)| cause.to_owned());
    assert!(cause.is_some_and(|cause| cause.contains(words)), "no {words:?} in {error:?}");
}

pub fn seconds(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}
