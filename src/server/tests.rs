//! These tests reach inside a running server. `tests/` has the rest.

use futures_util::future::{join_all, try_join_all};
use futures_util::{SinkExt, StreamExt};
use tokio::io::{AsyncReadExt, AsyncWriteExt, Interest};
use tokio::net::TcpStream;
use tokio_tungstenite::client_async;
use tokio_tungstenite::tungstenite::{ClientRequestBuilder, Error, Message};

use super::*;
use crate::bot::{self, Bot, Gateway};
use crate::records::{Answer, Query};
use crate::sim::Input;
use crate::testing::kit::TestWorld;
use crate::{Server, admin};

async fn crash_map_1(server: &Server, victim: &mut Bot) -> bot::Result<()> {
    server.handle().tell_map(1, Input::Panic.into());
    victim.expect("to be disconnected", |view| !view.is_connected()).await
}

#[tokio::test]
async fn a_map_that_panics_reloads_from_the_store_until_it_has_done_so_three_times()
-> bot::Result<()> {
    let world = TestWorld::new()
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
    let server = Server::start(&TestWorld::new().world()).await.unwrap();
    let mut stranger = Gateway::tcp(server.address()).connect().await?;
    assert!(stranger.create_account("bot#1", "secret").await.is_err());
    let (old, new) = (
        server.handle().claim_account("bot#1").await.unwrap(),
        server.handle().claim_account("bot#1").await.unwrap(),
    );
    assert!(stranger.log_in("bot#1", &old).await.is_err());
    stranger.log_in("bot#1", &new).await?;
    let Ok(Answer::Account(Some(account))) =
        server.handle().store.ask(Query::Account { name: "bot#1".into() }).await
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

async fn serve_viewers() -> Server {
    let setup = TestWorld::new().set("admin.port", 0).set("admin.token", "'sesame'");
    Server::start(&setup.world()).await.unwrap()
}

fn request(path: &str, authorization: &str) -> ClientRequestBuilder {
    ClientRequestBuilder::new(format!("ws://127.0.0.1{path}").parse().unwrap())
        .with_header("Authorization", authorization)
}

#[tokio::test]
async fn a_viewer_needs_the_token_before_it_learns_even_which_maps_there_are() {
    let server = serve_viewers().await;
    for (path, authorization, expected) in [
        ("/api/maps/1/watch", "Bearer sesame", 101),
        ("/api/maps/1/watch", "Bearer sesam", 401),
        ("/api/maps/1/watch", "Bearer sesame2", 401),
        ("/api/maps/1/watch", "sesame", 401),
        ("/api/maps/9/watch", "", 401),
        ("/api/maps/9/watch", "Bearer sesame", 404),
        ("/api/npcs/1/watch", "Bearer sesame", 404),
    ] {
        let socket = TcpStream::connect(server.admin_address().unwrap()).await.unwrap();
        let status = match client_async(request(path, authorization), socket).await {
            Ok((_, response)) => response.status(),
            Err(Error::Http(response)) => response.status(),
            Err(error) => panic!("{error}"),
        };
        assert_eq!(status, expected, "{path} with {authorization:?}");
    }
}

#[tokio::test]
async fn the_admin_port_takes_32_viewers_and_another_when_one_goes() {
    let server = serve_viewers().await;
    let open = async || {
        let socket = TcpStream::connect(server.admin_address().unwrap()).await.unwrap();
        client_async(request("/api/maps/1/watch", "Bearer sesame"), socket).await
    };
    let mut viewers = Vec::new();
    for _ in 0..32 {
        viewers.push(open().await.unwrap().0);
    }
    assert!(open().await.is_err());

    // A viewer who sends a message is dropped.
    let mut talker = viewers.remove(0);
    talker.send(Message::text("attack ann")).await.unwrap();
    while let Some(Ok(_)) = talker.next().await {}
    assert!(open().await.is_ok());
}

#[tokio::test]
async fn viewers_who_stop_reading_are_dropped_while_the_map_and_its_other_viewer_go_on()
-> bot::Result<()> {
    let server = serve_viewers().await;
    let mut ann = Gateway::tcp(server.address()).join("ann").await?;
    let open = async |buffer_bytes| {
        let (near, far) = tokio::io::duplex(buffer_bytes);
        let ends = admin::Ends { local: [127, 0, 0, 1].into(), peer: [127, 0, 0, 1].into() };
        tokio::spawn(admin::serve(server.admin().unwrap().clone(), far, ends));
        client_async(request("/api/maps/1/watch", "Bearer sesame"), near).await.unwrap().0
    };
    let kept = tokio::spawn(open(1 << 20).await.for_each(async |_| {}));
    // One fills its pipe at once, and the other never does.
    let _stalled = [open(1024).await, open(1 << 20).await];
    let watching =
        || admin::viewers::MAX_VIEWERS - server.admin().unwrap().viewers.available_permits();
    assert_eq!(watching(), 3);
    for x in (5..=6).cycle().take_while(|_| watching() > 1).take(200) {
        ann.walk_to(x, 6).await?;
    }
    assert!(watching() == 1 && !kept.is_finished());
    Ok(())
}

#[tokio::test]
async fn the_admin_port_hangs_up_on_a_connection_past_its_limit() {
    let server = serve_viewers().await;
    let mut sockets = Vec::new();
    for _ in 0..=admin::MAX_CONNECTIONS {
        sockets.push(TcpStream::connect(server.admin_address().unwrap()).await.unwrap());
    }
    let watch = |socket| client_async(request("/api/maps/1/watch", "Bearer sesame"), socket);
    assert!(watch(sockets.pop().unwrap()).await.is_err());
    assert!(watch(sockets.pop().unwrap()).await.is_ok());
}

#[tokio::test]
async fn with_no_limit_on_connections_guesses_made_at_once_are_still_limited() -> bot::Result<()> {
    let setup = TestWorld::new().set("server.max_connections_per_ip", 0);
    let world = setup.set("limits.wrong_passwords_per_hour", 2).world();
    let server = Server::start(&world).await.unwrap();
    let game = Gateway::tcp(server.address());
    game.connect().await?.create_account("annie", "secret").await?;
    let mut guessers = try_join_all((0..6).map(|_| game.connect())).await?;
    let guesses = join_all(guessers.iter_mut().map(|bot| bot.log_in("annie", "guessed"))).await;
    let told = |verdict| {
        guesses.iter().filter(|it| it.as_ref().unwrap_err().to_string().ends_with(verdict)).count()
    };
    assert_eq!((told("WrongUserPassword"), told("Busy")), (2, 4));
    Ok(())
}

#[tokio::test]
async fn a_client_that_ignores_the_end_of_its_stream_is_reset() {
    let server = Server::start(&TestWorld::new().world()).await.unwrap();
    let mut socket = TcpStream::connect(server.address()).await.unwrap();
    socket.write_all(&[1, 254]).await.unwrap();
    assert_eq!(socket.read(&mut [0]).await.unwrap(), 0);
    let reset = timeout(Duration::from_secs(60), socket.ready(Interest::ERROR)).await;
    assert!(reset.is_ok() && socket.take_error().unwrap().is_some());
}

#[tokio::test]
async fn the_admin_port_needs_no_turn_of_the_maps_thread_and_closes_with_its_server() {
    let server = serve_viewers().await;
    let address = server.admin_address().unwrap();
    // This call blocks the one thread that runs the maps.
    let config = ureq::Agent::config_builder().proxy(None).timeout_global(Some(STOP_TIMEOUT));
    let reply = config.build().new_agent().get(format!("http://{address}/metrics")).call();
    assert_eq!(reply.unwrap().status(), 200);
    server.stop().await.unwrap();
    std::net::TcpStream::connect(address).unwrap_err();
}
