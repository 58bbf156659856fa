//! Looking players up, and keeping order among them.

use serde_json::{Value, json};
use tilekeep::bot::{Bot, Gateway, Result};
use tilekeep::eolib::protocol::net::server::TalkAnnounceServerPacket;

use crate::common::engine::{Engine, on_each_engine};
use crate::common::{ADMIN, Host, PASSWORD, Served, eventually, kill_the_rat};

#[track_caller]
fn post(served: &Served, route: &str, body: Value) -> Value {
    let (status, answer) = served.api("POST", route, body);
    assert_eq!(status, 200, "{route}: {answer}");
    answer["answer"][0].clone()
}

async fn thrown_out(bot: &mut Bot) -> Result<()> {
    bot.expect("to be disconnected", |view| !view.is_connected()).await
}

const MORE: &str = r#"
class = [{ id = 1, name = "Peasant" }]
item = [{ id = 3, name = "Sword", type = "weapon" }]
"#;

async fn a_character_is_shown_in_full_and_by_names_whether_or_not_it_is_online(
    engine: Engine,
) -> Result<()> {
    let host = Host::with_a_rat().on(engine);
    host.write("data/more.toml", MORE);
    std::fs::create_dir(host.path("data/quests")).unwrap();
    host.write("data/quests/00007.eqf", "Main { questname \"Errand\" version 1 } State Begin { }");
    host.write(
        "data/world.toml",
        &host.read("data/world.toml").replace("\"..#\"", "\"..#\\n...\""),
    );
    let served = host.serve(&[]);
    for name in ["ann", "bo"] {
        Gateway::tcp(served.address).join(name).await?;
    }
    drop(served);
    host.sql(
        "UPDATE characters SET bank_gold = 70, frozen = 1, muted_until_ms = 9000000000000 WHERE id = 2;
         INSERT INTO inventory VALUES (2, 99, 1);
         INSERT INTO equipment VALUES (2, 8, 3);
         INSERT INTO lockers VALUES (2, 2, 4);
         INSERT INTO quests VALUES (2, 7, 'begin', 0, '{}', 0, 0), (2, 8, '', 0, '{}', 1, 0);
         INSERT INTO guilds VALUES ('OWL', 'Night Owls', '', 'Chief', 0, 0);
         INSERT INTO guild_members VALUES (1, 'OWL', 1), (2, 'OWL', 1);
         INSERT INTO marriages VALUES (1, '', 'bo'), (2, '', 'ann');",
    )
    .await;
    let served = host.serve(&ADMIN);
    let bo = served.get("players/Bo");
    for (path, expected) in [
        ("/online", json!(false)),
        ("/account/name", json!("bobot")),
        ("/account/address", json!("127.0.0.1")),
        ("/class", json!({ "id": 1, "name": "Peasant" })),
        ("/map", json!({ "id": 1, "name": "Den" })),
        ("/guild", json!({ "tag": "OWL", "name": "Night Owls", "rank": 1, "rank_name": "Chief" })),
        ("/partner", json!("ann")),
        ("/frozen", json!(true)),
        ("/muted_until_ms", json!(9_000_000_000_000_i64)),
        ("/inventory", json!([{ "id": 99, "name": "", "amount": 1 }])),
        ("/gear", json!([{ "id": 3, "name": "Sword" }])),
        ("/bank", json!(70)),
        ("/locker", json!([{ "id": 2, "name": "Gem", "amount": 4 }])),
        ("/quests", json!([{ "id": 7, "name": "Errand", "state": "begin", "finished": false }])),
    ] {
        assert_eq!(bo.pointer(path), Some(&expected), "{path}");
    }

    let mut ann = Gateway::tcp(served.address).join("ann").await?;
    kill_the_rat(&mut ann).await;
    ann.pick_up("Gold").await?;
    ann.walk_to(2, 1).await?;
    let shown = served.get("players/ann");
    assert_eq!(
        [&shown["online"], &shown["tile"], &shown["inventory"][0]["name"]],
        [&json!(true), &json!([2, 1]), &json!("Gold")]
    );
    let row = json!({
        "name": "ann", "level": 0, "map": 1, "guild": "OWL", "admin": 0, "hidden": false, "muted_until_ms": null,
    });
    assert_eq!(served.get("players"), json!([row]));
    Ok(())
}

async fn the_highest_admin_is_kicked_banned_and_let_back_in_with_those_commands_off(
    engine: Engine,
) -> Result<()> {
    let host = Host::with_a_rat().on(engine);
    let off = "[commands]\nkick = 6\nban = 6\nunban = 6\nannounce = 6\n";
    host.write("data/commands.toml", off);
    let served = host.serve(&ADMIN);
    let gateway = Gateway::tcp(served.address);
    gateway.join("ann").await?;
    host.ok(&["account", "admin", "ann", "5"]);
    let (mut ann, mut bo) = (gateway.join("ann").await?, gateway.join("bo").await?);

    post(&served, "announce", json!({ "text": "Café at noon" }));
    let heard: TalkAnnounceServerPacket = bo.expect_packet().await?;
    assert_eq!([heard.player_name, heard.message], ["the admin page", "Café at noon"]);
    assert_eq!(post(&served, "players/ANN/kick", Value::Null), "Kicked ann.");
    thrown_out(&mut ann).await?;

    let mut ann = gateway.join("ann").await?;
    post(&served, "players/ann/ban", json!({ "seconds": 7200 }));
    thrown_out(&mut ann).await?;
    bo.expect("the news", |view| view.heard("ann has been banned by the admin page.")).await?;
    assert_eq!(served.try_login("annbot", PASSWORD).await, "banned for 120 minutes");
    assert_eq!(served.get("players/ann")["bans"], served.get("bans"));
    assert_eq!(served.get("players/bo")["bans"], json!([]));
    post(&served, "bans/1/lift", Value::Null);
    assert_eq!(served.try_login("annbot", PASSWORD).await, "welcome");

    post(&served, "players/ann/ban", json!({ "address": true, "machine": true }));
    thrown_out(&mut bo).await?;
    assert_eq!(served.try_login("bobot", PASSWORD).await, "banned for good");
    assert_eq!(served.get("players/bo")["bans"][0]["address"], "127.0.0.1");

    let log = served.get("admin-log?last=4");
    let rows = log.as_array().unwrap();
    assert!(rows.iter().all(|row| row["author"] == "the admin page" && row["refusal"].is_null()));
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| row["command"].as_str().unwrap())),
        ["ban ann forever address machine", "unban 1", "ban ann 2h", "kick ann"]
    );
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn an_account_at_the_character_menu_is_shown_so_and_can_be_kicked() -> Result<()> {
    let host = Host::with_a_rat();
    let served = host.serve(&ADMIN);
    let mut ann = Gateway::tcp(served.address).connect().await?;
    ann.create_account("annie", PASSWORD).await?;
    ann.log_in("annie", PASSWORD).await?;
    ann.create_character("ann").await?;
    let shown = served.get("players/ann");
    assert_eq!([&shown["online"], &shown["at_menu"]], [false, true]);
    assert_eq!(post(&served, "players/ann/kick", Value::Null), "Kicked ann.");
    thrown_out(&mut ann).await
}

#[tokio::test(flavor = "multi_thread")]
async fn a_reason_is_never_read_as_an_argument() -> Result<()> {
    let host = Host::with_a_rat();
    let served = host.serve(&ADMIN);
    Gateway::tcp(served.address).join("ann").await?;
    for reason in ["address and all", "machine", "2d of spam", "forever", "-- address", "<b>\"x\""]
    {
        post(&served, "players/ann/ban", json!({ "reason": reason }));
        let ban = &served.get("bans")[0];
        assert_eq!(ban["reason"], reason);
        assert!(["address", "machine", "until_ms"].iter().all(|key| ban[key].is_null()), "{ban}");
    }
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn bad_input_is_refused_with_its_cause_and_bans_nobody() -> Result<()> {
    let host = Host::with_a_rat();
    let served = host.serve(&ADMIN);
    for name in ["ann", "bo"] {
        Gateway::tcp(served.address).join(name).await?;
    }
    assert!(eventually(|| served.get("players") == json!([])));
    host.sql("UPDATE characters SET name = 'ann 1s' WHERE name = 'bo'").await;
    for (route, body, expected, cause) in [
        ("players/anm/ban", json!({}), 404, r#"did you mean "ann"?"#),
        ("players/ann%20address/ban", json!({}), 404, "there is no character"),
        ("players/ann%201s/ban", json!({}), 400, "has a space"),
        ("players/ann/ban", json!({ "seconds": 0 }), 400, "seconds must be from 1"),
        ("players/ann/ban", json!({ "seconds": i64::MAX }), 400, "seconds must be from 1"),
        ("players/ann/ban", json!({ "seconds": "1d address" }), 422, "seconds"),
        ("players/ann/ban", json!({ "second": 5 }), 422, "unknown field"),
        ("players/ann/ban", json!({ "reason": "a\nb" }), 400, r"the reason has '\n'"),
        ("players/ann/ban", json!({ "reason": "é".repeat(129) }), 400, "longer than 128"),
        ("players/ann/kick", json!({}), 409, "ann is not online"),
        ("bans/1/lift", json!({}), 404, "no ban in force"),
        ("bans/ann/lift", json!({}), 400, "ann"),
        ("announce", json!({ "text": " " }), 400, "is empty"),
        ("announce", json!({ "text": "日本" }), 400, "clients cannot show"),
    ] {
        let (status, refusal) = served.api("POST", route, body);
        let names_it = refusal["error"].as_str().is_some_and(|error| error.contains(cause));
        assert!(status == expected && names_it, "{route}: {status} {refusal}");
    }
    assert_eq!(served.api("GET", "admin-log?last=1001", Value::Null).0, 400);
    assert_eq!(served.get("bans"), json!([]));
    assert_eq!(served.get("admin-log")[0]["refusal"], "ann is not online");
    Ok(())
}

on_each_engine!(
    a_character_is_shown_in_full_and_by_names_whether_or_not_it_is_online,
    the_highest_admin_is_kicked_banned_and_let_back_in_with_those_commands_off
);
