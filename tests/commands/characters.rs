//! `tilekeep character` and its routes, with the player online, at the menu and offline, and with
//! the server stopped.

use std::process::Stdio;

use serde_json::{Value, json};
use tilekeep::bot::{Bot, Gateway, Result};

use crate::common::engine::{Engine, on_each_engine};
use crate::common::{ADMIN, Host, PASSWORD, Served, eventually, text};

fn words(line: &str) -> Vec<&str> {
    ["character"].into_iter().chain(line.split(' ')).chain(["--reason", "a ticket"]).collect()
}

fn held(host: &Host, name: &str, item: &str) -> i64 {
    let shown = host.json(&["character", "show", name]);
    let stack = shown["inventory"].as_array().unwrap().iter().find(|it| it["name"] == item);
    stack.map_or(0, |stack| stack["amount"].as_i64().unwrap())
}

fn until_logged_out(served: &Served, name: &str) {
    assert!(eventually(|| {
        let shown = served.get(&format!("players/{name}"));
        shown["online"] == false && shown["at_menu"] == false
    }));
}

async fn at_the_menu(served: &Served, account: &str) -> Result<Bot> {
    let mut bot = Gateway::tcp(served.address).connect().await?;
    bot.log_in(account, PASSWORD).await?;
    Ok(bot)
}

async fn a_gift_arrives_once_online_at_the_menu_offline_and_with_the_server_stopped(
    engine: Engine,
) -> Result<()> {
    let host = Host::market().on(engine);
    let served = host.serve(&ADMIN);
    let mut ann = Gateway::tcp(served.address).join("ann").await?;
    assert_eq!(host.ok(&words("give Ann gem 1")), "Gave ann 1 Gem.\n");
    ann.expect("the gem", |view| view.holds("Gem") == 1).await?;
    drop(ann);
    until_logged_out(&served, "ann");
    host.ok(&words("give ann Gem 2"));
    let mut ann = at_the_menu(&served, "annbot").await?;
    host.ok(&words("give ann 2 4"));
    ann.enter("ann").await?;
    assert_eq!(ann.view().holds("Gem"), 7);
    drop(served);
    for _ in 0..2 {
        assert_eq!(host.ok(&words("give ann Gem 8 --key ticket-1")), "Gave ann 8 Gem.\n");
    }
    assert_eq!(held(&host, "ann", "Gem"), 15);
    assert!(host.ok(&["character", "show", "ann"]).contains("inventory   15 Gem (2)\n"));
    let log = host.json(&["account", "log"]);
    assert_eq!(log.as_array().unwrap().len(), 4);
    assert_eq!(
        (&log[3]["author"], &log[3]["command"]),
        (&json!("command line"), &json!("give ann Gem 8 -- a ticket"))
    );
    host.ok(&["ledger", "audit"]);
    Ok(())
}

async fn gifts_that_race_with_logins_and_a_kill_arrive_exactly_as_often_as_reported(
    engine: Engine,
) -> Result<()> {
    let host = Host::market().on(engine);
    let served = host.serve(&[]);
    let game = Gateway::tcp(served.address);
    drop(game.join("ann").await?);
    let give = |_| {
        host.command(&words("give ann Gem 1")).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
    };
    let mut commands = Vec::new();
    for round in 0..4 {
        commands.extend((0..3).map(give));
        let mut ann = game.join("ann").await?;
        ann.expect("a gem", |view| view.holds("Gem") > 3 * round - 2).await?;
    }
    drop(served);
    for command in commands {
        let output = command.unwrap().wait_with_output().unwrap();
        assert!(output.status.success(), "{}", text(&output.stderr));
    }
    assert_eq!(held(&host, "ann", "Gem"), 12);
    host.ok(&["ledger", "audit"]);
    Ok(())
}

async fn a_renamed_character_keeps_its_guild_its_partner_and_its_history(
    engine: Engine,
) -> Result<()> {
    let host = Host::market().on(engine);
    let served = host.serve(&[]);
    for name in ["anne", "bo"] {
        Gateway::tcp(served.address).join(name).await?;
    }
    drop(served);
    host.sql(
        "INSERT INTO guilds VALUES ('OWL', 'Night Owls', '', 'Chief', 0, 0);
         INSERT INTO guild_members VALUES (1, 'OWL', 1);
         INSERT INTO marriages VALUES (1, '', 'bo'), (2, '', 'anne');",
    )
    .await;
    host.ok(&words("give anne Gem 1"));
    let served = host.serve(&ADMIN);
    let game = Gateway::tcp(served.address);
    let (mut anne, mut bo) = (game.join("anne").await?, game.join("bo").await?);
    assert!(host.fails(&words("rename anne Bo")).contains("the name bo is taken"));
    assert!(host.fails(&words("rename anne r2d2")).contains("letters from a to z"));
    assert_eq!(host.ok(&words("rename anne Hanna")), "Renamed anne to hanna.\n");
    anne.expect("to be told and sent out", |view| {
        view.heard("An admin is changing your name to hanna. Log in again.") && !view.is_connected()
    })
    .await?;
    assert_eq!(bo.read_book("bo").await?.details.partner, "hanna");
    let mut hanna = at_the_menu(&served, "annebot").await?;
    hanna.enter("hanna").await?;
    assert_eq!((hanna.view().guild(), hanna.view().holds("Gem")), (Some("OWL"), 1));
    assert_eq!(host.json(&["character", "show", "bo"])["partner"], "hanna");
    assert_eq!(
        host.json(&["ledger", "show", "--character", "hanna"])[0]["to"]["character"],
        "hanna"
    );
    Ok(())
}

async fn a_deleted_character_comes_back_with_all_that_it_had(engine: Engine) -> Result<()> {
    let host = Host::market().on(engine);
    let served = host.serve(&ADMIN);
    let game = Gateway::tcp(served.address);
    drop(game.join("anne").await?);
    until_logged_out(&served, "anne");
    let mut menu = at_the_menu(&served, "annebot").await?;
    host.ok(&words("give anne Sword 1"));
    let before = host.json(&["character", "show", "anne"]);
    menu.delete_character("anne").await?;
    assert_eq!(served.get("deleted")[0]["account"], "annebot");
    assert_eq!(host.json(&["ledger", "show", "--character", "anne"])[1]["why"], "deletion");
    assert_eq!(host.ok(&words("restore anne")), "Restored anne.\n");
    assert_eq!(host.json(&["character", "show", "anne"]), before);
    assert!(host.fails(&words("restore anne")).contains("that was deleted in the last 30 days"));
    drop(menu);
    until_logged_out(&served, "anne");

    let mut menu = at_the_menu(&served, "annebot").await?;
    menu.delete_character("anne").await?;
    menu.create_character("anne").await?;
    assert!(host.fails(&words("restore anne")).contains("the name anne is taken"));
    menu.delete_character("anne").await?;
    drop(served);
    assert!(host.fails(&words("restore anne")).contains("use one of the ids 2, 1"));
    host.ok(&words("restore 1 --as hanna"));
    assert_eq!(held(&host, "hanna", "Sword"), 1);
    assert_eq!(host.json(&["character", "deleted"])[0]["id"], 2);
    host.ok(&["ledger", "audit"]);
    Ok(())
}

on_each_engine!(
    a_gift_arrives_once_online_at_the_menu_offline_and_with_the_server_stopped,
    gifts_that_race_with_logins_and_a_kill_arrive_exactly_as_often_as_reported,
    a_renamed_character_keeps_its_guild_its_partner_and_its_history,
    a_deleted_character_comes_back_with_all_that_it_had
);

#[tokio::test(flavor = "multi_thread")]
async fn taking_moving_and_quests_work_alike_online_and_offline() -> Result<()> {
    let host = Host::market();
    let served = host.serve(&ADMIN);
    let post = |route: &str, mut body: Value| {
        body["reason"] = "a ticket".into();
        let (status, answer) = served.api("POST", route, body);
        assert_eq!(status, 200, "{route}: {answer}");
    };
    let game = Gateway::tcp(served.address);
    for (name, is_online) in [("ann", true), ("bo", false)] {
        let mut bot = game.join(name).await?;
        post(&format!("players/{name}/give"), json!({ "item": 3, "amount": 3 }));
        bot.expect("swords", |view| view.holds("Sword") == 3).await?;
        bot.equip("Sword").await?;
        let bot = is_online.then_some(bot);
        if !is_online {
            until_logged_out(&served, name);
        }
        for (route, body) in [
            ("take", json!({ "item": "Sword", "amount": 1, "from": "worn" })),
            ("take", json!({ "item": "Sword", "amount": 1 })),
            ("quest", json!({ "quest": "errand", "state": "REWARD" })),
            ("move", json!({ "map": "yard", "tile": [1, 0] })),
        ] {
            post(&format!("players/{name}/{route}"), body);
        }
        let mut bot = if let Some(bot) = bot { bot } else { game.join(name).await? };
        bot.expect("it all", |view| (view.map(), view.tile(), view.holds("Gem")) == (2, (1, 0), 4))
            .await?;
        assert_eq!((bot.view().holds("Sword"), bot.view().wears("Sword")), (1, false));
    }
    host.ok(&["ledger", "audit"]);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_mistake_is_refused_by_name_and_changes_nothing() -> Result<()> {
    let host = Host::market();
    assert!(host.fails(&words("give ann Gem 1")).contains("serve this world once"));
    let served = host.serve(&ADMIN);
    let _ann = Gateway::tcp(served.address).join("ann").await?;
    host.ok(&words("give ann Gem 999"));
    let give = |body| served.api("POST", "players/ann/give", body);
    assert_eq!(give(json!({ "item": "Gem", "amount": 2, "reason": "x" })).0, 409);
    assert_eq!(give(json!({ "item": "Gem", "amount": 1, "reason": " " })).0, 400);
    assert_eq!(give(json!({ "item": "Gem", "amuont": 1, "reason": "x" })).0, 400);
    assert_eq!(
        served.api("POST", "players/al/rename", json!({ "name": "alan", "reason": "x" })).0,
        404
    );
    drop(served);
    let before = host.json(&["character", "show", "ann"]);
    for (line, cause) in [
        ("give anm Gem 1", r#"there is no character "anm"; did you mean "ann"?"#),
        ("give ann Gen 1", r#"there is no item named "Gen""#),
        ("give ann Gem 0", "the amount must be from 1"),
        ("give ann Gem -5", "the amount must be from 1"),
        ("give ann Gem 9000000000", "the amount must be from 1"),
        ("give ann Gem 2", "has room for 1 more Gem, not 2"),
        ("take ann Gem 1000", "ann has 999 Gem"),
        ("take ann Gem 1 --from locker", r#"try "inventory""#),
        ("move ann 9", "there is no map 9"),
        ("move ann 2 2 0", "nobody can stand"),
        ("move ann 2 0 5", "map 2 ends at 2, 0"),
        ("quest ann 7 rewad", "has no state"),
    ] {
        let refusal = host.fails(&words(line));
        assert!(refusal.contains(cause), "{line}: {refusal}");
    }
    assert_eq!(host.run(&["character", "give", "ann", "Gem", "1"]).status.code(), Some(2));
    host.write("data/more.toml", "broken");
    assert!(host.fails(&words("give ann Gem 1")).contains("nothing was changed"));
    host.write("data/more.toml", "");
    drop(host.serve(&[]));
    assert_eq!(host.json(&["character", "show", "ann"]), before);
    assert!(
        host.ok(&["account", "log"]).contains("give ann Gem 2 -- a ticket (refused: the inventory")
    );
    Ok(())
}
