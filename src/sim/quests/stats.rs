//! The actions that heal a player, teach them a spell and reset their stats.

use eolib::protocol::net::server::RecoverAgreeServerPacket;

use super::QuestRunner;
use super::turn::{Obstacle, Turn, TurnResult};
use crate::content::notice;
use crate::content::quest::Quest;
use crate::protocol::MAX_SHORT;
use crate::records::Progress;
use crate::sim::character::Character;
use crate::sim::economy::training;
use crate::sim::scene::{Outcome, changes, status};

/// `ResetStats` leaves this much of each base stat. On the fork that defines the word, a quest
/// gives every player these.
const KEPT_STATS: [i32; 6] = [10, 0, 0, 10, 10, 10];

impl Character {
    pub(super) fn percent_of_max_hp(&self, percent: i32) -> i32 {
        (f64::from(self.stats.max_hp) * (f64::from(percent) / 100.0)) as i32
    }
}

impl QuestRunner<'_> {
    /// Sets the player's HP to a share of its maximum, though never so low that they die.
    pub(super) fn heal(&mut self, percent: i32) -> Outcome {
        let player = self.scene.players.edit(self.session)?;
        let character = &mut player.character;
        let hp = character.percent_of_max_hp(percent).min(character.stats.max_hp).max(1);
        let heal_hp = hp - std::mem::replace(&mut character.standing.hp, hp);
        let (player_id, hp_percentage) = (player.id, character.hp_percentage());
        // The HP is saved with its fee, so that a crash cannot undo only one of them.
        player.save_standing(self.scene.now_ms, &mut self.scene.effects);
        if heal_hp > 0 {
            let healed = RecoverAgreeServerPacket { player_id, heal_hp, hp_percentage };
            self.scene.show_others(self.session, &healed);
        }
        status::tell_vitals(self.scene, self.session)
    }

    pub(super) fn give_spell<'c>(
        &mut self,
        turn: &mut Turn<'c>,
        quest: &'c Quest,
        spell: i32,
    ) -> TurnResult<'c> {
        if !self.scene.content.spells.contains_key(&spell) {
            self.note_undelivered(turn, quest.id);
            return Ok(());
        }
        // Teaching a spell again would take it back to level 0.
        if self.scene.character(self.session).is_ok_and(|it| it.knows(spell)) {
            return Ok(());
        }
        changes::teach(self.scene, self.session, spell, 0)
            .map_err(|_| Obstacle::HeldUp(quest, notice::quest_spells_full()))
    }

    pub(super) fn reset_stats<'c>(&mut self, quest: &'c Quest) -> TurnResult<'c> {
        if matches!(training::wears_gear_that_needs_stats(self.scene, self.session), Ok(true)) {
            return Err(Obstacle::HeldUp(quest, notice::quest_needs_gear_off()));
        }
        let outcome = self.refund_points();
        self.scene.explain(self.session, outcome);
        Ok(())
    }

    /// Turns spells and the stats above [`KEPT_STATS`] back into points. No point is made or lost.
    fn refund_points(&mut self) -> Outcome {
        let holdings = self.scene.holdings(self.session)?;
        let mut progress = *holdings.progress();
        let Progress { base, stat_points, skill_points, .. } = &mut progress;
        for (stat, kept) in base.iter_mut().zip(KEPT_STATS) {
            let refund = (*stat - kept).min(MAX_SHORT - *stat_points).max(0);
            (*stat, *stat_points) = (*stat - refund, *stat_points + refund);
        }
        let levels = holdings.belongings().spells.values().copied();
        *skill_points = levels.fold(*skill_points, i32::saturating_add).min(MAX_SHORT);
        // The ledger's reset removes the spells. Its count of the points is a trainer's, not ours.
        self.scene.ledger().return_points(self.session)?;
        self.scene.ledger().set_progress(self.session, progress)?;
        training::finish_reset(self.scene, self.session)
    }
}
