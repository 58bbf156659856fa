use crate::sim::{Departure, Mail};
use crate::testing::kit::prelude::*;

#[test]
fn spikes_hurt_on_each_step_onto_them_and_can_kill() {
    let (mut game, ann) = TestWorld::town().draw('^', (6..=10).map(|y| (5, y))).with_ann(&[]);
    let bo = game.enter("bo", (7, 7));
    game.walk(ann, Direction::Down);
    game.run(5000);
    assert_eq!(game.hp(ann), 800);
    (0..4).for_each(|_| game.walk(ann, Direction::Down));
    assert_eq!(
        Vec::from_iter(game.take::<EffectAdminServerPacket>(bo).iter().map(|it| it.died)),
        [false, false, false, false, true]
    );
    assert!(game.mail.iter().any(|(_, mail)| matches!(mail, Mail::Departed(_, Departure::Died))));
}

#[test]
fn timed_spikes_keep_their_beat_never_burst_and_wait_for_the_store() {
    let (mut game, ann) = TestWorld::town().draw('~', [(5, 5)]).with_ann(&[]);
    let bo = game.enter("bo", (7, 7));
    game.run(3100);
    assert_eq!(
        Vec::from_iter(game.timed::<EffectReportServerPacket>(bo).iter().map(|it| it.0)),
        [1550, 3050]
    );
    game.now_ms += 60_000;
    game.run(100);
    game.store = Health::Behind;
    game.run(10_000);
    assert_eq!((game.hp(ann), game.hp(bo)), (400, 1000));
}

#[test]
fn a_drain_of_hp_leaves_one_and_a_drain_of_tp_leaves_none() {
    let drained = |effect| {
        let (mut game, ann) = TestWorld::town()
            .set("rules.recover_seconds", 9999)
            .map("effect", effect)
            .with_ann(&[]);
        [15_050, 200_000].map(|ms| {
            game.run(ms);
            (game.hp(ann), game.character(ann).standing.tp)
        })
    };
    assert_eq!(drained("'hp_drain'"), [(900, 10), (1, 10)]);
    assert_eq!(drained("'tp_drain'"), [(1000, 9), (1000, 0)]);
}

#[test]
fn each_quake_has_its_strengths() {
    for (number, strengths) in [(1, 0..=1), (2, 0..=2), (3, 3..=5), (4, 6..=8)] {
        let (mut game, ann) =
            TestWorld::new().map("effect", format!("'quake{number}'")).with_ann(&[]);
        for _ in 0..60 {
            game.now_ms += 60_000;
            game.run(50);
        }
        let felt = game
            .take::<EffectUseServerPacket>(ann)
            .into_iter()
            .filter_map(|quake| quake.effect_data);
        let felt = felt.map(|EffectUseServerPacketEffectData::Quake(data)| data.quake_strength);
        assert!(
            std::collections::BTreeSet::from_iter(felt).into_iter().eq(strengths),
            "quake {number}"
        );
    }
}

#[test]
fn a_hazard_that_is_turned_off_is_neither_felt_nor_shown() {
    for (effect, key, value) in [
        ("'hp_drain'", "rules.drain_seconds", "0"),
        ("'hp_drain'", "rules.hp_drain", "'0%'"),
        ("'quake4'", "rules.quakes", "[]"),
    ] {
        let setup = TestWorld::town().draw('~', [(5, 5)]).set("rules.spike_ms", 0);
        let (mut game, ann) = setup.map("effect", effect).set(key, value).with_ann(&[]);
        game.packets(ann);
        game.run(30_000);
        let effects = game.names(ann).into_iter().filter(|name| name.starts_with("Effect"));
        assert_eq!((effects.count(), game.hp(ann)), (0, 1000), "{key}");
    }
}
