//! The ways to a place: walking, warps, scrolls, homes, inns, arenas and the jail.

use std::rc::Rc;

use super::{Builder, PK_MAP};
use crate::content::Spot;
use crate::content::settings::Guests;
use crate::protocol::geometry::neighbours;
use crate::report::facts::{Fact, How};
use crate::report::floors::{Floor, scroll_spot};
use crate::report::titles;

impl<'a> Builder<'a, '_> {
    pub(super) fn travel(&mut self) {
        let (content, floors, unexplained) = (self.content, self.floors, &Rc::default());
        self.send(content.start, &[], unexplained);
        for spot in content.town.jail.into_iter().chain(content.town.jail_exit) {
            self.send(spot, &[Fact::Jailed], unexplained);
        }
        for floor in floors.0.values() {
            self.walks(floor);
            self.warps(floor);
        }
        for (id, item) in &content.items {
            if let Some((to, place)) = scroll_spot(item).zip(content.item_places.get(id)) {
                self.send(to, &[Fact::Item(*id)], &How::new("a scroll leads there", place.clone()));
            }
        }
        self.homes();
    }

    pub(super) fn send(&mut self, to: Spot, needs: &[Fact<'a>], how: &Rc<How>) {
        if let Some(area) = self.floors.area(to) {
            self.graph.add(area, needs, how);
        }
    }

    /// Adds the moves within a map.
    fn walks(&mut self, floor: &Floor<'_>) {
        let (map, graph) = (floor.map, &mut self.graph);
        floor.areas().for_each(|(area, _)| graph.link(Fact::Map(map.id), &[area]));
        if let Some(area) = map.relog.and_then(|tile| floor.area(tile)) {
            graph.link(area, &[Fact::Map(map.id)]);
        }
        let arena = self.content.town.arenas.get(&map.id);
        if map.fixtures.is_pk && arena.is_none() {
            graph.link(PK_MAP, &[Fact::Map(map.id)]);
        }
        let mut moves = Vec::new();
        for &landing in &floor.landings {
            let ground = neighbours(landing).into_iter().filter(|tile| floor.is_ground(*tile));
            moves.extend(ground.map(|tile| (landing, tile)));
            // A login moves a character out of a wall that it cannot step off.
            if !neighbours(landing).into_iter().chain([landing]).any(|it| map.is_walkable(it)) {
                moves.extend(map.refuge(landing, self.content.start).map(|tile| (landing, tile)));
            }
        }
        for (arena, &(gate, ring)) in
            arena.iter().flat_map(|it| it.gates.iter().map(move |g| (it, g)))
        {
            moves.extend([(gate, ring), (ring, arena.exit.or(map.relog).unwrap_or(gate))]);
        }
        for (from, to) in moves.into_iter().filter_map(|(a, b)| floor.area(a).zip(floor.area(b))) {
            graph.link(to, &[from]);
        }
    }

    fn warps(&mut self, floor: &Floor<'_>) {
        let map = floor.map;
        for (tile, warp) in map.warps() {
            let words =
                format!("the warp at {} leads there", titles::spot(self.content, map.id, tile));
            let how = How::new(words, map.place.on_line(warp.line));
            let mut sides = floor.areas_beside(tile);
            if !map.is_walkable(tile) {
                sides = [Fact::Other("it is on a wall")].into();
            } else if sides.is_empty() {
                sides.insert(Fact::Other("nobody can stand beside it"));
            }
            for side in sides {
                let mut needs = vec![side, Fact::Map(map.id), Fact::Level(warp.level)];
                needs.extend((warp.door > 1).then_some(Fact::Key(warp.door)));
                self.send(warp.to, &needs, &how);
            }
        }
    }

    /// Adds where players respawn and sleep. Anybody is taken to find a way to die.
    fn homes(&mut self) {
        let content = self.content;
        for (position, home) in content.town.homes.iter().enumerate() {
            let how =
                |words| Rc::new(How { words: format!("{words} {:?}", home.name), place: None });
            let own = Fact::Home(position);
            if let Some(level) = home.from_level {
                self.graph.link(own, &[Fact::Level(level)]);
            }
            for spot in [home.spawn].into_iter().chain(home.later_spawn) {
                self.send(spot, &[own], &how("it is the home"));
            }
            let room = home.room.filter(|_| content.rules.society.inn_guests != Guests::Nobody);
            for &keeper in &home.npcs {
                self.graph.link(own, &[Fact::Meets(keeper)]);
                if let Some(room) = room {
                    self.send(room, &[Fact::Meets(keeper)], &how("it has the beds of"));
                }
            }
        }
    }
}
