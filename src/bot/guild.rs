//! Guilds. Each verb that names a guild master opens the nearest one's window afresh.

use eolib::protocol::net::client::*;
use eolib::protocol::net::server::{GuildReplyServerPacketReplyCodeData as Data, *};

use super::{Bot, Result};
use crate::protocol::Raw;

/// Returns a test for a `Guild_Reply` with this code.
fn is_reply(code: GuildReply) -> impl Fn(&Raw) -> bool {
    move |raw| raw.read().is_some_and(|reply: GuildReplyServerPacket| reply.reply_code == code)
}

/// Returns the protocol's name for a `Guild_Reply` that refuses something.
pub(super) fn refusal(raw: &Raw) -> Option<String> {
    use GuildReply::*;
    match raw.read::<GuildReplyServerPacket>()?.reply_code {
        CreateBegin | CreateAdd | CreateAddConfirm | JoinRequest | Accepted | Updated
        | RanksUpdated | Removed => None,
        code => Some(format!("{code:?}")),
    }
}

impl Bot {
    /// Opens a guild master's window. Returns the session id that later guild packets must repeat.
    pub async fn open_guild_window(&mut self, npc: &str) -> Result<i32> {
        let npc_index = self.wait_for_npc(npc).await?;
        let window: GuildOpenServerPacket = self.ask(&GuildOpenClientPacket { npc_index }).await?;
        Ok(window.session_id)
    }

    /// Proposes a guild to a guild master, which invites everybody on the map who is in no guild to
    /// found it with the bot.
    pub async fn propose_guild(&mut self, npc: &str, tag: &str, name: &str) -> Result<()> {
        let session_id = self.open_guild_window(npc).await?;
        let request =
            GuildRequestClientPacket { session_id, guild_tag: tag.into(), guild_name: name.into() };
        self.ask_until(&request, is_reply(GuildReply::CreateBegin)).await?;
        self.with_client(|client| {
            client.view.proposed_guild = (request.guild_tag, request.guild_name)
        });
        Ok(())
    }

    /// Agrees to be a founder of a proposed guild, waiting for an invitation if need be. The server
    /// answers only the leader.
    pub async fn second_guild(&mut self) -> Result<()> {
        let GuildRequestServerPacket { player_id, .. } = self.expect_packet().await?;
        self.gesture(&GuildAcceptClientPacket { inviter_player_id: player_id }).await?;
        self.rest().await
    }

    /// Pays a guild master for the guild that the bot has proposed.
    pub async fn found_guild(&mut self, npc: &str, description: &str) -> Result<()> {
        let session_id = self.open_guild_window(npc).await?;
        let (guild_tag, guild_name) = self.look(|view| view.proposed_guild.clone());
        let description = description.into();
        let request = GuildCreateClientPacket { session_id, guild_tag, guild_name, description };
        self.ask::<GuildCreateServerPacket>(&request).await.map(drop)
    }

    /// Asks a recruiter on the same map to let the bot join their guild. The server answers only a
    /// refusal.
    pub async fn apply_to_guild(&mut self, npc: &str, tag: &str, recruiter: &str) -> Result<()> {
        let session_id = self.open_guild_window(npc).await?;
        let (guild_tag, recruiter_name) = (tag.into(), recruiter.into());
        self.tell(&GuildPlayerClientPacket { session_id, guild_tag, recruiter_name }).await
    }

    /// Admits the oldest applicant whom the bot has not answered, waiting for one if need be.
    pub async fn recruit(&mut self) -> Result<()> {
        let applicant = |raw: &Raw| match raw.read::<GuildReplyServerPacket>()?.reply_code_data? {
            Data::JoinRequest(applicant) => Some(applicant.player_id),
            _ => None,
        };
        let player_id = self.until("an applicant", |client| client.take(0, applicant)).await?;
        self.ask_until(&GuildUseClientPacket { player_id }, is_reply(GuildReply::Accepted)).await
    }

    /// Leaves the bot's guild, at a guild master.
    pub async fn leave_guild(&mut self, npc: &str) -> Result<()> {
        let session_id = self.open_guild_window(npc).await?;
        self.ask::<GuildKickServerPacket>(&GuildRemoveClientPacket { session_id }).await.map(drop)
    }

    /// Disbands the guild that the bot leads, at a guild master.
    pub async fn disband_guild(&mut self, npc: &str) -> Result<()> {
        let session_id = self.open_guild_window(npc).await?;
        self.ask::<GuildKickServerPacket>(&GuildJunkClientPacket { session_id }).await.map(drop)
    }

    /// Removes a member, online or not, from the guild that the bot leads.
    pub async fn kick_from_guild(&mut self, npc: &str, member: &str) -> Result<()> {
        let session_id = self.open_guild_window(npc).await?;
        let request = GuildKickClientPacket { session_id, member_name: member.into() };
        self.ask_until(&request, is_reply(GuildReply::Removed)).await
    }

    /// Sets a member's rank, from 0 to 9. Rank 0 is a founder, and rank 1 is a leader.
    pub async fn give_rank(&mut self, npc: &str, member: &str, rank: i32) -> Result<()> {
        let session_id = self.open_guild_window(npc).await?;
        let request = GuildRankClientPacket { session_id, rank, member_name: member.into() };
        self.ask_until(&request, is_reply(GuildReply::Updated)).await
    }

    /// Pays gold into the bank of the bot's guild.
    pub async fn deposit_in_guild(&mut self, npc: &str, gold: i32) -> Result<()> {
        let session_id = self.open_guild_window(npc).await?;
        let request = GuildBuyClientPacket { session_id, gold_amount: gold };
        self.ask::<GuildBuyServerPacket>(&request).await.map(drop)
    }

    /// Returns the page that describes the guild with this tag or name.
    pub async fn look_up_guild(
        &mut self,
        npc: &str,
        guild: &str,
    ) -> Result<GuildReportServerPacket> {
        let session_id = self.open_guild_window(npc).await?;
        self.ask(&GuildReportClientPacket { session_id, guild_identity: guild.into() }).await
    }

    /// Returns the names and ranks in the guild with this tag or name, in the server's order.
    pub async fn guild_members(&mut self, npc: &str, guild: &str) -> Result<Vec<(String, i32)>> {
        let session_id = self.open_guild_window(npc).await?;
        let list: GuildTellServerPacket =
            self.ask(&GuildTellClientPacket { session_id, guild_identity: guild.into() }).await?;
        Ok(list.members.into_iter().map(|member| (member.name, member.rank)).collect())
    }
}
