//! Every way in which the game lets a player get something, as the rules in `sim` have it.

mod goods;
mod npcs;
pub(super) mod quests;
mod travel;

use std::collections::BTreeSet;

use super::facts::{Fact, Graph};
use super::floors::Floors;
use crate::content::settings::Rules;
use crate::content::traits::MAX_LEVEL;
use crate::content::{Content, GOLD};
use crate::sim::experience_for;

const EXPERIENCE: Fact<'_> = Fact::Other("nothing gives experience");
const SET_LEVEL: Fact<'_> = Fact::Other("no character can have that level");
const FIANCE: Fact<'_> = Fact::Other("nobody can reach a lawyer");
const PRIEST: Fact<'_> = Fact::Other("nobody can reach a priest");
const PK_MAP: Fact<'_> = Fact::Other("nobody can reach a map on which players fight");
const ANY_KILL: Fact<'_> = Fact::Other("nobody can kill anything");
pub(super) const RECYCLER: Fact<'_> = Fact::Other("no quest opens the recycler");

struct Builder<'a, 'f> {
    content: &'a Content,
    floors: &'f Floors<'a>,
    graph: Graph<'a>,
}

pub(super) fn of<'a>(content: &'a Content, floors: &Floors<'a>) -> Graph<'a> {
    let mut builder = Builder { content, floors, graph: Graph::default() };
    builder.travel();
    builder.npcs();
    builder.goods();
    builder.quests();
    builder.growth();
    builder.graph
}

/// Returns the highest level that experience can buy.
pub(super) fn top_level(rules: &Rules) -> i32 {
    let is_paid = |level: &i32| experience_for(*level, rules) <= f64::from(rules.max_experience);
    (1..=rules.max_level).take_while(is_paid).last().unwrap_or(0)
}

impl Builder<'_, '_> {
    /// Adds levels, classes, and the sums of gold that the other ways ask for.
    fn growth(&mut self) {
        let Self { content, graph, .. } = self;
        let top = top_level(&content.rules);
        for level in 1..=MAX_LEVEL {
            graph.link(Fact::Level(level), &[SET_LEVEL]);
            if level <= top {
                graph.link(Fact::Level(level), &[EXPERIENCE]);
            }
        }
        graph.link(Fact::Class(content.town.kit.class), &[]);
        for (&id, class) in &content.classes {
            graph.link(Fact::OfClass(id), &[Fact::Class(id)]);
            graph.link(Fact::OfClass(class.parent_type), &[Fact::Class(id)]);
        }
        for sum in BTreeSet::from_iter(graph.needs().filter(|it| matches!(it, Fact::Purse(_)))) {
            graph.link(sum, &[Fact::Item(GOLD)]);
        }
    }
}
