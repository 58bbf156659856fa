use proptest::prelude::*;

use crate::content::npc::Spacing;
use crate::sim::npc::planner::*;

const fn spacing(preferred: f64, comfort: f64) -> Spacing {
    Spacing { preferred: Some(preferred), comfort: Some(comfort) }
}

const fn ready(range: f64) -> Attack {
    Attack { range, is_ready: true }
}

const BOW: &[Attack] = &[ready(30.0)];
const COOLING: &[Attack] = &[Attack { range: 30.0, is_ready: false }];
const STOOD: Recent = Recent { moved: false, attacked: false, steps_back: 0, closed_in: false };
const MOVED: Recent = Recent { moved: true, ..STOOD };
const ATTACKED: Recent = Recent { attacked: true, ..STOOD };

/// Describes an archer that prefers 20, is uneasy within 10, panics within 5 and flees at a
/// quarter.
fn archer(distance: f64, attacks: &[Attack], recent: Recent) -> Situation<'_> {
    Situation {
        distance,
        has_clear_line: true,
        is_cornered: false,
        health: 1.0,
        flee_below: 0.25,
        spacing: spacing(20.0, 10.0),
        panic: 0.5,
        attacks,
        recent,
    }
}

#[test]
fn spacing_is_held_within_the_longest_offensive_range() {
    let written = spacing(22.0, 10.0);
    assert_eq!(written.within(Some(1.25)), Spacing { preferred: Some(1.25), comfort: None });
    assert_eq!(written.within(Some(12.0)), spacing(12.0, 10.0));
    assert_eq!(written.within(Some(30.0)), written);
    assert_eq!(written.within(None), written);

    let at =
        |distance| plan(&Situation { spacing: written, ..archer(distance, &[ready(1.25)], STOOD) });
    assert_eq!((at(4.0), at(1.0)), (Plan::CloseIn { to: 1.0 }, Plan::Attack(0)));
    assert_eq!(
        plan(&Situation { spacing: written, ..archer(7.0, &[], STOOD) }),
        Plan::BackAway { to: 22.0 }
    );
}

#[test]
fn it_engages_at_its_preferred_distance_or_else_at_melee_reach() {
    assert_eq!(
        (engage_distance(spacing(20.0, 10.0)), engage_distance(Spacing::default())),
        (20.0, 1.0)
    );
}

#[test]
fn it_approaches_to_nine_tenths_of_its_range_and_no_further_out_than_it_engages() {
    assert_eq!(approach_distance(spacing(20.0, 10.0), 30.0), 20.0);
    assert_eq!(approach_distance(Spacing::default(), 30.0), 27.0);
    assert_eq!(approach_distance(spacing(20.0, 10.0), 20.0), 18.0);
    assert_eq!(approach_distance(spacing(1.5, 1.0), 1.5), 1.0);
}

#[test]
fn each_row_of_the_plan_and_its_edges() {
    let (retreat, back_away, close_in) =
        (Plan::Retreat { to: 20.0 }, Plan::BackAway { to: 20.0 }, Plan::CloseIn { to: 20.0 });
    let rows = [
        (Situation { health: 0.25, ..archer(2.0, BOW, MOVED) }, Plan::Flee),
        (Situation { health: 0.26, ..archer(15.0, BOW, STOOD) }, Plan::Attack(0)),
        (Situation { health: 0.01, flee_below: 0.0, ..archer(15.0, BOW, STOOD) }, Plan::Attack(0)),
        (archer(4.9, BOW, MOVED), retreat),
        (archer(5.0, BOW, STOOD), back_away),
        (archer(5.0, BOW, MOVED), Plan::Attack(0)),
        (archer(9.9, BOW, ATTACKED), back_away),
        (archer(9.9, COOLING, MOVED), back_away),
        (archer(10.0, BOW, STOOD), Plan::Attack(0)),
        (archer(30.0, BOW, STOOD), Plan::Attack(0)),
        (archer(30.1, BOW, STOOD), close_in),
        (archer(32.9, BOW, ATTACKED), Plan::Attack(0)),
        (archer(33.1, BOW, ATTACKED), close_in),
        (
            Situation { spacing: Spacing::default(), ..archer(31.0, BOW, STOOD) },
            Plan::CloseIn { to: 27.0 },
        ),
        (Situation { has_clear_line: false, ..archer(7.0, BOW, STOOD) }, close_in),
        (archer(21.9, COOLING, STOOD), Plan::Hold),
        (archer(22.1, COOLING, STOOD), close_in),
        (archer(24.1, COOLING, ATTACKED), Plan::Hold),
        (archer(24.3, COOLING, ATTACKED), close_in),
        (archer(10.0, COOLING, STOOD), Plan::Hold),
    ];
    for (situation, expected) in rows {
        assert_eq!(plan(&situation), expected, "{situation:?}");
    }
}

#[test]
fn a_cornered_npc_fights_even_when_it_would_flee() {
    let cornered = |attacks| {
        plan(&Situation { is_cornered: true, health: 0.1, ..archer(1.0, attacks, STOOD) })
    };
    assert_eq!((cornered(BOW), cornered(COOLING)), (Plan::Attack(0), Plan::Hold));
}

#[test]
fn it_takes_the_first_attack_that_is_ready_and_reaches() {
    let attacks = [COOLING[0], ready(12.0), ready(25.0), ready(30.0)];
    assert_eq!(
        [11.0, 20.0].map(|distance| plan(&archer(distance, &attacks, STOOD))),
        [1, 2].map(Plan::Attack)
    );
}

#[test]
fn a_knife_does_not_draw_an_archer_in_while_its_bow_cools() {
    assert_eq!(plan(&archer(15.0, &[COOLING[0], ready(1.0)], STOOD)), Plan::Hold);
}

#[test]
fn a_target_strafing_along_the_edge_of_its_range_is_attacked_every_time() {
    let mut recent = STOOD;
    for distance in [29.9, 30.4].repeat(20) {
        let next = plan(&archer(distance, BOW, recent));
        assert_eq!(next, Plan::Attack(0));
        recent = recent.after(next);
    }
}

/// An NPC's spacing and panic, and each attack's range and cooldown in acts.
type Numbers = (Spacing, f64, Vec<(f64, u32)>);

fn numbers(attacks: std::ops::Range<usize>) -> impl Strategy<Value = Numbers> {
    let tiles = || prop::option::of(1.0..40.0);
    let spacing =
        (tiles(), tiles()).prop_map(|(preferred, comfort)| Spacing { preferred, comfort });
    (spacing, 0.0..=1.0, prop::collection::vec((1.0..30.0, 0..6u32), attacks))
}

/// Plays a fight along a line, a tile to a step. `chase` is how far the target walks up at each
/// act.
fn duel((spacing, panic, kit): &Numbers, start: u32, chase: u32) -> Vec<(Plan, u32)> {
    let (mut distance, mut recent, mut waits) = (start, STOOD, vec![0; kit.len()]);
    let mut act = || {
        let attacks = kit
            .iter()
            .zip(&waits)
            .map(|((range, _), wait)| Attack { range: *range, is_ready: *wait == 0 });
        let attacks: Vec<_> = attacks.collect();
        let mut next = plan(&Situation {
            spacing: *spacing,
            panic: *panic,
            ..archer(distance.into(), &attacks, recent)
        });
        waits.iter_mut().for_each(|wait: &mut u32| *wait = wait.saturating_sub(1));
        match next {
            Plan::Retreat { .. } | Plan::BackAway { .. } => distance += 1,
            Plan::CloseIn { to } if f64::from(distance) > to.max(1.0) => distance -= 1,
            Plan::Attack(attack) => waits[attack] = kit[attack].1,
            _ => next = Plan::Hold,
        }
        recent = recent.after(next);
        let closer = distance.saturating_sub(chase).max(1);
        recent.closed_in &= std::mem::replace(&mut distance, closer) == closer;
        (next, distance)
    };
    (0..300).map(|_| act()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, ..crate::testing::kit::seeded() })]

    #[test]
    fn any_numbers_give_an_intent_that_can_be_carried_out(
        (spacing, panic, kit) in numbers(0..4),
        distance in prop_oneof![0.0..50.0, prop::num::f64::ANY],
        (health, flee_below) in (0.0..=1.0, 0.0..=1.0),
        [has_clear_line, is_cornered, moved, attacked, closed_in] in any::<[bool; 5]>(),
        steps_back in 0..10u8,
    ) {
        let attacks: Vec<_> = kit.iter().map(|(range, wait)| Attack { range: *range, is_ready: *wait < 3 }).collect();
        let recent = Recent { moved, attacked, steps_back, closed_in };
        match plan(&Situation { distance, has_clear_line, is_cornered, health, flee_below, spacing, panic, attacks: &attacks, recent }) {
            Plan::Attack(attack) => {
                let Attack { range, is_ready } = attacks[attack];
                prop_assert!(is_ready && has_clear_line && distance <= landing_range(range));
            }
            Plan::Flee => prop_assert!(!is_cornered && health <= flee_below),
            Plan::Retreat { to } | Plan::BackAway { to } => prop_assert!(!is_cornered && (1.0..40.0).contains(&to)),
            Plan::CloseIn { to } => prop_assert!((1.0..40.0).contains(&to)),
            Plan::Hold => prop_assert!(!attacks.iter().any(|attack| attack.is_ready && has_clear_line && distance <= attack.range)),
        }
    }

    #[test]
    fn an_npc_with_an_ability_never_retreats_for_ever(numbers in numbers(1..4), start in 1..50u32, chase in 0..3u32) {
        let acts = duel(&numbers, start, chase);
        for between_attacks in acts.split(|(plan, _)| matches!(plan, Plan::Attack(_))) {
            let back = between_attacks.iter().filter(|(plan, _)| matches!(plan, Plan::Retreat { .. } | Plan::BackAway { .. }));
            prop_assert!(back.count() <= MAX_STEPS_BACK.into() && between_attacks.len() < 70, "{acts:?}");
        }
    }

    #[test]
    fn no_npc_shuttles_before_a_target_that_stands_still(numbers in numbers(0..4), start in 1..50u32) {
        let mut tiles: Vec<u32> = duel(&numbers, start, 0).into_iter().map(|(_, distance)| distance).collect();
        tiles.dedup();
        let turns = tiles.windows(3).filter(|tiles| tiles[0] == tiles[2]);
        prop_assert!(turns.count() <= 1, "{tiles:?}");
    }
}
