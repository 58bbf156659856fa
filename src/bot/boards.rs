//! Boards. Each verb opens board 1 to 8 afresh, which must be in view.

use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;

use super::{Bot, Result};

impl Bot {
    /// Returns the posts on a board, newest first. Boards are numbered from 1 to 8, and the board
    /// must be in view.
    pub async fn read_board(&mut self, board: i32) -> Result<Vec<BoardPostListing>> {
        let request = BoardOpenClientPacket { board_id: board.saturating_sub(1) };
        Ok(self.ask::<BoardOpenServerPacket>(&request).await?.posts)
    }

    /// Opens a board that is in view, and adds a post to it.
    pub async fn post(&mut self, board: i32, subject: &str, body: &str) -> Result<()> {
        self.read_board(board).await?;
        let request = BoardCreateClientPacket {
            board_id: board,
            post_subject: subject.into(),
            post_body: body.into(),
        };
        self.ask::<BoardOpenServerPacket>(&request).await.map(drop)
    }

    /// Opens a board that is in view, and returns the body of the newest post with this subject.
    pub async fn read_post(&mut self, board: i32, subject: &str) -> Result<String> {
        let post_id = self.post_id(board, subject).await?;
        let request = BoardTakeClientPacket { board_id: board, post_id };
        Ok(self.ask::<BoardPlayerServerPacket>(&request).await?.post_body)
    }

    /// Opens a board that is in view, and removes the newest post with this subject.
    pub async fn remove_post(&mut self, board: i32, subject: &str) -> Result<()> {
        let post_id = self.post_id(board, subject).await?;
        let request = BoardRemoveClientPacket { board_id: board, post_id };
        self.ask::<BoardOpenServerPacket>(&request).await.map(drop)
    }

    async fn post_id(&mut self, board: i32, subject: &str) -> Result<i32> {
        let found = self.read_board(board).await?.into_iter().find(|post| post.subject == subject);
        found
            .map(|post| post.post_id)
            .ok_or_else(|| self.fail(format!("board {board} has no post {subject:?}")))
    }
}
