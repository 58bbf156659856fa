//! A real server on real sockets, driven by simulated clients.

use std::time::Duration;

use futures_util::future::join;
use futures_util::{SinkExt, StreamExt};
use tilekeep::bot::{Gateway, Result};
use tilekeep::eolib::protocol::net::server::{
    ConnectionPlayerServerPacket, RecoverPlayerServerPacket,
};
use tilekeep::harness::Harness;
use tilekeep::{Server, World};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::Message;

/// A rat in a hall, and a warp to a pit with a reaper.
const CONTENT: &str = r#"
    world.start = [1, 1, 0]
    formulas.hit_rate = "1"
    item = [{ id = 1, name = "Gold" }]
    npc = [
      { id = 1, name = "Rat", type = "passive", hp = 2, experience = 5, drops = [{ item = "Gold", amount = 7, chance = "100%" }] },
      { id = 2, name = "Reaper", type = "aggressive", hp = 99, min_damage = 50, max_damage = 50 },
    ]
    [[map]]
    id = 1
    grid = "...."
    spawns = [{ npc = "Rat", at = [3, 0], speed = 7 }]
    warps = [{ at = [0, 0], to = [2, 0, 0] }]
    [[map]]
    id = 2
    grid = ":."
    spawns = [{ npc = "Reaper", at = [1, 0] }]
"#;

/// Returns the `Init_Init` of a client of version 0.0.`patch`.
fn hello(patch: u8) -> Vec<u8> {
    vec![12, 254, 255, 255, 9, 9, 9, 1, 1, patch + 1, 113, 2, b'1']
}

fn world(settings: &str) -> World {
    World::inline(&format!("server.websocket_port = 0\n{settings}\n{CONTENT}")).unwrap()
}

async fn serve(settings: &str) -> Server {
    Server::start(&world(settings)).await.unwrap()
}

async fn fight_loot_die_and_return(game: Gateway) -> Result<()> {
    let mut ann = game.join("ann").await?;
    ann.attack("Rat").await?;
    assert_eq!(ann.pick_up("Gold").await?, 7);
    ann.walk_to(0, 0).await?;
    assert_eq!(ann.expect_packet::<RecoverPlayerServerPacket>().await?.hp, 5);
    drop(ann);
    let (ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
    let view = ann.view();
    assert_eq!((view.holds("Gold"), view.experience(), view.map(), view.hp()), (7, 5, 1, 5));
    bo.say("welcome back, 5 €").await?;
    { ann }.expect("to hear bo", |view| view.heard("welcome back, 5 €")).await
}

#[tokio::test]
async fn one_scenario_runs_over_tcp_and_websocket_on_two_servers_side_by_side() -> Result<()> {
    let (first, second) = (serve("").await, serve("").await);
    let gateways =
        [Gateway::tcp(first.address()), Gateway::websocket(second.websocket_address().unwrap())];
    let [tcp, websocket] = gateways.map(fight_loot_die_and_return);
    let (tcp, websocket) = join(tcp, websocket).await;
    first.stop().await.and(second.stop().await).unwrap();
    tcp.and(websocket)
}

#[test]
fn the_scenario_of_the_sockets_also_runs_in_memory() -> Result<()> {
    Harness::new(&world("")).run(fight_loot_die_and_return)
}

#[tokio::test]
async fn one_account_cannot_be_in_by_both_transports_at_once() -> Result<()> {
    let server = serve("").await;
    let mut tcp = Gateway::tcp(server.address()).connect().await?;
    let mut websocket = Gateway::websocket(server.websocket_address().unwrap()).connect().await?;
    tcp.create_account("annie", "secret").await?;
    let (first, second) =
        join(tcp.log_in("annie", "secret"), websocket.log_in("annie", "secret")).await;
    assert_ne!(first.is_ok(), second.is_ok());
    assert!(first.and(second).unwrap_err().to_string().ends_with("LoggedIn"));
    Ok(())
}

#[tokio::test]
async fn a_handshake_sent_one_byte_at_a_time_is_answered() {
    let server = serve("").await;
    let mut socket = TcpStream::connect(server.address()).await.unwrap();
    socket.set_nodelay(true).unwrap();
    for byte in hello(28) {
        socket.write_all(&[byte]).await.unwrap();
        tokio::time::sleep(Duration::from_millis(2)).await;
    }
    let mut reply = [0; 14];
    socket.read_exact(&mut reply).await.unwrap();
    assert_eq!(reply[..5], [13, 254, 255, 255, 2]);
}

#[tokio::test]
async fn another_version_is_told_which_it_needs_and_nonsense_is_hung_up_on() {
    let server = serve("").await;
    let negative_challenge = vec![12, 254, 255, 255, 0, 0, 0, 1, 1, 29, 113, 2, b'1'];
    for (sent, expected) in [
        (hello(27), vec![7, 254, 255, 255, 1, 1, 1, 29]),
        (negative_challenge, vec![]),
        (b"GET / HTTP/1.1\r\n".into(), vec![]),
    ] {
        let (mut socket, mut reply) =
            (TcpStream::connect(server.address()).await.unwrap(), Vec::new());
        socket.write_all(&sent).await.unwrap();
        socket.read_to_end(&mut reply).await.unwrap();
        assert_eq!(reply, expected);
    }
}

#[tokio::test]
async fn a_host_can_let_in_clients_with_later_numbers() {
    let server = serve("limits.client_versions = [30, 31]").await;
    for (patch, needed) in [(28, Some(30)), (30, None), (31, None), (32, Some(31))] {
        let (mut socket, mut reply) = (TcpStream::connect(server.address()).await.unwrap(), [0; 8]);
        socket.write_all(&hello(patch)).await.unwrap();
        socket.read_exact(&mut reply).await.unwrap();
        assert_eq!((reply[4] == 1).then(|| reply[7] - 1), needed);
    }
}

#[tokio::test]
async fn a_websocket_takes_pings_and_sends_one_packet_to_a_message() {
    let server = serve("").await;
    let url = format!("ws://{}/", server.websocket_address().unwrap());
    let (mut socket, _) = tokio_tungstenite::connect_async(url).await.unwrap();
    // A server list asks twice, before any handshake.
    let requests = [[4, 254, 1, 22, 255]; 2].concat();
    socket.send(Message::Ping("hi".into())).await.unwrap();
    socket.send(Message::Binary(requests.into())).await.unwrap();
    let nobody = Message::Binary(vec![7, 254, 255, 255, 9, 1, 254, 255].into());
    for expected in [Message::Pong("hi".into()), nobody.clone(), nobody] {
        assert_eq!(socket.next().await.unwrap().unwrap(), expected);
    }
}

#[tokio::test]
async fn the_servers_limits_and_ping_rate_follow_their_keys() -> Result<()> {
    let server =
        serve("server.max_connections_per_ip = 2\nserver.max_players = 1\nserver.ping_seconds = 4")
            .await;
    let game = Gateway::tcp(server.address());
    let (mut ann, mut second) = (game.join("ann").await?, game.connect().await?);
    assert!(game.connect().await.is_err());
    second.create_account("bobby", "secret").await?;
    assert!(second.log_in("bobby", "secret").await.unwrap_err().to_string().ends_with("Busy"));
    ann.expect_packet::<ConnectionPlayerServerPacket>().await.map(drop)
}

#[tokio::test]
async fn a_flood_of_websocket_messages_that_hold_no_packet_is_hung_up_on() {
    let server = serve("").await;
    let url = format!("ws://{}/", server.websocket_address().unwrap());
    for message in [Message::Ping("hi".into()), Message::Binary(Vec::new().into())] {
        let (mut socket, _) = tokio_tungstenite::connect_async(&url).await.unwrap();
        for _ in 0..1000 {
            socket.feed(message.clone()).await.unwrap();
        }
        socket.send(Message::Binary(hello(28).into())).await.unwrap();
        while let Some(Ok(reply)) = socket.next().await {
            assert!(!reply.is_binary(), "the handshake behind the flood was answered");
        }
    }
}

#[tokio::test]
async fn fights_saves_warps_and_logouts_at_once_are_all_answered() -> Result<()> {
    let server = serve("").await;
    let game = Gateway::tcp(server.address());
    let fight = async {
        let mut ann = game.join("ann").await?;
        ann.attack("Rat").await?;
        for _ in 0..8 {
            ann.pick_up("Gold").await?;
            ann.drop_item("Gold", 7).await?;
        }
        Ok(())
    };
    let warp_and_die = async {
        let mut bo = game.join("bo").await?;
        for deaths in 1..=2 {
            bo.walk_to(0, 0).await?;
            bo.expect("to respawn", |view| (view.deaths(), view.map()) == (deaths, 1)).await?;
        }
        Ok(())
    };
    let come_and_go = async {
        for _ in 0..10 {
            drop(game.join("cy").await?);
        }
        Ok(())
    };
    tokio::try_join!(fight, warp_and_die, come_and_go).map(drop)
}

#[tokio::test]
async fn an_address_has_only_so_many_accounts_and_wrong_passwords() -> Result<()> {
    let limits = "limits = { accounts_per_hour = 1, wrong_passwords_per_hour = 1 }";
    let server = Server::start(&world(&format!("server.max_connections_per_ip = 9\n{limits}")))
        .await
        .unwrap();
    let gateway = Gateway::tcp(server.address());
    gateway.connect().await?.create_account("first", "secret").await?;
    let refusal = gateway.connect().await?.create_account("second", "secret").await.unwrap_err();
    assert!(refusal.to_string().contains("RequestDenied"), "{refusal}");
    for (password, verdict) in [("wrong1", "WrongUserPassword"), ("secret", "Busy")] {
        let refusal = gateway.connect().await?.log_in("first", password).await.unwrap_err();
        assert!(refusal.to_string().contains(verdict), "{refusal}");
    }
    Ok(())
}

#[tokio::test]
async fn a_silent_client_has_as_long_as_the_host_says() {
    let (mut servers, mut sockets) = (Vec::new(), Vec::new());
    for seconds in [3600, 1] {
        let server =
            Server::start(&world(&format!("limits.handshake_seconds = {seconds}"))).await.unwrap();
        for address in [server.address(), server.websocket_address().unwrap()] {
            sockets.push(TcpStream::connect(address).await.unwrap());
        }
        servers.push(server);
    }
    for hurried in &mut sockets[2..] {
        assert_eq!(hurried.read(&mut [0]).await.unwrap(), 0);
    }
    // These sockets came first, so one limit for all would have closed them by now.
    assert!(sockets[..2].iter().all(|patient| patient.try_read(&mut [0]).is_err()));
}

#[tokio::test]
async fn only_a_trusted_proxy_can_say_whom_it_speaks_for() {
    use tokio_tungstenite::tungstenite::client::IntoClientRequest;
    for (trusted, expected) in
        [("127.0.0.1", [true, true, false]), ("192.0.2.9", [true, false, false])]
    {
        let settings =
            format!("server.max_connections_per_ip = 1\nserver.trusted_proxies = ['{trusted}']");
        let server = Server::start(&world(&settings)).await.unwrap();
        let (mut open, mut answered) = (Vec::new(), Vec::new());
        for forwarded in ["192.0.2.1", "192.0.2.2", "é, 192.0.2.3, 192.0.2.1"] {
            let mut request = format!("ws://{}", server.websocket_address().unwrap())
                .into_client_request()
                .unwrap();
            request
                .headers_mut()
                .insert("X-Forwarded-For", forwarded.as_bytes().try_into().unwrap());
            let greeted = async {
                let (mut socket, _) = tokio_tungstenite::connect_async(request).await.ok()?;
                socket.send(Message::binary(hello(28))).await.ok()?;
                socket.next().await?.ok().filter(Message::is_binary).map(|_| socket)
            };
            open.push(greeted.await);
            answered.extend(open.last().map(Option::is_some));
        }
        assert_eq!(answered, expected, "{trusted}");
    }
}
