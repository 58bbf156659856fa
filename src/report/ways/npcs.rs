//! The ways to meet and kill NPCs, and what they drop.

use std::collections::BTreeSet;
use std::rc::Rc;

use eolib::protocol::r#pub::NpcType;

use super::{ANY_KILL, Builder, EXPERIENCE, FIANCE, PRIEST, quests};
use crate::content::drops::{Candidates, Circumstances, Loot};
use crate::content::event::EventSet;
use crate::content::npc::{NpcKind, summons_of};
use crate::report::facts::{Fact, How};
use crate::report::floors::Floor;
use crate::report::titles;

impl<'a> Builder<'a, '_> {
    pub(super) fn npcs(&mut self) {
        let (content, floors) = (self.content, self.floors);
        floors.0.values().for_each(|floor| self.spawns(floor));
        content.npcs.values().for_each(|kind| self.dealings(kind));
        for (position, table) in content.drop_tables.iter().enumerate() {
            let maps = table.maps.iter().map(|map| Fact::KillsOnMap(*map));
            for kill in maps.chain(table.is_global.then_some(ANY_KILL)) {
                self.graph.link(Fact::Table(position), &[kill]);
            }
            let how =
                How::new(format!("the drop table {:?} has it", table.name), table.place.clone());
            self.drops(table.candidates(), Fact::Table(position), &how);
        }
    }

    /// Adds a map's spawns. Every hour and every event is taken to come.
    fn spawns(&mut self, floor: &Floor<'_>) {
        let (content, map, mut known) = (self.content, floor.map, BTreeSet::new());
        for spawn in &map.spawns {
            let words = format!("it has a spawn at {}", titles::spot(content, map.id, spawn.tile));
            let how = How::new(words, spawn.place.as_deref().unwrap_or(&map.place).clone());
            for kind in spawn.kinds().filter_map(|id| content.npcs.get(&id)) {
                let (id, tiles) = (kind.id, floor.spawn_tiles(spawn, kind, content));
                let sees = Fact::Sees(id, map.id);
                if spawn.share_of(id) <= 0.0 {
                    self.graph.add(sees, &[Fact::Other("its chance there is 0")], &how);
                    continue;
                } else if tiles.is_empty() {
                    self.graph.add(sees, &[Fact::Other("no tile near it is open")], &how);
                    continue;
                }
                self.graph.link(Fact::Spawns(id), &[]);
                self.graph.link(Fact::Meets(id), &[sees]);
                let areas = floor.areas_in_sight(&tiles, !spawn.is_fixed());
                if areas.is_empty() {
                    self.graph.add(sees, &[Fact::Other("walls keep players far from it")], &how);
                }
                for area in areas.into_iter().filter(|area| known.insert((id, *area))) {
                    self.graph.add(sees, &[area], &how);
                }
                for kill in [Fact::Kills(id), Fact::KillsOnMap(map.id)] {
                    if kind.fights() {
                        self.graph.link(kill, &[sees, Fact::Beats(id)]);
                    }
                }
            }
        }
    }

    /// Adds what follows from meeting or killing a kind of NPC.
    fn dealings(&mut self, kind: &'a NpcKind) {
        let (content, id, graph) = (self.content, kind.id, &mut self.graph);
        let (meets, kills, title) = (Fact::Meets(id), Fact::Kills(id), titles::npc(content, id));
        match kind.record.r#type {
            NpcType::Quest => graph.link(Fact::Speaker(kind.record.behavior_id), &[meets]),
            NpcType::Priest => graph.link(PRIEST, &[meets]),
            NpcType::Lawyer => graph.link(FIANCE, &[meets]),
            _ => {}
        }
        graph.link(ANY_KILL, &[kills]);
        if kind.record.experience > 0 && content.rules.experience_multiplier > 0.0 {
            graph.link(EXPERIENCE, &[kills]);
        }
        kind.drop_tables.iter().for_each(|table| graph.link(Fact::Table(*table), &[kills]));
        for summon in summons_of(kind) {
            let how = How::new("a summon brings it", kind.place.clone());
            graph.link(Fact::Spawns(summon.kind), &[Fact::Spawns(id)]);
            graph.add(Fact::Meets(summon.kind), &[meets], &how);
            if summon.gives_rewards {
                graph.link(Fact::Kills(summon.kind), &[meets, Fact::Beats(id)]);
            }
        }
        let how = How::new(format!("{title} drops it"), kind.place.clone());
        for own in content.candidates(kind, None).filter(|it| it.origin.table().is_none()) {
            self.drops(own, kills, &how);
        }
    }

    fn drops(&mut self, candidates: Candidates<'a>, kill: Fact<'a>, how: &Rc<How>) {
        let content = self.content;
        // An event that lowers the odds can make room in a table that is too full for a row.
        let lowering = content.events.iter().filter(|(_, event)| event.drop_multiplier < 1.0);
        let sets = lowering.map(|(position, _)| EventSet::default().with(position));
        let times = [EventSet::default()].into_iter().chain(sets);
        let times = times.map(|events| Circumstances { events, ..Circumstances::default() });
        for odds in times.flat_map(|now| Loot::new(content, [candidates], &now).odds()) {
            let (item, conditions) = (Fact::Item(odds.row.item), &odds.written.conditions);
            if odds.chance() <= 0.0 {
                self.graph.add(item, &[Fact::Other("its true chance is 0")], how);
                continue;
            }
            let states = conditions.quest.iter().flat_map(|(quest, states)| {
                states.iter().map(|state| quests::in_state(content, *quest, state))
            });
            let classes = conditions.classes.iter().map(|class| Some(Fact::Class(*class)));
            let [states, classes] = [Vec::from_iter(states), classes.collect()]
                .map(|choices| if choices.is_empty() { vec![None] } else { choices });
            for (state, class) in states.iter().flat_map(|it| classes.iter().map(move |c| (it, c)))
            {
                let needs = [Some(kill), conditions.min_level.map(Fact::Level), *state, *class];
                self.graph.add(item, &Vec::from_iter(needs.into_iter().flatten()), how);
            }
        }
    }
}
