use super::{Request, Target};
use crate::testing::kit::prelude::*;

const SHEEP: Target = Target::Npc { index: NEXT_NPC };

fn mage(setup: TestWorld) -> (TestGame, SessionId, SessionId) {
    let mut game = setup.spawn_with("Sheep", (5, 9), "speed = 7").start();
    let (ann, bo) = (game.enter_mage("ann", (5, 5)), game.enter("bo", (5, 6)));
    game.run(100);
    (game, ann, bo)
}

fn tp(game: &mut TestGame, session: SessionId) -> i32 {
    game.character(session).standing.tp
}

#[test]
fn an_attack_adds_its_damage_to_the_casters_and_only_the_caster_is_told_their_tp() {
    let (mut game, ann, bo) = mage(TestWorld::town());
    (0..4).for_each(|_| game.cast(ann, SPARK, SHEEP));
    assert_eq!(
        (game.npc(NEXT_NPC).hp, game.refusals(ann)),
        (70, vec!["You do not have enough TP.".into()])
    );
    let told = |game: &mut TestGame, player| {
        Vec::from_iter(game.take::<CastReplyServerPacket>(player).iter().map(|it| it.caster_tp))
    };
    assert_eq!(
        (told(&mut game, ann), told(&mut game, bo)),
        (vec![Some(7), Some(4), Some(1)], vec![None; 3])
    );
    assert_eq!(game.take::<SpellRequestServerPacket>(bo).len(), 4);
}

#[test]
fn a_kill_by_a_spell_gives_experience_and_a_drop() {
    let mut game = TestWorld::town().spawn_with("Pinata", (5, 9), "speed = 7").start();
    let (ann, bo) = (game.enter_mage("ann", (5, 5)), game.enter("bo", (5, 6)));
    game.cast(ann, SPARK, SHEEP);
    let [own, seen] = [ann, bo].map(|player| game.one::<CastSpecServerPacket>(player));
    assert_eq!(
        (own.experience, own.npc_killed_data.drop_amount, seen.experience, seen.caster_tp),
        (Some(10), 10, None, None)
    );
}

#[test]
fn a_cast_that_is_early_by_either_clock_stale_unchanted_or_broken_off_does_nothing() {
    // Each case gives the wait by the client's clock and by the server's, and what happens in
    // between.
    let damage = |claimed_ms: i32, real_ms, meanwhile: fn(&mut TestGame, SessionId)| {
        let (mut game, ann, _) = mage(TestWorld::town());
        game.act(ann, Action::Magic(Request::Chant { spell: SPARK, timestamp: 0 }));
        meanwhile(&mut game, ann);
        game.run(real_ms);
        for _ in 0..2 {
            game.act(
                ann,
                Action::Magic(Request::Cast {
                    spell: SPARK,
                    target: SHEEP,
                    timestamp: claimed_ms / 10,
                }),
            );
            game.run(600);
        }
        (100 - game.npc(NEXT_NPC).hp, 10 - tp(&mut game, ann))
    };
    assert_eq!(damage(820, 570, |_, _| ()), (10, 3));
    assert_eq!(
        [(810, 960), (960, 560), (960, 6000)].map(|(claimed, real)| damage(
            claimed,
            real,
            |_, _| ()
        )),
        [(0, 0); 3]
    );
    assert_eq!(damage(960, 960, |game, ann| game.strike(ann, Direction::Up)), (0, 0));
    assert_eq!(damage(960, 960, |game, ann| game.act(ann, Action::SitOnChair(CHAIR))), (0, 0));
    assert_eq!(
        damage(960, 960, |game, ann| game
            .act(ann, Action::Magic(Request::Chant { spell: MEND, timestamp: 0 }))),
        (0, 0)
    );
}

#[test]
fn a_spell_with_no_cast_time_is_still_held_to_the_pace_of_a_swing() {
    let instant = "[{ id = 1, name = 'Mend' }, { id = 2, name = 'Spark', type = 'attack' }, { id = 3, name = 'Rally' }]";
    let (mut game, ann, _) = mage(TestWorld::town().set("spell", instant));
    for _ in 0..100 {
        game.act(ann, Action::Magic(Request::Chant { spell: SPARK, timestamp: 0 }));
        game.act(ann, Action::Magic(Request::Cast { spell: SPARK, target: SHEEP, timestamp: 0 }));
        game.run(50);
    }
    assert_eq!(game.npc(NEXT_NPC).hp, 100 - 11);
}

#[test]
fn a_spell_must_be_known_and_fit_a_target_in_view() {
    let (mut game, ann, bo) = mage(TestWorld::town());
    let far = game.enter("cy", (30, 30));
    let [on_bo, on_far] = [bo, far].map(|player| Target::Player { id: game.id(player) });
    let misses = [
        (SPARK, Target::Npc { index: SMITH }),
        (SPARK, on_bo),
        (SPARK, Target::Caster),
        (MEND, SHEEP),
        (MEND, on_far),
        (MEND, Target::Party),
        (RALLY, on_bo),
    ];
    misses.into_iter().for_each(|(spell, target)| game.cast(ann, spell, target));
    game.cast(bo, SPARK, SHEEP);
    game.place(ann, (5, 21));
    game.cast(ann, SPARK, SHEEP);
    assert_eq!(game.refusals(ann), ["That spell cannot be cast on that."; 8]);
    assert_eq!((tp(&mut game, ann), game.npc(NEXT_NPC).hp, game.hp(bo)), (10, 100, 1000));
}

#[test]
fn a_heal_lands_once_on_each_target_stops_at_the_maximum_and_is_paid_once() {
    let (mut game, ann, bo) = mage(TestWorld::town());
    let (far, stranger) = (game.enter("cy", (30, 30)), game.enter("di", (4, 6)));
    game.form_party(&[ann, bo, far]);
    let players = [ann, bo, far, stranger];
    players
        .into_iter()
        .zip([990, 500, 500, 500])
        .for_each(|(player, hp)| game.character(player).standing.hp = hp);
    game.cast(ann, MEND, Target::Caster);
    game.cast(ann, MEND, Target::Player { id: game.id(stranger) });
    game.cast(ann, RALLY, Target::Party);
    assert_eq!(
        (players.map(|player| game.hp(player)), tp(&mut game, ann)),
        ([1000, 600, 600, 600], 2)
    );
    assert_eq!(game.one::<SpellTargetSelfServerPacket>(bo).spell_heal_hp, 10);
    assert_eq!(
        [stranger, bo].map(|player| game.one::<SpellTargetOtherServerPacket>(player).hp),
        [Some(600), None]
    );
    assert_eq!(
        players.map(|player| game.one::<SpellTargetGroupServerPacket>(player).players.len()),
        [2, 2, 1, 2]
    );
}

#[test]
fn a_chant_does_not_follow_a_player_who_leaves() {
    let (mut game, ann, _) = mage(TestWorld::town());
    game.act(ann, Action::Magic(Request::Chant { spell: SPARK, timestamp: 0 }));
    game.leave(ann);
    let back = game.enter_mage("ann", (5, 5));
    game.run(960);
    for session in [ann, back] {
        game.act(
            session,
            Action::Magic(Request::Cast { spell: SPARK, target: SHEEP, timestamp: 96 }),
        );
    }
    assert_eq!(game.npc(NEXT_NPC).hp, 100);
}

#[test]
fn a_spell_is_not_shown_to_a_client_that_may_not_have_drawn_its_caster() {
    let (mut game, ann, bo) = mage(TestWorld::town());
    let [near, far] = [("cy", 14), ("di", 15)].map(|(name, x)| game.enter(name, (x, 5)));
    game.run(100);
    game.act(bo, Action::Refresh);
    game.cast(ann, MEND, Target::Caster);
    let mut seen = |viewer| {
        let chants = game.take::<SpellRequestServerPacket>(viewer).len();
        (chants, game.take::<SpellTargetSelfServerPacket>(viewer).len())
    };
    assert_eq!([bo, near, far].map(&mut seen), [(0, 1), (1, 1), (0, 0)]);
}

#[test]
fn a_server_that_shows_steps_late_shows_a_spell_only_to_those_who_are_nearer() {
    let (mut game, ann, _) = mage(TestWorld::town());
    let viewers = [("cy", 12), ("di", 13)].map(|(name, x)| game.enter(name, (x, 5)));
    game.map.set_witness_delay(1);
    game.run(100);
    game.cast(ann, MEND, Target::Caster);
    assert_eq!(viewers.map(|it| game.take::<SpellTargetSelfServerPacket>(it).len()), [1, 0]);
}
