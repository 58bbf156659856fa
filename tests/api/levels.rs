//! An admin who has signed in may do only what their level allows, and is named for it.

use serde_json::{Value, json};
use tilekeep::bot::{Gateway, Result};
use tilekeep::eolib::protocol::net::server::TalkAnnounceServerPacket;

use super::routes_in_the_manual;
use super::sign_in::sign_in;
use crate::common::{ADMIN, Host, eventually};

#[tokio::test(flavor = "multi_thread")]
async fn each_route_needs_the_level_of_its_command() {
    let host = Host::with_a_rat();
    let served = host.serve(&ADMIN);
    host.admin(&served, "ann", 1).await;
    let token = sign_in(&served, "ann");
    let is_refused =
        |method: &str, route: &str| served.api_as(&token, method, route, json!({})).0 == 403;
    for (method, route) in routes_in_the_manual() {
        assert!(
            method == "GET" || route == "sign-out" || is_refused(method, &route),
            "{method} {route}"
        );
    }
    let least_levels = [
        (1, "GET", "npcs/1"),
        (1, "GET", "players"),
        (1, "GET", "maps/1/live"),
        (2, "GET", "bans"),
        (2, "POST", "players/bo/kick"),
        (3, "POST", "players/bo/ban"),
        (3, "GET", "players/bo/ban-reach"),
        (3, "POST", "bans/1/lift"),
        (3, "POST", "announce"),
        (3, "GET", "admin-log"),
        (5, "PATCH", "npcs/1"),
        (5, "GET", "history"),
        (5, "GET", "maps/1/watch"),
        (5, "POST", "reload"),
    ];
    for level in 1..=5 {
        host.ok(&["account", "admin", "ann", &level.to_string()]);
        for (least, method, route) in least_levels {
            assert_eq!(is_refused(method, route), level < least, "level {level}: {method} {route}");
        }
    }

    host.write("data/levels.toml", "commands.reload = 6");
    assert_eq!(served.api("POST", "reload", Value::Null).0, 200);
    let refusal = served.api_as(&token, "POST", "reload", Value::Null);
    assert_eq!(refusal, (403, json!({ "error": "this needs $reload, which is turned off" })));
    assert_eq!(served.api("POST", "reload", Value::Null).0, 200);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_history_the_log_and_a_ban_name_the_admin_who_must_outrank_their_target() -> Result<()>
{
    let host = Host::with_a_rat();
    host.write("data/levels.toml", "commands.reload = 3");
    let served = host.serve(&ADMIN);
    host.admin(&served, "ann", 3).await;
    host.admin(&served, "cy", 2).await;
    let _bo = host.admin(&served, "bo", 3).await;
    let token = sign_in(&served, "ann");
    let call = |method, route, body| served.api_as(&token, method, route, body);
    let edit = json!({ "version": served.get("npcs/1")["version"], "fields": { "hp": 2 } });
    assert_eq!(
        [call("PATCH", "npcs/1", edit).0, call("POST", "history/1/undo", json!({})).0],
        [200; 2]
    );
    let history = served.get("history");
    assert_eq!(
        [&history[1]["origin"], &history[0]["origin"]],
        ["ann (the admin page)", "ann (an undo of edit 1)"]
    );

    assert!(eventually(|| served.get("players").to_string().contains(r#""admin":3"#)));
    for route in ["players/bo/kick", "players/bo/ban"] {
        let (status, refusal) = call("POST", route, json!({}));
        assert!(status == 409 && refusal.to_string().contains("you do not outrank"), "{refusal}");
    }
    assert_eq!(call("POST", "players/cy/ban", json!({})).0, 200);
    let log = served.get("admin-log");
    assert_eq!(
        [&log[0]["command"], &log[0]["author"], &log[1]["author"]],
        ["ban cy forever", "ann", "ann"]
    );
    assert_eq!(served.get("bans")[0]["author"], "ann");
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_hidden_admin_is_not_named_to_players_and_a_muted_one_can_do_nothing() -> Result<()> {
    let host = Host::with_a_rat();
    let served = host.serve(&ADMIN);
    let mut ann = host.admin(&served, "ann", 3).await;
    let mut boss = host.admin(&served, "boss", 5).await;
    assert!(eventually(|| served.get("players")[1]["admin"] == 5));
    let token = sign_in(&served, "ann");
    let announce = || served.api_as(&token, "POST", "announce", json!({ "text": "Hello" }));
    ann.say("$hide").await?;
    assert!(eventually(|| served.get("players")[0]["hidden"] == true));
    assert_eq!(announce().0, 200);
    assert_ne!(boss.expect_packet::<TalkAnnounceServerPacket>().await?.player_name, "ann");

    boss.command("smute ann").await?;
    assert_eq!(announce(), (403, json!({ "error": "you are muted or frozen" })));
    boss.command("unmute ann").await?;
    assert_eq!(announce().0, 200);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn an_admin_who_may_not_ban_sees_no_address_and_no_part_whose_command_they_lack() -> Result<()>
{
    let host = Host::with_a_rat();
    host.write("data/levels.toml", "commands.inventory = 3");
    let served = host.serve(&ADMIN);
    host.admin(&served, "ann", 2).await;
    Gateway::tcp(served.address).join("bo").await?;
    host.ok(&["account", "ban", "bo"]);
    host.sql("UPDATE bans SET address = '192.0.2.7'; INSERT INTO lockers VALUES (2, 2, 4)").await;
    let token = sign_in(&served, "ann");
    let seen = || {
        let text = ["players/bo", "bans"]
            .map(|it| served.api_as(&token, "GET", it, Value::Null).1.to_string())
            .concat();
        ["bobot", "127.0.0.1", "192.0.2.7", "Gem"].map(|secret| text.contains(secret))
    };
    assert_eq!(seen(), [true, false, false, false]);
    host.ok(&["account", "admin", "ann", "3"]);
    assert_eq!(seen(), [true; 4]);
    Ok(())
}
