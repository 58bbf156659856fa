//! Lockers and chests. Each verb walks next to the nearest one on the map and opens it afresh.

use std::collections::BTreeMap;

use eolib::protocol::Coords;
use eolib::protocol::map::MapTileSpec;
use eolib::protocol::net::ThreeItem;
use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;

use super::path::Path;
use super::{Bot, Result};
use crate::protocol::geometry::distance;

fn amount_in(items: &[ThreeItem], id: i32) -> i32 {
    items.iter().find(|item| item.id == id).map_or(0, |item| item.amount)
}

impl Bot {
    /// Walks up to the nearest locker on the map and opens it. Returns its amounts by item name.
    pub async fn open_locker(&mut self) -> Result<BTreeMap<String, i32>> {
        let locker = self.visit_locker().await?;
        Ok(self.look(|view| view.by_name(&locker.locker_items)))
    }

    /// Opens the nearest locker and puts some of an item in. Returns the amount that moved.
    pub async fn put_in_locker(&mut self, item: &str, amount: i32) -> Result<i32> {
        let id = self.carried_id(item)?;
        let LockerOpenServerPacket { locker_coords, locker_items } = self.visit_locker().await?;
        let request =
            LockerAddClientPacket { locker_coords, deposit_item: ThreeItem { id, amount } };
        let reply: LockerReplyServerPacket = self.ask(&request).await?;
        Ok(amount_in(&reply.locker_items, id).saturating_sub(amount_in(&locker_items, id)))
    }

    /// Opens the nearest locker and takes an item out. Returns the amount that moved.
    pub async fn take_from_locker(&mut self, item: &str) -> Result<i32> {
        let LockerOpenServerPacket { locker_coords, locker_items } = self.visit_locker().await?;
        let take_item_id = self.item_id(item, |id| amount_in(&locker_items, id) > 0)?;
        let reply: LockerGetServerPacket =
            self.ask(&LockerTakeClientPacket { locker_coords, take_item_id }).await?;
        Ok(reply.taken_item.amount)
    }

    /// Walks up to the nearest chest on the map and opens it. Returns its amounts by item name.
    pub async fn open_chest(&mut self) -> Result<BTreeMap<String, i32>> {
        let (_, items) = self.visit_chest().await?;
        Ok(self.look(|view| view.by_name(&items)))
    }

    /// Opens the nearest chest and puts some of an item in. Returns the amount that moved.
    pub async fn put_in_chest(&mut self, item: &str, amount: i32) -> Result<i32> {
        let id = self.carried_id(item)?;
        let (coords, _) = self.visit_chest().await?;
        let held = self.look(|view| view.amount(id));
        let reply: ChestReplyServerPacket =
            self.ask(&ChestAddClientPacket { coords, add_item: ThreeItem { id, amount } }).await?;
        Ok(held.saturating_sub(reply.remaining_amount))
    }

    /// Opens the nearest chest and takes an item out. Returns the amount that moved.
    pub async fn take_from_chest(&mut self, item: &str) -> Result<i32> {
        let (coords, items) = self.visit_chest().await?;
        let take_item_id = self.item_id(item, |id| amount_in(&items, id) > 0)?;
        let reply: ChestGetServerPacket =
            self.ask(&ChestTakeClientPacket { coords, take_item_id }).await?;
        Ok(reply.taken_item.amount)
    }

    async fn visit_locker(&mut self) -> Result<LockerOpenServerPacket> {
        let locker_coords = self.walk_up_to(MapTileSpec::BankVault, "locker").await?;
        self.ask(&LockerOpenClientPacket { locker_coords }).await
    }

    /// Returns the chest's tile and items. For a chest eoweb keeps the tile that it asked for, but
    /// for a locker it uses the reply's.
    async fn visit_chest(&mut self) -> Result<(Coords, Vec<ThreeItem>)> {
        let coords = self.walk_up_to(MapTileSpec::Chest, "chest").await?;
        let chest: ChestOpenServerPacket = self.ask(&ChestOpenClientPacket { coords }).await?;
        Ok((coords, chest.items))
    }

    pub(super) async fn walk_up_to(&mut self, spec: MapTileSpec, name: &str) -> Result<Coords> {
        self.rest().await?;
        let tile = self.look(|view| {
            let specs = view.map.as_ref()?.fixtures.specs();
            let mut tiles: Vec<_> =
                specs.filter(|(_, found)| *found == spec).map(|(tile, _)| tile).collect();
            tiles.sort_by_key(|tile| distance(view.tile, *tile));
            let is_in_reach = |tile: &&Coords| {
                distance(view.tile, **tile) <= 1 || Path::find(view, **tile, 1).is_some()
            };
            // If none is reachable, try the first anyway, since whoever blocks the way may move.
            tiles.iter().find(is_in_reach).or(tiles.first()).copied()
        });
        let tile = tile.ok_or_else(|| self.fail(format!("its map has no {name}")))?;
        self.walk_near(tile, 1).await.map(|()| tile)
    }
}
