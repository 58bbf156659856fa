//! Tests of how a request for help reaches a character, whatever that character is doing.

use super::HelpStep;
use crate::records::*;
use crate::sim::SessionId;
use crate::testing::kit::{GOLD, PURSE, TestGame, TestWorld};

const ACCOUNT: i32 = 7;

fn gift(amount: i64) -> OpenRequest {
    let request = HelpRequest {
        key: "key".into(),
        author: "cy".into(),
        level: 4,
        character: "ann".into(),
        help: Help::Give { item: "gold".into(), amount },
        reason: "lost".into(),
    };
    let record = CharacterRecord { id: 1, name: "ann".into(), ..CharacterRecord::default() };
    OpenRequest {
        request,
        subject: Ok(Subject { account: ACCOUNT, record, is_deleted: false, account_size: 1 }),
    }
}

fn with_ann_playing() -> (TestGame, SessionId) {
    let mut game = TestWorld::new().start_with_hub();
    let [ann] = game.join(["ann"]);
    game.hub().lease(ann, ACCOUNT).unwrap();
    (game, ann)
}

fn verdicts(game: &TestGame) -> Vec<Verdict> {
    let verdict = |change: &Change| match change {
        Change::Helped { verdict, .. } => Some(verdict.clone()),
        _ => None,
    };
    game.batches.iter().flatten().filter_map(verdict).collect()
}

#[test]
fn a_request_that_is_taken_again_while_its_order_is_on_the_way_is_done_once_in_one_batch() {
    let (mut game, ann) = with_ann_playing();
    for _ in 0..3 {
        assert!(matches!(game.with_hub(|hub| hub.give_help(gift(5))), HelpStep::Wait));
    }
    game.settle();
    assert_eq!(game.character(ann).holdings.amount(GOLD), PURSE + 5);
    assert_eq!(verdicts(&game), [Ok("Gave ann 5 Gold.".into())]);
    let [(number, row)] = &game.moves[..] else { panic!("{:?}", game.moves) };
    assert_eq!(row.why, Cause::Admin.noted("cy: lost".into()));
    let batch = &game.batches[*number as usize - 1][..];
    assert!(matches!(batch, [Change::Holding { .. }, Change::AdminLog(_), Change::Helped { .. }]));
}

#[test]
fn a_request_whose_player_has_left_is_read_again_before_it_is_saved_without_them() {
    let (mut game, ann) = with_ann_playing();
    game.with_hub(|hub| hub.give_help(gift(5)));
    game.with_hub(|hub| hub.disconnect(ann));
    assert!(matches!(game.with_hub(|hub| hub.give_help(gift(5))), HelpStep::Wait));
    assert!(matches!(game.with_hub(|hub| hub.give_help(gift(5))), HelpStep::Ask(_)));
}

#[test]
fn a_menu_is_read_again_after_a_change_and_a_request_waits_for_one_who_is_entering() {
    let mut game = TestWorld::new().start_with_hub();
    let session = game.hub().connect(None).unwrap().session;
    game.hub().lease(session, ACCOUNT).unwrap();
    assert!(matches!(game.with_hub(|hub| hub.give_help(gift(5))), HelpStep::Ask(_)));
    assert!(game.hub().must_read_menu_again(session, true));
    assert!(!game.hub().must_read_menu_again(session, true));
    assert!(matches!(game.with_hub(|hub| hub.give_help(gift(5))), HelpStep::Wait));
}

#[test]
fn an_admin_helps_only_themselves_and_those_whom_they_outrank() {
    for (author, admin, is_done) in [("cy", 3, true), ("cy", 4, false), ("ann", 4, true)] {
        let ((mut game, _), mut open) = (with_ann_playing(), gift(5));
        (open.request.author, open.subject.as_mut().unwrap().record.admin) = (author.into(), admin);
        game.with_hub(|hub| hub.give_help(open));
        game.settle();
        assert_eq!(Vec::from_iter(verdicts(&game).iter().map(Result::is_ok)), [is_done]);
    }
}

#[test]
fn a_request_that_may_have_been_read_before_a_deletion_is_read_again() {
    let (mut game, mut open) = (TestWorld::new().start_with_hub(), gift(1));
    let session = game.hub().connect(None).unwrap().session;
    game.hub().lease(session, ACCOUNT).unwrap();
    game.with_hub(|hub| hub.forget(session, "ann"));
    open.request.help = Help::Rename { name: "hanna".into() };
    assert!(matches!(game.with_hub(|hub| hub.give_help(open)), HelpStep::Wait));
    assert_eq!(verdicts(&game), []);
}

#[test]
fn restoring_a_character_gives_nobody_an_admin_level() {
    for admin in [3, 5] {
        let (mut game, mut open) = (TestWorld::new().start_with_hub(), gift(1));
        (open.request.author, open.request.help) = ("ann".into(), Help::Restore { name: None });
        let subject = open.subject.as_mut().unwrap();
        (subject.is_deleted, subject.record.admin) = (true, admin);
        match game.with_hub(|hub| hub.give_help(open)) {
            HelpStep::Ask(Query::Help(HelpQuery::SaveIfUnchanged { batch, .. })) if admin == 3 => {
                assert!(matches!(&batch[0], Change::Restore { record, .. } if record.admin == 0))
            }
            _ => assert_eq!(
                (admin, verdicts(&game)),
                (5, vec![Err("you do not outrank ann".into())])
            ),
        }
    }
}
