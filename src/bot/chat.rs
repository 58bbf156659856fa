//! Chat on every channel, commands, and finding out who is online.

use eolib::protocol::net::client::*;
use eolib::protocol::net::server::{InitInitServerPacketReplyCodeData as InitData, *};

use super::{Bot, Result};
use crate::protocol::{REFUSED, Raw};

impl Bot {
    /// Speaks in local chat.
    pub async fn say(&mut self, message: &str) -> Result<()> {
        self.gesture(&TalkReportClientPacket { message: message.into() }).await.map(drop)
    }

    /// Whispers to one player, on any map. The server answers only a failure, with `Talk_Reply`,
    /// and this verb does not wait for that.
    pub async fn whisper(&mut self, player: &str, message: &str) -> Result<()> {
        let line = TalkTellClientPacket { name: player.to_lowercase(), message: message.into() };
        self.gesture(&line).await.map(drop)
    }

    /// Speaks in party chat.
    pub async fn say_to_party(&mut self, message: &str) -> Result<()> {
        self.gesture(&TalkOpenClientPacket { message: message.into() }).await.map(drop)
    }

    /// Speaks in guild chat.
    pub async fn say_to_guild(&mut self, message: &str) -> Result<()> {
        self.gesture(&TalkRequestClientPacket { message: message.into() }).await.map(drop)
    }

    /// Runs an admin's command, written without its `$`, and fails if tilekeep refuses it. Returns
    /// the first line of the server's answer, and any lines that follow within a moment.
    pub async fn command(&mut self, line: &str) -> Result<Vec<String>> {
        let mark = self.gesture(&TalkReportClientPacket { message: format!("${line}") }).await?;
        let mut lines = vec![self.reply::<TalkServerServerPacket>(mark).await?.message];
        self.rest().await?;
        let next =
            || self.with_client(|client| client.take(mark, Raw::read::<TalkServerServerPacket>));
        lines.extend(std::iter::from_fn(next).map(|line| line.message));
        match lines.iter().find_map(|answer| answer.strip_prefix(REFUSED)) {
            Some(cause) => Err(self.fail(format!("${line} was refused: {cause}"))),
            None => Ok(lines),
        }
    }

    /// Speaks in global chat.
    pub async fn say_to_all(&mut self, message: &str) -> Result<()> {
        self.gesture(&TalkMsgClientPacket { message: message.into() }).await.map(drop)
    }

    /// Allows or blocks whispers to the bot. The protocol does not confirm this.
    pub async fn allow_whispers(&mut self, allowed: bool) -> Result<()> {
        match allowed {
            true => self.gesture(&GlobalRemoveClientPacket {}).await?,
            false => self.gesture(&GlobalPlayerClientPacket {}).await?,
        };
        // The pause lets the server apply this before another bot's next line.
        self.rest().await
    }

    /// Opens or closes the global chat tab. A bot opens it on entering the game, as eoweb does. The
    /// protocol does not confirm this.
    pub async fn listen_to_global(&mut self, listening: bool) -> Result<()> {
        match listening {
            true => self.gesture(&GlobalOpenClientPacket {}).await?,
            false => self.gesture(&GlobalCloseClientPacket {}).await?,
        };
        self.rest().await
    }

    /// Returns the names on the online list, in the server's order.
    pub async fn who_is_online(&mut self) -> Result<Vec<String>> {
        let list = |raw: &Raw| match raw.read::<InitInitServerPacket>()?.reply_code_data? {
            InitData::PlayersList(data) => Some(data.players_list.players),
            _ => None,
        };
        let players = self.ask_for(&PlayersRequestClientPacket {}, list).await?;
        Ok(players.into_iter().map(|player| player.name).collect())
    }

    /// Looks for a player, as `#find` does. Returns `None` if they are offline, or else whether
    /// they are on the bot's map.
    pub async fn find(&mut self, player: &str) -> Result<Option<bool>> {
        let whereabouts = |raw: &Raw| {
            (raw.is::<PlayersPingServerPacket>().then_some(None))
                .or(raw.is::<PlayersPongServerPacket>().then_some(Some(true)))
                .or(raw.is::<PlayersNet242ServerPacket>().then_some(Some(false)))
        };
        self.ask_for(&PlayersAcceptClientPacket { name: player.into() }, whereabouts).await
    }
}
