//! Guilds. Each verb that names a guild master opens the nearest one's window afresh.

use eolib::protocol::net::client::*;
use eolib::protocol::net::server::{GuildReplyServerPacketReplyCodeData as Data, *};

use super::{Bot, Result};
use crate::protocol::Raw;

/// Picks out a reply with this code.
fn replied(code: GuildReply) -> impl Fn(&Raw) -> Option<()> {
    move |raw| (raw.read::<GuildReplyServerPacket>()?.reply_code == code).then_some(())
}

/// The replies that refuse something, by the protocol's name for them.
pub(super) fn refusal(raw: &Raw) -> Option<String> {
    use GuildReply::*;
    match raw.read::<GuildReplyServerPacket>()?.reply_code {
        CreateBegin | CreateAdd | CreateAddConfirm | JoinRequest | Accepted | Updated
        | RanksUpdated | Removed => None,
        code => Some(format!("{code:?}")),
    }
}

impl Bot {
    /// Opens a guild master's window. Gives the session id that its packets must echo.
    pub async fn open_guild_window(&mut self, npc: &str) -> Result<i32> {
        let npc_index = self.sight_npc(npc).await?;
        Ok(self
            .ask::<GuildOpenServerPacket>(&GuildOpenClientPacket { npc_index })
            .await?
            .session_id)
    }

    /// Invites everybody on its map who is in no guild to found one with it.
    pub async fn propose_guild(&mut self, npc: &str, tag: &str, name: &str) -> Result<()> {
        let session_id = self.open_guild_window(npc).await?;
        let request =
            GuildRequestClientPacket { session_id, guild_tag: tag.into(), guild_name: name.into() };
        self.ask_for(&request, replied(GuildReply::CreateBegin)).await?;
        self.with_client(|client| {
            client.view.proposed_guild = (request.guild_tag, request.guild_name)
        });
        Ok(())
    }

    /// Agrees to be a founder, waiting for an invitation if need be. Only the leader is answered.
    pub async fn second_guild(&mut self) -> Result<()> {
        let GuildRequestServerPacket { player_id, .. } = self.expect_packet().await?;
        self.gesture(&GuildAcceptClientPacket { inviter_player_id: player_id }).await?;
        self.rest().await
    }

    /// Pays for the guild that it has proposed.
    pub async fn found_guild(&mut self, npc: &str, description: &str) -> Result<()> {
        let session_id = self.open_guild_window(npc).await?;
        let (guild_tag, guild_name) = self.look(|view| view.proposed_guild.clone());
        let request = GuildCreateClientPacket {
            session_id,
            guild_tag,
            guild_name,
            description: description.into(),
        };
        self.ask::<GuildCreateServerPacket>(&request).await.map(drop)
    }

    /// Asks a recruiter on its map to let it join. Only a refusal is answered.
    pub async fn apply_to_guild(&mut self, npc: &str, tag: &str, recruiter: &str) -> Result<()> {
        let session_id = self.open_guild_window(npc).await?;
        let request = GuildPlayerClientPacket {
            session_id,
            guild_tag: tag.into(),
            recruiter_name: recruiter.into(),
        };
        self.tell(&request).await
    }

    /// Admits the oldest applicant whom it has not answered, waiting for one if need be.
    pub async fn recruit(&mut self) -> Result<()> {
        let applicant = |raw: &Raw| match raw.read::<GuildReplyServerPacket>()?.reply_code_data? {
            Data::JoinRequest(applicant) => Some(applicant.player_id),
            _ => None,
        };
        let player_id = self.until("an applicant", |client| client.take(0, applicant)).await?;
        self.ask_for(&GuildUseClientPacket { player_id }, replied(GuildReply::Accepted)).await
    }

    /// Leaves its guild.
    pub async fn leave_guild(&mut self, npc: &str) -> Result<()> {
        let session_id = self.open_guild_window(npc).await?;
        self.ask::<GuildKickServerPacket>(&GuildRemoveClientPacket { session_id }).await.map(drop)
    }

    /// Ends the guild that it leads.
    pub async fn disband_guild(&mut self, npc: &str) -> Result<()> {
        let session_id = self.open_guild_window(npc).await?;
        self.ask::<GuildKickServerPacket>(&GuildJunkClientPacket { session_id }).await.map(drop)
    }

    /// Removes a member, online or not, from the guild that it leads.
    pub async fn kick_from_guild(&mut self, npc: &str, member: &str) -> Result<()> {
        let request = GuildKickClientPacket {
            session_id: self.open_guild_window(npc).await?,
            member_name: member.into(),
        };
        self.ask_for(&request, replied(GuildReply::Removed)).await
    }

    /// Gives a member a rank, from 0 for a founder and 1 for a leader to 9.
    pub async fn give_rank(&mut self, npc: &str, member: &str, rank: i32) -> Result<()> {
        let request = GuildRankClientPacket {
            session_id: self.open_guild_window(npc).await?,
            rank,
            member_name: member.into(),
        };
        self.ask_for(&request, replied(GuildReply::Updated)).await
    }

    /// Pays gold into its guild's bank.
    pub async fn deposit_in_guild(&mut self, npc: &str, gold: i32) -> Result<()> {
        let request = GuildBuyClientPacket {
            session_id: self.open_guild_window(npc).await?,
            gold_amount: gold,
        };
        self.ask::<GuildBuyServerPacket>(&request).await.map(drop)
    }

    /// The page of the guild with this tag or name.
    pub async fn look_up_guild(
        &mut self,
        npc: &str,
        guild: &str,
    ) -> Result<GuildReportServerPacket> {
        let session_id = self.open_guild_window(npc).await?;
        self.ask(&GuildReportClientPacket { session_id, guild_identity: guild.into() }).await
    }

    /// The names and ranks in the guild with this tag or name, in the server's order.
    pub async fn guild_members(&mut self, npc: &str, guild: &str) -> Result<Vec<(String, i32)>> {
        let session_id = self.open_guild_window(npc).await?;
        let list: GuildTellServerPacket =
            self.ask(&GuildTellClientPacket { session_id, guild_identity: guild.into() }).await?;
        Ok(list.members.into_iter().map(|member| (member.name, member.rank)).collect())
    }
}
