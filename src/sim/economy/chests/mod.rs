//! Handles chests, and updates every player who has one open.

#[cfg(test)]
mod tests;

use eolib::protocol::Coords;
use eolib::protocol::map::MapTileSpec;
use eolib::protocol::net::ThreeItem;
use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;
use eolib::protocol::net::{PacketAction as A, PacketFamily as F};
use serde::{Deserialize, Serialize};

use super::recycler;
use crate::content::GOLD;
use crate::protocol::{Malformed, Raw};
use crate::records::Cause;
use crate::sim::ledger::{Sink, Source, listed};
use crate::sim::scene::{Outcome, Refusal, Scene, status};
use crate::sim::{Dice, SessionId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    Open(Coords),
    Put { tile: Coords, item: i32, amount: i32 },
    Take { tile: Coords, item: i32 },
}

impl Request {
    pub fn parse(raw: &Raw) -> Result<Option<Self>, Malformed> {
        Ok(Some(match (raw.family, raw.action) {
            (F::Chest, A::Open) => Self::Open(raw.parse::<ChestOpenClientPacket>(2)?.coords),
            (F::Chest, A::Add) => {
                let ChestAddClientPacket { coords, add_item } = raw.parse(7)?;
                Self::Put { tile: coords, item: add_item.id, amount: add_item.amount }
            }
            (F::Chest, A::Take) => {
                let ChestTakeClientPacket { coords, take_item_id } = raw.parse(4)?;
                Self::Take { tile: coords, item: take_item_id }
            }
            _ => return Ok(None),
        }))
    }
}

pub fn handle(scene: &mut Scene, dice: &mut Dice, session: SessionId, request: Request) -> Outcome {
    if let Request::Put { item, amount, .. } = request
        && recycler::is_open(scene, session)
    {
        return recycler::recycle(scene, dice, session, item, amount);
    }
    let (Request::Open(tile) | Request::Put { tile, .. } | Request::Take { tile, .. }) = request;
    let key = scene.map.fixtures.chest(tile).ok_or(Refusal::Ignored)?.key;
    if key > 0 && !scene.character(session)?.has_key(key, &scene.content) {
        return Err(Refusal::reply(&ChestCloseServerPacket { key: Some(key) }));
    }
    match request {
        Request::Open(_) => open(scene, dice, session, tile),
        Request::Put { item, amount, .. } => put(scene, session, tile, item, amount),
        Request::Take { item, .. } => take(scene, session, tile, item),
    }
}

/// Refills the chests that somebody is looking into.
pub fn refill_open(scene: &mut Scene, dice: &mut Dice) {
    for tile in Vec::from_iter(scene.players.values().filter_map(|player| player.container)) {
        if scene.ledger().refill_chest(tile, dice) {
            show(scene, tile, None);
        }
    }
}

fn items(scene: &Scene, tile: Coords) -> Vec<ThreeItem> {
    listed(scene.chests.items(tile), &scene.content)
}

fn open(scene: &mut Scene, dice: &mut Dice, session: SessionId, coords: Coords) -> Outcome {
    scene.open_container(session, coords)?;
    if scene.ledger().refill_chest(coords, dice) {
        show(scene, coords, Some(session));
    }
    scene.send(session, &ChestOpenServerPacket { coords, items: items(scene, coords) });
    Ok(())
}

fn put(scene: &mut Scene, session: SessionId, tile: Coords, item: i32, amount: i32) -> Outcome {
    scene.require_container(session, tile, MapTileSpec::Chest)?;
    scene.ledger().transfer(
        Cause::Chest,
        item,
        amount,
        Source::Inventory(session),
        Sink::Chest(tile),
    )?;
    let (left, weight) = status::carried(scene, session, item)?;
    let reply = ChestReplyServerPacket {
        added_item_id: item,
        remaining_amount: left.amount,
        weight,
        items: items(scene, tile),
    };
    scene.send(session, &reply);
    if item == GOLD && left.amount == 0 {
        status::correct_count(scene, session, item)?;
    }
    show(scene, tile, Some(session));
    Ok(())
}

fn take(scene: &mut Scene, session: SessionId, tile: Coords, id: i32) -> Outcome {
    scene.require_container(session, tile, MapTileSpec::Chest)?;
    let (from, to) = (Source::Chest(tile), Sink::Inventory(session));
    let taken_item = ThreeItem {
        id,
        amount: scene.ledger().transfer(Cause::Chest, id, i32::MAX, from, to)?.amount,
    };
    let (_, weight) = status::carried(scene, session, id)?;
    scene.send(session, &ChestGetServerPacket { taken_item, weight, items: items(scene, tile) });
    show(scene, tile, Some(session));
    Ok(())
}

/// Shows a chest only to those who have it open, since the packet does not say which chest it is.
fn show(scene: &mut Scene, tile: Coords, except: Option<SessionId>) {
    let contents = Raw::of(&ChestAgreeServerPacket { items: items(scene, tile) });
    let near = scene.player_tiles.within(tile, 1).map(|(session, _)| session);
    let has_it_open = |it: &_| scene.player(*it).is_ok_and(|it| it.container == Some(tile));
    for viewer in Vec::from_iter(near.filter(|it| Some(*it) != except).filter(has_it_open)) {
        scene.send(viewer, &contents);
    }
}
