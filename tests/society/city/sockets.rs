//! On real sockets and a real database.

use sqlx::{Connection, SqliteConnection};
use tilekeep::Server;

use super::*;

#[tokio::test]
async fn guilds_posts_and_a_ban_by_address_are_there_after_a_restart() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let url = format!("sqlite://{}", folder.path().join("city.db").display());
    let world = World::inline(&format!("database.url = {url:?}\n{CITY}")).unwrap();
    let server = Server::start(&world).await.unwrap();
    let game = Gateway::tcp(server.address());
    let (mut ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
    found(&mut ann, &mut bo).await?;
    bo.deposit_in_guild("Master", 50).await?;
    bo.post(1, "Join us", "'; DROP TABLE posts; --").await?;
    server.stop().await.unwrap();

    let mut database = SqliteConnection::connect(&url).await.unwrap();
    let edit = "UPDATE characters SET admin = 4 WHERE name = 'ann';
                UPDATE accounts SET last_address = '192.0.2.7' WHERE name = 'bobot'";
    sqlx::raw_sql(edit).execute(&mut database).await.unwrap();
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

    // Now that it is this address, it cannot make a new account either.
    sqlx::query("UPDATE bans SET address = '127.0.0.1'").execute(&mut database).await.unwrap();
    assert!(game.connect().await?.create_account("fresh", "simulated").await.is_err());
    ann.command("unban bo").await?;
    game.join("bo").await?;
    let log = sqlx::query_scalar::<_, String>(
        "SELECT author || ': ' || command FROM admin_log ORDER BY id",
    );
    assert_eq!(
        log.fetch_all(&mut database).await.unwrap(),
        ["ann: sban bo 2d address", "ann: unban bo"]
    );
    server.stop().await.unwrap();
    Ok(())
}
