use eolib::protocol::Direction;

use super::*;
use crate::protocol::geometry::{at, pair};

use crate::records::{Change, MapRecord};
use crate::sim::{Action, Input};
use crate::testing::kit::TestGame;
use crate::testing::kit::{FANG, GOLD, TestWorld};

impl TestGame {
    /// Returns each living NPC's name, tile and HP. Each must be on its own tile in the grid, and
    /// nobody else on any.
    fn living(&self) -> Vec<(&str, (i32, i32), i32)> {
        let npcs = &self.map.npcs;
        let mut placed = Vec::from_iter(npcs.tiles.within(at(0, 0), 999));
        placed.sort_by_key(|(index, _)| *index);
        assert_eq!(placed, Vec::from_iter(npcs.living().map(|npc| (npc.index, npc.tile))));
        npcs.living().map(|npc| (npc.kind.record.name.as_str(), pair(npc.tile), npc.hp)).collect()
    }
}

fn ogre(keys: &str) -> TestWorld {
    TestWorld::new().npc(&format!("name = 'Ogre', type = 'passive', {keys}")).spawn("Ogre", (5, 6))
}

#[test]
fn a_reload_that_changes_nothing_leaves_a_fight_exactly_as_it_was() {
    let setup = ogre("hp = 99, max_damage = 3, brain = 'tactical', archetype = 'caster'")
        .spawn("Wolf", (9, 9))
        .spawn("Pinata", (4, 5))
        .unset(&["rules.rest_chance"]);
    let [mut plain, mut reloaded] = [setup.start(), setup.start()];
    for (game, reloads) in [(&mut plain, false), (&mut reloaded, true)] {
        let ann = game.enter("ann", (5, 5));
        for (index, round) in [1, 3].into_iter().zip([3, 30]) {
            game.swing(ann, index);
            for _ in 0..round {
                game.run(200);
                reloads.then(|| game.reload(&setup));
            }
        }
    }
    assert_eq!(reloaded.map.state_hash(), plain.map.state_hash());
    assert_eq!(reloaded.names(SessionId(1)), plain.names(SessionId(1)));
}

#[test]
fn new_stats_and_drops_apply_in_mid_fight_and_the_grudge_and_wound_carry_over() {
    let mut game = ogre("hp = 4, min_damage = 1, max_damage = 1").start();
    let ann = game.enter_holding("ann", (5, 5), &[(GOLD, 7)]);
    game.provoke(ann, 1, 2);
    game.run(700);
    game.reload(&ogre(
        "hp = 2, min_damage = 9, max_damage = 9, drops = [{ item = 'Fang', chance = '100%' }]",
    ));
    assert_eq!(game.living(), [("Ogre", (5, 6), 1)]);
    game.run(600);
    assert_eq!(Vec::from_iter(game.hits(ann).iter().map(|hit| hit.damage)), [1, 9]);
    game.swing(ann, 1);
    assert_eq!(game.ground(), [(1, FANG, 1)]);
    assert_eq!(
        (game.character(ann).holdings.amount(GOLD), game.character(ann).standing.hp),
        (7, 990)
    );
}

#[test]
fn npcs_keep_their_lives_when_spawns_come_go_and_change_places_in_the_list() {
    let long = "speed = 7, respawn_seconds = 100";
    let mut game = TestWorld::new()
        .spawn_with("Pinata", (5, 6), long)
        .spawn("Sheep", (8, 8))
        .spawn("Wolf", (30, 30))
        .start();
    let ann = game.enter("ann", (5, 5));
    game.swing(ann, 1);
    game.npc(2).hp = 50;
    game.reload(&TestWorld::new().spawn("Sheep", (7, 7)).spawn("Sheep", (8, 8)).spawn_with(
        "Pinata",
        (5, 6),
        long,
    ));
    game.run(50);
    assert_eq!(game.living(), [("Sheep", (7, 7), 100), ("Sheep", (8, 8), 50)]);
    let shown = game.one::<RefreshReplyServerPacket>(ann).nearby.npcs;
    assert_eq!(Vec::from_iter(shown.iter().map(|npc| npc.index)), [2]);

    assert!(!game.npc(3).is_alive());
    game.run(100_000);
    assert_eq!(game.living().len(), 3);
}

#[test]
fn entries_add_change_and_remove_spawns_in_mid_fight_and_send_no_map() {
    let setup = ogre("hp = 9").spawn("Sheep", (8, 8));
    let (mut game, ann) = setup.with_ann(&[]);
    game.provoke(ann, 1, 2);
    let changes = "[{ map = 1, npc = 'Ogre', speed = 3 }, { map = 1, npc = 1, remove = true }]";
    let added = "[{ map = 1, npc = 'Pinata', at = [7, 7] }]";
    game.reload(&setup.set("spawn_change", changes).set("spawn", added));
    game.run(50);
    assert_eq!(game.living(), [("Ogre", (5, 6), 7), ("Pinata", (7, 7), 1)]);
    assert_eq!(game.npc(1).opponents.len(), 1);
    assert_eq!(game.take::<InitInitServerPacket>(ann), []);
}

#[test]
fn a_shorter_wait_takes_effect_at_once() {
    let setup = |act_ms| ogre(&format!("hp = 9, act_ms = {act_ms}"));
    let mut game = setup(600_000).start();
    let ann = game.enter("ann", (5, 5));
    game.provoke(ann, 1, 1);
    game.reload(&setup(500));
    game.run(500);
    assert_eq!(game.hits(ann).len(), 1);
}

#[test]
fn a_new_wall_is_pushed_to_clients_and_nobody_stays_in_it() {
    let setup = ogre("hp = 9, brain = 'hunter'");
    let mut game = setup.start();
    let (ann, bo) = (game.enter("ann", (0, 0)), game.enter("bo", (2, 2)));
    let walled = setup.draw('#', [(0, 0), (0, 1), (5, 6), (3, 2)]);
    game.reload(&walled);
    assert_eq!(game.warps(), [Spot { map: 1, tile: at(1, 0) }]);
    assert_eq!(game.living(), [("Ogre", (5, 7), 9)]);
    game.step(bo, Direction::Right);
    assert_eq!(game.tile(bo), (2, 2));
    for session in [ann, bo] {
        let Some(InitInitServerPacketReplyCodeData::MapMutation(data)) =
            game.one::<InitInitServerPacket>(session).reply_code_data
        else {
            panic!()
        };
        assert_eq!(data.map_file.content, walled.world().content.maps[&1].file);
    }
}

#[test]
fn new_formulas_give_players_new_stats_and_tell_them() {
    let mut game = TestWorld::new().start();
    let ann = game.enter("ann", (5, 5));
    game.reload(&TestWorld::new().set("formulas.hp", "'30'"));
    game.run(50);
    assert_eq!(game.one::<RecoverListServerPacket>(ann).stats.max_hp, 30);
    assert_eq!(game.one::<RecoverPlayerServerPacket>(ann).hp, 30);
}

#[test]
fn an_item_that_the_world_loses_for_a_while_is_kept_on_the_ground_and_in_the_bag() {
    let world = |items: &str| {
        crate::World::inline(&format!("item = [{items}]\nmap = [{{ id = 1, grid = '..' }}]"))
            .unwrap()
    };
    let (with, without) = (world("{ id = 1, name = 'Gold' }"), world(""));
    let mut game = TestGame::new(&with, MapRecord::default());
    let ann = game.enter_holding("ann", (0, 0), &[(GOLD, 7)]);
    game.act(ann, Action::Drop { item: GOLD, amount: 3, tile: None });
    let saved = game.changes().count();
    game.input(Input::Reload(without.content));
    game.run(50);
    assert!(
        game.ground().is_empty()
            && game.one::<RefreshReplyServerPacket>(ann).nearby.items.is_empty()
    );
    game.input(Input::Reload(with.content));
    assert_eq!(game.changes().count(), saved);
    game.act(ann, Action::PickUp { uid: game.ground()[0].0 });
    assert_eq!((game.character(ann).holdings.amount(GOLD), game.ground()), (7, vec![]));
}

#[test]
fn a_spawn_that_is_missing_for_one_reload_does_not_bring_its_npc_back_early() {
    let setup = TestWorld::new().spawn_with("Pinata", (5, 6), "speed = 7, respawn_seconds = 100");
    let mut game = setup.start();
    let ann = game.enter("ann", (5, 5));
    game.swing(ann, 1);
    game.reload(&TestWorld::new());
    game.reload(&setup);
    game.run(99_000);
    assert_eq!(game.living(), []);
    game.run(1000);
    assert_eq!(game.living().len(), 1);
}

#[test]
fn a_player_in_a_new_wall_is_not_put_on_its_sealed_side() {
    let mut game = TestWorld::new().start();
    game.enter("ann", (9, 1));
    game.reload(&TestWorld::new().draw('#', (0..40).map(|x| (x, 1))));
    assert_eq!(game.warps(), [Spot { map: 1, tile: at(9, 2) }]);
}

fn parlour(tiles: &[(char, (i32, i32))]) -> TestWorld {
    let setup = TestWorld::new().map("legend", "{ h = { tile = 'chair_down' } }");
    tiles.iter().fold(setup, |setup, (symbol, tile)| setup.draw(*symbol, [*tile]))
}

#[test]
fn a_seated_player_is_moved_when_the_chair_or_the_way_off_it_is_built_over() {
    let chair = ('h', (9, 9));
    for (after, is_moved) in [
        (vec![chair, ('#', (8, 9))], false),
        (vec![], false),
        (vec![('#', (9, 9))], true),
        (vec![chair, ('#', (9, 10))], true),
    ] {
        let mut game = parlour(&[chair]).start();
        let ann = game.enter("ann", (9, 10));
        game.act(ann, Action::SitOnChair(at(9, 9)));
        assert_eq!(game.tile(ann), (9, 9));
        game.reload(&parlour(&after));
        let warps = game.warps();
        assert_eq!(warps.len(), usize::from(is_moved), "{after:?}");
        game.act(ann, Action::Stand);
        let tile = warps.first().map_or(game.map.scene.players[&ann].tile(), |to| to.tile);
        assert!(game.map.scene.map.is_walkable(tile), "{after:?}");
    }
}

#[test]
fn a_player_who_stands_where_a_chair_is_put_is_moved_and_one_who_warped_into_a_wall_is_not() {
    let mut game = parlour(&[('#', (20, 20))]).start();
    game.enter("ann", (0, 0));
    game.enter("bo", (20, 20));
    game.reload(&parlour(&[('#', (20, 20)), ('h', (0, 0)), ('#', (0, 1))]));
    assert_eq!(game.warps(), [Spot { map: 1, tile: at(1, 0) }]);
}

#[test]
fn a_player_in_a_new_wall_is_saved_outside_it_before_the_warp_is_answered() {
    let mut game = TestWorld::new().start();
    game.enter("ann", (0, 0));
    game.reload(&TestWorld::new().draw('#', [(0, 0), (0, 1)]));
    let saved = game.changes().filter_map(|change| match change {
        Change::Standing { standing, .. } => Some(standing.spot.tile),
        _ => None,
    });
    assert_eq!(saved.last(), Some(at(1, 0)));
}

fn inline(text: &str) -> Arc<Content> {
    crate::World::inline(text).unwrap().content
}

#[test]
fn a_player_beyond_the_edge_of_a_shrunken_map_is_moved_to_the_nearest_open_tile() {
    let mut game = TestWorld::new().start();
    game.enter("ann", (30, 30));
    game.input(Input::Reload(inline("world.start = [1, 0, 0]\nmap = [{ id = 1, grid = '..#' }]")));
    assert_eq!(game.warps(), [Spot { map: 1, tile: at(1, 0) }]);
}

#[test]
fn a_player_whose_map_is_gone_or_solid_is_not_sent_into_a_wall_at_home() {
    for first_map in ["", "{ id = 1, grid = '#' },"] {
        let mut game = TestWorld::new().start();
        game.enter("ann", (0, 0));
        game.input(Input::Reload(inline(&format!(
            "world.start = [2, 0, 0]\nhome = [{{ name = 'Inn', from_level = 0, spawn = [2, 3, 0] }}]
             map = [{first_map} {{ id = 2, grid = '...#' }}]"
        ))));
        assert_eq!(game.warps(), [Spot { map: 2, tile: at(2, 0) }], "{first_map}");
    }
}

#[test]
fn a_new_wall_lets_no_prisoner_out_of_the_cell() {
    let jail = |cell: &str| {
        format!(
            "world.start = [2, 0, 0]\njail = [1, 0, 0]\nmap = [{{ id = 2, grid = '.' }},
             {{ id = 1, grid = '{cell}#..', warps = [{{ at = [4, 0], to = [2, 0, 0] }}] }}]"
        )
    };
    let mut game = TestGame::new(&crate::World::inline(&jail("..")).unwrap(), MapRecord::default());
    game.enter("ann", (1, 0));
    game.input(Input::Reload(inline(&jail(".#"))));
    assert_eq!(game.warps(), [Spot { map: 1, tile: at(0, 0) }]);
}
