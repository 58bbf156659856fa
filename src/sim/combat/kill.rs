//! An NPC's death: its drop, its experience, the log, and who is told what.

use std::ops::Range;

use eolib::protocol::net::server::*;
use rand::RngExt;

use crate::content::drops::{DropRow, DropTable, RATE_SCALE};
use crate::content::settings::DropOwner;

use crate::sim::ledger::{Sink, Source};
use crate::sim::replay::Happening;
use crate::sim::save::{Change, Credit, GroundRecord, Kill};
use crate::sim::{Dice, MapSim, SessionId};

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
    pub(super) fn kill(&mut self, killer: SessionId, index: i32, damage: i32) -> Option<()> {
        let loot = self.drop_loot(killer, index);
        let npc = self.npcs.get(index)?;
        let (npc_id, tile) = (npc.kind.id, npc.tile);
        let experience = npc.kind.experience(&self.content.rules);
        self.bury(index);
        let levelled = self.award_experience(killer, experience)?;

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
        if named == killer {
            self.tell_own_kill(killer, data, levelled)
        } else {
            self.tell_kill_for_another(killer, data, levelled)
        }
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
        let (uid, stack) = self.transfer(row.item, amount, Source::Loot, ground).ok()?.landed?;
        Some(Loot { uid, stack, owner })
    }

    fn credit(&self, session: SessionId) -> Option<Credit> {
        let character = &self.players.get(&session)?.character;
        Some(Credit { character: character.id, name: character.name.clone() })
    }

    fn earnings(&self, session: SessionId) -> Option<(i32, LevelUpStats)> {
        let character = &self.players.get(&session)?.character;
        let (progress, stats) = (character.holdings.progress(), &character.stats);
        let level = LevelUpStats {
            level: progress.level,
            stat_points: progress.stat_points,
            skill_points: progress.skill_points,
            max_hp: stats.max_hp,
            max_tp: stats.max_tp,
            max_sp: stats.max_sp,
        };
        Some((progress.experience, level))
    }

    fn tell_own_kill(
        &mut self,
        killer: SessionId,
        npc_killed_data: NpcKilledData,
        levelled: bool,
    ) -> Option<()> {
        let (tile, (total, level)) = (npc_killed_data.drop_coords, self.earnings(killer)?);
        if levelled {
            let seen = NpcAcceptServerPacket { npc_killed_data, experience: None, level_up: None };
            self.show_gone(tile, Some(killer), &seen);
            self.send(
                killer,
                &NpcAcceptServerPacket { experience: Some(total), level_up: Some(level), ..seen },
            )
        } else {
            let seen = NpcSpecServerPacket { npc_killed_data, experience: None };
            self.show_gone(tile, Some(killer), &seen);
            self.send(killer, &NpcSpecServerPacket { experience: Some(total), ..seen })
        }
    }

    /// The kill packet names the drop's owner, so the killer's gains travel separately.
    fn tell_kill_for_another(
        &mut self,
        killer: SessionId,
        npc_killed_data: NpcKilledData,
        levelled: bool,
    ) -> Option<()> {
        self.show_gone(
            npc_killed_data.drop_coords,
            None,
            &NpcSpecServerPacket { npc_killed_data, experience: None },
        );
        let (experience, LevelUpStats { level, stat_points, skill_points, max_hp, max_tp, max_sp }) =
            self.earnings(killer)?;
        let player = self.players.get(&killer)?;
        let (player_id, karma) = (player.id, player.character.karma);
        let [level_up, points, skills] =
            [level, stat_points, skill_points].map(|value| levelled.then_some(value));
        self.send(
            killer,
            &RecoverReplyServerPacket {
                experience,
                karma,
                level_up,
                stat_points: points,
                skill_points: skills,
            },
        );
        if levelled {
            self.send(
                killer,
                &RecoverTargetGroupServerPacket {
                    stat_points,
                    skill_points,
                    max_hp,
                    max_tp,
                    max_sp,
                },
            );
            self.show_others(killer, &ItemAcceptServerPacket { player_id });
        }
        Some(())
    }
}
