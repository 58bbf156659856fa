//! What a script can do to a player and to the map.

use eolib::protocol::net::server::*;
use rand::RngExt;

use super::turn::{Hitch, Outcome, Turn};
use crate::content::quest::{Action, Good, MAX_TEXT_CHARS, PLAYER_NAME, Price, Quest};
use crate::content::traits::{Label, Trait};
use crate::content::{Spot, notice};
use crate::protocol::text;
use crate::records::Tally;
use crate::sim::effects::Mail;
use crate::sim::hazards::quake_of;
use crate::sim::hub::HubRequest;
use crate::sim::{Character, MapSim};

impl Character {
    /// A script's text with its name filled in.
    pub(super) fn addressed(&self, words: &str, most_chars: usize) -> String {
        text::clean(&words.replace(PLAYER_NAME, &text::capitalized(&self.name)), most_chars)
    }
}

impl MapSim {
    pub(super) fn act_on_player<'c>(
        &mut self,
        turn: &mut Turn<'c>,
        quest: &'c Quest,
        action: &Action,
    ) -> Outcome<'c> {
        match *action {
            Action::GiveItem { item, amount } => return self.reward(turn, quest, item, amount),
            Action::Warp(to) => return self.aim_warp(turn, quest, to),
            Action::RemoveItem { item, amount } => self.collect(turn, quest, item, amount),
            _ => self.act_unhindered(turn, quest, action),
        };
        Ok(())
    }

    fn act_unhindered(
        &mut self,
        turn: &mut Turn<'_>,
        quest: &Quest,
        action: &Action,
    ) -> Option<()> {
        let session = turn.session;
        let player = self.players.get(&session)?;
        let (character, player_id) = (&player.character, player.id);
        match *action {
            Action::Hint(ref words) => {
                let message = character.addressed(words, MAX_TEXT_CHARS);
                self.send(session, &MessageOpenServerPacket { message })
            }
            Action::Quake(strength) => self.show_everyone(&quake_of(strength)),
            Action::QuakeWorld(strength) => {
                self.effects.mail(session, Mail::Hub(HubRequest::QuakeWorld { strength }));
                Some(())
            }
            // There is no such sound, and EndlessClient would disconnect.
            Action::Sound(0) => None,
            Action::Sound(sound_id) => self.send(session, &MusicPlayerServerPacket { sound_id }),
            Action::EffectOnPlayer(effect_id) => {
                let effect = EffectPlayerServerPacket {
                    effects: vec![PlayerEffect { player_id, effect_id }],
                };
                self.show_others(session, &effect);
                self.send(session, &effect)
            }
            Action::EffectOnTile(effect_id, coords) => {
                let effects = vec![TileEffect { coords, effect_id }];
                self.map
                    .contains(coords)
                    .then(|| self.show(coords, None, &EffectAgreeServerPacket { effects }))?
            }
            Action::GiveExperience(gain) if gain > 0 => self.give_experience(session, gain),
            Action::Set(which, value) => self.alter_for_quest(turn, quest, which, value),
            Action::Add(which, change) => {
                let held = character.number(which);
                if change < 0 {
                    let price = Price { good: Good::Number(which), amount: -change };
                    self.note_payment(turn, quest.id, price, held, held.min(-change));
                }
                self.alter_for_quest(turn, quest, which, held.saturating_add(change))
            }
            Action::Name(label, ref words) => {
                let words = character.addressed(words.trim(), MAX_TEXT_CHARS);
                if label == Label::Home
                    && !words.is_empty()
                    && self.content.town.home_called(&words).is_none()
                {
                    self.note_undelivered(turn, quest.id);
                }
                self.set_label(session, label, &words)
            }
            Action::Roll(sides) => {
                let roll = self.dice.random_range(1..=sides);
                self.change_progress(session, quest.id, |it| it.set_tally(Tally::Roll.key(), roll))
            }
            _ => None,
        }
    }

    fn alter_for_quest(
        &mut self,
        turn: &mut Turn<'_>,
        quest: &Quest,
        which: Trait,
        value: i32,
    ) -> Option<()> {
        if which == Trait::Class && value != 0 && !self.content.classes.contains_key(&value) {
            self.note_undelivered(turn, quest.id);
            return None;
        }
        self.set_number(turn.session, which, value)
    }

    fn reward<'c>(
        &mut self,
        turn: &mut Turn<'c>,
        quest: &'c Quest,
        item: i32,
        amount: i32,
    ) -> Outcome<'c> {
        if amount == 0 {
            return Ok(());
        }
        if !self.content.items.contains_key(&item) {
            self.note_undelivered(turn, quest.id);
            return Ok(());
        }
        match self.give_item(turn.session, item, amount) {
            Ok(given) if given == amount => Ok(()),
            _ => Err(Hitch::HeldUp(
                quest,
                notice::quest_reward_too_big(self.content.item_name(item)),
            )),
        }
    }

    /// Takes as many as there are, since real scripts ask for more to mean all.
    fn collect<'c>(
        &mut self,
        turn: &mut Turn<'c>,
        quest: &'c Quest,
        item: i32,
        amount: i32,
    ) -> Option<()> {
        let session = turn.session;
        let held = self.holdings(session)?.amount(item);
        if amount.min(held) > held - self.on_offer(session, item) {
            self.cancel_trade(session);
        }
        // The ledger refuses only when it can take none, as of an item that the world lacks.
        let taken = self.take_item(session, item, amount).unwrap_or(0);
        self.note_payment(turn, quest.id, Price { good: Good::Item(item), amount }, held, taken);
        Some(())
    }

    fn aim_warp<'c>(&mut self, turn: &mut Turn<'c>, quest: &'c Quest, to: Spot) -> Outcome<'c> {
        if !self.content.maps.get(&to.map).is_some_and(|map| map.contains(to.tile)) {
            self.note_undelivered(turn, quest.id);
            return Ok(());
        }
        // A warder can let a prisoner out, but a rule about some other place cannot.
        let is_frozen = self.character(turn.session).is_some_and(|it| it.repute.frozen);
        let escapes = is_frozen || self.is_the_jail() && to.map != self.map.id;
        if escapes && turn.prompted != Some(quest.id) {
            return Err(Hitch::HeldUp(quest, notice::quest_must_wait()));
        }
        turn.sent_to = Some(to);
        Ok(())
    }
}
