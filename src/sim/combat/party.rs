//! What a party means in a fight: its members are allies, and share a kill's experience.

use eolib::protocol::Coords;
use eolib::protocol::net::server::{PartyExpShare, PartyTargetGroupServerPacket};

use crate::content::settings::QuestCredit;
use crate::protocol::geometry::sees;
use crate::sim::SessionId;
use crate::sim::scene::{Outcome, Players, Scene, changes, status};

pub(super) fn are_allies(players: &Players, a: SessionId, b: SessionId) -> bool {
    let party = |session| players.get(&session)?.party;
    a == b || party(a).is_some_and(|own| party(b) == Some(own))
}

/// Returns a player, and the members of their party who are alive on this map.
pub(super) fn members_here(players: &Players, session: SessionId) -> Vec<SessionId> {
    let Some(party) = players.get(&session).and_then(|player| player.party) else {
        return vec![session];
    };
    let members = players.iter().filter(|(other, player)| {
        **other == session || player.party == Some(party) && player.is_eligible()
    });
    members.map(|(member, _)| *member).collect()
}

/// Returns the players for whose quests a kill on a tile counts.
pub(super) fn credited(scene: &Scene, killer: SessionId, tile: Coords) -> Vec<SessionId> {
    let is_in_view = |member: &SessionId| {
        *member == killer || scene.player(*member).is_ok_and(|it| sees(it.tile(), tile))
    };
    let members = || members_here(&scene.players, killer);
    match scene.content.rules.fights.quest_credit {
        QuestCredit::Killer => vec![killer],
        QuestCredit::InView => members().into_iter().filter(is_in_view).collect(),
        QuestCredit::OnTheMap => members(),
    }
}

/// Gives a share of a kill to a player who is not its killer.
pub(super) fn give_share(scene: &mut Scene, member: SessionId, share: i32) -> Outcome {
    let had = scene.holdings(member)?.progress().experience;
    let levelled = changes::award_experience(scene, member, share)?;
    let player = scene.player(member)?;
    let (total, new) = player.character.experience_and_level();
    let level_up = if levelled { new.level } else { 0 };
    let gain = PartyExpShare { player_id: player.id, experience: total - had, level_up };
    if player.party.is_some() {
        scene.send(member, &PartyTargetGroupServerPacket { gains: vec![gain] });
    }
    // EndlessClient does not know that packet.
    status::tell_gains(scene, member, levelled)
}
