//! Handles a player's arrival on a map, their HP and TP recovery, and their periodic saves.

#[cfg(test)]
mod tests;

use eolib::protocol::net::Spell;
use eolib::protocol::net::server::*;

use super::view;
use crate::content::map::NIRVANA;
use crate::protocol::{BODY_FADES_MS, Raw};
use crate::records::Health;
use crate::sim::SessionId;
use crate::sim::character::{Character, recovered};
use crate::sim::npc::Npcs;
use crate::sim::scene::pace::Pace;
use crate::sim::scene::{
    Arrival, HubRequest, Mail, Outcome, Player, QuestEvent, Scene, StoryEvent, Traveller, status,
};

/// Puts a player on the map, shows them to others, and sends them what they see.
pub(super) fn arrive(
    scene: &mut Scene,
    npcs: &Npcs,
    session: SessionId,
    traveller: Traveller,
    arrival: Arrival,
) -> Outcome {
    let Traveller { mut character, warp_effect, .. } = traveller;
    let now_ms = scene.now_ms;
    character.standing.sitting &= arrival == Arrival::Login;
    // The session reported this level and HP to the hub before any revival.
    let reported = (character.holdings.progress().level, character.hp_percentage());
    let respawns = character.standing.hp == 0 && arrival != Arrival::Death;
    if respawns {
        character.revive(&scene.content);
    }
    let mut player = Player {
        id: traveller.player_id,
        character,
        pace: Pace::new(now_ms.max(traveller.busy_until_ms)),
        is_warping: false,
        next_recovery_ms: traveller.next_recovery_ms,
        next_save_ms: now_ms,
        saved: None,
        party: traveller.party,
        dialog: None,
        container: None,
        board: None,
        chant: None,
        trade: None,
        bound_for: None,
        warp_effect: None,
        has_just_warped: arrival != Arrival::Login,
        outdated_map: None,
        missing: traveller.missing,
        appeared_ms: now_ms,
        repeat_npcs_ms: (arrival == Arrival::Warp { same_map: false })
            .then_some(now_ms + BODY_FADES_MS),
        reported,
    };
    if scene.store == Health::Keeping {
        player.save_standing(now_ms, &mut scene.effects);
    }
    let characters =
        vec![CharacterMapInfo { warp_effect, ..player.map_info(&scene.content, &scene.map) }];
    let nearby = NearbyInfo { characters, ..NearbyInfo::default() };

    scene.player_tiles.insert(session, player.tile());
    scene.note(StoryEvent::Arrived { player: session, tile: player.tile() });
    scene.players.insert(session, player);
    scene.show_others(session, &PlayersAgreeServerPacket { nearby });
    let has_old_files = scene.note_old_files(session);
    welcome(scene, npcs, session, arrival, warp_effect)?;
    if has_old_files {
        scene.tell_of_old_files(session);
    }
    // Clients keep their own HP, and no warp corrects it.
    if respawns { status::tell_vitals(scene, session) } else { Ok(()) }
}

/// Finishes an arrival. Call it after sending the player any new map file.
pub(super) fn finish_arriving(scene: &mut Scene, session: SessionId, arrival: Arrival) -> Outcome {
    if scene.character(session)?.repute.frozen {
        scene.send(session, &WalkCloseServerPacket {});
    }
    scene.players.note_for_quests(session, QuestEvent::Arrived(arrival));
    Ok(())
}

fn welcome(
    scene: &mut Scene,
    npcs: &Npcs,
    session: SessionId,
    arrival: Arrival,
    effect: Option<WarpEffect>,
) -> Outcome {
    let mut nearby = scene.in_view(npcs, session, |_| true)?;
    let (Player { id, character, .. }, content) = (scene.player(session)?, &*scene.content);
    match arrival {
        Arrival::Login => {
            let spells = character.holdings.belongings().spells.iter();
            let known = spells.filter(|(id, _)| content.spells.contains_key(id));
            let data = WelcomeReplyServerPacketWelcomeCodeDataEnterGame {
                news: std::array::from_fn(|line| {
                    content.news.get(line).cloned().unwrap_or_default()
                }),
                weight: character.weight(content),
                items: character.holdings.listed_items(content),
                spells: known.map(|(&id, &level)| Spell { id, level }).collect(),
                nearby,
            };
            let welcome_code = WelcomeCode::EnterGame;
            let welcome_code_data = Some(WelcomeReplyServerPacketWelcomeCodeData::EnterGame(data));
            scene.send(session, &WelcomeReplyServerPacket { welcome_code, welcome_code_data });
        }
        Arrival::Warp { same_map } => {
            let (map_id, warp_effect) = (scene.map.id, effect.unwrap_or(WarpEffect::None));
            let data = WarpAgreeServerPacketWarpTypeDataMapSwitch { map_id, warp_effect };
            let (warp_type, warp_type_data) = match same_map {
                true => (WarpType::Local, None),
                false => {
                    (WarpType::MapSwitch, Some(WarpAgreeServerPacketWarpTypeData::MapSwitch(data)))
                }
            };
            scene.send(session, &WarpAgreeServerPacket { warp_type, warp_type_data, nearby });
        }
        Arrival::Death => {
            // The player's own entry would cut short their client's death animation.
            nearby.characters.retain(|other| other.player_id != *id);
            if !nearby.characters.is_empty() {
                scene.send(session, &PlayersAgreeServerPacket { nearby });
            }
        }
    }
    Ok(())
}

/// Does what has fallen due for each player: recovery, a report to the hub and a save.
pub(super) fn tend(scene: &mut Scene, npcs: &Npcs) -> Outcome {
    let Scene { content, map, now_ms, store, players, effects, .. } = scene;
    let (rules, now_ms, mut repeats) = (&content.rules, *now_ms, Vec::new());
    players.tend(now_ms, |session, player, pending| {
        repeats.extend(player.repeat_npcs_ms.take_if(|at_ms| *at_ms <= now_ms).map(|_| session));
        if player.next_recovery_ms <= now_ms && map.id != NIRVANA {
            player.next_recovery_ms = now_ms + rules.recover_ms;
            let Character { standing, stats, .. } = &mut player.character;
            let (share, tp_share) = match standing.sitting {
                true => (rules.sitting_recover_share, rules.sitting_tp_share),
                false => (rules.standing_recover_share, rules.standing_tp_share),
            };
            let before = *standing;
            standing.hp = recovered(standing.hp, stats.max_hp, share, 1, rules);
            standing.tp = recovered(standing.tp, stats.max_tp, tp_share.unwrap_or(share), 1, rules);
            if *standing != before {
                pending.extend(Raw::of(&player.vitals()));
            }
        }
        let (level, hp_percentage) = player.report();
        if std::mem::replace(&mut player.reported, (level, hp_percentage)) != player.reported {
            effects.mail(session, Mail::Hub(HubRequest::Report { level, hp_percentage }));
        }
        if player.next_save_ms <= now_ms && *store == Health::Keeping {
            player.save_standing(now_ms, effects);
        }
    });
    repeats.into_iter().try_for_each(|session| view::repeat_npcs(scene, npcs, session))
}
