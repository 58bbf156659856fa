//! `tilekeep account`, with the server running and stopped.

use std::fs;
use std::io::Write;
use std::process::{Output, Stdio};

use serde_json::{Value, json};
use sqlx::Connection;
use tilekeep::bot::{Gateway, Result};

use crate::common::engine::{Engine, on_each_engine};
use crate::common::{ADMIN, Host, PASSWORD, Served, eventually, files_in, text};

/// Serves a world where ann and bo have played. Their accounts are annbot and bobot.
async fn village(engine: Engine) -> Result<(Host, Served)> {
    let host = Host::with_a_rat().on(engine);
    let served = host.serve(&ADMIN);
    for name in ["ann", "bo"] {
        Gateway::tcp(served.address).join(name).await?;
    }
    Ok((host, served))
}

fn words(line: &str) -> Vec<&str> {
    ["account"].into_iter().chain(line.split(' ')).collect()
}

fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

fn set_password(host: &Host, input: &str) -> Output {
    let mut command = host.command(&words("password ann --stdin"));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}

/// Returns the first value of a query.
async fn value(host: &Host, sql: &str) -> String {
    host.sql(sql).await.remove(0)
}

async fn an_admin_level_given_during_play_holds_at_once_and_outlasts_that_visit(
    engine: Engine,
) -> Result<()> {
    let (host, served) = village(engine).await?;
    served.wait_for_log("nobody is an admin yet");
    let gateway = Gateway::tcp(served.address);
    let mut ann = gateway.join("ann").await?;
    assert_eq!(host.ok(&words("admin Ann 5")), "ann has admin level 5, and had 0.\n");
    assert!(eventually(|| served.get("players")[0]["admin"] == 5));
    crate::common::kill_the_rat(&mut ann).await;
    drop(ann);
    let mut ann = gateway.join("ann").await?;
    ann.say("$bans").await?;
    ann.expect("an admin's answer", |view| view.heard("Nobody is banned.")).await?;
    assert_eq!(
        host.json(&words("admins")),
        json!([{ "character": "ann", "account": "annbot", "level": 5 }])
    );

    drop(served);
    assert!(host.ok(&words("admin ann 5")).contains("already"));
    host.ok(&words("admin bo 1"));
    host.ok(&words("admin ann 0"));
    assert_eq!(
        host.ok(&words("admins")),
        "  character  account  level\n  bo           bobot      1\n"
    );
    let served = host.serve(&[]);
    let gateway = Gateway::tcp(served.address);
    let (mut ann, mut bo) = (gateway.join("ann").await?, gateway.join("bo").await?);
    ann.say("$bans").await?;
    bo.expect("mere chat", |view| view.heard("$bans")).await?;
    assert!(!served.log().contains("nobody is an admin"));

    let log = host.json(&words("log --last 3"));
    assert_eq!(column(&log, "command"), json!(["bans", "admin bo 1", "admin ann 0"]));
    assert_eq!(column(&log, "author"), json!(["ann", "command line", "command line"]));
    Ok(())
}

async fn a_new_password_replaces_any_hash_and_is_in_no_log(engine: Engine) -> Result<()> {
    let (host, served) = village(engine).await?;
    let recipe = async || {
        let hash = value(&host, "SELECT password_hash FROM accounts WHERE name = 'annbot'").await;
        (hash.rsplitn(3, '$').last().unwrap().to_owned(), hash.len())
    };
    let (servers, mut old) = (recipe().await, PASSWORD.to_owned());
    for hash in ["password_hash", "'$eoserv$00$00'", "'$locked$'"] {
        host.sql(&format!("UPDATE accounts SET password_hash = {hash}")).await;
        let said = host.ok(&words("password --account AnnBot"));
        let new = said.lines().next().unwrap().rsplit(' ').next().unwrap();
        assert_eq!(recipe().await, servers);
        assert_eq!(served.try_login("annbot", &old).await, "WrongUserPassword");
        assert_eq!(served.try_login("annbot", new).await, "welcome");
        old = new.into();
    }

    drop(served);
    for (input, cause) in [
        ("", "6 to 64"),
        ("short\n", "6 to 64"),
        (&"long".repeat(17), "6 to 64"),
        ("пароль-пароль\n", "cannot send"),
    ] {
        assert!(text(&set_password(&host, input).stderr).contains(cause), "{input}");
    }
    let output = set_password(&host, "café au lait\r\nignored\n");
    assert!(output.status.success() && !text(&output.stdout).contains("lait"));
    assert_eq!(host.run(&words("password ann hunter22")).status.code(), Some(2));
    assert_eq!(host.serve(&[]).try_login("annbot", "café au lait").await, "welcome");
    let commands = column(&host.json(&words("log")), "command");
    assert_eq!(commands, json!(["password --account annbot"; 4].to_vec()));
    Ok(())
}

async fn each_kind_of_ban_keeps_out_whom_it_names_until_it_is_lifted(engine: Engine) -> Result<()> {
    let (host, served) = village(engine).await?;
    let shown = host.json(&words("show bo"))["account"].clone();
    assert_eq!((&shown["name"], &shown["address"]), (&json!("bobot"), &json!("127.0.0.1")));
    let machine = format!("--machine {}", shown["machine"].as_str().unwrap());
    let (hours, good) = ("banned for 120 minutes", "banned for good");
    for (ban, ann, bo, unban) in [
        ("ann --for 1h60m", hours, "welcome", "--account annbot"),
        ("--account bobot", "welcome", good, "BO"),
        ("--address ::ffff:127.0.0.1", good, good, "--address 127.0.0.1"),
        (&format!("{machine} --for 2h"), hours, hours, &machine),
        ("ann --address 192.0.2.7", good, "welcome", "--number 5"),
    ] {
        assert!(host.ok(&words(&format!("ban {ban}"))).starts_with("Banned "));
        let told =
            [served.try_login("annbot", PASSWORD).await, served.try_login("bobot", PASSWORD).await];
        assert_eq!(told, [ann, bo], "{ban}");
        assert!(host.ok(&words(&format!("unban {unban}"))).starts_with("Lifted #"));
        assert_eq!(host.ok(&words("bans")), "Nobody is banned.\n");
    }

    drop(served);
    host.ok(&words("ban ann --reason spam"));
    host.ok(&words("ban --address 127.0.0.1"));
    assert_eq!(column(&host.json(&words("bans")), "account"), json!([null, "annbot"]));
    assert!(host.ok(&words("show ann")).ends_with("#6 annbot for good, by command line: spam\n"));
    assert!(host.ok(&words("unban ann")).contains("still kept out by #7 127.0.0.1"));
    assert!(host.fails(&words("unban ann")).contains("--number 7 lifts it"));
    assert_eq!(host.serve(&[]).try_login("annbot", PASSWORD).await, good);
    let log = column(&host.json(&words("log --last 3")), "command");
    assert_eq!(log, json!(["ban annbot for good: spam", "ban 127.0.0.1 for good", "unban 6"]));
    Ok(())
}

async fn a_ban_and_a_new_password_end_a_session_in_the_game_or_at_the_menu(
    engine: Engine,
) -> Result<()> {
    let (host, served) = village(engine).await?;
    let gateway = Gateway::tcp(served.address);
    let (mut ann, mut cy) = (gateway.join("ann").await?, gateway.join("cy").await?);
    // An account with no character yet is at the menu too.
    let mut newcomer = gateway.connect().await?;
    newcomer.create_account("newcomer", PASSWORD).await?;
    newcomer.log_in("newcomer", PASSWORD).await?;
    for (line, bot) in [
        ("ban ann", &mut ann),
        ("password --account newcomer", &mut newcomer),
        ("ban --address 127.0.0.1", &mut cy),
    ] {
        assert!(bot.view().is_connected(), "{line}");
        host.ok(&words(line));
        bot.expect("to be disconnected", |view| !view.is_connected()).await?;
    }
    Ok(())
}

async fn a_mistake_is_explained_and_changes_nothing(engine: Engine) -> Result<()> {
    let (host, _served) = village(engine).await?;
    for (line, cause) in [
        ("admin anm 5", r#"there is no character "anm"; did you mean "ann"?"#),
        ("admin annbot 5", r#"an admin is a character; it has ["ann"]"#),
        ("password --account anbot", r#"there is no account "anbot"; did you mean "annbot"?"#),
        ("show annbot", "is an account, which --account names"),
        ("ban --account ann", "is a character; leave out --account"),
        ("ban zed --address 127.0.0.1", r#"there is no character "zed""#),
        ("unban --account bobto", r#"did you mean "bobot"?"#),
        ("unban --number 1", "there is no such ban"),
    ] {
        let message = host.fails(&words(line));
        assert!(message.contains(cause), "{line}: {message}");
    }
    for line in [
        "admin ann 6",
        "show",
        "ban",
        "ban --for 1d",
        "ban ann --account bobot",
        "ban ann --for 5",
        "ban ann --for 0s",
        "ban ann --for 9999w",
        "ban ann --reason a\nb",
        "ban --address 127.0.0",
        "ban --machine=",
        "unban",
        "unban ann --number 1",
        "log --last 0",
    ] {
        assert_eq!(host.run(&words(line)).status.code(), Some(2), "{line}");
    }
    assert_eq!([host.json(&words("log")), host.json(&words("bans"))], [json!([]), json!([])]);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn stored_text_cannot_steer_a_terminal_and_a_lapsed_ban_is_not_listed() -> Result<()> {
    let (host, _served) = village(Engine::Sqlite).await?;
    host.sql(
        "UPDATE accounts SET last_machine = char(27) || '[2J';
         INSERT INTO bans VALUES (1, 'annbot', '', '', char(155), 'a' || char(10, 27), 0, NULL),
                                 (2, 'bobot', '', '', '', '', 0, 1);
         INSERT INTO admin_log VALUES (1, 9e18, char(7), char(13) || 'x', char(10) || 'y');",
    )
    .await;
    for (line, lines) in [("show ann", 6), ("bans", 1), ("log", 1), ("unban ann", 1)] {
        let said = host.ok(&words(line));
        assert_eq!(
            said.matches(char::is_control).collect::<String>(),
            "\n".repeat(lines),
            "{said}"
        );
    }
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn no_database_is_made_and_a_strangers_or_a_newer_one_is_left_as_it_is() -> Result<()> {
    let refuses = |host: &Host, cause: &str| {
        let before = files_in(&host.path("."));
        for line in ["admins", "admin ann 5"] {
            let message = host.fails(&words(line));
            assert!(message.contains(cause), "{message}");
        }
        assert!(files_in(&host.path(".")) == before, "{cause}");
    };
    let host = Host::with_a_rat();
    refuses(&host, "there is no such file");
    assert!(host.fails(&words("bans --set database.url=sqlite::memory:")).contains("in memory"));
    host.write("tilekeep.db", &"These are notes. ".repeat(40));
    refuses(&host, "not a database");
    host.write("tilekeep.db", "");
    refuses(&host, "it is empty");
    host.sql("CREATE TABLE characters (name, admin)").await;
    refuses(&host, "another program's");
    host.sql("CREATE TABLE _sqlx_migrations AS SELECT 1 AS version, x'00' AS checksum").await;
    refuses(&host, "another program's");

    let (host, served) = village(Engine::Sqlite).await?;
    drop(served);
    host.sql("INSERT INTO _sqlx_migrations VALUES (9999, 'later', 0, TRUE, x'00', 0)").await;
    refuses(&host, "a newer release made it");
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn an_older_database_is_read_as_it_is_and_upgraded_by_a_change_unless_it_is_served() {
    let host = Host::with_a_rat();
    host.write("tilekeep.db", "");
    let mut database = host.database("tilekeep.db").await;
    sqlx::migrate!("migrations/sqlite").run_to(3, &mut database).await.unwrap();
    database.close().await.unwrap();
    host.sql(
        "INSERT INTO accounts VALUES (1, 'old', '$locked$', '', '', '', 0);
         INSERT INTO characters (id, account_id, name, class, gender, hair_style, hair_color, skin)
         VALUES (1, 1, 'ann', 1, 0, 1, 0, 0)",
    )
    .await;
    let version = async || value(&host, "SELECT '' || max(version) FROM _sqlx_migrations").await;
    let lock = fs::File::create(host.path("tilekeep.db-lock")).unwrap();
    lock.lock().unwrap();
    assert_eq!(host.json(&words("show ann"))["account"]["name"], "old");
    assert!(host.fails(&words("admin ann 2")).ends_with("another tilekeep is using it\n"));
    assert_eq!(version().await, "3");

    lock.unlock().unwrap();
    assert!(text(&host.run(&words("admin ann 2")).stderr).contains("brought up to date"));
    assert_eq!(host.json(&words("admins"))[0]["level"], 2);
    assert_ne!(version().await, "3");
}

on_each_engine!(
    an_admin_level_given_during_play_holds_at_once_and_outlasts_that_visit,
    a_new_password_replaces_any_hash_and_is_in_no_log,
    each_kind_of_ban_keeps_out_whom_it_names_until_it_is_lifted,
    a_ban_and_a_new_password_end_a_session_in_the_game_or_at_the_menu,
    a_mistake_is_explained_and_changes_nothing
);
