//! `drops who`: every way to get an item.

use std::collections::BTreeMap;

use serde_json::json;

use super::choice::Looter;
use super::{amount, places, sources, with_remarks};
use crate::admin::odds::SpawnMap;
use crate::cli::Outcome;
use crate::cli::output::{print, print_json, table};
use crate::content::Content;
use crate::content::drops::{DropRow, Loot, kills_needed, rounded_percent};

/// The rows of one kill that give an item on the same terms, taken together.
#[derive(Clone, Copy)]
struct Way {
    row: DropRow,
    /// The chance that a kill gives the item at least once, and the same by the dice alone.
    chance: f64,
    rolled: f64,
    sure_by: Option<i32>,
}

impl Way {
    /// Joins two ways. `join` gives the chance of either from the chances of each.
    fn and(self, other: Self, join: fn(f64, f64) -> f64) -> Self {
        let (a, b) = (self.row, other.row);
        Self {
            row: DropRow { min: a.min.min(b.min), max: a.max.max(b.max), ..a },
            chance: join(self.chance, other.chance),
            rolled: join(self.rolled, other.rolled),
            ..self
        }
    }

    /// Returns the kills that give a 50% and a 95% chance of the item.
    fn kills(&self) -> [Option<u64>; 2] {
        let most = self.sure_by.map(|kills| kills as u64);
        [0.5, 0.95].map(|it| kills_needed(self.rolled, it).into_iter().chain(most).min())
    }
}

/// Returns the ways in which a kill gives an item, by their terms.
fn ways(content: &Content, loot: &Loot<'_>, item: i32) -> BTreeMap<Option<String>, Way> {
    let mut all = BTreeMap::new();
    let add = |ways: &mut BTreeMap<_, Way>, terms, way, join| {
        ways.entry(terms).and_modify(|known| *known = known.and(way, join)).or_insert(way);
    };
    for (roll, waiting) in &loot.rolls {
        let mut of_roll = BTreeMap::new();
        for odds in
            roll.rows.iter().chain(waiting).filter(|it| it.row.item == item && it.chance() > 0.0)
        {
            let way = Way {
                row: odds.row,
                chance: odds.chance(),
                rolled: odds.rolled,
                sure_by: odds.sure_by,
            };
            add(&mut of_roll, odds.terms(content), way, |a, b| a + b);
        }
        of_roll
            .into_iter()
            .for_each(|(terms, way)| add(&mut all, terms, way, |a, b| a + b - a * b));
    }
    all
}

/// Says so if a kind of NPC is not always to be found on any of these maps.
fn seldom(content: &Content, npc: i32, maps: &[(i32, i32)]) -> Option<&'static str> {
    let spawns = maps.iter().filter_map(|(map, _)| content.maps.get(map)).flat_map(|it| &it.spawns);
    let reasons = spawns.filter(|spawn| spawn.kinds().any(|id| id == npc)).map(|spawn| {
        match (spawn.npc != npc, spawn.times.are_limited()) {
            (true, true) => Some("rare, and at set times"),
            (true, false) => Some("rare"),
            (false, is_timed) => is_timed.then_some("at set times"),
        }
    });
    reasons.min().flatten()
}

pub(super) fn who(content: &Content, wanted: &str, looter: &Looter, as_json: bool) -> Outcome {
    let (id, now) = (content.find_item(wanted)?, looter.circumstances(content)?);
    let fighters = content.npcs.values().filter(|kind| kind.fights());
    let groups = fighters
        .flat_map(|kind| content.loot_groups(kind, &now).into_iter().map(move |it| (kind, it)));
    let groups = Vec::from_iter(groups);
    let mut found = Vec::from_iter(groups.iter().flat_map(|(kind, group)| {
        ways(content, &group.loot, id)
            .into_iter()
            .map(move |(terms, way)| (kind, group, terms, way))
    }));
    found.sort_by(|a, b| {
        a.1.maps.is_empty().cmp(&b.1.maps.is_empty()).then(b.3.chance.total_cmp(&a.3.chance))
    });
    let others = sources::of(content, id);
    if as_json {
        let rows = found.iter().map(|(kind, group, terms, way)| {
            let [kills_50, kills_95] = way.kills();
            let mut row = json!({
                "npc": kind.id, "name": kind.record.name, "min": way.row.min, "max": way.row.max, "chance": way.chance,
                "kills_50": kills_50, "kills_95": kills_95, "maps": SpawnMap::list(content, &group.maps),
            });
            if let Some((row, terms)) = row.as_object_mut().zip(terms.as_ref()) {
                row.insert("terms".into(), json!(terms));
            }
            row
        });
        return print_json(rows.chain(others.into_iter().map(|other| other.json)).collect());
    }
    let name = format!("{} (item {id})", content.item_name(id));
    let others = String::from_iter(others.iter().map(|other| format!("\n{}", other.line)));
    if found.is_empty() {
        return print(&format!("No NPC drops {name}.{others}"));
    }
    let mut rows = vec![["NPC", "amount", "chance", "kills for 50%", "for 95%"].map(String::from)];
    rows.extend(found.iter().map(|(kind, _, _, way)| {
        let [half, most] =
            way.kills().map(|kills| kills.map_or("never".into(), |it| it.to_string()));
        [
            format!("{} ({})", kind.record.name, kind.id),
            amount(way.row),
            rounded_percent(way.chance),
            half,
            most,
        ]
    }));
    let spawns = found.iter().map(|(kind, group, terms, _)| {
        let terms = seldom(content, kind.id, &group.maps).into_iter().chain(terms.as_deref());
        let terms = String::from_iter(terms.map(|terms| format!("; {terms}")));
        match group.maps.iter().map(|(_, count)| count).sum::<i32>() {
            0 => format!("none{terms}"),
            count => format!("{count} on {}{terms}", places(content, group)),
        }
    });
    let table = with_remarks(&table(&rows), ["spawns".into()].into_iter().chain(spawns));
    print(&format!("{name}, per kill:\n{table}{others}"))
}
