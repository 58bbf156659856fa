//! What needs a hand inside a running server. `tests/` has the rest.

use super::*;
use crate::bot::{self, Bot, Gateway};
use crate::sim::Input;
use crate::testing::Scene;

async fn crash_map_1(server: &Server, victim: &mut Bot) -> bot::Result<()> {
    assert!(
        server.shared.maps[&1]
            .send(Letter::Input { input: Input::Panic, reply_to: None, _counted: None })
            .is_ok()
    );
    victim.expect("to be disconnected", |view| !view.is_connected()).await
}

#[tokio::test]
async fn a_map_that_panics_reloads_from_the_store_until_it_has_done_so_three_times()
-> bot::Result<()> {
    let world = Scene::new()
        .spawn_with("Pinata", (5, 6), "speed = 7")
        .warp((6, 5), "to = [2, 3, 3]")
        .world();
    let server = Server::start(&world).await.unwrap();
    let game = Gateway::tcp(server.address());
    let (mut ann, mut elsewhere) = (game.join("ann").await?, game.join("bo").await?);
    elsewhere.walk_to(6, 5).await?;
    ann.attack("Pinata").await?;

    crash_map_1(&server, &mut ann).await?;
    ann = game.join("ann").await?;
    assert_eq!((ann.view().experience(), ann.pick_up("Gold").await?), (10, 10));
    crash_map_1(&server, &mut ann).await?;
    ann = game.join("ann").await?;
    assert_eq!((ann.view().holds("Gold"), ann.view().ground().count()), (10, 0));
    crash_map_1(&server, &mut ann).await?;

    assert!(
        game.join("ann")
            .await
            .unwrap_err()
            .to_string()
            .contains("the server closed the connection")
    );
    elsewhere.walk_to(4, 3).await?;
    server.stop().await.unwrap();
    Ok(())
}

#[tokio::test]
async fn a_claimed_account_has_a_new_argon2id_password_each_time_and_cannot_be_registered()
-> bot::Result<()> {
    let server = Server::start(&Scene::new().world()).await.unwrap();
    let mut stranger = Gateway::tcp(server.address()).connect().await?;
    assert!(stranger.create_account("bot#1", "secret").await.is_err());
    let (old, new) = (
        server.backstage().claim_account("bot#1").await.unwrap(),
        server.backstage().claim_account("bot#1").await.unwrap(),
    );
    assert!(stranger.log_in("bot#1", &old).await.is_err());
    stranger.log_in("bot#1", &new).await?;
    let Ok(Answer::Account(Some(account))) =
        server.shared.store.ask(Query::Account { name: "bot#1".into() }).await
    else {
        panic!()
    };
    assert!(
        account.password_hash.starts_with("$argon2id$v=19$m=19456,t=2,p=1$"),
        "{}",
        account.password_hash
    );
    Ok(())
}
