//! Passes party invitations and join requests to the hub. The hub keeps each party's members, and
//! tells their maps.

#[cfg(test)]
mod tests;

use eolib::protocol::net::PartyRequestType;

use crate::content::notice;
use crate::sim::SessionId;
use crate::sim::scene::{HubRequest, Outcome, Scene};

pub fn ask(
    scene: &mut Scene,
    session: SessionId,
    player_id: i32,
    kind: PartyRequestType,
) -> Outcome {
    let other = scene.player_in_view(session, player_id).filter(|other| *other != session);
    let whom = other.ok_or_else(notice::not_here)?;
    scene.ask_hub(session, HubRequest::AskForParty { whom, kind });
    Ok(())
}
