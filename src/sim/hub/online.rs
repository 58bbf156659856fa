//! Keeps a long online list for a moment. Every client may ask for it, so making it afresh for each
//! would cost the square of the players.

use super::Hub;
use crate::protocol::Raw;

/// With up to this many players, the list is always made afresh.
const MAX_FRESH_PLAYERS: usize = 500;
const KEPT_MS: i64 = 1000;

/// The last full list and the last list of names, each with the time at which it was made.
#[derive(Default)]
pub(super) struct Lists {
    full: Option<(i64, Raw)>,
    names: Option<(i64, Raw)>,
}

impl Hub {
    /// Returns the packet that `make` gives, or one that it gave a moment ago.
    pub fn online_list(
        &mut self,
        names_only: bool,
        now_ms: i64,
        make: impl FnOnce(&Self) -> Option<Raw>,
    ) -> Option<Raw> {
        self.cause = "OnlineList";
        let is_long = self.members.len() > MAX_FRESH_PLAYERS;
        let kept = self.kept_list(names_only).take();
        let kept = kept.filter(|(made_ms, _)| is_long && now_ms < made_ms + KEPT_MS);
        let list = kept.or_else(|| Some((now_ms, make(self)?)))?;
        Some(self.kept_list(names_only).insert(list).1.clone())
    }

    fn kept_list(&mut self, names_only: bool) -> &mut Option<(i64, Raw)> {
        if names_only { &mut self.online_lists.names } else { &mut self.online_lists.full }
    }
}

#[cfg(test)]
mod tests {
    use eolib::protocol::net::server::InitInitServerPacket;

    use super::*;
    use crate::sim::SessionId;
    use crate::testing::kit::TestWorld;

    #[test]
    fn a_long_list_of_each_kind_is_made_once_a_second_and_a_short_one_every_time() {
        for (players, expected) in [(500, [1, 2, 3, 4, 5]), (501, [1, 1, 2, 3, 2])] {
            let mut hub = Hub::new(&TestWorld::new().world(), Default::default(), 0);
            hub.members.extend((0..players).map(|id| (SessionId(id), Default::default())));
            let mut made = 0;
            let requests = [(false, 0), (false, 999), (true, 999), (false, 1000), (true, 1000)];
            let answers = requests.map(|(names_only, now_ms)| {
                let make = |_: &Hub| {
                    made += 1;
                    Some(Raw::with_body::<InitInitServerPacket>(vec![made]))
                };
                hub.online_list(names_only, now_ms, make).unwrap().body[0]
            });
            assert_eq!(answers, expected);
        }
    }
}
