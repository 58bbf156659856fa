//! Guilds, boards and bans, on real sockets and a real database.

use tilekeep::Server;

use super::*;
use crate::common::engine::{Engine, Scratch, on_each_engine, rows};

async fn guilds_posts_and_a_ban_by_address_are_there_after_a_restart(engine: Engine) -> Result<()> {
    let scratch = Scratch::new(engine);
    let url = &scratch.url;
    let world = World::inline(&format!("database.url = {url:?}\n{CITY}")).unwrap();
    let server = Server::start(&world).await.unwrap();
    let game = Gateway::tcp(server.address());
    let (mut ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
    found(&mut ann, &mut bo).await?;
    bo.deposit_in_guild("Master", 50).await?;
    bo.post(1, "Join us", "'; DROP TABLE posts; --").await?;
    server.stop().await.unwrap();

    let edit = "UPDATE characters SET admin = 4 WHERE name = 'ann';
                UPDATE accounts SET last_address = '192.0.2.7' WHERE name = 'bobot'";
    rows(url, edit).await;
    let server = Server::start(&world).await.unwrap();
    let game = Gateway::tcp(server.address());
    let mut ann = game.join("ann").await?;
    assert_eq!(
        (ann.look_up_guild("Master", "owl").await?.wealth, ann.view().guild()),
        ("50".into(), Some("OWL"))
    );
    assert_eq!(ann.read_post(1, "Join us").await?, "'; DROP TABLE posts; --");
    assert_eq!(
        ann.command("sban bo 2d address").await?,
        ["Banned bobot and 192.0.2.7 for 2d, by ann"]
    );
    assert_eq!(ban_of(&game, "bo").await?, Some(255));

    // Once the ban names this address, no new account can be made from it either.
    rows(url, "UPDATE bans SET address = '127.0.0.1'").await;
    assert_refused(
        game.connect().await?.create_account("fresh", "simulated").await,
        "RequestDenied",
    );
    ann.command("unban bo").await?;
    for line in ["mute bo 1h", "freeze bo", "jail bo", "set admin bo 1"] {
        ann.command(line).await?;
    }
    let sanctioned = "SELECT name FROM characters
                      WHERE muted_until_ms > 0 AND frozen = 1 AND map_id = 2 AND x = 1 AND admin = 1";
    assert_eq!(rows(url, sanctioned).await, ["bo"]);
    assert_eq!(game.join("bo").await?.view().map(), 2);
    assert_eq!(
        rows(url, "SELECT author || ': ' || command FROM admin_log ORDER BY id LIMIT 2").await,
        ["ann: sban bo 2d address", "ann: unban bo"]
    );
    server.stop().await.unwrap();
    Ok(())
}

on_each_engine!(guilds_posts_and_a_ban_by_address_are_there_after_a_restart);
