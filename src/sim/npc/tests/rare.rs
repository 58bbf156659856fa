use super::hours::{HOURS, in_utc};
use super::spawn::DAY_MS;
use super::*;

const ALPHA: &str = "name = 'Alpha', type = 'aggressive', hp = 500, act_ms = 2000, talk = ['Awoo'], talk_chance = '100%'";

fn flock(chance: &str, keys: &str) -> TestWorld {
    let rare = format!("rare = {{ npc = 'Alpha', chance = '{chance}' }}");
    let keys = format!("speed = 0, respawn_seconds = 1, {rare}, {keys}");
    in_utc().unset(&["rules.spawn_radius"]).npc(ALPHA).spawn_with("Sheep", (30, 30), &keys)
}

fn alphas(game: &TestGame) -> usize {
    game.kinds().iter().filter(|name| **name == "Alpha").count()
}

#[test]
fn a_rare_npc_comes_as_often_as_its_chance_says() {
    let (mut game, mut ann) = flock("2%", "amount = 10").with_ann(&[]);
    let mut rares = 0;
    for _ in 0..5000 {
        assert_eq!(game.kinds().len(), 10);
        rares += alphas(&game);
        (1..=10).for_each(|index| game.kill_unseen(index));
        ann = game.return_after(ann, 1000);
    }
    assert_about(rares, 50_000, 0.02);
}

#[test]
fn a_rare_npc_has_its_own_health_pace_and_speech_and_the_next_one_does_not() {
    let (mut game, ann) = flock("100%", "").with_ann(&[]);
    let traits =
        |game: &mut TestGame| (game.npc(1).hp, game.npc(1).act_period_ms, game.npc(1).talks);
    assert_eq!(traits(&mut game), (500, Some(2000), true));
    game.reload(&flock("0%", ""));
    game.kill_unseen(1);
    game.return_after(ann, 1000);
    assert_eq!((traits(&mut game), game.kinds()), ((100, Some(625), false), vec!["Sheep"]));
}

#[test]
fn a_viewer_is_told_to_forget_an_index_before_it_changes_kind() {
    let mut game = flock("0%", "").start();
    let ann = game.enter("ann", (25, 30));
    game.reload(&flock("100%", ""));
    game.kill_unseen(1);
    game.run(3000);
    let [(dropped_ms, _)] = game.timed::<NpcSpecServerPacket>(ann).try_into().unwrap();
    let [(shown_ms, shown)] = game.timed::<NpcAgreeServerPacket>(ann).try_into().unwrap();
    assert_eq!((dropped_ms, shown_ms, shown.npcs[0].id), (1000, 2500, 6));
}

#[test]
fn neither_a_restart_nor_a_reload_loses_a_rare_npc_or_rolls_again() {
    let setup = flock("50%", "amount = 12");
    let shifted = setup.clone().set("spawn", "[{ map = 1, npc = 'Sheep', at = [9, 9] }]");
    let ([mut plain, mut upset], mut seen) = ([setup.start(), setup.start()], Vec::new());
    // Both games roll the same, and then only one is disturbed while some of its NPCs are dead.
    for game in [&mut plain, &mut upset] {
        let ann = game.enter("ann", (5, 5));
        (1..=6).for_each(|index| game.kill_unseen(index));
        game.leave(ann);
    }
    upset.reload(&shifted);
    upset.restart(&setup);
    for game in [&mut plain, &mut upset] {
        game.run(1000);
        game.enter("ann", (5, 5));
        seen.push(Vec::from_iter(game.kinds().into_iter().map(String::from)));
    }
    assert!((1..12).contains(&alphas(&plain)));
    assert_eq!(seen[0], seen[1]);
    for _ in 0..3 {
        upset.restart(&setup);
        upset.enter("ann", (5, 5));
        assert_eq!(upset.kinds(), seen[0]);
    }
}

#[test]
fn a_rare_npc_keeps_its_fight_through_a_reload_until_its_key_is_removed() {
    let (mut game, ann) = flock("100%", "").with_ann(&[]);
    game.run(30_000);
    game.provoke(ann, 1, 250);
    game.reload(&flock("1%", HOURS));
    game.run(50);
    assert_eq!(
        (game.npc(1).hp, game.npc(1).opponents.len(), game.kinds()),
        (250, 1, vec!["Alpha"])
    );
    game.reload(&in_utc().spawn("Sheep", (30, 30)));
    assert_eq!((game.npc(1).hp, game.kinds()), (50, vec!["Sheep"]));
}

#[test]
fn each_start_of_the_hours_rolls_once_however_often_the_server_restarts() {
    let setup = flock("25%", HOURS);
    let (mut game, mut ann) = setup.with_ann(&[]);
    ann = game.return_after(ann, 30_000);
    let mut rares = 0;
    for day in 0..200 {
        let today = alphas(&game);
        if day % 2 == 0 {
            game.restart(&setup);
            ann = game.enter("ann", (5, 5));
        }
        assert_eq!((game.kinds().len(), alphas(&game)), (1, today));
        rares += today;
        ann = game.return_after(ann, DAY_MS);
    }
    assert_about(rares, 200, 0.25);
}

#[test]
fn a_rare_npc_has_the_children_of_the_one_that_it_replaces() {
    let setup =
        in_utc().npc(ALPHA).npc("name = 'Ram', type = 'passive', hp = 9, children = ['Sheep']");
    let setup = setup.spawn_with("Ram", (5, 6), "rare = { npc = 'Alpha', chance = '100%' }");
    let (mut game, ann) = setup.spawn("Sheep", (9, 9)).with_ann(&[]);
    assert_eq!(game.kinds(), ["Alpha", "Sheep"]);
    game.npc(1).hp = 1;
    game.swing(ann, 1);
    assert_eq!(game.kinds().len(), 0);
}
