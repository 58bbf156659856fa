use super::Request;
use crate::testing::kit::prelude::*;

fn pupil(level: i32, points: i32) -> (TestGame, SessionId, i32) {
    let mut game = TestWorld::town().start();
    let ann = game.enter_as("ann", (5, 5), |record| {
        (record.progress.level, record.progress.stat_points, record.progress.skill_points) =
            (level, points, points);
        record.items = [(GOLD, 15), (ROBE, 1)].into();
    });
    let dialog = game.talk(ann, SAGE);
    (game, ann, dialog)
}

fn ask(game: &mut TestGame, session: SessionId, requests: &[Request]) {
    requests.iter().for_each(|request| game.act(session, Action::Training(*request)));
}

#[test]
fn a_point_buys_a_stat_or_a_level_of_a_known_spell() {
    let (mut game, ann, dialog) = pupil(0, 1);
    let (stat, spell) = (Request::RaiseStat(0), Request::RaiseSpell(MEND));
    ask(&mut game, ann, &[stat, stat, spell, Request::Learn { dialog, spell: MEND }, spell, spell]);
    let (raised, trained) = (
        game.one::<StatSkillPlayerServerPacket>(ann),
        game.one::<StatSkillAcceptServerPacket>(ann),
    );
    assert_eq!(
        (raised.stat_points, raised.stats.base_stats.str, raised.stats.max_weight),
        (0, 1, 71)
    );
    assert_eq!((trained.skill_points, trained.spell.level), (0, 1));
    assert_eq!(game.refusals(ann), ["You have no points to spend."; 2]);
}

#[test]
fn learning_checks_price_level_class_stats_and_earlier_spells() {
    let (mut novice, ann, dialog) = pupil(0, 0);
    let [mend, spark, rally] = [MEND, SPARK, RALLY].map(|spell| Request::Learn { dialog, spell });
    ask(
        &mut novice,
        ann,
        &[spark, rally, mend, mend, Request::Forget { dialog, spell: MEND }, mend],
    );
    assert_eq!(novice.refusals(ann), ["You need level 1.", "You know that already.", NOT_ENOUGH]);
    assert_eq!(
        novice.one::<StatSkillReplyServerPacket>(ann).reply_code,
        SkillMasterReply::WrongClass
    );
    assert_eq!((novice.holds(ann, [GOLD]), novice.character(ann).knows(MEND)), ([5], false));

    let (mut game, ann, _) = pupil(1, 1);
    ask(&mut game, ann, &[spark, Request::RaiseStat(2), spark, mend, spark]);
    assert_eq!(game.refusals(ann), ["You need 1 wisdom.", "You must know Mend first."]);
    assert!(game.character(ann).knows(SPARK));
}

#[test]
fn a_reset_returns_every_point_once_gear_that_needs_stats_is_off() {
    let (mut game, ann, dialog) = pupil(2, 7);
    let (str, reset) = (Request::RaiseStat(0), Request::Reset { dialog });
    ask(
        &mut game,
        ann,
        &[str, str, str, Request::Learn { dialog, spell: MEND }, Request::RaiseSpell(MEND)],
    );
    game.wear(ann, ROBE);
    ask(&mut game, ann, &[reset]);
    assert_eq!(
        game.one::<StatSkillReplyServerPacket>(ann).reply_code,
        SkillMasterReply::RemoveItems
    );
    game.act(
        ann,
        Action::Gear(crate::sim::economy::gear::Request::TakeOff { item: ROBE, side: 0 }),
    );
    ask(&mut game, ann, &[reset, reset]);
    // It had one stat point more than its levels gave, and one skill point less.
    let stats = game.take::<StatSkillJunkServerPacket>(ann).remove(1).stats;
    assert_eq!(
        (stats.stat_points, stats.skill_points, stats.base.str, game.character(ann).knows(MEND)),
        (7, 8, 0, false)
    );
}

#[test]
fn nothing_changes_while_the_store_is_behind_or_after_walking_off() {
    let (mut game, ann, dialog) = pupil(2, 7);
    let requests = [
        Request::Learn { dialog, spell: MEND },
        Request::Forget { dialog, spell: MEND },
        Request::Reset { dialog },
    ];
    game.store = Health::Behind;
    game.batches.clear();
    ask(&mut game, ann, &[&requests[..], &[Request::RaiseStat(0)]].concat());
    assert_eq!(game.refusals(ann), [CANNOT_SAVE; 4]);
    game.store = Health::Keeping;
    game.step(ann, Direction::Down);
    ask(&mut game, ann, &requests);
    assert_eq!((game.refusals(ann), game.batches.len()), (vec![NOT_OPEN.into(); 3], 0));
}
