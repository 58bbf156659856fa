//! `tilekeep watch`, against a real server and a mock of one.

use std::net::{TcpListener, TcpStream};

use tilekeep::bot::{self, Gateway};
use tokio_tungstenite::tungstenite::{self, ClientRequestBuilder, Message};

use crate::common::{Host, Served};

/// Starts a server, and returns it with the `--set` value that leads to it.
fn serve(host: &Host, more: &[&str]) -> (Served, String) {
    let settings = ["--set", "admin.port=0", "--set", "world.start=[2, 9, 10]"];
    let served = host.serve(&[&settings, more].concat());
    let port = format!("admin.port={}", served.admin_address().port());
    (served, port)
}

#[cfg(unix)]
#[tokio::test(flavor = "multi_thread")]
async fn watch_follows_a_map_from_its_sleep_until_the_server_stops() {
    use std::fs;
    use std::io::{BufRead, BufReader};
    use std::os::unix::fs::PermissionsExt;
    use std::process::Stdio;

    use crate::common::text;

    let host = Host::new();
    host.ok(&["init", "."]);
    let (served, port) = serve(&host, &[]);
    let token = fs::read_to_string(host.path("admin-token")).unwrap();
    assert_eq!(host.path("admin-token").metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let mut command = host.command(&["watch", "2", "--set", &port]);
    let mut watch = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(watch.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.next().unwrap().starts_with("Map 2 "));
    let mut ann = Gateway::tcp(served.address).join("ann").await.unwrap();
    // A reload ends the stream, and the viewer starts another.
    fs::write(host.path("data/note.toml"), "# Hello").unwrap();
    assert!(lines.any(|line| line.starts_with("Map 2 ")));
    ann.attack("Rat").await.unwrap();
    assert!(lines.any(|line| line.contains(" s  Ann kills Rat")));

    served.signal("TERM");
    lines.for_each(drop);
    let notes = text(&watch.wait_with_output().unwrap().stderr);
    assert!(notes.contains("stopped") && !notes.contains("OUT OF STEP"), "{notes}");
    assert!(!(served.log() + &served.line).contains(token.trim()));
}

#[test]
fn watch_says_why_it_cannot_start() {
    let host = Host::new();
    let (served, port) = serve(&host, &["--set", "admin.token=sesame"]);
    let game_port = format!("admin.port={}", served.address.port());
    for (arguments, cause) in [
        (&["2", "--set", "admin.port=off"][..], "there is no admin port to connect to"),
        (&["2", "--set", &port], "admin.token is not set, and admin-token"),
        (&["2", "--set", &port, "--set", "admin.token=barley"], "refused the token"),
        (&["9", "--set", &port, "--set", "admin.token=sesame"], "has no map 9"),
        (&["2", "--set", &game_port, "--set", "admin.token=sesame"], "not a tilekeep admin port"),
    ] {
        let message = host.fails(&[&["watch"], arguments].concat());
        assert!(message.contains(cause), "{message}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn watch_stops_loudly_when_a_tick_goes_missing_on_the_way() -> bot::Result<()> {
    let host = Host::new();
    let (served, port) = serve(&host, &["--set", "admin.token=sesame"]);
    let _ann = Gateway::tcp(served.address).join("ann").await?;
    let admin = port.replace("admin.port=", "127.0.0.1:");

    let relay = TcpListener::bind("127.0.0.1:0").unwrap();
    let relay_port = format!("admin.port={}", relay.local_addr().unwrap().port());
    std::thread::spawn(move || {
        let mut viewer = tungstenite::accept(relay.accept().unwrap().0).unwrap();
        let url = format!("ws://{admin}/api/maps/2/watch").parse().unwrap();
        let request = ClientRequestBuilder::new(url).with_header("Authorization", "Bearer sesame");
        let (mut server, _) =
            tungstenite::client(request, TcpStream::connect(admin).unwrap()).unwrap();
        // Until the viewer hangs up, it gets no message that holds a tick alone.
        let is_lone_tick = |message: &Message| {
            message.len() < 40 && message.clone().into_data().ends_with(b"Tick")
        };
        let mut messages = std::iter::from_fn(|| server.read().ok()).take(400);
        messages.find(|message| !is_lone_tick(message) && viewer.send(message.clone()).is_err())
    });
    let message = host.fails(&["watch", "2", "--set", &relay_port, "--set", "admin.token=x"]);
    assert!(message.starts_with("error: OUT OF STEP: hash mismatch at "), "{message}");
    Ok(())
}
