//! Tracks what a quest has counted, taken and given in a turn, so that no reward comes without its
//! price.

use std::collections::{BTreeMap, BTreeSet};

use super::QuestRunner;
use super::progress::{Mark, owed_key};
use super::turn::{Obstacle, Turn, TurnResult};
use crate::content::notice::{self, Notice};
use crate::content::quest::{Action, Condition, Good, Price};

/// What an action is worth to the player, in ascending order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Worth {
    #[default]
    Nothing,
    /// A message or a sound, such as scripts give to a player who quits a quest.
    Words,
    Reward,
}

impl Worth {
    /// Rates an action. Whatever is not known to be worthless is a reward.
    fn of(action: &Action) -> Self {
        match action {
            Action::Goto(_)
            | Action::Reset
            | Action::Say { .. }
            | Action::Roll(_)
            | Action::RemoveItem { .. } => Self::Nothing,
            Action::Hint(_)
            | Action::MessageBox { .. }
            | Action::Whisper { .. }
            | Action::Sound(_) => Self::Words,
            _ => Self::Reward,
        }
    }
}

pub(super) fn only_speaks(action: &Action) -> bool {
    Worth::of(action) == Worth::Words
}

/// One quest's dealings with the player in one turn.
#[derive(Default)]
pub(super) struct Bill {
    /// The quest's marks of counted prices and payments. Unlike the stored marks, these remain
    /// after the quest ends.
    marks: BTreeMap<String, i32>,
    /// The quests that started or moved this quest in this turn. Its payments and undelivered
    /// rewards count on their bills too.
    leaders: BTreeSet<i32>,
    given: Worth,
    /// What to tell the player if a price could not be taken in full.
    shortfall: Option<Notice>,
    /// Whether a reward is something that the world lacks.
    is_undelivered: bool,
}

impl Bill {
    fn count_of(&self, mark: Mark<'_>) -> i32 {
        self.marks.get(&mark.key()).copied().unwrap_or(0)
    }
}

impl QuestRunner<'_> {
    fn bill<'t>(&self, turn: &'t mut Turn<'_>, quest: i32) -> &'t mut Bill {
        let progress = self.progress_in(quest);
        turn.bills.entry(quest).or_insert_with(|| Bill {
            marks: progress.map(|progress| progress.lasting_marks()).unwrap_or_default(),
            ..Bill::default()
        })
    }

    /// Returns the quest and its leaders.
    fn with_leaders(&self, turn: &mut Turn<'_>, quest: i32) -> BTreeSet<i32> {
        self.bill(turn, quest).leaders.iter().copied().chain([quest]).collect()
    }

    /// Changes a mark on the bill, and in the stored progress if the quest can still act.
    fn change_mark(
        &mut self,
        turn: &mut Turn<'_>,
        quest: i32,
        key: String,
        change: impl Fn(i32) -> i32,
    ) {
        let count = self.bill(turn, quest).marks.entry(key.clone()).or_default();
        *count = change(*count);
        let progress = self.progress_in(quest);
        if progress.is_some_and(|it| !it.state.is_empty() && it.obeys_rules()) {
            self.change_tally(quest, key, change);
        }
    }

    /// Records that the quest has checked for this price. The player must still have it when the
    /// quest takes it.
    pub(super) fn count_price(&mut self, turn: &mut Turn<'_>, quest: i32, price: Price) {
        self.change_mark(turn, quest, Mark::Promised(price.good).key(), |old| {
            old.max(price.amount)
        });
    }

    /// Drops a counted price if the script finds that the player no longer has it, and goes to
    /// another state as a result.
    pub(super) fn waive_price(
        &mut self,
        turn: &mut Turn<'_>,
        quest: i32,
        held: &Condition,
        action: &Action,
    ) {
        let (Some(Price { good, amount }), Action::Goto(_)) = (held.counts(false), action) else {
            return;
        };
        // `StatNot` also holds for a player who has more than the amount.
        let has_it =
            |which| self.scene.character(self.session).is_ok_and(|it| it.number(which) >= amount);
        if !matches!(good, Good::Number(which) if has_it(which)) {
            self.lower_price(turn, quest, good, |old| if old >= amount { 0 } else { old });
        }
    }

    fn lower_price(
        &mut self,
        turn: &mut Turn<'_>,
        quest: i32,
        good: Good,
        lower: impl Fn(i32) -> i32,
    ) {
        for mark in [Mark::Promised(good), Mark::Owed(good)] {
            self.change_mark(turn, quest, mark.key(), &lower);
        }
    }

    /// Notes an action, and returns whether it is to be performed. Call it before the action, while
    /// the stored marks are still there to be read.
    pub(super) fn put_on_bill(&mut self, turn: &mut Turn<'_>, quest: i32, action: &Action) -> bool {
        let worth = Worth::of(action);
        if worth == Worth::Words && turn.quitting.contains(&quest) {
            return false;
        }
        let bill = self.bill(turn, quest);
        bill.given = bill.given.max(worth);
        if worth == Worth::Reward {
            let promises =
                bill.marks.iter().filter_map(|(key, count)| Some((owed_key(key)?, *count)));
            for (key, count) in Vec::from_iter(promises) {
                self.change_mark(turn, quest, key, |_| count);
            }
        }
        true
    }

    pub(super) fn share_bill(&self, turn: &mut Turn<'_>, leader: i32, led: i32) {
        let quests = self.with_leaders(turn, leader);
        self.bill(turn, led).leaders.extend(quests);
    }

    /// Copies the leaders' marks to a quest whose actions must wait for a later turn, in which it
    /// has no leader.
    pub(super) fn hand_over_bill(&mut self, turn: &mut Turn<'_>, leader: i32, led: i32) {
        self.share_bill(turn, leader, led);
        for each in self.with_leaders(turn, leader) {
            for (key, count) in self.bill(turn, each).marks.clone() {
                self.change_mark(turn, led, key, |old| old.max(count));
            }
        }
    }

    /// Records an action's attempt to take a price. The player had `held`, and `taken` was removed.
    /// The amount due is the larger of what was counted and `held`, up to the price's amount.
    /// Taking less than that is a shortfall.
    pub(super) fn note_payment(
        &mut self,
        turn: &mut Turn<'_>,
        quest: i32,
        Price { good, amount }: Price,
        held: i32,
        taken: i32,
    ) {
        for each in self.with_leaders(turn, quest) {
            let name = good.name(turn.content);
            let bill = self.bill(turn, each);
            let due = bill.count_of(Mark::Promised(good)).max(held).min(amount);
            if taken < due {
                let needs = |name| notice::quest_needs_items(due, name);
                bill.shortfall = Some(name.map_or_else(notice::quest_lacks_content, needs));
                if bill.count_of(Mark::Owed(good)) > 0 {
                    bill.given = Worth::Reward;
                }
            }
            self.lower_price(turn, each, good, |old| (old - due).max(0));
            if taken > 0 {
                self.change_mark(turn, each, Mark::Paid.key(), |_| 1);
            }
        }
    }

    /// Records a reward that the world lacks. A quest may skip such a reward only if it has taken
    /// nothing.
    pub(super) fn note_undelivered(&self, turn: &mut Turn<'_>, quest: i32) {
        for each in self.with_leaders(turn, quest) {
            self.bill(turn, each).is_undelivered = true;
        }
    }

    /// Refuses a turn in which any quest gives a reward without its price, or takes a price and
    /// cannot give its reward.
    pub(super) fn settle_bills<'c>(&mut self, turn: &mut Turn<'c>) -> TurnResult<'c> {
        // This comes last, since a leader may take its price after it has started the other quest.
        for id in Vec::from_iter(turn.bills.keys().copied()) {
            let quests = self.with_leaders(turn, id);
            if quests.into_iter().any(|each| self.bill(turn, each).count_of(Mark::Paid) > 0) {
                self.change_mark(turn, id, Mark::Paid.key(), |_| 1);
            }
        }
        for (id, bill) in std::mem::take(&mut turn.bills) {
            let Some(quest) = turn.content.quests.get(id) else { continue };
            if bill.is_undelivered && bill.count_of(Mark::Paid) > 0 {
                return Err(Obstacle::HeldUp(quest, notice::quest_lacks_content()));
            }
            let Some(why) = bill.shortfall else { continue };
            // Until a quest has given a reward, the player can always give it up, even if they have
            // lost its price.
            match (self.has_begun(id), bill.given) {
                (false, Worth::Nothing) => {}
                (false, Worth::Words) => return Err(Obstacle::GivenUp(quest)),
                _ => return Err(Obstacle::HeldUp(quest, why)),
            }
        }
        Ok(())
    }
}
