//! `serve --bots` and its link to the admin page.

use serde_json::{Value, json};

use crate::common::{Host, Served, eventually};

/// Trades the code in the start-up line for the token.
fn sign_in(served: &Served) -> String {
    let (_, code) = served.link().split_once("/?screen=map#code=").unwrap();
    let (_, body) = served.http("POST", "/api/sign-in", &[], &json!({ "code": code }).to_string());
    serde_json::from_str::<Value>(&body).unwrap()["token"].as_str().unwrap().into()
}

#[test]
fn with_bots_the_link_leads_to_the_live_map() {
    let host = Host::new();
    let served = host.serve(&["--bots", "1"]);
    assert_eq!(served.http("GET", "/api/maps/1/live", &[], "").0, 401);
    assert_eq!(served.http("GET", "/?screen=map", &[], "").0, 200);

    let token = sign_in(&served);
    let live = || served.api_as(&token, "GET", "maps/1/live", Value::Null).1.to_string();
    assert!(eventually(|| live().contains("botash")));
    assert!(!served.line.contains(&token) && !served.log().contains(&token));
}

#[test]
fn a_hosts_own_token_is_used_with_bots() {
    let with_a_token = ["--bots", "1", "--set", "admin.token=sesame"];
    assert_eq!(sign_in(&Host::new().serve(&with_a_token)), "sesame");
}
