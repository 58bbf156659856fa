use eolib::protocol::Direction;
use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;

use crate::records::Change;
use crate::sim::SessionId;
use crate::testing::kit::TestGame;
use crate::testing::kit::{NOT_OPEN, TestWorld};

const HALF_AN_HOUR_MS: i64 = 1_800_000;

fn subjects(game: &mut TestGame, reader: SessionId, board: i32) -> Vec<String> {
    game.board(reader, board).unwrap().into_iter().map(|post| post.subject).collect()
}

#[test]
fn a_post_is_cut_and_cleaned_but_keeps_its_lines() {
    let mut game = TestWorld::new().with_guild_hall().start_with_hub();
    let [ann, bo] = game.join(["ann", "bo"]);
    game.post(ann, " ");
    game.post(ann, &format!("a\nb{}", "c".repeat(99)));
    let [post] = &game.board(bo, 1).unwrap()[..] else { panic!() };
    game.send(bo, &BoardTakeClientPacket { board_id: 0, post_id: post.post_id });
    assert_eq!((&*post.author, post.subject.clone()), ("ann", format!("a b{}", "c".repeat(29))));
    assert_eq!(
        (game.one::<BoardPlayerServerPacket>(bo).post_body, game.refusals(ann)),
        ("one\rtwo ".into(), vec!["A post needs a subject.".into()])
    );
}

#[test]
fn an_author_has_two_posts_in_half_an_hour_and_six_in_all() {
    let mut game = TestWorld::new().with_guild_hall().start_with_hub();
    let [ann] = game.join(["ann"]);
    ["1", "2", "x"].into_iter().for_each(|subject| game.post(ann, subject));
    assert_eq!(game.refusals(ann), ["You can post here again in 30 minutes."]);
    for subject in ["3", "4", "5", "6", "y"] {
        game.now_ms += HALF_AN_HOUR_MS;
        game.post(ann, subject);
    }
    assert_eq!(game.refusals(ann), ["You already have 6 posts on this board."]);
    assert_eq!(subjects(&mut game, ann, 1), ["6", "5", "4", "3", "2", "1"]);
}

#[test]
fn a_post_is_taken_down_by_its_author_or_by_an_admin_who_is_logged() {
    let mut game = TestWorld::new().with_guild_hall().start_with_hub();
    let ([ann, bo], guide) = (game.join(["ann", "bo"]), game.join_as("guide", 2));
    ["1", "2"].into_iter().for_each(|subject| game.post(ann, subject));
    let ids = Vec::from_iter(game.board(bo, 1).unwrap().iter().map(|post| post.post_id));
    for (session, post_id) in [(bo, ids[0]), (ann, ids[0]), (ann, ids[0]), (guide, ids[1])] {
        game.board(session, 1);
        game.send(session, &BoardRemoveClientPacket { board_id: 1, post_id });
    }
    assert_eq!(
        [bo, ann].map(|it| game.refusals(it)),
        [["You can take down only your own posts."], ["That post has been taken down."]]
    );
    let logged = game
        .changes()
        .filter_map(|it| if let Change::AdminLog(deed) = it { Some(&*deed.command) } else { None });
    assert_eq!(
        (Vec::from_iter(logged), game.saved().boards.len()),
        (vec!["take down \"1\" by ann from board 1"], 0)
    );
}

#[test]
fn a_board_must_be_in_view_and_closes_with_a_step() {
    let mut game = TestWorld::new().with_guild_hall().start_with_hub();
    let [ann] = game.join(["ann"]);
    assert_eq!([2, 9, 64_000].map(|board| game.board(ann, board)), [const { None }; 3]);
    game.board(ann, 1).unwrap();
    game.walk(ann, Direction::Down);
    game.send(
        ann,
        &BoardCreateClientPacket {
            board_id: 1,
            post_subject: "hi".into(),
            post_body: String::new(),
        },
    );
    game.place(ann, (20, 20));
    assert_eq!(
        (game.board(ann, 1), game.refusals(ann), game.saved().boards.len()),
        (None, vec![NOT_OPEN.into()], 0)
    );
}

#[test]
fn reports_reach_admins_at_once_and_their_board_keeps_the_last_hundred() {
    let mut game = TestWorld::new().with_guild_hall().start_with_hub();
    let ([ann, bo], guide) = (game.join(["ann", "bo"]), game.join_as("guide", 2));
    game.send(
        ann,
        &AdminInteractReportClientPacket { reportee: "bo".into(), message: "rude".into() },
    );
    game.send(ann, &AdminInteractTellClientPacket { message: "again".into() });
    assert_eq!(
        game.one::<AdminInteractReplyServerPacket>(guide).message_type,
        AdminMessageType::Report
    );
    assert_eq!(
        (game.take::<AdminInteractReplyServerPacket>(bo), game.board(bo, 8)),
        (vec![], None)
    );
    assert_eq!(
        [ann, bo].map(|it| game.refusals(it)),
        [["Wait a minute before you write to the admins again."], ["This board is for admins."]]
    );
    assert_eq!(subjects(&mut game, guide, 8), ["[Report] bo"]);
    for _ in 0..100 {
        game.now_ms += 61_000;
        game.send(bo, &AdminInteractTellClientPacket { message: "help".into() });
    }
    let posts = game.board(guide, 8).unwrap();
    let ids = std::collections::BTreeSet::from_iter(posts.iter().map(|post| post.post_id));
    assert!(ids.len() == 100 && posts.iter().all(|post| post.subject == "[Request]"), "{posts:?}");
}
