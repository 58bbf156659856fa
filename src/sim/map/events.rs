//! Keeps track of the events that are on, and announces them. Each map tells its own players.

use eolib::protocol::net::server::TalkServerServerPacket;

use super::MapSim;
use crate::content::Content;
use crate::sim::SessionId;

impl MapSim {
    /// Announces the events that have started or ended since they were last looked up, which was
    /// in `before`. A reload can start and end events too.
    pub(super) fn update_events(&mut self, before: &Content) {
        let content = self.scene.content.clone();
        let old = std::mem::replace(&mut self.events, content.events.at(self.scene.now_ms));
        let [was_on, is_on] =
            [before.events.among(old.on), content.events.among(self.events.on)].map(Vec::from_iter);
        let ended = was_on.iter().filter(|old| !is_on.iter().any(|it| it.has_name(&old.name)));
        let started = is_on.iter().filter(|new| !was_on.iter().any(|it| it.has_name(&new.name)));
        let lines = ended.map(|it| &it.end_announcement).chain(started.map(|it| &it.announcement));
        for message in lines.flatten().cloned() {
            self.scene.show_everyone(&TalkServerServerPacket { message });
        }
    }

    /// Tells a player who has just logged in of the events that are on.
    pub(super) fn tell_of_events(&mut self, session: SessionId) {
        let content = self.scene.content.clone();
        for message in content.events.among(self.events.on).filter_map(|it| it.announcement.clone())
        {
            self.scene.send(session, &TalkServerServerPacket { message });
        }
    }
}
