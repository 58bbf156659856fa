//! Experience, levels, stat points, spells and quests.

use super::{Ledger, MAX_KINDS, Refusal, can_save};
use crate::content::settings::Rules;
use crate::content::traits::MAX_EXPERIENCE;
use crate::protocol::MAX_SHORT;
use crate::records::{Cause, Change, Progress, QuestProgress, set_amount};
use crate::sim::SessionId;

pub fn experience_for(level: i32, rules: &Rules) -> f64 {
    (f64::from(level.pow(3)) * rules.level_experience).round()
}

fn spend_a_point(points: &mut i32, value: &mut i32, most: i32) -> Result<(), Refusal> {
    match () {
        () if *points <= 0 => return Err(Refusal::NoPoints),
        () if *value >= most => return Err(Refusal::AtTheLimit),
        () => (*points, *value) = (*points - 1, *value + 1),
    }
    Ok(())
}

impl Ledger<'_> {
    pub fn set_progress(&mut self, session: SessionId, progress: Progress) -> Result<(), Refusal> {
        self.change_holdings(session, |holdings, character| {
            holdings.progress = progress;
            Change::Progress { character, progress }
        })
    }

    fn set_spell(
        &mut self,
        session: SessionId,
        spell: i32,
        level: Option<i32>,
    ) -> Result<(), Refusal> {
        self.change_holdings(session, |holdings, character| {
            holdings.belongings.spells.remove(&spell);
            holdings.belongings.spells.extend(level.map(|level| (spell, level)));
            Change::Spell { character, spell, level }
        })
    }

    /// Stores the progress in a quest, or forgets the quest if there is none. A caller outside
    /// `quests` must also call `QuestStates::note_outside_change`.
    pub fn set_quest(
        &mut self,
        session: SessionId,
        quest: i32,
        progress: Option<QuestProgress>,
    ) -> Result<(), Refusal> {
        self.change_holdings(session, |holdings, character| {
            holdings.belongings.quests.remove(&quest);
            holdings.belongings.quests.extend(progress.clone().map(|progress| (quest, progress)));
            Change::Quest { character, quest, progress }
        })
    }

    pub fn set_drop_misses(
        &mut self,
        session: SessionId,
        key: String,
        kills: i32,
    ) -> Result<(), Refusal> {
        self.change_holdings(session, |holdings, character| {
            set_amount(&mut holdings.belongings.drop_misses, key.clone(), kills);
            Change::DropMisses { character, key, kills }
        })
    }

    /// Sets a level, and gives no points. The experience is brought in line with it, or else the
    /// next kill would undo it.
    pub fn set_level(&mut self, session: SessionId, level: i32) -> Result<(), Refusal> {
        let progress = self.holdings(session)?.progress;
        let [least, next] =
            [level, level + 1].map(|level| experience_for(level, &self.content.rules) as i32);
        let experience = progress.experience.min(next - 1).max(least).min(MAX_EXPERIENCE);
        self.set_progress(session, Progress { level, experience, ..progress })
    }

    /// Teaches a spell, or changes its level.
    pub fn grant_spell(
        &mut self,
        session: SessionId,
        spell: i32,
        level: i32,
    ) -> Result<(), Refusal> {
        can_save(self.store)?;
        let spells = &self.holdings(session)?.belongings.spells;
        if !spells.contains_key(&spell) && spells.len() >= MAX_KINDS {
            return Err(Refusal::AtTheLimit);
        }
        self.set_spell(session, spell, Some(level))
    }

    /// Returns a copy of a player's progress to edit. Refuses while the store is behind.
    fn progress_to_change(&self, session: SessionId) -> Result<Progress, Refusal> {
        can_save(self.store)?;
        Ok(self.holdings(session)?.progress)
    }

    fn level_of(&self, session: SessionId, spell: i32) -> Result<i32, Refusal> {
        let level = self.holdings(session)?.belongings.spells.get(&spell);
        level.copied().filter(|_| self.content.spells.contains_key(&spell)).ok_or(Refusal::Nothing)
    }

    /// Gives experience and the levels that it buys. Returns whether there was a new level.
    pub fn award_experience(&mut self, session: SessionId, gain: i32) -> Result<bool, Refusal> {
        let (mut progress, rules) = (self.holdings(session)?.progress, &self.content.rules);
        let old_level = progress.level;
        progress.experience = progress
            .experience
            .saturating_add(gain)
            .min(rules.max_experience)
            .max(progress.experience);

        while progress.level < rules.max_level
            && f64::from(progress.experience) >= experience_for(progress.level + 1, rules)
        {
            progress.level += 1;
            progress.stat_points =
                (progress.stat_points + rules.stat_points_per_level).min(MAX_SHORT);
            progress.skill_points =
                (progress.skill_points + rules.skill_points_per_level).min(MAX_SHORT);
        }
        self.set_progress(session, progress)?;
        Ok(progress.level > old_level)
    }

    /// Spends a point on a stat, which is a position in [`Progress::base`].
    pub fn raise_stat(&mut self, session: SessionId, stat: usize) -> Result<(), Refusal> {
        let mut progress = self.progress_to_change(session)?;
        let value = progress.base.get_mut(stat).ok_or(Refusal::Nothing)?;
        spend_a_point(&mut progress.stat_points, value, self.content.rules.max_stat)?;
        self.set_progress(session, progress)
    }

    /// Spends a point on a spell, and returns its new level.
    pub fn raise_spell(&mut self, session: SessionId, spell: i32) -> Result<i32, Refusal> {
        let (mut progress, mut level) =
            (self.progress_to_change(session)?, self.level_of(session, spell)?);
        spend_a_point(&mut progress.skill_points, &mut level, self.content.rules.max_spell_level)?;
        self.set_progress(session, progress)?;
        self.set_spell(session, spell, Some(level))?;
        Ok(level)
    }

    pub fn buy_spell(&mut self, session: SessionId, spell: i32, price: i32) -> Result<(), Refusal> {
        let spells = &self.holdings(session)?.belongings.spells;
        if spells.contains_key(&spell) || spells.len() >= MAX_KINDS {
            return Err(Refusal::AtTheLimit);
        }
        self.charge(Cause::Training, session, price)?;
        self.set_spell(session, spell, Some(0))
    }

    pub fn forget_spell(&mut self, session: SessionId, spell: i32) -> Result<(), Refusal> {
        can_save(self.store)?;
        self.level_of(session, spell)?;
        self.set_spell(session, spell, None)
    }

    /// Resets stats and spells, and refunds the points spent on them. The player ends with at least
    /// the points that their levels gave, since forgetting a spell loses its points.
    pub fn return_points(&mut self, session: SessionId) -> Result<(), Refusal> {
        let (mut progress, rules) = (self.progress_to_change(session)?, &self.content.rules);
        let spells = self.holdings(session)?.belongings.spells.clone();
        let returned = |left: i32, spent: &mut dyn Iterator<Item = i32>, per_level: i32| {
            spent.fold(left, i32::saturating_add).max(progress.level * per_level).min(MAX_SHORT)
        };
        (progress.stat_points, progress.skill_points, progress.base) = (
            returned(
                progress.stat_points,
                &mut progress.base.into_iter(),
                rules.stat_points_per_level,
            ),
            returned(
                progress.skill_points,
                &mut spells.values().copied(),
                rules.skill_points_per_level,
            ),
            [0; 6],
        );
        for spell in spells.into_keys() {
            self.set_spell(session, spell, None)?;
        }
        self.set_progress(session, progress)
    }
}
