use super::*;
use crate::testing::kit::prelude::*;

fn play(game: &mut TestGame, session: SessionId, track: i32) {
    game.act(session, Action::Music(Request::Open));
    game.act(session, Action::Music(Request::PlayTrack(track)));
}

/// Returns what is spent by a player who asks for the twentieth track every 10 s.
pub fn spent_in_100_s(setup: TestWorld) -> i64 {
    let (mut game, ann) = setup.with_village().with_ann(&[(GOLD, 1000)]);
    for _ in 0..10 {
        play(&mut game, ann, 19);
        game.run(10_000);
    }
    (1000 - game.holds(ann, [GOLD])[0]).into()
}

#[test]
fn a_track_is_heard_all_over_the_map_and_keeps_the_jukebox_busy_though_the_map_empties() {
    let (mut game, ann) = TestWorld::new().with_village().with_ann(&[(GOLD, 100)]);
    let far = game.enter("far", (39, 39));
    play(&mut game, ann, 0);
    game.run(50);
    assert_eq!(game.one::<JukeboxAgreeServerPacket>(ann).gold_amount, 75);
    assert_eq!(game.one::<JukeboxUseServerPacket>(far).track_id, 1);
    [ann, far].into_iter().for_each(|session| game.leave(session));
    let bo = game.enter_holding("bo", (5, 5), &[(GOLD, 100)]);
    play(&mut game, bo, 0);
    assert_eq!(game.one::<JukeboxOpenServerPacket>(bo).jukebox_player, "ann");
    game.one::<JukeboxReplyServerPacket>(bo);
    assert_eq!(game.holds(bo, [GOLD]), [100]);
}

#[test]
fn a_track_that_is_not_paid_for_at_the_jukebox_is_not_played() {
    let (mut game, ann) = TestWorld::new().with_village().with_ann(&[(GOLD, 24)]);
    [-1, 20, 0].into_iter().for_each(|track| play(&mut game, ann, track));
    game.walk(ann, Direction::Down);
    play(&mut game, ann, 0);
    let none = "This jukebox does not have that track.";
    assert_eq!(game.refusals(ann), [none, none, NOT_ENOUGH, NOT_OPEN]);
    let bo = game.enter_holding("bo", (5, 5), &[(GOLD, 25)]);
    game.store = Health::Behind;
    play(&mut game, bo, 0);
    assert_eq!(game.refusals(bo), [CANNOT_SAVE]);
    assert_eq!(game.take::<JukeboxUseServerPacket>(bo), []);
}

#[test]
fn a_bard_needs_the_skill_and_an_instrument_and_keeps_to_a_pace() {
    let (mut game, ann) = TestWorld::new().with_village().with_ann(&[(HARP, 1)]);
    let bo = game.enter_as("bo", (6, 6), |record| {
        record.belongings.spells.insert(1, 0);
        record.items.insert(HARP, 1);
    });
    let note = |note| Action::Music(Request::PlayNote(note));
    game.wear(ann, HARP);
    [ann, bo].into_iter().for_each(|session| game.act(session, note(1)));
    assert_eq!(game.refusals(ann), ["You have not learned to play."]);
    assert_eq!(game.refusals(bo), ["You need an instrument in your hand."]);
    game.wear(bo, HARP);
    game.run(1000);
    [0, 37].into_iter().chain(1..=36).for_each(|number| game.act(bo, note(number)));
    game.run(NOTE_MS);
    [35, 36].into_iter().for_each(|number| game.act(bo, note(number)));
    game.run(50);
    let heard = game.take::<JukeboxMsgServerPacket>(ann);
    assert_eq!(Vec::from_iter(heard.iter().map(|it| it.note_id)), [1, 2, 3, 4, 5, 35]);
    assert_eq!((heard[0].instrument_id, game.take::<JukeboxMsgServerPacket>(bo)), (49, vec![]));
}
