//! Signing in with a game account, and all that ends a sign-in.

use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};
use tilekeep::bot::{Bot, Gateway, Result};
use tilekeep::eolib::protocol::net::client::AccountAgreeClientPacket;
use tilekeep::eolib::protocol::net::server::{AccountReply, AccountReplyServerPacket};
use tokio_tungstenite::tungstenite::{self, ClientRequestBuilder, Message};

use crate::common::engine::{Engine, on_each_engine};
use crate::common::{ADMIN, Host, PASSWORD, Served, TOKEN, eventually};

fn try_from(served: &Served, forwarded_for: &str, account: &str, password: &str) -> (u16, Value) {
    let body = json!({ "account": account, "password": password }).to_string();
    let (status, body) =
        served.http("POST", "/api/sign-in", &[("X-Forwarded-For", forwarded_for)], &body);
    (status, serde_json::from_str(&body).unwrap())
}

fn try_sign_in(served: &Served, account: &str, password: &str) -> (u16, Value) {
    try_from(served, "", account, password)
}

/// Signs in with the account of a bot, and returns the token.
#[track_caller]
pub fn sign_in(served: &Served, name: &str) -> String {
    let (status, body) = try_sign_in(served, &format!("{name}bot"), PASSWORD);
    assert_eq!(status, 200, "{body}");
    body["token"].as_str().unwrap().into()
}

fn is_signed_in(served: &Served, token: &str) -> bool {
    let (status, body) = served.api_as(token, "GET", "status", Value::Null);
    assert!([200, 401].contains(&status), "{status} {body}");
    status == 200
}

async fn at_the_menu(served: &Served, account: &str) -> Result<Bot> {
    loop {
        let mut bot = Gateway::tcp(served.address).connect().await?;
        match bot.log_in(account, PASSWORD).await {
            // The account's last connection is still being saved.
            Err(refusal) if refusal.to_string().ends_with("LoggedIn") => {}
            outcome => return outcome.map(|_| bot),
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn only_the_right_password_tells_whether_an_account_exists_or_is_an_admins() {
    let host = Host::with_a_rat();
    let served = host.serve(&ADMIN);
    for (name, level) in [("ann", 3), ("bo", 0), ("cy", 2)] {
        host.admin(&served, name, level).await;
    }
    host.ok(&["account", "ban", "cy"]);
    let wrong = (401, json!({ "error": "the account or the password is wrong" }));
    for account in ["annbot", "bobot", "cybot", "nobody", "ann", "", "a\0'", &"x".repeat(9999)] {
        assert_eq!(try_sign_in(&served, account, "guessed"), wrong, "{account}");
    }
    for (account, cause) in [("bobot", "is an admin"), ("cybot", "is banned")] {
        let (status, body) = try_sign_in(&served, account, PASSWORD);
        assert!(status == 403 && body.to_string().contains(cause), "{body}");
    }
    assert_eq!(served.http("POST", "/api/sign-in", &[], r#"{"account":"annbot"}"#).0, 422);

    let (_, body) = try_sign_in(&served, " AnnBot ", PASSWORD);
    let token = body["token"].as_str().unwrap();
    let you = &served.api_as(token, "GET", "status", Value::Null).1["you"];
    assert_eq!((&you["name"], &you["level"]), (&json!("ann"), &json!(3)));
    assert!(token != TOKEN && !served.log().contains(token) && !served.log().contains(PASSWORD));
}

async fn a_demotion_a_new_password_a_ban_or_a_deletion_ends_a_sign_in_by_any_road(
    engine: Engine,
) -> Result<()> {
    let host = Host::with_a_rat().on(engine);
    let served = host.serve(&ADMIN);
    let mut boss = host.admin(&served, "boss", 5).await;
    let names = ["ann", "bo", "cy", "di", "ed", "flo", "gil", "hal"];
    for name in names {
        host.admin(&served, name, 3).await;
    }
    let tokens = names.map(|name| sign_in(&served, name));
    let mut ended = 0;
    let mut ends_the_next = || {
        ended += 1;
        let live = tokens.each_ref().map(|token| is_signed_in(&served, token));
        assert_eq!(live, std::array::from_fn(|index| index >= ended));
    };
    host.ok(&["account", "admin", "ann", "2"]);
    ends_the_next();
    host.ok(&["account", "password", "bo"]);
    ends_the_next();
    host.ok(&["account", "ban", "cy"]);
    ends_the_next();
    assert!(eventually(|| served.get("players").to_string().contains(r#""admin":5"#)));
    for line in ["set admin di 1", "password ed another"] {
        boss.command(line).await?;
        ends_the_next();
    }
    assert_eq!(served.api("POST", "players/flo/ban", json!({})).0, 200);
    ends_the_next();
    let mut gil = at_the_menu(&served, "gilbot").await?;
    let (username, old_password) = ("gilbot".into(), PASSWORD.into());
    gil.send(&AccountAgreeClientPacket { username, old_password, new_password: "another".into() })?;
    assert_eq!(
        gil.expect_packet::<AccountReplyServerPacket>().await?.reply_code,
        AccountReply::Changed
    );
    ends_the_next();
    at_the_menu(&served, "halbot").await?.delete_character("hal").await?;
    ends_the_next();

    host.ok(&["account", "admin", "ann", "3"]);
    assert!(!is_signed_in(&served, &tokens[0]), "a sign-in that has ended stays so");
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn signing_out_ends_that_sign_in_alone_and_never_the_token() {
    let host = Host::with_a_rat();
    let served = host.serve(&ADMIN);
    host.admin(&served, "ann", 1).await;
    let tokens = [sign_in(&served, "ann"), sign_in(&served, "ann"), TOKEN.into()];
    for (token, ended) in [(&tokens[0], true), (&tokens[2], false)] {
        assert_eq!(
            served.api_as(token, "POST", "sign-out", Value::Null),
            (200, json!({ "ended": ended }))
        );
    }
    assert_eq!(tokens.map(|token| is_signed_in(&served, &token)), [false, true, true]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_viewer_is_dropped_when_its_sign_in_ends() {
    let host = Host::with_a_rat();
    let served = host.serve(&ADMIN);
    host.admin(&served, "ann", 5).await;
    let url = format!("ws://{}/api/maps/1/watch", served.admin_address()).parse().unwrap();
    let bearer = format!("Bearer {}", sign_in(&served, "ann"));
    let request = ClientRequestBuilder::new(url).with_header("Authorization", bearer);
    let socket = TcpStream::connect(served.admin_address()).unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    let (mut viewer, _) = tungstenite::client(request, socket).unwrap();
    assert!(viewer.read().unwrap().is_binary());

    host.ok(&["account", "admin", "ann", "4"]);
    let goodbye = (0..1000).find_map(|_| match viewer.read().unwrap() {
        Message::Close(goodbye) => goodbye,
        _ => None,
    });
    assert_eq!(goodbye.unwrap().reason, "the sign-in has ended");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_page_and_the_game_share_an_addresss_allowance_of_wrong_passwords() {
    let host = Host::with_a_rat();
    let served =
        host.serve(&[&ADMIN[..], &["--set", "limits.wrong_passwords_per_hour=3"]].concat());
    host.admin(&served, "ann", 1).await;
    let token = sign_in(&served, "ann");
    assert_eq!(served.try_login("annbot", "guessed").await, "WrongUserPassword");
    // The header counts for nothing, since no proxy is trusted.
    let guess = |number| try_from(&served, &format!("192.0.2.{number}"), "annbot", "guessed").0;
    let mut told = std::thread::scope(|scope| {
        [1, 2, 3, 4, 5]
            .map(|number| scope.spawn(move || guess(number)))
            .map(|it| it.join().unwrap())
    });
    told.sort();
    assert_eq!(told, [401, 401, 429, 429, 429]);
    assert_eq!(try_sign_in(&served, "annbot", PASSWORD).0, 429);
    assert_eq!(served.try_login("annbot", PASSWORD).await, "Busy");
    assert!(is_signed_in(&served, &token) && is_signed_in(&served, TOKEN));
}

#[test]
fn behind_a_trusted_proxy_each_client_has_its_own_allowance() {
    let host = Host::with_a_rat();
    let limits = [
        "--set",
        "limits.wrong_passwords_per_hour=1",
        "--set",
        "server.trusted_proxies=['127.0.0.1']",
    ];
    let served = host.serve(&[ADMIN, limits].concat());
    let clients = ["192.0.2.1", "192.0.2.9, 192.0.2.1", "192.0.2.2"];
    assert_eq!(clients.map(|it| try_from(&served, it, "nobody", "guessed").0), [401, 429, 401]);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_imported_password_signs_in_and_a_login_to_the_game_does_not_end_that() {
    let host = Host::with_a_rat();
    let served = host.serve(&ADMIN);
    host.admin(&served, "ann", 1).await;
    // This is EOSERV's hash of the password, with the salt "s".
    let hash =
        "$eoserv$73616e6e626f74$6c9fddbef5310b62ec30c11cff3d6345f6c482c05ac0a630caeff10124980c96";
    host.sql(&format!("UPDATE accounts SET password_hash = '{hash}'")).await;
    assert_eq!(try_sign_in(&served, "annbot", "guessed").0, 401);
    let token = sign_in(&served, "ann");
    assert_eq!(served.try_login("annbot", PASSWORD).await, "welcome");
    assert!(is_signed_in(&served, &token));
}

on_each_engine!(a_demotion_a_new_password_a_ban_or_a_deletion_ends_a_sign_in_by_any_road);
