//! Whatever its brain, an NPC hits the neighbours that a classic one would.

use proptest::prelude::*;

use super::*;
use crate::protocol::geometry::{DIRECTIONS, neighbours};
use crate::sim::npc::Npc;
use crate::sim::npc::Router;
use crate::sim::npc::brain::{Mind, decide};

const BRAINS: [&str; 11] = [
    "brain = 'classic'",
    "brain = 'hunter'",
    "brain = 'tactical', archetype = 'melee'",
    "brain = 'tactical', archetype = 'ranged'",
    "brain = 'tactical', archetype = 'caster'",
    "brain = 'tactical', archetype = 'healer'",
    "brain = 'tactical', archetype = 'defender'",
    "brain = 'tactical', archetype = 'rogue'",
    "brain = 'tactical', abilities = [{ range = 5, heal = 1 }]",
    "brain = 'tactical', abilities = [{ range = 5, area = 1, cooldown_ms = 0 }]",
    "brain = 'tactical', abilities = [{ area = 1, around = 'self' }, { range = 1 }]",
];

fn was_hit(game: &mut TestGame, session: SessionId) -> bool {
    game.victims(session).contains(&game.id(session))
}

#[test]
fn every_brain_hits_a_player_on_its_own_tile_and_keeps_its_facing() {
    for brain in BRAINS {
        for facing in DIRECTIONS {
            let setup = with(TestWorld::new(), "Foe", brain, (10, 10)).draw('#', ring((10, 10)));
            let mut game = setup.set("formulas.damage", "'1 + critical'").start();
            let ann = game.enter("ann", (10, 10));
            game.npc(1).direction = facing;
            game.run(4 * ACT);
            let first = game.hits(ann).first().map(|hit| (hit.direction, hit.damage));
            assert_eq!(first, Some((facing, 2)), "{brain}");
        }
    }
}

#[test]
fn a_passive_npc_hits_a_player_on_its_own_tile_only_as_an_opponent() {
    let mut game = TestWorld::new().spawn("Sheep", (10, 10)).start();
    let (ann, bo) = (game.enter("ann", (10, 10)), game.enter("bo", (10, 11)));
    game.run(4 * ACT);
    assert_eq!(game.hits(ann), []);
    game.provoke(bo, 1, 1);
    game.provoke(ann, 1, 2);
    game.run(ACT);
    assert_eq!(game.victims(ann), [game.id(ann)]);
}

#[test]
fn an_npc_that_is_locked_on_one_player_hits_another_who_attacks_it_and_keeps_its_lock() {
    for brain in &BRAINS[1..] {
        let mut game = with(TestWorld::new(), "Foe", brain, (10, 10)).start();
        let ann = game.enter("ann", (11, 10));
        game.next_act(1);
        let (x, y) = game.npc_tile(1);
        let bo = game.enter("bo", (x, y + 1));
        game.swing(bo, 1);
        for _ in 0..12 {
            game.next_act(1);
            let (x, y) = game.npc_tile(1);
            game.place(bo, (x, y + 1));
        }
        assert!(was_hit(&mut game, bo) && game.target(1) == Some(ann), "{brain}");
    }
}

#[test]
fn an_npc_walks_through_a_hidden_admin_and_does_not_hit_them() {
    for brain in &BRAINS[..3] {
        let mut game = with(TestWorld::new(), "Foe", brain, (10, 10)).start();
        let (_, admin) = (game.enter("ann", (14, 10)), game.enter("bo", (11, 10)));
        game.character(admin).repute.hidden = true;
        assert_eq!(game.trail(1, 3), [(11, 10), (12, 10), (13, 10)], "{brain}");
    }
}

#[test]
fn a_player_whose_files_lack_an_npc_is_no_decoy_for_it() {
    for brain in BRAINS {
        let mut game = with(TestWorld::new(), "Foe", brain, (10, 10)).start();
        let (ann, bo) = (game.enter("ann", (11, 10)), game.enter("bo", (5, 10)));
        game.come_back(ann, MissingIds::of(&TestWorld::new().world().content));
        game.next_act(1);
        assert_eq!(game.target(1), Some(bo), "{brain}");
        let kind = game.npc(1).kind.id;
        assert!(
            game.map
                .npcs
                .around(&game.map.scene)
                .is_free_for(kind, game.map.scene.players[&ann].tile()),
            "nor in its way"
        );
    }
}

#[test]
fn a_fleeing_npc_that_is_run_down_turns_and_strikes() {
    let setup = with(TestWorld::new(), "Foe", "brain = 'tactical', flee_below = '50%'", (35, 20));
    let mut game = setup.start();
    let ann = game.enter("ann", (36, 20));
    game.provoke(ann, 1, 60);
    let act = |_| {
        let (intent, _) = game.next_act(1);
        let (x, y) = game.npc_tile(1);
        game.place(ann, (x + 1, y));
        matches!(intent, Intent::Land(_))
    };
    let round = [false, false, false, false, false, false, true];
    assert_eq!(Vec::from_iter((0..14).map(act)), round.repeat(2));
}

#[test]
fn a_hunter_that_is_shot_from_out_of_sight_comes_as_far_as_a_classic_npc_would() {
    for brain in
        ["brain = 'classic'", "brain = 'hunter', sight = 3", "brain = 'tactical', sight = 3"]
    {
        for (gap, comes) in [(10, true), (11, false)] {
            let keys = format!("type = 'passive', {brain}");
            let mut game = with(TestWorld::new(), "Foe", &keys, (10, 10)).start();
            let ann = game.enter("ann", (10 + gap, 10));
            game.provoke(ann, 1, 1);
            game.run(15 * ACT);
            assert_eq!(was_hit(&mut game, ann), comes, "{brain} at {gap}");
        }
    }
}

/// Returns whom an NPC would attack now if its brain were the classic one of `twin`.
fn would_attack_as_classic(game: &TestGame, twin: i32) -> Option<SessionId> {
    let [npc, twin] = [1, twin].map(|index| game.map.npcs.get(index).unwrap());
    let classic = Npc { kind: twin.kind.clone(), mind: Mind::default(), ..npc.clone() };
    let mut dice = crate::sim::dice(0, 0, 0);
    match decide(
        &game.map.npcs.around(&game.map.scene),
        &classic,
        &mut dice,
        &mut Router::default(),
    )
    .unwrap()
    .0
    .intent
    {
        Intent::Attack(session) => Some(session),
        _ => None,
    }
}

/// A tactical NPC may finish a wind-up, wait out a cooldown, give ground and wind up again.
const MOST_TACTICAL_ACTS: usize = 12;

proptest! {
    #![proptest_config(crate::testing::kit::seeded())]

    /// Ann is the bait, and Bo keeps next to the NPC or on its tile.
    #[test]
    fn no_brain_spares_a_neighbour_whom_a_classic_npc_would_hit(
        brain in prop::sample::select(&BRAINS[1..]),
        kind in prop::sample::select(&["passive", "aggressive"]),
        leash in prop::sample::select(&["", "", ", leash = 0", ", leash = 3"]),
        sight in 1..12,
        walls in prop::collection::vec((4..18, 4..18), 0..60),
        baits in prop::collection::vec((4..18, 4..18), 1..4),
        sides in prop::collection::vec(0..5_usize, 40),
        (wound, bo_attacks) in (prop::sample::select(&[0, 85]), any::<bool>()),
    ) {
        let walls = walls.into_iter().filter(|tile| *tile != (10, 10) && !baits.contains(tile));
        let keys = format!("type = '{kind}', sight = {sight}, {brain}{leash}");
        let setup = with(TestWorld::new().set("world.start", "[2, 5, 5]"), "Foe", &keys, (10, 10));
        // The twin is also a hurt ally, to be healed and guarded.
        let setup = setup.npc(&format!("name = 'Twin', type = '{kind}', hp = 9999"));
        let mut game = setup.spawn_with("Twin", (12, 12), "speed = 7").draw('#', walls).start();
        let (ann, bo) = (game.enter("ann", baits[0]), game.enter("bo", (39, 39)));
        game.npc(2).hp = 1;
        game.provoke(ann, 1, wound);
        game.trail(1, 3);

        let (mut spared, mut bo_spared) = (0, 0);
        for (act, side) in sides.into_iter().enumerate() {
            let here = game.npc(1).tile;
            let beside = neighbours(here).get(side).copied();
            game.place(bo, pair(beside.filter(|it| game.map.scene.map.is_walkable(*it)).unwrap_or(here)));
            game.place(ann, baits[act / 5 % baits.len()]);
            game.provoke(ann, 1, 0);
            if bo_attacks {
                game.provoke(bo, 1, 0);
            }
            let victim = would_attack_as_classic(&game, 2);
            let is_bo_alone = game.gap(1, ann) > 1.0;
            game.next_act(1);
            let victims = game.victims(bo);
            spared = if victims.is_empty() { spared + usize::from(victim.is_some()) } else { 0 };
            bo_spared = match victims.contains(&game.id(bo)) || !is_bo_alone || victim.is_none() {
                true => 0,
                false => bo_spared + 1,
            };
            let most = if brain == BRAINS[1] { 0 } else { MOST_TACTICAL_ACTS };
            prop_assert!(spared.max(bo_spared) <= most, "{keys}: spared up to act {act}");
        }
    }
}
