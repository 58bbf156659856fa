use super::spawn::DAY_MS;
use super::*;
use crate::records::Change;
use crate::sim::internals::shop;
use crate::testing::kit::{GOLD, NOT_OPEN, SMITH, SWORD};

/// These hours run from 20 s to 80 s after a test's start.
pub(super) const HOURS: &str = "hours = '00:17-00:18'";

pub(super) fn in_utc() -> TestWorld {
    TestWorld::new().set("time_zone", "'UTC'")
}

/// Returns when a player was shown each NPC's appearance, with its index.
fn appearances(game: &mut TestGame, session: SessionId) -> Vec<(i64, i32)> {
    let shown = game.timed::<NpcAgreeServerPacket>(session).into_iter();
    shown.map(|(at_ms, packet)| (at_ms, packet.npcs[0].index)).collect()
}

#[test]
fn an_npc_comes_at_the_start_and_leaves_at_the_end_even_in_a_fight_with_no_drop() {
    let setup = in_utc().spawn_with("Pinata", (5, 6), &format!("respawn_seconds = 9999, {HOURS}"));
    let (mut game, ann) = setup.with_ann(&[]);
    game.run(79_950);
    game.provoke(ann, 1, 0);
    assert_eq!((appearances(&mut game, ann), game.kinds()), (vec![(20_000, 1)], vec!["Pinata"]));
    game.run(50);
    assert_eq!((game.kinds().len(), game.ground().len(), game.npc(1).opponents.len()), (0, 0, 0));
    assert!(!game.changes().any(|it| matches!(it, Change::Kill(_) | Change::Respawn { .. })));
    let gone = game.one::<NpcSpecServerPacket>(ann).npc_killed_data;
    assert_eq!((gone.npc_index, gone.killer_id, gone.drop_id), (1, 0, 0));
    game.run(5000);
    assert!(game.map.npcs.are_idle(game.now_ms + DAY_MS / 2), "an absent NPC costs no tick");
}

#[test]
fn a_map_that_wakes_or_restarts_shows_the_npc_only_within_its_hours() {
    let setup = in_utc().spawn_with("Sheep", (5, 7), &format!("respawn_seconds = 999999, {HOURS}"));
    for restarts in [false, true] {
        let mut game = setup.start();
        let visits = [(19_999, 0), (20_000, 1), (79_999, 1), (80_000, 0), (DAY_MS + 20_000, 1)];
        for (at_ms, npcs) in visits.into_iter().chain([(2 * DAY_MS + 50_000, 1), (3 * DAY_MS, 0)]) {
            game.run(START_MS + at_ms - game.now_ms);
            restarts.then(|| game.restart(&setup));
            let ann = game.enter("ann", (5, 5));
            assert_eq!(game.nearby(ann).npcs.len(), npcs, "at {at_ms}");
            game.leave(ann);
        }
    }
}

#[test]
fn a_kill_just_before_the_end_waits_for_both_the_respawn_time_and_the_next_start() {
    for (seconds, next_day) in [(5, 1), (100_000, 0)] {
        let keys = format!("respawn_seconds = {seconds}, {HOURS}");
        let (mut game, ann) = in_utc().spawn_with("Pinata", (5, 6), &keys).with_ann(&[]);
        game.run(79_000);
        game.swing(ann, 1);
        game.run(60_000);
        assert_eq!((game.kinds().len(), game.ground().len()), (0, 1));
        let ann = game.return_after(ann, DAY_MS - 100_000);
        assert_eq!(game.kinds().len(), next_day);
        game.return_after(ann, DAY_MS);
        assert_eq!(game.kinds().len(), 1);
    }
}

#[test]
fn with_hours_and_an_event_an_npc_is_there_while_both_hold() {
    let feast = "[{ name = 'Feast', from = 1970-01-01T00:17:30Z, until = 1970-01-01T09:00:00Z }]";
    let setup = in_utc().set("event", feast).spawn_with("Sheep", (5, 7), "event = 'Feast'");
    let setup = setup.spawn_with("Crier", (5, 8), &format!("event = 'Feast', {HOURS}"));
    let (mut game, ann) = setup.with_ann(&[]);
    game.run(90_000);
    assert_eq!(appearances(&mut game, ann), [(50_000, 1), (50_000, 2)]);
    assert_eq!(game.kinds(), ["Sheep"]);
    game.return_after(ann, DAY_MS - 40_000);
    assert_eq!(game.kinds().len(), 0);
}

#[test]
fn children_come_and_go_with_their_boss_whatever_their_respawn_time() {
    for children_respawn in [true, false] {
        let setup = in_utc().npc("name = 'Ram', type = 'passive', hp = 9, children = ['Sheep']");
        let setup = setup.set("rules.children_respawn", children_respawn);
        let setup = setup.spawn_with("Sheep", (5, 7), "respawn_seconds = 999999");
        let (mut game, ann) = setup.spawn_with("Ram", (5, 8), HOURS).with_ann(&[]);
        game.run(80_000);
        assert_eq!(appearances(&mut game, ann), [(20_000, 2), (20_000, 1)]);
        assert_eq!(game.kinds().len(), 0);
        game.return_after(ann, DAY_MS - 30_000);
        assert_eq!(game.kinds(), ["Sheep", "Ram"]);
    }
}

#[test]
fn minions_leave_with_their_summoner_and_do_not_come_back_with_it() {
    let abilities = "abilities = [{ summon = 'Sheep', amount = 2 }, { range = 6 }]";
    let king =
        format!("name = 'King', type = 'aggressive', hp = 9, brain = 'tactical', {abilities}");
    let setup = in_utc().npc(&king).spawn_with("King", (9, 5), HOURS);
    let (mut game, ann) = setup.with_ann(&[]);
    game.run(79_950);
    assert!(game.kinds().contains(&"Sheep"));
    game.run(50);
    assert_eq!(game.kinds().len(), 0);
    game.return_after(ann, DAY_MS - 30_000);
    assert_eq!(game.kinds(), ["King"]);
}

#[test]
fn a_child_with_hours_comes_at_their_start_even_where_children_do_not_respawn() {
    let setup = in_utc().npc("name = 'Ram', type = 'passive', hp = 9, children = ['Sheep']");
    let setup = setup.set("rules.children_respawn", false).spawn_with("Sheep", (5, 7), HOURS);
    let (mut game, ann) = setup.spawn("Ram", (5, 8)).with_ann(&[]);
    game.run(30_000);
    assert_eq!(appearances(&mut game, ann), [(20_000, 1)]);
}

#[test]
fn a_shop_closes_when_its_keeper_leaves_or_is_removed() {
    let town = |keys| {
        let change = format!("[{{ map = 1, npc = 'Smith', {keys} }}]");
        in_utc().with_town().set("spawn_change", change)
    };
    for is_removed in [false, true] {
        let (mut game, ann) = town(HOURS).with_ann(&[(GOLD, 200)]);
        game.run(79_000);
        let dialog = game.talk(ann, SMITH);
        let buy = Action::Shop(shop::Request::Buy { dialog, item: SWORD, amount: 1 });
        game.act(ann, buy.clone());
        if is_removed {
            game.reload(&town("remove = true"))
        } else {
            game.run(1000)
        }
        game.act(ann, buy);
        assert_eq!(game.holds(ann, [GOLD, SWORD]), [100, 1]);
        assert_eq!(game.refusals(ann), [NOT_OPEN]);
    }
}

#[test]
fn a_reload_gives_and_takes_hours_at_once() {
    let setup = |keys| in_utc().spawn_with("Sheep", (5, 7), keys);
    let (mut game, _) = setup("respawn_seconds = 9999").with_ann(&[]);
    game.reload(&setup(HOURS));
    game.run(50);
    assert_eq!(game.kinds().len(), 0);
    game.reload(&setup("respawn_seconds = 9999"));
    game.run(1000);
    assert_eq!(game.kinds(), ["Sheep"]);
}
