//! A change with an `Idempotency-Key` is made once, and its answer can be asked for.

use std::io::Write;
use std::net::TcpStream;

use serde_json::{Value, json};

use super::sign_in::sign_in;
use crate::common::engine::Outsider;
use crate::common::{ADMIN, Host, Served, eventually};

fn announce(served: &Served, key: &str, text: &str) -> (u16, String) {
    let headers = [("Authorization", "Bearer sesame"), ("Idempotency-Key", key)];
    served.http("POST", "/api/announce", &headers, &json!({ "text": text }).to_string())
}

fn announcements(served: &Served) -> usize {
    served.get("admin-log").to_string().matches("announce ").count()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_change_that_is_sent_twice_is_made_once_and_only_its_sender_can_read_the_answer() {
    let host = Host::with_a_rat();
    let served = host.serve(&ADMIN);
    host.admin(&served, "ann", 5).await;
    let first = announce(&served, "one", "Hello");
    assert_eq!(
        (first.0, announce(&served, "one", "Hello"), announcements(&served)),
        (200, first, 1)
    );
    let refused = [("one", "Bye"), ("a b", "Bye"), ("two", "")];
    assert_eq!(refused.map(|(key, text)| announce(&served, key, text).0), [422, 400, 400]);
    assert_eq!(
        served.get("answers/one"),
        json!({ "status": 200, "body": { "answer": ["Announced."] } })
    );
    assert_eq!(served.get("answers/two")["status"], 400);
    assert_eq!(served.api_as(&sign_in(&served, "ann"), "GET", "answers/one", Value::Null).0, 404);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_change_that_waits_for_the_database_outlasts_its_connection() {
    let host = Host::with_a_rat();
    let served = host.serve(&ADMIN);
    host.admin(&served, "ann", 1).await;
    let token = sign_in(&served, "ann");
    let mut database = Outsider::connect(&host.database_url()).await;
    database.lock().await;
    let mut socket = TcpStream::connect(served.admin_address()).unwrap();
    let request = "POST /api/announce HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer sesame\r\n\
        Idempotency-Key: one\r\nContent-Type: application/json\r\nContent-Length: 13\r\n\r\n{\"text\":\"Hi\"}";
    socket.write_all(request.as_bytes()).unwrap();
    assert!(eventually(|| served.api_as(&token, "GET", "status", Value::Null).1["paused"] == true));
    drop(socket);
    assert_eq!(served.get("answers/one"), json!({ "status": null, "body": null }));

    database.rows("ROLLBACK").await;
    assert!(eventually(|| served.get("answers/one")["status"] == 200));
    assert_eq!((announce(&served, "one", "Hi").0, announcements(&served)), (200, 1));
}
