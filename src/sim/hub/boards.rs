//! The posts on the boards, and what players write to the admins.

use eolib::protocol::net::server::{
    AdminInteractReplyServerPacketMessageTypeData as Data,
    AdminInteractReplyServerPacketMessageTypeDataMessage as MessageData,
    AdminInteractReplyServerPacketMessageTypeDataReport as ReportData, *,
};

use super::Hub;
use crate::content::commands::Verb;
use crate::content::notice::{self, Notice};
use crate::content::settings::MAX_POSTS;
use crate::protocol::{MAX_SAFE_SHORT, text};
use crate::records::{Post, SocietyChange};
use crate::sim::SessionId;
use crate::sim::limits::{BODY_CHARS, NAME_CHARS, SUBJECT_CHARS};
use crate::sim::scene::{BoardRequest, Outcome, Refusal, refuse};

/// A post's age is cut to this length, so that a full board fits in a packet in any wording.
const AGE_CHARS: usize = 32;

const KEPT_REPORTS: usize = 100;
const REPORT_AGAIN_MS: i64 = 60_000;
const REPORT_CHARS: usize = 500;

/// Returns the id by which clients know a post.
fn id_of(number: i64) -> i32 {
    1 + number.rem_euclid(MAX_SAFE_SHORT.into()) as i32
}

/// Says a post's age in its largest unit.
fn age(ms: i64) -> Notice {
    let minutes = ms / 60_000;
    let (hours, days, weeks) = (minutes / 60, minutes / (24 * 60), minutes / (7 * 24 * 60));
    match (weeks, days, hours, minutes) {
        (2.., ..) => notice::weeks_ago(weeks),
        (1, ..) => notice::a_week_ago(),
        (_, 2.., ..) => notice::days_ago(days),
        (_, 1, ..) => notice::a_day_ago(),
        (.., 2.., _) => notice::hours_ago(hours),
        (.., 1, _) => notice::an_hour_ago(),
        (.., 2..) => notice::minutes_ago(minutes),
        (.., 1) => notice::a_minute_ago(),
        _ => notice::just_now(),
    }
}

impl Hub {
    pub(super) fn handle_board(
        &mut self,
        session: SessionId,
        board: i32,
        request: BoardRequest,
    ) -> Outcome {
        match request {
            BoardRequest::List => {}
            BoardRequest::Read { id } => {
                let post_body = self.require_post(board, id)?.1.body;
                self.send([session], &BoardPlayerServerPacket { post_id: id, post_body });
                return Ok(());
            }
            BoardRequest::Remove { id } => self.remove_post(session, board, id)?,
            BoardRequest::Post { subject, body } => {
                self.write_post(session, board, &subject, &body)?
            }
        }
        let newest = self.posts(board).rev().take(MAX_POSTS);
        let posts = newest.map(|(number, post)| BoardPostListing {
            post_id: id_of(number),
            author: post.author.clone(),
            subject: self.listed_subject(post),
        });
        self.send([session], &BoardOpenServerPacket { board_id: board, posts: posts.collect() });
        Ok(())
    }

    fn listed_subject(&self, Post { subject, at_ms, .. }: &Post) -> String {
        if !self.rules().board_shows_ages {
            return subject.clone();
        }
        let age = self.words(&age(self.context.now_ms.saturating_sub(*at_ms)));
        format!("{subject} ({})", text::clean(&age, AGE_CHARS))
    }

    /// Returns a board's posts, oldest first, each with its number.
    fn posts(&self, board: i32) -> impl DoubleEndedIterator<Item = (i64, &Post)> {
        self.society.boards.get(&board).into_iter().flatten().map(|(number, post)| (*number, post))
    }

    fn require_post(&self, board: i32, id: i32) -> Outcome<(i64, Post)> {
        let found = self.posts(board).find(|(number, _)| id_of(*number) == id);
        let (number, post) = found.ok_or_else(notice::post_is_gone)?;
        Ok((number, post.clone()))
    }

    fn remove_post(&mut self, session: SessionId, board: i32, id: i32) -> Outcome {
        let (number, post) = self.require_post(board, id)?;
        let admin = match post.author == self.name(session)? {
            true => None,
            false => Some(self.author_of(session, Verb::Board).ok_or_else(notice::not_your_post)?),
        };
        self.can_save()?;
        self.save_change(session, SocietyChange::Unpost { board, number });
        if let Some(admin) = admin {
            let line =
                format!("take down {:?} by {} from board {board}", post.subject, post.author);
            self.log_command(&admin, line, None);
        }
        Ok(())
    }

    fn write_post(&mut self, session: SessionId, board: i32, subject: &str, body: &str) -> Outcome {
        self.require_unmuted(session)?;
        self.limit_rate(session)?;
        self.can_save()?;
        let (author, now_ms, rules) = (self.name(session)?, self.context.now_ms, self.rules());
        let own = Vec::from_iter(
            self.posts(board).filter(|(_, post)| post.author == author).map(|(_, post)| post.at_ms),
        );
        let waits_for = own.iter().rev().nth(rules.board_recent_posts - 1);
        let wait_ms =
            waits_for.map_or(0, |at_ms| at_ms.saturating_add(rules.board_recent_ms - now_ms));
        let subject = text::clean(subject.trim(), SUBJECT_CHARS);
        if subject.trim().is_empty() {
            return refuse(notice::post_is_empty());
        }
        if own.len() >= rules.board_posts_per_author {
            return refuse(notice::too_many_posts(own.len()));
        }
        if wait_ms > 0 {
            return refuse(notice::posted_too_soon((wait_ms - 1) / 60_000 + 1));
        }
        self.add_post(session, board, subject, text::clean_lines(body, BODY_CHARS))
    }

    /// Adds a post, and removes the oldest from a full board.
    fn add_post(
        &mut self,
        session: SessionId,
        board: i32,
        subject: String,
        body: String,
    ) -> Outcome {
        let (at_ms, rules) = (self.context.now_ms, self.rules());
        let most = if board == rules.report_board { KEPT_REPORTS } else { rules.board_posts };
        let numbers = Vec::from_iter(self.posts(board).map(|(number, _)| number));
        // Numbers follow the clock, so that a new post does not take the id of one just taken down.
        let first = numbers.last().map_or(0, |last| last.saturating_add(1)).max(at_ms);
        let number =
            (first..i64::MAX).find(|new| numbers.iter().all(|old| id_of(*old) != id_of(*new)));
        let number = number.ok_or(Refusal::Ignored)?;
        for &number in numbers.iter().rev().skip(most - 1) {
            self.save_change(session, SocietyChange::Unpost { board, number });
        }
        let post = Post { author: self.name(session)?.into(), subject, body, at_ms };
        self.save_change(session, SocietyChange::Post { board, number, post });
        Ok(())
    }

    /// Sends the admins a request for help, or a report of the player that `about` names. Muted
    /// players may send one too.
    pub(super) fn write_to_admins(
        &mut self,
        session: SessionId,
        about: Option<String>,
        message: &str,
    ) -> Outcome {
        let (player_name, now_ms) = (self.name(session)?.to_owned(), self.context.now_ms);
        let board = self.rules().report_board;
        if self.posts(board).any(|(_, post)| {
            post.author == player_name
                && (now_ms - REPORT_AGAIN_MS + 1..=now_ms).contains(&post.at_ms)
        }) {
            return refuse(notice::report_too_soon());
        }
        self.can_save()?;
        let message = text::clean(message, REPORT_CHARS);
        let about = about.map(|name| text::clean(name.trim(), NAME_CHARS));
        let subject = about.as_ref().map_or("[Request]".into(), |name| format!("[Report] {name}"));
        let posted = self.add_post(session, board, subject, message.clone());
        self.explain(session, posted);

        // eoweb does not know the packet that follows.
        self.notify(self.admins(), &notice::report_came(&player_name));
        let (message_type, data) = match about {
            Some(reportee_name) => {
                let data = ReportData { player_name, message, reportee_name };
                (AdminMessageType::Report, Data::Report(data))
            }
            None => {
                (AdminMessageType::Message, Data::Message(MessageData { player_name, message }))
            }
        };
        let packet = AdminInteractReplyServerPacket { message_type, message_type_data: Some(data) };
        self.send(self.admins(), &packet);
        self.tell([session], &notice::report_sent());
        Ok(())
    }
}
