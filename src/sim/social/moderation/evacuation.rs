//! Clears a map of its players after a countdown.

use eolib::protocol::net::server::{MusicPlayerServerPacket, TalkServerServerPacket};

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
        warn(scene, seconds.into());
        "Evacuating. The same command calls it off."
    }

    /// Counts down, and then sends everybody but admins away. It is called once a second.
    pub fn run(&mut self, scene: &mut Scene) -> Outcome {
        let Some(at_ms) = self.0 else { return Ok(()) };
        let seconds = at_ms / 1000 - scene.tick_ms() / 1000;
        if seconds > 0 {
            let every = scene.content.rules.society.evacuate_warning_seconds;
            if every.map_or(REMINDERS.contains(&seconds), |every| seconds % every == 0) {
                warn(scene, seconds);
            }
            return Ok(());
        }
        self.0 = None;
        let jail =
            scene.content.town.jail.filter(|_| scene.content.rules.society.evacuates_to_jail);
        let leaving =
            scene.players.iter().filter(|(_, it)| it.character.admin == 0 && !it.is_warping);
        for session in Vec::from_iter(leaving.map(|(session, _)| *session)) {
            let home = scene.character(session)?.home(&scene.content);
            let sent = scene.send_to(session, jail.unwrap_or(home), super::warp_effect(scene));
            scene.explain(session, sent);
        }
        Ok(())
    }
}

fn warn(scene: &mut Scene, seconds: i64) {
    announce(scene, &notice::evacuation(seconds));
    let sound_id = scene.content.rules.society.evacuate_sound;
    if sound_id > 0 {
        scene.show_everyone(&MusicPlayerServerPacket { sound_id });
    }
}

fn announce(scene: &mut Scene, notice: &Notice) {
    scene.show_everyone(&TalkServerServerPacket { message: scene.words(notice) });
}
