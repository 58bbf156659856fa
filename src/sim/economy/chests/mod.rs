//! Opening chests, and keeping all who look into one up to date.

#[cfg(test)]
mod tests;

use eolib::protocol::Coords;
use eolib::protocol::map::MapTileSpec;
use eolib::protocol::net::ThreeItem;
use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;
use eolib::protocol::net::{PacketAction as A, PacketFamily as F};
use serde::{Deserialize, Serialize};

use super::ledger::{Sink, Source, listed};
use super::{MapSim, SessionId};

use crate::protocol::{Malformed, Raw};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Request {
    Open(Coords),
    Put { tile: Coords, item: i32, amount: i32 },
    Take { tile: Coords, item: i32 },
}

impl Request {
    pub(super) fn parse(raw: &Raw) -> Result<Option<Self>, Malformed> {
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

impl MapSim {
    pub(super) fn handle_chest(&mut self, session: SessionId, request: Request) -> Option<()> {
        let (Request::Open(tile) | Request::Put { tile, .. } | Request::Take { tile, .. }) =
            request;
        let key = self.map.fixtures.chest(tile)?.key;
        if key > 0 && !self.character(session)?.has_key(key, &self.content) {
            return self.send(session, &ChestCloseServerPacket { key: Some(key) });
        }
        match request {
            Request::Open(_) => self.open_chest(session, tile),
            Request::Put { item, amount, .. } => self.put_in_chest(session, tile, item, amount),
            Request::Take { item, .. } => self.take_from_chest(session, tile, item),
        }
    }

    fn chest_items(&self, tile: Coords) -> Vec<ThreeItem> {
        listed(self.chests.items(tile), &self.content)
    }

    fn open_chest(&mut self, session: SessionId, coords: Coords) -> Option<()> {
        self.open_container(session, coords)?;
        if self.refill_chest(coords) {
            self.show_chest(coords, Some(session));
        }
        self.send(session, &ChestOpenServerPacket { coords, items: self.chest_items(coords) })
    }

    fn put_in_chest(
        &mut self,
        session: SessionId,
        tile: Coords,
        item: i32,
        amount: i32,
    ) -> Option<()> {
        self.require_container(session, tile, MapTileSpec::Chest)?;
        let moved = self.transfer(item, amount, Source::Inventory(session), Sink::Chest(tile));
        self.or_explain(session, moved)?;
        let ((left, weight), items) = (self.left_with(session, item)?, self.chest_items(tile));
        self.send(
            session,
            &ChestReplyServerPacket {
                added_item_id: item,
                remaining_amount: left.amount,
                weight,
                items,
            },
        );
        if item == crate::content::GOLD && left.amount == 0 {
            self.correct_count(session, item);
        }
        self.show_chest(tile, Some(session))
    }

    fn take_from_chest(&mut self, session: SessionId, tile: Coords, id: i32) -> Option<()> {
        self.require_container(session, tile, MapTileSpec::Chest)?;
        let moved = self.transfer(id, i32::MAX, Source::Chest(tile), Sink::Inventory(session));
        let taken_item = ThreeItem { id, amount: self.or_explain(session, moved)?.amount };
        let ((_, weight), items) = (self.left_with(session, id)?, self.chest_items(tile));
        self.send(session, &ChestGetServerPacket { taken_item, weight, items });
        self.show_chest(tile, Some(session))
    }

    /// To those who have it open. The packet does not say which chest it is of.
    fn show_chest(&mut self, tile: Coords, except: Option<SessionId>) -> Option<()> {
        let contents = Raw::of(&ChestAgreeServerPacket { items: self.chest_items(tile) })?;
        for (session, _) in
            self.player_tiles.within(tile, 1).filter(|(session, _)| Some(*session) != except)
        {
            if self.players.get(&session)?.container == Some(tile) {
                self.players.pending(session)?.push(&contents);
            }
        }
        Some(())
    }

    pub(super) fn refill_open_chests(&mut self) {
        let open = self.players.values().filter_map(|player| player.container);
        for tile in Vec::from_iter(open) {
            if self.refill_chest(tile) {
                self.show_chest(tile, None);
            }
        }
    }
}
