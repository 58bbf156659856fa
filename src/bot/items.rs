//! Picking up, using, dropping and junking.

use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;
use eolib::protocol::net::{Item, ThreeItem};
use eolib::protocol::r#pub::ItemType;

use super::client::Client;
use super::view::{Stack, coords, same_name};
use super::{Bot, Result};
use crate::protocol::Raw;
use crate::protocol::geometry::distance;

impl Bot {
    /// Walks up to the nearest stack of this item and picks it up. Returns the amount picked up.
    ///
    /// It prefers the bot's own loot, and waits for a stack to come into view if need be.
    pub async fn pick_up(&mut self, item: &str) -> Result<i32> {
        let best = |client: &mut Client| {
            let view = &client.view;
            let stacks = view.ground().filter(|stack| same_name(&stack.name, item));
            let rank = |it: &&Stack| (!view.is_own_loot(it), distance(view.tile, coords(it.tile)));
            stacks.min_by_key(rank).cloned()
        };
        let stack = self.until(&format!("to see {item:?} on the ground"), best).await?;
        self.take_stack(&stack).await
    }

    /// Drops some of an item at the bot's feet. Returns the amount that was dropped.
    pub async fn drop_item(&mut self, item: &str, amount: i32) -> Result<i32> {
        let (id, coords) = (self.carried_id(item)?, ByteCoords { x: 0xFF, y: 0xFF });
        let reply: ItemDropServerPacket =
            self.ask(&ItemDropClientPacket { item: ThreeItem { id, amount }, coords }).await?;
        Ok(reply.dropped_item.amount)
    }

    /// Destroys some of an item. Returns the amount that was destroyed.
    pub async fn junk(&mut self, item: &str, amount: i32) -> Result<i32> {
        let id = self.carried_id(item)?;
        let reply: ItemJunkServerPacket =
            self.ask(&ItemJunkClientPacket { item: Item { id, amount } }).await?;
        Ok(reply.junked_item.amount)
    }

    /// Uses one of an item, such as a potion. For a teleport scroll, it returns after the warp.
    pub async fn use_item(&mut self, item: &str) -> Result<()> {
        let request = ItemUseClientPacket { item_id: self.carried_id(item)? };
        let mark = self.gesture(&request).await?;
        let reply: ItemReplyServerPacket =
            self.answer(&request, mark, |client| client.find(mark, Raw::read).map(Ok)).await?;
        if reply.item_type != ItemType::Teleport {
            return Ok(());
        }
        self.until_true("the scroll's warp", |client| {
            let is_held = client.has_warp_request() && !client.is_warping();
            is_held || client.has_warped_since(mark)
        })
        .await
    }

    pub(crate) async fn take_stack(&mut self, stack: &Stack) -> Result<i32> {
        self.walk_near(coords(stack.tile), 1).await?;
        let request = ItemGetClientPacket { item_index: stack.uid };
        let mark = self.gesture(&request).await?;
        let reply = self.answer(&request, mark, |client| {
            let is_gone = !client.view.ground.contains_key(&stack.uid);
            let reply = client.find(mark, Raw::read::<ItemGetServerPacket>);
            reply.map(Ok).or(is_gone.then(|| Err("it is gone".into())))
        });
        Ok(reply.await?.taken_item.amount)
    }
}
