//! A boss's areas and minions.

use tilekeep::eolib::protocol::net::server::EffectAgreeServerPacket;

use super::*;

/// Runs a scenario in a hall whose king has these abilities, and stays on (6, 2).
fn in_the_hall(abilities: &str, scenario: impl AsyncFnOnce(Gateway) -> Result<()>) -> Result<()> {
    let world = format!(
        r#"
        world.start = [1, 0, 2]
        rules.spawn_radius = 0
        formulas = {{ hit_rate = "1", damage = "damage" }}
        item = [{{ id = 1, name = "Gold" }}]
        [[npc]]
        id = 1
        name = "King"
        type = "aggressive"
        hp = 2
        brain = "tactical"
        sight = 3
        leash = 0
        abilities = [{abilities}]
        [[npc]]
        id = 2
        name = "Cub"
        type = "passive"
        hp = 1
        act_ms = 60000
        [[map]]
        id = 1
        grid = "........\n........\n........\n........\n........"
        spawns = [{{ npc = "King", at = [6, 2], speed = 0 }}]"#
    );
    Harness::new(&World::inline(&world).unwrap()).run(scenario)
}

#[test]
fn a_player_who_walks_off_the_warning_lives_and_one_who_stays_dies() -> Result<()> {
    in_the_hall("{ range = 3, area = 1.5, damage = 99, cooldown_ms = 60000 }", async |game| {
        let (mut ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
        bo.walk_to(3, 1).await?;
        ann.walk_to(3, 2).await?;
        let warning = ann.expect_packet::<EffectAgreeServerPacket>().await?.effects;
        let edge = warning.iter().map(|effect| effect.coords.x).min().unwrap();
        ann.walk_to(edge - 1, 2).await?;
        bo.expect("to die", |view| view.deaths() == 1).await?;
        assert_eq!((ann.view().hp(), ann.view().deaths()), (10, 0));
        Ok(())
    })
}

#[test]
fn minions_come_again_when_they_are_killed_and_go_with_their_summoner() -> Result<()> {
    in_the_hall(
        "{ summon = 'Cub', amount = 2, cooldown_ms = 0 }, { range = 3, cooldown_ms = 60000 }",
        async |game| {
            let cubs = |view: &View| view.npcs().filter(|npc| npc.name == "Cub").count();
            let mut ann = game.join("ann").await?;
            ann.walk_to(3, 2).await?;
            for _ in 0..3 {
                ann.expect("two cubs", |view| cubs(view) == 2).await?;
                ann.attack("Cub").await?;
            }
            ann.attack("King").await?;
            ann.expect("an empty hall", |view| view.npcs().count() == 0).await
        },
    )
}
