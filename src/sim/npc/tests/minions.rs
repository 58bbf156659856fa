//! The NPCs that an ability summons (A8).

use super::*;
use crate::records::Change;

const CUB: &str = "name = 'Cub', type = 'passive', hp = 1, min_damage = 2, max_damage = 2, \
    experience = 5, drops = [{ item = 'Gold', chance = '100%' }]";

const PACK: &str = "summon = 'Cub', amount = 2, most = 3, cooldown_ms = 2000";

/// Adds a king who stays on (20, 20), and whose first ability has these keys.
fn with_king(setup: TestWorld, ability: &str) -> TestWorld {
    let abilities = format!("abilities = [{{ {ability} }}, {{ range = 6 }}]");
    let keys = format!("brain = 'tactical', leash = 0, {abilities}");
    with(setup, "King", &keys, (20, 20)).npc(CUB)
}

fn king(ability: &str) -> TestWorld {
    with_king(TestWorld::new(), ability)
}

/// Starts a game in which the king has just summoned against Ann on (25, 20).
fn summoned(setup: &TestWorld) -> (TestGame, SessionId) {
    let mut game = setup.start();
    let ann = game.enter("ann", (25, 20));
    game.run(ACT);
    (game, ann)
}

/// Returns the index of each living minion.
fn minions(game: &TestGame) -> Vec<i32> {
    game.map.npcs.living().filter(|npc| npc.summoner().is_some()).map(|npc| npc.index).collect()
}

#[test]
fn minions_appear_beside_their_summoner_and_turn_on_its_target() {
    for brain in ["classic", "hunter", "tactical"] {
        let setup = king("summon = 'Pup', amount = 2");
        let pup =
            format!("name = 'Pup', type = 'passive', hp = 1, max_damage = 1, brain = '{brain}'");
        let (mut game, ann) = summoned(&setup.npc(&pup));
        let shown = game.take::<NpcAgreeServerPacket>(ann).into_iter().flat_map(|it| it.npcs);
        let shown = Vec::from_iter(shown.map(|it| (it.index, pair(it.coords))));
        assert_eq!(shown, [(2, (20, 21)), (3, (19, 20))]);
        assert_eq!(game.one::<EffectAgreeServerPacket>(ann).effects.len(), 2);
        game.enter("bo", (20, 24));
        game.run(10_000);
        let hits = game.hits(ann);
        for pup in [2, 3] {
            assert!(hits.iter().any(|it| (it.npc_index, it.player_id) == (pup, 1)), "{brain}");
        }
    }
}

#[test]
fn a_dead_minions_index_goes_only_to_its_own_kind_while_others_are_free() {
    let (mut game, _) = summoned(&king("summon = 'Cub'"));
    game.despawn(2);
    game.run(1000);
    let cub = game.npc(2).kind.id;
    assert_eq!(
        [cub, 1].map(|kind| game.map.npcs.free_index(kind, game.now_ms)),
        [Some(2), Some(3)]
    );
}

#[test]
fn it_summons_only_in_a_fight_in_range_and_up_to_its_most() {
    let mut game = king(&format!("{PACK}, range = 5")).start();
    let ann = game.enter("ann", (39, 39));
    game.run(5000);
    game.place(ann, (26, 20));
    game.run(5000);
    assert_eq!((minions(&game), game.target(1)), (vec![], Some(ann)));
    game.place(ann, (25, 20));
    game.until(1, Reason::Summoning);
    assert_eq!(minions(&game), [2, 3]);
    game.until(1, Reason::Summoning);
    assert_eq!(minions(&game), [2, 3, 4]);
    assert!((0..20).all(|_| game.next_act(1).1 == Reason::InRange));
}

#[test]
fn a_minion_gives_nothing_and_is_not_logged_unless_it_has_rewards() {
    let script = r#"main { questname "Cull" } state A { rule KilledNpcs(7, 1) goto B } state B {}"#;
    for (keys, gains) in [("", 0), (", rewards = true", 1)] {
        let setup = king(&format!("summon = 'Cub'{keys}"));
        let (mut game, ann) =
            summoned(&setup.set("quest", format!("[{{ id = 0, script = '{script}' }}]")));
        game.slay(ann, 2);
        assert_eq!(game.one::<NpcSpecServerPacket>(ann).npc_killed_data.npc_index, 2);
        let logged = game.changes().filter(|change| matches!(change, Change::Kill(_))).count();
        let experience = game.character(ann).holdings.progress().experience as usize;
        let is_done = game.progress_in(ann, 0).unwrap().state == "b";
        assert_eq!([game.ground().len(), logged, experience / 5, is_done.into()], [gains; 4]);
    }
}

#[test]
fn minions_leave_alone_a_target_whose_files_lack_their_kind() {
    let mut game = king(PACK).start();
    let ann = game.enter("ann", (25, 20));
    game.come_back(ann, MissingIds::of(&TestWorld::new().npc("name = 'King'").world().content));
    game.run(10_000);
    let hits = game.hits(ann);
    assert_eq!(minions(&game), [2, 3, 4]);
    assert!(!hits.is_empty() && hits.iter().all(|hit| hit.npc_index == 1), "{hits:?}");
}

#[test]
fn a_minion_never_respawns_and_its_index_rests_before_another_takes_it() {
    let (mut game, _) = summoned(&king("summon = 'Cub', cooldown_ms = 0"));
    game.despawn(2);
    game.run(ACT);
    assert_eq!(minions(&game), [3]);
    game.run(5000);
    assert_eq!(minions(&game), [3]);
    game.despawn(3);
    game.run(ACT);
    assert_eq!(minions(&game), [2]);
}

#[test]
fn with_no_free_tile_or_index_it_attacks_instead() {
    let walled = ring((20, 20)).filter(|tile| *tile != (21, 20));
    let no_tile = king(PACK).draw('#', walled).draw(':', [(21, 20)]);
    let no_index = king(PACK).spawn_with("Sheep", (0, 0), "speed = 7, amount = 251");
    for setup in [no_tile, no_index] {
        let (mut game, ann) = summoned(&setup);
        game.run(1250);
        assert_eq!((minions(&game), game.hp(ann)), (vec![], 997));
    }
    let one_index = king(PACK).spawn_with("Sheep", (0, 0), "speed = 7, amount = 250");
    assert_eq!(minions(&summoned(&one_index).0), [252]);
}

#[test]
fn a_minion_never_appears_across_a_wall() {
    let cell = (18..=22).flat_map(|x| [(x, 19), (x, 21)]).chain([(18, 20)]);
    let setup = king("summon = 'Cub', amount = 20").draw('#', cell);
    let mut game = setup.start();
    game.enter("ann", (25, 20));
    // The king has spawned on his exact tile, and a respawn could now cross the wall.
    game.reload(&setup.set("rules.spawn_radius", 2));
    game.run(ACT);
    let tiles = Vec::from_iter(minions(&game).into_iter().map(|index| game.npc_tile(index)));
    assert_eq!(tiles, [(19, 20), (21, 20), (22, 20), (23, 20)]);
}

#[test]
fn minions_die_with_their_own_summoner_and_do_not_come_back_with_it() {
    let setup = king(PACK).spawn("King", (30, 20)).set("rules.children_respawn", false);
    let (mut game, ann) = summoned(&setup);
    assert_eq!(minions(&game), [3, 4, 5, 6]);
    game.slay(ann, 1);
    assert_eq!(minions(&game), [5, 6]);
    game.place(ann, (0, 39));
    game.run(200_000);
    assert_eq!((minions(&game), game.npc(1).hp), (vec![], 100));
}

#[test]
fn minions_stay_while_anybody_fights_their_summoner_and_vanish_afterwards() {
    let (mut game, ann) = summoned(&king("summon = 'Cub', amount = 2"));
    let (bo, watcher) = (game.enter("bo", (20, 25)), game.enter("cy", (20, 29)));
    game.leave(ann);
    game.run(2000);
    assert_eq!((minions(&game), game.target(1)), (vec![2, 3], Some(bo)));
    game.leave(bo);
    game.run(ACT);
    assert_eq!(minions(&game), [0; 0]);
    assert_eq!(game.one::<NpcJunkServerPacket>(watcher).npc_id, game.npc(2).kind.id);
}

#[test]
fn minions_are_gone_as_soon_as_the_map_sleeps() {
    let (mut game, ann) = summoned(&king(PACK));
    game.leave(ann);
    assert_eq!(minions(&game), [0; 0]);
    assert!(!game.changes().any(|change| matches!(change, Change::Respawn { .. })));
}

#[test]
fn a_player_who_is_warping_is_sent_no_step_as_minions_vanish() {
    let setup = king(PACK).warp((26, 20), "to = [2, 5, 5]").spawn("Cub", (25, 25));
    let (mut game, ann) = summoned(&setup);
    game.step(ann, Direction::Right);
    game.packets(ann);
    game.run(2000);
    assert_eq!((minions(&game), game.steps(ann)), (vec![], vec![]));
}

#[test]
fn a_minion_is_an_ally_whatever_its_type_and_answers_an_attack_on_its_summoner() {
    let setup = king("summon = 'Sheep' }, { range = 6, heal = 9");
    let (mut game, _) = summoned(&setup);
    game.npc(2).hp = 1;
    game.run(ACT);
    assert_eq!(game.npc(2).hp, 10);
    let bo = game.enter("bo", (19, 20));
    game.swing(bo, 1);
    assert!(game.npc(2).has_opponent(bo));
}

#[test]
fn a_summoner_that_is_surrounded_summons_and_still_hits_back() {
    let mut game = king("summon = 'Cub', cooldown_ms = 0, windup_ms = 500").start();
    game.enter("ann", (25, 20));
    game.run(ACT + 500);
    let bo = game.enter("bo", (21, 20));
    let mut made = 0;
    for _ in 0..32 {
        made += minions(&game).into_iter().map(|index| game.despawn(index)).count();
        game.next_act(1);
    }
    assert!(made >= 10 && game.hp(bo) <= 990, "{made} made, {} HP", game.hp(bo));
}

#[test]
fn a_phase_adds_a_summon_to_any_brain() {
    let keys = "phases = [{ below = '50%', extra_abilities = [{ summon = 'Cub', amount = 2 }] }]";
    let mut game = with(TestWorld::new(), "King", keys, (20, 20)).npc(CUB).start();
    let ann = game.enter("ann", (21, 20));
    game.run(2000);
    assert_eq!(minions(&game), [0; 0]);
    game.provoke(ann, 1, 50);
    game.run(ACT);
    assert_eq!(minions(&game), [2, 3]);
    game.hits(ann);
    game.next_act(1);
    assert!(game.hits(ann).iter().any(|hit| hit.npc_index == 1), "it keeps its own attack");
}

#[test]
fn minions_follow_their_summoner_to_a_new_index_at_a_reload_and_go_if_it_does() {
    let ability = "summon = 'Cub', amount = 2, most = 4";
    let (mut game, ann) = summoned(&king(ability));
    let shifted = with_king(TestWorld::new().spawn("Sheep", (0, 0)), ability);
    game.reload(&shifted);
    game.run(5000);
    assert_eq!(minions(&game), [3, 4], "the cooldown goes on");
    assert_eq!((game.npc(3).summoner(), game.npc(3).gives_rewards()), (Some(2), false));
    game.slay(ann, 2);
    assert_eq!(minions(&game), [0; 0]);

    let (mut game, _) = summoned(&king(ability));
    game.reload(&TestWorld::new().npc("name = 'King'").npc(CUB));
    game.run(50);
    assert_eq!(game.map.npcs.living().count(), 0);
}

#[test]
fn an_admin_dismisses_what_admins_made_with_its_minions_and_no_others() {
    let mut game = king("summon = 'Cub'").start();
    game.enter("ann", (25, 20));
    let kind = game.npc(1).kind.id;
    assert!(game.map.npcs.summon(&mut game.map.scene, &mut game.map.dice, kind, at(28, 20)));
    game.run(ACT);
    assert_eq!(minions(&game), [3, 4]);
    assert_eq!(game.map.npcs.dismiss_summoned(&mut game.map.scene), 1);
    assert_eq!(Vec::from_iter(game.map.npcs.living().map(|npc| npc.index)), [1, 3]);
}
