use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};

use super::*;

/// Starts a list on loopback that reads one request, and leaves the rest to `answer`.
fn list(answer: impl FnOnce(TcpStream) + Send + 'static) -> Url {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let (socket, _) = listener.accept().unwrap();
        BufReader::new(&socket).lines().find(|line| line.as_ref().unwrap().is_empty());
        answer(socket);
    });
    url.parse().unwrap()
}

async fn fetch_of(response: String) -> Result<String, String> {
    fetch(list(move |mut socket| drop(socket.write_all(response.as_bytes()))), PATIENCE).await
}

#[test]
fn the_request_is_for_check_with_each_field_escaped_and_the_empty_ones_left_out() {
    let list = ServerList { name: "A&B=é #1".into(), ..ServerList::new("".as_ref()) };
    let rules = Rules { death_drops_items: true, ..Rules::default() };
    for url in ["http://list.example/sln.php/", "http://list.example/sln.php"] {
        assert_eq!(
            request(&url.parse().unwrap(), &list, 8000, &rules).as_str(),
            concat!(
                "http://list.example/sln.php/check?software=TILEKEEP&v=",
                env!("CARGO_PKG_VERSION"),
                "&retry=300&port=8000&name=A%26B%3D%C3%A9+%231&deadly=yes",
                "&clientmajorversion=0&clientminorversion=0"
            )
        );
    }
}

#[test]
fn a_reply_gives_its_complaints_and_a_wait_within_bounds() {
    let cases: [(&str, &[&str], _); 6] = [
        ("100\tHello\r\n200\tOK\r\n\r\n", &[], None),
        ("104\tRetry\t120\r\n200\tOK", &[], Some(120)),
        ("104\tRetry\t0", &[], Some(45)),
        ("104\tRetry\tsoon\n104", &[], None),
        ("300\tChanged\tretry\t99999\tToo long", &["300 Changed retry 99999 Too long"], Some(3600)),
        ("403\tRefused\tNo such zone\n<html>", &["403 Refused No such zone", "<html>"], None),
    ];
    for (text, complaints, wait_seconds) in cases {
        let complaints = complaints.iter().map(|it| it.to_string()).collect();
        assert_eq!(Reply::parse(text), Reply { complaints, wait_seconds });
    }
    let long = Reply::parse(&format!("500\t{}\n", "é".repeat(300)).repeat(9)).complaints;
    assert_eq!((long.len(), long[0].chars().count()), (LOGGED_COMPLAINTS, LOGGED_CHARS));
}

#[tokio::test]
async fn an_error_status_a_redirect_and_an_oversized_reply_are_failures() {
    assert_eq!(fetch_of("HTTP/1.0 200 OK\r\n\r\n200\tOK".into()).await.unwrap(), "200\tOK");
    let down = fetch_of("HTTP/1.0 503 Down\r\n\r\n".into()).await;
    assert_eq!(down.unwrap_err(), "HTTP 503 Service Unavailable");
    let moved = fetch_of("HTTP/1.0 301 Moved\r\nLocation: /new\r\n\r\n".into()).await;
    assert_eq!(moved.unwrap_err(), "HTTP 301 Moved Permanently, to /new");
    let long = fetch_of(format!("HTTP/1.0 200 OK\r\n\r\n{}", "x".repeat(20_000))).await;
    assert!(long.unwrap_err().contains("larger than"));
}

#[tokio::test]
async fn a_reply_that_trickles_for_ever_is_given_up() {
    let url = list(|mut socket| {
        let _ = socket.write_all(b"HTTP/1.0 200 OK\r\n\r\n");
        while socket.write_all(b"1").is_ok() {
            std::thread::sleep(Duration::from_millis(20));
        }
    });
    assert!(fetch(url, Duration::from_millis(200)).await.unwrap_err().contains("timeout"));
}

#[tokio::test]
async fn an_https_address_starts_a_tls_handshake() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("https://{}/", listener.local_addr().unwrap()).parse().unwrap();
    let first_byte =
        async { tokio::io::AsyncReadExt::read_u8(&mut listener.accept().await?.0).await };
    let (page, first_byte) = tokio::join!(fetch(url, PATIENCE), first_byte);
    assert_eq!((page.is_err(), first_byte.unwrap()), (true, 0x16));
}
