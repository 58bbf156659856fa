//! The report's findings, which were checked against the worlds' own files.

use serde_json::Value;

use super::{SHARED, import};

fn report(world: &str, options: &[&str]) -> Value {
    let (host, _) = import(&format!("{SHARED}/worlds/{world}"), &Value::Null, &[]);
    host.json(&[&["report"], options].concat())
}

fn ids(report: &Value, kind: &str, only_roots: bool) -> Vec<i64> {
    let findings = report["findings"].as_array().unwrap().iter();
    let chosen =
        findings.filter(|it| it["kind"] == kind && (!only_roots || it["follows_from"].is_null()));
    chosen.map(|it| it["id"].as_i64().unwrap()).collect()
}

#[test]
#[ignore = "needs ../shared"]
fn rosco_has_dead_items_npcs_and_quests_and_its_beds_lead_to_the_dream_world() {
    let report = report("rosco", &[]);
    assert_eq!(ids(&report, "unobtainable_item", true).len(), 69);
    assert_eq!(ids(&report, "unspawned_npc", false).len(), 101);
    assert_eq!(ids(&report, "unfinishable_quest", false), [21, 37, 46, 48, 49, 50, 56]);
    assert_eq!(ids(&report, "unreachable_map", true), [80, 81, 185, 223, 264, 272, 285]);
    assert!(!ids(&report, "unreachable_map", false).contains(&128));
}

#[test]
#[ignore = "needs ../shared"]
fn lost_realms_first_room_is_left_by_a_portal_that_only_its_fork_has() {
    assert_eq!(ids(&report("lost-realm", &[]), "map_with_no_way_out", false), [1]);
    let beyond = report("lost-realm", &["--set", "world.start=[2,18,7]"]);
    assert!(!ids(&beyond, "unreachable_map", false).contains(&3));
}
