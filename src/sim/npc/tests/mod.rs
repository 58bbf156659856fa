mod classic;
mod spawn;
mod time;

use eolib::protocol::Direction;
use eolib::protocol::net::server::*;

use crate::packet::geometry::pair;
use crate::sim::stage::{START_MS, Stage};
use crate::sim::{Action, Departure, Mail, SessionId};
use crate::testing::{Scene, assert_about};

/// Long enough for one act at speed 0, and too short for two.
const ACT: i64 = 650;

/// When a player saw NPCs attack.
fn attack_times(stage: &mut Stage, session: SessionId) -> Vec<i64> {
    let updates = stage.timed::<NpcPlayerServerPacket>(session).into_iter();
    updates.flat_map(|(at_ms, update)| vec![at_ms; update.attacks.len()]).collect()
}

fn gaps(times: &[i64]) -> Vec<i64> {
    times.windows(2).map(|pair| pair[1] - pair[0]).collect()
}
