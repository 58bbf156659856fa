use std::time::Duration;

use crate::World;
use crate::bot::Result;
use crate::harness::Harness;

fn world(maps: &str) -> World {
    World::inline(&format!("world.start = [1, 0, 0]\nmap = [{maps}]")).unwrap()
}

const ALONE: &str = "{ id = 1, grid = '....' }";
const JOINED: &str = "{ id = 1, grid = '....', warps = [{ at = [3, 0], to = [2, 2, 0] }] }";

#[test]
fn a_new_map_can_be_entered_and_those_on_a_removed_one_go_to_the_start() -> Result<()> {
    let harness = Harness::new(&world(ALONE));
    harness.run(async |game| {
        let mut ann = game.join("ann").await?;
        harness.reload(&world(&format!("{JOINED}, {{ id = 2, grid = '...' }}")));
        ann.wait(Duration::from_millis(100)).await?;
        ann.walk_to(3, 0).await?;
        assert_eq!(ann.view().map(), 2);
        harness.reload(&world(ALONE));
        ann.expect("to be at the start", |view| (view.map(), view.tile()) == (1, (0, 0))).await?;
        ann.walk_to(3, 0).await
    })
}

#[test]
fn a_warp_that_began_before_a_reload_ends_somewhere_real_with_the_new_map() -> Result<()> {
    let before = format!("{JOINED}, {{ id = 2, grid = '...' }}");
    for (after, arrival) in [
        (ALONE.into(), (1, (0, 0))),
        (format!("{JOINED}, {{ id = 2, grid = '..#' }}"), (2, (1, 0))),
        (format!("{JOINED}, {{ id = 2, grid = '.' }}"), (2, (0, 0))),
    ] {
        let harness = Harness::new(&world(&before));
        harness.run(async |game| {
            let mut ann = game.join("ann").await?;
            ann.hold_warps(true);
            ann.walk_to(3, 0).await?;
            harness.reload(&world(&after));
            ann.hold_warps(false);
            ann.expect("to arrive", |view| (view.map(), view.tile()) == arrival).await?;
            assert_eq!(ann.describe().contains('#'), after.contains('#'));
            Result::Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn a_connection_from_before_a_reload_logs_in_to_the_new_world() -> Result<()> {
    let named = |name| {
        World::inline(&format!("item = [{{ id = 1, name = '{name}' }}]\nmap = [{ALONE}]")).unwrap()
    };
    let harness = Harness::new(&named("Gold"));
    harness.run(async |game| {
        let (ann, mut bo) = (game.join("ann").await?, game.connect().await?);
        bo.create_account("bobby", "secret").await?;
        bo.log_in("bobby", "secret").await?;
        harness.reload(&named("Coin"));
        bo.create_character("bo").await?;
        bo.enter("bo").await?;
        assert_eq!([ann.view().item_name(1), bo.view().item_name(1)], ["Gold", "Coin"]);
        Ok(())
    })
}
