//! A script as the rules read it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicBool, Ordering};

use eolib::protocol::Coords;
use eolib::protocol::net::server::WarpEffect;

use super::readers::Readers;
use crate::content::formula::Expression;
use crate::content::report::choices;
use crate::content::traits::{Label, Trait};
use crate::content::{Content, Spot};

/// The name of the state in which a quest starts, if the quest has such a state.
pub(crate) const BEGIN: &str = "begin";

/// A quest in a state of this name is finished.
pub(crate) const END: &str = "end";

/// EOSERV keeps a quest in a state of this name between two rounds.
pub(crate) const DONE: &str = "done";

/// These stand for the player's name and level in any text.
pub(crate) const PLAYER_NAME: &str = "[name]";
pub(crate) const PLAYER_LEVEL: &str = "[level]";

/// The item in which `Heal` takes its price, as on the fork that defines that word.
pub(crate) const HEALING_FEE: i32 = 14;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Quest {
    pub id: i32,
    pub name: String,
    pub is_hidden: bool,
    pub is_hidden_once_finished: bool,
    /// Whether its author or a fault has disabled the quest. Such a quest may lack lines.
    pub is_disabled: bool,
    /// The states, in the order of the file.
    pub states: Vec<State>,
    /// The maps to which the script can warp a player.
    pub destinations: BTreeSet<i32>,
    /// The position of each state, by its name.
    pub(super) positions: BTreeMap<String, usize>,
    pub(super) has_looped: Ignored<AtomicBool>,
}

/// A wrapper whose values all compare as equal, for data that does not affect a script's meaning.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Ignored<T>(pub T);

impl<T> PartialEq for Ignored<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// A line number in a script. Comparisons ignore it, so moving a line is not a change.
pub(crate) type LineNumber = Ignored<usize>;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct State {
    /// The state's name, in lower case.
    pub name: String,
    pub description: String,
    pub steps: Vec<Step>,
    pub rules: Vec<Rule>,
    pub readers: Readers,
    /// The position in `rules` of the state's goal.
    pub goal: Option<usize>,
    pub line: LineNumber,
}

/// An `action`, `if`, `elseif` or `else` line.
#[derive(Debug, PartialEq)]
pub(crate) struct Step {
    pub condition: Option<Condition>,
    /// Whether this is an `elseif` or an `else`, which is skipped if the last condition tried was
    /// true.
    pub is_alternative: bool,
    pub action: Action,
    pub line: LineNumber,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Rule {
    pub condition: Condition,
    pub action: Action,
    /// Identifies the rule among its state's rules. The key survives any edit except one to the
    /// rule's condition.
    pub key: String,
    /// Whether the condition is `EquippedItem` or `UnequippedItem`, which name a change of gear.
    pub names_a_change: bool,
    pub line: LineNumber,
}

/// What a step or a rule does. In an action that makes an NPC speak, `npc` is a behaviour id.
#[derive(Debug, PartialEq)]
pub(crate) enum Action {
    Goto(String),
    Reset,
    ResetDaily,
    End,
    StartQuest { quest: i32, state: Option<String> },
    ResetQuest(i32),
    SetQuestState { quest: i32, state: String },
    Say { npc: i32, speech: Speech, text: String },
    Hint(String),
    MessageBox { title: String, text: String },
    Whisper { sender: String, text: String },
    Quake(i32),
    QuakeWorld(i32),
    Warp(Spot, WarpEffect),
    Sound(i32),
    EffectOnPlayer(i32),
    EffectOnTile(i32, Coords),
    GiveExperience(i32),
    GiveItem { item: i32, amount: i32 },
    RemoveItem { item: i32, amount: i32 },
    GiveSpell(i32),
    Heal { percent: i32, fee: i32 },
    ResetStats,
    OpenRecycler,
    Set(Trait, i32),
    Add(Trait, i32),
    Name(Label, String),
    Roll(i32),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Speech {
    Page,
    Link(i32),
    /// The text appears over the NPC's head.
    Chat,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Condition {
    Always,
    Link(i32),
    /// The player has talked to an NPC with this behaviour id.
    TalkedTo(i32),
    DoneDaily(i32),
    OnMap(i32),
    OnTile(Spot),
    KilledNpcs {
        npc: i32,
        count: i32,
    },
    KilledPlayers(i32),
    UsedItem {
        item: i32,
        count: i32,
    },
    UsedSpell {
        spell: i32,
        count: i32,
    },
    Has {
        item: i32,
        amount: i32,
    },
    Wears(i32),
    Knows {
        spell: i32,
        level: i32,
    },
    Is(Trait, i32),
    /// One of the player's numbers is in a range. This is used only for numbers that a script can
    /// also take as a price.
    Within(Trait, RangeInclusive<i32>),
    /// The player has less than this percentage of their HP.
    HpBelow(i32),
    /// The player is in a party of at least this many, wherever its members are.
    PartyOf(i32),
    InState {
        quest: i32,
        state: String,
    },
    CitizenOf(String),
    Rolled {
        least: i32,
        most: i32,
    },
    Formula(Expression),
    Not(Box<Condition>),
}

/// Something that a script can count and then take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Good {
    Item(i32),
    Number(Trait),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Price {
    pub good: Good,
    pub amount: i32,
}

impl Good {
    /// Returns the good's name, or `None` for an item that the world lacks.
    pub fn name(self, content: &Content) -> Option<&str> {
        match self {
            Self::Item(item) => content.items.get(&item).map(|record| record.name.as_str()),
            Self::Number(which) => Some(which.name()),
        }
    }
}

impl Condition {
    /// Returns what the player is known to have, given whether the condition was true.
    pub fn counts(&self, has_held: bool) -> Option<Price> {
        let (good, amount) = match *self {
            Self::Has { item, amount } => (Good::Item(item), amount),
            Self::Within(which, ref range) => (Good::Number(which), *range.start()),
            Self::Not(ref opposite) => return opposite.counts(!has_held),
            _ => return None,
        };
        has_held.then_some(Price { good, amount })
    }
}

impl Action {
    /// Whether a player may play a quest for this. A loss of karma, fame or a stat is a penalty.
    pub fn is_a_reward(&self) -> bool {
        use Action::*;
        matches!(
            self,
            GiveItem { .. }
                | GiveExperience(_)
                | GiveSpell(_)
                | Heal { .. }
                | ResetStats
                | Set(..)
                | Add(_, 1..)
                | Name(..)
        )
    }

    /// Whether the action decides what this quest or another does next.
    pub fn leads_on(&self) -> bool {
        self.is_a_move() || matches!(self, Self::StartQuest { .. } | Self::SetQuestState { .. })
    }

    /// Whether the action moves its own quest out of the current state.
    pub fn is_a_move(&self) -> bool {
        matches!(self, Self::Goto(_) | Self::Reset | Self::ResetDaily | Self::End)
    }
}

impl Quest {
    /// Finds a state by its name in lower case.
    pub fn state(&self, name: &str) -> Option<&State> {
        self.states.get(self.position_of(name)?)
    }

    pub fn position_of(&self, state: &str) -> Option<usize> {
        self.positions.get(state).copied()
    }

    /// Returns the name of a state as it is stored. A quest that is off may lack states, so there
    /// any name is taken.
    pub fn find_state(&self, name: &str) -> Result<String, String> {
        let lower = name.trim().to_lowercase();
        let mut actions = self.states.iter().flat_map(State::actions);
        let is_daily = lower == DONE && actions.any(|(action, _)| *action == Action::ResetDaily);
        if self.is_disabled || self.state(&lower).is_some() || lower == END || is_daily {
            return Ok(lower);
        }
        if lower == DONE {
            return Err(format!(
                "quest {} is not daily; a finished quest is in the state {END:?}",
                self.id
            ));
        }
        let names = Vec::from_iter(self.states.iter().map(|state| state.name.as_str()));
        Err(format!("quest {} has no state {name:?}{}", self.id, choices(name, &names)))
    }

    /// Returns true only on the first call, so that a loop is logged once however many players hit
    /// it.
    pub fn is_first_loop(&self) -> bool {
        !self.has_looped.0.swap(true, Ordering::Relaxed)
    }

    pub fn start(&self) -> Option<&State> {
        self.state(BEGIN).or(self.states.first())
    }
}

impl State {
    /// Whether the state moves every player on as they enter it.
    pub fn is_left_at_once(&self) -> bool {
        let is_plain = |step: &&Step| step.condition.is_none() && !step.is_alternative;
        let always = self.rules.iter().filter(|rule| rule.condition == Condition::Always);
        let steps = self.steps.iter().filter(is_plain).map(|step| &step.action);
        steps.chain(always.map(|rule| &rule.action)).any(Action::is_a_move)
    }

    /// Whether the condition of the step at this position decides where a quest goes.
    pub fn forks_at(&self, position: usize) -> bool {
        let branches = self.steps.iter().skip(position).enumerate();
        let mut branches = branches.take_while(|(nth, step)| *nth == 0 || step.is_alternative);
        branches.any(|(_, step)| step.action.leads_on())
    }

    /// Returns the actions of the steps and the rules, each with its line.
    pub fn actions(&self) -> impl Iterator<Item = (&Action, LineNumber)> {
        let steps = self.steps.iter().map(|step| (&step.action, step.line));
        steps.chain(self.rules.iter().map(|rule| (&rule.action, rule.line)))
    }

    /// Returns the line of the action at a position among [`actions`](Self::actions), or else the
    /// state's own.
    pub fn line_of(&self, action: Option<usize>) -> usize {
        action.and_then(|nth| self.actions().nth(nth)).map_or(self.line, |(_, line)| line).0
    }

    /// Returns the NPCs for which the state has a dialog.
    pub fn speakers(&self) -> BTreeSet<i32> {
        let speaker = |step: &Step| match step.action {
            Action::Say { npc, speech, .. } if speech != Speech::Chat => Some(npc),
            _ => None,
        };
        self.steps.iter().filter_map(speaker).collect()
    }
}
