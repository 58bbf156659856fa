//! Makes a finding of each thing that is out of reach, says why, and finds its root cause.

mod roots;

use std::collections::{BTreeMap, BTreeSet};

use super::facts::{Fact, Reached, Way};
use super::stuck::{self, Stuck};
use super::{Finding, Kind, titles};
use crate::World;
use crate::content::quest::Quest;
use crate::content::{Content, GOLD};
use crate::protocol::geometry::at;

/// A finding spells out this many of the ways that fail.
const MAX_REASONS: usize = 3;

struct Causes<'r, 'g, 'a> {
    content: &'a Content,
    reached: &'r Reached<'g, 'a>,
    unfinishable: BTreeSet<i32>,
    /// The ways to each missing fact, less those that start from that fact itself.
    failed: BTreeMap<Fact<'a>, Vec<&'g Way<'a>>>,
}

pub(super) fn find<'a>(world: &'a World, reached: &Reached<'_, 'a>) -> Vec<Finding> {
    let (content, quests) = (&*world.content, stuck::find(&world.content, reached));
    let unfinishable = quests.iter().filter(|(_, stuck)| !matches!(stuck, Stuck::Branches(_)));
    let unfinishable = unfinishable.map(|(quest, _)| quest.id).collect();
    let mut causes = Causes { content, reached, unfinishable, failed: BTreeMap::new() };
    for way in reached.graph.ways.iter().filter(|way| !reached.has(way.gives)) {
        let whole = causes.whole(way.gives);
        if reached.unmet(way).all(|need| causes.whole(need) != whole) {
            causes.failed.entry(whole).or_default().push(way);
        }
    }

    let mut found = causes.of_things();
    quests.into_iter().for_each(|(quest, stuck)| found.extend(causes.of_quest(quest, stuck)));
    let roots = causes.roots(&found.keys().copied().collect());
    let subjects = BTreeMap::from_iter(found.iter().map(|(fact, it)| (*fact, it.subject.clone())));
    let mut findings = Vec::from_iter(found.into_iter().map(|(fact, finding)| {
        let root = roots.get(&fact).copied().filter(|root| *root != fact);
        Finding { follows_from: root.and_then(|root| subjects.get(&root).cloned()), ..finding }
    }));
    findings.extend(faulty_quests(world));
    findings
}

fn faulty_quests(world: &World) -> Vec<Finding> {
    let mut known = BTreeSet::new();
    let findings = world.faults.iter().filter_map(|fault| {
        let (id, cause) = fault.message.strip_prefix("quest ")?.split_once(" cannot run: ")?;
        let id = id.parse().ok().filter(|id| known.insert(*id))?;
        let (title, why) =
            (titles::quest(&world.content, id), format!("its script cannot run: {cause}"));
        Some(Finding::new(Kind::UnfinishableQuest, id, title, &fault.place, why))
    });
    findings.collect()
}

impl<'a> Causes<'_, '_, 'a> {
    /// Returns the missing map, NPC or quest that a missing fact is a part of, or else the fact.
    fn whole(&self, fact: Fact<'a>) -> Fact<'a> {
        let whole = match fact {
            Fact::Area(map, _) | Fact::Tile(map, ..) => Fact::Map(map),
            Fact::Sees(npc, _) | Fact::Kills(npc) => Fact::Meets(npc),
            Fact::State(quest, _) | Fact::Offered(quest) if self.unfinishable.contains(&quest) => {
                Fact::Finished(quest)
            }
            _ => fact,
        };
        if self.reached.has(whole) { fact } else { whole }
    }

    fn of_things(&self) -> BTreeMap<Fact<'a>, Finding> {
        let (content, mut found) = (self.content, BTreeMap::new());
        let mut note = |fact, kind, id, title: fn(&Content, i32) -> String, place, otherwise| {
            if !self.reached.has(fact) {
                let why = self.why(fact, otherwise);
                found.insert(fact, Finding::new(kind, id, title(content, id), place, why));
            }
        };
        for (&id, map) in &content.maps {
            let none = "no warp, scroll, home or quest leads there";
            note(Fact::Map(id), Kind::UnreachableMap, id, titles::map, &map.place, none);
        }
        for (&id, npc) in &content.npcs {
            let spawns = self.reached.has(Fact::Spawns(id));
            let kind = if spawns { Kind::UnreachableNpc } else { Kind::UnspawnedNpc };
            let none = "no map spawns it, and no NPC summons it";
            note(Fact::Meets(id), kind, id, titles::npc, &npc.place, none);
        }
        for (&id, place) in &content.item_places {
            let none = "no drop, shop, recipe, chest, quest or starting kit gives it";
            note(Fact::Item(id), Kind::UnobtainableItem, id, titles::item, place, none);
        }
        found
    }

    fn of_quest(&self, quest: &Quest, stuck: Stuck<'_, 'a>) -> Vec<(Fact<'a>, Finding)> {
        let (content, id, end) = (self.content, quest.id, Fact::Finished(quest.id));
        let finding = |kind, place: String, state: Option<&str>, why| Finding {
            state: state.map(String::from),
            ..Finding::new(kind, id, titles::quest(content, id), place, why)
        };
        let at_a_move = |kind, way: &Way<'a>, verb: &str| {
            let (Some(&Fact::State(_, state)), Some(how)) = (way.needs.first(), &way.how) else {
                return None;
            };
            let why = format!("{verb} state {state:?}, since {}", self.lacks(way));
            Some(finding(kind, how.place.as_ref()?.to_string(), Some(state), why))
        };
        let (kind, place) =
            (Kind::UnfinishableQuest, |line| content.quests.place(id, line).to_string());
        let unfinishable = match stuck {
            Stuck::Unstarted => {
                let why = self.why(end, "no quest NPC offers it, and no script leads to it");
                let line = quest.start().map_or(1, |state| state.line.0);
                Some(finding(kind, place(line), None, format!("it never starts: {why}")))
            }
            Stuck::DeadEnd(state) => {
                let why = format!("it is stuck in state {:?}, since no rule leads on", state.name);
                Some(finding(kind, place(state.line.0), Some(&state.name), why))
            }
            Stuck::Blocked(way) => {
                // A quest that can be given up has its end, and lacks only the way to its reward.
                let lack = if self.reached.has(end) { way.gives } else { end };
                return Vec::from_iter(at_a_move(kind, way, "it is stuck in").map(|it| (lack, it)));
            }
            Stuck::Branches(ways) => {
                let branch = |way: &&Way<'a>| {
                    let to = if let Fact::State(_, name) = way.gives { name } else { "end" };
                    let verb = format!("nobody gets to state {to:?} from");
                    Some((way.gives, at_a_move(Kind::BlockedQuestBranch, way, &verb)?))
                };
                return ways.iter().filter_map(branch).collect();
            }
        };
        Vec::from_iter(unfinishable.map(|finding| (end, finding)))
    }

    /// Says how each way to a fact fails, beginning with those that lack least.
    fn why(&self, fact: Fact<'a>, otherwise: &str) -> String {
        let mut ways = self.failed.get(&fact).cloned().unwrap_or_default();
        ways.sort_by_key(|way| {
            let starts_in_reach = way.needs.first().is_some_and(|it| self.reached.has(*it));
            (!starts_in_reach, self.reached.unmet(way).count())
        });
        let mut known = BTreeSet::new();
        let told = ways.iter().filter_map(|way| Some((way, way.how.as_ref()?)));
        let told = Vec::from_iter(told.filter(|(_, how)| known.insert(&how.words)));
        let mut reasons = Vec::from_iter(told.iter().take(MAX_REASONS).map(|(way, how)| {
            let place = how.place.as_ref().map(|it| format!(" [{it}]")).unwrap_or_default();
            format!("{}{place}, but {}", how.words, self.lacks(way))
        }));
        match told.len().saturating_sub(MAX_REASONS) {
            _ if told.is_empty() => reasons.push(otherwise.into()),
            0 => {}
            more => reasons.push(format!("and {more} more like these")),
        }
        reasons.join("; ")
    }

    fn lacks(&self, way: &Way<'a>) -> String {
        let mut known = BTreeSet::new();
        let unmet = self.reached.unmet(way).filter(|need| known.insert(self.whole(*need)));
        Vec::from_iter(unmet.take(MAX_REASONS).map(|need| self.lack(need))).join(", and ")
    }

    /// Says that a fact is missing.
    fn lack(&self, fact: Fact<'a>) -> String {
        let content = self.content;
        let cannot = |words: String| format!("nobody can {words}");
        match self.whole(fact) {
            Fact::Map(id) if !content.maps.contains_key(&id) => format!("there is no map {id}"),
            Fact::Item(id) if !content.items.contains_key(&id) => format!("there is no item {id}"),
            Fact::Meets(id) if !content.npcs.contains_key(&id) => format!("there is no NPC {id}"),
            Fact::Map(id) => cannot(format!("reach {}", titles::map(content, id))),
            Fact::Area(id, _) => cannot(format!("reach that part of {}", titles::map(content, id))),
            Fact::Tile(id, x, y) => {
                cannot(format!("stand at {}", titles::spot(content, id, at(x, y))))
            }
            Fact::Item(id) => cannot(format!("get {}", titles::item(content, id))),
            Fact::Purse(_) => cannot(format!("get {}", titles::item(content, GOLD))),
            Fact::Key(key) => cannot(format!("get key {key}")),
            Fact::Meets(id) | Fact::Spawns(id) | Fact::Sees(id, _) | Fact::Beats(id) => {
                match self.reached.has(Fact::Spawns(id)) {
                    true => cannot(format!("reach {}", titles::npc(content, id))),
                    false => format!("{} never spawns", titles::npc(content, id)),
                }
            }
            Fact::Kills(id) => cannot(format!("kill {} for a reward", titles::npc(content, id))),
            Fact::KillsOnMap(_) | Fact::Table(_) => cannot("kill an NPC that rolls it".into()),
            Fact::Speaker(id) => cannot(format!("meet a quest NPC with behaviour id {id}")),
            Fact::Shop(_) => cannot("use that shop".into()),
            Fact::Home(_) => cannot("become a citizen there".into()),
            Fact::Spell(id) => cannot(format!("learn {}", titles::spell(content, id))),
            Fact::Class(id) | Fact::OfClass(id) => {
                cannot(format!("become {}", titles::class(content, id)))
            }
            Fact::Level(level) => cannot(format!("reach level {level}")),
            Fact::State(id, _) | Fact::Finished(id) | Fact::Offered(id) => match fact {
                Fact::State(_, state) => cannot(format!("reach state {state:?} of quest {id}")),
                _ => cannot(format!("start quest {id}")),
            },
            Fact::Jailed => cannot("be jailed".into()),
            Fact::Other(words) => words.into(),
        }
    }
}
