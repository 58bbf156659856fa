//! The posts on the boards, and what players write to the admins.

use eolib::protocol::net::server::{AdminInteractReplyServerPacketMessageTypeData as Data, *};

use super::Hub;
use crate::content::commands::Verb;
use crate::content::notice;
use crate::content::settings::MAX_POSTS;
use crate::protocol::{MAX_SAFE_SHORT, text};
use crate::records::{Post, SocietyChange};
use crate::sim::SessionId;
use crate::sim::limits::{BODY_CHARS, NAME_CHARS, SUBJECT_CHARS};
use crate::sim::scene::BoardRequest;

const RECENT_MS: i64 = 30 * 60_000;

const KEPT_REPORTS: usize = 100;
const REPORT_AGAIN_MS: i64 = 60_000;
const REPORT_CHARS: usize = 500;

/// What clients know a post by.
fn id_of(number: i64) -> i32 {
    1 + number.rem_euclid(MAX_SAFE_SHORT.into()) as i32
}

impl Hub {
    pub(super) fn handle_board(
        &mut self,
        session: SessionId,
        board: i32,
        request: BoardRequest,
    ) -> Option<()> {
        match request {
            BoardRequest::List => {}
            BoardRequest::Read { id } => {
                let post_body = self.require_post(session, board, id)?.1.body;
                return self.send([session], &BoardPlayerServerPacket { post_id: id, post_body });
            }
            BoardRequest::Remove { id } => self.remove_post(session, board, id)?,
            BoardRequest::Post { subject, body } => {
                self.write_post(session, board, &subject, &body)?
            }
        }
        let posts =
            self.posts(board).rev().take(MAX_POSTS).map(|(number, post)| BoardPostListing {
                post_id: id_of(number),
                author: post.author.clone(),
                subject: post.subject.clone(),
            });
        self.send([session], &BoardOpenServerPacket { board_id: board, posts: posts.collect() })
    }

    /// Oldest first, each with its number.
    fn posts(&self, board: i32) -> impl DoubleEndedIterator<Item = (i64, &Post)> {
        self.society.boards.get(&board).into_iter().flatten().map(|(number, post)| (*number, post))
    }

    fn require_post(&mut self, session: SessionId, board: i32, id: i32) -> Option<(i64, Post)> {
        let found = self.posts(board).find(|(number, _)| id_of(*number) == id);
        found
            .map(|(number, post)| (number, post.clone()))
            .or_else(|| self.refuse(session, notice::post_is_gone()))
    }

    fn remove_post(&mut self, session: SessionId, board: i32, id: i32) -> Option<()> {
        let (number, post) = self.require_post(session, board, id)?;
        let is_own = post.author == self.name(session)?;
        if !is_own && !self.may_use(session, Verb::Board) {
            return self.refuse(session, notice::not_your_post());
        }
        self.can_save(session)?;
        self.save_change(session, SocietyChange::Unpost { board, number });
        if !is_own {
            let line =
                format!("take down {:?} by {} from board {board}", post.subject, post.author);
            self.log_command(&self.author(session)?, line, None);
        }
        Some(())
    }

    fn write_post(
        &mut self,
        session: SessionId,
        board: i32,
        subject: &str,
        body: &str,
    ) -> Option<()> {
        self.require_a_voice(session)?;
        self.may_ask(session)?;
        self.can_save(session)?;
        let (author, now_ms, rules) =
            (self.name(session)?, self.context.now_ms, &self.context.content.rules);
        let own = Vec::from_iter(
            self.posts(board).filter(|(_, post)| post.author == author).map(|(_, post)| post.at_ms),
        );
        let waits_for = own.iter().rev().nth(rules.board_recent_posts - 1);
        let wait_ms = waits_for.map_or(0, |at_ms| at_ms.saturating_add(RECENT_MS - now_ms));
        let subject = text::clean(subject.trim(), SUBJECT_CHARS);
        let refusal = match () {
            () if subject.trim().is_empty() => notice::post_is_empty(),
            () if own.len() >= rules.board_posts_per_author => notice::too_many_posts(own.len()),
            () if wait_ms > 0 => notice::posted_too_soon((wait_ms - 1) / 60_000 + 1),
            () => return self.pin(session, board, subject, text::clean_lines(body, BODY_CHARS)),
        };
        self.refuse(session, refusal)
    }

    /// Pushes the oldest off a full board.
    fn pin(&mut self, session: SessionId, board: i32, subject: String, body: String) -> Option<()> {
        let (at_ms, rules) = (self.context.now_ms, &self.context.content.rules);
        let most = if board == rules.report_board { KEPT_REPORTS } else { rules.board_posts };
        let numbers = Vec::from_iter(self.posts(board).map(|(number, _)| number));
        // By the clock, so that a new post does not take the id of one just taken down.
        let first = numbers.last().map_or(0, |last| last.saturating_add(1)).max(at_ms);
        let number =
            (first..i64::MAX).find(|new| numbers.iter().all(|old| id_of(*old) != id_of(*new)))?;
        for &number in numbers.iter().rev().skip(most - 1) {
            self.save_change(session, SocietyChange::Unpost { board, number });
        }
        let post = Post { author: self.name(session)?.into(), subject, body, at_ms };
        self.save_change(session, SocietyChange::Post { board, number, post });
        Some(())
    }

    /// A request for help, or with `about` a report of a player. Even the muted may send one.
    pub(super) fn write_to_admins(
        &mut self,
        session: SessionId,
        about: Option<String>,
        message: &str,
    ) -> Option<()> {
        let (player_name, now_ms) = (self.name(session)?.to_owned(), self.context.now_ms);
        let board = self.context.content.rules.report_board;
        if self.posts(board).any(|(_, post)| {
            post.author == player_name
                && (now_ms - REPORT_AGAIN_MS + 1..=now_ms).contains(&post.at_ms)
        }) {
            return self.refuse(session, notice::report_too_soon());
        }
        self.can_save(session)?;
        let message = text::clean(message, REPORT_CHARS);
        let about = about.map(|name| text::clean(name.trim(), NAME_CHARS));
        let subject = about.as_ref().map_or("[Request]".into(), |name| format!("[Report] {name}"));
        self.pin(session, board, subject, message.clone());

        // eoweb does not know the packet that follows.
        let hint =
            MessageOpenServerPacket { message: self.words(&notice::report_came(&player_name)) };
        self.send(self.admins(), &hint);
        let (message_type, data) = match about {
            Some(reportee_name) => (
                AdminMessageType::Report,
                Data::Report(AdminInteractReplyServerPacketMessageTypeDataReport {
                    player_name,
                    message,
                    reportee_name,
                }),
            ),
            None => (
                AdminMessageType::Message,
                Data::Message(AdminInteractReplyServerPacketMessageTypeDataMessage {
                    player_name,
                    message,
                }),
            ),
        };
        self.send(
            self.admins(),
            &AdminInteractReplyServerPacket { message_type, message_type_data: Some(data) },
        );
        self.proclaim([session], &notice::report_sent())
    }
}
