//! The map's side of message boards: it checks that a player has a board open. The hub keeps the
//! posts.

#[cfg(test)]
mod tests;

use eolib::protocol::map::MapTileSpec;
use eolib::protocol::net::PacketAction as A;
use eolib::protocol::net::client::*;
use serde::{Deserialize, Serialize};

use crate::content::commands::Verb;
use crate::content::notice;
use crate::protocol::geometry::sees;
use crate::protocol::{Malformed, Raw};
use crate::sim::SessionId;
use crate::sim::scene::{BoardRequest, HubRequest, Outcome, Refusal, Scene, refuse};

pub const BOARDS: std::ops::RangeInclusive<i32> = 1..=8;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    Open {
        board: i32,
    },
    /// A request about the open board. The packet's board number is ignored, since clients differ
    /// in how they number boards.
    Ask(#[serde(skip)] BoardRequest),
}

impl Request {
    pub fn parse(raw: &Raw) -> Result<Option<Self>, Malformed> {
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

pub fn handle(scene: &mut Scene, session: SessionId, request: Request) -> Outcome {
    let player = scene.player(session)?;
    match request {
        Request::Open { board } if BOARDS.contains(&board) => {
            let wanted = MapTileSpec::from(i32::from(MapTileSpec::Board1) + board - 1);
            if !scene
                .map
                .fixtures
                .specs()
                .any(|(tile, it)| it == wanted && sees(player.tile(), tile))
            {
                return Err(Refusal::Ignored);
            }
            if board == scene.content.rules.society.report_board
                && !scene.content.command_levels.allow(Verb::Board, player.character.admin)
            {
                return refuse(notice::board_for_admins());
            }
            open(scene, session, board)
        }
        Request::Open { .. } => Err(Refusal::Ignored),
        Request::Ask(request) => {
            let board = player.board.ok_or_else(notice::not_open)?;
            scene.ask_hub(session, HubRequest::Board(board, request));
            Ok(())
        }
    }
}

pub(super) fn open(scene: &mut Scene, session: SessionId, board: i32) -> Outcome {
    scene.players.edit(session)?.board = Some(board);
    scene.ask_hub(session, HubRequest::Board(board, BoardRequest::List));
    Ok(())
}
