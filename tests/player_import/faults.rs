//! Rows that no healthy server writes.

use super::*;

#[tokio::test]
async fn what_is_mended_or_left_out_is_reported_and_in_the_totals() -> Result<()> {
    let host = eoserv::host().await;
    let rows = "
        UPDATE characters SET inventory = '1,2000000000;1,2000000000;2,3;2,4;2,-5;0,6;900,7;junk;',
            bank = '70000,8;', spells = '1,2;1,9;-1,1;', paperdoll = '-4,x', level = 'high',
            goldbank = 9000000000, karma = -1, title = 'a' || char(0) || 'b', guild = 'OLD', home = 'Atlantis',
            quest = '1,a,{};1,b,{};-2,c,{};zz;' WHERE name = 'bob';
        INSERT INTO characters (name, account, inventory, goldbank, partner, guild, guild_rank)
            VALUES ('ghost', 'gone', '1,9;', 10, 'ann', 'TEA', 2);
        INSERT INTO characters (name, account) VALUES ('B2', 'BOBBY'), ('bc', 'bobby'), ('bd', 'bobby');
        INSERT INTO accounts (username, password) VALUES ('X!', 'not a hash');
        INSERT INTO bans (expires) VALUES (0);
        ALTER TABLE characters ADD COLUMN second_bank;
        CREATE TABLE pets AS SELECT 1 AS id;
        CREATE VIEW endless AS WITH n (i) AS (VALUES (1) UNION ALL SELECT i FROM n) SELECT i FROM n";
    host.alter(eoserv::DATABASE, rows).await;
    let report = host.json(&IMPORT);
    let most = i64::from(i32::MAX);
    for (key, total) in [
        ("accounts", [3, 0, 3]),
        ("characters", [6, 1, 5]),
        ("carried_gold", [4_000_000_509, 4_000_000_009 - most, most + 500]),
        ("carried_items", [32, 6, 26]),
        ("locker_items", [158, 8, 150]),
        ("worn_items", [3, 1, 2]),
        ("bank_gold", [9_000_070_010, 9_000_000_010 - most, most + 70_000]),
        ("spells", [4, 2, 2]),
        ("quest_progress", [6, 2, 4]),
        ("guild_members", [3, 2, 1]),
        ("married_characters", [3, 1, 2]),
        ("bans", [3, 1, 2]),
    ] {
        assert_total(&report, key, total);
    }
    let bob = |fault| format!(r#"players.sdb: characters row 2 (name "bob"): {fault}"#);
    for fault in [
        "4000000000 of item 1 is more than a stack holds",
        "-5 of item 2 cannot be owned",
        "8 of item 70000 cannot be owned",
        r#""junk" in its inventory cannot be read"#,
        r#""x" in its paperdoll cannot be read"#,
        r#"level "high" is no number"#,
        "karma is -1, not 0 to 2000",
        "its guild does not exist",
        "quest 1 has progress twice",
    ] {
        assert_says(&report, &[&bob(fault)]);
    }
    assert_says(
        &report,
        &[
            r#"row 3 (name "ghost"): it has no account"#,
            r#"row 6 (name "bd"): it is character 4 of account "bobby""#,
            r#"accounts row 3 (username "X!"): its password hash is damaged"#,
            "items that the world does not, which are kept but hidden: 900",
            r#"homes that the world does not, which are kept but hidden: "Atlantis""#,
            "of table characters, second_bank: not imported",
            "table pets: not imported",
        ],
    );
    assert_eq!(host.rows("title", "characters WHERE name = 'bob'").await, ["a b"]);

    let server = host.serve(&["--config", "new"]);
    let mut bot = Gateway::tcp(server.address).connect().await?;
    assert!(bot.log_in("x!", "not a hash").await.is_err());
    assert_eq!(bot.log_in("bobby", "hunter2").await?, ["bob", "b2", "bc", "bd"]);
    bot.enter("bob").await?;
    assert_eq!(bot.view().inventory(), &[(1, i32::MAX), (2, 7)].into());
    assert_eq!(bot.view().knows("Mend"), Some(9));
    Ok(())
}

#[tokio::test]
async fn what_only_the_host_can_settle_refuses_everything_and_is_listed_in_one_run() {
    let host = reoserv::host().await;
    let rows = "
        INSERT INTO accounts (id, name) VALUES (1, 'BOBBY'), (2, 'bot#1'), (3, 'a' || char(0)), (40, 'twin');
        INSERT INTO characters (id, account_id, name) VALUES (1, 50, 'Ann'), (2, 50, 'thirteenchars');
        INSERT INTO guilds (id, tag) VALUES (1, 'tea'), (2, 'LONG');
        UPDATE guilds SET description = zeroblob(2000000) WHERE id = 6;
        ALTER TABLE character_spells DROP COLUMN level;
        DROP TABLE character_bank";
    host.alter(reoserv::DATABASE, rows).await;
    fs::remove_file(host.path("old/data/pub/dat001.eif")).unwrap();
    assert_says(
        &host.refuses(&[]),
        &[
            r#"accounts row 3 (name "BOBBY"): its name is that of an earlier row"#,
            r#"accounts row 4 (name "bot#1"): its name has a #"#,
            r#"accounts row 5 (name "a\0"): its name must be 1 to 64"#,
            r#"accounts row 6 (name "twin"): an earlier row has its id"#,
            r#"characters row 3 (name "Ann"): its name is that of an earlier row"#,
            r#"characters row 4 (name "thirteenchars"): its name must be 1 to 12"#,
            r#"guilds row 1 (tag "TEA"): description is over 1 MiB"#,
            r#"guilds row 2 (tag "tea"): its tag must be"#,
            r#"guilds row 3 (tag "LONG"): its tag must be"#,
            "table character_spells has no column level",
            "it has no table character_bank",
            "dat001.eif",
            "nothing was imported",
        ],
    );
}

#[tokio::test]
async fn any_value_in_any_cell_is_accounted_for() {
    let values =
        ["NULL", "-9223372036854775808", "9223372036854775807", "1e300", "x'ff002c3b'", "1"];
    for value in values {
        for (host, file) in
            [(eoserv::host().await, eoserv::DATABASE), (reoserv::host().await, reoserv::DATABASE)]
        {
            let cells = "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c";
            let mut database = host.open_old(file).await;
            let cells: Vec<(String, String)> =
                sqlx::query_as(cells).fetch_all(&mut database).await.unwrap();
            database.close().await.unwrap();
            let mut sql = String::from("BEGIN;");
            if file == reoserv::DATABASE {
                sql += "INSERT INTO character_quest_progress (character_id) VALUES (8), (77);
                        INSERT INTO character_bank (character_id) VALUES (8), (77);
                        INSERT INTO board_posts (character_id) VALUES (8);
                        INSERT INTO bans (account_id) VALUES (50);";
            }
            // Without these columns nothing would be imported at all.
            let keys = ["id", "name", "username", "tag", "account", "account_id", "character_id"];
            let is_free = |it: &str| !keys.contains(&it) && !it.starts_with("password");
            for (table, column) in cells.iter().filter(|(_, it)| is_free(it)) {
                sql += &format!("UPDATE {table} SET \"{column}\" = {value};");
            }
            host.alter(file, &(sql + "COMMIT")).await;
            assert_total(&host.json(&IMPORT), "characters", [2, 0, 2]);
        }
    }
}
