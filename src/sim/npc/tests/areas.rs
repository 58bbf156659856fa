//! Attacks that mark tiles, and then hit whoever is still on them (A7).

use super::*;

const QUAKE: &str = "range = 6, area = 1.5, damage = 7, cooldown_ms = 60000";

/// Puts a king on (20, 20). He begins his first ability at 650 ms.
fn king(abilities: &str) -> TestWorld {
    let keys = format!("brain = 'tactical', leash = 0, abilities = [{abilities}]");
    with(TestWorld::new(), "King", &keys, (20, 20))
}

/// Starts a game in which the king has just marked the tiles round Ann on (24, 20).
fn marked(keys: &str) -> (TestGame, SessionId) {
    let mut game = king(&format!("{{ {QUAKE}, {keys} }}")).start();
    let ann = game.enter("ann", (24, 20));
    game.run(ACT);
    (game, ann)
}

/// Takes the tile effects that a player was shown, each as its time, its graphic and its tiles.
fn effects(game: &mut TestGame, session: SessionId) -> Vec<(i64, i32, Vec<Tile>)> {
    let packets = game.timed::<EffectAgreeServerPacket>(session).into_iter();
    let facts = packets.map(|(at_ms, EffectAgreeServerPacket { effects })| {
        (at_ms, effects[0].effect_id + 1, effects.iter().map(|it| pair(it.coords)).collect())
    });
    facts.collect()
}

fn block((x, y): Tile) -> Vec<Tile> {
    crate::protocol::geometry::square(at(x, y), 1).map(pair).collect()
}

#[test]
fn the_warning_shows_without_a_gap_until_the_blow_lands_on_the_same_tiles() {
    // Graphic 1 lasts 960 ms, graphic 28 lasts 480 ms, and graphic 12 outlasts the wind-up.
    for (keys, graphic, times) in [
        ("", 1, &[650, 1600][..]),
        ("warning_graphic = 28", 28, &[650, 1100, 1550, 2000]),
        ("warning_graphic = 12", 12, &[650]),
    ] {
        let (mut game, ann) = marked(keys);
        game.run(5000);
        let warnings = times.iter().map(|at_ms| (*at_ms, graphic, block((24, 20))));
        let expected = Vec::from_iter(warnings.chain([(2150, 28, block((24, 20)))]));
        assert_eq!(effects(&mut game, ann), expected);
        assert_eq!((attack_times(&mut game, ann), game.hp(ann)), (vec![2150], 993));
    }
}

#[test]
fn the_default_wind_up_lets_a_player_walk_out_of_any_area_after_a_swing_and_a_delay() {
    for around in ["target", "self"] {
        for radius in [1.0, 1.5, 2.0, 3.0, 4.0] {
            for (walks, hp) in [(true, 1000), (false, 993)] {
                let keys = format!("range = 1, area = {radius}, around = '{around}', damage = 7");
                let mut game = king(&format!("{{ {keys} }}")).start();
                let ann = game.enter("ann", (21, 20));
                game.run(ACT + 900);
                while walks && game.map.npcs.is_marked(game.map.scene.players[&ann].tile()) {
                    game.walk(ann, Direction::Right);
                }
                while game.map.npcs.is_marked(at(21, 20)) {
                    game.run(50);
                }
                assert_eq!(game.hp(ann), hp, "{keys}");
            }
        }
    }
}

#[test]
fn it_hits_whoever_is_on_a_tile_as_it_lands_though_its_target_has_run_or_gone() {
    let escapes: [fn(&mut TestGame, SessionId); 3] = [
        |game, ann| game.place(ann, (39, 39)),
        |game, ann| game.leave(ann),
        |game, ann| game.character(ann).repute.hidden = true,
    ];
    for escape in escapes {
        let mut game = king(&format!("{{ {QUAKE} }}")).start();
        let ann = game.enter("ann", (24, 20));
        let [bo, cy] = [("bo", (26, 20)), ("cy", (25, 21))].map(|(it, tile)| game.enter(it, tile));
        game.run(ACT);
        escape(&mut game, ann);
        game.run(1450);
        game.step(bo, Direction::Left);
        game.step(cy, Direction::Right);
        game.run(50);
        assert_eq!(game.victims(cy), [game.id(bo)]);
    }
}

#[test]
fn it_does_not_land_once_the_npc_is_dead_or_in_another_phase() {
    let (mut game, ann) = marked("");
    game.despawn(1);
    game.run(3000);
    assert_eq!((game.hp(ann), effects(&mut game, ann).len()), (1000, 1));

    let phase = "phases = [{ below = '50%', abilities = [{ range = 1 }] }]";
    let keys = format!("brain = 'tactical', leash = 0, abilities = [{{ {QUAKE} }}], {phase}");
    let mut game = with(TestWorld::new(), "King", &keys, (20, 20)).start();
    let ann = game.enter("ann", (24, 20));
    game.run(ACT);
    game.provoke(ann, 1, 50);
    game.run(3000);
    assert_eq!((game.hp(ann), effects(&mut game, ann).len()), (1000, 1));
}

#[test]
fn a_caster_that_is_rushed_stands_until_its_area_has_landed() {
    let keys =
        format!("brain = 'tactical', archetype = 'ranged', extra_abilities = [{{ {QUAKE} }}]");
    let mut game = with(TestWorld::new(), "King", &keys, (20, 20)).start();
    let (ann, bo) = (game.enter("ann", (25, 20)), game.enter("bo", (26, 20)));
    game.run(ACT);
    game.place(ann, (21, 20));
    game.run(1500);
    assert_eq!((game.npc_tile(1), game.hp(ann), game.hp(bo)), ((20, 20), 1000, 993));
}

#[test]
fn a_wall_shelters_the_tiles_behind_it_and_a_chair_shelters_nobody() {
    let setup = king("{ area = 2, around = 'self' }").draw('#', column(21, 19..=21));
    let mut game = setup.draw('#', [(19, 20)]).start();
    let (sitter, sheltered) = (game.enter("ann", (5, 5)), game.enter("bo", (22, 20)));
    game.place(sitter, (19, 20));
    game.run(ACT + 1500);
    let tiles = [(20, 18), (19, 19), (20, 19), (19, 20), (20, 20), (19, 21), (20, 21), (20, 22)];
    assert_eq!(effects(&mut game, sheltered)[0].2, tiles);
    assert_eq!(game.victims(sheltered), [game.id(sitter)]);
}

#[test]
fn no_tile_is_marked_where_the_npc_is_out_of_view_and_none_is_shown_beyond_a_view() {
    let mut game = king("{ range = 10, area = 2 }").start();
    let (ann, bo) = (game.enter("ann", (30, 20)), game.enter("bo", (39, 20)));
    game.run(ACT);
    let tiles = effects(&mut game, ann).remove(0).2;
    assert!(tiles.contains(&(31, 20)) && !tiles.contains(&(32, 20)), "{tiles:?}");
    game.place(bo, (39, 22));
    game.run(1000);
    assert_eq!(effects(&mut game, bo)[1].2, [(30, 20), (31, 20), (29, 21), (30, 21)]);
}

#[test]
fn a_player_who_arrives_is_hit_only_if_a_warning_then_leaves_time_to_step_out() {
    for (windup_ms, hp) in [(2400, 1000), (2450, 993)] {
        let (mut game, ann) = marked(&format!("windup_ms = {windup_ms}"));
        let bo = game.enter("bo", (25, 20));
        game.come_back(ann, MissingIds::default());
        game.run(windup_ms);
        assert_eq!([game.hp(ann), game.hp(bo)], [hp; 2]);
    }
}

#[test]
fn a_player_whose_files_lack_the_npc_is_not_hit() {
    let mut game = king(&format!("{{ {QUAKE} }}")).start();
    let (ann, bo) = (game.enter("ann", (24, 20)), game.enter("bo", (25, 20)));
    game.come_back(bo, MissingIds::of(&TestWorld::new().world().content));
    game.run(ACT + 1500);
    assert_eq!([game.hp(ann), game.hp(bo)], [993, 1000]);
}

#[test]
fn one_packet_has_every_hit_in_the_order_of_names_with_each_viewers_own_hp() {
    let mut game = king(&format!("{{ {QUAKE} }}")).start();
    let players = [("cy", (24, 20)), ("bo", (25, 20)), ("ann", (25, 21))];
    let [cy, bo, ann] = players.map(|(name, tile)| game.enter(name, tile));
    let ids = [ann, bo, cy].map(|session| game.id(session));
    game.character(bo).standing.hp = 5;
    game.run(ACT + 1500);
    for (viewer, hp) in [(ann, 993), (bo, 0), (cy, 993)] {
        let update = game.one::<NpcPlayerServerPacket>(viewer);
        let hits = update.attacks.iter();
        let hits = hits.map(|it| (it.player_id, it.damage, it.killed == PlayerKilledState::Killed));
        assert_eq!(
            Vec::from_iter(hits),
            [(ids[0], 7, false), (ids[1], 5, true), (ids[2], 7, false)]
        );
        assert_eq!(update.hp, Some(hp));
    }
    assert!(!game.map.scene.players.contains_key(&bo));
}

#[test]
fn more_hits_than_a_packet_holds_are_split_and_only_the_last_has_the_hp() {
    let setup = (1..20).fold(king(&format!("{{ {QUAKE} }}")), |setup, n| {
        setup.spawn("King", (20 + n / 5, 18 + n % 5 + 3 * i32::from(n == 2)))
    });
    let mut game = setup.start();
    let players = Vec::from_iter((0..13).map(|n| game.enter(&format!("p{n}"), (25, 20))));
    game.run(ACT + 1500);
    let updates = game.take::<NpcPlayerServerPacket>(players[0]);
    let facts = Vec::from_iter(updates.iter().map(|it| (it.attacks.len(), it.hp)));
    assert_eq!(facts, [(252, None), (8, Some(1000 - 20 * 7))]);
}

#[test]
fn a_player_who_dodges_every_area_still_takes_a_blow_beside_the_npc() {
    let area = "{ range = 6, area = 1, damage = 50, cooldown_ms = 0 }";
    for (others, damage) in [("", 1), (", { range = 1, damage = 3 }", 3)] {
        let mut game = king(&format!("{area}{others}")).start();
        let ann = game.enter("ann", (21, 20));
        for _ in 0..200 {
            game.run(50);
            let (x, y) = game.tile(ann);
            if game.map.npcs.is_marked(at(x, y)) {
                game.place(ann, (40 - x, y));
            }
        }
        assert_eq!(Vec::from_iter(game.hits(ann).iter().map(|it| it.damage)), [damage; 3]);
    }
}

#[test]
fn an_npc_closes_in_rather_than_repeat_an_area_that_falls_just_short() {
    let keys = "brain = 'tactical', abilities = [{ area = 3, around = 'self', cooldown_ms = 0 }]";
    let mut game = with(TestWorld::new(), "King", keys, (20, 20)).start();
    let ann = game.enter("ann", (23, 20));
    game.run(ACT);
    game.place(ann, (23, 21));
    game.run(6000);
    assert_eq!(game.victims(ann), [game.id(ann)]);
}

#[test]
fn an_area_outlasts_a_reload_that_leaves_its_ability_alone() {
    let (mut game, ann) = marked("");
    game.reload(&king(&format!("{{ {QUAKE} }}")).set("rules.sight", 9));
    game.run(1500);
    assert_eq!(game.hp(ann), 993);
}
