use pathfinding::directed::bfs::bfs;
use proptest::prelude::*;

use super::*;
use crate::content::map::Terrain;
use crate::protocol::geometry::{ahead, neighbours};
use crate::sim::npc::router::{Goal, Router};

fn tile() -> impl Strategy<Value = Tile> {
    (0..14, 0..14)
}

proptest! {
    #![proptest_config(crate::testing::kit::seeded())]

    /// Routes are checked against a plain search from another crate.
    #[test]
    fn a_route_is_a_shortest_one_to_the_first_goal_that_has_any(
        walls in prop::collection::vec(tile(), 0..90),
        asks in prop::collection::vec(
            (tile(), prop::collection::vec((tile(), 0..6u8), 1..4), prop::collection::vec(tile(), 0..12)),
            8,
        ),
    ) {
        let fence = column(14, 0..=14).chain(row(0..=14, 14));
        let world = TestWorld::new().set("world.start", "[2, 5, 5]").draw('#', walls.into_iter().chain(fence)).world();
        let (map, mut router) = (&world.content.maps[&1], Router::default());
        for (from, goals, avoided) in asks {
            let avoided: Vec<_> = avoided.into_iter().map(|(x, y)| at(x, y)).collect();
            let goals: Vec<_> = goals
                .into_iter()
                .map(|((x, y), reach)| if reach == 0 { Goal::tile(at(x, y)) } else { Goal::within(at(x, y), reach.into()) })
                .collect();
            let is_open = |tile: &_| map.terrain(*tile) == Terrain::Open && !avoided.contains(tile);
            let expected = goals.iter().enumerate().find_map(|(position, goal)| {
                let around = |&(x, y): &Tile| neighbours(at(x, y)).into_iter().filter(is_open).map(pair);
                Some((position, bfs(&from, around, |&(x, y)| goal.accepts(map, at(x, y)))?.len() - 1))
            });

            router.begin_tick(10_000);
            router.begin_turn();
            let found = router.route(map, at(from.0, from.1), &goals, &avoided, |_| true).unwrap();
            prop_assert_eq!(found.as_ref().map(|(position, route)| (*position, route.steps().count())), expected);
            if let Some((position, route)) = found {
                let mut here = at(from.0, from.1);
                for step in route.steps() {
                    here = ahead(here, step);
                    prop_assert!(is_open(&here));
                }
                prop_assert!(goals[position].accepts(map, here));
            }
        }
    }
}

#[test]
fn the_default_cap_is_enough_to_search_the_largest_map_whole() {
    // The goal is joined to the start by terrain, so only a search can find it blocked.
    let wall = |y| format!("{}{}{}\n", ".".repeat(250), if y < 251 { '#' } else { '.' }, '.');
    let world = crate::World::inline(&format!(
        "[[map]]\nid = 1\ngrid = '''{}'''",
        String::from_iter((0..252).map(wall))
    ))
    .unwrap();
    let mut router = Router::default();
    router.begin_tick(world.content.rules.search_tiles);
    router.begin_turn();
    let found = router.route(
        &world.content.maps[&1],
        at(249, 0),
        &[Goal::tile(at(251, 0))],
        &[at(251, 1)],
        |_| true,
    );
    assert_eq!(found, Ok(None));
    assert!(
        (63_000..world.content.rules.search_tiles).contains(&router.spent()),
        "{}",
        router.spent()
    );
}
