//! An NPC's death: its drop, its experience, the log, and who is told what.

use std::ops::Range;

use eolib::protocol::net::server::*;
use rand::RngExt;

use crate::content::drops::{DropRow, DropTable, RATE_SCALE};
use crate::content::settings::DropOwner;

use crate::packet::Raw;
use crate::sim::ledger::{Sink, Source};
use crate::sim::quests::Feat;
use crate::sim::replay::Happening;
use crate::sim::save::{Change, Credit, GroundRecord, Kill};
use crate::sim::{Character, Dice, MapSim, SessionId};

/// The first row, rarest first, whose roll in `0..64000` is below its rate.
pub(super) fn winning_row(
    table: &DropTable,
    mut roll: impl FnMut(Range<i32>) -> i32,
) -> Option<&DropRow> {
    table.rows().iter().find(|row| roll(0..RATE_SCALE) < row.rate)
}

/// What one kill drops: the position of a row, and an amount.
pub(crate) fn roll_drop(table: &DropTable, dice: &mut Dice) -> Option<(usize, i32)> {
    let row = winning_row(table, |range| dice.random_range(range))?;
    Some((table.rows().element_offset(row)?, dice.random_range(row.min..=row.max)))
}

/// A stack that a kill left.
struct Loot {
    uid: i32,
    stack: GroundRecord,
    owner: SessionId,
}

impl MapSim {
    pub(super) fn kill(
        &mut self,
        killer: SessionId,
        index: i32,
        damage: i32,
        spell: Option<i32>,
    ) -> Option<()> {
        let loot = self.drop_loot(killer, index);
        let npc = self.npcs.get(index)?;
        let (npc_id, tile) = (npc.kind.id, npc.tile);
        let experience = npc.kind.experience(&self.content.rules);
        self.bury(index);
        let (share, before) =
            (self.share_experience(killer, experience), self.character(killer)?.stats);
        let levelled = self.award_experience(killer, share)?;

        let drop = loot.as_ref().and_then(|loot| Some((loot.stack, self.credit(loot.owner)?)));
        let kill = Kill {
            at_ms: self.now_ms,
            map: self.map.id,
            npc: npc_id,
            killer: self.credit(killer)?,
            experience,
            drop,
        };
        self.effects.save(Change::Kill(kill), [killer]);
        self.credit_feat(killer, Feat::KilledNpc(npc_id));
        if let Some(Loot { stack, owner, .. }) = &loot {
            self.note(Happening::Loot {
                npc: index,
                owner: *owner,
                item: stack.item,
                amount: stack.amount,
            });
        }

        // Clients let only the player whom the packet names click on the drop.
        let named = loot.as_ref().map_or(killer, |loot| loot.owner);
        let player = self.players.get(&named)?;
        let mut data = NpcKilledData {
            killer_id: player.id,
            killer_direction: player.character.standing.direction,
            npc_index: index,
            drop_coords: tile,
            damage,
            ..NpcKilledData::default()
        };
        if let Some(Loot { uid, stack, .. }) = loot {
            (data.drop_index, data.drop_id, data.drop_amount) = (uid, stack.item, stack.amount);
        }
        let is_own = named == killer;
        self.show_gone(
            tile,
            is_own.then_some(killer),
            &death(data.clone(), spell, levelled && is_own, None)?,
        );
        let character = self.character(killer)?;
        match is_own {
            true => self.send(killer, &death(data, spell, levelled, Some(character))?),
            false => self.tell_gains(killer, levelled),
        };
        self.tell_what_the_reply_lacks(killer, before)
    }

    fn drop_loot(&mut self, killer: SessionId, index: i32) -> Option<Loot> {
        let npc = self.npcs.get(index)?;
        let owner = match self.content.rules.drop_owner {
            DropOwner::TopDamage => {
                self.top_opponent(npc, |_| true).map_or(killer, |(session, _)| session)
            }
            DropOwner::Killer => killer,
        };
        let table = self.content.loot(&npc.kind, Some(self.map.id)).table;
        let (position, amount) = roll_drop(&table, &mut self.dice)?;
        let row = table.rows().get(position)?;
        let ground = Sink::Ground {
            tile: npc.tile,
            owner,
            protection_ms: self.content.rules.npc_drop_protection_ms,
        };
        self.make_room_for_loot();
        let (uid, stack) = self.transfer(row.item, amount, Source::Made, ground).ok()?.landed?;
        Some(Loot { uid, stack, owner })
    }

    fn credit(&self, session: SessionId) -> Option<Credit> {
        let character = &self.players.get(&session)?.character;
        Some(Credit { character: character.id, name: character.name.clone() })
    }

    /// The kill packet names the drop's owner, so another killer's gains travel separately.
    pub(in crate::sim) fn tell_gains(&mut self, killer: SessionId, levelled: bool) -> Option<()> {
        let character = self.character(killer)?;
        let ((experience, new), karma) = (character.earnings(), character.repute.karma);
        let [level_up, stat_points, skill_points] =
            [new.level, new.stat_points, new.skill_points].map(|value| levelled.then_some(value));
        self.send(
            killer,
            &RecoverReplyServerPacket { experience, karma, level_up, stat_points, skill_points },
        );
        levelled.then(|| self.tell_new_level(killer))?
    }

    /// For a level that no kill packet tells of.
    pub(in crate::sim) fn tell_new_level(&mut self, session: SessionId) -> Option<()> {
        self.tell_points(session);
        self.show_others(
            session,
            &ItemAcceptServerPacket { player_id: self.players.get(&session)?.id },
        )
    }

    pub(in crate::sim) fn tell_points(&mut self, session: SessionId) -> Option<()> {
        let (_, LevelUpStats { stat_points, skill_points, max_hp, max_tp, max_sp, .. }) =
            self.character(session)?.earnings();
        self.send(
            session,
            &RecoverTargetGroupServerPacket { stat_points, skill_points, max_hp, max_tp, max_sp },
        )
    }
}

/// The packet for a kill. Clients take its last fields as their own, so only the `killer` gets them.
fn death(
    npc_killed_data: NpcKilledData,
    spell: Option<i32>,
    levelled: bool,
    killer: Option<&Character>,
) -> Option<Raw> {
    let (experience, level_up) = killer.map(Character::earnings).unzip();
    let caster_tp = killer.map(|killer| killer.standing.tp);
    match (spell, levelled) {
        (None, false) => Raw::of(&NpcSpecServerPacket { npc_killed_data, experience }),
        (None, true) => Raw::of(&NpcAcceptServerPacket { npc_killed_data, experience, level_up }),
        (Some(spell_id), false) => {
            Raw::of(&CastSpecServerPacket { spell_id, npc_killed_data, caster_tp, experience })
        }
        (Some(spell_id), true) => Raw::of(&CastAcceptServerPacket {
            spell_id,
            npc_killed_data,
            caster_tp,
            experience,
            level_up,
        }),
    }
}
