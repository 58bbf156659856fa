//! Checks the contents of one packet against the view that receives it.

use eolib::protocol::net::server::*;
use eolib::protocol::net::{PacketAction as A, PacketFamily as F};

use super::{Verdict, kill, nearby, object_if};
use crate::bot::view::View;
use crate::protocol::{MAX_SHORT, Raw};

pub(super) fn check(raw: &Raw, view: &View) -> Verdict {
    let is_encrypted = !raw.is::<InitInitServerPacket>();
    object_if(!raw.is_a_server_packet(), "does not parse")?;
    object_if(is_encrypted && raw.body.ends_with(&[0x7F]), "ends in 7F, so eoweb loses it")?;
    lists(raw, view).and(kills(raw, view)).and(stacks(raw, view)).and(others(raw, view))
}

fn lists(raw: &Raw, view: &View) -> Verdict {
    let Some((nearby, true)) = nearby(raw) else { return Ok(()) };
    let own = Vec::from_iter(nearby.characters.iter().filter(|it| it.player_id == view.player_id));
    object_if(own.len() != 1, "does not list the player once, which disconnects EndlessClient")?;
    if !raw.is::<RefreshReplyServerPacket>() {
        return Ok(());
    }
    let has_risen = view.is_sitting() && own.iter().any(|it| it.sit_state == SitState::Stand);
    object_if(has_risen && !view.is_dead, "stands the player up, which EndlessClient ignores")?;
    object_if(view.is_trading(), "closes EndlessClient's window while the trade goes on")
}

fn kills(raw: &Raw, view: &View) -> Verdict {
    let Some((kill, experience)) = kill(raw) else { return Ok(()) };
    let level = raw.read().map(|it: NpcAcceptServerPacket| it.level_up);
    let level = level.or(raw.read().map(|it: CastAcceptServerPacket| it.level_up));
    object_if(level == Some(None), "has no level, which disconnects EndlessClient")?;
    object_if(kill.damage == 0, "has no damage, which eoweb shows as a miss")?;
    object_if(experience.is_some() && kill.killer_id != view.player_id, "has another's experience")
}

fn stacks(raw: &Raw, view: &View) -> Verdict {
    let revealed = raw.read().is_some_and(|it: WalkReplyServerPacket| !it.items.is_empty());
    object_if(revealed, "lists stacks, which EndlessClient files under the wrong index")?;
    let added = raw
        .read()
        .map(|it: ItemAddServerPacket| it.item_index)
        .or(raw.read().map(|it: ItemDropServerPacket| it.item_index))
        .or(kill(raw).map(|(kill, _)| kill.drop_index));
    object_if(added.is_some_and(|uid| view.ground.contains_key(&uid)), "doubles a stack")
}

fn others(raw: &Raw, view: &View) -> Verdict {
    match (raw.family, raw.action) {
        (F::Avatar, A::Remove)
        | (F::Walk | F::Attack | F::Face, A::Player)
        | (F::Spell, A::Request) => {
            let named = raw.read_body().map(|it: AvatarRemoveServerPacket| it.player_id);
            object_if(named == Some(view.player_id), "names the player, and is only for others")
        }
        (F::Trade, A::Reply | A::Admin | A::Use | A::Spec | A::Agree) => {
            object_if(!view.is_trading(), "comes with no trade open")
        }
        (F::Trade, A::Request) => object_if(view.is_trading(), "makes eoweb lose its partner"),
        (F::Music | F::Jukebox, A::Player) => {
            let sound = raw.read_body().map(|MusicPlayerServerPacket { sound_id }| sound_id);
            object_if(sound == Some(0), "plays number 0, which disconnects EndlessClient")
        }
        (F::Quest, A::Report) => Err("is unknown to EndlessClient, so the NPC seems dumb".into()),
        (F::Quest, A::Dialog) => {
            let entries =
                raw.read().into_iter().flat_map(|it: QuestDialogServerPacket| it.dialog_entries);
            let mut kinds = entries.map(|entry| entry.entry_type);
            let has_text = kinds.any(|kind| kind == DialogEntryType::Text);
            object_if(!has_text, "has no text, which disconnects EndlessClient")
        }
        (F::Warp, A::Request) => {
            let data = raw.read().and_then(|it: WarpRequestServerPacket| it.warp_type_data);
            let rid = data.map(|WarpRequestServerPacketWarpTypeData::MapSwitch(it)| it.map_rid);
            let is_too_big = rid.into_iter().flatten().any(|half| half > MAX_SHORT);
            object_if(is_too_big, "has a revision id that freezes eoweb")
        }
        _ => Ok(()),
    }
}
