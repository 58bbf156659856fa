//! `serve --bots` and the admin page that it turns on.

use std::net::{Ipv4Addr, TcpListener};

use serde_json::{Value, json};

use crate::common::{Host, Served, eventually};

/// Trades the code in the start-up line for the token.
fn sign_in(served: &Served) -> String {
    let (_, code) = served.link().split_once("/?screen=map#code=").unwrap();
    let (_, body) = served.http("POST", "/api/sign-in", &[], &json!({ "code": code }).to_string());
    serde_json::from_str::<Value>(&body).unwrap()["token"].as_str().unwrap().into()
}

#[test]
fn bots_turn_on_the_page_on_loopback_behind_a_token_for_that_run() {
    let host = Host::new();
    // A host who has set no port has not asked for the page on another address.
    let arguments = ["--bots", "1", "--set", "admin.host=127.0.0.2"];
    let served = host.serve(&arguments);
    assert_eq!(served.admin_address().ip(), Ipv4Addr::LOCALHOST);
    assert_eq!(served.http("GET", "/api/maps/1/live", &[], "").0, 401);
    assert_eq!(served.http("GET", "/?screen=map", &[], "").0, 200);

    let token = sign_in(&served);
    let bearer = format!("Bearer {token}");
    let call = |method, path| served.http(method, path, &[("Authorization", &bearer)], "").1;
    assert!(eventually(|| call("GET", "/api/maps/1/live").contains("botash")));
    assert!(!served.line.contains(&token) && !served.log().contains(&token));
    assert!(!host.path("admin-token").exists());

    drop(served);
    assert_ne!(sign_in(&host.serve(&arguments)), token);
}

#[test]
fn a_hosts_own_port_and_token_win_over_those_for_bots() {
    let host = Host::with_a_rat();
    let with_a_token = ["--bots", "1", "--set", "admin.token=sesame"];
    assert_eq!(sign_in(&Host::new().serve(&with_a_token)), "sesame");

    let served = host.serve(&["--bots", "1", "--set", "admin.port=0"]);
    assert_eq!(sign_in(&served), host.read("admin-token").trim());
    drop(served);

    // A port that is taken shows that the host's is the one that is tried.
    let taken = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let port = format!("admin.port={}", taken.local_addr().unwrap().port());
    let refusal = host.fails(&["--bots", "1", "--set", "server.port=0", "--set", &port]);
    assert!(refusal.contains("admin.port"), "{refusal}");
}

#[test]
fn the_page_stays_off_without_bots_and_for_a_hosts_world_that_prints_to_a_log() {
    for (host, bots) in [(Host::new(), "0"), (Host::with_a_rat(), "1")] {
        let served = host.serve(&["--bots", bots]);
        assert!(!served.line.contains("admin page"), "{}", served.line);
    }
}
