//! Keeps a client's stats in step with a character.

use eolib::protocol::net::server::RecoverListServerPacket;

use crate::sim::character::Stats;
use crate::sim::{MapSim, SessionId};

impl MapSim {
    /// Works them out again, and tells the player if the formulas or the class now give others.
    pub(in crate::sim) fn update_stats(&mut self, session: SessionId) -> Option<()> {
        let character = &mut self.players.get_mut(&session)?.character;
        let before = character.stats;
        character.work_out_stats(&self.content);
        (character.stats != before).then(|| self.tell_stats(session))?
    }

    /// The replies to new gear and to a reset leave out the weight that a player can carry.
    pub(in crate::sim) fn tell_what_the_reply_lacks(
        &mut self,
        session: SessionId,
        before: Stats,
    ) -> Option<()> {
        (self.character(session)?.stats.max_weight != before.max_weight)
            .then(|| self.tell_stats(session))?
    }

    pub(in crate::sim) fn tell_stats(&mut self, session: SessionId) -> Option<()> {
        let player = self.players.get(&session)?;
        let (class_id, stats, vitals) = (
            self.content.shown_class(player.character.class),
            player.character.stats.update(),
            player.vitals(),
        );
        self.send(session, &RecoverListServerPacket { class_id, stats });
        self.send(session, &vitals)
    }
}
