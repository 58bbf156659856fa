//! The things that players can come to have or do, and the fixed point over the ways to them.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use crate::content::report::Place;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Fact<'a> {
    Map(i32),
    /// A map, and the number of one of its [areas](super::floors).
    Area(i32, usize),
    /// A map, and the x and y of a tile that a quest asks for.
    Tile(i32, i32, i32),
    Item(i32),
    Key(i32),
    /// A player has this much gold.
    Purse(i32),
    /// A kind of NPC appears, whether or not anybody sees it.
    Spawns(i32),
    /// A kind of NPC, and a map on which a player sees it.
    Sees(i32, i32),
    Meets(i32),
    /// A player is strong enough for a kind of NPC.
    Beats(i32),
    /// A player kills a kind of NPC, and the kill counts.
    Kills(i32),
    KillsOnMap(i32),
    /// A player meets a quest NPC with this behaviour id.
    Speaker(i32),
    /// Shops, shared drop tables and homes go by their positions in the world's lists.
    Shop(usize),
    Table(usize),
    Home(usize),
    Spell(i32),
    Class(i32),
    /// A player has this class, or one whose parent it is.
    OfClass(i32),
    Level(i32),
    /// A player can start a quest, as often as it is reset.
    Offered(i32),
    State(i32, &'a str),
    Finished(i32),
    Jailed,
    /// Any other fact, named by the sentence that says that it is missing.
    Other(&'static str),
}

/// What a finding says of a way.
#[derive(Default)]
pub(super) struct How {
    pub words: String,
    pub place: Option<Place>,
}

impl How {
    pub fn new(words: impl Into<String>, place: Place) -> Rc<Self> {
        Rc::new(Self { words: words.into(), place: Some(place) })
    }
}

pub(super) struct Way<'a> {
    pub gives: Fact<'a>,
    /// A way from one place, or one state of a quest, has that first.
    pub needs: Vec<Fact<'a>>,
    pub how: Option<Rc<How>>,
}

#[derive(Default)]
pub(super) struct Graph<'a> {
    pub ways: Vec<Way<'a>>,
    /// The positions of the ways that need each fact.
    users: HashMap<Fact<'a>, Vec<usize>>,
}

impl<'a> Graph<'a> {
    /// Adds a way that findings have nothing to say of.
    pub fn link(&mut self, gives: Fact<'a>, needs: &[Fact<'a>]) {
        self.push(gives, needs, None);
    }

    pub fn add(&mut self, gives: Fact<'a>, needs: &[Fact<'a>], how: &Rc<How>) {
        self.push(gives, needs, Some(how.clone()));
    }

    fn push(&mut self, gives: Fact<'a>, needs: &[Fact<'a>], how: Option<Rc<How>>) {
        let is_given =
            |need: &Fact<'_>| matches!(need, Fact::Level(..=0) | Fact::OfClass(0) | Fact::Purse(0));
        let needs = Vec::from_iter(needs.iter().copied().filter(|need| !is_given(need)));
        for need in &needs {
            self.users.entry(*need).or_default().push(self.ways.len());
        }
        self.ways.push(Way { gives, needs, how });
    }

    /// Returns each fact that some way needs, as often as it is needed.
    pub fn needs(&self) -> impl Iterator<Item = Fact<'a>> {
        self.ways.iter().flat_map(|way| way.needs.iter().copied())
    }
}

/// The facts that hold. Each is passed on once, so the work grows in step with the ways.
#[derive(Clone)]
pub(super) struct Reached<'g, 'a> {
    pub graph: &'g Graph<'a>,
    facts: HashSet<Fact<'a>>,
    /// Whether levels, gold and strength come only when they are granted.
    is_one_character: bool,
}

impl<'g, 'a> Reached<'g, 'a> {
    /// Returns all that players can reach with any time, luck and help.
    pub fn by_anybody(graph: &'g Graph<'a>) -> Self {
        let mut reached = Self::start(graph, false);
        graph.needs().filter(|it| matches!(it, Fact::Beats(_))).for_each(|it| reached.grant(it));
        reached
    }

    /// Returns what a new character can reach with no level, no gold and no kill.
    pub fn by_a_beginner(graph: &'g Graph<'a>) -> Self {
        Self::start(graph, true)
    }

    fn start(graph: &'g Graph<'a>, is_one_character: bool) -> Self {
        let mut reached = Self { graph, facts: HashSet::new(), is_one_character };
        let free = graph.ways.iter().filter(|way| way.needs.is_empty());
        free.for_each(|way| reached.grant(way.gives));
        reached
    }

    pub fn grant(&mut self, fact: Fact<'a>) {
        self.grant_and_note(fact, |_| {});
    }

    /// Adds a fact and all that follows from it, and calls `note` with each that is new.
    pub fn grant_and_note(&mut self, fact: Fact<'a>, mut note: impl FnMut(Fact<'a>)) {
        let mut new = vec![fact];
        while let Some(fact) = new.pop() {
            if !self.facts.insert(fact) {
                continue;
            }
            note(fact);
            let users = self.graph.users.get(&fact).into_iter().flatten();
            for way in users.filter_map(|position| self.graph.ways.get(*position)) {
                let is_earned = matches!(way.gives, Fact::Level(_) | Fact::Purse(_));
                if !(is_earned && self.is_one_character) && self.has_all(&way.needs) {
                    new.push(way.gives);
                }
            }
        }
    }

    pub fn has(&self, fact: Fact<'a>) -> bool {
        self.facts.contains(&fact)
    }

    pub fn has_all(&self, facts: &[Fact<'a>]) -> bool {
        facts.iter().all(|fact| self.has(*fact))
    }

    pub fn unmet(&self, way: &Way<'a>) -> impl Iterator<Item = Fact<'a>> {
        way.needs.iter().copied().filter(|need| !self.has(*need))
    }
}
