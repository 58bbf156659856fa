//! Picking up, dropping and junking.

use eolib::protocol::net::client::{
    ByteCoords, ItemDropClientPacket, ItemGetClientPacket, ItemJunkClientPacket,
};
use eolib::protocol::net::server::*;
use eolib::protocol::net::{Item, ThreeItem};

use super::view::{Stack, View, coords, same_name};
use super::{Bot, ClientPacket, Result, ServerPacket};
use crate::packet::Raw;

impl Bot {
    /// Goes up to the nearest stack of this item, waiting for one to come into view if need be,
    /// and picks it up. Its own loot comes first. Gives the amount that it got.
    pub async fn pick_up(&mut self, item: &str) -> Result<i32> {
        let find = |view: &View| {
            let stacks = || {
                view.ground()
                    .filter(|stack| same_name(&stack.name, item))
                    .map(|stack| (stack.clone(), stack.tile))
            };
            Self::nearest(view, stacks().filter(|(stack, _)| view.is_own_loot(stack)))
                .or_else(|| Self::nearest(view, stacks()))
        };
        let stack = self
            .until(&format!("to see {item:?} on the ground"), |client| find(&client.view))
            .await?;
        self.take_stack(&stack).await
    }

    /// Drops some of an item at its feet. Gives the amount that left.
    pub async fn drop_item(&mut self, item: &str, amount: i32) -> Result<i32> {
        let (id, coords) = (self.carried_id(item)?, ByteCoords { x: 0xFF, y: 0xFF });
        let reply: ItemDropServerPacket = self
            .move_item(&ItemDropClientPacket { item: ThreeItem { id, amount }, coords }, None)
            .await?;
        Ok(reply.dropped_item.amount)
    }

    /// Destroys some of an item. Gives the amount that went.
    pub async fn junk(&mut self, item: &str, amount: i32) -> Result<i32> {
        let id = self.carried_id(item)?;
        let reply: ItemJunkServerPacket =
            self.move_item(&ItemJunkClientPacket { item: Item { id, amount } }, None).await?;
        Ok(reply.junked_item.amount)
    }

    pub(super) async fn take_stack(&mut self, stack: &Stack) -> Result<i32> {
        self.walk_near(coords(stack.tile), 1).await?;
        let reply: ItemGetServerPacket =
            self.move_item(&ItemGetClientPacket { item_index: stack.uid }, Some(stack.uid)).await?;
        Ok(reply.taken_item.amount)
    }

    fn carried_id(&self, item: &str) -> Result<i32> {
        self.look(|view| view.carried(item).next())
            .map(|(id, _)| id)
            .ok_or_else(|| self.fail(format!("carries no {item:?}")))
    }

    /// `uid` is a stack whose vanishing means that the move has failed.
    async fn move_item<P: ServerPacket>(
        &mut self,
        request: &impl ClientPacket,
        uid: Option<i32>,
    ) -> Result<P> {
        let mark = self.gesture(request).await?;
        let outcome = |raw: &Raw| {
            let explained = raw.read().map(|MessageOpenServerPacket { message }| message);
            let protected = raw.is::<ItemSpecServerPacket>().then(|| "it is protected".into());
            raw.read().map(Ok).or(explained.or(protected).map(Err))
        };
        let what = format!("an answer to {request:?}");
        let answer = self.until(&what, |client| {
            let is_gone = uid.is_some_and(|uid| !client.view.ground.contains_key(&uid));
            client.find(mark, outcome).or(is_gone.then(|| Err("it is gone".into())))
        });
        answer.await?.map_err(|cause| self.fail(format!("{request:?} was refused: {cause}")))
    }
}
