//! Makes a condition of a script hold, or fail.

use std::collections::BTreeSet;

use super::Tried;
use super::plan::{Need, Point, actions};
use super::player::Player;
use crate::content::Spot;
use crate::content::quest::{Action, Condition, DONE, END, Quest};
use crate::content::traits::Label;
use crate::protocol::geometry::neighbours;

impl<'w> Player<'_, 'w> {
    /// Meets a need of a quest, unless the quest moves on first.
    pub fn arrange(&mut self, quest: &'w Quest, (condition, wanted): Need<'w>) -> Tried {
        if self.meets(quest.id, condition) == wanted {
            return Ok(());
        }
        let survey = self.survey;
        match (condition, wanted) {
            (Condition::Not(opposite), _) => self.arrange(quest, (opposite, !wanted)),
            (&Condition::OnMap(id), true) if !survey.content.maps.contains_key(&id) => {
                Err(format!("there is no map {id}"))
            }
            (&Condition::OnMap(id), true) => {
                self.enter(|map| map.id == id).map_err(|why| format!("map {id} {why}"))
            }
            (&Condition::OnTile(spot), true) => self.step_onto(spot),
            (Condition::OnMap(_) | Condition::OnTile(_), false) => self.leave(condition),
            (&Condition::KilledNpcs { npc, count }, true) => {
                self.repeat(count, |me| me.kill(npc, None))
            }
            (&Condition::KilledPlayers(count), true) => self.repeat(count, Self::kill_a_player),
            (&Condition::UsedItem { item, count }, true) => {
                self.repeat(count, |me| me.use_up(item))
            }
            (&Condition::UsedSpell { spell, count }, true) => {
                self.repeat(count, |me| me.cast(spell))
            }
            (&Condition::Has { item, amount }, true) => self.get(item, amount),
            (&Condition::Has { item, amount }, false) => {
                let (name, spare) = (self.item_name(item), self.held(item) - amount + 1);
                let junked = self.act(async |bot| bot.junk(&name, spare).await).map(drop);
                junked.map_err(|why| format!("it cannot get rid of {}: {why}", survey.item(item)))
            }
            (&Condition::Wears(item), true) => self.wear(item),
            (&Condition::Wears(item), false) => {
                let name = self.item_name(item);
                let taken_off = self.act(async |bot| bot.unequip(&name).await);
                taken_off.map_err(|why| format!("it cannot take off {}: {why}", survey.item(item)))
            }
            (&Condition::Knows { spell, level }, true) => self.learn(spell, level),
            (&Condition::Knows { spell, .. }, false) => self.forget(spell),
            (&Condition::Is(which, value), true) => self.set(which, value),
            (&Condition::Is(which, value), false) => {
                self.set_any(which, which.range().filter(|it| *it != value))
            }
            (Condition::Within(which, range), true) => self.set_any(
                *which,
                [*range.start(), *range.end()].into_iter().filter(|it| range.contains(it)),
            ),
            (Condition::Within(which, range), false) => self.set_any(
                *which,
                [range.start().checked_sub(1), range.end().checked_add(1)].into_iter().flatten(),
            ),
            (Condition::Formula(formula), _) => self.solve(formula, wanted),
            (Condition::HpBelow(_), _) => self.set_vitals(if wanted { 1 } else { i32::MAX }),
            (&Condition::PartyOf(size), true) => self.form_a_party(size),
            (Condition::PartyOf(_), false) => self.act(async |bot| bot.leave_party().await),
            (Condition::InState { quest, state }, true) => self.bring_to_state(*quest, state),
            (Condition::InState { quest, state }, false) => {
                let script = self.script(*quest)?;
                let moves = actions(script).filter(|(point, action)| {
                    action.is_a_move() && point.state() == script.position_of(state)
                });
                self.pursue(script, &moves.map(|(point, _)| point).collect())
            }
            (Condition::CitizenOf(home), _) => self.settle(home, wanted),
            (Condition::DoneDaily(_), true) => {
                while !self.meets(quest.id, condition) {
                    self.bring_to_state(quest.id, DONE)?;
                }
                Ok(())
            }
            (Condition::Rolled { least, most }, _) => {
                Err(format!("the roll never came as needed for {least} to {most}"))
            }
            _ => Err("nothing that a player does changes its condition".into()),
        }
    }

    fn script(&self, quest: i32) -> Tried<&'w Quest> {
        self.survey
            .content
            .quests
            .playable(quest)
            .ok_or(format!("needs quest {quest}, which does not run"))
    }

    /// Plays a quest until other scripts would see it in a state.
    pub fn bring_to_state(&mut self, quest: i32, state: &str) -> Tried {
        let script = self.script(quest)?;
        let ends = actions(script).filter(|(_, action)| match action {
            Action::End => state == END,
            Action::ResetDaily => state == DONE,
            _ => false,
        });
        let mut goals = BTreeSet::from_iter(ends.map(|(point, _)| point));
        goals.extend(script.position_of(state).map(if state == END {
            Point::Entering
        } else {
            Point::Waiting
        }));
        if goals.is_empty() {
            return Err(format!("needs quest {quest} in state {state}, where it never is"));
        }
        self.pursue(script, &goals)
    }

    fn use_up(&mut self, item: i32) -> Tried {
        self.get(item, 1)?;
        // A potion is refused to the unhurt.
        self.set_vitals(self.character.stats.max_hp / 2)?;
        let name = self.item_name(item);
        let used = self.act(async |bot| bot.use_item(&name).await);
        used.map_err(|why| format!("it cannot use {}: {why}", self.survey.item(item)))
    }

    fn settle(&mut self, called: &str, is_joining: bool) -> Tried {
        let home = self.survey.content.town.home_called(called);
        let keepers = home.into_iter().flat_map(|home| home.npcs.iter().copied());
        let answers =
            Vec::from_iter(home.into_iter().flat_map(|it| &it.questions).map(|it| &*it.1));
        let at_the_inn = self.visit(keepers, "it has no innkeeper").and_then(|keeper| {
            self.act(async |bot| match is_joining {
                true => bot.become_citizen(&keeper, &answers).await,
                false => bot.give_up_citizenship(&keeper).await,
            })
        });
        at_the_inn.or_else(|first| {
            let sets_it = |action: &Action| {
                matches!(action, Action::Name(Label::Home, name) if name.eq_ignore_ascii_case(called) == is_joining)
            };
            let by_script = self.run_a_script(sets_it, "no quest sets it");
            by_script.map_err(|second| format!("needs a change of home for {called:?} [{first}; {second}]"))
        })
    }

    /// Returns a tile beside the bot for another player.
    fn beside(&self) -> Tried<Spot> {
        let here = self.spot();
        let beside = self.best_of(neighbours(here.tile).map(|tile| Spot { tile, ..here }));
        beside.ok_or(format!("there is no room for a second player on {here}"))
    }

    fn form_a_party(&mut self, size: i32) -> Tried {
        while self.character.party_size.unwrap_or(1) < size.max(2) && !self.has_moved() {
            let (name, mut friend) = self.bring_a_player(self.beside()?)?;
            let joined = self.act(async |bot| {
                bot.invite(&name).await?;
                friend.accept_party().await
            });
            self.friends.push(friend);
            joined.map_err(|why| format!("needs a party of {size}: {why}"))?;
        }
        Ok(())
    }

    fn kill_a_player(&mut self) -> Tried {
        let arenas = &self.survey.content.town.arenas;
        let entered = self.enter(|map| map.fixtures.is_pk && !arenas.contains_key(&map.id));
        entered.map_err(|why| format!("needs to kill a player, but a map that allows it {why}"))?;
        let (name, victim) = self.bring_a_player(self.beside()?)?;
        while victim.view().deaths() == 0 {
            self.act(async |bot| bot.attack_player(&name).await)?;
        }
        Ok(())
    }
}
