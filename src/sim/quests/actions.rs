//! What a script can do to a player and to the map.

use eolib::protocol::net::server::*;
use rand::RngExt;

use super::QuestRunner;
use super::turn::{Obstacle, Turn, TurnResult};
use crate::content::quest::{Action, Good, HEALING_FEE, MAX_TEXT_CHARS, Price, Quest};
use crate::content::settings::QuestDialect;
use crate::content::traits::{Label, Trait};
use crate::content::{Spot, notice};
use crate::records::{Cause, Tally};
use crate::sim::economy::recycler;
use crate::sim::scene::{HubRequest, Outcome, changes, quake, status};

/// reoserv shakes every map at this strength.
const WORLD_QUAKE: i32 = 8;

impl QuestRunner<'_> {
    pub(super) fn act_on_player<'c>(
        &mut self,
        turn: &mut Turn<'c>,
        quest: &'c Quest,
        action: &Action,
    ) -> TurnResult<'c> {
        let outcome = match *action {
            Action::GiveItem { item, amount } => return self.give_item(turn, quest, item, amount),
            Action::Warp(to, effect) => return self.plan_warp(turn, quest, to, effect),
            Action::GiveSpell(spell) => return self.give_spell(turn, quest, spell),
            Action::ResetStats => return self.reset_stats(quest),
            Action::Heal { percent, fee } => {
                self.take_item(turn, quest, HEALING_FEE, fee).and_then(|()| self.heal(percent))
            }
            Action::RemoveItem { item, amount } => self.take_item(turn, quest, item, amount),
            _ => self.perform_simple(turn, quest, action),
        };
        self.scene.explain(self.session, outcome);
        Ok(())
    }

    /// Performs an action that cannot hold a turn up.
    fn perform_simple(&mut self, turn: &mut Turn<'_>, quest: &Quest, action: &Action) -> Outcome {
        let (session, player) = (self.session, self.scene.player(self.session)?);
        let (character, player_id) = (&player.character, player.id);
        match *action {
            Action::Hint(ref words) => self.show_hint(words)?,
            Action::MessageBox { ref title, ref text } => self.show_box(title, text)?,
            Action::Whisper { ref sender, ref text } => self.whisper(sender, text)?,
            Action::OpenRecycler if self.scene.content.recycling.is_empty() => {
                self.note_undelivered(turn, quest.id)
            }
            Action::OpenRecycler => recycler::open(self.scene, session)?,
            Action::Quake(WORLD_QUAKE) if self.dialect() == QuestDialect::Reoserv => {
                self.scene.ask_hub(session, HubRequest::QuakeWorld { strength: WORLD_QUAKE })
            }
            Action::Quake(strength) => self.scene.show_everyone(&quake(strength)),
            Action::QuakeWorld(strength) => {
                self.scene.ask_hub(session, HubRequest::QuakeWorld { strength })
            }
            // There is no such sound, and EndlessClient would disconnect.
            Action::Sound(0) => {}
            Action::Sound(sound_id) => {
                self.scene.send(session, &MusicPlayerServerPacket { sound_id })
            }
            Action::EffectOnPlayer(effect_id) => {
                let effect = EffectPlayerServerPacket {
                    effects: vec![PlayerEffect { player_id, effect_id }],
                };
                self.scene.show_others(session, &effect);
                self.scene.send(session, &effect);
            }
            Action::EffectOnTile(effect_id, coords) if self.scene.map.contains(coords) => {
                let effects = vec![TileEffect { coords, effect_id }];
                self.scene.show(coords, None, &EffectAgreeServerPacket { effects });
            }
            Action::GiveExperience(gain) if gain > 0 => {
                let levelled = changes::award_experience(self.scene, session, gain)?;
                status::tell_gains(self.scene, session, levelled)?;
            }
            Action::Set(which, value) => self.set_number(turn, quest, which, value)?,
            Action::Add(which, change) => {
                let held = character.number(which);
                if change < 0 {
                    let price = Price { good: Good::Number(which), amount: -change };
                    self.note_payment(turn, quest.id, price, held, held.min(-change));
                }
                self.set_number(turn, quest, which, held.saturating_add(change))?;
            }
            Action::Name(label, ref words) => {
                let words = character.personalize(words.trim(), MAX_TEXT_CHARS);
                if label == Label::Home
                    && !words.is_empty()
                    && self.scene.content.town.home_called(&words).is_none()
                {
                    self.note_undelivered(turn, quest.id);
                }
                changes::set_label(self.scene, session, label, &words)?;
            }
            Action::Roll(sides) => {
                let roll = self.dice.random_range(1..=sides);
                self.change_progress(quest.id, |it| it.set_tally(Tally::Roll.key(), roll));
            }
            _ => {}
        }
        Ok(())
    }

    fn set_number(
        &mut self,
        turn: &mut Turn<'_>,
        quest: &Quest,
        which: Trait,
        value: i32,
    ) -> Outcome {
        if which == Trait::Class && value != 0 && !self.scene.content.classes.contains_key(&value) {
            self.note_undelivered(turn, quest.id);
            return Ok(());
        }
        changes::set_number(self.scene, self.session, which, value)
    }

    fn give_item<'c>(
        &mut self,
        turn: &mut Turn<'c>,
        quest: &'c Quest,
        item: i32,
        amount: i32,
    ) -> TurnResult<'c> {
        if amount == 0 {
            return Ok(());
        }
        if !self.scene.content.items.contains_key(&item) {
            self.note_undelivered(turn, quest.id);
            return Ok(());
        }
        match changes::give_item(self.scene, self.session, Cause::Quest.of(quest.id), item, amount)
        {
            Ok(given) if given == amount => Ok(()),
            _ => Err(Obstacle::HeldUp(
                quest,
                notice::quest_reward_too_big(self.scene.content.item_name(item)),
            )),
        }
    }

    /// Takes up to `amount` of an item. Real scripts ask for more than the player has in order to
    /// take all of it.
    fn take_item<'c>(
        &mut self,
        turn: &mut Turn<'c>,
        quest: &'c Quest,
        item: i32,
        amount: i32,
    ) -> Outcome {
        let held = self.scene.holdings(self.session)?.amount(item);
        let trade = self.scene.player(self.session)?.trade.as_ref();
        let offered = trade.and_then(|trade| trade.offer.get(&item)).copied().unwrap_or(0);
        if amount.min(held) > held - offered {
            self.scene.cancel_trade(self.session);
        }
        // The ledger refuses only when it can take nothing, as when the world lacks the item.
        let why = Cause::Quest.of(quest.id);
        let taken = changes::take_item(self.scene, self.session, why, item, amount).unwrap_or(0);
        self.note_payment(turn, quest.id, Price { good: Good::Item(item), amount }, held, taken);
        Ok(())
    }

    fn plan_warp<'c>(
        &mut self,
        turn: &mut Turn<'c>,
        quest: &'c Quest,
        to: Spot,
        effect: WarpEffect,
    ) -> TurnResult<'c> {
        if !self.scene.has_spot(to) {
            self.note_undelivered(turn, quest.id);
            return Ok(());
        }
        // A quest may warp a jailed or frozen player away only if it prompted this turn, as when
        // they talk to its NPC. A rule that fires by itself must wait.
        let is_frozen = self.scene.character(self.session).is_ok_and(|it| it.repute.frozen);
        let here = self.scene.map.id;
        // On other servers a script can use the jail's map as a place of its own.
        let is_its_own =
            self.dialect() != QuestDialect::Tilekeep && quest.destinations.contains(&here);
        let escapes = is_frozen || self.scene.is_the_jail() && to.map != here && !is_its_own;
        if escapes && turn.prompted != Some(quest.id) {
            return Err(Obstacle::HeldUp(quest, notice::quest_must_wait()));
        }
        (turn.sent_to, turn.warp_effect) = (Some(to), effect);
        Ok(())
    }
}
