//! Updates a view from a packet, field by field as eoweb does. What eoweb skips is skipped here
//! too, so that a test sees the same stale number that a player would.

mod character;
mod fights;
mod items;
mod movement;
mod social;
mod town;

pub(in crate::bot) use self::movement::moves_somebody;
use super::View;
use crate::protocol::Raw;

const KEPT_EVENTS: usize = 1000;

/// A request for the players and NPCs that a packet named and the view does not know.
type Strangers = eolib::protocol::net::client::RangeRequestClientPacket;

fn remember<T>(events: &mut Vec<T>, event: T) {
    if events.len() == KEPT_EVENTS {
        events.remove(0);
    }
    events.push(event);
}

/// Turns a 0 in an optional field into `None`, as eoweb does.
fn nonzero(number: Option<i32>) -> Option<i32> {
    number.filter(|number| *number != 0)
}

impl View {
    pub(in crate::bot) fn learn(&mut self, raw: &Raw) -> Strangers {
        let mut strangers = Strangers::default();
        self.learn_of_welcome(raw);
        self.learn_of_movement(raw, &mut strangers);
        self.learn_of_seats(raw, &mut strangers);
        self.learn_of_stats(raw);
        self.learn_of_spells(raw);
        self.learn_of_npc_fights(raw, &mut strangers);
        self.learn_of_wounds(raw, &mut strangers);
        self.learn_of_heals(raw, &mut strangers);
        self.learn_of_items(raw);
        self.learn_of_equipment(raw);
        self.learn_of_shops(raw);
        self.learn_of_containers(raw);
        self.learn_of_chat(raw);
        self.learn_of_party(raw);
        self.learn_of_trade(raw);
        self.learn_of_guild(raw);
        self.learn_of_town(raw);
        strangers
    }

    /// Does as `learn` for another player's step, turn or swing, and in less time.
    pub(in crate::bot) fn learn_of_a_players_move(&mut self, raw: &Raw) -> Strangers {
        let mut strangers = Strangers::default();
        self.just_killed = None;
        self.learn_of_movement(raw, &mut strangers);
        strangers
    }

    /// Notes a player to ask about, unless the view has them.
    fn ask_about(&self, player_id: i32, strangers: &mut Strangers) {
        if player_id != self.player_id && !self.players.contains_key(&player_id) {
            strangers.player_ids.push(player_id);
        }
    }
}
