//! What a client on a real socket sees of hunters and tactical NPCs.

use tilekeep::bot::{Bot, Gateway, Result, View};
use tilekeep::{Server, World};

/// Serves one quick NPC at (7, 1) that never misses, and joins a player at (1, 1).
async fn meet(keys: &str, grid: &str) -> Result<(Server, Bot)> {
    let world = World::inline(&format!(
        "world.start = [1, 1, 1]
        rules.spawn_radius = 0
        formulas = {{ hit_rate = '1', hp = '500' }}
        npc = [{{ id = 1, name = 'Foe', type = 'aggressive', hp = 9, max_damage = 1, {keys} }}]
        map = [{{ id = 1, grid = '''{grid}''', spawns = [{{ npc = 1, at = [7, 1] }}] }}]"
    ));
    let server = Server::start(&world.unwrap()).await.unwrap();
    let ann = Gateway::tcp(server.address()).join("ann").await?;
    Ok((server, ann))
}

fn foe(view: &View) -> (i32, i32) {
    view.npcs().next().unwrap().tile
}

fn gap(view: &View) -> f64 {
    let ((x, y), (foe_x, foe_y)) = (view.tile(), foe(view));
    f64::from(x - foe_x).hypot((y - foe_y).into())
}

#[tokio::test]
async fn a_client_sees_a_hunter_come_round_a_wall() -> Result<()> {
    let grid = "
        ....#....
        ....#....
        ....#....
        ....####.
        .........";
    let (_server, mut ann) = meet("brain = 'hunter', act_ms = 200", grid).await?;
    let mut trail = Vec::new();
    let is_bitten = |view: &View| {
        trail.push(foe(view));
        view.hp() < view.max_hp()
    };
    ann.expect("to be bitten", is_bitten).await?;
    trail.dedup();
    assert!(trail.contains(&(8, 4)) && trail.contains(&(4, 4)), "{trail:?}");
    assert_eq!(gap(&ann.view()), 1.0);
    Ok(())
}

#[tokio::test]
async fn a_client_sees_an_archer_keep_its_distance() -> Result<()> {
    let grid = (".".repeat(30) + "\n").repeat(3);
    let (_server, mut ann) = meet("brain = 'tactical', archetype = 'ranged'", &grid).await?;
    ann.expect("to be shot", |view| view.hp() < view.max_hp()).await?;
    assert_eq!(gap(&ann.view()), 6.0);

    for x in [4, 6, 8] {
        ann.walk_to(x, 1).await?;
        ann.expect("it to give ground", |view| gap(view) >= 4.0).await?;
    }
    let hp = ann.view().hp();
    ann.expect("to be shot again", |view| view.hp() < hp).await?;
    assert!(gap(&ann.view()) >= 4.0 && foe(&ann.view()).0 >= 12, "{}", ann.describe());
    Ok(())
}
