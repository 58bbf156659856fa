//! Which rules of a state read what, so that a change need only be shown to those.

use std::collections::BTreeMap;

use super::{Condition, Rule};
use crate::content::Spot;
use crate::content::formula::{Expression, Var};
use crate::content::traits::Trait;

/// Something that a condition reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Subject {
    Item(i32),
    Map(i32),
    /// A map's id, and a tile's x and y.
    Tile(i32, i32, i32),
    /// The state of a quest.
    Quest(i32),
    NpcsKilled(i32),
    PlayersKilled,
    ItemsUsed(i32),
    SpellsUsed(i32),
    /// This variant is last, so that a state's measures are found without a search.
    Measure(Measure),
}

/// A subject whose changes are found by reading it again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Measure {
    Day,
    Wears(i32),
    Spell(i32),
    Number(Trait),
    Figure(Var),
    PartySize,
    Home,
}

impl Subject {
    pub fn tile(Spot { map, tile }: Spot) -> Self {
        Self::Tile(map, tile.x, tile.y)
    }
}

impl Condition {
    /// Returns all that can change whether the condition holds, besides its own quest's moves and
    /// rolls.
    fn subjects(&self) -> Vec<Subject> {
        let measure = Subject::Measure;
        vec![match *self {
            Self::Always | Self::Link(_) | Self::TalkedTo(_) | Self::Rolled { .. } => {
                return Vec::new();
            }
            Self::Not(ref opposite) => return opposite.subjects(),
            Self::Formula(ref formula) => return figures_in(formula),
            Self::HpBelow(_) => {
                return [Var::Hp, Var::MaxHp].map(Measure::Figure).map(measure).into();
            }
            Self::OnMap(map) => Subject::Map(map),
            Self::OnTile(spot) => Subject::tile(spot),
            Self::KilledNpcs { npc, .. } => Subject::NpcsKilled(npc),
            Self::KilledPlayers(_) => Subject::PlayersKilled,
            Self::UsedItem { item, .. } => Subject::ItemsUsed(item),
            Self::UsedSpell { spell, .. } => Subject::SpellsUsed(spell),
            Self::Has { item, .. } => Subject::Item(item),
            Self::InState { quest, .. } => Subject::Quest(quest),
            Self::DoneDaily(_) => measure(Measure::Day),
            Self::Wears(item) => measure(Measure::Wears(item)),
            Self::Knows { spell, .. } => measure(Measure::Spell(spell)),
            Self::Is(which, _) | Self::Within(which, _) => measure(Measure::Number(which)),
            Self::PartyOf(_) => measure(Measure::PartySize),
            Self::CitizenOf(_) => measure(Measure::Home),
        }]
    }
}

fn figures_in(formula: &Expression) -> Vec<Subject> {
    match formula {
        Expression::Own(var) => vec![Subject::Measure(Measure::Figure(*var))],
        Expression::Call(_, arguments) => arguments.iter().flat_map(figures_in).collect(),
        Expression::Number(_) | Expression::Target(_) => Vec::new(),
    }
}

/// Some of a state's rules, by position.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct RuleSet([u64; 4]);

impl RuleSet {
    pub const ALL: Self = Self([u64::MAX; 4]);
    pub(super) const CAPACITY: usize = 256;

    fn set(&mut self, position: usize, is_in: bool) {
        if let Some(word) = self.0.get_mut(position / 64) {
            *word = *word & !(1 << (position % 64)) | u64::from(is_in) << (position % 64);
        }
    }

    pub fn remove(&mut self, position: usize) {
        self.set(position, false);
    }

    pub fn add(&mut self, others: Self) {
        self.0.iter_mut().zip(others.0).for_each(|(word, other)| *word |= other);
    }

    pub fn first(&self) -> Option<usize> {
        let (nth, word) = self.0.iter().enumerate().find(|(_, word)| **word != 0)?;
        Some(64 * nth + word.trailing_zeros() as usize)
    }
}

/// The rules of one state that read each subject, sorted by subject.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Readers(Vec<(Subject, RuleSet)>);

impl Readers {
    pub(super) fn among(rules: &[Rule]) -> Self {
        let mut readers = BTreeMap::<Subject, RuleSet>::new();
        for (position, rule) in rules.iter().enumerate() {
            for subject in rule.condition.subjects() {
                readers.entry(subject).or_default().set(position, true);
            }
        }
        Self(readers.into_iter().collect())
    }

    pub fn of(&self, subject: Subject) -> Option<RuleSet> {
        let place = self.0.binary_search_by_key(&subject, |(subject, _)| *subject).ok()?;
        Some(self.0.get(place)?.1)
    }

    pub fn measures(&self) -> impl Iterator<Item = Measure> {
        self.0.iter().rev().map_while(|(subject, _)| match subject {
            Subject::Measure(measure) => Some(*measure),
            _ => None,
        })
    }
}
