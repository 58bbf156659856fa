use super::*;
use crate::sim::town::inn::tests::{HARP, village};
use crate::testing::town::*;

fn play(stage: &mut Stage, session: SessionId, track: i32) {
    stage.act(session, Action::Music(Request::Open));
    stage.act(session, Action::Music(Request::PlayTrack(track)));
}

/// By one who asks for the twentieth track every 10 s.
pub fn spent_in_100_s(setup: TestWorld) -> i64 {
    let (mut stage, ann) = village(setup).with_ann(&[(GOLD, 1000)]);
    for _ in 0..10 {
        play(&mut stage, ann, 19);
        stage.run(10_000);
    }
    (1000 - stage.holds(ann, [GOLD])[0]).into()
}

#[test]
fn a_track_is_heard_all_over_the_map_and_keeps_the_jukebox_busy_though_the_map_empties() {
    let (mut stage, ann) = village(TestWorld::new()).with_ann(&[(GOLD, 100)]);
    let far = stage.enter("far", (39, 39));
    play(&mut stage, ann, 0);
    stage.run(50);
    assert_eq!(stage.one::<JukeboxAgreeServerPacket>(ann).gold_amount, 75);
    assert_eq!(stage.one::<JukeboxUseServerPacket>(far).track_id, 1);
    [ann, far].into_iter().for_each(|session| stage.leave(session));
    let bo = stage.enter_holding("bo", (5, 5), &[(GOLD, 100)]);
    play(&mut stage, bo, 0);
    assert_eq!(stage.one::<JukeboxOpenServerPacket>(bo).jukebox_player, "ann");
    stage.one::<JukeboxReplyServerPacket>(bo);
    assert_eq!(stage.holds(bo, [GOLD]), [100]);
}

#[test]
fn a_track_that_is_not_paid_for_at_the_jukebox_is_not_played() {
    let (mut stage, ann) = village(TestWorld::new()).with_ann(&[(GOLD, 24)]);
    [-1, 20, 0].into_iter().for_each(|track| play(&mut stage, ann, track));
    stage.walk(ann, Direction::Down);
    play(&mut stage, ann, 0);
    let none = "This jukebox does not have that track.";
    assert_eq!(stage.refusals(ann), [none, none, SHORT, NOT_OPEN]);
    let bo = stage.enter_holding("bo", (5, 5), &[(GOLD, 25)]);
    stage.store = Health::Behind;
    play(&mut stage, bo, 0);
    assert_eq!(stage.refusals(bo), [BEHIND]);
    assert_eq!(stage.take::<JukeboxUseServerPacket>(bo), []);
}

#[test]
fn a_bard_needs_the_skill_and_an_instrument_and_keeps_to_a_pace() {
    let (mut stage, ann) = village(TestWorld::new()).with_ann(&[(HARP, 1)]);
    let bo = stage.enter_as("bo", (6, 6), |record| {
        record.belongings.spells.insert(1, 0);
        record.items.insert(HARP, 1);
    });
    let note = |note| Action::Music(Request::PlayNote(note));
    stage.wear(ann, HARP);
    [ann, bo].into_iter().for_each(|session| stage.act(session, note(1)));
    assert_eq!(stage.refusals(ann), ["You have not learned to play."]);
    assert_eq!(stage.refusals(bo), ["You need an instrument in your hand."]);
    stage.wear(bo, HARP);
    stage.run(1000);
    [0, 37].into_iter().chain(1..=36).for_each(|number| stage.act(bo, note(number)));
    stage.run(NOTE_MS);
    [35, 36].into_iter().for_each(|number| stage.act(bo, note(number)));
    stage.run(50);
    let heard = stage.take::<JukeboxMsgServerPacket>(ann);
    assert_eq!(Vec::from_iter(heard.iter().map(|it| it.note_id)), [1, 2, 3, 4, 5, 35]);
    assert_eq!((heard[0].instrument_id, stage.take::<JukeboxMsgServerPacket>(bo)), (49, vec![]));
}
