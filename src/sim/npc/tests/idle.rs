use rand::RngExt;

use super::*;
use crate::protocol::geometry::DIRECTIONS;
use crate::sim::{Input, dice};

/// Starts a fight with every kind of deadline, most of which fall between acts.
fn busy_fight() -> TestGame {
    let real = ["rules.spawn_radius", "rules.rest_chance", "formulas.hit_rate", "formulas.damage"];
    let mut setup = TestWorld::new()
        .unset(&real)
        .set("rules.npc_recover_seconds", 3)
        .set("rules.recover_seconds", 7);
    let talker = "talk = ['Boo'], talk_chance = '50%', forget_seconds = 2, help_distance = 5";
    let phases = "phases = [{ below = '60%', say = 'Enough' }]";
    for (name, y) in ["melee", "ranged", "caster", "healer", "defender"].iter().zip(3..) {
        let keys = format!("type = 'aggressive', hp = 3, archetype = '{name}', {talker}");
        setup = setup.npc(&format!("name = '{name}', brain = 'tactical', {keys}"));
        setup = setup.spawn_with(name, (8, y), "respawn_seconds = 2");
    }
    let boss = "name = 'Boss', type = 'aggressive', hp = 3, brain = 'tactical', extra_abilities = [
        { summon = 'Pinata', most = 2, cooldown_ms = 3000, windup_ms = 700 }, { range = 6, area = 2 }]";
    setup = setup.npc(boss).spawn_with("Boss", (4, 8), "respawn_seconds = 2");
    setup = setup.npc(&format!("name = 'Post', type = 'passive', hp = 4, {talker}, {phases}"));
    setup.spawn_with("Post", (5, 4), "speed = 7").spawn("Wolf", (2, 2)).start()
}

#[test]
fn passing_over_idle_npcs_and_players_changes_no_state_at_any_tick() {
    let (mut games, mut rolls) = ([busy_fight(), busy_fight()], dice(1, b'c', 0));
    for tick in 0..2000 {
        let (way, swings) = (DIRECTIONS[rolls.random_range(0..4)], rolls.random_ratio(1, 12));
        for game in &mut games {
            let ann = game.map.scene.players.keys().next().copied();
            let ann = ann.unwrap_or_else(|| game.enter("ann", (5, 5)));
            if swings {
                game.act(ann, Action::Attack { direction: way, timestamp: game.timestamp() });
            } else if tick % 500 == 499 {
                game.input(Input::Leave(ann));
            }
        }
        games[1].map.npcs.idle.wake_all();
        games[1].map.scene.players.values_mut().for_each(drop);
        games.iter_mut().for_each(|game| game.run(50));
        assert_eq!(games[0].map.state_hash(), games[1].map.state_hash(), "at tick {tick}");
    }
    assert!(games[0].changes().count() > 10, "nothing was killed");
}

#[test]
fn an_npc_is_looked_at_only_when_it_acts() {
    let mut game = TestWorld::new().spawn("Wolf", (5, 6)).start();
    game.enter("ann", (5, 5));
    let is_calm = |_: &i32| {
        game.run(50);
        game.map.npcs.idle.is_idle(1, game.map.scene.now_ms + 50)
    };
    assert_eq!((0..100).filter(is_calm).count(), 100 - 8);
}
