//! Chanting and casting.

use eolib::protocol::net::PacketFamily;
use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;
use eolib::protocol::r#pub::SkillTargetType;

use super::answer::{is_protected, refusal};
use super::{Bot, ClientPacket, Result};
use crate::protocol::Raw;

/// eoweb chants this long for each unit of a spell's cast time.
const CAST_TIME_MS: i64 = 480;

/// Even a spell with no cast time takes two of eoweb's ticks.
const SHORTEST_CHANT_MS: i64 = 240;

/// eoweb waits this long between one cast and the next.
const COOLDOWN_MS: i64 = 600;

/// Returns whether a packet shows that the spell of the player `me` took effect.
fn has_landed(raw: &Raw, me: i32, npc_index: Option<i32>) -> bool {
    let caster = (raw.read().map(|heal: SpellTargetSelfServerPacket| heal.player_id))
        .or(raw.read().map(|heal: SpellTargetOtherServerPacket| heal.caster_id))
        .or(raw.read().map(|heal: SpellTargetGroupServerPacket| heal.caster_id))
        .or(raw.read().map(|hit: AvatarAdminServerPacket| hit.caster_id))
        .or(raw.read().map(|hit: CastReplyServerPacket| hit.caster_id));
    // A kill names the drop's owner, who need not be the caster.
    let kill = (raw.read().map(|kill: CastSpecServerPacket| kill.npc_killed_data))
        .or(raw.read().map(|kill: CastAcceptServerPacket| kill.npc_killed_data));
    (caster == Some(me) && !is_protected(raw))
        || kill.is_some_and(|kill| Some(kill.npc_index) == npc_index)
}

impl Bot {
    /// Chants a spell for its cast time, and casts it. A group spell goes on the bot's party, and
    /// any other spell on the bot itself.
    pub async fn cast(&mut self, spell: &str) -> Result<()> {
        let spell_id = self.own_spell_id(spell)?;
        match self.look(|view| view.pubs.spell(spell_id).map(|spell| spell.target_type)) {
            Some(SkillTargetType::SELF) => {
                self.chant(spell_id).await?;
                let (direction, timestamp) = (self.look(|view| view.direction), self.timestamp());
                let request = SpellTargetSelfClientPacket { direction, spell_id, timestamp };
                self.release(&request, None).await
            }
            Some(SkillTargetType::Group) => {
                self.chant(spell_id).await?;
                let request =
                    SpellTargetGroupClientPacket { spell_id, timestamp: self.timestamp() };
                self.release(&request, None).await
            }
            _ => {
                let me = self.look(|view| view.player_id);
                self.cast_at(spell_id, SpellTargetType::Player, me).await
            }
        }
    }

    /// Chants a spell, and casts it on the player in view of this name, or else on the nearest NPC
    /// of this name. It waits for a target to come into view if need be.
    pub async fn cast_on(&mut self, spell: &str, target: &str) -> Result<()> {
        let spell_id = self.own_spell_id(spell)?;
        self.rest().await?;
        let what = format!("to see a player or an NPC named {target:?}");
        let sighting = self.until(&what, |client| {
            let player = client.view.player_named(target).map(|id| (SpellTargetType::Player, id));
            player.or_else(|| Some((SpellTargetType::Npc, client.view.npc_named(target)?)))
        });
        let (target_type, victim_id) = sighting.await?;
        self.cast_at(spell_id, target_type, victim_id).await
    }

    async fn cast_at(
        &mut self,
        spell_id: i32,
        target_type: SpellTargetType,
        victim_id: i32,
    ) -> Result<()> {
        let previous_timestamp = self.chant(spell_id).await?;
        let request = SpellTargetOtherClientPacket {
            target_type,
            previous_timestamp,
            spell_id,
            victim_id,
            timestamp: self.timestamp(),
        };
        self.release(&request, (target_type == SpellTargetType::Npc).then_some(victim_id)).await
    }

    /// Chants a spell, and returns the timestamp at which the chant began.
    async fn chant(&mut self, spell_id: i32) -> Result<i32> {
        self.rest().await?;
        let (cast_time, deaths) = self.look(|view| {
            (view.pubs.spell(spell_id).map_or(0, |spell| spell.cast_time), view.deaths())
        });
        let request = SpellRequestClientPacket { spell_id, timestamp: self.timestamp() };
        let mark = self.begin(&request, 0)?;
        let end_ms = self.now_ms() + (i64::from(cast_time) * CAST_TIME_MS).max(SHORTEST_CHANT_MS);
        let fault = self.watch(end_ms, |client| {
            let refused = client.find(mark, |raw| refusal(PacketFamily::Spell, raw));
            let died = (client.view.deaths() != deaths).then(|| "died chanting".into());
            refused.map(|cause| format!("{request:?} was refused: {cause}")).or(died)
        });
        fault.await.map_or(Ok(request.timestamp), |fault| Err(self.fail(fault)))
    }

    async fn release(&mut self, request: &impl ClientPacket, npc_index: Option<i32>) -> Result<()> {
        let mark = self.begin(request, COOLDOWN_MS)?;
        self.answer(request, mark, |client| {
            let me = client.view.player_id;
            client.find(mark, |raw| has_landed(raw, me, npc_index).then_some(Ok(())))
        })
        .await
    }
}
