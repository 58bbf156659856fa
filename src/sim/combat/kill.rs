//! An NPC's death: its loot, its experience, the log, and who is told what.

use eolib::protocol::net::server::*;

use super::loot::Loot;
use super::{Combat, party};
use crate::protocol::Raw;
use crate::records::{Change, Credit, GroundRecord, Kill};
use crate::sim::SessionId;
use crate::sim::character::Character;
use crate::sim::scene::{Outcome, QuestEvent, StoryEvent, appearance, changes, status};

/// The most damage that a kill packet shows. A larger number could end an onlooker's packet in byte
/// `7F`, and the spare byte after that would be read as experience.
const MOST_DAMAGE_SHOWN: i32 = 8_000_000;

impl Combat<'_> {
    pub(super) fn kill(
        &mut self,
        killer: SessionId,
        index: i32,
        damage: i32,
        spell: Option<i32>,
    ) -> Outcome {
        let owner = self.drop_owner(killer, index)?;
        let counts = self.npcs.find(index)?.gives_rewards();
        let (mut loot, mut shares) = match counts {
            true => (self.drop_loot(owner, index)?, self.experience_shares(killer, index)?),
            false => Default::default(),
        };
        let npc = self.npcs.find(index)?;
        let (npc_id, tile) = (npc.kind.id, npc.tile);
        let experience =
            npc.kind.experience(&self.scene.content.rules, self.experience_multiplier());
        self.npcs.slay(self.scene, self.dice, index);
        let share = shares.remove(&killer).unwrap_or(0);
        for (other, share) in shares.into_iter().filter(|(_, share)| *share > 0) {
            party::give_share(self.scene, other, share)?;
        }
        let levelled = changes::award_experience(self.scene, killer, share)?;

        let scene = &mut *self.scene;
        let owned = |it: &Loot| Ok((it.stack, credit(scene.character(it.owner)?)));
        let kill = Kill {
            at_ms: scene.now_ms,
            map: scene.map.id,
            npc: npc_id,
            killer: credit(scene.character(killer)?),
            experience,
            drops: loot.iter().map(owned).collect::<Outcome<_>>()?,
        };
        // A kill that could drop nothing is not logged, or it would lower the observed odds.
        if counts {
            scene.effects.save(Change::Kill(kill), [killer]);
            for member in party::credited(scene, killer, tile) {
                scene.players.note_for_quests(member, QuestEvent::KilledNpc(npc_id));
            }
        }
        for &Loot { stack: GroundRecord { item, amount, .. }, owner, .. } in &loot {
            scene.note(StoryEvent::Loot { npc: index, owner, item, amount });
        }

        // On a full map, a later stack may have taken the place of an earlier one.
        loot.retain(|it| scene.ground.get(it.uid).is_some());
        // The kill's packet holds one stack, and clients let only the player whom it names take that.
        let first = loot.extract_if(.., |it| it.stack.tile == tile && it.owner == owner).next();
        let owner = if first.is_some() { owner } else { killer };
        let named = scene.player(owner)?;
        let mut data = NpcKilledData {
            killer_id: named.id,
            killer_direction: named.character.standing.direction,
            npc_index: index,
            drop_coords: tile,
            damage: damage.min(MOST_DAMAGE_SHOWN),
            ..NpcKilledData::default()
        };
        if let Some(Loot { uid, stack: GroundRecord { item, amount, .. }, .. }) = first {
            (data.drop_index, data.drop_id, data.drop_amount) = (uid, item, amount);
        }

        let seen = NpcKilledData { killer_id: scene.shown_id(owner), ..data.clone() };
        let (except, npc) = ((owner == killer).then_some(killer), self.npcs.get(index));
        let can_wait = npc.is_some_and(|npc| npc.stays_dead_for_long(scene));
        scene.show_late_if(tile, except, &death(seen, spell, None), |_| can_wait);
        if owner == killer {
            let own = death(data, spell, Some((scene.character(killer)?, levelled)));
            scene.send(killer, &own);
        }
        for Loot { uid, stack, .. } in loot {
            scene.show(stack.tile, None, &appearance(uid, &stack));
        }
        match levelled {
            // The packet names the drop's owner, so the killer's gains travel separately.
            _ if owner != killer => status::tell_gains(scene, killer, levelled),
            true => status::show_new_level(scene, killer),
            false => Ok(()),
        }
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
