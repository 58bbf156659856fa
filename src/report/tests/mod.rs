mod gold;
mod quests;
mod ranking;
mod reach;

use super::{Finding, Kind, Report, USUAL_HOURS};
use crate::World;

/// Makes a world with a town, in which a clerk offers quest 1, a grocer keeps shop and a rat drops
/// gold. `keys` are more keys of the town's map, and `more` is any other entries.
fn town(settings: &str, keys: &str, more: &str) -> World {
    let toml = format!(
        r#"world.start = [1, 0, 0]
rules.max_level = 10
{settings}
[[item]]
id = 1
name = "Gold"
[[npc]]
id = 1
name = "Clerk"
type = "quest"
behavior = 1
[[npc]]
id = 2
name = "Grocer"
type = "shop"
[[npc]]
id = 3
name = "Rat"
type = "passive"
hp = 1
experience = 10
drops = [{{ item = "Gold", chance = "100%" }}]
[[map]]
id = 1
name = "Town"
grid = "...#.\n...##\n....."
spawns = [{{ npc = 1, at = [1, 0] }}, {{ npc = 2, at = [2, 0] }}, {{ npc = 3, at = [1, 1] }}]
{keys}
{more}"#
    );
    World::inline(&toml).unwrap()
}

fn report(keys: &str, more: &str) -> Report {
    Report::of(&town("", keys, more), USUAL_HOURS)
}

/// Writes items with ids from 2, each from its name and any other keys.
fn items(entries: &[&str]) -> String {
    let entry = |(words, id): (&&str, i32)| {
        let (name, keys) = words.split_once(", ").unwrap_or((words, ""));
        format!("[[item]]\nid = {id}\nname = {name:?}\n{}\n", keys.replace("; ", "\n"))
    };
    entries.iter().zip(2..).map(entry).collect()
}

fn quest(script: &str) -> String {
    format!("[[quest]]\nid = 1\nscript = '''\nmain {{ questname \"Errand\" }} {script}\n'''\n")
}

impl Report {
    fn ids(&self, kind: Kind) -> Vec<i32> {
        let of_kind = self.findings.iter().filter(|it| it.subject.kind == kind);
        let mut ids = Vec::from_iter(of_kind.map(|it| it.subject.id));
        ids.sort_unstable();
        ids
    }

    #[track_caller]
    fn finding(&self, kind: Kind, id: i32) -> &Finding {
        let found = self.findings.iter().find(|it| (it.subject.kind, it.subject.id) == (kind, id));
        found.unwrap_or_else(|| panic!("{:#?}", self.findings))
    }

    #[track_caller]
    fn assert_why(&self, kind: Kind, id: i32, words: &str) {
        let why = &self.finding(kind, id).why;
        assert!(why.contains(words), "{why}");
    }

    fn root_of(&self, kind: Kind, id: i32) -> Option<&str> {
        self.finding(kind, id).follows_from.as_ref().map(|root| &*root.title)
    }
}

#[test]
fn the_starter_world_has_no_finding() {
    let report = Report::of(&World::starter(&["rules.max_level=5"]).unwrap(), USUAL_HOURS);
    assert_eq!((report.findings, report.barren_levels), (vec![], vec![]));
}

#[test]
fn a_world_with_no_maps_is_reported_on() {
    let report = Report::of(&World::inline(&items(&["Fang"])).unwrap(), USUAL_HOURS);
    assert_eq!(report.ids(Kind::UnobtainableItem), [2]);
}

#[test]
fn figures_keep_three_digits() {
    let figures = [0.0, 0.012_345, 1.5, 12.34, 100.0, 12_345.6].map(super::figure);
    assert_eq!(figures, ["0", "0.0123", "1.5", "12.3", "100", "12346"]);
}
