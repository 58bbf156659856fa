//! What quests, admins and townsfolk do to a character: each change is saved, and told to all
//! who must know. The caller checks [`MapSim::can_save`], where no `Refusal` is given.

use eolib::protocol::net::server::*;
use eolib::protocol::net::{Spell, ThreeItem};

use super::effects::Mail;
use super::hub::HubRequest;
use super::ledger::{Refusal, Sink, Source};
use super::quests::QuestEvent;
use super::{Character, MapSim, SessionId};
use crate::content::GOLD;
use crate::content::traits::{Label, MAX_LABEL_CHARS, Trait};
use crate::protocol::{MAX_THREE, text};
use crate::records::{Change, Looks, Marriage, Repute, SocietyChange};

impl Character {
    pub(super) fn number(&self, which: Trait) -> i32 {
        let progress = self.holdings.progress();
        match which {
            Trait::Level => progress.level,
            Trait::Experience => progress.experience,
            Trait::Base(stat) => progress.base.get(stat).copied().unwrap_or(0),
            Trait::StatPoints => progress.stat_points,
            Trait::SkillPoints => progress.skill_points,
            Trait::Karma => self.repute.karma,
            Trait::Class => self.class,
            Trait::Gender => self.looks.gender,
            Trait::HairStyle => self.looks.hair_style,
            Trait::HairColor => self.looks.hair_color,
            Trait::Skin => self.looks.skin,
        }
    }
}

impl MapSim {
    /// Brings the value within the trait's range.
    pub(super) fn set_number(
        &mut self,
        session: SessionId,
        which: Trait,
        value: i32,
    ) -> Option<()> {
        let value = value.clamp(*which.range().start(), *which.range().end());
        let character = self.character(session).filter(|it| it.number(which) != value)?;
        let (mut progress, mut looks) = (*character.holdings.progress(), character.looks);
        match which {
            Trait::Level => self.set_level(session, value)?,
            Trait::Karma => self.change_repute(session, |repute| repute.karma = value)?,
            Trait::Class => self.change_character(session, |character| {
                character.class = value;
                Change::Class { character: character.id, class: value }
            })?,
            Trait::Experience => progress.experience = value,
            Trait::Base(stat) => *progress.base.get_mut(stat)? = value,
            Trait::StatPoints => progress.stat_points = value,
            Trait::SkillPoints => progress.skill_points = value,
            Trait::Gender => looks.gender = value,
            Trait::HairStyle => looks.hair_style = value,
            Trait::HairColor => looks.hair_color = value,
            Trait::Skin => looks.skin = value,
        }
        if matches!(
            which,
            Trait::Experience | Trait::Base(_) | Trait::StatPoints | Trait::SkillPoints
        ) {
            self.set_progress(session, progress).ok()?;
        }
        if looks != self.character(session)?.looks {
            self.set_looks(session, looks);
            self.show_afresh(session);
        }
        self.players.get_mut(&session)?.character.work_out_stats(&self.content);
        self.tell_gains(session, which == Trait::Level);
        if matches!(which, Trait::StatPoints | Trait::SkillPoints) {
            self.tell_points(session);
        }
        self.tell_stats(session)
    }

    /// It tells nobody.
    pub(super) fn set_looks(&mut self, session: SessionId, looks: Looks) -> Option<()> {
        self.change_character(session, |character| {
            character.looks = looks;
            Change::Looks { character: character.id, looks }
        })
    }

    pub(super) fn set_label(
        &mut self,
        session: SessionId,
        label: Label,
        words: &str,
    ) -> Option<()> {
        let words = text::clean(words.trim(), MAX_LABEL_CHARS);
        let marriage = self.character(session)?.ties.marriage.clone();
        match label {
            Label::Title => self.change_repute(session, |repute| repute.title = words),
            Label::Home => {
                let key =
                    self.content.town.home_called(&words).map_or(words, |home| home.key.clone());
                self.change_repute(session, |repute| repute.home = key)
            }
            Label::Fiance => {
                self.set_marriage(session, Marriage { fiance: words.to_lowercase(), ..marriage })
            }
            Label::Partner => {
                self.set_marriage(session, Marriage { partner: words.to_lowercase(), ..marriage })
            }
        }
    }

    pub(super) fn change_repute(
        &mut self,
        session: SessionId,
        change: impl FnOnce(&mut Repute),
    ) -> Option<()> {
        self.change_character(session, |character| {
            change(&mut character.repute);
            Change::Repute { character: character.id, repute: character.repute.clone() }
        })
    }

    /// Makes a change, holds the player until it is saved, and keeps the hub up to date.
    pub(super) fn change_character(
        &mut self,
        session: SessionId,
        change: impl FnOnce(&mut Character) -> Change,
    ) -> Option<()> {
        let character = &mut self.players.get_mut(&session)?.character;
        let before = character.profile();
        self.effects.save(change(character), [session]);
        if character.profile() != before {
            self.effects.mail(session, Mail::Hub(HubRequest::Describe(character.profile())));
        }
        self.credit_feat(session, QuestEvent::Changed);
        Some(())
    }

    pub(super) fn set_marriage(&mut self, session: SessionId, marriage: Marriage) -> Option<()> {
        let character = &mut self.players.get_mut(&session)?.character;
        character.ties.marriage = marriage.clone();
        let name = character.name.clone();
        self.amend_society(session, SocietyChange::Marriage { name, marriage });
        Some(())
    }

    /// Ends it on both sides, wherever the partner is.
    pub(super) fn end_marriage(&mut self, session: SessionId) -> Option<()> {
        let character = self.character(session)?;
        let (name, from) = (character.ties.marriage.partner.clone(), character.name.clone());
        self.set_marriage(session, Marriage::default());
        self.amend_society(session, SocietyChange::Divorce { name, from });
        Some(())
    }

    fn amend_society(&mut self, session: SessionId, change: SocietyChange) {
        self.effects.save(Change::Society(change.clone()), [session]);
        self.effects.mail(session, Mail::Hub(HubRequest::Note(change.into())));
    }

    /// Whatever it weighs. Gives how many there was room for.
    pub(super) fn give_item(
        &mut self,
        session: SessionId,
        id: i32,
        wanted: i32,
    ) -> Result<i32, Refusal> {
        let amount = self.transfer(id, wanted, Source::Made, Sink::Burden(session))?.amount;
        let (_, weight) = self.left_with(session, id).ok_or(Refusal::Nothing)?;
        let item = ThreeItem { id, amount: amount.min(MAX_THREE) };
        self.send(session, &ItemObtainServerPacket { item, current_weight: weight.current });
        if amount > MAX_THREE || self.lacks_item(session, id) {
            self.correct_count(session, id);
        }
        Ok(amount)
    }

    /// Gives how many there were.
    pub(super) fn take_item(
        &mut self,
        session: SessionId,
        id: i32,
        wanted: i32,
    ) -> Result<i32, Refusal> {
        let amount = self.transfer(id, wanted, Source::Inventory(session), Sink::Gone)?.amount;
        let (item, weight) = self.left_with(session, id).ok_or(Refusal::Nothing)?;
        self.send(session, &ItemKickServerPacket { item, current_weight: weight.current });
        if self.lacks_item(session, id) {
            self.correct_count(session, id);
        }
        Ok(amount)
    }

    pub(super) fn give_experience(&mut self, session: SessionId, gain: i32) -> Option<()> {
        let levelled = self.award_experience(session, gain)?;
        self.tell_gains(session, levelled);
        Some(())
    }

    pub(super) fn teach(&mut self, session: SessionId, id: i32, level: i32) -> Result<(), Refusal> {
        let character = self
            .character(session)
            .filter(|_| self.content.spells.contains_key(&id))
            .ok_or(Refusal::Nothing)?;
        let (is_new, gold_amount) = (!character.knows(id), character.holdings.amount(GOLD));
        let skill_points = character.holdings.progress().skill_points;
        self.grant_spell(session, id, level)?;
        if is_new {
            self.send(session, &StatSkillTakeServerPacket { spell_id: id, gold_amount });
        }
        if level > 0 || !is_new {
            self.send(
                session,
                &StatSkillAcceptServerPacket { skill_points, spell: Spell { id, level } },
            );
        }
        Ok(())
    }
}
