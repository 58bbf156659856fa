//! Fighting.

use eolib::protocol::net::PacketFamily;
use eolib::protocol::net::client::AttackUseClientPacket;
use eolib::protocol::net::server::*;
use eolib::protocol::{Coords, Direction};

use super::answer::is_protected;
use super::movement::Progress;
use super::view::{View, coords};
use super::{Bot, Result, SWING_MS};
use crate::protocol::Raw;
use crate::protocol::geometry::direction_to;

/// The most misses in one fight. Misses do not use up a bot's patience, so this limit ends a fight
/// with an NPC that cannot be hurt.
const MAX_MISSES: u32 = 100;

/// Returns the index of the NPC that a packet says is dead.
fn killed_npc(raw: &Raw) -> Option<i32> {
    let levelled = raw.read().map(|kill: NpcAcceptServerPacket| kill.npc_killed_data);
    levelled
        .or(raw.read().map(|kill: CastAcceptServerPacket| kill.npc_killed_data))
        .or(raw.read().map(|kill: CastSpecServerPacket| kill.npc_killed_data))
        .or(raw.read().map(|kill: NpcSpecServerPacket| kill.npc_killed_data))
        .map(|kill| kill.npc_index)
}

/// Returns the direction in which to swing at a tile, if the bot can hit it from where it is.
fn aim(view: &View, tile: Coords) -> Option<Direction> {
    direction_to(view.tile, tile).filter(|_| !view.is_sitting())
}

impl Bot {
    /// Walks up to the nearest NPC of this name, and fights until the NPC is dead.
    ///
    /// It waits for such an NPC to come into view if need be. It fails if the bot dies first, or
    /// makes no progress for as long as its patience.
    pub async fn attack(&mut self, npc: &str) -> Result<()> {
        let index = self.wait_for_npc(npc).await?;
        self.fight(index).await
    }

    /// Walks up to a player in view and strikes one blow. Returns the damage, which is 0 for a
    /// miss.
    pub async fn attack_player(&mut self, player: &str) -> Result<i32> {
        let id = self.wait_for_player(player).await?;
        let tile = move |view: &View| view.players.get(&id).map(|player| coords(player.tile));
        let (mut nearest, mut progress_ms) = (i32::MAX, self.now_ms());
        let direction = loop {
            self.rest().await?;
            if let Some(direction) = self.look(|view| aim(view, tile(view)?)) {
                break direction;
            } else if self.look(tile).is_none() {
                return Err(self.fail(format!("lost sight of {player:?}")));
            } else if self.now_ms() - progress_ms > self.patience_ms {
                return Err(self.fail(format!("found no way to {player:?}")));
            }
            if let Progress::Stepped(left) = self.advance(tile, 1).await?
                && left < nearest
            {
                (nearest, progress_ms) = (left, self.now_ms());
            }
        };
        let (request, mark) = self.begin_swing(direction)?;
        self.answer(&request, mark, |client| {
            let blow = |raw: &Raw| {
                let hit = raw.read::<AvatarReplyServerPacket>()?;
                ((hit.player_id, hit.victim_id) == (client.view.player_id, id))
                    .then_some(hit.damage)
            };
            client.find(mark, blow).map(Ok)
        })
        .await
    }

    /// Swings once, whatever is there, and returns when the swing is over.
    pub async fn swing(&mut self, direction: Direction) -> Result<()> {
        self.rest().await?;
        self.begin_swing(direction)?;
        self.rest().await
    }

    pub(super) fn begin_swing(
        &mut self,
        direction: Direction,
    ) -> Result<(AttackUseClientPacket, u64)> {
        self.shared.change(|client| client.view.direction = direction);
        let request = AttackUseClientPacket { direction, timestamp: self.timestamp() };
        self.begin(&request, SWING_MS).map(|mark| (request, mark))
    }

    pub(crate) async fn fight(&mut self, index: i32) -> Result<()> {
        let (mark, deaths, me) =
            self.with_client(|client| (client.mark(), client.view.deaths(), client.view.player_id));
        let tile = move |view: &View| view.npcs.get(&index).map(|npc| coords(npc.tile));
        let (mut nearest, mut progress_ms) = (i32::MAX, self.now_ms());
        let mut misses = 0;
        loop {
            self.rest().await?;
            let its_death = |raw: &Raw| killed_npc(raw).filter(|killed| *killed == index);
            if self.with_client(|client| client.find(mark, its_death)).is_some() {
                return Ok(());
            }
            let fault = match self.look(|view| (view.deaths() != deaths, tile(view))) {
                (true, _) => Some("died fighting"),
                (_, None) => Some("lost sight of"),
                _ if misses > MAX_MISSES => Some("cannot hurt"),
                _ => (self.now_ms() - progress_ms > self.patience_ms)
                    .then_some("could not land a blow on"),
            };
            if let Some(fault) = fault {
                return Err(self.fail(format!("{fault} the NPC with index {index}")));
            }
            let Some(direction) = self.look(|view| aim(view, tile(view)?)) else {
                if let Progress::Stepped(left) = self.advance(tile, 1).await?
                    && left < nearest
                {
                    (nearest, progress_ms) = (left, self.now_ms());
                }
                continue;
            };
            let (_, swung) = self.begin_swing(direction)?;
            self.sleep_until(self.ready_at_ms).await?;
            let own_hit = |raw: &Raw| {
                raw.read::<NpcReplyServerPacket>()
                    .filter(|hit| hit.player_id == me && !is_protected(raw))
            };
            if let Some(hit) = self.with_client(|client| client.find(swung, own_hit)) {
                misses = if hit.damage == 0 { misses + 1 } else { 0 };
                (nearest, progress_ms) = (i32::MAX, self.now_ms());
            } else if self.with_client(|client| client.find(swung, killed_npc)).is_none() {
                self.check_refusal("a swing", PacketFamily::Attack, swung)?;
            }
        }
    }
}
