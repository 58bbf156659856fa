//! What `rules.quest_dialect` changes.

use super::*;
use crate::sim::economy::gear;
use crate::sim::{HubRequest, Mail};

fn in_dialect(dialect: &str, scripts: &[(i32, &str)]) -> TestWorld {
    setup(scripts).set("rules.quest_dialect", format!("'{dialect}'"))
}

#[test]
fn on_eoserv_a_quest_rests_in_done_unlisted_and_starts_over_from_there() {
    for (dialect, last, gold, fangs, listed) in [
        ("eoserv", "goto Done", 3, 3, 0),
        ("eoserv", "ResetDaily()", 3, 3, 0),
        ("tilekeep", "goto Done", 1, 1, 1),
        ("tilekeep", "ResetDaily()", 3, 0, 0),
    ] {
        let script = format!(
            r#"state A {{ action GiveItem(1) action {last} }} state Done {{ action GiveItem(2) action AddNpcText(2, "Bye") }}"#
        );
        let second = "state A { action StartQuest(1) action End() }";
        let (mut game, ann) = in_dialect(dialect, &[(1, &script), (2, second)]).with_ann(&[]);
        [ADA, ADA, BEN, BEN].into_iter().for_each(|npc| game.talk_to(ann, npc));
        game.act(ann, Action::Quest(Request::Progress));
        let book = game.one::<QuestListServerPacket>(ann).quests_count;
        assert_eq!(
            (game.holds(ann, [GOLD, FANG]), book),
            ([gold, fangs], listed),
            "{dialect} {last}"
        );
    }
}

#[test]
fn each_dialect_has_its_own_givers_of_a_quest() {
    let alone = r#"state A { action AddNpcText(1, "Hi") }"#;
    let shared = r#"state A { action AddNpcText(1, "Hi") action AddNpcText(2, "Ho") }"#;
    for (dialect, offered) in [("eoserv", &[][..]), ("tilekeep", &[7]), ("reoserv", &[2, 7])] {
        let world = in_dialect(dialect, &[(2, shared), (7, alone)]).world();
        assert_eq!(Vec::from_iter(world.content.quests.offered_by(1).map(|it| it.id)), offered);
    }
}

#[test]
fn on_reoserv_a_rule_about_a_change_of_gear_waits_for_that_change() {
    let script = "state A { rule UnequippedItem(6) goto B } state B {}";
    let (mut game, ann) = in_dialect("reoserv", &[(0, script)]).with_ann(&[(SWORD, 1)]);
    game.pace(ann);
    game.wear(ann, SWORD);
    assert_eq!(game.state(ann, 0), "a");
    game.act(ann, Action::Gear(gear::Request::TakeOff { item: SWORD, side: 0 }));
    assert_eq!(game.state(ann, 0), "b");
}

#[test]
fn on_reoserv_the_strongest_quake_shakes_every_map() {
    for (dialect, strength, worldwide) in [("reoserv", 8, 1), ("reoserv", 7, 0), ("eoserv", 8, 0)] {
        let script = format!("state A {{ action Quake({strength}) }}");
        let (game, _) = in_dialect(dialect, &[(0, &script)]).with_ann(&[]);
        let is_a_quake = |it: &&(_, Mail)| matches!(it.1, Mail::Hub(HubRequest::QuakeWorld { .. }));
        assert_eq!(game.mail.iter().filter(is_a_quake).count(), worldwide);
    }
}

#[test]
fn only_an_old_script_that_sends_players_to_the_jails_map_can_take_them_out_by_a_rule() {
    let out = "state A { action SetCoord(2, 1, 1) }";
    let in_and_out = format!("{out} state B {{ action SetCoord(1, 5, 5) }}");
    for (dialect, script, warps) in
        [("eoserv", &*in_and_out, 1), ("eoserv", out, 0), ("tilekeep", &in_and_out, 0)]
    {
        let (game, _) =
            in_dialect(dialect, &[(0, script)]).set("jail", "[1, 20, 20]").with_ann(&[]);
        assert_eq!(game.warps().len(), warps, "{dialect} {script}");
    }
}
