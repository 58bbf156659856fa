//! Standing at a board. The hub keeps the posts.

#[cfg(test)]
mod tests;

use eolib::protocol::map::MapTileSpec;
use eolib::protocol::net::PacketAction as A;
use eolib::protocol::net::client::*;
use serde::{Deserialize, Serialize};

use super::effects::Mail;
use super::hub::{BoardRequest, HubRequest};
use super::{MapSim, SessionId};
use crate::content::commands::Verb;
use crate::content::notice;
use crate::protocol::geometry::sees;
use crate::protocol::{Malformed, Raw};

pub(super) const BOARDS: std::ops::RangeInclusive<i32> = 1..=8;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Request {
    Open {
        board: i32,
    },
    /// Of the board that is open, since clients differ in how they number it.
    Ask(#[serde(skip)] BoardRequest),
}

impl Request {
    pub(super) fn parse(raw: &Raw) -> Result<Option<Self>, Malformed> {
        Ok(Some(match raw.action {
            A::Open => Self::Open { board: raw.parse::<BoardOpenClientPacket>(2)?.board_id + 1 },
            A::Take => {
                Self::Ask(BoardRequest::Read { id: raw.parse::<BoardTakeClientPacket>(4)?.post_id })
            }
            A::Remove => Self::Ask(BoardRequest::Remove {
                id: raw.parse::<BoardRemoveClientPacket>(4)?.post_id,
            }),
            A::Create => {
                let BoardCreateClientPacket { post_subject, post_body, .. } = raw.parse(3)?;
                Self::Ask(BoardRequest::Post { subject: post_subject, body: post_body })
            }
            _ => return Ok(None),
        }))
    }
}

impl MapSim {
    pub(super) fn handle_board(&mut self, session: SessionId, request: Request) -> Option<()> {
        let player = self.players.get(&session)?;
        match (request, player.board) {
            (Request::Open { board }, _) if BOARDS.contains(&board) => {
                let wanted = MapTileSpec::from(i32::from(MapTileSpec::Board1) + board - 1);
                self.map
                    .fixtures
                    .specs()
                    .find(|(tile, spec)| *spec == wanted && sees(player.tile(), *tile))?;
                if board == self.content.rules.report_board
                    && !self.content.command_levels.allow(Verb::Board, player.character.admin)
                {
                    return self.refuse(session, notice::board_for_admins());
                }
                self.open_board(session, board)
            }
            (Request::Open { .. }, _) => None,
            (Request::Ask(_), None) => self.refuse(session, notice::not_open()),
            (Request::Ask(request), Some(board)) => {
                self.effects.mail(session, Mail::Hub(HubRequest::Board(board, request)));
                Some(())
            }
        }
    }

    pub(super) fn open_board(&mut self, session: SessionId, board: i32) -> Option<()> {
        self.players.get_mut(&session)?.board = Some(board);
        self.handle_board(session, Request::Ask(BoardRequest::List))
    }
}
