//! Forming and leaving a party.

use eolib::protocol::net::PartyRequestType;
use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;

use super::view::{View, same_name};
use super::{Bot, Result};

impl Bot {
    /// Invites a player in view to the bot's party. It does not wait for an answer.
    pub async fn invite(&mut self, player: &str) -> Result<()> {
        self.request_party(PartyRequestType::Invite, player).await
    }

    /// Asks to join the party of a player in view. It does not wait for an answer.
    pub async fn ask_to_join(&mut self, player: &str) -> Result<()> {
        self.request_party(PartyRequestType::Join, player).await
    }

    /// Accepts the latest invitation or request to join, waiting for one if need be. Returns once
    /// both players are in one party.
    pub async fn accept_party(&mut self) -> Result<()> {
        self.rest().await?;
        let (request_type, inviter_player_id) =
            self.until("a party request", |client| client.view.party_request.take()).await?;
        let request = PartyAcceptClientPacket { request_type, inviter_player_id };
        let mark = self.gesture(&request).await?;
        self.answer(&request, mark, |client| {
            let has_grown = client.has_received::<PartyCreateServerPacket>(mark)
                || client.has_received::<PartyAddServerPacket>(mark)
                || client.has_received::<PartyListServerPacket>(mark);
            (has_grown && has_member(&client.view, inviter_player_id)).then_some(Ok(()))
        })
        .await
    }

    /// Leaves the bot's party, and fails if it is in none.
    pub async fn leave_party(&mut self) -> Result<()> {
        let (me, is_alone) = self.look(|view| (view.player_id, view.party().is_empty()));
        if is_alone {
            return Err(self.fail("is in no party"));
        }
        self.remove_member(me, |view| view.party().is_empty()).await
    }

    /// Removes a member from the bot's party, wherever they are.
    pub async fn kick_from_party(&mut self, player: &str) -> Result<()> {
        self.rest().await?;
        let what = format!("to have {player:?} in its party");
        let member = self.until(&what, |client| {
            let member = client.view.party().iter().find(|member| same_name(&member.name, player));
            member.map(|member| member.player_id)
        });
        let id = member.await?;
        self.remove_member(id, |view| !has_member(view, id)).await
    }

    async fn request_party(&mut self, request_type: PartyRequestType, player: &str) -> Result<()> {
        let player_id = self.wait_for_player(player).await?;
        self.gesture(&PartyRequestClientPacket { request_type, player_id }).await.map(drop)
    }

    async fn remove_member(
        &mut self,
        player_id: i32,
        is_done: impl Fn(&View) -> bool,
    ) -> Result<()> {
        let request = PartyRemoveClientPacket { player_id };
        let mark = self.gesture(&request).await?;
        self.answer(&request, mark, |client| is_done(&client.view).then_some(Ok(()))).await
    }
}

fn has_member(view: &View, player_id: i32) -> bool {
    view.party().iter().any(|member| member.player_id == player_id)
}
