use argon2::{Argon2, PasswordHasher};
use tilekeep::eolib::data::decode_number;

use super::*;

pub const DATABASE: &str = "old/realm.db";

const ROWS: &str = r#"
CREATE TABLE accounts (id, name, password_hash, real_name, location, email, created_at);
CREATE TABLE characters (
    id, account_id, name, title, home, fiance, partner, admin_level, class, gender, race,
    hair_style, hair_color, map, x, y, direction, level, experience, hp, tp,
    strength, intelligence, wisdom, agility, constitution, charisma, stat_points, skill_points,
    karma, sitting, hidden, bank_level, gold_bank, usage, guild_id, guild_rank,
    boots, accessory, gloves, belt, armor, necklace, hat, shield, weapon,
    ring, ring2, armlet, armlet2, bracer, bracer2);
CREATE TABLE character_inventory (character_id, item_id, quantity);
CREATE TABLE character_bank (character_id, item_id, quantity);
CREATE TABLE character_spells (character_id, spell_id, level);
CREATE TABLE character_quest_progress (
    character_id, quest_id, state, npc_kills, player_kills, done_at, completions);
CREATE TABLE guilds (id, tag, name, description, bank, created_at);
CREATE TABLE guild_ranks (id, guild_id, "index", rank);
CREATE TABLE bans (account_id, ip, duration, created_at);
CREATE TABLE board_posts (id, board_id, character_id, subject, body, created_at);

INSERT INTO accounts VALUES
    (40, 'ann lee', 'ANN', 'Ann Lee', 'Home', 'ann@example.com', '2020-09-13 12:26:40'),
    (50, 'bobby', 'BOB', '', '', '', '2020-09-13 12:26:40');
INSERT INTO characters VALUES (
    8, 40, 'ann', 'Café', 'Port', NULL, 'bob', 4, 2, 1, 3, 7, 5, 1, 3, 2, 1, 3, 4000, 9, 8,
    1, 2, 3, 4, 5, 6, 7, 11, 1200, 0, 0, 2, 70000, 90, 6, 1,
    0, 0, 0, 0, 0, 0, 0, 0, 3, 0, 4, 0, 0, 0, 0);
INSERT INTO characters (id, account_id, name, partner, map, guild_id, guild_rank)
    VALUES (9, 50, 'bob', 'ann', 1, 6, 9);
INSERT INTO character_inventory VALUES (8, 1, 500), (8, 2, 12);
INSERT INTO character_bank VALUES (8, 2, 150);
INSERT INTO character_spells VALUES (8, 1, 4);
INSERT INTO guilds VALUES (6, 'TEA', 'tea party', 'at six', 7000, '2023-11-14 22:13:20');
INSERT INTO guild_ranks VALUES (1, 6, 8, 'Guest'), (2, 6, 0, 'Host'), (3, 6, 1, 'Usher');
"#;

/// Gives the tables the shape that they had before reoserv 1.16.
pub const AS_BEFORE_1_16: &str = "
ALTER TABLE accounts RENAME TO Account;
ALTER TABLE guilds RENAME TO Guild;
ALTER TABLE guild_ranks RENAME TO GuildRank;
ALTER TABLE character_inventory RENAME TO Inventory;
ALTER TABLE character_bank RENAME TO Bank;
ALTER TABLE character_spells RENAME TO Spell;
ALTER TABLE character_quest_progress RENAME TO QuestProgress;
ALTER TABLE bans RENAME TO Ban;
ALTER TABLE board_posts RENAME TO BoardPost;
CREATE TABLE Character AS SELECT id, account_id, name, title, home, fiance, partner, admin_level,
    class, gender, race, hair_style, hair_color, bank_level, gold_bank, guild_id, guild_rank
    FROM characters;
CREATE TABLE Position AS SELECT id AS character_id, map, x, y, direction, sitting, hidden
    FROM characters;
CREATE TABLE Stats AS SELECT id AS character_id, level, experience, hp, tp, strength, intelligence,
    wisdom, agility, constitution, charisma, stat_points, skill_points, karma, usage FROM characters;
CREATE TABLE Paperdoll AS SELECT id AS character_id, boots, accessory, gloves, belt, armor, necklace,
    hat, shield, weapon, ring, ring2, armlet, armlet2, bracer, bracer2 FROM characters;
DROP TABLE characters;
";

pub async fn host() -> Host {
    let host = old_server();
    fs::create_dir(host.path("old/config")).unwrap();
    host.write("old/config/Config.toml", "[database]\ndriver = 'mysql'\nname = 'realm'\n");
    host.write("old/config/Config.local.toml", "[database]\ndriver = 'sqlite'\n");
    let hash = |secret: &str| Argon2::default().hash_password(secret.as_bytes()).unwrap();
    let [ann, bob] = ["ann leecafé€ 1", "bobbyhunter2"].map(|it| format!("'{}'", hash(it)));
    host.alter(DATABASE, &ROWS.replace("'ANN'", &ann).replace("'BOB'", &bob)).await;
    host
}

#[tokio::test]
async fn reoservs_players_log_in_with_their_old_passwords_and_own_what_they_owned() -> Result<()> {
    let host = host().await;
    let bans = "INSERT INTO bans VALUES (50, '192.0.2.1', 90, '2023-11-14 22:13:20'),
                    (NULL, '::ffff:192.0.2.2', NULL, '2023-11-14 22:13:20')";
    host.alter(DATABASE, bans).await;
    assert_says(&host.ok(&IMPORT), &["2 accounts, 2 characters, 1 guild, from realm.db"]);
    let words = Vec::from_iter(host.read("new/import-report.txt").split_whitespace()).join(" ");
    assert_says(&words, &["source left out imported accounts 2 0 2", "bank gold 70000 0 70000"]);
    assert_anns_rows(&host, 1).await;
    assert_eq!(
        host.rows("account, address, quote(until_ms)", "bans").await,
        ["bobby|192.0.2.1|1700005400000", "|192.0.2.2|NULL"]
    );
    let (_server, mut ann) = host.log_in_twice("Ann Lee", "café€ 1").await?;
    assert_is_ann(&mut ann).await
}

#[tokio::test]
async fn a_quests_position_becomes_a_name_even_if_we_cannot_run_its_script() {
    let host = host().await;
    fs::create_dir(host.path("old/data/quests")).unwrap();
    let script = "Main { questname \"Q\" }\nstate Begin { }\n// state Old { }\n\
                  state Hunt { action OfAFork() }\nstate Paid { action End() }\n";
    for id in 1..=5 {
        host.write(&format!("old/data/quests/0000{id}.eqf"), script);
    }
    let rows = r#"INSERT INTO character_quest_progress VALUES
        (8, 1, 1, '{"7":3}', 2, NULL, 0),
        (8, 2, 2, '{}', 0, '2023-11-14 22:13:20', 0),
        (8, 3, 0, '{}', 0, '2023-11-14 22:13:20', 2),
        (8, 4, 1, '{}', 0, '2023-11-14 22:13:20', 1),
        (8, 5, 0, '{}', 0, NULL, 0),
        (8, 6, 4, '{}', 0, NULL, 0)"#;
    host.alter(DATABASE, rows).await;
    assert_says(&host.ok(&IMPORT), &[r#"no script of quest "6" has a state at position 4"#]);
    assert_eq!(
        host.rows("state, is_finished, tallies, done_today, done_at_ms", "quests").await,
        [
            r#"hunt|0|{"npc 7":3,"players":2}|0|0"#,
            "paid|1|{}|0|1700000000000",
            "|0|{}|2|1700000000000",
            "hunt|0|{}|1|1700000000000",
            "begin|0|{}|0|0",
            "#4|0|{}|0|0",
        ]
    );
}

#[tokio::test]
async fn boards_keep_their_newest_posts_and_reports_stay_private() {
    let host = host().await;
    let rows = "WITH n (i) AS (VALUES (1) UNION SELECT i + 1 FROM n WHERE i < 23)
                INSERT INTO board_posts SELECT i, 1, 8, 'No. ' || i, '', '2023-11-14 22:13:20' FROM n;
                INSERT INTO board_posts VALUES
                    (30, 5, 9, 'A report', 'one' || char(13) || 'two', '2023-11-14 22:13:20'),
                    (31, 8, 9, 'For sale', '', '2023-11-14 22:13:20'),
                    (32, 9, 9, 'Nowhere', '', '2023-11-14 22:13:20')";
    host.alter(DATABASE, rows).await;
    assert_total(&host.json(&IMPORT), "board_posts", [26, 4, 22]);
    let firsts =
        || host.rows("board, author, subject, body", "posts WHERE number = 1 ORDER BY board");
    assert_eq!(firsts().await, ["1|ann|No. 4|", "5|bob|A report|one\rtwo", "8|bob|For sale|"]);

    // With no settings to carry, the new world has its reports on another board.
    for folder in ["new", "old/config"] {
        fs::remove_dir_all(host.path(folder)).unwrap();
    }
    host.ok(&[&IMPORT[..], &["--database", DATABASE]].concat());
    assert_eq!(firsts().await, ["1|ann|No. 4|", "5|bob|For sale|", "8|bob|A report|one\rtwo"]);
}

#[tokio::test]
async fn the_ground_and_the_chests_are_as_they_were_left() -> Result<()> {
    let host = host().await;
    let map = fs::read(host.path("old/data/maps/00001.emf")).unwrap();
    let stack = |x, y, slot, id, amount| json!({ "x": x, "y": y, "slot": slot, "id": id, "amount": amount });
    let save = json!({
        "rid": [decode_number(&map[3..5]), decode_number(&map[5..7])],
        "items": [stack(3, 1, 0, 1, 25), stack(90, 1, 0, 1, 4)],
        "chest_items": [stack(4, 0, 1, 2, 3), stack(4, 0, 0, 4, 1)],
        "chest_spawns": [{ "x": 4, "y": 0, "slot": 1, "taken": "2023-11-14T22:13:20.5" }],
    });
    fs::create_dir(host.path("old/data/map_saves")).unwrap();
    host.write("old/data/map_saves/00001.json", &save.to_string());
    host.write("old/data/map_saves/00002.json", &save.to_string());
    host.write("old/data/map_saves/00003.json", "{");
    let report = host.json(&IMPORT);
    assert_total(&report, "ground_items", [58, 33, 25]);
    assert_total(&report, "chest_items", [8, 4, 4]);
    assert_says(
        &report,
        &["00002.json: of 25 of item 1 at (3, 1), 0 are", "00003.json: is damaged"],
    );

    assert!(host.read("new/config.toml").contains("\nitem_expiry_seconds = 0\n"));

    let server = host.serve(&["--config", "new"]);
    let mut bot = Gateway::tcp(server.address).join("cy").await?;
    // The refill that the chest holds does not come a second time.
    assert_eq!(bot.open_chest().await?, [("Fang".into(), 3), ("Ring".into(), 1)].into());
    bot.pick_up("Gold").await?;
    assert_eq!(bot.view().holds("Gold"), 25);
    Ok(())
}

#[tokio::test]
async fn the_tables_from_before_1_16_come_over_unless_newer_ones_have_players_too() -> Result<()> {
    let host = host().await;
    host.alter(DATABASE, AS_BEFORE_1_16).await;
    host.alter(DATABASE, "CREATE TABLE accounts AS SELECT * FROM Account").await;
    assert_says(&host.refuses(&[]), &["it has accounts in both Account"]);

    host.alter(DATABASE, "DELETE FROM accounts").await;
    let report = host.json(&IMPORT);
    assert!(!report["warnings"].to_string().contains("table"), "{report:#}");
    assert_anns_rows(&host, 1).await;
    let (_server, mut ann) = host.log_in_twice("Ann Lee", "café€ 1").await?;
    assert_is_ann(&mut ann).await
}

#[tokio::test]
async fn one_characters_rows_are_joined_wherever_they_stand() {
    let host = host().await;
    let rows =
        "INSERT INTO character_inventory VALUES (9, 1, 1), ('8', 1, 20), (77, 1, 3), (9, 1, 2);
                INSERT INTO characters (id, account_id, name) VALUES (10, 60, 'ghost');
                INSERT INTO character_inventory VALUES (10, 1, 4)";
    host.alter(DATABASE, rows).await;
    assert_total(&host.json(&IMPORT), "carried_gold", [530, 7, 523]);
    assert_eq!(
        host.rows("character_id, amount", "inventory WHERE item_id = 1").await,
        ["1|520", "2|3"]
    );
}
