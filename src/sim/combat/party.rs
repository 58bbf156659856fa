//! What a party means in a fight: its members are allies, and share a kill's experience.

use eolib::protocol::net::server::{PartyExpShare, PartyTargetGroupServerPacket};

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

/// Gives the other members their shares of a kill, and returns the killer's.
pub(super) fn share_experience(
    scene: &mut Scene,
    killer: SessionId,
    experience: i32,
) -> Outcome<i32> {
    let weight = |member| match scene.holdings(member) {
        Ok(it) if scene.content.rules.party_shares_by_level => it.progress().level.max(1) as u64,
        _ => 1,
    };
    let members = members_here(&scene.players, killer).into_iter();
    let weights = Vec::from_iter(members.map(|member| (member, weight(member))));
    let total: u64 = weights.iter().map(|(_, weight)| weight).sum();
    let mut own = 0;
    for (member, weight) in weights {
        // Shares are rounded up, so that no member gets nothing.
        let share = (experience as u64 * weight).div_ceil(total) as i32;
        if member == killer {
            own = share;
        } else if share > 0 {
            give_share(scene, member, share)?;
        }
    }
    Ok(own)
}

fn give_share(scene: &mut Scene, member: SessionId, share: i32) -> Outcome {
    let had = scene.holdings(member)?.progress().experience;
    let levelled = changes::award_experience(scene, member, share)?;
    let player = scene.player(member)?;
    let (total, new) = player.character.experience_and_level();
    let level_up = if levelled { new.level } else { 0 };
    let gain = PartyExpShare { player_id: player.id, experience: total - had, level_up };
    scene.send(member, &PartyTargetGroupServerPacket { gains: vec![gain] });
    // EndlessClient does not know that packet.
    status::tell_gains(scene, member, levelled)
}
