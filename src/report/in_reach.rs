//! What the report knows to be within reach, for a bot that must not be helped beyond it.

use std::collections::BTreeSet;

use super::facts::{Fact, Reached};
use super::floors::Floors;
use super::ways::{self, quests::deeds};
use crate::content::quest::Action;
use crate::content::{Content, Spot};

pub(crate) struct InReach<'a> {
    pub items: BTreeSet<i32>,
    /// The actions that a player can make a script run, each with the id of its quest.
    pub actions: Vec<(i32, &'a Action)>,
}

impl<'a> InReach<'a> {
    /// Follows all that anybody can reach from the start, and from some more spots.
    pub fn new(content: &'a Content, spots: impl Iterator<Item = Spot>) -> Self {
        let floors = Floors::new(content);
        let graph = ways::of(content, &floors);
        let mut reached = Reached::by_anybody(&graph);
        spots.filter_map(|spot| floors.area(spot)).for_each(|area| reached.grant(area));
        let mut actions = Vec::new();
        for quest in content.quests.running() {
            let open =
                quest.states.iter().filter(|it| reached.has(Fact::State(quest.id, &it.name)));
            let done = open.flat_map(deeds).filter(|deed| reached.has_all(&deed.needs(content)));
            actions.extend(done.map(|deed| (quest.id, deed.action)));
        }
        let items = content.items.keys().copied().filter(|id| reached.has(Fact::Item(*id)));
        Self { items: items.collect(), actions }
    }
}
