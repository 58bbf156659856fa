//! An NPC's death: its drop, its experience, the log, and who is told what.

use std::ops::Range;

use eolib::protocol::net::server::*;
use rand::RngExt;

use super::{Combat, party};
use crate::content::drops::{DropRow, DropTable, RATE_SCALE};
use crate::protocol::Raw;
use crate::records::{Change, Credit, GroundRecord, Kill};
use crate::sim::character::Character;
use crate::sim::economy::items;
use crate::sim::ledger::{Sink, Source};
use crate::sim::scene::{Outcome, QuestEvent, StoryEvent, changes, status};
use crate::sim::{Dice, SessionId};

/// The most damage that a kill packet shows. A larger number could end an onlooker's packet in byte
/// `7F`, and the spare byte after that would be read as experience.
const MOST_DAMAGE_SHOWN: i32 = 8_000_000;

/// Returns the first row, rarest first, whose roll in `0..64000` is below its rate.
pub(super) fn winning_row(
    table: &DropTable,
    mut roll: impl FnMut(Range<i32>) -> i32,
) -> Option<&DropRow> {
    table.rows().iter().find(|row| roll(0..RATE_SCALE) < row.rate)
}

/// Rolls the drop for one kill. Returns the index of the winning row, and the amount.
pub fn roll_drop(table: &DropTable, dice: &mut Dice) -> Option<(usize, i32)> {
    let row = winning_row(table, |range| dice.random_range(range))?;
    Some((table.rows().element_offset(row)?, dice.random_range(row.min..=row.max)))
}

/// A stack that a kill left.
struct Loot {
    uid: i32,
    stack: GroundRecord,
}

impl Combat<'_> {
    pub(super) fn kill(
        &mut self,
        killer: SessionId,
        index: i32,
        damage: i32,
        spell: Option<i32>,
    ) -> Outcome {
        let owner = self.drop_owner(killer, index)?;
        let loot = self.drop_loot(owner, index);
        let mut shares = self.experience_shares(killer, index)?;
        let npc = self.npcs.find(index)?;
        let (npc_id, tile) = (npc.kind.id, npc.tile);
        let experience = npc.kind.experience(&self.scene.content.rules);
        self.npcs.despawn(self.scene, index);
        let share = shares.remove(&killer).unwrap_or(0);
        for (other, share) in shares.into_iter().filter(|(_, share)| *share > 0) {
            party::give_share(self.scene, other, share)?;
        }
        let levelled = changes::award_experience(self.scene, killer, share)?;

        // Clients let only the player whom the packet names click on the drop.
        let owner = if loot.is_some() { owner } else { killer };
        let scene = &mut *self.scene;
        let named = scene.player(owner)?;
        let mut data = NpcKilledData {
            killer_id: named.id,
            killer_direction: named.character.standing.direction,
            npc_index: index,
            drop_coords: tile,
            damage: damage.min(MOST_DAMAGE_SHOWN),
            ..NpcKilledData::default()
        };
        let kill = Kill {
            at_ms: scene.now_ms,
            map: scene.map.id,
            npc: npc_id,
            killer: credit(scene.character(killer)?),
            experience,
            drop: loot.as_ref().map(|loot| (loot.stack, credit(&named.character))),
        };
        scene.effects.save(Change::Kill(kill), [killer]);
        let credited = match scene.content.rules.fights.party_shares_kills {
            true => party::members_here(&scene.players, killer),
            false => vec![killer],
        };
        for member in credited {
            scene.players.note_for_quests(member, QuestEvent::KilledNpc(npc_id));
        }
        if let Some(Loot { uid, stack: GroundRecord { item, amount, .. } }) = loot {
            scene.note(StoryEvent::Loot { npc: index, owner, item, amount });
            (data.drop_index, data.drop_id, data.drop_amount) = (uid, item, amount);
        }

        let seen = NpcKilledData { killer_id: scene.shown_id(owner), ..data.clone() };
        scene.show(tile, (owner == killer).then_some(killer), &death(seen, spell, None));
        if owner != killer {
            // The packet names the drop's owner, so the killer's gains travel separately.
            return status::tell_gains(scene, killer, levelled);
        }
        let own = death(data, spell, Some((scene.character(killer)?, levelled)));
        scene.send(killer, &own);
        if levelled { status::show_new_level(scene, killer) } else { Ok(()) }
    }

    /// Rolls an NPC's drop, and puts it on the ground. Nothing drops if no room can be made there.
    fn drop_loot(&mut self, owner: SessionId, index: i32) -> Option<Loot> {
        let (npc, content) = (self.npcs.get(index)?, &self.scene.content);
        let table = content.loot(&npc.kind, Some(self.scene.map.id)).table;
        let (position, amount) = roll_drop(&table, self.dice)?;
        let item = table.rows().get(position)?.item;
        let protection_ms = content.rules.npc_drop_protection_ms;
        let ground = Sink::Ground { tile: npc.tile, owner, protection_ms };
        items::make_room_for_loot(self.scene).ok()?;
        let (uid, stack) =
            self.scene.ledger().transfer(item, amount, Source::Made, ground).ok()?.landed?;
        Some(Loot { uid, stack })
    }
}

fn credit(character: &Character) -> Credit {
    Credit { character: character.id, name: character.name.clone() }
}

/// Makes the packet for a kill. Clients apply its last fields to their own character, so only the
/// killer's copy has them. EndlessClient needs a level in every `Npc_Accept` and `Cast_Accept`.
fn death(
    npc_killed_data: NpcKilledData,
    spell: Option<i32>,
    killer: Option<(&Character, bool)>,
) -> Option<Raw> {
    let (killer, levelled) = killer.unzip();
    let (experience, level_up) = killer.map(Character::experience_and_level).unzip();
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
