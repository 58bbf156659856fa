//! Clearing a map of its players, after a countdown.

use eolib::protocol::net::server::{TalkServerServerPacket, WarpEffect};

use crate::content::notice::{self, Notice};
use crate::sim::MapSim;

/// How many seconds are left at each reminder.
pub(crate) const REMINDERS: [i64; 6] = [600, 300, 60, 30, 10, 5];

impl MapSim {
    pub(super) fn toggle_evacuation(&mut self, seconds: i32) -> &'static str {
        if self.evacuates_at_ms.take().is_some() {
            self.proclaim(&notice::evacuation_off());
            return "The evacuation is off.";
        }
        // On a whole second, which is when it is looked at.
        self.evacuates_at_ms = Some(1000 * (self.now_ms / 1000 + i64::from(seconds)));
        self.proclaim(&notice::evacuation(seconds));
        "Evacuating. The same command calls it off."
    }

    fn proclaim(&mut self, notice: &Notice) -> Option<()> {
        self.show_everyone(&TalkServerServerPacket { message: self.words(notice) })
    }

    /// Once a second. Admins stay.
    pub(in crate::sim) fn run_evacuation(&mut self) -> Option<()> {
        let seconds = self.evacuates_at_ms? / 1000 - self.tick_ms() / 1000;
        if seconds > 0 {
            return REMINDERS
                .contains(&seconds)
                .then(|| self.proclaim(&notice::evacuation(seconds)))?;
        }
        self.evacuates_at_ms = None;
        let players = self
            .players
            .iter()
            .filter(|(_, player)| player.character.admin == 0 && !player.is_warping);
        for (session, home) in Vec::from_iter(
            players.map(|(session, player)| (*session, player.character.home(&self.content))),
        ) {
            self.send_to(session, home, WarpEffect::Admin);
        }
        Some(())
    }
}
