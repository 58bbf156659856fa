//! Finds the places that players can enter, and from which they cannot get home.

use std::collections::{BTreeMap, BTreeSet};

use eolib::protocol::map::MapTileSpec;
use eolib::protocol::r#pub::{ItemType, NpcType};

use super::facts::{Fact, Reached, Way};
use super::floors::{Floor, Floors};
use super::ways::quests::deeds;
use super::{Finding, Kind, titles};
use crate::content::Content;
use crate::content::quest::Action;

pub(super) fn find<'a>(
    content: &'a Content,
    floors: &Floors<'_>,
    reached: &Reached<'_, 'a>,
) -> Vec<Finding> {
    let mut ways_in = BTreeMap::<Fact<'_>, Vec<&Way<'_>>>::new();
    let is_a_place = |fact: &Fact<'_>| matches!(fact, Fact::Area(..) | Fact::Map(_));
    for way in
        reached.graph.ways.iter().filter(|it| is_a_place(&it.gives) && reached.has_all(&it.needs))
    {
        ways_in.entry(way.gives).or_default().push(way);
    }

    let homes = content.town.homes.iter().flat_map(|it| [Some(it.spawn), it.later_spawn]).flatten();
    let mut ahead = Vec::from_iter(homes.chain([content.start]).filter_map(|it| floors.area(it)));
    ahead.extend(floors.0.values().flat_map(|floor| deadly_areas(content, floor)));
    ahead.extend(maps_with_a_guide(content).into_iter().map(Fact::Map));
    ahead.extend(content.town.jail.map(|jail| Fact::Map(jail.map)));
    let mut safe = BTreeSet::new();
    while let Some(place) = ahead.pop() {
        let ways = safe.insert(place).then(|| ways_in.get(&place)).flatten().into_iter().flatten();
        ahead.extend(ways.filter_map(|way| way.needs.first().copied()).filter(is_a_place));
    }

    let has_scrolls = content
        .items
        .iter()
        .any(|(id, item)| item.r#type == ItemType::Teleport && reached.has(Fact::Item(*id)));
    let finding = |floor: &Floor<'_>| {
        let (map, areas) = (floor.map, floor.areas().map(|(area, _)| area));
        let ways =
            areas.filter(|it| !safe.contains(it)).filter_map(|it| ways_in.get(&it)).flatten();
        let comes_from_a_trap = |way: &Way<'_>| {
            way.needs.first().is_some_and(|it| is_a_place(it) && !safe.contains(it))
        };
        let way = ways.min_by_key(|way| (way.how.is_none(), comes_from_a_trap(way)))?;
        let how = way.how.as_ref().map_or("players can get there", |how| &how.words);
        let place = way.how.as_ref().and_then(|how| how.place.as_ref());
        let place = place.map(|it| format!(" [{it}]")).unwrap_or_default();
        let who = if has_scrolls && !map.fixtures.forbids_scrolls {
            "a player with no scroll"
        } else {
            "a player"
        };
        let why =
            format!("{how}{place}, but {who} can neither get back from that spot nor die there");
        Some(Finding::new(
            Kind::MapWithNoWayOut,
            map.id,
            titles::map(content, map.id),
            &map.place,
            why,
        ))
    };
    floors.0.values().filter_map(finding).chain(sealed_start(content, reached)).collect()
}

/// Finds a start from which no other map can be reached. One closed map is a fault of its own.
fn sealed_start(content: &Content, reached: &Reached<'_, '_>) -> Option<Finding> {
    let start = content.maps.get(&content.start.map)?;
    let others = content.maps.keys().filter(|id| **id != start.id && !content.is_jail(**id));
    let is_sealed =
        others.clone().count() > 1 && !others.clone().any(|id| reached.has(Fact::Map(*id)));
    let why =
        format!("players start here, and can reach none of the other {} maps", others.count());
    let title = titles::map(content, start.id);
    is_sealed.then(|| Finding::new(Kind::MapWithNoWayOut, start.id, title, &start.place, why))
}

/// Returns the areas in which a lone player can die, and so go home.
fn deadly_areas(content: &Content, floor: &Floor<'_>) -> Vec<Fact<'static>> {
    use MapTileSpec::{HiddenSpikes, Spikes, TimedSpikes};
    let spikes = floor.map.fixtures.specs().filter(|(_, spec)| {
        matches!(spec, Spikes | HiddenSpikes | TimedSpikes)
            && content.rules.hazards.spike_damage_share > 0.0
    });
    let mut areas = Vec::from_iter(spikes.filter_map(|(tile, _)| floor.area(tile)));
    for spawn in floor.map.spawns.iter().filter(|spawn| !spawn.is_fixed()) {
        for kind in spawn.kinds().filter_map(|id| content.npcs.get(&id)).filter(|it| it.fights()) {
            areas.extend(floor.areas_in_reach(&floor.spawn_tiles(spawn, kind, content)));
        }
    }
    areas
}

/// Returns the maps from which an innkeeper or a quest may take players away.
fn maps_with_a_guide(content: &Content) -> BTreeSet<i32> {
    let inns = content.town.homes.iter().filter(|home| home.room.is_some());
    let mut npcs = BTreeSet::from_iter(inns.flat_map(|home| home.npcs.iter().copied()));
    let (mut maps, mut speakers) = (BTreeSet::new(), BTreeSet::new());
    for quest in content.quests.iter().filter(|it| !it.is_disabled && !it.destinations.is_empty()) {
        speakers.insert(quest.id);
        let deeds = Vec::from_iter(quest.states.iter().flat_map(deeds));
        // A quest with several warps may fetch back those whom it has sent away.
        if deeds.iter().filter(|deed| matches!(deed.action, Action::Warp(..))).count() > 1 {
            maps.extend(&quest.destinations);
        }
        for need in deeds.iter().flat_map(|deed| deed.needs(content)) {
            match need {
                Fact::Map(map) | Fact::Tile(map, ..) => maps.insert(map),
                Fact::Speaker(behavior) => speakers.insert(behavior),
                Fact::Kills(npc) => npcs.insert(npc),
                _ => continue,
            };
        }
    }
    let guides = content.npcs.values().filter(|it| {
        it.record.r#type == NpcType::Quest && speakers.contains(&it.record.behavior_id)
    });
    npcs.extend(guides.map(|kind| kind.id));
    maps.extend(npcs.iter().filter_map(|npc| content.spawned.get(npc)).flat_map(BTreeMap::keys));
    maps
}
