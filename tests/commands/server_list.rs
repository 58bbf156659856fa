//! Announcing to a server list, which here is a socket on loopback.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};

use tilekeep::bot::{Gateway, Result};

use crate::common::{Host, kill_the_rat};

fn host_with_a_list() -> (Host, TcpListener) {
    let (host, list) = (Host::with_a_rat(), TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("http://{}/SLN/", list.local_addr().unwrap());
    let section = format!("[server_list]\nurl = {url:?}\nname = 'Rat & Den'\n");
    host.write("config.toml", &(host.read("config.toml") + &section));
    (host, list)
}

const ANNOUNCE: [&str; 2] = ["--set", "server_list.announce=true"];

#[tokio::test(flavor = "multi_thread")]
async fn a_list_is_told_the_port_finds_the_players_there_and_its_complaint_is_logged_as_text()
-> Result<()> {
    let (host, list) = host_with_a_list();
    let served = host.serve(&ANNOUNCE);
    let (mut socket, _) = list.accept().unwrap();
    let lines = BufReader::new(&socket).lines().map(|line| line.unwrap());
    let request = Vec::from_iter(lines.take_while(|line| !line.is_empty())).remove(0);
    let fields = format!("&retry=300&port={}&name=Rat+%26+Den&", served.address.port());
    assert!(request.starts_with("GET /SLN/check?") && request.contains(&fields), "{request}");

    // The list has not answered yet, and play goes on.
    let mut ann = Gateway::tcp(served.address).join("ann").await?;
    assert_eq!(kill_the_rat(&mut ann).await, "Gold");

    // EOSERV's web panel sends these bytes, with no handshake.
    let (mut probe, mut reply) = (TcpStream::connect(served.address).unwrap(), [0; 12]);
    probe.write_all(&[5, 254, 1, 22, 254, 255]).unwrap();
    probe.read_exact(&mut reply).unwrap();
    assert_eq!(reply[2..], *b"\xFF\xFF\x09\x02\xFE\xFFann\xFF");

    socket.write_all(b"HTTP/1.0 200 OK\r\n\r\n403\tNo\x1b[2J zone\rINFO\r\n").unwrap();
    drop(socket);
    served.wait_for_log(r#"the server list at 127.0.0.1: "403 No\u{1b}[2J zone\rINFO""#);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_is_announced_by_default_and_a_list_that_is_down_is_only_logged() -> Result<()> {
    let (host, list) = host_with_a_list();
    let served = host.serve(&[]);
    Gateway::tcp(served.address).join("ann").await?;
    list.set_nonblocking(true).unwrap();
    assert_eq!(list.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    drop(served);

    list.set_nonblocking(false).unwrap();
    let served = host.serve(&ANNOUNCE);
    drop(list.accept());
    served.wait_for_log("announcing to the server list at 127.0.0.1");
    Gateway::tcp(served.address).join("ann").await?;
    Ok(())
}

#[test]
fn announcing_with_no_list_is_refused_by_its_line() {
    let host = Host::with_a_rat();
    host.write("config.toml", "[server_list]\nannounce = true\n");
    let errors = host.fails(&["check"]);
    assert!(errors.starts_with("error: config.toml:2: server_list.announce is on"), "{errors}");
}
