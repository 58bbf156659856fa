//! An NPC's death: its drop, its experience, the log, and who is told what.

use std::ops::Range;

use eolib::protocol::net::server::*;
use rand::RngExt;

use crate::content::drops::{DropRow, DropTable, RATE_SCALE};
use crate::content::settings::DropOwner;

use crate::protocol::Raw;
use crate::records::{Change, Credit, GroundRecord, Kill};
use crate::sim::ledger::{Sink, Source};
use crate::sim::quests::QuestEvent;
use crate::sim::replay::StoryEvent;
use crate::sim::{Character, Dice, MapSim, SessionId};

/// More could end an onlooker's packet in byte `7F`, whose spare byte would read as experience.
const MOST_DAMAGE_SHOWN: i32 = 8_000_000;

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
        let share = self.share_experience(killer, experience);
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
        self.credit_feat(killer, QuestEvent::KilledNpc(npc_id));
        if let Some(Loot { stack, owner, .. }) = &loot {
            self.note(StoryEvent::Loot {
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
            damage: damage.min(MOST_DAMAGE_SHOWN),
            ..NpcKilledData::default()
        };
        if let Some(Loot { uid, stack, .. }) = loot {
            (data.drop_index, data.drop_id, data.drop_amount) = (uid, stack.item, stack.amount);
        }
        let is_own = named == killer;
        let seen = NpcKilledData { killer_id: self.shown_id(named), ..data.clone() };
        self.show(tile, is_own.then_some(killer), &death(seen, spell, None)?);
        if !is_own {
            return self.tell_gains(killer, levelled);
        }
        self.send(killer, &death(data, spell, Some((self.character(killer)?, levelled)))?);
        levelled.then(|| self.show_new_level(killer))?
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
        // EndlessClient takes points from this packet alone, and a level of 0 means no new one.
        let level_up = Some(if levelled { new.level } else { 0 });
        let (stat_points, skill_points) = (Some(new.stat_points), Some(new.skill_points));
        self.send(
            killer,
            &RecoverReplyServerPacket { experience, karma, level_up, stat_points, skill_points },
        );
        match levelled {
            true => self.tell_new_level(killer),
            // eoweb draws the new experience only at its next change of HP or TP.
            false => self.send(killer, &self.players.get(&killer)?.vitals()),
        }
    }

    /// For a level that no kill packet tells of.
    fn tell_new_level(&mut self, session: SessionId) -> Option<()> {
        self.tell_points(session);
        self.show_new_level(session)
    }

    /// A level can change any stat, and no packet for one has more than the maximums.
    pub(in crate::sim) fn show_new_level(&mut self, session: SessionId) -> Option<()> {
        self.tell_stats(session);
        let player_id = self.players.get(&session)?.id;
        self.show_others(session, &ItemAcceptServerPacket { player_id })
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

/// Makes the packet for a kill. Clients take its last fields for their own, so only the killer's
/// copy has them. EndlessClient needs a level in every `Npc_Accept` and `Cast_Accept`.
fn death(
    npc_killed_data: NpcKilledData,
    spell: Option<i32>,
    killer: Option<(&Character, bool)>,
) -> Option<Raw> {
    let (killer, levelled) = killer.unzip();
    let (experience, level_up) = killer.map(Character::earnings).unzip();
    let caster_tp = killer.map(|killer| killer.standing.tp);
    match (spell, levelled.unwrap_or(false)) {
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
