//! Tells root causes from the findings that follow from them.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::Causes;
use crate::report::facts::Fact;

impl<'a> Causes<'_, '_, 'a> {
    /// Returns the root of each finding. The deepest causes are mended in turn, in a copy, and
    /// whatever comes within reach then follows from that one.
    pub(super) fn roots(&self, found: &BTreeSet<Fact<'a>>) -> BTreeMap<Fact<'a>, Fact<'a>> {
        let deepest = self.deepest_causes(found);
        let mut parts = BTreeMap::<Fact<'a>, Vec<Fact<'a>>>::new();
        for need in self.reached.graph.needs().filter(|need| !self.reached.has(*need)) {
            parts.entry(self.whole(need)).or_default().push(need);
        }
        // Places go first, since mending a lost item explains little while its shop is shut.
        let mut causes = Vec::from_iter(found.iter().filter(|it| deepest.get(it) == Some(it)));
        causes.sort_by_key(|cause| match cause {
            Fact::Map(_) => u8::from(!self.failed.contains_key(cause)),
            Fact::Item(_) => 3,
            _ => 2,
        });
        let (mut mended, mut roots) = (self.reached.clone(), BTreeMap::new());
        for &cause in causes {
            if roots.contains_key(&cause) {
                continue;
            }
            for &part in [cause].iter().chain(parts.get(&cause).into_iter().flatten()) {
                mended.grant_and_note(part, |new| roots.extend([(new, cause)]));
            }
        }
        let root = |fact| roots.get(fact).or_else(|| roots.get(deepest.get(fact)?));
        found.iter().filter_map(|fact| Some((*fact, *root(fact)?))).collect()
    }

    /// Returns a deepest finding below each missing fact. That is passed up from the facts that
    /// lack nothing else, and then from one fact of each ring that is left.
    fn deepest_causes(&self, found: &BTreeSet<Fact<'a>>) -> BTreeMap<Fact<'a>, Fact<'a>> {
        let mut first_lacks = BTreeMap::new();
        let mut dependants = BTreeMap::<Fact<'a>, Vec<Fact<'a>>>::new();
        let (mut ahead, mut seen) = (Vec::from_iter(found.iter().copied()), found.clone());
        while let Some(fact) = ahead.pop() {
            let ways = self.failed.get(&fact).into_iter().flatten();
            for need in ways.flat_map(|way| self.reached.unmet(way)).map(|it| self.whole(it)) {
                first_lacks.entry(fact).or_insert(need);
                dependants.entry(need).or_default().push(fact);
                ahead.extend(seen.insert(need).then_some(need));
            }
        }

        let mut causes = BTreeMap::new();
        let pass_up = |firsts: Vec<Fact<'a>>, causes: &mut BTreeMap<_, _>| {
            let mut queue = VecDeque::from_iter(firsts.into_iter().map(|fact| (fact, None)));
            while let Some((fact, cause)) = queue.pop_front() {
                if let Entry::Vacant(slot) = causes.entry(fact) {
                    let cause = *slot.insert(cause.or(found.contains(&fact).then_some(fact)));
                    queue
                        .extend(dependants.get(&fact).into_iter().flatten().map(|it| (*it, cause)));
                }
            }
        };
        pass_up(seen.into_iter().filter(|it| !first_lacks.contains_key(it)).collect(), &mut causes);
        for mut fact in found.iter().copied() {
            let mut walked = BTreeSet::new();
            while !causes.contains_key(&fact) && walked.insert(fact) {
                fact = first_lacks.get(&fact).copied().unwrap_or(fact);
            }
            pass_up(vec![fact], &mut causes);
        }
        causes.into_iter().filter_map(|(fact, cause)| Some((fact, cause?))).collect()
    }
}
