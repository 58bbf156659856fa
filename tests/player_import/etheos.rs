//! What etheos adds to EOSERV: bcrypt, and the dump of its world.

use super::eoserv::{DATABASE, SETTINGS};
use super::*;

const DUMP: &str = "old/world.bak.json";

/// Makes a host on which Bobby has a hash by libxcrypt's bcrypt, and Ann still has her SHA-256.
async fn host() -> Host {
    let host = eoserv::host().await;
    let upgrade = "ALTER TABLE accounts ADD password_version DEFAULT 1;
        UPDATE accounts SET password_version = 2,
            password = '$2a$04$abcdefghijklmnopqrstuupUhpvSlE/0U3Q5VnIyRZPx5XjMaCbfy'
            WHERE username = 'bobby'";
    host.alter(DATABASE, upgrade).await;
    host
}

#[tokio::test]
async fn a_password_of_either_version_works_and_a_wrong_one_does_not() -> Result<()> {
    let host = host().await;
    host.ok(&IMPORT);
    drop(host.log_in_twice("bobby", "hunter2").await?);
    host.log_in_twice("ann lee", "café€ 1").await.map(drop)
}

#[tokio::test]
async fn seoses_hash_comes_before_bcrypt() -> Result<()> {
    let host = host().await;
    host.write("old/config.ini", &format!("{SETTINGS}SeoseCompat = 1"));
    let hash = "$2a$04$abcdefghijklmnopqrstuup2xXz4tf.x3fzLUW0Gi/ChW.wZe.nZm";
    host.alter(DATABASE, &format!("UPDATE accounts SET password = '{hash}'")).await;
    host.ok(&IMPORT);
    host.log_in_twice("bobby", "hunter2").await.map(drop)
}

#[tokio::test]
async fn an_import_that_would_lock_every_account_fails_and_says_why() {
    let long_salt = format!("PasswordSalt = {}", "s".repeat(67));
    for (setting, change, why) in [
        ("", "password_version = 3", "its password_version is neither 1"),
        ("", "password = replace(password, '$04$', '$16$')", "damaged or too costly"),
        (&long_salt, "email = ''", "fill the 72 bytes that bcrypt reads"),
        ("SeoseCompat = yes\nSeoseCompatKey =", "email = ''", "SeoseCompatKey is empty"),
    ] {
        let host = host().await;
        host.write("old/config.ini", &format!("{SETTINGS}{setting}"));
        let sql = format!(
            "DELETE FROM accounts WHERE password_version = 1; UPDATE accounts SET {change}"
        );
        host.alter(DATABASE, &sql).await;
        assert_says(&host.refuses(&[]), &["every account would be locked", why]);
    }
}

#[tokio::test]
async fn a_locked_account_among_others_is_named() {
    let host = host().await;
    host.alter(DATABASE, "UPDATE accounts SET password_version = 3 WHERE username = 'bobby'").await;
    assert_says(&host.json(&IMPORT), &[r#"(username "bobby"): its password_version is neither"#]);
    assert_eq!(host.hash_of("bobby").await, "$locked$");
}

fn stack(map: i32, x: i32, y: i32, item: i32, amount: i32, slot: i32) -> Value {
    json!({ "mapId": map, "x": x, "y": y, "itemId": item, "amount": amount, "slot": slot })
}

#[tokio::test]
async fn the_world_dumps_gold_is_on_its_tile_and_its_chests_do_not_refill_at_once() -> Result<()> {
    let host = host().await;
    let gold = json!({ "mapId": 1, "x": 3, "y": 1, "itemId": 1, "amount": 321, "uid": 1 });
    let state = json!({
        "items": [gold, stack(9, 0, 0, 1, 5, 0)],
        "chests": [stack(1, 4, 0, 4, 1, 0), stack(1, 1, 1, 4, 2, 0)],
    });
    host.write(DUMP, &json!({ "characters": [], "guilds": null, "mapState": state }).to_string());
    let before = files_in(&host.path("old"));
    let report = host.json(&IMPORT);
    assert!(files_in(&host.path("old")) == before);
    assert_total(&report, "ground_items", [326, 5, 321]);
    assert_total(&report, "chest_items", [3, 2, 1]);
    assert_says(&report, &["world.bak.json: map 9: of 5 of item 1 at (0, 0), 0 are kept"]);
    assert_eq!(host.rows("x, y, amount", "ground_items").await, ["3|1|321"]);

    let server = host.serve(&["--config", "new"]);
    let mut bot = Gateway::tcp(server.address).join("cy").await?;
    assert_eq!(bot.open_chest().await?, [("Ring".into(), 1)].into());
    bot.pick_up("Gold").await?;
    assert_eq!(bot.view().holds("Gold"), 321);
    Ok(())
}

#[tokio::test]
async fn a_world_dump_of_another_name_comes_along_even_with_no_database() {
    let host = old_server();
    host.write("old/config.ini", "WorldDumpFile = ./data/last.json");
    let state = json!({ "chests": [stack(1, 4, 0, 2, 3, 1)] });
    host.write("old/data/last.json", &json!({ "mapState": state }).to_string());
    assert_total(&host.json(&IMPORT), "chest_items", [3, 0, 3]);
    assert_eq!(host.rows("item_id", "chest_timers").await, ["2"]);
}

fn character(name: &str, minutes: i32, gold: i32) -> Value {
    let mut character = json!({
        "name": name, "account": "bobby", "usage": minutes, "inventory": format!("1,{gold};"),
        "title": "Thé", "guild": "NEW", "guildrank": 2, "intl": 8, "map": 1,
    });
    for key in "home fiance partner bank paperdoll spells quest guildrank_str".split(' ') {
        character[key] = "".into();
    }
    let numbers = "class gender race hairstyle haircolor x y direction admin level exp hp tp str wis \
                   agi con cha statpoints skillpoints karma sitting hidden nointeract bankmax goldbank";
    numbers.split_whitespace().for_each(|key| character[key] = 0.into());
    character
}

#[tokio::test]
async fn the_world_dumps_players_win_unless_the_database_has_played_longer() {
    let host = host().await;
    let guild = |tag, bank| json!({ "tag": tag, "name": "new", "description": "", "ranks": "Top,", "bank": bank });
    let dump = json!({
        "characters": [character("ann", 89, 1), character("bob", 0, 20), character("cy", 5, 300)],
        "guilds": [guild("TEA", 1), guild("NEW", 2)],
    });
    host.write(DUMP, &dump.to_string());
    let report = host.json(&IMPORT);
    assert_total(&report, "carried_gold", [820, 0, 820]);
    assert_total(&report, "guild_gold", [3, 0, 3]);
    let joined = "characters JOIN inventory USING (character_id) WHERE item_id = 1 ORDER BY id";
    let joined = joined.replace("characters", "(SELECT id AS character_id, * FROM characters)");
    assert_eq!(
        host.rows("name, account_id, title, amount", &joined).await,
        ["ann|1|Café|500", "bob|2|Thé|20", "cy|2|Thé|300"]
    );
    assert_eq!(
        host.rows("tag, rank", "guild_members ORDER BY character_id").await,
        ["TEA|0", "NEW|2", "NEW|2"]
    );
    assert_eq!(
        host.rows("tag, name, bank", "guilds ORDER BY tag").await,
        ["NEW|new|2", "TEA|tea party|1"]
    );
}

#[tokio::test]
async fn a_damaged_world_dump_is_refused() {
    let host = host().await;
    for (dump, fault) in [
        ("{\n\"mapState\": {", "world.bak.json:2: is damaged; mend it, or move it away"),
        (
            r#"{ "characters": [{ "name": "bob", "usage": 1 }] }"#,
            "its character 1 cannot be restored",
        ),
    ] {
        host.write(DUMP, dump);
        assert_says(&host.refuses(&[]), &[fault]);
    }
}

#[test]
fn a_world_dump_comes_along_with_no_settings_and_an_empty_one_is_only_named() {
    let host = old_server();
    let state = json!({ "chests": [stack(1, 4, 0, 2, 3, 1)] });
    host.write(DUMP, &json!({ "mapState": state }).to_string());
    assert_total(&host.json(&IMPORT), "chest_items", [3, 0, 3]);
    host.write(DUMP, "");
    assert_says(&host.ok(&["import", "old", "--into", "other"]), &["world.bak.json: is empty"]);
}
