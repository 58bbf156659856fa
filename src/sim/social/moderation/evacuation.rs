//! Clears a map of its players after a countdown.

use eolib::protocol::net::server::{TalkServerServerPacket, WarpEffect};

use crate::content::notice::{self, Notice};
use crate::sim::scene::{Outcome, Scene};
use serde::{Deserialize, Serialize};

/// How many seconds are left at each reminder.
pub const REMINDERS: [i64; 6] = [600, 300, 60, 30, 10, 5];

/// When the map is to be cleared, if it is.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Evacuation(Option<i64>);

impl Evacuation {
    /// Starts the countdown or calls it off, and returns what to tell the admin.
    pub fn toggle(&mut self, scene: &mut Scene, seconds: i32) -> &'static str {
        if self.0.take().is_some() {
            announce(scene, &notice::evacuation_off());
            return "The evacuation is off.";
        }
        // The countdown ends on a whole second, since it is checked once a second.
        self.0 = Some(1000 * (scene.now_ms / 1000 + i64::from(seconds)));
        announce(scene, &notice::evacuation(seconds));
        "Evacuating. The same command calls it off."
    }

    /// Counts down, and then sends everybody but admins home. It is called once a second.
    pub fn run(&mut self, scene: &mut Scene) -> Outcome {
        let Some(at_ms) = self.0 else { return Ok(()) };
        let seconds = at_ms / 1000 - scene.tick_ms() / 1000;
        if seconds > 0 {
            if REMINDERS.contains(&seconds) {
                announce(scene, &notice::evacuation(seconds));
            }
            return Ok(());
        }
        self.0 = None;
        let leaving =
            scene.players.iter().filter(|(_, it)| it.character.admin == 0 && !it.is_warping);
        for session in Vec::from_iter(leaving.map(|(session, _)| *session)) {
            let home = scene.character(session)?.home(&scene.content);
            let sent = scene.send_to(session, home, WarpEffect::Admin);
            scene.explain(session, sent);
        }
        Ok(())
    }
}

fn announce(scene: &mut Scene, notice: &Notice) {
    scene.show_everyone(&TalkServerServerPacket { message: scene.words(notice) });
}
